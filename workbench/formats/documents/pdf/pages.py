"""What pdfium finds in a PDF: words with their fonts and places, ruled lines, and the outline.

Places are in points from the top left of a page that is turned so that its text is upright.
"""

import ctypes
import math
import re
import threading
import unicodedata
from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from workbench.errors import InvalidInputError
from workbench.files import read_bytes
from workbench.formats.batch import Tally
from workbench.formats.documents.pdf.drawings import Box, Drawings, Rule, area, turned
from workbench.formats.file import check_unpacked

# pdfium is not thread-safe, not even between documents. Its objects are closed under the lock too.
_PDFIUM = threading.Lock()
_OUTLINE_LEVELS = 8
# In characters: a page number, a scanner's stamp, and a table that is set sideways.
_NUMBER, _STAMP, _SIDEWAYS_PAGE = 25, 120, 300
_SLANTED = 4
_MOST_MARKS = 20
_LONGEST_LINE = 40
_LEFT_OUT = "Hidden or struck words, left out"

_WORD = re.compile(r"[\S\x0b\x0c\x1c-\x1f]+")
_SMALL_LETTERS = re.compile(r"(?=.*[a-z])[^\dA-Z\x80-\U0010ffff]{3,80}")
_UNNAMED = re.compile(r"[\0\x01\x03-\x1f]")
# Where TeX's bitmap fonts, which name no glyph, keep them.
_TEX_LIGATURES = {11: "ff", 12: "fi", 14: "ffi", 27: "ff", 28: "fi", 29: "fl", 30: "ffi", 31: "ffl"}
_MENDED: dict[int, str] = {
    **dict.fromkeys((*range(32), 0xFEFF, 0xFFFF), ""),
    **{code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)},
    # pdfium gives a hyphen at a line's end as one of the first two.
    **dict.fromkeys((0x02, 0xFFFE, 0xAD, 0x2010), "-"),
    # The bullets of Symbol and Wingdings.
    **dict.fromkeys((0xF0B7, 0xF0A7, 0xF0D8, 0xF0FC, 0xF076), "•"),
}
# TeX's first fonts draw an accent, and then its letter under it.
ACCENTS = dict(
    zip("¨´ˆ˜ˇ¸˚˘˝", "\u0308\u0301\u0302\u0303\u030c\u0327\u030a\u0306\u030b", strict=True)
)
_BOLD = re.compile(
    r"(?i:bold|black|heavy|demi|^cmbx|-medi(?!um))|BX|^CMB\d|[a-z]TBI?$|[-.]BI?$|-Bd"
)
_ITALIC = re.compile(r"(?i:ital|obli|slant)|(TI|SL|SSI)\d|[a-z]TB?I$|[-.]B?I$|It$")
_MONOSPACED = re.compile(r"(?i:mono(?!type)|courier|consol|menlo|typewriter|NimbusMon)|[A-Z]TT\d")


@dataclass(slots=True, eq=False)
class Font:
    name: str
    is_bold: bool
    is_italic: bool
    is_monospaced: bool
    is_in_figure: bool = False


@dataclass(slots=True, eq=False)
class Word:
    """Or the part of one that has one font and baseline. `order` is its place in the file."""

    text: str
    left: float
    right: float
    base: float
    size: float
    font: Font
    order: int
    follows_space: bool


class Bookmark(NamedTuple):
    level: int
    title: str
    top: float


@dataclass
class Page:
    """`stamps` are what is written in another direction than the text."""

    number: int
    height: float
    words: list[Word]
    across: list[Rule]
    down: list[Rule]
    bookmarks: list[Bookmark] = field(default_factory=list)
    stamps: list[str] = field(default_factory=list)
    is_picture: bool = False


_Outline = dict[int, list[tuple[int, str, float | None]]]


def read_pages(path: Path, tally: Tally) -> tuple[list[Page], str]:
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
            pages: list[Page] = []
            fonts: dict[str, Font] = {}
            outline, size = _outline(pdf), 0
            for index in range(len(pdf)):
                try:
                    with closing(pdf[index]) as page, closing(page.get_textpage()) as text:
                        check_unpacked(path, size := size + text.count_chars())
                        drawings = Drawings(page)
                        glyphs = _Glyphs(text, fonts, drawings.labels, tally)
                        pages += _read(page.get_bbox(), glyphs, drawings, index + 1, outline, tally)
                except pdfium.PdfiumError:
                    tally.add("Damaged pages, left out", index + 1)
            _find_monospaced(pages)
            return pages, _title(pdf)


def _title(pdf: Any) -> str:
    try:
        return _mended(" ".join(pdf.get_metadata_value("Title").split()))
    except UnicodeError:
        return ""


def _mended(text: str) -> str:
    if text.isprintable() and text.isascii():
        return text
    return text.translate(_MENDED).encode("utf-16", "surrogatepass").decode("utf-16", "ignore")


