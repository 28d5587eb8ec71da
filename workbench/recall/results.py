"""What the stages record: steps, what lit, and the ranking. A trace is made of these."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.dynamics.bonds import TIMESCALES
from workbench.graph.learned import HEBBIAN
from workbench.graph.records import Hyperedge, Node, Synapse
from workbench.index.bm25 import Floats, Slots
from workbench.index.nodes import NodeTable, Records

NO_FACTORS: Mapping[str, float] = MappingProxyType({})
_LABELS = {"certain": 0.8, "likely": 0.6, "uncertain": 0.4, "vague": 0.0}


_FIRST_FEW = 16
_RANK_STAGE = "rank_stage"


class Via(NamedTuple):
    """What energy crossed: an `entity`, a `hyperedge`, a `synapse`, a `link` or a `turn`.

    >>> import workbench as wb
    >>> memory = wb.Memory(embedder=None)
    >>> _ = memory.add("Mara leads Project Heron.", id="mara")
    >>> _ = memory.add("Odile approved its funding.", id="heron", title="Project Heron")
    >>> via = memory.spread("mara").why("heron").steps[-1].via
    >>> via.kind, via.label
    ('entity', 'Project Heron')
    """

    kind: str
    label: str
    id: str | None = None


SHARED_WORDS = Via("link", "shared words")


class _HebbianVia(Via):
    _traces: tuple[tuple[str, float], ...] = ()

    def __repr__(self) -> str:
        return repr(Via(*self))


def via_synapse(synapse: Synapse) -> Via:
    if synapse.kind != HEBBIAN or synapse.origin != "learned":
        return Via("synapse", synapse.kind, synapse.id)
    via = _HebbianVia("synapse", synapse.kind, synapse.id)
    via._traces = tuple((n, synapse.metadata[n]) for n in TIMESCALES if n in synapse.metadata)
    return via


def via_hyperedge(hyperedge: Hyperedge) -> Via:
    return Via("hyperedge", hyperedge.label or hyperedge.kind, hyperedge.id)


def traces_of(via: Via | None) -> tuple[tuple[str, float], ...]:
    """What each timescale adds to the strength of a Hebbian link."""
    return via._traces if isinstance(via, _HebbianVia) else ()


class Step(NamedTuple):
    """Energy arriving at a node: the energy of the step before, times each of `factors`.

    A path begins with a step that has no `previous`.

    >>> import workbench as wb
    >>> memory = wb.Memory(embedder=None)
    >>> _ = memory.add("Mara leads Project Heron.", id="mara")
    >>> _ = memory.add("Odile approved its funding.", id="heron", title="Project Heron")
    >>> [(step.node, step.hop) for step in memory.spread("mara").why("heron").steps]
    [('mara', 0), ('heron', 1)]
    """

    node: str
    energy: float
    hop: int = 0
    previous: "Step | None" = None
    via: Via | None = None
    factors: Mapping[str, float] = NO_FACTORS

    def __repr__(self) -> str:
        way = f", by the {self.via.kind} {self.via.label!r}" if self.via else ""
        return f"Step({self.node!r}, hop {self.hop}, energy {self.energy:.2f}{way})"


def steps_to(last: Step) -> list[Step]:
    """The steps from the start of the path to this one."""
    steps = [last]
    while (previous := steps[-1].previous) is not None:
        steps.append(previous)
    return steps[::-1]


def path_to(last: Step) -> Iterator[str]:
    """The nodes passed, entities included."""
    for step in steps_to(last):
        if step.via and step.via.kind == "entity" and step.via.id:
            yield step.via.id
        yield step.node


@dataclass
class Spread:
    """`arrivals` lit their nodes. `faint` fell under the threshold, and `capped` over `max_lit`."""

    arrivals: dict[str, Step] = field(default_factory=dict)
    faint: dict[str, Step] = field(default_factory=dict)
    capped: dict[str, Step] = field(default_factory=dict)
    fired: set[str] = field(default_factory=set)


@dataclass(frozen=True, slots=True)
class Activation:
    """A node that matched or lit, and how its score came about."""

    node: Node
    score: float
    direct: float
    arrival: Step | None
    seed_factors: Mapping[str, float]
    rank_factors: Mapping[str, float]

    @property
    def carried(self) -> float:
        return self.arrival.energy if self.arrival else 0.0

    @property
    def energy(self) -> float:
        return max(self.direct, self.carried)

    @property
    def hop(self) -> int:
        """How many hops brought its energy: 0 if its own match is the stronger part."""
        return self.arrival.hop if self.arrival and self.carried > self.direct else 0

    @property
    def found(self) -> str:
        """How it was found, in the words of every display: `direct`, `start` or `graph, hop 2`."""
        if self.hop:
            return f"graph, hop {self.hop}"
        return "start" if self.arrival and not self.direct else "direct"


class Confidence(NamedTuple):
    """`match` and `trust` are from 0 to 1, and neither depends on what else was found.

    >>> Confidence(match=0.9, trust=0.5)
    uncertain (0.45)
    """

    match: float
    trust: float

    @property
    def value(self) -> float:
        """`match` times `trust`."""
        return self.match * self.trust

    @property
    def label(self) -> str:
        """`value` in a word, from vague to certain."""
        return next(label for label, least in _LABELS.items() if self.value >= least)

    def __repr__(self) -> str:
        return f"{self.label} ({self.value:.2f})"


class PassedOver(NamedTuple):
    """Why selection skipped one: `redundant`, `ended`, `faint`, `budget` or `confidence`."""

    cause: str
    other: str | None = None
    amount: float = 0.0


class Parts(NamedTuple):
    """The first four add up to the hybrid score. `named` is the least energy of a named passage."""

    words: Floats
    meaning: Floats
    name: Floats
    phrase: Floats
    named: Floats


def by_energy(steps: Iterable[Step]) -> list[Step]:
    return sorted(steps, key=lambda step: (-step.energy, step.node))


# What a spread lit, as arrays. A node's step is made when it is first asked for.


@dataclass(frozen=True, eq=False)
class Lit:
    """A place for each stored node at which energy arrived. `step` takes such a place.

    `entities` has every entity that lit or was crossed, and `entity_energies` what arrived at each
    that lit. If a query steered the spread, `roots` has the slot at which each path began, and
    `leads` the most that each start passed on to words of the query that it lacks.
    """

    slots: Slots
    energies: Floats
    step: Callable[[int], Step]
    in_full: Callable[[], Spread]
    fired: Slots
    entities: Collection[str]
    entity_energies: Sequence[float]
    leads: Mapping[int, float] = field(default_factory=dict)
    roots: Slots | None = None

    @classmethod
    def of(cls, spread: Spread, slots: Mapping[str, int]) -> "Lit":
        steps = [step for step in spread.arrivals.values() if step.node in slots]
        passed = {node_id for step in spread.arrivals.values() for node_id in path_to(step)}
        lit = dict.fromkeys(spread.fired, 0.0) | {i: s.energy for i, s in spread.arrivals.items()}
        return cls(
            slots=np.array([slots[step.node] for step in steps], np.intp),
            energies=np.array([step.energy for step in steps]),
            step=steps.__getitem__,
            in_full=lambda: spread,
            fired=np.array([slots[i] for i in spread.fired if i in slots], np.intp),
            entities=[node_id for node_id in passed if node_id not in slots],
            entity_energies=[energy for node_id, energy in lit.items() if node_id not in slots],
        )

    def raised_by(self, steps: Sequence[Step], slot_of: Mapping[str, int]) -> "Lit":
        """With these arrivals at stored nodes, in place of any that were there."""
        slots = np.array([slot_of[step.node] for step in steps], np.intp)
        kept = np.isin(self.slots, slots, invert=True).nonzero()[0]
        arrivals = {step.node: step for step in steps}
        senders = {step.previous.node for step in steps if step.previous}

        def step_at(place: int) -> Step:
            return self.step(int(kept[place])) if place < len(kept) else steps[place - len(kept)]

        def in_full() -> Spread:
            spread = self.spread
            return replace(
                spread, arrivals=spread.arrivals | arrivals, fired=spread.fired | senders
            )

        return replace(
            self,
            slots=np.append(self.slots[kept], slots),
            energies=np.append(self.energies[kept], [step.energy for step in steps]),
            step=step_at,
            in_full=in_full,
            fired=np.append(self.fired, [slot_of[node_id] for node_id in senders]),
            roots=None if self.roots is None else np.append(self.roots[kept], [-1] * len(steps)),
        )

    @cached_property
    def spread(self) -> Spread:
        return self.in_full()


NOTHING_LIT = Lit.of(Spread(), {})


# The ranking, as arrays. A node's activation is made when it is first asked for.


@dataclass(eq=False)
class Scores:
    """A row for each node that matched or lit. `slots` ascend.

    `arrivals` has a row's place in `Lit`, or -1. `scales` has the named factors of the rows that
    have any, and `constants` the seed factors that all share.
    """

    slots: Slots
    direct: Floats
    carried: Floats
    arrivals: Slots
    focus: Floats
    parts: Parts | None
    constants: Mapping[str, float]
    agreement: float
    total: Floats
    has_fired: NDArray[np.bool_]
    # False where a user's seed stage has set the direct energy, which `parts` then do not explain.
    is_matched: NDArray[np.bool_] | None = None
    look_alike: Floats | None = None
    scales: dict[int, dict[str, float]] = field(default_factory=dict)
    # Named factors that every row has.
    factors: Mapping[str, Floats] = field(default_factory=dict)

    def seed_factors(self, row: int) -> dict[str, float]:
        focus = float(self.focus[row])
        if self.parts and (self.is_matched is None or self.is_matched[row]):
            factors = {name: float(part[row]) for name, part in self.parts._asdict().items()}
            factors |= self.constants
        else:
            factors = {"seed": float(self.direct[row]) - focus}
        return factors | ({"focus": focus} if focus else {})

    def rank_factors(self, row: int) -> dict[str, float]:
        factors = {"agreement": self.agreement, **self.scales.get(row, {})}
        if self.look_alike is not None and self.look_alike[row] != 1:
            factors["look_alike"] = float(self.look_alike[row])
        return factors | {name: float(values[row]) for name, values in self.factors.items()}


class Ranking(Mapping[str, Activation]):
    """Best first, without the nodes that score 0. It holds no index, so no write can change it."""

    def __init__(self, scores: Scores, nodes: NodeTable, step: Callable[[int], Step]) -> None:
        ranked = nodes.strongest(scores.slots, scores.total)
        self._scores, self._step = scores, step
        self._rows = np.append(ranked, (scores.total <= 0).nonzero()[0])
        slots = scores.slots[self._rows]
        self._all_ids: list[str] = nodes.ids[slots].tolist()
        self._ids: list[str] = (
            self._all_ids[: len(ranked)] if len(ranked) < len(slots) else self._all_ids
        )
        self._records = nodes.records.at(slots)
        self._made: dict[str, Activation] = {}

    def __len__(self) -> int:
        return len(self._ids)

    def __iter__(self) -> Iterator[str]:
        return iter(self._ids)

    def __contains__(self, node_id: object) -> bool:
        return self._place(node_id) < len(self)

    def __getitem__(self, node_id: str) -> Activation:
        if node_id not in self._made:
            if node_id not in self:
                raise KeyError(node_id)
            self._made[node_id] = self._activation(self._place(node_id))
        return self._made[node_id]

    @property
    def nodes(self) -> Mapping[str, Node]:
        """With those that score 0, as a path may lead through them."""
        return _Nodes(self._places, self._records)

    @property
    def scores(self) -> dict[str, float]:
        return dict(zip(self._ids, self._scores.total[self._rows].tolist(), strict=False))

    def rescored(self, new: Mapping[str, float], nodes: NodeTable) -> "Ranking":
        """With a user's scores, and 0 for the rest. Each change is recorded as a factor."""
        total, scales = self._scores.total.copy(), dict(self._scores.scales)
        for row, (node_id, old) in zip(self._rows.tolist(), self.scores.items(), strict=False):
            if (score := new.get(node_id, 0.0)) != old:
                total[row], scales[row] = score, {**scales.get(row, {}), _RANK_STAGE: score / old}
        return Ranking(replace(self._scores, total=total, scales=scales), nodes, self._step)

    def scaled(
        self, name: str, own: Mapping[str, float], rest: float, nodes: NodeTable
    ) -> "Ranking":
        """With a named factor for each of a few, and one for all the others."""
        factors = np.full(len(self._scores.total), rest)
        factors[self._rows[list(map(self._place, own))]] = list(own.values())
        total, shared = self._scores.total * factors, {**self._scores.factors, name: factors}
        return Ranking(replace(self._scores, total=total, factors=shared), nodes, self._step)

    def lifted(self, node_id: str, name: str, factor: float, nodes: NodeTable) -> "Ranking":
        """With a named factor for one alone."""
        row, total = int(self._rows[self._place(node_id)]), self._scores.total.copy()
        total[row] *= factor
        scales = {**self._scores.scales, row: {**self._scores.scales.get(row, {}), name: factor}}
        return Ranking(replace(self._scores, total=total, scales=scales), nodes, self._step)

    def was_dropped(self, node_id: str) -> bool:
        """Whether a user's rank stage took it out."""
        place = self._place(node_id)
        is_unranked = len(self) <= place < len(self._rows)
        return is_unranked and _RANK_STAGE in self._scores.scales.get(int(self._rows[place]), {})

    def energies(self, selected: Iterable[str], threshold: float, most: int) -> dict[str, float]:
        """Strongest first: those that energy arrived at, that fired, or that are `selected`.

        The best of the rest that match by `threshold` join them, until there are `most`.
        """
        scores, rows = self._scores, self._rows[: len(self)]
        is_lit = ((scores.arrivals >= 0) | scores.has_fired)[self._rows]
        is_lit[list(map(self._place, selected))] = True
        room, is_lit, direct = most - int(is_lit.sum()), is_lit[: len(self)], scores.direct[rows]
        is_lit[(~is_lit & (direct >= threshold)).nonzero()[0][: max(room, 0)]] = True
        energy = np.maximum(direct, scores.carried[rows])
        places = is_lit.nonzero()[0]
        places = places[np.argsort(-energy[places], kind="stable")]
        energy, total = energy[places], scores.total[rows[places]]
        found = dict(zip(map(self._ids.__getitem__, places.tolist()), energy.tolist(), strict=True))
        # Equal energies stand in the order of their scores, which is by id if those are equal too.
        is_unordered = (energy[1:] == energy[:-1]) & (total[1:] != total[:-1])
        return strongest_first(found) if is_unordered.any() else found

    def _place(self, node_id: Any) -> int:
        """Beyond the end if it has none. Most calls are about the first few, and need no table."""
        if node_id in (first := self._all_ids[:_FIRST_FEW]):
            return first.index(node_id)
        return self._places.get(node_id, len(self._all_ids))

    @cached_property
    def _places(self) -> dict[object, int]:
        return dict(zip(self._all_ids, range(len(self._all_ids)), strict=True))

    def _activation(self, place: int) -> Activation:
        scores, row = self._scores, int(self._rows[place])
        arrival = int(scores.arrivals[row])
        return Activation(
            node=self._records[place],
            score=float(scores.total[row]),
            direct=float(scores.direct[row]),
            arrival=None if arrival < 0 else self._step(arrival),
            seed_factors=MappingProxyType(scores.seed_factors(row)),
            rank_factors=MappingProxyType(scores.rank_factors(row)),
        )


class _Nodes(Mapping[str, Node]):
    def __init__(self, places: Mapping[object, int], records: Records) -> None:
        self._places, self._records = places, records

    def __len__(self) -> int:
        return len(self._places)

    def __iter__(self) -> Iterator[str]:
        return map(str, self._places)

    def __getitem__(self, node_id: str) -> Node:
        return self._records[self._places[node_id]]


def strongest_first(energy: Mapping[str, float]) -> dict[str, float]:
    return dict(sorted(energy.items(), key=lambda item: (-item[1], item[0])))


def _nothing_ranked() -> Ranking:
    slots, values = np.zeros(0, np.intp), np.zeros(0)
    scores = Scores(slots, values, values, slots, values, None, {}, 0.0, values, values > 0)
    return Ranking(scores, NodeTable(), list[Step]().__getitem__)


NOTHING_RANKED = _nothing_ranked()
