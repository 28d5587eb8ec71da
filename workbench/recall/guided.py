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
from workbench.recall.guarding import trust_share
from workbench.recall.results import Step, Via
from workbench.recall.run import Run
from workbench.recall.steering import Steering
from workbench.settings import Settings

_FAINT_KEPT = 12


@dataclass(frozen=True)
class Hop:
    """The one argument of a rule of your own, which returns the share to pass on, from 0 to 1.

    The receiver gets `energy` x decay x that share. The guided rule's share is
    `min(1, strength * gate)`, where `gate` includes the support of shared words.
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
    senders, steering = starts, Steering(run)
    for hop in range(1, run.settings.depth + 1):
        fired_with |= {sender.node: sender.energy for sender in senders}
        offers: dict[str, Step] = {}
        for offer in chain.from_iterable(_offers(run, steering, s, hop) for s in senders):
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


def _offers(run: Run, steering: Steering, sender: Step, hop: int) -> Iterator[Step]:
    """The sender's best offer to each node that it reaches and that is not on its own path."""
    index, settings = run.index, run.settings
    path = np.array([index.slots[s.node] for s in sender.chain() if s.node in index.slots], np.intp)
    ways = steering.ways_from(sender.node, path)
    shares = np.minimum(1.0, ways.strengths * ways.overlaps * ways.gates)
    if callable(settings.rule):
        source = run.node(sender.node)
        for i, slot in enumerate(ways.targets.tolist()):
            strength, gate = float(ways.strengths[i]), float(ways.overlaps[i] * ways.gates[i])
            crossing = (source, index.nodes[slot], ways.route(i).via, strength, gate, sender.energy)
            shares[i] = _share(settings.rule, Hop(*crossing, hop, run.query, settings))
    trust = trust_share(run, sender.node, sender.energy)
    energies = sender.energy * trust * settings.decay * shares
    if hop == 1 and (lead := (energies * ways.unmatched)[energies >= settings.threshold]).any():
        run.spread.leads[sender.node] = float(lead.max())
    for i in _worth_recording(run, ways.targets, shares, sender.energy * trust).tolist():
        share, strength = float(shares[i]), float(ways.strengths[i])
        factors = {"decay": settings.decay, **(ways.route(i).factors or {"strength": strength})}
        if trust < 1:
            factors["trust"] = trust
        # Recorded as it acted: a gate that would lift the share above 1 is cut back.
        if callable(settings.rule):
            factors["rule"] = share / strength
        else:
            if (overlap := float(ways.overlaps[i])) != 1:
                factors["overlap"] = overlap
            factors["gate"] = share / strength / overlap
        node_id, energy = index.nodes[ways.targets[i]].id, float(energies[i])
        yield Step(node_id, energy, hop, sender, ways.route(i).via, MappingProxyType(factors))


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


def _share(rule: Callable[[Hop], float], hop: Hop) -> float:
    share: object = rule(hop)
    if not isinstance(share, Real | np.bool_) or math.isnan(share) or share < 0:
        raise InvalidInputError(
            f"A rule must return the share of energy to pass on, from 0 to 1; got {share!r}."
        )
    return min(1.0, float(share))
