"""PDF files."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from workbench.errors import InvalidInputError
from workbench.ingest.batch import Batch
from workbench.ingest.documents.blocks import LONGEST_HEADING, Block, passages
from workbench.ingest.documents.pdf_margins import drop_running_lines
from workbench.ingest.documents.pdf_pages import BREAK, Bookmark, Line, Page, read_pages
from workbench.ingest.documents.titles import declared_title
from workbench.ingest.file import File

_SENTENCE_ENDS = tuple('.!?:。！？”"')
_PARAGRAPH_GAP_IN_LINES = 1.4
_WORD = re.compile(r"\w+(?:-\w+)?")
_BROKEN_WORD = re.compile(rf"\b(\w++){BREAK}(?=(\w+))")
_NUMBERING = re.compile(r"^(?:(?:chapter|appendix|part|section) )?(?:[a-z]|[ivx]+|\d+)\b[\d.:]* ")
# A line of a table of contents or an index.
_LEADER = re.compile(r"(?: ?\.){6,}+ ?")
_HEADING_LINES = 3


def read_pdf(file: File) -> Batch:
    pages, in_properties = read_pages(file.path)
    title = declared_title(in_properties)
    if _is_scanned(pages):
        raise InvalidInputError(
            f"{file.path} has no text layer: it is scanned, or blank. Add one with an OCR "
            "program, such as OCRmyPDF."
        )
    lines = (line.text.lower() for page in pages for line in page.lines)
    words = Counter(word for line in lines for word in _WORD.findall(line))
    drop_running_lines(pages)
    blocks: list[Block] = []
    for number, page in enumerate(pages, 1):
        for block in _blocks(page, number, title):
            blocks.append(_after(blocks, block) if blocks and blocks[-1].place < number else block)
    blocks = [replace(block, text=_mended(block.text, words)) for block in blocks]
    batch = Batch(nodes=passages(file, blocks, title, "page"))
    if scanned := [number for number, page in enumerate(pages, 1) if page.is_picture]:
        batch.notes.append(
            f"Scanned pages or pictures, without a text layer: {_ranges(scanned)}. To read them, "
            "add one with an OCR program."
        )
    return batch


def _is_scanned(pages: list[Page]) -> bool:
    """Whether it has no text, or only the same stamp on each picture."""
    if any(page.lines and not page.is_picture for page in pages):
        return False
    stamps = {re.sub(r"[\W\d]", "", "".join(line.text for line in page.lines)) for page in pages}
    return not any(stamps) or len(stamps) == 1 < len(pages)


def _blocks(page: Page, number: int, title: str | None) -> Iterator[Block]:
    keys = _line_keys(page.lines) if page.bookmarks else {}
    found = [(*_position(mark, page.lines, keys), mark) for mark in page.bookmarks]
    reached = 0
    for start, end, mark in sorted(found, key=lambda item: item[0]):
        if reached < start:
            yield Block(_joined(page.lines[reached:start]), number)
        written = _joined(page.lines[max(start, reached) : end]) or f"{mark.title}\n"
        level = mark.level + (title is not None and mark.title != title)
        yield Block(written, number).as_heading(level, mark.title[:LONGEST_HEADING])
        reached = max(reached, end)
    if reached < len(page.lines):
        yield Block(_joined(page.lines[reached:]), number)


def _key(heading: str) -> str:
    return re.sub(r"\W", "", _NUMBERING.sub("", heading.lower()))


def _line_keys(lines: list[Line]) -> dict[str, list[tuple[int, int]]]:
    """Every short run of lines that might be a heading."""
    keys: dict[str, list[tuple[int, int]]] = {}
    for start in range(len(lines)):
        for end in range(start + 1, min(start + _HEADING_LINES, len(lines)) + 1):
            key = _key(" ".join(line.text for line in lines[start:end]))
            keys.setdefault(key, []).append((start, end))
    return keys


def _position(
    mark: Bookmark, lines: list[Line], keys: dict[str, list[tuple[int, int]]]
) -> tuple[int, int]:
    """The lines that spell the heading; failing that, the spot that the bookmark points at."""
    if runs := keys.get(_key(mark.title) or " "):
        return min(runs, key=lambda run: abs(lines[run[0]].top - mark.top))
    below = (i for i, line in enumerate(lines) if line.top + line.height >= mark.top)
    start = next(below, len(lines))
    return start, start


def _joined(lines: list[Line]) -> str:
    parts = []
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        is_apart = following and following.top - line.top > _PARAGRAPH_GAP_IN_LINES * line.height
        ending = "\n\n" if is_apart and line.text.endswith(_SENTENCE_ENDS) else "\n"
        parts.append(_LEADER.sub(" … ", line.text) + ending)
    return "".join(parts).replace(f"{BREAK}\n", BREAK)


def _after(blocks: list[Block], block: Block) -> Block:
    """A page starts a passage, unless a sentence runs on to it. A split word moves back whole."""
    before = blocks[-1].text.rstrip()
    if block.level or before.endswith(_SENTENCE_ENDS) or not block.text[:1].islower():
        return replace(block, starts_passage=True)
    if before.endswith(("-", BREAK)) and before[-2:-1].isalpha():
        rest, *others = block.text.split(maxsplit=1)
        blocks[-1] = replace(blocks[-1], text=f"{before[:-1]}{BREAK}{rest}\n")
        return replace(block, text="".join(others))
    return block


def _mended(text: str, words: Counter[str]) -> str:
    """A hyphen at a line's end stays if the word has it elsewhere, or before a capital or digit."""

    def joined(match: re.Match[str]) -> str:
        left, right = match.groups()
        is_compound = words[f"{left}-{right}".lower()] > words[(left + right).lower()]
        is_one_word = left[-1].isalpha() and (right[0].islower() or (left + right).isupper())
        return left if is_one_word and not is_compound and not right[0].isdigit() else f"{left}-"

    return _BROKEN_WORD.sub(joined, text).replace(BREAK, "-") if BREAK in text else text


def _ranges(numbers: list[int]) -> str:
    runs = ([n for _, n in run] for _, run in groupby(enumerate(numbers), lambda p: p[1] - p[0]))
    return ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else f"{run[0]}" for run in runs)
