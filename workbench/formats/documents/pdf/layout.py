"""A page's layout: what lies in its margins, and its columns in reading order."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from workbench.formats.documents.pdf.lines import Line, apart, ends_sentence, lines_of
from workbench.formats.documents.pdf.pages import Page, Word

_MARGIN = 0.2
_MOST_MARGIN_LINES = 4
_REPEATS = 3
_NUMBER = re.compile(r"\d{1,6}")
_FIGURE = re.compile(r"\W*\d+(?:[.,]\d+)*\W*|[-–—]")
_PAGE = r"(?:page|pg?\.|seite|página|pagina|side|sida|strona|第)"
_PAGE_NUMBER = re.compile(
    rf"[-–—\[(| ]*(?:{_PAGE} ?)?(?:\d+|[ivx]+)(?: ?(?:of|/|von|de|sur|–) ?\d+)?[-–—\])|页 ]*", re.I
)
_BEFORE_PAGE_NUMBER = re.compile(rf"(?:\b{_PAGE}|[|•·]) ?$", re.I)
_BEFORE_OTHER_NUMBER = re.compile(r"(?:\b(?:no|nr|number)\.?|[#:]) ?$|\S$", re.I)

_MOST_CUTS = 4
_GUTTERS_TRIED = 6
_LONG_LIST = 25


# Running headers, footers and page numbers.


class Margins(NamedTuple):
    """A page's phrases, and what is worth keeping of its header and footer."""

    header: list[Line]
    body: list[Line]
    footer: list[Line]


# A text, where it stands, and by how much the number in it is ahead of the page's.
_Pattern = tuple[str, int, int | None]


