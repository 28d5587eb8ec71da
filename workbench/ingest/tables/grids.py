"""Finding the table in a grid of text cells, as people lay them out."""

import re
from collections.abc import Callable, Iterable
from typing import Any

from workbench.ingest.tables.table import Cells, Table, distinct_names

Line = tuple[int, list[str]]
"""A row's number as the user sees it, and its cells."""

_LINES_SEARCHED = 30
_LETTER = re.compile(r"[^\W\d_]")


def table_in(lines: Iterable[Line], cite: Callable[[int], str], **settings: Any) -> Table:
    filled = [(number, cells) for number, cells in lines if any(cells)]
    table = Table({}, [], is_text=True, **settings)
    if not filled:
        return table
    start = _header_position(filled[:_LINES_SEARCHED])
    if start:
        above = " ".join(cell for _, cells in filled[:start] for cell in cells if cell)
        table.notes.append(f"Left out what is above the header: {above[:200]!r}.")
    header = filled[start][1]
    if any(map(_LETTER.search, header)):
        body = [line for line in filled[start + 1 :] if len(header) == 1 or line[1] != header]
    else:
        table.notes.append("The first row holds no names, so the columns are numbered.")
        header, body = [], filled[start:]
    table.places = [cite(number) for number, _ in body]
    table.columns = _columns(header, body)
    overlong = [row for row, (_, cells) in enumerate(body) if header and any(cells[len(header) :])]
    table.note("Kept cells past the header's end in numbered columns; check the quotes", overlong)
    return table


def _columns(header: list[str], body: list[Line]) -> dict[str, Cells]:
    width = max([len(header), *(len(cells) for _, cells in body)])
    columns: list[Cells] = [{} for _ in range(width)]
    for row, (_, cells) in enumerate(body):
        for column, cell in zip(columns, cells, strict=False):
            if cell:
                column[row] = cell
    names = [" ".join(name.split()) for name in header] + [""] * (width - len(header))
    kept = [(name, cells) for name, cells in zip(names, columns, strict=True) if name or cells]
    if len(kept) > 1 and header and _is_saved_index(*kept[0]):
        del kept[0]
    return dict(zip(distinct_names(n for n, _ in kept), (c for _, c in kept), strict=True))


def _is_saved_index(name: str, cells: Cells) -> bool:
    """pandas and R write their row numbers under a blank header."""
    counts = ([str(row + first) for row in cells] for first in (0, 1))
    return name in ("", "Unnamed: 0") and list(cells.values()) in counts


def _header_position(lines: list[Line]) -> int:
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
            or (len(filled) * 2 <= widest and any(map(_are_names, below)))
            or (len(filled) == 2 and not _are_names(filled) and any(map(_are_names, below)))
        )
        is_comment = filled[0].startswith("# ") and len(filled) != widest
        if not is_comment and (len(filled) >= widest or not is_remark):
            return position
    return len(lines) - 1


def _are_names(cells: list[str]) -> bool:
    return all(len(cell) < 80 and _LETTER.search(cell) for cell in cells)
