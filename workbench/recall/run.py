"""What a recall is asked, its state on the way, and the contract that every stage keeps."""

from collections.abc import Callable, Iterable, Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import Any, Generic, TypeVar

import numpy as np

from workbench import checks
from workbench.dynamics.heat import heat_at
from workbench.encoders.embedder import Vectors
from workbench.errors import InvalidInputError
from workbench.graph.records import Node
from workbench.graph.where import Where
from workbench.index.bm25 import Floats, Slots
from workbench.index.index import Index
from workbench.index.nodes import distinct
from workbench.index.synapses import Ints
from workbench.recall.matching import Allowed, Match, looked_up
from workbench.recall.results import (
    NOTHING_LIT,
    NOTHING_RANKED,
    Lit,
    Parts,
    PassedOver,
    Ranking,
    Spread,
)
from workbench.recall.timing import Timing, timing_of
from workbench.recall.validity import Then
from workbench.safety.rules import Finding
from workbench.settings import Settings
from workbench.text.words import major_terms

Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class Request:
    """A query or, for a pulse, the nodes to start from."""

    settings: Settings
    time: datetime
    query: str | None = None
    query_vector: Vectors | None = None
    embedder: str | None = None
    starts: tuple[str, ...] = ()
    focus: tuple[str, ...] = ()
    where: Where | None = None
    stages: Mapping[str, Callable[["Run"], Any]] = field(default_factory=dict)
    exact: bool = False
    as_of: datetime | None = None
    # In a rerun after a write: the clock then, or what was just written would lie in the future.
    read_at: datetime | None = None
    # A node whose offers are recorded however faint they are.
    watched: str | None = None


@dataclass(eq=False)
class RunState:
    """What the stages have filled in so far."""

    request: Request
    index: Index
    allowed: Allowed
    blocked: str | None = None
    blocked_at: str | None = None
    findings: list[tuple[str, Finding]] = field(default_factory=list)
    # The stages whose result a user's function has changed.
    changed: set[str] = field(default_factory=set)
    match: Match | None = None
    # If a user's seed stage changed the seeds: the slots that keep the energy of their match.
    matched: Slots | None = None
    # By slot: the energy that a focus, or a user's seed stage, adds to the match.
    added: dict[int, float] = field(default_factory=dict)
    anchors: tuple[str, ...] = ()
    # What the focus gives: to stored nodes by slot, and to entities by id.
    focus_gain: dict[int, float] = field(default_factory=dict)
    entity_gain: dict[str, float] = field(default_factory=dict)
    neighbourhood: frozenset[str] = frozenset()
    # The run as it was before the focus, which a user's focus stage may move elsewhere.
    unfocused: "RunState | None" = None
    # The best matches as the spread found them, which no later stage changes.
    first_matches: tuple[Slots, Floats] | None = None
    lit: Lit = NOTHING_LIT
    # For each node that matched or lit, and had ended: its latest successors that may take part.
    successors: dict[str, tuple[str, ...]] = field(default_factory=dict)
    # The same for each true copy of such a node. It is not marked, as it may still hold.
    corrections: dict[str, tuple[str, ...]] = field(default_factory=dict)
    # By the slot of a node that was updated since the time asked about: what it said then.
    stand_ins: dict[int, int] = field(default_factory=dict)
    # For a passage on the same matter as one that was put first for its time: that one.
    put_ahead: dict[str, str] = field(default_factory=dict)
    # Passages that may state the answer in other words than the question's, the likeliest first.
    oblique: list[str] = field(default_factory=list)
    # By slot, as far as they were worked out.
    title_fits: dict[int, float] = field(default_factory=dict)
    vector_odds: dict[int, float] = field(default_factory=dict)
    # How many direct matches to rank, once the usual number has proved too few.
    rank_count: int | None = None
    activations: Ranking = field(default_factory=lambda: NOTHING_RANKED)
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
    def timing(self) -> Timing:
        request = self.request
        now = request.read_at or request.time
        return timing_of(self.index, request.query, request.settings, now, request.as_of)

    @property
    def then(self) -> Then:
        return self.timing.then

    @cached_property
    def heat(self) -> dict[str, float]:
        return heat_at(self.index.learned.attention, self.index.now)

    @cached_property
    def asked(self) -> frozenset[str]:
        return frozenset(major_terms(self.timing.matter))

    @cached_property
    def asked_terms(self) -> Ints:
        """By their numbers."""
        return self.index.terms.vocabulary.numbers(self.asked)

    @property
    def spread(self) -> Spread:
        return self.lit.spread

    @property
    def anchor_slots(self) -> Slots:
        return np.array(self.slots_of(self.anchors), np.intp)

    def node(self, id: str) -> Node:
        return self.index.node(id)

    def allows(self, id: str) -> bool:
        slot = self.index.slots.get(id)
        return slot is None or slot in self.allowed

    def slots_of(self, node_ids: Iterable[str]) -> list[int]:
        """Of those that are stored nodes."""
        return [slot for slot in map(self.index.slots.get, node_ids) if slot is not None]

    def direct(self, slots: Slots, parts: Parts | None = None) -> Floats:
        """The energy that nodes have before the spread. `parts` are their match's, if at hand."""
        added = looked_up(self.added, slots)
        if not self.match:
            return added
        energies = self.match.energy(parts or self.match.parts(slots))
        if self.matched is not None:
            energies = energies * np.isin(slots, self.matched)
        return energies + added

    def was_seeded(self, slot: int) -> bool:
        """Whether a user's seed stage, and not the match, gave the node its energy."""
        return self.matched is not None and slot in self.added and slot not in self.matched

    def best_matches(self, count: int) -> tuple[Slots, Floats]:
        """The slots with the most direct energy, best first, and that energy."""
        if self.first_matches and count <= len(self.first_matches[0]):
            return self.first_matches[0][:count], self.first_matches[1][:count]
        slots = np.fromiter(self.added, np.intp)
        if self.match:
            matches = self.match.candidates(count) if self.matched is None else self.matched
            slots = distinct(slots, matches)
        energies = self.direct(slots)
        best = self.index.nodes.strongest(slots, energies, count)
        return slots[best], energies[best]

    def seeds(self) -> dict[str, float]:
        # Asking for many matches widens an approximate shortlist, and looking must change nothing.
        slots, energies = replace(self, match=copy(self.match)).best_matches(self.settings.max_lit)
        return dict(zip(self.index.nodes.ids[slots].tolist(), energies.tolist(), strict=True))


