"""How the converter reads files: its options, their controls, and a trial on a scratch memory."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import ipywidgets

from workbench.encoders.embedder import vectorizer_for
from workbench.engine import engine_of
from workbench.errors import InvalidInputError
from workbench.formats.batch import Column
from workbench.formats.chunking import Chunker
from workbench.formats.file import Options, options_for, with_a_role
from workbench.formats.tables.column_roles import CHOSEN
from workbench.formats.tables.table import ROLES, check_roles, plain_name, role_named
from workbench.ingest.pipeline import ingest_sample
from workbench.ingest.report import IngestReport, printable
from workbench.memory import Memory
from workbench.settings import Settings
from workbench.widgets.base import close_whole
from workbench.widgets.converter.controls import paragraph, safe

Source = str | os.PathLike[str] | Iterable[str | os.PathLike[str]] | None

_MOST_COLUMNS = 60
# To a drop-down, the value None means that nothing is selected.
_INFER = ""
_MENUS: dict[str, dict[Any, str]] = {
    "day_first": {True: "day first", False: "month first"},
    "decimal": {".": "point", ",": "comma"},
}

OnChange = Callable[[str, Any], None]
# For each chosen file that the memory knows, the options that it was last read with.
Before = Sequence[Mapping[str, Any]]


# What the converter is set to do, and its trial on a scratch memory.


@dataclass(frozen=True)
class Job:
    """The arguments of one call of `Memory.ingest`."""

    source: tuple[str, ...] = ()
    chunk_size: int | None = None
    columns: Mapping[str, str | None] = field(default_factory=dict)
    day_first: bool | None = None
    decimal: str | None = None
    forget_missing: bool = False

    def __post_init__(self) -> None:
        chunker = Chunker(Settings(chunk_size=self.chunk_size).chunk_size, None)
        columns: Any = self.columns
        Options(chunker, columns, self.day_first, self.decimal, forget_missing=self.forget_missing)
        check_roles(with_a_role(self.columns))

    @property
    def arguments(self) -> dict[str, Any]:
        """An empty `columns` would drop the roles that the files were last read with."""
        return vars(self) | {"columns": self.columns or None}

    @property
    def code(self) -> str:
        if not self.source:
            return ""
        source = self.source[0] if len(self.source) == 1 else list(self.source)
        usual = vars(Job(self.source))
        changed = (f"{name}={v!r}" for name, v in vars(self).items() if v != usual[name])
        return f"memory.ingest({', '.join([repr(source), *changed])})"


@dataclass(frozen=True)
class Preview:
    """A words-only `memory` of the job's first files. `limits` says what it leaves out."""

    memory: Memory
    report: IngestReport
    limits: list[str]


def paths_of(source: object) -> tuple[str, ...]:
    is_many = isinstance(source, list | tuple | set) or hasattr(source, "__next__")
    given: list[object] = [] if source is None else list(source) if is_many else [source]  # type: ignore[call-overload]
    paths = [os.fspath(path) for path in given if isinstance(path, str | os.PathLike)]
    if len(paths) < len(given):
        raise InvalidInputError(
            "The converter's source is a path or a list of paths. Give anything else to "
            "memory.ingest(...)."
        )
    return tuple(dict.fromkeys(paths))


def preview(job: Job, memory: Memory) -> Preview:
    scratch = Memory(embedder=None, settings=memory.settings, seed=memory.seed)
    try:
        arguments: dict[str, Any] = job.arguments | {"forget_missing": False}
        source, trial = arguments.pop("source"), engine_of(scratch)
        options = options_for(memory.settings, vectorizer_for(memory.embedder), **arguments)
        like = engine_of(memory).store
        return Preview(scratch, *ingest_sample(trial.store, trial.embedding, like, source, options))
    except BaseException:
        scratch.close()
        raise


# The converter's controls for how files are read.


