"""What pdfium finds in a PDF: lines of text, the outline and the title."""

import re
import threading
import unicodedata
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from workbench.errors import InvalidInputError
from workbench.ingest import limits
from workbench.ingest.textfile import read_bytes

# pdfium is not thread-safe, not even between documents. Its objects are closed under the lock too.
_PDFIUM = threading.Lock()
_OUTLINE_LEVELS = 8
_FEW_CHARACTERS = 25

BREAK = "\ufffe"
"""Where pdfium has joined two lines at a hyphen."""
_MENDED: dict[int, str] = {
    **dict.fromkeys((*range(32), 65279, 65535), ""),
    **{code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)},
    0x02: BREAK,
    0x09: " ",
    0xAD: BREAK,
}


class Line(NamedTuple):
    """`top` and `height` are shares of the page's height, measured from its top."""

    text: str
    top: float
    height: float


class Bookmark(NamedTuple):
    level: int
    title: str
    top: float


@dataclass
class Page:
    lines: list[Line]
    bookmarks: list[Bookmark]
    is_picture: bool


def read_pages(path: Path) -> tuple[list[Page], str]:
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


def _pages(path: Path, pdf: Any) -> Iterator[Page]:
    from pypdfium2 import raw

    outline, size = _outline(pdf), 0
    for number in range(len(pdf)):
        with closing(pdf[number]) as page, closing(page.get_textpage()) as text:
            _, bottom, _, top = page.get_bbox()
            height = (top - bottom) or 1
            lines = list(_lines(text, top, height))
            length = sum(len(line.text) for line in lines)
            limits.check_unpacked(path, size := size + length)
            pictures = page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])
            is_picture = length < _FEW_CHARACTERS and next(pictures, None) is not None
            bookmarks = [
                Bookmark(level, title, 0 if y is None else (top - y) / height)
                for level, title, y in outline.get(number, ())
            ]
        yield Page(lines, bookmarks, is_picture)


def _lines(text: Any, top: float, height: float) -> Iterator[Line]:
    from pypdfium2 import raw

    offset = 0  # In UTF-16 units, as pdfium counts.
    for line in re.findall(r"[^\r\n]+|[\r\n]+", text.get_text_range()):
        if words := " ".join(line.translate(_MENDED).split()):
            indent = len(line) - len(line.lstrip())
            index = raw.FPDFText_GetCharIndexFromTextIndex(text, offset + indent)
            _, low, _, high = text.get_charbox(max(index, 0), loose=True)
            yield Line(words, (top - high) / height, (high - low) / height)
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
            title = entry.get_title().translate(_MENDED).replace(BREAK, "")
            outline.setdefault(number, []).append((entry.level + 1, title, y))
    return outline
