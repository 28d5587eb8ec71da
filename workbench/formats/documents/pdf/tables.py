"""Tables, known by the gaps that run down through their lines. Rules tell where rows end."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from workbench.formats.documents.grid import Cell
from workbench.formats.documents.pdf.drawings import Rule
from workbench.formats.documents.pdf.lines import (
    CAPTION,
    LEADER,
    MARKER,
    WIDE_GAP,
    Line,
    Part,
    run_on,
    written,
)
from workbench.formats.documents.pdf.pages import Page, Word

_MOST_COLUMNS = 60
_FIGURE = re.compile(r"\W{0,2}\d[\d\W]*\w{0,3}")
_EQUATION_NUMBER = re.compile(r"\([A-Z]?[\d.]+[a-z]?\)")
_BARE_NUMBER = re.compile(r"[\d.]{1,8}")

_Gap = tuple[float, float]
# A cell's words on one line, with its first and last column.
_Placed = tuple[int, int, list[Word]]


def with_tables(lines: list[Line], page: Page) -> Iterator[Line | Part]:
    """A column's lines, with a table in place of those that make one."""
    finder, done, at = _Finder(lines, page), 0, 0
    while at < len(lines):
        end, reached = finder.extent(at)
        start = finder.with_header(at, done) if end > at else at
        if end > at and (rows := finder.rows(start, end)):
            yield from lines[done:start]
            yield Part("table", lines[start:end], page.number, rows=rows)
            done = at = end
        else:
            # A false start may hide a table, but no line is looked at more than a few times.
            at += max(1, (reached - at) // 4)
    yield from lines[done:]


class _Finder:
    def __init__(self, lines: list[Line], page: Page) -> None:
        self._lines, self._page = lines, page
        left, right = min(line.left for line in lines), max(line.right for line in lines)
        top, bottom = lines[0].base - 3 * lines[0].size, lines[-1].base + 3 * lines[-1].size
        near = page.across[bisect_left(page.across, (top,)) : bisect_left(page.across, (bottom,))]
        self._across = [rule for rule in near if rule.end > left and rule.start < right]
        self._heights = [rule.at for rule in self._across]
        self._down = [rule for rule in page.down if left < rule.at < right][: 4 * _MOST_COLUMNS]
        self._cells = [self._split(line) for line in lines]

    def _walls(self, line: Line) -> list[float]:
        middle = line.base - 0.3 * line.size
        return [rule.at for rule in self._down if rule.start < middle < rule.end]

    def _split(self, line: Line) -> list[list[Word]]:
        walls, cells = self._walls(line), [[line.words[0]]]
        for before, word in pairwise(line.words):
            is_walled = walls and bisect_left(walls, before.right - 1) < bisect_left(
                walls, word.left + 1
            )
            if is_walled or word.left - before.right > WIDE_GAP * line.size:
                cells.append([])
            cells[-1].append(word)
        return cells

    def _above(self, at: int) -> list[Rule]:
        """The rules between this line and the one before, but for underlines."""
        lines = self._lines
        line = lines[min(at, len(lines) - 1)]
        top = lines[at - 1].base + 0.17 * lines[at - 1].size if at else line.base - 3 * line.size
        bottom = line.base - 0.5 * line.size if at < len(lines) else line.base + 3 * line.size
        found = self._across[bisect_right(self._heights, top) : bisect_right(self._heights, bottom)]
        return [rule for rule in found if rule.end - rule.start > 3 * line.size]

    def _is_ruled(self, at: int, width: float) -> bool:
        return any(rule.end - rule.start > 0.8 * width for rule in self._above(at))

    def _is_row(self, at: int) -> bool:
        """Whether its gaps are not just those of a list's item, an equation or a contents page."""
        cells, line = self._cells[at], self._lines[at]
        if (
            not 1 < len(cells) <= _MOST_COLUMNS
            or LEADER.search(line.text)
            or CAPTION.match(line.text)
        ):
            return False
        if line.words[0].font.is_in_figure and not self._walls(line):
            return False
        is_item = len(cells) == 2 and MARKER.fullmatch(written(cells[0]) + " ")
        return bool(self._walls(line)) or not (
            is_item or _EQUATION_NUMBER.fullmatch(cells[-1][0].text)
        )

    def extent(self, start: int) -> tuple[int, int]:
        """Where a table that starts at this line would end, and how far that was looked for."""
        if not self._is_row(start):
            return start, start
        lines, first = self._lines, self._lines[start]
        gaps = [(a[-1].right, b[0].left) for a, b in pairwise(self._cells[start])]
        end, at, left, right = start + 1, start, first.left, first.right
        for at in range(start + 1, len(lines)):
            line, cells, size = lines[at], self._cells[at], lines[at - 1].size
            step, is_ruled = line.base - lines[at - 1].base, self._is_ruled(at, right - left)
            is_walled = any(r.start < lines[at - 1].base and r.end > line.base for r in self._down)
            is_far = step > (3.6 if is_ruled else 2.7) * size or line.size > 1.2 * first.size
            if (is_far and not is_walled) or CAPTION.match(line.text):
                break
            # What stands above a grid is no part of it, but for a header with the same columns.
            opens_grid = not is_walled and self._walls(line) and self._above(at)
            is_header = len(cells) <= len(self._cells[at - 1]) and ": " not in first.text
            if opens_grid and not (self._walls(first) or is_header):
                break
            rules = [
                rule.at for rule in self._above(at) if rule.end - rule.start > 0.8 * (right - left)
            ]
            if rules and rules[-1] - rules[0] > 0.8 * size and not is_walled:
                break
            kept = _narrowed(gaps, cells, 0.1 * size if is_walled else 0.5 * size)
            if len(kept) < (len(gaps) + 1) // 2 or (not cells[1:] and len(kept) < len(gaps)):
                # One cell across the table names the rows below it.
                is_banner = is_ruled and at == end and self._is_ruled(at + 1, right - left)
                if is_walled or (is_banner and line.right - line.left < 0.7 * (right - left)):
                    continue
                break
            is_wrapped = at == end and step < 1.45 * size and not is_ruled
            is_closed = self._is_ruled(at + 1, right - left) and not is_ruled
            if (
                is_walled
                or self._is_row(at)
                or (is_wrapped and (line.left > gaps[0][0] or is_closed))
            ):
                end = at + 1
            elif at - end > 3 or (
                at == end and step > 1.45 * size and not is_ruled and end - start < 2
            ):
                break
            gaps, left, right = kept, min(left, line.left), max(right, line.right)
        return end, at

    def with_header(self, start: int, earliest: int) -> int:
        """Under the top rule, a name over several columns may have a line to itself."""
        first = self._lines[start]
        width = first.right - first.left
        if self._is_ruled(start, width):
            return start
        for at in range(start - 1, max(earliest, start - 3) - 1, -1):
            line = self._lines[at]
            is_near = self._lines[at + 1].base - line.base < 2 * line.size
            if not is_near or CAPTION.match(line.text) or line.right - line.left > 0.8 * width:
                break
            if self._is_ruled(at, width):
                return at
        return start

    def rows(self, start: int, end: int) -> list[list[Cell]]:
        """Nothing if these lines only happen to have gaps."""
        lines, cells = self._lines[start:end], self._cells[start:end]
        width = max(line.right for line in lines) - min(line.left for line in lines)
        ruled = [self._is_ruled(at, width) for at in range(start, end + 1)]
        walls = sorted({wall for line in lines for wall in self._walls(line)})
        edges = _edges(cells, walls, lines[0].size)
        has_walls = any(wall in edges for wall in walls)
        is_framed = sum(ruled) > 2 or (sum(ruled) == 2 and (ruled[1] or has_walls))
        if not edges or len(edges) >= _MOST_COLUMNS:
            return []
        placed = [_placed(row, edges) for row in cells]
        is_code = sum(line.code_share() > 0.8 for line in lines) > 0.7 * len(lines)
        if is_code and not has_walls and not any(ruled[1:-1]):
            return []
        if not (is_framed and (has_walls or lines[1:])) and not _is_aligned(placed):
            return []
        starts = self._row_starts(start, placed, has_walls)
        grid = [self._row(placed[a:b], len(edges) + 1) for a, b in pairwise([*starts, len(lines)])]
        under = next((row for row, at in enumerate(starts) if at and ruled[at]), 0)
        bold = [line.style().is_bold for line in lines]
        is_header = (bold[0] and not all(bold)) or (
            under and sum(ruled[1:-1]) < len(starts) / 2 + 0.5
        )
        for row in grid[: under if 0 < under <= 3 else 1] if is_header else ():
            row[:] = [replace(cell, is_header=True) for cell in row]
        rules = [self._above(start + at) for at in starts]
        bounds = [min(line.left for line in lines), *edges, max(line.right for line in lines)]
        middles = [(a + b) / 2 for a, b in pairwise(bounds)]
        _widen_headers(grid, rules, middles)
        _fill_merged(grid, rules, middles, has_walls)
        return grid

    def _row_starts(self, start: int, placed: list[list[_Placed]], has_walls: bool) -> list[int]:
        lines = self._lines[start : start + len(placed)]
        ruled = {at for at in range(1, len(placed)) if self._above(start + at)}
        full = {at for at, row in enumerate(placed) if row[1:] and not row[0][0]}
        full -= {
            at
            for at in full
            if at - 1 in full
            and placed[at - 1][0][2][2:]
            and all(c[2][0].text[0].islower() for c in placed[at])
        } - ruled
        steps = {at: lines[at].base - lines[at - 1].base for at in range(1, len(lines))}
        tightest = max(min(steps.values(), default=0), lines[0].size)
        loose = {at for at, step in steps.items() if step > tightest + 0.2 * lines[0].size}
        # Where rules or gaps part most rows, they part all of them.
        parted = ruled if len(ruled) > 1 and len(full) <= 2 * len(ruled) + 1 else None
        if parted is None and len(loose) > 1 and len(full - loose) <= 1 + len(loose) / 3:
            parted = loose
        if parted is None and has_walls and len(full) <= 2:
            parted = ruled
        starts, figures = [0], _figures(placed[0])
        for at, row in enumerate(placed[1:], 1):
            lower = [words[0].text[0].islower() for _, _, words in row]
            is_whole = at in full and row[2:] and not has_walls and not any(lower)
            is_boxed = has_walls and parted is ruled and at not in full
            if at in ruled or is_whole or (figures & _figures(row) and not is_boxed):
                is_new = True
            elif parted is not None:
                is_new = at in parted
            else:
                is_new = at in full or at in loose or (len(row) > 1 and not any(lower))
                is_new = is_new or (not row[0][0] and not lower[0])
            if is_new:
                starts.append(at)
            figures = _figures(row) | (set() if is_new else figures)
        return starts

    def _row(self, lines: list[list[_Placed]], width: int) -> list[Cell]:
        """A cell for each column. One that covers several stands in the first of them."""
        texts: dict[int, list[str]] = defaultdict(list)
        reach = list(range(width))
        for first, last, words in (cell for line in lines for cell in line):
            texts[first].append(written(words))
            reach[first] = max(reach[first], last)
        row = []
        for at in range(width):
            last = next((c - 1 for c in range(at + 1, reach[at] + 1) if texts[c]), reach[at])
            row.append(Cell(run_on(texts[at]), self._page.number, columns=last - at + 1))
        return row


def _narrowed(gaps: list[_Gap], cells: list[list[Word]], least: float) -> list[_Gap]:
    """What a line leaves of each gap. It may have a column that the lines before it lack."""
    free = [(-1e9, cells[0][0].left), *((a[-1].right, b[0].left) for a, b in pairwise(cells))]
    free.append((cells[-1][-1].right, 1e9))
    shared = ([(max(a, c), min(b, d)) for c, d in free if c < b and a < d] for a, b in gaps)
    widest = (max(found, key=lambda gap: gap[1] - gap[0]) for found in shared if found)
    return [(a, b) for a, b in widest if b - a >= least]


def _edges(lines: list[list[list[Word]]], walls: list[float], size: float) -> list[float]:
    """Where columns meet: at rules, and in gaps that all lines but a few leave open."""
    rows = [cells for cells in lines if cells[1:]]
    ends = sorted(e for cells in rows for c in cells for e in ((c[0].left, 1), (c[-1].right, -1)))
    walls = [wall for wall in walls if ends and ends[0][0] < wall < ends[-1][0]]
    edges = [wall for before, wall in pairwise([-1e9, *walls]) if wall - before > size]
    if len(edges) + 1 >= sorted(map(len, rows))[len(rows) // 2 :][0] if rows else True:
        return edges
    depth, depths = 0, []
    for (x, change), (following, _) in pairwise(ends):
        depth += change
        depths.append((depth, x, following))
    few = (len(rows) + 2) // 5
    # In each valley between two columns, the widest of its lowest stretches.
    valley: list[tuple[int, float, float]] = []
    is_inside = False
    for stretch in depths:
        if stretch[0] <= few:
            valley.append(stretch)
            continue
        found = [s for s in valley if s[2] - s[1] > 0.4 * size and (is_inside or not s[0])]
        edges += _in_valley(found, walls)
        valley, is_inside = [], True
    return sorted(
        edges + _in_valley([s for s in valley if not s[0] and s[2] - s[1] > 0.4 * size], walls)
    )


def _in_valley(stretches: list[tuple[int, float, float]], walls: list[float]) -> list[float]:
    if not stretches or any(stretches[0][1] - 1 <= wall <= stretches[-1][2] + 1 for wall in walls):
        return []
    lowest = [s for s in stretches if not s[0]] or [
        min(stretches, key=lambda s: (s[0], s[1] - s[2]))
    ]
    return [end - min(2, (end - start) / 2) for _, start, end in lowest]


def _placed(cells: list[list[Word]], edges: list[float]) -> list[_Placed]:
    placed: list[_Placed] = []
    for words in cells:
        first = bisect_left(edges, words[0].left + 1)
        last = max(first, bisect_left(edges, words[-1].right - 2))
        if placed and placed[-1][1] >= first:
            first, _, before = placed.pop()
            words = before + words
        placed.append((first, last, words))
    return placed


def _figures(row: list[_Placed]) -> set[int]:
    return {
        at
        for at, _, words in row
        if not words[2:] and _FIGURE.fullmatch("".join(w.text for w in words))
    }


def _is_aligned(lines: list[list[_Placed]]) -> bool:
    """Whether, with no rules to say so, enough rows line up in each column."""
    rows = [row for row in lines if row[1:]]
    if len(rows) < 2 or (
        len(rows) == 2 and not (len(lines) == 2 and len(rows[0]) == len(rows[1]) > 2)
    ):
        return False
    words = [word for row in rows for _, _, cell in row for word in cell]
    is_formula = sum(len(w.text) < 3 and not w.text.isdigit() for w in words) > 0.7 * len(words)
    is_numbered = all(len(row) == 2 and _BARE_NUMBER.fullmatch(written(row[0][2])) for row in rows)
    if is_formula or is_numbered:
        return False
    aligned = total = 0
    for above, row in pairwise(rows):
        upper = {at: cell for at, _, cell in above}
        for at, _, cell in row:
            if at and at in upper:
                left, right = cell[0].left - upper[at][0].left, cell[-1].right - upper[at][-1].right
                is_end = abs(right) < 1 and len(cell) < 4
                aligned += abs(left) < 1 or is_end or abs(left + right) < 2
                total += 1
    return aligned >= 0.6 * total > 0


def _widen_headers(grid: list[list[Cell]], rules: list[list[Rule]], middles: list[float]) -> None:
    """A short rule under a name shows which columns it is over."""
    for row, under in zip(grid[:2], rules[1:], strict=False):
        for rule in under if row[0].is_header else ():
            covered = [at for at, x in enumerate(middles) if rule.start < x < rule.end]
            named = [row[at] for at in covered if row[at].text]
            if len(named) == 1 and 1 < len(covered) < len(middles):
                row[covered[0] : covered[-1] + 1] = [replace(named[0], columns=1)] * len(covered)


def _fill_merged(
    grid: list[list[Cell]], rules: list[list[Rule]], middles: list[float], has_walls: bool
) -> None:
    """Gives each row the text of a cell that is merged down, and leaves out cells merged across."""
    body = next((at for at, row in enumerate(grid) if not row[0].is_header), len(grid))
    is_grid = has_walls and all(rules[1:])
    for column, x in enumerate(middles if is_grid else middles[:1]):
        cuts = [
            at for at in range(body + 1, len(grid)) if any(r.start < x < r.end for r in rules[at])
        ]
        for start, end in pairwise([body, *cuts, len(grid)]):
            texts = [row[column].text for row in grid[start:end]]
            filled = [text for text in texts if text]
            if is_grid or (len(filled) == 1 and cuts):
                texts = [run_on(filled)] + [""] * (len(texts) - 1)
            elif sum(map(bool, texts[-1:])) == 0 and texts.count("") == 1:
                continue  # A last row without a name is a total.
            above = ""
            for row, text in zip(grid[start:end], texts, strict=True):
                above = text or above[:300]
                row[column] = replace(row[column], text=above)
    for row in grid:
        at, kept = 0, []
        while at < len(row):
            kept.append(row[at])
            at += row[at].columns
        row[:] = kept
