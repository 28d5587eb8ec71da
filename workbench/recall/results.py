"""What the stages record. A trace is made of these."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import NamedTuple

from workbench.dynamics.bonds import TIMESCALES
from workbench.graph.learned import HEBBIAN
from workbench.graph.records import Hyperedge, Node, Synapse

NO_FACTORS: Mapping[str, float] = MappingProxyType({})
_LABELS = {"certain": 0.8, "likely": 0.6, "uncertain": 0.4, "vague": 0.0}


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
    """`arrivals` lit their nodes. `faint` fell under the threshold, and `capped` over `max_lit`.

    `leads` has, for each sender, the most that it passed on to words of the query that its path
    lacked: the energy passed times the receiver's score on those words.
    """

    arrivals: dict[str, Step] = field(default_factory=dict)
    faint: dict[str, Step] = field(default_factory=dict)
    capped: dict[str, Step] = field(default_factory=dict)
    fired: set[str] = field(default_factory=set)
    leads: dict[str, float] = field(default_factory=dict)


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
    """Why selection skipped a passage: `redundant` with another, `budget` or `confidence`."""

    cause: str
    other: str | None = None
    amount: float = 0.0
