"""Finding the header and the table in a grid of text cells, as people lay them out."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

from workbench.formats.file import options_of
from workbench.formats.tables.cells import LETTER, is_name
from workbench.formats.tables.numbers import number_in
from workbench.formats.tables.table import (
    END_NAMES,
    NAMES,
    PROSE_NAMES,
    Cells,
    Table,
    distinct_names,
    plain_name,
    role_named,
)

_HEADINGS = frozenset(chain(*NAMES.values(), *END_NAMES, PROSE_NAMES))
# Of the values in the column that has fewer, this share must also be at the other end of a row.
_LEAST_SHARED = 0.1

Line = tuple[int, list[str]]
"""A row's number as the user sees it, and its cells."""

LINES_SEARCHED = 30
_FENCE = re.compile(r"```\w*")
_NUMBER_OR_DATE = re.compile(r"-?\d[-\d.,/: ]*")
_YEAR = re.compile(r"(19|20)\d\d")
_WHOLE = re.compile(r"\d+\.0")
_WIDE_NUMBER = re.compile(r"[\d.,\uff0b-\uff0e\uff10-\uff19]+")


def _edge_header(rows: Sequence[list[str]], chosen: Mapping[str, str]) -> list[str] | None:
    """The names that these rows lack, if the first is an edge like the rest. `chosen` are roles."""
    first, named = rows[0], set(map(plain_name, chosen))
    width = len(list(filter(None, first)))
    if width not in (2, 3) or not all(all(row[:width]) and len(row) >= width for row in rows):
        return None
    if any(any(row[width:]) for row in rows) or any(n.startswith("column") for n in named):
        return None
    if not (named | _HEADINGS).isdisjoint(map(plain_name, first)):
        return None
    is_weighted = width == 3 and all(number_in(row[2]) is not None for row in rows)
    if _are_ends(rows, 0, 1, has_no_header=is_weighted):
        return ["source", "target", "weight" if is_weighted else "relation"][:width]
    if width == 3 and _are_ends(rows, 0, 2, has_no_header=False):
        return ["subject", "predicate", "object"]
    return None


def _numbers_the_ends(chosen: Mapping[str, str], first: list[str]) -> bool:
    """Whether the user gave both ends as "column 1" and the like, which this row does not name."""
    places = {f"column{number}" for number, cell in enumerate(first, 1) if cell}
    numbered = places - set(map(plain_name, first))
    roles = {role_named(role) for name, role in chosen.items() if plain_name(name) in numbered}
    return roles >= {"from", "to"}


def _are_ends(rows: Sequence[list[str]], a: int, b: int, *, has_no_header: bool) -> bool:
    """Names stand in both columns, and those of the first row come again."""
    first, *others = ((row[a], row[b]) for row in rows)
    others = [pair for pair in others if pair != first and pair[0] != pair[1]]
    if not others or not all(map(_is_an_id, {*first, *chain(*others)})):
        return False
    starts, ends = (set(column) for column in zip(first, *others, strict=True))
    is_data = has_no_header or not set(first).isdisjoint(chain(*others))
    return is_data and len(starts & ends) >= _LEAST_SHARED * min(len(starts), len(ends))


def _is_an_id(cell: str) -> bool:
    return cell.isdigit() if number_in(cell) is not None else is_name(cell)


def table_in(
    lines: Iterable[Line], cite: Callable[[int], str], header_row: int = 0, **settings: Any
) -> Table:
    """`header_row` is the header's number, if the caller has found it."""
    filled = [
        (number, [cell if cell.isascii() else _tidy(cell) for cell in cells])
        for number, cells in lines
        if any(cells) and (len(cells) > 1 or not _FENCE.fullmatch(cells[0]))
    ]
    table = Table({}, [], is_text=True, **settings)
    if not filled:
        return table
    searched = filled[:LINES_SEARCHED]
    known = [position for position, (number, _) in enumerate(searched) if number == header_row]
    start = known[0] if known else header_position(searched)
    if start:
        above = " ".join(cell for _, cells in filled[:start] for cell in cells if cell)
        table.notes.append(f"Left out what is above the header: {above[:200]!r}.")
    header = filled[start][1]
    options = options_of(table.file) if table.file else None
    chosen = options.columns if options else {}
    if names := _edge_header([cells for _, cells in filled[start:]], chosen):
        table.notes.append(
            f"Read it as an edge list without a header, with the columns {', '.join(names)}. If it "
            "is none, add a row of column names above it."
        )
        header, body = names, filled[start:]
    elif options and not options.is_for_many and _numbers_the_ends(chosen, header):
        header, body = [], filled[start:]
    elif any(map(LETTER.search, header)):
        body = [line for line in filled[start + 1 :] if len(header) == 1 or line[1] != header]
        if body and (odd := _value_among(header)):
            table.notes.append(
                f"Took the first row as the header, though it holds {odd[:80]!r}. If it is data, "
                "add a row of column names above it."
            )
    else:
        table.notes.append("The first row holds no names, so the columns are numbered.")
        header, body = [], filled[start:]
    if not body:
        table.notes.append(f"Found no rows below the header {' '.join(header)[:200]!r}.")
    table.places = [cite(number) for number, _ in body]
    table.columns = _columns(header, body)
    overlong = [row for row, (_, cells) in enumerate(body) if header and any(cells[len(header) :])]
    table.note("Kept cells past the header's end in numbered columns; check the quotes", overlong)
    return table


