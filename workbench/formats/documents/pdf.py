"""PDF files."""

import re
import threading
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from workbench.errors import InvalidInputError
from workbench.files import read_bytes
from workbench.formats.batch import Batch
from workbench.formats.documents.blocks import LONGEST_HEADING, Block, declared_title
from workbench.formats.documents.passages import passages
from workbench.formats.file import File, check_unpacked

# pdfium is not thread-safe, not even between documents. Its objects are closed under the lock too.
_PDFIUM = threading.Lock()
_OUTLINE_LEVELS = 8
_FEW_CHARACTERS = 25

_BREAK = "\ufffe"
"""Where pdfium has joined two lines at a hyphen."""
_MENDED: dict[int, str] = {
    **dict.fromkeys((*range(32), 65279, 65535), ""),
    **{code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)},
    0x02: _BREAK,
    0x09: " ",
    0xAD: _BREAK,
}


_MARGIN = 0.2
_MOST_LINES = 4
_GAP_IN_LINES = 1.6
_REPEATS = 3
_NUMBER = re.compile(r"\d{1,6}")
_PAGE_NUMBER = re.compile(r"\W*(?:page )?(?:\d+|[ivx]+)(?: ?(?:of|/) ?\d+)?\W*", re.IGNORECASE)
_ROMAN = re.compile(r"(?:^|(?<= ))[ivx]+$")

_Pattern = tuple[str, int | None]

_SENTENCE_ENDS = tuple('.!?:。！？”"')
_PARAGRAPH_GAP_IN_LINES = 1.4
_WORD = re.compile(r"\w+(?:-\w+)?")
_BROKEN_WORD = re.compile(rf"\b(\w++){_BREAK}(?=(\w+))")
_NUMBERING = re.compile(r"^(?:(?:chapter|appendix|part|section) )?(?:[a-z]|[ivx]+|\d+)\b[\d.:]* ")
# A line of a table of contents or an index.
_LEADER = re.compile(r"(?: ?\.){6,}+ ?")
_HEADING_LINES = 3


# What pdfium finds in a PDF: lines of text, the outline and the title.


class _Line(NamedTuple):
    """`top` and `height` are shares of the page's height, measured from its top."""

    text: str
    top: float
    height: float


class _Bookmark(NamedTuple):
    level: int
    title: str
    top: float


@dataclass
class _Page:
    lines: list[_Line]
    bookmarks: list[_Bookmark]
    is_picture: bool


def _read_pages(path: Path) -> tuple[list[_Page], str]:
    """The pages, and the title in the file's properties."""
    import pypdfium2 as pdfium

    data = read_bytes(path)
    with _PDFIUM:
        try:
            pdf = pdfium.PdfDocument(data)
        except pdfium.PdfiumError as error:
            if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
                raise InvalidInputError(
                    f"{path} is encrypted. Save a copy without a password, and ingest that."
                ) from None
            raise InvalidInputError(
                f"{path} is damaged, or is no PDF. Check that it opens in a viewer, and save it "
                "again."
            ) from None
        with closing(pdf):
            return list(_pages(path, pdf)), _title(pdf)


def _title(pdf: Any) -> str:
    try:
        return str(pdf.get_metadata_value("Title")).translate(_MENDED)
    except UnicodeError:
        return ""


def _pages(path: Path, pdf: Any) -> Iterator[_Page]:
    from pypdfium2 import raw

    outline, size = _outline(pdf), 0
    for number in range(len(pdf)):
        with closing(pdf[number]) as page, closing(page.get_textpage()) as text:
            _, bottom, _, top = page.get_bbox()
            height = (top - bottom) or 1
            lines = list(_lines(text, top, height))
            length = sum(len(line.text) for line in lines)
            check_unpacked(path, size := size + length)
            pictures = page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])
            is_picture = length < _FEW_CHARACTERS and next(pictures, None) is not None
            bookmarks = [
                _Bookmark(level, title, 0 if y is None else (top - y) / height)
                for level, title, y in outline.get(number, ())
            ]
        yield _Page(lines, bookmarks, is_picture)


def _lines(text: Any, top: float, height: float) -> Iterator[_Line]:
    from pypdfium2 import raw

    offset = 0  # In UTF-16 units, as pdfium counts.
    for line in re.findall(r"[^\r\n]+|[\r\n]+", text.get_text_range()):
        if words := " ".join(line.translate(_MENDED).split()):
            indent = len(line) - len(line.lstrip())
            index = raw.FPDFText_GetCharIndexFromTextIndex(text, offset + indent)
            _, low, _, high = text.get_charbox(max(index, 0), loose=True)
            yield _Line(words, (top - high) / height, (high - low) / height)
        offset += len(line.encode("utf-16-le")) // 2


def _outline(pdf: Any) -> dict[int, list[tuple[int, str, float | None]]]:
    """By page: each entry's level, title and height on the page."""
    from pypdfium2 import raw

    outline: dict[int, list[tuple[int, str, float | None]]] = {}
    for entry in pdf.get_toc(max_depth=_OUTLINE_LEVELS):
        target = entry.get_dest()
        if target and (number := target.get_index()) is not None:
            mode, view = target.get_view()
            y = view[1] if mode == raw.PDFDEST_VIEW_XYZ and len(view) > 1 and view[1] else None
            title = entry.get_title().translate(_MENDED).replace(_BREAK, "")
            outline.setdefault(number, []).append((entry.level + 1, title, y))
    return outline


# Running headers, footers and page numbers.


