"""What the rows of passages and of edges have in common."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import cache
from typing import Any

from workbench.graph.records import Node
from workbench.ingest.batch import Batch
from workbench.ingest.records import FIELDS, Entry, batch_from, is_long_cell
from workbench.ingest.tables import exports
from workbench.ingest.tables.casting import Casting
from workbench.ingest.tables.dates import is_iso, spelled
from workbench.ingest.tables.table import Table, is_blank, plain_name
from workbench.ingest.tables.values import from_json

_OF_A_TURN = frozenset(("text", "speaker", "at"))


def written(value: Any) -> str:
    """A cell as it reads in a sentence."""
    if isinstance(value, str):
        return value
    if isinstance(value, Mapping):
        return f"({', '.join(f'{k}: {written(v)}' for k, v in value.items() if v is not None)})"
    if isinstance(value, list | tuple):
        return ", ".join(written(item) for item in value if item is not None)
    if isinstance(value, date):
        return spelled(value)
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


def as_typed(given: Any, read: Any) -> Any:
    """A cell is found by the user's spelling. How it was read follows, if that says more."""
    if not isinstance(given, str) or given.casefold() == (plain := written(read)).casefold():
        return read
    # A workbook gives each date a time.
    given = given.removesuffix(" 00:00:00")
    if given.startswith(plain):
        return given
    return read if is_iso(given) else f"{given} ({plain})"


def columns_beside_text(casting: Casting) -> set[str]:
    """Those that are written out after a row's text. None for plain records and conversations."""
    table = casting.table
    used = {c: role for c, role in casting.roles.items() if role not in ("ignore", "vector")}
    used = {column: role for column, role in used.items() if table.columns[column]}
    names = {column.strip().lower() for column in used}
    are_records = "text" in names and names <= FIELDS.keys()
    are_turns = (
        table.conversations
        or (casting.first("speaker") and set(used.values()) <= _OF_A_TURN)
        or (table.has_fields and names >= {"speaker", "thread"})
    )
    if table.keeps_text or are_records or are_turns or exports.is_own(table):
        return set()
    others = (c for c, role in used.items() if role != "text" and plain_name(c) != "metadata")
    # A message's calls are part of its text already.
    return {column for column in others if not column.startswith(("tool_calls", "function_call"))}


def with_part(table: Table, cells: str) -> str:
    """A sheet's name is often a cell that all of its rows share, such as their month."""
    if not table.is_one_of_several or table.conversations:
        return cells
    is_sheet = table.file and table.file.path.suffix.lower() == ".xlsx"
    return f"{cells} {rendering({'sheet' if is_sheet else 'list': table.part})}".lstrip()


def batch_of_rows(casting: Casting, entries: Iterable[Entry]) -> Batch:
    table = casting.table
    part = table.part if table.is_one_of_several else ""
    return batch_from(entries, casting.values.options.chunker, table.document, part)


def rendering(cells: Mapping[str, Any]) -> str:
    """Such as "Name: Mara. City: Lund."."""
    sentences = []
    for column, value in cells.items():
        if not is_blank(value):
            label = " ".join(column.replace("_", " ").replace(".", " ").split()).capitalize()
            text = written(value).strip()
            sentences.append(f"{label}: {text}{'' if text.endswith(tuple('.!?。')) else '.'}")
    return " ".join(sentences)


def without_copies(kept: Sequence[Node], forgotten: Sequence[Node]) -> Iterator[Node]:
    """The `kept` chunks of one row or document, less the cells that the `forgotten` ones showed.

    Each chunk has the row's cells as metadata and names, though only one has them in its text.
    """
    before, after = _joined([*kept, *forgotten]), _joined(kept)

    @cache
    def has_gone(value: str, label: str | None = None) -> bool:
        # The user's own spelling of a number or a date may stand between the two.
        opening = "" if label is None else f"{re.escape(_letters(label))}:.{{0,30}}"
        pattern = re.compile(opening + re.escape(_letters(value)))
        return bool(pattern.search(before)) and not pattern.search(after)

    for chunk in kept:
        gone = {
            key: written(value)
            for key, value in chunk.metadata.items()
            if has_gone(written(value), None if is_long_cell(value) else key)
        }
        names = tuple(
            name
            for name in chunk.names
            if not (name.role == "cell" and has_gone(name.text))
            and not any(name.text in value and has_gone(name.text) for value in gone.values())
        )
        if gone or names != chunk.names:
            metadata = {key: value for key, value in chunk.metadata.items() if key not in gone}
            yield replace(chunk, metadata=metadata, names=names)


def _joined(chunks: Iterable[Node]) -> str:
    return "".join(_letters(c.text) for c in sorted(chunks, key=lambda c: c.span or (0, 0)))


def _letters(text: str) -> str:
    return re.sub(r"[^\w:]|_", "", text.casefold())


class Keys(dict[str, str]):
    """Each column's key in metadata."""

    def __init__(self, table: Table) -> None:
        super().__init__((column, table.key(column)) for column in table.columns)
        self._holders = [column for column in table.columns if plain_name(column) == "metadata"]

    def metadata(self, cells: Mapping[str, Any]) -> dict[str, Any]:
        """A column that is itself named metadata gives its entries."""
        metadata = {self[column]: value for column, value in cells.items()}
        for column in self._holders:
            if isinstance(entries := from_json(cells.get(column)), Mapping):
                del metadata[self[column]]
                metadata |= entries
        return metadata