def without_margins(pages: list[Page], phrases: list[list[Line]], size: float) -> Iterator[Margins]:
    """What other pages repeat in the same place is kept once; a page number, never."""
    found = [
        [
            [(item, _patterns(item, page, size)) for item in _items(line)]
            for line in _in_margins(on_page, page.height)
        ]
        for page, on_page in zip(pages, phrases, strict=True)
    ]
    counts = Counter(
        pattern
        for lines in found
        for pattern in {p for line in lines for _, patterns in line for p in patterns}
    )
    needed = max(2, min(_REPEATS, len(pages) // 2))
    last_seen: dict[_Pattern, int] = {}
    for page, on_page, lines in zip(pages, phrases, found, strict=True):
        margins, taken = Margins([], [], []), set()
        for line in lines:
            repeated = [{p for p in patterns if counts[p] >= needed} for _, patterns in line]
            is_running = any(repeated)
            has_number = any(ahead is not None for found in repeated for _, _, ahead in found)
            kept = []
            for (item, _), patterns in zip(line, repeated, strict=True):
                is_own = item.text.strip("-– ") == str(page.number) or item.text.islower()
                is_number = _PAGE_NUMBER.fullmatch(item.text) and (patterns or is_own)
                is_large = item.size > 1.15 * size and not (has_number and patterns)
                # A heading may open many pages, and is no header unless they follow each other.
                reach = 2 if is_large else len(pages)
                is_seen = any(page.number - last_seen.get(p, -reach) <= reach for p in patterns)
                last_seen |= dict.fromkeys(patterns, page.number)
                if is_number or is_seen:
                    taken.update(item.words)
                elif is_running and not is_large:
                    taken.update(item.words)
                    kept += item.words
            if kept:
                rest = Line(kept).write()
                (margins.header if rest.base < page.height / 2 else margins.footer).append(rest)
        taken.update(_line_numbers(on_page, size))
        margins.body.extend(phrase for phrase in on_page if phrase.words[0] not in taken)
        yield margins


def _line_numbers(phrases: list[Line], size: float) -> Iterator[Word]:
    """Those beside a manuscript's lines, which are smaller than the lines."""
    stacks: dict[int, list[Word]] = defaultdict(list)
    for phrase in phrases:
        if not phrase.words[1:] and _NUMBER.fullmatch(phrase.words[0].text):
            stacks[round(phrase.right / 8)] += phrase.words
    sizes = {round(p.base): p.size for p in sorted(phrases, key=lambda p: p.size)} if stacks else {}
    for words in stacks.values():
        rising = sum(int(b.text) - int(a.text) == 1 for a, b in pairwise(words))
        small = sum(word.size < 0.85 * sizes.get(round(word.base), size) for word in words)
        is_alone = len(words) > 2 * _LONG_LIST and words[0].size < 0.85 * size
        if rising >= max(2, 0.8 * len(words)) and (
            small > 0.8 * len(words) or (is_alone and small)
        ):
            yield from words


def _items(line: Line) -> list[Line]:
    return [Line(words).write() for words in apart(line.words)]


def _in_margins(phrases: list[Line], height: float) -> Iterator[Line]:
    """The outermost lines that a gap sets apart from the rest, and that are no table's rows."""
    lines = lines_of(phrases)
    for inwards, edge in ((lines, 0), (lines[::-1], height)):
        outer: list[Line] = []
        for line, inner in zip(inwards[:_MOST_MARGIN_LINES], [*inwards[1:], None], strict=False):
            if abs(line.base - edge) > _MARGIN * height or (inner and _are_rows(line, inner)):
                break
            outer.append(line)
            if not inner or abs(inner.base - line.base) > 1.7 * min(line.size, inner.size):
                yield from outer
                # A footer's page number may have a line of its own.
                if not edge and not _PAGE_NUMBER.fullmatch(line.write().text):
                    break
                if outer[1:] or (inner and abs(inner.base - edge) > _MARGIN * height / 2):
                    break
                outer = []


def _are_rows(line: Line, other: Line) -> bool:
    """Whether most cells of the one stand over cells of the other."""
    cells, others = apart(line.words), apart(other.words)
    if len(cells) < 2 or len(others) < 2 or abs(line.base - other.base) > 3 * line.size:
        return False
    over = sum(
        a[0].left < b[-1].right and b[0].left < a[-1].right
        for a, b in zip(cells, others, strict=False)
    )
    return min(len(cells), len(others)) > 3 or over == max(len(cells), len(others))


def _patterns(item: Line, page: Page, size: float) -> set[_Pattern]:
    """The text itself, and the text with each number that may be the page's."""
    text, is_footer = item.text[:200], item.base > page.height / 2
    place = round((item.base - is_footer * page.height) / 6)
    # A figure that happens to stand twice in one place is no header.
    patterns: set[_Pattern] = set() if _FIGURE.fullmatch(text) else {(item.text, place, None)}
    is_plain = item.size <= 1.05 * size and not item.style().is_bold
    for number in _NUMBER.finditer(text):
        before, after, ahead = (
            text[: number.start()],
            text[number.end() :],
            int(number[0]) - page.number,
        )
        # "Invoice 4100" and "Delivery note 2" rise with the pages too, but say what the page is.
        is_counted = is_plain and ahead <= 0 and not _BEFORE_OTHER_NUMBER.search(before)
        if (
            _PAGE_NUMBER.fullmatch(text)
            or _BEFORE_PAGE_NUMBER.search(before)
            or (after.startswith((" |", " •", " ·")) and not before)
            or (is_counted and (is_footer or before.rstrip().endswith(("-", "–", "—", "/"))))
        ):
            patterns.add((f"{before}#{after}", is_footer, ahead))
    return patterns


# Columns.


def columns_of(phrases: list[Line], page: Page, cuts: int = _MOST_CUTS) -> list[list[Line]]:
    """The phrases of each column, and of each stretch across the columns, in reading order."""
    if len(phrases) < 4 or not cuts:
        return [phrases] if phrases else []
    phrases = sorted(phrases, key=lambda phrase: phrase.base)
    tried = [_cut(phrases, page, gutter) for gutter in sorted(_gutters(phrases))]
    if not (best := max((score for score, _ in tried), default=0)):
        return [phrases]
    # Of several gutters, the first: a line under the columns may not reach the others.
    regions = next(regions for score, regions in tried if score > 0.8 * best)
    return [column for region in regions for column in columns_of(region, page, cuts - 1)]


def _gutters(phrases: list[Line]) -> list[float]:
    """Where much text starts, or the text jumps up to the right."""
    left, right = min(p.left for p in phrases), max(p.right for p in phrases)
    starts: dict[float, list[float]] = defaultdict(list)
    for phrase in phrases:
        starts[phrase.left // 2 * 2].append(phrase.right - phrase.left)
    weights = {x: sum(widths) for x, widths in starts.items() if widths[1:]}
    for before, phrase in pairwise(sorted(phrases, key=lambda phrase: phrase.order)):
        if phrase.left > before.right and phrase.base < before.base - 2 * phrase.size:
            weights.setdefault((before.right + phrase.left) / 2, phrase.right - phrase.left)
    inner = [x for x in weights if 0.15 < (x - left) / (right - left or 1) < 0.93]
    return sorted(inner, key=lambda x: -weights[x])[:_GUTTERS_TRIED]


def _cut(phrases: list[Line], page: Page, x: float) -> tuple[float, list[list[Line]]]:
    """How much text lies in columns on both sides of `x`, and the regions that this makes."""
    # A line may be a little too long for its column.
    crossing = {
        p
        for p in phrases
        if p.left < x - 0.5 * p.size and p.right > x + min(2 * p.size, (x - p.left) / 8)
    }
    ruled = {rule.at for rule in page.across if rule.start < x - 20 and rule.end > x + 20}
    edges = sorted([*ruled, *(p.base + d * p.size for p in crossing for d in (-0.5, 0.4))])
    bands: dict[int, list[Line]] = defaultdict(list)
    for phrase in phrases:
        bands[bisect_left(edges, phrase.base)].append(phrase)
    score, regions = 0.0, list[list[Line]]([[]])
    for at, band in bands.items():
        is_row = 0 < at < len(edges) and {edges[at - 1], edges[at]} <= ruled
        is_row = is_row and _is_row(edges[at - 1], edges[at], page)
        start, end = (0, 0) if is_row or crossing.intersection(band) else _in_columns(band, x)
        regions[-1] += band[:start]
        if start < end:
            sides = _sides(band[start:end], x)
            score += sum(p.right - p.left for side in sides for p in side)
            regions += [*sides, []]
        regions[-1] += band[end:]
    return score, regions


def _is_row(top: float, bottom: float, page: Page) -> bool:
    """Whether what lies between two rules is a table's row, and not the page's whole text."""
    walls = sum(rule.start < top + 3 and rule.end > bottom - 3 for rule in page.down)
    return bottom - top < 150 or walls > 2


def _sides(band: list[Line], x: float) -> tuple[list[Line], list[Line]]:
    return [p for p in band if p.left < x - 0.5 * p.size], [
        p for p in band if p.left >= x - 0.5 * p.size
    ]


def _in_columns(band: list[Line], x: float) -> tuple[int, int]:
    """The stretch that is in columns. A gap may part it from a table or heading at either end."""
    gaps = [
        at for at in range(1, len(band)) if band[at].base - band[at - 1].base > 1.9 * band[at].size
    ]
    first, last = gaps[:3], gaps[-3:][::-1]
    stretches = [(start, end) for start in (0, *first) for end in (len(band), *last) if start < end]
    stretches.sort(key=lambda stretch: stretch[0] - stretch[1])
    for start, end in stretches:
        if 2 * (end - start) >= len(band) and _is_stored_apart(*_sides(band[start:end], x)):
            return start, end
    if _are_unrelated(*_sides(band, x)):
        return 0, len(band)
    flowing = [
        (start, end)
        for start, end in pairwise([0, *gaps, len(band)])
        if all(map(_flows, _sides(band[start:end], x)))
    ]
    # Cells of a table flow too, but there each row starts afresh, after a gap.
    if not flowing or (len(flowing) > 2 and median(end - start for start, end in flowing) <= 8):
        return 0, 0
    start, end = flowing[0][0], flowing[-1][1]
    is_tail = all(len(p.words) > 3 for p in band[end:] if p.left >= x)
    return start, len(band) if is_tail and any(p.left >= x for p in band[end:]) else end


def _is_stored_apart(left: list[Line], right: list[Line]) -> bool:
    """Nearly every program writes a table row by row, and text column by column."""
    if len(left) < 2 or not right:
        return False
    stored = sorted([(p.order, 0) for p in left] + [(p.order, 1) for p in right])
    turns = sum(a[1] != b[1] for a, b in pairwise(stored))
    bases, others = {round(p.base) for p in left}, {round(p.base) for p in right}
    is_beside = min(others) < max(bases) and min(bases) <= max(others)
    if not is_beside or turns > 1 + min(len(bases), len(others)) // 8:
        return False
    if min(len(bases), len(others)) >= _LONG_LIST:
        return True
    # Labels with their values, and a term that takes two lines, are no columns.
    widths = [max(p.right - p.left for p in side) / side[0].size for side in (left, right)]
    if bases >= others or bases <= others:
        return min(widths) > 12 and all(max(len(p.words) for p in s) > 3 for s in (left, right))
    return min(widths) > 8 or min(len(bases), len(others)) > 2


def _are_unrelated(left: list[Line], right: list[Line]) -> bool:
    """Whether two wide stacks of lines go their own ways, as the cells of rows do not."""
    sides = lines_of(left), lines_of(right)
    if min(map(len, sides)) < 8:
        return False
    widths = [max(p.right - p.left for p in side) for side in (left, right)]
    if min(widths) < max(14 * left[0].size, 0.7 * max(widths)):
        return False
    # Where a side starts afresh after a gap, a table's other side does too.
    starts = [
        {round(b.base) for a, b in pairwise(side) if b.base - a.base > 1.5 * b.size}
        for side in sides
    ]
    if min(map(len, starts)) > 1:
        return len(starts[0] & starts[1]) < min(map(len, starts)) / 2
    return min(map(len, sides)) > _LONG_LIST and (_flows(left) or _flows(right))


def _flows(side: list[Line]) -> bool:
    """Whether it is prose: lines of one width, whose sentences run on."""
    lines = lines_of(side)
    widest = max((p.right - p.left for p in side), default=0)
    full = [line for line in lines if len(line.words) > 2 and line.right - line.left > 0.6 * widest]
    if len(full) < max(3, len(lines) / 2) or len(side) > 4 * len(lines):
        return False
    run_on = sum(
        not ends_sentence(a.words[-1].text) and b.words[0].text[0].islower()
        for a, b in pairwise(full)
    )
    if run_on >= len(full) / 4:
        return widest > 9 * lines[0].size
    return (
        len(full) > 7
        and widest > 14 * lines[0].size
        and all(len(line.words) > 5 for line in full[:-1])
    )