def _outline(pdf: Any) -> _Outline:
    """By page: each entry's level, title and height on the page."""
    from pypdfium2 import raw

    outline: _Outline = {}
    for entry in pdf.get_toc(max_depth=_OUTLINE_LEVELS):
        target = entry.get_dest()
        if target and (index := target.get_index()) is not None:
            mode, view = target.get_view()
            y = view[1] if mode == raw.PDFDEST_VIEW_XYZ and len(view) > 1 and view[1] else None
            title = _mended(" ".join(entry.get_title().split()))
            outline.setdefault(index + 1, []).append((entry.level + 1, title, y))
    return outline


def _read(
    box: Box, glyphs: "_Glyphs", drawings: Drawings, number: int, outline: _Outline, tally: Tally
) -> Iterator[Page]:
    """One page for each direction in which much is written."""
    pictures = drawings.pictures
    directions: dict[int, list[Word]] = defaultdict(list)
    for word, turns, is_invisible in glyphs.words():
        # Over a picture, invisible text is what an OCR program has read.
        if is_invisible and not pictures:
            tally.add(_LEFT_OUT, word.text)
        else:
            directions[turns].append(word)
    lengths = {turns: sum(len(w.text) for w in words) for turns, words in directions.items()}
    main = max(range(4), key=lambda turns: lengths.get(turns, 0))
    others = [t for t in range(4) if t != main and lengths.get(t, 0) > _SIDEWAYS_PAGE]
    for turns in (main, *others):
        _, top, _, bottom = turned(box, turns)
        read = Page(number, bottom - top, directions.pop(turns, []), *drawings.rules(turns, top))
        for word in read.words:
            word.base -= top
        _apply_rules(read, tally)
        if turns == main:
            read.bookmarks = [
                Bookmark(level, title, 0 if y is None or turns else -y - top)
                for level, title, y in outline.get(number, ())
            ]
            read.stamps = [
                "".join(" " * word.follows_space + word.text for word in words).strip()
                for way, words in directions.items()
                if way not in others
            ]
            is_covered = sum(pictures) > area(box) / 2
            most = _STAMP if is_covered else _NUMBER
            read.is_picture = bool(pictures) and lengths.get(main, 0) < most
        yield read


def _apply_rules(page: Page, tally: Tally) -> None:
    """A rule may strike words out. And TeX draws an underscore as one."""
    heights = [rule.at for rule in page.across]
    struck: set[Word] = set()
    for base, found in groupby(page.words if heights else (), lambda word: word.base):
        words = list(found)
        em = words[0].size
        near = page.across[bisect_left(heights, base - 0.45 * em) : bisect_left(heights, base + 1)]
        for rule in near[:_MOST_MARKS]:
            if rule.at < base - 0.15 * em:
                under = [w for w in words if rule.start < (w.left + w.right) / 2 < rule.end]
                ends = [(under[0].left, rule.start), (under[-1].right, rule.end)] if under else []
                if under and sum(abs(a - b) for a, b in ends) < 0.7 * em:
                    struck.update(word for word in under if not word.font.is_in_figure)
            elif rule.end - rule.start < 0.7 * em:
                for word, following in zip(words, [*words[1:], None], strict=True):
                    if abs(rule.start - word.right) < 0.2 * em:
                        word.text, word.right = f"{word.text}_", rule.end
                        if following and following.left - rule.end < 0.15 * em:
                            following.follows_space = False
    for word in filter(struck.__contains__, page.words):
        tally.add(_LEFT_OUT, word.text)
    page.words = [word for word in page.words if word not in struck]


class _Style(NamedTuple):
    font: Font
    size: float
    turns: int
    base: float
    is_invisible: bool