def _drop_running_lines(pages: list[_Page]) -> None:
    """A line in the margin that other pages repeat is kept once; a page number, never."""
    margins = [
        {line: _patterns(line, number) for line in _in_margins(page.lines)}
        for number, page in enumerate(pages)
    ]
    counts = Counter(p for margin in margins for p in set().union(*margin.values()))
    needed = max(2, min(_REPEATS, len(pages)))
    seen: set[_Pattern] = set()
    for page, margin in zip(pages, margins, strict=True):
        dropped = set()
        for line, patterns in margin.items():
            repeated = {pattern for pattern in patterns if counts[pattern] >= needed}
            is_number = _PAGE_NUMBER.fullmatch(line.text) and (repeated or line.text.islower())
            if is_number or repeated & seen:
                dropped.add(line)
            seen |= repeated
        page.lines = [line for line in page.lines if line not in dropped]


def _patterns(line: _Line, page: int) -> set[_Pattern]:
    """The line itself, and the line with one number read as rising with the pages."""
    text = line.text[:200]
    numbers = list(_NUMBER.finditer(text))
    rising = {(f"{text[: n.start()]}#{text[n.end() :]}", int(n[0]) - page) for n in numbers}
    return {(_ROMAN.sub("", line.text), None), *rising}


def _in_margins(lines: list[_Line]) -> Iterator[_Line]:
    """The outermost lines that a gap sets apart from the rest."""
    downwards = sorted(lines, key=lambda line: line.top)
    for inwards, edge in ((downwards, 0), (downwards[::-1], 1)):
        for count, (line, inner) in enumerate(pairwise(inwards[: _MOST_LINES + 1]), 1):
            if abs(line.top - edge) > _MARGIN:
                break
            if abs(inner.top - line.top) > _GAP_IN_LINES * line.height:
                yield from inwards[:count]
                break


def read_pdf(file: File) -> Batch:
    pages, in_properties = _read_pages(file.path)
    title = declared_title(in_properties)
    if _is_scanned(pages):
        raise InvalidInputError(
            f"{file.path} has no text layer: it is scanned, or blank. Add one with an OCR "
            "program, such as OCRmyPDF."
        )
    lines = (line.text.lower() for page in pages for line in page.lines)
    words = Counter(word for line in lines for word in _WORD.findall(line))
    _drop_running_lines(pages)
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


def _is_scanned(pages: list[_Page]) -> bool:
    """Whether it has no text, or only the same stamp on each picture."""
    if any(page.lines and not page.is_picture for page in pages):
        return False
    stamps = {re.sub(r"[\W\d]", "", "".join(line.text for line in page.lines)) for page in pages}
    return not any(stamps) or len(stamps) == 1 < len(pages)


def _blocks(page: _Page, number: int, title: str | None) -> Iterator[Block]:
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


def _line_keys(lines: list[_Line]) -> dict[str, list[tuple[int, int]]]:
    """Every short run of lines that might be a heading."""
    keys: dict[str, list[tuple[int, int]]] = {}
    for start in range(len(lines)):
        for end in range(start + 1, min(start + _HEADING_LINES, len(lines)) + 1):
            key = _key(" ".join(line.text for line in lines[start:end]))
            keys.setdefault(key, []).append((start, end))
    return keys


def _position(
    mark: _Bookmark, lines: list[_Line], keys: dict[str, list[tuple[int, int]]]
) -> tuple[int, int]:
    """The lines that spell the heading; failing that, the spot that the bookmark points at."""
    if runs := keys.get(_key(mark.title) or " "):
        return min(runs, key=lambda run: abs(lines[run[0]].top - mark.top))
    below = (i for i, line in enumerate(lines) if line.top + line.height >= mark.top)
    start = next(below, len(lines))
    return start, start


def _joined(lines: list[_Line]) -> str:
    parts = []
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        is_apart = following and following.top - line.top > _PARAGRAPH_GAP_IN_LINES * line.height
        ending = "\n\n" if is_apart and line.text.endswith(_SENTENCE_ENDS) else "\n"
        parts.append(_LEADER.sub(" … ", line.text) + ending)
    return "".join(parts).replace(f"{_BREAK}\n", _BREAK)


def _after(blocks: list[Block], block: Block) -> Block:
    """A page starts a passage, unless a sentence runs on to it. A split word moves back whole."""
    before = blocks[-1].text.rstrip()
    if block.level or before.endswith(_SENTENCE_ENDS) or not block.text[:1].islower():
        return replace(block, starts_passage=True)
    if before.endswith(("-", _BREAK)) and before[-2:-1].isalpha():
        rest, *others = block.text.split(maxsplit=1)
        blocks[-1] = replace(blocks[-1], text=f"{before[:-1]}{_BREAK}{rest}\n")
        return replace(block, text="".join(others))
    return block


def _mended(text: str, words: Counter[str]) -> str:
    """A hyphen at a line's end stays if the word has it elsewhere, or before a capital or digit."""

    def joined(match: re.Match[str]) -> str:
        left, right = match.groups()
        is_compound = words[f"{left}-{right}".lower()] > words[(left + right).lower()]
        is_one_word = left[-1].isalpha() and (right[0].islower() or (left + right).isupper())
        return left if is_one_word and not is_compound and not right[0].isdigit() else f"{left}-"

    return _BROKEN_WORD.sub(joined, text).replace(_BREAK, "-") if _BREAK in text else text


def _ranges(numbers: list[int]) -> str:
    runs = ([n for _, n in run] for _, run in groupby(enumerate(numbers), lambda p: p[1] - p[0]))
    return ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else f"{run[0]}" for run in runs)
