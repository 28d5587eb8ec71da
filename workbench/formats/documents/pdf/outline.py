"""Where on a page the headings of the outline stand."""

import re
from collections import defaultdict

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


def key(heading: str) -> str:
    """What is left of a heading whichever way it is numbered and set."""
    return re.sub(r"[\W_]", "", _ANY_NUMBERING.sub("", heading).lower())


def with_bookmarks(columns: list[list[Line]], page: Page) -> list[list[Line | Part]]:
    """A heading takes the place of the lines that spell it, or else the spot that it points at."""
    spelled: dict[str, list[tuple[int, int, int]]] = defaultdict(list)
    for column, lines in enumerate(columns if page.bookmarks else ()):
        for start, line in enumerate(lines):
            for end in range(start + 1, min(start + MOST_LINES, len(lines)) + 1):
                text = " ".join(each.text for each in lines[start:end])
                spelled[key(text)].append((column, start, end))
            # A heading may open its paragraph's first line.
            opening = re.match(r".{3,}?[a-z)][.:?] ", line.text[:LONGEST_HEADING])
            spelled[key(opening[0]) if opening else ""].append((column, start, start))
    columns = columns or [[]]
    before: dict[tuple[int, int], list[Part]] = defaultdict(list)
    taken: set[Line] = set()
    reached = (0, 0)
    for mark in page.bookmarks:
        runs = [
            r for r in spelled.get(key(mark.title) or " ", ()) if columns[r[0]][r[1]] not in taken
        ]
        column, start, end = _nearest(runs, columns, mark) or _spot(columns, mark, reached)
        lines, reached = columns[column][start:end], (column, end)
        taken.update(lines)
        shown = run_on(line.text for line in lines)
        number = (
            NUMBERING.match(shown)
            if not _ANY_NUMBERING.match(mark.title) or key(shown) != key(mark.title)
            else None
        )
        text = f"{number[0].strip() if number else ''} {mark.title}".strip()[:LONGEST_HEADING]
        before[column, start].append(Part("heading", lines, page.number, text, level=mark.level))
    return [
        [
            item
            for at in range(len(lines) + 1)
            for item in (*before.get((column, at), ()), *lines[at : at + 1])
            if item not in taken
        ]
        for column, lines in enumerate(columns)
    ]


def _nearest(
    runs: list[tuple[int, int, int]], columns: list[list[Line]], mark: Bookmark
) -> tuple[int, int, int] | None:
    def distance(run: tuple[int, int, int]) -> float:
        line = columns[run[0]][run[1]]
        return abs(line.base - mark.top) - 10 * line.size - 30 * (run[2] - run[1])

    return min(runs, key=distance, default=None)


def _spot(
    columns: list[list[Line]], mark: Bookmark, reached: tuple[int, int]
) -> tuple[int, int, int]:
    """Where the page words it otherwise, as with a formula, its first words may still agree."""
    below = [
        (
            key(line.text)[:8] != key(mark.title)[:8] or line.base - mark.top > 60,
            line.base,
            column,
            at,
        )
        for column, lines in enumerate(columns)
        for at, line in enumerate(lines)
        if line.base >= mark.top and (column, at) >= reached
    ]
    is_other, _, column, at = min(below, default=(True, 0, len(columns) - 1, len(columns[-1])))
    is_same = not is_other and len(columns[column][at].text) < len(mark.title) + 10
    return column, at, at + is_same
