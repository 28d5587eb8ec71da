"""The reader for each kind of table."""

import difflib
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from workbench.formats.batch import Batch
from workbench.formats.file import File, Options, document_of, options_of
from workbench.formats.records import FIELDS, Entry, batch_from, entry_from, is_missing
from workbench.formats.tables import column_roles, dates, json, numbers
from workbench.formats.tables.cells import Values
from workbench.formats.tables.column_roles import Casting, cast
from workbench.formats.tables.csv import read_delimited
from workbench.formats.tables.edge_lists import read_edges
from workbench.formats.tables.excel import read_workbook
from workbench.formats.tables.frames import dicts_of, parquet_rows
from workbench.formats.tables.passages import (
    columns_beside_text,
    labelled,
    read_passages,
    thread_of_file,
    written,
)
from workbench.formats.tables.table import NAMES, Table, check_overrides, plain_name


def read_frame(frame: Any, options: Options) -> Batch:
    """A polars or pandas frame."""
    rows = _numbered(dicts_of(frame))
    if rows and json.has_text(rows[0][1]):
        return _read_grids([Table.of_rows(rows, has_fields=True)], options)
    return _read_grids(json.tables_of_items(rows, None), options)


def read_dicts(items: Iterable[object], options: Options) -> Batch:
    return _read_items(_numbered(items), None, options)


def read_json_rows(file: File, rows: list[tuple[str, Any]]) -> Batch:
    """The lines of a JSON Lines file, each with its place."""
    return _read_items(rows, file, options_of(file))


def read_json_value(file: File, value: Any) -> Batch:
    """A whole JSON file."""
    return _read(json.tables_of_json(file, value), options_of(file))


def _numbered(items: Iterable[object]) -> list[tuple[str, Any]]:
    return [(f"Record {number}", item) for number, item in enumerate(items, 1)]


def _read_items(items: json.Placed, file: File | None, options: Options) -> Batch:
    rows = [item for _, item in items if not json.conversation_in(item)]
    are_dicts = all(isinstance(row, Mapping) for row in rows)
    are_records = len(rows) == len(items) and any(map(json.has_text, rows))
    if are_dicts and not are_records and (options.columns or not _lack_their_text(rows)):
        return _read(json.tables_of_items(items, file), options)
    if not are_dicts or not are_records:
        return _read_records(items, file, options)
    table = Table.of_rows(items, file=file, has_fields=True, infers_entities=False)
    # Dicts with `text`, given or from a reader of the user's own, say what their passage is.
    table.keeps_text = not file or file.path.suffix.lower() in map(str.lower, options.readers)
    names = set(map(plain_name, table.columns))
    is_adjusted = names & {*map(plain_name, options.columns), *NAMES["vector"][1:]}
    if (
        is_adjusted
        or (file and _is_spelled_loosely(table))
        or ("origin" in names and column_roles.is_own(table))
    ):
        return _read([table], options)
    check_overrides(options, [table])
    if not file:
        return _read_records(items, file, options)
    casting = cast(Values(table, options))
    beside = columns_beside_text(casting) - {casting.first("title"), casting.first("speaker")}
    batch = _read_records(items, file, options, beside)
    batch.columns += casting.report()
    return batch


def _is_spelled_loosely(table: Table) -> bool:
    """Whether records hold dates or numbers as a spreadsheet writes them, and need its rules."""
    for name, cells in table.columns.items():
        field = name.strip().lower()
        texts = (value for value in cells.values() if isinstance(value, str) and value.strip())
        if field == "importance" and any(numbers.number_in(text) is not None for text in texts):
            return True
        if field == "valid_until" and not all(map(dates.is_iso, texts)):
            return True
        if field == "at" and any(not dates.is_iso(text) and dates.is_date(text) for text in texts):
            return True
    return False


def _lack_their_text(rows: list[Any]) -> bool:
    """Whether these were meant as records, such as {"txt": ...} or a title alone."""
    keys = {str(key).strip().lower() for row in rows for key in row}
    if not rows or (len(keys) > 1 and keys & set(NAMES["text"])):
        return False
    is_misspelled = bool(difflib.get_close_matches("text", keys, cutoff=0.85))
    return is_misspelled or keys <= FIELDS.keys() or len(keys) == 1


def _read_records(
    items: json.Placed, file: File | None, options: Options, beside_text: Collection[str] = ()
) -> Batch:
    def entries() -> Iterator[Entry]:
        thread = thread_of_file(file) if file else None
        for place, item in items:
            cells = None
            if beside_text:
                filled = {key: value for key, value in item.items() if not is_missing(value)}
                cells = labelled({key: v for key, v in filled.items() if key in beside_text})
                # A row whose text is null still has its other cells.
                if cells and json.has_text(item) and not json.has_text(filled):
                    item = filled | {"text": ""}
            entry = entry_from(place, item)._replace(cells=cells)
            is_loose = thread and entry.node.speaker and not entry.node.thread
            yield entry._replace(node=replace(entry.node, thread=thread)) if is_loose else entry

    return batch_from(entries(), options.chunker, document_of(file) if file else None)


def _read_grids(tables: list[Table], options: Options) -> Batch:
    return _read([replace(table, is_grid=True) for table in tables], options)


def _read(tables: list[Table], options: Options) -> Batch:
    check_overrides(options, tables)
    for table in tables:
        column_roles.drop_derived(table)
    filled = [table for table in tables if table.places and table.part not in ("", json.TOP)]
    for table in filled:
        table.is_one_of_several = len(filled) > 1
    castings = [cast(Values(table, options)) for table in tables]
    _keep_ids_apart(castings)
    batch = Batch()
    for casting in castings:
        batch.columns += casting.report()
        batch.extend(read_edges(casting) if casting.first("from") else read_passages(casting))
        part = f"{casting.table.part}: " if len(tables) > 1 and casting.table.part else ""
        batch.notes += [part + note for note in casting.table.notes]
    return batch


def _keep_ids_apart(castings: list[Casting]) -> None:
    """Two sheets often both count 1, 2, 3."""
    keyed = [(c.table, column) for c in castings if c.table.part and (column := c.first("id"))]
    given = [set(map(written, table.columns[column].values())) for table, column in keyed]
    uses = Counter(value for values in given for value in values)
    for (table, column), values in zip(keyed, given, strict=True):
        if any(uses[value] > 1 for value in values):
            table.id_prefix = f"{table.part}:"
            table.notes.append(f"Another table has the same {column}, so ids start with its name.")


def _reader(tables_in: Callable[[File], list[Table]]) -> Callable[[File], Batch]:
    return lambda file: _read_grids(tables_in(file), options_of(file))


READERS: dict[str, Callable[[File], Batch]] = {
    ".csv": _reader(read_delimited),
    ".tsv": _reader(read_delimited),
    ".xlsx": _reader(read_workbook),
    ".parquet": _reader(lambda file: json.tables_of_items(parquet_rows(file), file)),
}
