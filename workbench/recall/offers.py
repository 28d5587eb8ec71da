"""One hop of the guided rule: the energy offered along each way, and each node's best offer."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from types import MappingProxyType

import numpy as np
from numpy.typing import NDArray

from workbench.errors import InvalidInputError
from workbench.graph.records import Node
from workbench.index.bm25 import Floats, Slots
from workbench.recall.guarding import trust_share
from workbench.recall.results import Step, Via
from workbench.recall.run import RunState
from workbench.recall.steering import Ways
from workbench.settings import Settings

_SHUT = -1.0


@dataclass(frozen=True)
class Hop:
    """The one argument of a rule of your own, which returns the share to pass on, from 0 to 1.

    The receiver gets `energy` x decay x that share. The guided rule's share is
    `min(1, strength * gate)`, where `gate` includes the support of shared words.

    >>> import workbench as wb
    >>> memory = wb.Memory(embedder=None)
    >>> _ = memory.add("Mara leads Project Heron.", id="mara")
    >>> _ = memory.add("Odile approved its funding.", id="heron", title="Project Heron")
    >>> def half(hop):
    ...     return 0.5 if hop.via.kind == "entity" else 0
    >>> memory.spread("mara", rule=half, decay=1).energy["heron"]
    0.5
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

    def __repr__(self) -> str:
        return (
            f"Hop {self.number} from {self.source.id!r} to {self.target.id!r}, by the "
            f"{self.via.kind} {self.via.label!r}: energy {self.energy:.2f}, "
            f"strength {self.strength:.2f}, gate {self.gate:.2f}"
        )


class Offers:
    """Arrays with a place for each way. The energy along one that is shut is below 0."""

    def __init__(self, run: RunState, senders: list[Step], ways: Ways, hop: int) -> None:
        self.run, self.senders, self.ways, self.hop = run, senders, ways, hop
        settings = run.settings
        steer = ways.steer
        steered = ways.strengths * steer.overlaps * steer.gates if steer else ways.strengths
        self.shares = np.minimum(1.0, steered)
        if callable(settings.rule):
            self.shares = self._shares_by(settings.rule)
        self.trust = [trust_share(run, sender.node, sender.energy) for sender in senders]
        sent = [s.energy * t * settings.decay for s, t in zip(senders, self.trust, strict=True)]
        self.energies: Floats = np.repeat(sent, ways.counts) * self.shares
        self.energies[~ways.is_open] = _SHUT

    def leads(self) -> dict[str, float]:
        """For each sender, the most that it passes on to words of the query that it lacks."""
        if not self.ways.steer:
            return {}
        led = self.energies * self.ways.steer.unmatched
        led[self.energies < self.run.settings.threshold] = 0.0
        parts = zip(self.senders, np.split(led, np.cumsum(self.ways.counts)), strict=False)
        return {sender.node: float(part.max()) for sender, part in parts if part.any()}

    def best(self, among: NDArray[np.bool_]) -> Slots:
        """The place of each target's best offer, by target. Of equal ones the first counts."""
        places = among.nonzero()[0]
        keys = np.sort(self.ways.targets[places] << 32 | places)
        places, targets = keys & 0xFFFFFFFF, keys >> 32
        is_first = _is_first(targets)
        if is_first.all():
            return places
        energies = self.energies[places]
        most = np.maximum.reduceat(energies, is_first.nonzero()[0])
        is_best = energies == most[is_first.cumsum() - 1]
        return places.compress(is_best).compress(_is_first(targets[is_best]))

    def _shares_by(self, rule: Callable[[Hop], float]) -> Floats:
        run, ways, shares = self.run, self.ways, np.zeros(len(self.ways.targets))
        gates = ways.steer.overlaps * ways.steer.gates if ways.steer else np.ones(len(shares))
        for place in ways.is_open.nonzero()[0].tolist():
            number, via, _ = ways.crossings[place]
            sender, target = self.senders[number], run.index.nodes[ways.targets[place]]
            way = via, float(ways.strengths[place]), float(gates[place]), sender.energy
            hop = Hop(run.node(sender.node), target, *way, self.hop, run.query, run.settings)
            shares[place] = _checked(rule(hop))
        return shares


class Kept:
    """Some of a hop's offers, with all that makes steps of them later. It holds no index."""

    def __init__(self, offers: Offers, places: Slots) -> None:
        ways = offers.ways
        self.slots, self.energies = ways.targets[places], offers.energies[places]
        self.ids: list[str] = offers.run.index.nodes.ids[self.slots].tolist()
        self._places, self._crossings = places, ways.crossings
        self._strengths, self._shares = ways.strengths[places], offers.shares[places]
        self._overlaps = ways.steer.overlaps[places] if ways.steer else None
        self._senders, self._trust, self._hop = offers.senders, offers.trust, offers.hop
        self._settings = offers.run.settings
        self._made: dict[int, Step] = {}

    def step(self, number: int) -> Step:
        if number not in self._made:
            self._made[number] = self._step(number)
        return self._made[number]

    def _step(self, i: int) -> Step:
        sender, via, parts = self._crossings[int(self._places[i])]
        share, strength = float(self._shares[i]), float(self._strengths[i])
        factors = {"decay": self._settings.decay, **(parts or {"strength": strength})}
        if self._trust[sender] < 1:
            factors["trust"] = self._trust[sender]
        # Recorded as it acted: a gate that would lift the share above 1 is cut back.
        if callable(self._settings.rule):
            factors["rule"] = share / strength
        else:
            overlap = 1.0 if self._overlaps is None else float(self._overlaps[i])
            if overlap != 1:
                factors["overlap"] = overlap
            factors["gate"] = share / strength / overlap
        energy, previous = float(self.energies[i]), self._senders[sender]
        return Step(self.ids[i], energy, self._hop, previous, via, MappingProxyType(factors))


def _is_first(ordered: Slots) -> NDArray[np.bool_]:
    is_first = np.ones(len(ordered), bool)
    is_first[1:] = ordered[1:] != ordered[:-1]
    return is_first


def _checked(share: object) -> float:
    if not isinstance(share, Real | np.bool_) or math.isnan(share) or share < 0:
        raise InvalidInputError(
            f"A rule must return the share of energy to pass on, from 0 to 1; got {share!r}."
        )
    return min(1.0, float(share))