class Adjustments(ipywidgets.HBox):  # type: ignore[misc]
    """A control for each of a job's single values. Calls `on_change(name, value)`."""

    def __init__(self, usual_size: int, on_change: OnChange) -> None:
        self._usual_size, self._on_change, self._is_showing = usual_size, on_change, False
        self._is_size_remembered = False
        self.controls = {
            "chunk_size": ipywidgets.IntText(usual_size, description="Chunk size", step=1),
            "day_first": ipywidgets.Dropdown(description="Dates"),
            "decimal": ipywidgets.Dropdown(description="Decimal mark"),
            "forget_missing": ipywidgets.Checkbox(
                description="Erase files that are gone from the folder", indent=False
            ),
        }
        super().__init__(list(self.controls.values()))
        self.add_class("sce-c-row").add_class("sce-c-adjustments")
        for control in self.children:
            control.observe(self._changed, "value")

    def show(self, job: Job, before: Before) -> None:
        sizes = {options.get("chunk_size") for options in before}
        self._is_size_remembered = any(sizes)
        size = job.chunk_size or (sizes.pop() if len(sizes) == 1 else None) or self._usual_size
        values = vars(job) | {"chunk_size": size}
        self._is_showing = True
        for name, labels in _MENUS.items():
            unset = "as before" if any(name in options for options in before) else "infer"
            _offer(self.controls[name], {_INFER: unset, **labels})
        for name, control in self.controls.items():
            control.value = _INFER if values[name] is None else values[name]
        self._is_showing = False

    def _changed(self, change: Any) -> None:
        if not self._is_showing:
            name = next(name for name, c in self.controls.items() if c is change.owner)
            is_usual = change.new == _INFER
            if name == "chunk_size" and not self._is_size_remembered:
                is_usual = change.new == self._usual_size
            self._on_change(name, None if is_usual else change.new)


class Roles(ipywidgets.VBox):  # type: ignore[misc]
    """A drop-down for each column. A role goes by the column's name, in every table."""

    def __init__(self, on_change: OnChange) -> None:
        super().__init__()
        self.children: Sequence[Any] = ()
        self._on_change, self._is_showing = on_change, False
        self._given: Mapping[str, str | None] = {}
        self._remembered: set[str] = set()
        self._rows: dict[tuple[str, str], tuple[Any, Any]] = {}

    def show(
        self, found: Iterable[Column], given: Mapping[str, str | None], before: Before
    ) -> None:
        columns = list(found)
        shown = columns[:_MOST_COLUMNS]
        earlier = {n: r for options in before for n, r in options.get("columns", {}).items()}
        self._remembered = set(map(plain_name, earlier))
        # A role that makes its table unreadable hides the column, but must stay to be undone.
        present = {plain_name(column.column) for column in shown}
        shown += [
            Column("Not in the preview", name, role_named(role), CHOSEN if role else "", "")
            for name, role in {**earlier, **given}.items()
            if plain_name(name) not in present
        ]
        chosen_now = {plain_name(name): role for name, role in given.items()}
        # Rows that stay keep their widgets, and so the keyboard's focus.
        keys = list(dict.fromkeys(column[:2] for column in shown))
        if keys != list(self._rows) or not self.children:
            self._build(keys, len(columns) - _MOST_COLUMNS)
        self._given, self._is_showing = given, True
        for column in shown:
            menu, remarks = self._rows[column[:2]]
            if (name := plain_name(column.column)) in chosen_now:
                # After a failure the columns are those of the last preview that worked.
                role = chosen_now[name]
                if role or column.why == CHOSEN:
                    column = column._replace(role=role_named(role), why=CHOSEN if role else "")
            is_set = column.why == CHOSEN
            inferred = f"{column.role} (inferred)" if column.why and not is_set else "infer"
            _offer(menu, {_INFER: inferred} | {role: role for role in ROLES})
            menu.value = column.role if is_set else _INFER
            is_as_before = is_set and name not in chosen_now
            why = "as it was read before" if is_as_before else column.why
            remarks.value = paragraph(column.example[:200], "example") + paragraph(why)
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
            roles = {n: r for n, r in self._given.items() if plain_name(n) != plain_name(name)}
            # Only None makes a file drop the role that it was read with.
            if role or plain_name(name) in self._remembered:
                roles[name] = role or None
            self._on_change("columns", roles)


def _offer(menu: Any, labels: Mapping[Any, str]) -> None:
    options = tuple((label, value) for value, label in labels.items())
    if menu.options != options:
        menu.options = options
