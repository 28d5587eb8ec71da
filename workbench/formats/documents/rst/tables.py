"""The cells of reStructuredText's four kinds of table. One that is malformed has no rows."""

import csv
import heapq
import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from workbench.formats.documents.rst.syntax import (
    SIMPLE_BORDER,
    Directive,
    Line,
    as_written,
    elements,
    joined,
    line_of,
)

_COLUMN = re.compile(r"[-=]+")
_SPANS = re.compile(r"-{2,}+(?: ++-++)*+")
# Follows a wide letter in a table, so that a position in a line is a column on the screen.
_FILLER = "\0"


class Box(NamedTuple):
    """A cell."""

    place: int
    lines: list[Line]
    rows: int = 1
    columns: int = 1
    is_header: bool = False


def _on_screen(lines: list[Line]) -> list[str]:
    def padded(text: str) -> str:
        letters = unicodedata.normalize("NFC", text)
        return "".join(c + _FILLER * (unicodedata.east_asian_width(c) in "WF") for c in letters)

    return [text if text.isascii() else padded(text) for text in as_written(lines).split("\n")]


def _part(line: Line, text: str) -> Line:
    return line_of(line.number, text.replace(_FILLER, ""))


def grid_rows(lines: list[Line]) -> list[list[Box]]:
    """Each cell is traced from its top left corner, and shows where two more may start."""
    grid = _on_screen(lines)
    width, height = len(grid[0]), len(grid)
    if any(len(row) != width for row in grid):
        return []
    corners, reached, cells = [(0, 0)], [0] * (width - 1), []
    while corners:
        top, left = heapq.heappop(corners)
        if top == height - 1 or left == width - 1 or reached[left] != top:
            continue
        if not (corner := _opposite_corner(grid, top, left)):
            return []
        bottom, right = corner
        reached[left:right] = [bottom] * (right - left)
        cells.append((top, left, bottom, right))
        heapq.heappush(corners, (top, right))
        heapq.heappush(corners, (bottom, left))
    if set(reached) != {height - 1}:
        return []
    row_at = {y: i for i, y in enumerate(sorted({cell[0] for cell in cells} | {height - 1}))}
    column_at = {x: i for i, x in enumerate(sorted({cell[1] for cell in cells} | {width - 1}))}
    header_end = next((y for y in range(1, height - 1) if grid[y].startswith("+=")), 0)
    rows: list[list[Box]] = [[] for _ in range(len(row_at) - 1)]
    for top, left, bottom, right in sorted(cells):
        inside = [_part(lines[y], grid[y][left + 1 : right]) for y in range(top + 1, bottom)]
        spans = row_at[bottom] - row_at[top], column_at[right] - column_at[left]
        rows[row_at[top]].append(Box(lines[top + 1].number, inside, *spans, top < header_end))
    return rows


def _opposite_corner(grid: list[str], top: int, left: int) -> tuple[int, int] | None:
    below = range(top + 1, len(grid))
    bottom = next((y for y in below if grid[y].startswith(("+-", "+="), left)), None)
    if bottom is None:
        return None
    for right in range(left + 1, len(grid[0])):
        if grid[bottom][right] not in "+-=":
            break
        is_corner = grid[top][right] == grid[bottom][right] == "+"
        if is_corner and all(grid[y][right] in "|+" for y in range(top, bottom)):
            return bottom, right
    return None


def simple_rows(lines: list[Line]) -> list[list[Box]]:
    """A row goes on while the first column is blank. Dashes under it join its columns."""
    grid = _on_screen(lines)
    starts = [column.start() for column in _COLUMN.finditer(grid[0])]
    column_at = {x: i for i, x in enumerate(starts)}
    rules = {y for y, text in enumerate(grid) if _is_rule(text, grid[0])}
    header_end = next((y for y in sorted(rules)[1:-1] if grid[y][0] == "="), 0)
    tops = [y for y, text in enumerate(grid) if y - 1 in rules or text[: starts[1]].strip()]
    rows = []
    for top, bottom in pairwise(tops):
        if top in rules:
            continue
        longest = max(map(len, grid[top:bottom]))
        edges = [c.start() for c in _COLUMN.finditer(grid[bottom])] if bottom in rules else starts
        edges = edges[: longest + 1]
        if not set(edges) <= column_at.keys():
            return []
        row = [
            Box(
                lines[top].number,
                [],
                1,
                column_at.get(b, len(starts)) - column_at[a],
                top < header_end,
            )
            for a, b in pairwise([*edges, -1])
        ]
        for line, text in zip(lines[top:bottom], grid[top:bottom], strict=True):
            for box, (a, b) in zip(row, pairwise([*edges[: len(text) + 1], None]), strict=False):
                if a and text[a - 1 : a].strip():
                    return []
                box.lines.append(_part(line, text[a:b]))
        rows.append(row)
    return rows


def _is_rule(text: str, border: str) -> bool:
    is_dashed = len(text) == len(border) and _SPANS.fullmatch(text)
    return bool(is_dashed or SIMPLE_BORDER.fullmatch(text))


def list_rows(directive: Directive) -> list[list[Box]]:
    items = elements(directive.content)
    rows = [elements(item.lines) for item in items]
    if any(element.kind not in ("bullet", "comment") for row in (items, *rows) for element in row):
        return []
    shown = (row for item, row in zip(items, rows, strict=True) if item.kind == "bullet")
    boxes = [
        [Box(cell.place, cell.lines) for cell in row if cell.kind == "bullet"] for row in shown
    ]
    return _with_header(boxes, directive)


def csv_rows(directive: Directive) -> list[list[Box]]:
    delimiter = directive.option("delim") or ","

    def read(lines: list[Line], delimiter: str) -> Iterator[list[Box]]:
        reader = csv.reader(
            as_written(lines).replace("\n", "\n\0").split("\0"),
            delimiter=delimiter,
            quotechar=directive.option("quote") or '"',
            escapechar=directive.option("escape") or None,
            skipinitialspace=True,
        )
        start = 0
        for row in reader if lines else ():
            place, start = lines[start].number, reader.line_num
            parts = ([line_of(place, part) for part in cell.split("\n")] for cell in row)
            if row:
                yield [Box(place, inside) for inside in parts]

    # Tabs have become spaces by now, as they do in docutils.
    delimiter = {"space": " ", "tab": " "}.get(delimiter, delimiter)
    try:
        names = directive.options.get("header", [])
        header = list(read(names, delimiter if delimiter in joined(names) else ","))
        body = _with_header(list(read(directive.content, delimiter)), directive)
    except (csv.Error, TypeError, ValueError):
        return []
    return [*([box._replace(is_header=True) for box in row] for row in header), *body]


def _with_header(rows: list[list[Box]], directive: Directive) -> list[list[Box]]:
    given = directive.option("header-rows")[:3]
    count = int(given) if given.isdecimal() else 0
    return [[box._replace(is_header=i < count) for box in row] for i, row in enumerate(rows)]
