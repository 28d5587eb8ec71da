"""What a recall is asked, and its state as it passes through the stages."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.dynamics.heat import heat_at
from workbench.graph.records import Node
from workbench.index.index import Index
from workbench.index.terms import Floats
from workbench.recall.matching import Match
from workbench.recall.results import Activation, PassedOver, Spread
from workbench.recall.where import Where
from workbench.safety.rule import Finding
from workbench.settings import Settings
from workbench.text.embedder import Vectors


@dataclass(frozen=True, eq=False)
class Request:
    """A query or, for a pulse, the nodes to start from."""

    settings: Settings
    time: datetime
    query: str | None = None
    query_vector: Vectors | None = None
    starts: tuple[str, ...] = ()
    focus: tuple[str, ...] = ()
    where: Where | None = None
    stages: Mapping[str, Callable[["Run"], Any]] = field(default_factory=dict)
    # A node whose offers are recorded however faint they are.
    watched: str | None = None


@dataclass(eq=False)
class Run:
    """The one argument of every stage. A stage sees what those before it have filled in.

    For a stage of your own: `query`, `settings` and `node(id)` always; `seeds` after seed;
    `ranking` and `scores` after spread; `ids` after select.
    """

    request: Request
    index: Index
    blocked: str | None = None
    blocked_at: str | None = None
    findings: list[tuple[str, Finding]] = field(default_factory=list)
    allowed: NDArray[np.bool_] | None = None
    match: Match | None = None
    direct: Floats = field(default_factory=lambda: np.zeros(0))
    anchors: tuple[str, ...] = ()
    focus_gain: dict[str, float] = field(default_factory=dict)
    neighbourhood: frozenset[str] = frozenset()
    spread: Spread = field(default_factory=Spread)
    activations: dict[str, Activation] = field(default_factory=dict)
    ids: list[str] = field(default_factory=list)
    passed_over: dict[str, PassedOver] = field(default_factory=dict)
    context: str = ""

    @property
    def query(self) -> str | None:
        return self.request.query

    @property
    def settings(self) -> Settings:
        return self.request.settings

    @cached_property
    def heat(self) -> dict[str, float]:
        return heat_at(self.index.learned.attention, self.index.now)

    @property
    def seeds(self) -> dict[str, float]:
        """The best direct matches and their energies, best first."""
        best = self.best_matches(self.settings.max_lit)
        return {self.index.nodes[slot].id: float(self.direct[slot]) for slot in best}

    @property
    def ranking(self) -> list[str]:
        return list(self.activations)

    @property
    def scores(self) -> dict[str, float]:
        return {node_id: activation.score for node_id, activation in self.activations.items()}

    def node(self, node_id: str) -> Node:
        return self.index.node(node_id)

    def allows(self, node_id: str) -> bool:
        """Whether `where`, `confine` and the quarantine let energy in. An entity is always open."""
        slot = self.index.slots.get(node_id)
        return self.allowed is None or slot is None or bool(self.allowed[slot])

    def best_matches(self, count: int) -> list[int]:
        return self.index.best(self.direct, count)
