"""From files to the live view: choose, preview, adjust, ingest."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from typing import Any

import ipywidgets

from workbench.errors import InvalidInputError
from workbench.ingest.batch import Column
from workbench.ingest.report import IngestReport, printable
from workbench.memory import Memory
from workbench.text.counts import counted
from workbench.widgets import bundle, converter_job
from workbench.widgets.base import message_of
from workbench.widgets.converter_adjusting import Adjustments, Roles
from workbench.widgets.converter_choosing import Chooser
from workbench.widgets.converter_html import (
    files_table,
    paragraph,
    passages_table,
)
from workbench.widgets.converter_job import Job, Preview, Source, paths_of
from workbench.widgets.converter_progress import BarProgress
from workbench.widgets.panel import Panel
from workbench.widgets.view import View

_STYLE = bundle.style("converter.css")


class _MovingView(View):
    """One view for every preview and for the result, so that its question and sliders stay."""

    def move_to(self, memory: Memory) -> None:
        query = self.query
        self._set_quietly({"trace": None, "query": "", "focus": (), "expanded": (), "pinned": {}})
        self._focus = ()
        self._use(memory)
        self._search()
        self._draw()
        self.query = query


def _argument(name: str) -> Any:
    return property(
        lambda self: copy(getattr(self._job, name)),
        lambda self, value: self._change(name, value),
        doc=f"The `{name}` of `Memory.ingest`. Setting it previews again.",
    )


class Converter(Panel):
    """Files, a preview of their graph, and a button to ingest them.

    Whatever is done by hand can be read and set here, and only `ingest` changes the memory.
    `preview` is the report of the trial run, and `report` that of the last real one.

    >>> import workbench as wb
    >>> converter = wb.converter(wb.Memory(embedder=None), "notes")
    >>> converter.chunk_size = 100
    >>> print(converter.code)
    memory.ingest('notes', chunk_size=100)
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = pathlib.Path(folder, "kiln.txt").write_text("The kiln is fired on Fridays.")
    ...     converter.source = folder
    ...     converter.ingest().added
    1
    """

    source = _argument("source")
    chunk_size = _argument("chunk_size")
    columns = _argument("columns")
    day_first = _argument("day_first")
    decimal = _argument("decimal")
    forget_missing = _argument("forget_missing")

    def __init__(self, memory: Memory, source: Source) -> None:
        if not isinstance(memory, Memory):
            raise InvalidInputError(
                f"memory must be a Memory; got {type(memory).__name__}. Give a path as source=."
            )
        self._job = Job(paths_of(source))
        self._preview = converter_job.preview(Job(), memory)
        self.memory, self.error = memory, ""
        self.preview: IngestReport | None = None
        self.report: IngestReport | None = None
        self._summary = ""
        view = _MovingView(self._preview.memory)
        super().__init__(view, [*self._steps(), view])
        self.add_class("sce-converter")
        self._look_ahead()

    @property
    def code(self) -> str:
        """The call that does what the Ingest button does."""
        return self._job.code

    def ingest(self) -> IngestReport:
        """Ingest the whole source, and show the memory."""
        if not self.source:
            raise InvalidInputError("Nothing is chosen. Set source to a file or a folder.")
        self._fail("")
        self._bar.value, self._bar.description, self._outcome.value = 0, "Reading", ""
        self._button.disabled = True
        _reveal(self._bar, True)
        try:
            self.report = self.memory.ingest(**vars(self._job), progress=BarProgress(bar=self._bar))
            self._bar.description = "Drawing the graph"
            self.view.move_to(self.memory)
        finally:
            self._button.disabled = False
            _reveal(self._bar, False)
        self._outcome.value = paragraph(repr(self.report), "report")
        self._caption.value = _heading("Your memory", repr(self.memory))
        for widget in (self._caption, self.view):
            _reveal(widget, True)
        return self.report

    def close(self) -> None:
        if self.comm is not None:
            self.view.close()
            self._preview.memory.close()
        super().close()

    def __repr__(self) -> str:
        lines = [f"Converter into {self.memory!r}", self.error, self._summary, self.code]
        return printable("\n".join(filter(None, lines)))

    def _still(self) -> dict[str, str]:
        return {}

    def _steps(self) -> list[Any]:
        self._alert, self._status, self._code, self._outcome, self._caption, *tables = (
            ipywidgets.HTML() for _ in range(7)
        )
        self._files, self._passages = tables
        self._chooser = Chooser(lambda paths: self._change("source", paths), self._for_the_page)
        self._adjustments = Adjustments(self.memory.settings.chunk_size, self._changed_by_hand)
        self._roles = Roles(self._changed_by_hand)
        self._tabs = ipywidgets.Tab(
            [self._files, self._roles, self._passages], titles=["Files", "Columns", "Passages"]
        )
        self._button = ipywidgets.Button(description="Ingest", button_style="primary")
        self._button.on_click(self._ingest_by_hand)
        self._bar = ipywidgets.IntProgress(layout={"display": "none"})
        place = self.memory.path.name if self.memory.path else "a memory in RAM"
        self._later_steps = ipywidgets.VBox(
            [
                ipywidgets.HTML(
                    _heading("2. Preview and adjust", "This changes nothing in the memory.")
                ),
                *(self._adjustments, self._status, self._tabs),
                ipywidgets.HTML(_heading("3. Ingest", f"Into {place}.")),
                ipywidgets.HBox([self._button, self._code.add_class("sce-c-grow")]).add_class(
                    "sce-c-row"
                ),
                *(self._bar, self._outcome),
            ]
        )
        first = _heading(
            "1. Choose files or folders",
            "Uploads are kept in uploads/. "
            "They may hold 200 MB at a time under workbench lab, and 10 MB elsewhere.",
        )
        opening = ipywidgets.HTML(f"<style>{_STYLE}</style>{first}")
        return [opening, self._chooser, self._alert, self._later_steps, self._caption]

    def _change(self, name: str, value: Any) -> None:
        if name == "source":
            value = paths_of(value)
        elif name == "columns":
            value = {} if value is None else copy(value)
        self._job = replace(self._job, **{name: value})
        self._look_ahead()

    def _look_ahead(self) -> None:
        """A source that cannot be read is no mistake in the call, so it only shows."""
        job, earlier = self._job, self._preview
        self._chooser.show(job.source)
        self._adjustments.show(job)
        self._code.value = paragraph(job.code, "code")
        self._status.value, self._outcome.value = paragraph("Reading…"), ""
        _reveal(self._later_steps, bool(job.source))
        self._fail("")
        self.preview = None
        with self._for_the_page():
            self._preview = converter_job.preview(job, self.memory)
            self.view.move_to(self._preview.memory)
            earlier.memory.close()
            self.preview = self._preview.report if job.source else None
        self._show(self._preview)

    def _show(self, preview: Preview) -> None:
        """After a failure the columns stay, since a role may be its cause or its cure."""
        report, is_read = preview.report, self.preview is not None
        self._roles.show((Column(*row) for row in report.columns.rows()), self.columns)
        self._files.value = files_table(report) if is_read else ""
        self._passages.value = passages_table(preview.memory, report) if is_read else ""
        files = counted(len(report.files) - len(report.skipped), "file")
        found = f"Preview: {counted(len(report.ids), 'passage')} from {files}"
        found += f", and {len(report.skipped):,} skipped." if report.skipped else "."
        self._summary = " ".join([found, *preview.limits]) if is_read else ""
        self._status.value = paragraph(self._summary, "plain")
        self._button.disabled = not is_read
        self._caption.value = _heading(
            "Preview of the graph", "These files alone, searched by words. Edits here are not kept."
        )
        for widget in (self._caption, self.view):
            _reveal(widget, is_read)

    def _changed_by_hand(self, name: str, value: Any) -> None:
        with self._for_the_page():
            self._change(name, value)
        self._adjustments.show(self._job)

    def _ingest_by_hand(self, _: object) -> None:
        with self._for_the_page():
            self.ingest()
        # The alert is by now far above the button.
        if self.error:
            self._outcome.value, self._alert.value = self._alert.value, ""

    @contextmanager
    def _for_the_page(self) -> Iterator[None]:
        """Errors go to the panel, since no cell is running to show them."""
        try:
            yield
        except KeyboardInterrupt:
            self._fail("Interrupted. Files that were ingested whole stay; ingest again to finish.")
        except Exception as error:
            self._fail(message_of(error))

    def _fail(self, message: str) -> None:
        self.error, self._alert.value = message, paragraph(message, "error")


def _heading(title: str, remark: str) -> str:
    return f'<div class="sce-c-heading"><b>{title}</b>{paragraph(remark)}</div>'


def _reveal(widget: Any, is_shown: bool) -> None:
    widget.layout.display = None if is_shown else "none"
