"""Excel workbooks, as their sheets show them.

The XML is read directly: the fast libraries give no formats, and the others no merged cells unless
they hold the whole workbook as objects.
"""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache, partial
from itertools import chain, groupby, islice
from typing import NamedTuple

from workbench.formats.batch import Tally
from workbench.formats.documents.blocks import subscript, superscript
from workbench.formats.file import File, check_unpacked
from workbench.formats.office import (
    Element,
    Package,
    attribute,
    is_on,
    name_of,
    opened,
    value_of,
    whole,
)
from workbench.formats.tables.cells import LETTER
from workbench.formats.tables.headers import LINES_SEARCHED, Line, header_position, table_in
from workbench.formats.tables.number_formats import BUILT_IN, NumberFormat
from workbench.formats.tables.table import Table

_BYTES_PER_CELL = 32
_MOST_KNOWN = 200_000
_MOST_HEADER_ROWS = 4
_ESCAPE = re.compile(r"_x(?![dD][89a-fA-F])([0-9a-fA-F]{4})_")
_RANGE = re.compile(r"([A-Z]{1,3})(\d{1,7}):([A-Z]{1,3})(\d{1,7})")
_PERIOD = re.compile(r"(19|20)\d\d(-\d\d-\d\d.*)?")
_SHIFTS = {"superscript": superscript, "subscript": subscript}


def read_workbook(file: File) -> list[Table]:
    with opened(file.path, "sheets", "Excel") as (package, main):
        book, relations = _Book(package, main), package.relations(package.main)
        tables = []
        for given in main.find("{*}sheets"):
            # A part is read once, however many sheets claim it.
            part = relations.get(attribute(given, "id"))
            if part and part.target not in book.parts_read:
                tables.append(_table(file, given.get("name", ""), book.sheet(part.target)))
    return tables


# From XML to cells.


class _Formatted(str):
    """A value that the sheet shows in another way. To `table_in` it is just the value."""

    shown: str

    @classmethod
    def of(cls, value: str, shown: str) -> str:
        if shown == value:
            return value
        cell = cls(value)
        cell.shown = shown
        return cell


class _Merge(NamedTuple):
    top: int
    left: int
    bottom: int
    right: int


@dataclass
class _Sheet:
    """`rows` holds the cells that are not empty, by the numbers of their row and column."""

    rows: dict[int, dict[int, str]] = field(default_factory=dict)
    merges: list[_Merge] = field(default_factory=list)
    tally: Tally = field(default_factory=Tally)
    results: set[str] = field(default_factory=set)


@lru_cache(maxsize=1 << 14)
def _column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(letters[::-1]))


