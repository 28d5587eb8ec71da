"""What the stages record. A trace is made of these."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import NamedTuple

from workbench.graph.records import Node

NO_FACTORS: Mapping[str, float] = MappingProxyType({})


class Via(NamedTuple):
    """What energy crossed: an `entity`, a `hyperedge`, a `synapse`, a `link` or a `turn`."""

    kind: str
    label: str
    id: str | None = None


class Step(NamedTuple):
    """Energy arriving at a node: the energy of the step before, times each of `factors`.

    A path begins with a step that has no `previous`.
    """

    node: str
    energy: float
    hop: int = 0
    previous: "Step | None" = None
    via: Via | None = None
    factors: Mapping[str, float] = NO_FACTORS

    def chain(self) -> list["Step"]:
        """The steps from the start of the path to this one."""
        steps = [self]
        while (previous := steps[-1].previous) is not None:
            steps.append(previous)
        return steps[::-1]

    def path(self) -> Iterator[str]:
        """The nodes passed, entities included."""
        for step in self.chain():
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


class PassedOver(NamedTuple):
    """Why selection skipped a passage: it is `redundant` with another, or over the `budget`."""

    cause: str
    other: str | None = None
    amount: float = 0.0
