"""Rows as passages, with their times and threads."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import cache
from typing import Any

from workbench import checks
from workbench.errors import InvalidInputError
from workbench.formats.batch import Batch
from workbench.formats.file import File, document_of
from workbench.formats.records import (
    FIELDS,
    Entry,
    batch_from,
    entry_from,
    is_long_cell,
    names_from,
)
from workbench.formats.tables import column_roles, dates
from workbench.formats.tables.cells import from_json, is_name
from workbench.formats.tables.column_roles import CHOSEN, Casting
from workbench.formats.tables.dates import is_iso, spelled
from workbench.formats.tables.table import NAMES, Cells, Table, is_blank, plain_name
from workbench.graph import ids
from workbench.graph.records import Name, Node, require_in_order

_OF_A_TURN = frozenset(("text", "speaker", "at"))

_LABELS = ("id", "title", "speaker", "source", "kind", "memory_type")
_IDENTIFYING = ("id", "title", "entity", "alias", "at", "valid_until", "speaker", "metadata")
_LONGEST_LABEL = 1_000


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
    if given.startswith(plain) or (is_iso(given) and " " in given):
        return given
    return read if is_iso(given) else f"{given} ({plain})"


def columns_beside_text(casting: Casting) -> set[str]:
    """Those that are written out after a row's text. None for a program's records and for chat."""
    table = casting.table
    used = {c: role for c, role in casting.roles.items() if role not in ("ignore", "vector")}
    used = {column: role for column, role in used.items() if table.columns[column]}
    names = {column.strip().lower() for column in used}
    are_fields = "text" in names and names <= FIELDS.keys()
    are_turns = table.conversations or (
        casting.first("speaker") and set(used.values()) <= _OF_A_TURN
    )
    if table.keeps_text or are_turns or column_roles.is_own(table):
        return set()
    key = casting.first("id")
    is_of_nodes = key and any(str(value).startswith(ids.PREFIX) for value in table.sample(key))
    are_records = are_fields or (table.has_fields and names >= {"speaker", "thread"})
    if are_records and (is_of_nodes or not table.is_grid):
        return set()
    if are_fields and key and table.numbers_rows(key):
        used.pop(key, None)
    for column in filter(casting.holds("objects"), list(used)):
        if plain_name(column) == "metadata":
            del used[column]
    # A message's calls are part of its text already.
    calls = ("tool_calls", "function_call")
    return {c for c, role in used.items() if role != "text" and not c.startswith(calls)}


def with_part(table: Table, cells: list[str]) -> list[str]:
    """A sheet's name is often a cell that all of its rows share, such as their month."""
    if not table.is_one_of_several or table.conversations:
        return cells
    is_sheet = table.file and table.file.path.suffix.lower() == ".xlsx"
    return cells + labelled({"sheet" if is_sheet else "list": table.part})


def batch_of_rows(casting: Casting, entries: Iterable[Entry]) -> Batch:
    table = casting.table
    part = table.part if table.is_one_of_several else ""
    return batch_from(entries, casting.values.options.chunker, table.document, part)


def labelled(cells: Mapping[str, Any]) -> list[str]:
    """A sentence for each cell, such as "City: Lund."."""
    sentences = []
    for column, value in cells.items():
        if not is_blank(value):
            label = " ".join(column.replace("_", " ").replace(".", " ").split()).capitalize()
            text = written(value).strip()
            sentences.append(f"{label}: {text}{'' if text.endswith(tuple('.!?。')) else '.'}")
    return sentences


