"""Where on a page the headings of the outline stand."""

import re
from bisect import bisect_left
from collections import defaultdict
from typing import NamedTuple

from workbench.formats.documents.blocks import LONGEST_HEADING
from workbench.formats.documents.pdf.lines import Line, Part, run_on
from workbench.formats.documents.pdf.pages import Bookmark, Page

MOST_LINES = 3
SPELLED = "ONE|TWO|THREE|FOUR|FIVE|SIX|SEVEN|EIGHT|NINE|TEN"
NUMBERING = re.compile(
    rf"(?:(?i:chapter|appendix|part|section|article) (?:\d+|[A-Z]|[IVX]+|(?i:{SPELLED}))[.:]?"
    r"|(?:\d{1,2}|[A-Z](?=\.))(?:\.\d{1,3})*\.?|[IVX]{1,5}\.)(?: |$)"
)
_ANY_NUMBERING = re.compile(
    r"^(?:(?:chapter|appendix|part|section) )?(?:[a-z]|[ivx]+|\d+)\b[\d.:]* ", re.I
)
_OPENING = re.compile(r".{3,}?[a-z)][.:?] ")
_MOST_TRIED = 20


class _Run(NamedTuple):
    """Some lines of a column, or the spot before one."""

    base: float
    column: int
    start: int
    end: int


def key(heading: str) -> str:
    """What is left of a heading whichever way it is numbered and set."""
    return re.sub(r"[\W_]", "", _ANY_NUMBERING.sub("", heading).lower())


def with_bookmarks(columns: list[list[Line]], page: Page) -> list[list[Line | Part]]:
    """A heading takes the place of the lines that spell it, or else the spot that it points at."""
    if not page.bookmarks:
        return [list(lines) for lines in columns]
    columns = columns or [[]]
    spots = sorted(
        _Run(line.base, column, at, at)
        for column, lines in enumerate(columns)
        for at, line in enumerate(lines)
    )
    spelled = _by_key(columns, spots)
    before: dict[tuple[int, int], list[Part]] = defaultdict(list)
    taken: set[Line] = set()
    for mark in page.bookmarks:
        runs = _near(spelled.get(key(mark.title) or " ", []), mark, _MOST_TRIED)
        if runs := [run for run in runs if columns[run.column][run.start] not in taken]:
            run = min(runs, key=lambda run: _distance(run, columns, mark))
        else:
            run = _spot(columns, _near(spots, mark, 0), mark)
        lines = columns[run.column][run.start : run.end]
        taken.update(lines)
        heading = Part("heading", lines, page.number, _numbered(mark, lines), level=mark.level)
        before[run.column, run.start].append(heading)
    return [
        [
            item
            for at in range(len(lines) + 1)
            for item in (*before.get((column, at), ()), *lines[at : at + 1])
            if item not in taken
        ]
        for column, lines in enumerate(columns)
    ]


def _by_key(columns: list[list[Line]], spots: list[_Run]) -> dict[str, list[_Run]]:
    """Every short run of lines that might be a heading."""
    spelled: dict[str, list[_Run]] = defaultdict(list)
    for spot in spots:
        texts = [line.text for line in columns[spot.column][spot.start : spot.start + MOST_LINES]]
        for count in range(1, len(texts) + 1):
            spelled[key(" ".join(texts[:count]))].append(spot._replace(end=spot.start + count))
        # A heading may open its paragraph's first line.
        if opening := _OPENING.match(texts[0][:LONGEST_HEADING]):
            spelled[key(opening[0])].append(spot)
    return spelled


def _near(runs: list[_Run], mark: Bookmark, above: int) -> list[_Run]:
    at = bisect_left(runs, mark.top, key=lambda run: run.base)
    return runs[max(0, at - above) : at + _MOST_TRIED]


def _distance(run: _Run, columns: list[list[Line]], mark: Bookmark) -> float:
    """Large type, and a run that takes in a line such as "Chapter 2", count as nearer."""
    size = columns[run.column][run.start].size
    return abs(run.base - mark.top) - 10 * size - 30 * (run.end - run.start)


def _spot(columns: list[list[Line]], below: list[_Run], mark: Bookmark) -> _Run:
    """Where the page words it otherwise, as with a formula, its first words may still agree."""
    for spot in below:
        text = columns[spot.column][spot.start].text
        if spot.base - mark.top < 60 and key(text)[:8] == key(mark.title)[:8]:
            return spot._replace(end=spot.start + (len(text) < len(mark.title) + 10))
    return below[0] if below else _Run(0, len(columns) - 1, len(columns[-1]), len(columns[-1]))


def _numbered(mark: Bookmark, lines: list[Line]) -> str:
    """An outline often lacks the number that the text refers to a section by."""
    number = NUMBERING.match(run_on(line.text for line in lines))
    title = mark.title.removesuffix(".")
    if number and not _ANY_NUMBERING.match(mark.title):
        return f"{number[0].strip()} {title}"[:LONGEST_HEADING]
    return title[:LONGEST_HEADING]
