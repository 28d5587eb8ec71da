"""Running headers, footers and page numbers."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from workbench.ingest.documents.pdf_pages import Line, Page

_MARGIN = 0.2
_MOST_LINES = 4
_GAP_IN_LINES = 1.6
_REPEATS = 3
_NUMBER = re.compile(r"\d{1,6}")
_PAGE_NUMBER = re.compile(r"\W*(?:page )?(?:\d+|[ivx]+)(?: ?(?:of|/) ?\d+)?\W*", re.IGNORECASE)
_ROMAN = re.compile(r"(?:^|(?<= ))[ivx]+$")

Pattern = tuple[str, int | None]


def drop_running_lines(pages: list[Page]) -> None:
    """A line in the margin that other pages repeat is kept once; a page number, never."""
    margins = [
        {line: _patterns(line, number) for line in _in_margins(page.lines)}
        for number, page in enumerate(pages)
    ]
    counts = Counter(p for margin in margins for p in set().union(*margin.values()))
    needed = max(2, min(_REPEATS, len(pages)))
    seen: set[Pattern] = set()
    for page, margin in zip(pages, margins, strict=True):
        dropped = set()
        for line, patterns in margin.items():
            repeated = {pattern for pattern in patterns if counts[pattern] >= needed}
            is_number = _PAGE_NUMBER.fullmatch(line.text) and (repeated or line.text.islower())
            if is_number or repeated & seen:
                dropped.add(line)
            seen |= repeated
        page.lines = [line for line in page.lines if line not in dropped]


def _patterns(line: Line, page: int) -> set[Pattern]:
    """The line itself, and the line with one number read as rising with the pages."""
    text = line.text[:200]
    numbers = list(_NUMBER.finditer(text))
    rising = {(f"{text[: n.start()]}#{text[n.end() :]}", int(n[0]) - page) for n in numbers}
    return {(_ROMAN.sub("", line.text), None), *rising}


def _in_margins(lines: list[Line]) -> Iterator[Line]:
    """The outermost lines that a gap sets apart from the rest."""
    downwards = sorted(lines, key=lambda line: line.top)
    for inwards, edge in ((downwards, 0), (downwards[::-1], 1)):
        for count, (line, inner) in enumerate(pairwise(inwards[: _MOST_LINES + 1]), 1):
            if abs(line.top - edge) > _MARGIN:
                break
            if abs(inner.top - line.top) > _GAP_IN_LINES * line.height:
                yield from inwards[:count]
                break