class Run:
    """The one argument of a stage of your own, which returns that stage's result.

    `built_in` is what the built-in stage gave, in the form that yours returns. `query`, `settings`
    and `node(id)` are always there; `seeds` from seed on; `ranking` and `scores` from rank on;
    `ids` from select on.

    >>> import workbench as wb
    >>> memory = wb.Memory(embedder=None)
    >>> _ = memory.add("Mara leads Project Heron.", id="mara")
    >>> _ = memory.add("Odile approved its funding.", id="heron", title="Project Heron")
    >>> def titled_first(run):
    ...     return {id: s * (10 if run.node(id).title else 1) for id, s in run.built_in.items()}
    >>> memory.recall("What does Mara lead?", stages={"rank": titled_first}).ids
    ['heron', 'mara']
    >>> def titled(run):
    ...     return [id for id in run.ranking if run.allows(id) and run.node(id).title]
    >>> memory.recall("What does Mara lead?", stages={"select": titled}).ids
    ['heron']
    """

    def __init__(self, state: RunState, built_in: Any) -> None:
        self._state = state
        self.built_in = built_in

    @property
    def query(self) -> str | None:
        """The question, or `None` in a `spread`."""
        return self._state.query

    @property
    def settings(self) -> Settings:
        """Those in force, with the call's keywords applied."""
        return self._state.settings

    @property
    def seeds(self) -> dict[str, float]:
        """The best direct matches and their energies, best first."""
        return self._state.seeds()

    @property
    def ranking(self) -> list[str]:
        """All that lit, and the best direct matches, best first."""
        return list(self._state.activations)

    @property
    def scores(self) -> dict[str, float]:
        """The score of each id in `ranking`."""
        return self._state.activations.scores

    @property
    def ids(self) -> list[str]:
        """The selected passages."""
        return list(self._state.ids)

    @property
    def context(self) -> str:
        """The assembled text."""
        return self._state.context

    def node(self, id: str) -> Node:
        """The node with this id."""
        return self._state.node(id)

    def allows(self, id: str) -> bool:
        """Whether `where`, `as_of`, `confine` and the quarantine let energy in. Entities do."""
        return self._state.allows(id)

    def __repr__(self) -> str:
        state = self._state
        subject = list(state.request.starts) if self.query is None else self.query
        return f"Run of {subject!r}: {len(state.activations)} ranked, {len(state.ids)} selected"


def state_of(run: Run) -> RunState:
    """The one way behind a `Run`, for the package's own replacement stages."""
    return run._state


@dataclass(frozen=True)
class Stage(Generic[Result]):
    """The built-in `work` always runs, so a user's function switches nothing off.

    That function is then shown the `result`, and its answer is `checked`. If the two differ,
    `adopt` takes the answer, and keeps what is known of the entries that stayed the same. `finish`
    holds what no function may skip, such as a guard.
    """

    name: str
    work: Callable[[RunState], None]
    result: Callable[[RunState], Result]
    checked: Callable[[RunState, object], Result]
    adopt: Callable[[RunState, Result], None]
    finish: Callable[[RunState], None] = lambda run: None

    def decide(self, run: RunState) -> None:
        self.work(run)
        if (custom := run.request.stages.get(self.name)) is not None:
            built_in = self.result(run)
            answer = self.checked(run, custom(Run(run, copy(built_in))))
            if answer != built_in:
                run.changed.add(self.name)
                self.adopt(run, answer)


def checked_numbers(
    stage: str, run: RunState, answer: object, noun: str = "energy"
) -> dict[str, float]:
    """A user's dict from id to number, less the nodes that may take no part."""
    if not isinstance(answer, Mapping):
        raise wrong_answer(stage, f"a dict from id to {noun}", answer)
    what = f"Each {noun} from a {stage} stage"
    numbers = {
        run.node(checks.label("An id", node_id)).id: checks.number(what, number, high=1e9)
        for node_id, number in answer.items()
    }
    return {node_id: number for node_id, number in numbers.items() if run.allows(node_id)}


def check_ranked(stage: str, run: RunState, node_ids: Iterable[str]) -> None:
    for node_id in node_ids:
        if node_id not in run.activations:
            raise InvalidInputError(f"A {stage} stage chose {node_id!r}. Choose from run.ranking.")


def wrong_answer(stage: str, wanted: str, answer: object) -> InvalidInputError:
    return InvalidInputError(f"A {stage} stage must return {wanted}; got {type(answer).__name__}.")
