"""The live view. The kernel runs every recall; the page only draws and sends back what was done."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import traitlets

from workbench.errors import InvalidInputError, UnknownIdError, WorkbenchError
from workbench.memory import Memory, index_of
from workbench.recall.explanation import Explanation
from workbench.recall.trace import Trace
from workbench.settings import Settings, resolve
from workbench.store.reader import unknown_node
from workbench.widgets import bundle, inspector, overview, sharing
from workbench.widgets.code import code_for
from workbench.widgets.controls import HOME, KNOBS, LOOKS, NODE_CHOICES, Controls
from workbench.widgets.lifetime import close_on_rerun
from workbench.widgets.scene import Opened, SceneMaker, subject_of
from workbench.widgets.svg import svg_of


class View(Controls):
    """A recall as a live graph. Whatever is done by hand can be read and set here.

    >>> import workbench as wb
    >>> memory = wb.demo()
    >>> view = wb.show(memory.recall("Who signed off the budget of the project that Mara leads?"))
    >>> view.depth = 0
    >>> "dec-heron-budget" in view.trace.ids
    False
    """

    _esm = bundle.script()
    _css = bundle.style()

    trace: Any = traitlets.Any(None)
    # Rises when the user has stopped dragging, and at each change from Python.
    settled = traitlets.Int(0)
    error = traitlets.Unicode("").tag(sync=True)
    scene: Any = traitlets.Dict().tag(sync=True)
    detail: Any = traitlets.Dict().tag(sync=True)
    hits: Any = traitlets.List().tag(sync=True)

    def __init__(self, subject: Trace | Memory) -> None:
        trace = subject if isinstance(subject, Trace) else None
        self._maker = SceneMaker(subject.memory if isinstance(subject, Trace) else subject)
        self._settings = subject.settings
        self._is_from_page = False
        self._is_busy = True
        self._why: Explanation | None = None
        self._frames = 0
        # Fails before any widget exists, if the memory is closed.
        with index_of(self.memory):
            pass
        super().__init__(**self._controls_of(trace), trace=trace)
        self._is_busy = False
        self.on_msg(self._obey)
        close_on_rerun(self)
        self._draw()

    @property
    def memory(self) -> Memory:
        return self._maker.memory

    @property
    def settings(self) -> Settings:
        return self._settings.replace(**{name: getattr(self, name) for name in KNOBS})

    @settings.setter
    def settings(self, settings: Settings) -> None:
        self._settings = resolve(self.settings, settings, {})
        with self._quietly():
            for name in KNOBS:
                setattr(self, name, getattr(self._settings, name))
        self.refresh()

    @property
    def explanation(self) -> Explanation | None:
        """Why the selected node is in the context, or why not."""
        return (
            inspector.explain(self.trace, self.selected) if self.trace and self.selected else None
        )

    @property
    def positions(self) -> dict[str, tuple[float, float]]:
        """Where each drawn node is, on a page of 1000 by 700."""
        return {mark["id"]: (mark["x"], mark["y"]) for mark in self.scene["marks"]}

    def pulse(self, id: str) -> None:
        """Spread from a node, with no query, under the same sliders."""
        self.trace = self.memory.spread(id, settings=self.settings, **self._carried_over())

    def overview(self) -> None:
        """Show the memory's communities."""
        self.trace = None

    def refresh(self) -> None:
        """Run again, on the memory as it is now."""
        if self.trace is None:
            self._draw()
        else:
            self.trace = self.trace.rerun(settings=self.settings, focus=self.focus)

    def code(self) -> str:
        """Source that reproduces this state, given `wb` and `memory`."""
        state = {name: getattr(self, name) for name in LOOKS if getattr(self, name) != LOOKS[name]}
        return code_for(self.trace, self.settings, self.memory.settings, state)

    def export(self, path: str | os.PathLike[str]) -> None:
        """Write what is shown to an .html or .svg file that needs no network."""
        sharing.write(self.scene, path)

    def close(self) -> None:
        if self.comm is not None:
            self.layout.close()
        super().close()

    def set_state(self, sync_data: dict[str, Any]) -> None:
        with self._for_the_page():
            super().set_state(sync_data)

    def __repr__(self) -> str:
        return f"View of {self.trace or self.memory!r}"

    def _repr_mimebundle_(self, **options: Any) -> Any:
        data, metadata = super()._repr_mimebundle_(**options) or ({}, {})
        return {**data, **self.static_display()}, metadata

    def static_display(self) -> dict[str, str]:
        """What shows where widgets do not run, such as on GitHub."""
        return {"text/plain": repr(self), "image/svg+xml": svg_of(self.scene)}

    @traitlets.validate("trace")
    def _checked_trace(self, proposal: Any) -> Trace | None:
        if proposal.value is not None and not isinstance(proposal.value, Trace):
            raise InvalidInputError(
                "view.trace must be what recall() or spread() returns, or None."
            )
        return proposal.value

    @traitlets.validate(*NODE_CHOICES)
    def _checked_nodes(self, proposal: Any) -> Any:
        value = self._checked(proposal)
        for node_id in [value] if isinstance(value, str) else value or ():
            if not self._exists(node_id):
                raise unknown_node(node_id)
        return value

    @traitlets.observe("query", "focus", *KNOBS)
    def _rerun(self, change: Any) -> None:
        if self._is_busy:
            return
        shown = self._controls_of(self.trace)
        try:
            if self.query != shown["query"] and not self.query.strip():
                self.overview()
            elif self.query != shown["query"]:
                carried = self._carried_over()
                self.trace = self.memory.recall(self.query, settings=self.settings, **carried)
            elif self.trace and any(getattr(self, name) != shown[name] for name in shown):
                self.refresh()
        except Exception:
            self._set_quietly(self._controls_of(self.trace))
            raise

    @traitlets.observe("trace")
    def _adopt(self, change: Any) -> None:
        if self._is_busy:
            return
        trace: Trace | None = change.new
        if trace:
            self._settings = trace.settings
            if trace.memory is not self.memory:
                self._maker = SceneMaker(trace.memory)
        state = self._controls_of(trace) if trace else {"query": ""}
        if subject_of(trace) != subject_of(change.old):
            state |= {"expanded": (), "pinned": {}, "camera": HOME, "hop": None, "playing": False}
        self._set_quietly(state)
        # While a slider is dragged, explaining waits for the page to say that it has stopped.
        self._draw(explain=not self._is_from_page)

    @traitlets.observe("selected", "picked", "expanded", "pinned", "max_nodes")
    def _redraw(self, change: Any) -> None:
        if not self._is_busy:
            self._draw(explain=change.name == "selected" or not self._is_from_page)

    @traitlets.observe("search")
    def _search(self, _: object = None) -> None:
        with index_of(self.memory) as index:
            self.hits = inspector.search(index, self.search)

    def _draw(self, *, explain: bool = True) -> None:
        with self.hold_sync():
            self._drop_what_is_gone()
            if explain:
                self._explain()
            why = self._why if explain else None
            path = why.steps[-1] if why and why.steps else None
            opened = Opened(
                self.max_nodes, self.selected, path, self.picked, self.expanded, self.pinned
            )
            self._frames += 1
            state = {"frame": self._frames, "isSettled": explain, "rules": list(self.rules_seen)}
            self.scene = {**self._maker.make(self.trace, opened), **state, "focus": self._chips()}
            self.error = ""
        self.settled += explain

    def _explain(self) -> None:
        node_id = self.selected
        is_node = node_id is not None and overview.community_number(node_id) is None
        self._why = self.explanation if is_node else None
        self.detail = (
            inspector.detail_of(self._maker, self.trace, node_id, self._why) if node_id else {}
        )

    def _chips(self) -> list[dict[str, str]]:
        with index_of(self.memory) as index:
            return [
                {"id": i, "label": index.node(i).label if index.has(i) else i} for i in self.focus
            ]

    def _exists(self, mark_id: str) -> bool:
        number = overview.community_number(mark_id)
        with index_of(self.memory) as index:
            if number is None:
                return index.has(mark_id)
            return self.trace is None and number < len(self._maker.communities(index).groups)

    def _drop_what_is_gone(self) -> None:
        state: dict[str, Any] = {
            name: tuple(filter(self._exists, getattr(self, name)))
            for name in ("picked", "expanded")
        }
        if self.selected is not None and not self._exists(self.selected):
            state["selected"] = None
        self._set_quietly(state)

    def _controls_of(self, trace: Trace | None) -> dict[str, Any]:
        knobs = {name: getattr(self._settings, name) for name in KNOBS}
        if trace is None:
            return {**knobs, "query": ""}
        return {**knobs, "query": trace.query or "", "focus": trace.outcome.request.focus}

    def _carried_over(self) -> dict[str, Any]:
        request = self.trace.outcome.request if self.trace else None
        where = request.where.spec if request and request.where else None
        return {"focus": self.focus, "where": where, "stages": request and request.stages}

    def _obey(self, _: object, message: dict[str, Any], __: object) -> None:
        with self._for_the_page():
            command, arguments = message["command"], message.get("arguments", {})
            if command == "settle":
                self._draw()
            elif command in ("pulse", "overview", "refresh"):
                getattr(self, command)(**arguments)
            else:
                self._change_memory(command, arguments)

    def _change_memory(self, command: str, arguments: dict[str, Any]) -> None:
        memory = self.memory
        actions: dict[str, Any] = {
            "edit": memory.update,
            "link": memory.link,
            "group": memory.group,
            "forget": memory.forget,
        }
        actions[command](**arguments)
        self._maker.let_go()
        self._set_quietly({"focus": self._still_there(self.focus)})
        starts = self.trace.outcome.request.starts if self.trace else ()
        if self._still_there(starts) != starts:
            self.overview()
        else:
            self.refresh()
        self._search()

    def _still_there(self, names: tuple[str, ...]) -> tuple[str, ...]:
        def is_known(name: str) -> bool:
            try:
                self.memory.spread((), focus=name, depth=0, focus_radius=0)
            except UnknownIdError:
                return False
            return True

        return tuple(filter(is_known, names))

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

    @contextmanager
    def _for_the_page(self) -> Iterator[None]:
        """Errors go to the view, since no cell is running to show them."""
        self._is_from_page = True
        try:
            yield
        except Exception as error:
            is_ours = isinstance(error, WorkbenchError)
            self.error = str(error) if is_ours else f"{type(error).__name__}: {error}"
            self.send_state([*KNOBS, "query", "focus", "selected"])
        finally:
            self._is_from_page = False
