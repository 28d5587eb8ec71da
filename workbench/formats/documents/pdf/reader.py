"""From a PDF's pages to its blocks."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise, takewhile

from workbench.errors import InvalidInputError
from workbench.formats.batch import Batch, Tally
from workbench.formats.documents.blocks import END_OF_ENTRY, Block, declared_title, fenced, terms_in
from workbench.formats.documents.grid import table
from workbench.formats.documents.passages import passages
from workbench.formats.documents.pdf.footnotes import bracket_marks, with_footnotes_in_place
from workbench.formats.documents.pdf.headings import find_headings
from workbench.formats.documents.pdf.layout import columns_of, without_margins
from workbench.formats.documents.pdf.lines import (
    CAPTION,
    LEADER,
    MARKER,
    Line,
    Part,
    Spelling,
    ends_sentence,
    lines_of,
    phrases_of,
)
from workbench.formats.documents.pdf.outline import NUMBERING, key, with_bookmarks
from workbench.formats.documents.pdf.pages import Page, read_pages
from workbench.formats.documents.pdf.paragraphs import (
    Typography,
    joined,
    parts_of,
)
from workbench.formats.documents.pdf.tables import with_tables
from workbench.formats.file import File
from workbench.graph.records import Name
from workbench.text.generic_words import is_generic
from workbench.text.words import key_of

_LONGEST_TERM = 60
_DEEPEST_ITEM = 6
_NAME = re.compile(r"[A-ZÀ-Þ][a-zß-ɏ]+")
_BETWEEN_AUTHORS = re.compile(r",? (?:and|&) |, | et al\.")
_SUBJECT = re.compile(r"([^\s:]+(?: [^\s:]+){0,2})(?::| [–—]) \S+ \S")
_SECTIONS_OF_PAPERS = ("abstract", "introduction", "methods", "results", "references")


def read_pdf(file: File) -> Batch:
    tally = Tally()
    pages, in_properties = read_pages(file.path, tally)
    if _is_scanned(pages):
        raise InvalidInputError(
            f"{file.path} has no text layer: it is scanned, or blank. Add one with an OCR "
            "program, such as OCRmyPDF."
        )
    if scanned := [page.number for page in pages if page.is_picture]:
        tally.remark(
            f"Scanned pages or pictures, without a text layer: {_ranges(scanned)}. To read them, "
            "add one with an OCR program."
        )
    blocks, title = _read(pages, declared_title(in_properties))
    return Batch(nodes=passages(file, blocks, title, "page"), notes=tally.notes())


def _is_scanned(pages: list[Page]) -> bool:
    """Whether it has no text, or only the same stamp on each picture."""
    if any((page.words or page.stamps) and not page.is_picture for page in pages):
        return False
    stamps = {re.sub(r"[\W\d]", "", "".join(word.text for word in page.words)) for page in pages}
    return not any(stamps) or len(stamps) == 1 < len(pages)


def _ranges(numbers: list[int]) -> str:
    runs = ([n for _, n in run] for _, run in groupby(enumerate(numbers), lambda p: p[1] - p[0]))
    return ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else f"{run[0]}" for run in runs)


def _read(pages: list[Page], declared: str | None) -> tuple[list[Block], str | None]:
    parts, typography = _parts(pages)
    cells = [cell.text for part in parts for row in part.rows for cell in row]
    spelling = Spelling([*(part.text for part in parts), *cells])
    for part in parts:
        part.text = spelling.mended(part.text)
        part.rows = [[replace(c, text=spelling.mended(c.text)) for c in row] for row in part.rows]
    _mark_terms(parts, typography.body.size)
    title, parts = find_headings(parts, typography.body, declared)
    blocks = _about_subject(list(_blocks(_without_echoes(parts, title or ""))), title or "")
    stamps: dict[str, int] = {}
    for page in pages:
        stamps |= {stamp: page.number for stamp in page.stamps if stamp not in stamps}
    if stamps:
        blocks.append(Block("", 0).as_heading(2, ""))
        blocks += [Block(f"{stamp}\n\n", number).as_aside() for stamp, number in stamps.items()]
    return blocks, title


def _without_echoes(parts: list[Part], title: str) -> list[Part]:
    """A running header that repeats a heading, or the authors' names, says nothing new."""
    said = {key(title), *(key(part.text) for part in parts if part.level)} - {""}
    front = takewhile(lambda part: not part.level, parts[:8])
    named = {word for p in front if p.kind == "text" for word in _NAME.findall(p.text[:200])}

    def is_echo(text: str) -> bool:
        authors = _BETWEEN_AUTHORS.split(text)
        return key(text) in said or (len(authors) > 1 and named.issuperset(filter(None, authors)))

    return [part for part in parts if part.kind != "margin" or not is_echo(part.text)]


def _about_subject(blocks: list[Block], title: str) -> list[Block]:
    """The opening of a paper that is titled "Name: what it is" is about Name."""
    subject = _SUBJECT.match(title)
    is_paper = any(key(block.heading) in _SECTIONS_OF_PAPERS for block in blocks if block.level)
    if subject and is_paper and not NUMBERING.match(title) and not is_generic(key_of(subject[1])):
        for at, block in enumerate(blocks):
            if not (block.level or block.role) and block.text.rstrip().endswith("."):
                blocks[at] = block.declaring([Name(subject[1], role="term")])
                break
    return blocks