class _Glyphs:
    """A page's text. Each call of pdfium is slow, so it is asked about the ends of words only."""

    def __init__(self, text: Any, fonts: dict[str, Font], labels: set[bytes], tally: Tally) -> None:
        from pypdfium2 import raw

        self._raw, self._page, self._fonts = raw, text.raw, fonts
        self._labels, self._tally = labels, tally
        self._text: str = text.get_text_range(errors="surrogatepass")
        if len(self._text) != (count := text.count_chars()):
            codes = (raw.FPDFText_GetUnicode(text.raw, at) for at in range(count))
            self._text = "".join(chr(min(code, 0x10FFFF)) for code in codes)
        self._styles: dict[bytes, _Style] = {}
        self._font_at: dict[bytes, Font] = {}

    def words(self) -> Iterator[tuple[Word, int, bool]]:
        """Each with its quarter turns, and whether it cannot be seen."""
        box, get_box = self._raw.FS_RECTF(), self._raw.FPDFText_GetLooseCharBox
        recent: deque[Word] = deque(maxlen=_LONGEST_LINE)
        for start, end, style in self._runs():
            if not (text := self._spelled(self._text[start:end], style.font)):
                continue
            get_box(self._page, start, box)
            x0, y0, x1, y1 = box.left, box.bottom, box.right, box.top
            if end - start > 1:
                get_box(self._page, end - 1, box)
                x0, x1 = min(x0, box.left), max(x1, box.right)
                y0, y1 = min(y0, box.bottom), max(y1, box.top)
            left, _, right, _ = turned((x0, y0, x1, y1), style.turns)
            if math.isfinite(left + right + style.base + style.size):
                is_spaced = self._text[start - 1 : start].isspace()
                word = Word(text, left, right, style.base, style.size, style.font, start, is_spaced)
                if not (text in ACCENTS and any(self._takes(word, each) for each in recent)):
                    recent.append(word)
                    yield word, style.turns, style.is_invisible

    def _takes(self, accent: Word, word: Word) -> bool:
        """pdfium may give an accent after the word that it stands over. Puts it on its letter."""
        middle, box = (accent.left + accent.right) / 2, self._raw.FS_RECTF()
        is_over = word.left < middle < word.right and abs(word.base - accent.base) < word.size / 2
        for at, letter in enumerate(word.text[:_LONGEST_LINE]) if is_over else ():
            self._raw.FPDFText_GetLooseCharBox(self._page, word.order + at, box)
            both = unicodedata.normalize("NFC", letter.replace("ı", "i") + ACCENTS[accent.text])
            if box.left < middle < box.right and len(both) == 1:
                word.text = word.text[:at] + both + word.text[at + 1 :]
                return True
        return False

    def _spelled(self, text: str, font: Font) -> str:
        if text.isprintable():
            return text if text.isascii() else _mended(text)
        if not font.name and any(map(str.isalpha, text)):
            text = text.translate(_TEX_LIGATURES)
        unnamed = len(_UNNAMED.findall(text))
        self._tally.add("Symbols that the file does not name, left out", count=unnamed)
        return _mended(text)

    def _runs(self) -> Iterator[tuple[int, int, _Style]]:
        """pdfium runs a word that ends a line with a hyphen into the next, and 10⁶ into 106."""
        for match in _WORD.finditer(self._text):
            start, end = match.span()
            first = self._style(start)
            if end - start == 1 or first is self._style(end - 1):
                yield start, end, first
                continue
            for style, run in groupby(range(start, end), self._style):
                length = len(list(run))
                yield start, start + length, style
                start += length

    def _style(self, at: int) -> _Style:
        raw = self._raw
        drawn = raw.FPDFText_GetTextObject(self._page, at)
        if style := self._styles.get(address := bytes(drawn)):
            return style
        matrix, x, y = raw.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
        raw.FPDFText_GetMatrix(self._page, at, matrix)
        raw.FPDFText_GetCharOrigin(self._page, at, x, y)
        size = raw.FPDFText_GetFontSize(self._page, at)
        angle = math.atan2(matrix.b * size, matrix.a * size) / (math.pi / 2)
        turns = round(angle) % 4 if abs(angle - (angle + 0.5) // 1) < 0.1 else _SLANTED
        area = abs(matrix.a * matrix.d - matrix.b * matrix.c)
        size = abs(size) * area / (math.hypot(matrix.a, matrix.b) or 1)
        font = self._font(raw.FPDFTextObj_GetFont(drawn))
        if not font.name and size < 2:
            # A bitmap font has a scale of its own.
            box = raw.FS_RECTF()
            raw.FPDFText_GetLooseCharBox(self._page, at, box)
            size = size * 83 if size < 0.2 else max(size, box.top - box.bottom)
        if address in self._labels:
            font = replace(font, is_in_figure=True)
        base = turned((x.value, y.value, x.value, y.value), turns)[1]
        is_invisible = raw.FPDFTextObj_GetTextRenderMode(drawn) == raw.FPDF_TEXTRENDERMODE_INVISIBLE
        style = _Style(font, max(round(size, 1), 1), turns, round(base, 1), is_invisible)
        self._styles[address] = style
        return style

    def _font(self, handle: Any) -> Font:
        if (address := bytes(handle)) not in self._font_at:
            buffer = ctypes.create_string_buffer(200)
            self._raw.FPDFFont_GetBaseFontName(handle, buffer, len(buffer))
            name = buffer.value.decode("latin-1").rpartition("+")[2]
            kinds = (bool(kind.search(name)) for kind in (_BOLD, _ITALIC, _MONOSPACED))
            self._font_at[address] = self._fonts.setdefault(name, Font(name, *kinds))
        return self._font_at[address]


def _find_monospaced(pages: list[Page]) -> None:
    """Few fonts declare it, so it is measured. In a typescript it does not mean code."""
    pitches: dict[Font, dict[str, float]] = defaultdict(dict)
    words = [word for page in pages for word in page.words]
    for word in words:
        # Digits are of one width in any font.
        if _SMALL_LETTERS.fullmatch(word.text):
            pitches[word.font][word.text] = (word.right - word.left) / len(word.text) / word.size
    for font, found in pitches.items():
        if len(found) >= 8:
            ordered = sorted(found.values())
            font.is_monospaced |= ordered[-len(found) // 8] < 1.03 * ordered[len(found) // 8]
    if sum(word.font.is_monospaced for word in words) > 0.97 * len(words):
        for word in words:
            word.font.is_monospaced = False
