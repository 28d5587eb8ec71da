"""The converter's buttons, questions, progress bar, text and tables."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from html import escape
from itertools import zip_longest
from typing import Any

import ipywidgets

from workbench.engine import index_of
from workbench.graph.records import Node
from workbench.index.index import Index
from workbench.ingest.report import UNKNOWN_TYPE, IngestReport, Progress, printable
from workbench.memory import Memory
from workbench.widgets import bundle
from workbench.widgets.base import Widget, close_whole

_STEPS = 100

Guard = Callable[[], AbstractContextManager[None]]

_MOST_ROWS = 50
_MOST_NAMES = 8


class SingleClicks(Widget):
    """Unseen. While a click in its converter waits for the kernel, a repeat is not sent."""

    _esm = bundle.script("converter/converter.js")

    def __init__(self) -> None:
        super().__init__(layout={"display": "none"})
        self.on_msg(lambda _, message, __: self.send(message))


def button(description: str, action: Callable[[], object], guard: Guard, **looks: Any) -> Any:
    def clicked(_: object) -> None:
        with guard():
            action()

    made = ipywidgets.Button(description=description, **looks)
    made.on_click(clicked)
    return made


def reveal(widget: Any, is_shown: bool) -> None:
    widget.layout.display = None if is_shown else "none"


class Confirmation(ipywidgets.HBox):  # type: ignore[misc]
    """A question that destroys something if its first answer is given. It always has Cancel.

    Each question has buttons of its own, so a late click cannot answer the next one.
    """

    def __init__(self, guard: Guard) -> None:
        super().__init__(layout={"display": "none"})
        self._guard = guard
        self.add_class("sce-c-row").add_class("sce-c-question")

    def ask(self, question: str, answers: Mapping[str, Callable[[], object]]) -> None:
        """An answer named Cancel may say what cancelling does."""
        actions = {**answers, "Cancel": answers.get("Cancel", self.withdraw)}
        buttons = [self._answer(label, action) for label, action in actions.items()]
        buttons[0].button_style = "danger"
        text = ipywidgets.HTML(paragraph(question, "plain")).add_class("sce-c-grow")
        self._show([text, *buttons])

    def withdraw(self) -> None:
        self._show([])

    def _answer(self, label: str, action: Callable[[], object]) -> Any:
        def answer() -> None:
            if made in self.children:
                self.withdraw()
                action()

        made = button(label, answer, self._guard)
        return made

    def _show(self, children: list[Any]) -> None:
        old: tuple[Any, ...] = getattr(self, "children", ())
        self.children = children
        reveal(self, bool(children))
        for child in old:
            close_whole(child)


@dataclass(frozen=True)
class BarProgress(Progress):
    """Moves an `IntProgress`. A job inside another has the bar until the outer one advances."""

    bar: Any = None

    @contextmanager
    def __call__(self, job: str, total: int, unit: str) -> Iterator[Callable[[int], object]]:
        done, shown = 0, -1

        def advance(count: int) -> None:
            nonlocal done, shown
            done += count
            if total and (step := _STEPS * done // total) != shown:
                self.bar.value = shown = step
                self.bar.description = f"{job}: {done:,} of {total:,} {unit}s"

        advance(0)
        yield advance


# The converter's text and tables. Whatever comes from a file passes through `safe`.


def safe(text: str, most: int = 2000) -> str:
    return escape(printable(text if len(text) <= most else f"{text[:most]}…"))


def paragraph(text: str, look: str = "soft", most: int = 2000) -> str:
    return f'<p class="sce-c-{look}">{safe(text, most)}</p>' if text else ""


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMES:,} more" if len(names) > _MOST_NAMES else ""
    return ", ".join(names[:_MOST_NAMES]) + more


def outcome(report: IngestReport) -> str:
    """Whole, since the files that are gone come last."""
    erased = [file["file"] for file in report.files.to_dicts() if file["status"] == "removed"]
    last = f"\nGone from the disk, and now erased: {listed(erased)}." if erased else ""
    return paragraph(f"{report!r}{last}", "report", most=50_000)


def heading(title: str, remark: str) -> str:
    return f'<div class="sce-c-heading"><b>{title}</b>{paragraph(remark)}</div>'


def files_table(report: IngestReport) -> str:
    """Skipped files first, since they are the ones to act on; but pictures and the like last."""
    files = sorted(
        report.files.to_dicts(),
        key=lambda file: (file["reason"] == UNKNOWN_TYPE, file["status"] != "skipped"),
    )
    rows = [
        (
            safe(file["file"]),
            '<span class="sce-c-warning">skipped</span>'
            if file["status"] == "skipped"
            else f"{file['added'] + file['updated'] + file['unchanged']:,}",
            safe(file["reason"], 600),
        )
        for file in files[:_MOST_ROWS]
    ]
    return _table({"File": 34, "Passages": 11, "Remarks": 55}, rows, len(files))


def passages_table(memory: Memory, report: IngestReport) -> str:
    """The files take turns, so that a long one does not hide the others."""
    with index_of(memory) as index:
        by_file: dict[str | None, list[Node]] = {}
        for node in map(index.node, filter(index.has, report.ids)):
            by_file.setdefault(node.file, []).append(node)
        in_turn = [node.id for turn in zip_longest(*by_file.values()) for node in turn if node]
        shown = set(in_turn[:_MOST_ROWS])
        rows = [_passage_row(index, index.node(i)) for i in report.ids if i in shown]
    return _table({"Title and source": 28, "Text": 48, "Entities": 24}, rows, len(in_turn))


def _passage_row(index: Index, node: Node) -> tuple[str, ...]:
    names = sorted(entity.label for entity in index.entities.of(index.slots[node.id]))
    return (
        f"<b>{safe(node.heading, 120)}</b>{paragraph(node.source or '')}",
        safe(node.text, 300),
        listed([safe(name, 40) for name in names]),
    )


def _table(widths: dict[str, int], rows: Sequence[Iterable[str]], total: int) -> str:
    if not rows:
        return paragraph("Nothing was found.")
    head = "".join(f'<th style="width:{width}%">{name}</th>' for name, width in widths.items())
    body = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    rest = paragraph(f"Showing {len(rows)} of {total:,}." if total > len(rows) else "")
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>{rest}"