def _parts(pages: list[Page]) -> tuple[list[Part], Typography]:
    sizes = Counter(
        word.size for page in pages for word in page.words if not word.font.is_monospaced
    )
    size = max(sizes, key=sizes.__getitem__, default=10)
    margins = list(without_margins(pages, [phrases_of(page.words) for page in pages], size))
    laid_out = [
        [[line.write() for line in lines_of(column)] for column in columns_of(kept.body, page)]
        for page, kept in zip(pages, margins, strict=True)
    ]
    typography = Typography.of(lines for columns in laid_out for lines in columns)
    parts: list[Part] = []
    for page, kept, columns in zip(pages, margins, laid_out, strict=True):
        bracket_marks(columns, typography.body.size, page.height)
        parts += [Part("margin", [line], page.number, line.text) for line in kept.header]
        for column in with_bookmarks(columns, page):
            items: list[Line | Part] = []
            for _, run in groupby(column, type):
                alike = list(run)
                lines = [item for item in alike if isinstance(item, Line)]
                items += with_tables(lines, page) if lines else alike
            parts += parts_of(items, page, typography)
        parts += [Part("margin", [line], page.number, line.text) for line in kept.footer]
    return with_footnotes_in_place(joined(parts)), typography


def _mark_terms(parts: list[Part], size: float) -> None:
    """A short line with its description set in under it."""
    for part, following in pairwise(parts):
        if part.kind not in ("text", "code") or following.kind != "text" or part.lines[2:]:
            continue
        line, below = part.lines[0], following.lines
        is_set_off = line.style().is_bold or line.code_share() > 0.4 or line.text.startswith("-")
        is_plain = not part.lines[1:] and len(line.words) <= 4 and bool(below[1:])
        inset = min(each.left for each in below[:2]) - line.left
        if (
            (is_set_off or is_plain)
            and line.size < 1.12 * size
            and line.size < inset < 8 * line.size
            and 0 < below[0].base - part.lines[-1].base < 1.9 * line.size
            and not following.opens_column
            and not (ends_sentence(part.text) and not (is_set_off and part.text.endswith(":")))
            and not MARKER.match(part.text)
            and not MARKER.match(following.text)
            and not part.text[0].isdigit()
        ):
            part.kind = "term"


def _blocks(parts: list[Part]) -> Iterator[Block]:
    captions = _captions(parts)
    used = set(captions.values())
    entries: list[float] = []
    items: list[float] = []
    reached = 0
    for part in parts:
        # The dots of a plot are drawn as bullets.
        if part in used or (part.kind == "text" and not part.text.strip("•●○■ \n")):
            continue
        is_float = part.kind in ("margin", "footnote")
        while entries and not is_float and (part.level or part.indent < entries[-1] + 2):
            entries.pop()
            yield END_OF_ENTRY
        if part.kind == "text" and MARKER.match(part.text):
            items = [*(indent for indent in items if indent < part.indent - 6), part.indent]
        elif not is_float:
            items = [indent for indent in items if indent < part.indent - 2 and not part.level]
        if part.kind == "table":
            blocks = _table(part, captions[part].text if part in captions else "")
        else:
            blocks = [_block(part, min(len(items) - 1, _DEEPEST_ITEM))]
        # Pages may have nothing to do with each other, so one starts a passage if nothing runs on.
        if part.page > reached and not entries:
            blocks[0] = replace(blocks[0], starts_passage=True)
        if part.kind == "term" and not part.is_aside:
            entries.append(part.indent)
        reached = max(reached, part.page, part.last_page)
        yield from (each.as_aside() if part.is_aside else each for each in blocks)


def _block(part: Part, depth: int) -> Block:
    """`depth` is that of a list's item."""
    block = Block(f"{part.text}\n\n", part.page, part.last_page)
    if part.kind == "heading":
        return block.as_heading(part.level + 1, part.text)
    if part.kind == "code":
        return replace(block, text=fenced(part.text))
    if part.kind == "term" and not part.is_aside:
        return replace(block, text=f"{part.text}\n").as_entry(*terms_in(part.text))
    if part.kind == "text" and (marker := MARKER.match(part.text)):
        text = f"- {block.text[marker.end() :]}" if marker["bullet"] else block.text
        return replace(block, text="  " * depth + text)
    return block


def _captions(parts: list[Part]) -> dict[Part, Part]:
    """For each table, the nearer of the captions above and below it."""
    captions: dict[Part, Part] = {}
    taken = None
    for at, part in enumerate(parts):
        beside = [
            (abs(other.lines[-side].base - part.lines[side - 1].base), side, other)
            for side, others in ((1, parts[max(at - 1, 0) : at]), (0, parts[at + 1 : at + 2]))
            for other in others
            if part.kind == "table" and other.kind == "caption" and other is not taken
            if (match := CAPTION.match(other.text)) and match["table"]
        ]
        if beside:
            taken = captions[part] = min(beside)[2]
    return captions


def _table(part: Part, caption: str) -> list[Block]:
    rows = [[cell.text for cell in row] for row in part.rows]
    if part.is_aside or len(rows) == 1:
        texts = [caption, *(LEADER.sub(" … ", " ".join(filter(None, row))) for row in rows)]
        return [Block("\n".join(filter(None, texts)) + "\n\n", part.page, part.last_page)]
    is_pairs = all(len(row) == 2 and 0 < len(row[0]) <= _LONGEST_TERM for row in rows)
    is_headless = not part.rows[0][0].is_header and (
        rows[0][0].endswith(":") or len(rows[0][-1].split()) > 2
    )
    if caption or not (is_pairs and is_headless):
        return table(part.rows, caption)
    # Terms with their descriptions beside them.
    entries = (
        Block(f"{term.text.rstrip(':')}: {said.text}\n", term.place).as_entry(*terms_in(term.text))
        for term, said in part.rows
    )
    return [block for entry in entries for block in (entry, END_OF_ENTRY)]
