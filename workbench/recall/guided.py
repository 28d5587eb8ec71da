"""The guided rule, which the query steers; and a user's function in its place."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain
from numbers import Real
from types import MappingProxyType

import numpy as np

from workbench.errors import InvalidInputError
from workbench.graph.records import Node
from workbench.index.terms import Floats, Slots
from workbench.recall.firing import Lighting, strongest
from workbench.recall.results import Step, Via
from workbench.recall.routes import routes_from
from workbench.recall.run import Run
from workbench.settings import Settings

_GATE_FLOOR = 0.5
_GATE_MEANING = 0.4
_FAINT_KEPT = 12


@dataclass(frozen=True)
class Hop:
    """The one argument of a rule of your own, which returns the share to pass on, from 0 to 1.

    The receiver gets `energy` x decay x that share. The guided rule's share is
    `min(1, strength * gate)`.
    """

    source: Node
    target: Node
    via: Via
    strength: float
    gate: float
    energy: float
    number: int
    query: str | None
    settings: Settings


def spread_guided(run: Run, starts: list[Step], lighting: Lighting) -> None:
    """Each receiver keeps its best offer, and the `width` strongest fire next."""
    fired_with: dict[str, float] = {}
    senders = starts
    for hop in range(1, run.settings.depth + 1):
        fired_with |= {sender.node: sender.energy for sender in senders}
        offers: dict[str, Step] = {}
        for offer in chain.from_iterable(_offers(run, sender, hop) for sender in senders):
            if offer.node not in offers or offer.energy > offers[offer.node].energy:
                offers[offer.node] = offer
        arrivals = run.spread.arrivals
        gains = [
            o
            for o in offers.values()
            if o.node not in arrivals or o.energy > arrivals[o.node].energy
        ]
        lit = lighting.admit(step for step in gains if lighting.passes(step, step.energy))
        fresh = (step for step in lit if step.energy > fired_with.get(step.node, 0.0))
        senders = strongest(run, fresh)
    run.spread.fired.update(fired_with)


def _offers(run: Run, sender: Step, hop: int) -> Iterator[Step]:
    """The sender's best offer to each node that it reaches and that is not on its own path."""
    index, settings = run.index, run.settings
    routes = routes_from(index, sender.node, settings)
    if not routes:
        return
    route_of = np.repeat(np.arange(len(routes)), [len(route.targets) for route in routes])
    targets = np.fromiter(chain.from_iterable(route.targets for route in routes), np.intp)
    path = np.array([index.slots[s.node] for s in sender.chain() if s.node in index.slots], np.intp)
    is_open = ~np.isin(targets, path)
    if run.allowed is not None:
        is_open &= run.allowed[targets]
    targets, route_of = targets[is_open], route_of[is_open]
    strengths = np.array([route.strength for route in routes])[route_of]
    gates = _gates(run, targets, path)
    shares = np.minimum(1.0, strengths * gates)
    if callable(settings.rule):
        source = run.node(sender.node)
        for i, slot in enumerate(targets.tolist()):
            via, strength, _ = routes[route_of[i]]
            crossing = (source, index.nodes[slot], via, strength, float(gates[i]), sender.energy)
            shares[i] = _share(settings.rule, Hop(*crossing, hop, run.query, settings))
    best = _worth_recording(run, targets, shares, sender.energy)
    for slot, route, share in zip(
        *(a[best].tolist() for a in (targets, route_of, shares)), strict=True
    ):
        via, strength, _ = routes[route]
        # Recorded as it acted: a gate that would lift the share above 1 is cut back.
        steering = "rule" if callable(settings.rule) else "gate"
        factors = {"decay": settings.decay, "strength": strength, steering: share / strength}
        energy = sender.energy * settings.decay * share
        yield Step(index.nodes[slot].id, energy, hop, sender, via, MappingProxyType(factors))


def _worth_recording(run: Run, targets: Slots, shares: Floats, energy: float) -> Slots:
    """Where each target's best offer is, less the many that fall far under the threshold."""
    by_share = np.argsort(-shares, kind="stable")
    best = by_share[np.unique(targets[by_share], return_index=True)[1]]
    energies = energy * run.settings.decay * shares[best]
    faint = np.sort(energies[energies < run.settings.threshold])
    if len(faint) <= _FAINT_KEPT:
        return best
    is_watched = targets[best] == run.index.slots.get(run.request.watched or "", -1)
    kept: Slots = best[(energies > faint[-_FAINT_KEPT - 1]) | is_watched]
    return kept


def _gates(run: Run, targets: Slots, path: Slots) -> Floats:
    """Wider for a receiver that matches what the path has not matched yet."""
    if run.match is None or not run.settings.use_gate:
        return np.ones(len(targets))
    scores = run.match.term_scores(np.concatenate([path, targets]))
    matched = scores[:, : len(path)].max(axis=1, initial=0.0, keepdims=True)
    # Row by row, as `sum` would add a single column in another order.
    unmatched = sum(np.maximum(scores[:, len(path) :] - matched, 0.0), np.zeros(len(targets)))
    return _GATE_FLOOR + unmatched + _GATE_MEANING * run.match.similarity[targets]


def _share(rule: Callable[[Hop], float], hop: Hop) -> float:
    share: object = rule(hop)
    if not isinstance(share, Real | np.bool_) or math.isnan(share) or share < 0:
        raise InvalidInputError(
            f"A rule must return the share of energy to pass on, from 0 to 1; got {share!r}."
        )
    return min(1.0, float(share))