def without_copies(kept: Sequence[Node], forgotten: Sequence[Node]) -> Iterator[Node]:
    """The `kept` chunks of one row or document, less the cells that the `forgotten` ones showed.

    Each chunk has the row's cells as metadata and names, even those that are in another's text.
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
    """Their own words, in which a cell may run on from one to the next; then what follows each."""
    spans = sorted((chunk.span or (0, 0), chunk.text) for chunk in chunks)
    own = (text[: end - start] for (start, end), text in spans)
    following = (text[end - start :] for (start, end), text in spans)
    return _letters("".join((*own, *following)))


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


# The thread of each turn, so that two conversations never chain into one.


def thread_of_file(file: File) -> str:
    return _marked(document_of(file).rpartition("/")[2], document_of(file))


def _threads(casting: Casting) -> list[str]:
    """One for each row; empty where the row is no turn, or is left to the shared dialogue."""
    table, column, speaker = casting.table, casting.first("thread"), casting.first("speaker")
    given = [""] * len(table.places)
    for row, value in table.columns.get(column or "", {}).items():
        given[row] = written(value).strip()
    # The record fields keep their meaning: `thread` may span sources, and so may `speaker` alone.
    is_field = table.has_fields and plain_name(speaker) == "speaker" and not table.file
    if not (column or speaker) or column_roles.is_own(table) or is_field:
        return given
    is_shared = plain_name(column) == "thread"
    lists = table.conversations or [""] * len(given)
    if table.file:
        whole = " ".join(filter(None, (thread_of_file(table.file), table.part)))
        stems = {name: f"{whole} {name}".strip() for name in lists}
    else:
        stems = _by_content(casting, lists)
    return [
        name if name and is_shared else f"{stems[own]} {name}".strip()
        for name, own in zip(given, lists, strict=True)
    ]


def _by_content(casting: Casting, lists: list[str]) -> dict[str, str]:
    """Without a file, a conversation is known by what was said in it."""
    said: dict[str, list[object]] = {name: [] for name in lists}
    for column in (*casting.having("speaker"), *casting.having("text")):
        for row, value in casting.table.columns[column].items():
            said[lists[row]].append(value)
    return {name: _marked("conversation", words) for name, words in said.items()}


def _marked(label: str, identity: object) -> str:
    return f"{label} #{ids.generated('thread', identity)[-10:]}"


# When each row happened.


def starts_of(casting: Casting) -> tuple[dict[int, date], set[int]]:
    """Each row's time, and the rows whose cells say more than that time does."""
    table, columns = casting.table, casting.having("at")
    clocks = list(filter(casting.holds("times"), columns))
    day = next((column for column in columns if column not in clocks), None)
    if day is None:
        if clocks:
            table.notes.append("Times of day without a date stay in metadata.")
        return {}, set(range(len(table.places)))
    if table.has_fields and day.strip().lower() == "at" and casting.holds("numbers")(day):
        return table.columns[day], set()
    read = casting.values.moments(day)
    unread = [row for row, moment in read.items() if moment is None]
    if unread and (casting.reasons[day] == CHOSEN or plain_name(day) == "at"):
        raise casting.values.error(day, unread[0], "is not a date. Write it as 2026-03-01 14:30.")
    found = {row: moment for row, moment in read.items() if moment}
    for row, clock in (table.columns[clocks[0]] if clocks else {}).items():
        try:
            found[row] = dates.at_time(found[row], str(clock).strip())
        except (KeyError, ValueError, OverflowError):
            unread.append(row)
    table.note(f"Kept in metadata what is no date or time in {day!r}", sorted(set(unread)))
    is_more = len(columns) > 1 + len(clocks[:1]) or plain_name(day) == "year"
    is_more = is_more or (plain_name(day) == "validfrom" and casting.reasons[day] != CHOSEN)
    return found, set(range(len(table.places)) if is_more else unread)


def ends_of(casting: Casting) -> dict[int, date]:
    """When each row ceases to hold. A cell such as "open" gives no end."""
    table, column = casting.table, casting.first("valid_until")
    if column is None:
        return {}
    if table.has_fields and _is_end_field(column) and casting.holds("numbers")(column):
        return table.columns[column]
    read = casting.values.moments(column)
    unread = [row for row, moment in read.items() if moment is None]
    # With a digit it was meant as a date, and the fact would hold for ever.
    if wrong := [row for row in unread if re.search(r"\d", str(table.columns[column][row]))]:
        advice = "Write it as 2026-03-01 14:30, or give the column the role 'metadata'."
        raise casting.values.error(column, wrong[0], f"is not a date. {advice}")
    table.note(f"Took what is no date in {column!r} as no end", unread)
    return {row: moment for row, moment in read.items() if moment}


def _is_end_field(column: str) -> bool:
    return column.strip().lower() == "valid_until"