def _value_among(header: list[str]) -> str | None:
    """A number, a date or a sentence. Years often name columns."""
    for cell in header:
        is_number = _NUMBER_OR_DATE.fullmatch(cell) and not _YEAR.fullmatch(cell)
        if is_number or (cell.endswith(".") and cell.count(" ") >= 3):
            return cell
    return None


def _tidy(cell: str) -> str:
    """Names and numbers that look the same are the same. Longer text stays as it was typed."""
    if len(cell) > 80:
        return cell
    form: Any = "NFKC" if _WIDE_NUMBER.fullmatch(cell) else "NFC"
    tidy = unicodedata.normalize(form, cell).replace("\u00a0", " ")
    return cell if tidy == cell else tidy  # A workbook's cell also knows how it is shown.


def _columns(header: list[str], body: list[Line]) -> dict[str, Cells]:
    width = max([len(header), *(len(cells) for _, cells in body)])
    columns: list[Cells] = [{} for _ in range(width)]
    for row, (_, cells) in enumerate(body):
        for column, cell in zip(columns, cells, strict=False):
            if cell:
                column[row] = cell
    for column in columns:
        # pandas writes whole numbers, and so ids, as 7.0 once a column has a gap.
        if all(map(_WHOLE.fullmatch, column.values())):
            column.update({row: cell[:-2] for row, cell in column.items()})
    names = [" ".join(name.split()) for name in header] + [""] * (width - len(header))
    kept = [(name, cells) for name, cells in zip(names, columns, strict=True) if name or cells]
    if len(kept) > 1 and header and _is_saved_index(*kept[0]):
        del kept[0]
    return dict(zip(distinct_names(n for n, _ in kept), (c for _, c in kept), strict=True))


def _is_saved_index(name: str, cells: Cells) -> bool:
    """pandas and R write their row numbers under a blank header."""
    counts = ([str(row + first) for row in cells] for first in (0, 1))
    return name in ("", "Unnamed: 0") and list(cells.values()) in counts


def header_position(lines: list[Line]) -> int:
    """A title or a remark is narrower than the header, and a header holds mostly names."""
    for position, (number, cells) in enumerate(lines[:-1]):
        filled = list(filter(None, cells))
        below = [list(filter(None, others)) for _, others in lines[position + 1 :]]
        widest = max(map(len, below))
        is_set_apart = lines[position + 1][0] > number + 1 and _are_names(below[0])
        is_remark = (
            (len(filled) == 1 and (bool(cells[0]) or widest > 2 or _are_names(below[0])))
            or filled[0].endswith(":")
            or is_set_apart
            or (len(below[0]) > len(filled) and _heads_numbers(below))
            or (
                sum(len(row) >= 2 * len(filled) for row in below) > 1
                and any(map(_are_names, below))
            )
            or (len(filled) == 2 and not _are_names(filled) and any(map(_are_names, below)))
        )
        is_comment = filled[0].startswith("# ") and len(filled) != widest
        is_padded_name = len(cells) > 1 and plain_name(filled[0]) in ("id", "name", "text")
        if is_padded_name or (not is_comment and (len(filled) >= widest or not is_remark)):
            return position
    return len(lines) - 1


def _heads_numbers(rows: list[list[str]]) -> bool:
    return len(rows) > 1 and _are_names(rows[0]) and not any(map(_are_names, rows[1:]))


def _are_names(cells: list[str]) -> bool:
    return all(len(cell) < 80 and LETTER.search(cell) for cell in cells)
