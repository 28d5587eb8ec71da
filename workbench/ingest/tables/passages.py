"""Rows as passages."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any

from workbench import checks
from workbench.errors import InvalidInputError
from workbench.graph.records import Name
from workbench.ingest.batch import Batch
from workbench.ingest.records import FIELDS, Entry, entry_from, names_from
from workbench.ingest.tables import exports, timing
from workbench.ingest.tables.casting import CHOSEN, Casting
from workbench.ingest.tables.roles import NAMES
from workbench.ingest.tables.rows import (
    Keys,
    as_typed,
    batch_of_rows,
    columns_beside_text,
    rendering,
    with_part,
    written,
)
from workbench.ingest.tables.table import Cells, is_blank, plain_name
from workbench.ingest.tables.threads import threads
from workbench.ingest.tables.values import from_json, is_name

_LABELS = ("id", "title", "speaker", "source", "kind", "memory_type")
_IDENTIFYING = ("id", "title", "entity", "alias", "at", "speaker", "metadata")
_LONGEST_LABEL = 1_000


def read_passages(casting: Casting) -> Batch:
    return batch_of_rows(casting, _Passages(casting).entries())


class _Passages:
    def __init__(self, casting: Casting) -> None:
        self.casting, self.table, self.roles = casting, casting.table, casting.roles
        self.keys = Keys(self.table)
        self.moments, self.said_more = timing.moments(casting)
        self.threads = threads(casting)
        self.is_name = cache(is_name)
        self.is_own = exports.is_own(self.table)
        self.beside_text = columns_beside_text(casting)
        self.lists = set(filter(self._is_list, self.roles))
        # What is only inferred about a record with `text` changes neither its id nor its metadata.
        self.inferred = {
            column
            for column, why in casting.reasons.items()
            if self.table.has_fields and why != CHOSEN and column.strip().lower() not in FIELDS
        }
        if casting.first("speaker") and not self.table.has_fields:
            filled = timing.fill_gaps(self.moments, self.threads)
            self.table.note("Gave a turn without a time that of its neighbour", filled)

    def entries(self) -> Iterator[Entry]:
        used = [column for column in self.table.columns if self.roles[column] != "ignore"]
        given = self.table.rows({column: self.table.columns[column] for column in used})
        silent = []
        for row, cells in enumerate(self.table.rows({c: self._cells(c) for c in used})):
            if not cells or (not self.table.has_fields and all(map(is_blank, cells.values()))):
                continue
            texts = [written(v) for column, v in cells.items() if self.roles[column] == "text"]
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
        return values.typed(column) if role in ("metadata", "at") else cells

    def _entry(
        self, row: int, cells: dict[str, Any], given: dict[str, Any], texts: list[str]
    ) -> Entry:
        place = self.table.places[row]
        is_written_out = not self.is_own and (
            not texts or (not self.table.has_fields and all(map(is_blank, texts)))
        )
        record, later, kept = self._sorted(row, cells)
        if "id" in record:
            record["id"] = self.table.id_prefix + record["id"]
        record["text"] = "\n\n".join(texts)
        if is_written_out:
            # The id follows from the values, however they are spelled.
            named = {c: value for c, value in cells.items() if self.roles[c] in _IDENTIFYING}
            record["text"] = rendering(self._with_moment(row, named))
            kept = {c: v for c, v in kept.items() if len(written(v)) <= _LONGEST_LABEL}
        entry = entry_from(place, {**record, "metadata": self.keys.metadata(kept)})
        try:
            names = dict.fromkeys((*entry.node.names, *self._names(cells, is_written_out)))
            checked = {field: FIELDS[field](field, value) for field, value in later.items()}
        except InvalidInputError as error:
            raise InvalidInputError(f"{place}: {error}") from None
        node = replace(entry.node, names=tuple(names), **checked)
        cells = given | cells  # "n/a" among numbers is no value, yet it is what the row says.
        if is_written_out:
            shown = {c: value for c, value in cells.items() if self.roles[c] != "vector"}
            node = replace(node, text="")
        else:
            heading = {self.casting.first(r) for r in ("title", "speaker") if getattr(node, r)}
            shown = {c: v for c, v in cells.items() if c in self.beside_text and c not in heading}
        if self.table.keeps_text and not is_written_out:
            return entry._replace(node=node)
        return entry._replace(node=node, cells=with_part(self.table, self._rendering(row, shown)))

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

    def _rendering(self, row: int, cells: dict[str, Any]) -> str:
        read = cells if len(self.casting.having("at")) > 1 else self._with_moment(row, cells)
        text = rendering({c: as_typed(self.table.columns[c][row], v) for c, v in read.items()})
        try:
            return checks.text("text", text)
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