def _fill_gaps(found: dict[int, date], threads: list[str]) -> list[int]:
    """Give an untimed turn the time of its neighbour, or it would be ordered after all others."""
    latest = {threads[row]: found[row] for row in sorted(found, reverse=True)}
    filled = []
    for row, thread in enumerate(threads):
        if row in found:
            latest[thread] = found[row]
        elif thread in latest:
            found[row] = latest[thread]
            filled.append(row)
    return filled


# A row's record, names and written cells.


def read_passages(casting: Casting) -> Batch:
    return batch_of_rows(casting, _Passages(casting).entries())


class _Passages:
    def __init__(self, casting: Casting) -> None:
        self.casting, self.table, self.roles = casting, casting.table, casting.roles
        self.keys = Keys(self.table)
        self.moments, self.said_more = starts_of(casting)
        self.ends = ends_of(casting)
        self.threads = _threads(casting)
        self.is_name = cache(is_name)
        self.is_own = column_roles.is_own(self.table)
        self.beside_text = columns_beside_text(casting)
        self.lists = set(filter(self._is_list, self.roles))
        # What is only inferred about a record with `text` changes neither its id nor its metadata.
        self.inferred = {
            column
            for column, why in casting.reasons.items()
            if why != CHOSEN and column.strip().lower() not in FIELDS
            if self.table.has_fields or plain_name(column) == "validfrom"
        }
        if casting.first("speaker") and not self.table.has_fields:
            filled = _fill_gaps(self.moments, self.threads)
            self.table.note("Gave a turn without a time that of its neighbour", filled)

    def entries(self) -> Iterator[Entry]:
        used = [column for column in self.table.columns if self.roles[column] != "ignore"]
        given = self.table.rows({column: self.table.columns[column] for column in used})
        silent = []
        for row, cells in enumerate(self.table.rows({c: self._cells(c) for c in used})):
            if not cells or (not self.table.has_fields and all(map(is_blank, cells.values()))):
                continue
            texts = [
                self.table.as_shown(column, row) or written(value)
                for column, value in cells.items()
                if self.roles[column] == "text"
            ]
            if self.threads[row] and not self.table.has_fields and self._is_silent(cells, texts):
                silent.append(row)
            else:
                yield self._entry(row, cells, given[row], texts)
        self.table.note("Left out a turn that has no text", silent)

    def _is_silent(self, cells: dict[str, Any], texts: list[str]) -> bool:
        others = (c for c in cells if self.roles[c] not in ("speaker", "thread", "at"))
        has_more = not self.beside_text.isdisjoint(others)
        return bool(self.casting.first("text")) and all(map(is_blank, texts)) and not has_more

    def _cells(self, column: str) -> Cells:
        role, values, cells = self.roles[column], self.casting.values, self.table.columns[column]
        if role == "importance":
            return values.amounts(column)
        if role == "vector":
            return {row: from_json(value) for row, value in cells.items()}
        return values.typed(column) if role in ("metadata", "at", "valid_until") else cells

    def _entry(
        self, row: int, cells: dict[str, Any], given: dict[str, Any], texts: list[str]
    ) -> Entry:
        place = self.table.places[row]
        is_written_out = not self.is_own and (
            not texts or (not self.table.has_fields and all(map(is_blank, texts)))
        )
        record, later, kept = self._sorted(row, cells)
        # Its cell counts in the id as metadata, which is what the first release made of it.
        later |= {"valid_until": self.ends[row]} if row in self.ends else {}
        if "id" in record:
            record["id"] = self.table.id_prefix + record["id"]
        record["text"] = "\n\n".join(texts)
        if is_written_out:
            # The id follows from the values, however they are spelled.
            named = {c: value for c, value in cells.items() if self.roles[c] in _IDENTIFYING}
            record["text"] = " ".join(labelled(self._with_moment(row, named)))
            kept = {c: v for c, v in kept.items() if len(written(v)) <= _LONGEST_LABEL}
        entry = entry_from(place, {**record, "metadata": self.keys.metadata(kept)})
        try:
            names = dict.fromkeys((*entry.node.names, *self._names(cells, is_written_out)))
            checked = {field: FIELDS[field](field, value) for field, value in later.items()}
            node = replace(entry.node, names=tuple(names), **checked)
            require_in_order(node)
        except InvalidInputError as error:
            raise InvalidInputError(f"{place}: {error}") from None
        end = self.casting.first("valid_until")
        if end and row in self.ends and self.table.has_fields and _is_end_field(end):
            node.metadata.pop(self.keys[end], None)
        cells = given | cells  # "n/a" among numbers is no value, yet it is what the row says.
        if is_written_out:
            shown = {c: value for c, value in cells.items() if self.roles[c] != "vector"}
            node = replace(node, text="")
        else:
            heading = {self.casting.first(r) for r in ("title", "speaker") if getattr(node, r)}
            shown = {c: v for c, v in cells.items() if c in self.beside_text and c not in heading}
        if self.table.keeps_text and not is_written_out:
            return entry._replace(node=node)
        return entry._replace(node=node, cells=with_part(self.table, self._labelled(row, shown)))

    def _sorted(self, row: int, cells: dict[str, Any]) -> tuple[dict[str, Any], ...]:
        """The fields that make the id, those that are set afterwards, and the metadata."""
        record: dict[str, Any] = {}
        later: dict[str, Any] = {}
        kept = {}
        for column, value in cells.items():
            role = self.roles[column]
            fields = later if column in self.inferred else record
            is_used = True
            if role in _LABELS:
                is_used = self.table.has_fields or len(written(value)) <= _LONGEST_LABEL
                if is_used and not is_blank(value):
                    fields[role] = (
                        written(value) if self.table.has_fields else written(value).strip()
                    )
            elif role in ("importance", "vector"):
                record[role] = value
            elif self._is_field_of_names(column):
                record[column.strip().lower()] = value
            elif role not in ("text", "thread"):
                is_used = role == "at" and row not in self.said_more
            if not is_used or (fields is later and role != "vector"):
                kept[column] = value
        for role, value in (("at", self.moments.get(row)), ("thread", self.threads[row] or None)):
            given = self.casting.first(role)
            is_later = given in self.inferred or (self.table.has_fields and not given)
            if value is not None:
                (later if is_later else record)[role] = value
        return record, later, kept

    def _with_moment(self, row: int, cells: dict[str, Any]) -> dict[str, Any]:
        """A date and a time of day are one value."""
        times = [column for column in cells if self.roles[column] == "at"]
        if times and row in self.moments and row not in self.said_more:
            return cells | dict.fromkeys(times, "") | {times[0]: self.moments[row]}
        return cells

    def _labelled(self, row: int, cells: dict[str, Any]) -> list[str]:
        read = cells if len(self.casting.having("at")) > 1 else self._with_moment(row, cells)
        typed = {
            c: self.table.as_shown(c, row) or as_typed(self.table.columns[c][row], v)
            for c, v in read.items()
        }
        try:
            return [checks.text("text", sentence) for sentence in labelled(typed)]
        except InvalidInputError as error:
            raise InvalidInputError(f"{self.table.places[row]}: {error}") from None

    def _names(self, cells: dict[str, Any], is_written_out: bool) -> Iterator[Name]:
        for column, value in cells.items():
            role = self.roles[column]
            is_named = role in ("entity", "alias") or (role == "title" and is_written_out)
            if not is_named or self._is_field_of_names(column):
                continue
            is_chosen = role != "title" and self.casting.reasons[column] == CHOSEN
            for item in _items(value, is_list=column in self.lists):
                text = checks.text(column, written(item)).strip()
                if (is_chosen and len(text) <= _LONGEST_LABEL) or self._is_plain_name(item):
                    if role == "alias":
                        yield from names_from(column, text, role="alias")
                    elif text:
                        yield Name(text, self.keys[column], "cell")

    def _is_plain_name(self, item: object) -> bool:
        return isinstance(item, str) and self.is_name(item)

    def _is_list(self, column: str) -> bool:
        is_named = plain_name(column) in NAMES["entity"] or self.roles[column] == "alias"
        return is_named or self.casting.holds("lists")(column)

    def _is_field_of_names(self, column: str) -> bool:
        is_field = self.table.has_fields and column.strip().lower() in ("entities", "aliases")
        return is_field and self.roles[column] in ("entity", "alias")


def _items(value: Any, *, is_list: bool) -> list[Any]:
    if is_list and isinstance(value := from_json(value), str):
        return [item.strip(" '\"") for item in re.split(r"[,;|\n]", value.strip("[]"))]
    return [item for item in value if item is not None] if isinstance(value, list) else [value]
