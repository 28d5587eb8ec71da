"""The half of a view that turns its state into what the page draws."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import traitlets

from workbench.engine import index_of
from workbench.errors import InvalidInputError
from workbench.hiding import hides
from workbench.memory import Memory
from workbench.recall.explanation import Explanation
from workbench.recall.trace import Trace
from workbench.store.transactions import unknown_node
from workbench.widgets.base import place_of
from workbench.widgets.controls import NODE_CHOICES, Controls
from workbench.widgets.freshness import current_id, known_focus, without_forgotten
from workbench.widgets.view import inspector, overview
from workbench.widgets.view.marking import Marks
from workbench.widgets.view.scene import Opened, SceneMaker


@hides("settled scene detail hits place")
class Drawing(Controls):
    trace: Any = traitlets.Any(None)
    # Rises when the user has stopped dragging, and at each change from Python.
    settled = traitlets.Int(0)
    error = traitlets.Unicode("").tag(sync=True)
    scene: Any = traitlets.Dict().tag(sync=True)
    detail: Any = traitlets.Dict().tag(sync=True)
    hits: Any = traitlets.List().tag(sync=True)
    place = traitlets.Unicode().tag(sync=True)

    def __init__(self, memory: Memory, **state: Any) -> None:
        self._use(memory)
        self._is_from_page = False
        self._is_busy = True
        self._frames = 0
        super().__init__(**state)
        self._is_busy = False

    @property
    def memory(self) -> Memory:
        """The memory that is shown."""
        return self._maker.memory

    @property
    def explanation(self) -> Explanation | None:
        """Why the selected node is in the context, or why not."""
        if self.trace is None or self.selected is None:
            return None
        return inspector.explain(self.trace, self.selected)

    @traitlets.validate("trace")
    def _checked_trace(self, proposal: Any) -> Trace | None:
        if proposal.value is not None and not isinstance(proposal.value, Trace):
            raise InvalidInputError("view.trace must be what recall() or spread() returns.")
        return without_forgotten(proposal.value)

    @traitlets.validate(*NODE_CHOICES)
    def _checked_nodes(self, proposal: Any) -> Any:
        value = self._checked(proposal)
        given = [value] if isinstance(value, str) else value or ()
        found = {node_id: self._current(node_id) for node_id in given}
        for node_id in given:
            if found[node_id] is None:
                raise unknown_node(node_id)
        return found[value] if isinstance(value, str) else value and tuple(found.values())

    @traitlets.observe(*NODE_CHOICES, "pinned", "max_nodes")
    def _redraw(self, change: Any) -> None:
        if not self._is_busy:
            self._draw(explain=change.name == "selected" or not self._is_from_page)

    @traitlets.observe("search")
    def _search(self, _: object = None) -> None:
        with index_of(self.memory) as index:
            self.hits = inspector.search(index, self.search)

    def _use(self, memory: Memory) -> None:
        self._revision = memory.revision
        self._maker = SceneMaker(memory)
        self.place = place_of(memory)
        self._marks = Marks()

    def _catch_up(self) -> None:
        """After a write, by anyone, let go of whatever the memory no longer holds."""
        with index_of(self.memory) as index:
            if index.revision == self._revision:
                return
            self._revision = index.revision
            self._maker.let_go()
            self._marks.drop_unmatched(index)
            trace = without_forgotten(self.trace)
            query = "" if trace is None and self.trace else self.query
            self._set_quietly(
                {"trace": trace, "query": query, "focus": known_focus(index, self.focus)}
            )
        self._search()

    def _draw(self, *, explain: bool = True) -> None:
        with self.hold_sync():
            self._catch_up()
            self._drop_what_is_gone()
            why = self._explain() if explain else None
            with index_of(self.memory) as index:
                gold = self._marks.gold(index, self.query)
                found = self.trace.outcome.ids if self.trace else ()
                marking = self._marks.shown(index, self.query, found)
                chips = [
                    {"id": i, "label": index.node(i).label if index.has(i) else i}
                    for i in self.focus
                ]
            path = why.steps[-1] if why and why.steps else None
            opened = Opened(
                self.max_nodes, self.selected, path, self.picked, self.expanded, self.pinned, gold
            )
            self._frames += 1
            self.scene = {
                **self._maker.make(self.trace, opened),
                "frame": self._frames,
                "isSettled": explain,
                "rules": list(self.rules_seen),
                "focus": chips,
                "marking": marking,
            }
            self.error = ""
        self.settled += explain

    def _explain(self) -> Explanation | None:
        why, node_id = self.explanation, self.selected
        self.detail = inspector.detail_of(self._maker, self.trace, node_id, why) if node_id else {}
        return why

    def _current(self, mark_id: str) -> str | None:
        """The mark itself, or the passage that it has become by edits. None if it is gone."""
        number = overview.community_number(mark_id)
        with index_of(self.memory) as index:
            if number is not None:
                count = 0 if self.trace else len(self._maker.communities(index).groups)
                return mark_id if number < count else None
            if index.has(mark_id):
                return mark_id
        return current_id(self.memory, mark_id)

    def _drop_what_is_gone(self) -> None:
        state: dict[str, Any] = {
            name: tuple(filter(None, map(self._current, getattr(self, name))))
            for name in ("picked", "expanded")
        }
        self._set_quietly(state | {"selected": self.selected and self._current(self.selected)})

    def _set_quietly(self, state: dict[str, Any]) -> None:
        with self._quietly():
            for name, value in state.items():
                setattr(self, name, value)

    @contextmanager
    def _quietly(self) -> Iterator[None]:
        was_busy, self._is_busy = self._is_busy, True
        try:
            yield
        finally:
            self._is_busy = was_busy
