"""A document's table as blocks, in which each row can be read alone."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, takewhile

from workbench.formats.documents.blocks import END_OF_ENTRY, Block, Reference, terms_in

_MOST_COLUMNS = 1000
_LONGEST_NAME, _LONGEST_CAPTION = 80, 160
# Every row repeats the names of its columns, its group and its merged cells, so they are bounded.
_LONGEST_REPEATED = 300
_MOST_HEADER_ROWS = 4
# Up to this many rows of two cells may be names with their values, and have no header.
_FEW_ROWS = 8
_FIGURE = re.compile(r"\W*\d[\d\W]*\w{0,3}")
_YEAR = re.compile(r"(19|20)\d\d")


@dataclass(frozen=True, slots=True, eq=False)
class Cell:
    """It covers this many `rows` and `columns`. The cells that it covers are not given."""

    text: str
    place: int
    rows: int = 1
    columns: int = 1
    is_header: bool = False
    references: Sequence[Reference] = ()
    last: int = 0


_Row = list[Cell]
_BLANK = Cell("", 0)


def table(rows: Sequence[Sequence[Cell]], caption: str = "") -> list[Block]:
    """Each row is written as "Column: value. Column: value.", as a spreadsheet's is."""
    grid = [row for row in _expanded(rows) if any(cell.text for cell in row)]
    width = max(map(len, grid), default=0)
    banners = list(takewhile(lambda row: _is_banner(row, width), grid[:-1]))
    grid = grid[len(banners) :]
    header = grid[: _header_rows(grid, width)]
    names, body = _column_names(header, width), grid[len(header) :]
    place = max((cell.place for row in (*banners, *grid)[:1] for cell in row), default=0)
    caption = " ".join([*caption.split(), *(_filled(row)[0].text for row in banners)])
    above = [to for row in (*banners, *header) for cell in row for _, to in cell.references]
    heading = caption if len(caption) <= _LONGEST_CAPTION else ""
    blocks = [Block("", place, role="entry", heading=heading).declaring(above)]
    # A caption alone would be a passage that matches well and says nothing.
    filled = {at for row in body for at, cell in enumerate(row) if cell.text}
    unused = [name for at, name in enumerate(names) if name and at not in filled]
    before = "".join(f"{line}\n" for line in (caption, " | ".join(unused)) if line)
    for block in _rows(body, names, width) if body else [Block("", place, role="entry")]:
        blocks += (replace(block, text=before + block.text, starts_passage=True), END_OF_ENTRY)
        before = ""
    return [*blocks, Block("\n", max(b.last for b in blocks) or place), END_OF_ENTRY]


def _expanded(rows: Sequence[Sequence[Cell]]) -> Iterator[_Row]:
    """With a merged cell in each place that it covers."""
    reaching: dict[int, tuple[Cell, int]] = {}
    for number, given in enumerate(rows):
        row: _Row = []
        reaching = {at: above for at, above in reaching.items() if above[1] > number}
        for cell in given:
            while len(row) in reaching:
                row.append(reaching[len(row)][0])
            cell = replace(cell, text=" ".join(cell.text.split()))
            columns = range(
                len(row), len(row) + max(1, min(cell.columns, _MOST_COLUMNS - len(row)))
            )
            row += [cell] * len(columns)
            if cell.rows > 1:
                copy = replace(cell, text=_shortened(cell.text), place=0, references=())
                reaching |= {at: (copy, number + cell.rows) for at in columns if at < _MOST_COLUMNS}
        rest = range(len(row), max(reaching, default=-1) + 1) if given else ()
        yield row + [reaching.get(at, (_BLANK,))[0] for at in rest]


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_REPEATED else text[:_LONGEST_REPEATED] + "…"


def _filled(row: _Row) -> list[Cell]:
    return [cell for cell in dict.fromkeys(row) if cell.text]


def _is_banner(row: _Row, width: int) -> bool:
    """One cell across the table, which names it or the rows below."""
    return len(row) == width > 1 and row[0] is row[-1]


def _header_rows(grid: list[_Row], width: int) -> int:
    marked = list(takewhile(lambda row: all(map(_is_marked, _filled(row))), grid))
    if marked and len(marked) < len(grid):
        # A banner under the header names the first group of rows.
        named = takewhile(lambda row: not _is_banner(row, width), marked[:_MOST_HEADER_ROWS])
        return len(list(named))
    if len(grid) < 2 or width < 2 or (not marked and grid[0][0].is_header):
        return 0
    first = [cell.text for cell in _filled(grid[0])]
    if len(first) < 2 or not all(map(_can_name_a_column, first)):
        return 0
    figures = sum(bool(_FIGURE.fullmatch(row[-1].text)) for row in grid[1:])
    if width == 2 and len(grid) <= _FEW_ROWS and figures < len(grid) - 1:
        return 0
    # A name over several columns has their own names under it.
    is_grouped = any(cell.columns > 1 for cell in grid[0]) and len(grid) > 2
    return 2 if is_grouped and all(_can_name_a_column(c.text) for c in _filled(grid[1])) else 1


def _is_new_header(row: _Row, following: _Row) -> bool:
    """Long tables repeat their header, and some go on with other columns."""
    is_named = all(cell.is_header and _can_name_a_column(cell.text) for cell in row)
    return is_named and len(_filled(row)) > 1 and not following[-1].is_header


def _is_marked(cell: Cell) -> bool:
    return cell.is_header and len(cell.text) <= _LONGEST_REPEATED


def _can_name_a_column(text: str) -> bool:
    is_figure = _FIGURE.fullmatch(text[:_LONGEST_NAME]) and not _YEAR.fullmatch(text)
    return len(text) <= _LONGEST_NAME and not is_figure and not text.endswith(":")


def _column_names(header: list[_Row], width: int) -> list[str]:
    columns = ([row[at].text for row in header if at < len(row)] for at in range(width))
    return [" ".join(dict.fromkeys(filter(None, names))).rstrip(":") for names in columns]


def _rows(body: list[_Row], names: list[str], width: int) -> Iterator[Block]:
    group = ""
    for row, following in zip(body, [*body[1:], None], strict=True):
        cells = _filled(row)
        places = [at for c in row if c.place for at in (c.place, c.last or c.place)] or [0]
        links = [to for cell in dict.fromkeys(row) for _, to in cell.references]
        if following and any(names) and not links and _is_new_header(row, following):
            names = _column_names([row], width)
            continue
        if _is_banner(row, width):
            group, text = "", cells[0].text
            if following and not _is_banner(following, width) and len(text) <= _LONGEST_REPEATED:
                group = _sentence(text) + " "
                continue
        else:
            text = group + _written(row, names)
        block = Block(f"{text}\n", min(places), max(places)).declaring(links)
        key = row[0].text if len(cells) > 1 and len(row[0].text) <= _LONGEST_NAME else ""
        yield block.as_entry(*terms_in(key))


def _written(row: _Row, names: list[str]) -> str:
    if not any(names):
        first, *others = (cell.text for cell in _filled(row))
        if len(others) == 1 and len(row) == 2 and len(first) <= _LONGEST_NAME:
            return _sentence(f"{first.rstrip(':')}: {others[0]}")
        return " | ".join(cell.text for cell, _ in groupby(row))
    said = []
    for cell, covered in groupby(zip(row, names, strict=False), lambda pair: pair[0]):
        name = ", ".join(dict.fromkeys(name for _, name in covered if name))
        if cell.text:
            said.append(_sentence(f"{name}: {cell.text}" if name else cell.text))
    return " ".join(said)


def _sentence(text: str) -> str:
    return text if text.endswith((".", "!", "?", "。")) else f"{text}."
