"""The live view. The kernel runs every recall; the page only draws and sends back what was done."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import traitlets

from workbench.engine import index_of
from workbench.evaluation.benchmark import Benchmark, Case, Corpus
from workbench.hiding import hides
from workbench.memory import Memory
from workbench.recall.focus import anchors_of
from workbench.recall.remedy import SLIDERS
from workbench.recall.trace import Trace, snapshot_of
from workbench.settings import Settings, resolve
from workbench.widgets import bundle
from workbench.widgets.base import close_on_rerun, message_of
from workbench.widgets.code import code_for
from workbench.widgets.controls import HOME, KNOBS, LOOKS
from workbench.widgets.drawing import Drawing
from workbench.widgets.freshness import without_forgotten
from workbench.widgets.view import export, inspector
from workbench.widgets.view.export import svg_of
from workbench.widgets.view.layout import HEIGHT, WIDTH
from workbench.widgets.view.picture import LEARNED, QUESTION, THEME
from workbench.widgets.view.scene import subject_of

_OWN_COMMANDS = ("pulse", "overview", "refresh", "save_benchmark", "load_benchmark")


@hides("show_case")
class View(Drawing):
    """A recall as a live graph. Whatever is done by hand can be read and set here.

    >>> import workbench as wb
    >>> memory = wb.demo()
    >>> view = wb.show(memory.recall("Who signed off the budget of the project that Mara leads?"))
    >>> view.depth = 0
    >>> "dec-heron-budget" in view.trace.ids
    False
    >>> "depth=0" in view.code()
    True
    >>> view.mark("dec-heron-budget")
    >>> len(view.benchmark().questions)
    1
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     view.save_benchmark(f"{folder}/questions.jsonl")
    ...     view.load_benchmark(f"{folder}/questions.jsonl")
    ...     view.export(f"{folder}/heron.svg")
    >>> view.unmark("dec-heron-budget")
    >>> view.pulse("project-heron")
    >>> view.refresh()
    >>> view.overview()
    """

    _esm = bundle.script(
        "view/view.js",
        WORLD=[WIDTH, HEIGHT],
        QUESTION=QUESTION,
        SLIDERS=SLIDERS,
        LEARNED=LEARNED,
        **THEME,
    )
    _css = bundle.style("page/page.css", "view/view.css")

    def __init__(self, subject: Trace | Memory) -> None:
        trace = without_forgotten(subject) if isinstance(subject, Trace) else None
        memory = subject.memory if isinstance(subject, Trace) else subject
        self._settings = subject.settings
        self._focus = snapshot_of(trace).request.focus if trace else ()
        super().__init__(memory, **self._controls_of(trace), trace=trace)
        self.on_msg(self._obey)
        close_on_rerun(self)
        self._draw()

    @property
    def settings(self) -> Settings:
        """The settings with the sliders as they stand. Setting them runs the recall again."""
        return self._settings.replace(**{name: getattr(self, name) for name in KNOBS})

    @settings.setter
    def settings(self, settings: Settings) -> None:
        self._run(resolve(self.settings, settings, {}))

    @property
    def positions(self) -> dict[str, tuple[float, float]]:
        """Where each drawn node is, on a page of 1000 by 700."""
        return {mark["id"]: (mark["x"], mark["y"]) for mark in self.scene["marks"]}

    def pulse(self, id: str) -> None:
        """Spread from a node, with no query, under the same sliders."""
        self._catch_up()
        self.trace = self.memory.spread(id, settings=self.settings, **self._carried_over())

    def overview(self) -> None:
        """Show the memory's communities."""
        self.trace = None

    def refresh(self) -> None:
        """Run again, on the memory as it is now."""
        self._run(self.settings)

    def mark(self, id: str, *, quote: str | None = None, instead_of: str | None = None) -> None:
        """Note that the question needs this passage; or that it would do `instead_of` another.

        `quote` is the part that matters, by default all of it.
        """
        with index_of(self.memory) as index:
            self._marks.mark(index, self.query, id, quote, instead_of)
        self._draw()

    def unmark(self, id: str) -> None:
        """Undo `mark` for the question that is shown."""
        with index_of(self.memory) as index:
            self._marks.unmark(index, self.query, id)
        self._draw()

    def benchmark(self) -> Benchmark:
        """The marked questions, asked of this memory."""
        self._catch_up()
        with index_of(self.memory) as index:
            questions = self._marks.questions(index)
        return Benchmark("Marked questions", (Corpus((), questions, self.memory),))

    def load_benchmark(self, path: str | os.PathLike[str]) -> None:
        """Show the marks that a .jsonl file holds, so that they can be changed and saved."""
        self._marks.load(path)
        self._draw()

    def save_benchmark(self, path: str | os.PathLike[str]) -> None:
        """Write the marked questions to a .jsonl file, beside those that it already holds."""
        self._catch_up()
        with index_of(self.memory) as index:
            self._marks.save(index, path)
        self._draw()

    def show_case(self, case: Case, trace: Trace) -> None:
        """Show a benchmark's question, with its gold marked."""
        self.trace = trace
        self._marks.adopt(case.question)
        self._draw()

    def code(self) -> str:
        """Source that reproduces this state, given `wb` and `memory`."""
        state = {name: getattr(self, name) for name in LOOKS if getattr(self, name) != LOOKS[name]}
        if self.trace is None and self.focus:
            state["focus"] = self.focus
        return code_for(self.trace, self.settings, self.memory.settings, state)

    def export(self, path: str | os.PathLike[str]) -> None:
        """Write what is shown to an .html or .svg file that needs no network."""
        self._draw()
        export.write(self.scene, path)

    def set_state(self, sync_data: dict[str, Any]) -> None:
        with self._for_the_page():
            super().set_state(sync_data)

    def __repr__(self) -> str:
        return f"View of {self.trace or self.memory!r}"

    def still(self) -> dict[str, str]:
        return {"image/svg+xml": svg_of(self.scene)}

    @traitlets.observe("query", "focus", *KNOBS)
    def _rerun(self, _: object) -> None:
        shown = self._controls_of(self.trace)
        if not self._is_busy and any(getattr(self, name) != shown[name] for name in shown):
            self.refresh()

    def _run(self, settings: Settings) -> None:
        """Bring the trace into line with the controls. If that fails, the controls go back."""
        try:
            with index_of(self.memory) as index:
                for name in set(self.focus) - set(self._focus):
                    anchors_of(index, name)
            self._catch_up()
            if self.trace and self.query == (self.trace.query or ""):
                trace = self.trace.rerun(settings=settings, focus=self.focus)
            elif self.query.strip():
                trace = self.memory.recall(self.query, settings=settings, **self._carried_over())
            else:
                trace = None
        except Exception:
            self._set_quietly(self._controls_of(self.trace))
            raise
        self._settings, self._focus = settings, self.focus
        if trace is None and self.trace is None:
            self._set_quietly(self._controls_of(None))
            self._draw()
        self.trace = trace

    @traitlets.observe("trace")
    def _adopt(self, change: Any) -> None:
        if self._is_busy:
            return
        trace: Trace | None = change.new
        if trace:
            self._settings, self._focus = trace.settings, snapshot_of(trace).request.focus
            if trace.memory is not self.memory:
                self._use(trace.memory)
        state = self._controls_of(trace)
        if subject_of(trace) != subject_of(change.old):
            state |= {"expanded": (), "pinned": {}, "camera": HOME, "hop": None, "playing": False}
        self._set_quietly(state)
        # While a slider is dragged, explaining waits for the page to say that it has stopped.
        self._draw(explain=not self._is_from_page)

    def _controls_of(self, trace: Trace | None) -> dict[str, Any]:
        """The controls as they were at the last run that worked."""
        knobs = {name: getattr(self._settings, name) for name in KNOBS}
        return {**knobs, "query": (trace and trace.query) or "", "focus": self._focus}

    def _carried_over(self) -> dict[str, Any]:
        request = snapshot_of(self.trace).request if self.trace else None
        where = request.where.spec if request and request.where else None
        return {"focus": self.focus, "where": where, "stages": request and request.stages}

    def _obey(self, _: object, message: dict[str, Any], __: object) -> None:
        self.error = ""
        with self._for_the_page():
            command, arguments = message["command"], message["arguments"]
            if command in _OWN_COMMANDS:
                getattr(self, command)(**arguments)
            elif command in ("mark", "unmark"):
                # The page names the question that it showed, which `query` may have left behind.
                with index_of(self.memory) as index:
                    getattr(self._marks, command)(index, **arguments)
                self._draw()
            elif command in inspector.COMMANDS:
                self._edit(command, arguments)
            elif command == "settle":
                self._draw()

    def _edit(self, command: str, arguments: dict[str, Any]) -> None:
        """The page gets the node as it is stored now, even if the edit was refused."""
        try:
            inspector.require_current(self.memory, arguments.get("id"))
            made = inspector.COMMANDS[command](self.memory, **arguments)
            if command == "correct":
                self._set_quietly({"selected": made})
            self.refresh()
        finally:
            self._draw()

    @contextmanager
    def _for_the_page(self) -> Iterator[None]:
        """Errors go to the view, since no cell is running to show them."""
        self._is_from_page = True
        try:
            yield
        except Exception as error:
            self.error = message_of(error)
            self.send_state([*KNOBS, "query", "focus", "selected"])
        finally:
            self._is_from_page = False