class _Book:
    def __init__(self, package: Package, main: Element) -> None:
        self._package, parts = package, package.parts_of(package.main)
        self.parts_read: set[str] = set()
        self._known: dict[tuple[str, str, str], str] = {}
        self._texts = list(map(_rich_text, package.stream(parts.get("sharedStrings", ""), "si")))
        self._is_stale = attribute(main.find("{*}calcPr"), "fullCalcOnLoad") in ("1", "true")
        is_1904 = attribute(main.find("{*}workbookPr"), "date1904") in ("1", "true")
        styles = package.tree(parts.get("styles", ""))
        codes = BUILT_IN | {
            whole(given.get("numFmtId", "")): given.get("formatCode", "")
            for given in styles.iterfind("{*}numFmts/{*}numFmt")
        }
        formats = cache(partial(NumberFormat, is_1904=is_1904))
        fonts = enumerate(_listed(styles, "fonts", "font"))
        struck = {str(i) for i, font in fonts if is_on(font.find("{*}strike"))}
        self._general = formats(""), False
        self._styles = {}
        for i, style in enumerate(_listed(styles, "cellXfs", "xf")):
            code = codes.get(whole(style.get("numFmtId", "")), "")
            self._styles[str(i)] = formats(code), style.get("fontId") in struck

    def sheet(self, part: str) -> _Sheet:
        self.parts_read.add(part)
        sheet, number = _Sheet(), 0
        for element in self._package.stream(part, "row", "mergeCell"):
            if name_of(element) == "row":
                number = whole(element.get("r", ""), number + 1)
                if cells := dict(self._cells(element, number, sheet)):
                    sheet.rows.setdefault(number, {}).update(cells)
            elif found := _RANGE.fullmatch(element.get("ref", "")):
                left, right = _column_number(found[1]), _column_number(found[3])
                sheet.merges.append(_Merge(int(found[2]), left, int(found[4]), right))
        if self._is_stale and sheet.results == {"0"}:
            sheet.tally.remark(
                "Every formula gives 0, so they may never have been calculated. Open the workbook "
                "in a spreadsheet program and save it."
            )
        return sheet

    def _cells(self, row: Element, number: int, sheet: _Sheet) -> Iterator[tuple[int, str]]:
        column = 0
        for cell in row:
            address = cell.get("r")
            column = _column_number(address.rstrip("0123456789")[:3]) if address else column + 1
            if not (size := len(cell)):
                continue
            # Most cells hold only a value, and most values come again.
            key = cell.get("t"), cell.get("s"), cell[0].text
            is_simple = size == 1 and name_of(cell[0]) == "v"
            if not (is_simple and (text := self._known.get(key, ""))):
                text = self._cell(cell, address or f"row {number}", sheet)
                if is_simple and len(self._known) < _MOST_KNOWN:
                    self._known[key] = text
            if text:
                yield column, text

    def _cell(self, cell: Element, address: str, sheet: _Sheet) -> str:
        children = {name_of(child): child for child in cell}
        kind, stored = cell.get("t"), (children["v"].text or "") if "v" in children else ""
        number_format, is_struck = self._styles.get(cell.get("s", "0"), self._general)
        if "f" in children and len(sheet.results) < 2:
            sheet.results.add(stored)
        if kind == "e" and stored:
            sheet.tally.add("Left out cells that show an error", f"{stored[:20]} in {address}")
            return ""
        if kind == "s" or "is" in children:
            rich = _rich_text(children["is"]) if "is" in children else None
            value, has_struck = rich or (self._texts[int(stored)] if stored else ("", False))
            if has_struck:
                sheet.tally.remark("Left out struck words within cells.")
            is_struck, shown = is_struck and not has_struck, value and number_format.of_text(value)
        elif not stored:
            if "f" in children and not (kind == "str" and "v" in children):
                sheet.tally.add("Left out formulas that were saved without a value", address)
            return ""
        elif kind == "b":
            value = shown = "false" if stored in ("0", "false") else "true"
        elif kind in (None, "n") and (number := _number(stored)) is not None:
            value, shown = number_format.of_number(number)
        else:
            value = shown = _unescaped(stored).strip()
        # In a sheet, a line through a whole cell often means done, so it is marked and kept.
        return _Formatted.of(value, f"{shown} (struck out)" if is_struck and value else shown)


def _listed(styles: Element, holder: str, name: str) -> Iterator[Element]:
    """One for each place in the list, as some programs give an entry in two alternative forms."""
    for entry in styles.iterfind(f"{{*}}{holder}/*"):
        yield next(entry.iter(f"{{*}}{name}"), entry)


def _number(stored: str) -> float | None:
    try:
        return number if math.isfinite(number := float(stored)) else None
    except ValueError:
        return None


def _rich_text(holder: Element) -> tuple[str, bool]:
    """A cell's text less the words that are struck among others, and whether there were any."""
    if len(holder) == 1 and name_of(holder[0]) == "t":
        return _unescaped(holder[0].text or "").strip(), False
    runs = [
        (run.findtext("{*}t") or run.text or "", run.find("{*}rPr"))
        for run in holder.iterchildren("{*}t", "{*}r")
    ]
    kept = [(t, look) for t, look in runs if look is None or not is_on(look.find("{*}strike"))]
    kept = kept if any(text.strip() for text, _ in kept) else runs
    parts = (
        _SHIFTS.get(shift, str)("".join(text for text, _ in alike))
        for shift, alike in groupby(kept, lambda run: value_of(run[1], "vertAlign"))
    )
    return _unescaped("".join(parts)).strip(), len(kept) < len(runs)


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text) if "_x" in text else text


# From cells to a table. Rows and columns with no cell of their own are only layout.


def _table(file: File, name: str, sheet: _Sheet) -> Table:
    columns = sorted({column for cells in sheet.rows.values() for column in cells})
    size = len(sheet.rows) * len(columns) * _BYTES_PER_CELL
    check_unpacked(file.path, size)
    lines = [(n, [sheet.rows[n].get(c, "") for c in columns]) for n in sorted(sheet.rows)]
    merges = list(_placed(sheet, columns))
    for top, left, bottom, right in merges:
        area = (bottom - top + 1) * (right - left + 1)
        size += area * (len(lines[top][1][left]) + _BYTES_PER_CELL)
    check_unpacked(file.path, size)
    header_row = _join_merged(lines, merges) if lines else 0
    table = table_in(lines, partial(_place, file, name), header_row, file=file, part=name)
    for column, cells in table.columns.items():
        formatted = {row: cell for row, cell in cells.items() if isinstance(cell, _Formatted)}
        table.shown[column] = {row: cell.shown for row, cell in formatted.items()}
        cells.update({row: str(cell) for row, cell in formatted.items()})
    table.notes += sheet.tally.notes()
    return table


