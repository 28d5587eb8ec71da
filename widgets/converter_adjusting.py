"""The converter's controls for how files are read."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import ipywidgets

from workbench.ingest.batch import Column
from workbench.ingest.report import printable
from workbench.ingest.tables.roles import ROLES
from workbench.widgets.converter_html import paragraph, safe
from workbench.widgets.converter_job import Job
from workbench.widgets.lifetime import close_whole

_MOST_COLUMNS = 60
# To a drop-down, the value None means that nothing is selected.
_INFER = ""
_DATES = [("infer", _INFER), ("day first", True), ("month first", False)]
_DECIMALS = [("infer", _INFER), ("point", "."), ("comma", ",")]

OnChange = Callable[[str, Any], None]


class Adjustments(ipywidgets.HBox):  # type: ignore[misc]
    """A control for each of a job's single values. Calls `on_change(name, value)`."""

    def __init__(self, usual_size: int, on_change: OnChange) -> None:
        self._usual_size, self._on_change, self._is_showing = usual_size, on_change, False
        self.controls = {
            "chunk_size": ipywidgets.IntText(usual_size, description="Chunk size", step=1),
            "day_first": ipywidgets.Dropdown(options=_DATES, description="Dates"),
            "decimal": ipywidgets.Dropdown(options=_DECIMALS, description="Decimal mark"),
            "forget_missing": ipywidgets.Checkbox(
                description="Forget files gone from the folder", indent=False
            ),
        }
        super().__init__(list(self.controls.values()))
        self.add_class("sce-c-row").add_class("sce-c-adjustments")
        for control in self.children:
            control.observe(self._changed, "value")

    def show(self, job: Job) -> None:
        values = vars(job) | {"chunk_size": job.chunk_size or self._usual_size}
        self._is_showing = True
        for name, control in self.controls.items():
            control.value = _INFER if values[name] is None else values[name]
        self._is_showing = False

    def _changed(self, change: Any) -> None:
        if not self._is_showing:
            name = next(name for name, c in self.controls.items() if c is change.owner)
            is_usual = change.new == (self._usual_size if name == "chunk_size" else _INFER)
            self._on_change(name, None if is_usual else change.new)


class Roles(ipywidgets.VBox):  # type: ignore[misc]
    """A drop-down for each column. A role goes by the column's name, in every table."""

    def __init__(self, on_change: OnChange) -> None:
        super().__init__()
        self.children: Sequence[Any] = ()
        self._on_change, self._is_showing = on_change, False
        self._given: Mapping[str, str] = {}
        self._rows: dict[tuple[str, str], tuple[Any, Any]] = {}

    def show(self, found: Iterable[Column], given: Mapping[str, str]) -> None:
        columns = list(found)
        shown = columns[:_MOST_COLUMNS]
        # A role that makes its table unreadable hides the column, but must stay to be undone.
        absent = given.keys() - {column.column for column in shown}
        shown += [Column("Not in the preview", name, "", "", "") for name in sorted(absent)]
        # Rows that stay keep their widgets, and so the keyboard's focus.
        keys = list(dict.fromkeys(column[:2] for column in shown))
        if keys != list(self._rows) or not self.children:
            self._build(keys, len(columns) - _MOST_COLUMNS)
        self._given, self._is_showing = given, True
        for column in shown:
            menu, remarks = self._rows[column[:2]]
            inferred = "infer" if column.column in given else f"{column.role} (inferred)"
            options = ((inferred, _INFER), *((role, role) for role in ROLES))
            if menu.options != options:
                menu.options = options
            menu.value = given.get(column.column, _INFER)
            remarks.value = paragraph(column.example[:200], "example") + paragraph(column.why)
        self._is_showing = False

    def _build(self, keys: list[tuple[str, str]], left_out: int) -> None:
        old, children, last_table = self.children, [], None
        self._rows = {}
        for table, name in keys:
            if table != last_table:
                children.append(ipywidgets.HTML(paragraph(last_table := table, "table")))
            menu = ipywidgets.Dropdown(tooltip=f"The role of {printable(name)}")
            menu.observe(lambda change, name=name: self._chosen(name, change.new), "value")
            self._rows[table, name] = menu, ipywidgets.HTML()
            cells = [ipywidgets.HTML(f"<b>{safe(name, 60)}</b>"), *self._rows[table, name]]
            children.append(ipywidgets.HBox(cells).add_class("sce-c-column"))
        if left_out > 0 or not keys:
            more = f"{left_out:,} more columns are in preview.columns."
            children.append(ipywidgets.HTML(paragraph(more if keys else "No table was read.")))
        self.children = children
        for child in old:
            close_whole(child)

    def _chosen(self, name: str, role: str) -> None:
        if not self._is_showing:
            roles = {**self._given, name: role}
            self._on_change("columns", {column: role for column, role in roles.items() if role})
