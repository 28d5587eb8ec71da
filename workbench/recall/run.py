"""What a recall is asked, and its state as it passes through the stages."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any

import numpy as np

from workbench.dynamics.heat import heat_at
from workbench.encoders.embedder import Vectors
from workbench.graph.records import Node
from workbench.graph.where import Where
from workbench.hiding import hides
from workbench.index.bm25 import Floats, Slots
from workbench.index.index import Index
from workbench.index.nodes import distinct
from workbench.recall.allowed import Allowed
from workbench.recall.lit import NOTHING_LIT, Lit
from workbench.recall.matching import Match, Parts, looked_up
from workbench.recall.ranking import NOTHING_RANKED, Ranking
from workbench.recall.results import PassedOver, Spread
from workbench.safety.rules import Finding
from workbench.settings import Settings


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
    exact: bool = False
    # A node whose offers are recorded however faint they are.
    watched: str | None = None


@hides(
    "activations added allowed anchors best_matches blocked blocked_at direct findings focus_gain "
    "corrections heat index lit match neighbourhood passed_over request slots_of spread successors"
)
@dataclass(eq=False)
class Run:
    """The one argument of every stage. A stage sees what those before it have filled in.

    For a stage of your own: `query`, `settings` and `node(id)` always; `seeds` after seed;
    `ranking` and `scores` after spread; `ids` after select.

    >>> import workbench as wb
    >>> memory = wb.Memory(embedder=None)
    >>> _ = memory.add("Mara leads Project Heron.", id="mara")
    >>> _ = memory.add("Odile approved its funding.", id="heron", title="Project Heron")
    >>> def worst_first(run):
    ...     return run.ranking[::-1]
    >>> memory.recall("What does Mara lead?", stages={"select": worst_first}).ids
    ['heron', 'mara']
    >>> def titled(run):
    ...     return [id for id in run.ranking if run.allows(id) and run.node(id).title]
    >>> memory.recall("What does Mara lead?", stages={"select": titled}).ids
    ['heron']
    """

    request: Request
    index: Index
    allowed: Allowed
    blocked: str | None = None
    blocked_at: str | None = None
    findings: list[tuple[str, Finding]] = field(default_factory=list)
    match: Match | None = None
    # By slot: the energy that a focus, or a user's seed stage, adds to the match.
    added: dict[int, float] = field(default_factory=dict)
    anchors: tuple[str, ...] = ()
    focus_gain: dict[str, float] = field(default_factory=dict)
    neighbourhood: frozenset[str] = frozenset()
    lit: Lit = NOTHING_LIT
    # For each superseded node that matched or lit: its latest successors that may take part.
    successors: dict[str, tuple[str, ...]] = field(default_factory=dict)
    # The same for each true copy of such a node. It is not marked, as it may still hold.
    corrections: dict[str, tuple[str, ...]] = field(default_factory=dict)
    activations: Ranking = field(default_factory=lambda: NOTHING_RANKED)
    ids: list[str] = field(default_factory=list)
    passed_over: dict[str, PassedOver] = field(default_factory=dict)
    context: str = ""

    @property
    def query(self) -> str | None:
        """The question, or `None` in a `spread`."""
        return self.request.query

    @property
    def settings(self) -> Settings:
        """Those in force, with the call's keywords applied."""
        return self.request.settings

    @cached_property
    def heat(self) -> dict[str, float]:
        return heat_at(self.index.learned.attention, self.index.now)

    @property
    def seeds(self) -> dict[str, float]:
        """The best direct matches and their energies, best first."""
        slots, energies = self.best_matches(self.settings.max_lit)
        return dict(zip(self.index.nodes.ids[slots].tolist(), energies.tolist(), strict=True))

    @property
    def ranking(self) -> list[str]:
        """All that lit, and the best direct matches, best first."""
        return list(self.activations)

    @property
    def scores(self) -> dict[str, float]:
        """The score of each id in `ranking`."""
        return self.activations.scores

    @property
    def spread(self) -> Spread:
        return self.lit.spread

    def node(self, id: str) -> Node:
        """The node with this id."""
        return self.index.node(id)

    def allows(self, id: str) -> bool:
        """Whether `where`, `confine` and the quarantine let energy in. An entity is always open."""
        slot = self.index.slots.get(id)
        return slot is None or slot in self.allowed

    def slots_of(self, node_ids: Iterable[str]) -> list[int]:
        """Of those that are stored nodes."""
        return [slot for slot in map(self.index.slots.get, node_ids) if slot is not None]

    def direct(self, slots: Slots, parts: Parts | None = None) -> Floats:
        """The energy that nodes have before the spread. `parts` are their match's, if at hand."""
        added = looked_up(self.added, slots)
        return self.match.energy(parts or self.match.parts(slots)) + added if self.match else added

    def best_matches(self, count: int) -> tuple[Slots, Floats]:
        """The slots with the most direct energy, best first, and that energy."""
        slots = np.fromiter(self.added, np.intp)
        if self.match:
            slots = distinct(slots, self.match.candidates(count))
        energies = self.direct(slots)
        best = self.index.nodes.strongest(slots, energies, count)
        return slots[best], energies[best]

    def __repr__(self) -> str:
        subject = list(self.request.starts) if self.query is None else self.query
        return f"Run of {subject!r}: {len(self.activations)} ranked, {len(self.ids)} selected"