def _place(file: File, sheet: str, row: int) -> str:
    return file.source(f"{sheet} row {row}")


def _placed(sheet: _Sheet, columns: list[int]) -> Iterator[_Merge]:
    """The merges that hold something, by their positions among the rows and columns that do."""
    rows = sorted(sheet.rows)
    for top, left, bottom, right in sheet.merges:
        if left in sheet.rows.get(top, ()) and bottom >= top and right >= left:
            start = bisect_left(rows, top), bisect_left(columns, left)
            yield _Merge(*start, bisect_right(rows, bottom) - 1, bisect_right(columns, right) - 1)


def _join_merged(lines: list[Line], merges: list[_Merge]) -> int:
    """Fill in the merged cells, and make one row of the header's. Returns that row's number."""
    first, last = _header_rows(lines, merges)
    given = [list(cells) for _, cells in lines[first : last + 1]]
    # A header that comes again, as on a new page, is no row.
    repeats = {number for number, cells in lines[last + 1 :] if len(cells) > 1 and cells in given}
    _spread(lines, [merge for merge in merges if merge.top >= first], last)
    if any(LETTER.search(cell) for cells in given for cell in cells):
        stacks = zip(*(cells for _, cells in lines[first : last + 1]), strict=True)
        names = [" ".join(dict.fromkeys(map(_as_name, filter(None, stack)))) for stack in stacks]
        body = [line for line in lines[last + 1 :] if line[0] not in repeats]
        lines[first:] = [(lines[last][0], names), *body]
    return lines[first][0]


def _as_name(cell: str) -> str:
    return cell.shown.partition(" (")[0] if isinstance(cell, _Formatted) else cell


def _is_banner(cells: list[str]) -> bool:
    """A title or a remark, alone in its row."""
    return bool(cells[0]) and not any(islice(cells, 1, None))


def _spread(lines: list[Line], merges: list[_Merge], last_of_header: int) -> None:
    """Give each merged cell's value to all that it covers, unless that is all its row says."""
    reached = {row for merge in merges for row in range(merge.top + 1, merge.bottom + 1)}
    alone = {row for row, (_, cells) in enumerate(lines) if sum(map(bool, cells)) == 1} - reached
    for top, left, bottom, right in merges:
        cells = lines[top][1]
        if top == bottom and top in alone and (top > last_of_header or _is_banner(cells)):
            continue
        end = min(bottom, last_of_header) if top <= last_of_header else bottom
        for _, covered in lines[top : end + 1]:
            covered[left : right + 1] = [cell or cells[left] for cell in covered[left : right + 1]]


def _header_rows(lines: list[Line], merges: list[_Merge]) -> tuple[int, int]:
    """The first and the last. Merged cells tie the rows of a header together."""
    first = last = header_position(lines[:LINES_SEARCHED])
    while first > 0 and last - first + 1 < _MOST_HEADER_ROWS:
        is_adjacent = lines[first - 1][0] + 1 == lines[first][0]
        if not is_adjacent or not any(_ties(lines, merges, first - 1)):
            break
        first -= 1
    while last + 2 < len(lines) and last - first + 1 < _MOST_HEADER_ROWS:
        grouped, reaches_down = _ties(lines, merges, last)
        above, below = lines[last][1], {at: c for at, c in enumerate(lines[last + 1][1]) if c}
        are_names = all(map(_can_name_a_column, below.values()))
        are_parts = len(below) > 1 and all(at in grouped or not above[at] for at in below)
        # Any two of these signs will do.
        if are_names + bool(grouped and are_parts) + reaches_down < 2:
            break
        last += 1
    return first, last


def _ties(lines: list[Line], merges: list[_Merge], row: int) -> tuple[set[int], bool]:
    """The columns that this row groups under one name, and whether a cell goes on to the next."""
    cells = lines[row][1]
    if _is_banner(cells) or any(cell.endswith(":") for cell in cells):
        return set(), False
    is_full = sum(map(bool, cells)) > 1
    own = [merge for merge in merges if merge.top <= row <= merge.bottom]
    groups = (range(m.left, m.right + 1) for m in own if m.bottom == row and m.right > m.left)
    return set(chain(*groups)), is_full and any(merge.bottom > row for merge in own)


def _can_name_a_column(cell: str) -> bool:
    return len(cell) < 80 and bool(LETTER.search(cell) or _PERIOD.fullmatch(cell))
