"""Words as lines of text, and lines as running text."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import Literal, NamedTuple

from workbench.formats.documents.blocks import subscript, superscript
from workbench.formats.documents.grid import Cell
from workbench.formats.documents.pdf.pages import ACCENTS, Font, Word

# Distances are in ems, the size of the font.
WIDE_GAP = 0.8
_SPACE = 0.15

BREAK = "\ufffe"
"""Stands for a hyphen at a line's end, until the whole document can tell what it was."""
SOFT_HYPHEN = "\xad"

MARKER = re.compile(
    r"(?:(?P<bullet>[•◦▪▫■□●○‣⁃∙▶►▸➢✓\ue000-\uf8ff] ?|[-–—*∗·] )"
    r"|(?:\(?(?:\d{1,3}|[a-zA-Z]|[ivx]{1,5})[.)]|(?:\d{1,2}|[A-Z])(?:\.\d{1,2})+\.?|\[\w{1,8}\]) )"
)
CAPTION = re.compile(
    r"(?i:(?P<table>tab(?:le|elle|leau|la|\.)|表)|fig(?:ure|ura|\.)|abb(?:ildung|\.)|listing|图) ?"
    r"(?:[A-Z]?\.?\d+(?:[.-]\d+)*|[IVX]+)(?:[.:](?: |$)| [–—|-] | (?=[A-Z(])|$)"
)
LEADER = re.compile(r"(?: ?[.·]){5,}+ ?")
_SENTENCE_END = re.compile(r"[.!?:。！？][)”\"’']?(?: ?\[\w+\]|[⁰¹²³⁴-⁹]+)?$")
_UNSPACED = re.compile(r"[\u2e80-\u9fff\uff00-\uffef]")
_RIGHT_TO_LEFT = re.compile(r"[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_ACCENTED = re.compile(rf"(?<!\d)([{''.join(ACCENTS)}])([A-Za-zı])")

_FRACTION = re.compile(r"(?<!\S)([⁰¹²³⁴-⁹]+)([₀-₉]+)(?![A-Z])")
_ADDRESS = re.compile(r"(?:https?:|www\.)\S*$")

_VOCABULARY = re.compile(rf"[\w{BREAK}]+(?:-[\w{BREAK}]+)*")
_BROKEN_WORD = re.compile(rf"\b(\w++){BREAK}(?=(\w+))")
_ENDING = re.compile(r"(?:a?tion|sion|ing|ment|ture|it(?:y|ie)|[ae]nce|ness|ous|t?ive|[ai]ble)s?")


# A label is text within a figure.
Kind = Literal["text", "code", "table", "term", "caption", "label", "footnote", "margin", "heading"]


class Style(NamedTuple):
    size: float
    is_bold: bool
    is_italic: bool
    font: str


class Line:
    """Words on one baseline, from left to right, with those that are raised or lowered from it."""

    __slots__ = ("_style", "base", "has_mark", "left", "order", "right", "size", "text", "words")

    def __init__(self, words: list[Word]) -> None:
        self.words, self.text, self.has_mark = words, "", False
        self.left, self.right = words[0].left, max(word.right for word in words)
        self.order = words[0].order
        self._style: Style | None = None
        main = max(words, key=lambda word: len(word.text) * word.size**4)
        self.base, self.size = main.base, main.size

    def write(self) -> "Line":
        self.text = _text_of(self)
        return self

    def style(self) -> Style:
        """Code and symbols in a heading are seldom bold, so they have no say."""
        if not self._style:
            words = [w for w in self.words if not w.font.is_monospaced and w.text[:2].isalpha()]
            counts: dict[tuple[float, Font], int] = defaultdict(int)
            for word in words or self.words:
                counts[word.size, word.font] += len(word.text)
            size, font = max(counts, key=counts.__getitem__)
            bold = sum(count for (_, each), count in counts.items() if each.is_bold)
            self._style = Style(size, bold > 0.8 * sum(counts.values()), font.is_italic, font.name)
        return self._style

    def code_share(self) -> float:
        code = sum(len(word.text) for word in self.words if word.font.is_monospaced)
        if not code or _UNSPACED.match(self.text):
            return 0
        return code / sum(len(word.text) for word in self.words)


@dataclass(eq=False)
class Part:
    """A paragraph, or whatever else takes up some lines. `indent` is from its column's edge."""

    kind: Kind
    lines: list[Line]
    page: int
    text: str = ""
    last_page: int = 0
    indent: float = 0
    opens_column: bool = False
    fills_last_line: bool = False
    is_aside: bool = False
    is_run_in: bool = False
    level: int = 0
    rows: list[list[Cell]] = field(default_factory=list)


def phrases_of(words: list[Word]) -> list[Line]:
    """Stretches of a line with no wide gap, which lie in one column whatever the layout."""
    runs: list[list[Word]] = []
    for word in words:
        if runs and _adjoins(runs[-1][-1], word):
            runs[-1].append(word)
        else:
            runs.append([word])
    # The file may store the words of a line in any order.
    merged: list[list[Word]] = []
    for run in sorted(runs, key=lambda run: (round(run[0].base), run[0].left)):
        if merged and _adjoins(merged[-1][-1], run[0]):
            merged[-1] += run
        else:
            merged.append(run)
    return [Line(run) for run in merged]


def _adjoins(before: Word, word: Word) -> bool:
    em = max(before.size, word.size)
    return (
        abs(word.base - before.base) < 0.7 * em
        and before.left - 0.1 * em <= word.left < before.right + WIDE_GAP * em
    )


def lines_of(phrases: Iterable[Line]) -> list[Line]:
    """From the top down."""
    rows: list[list[Line]] = []
    main = None
    for phrase in sorted(phrases, key=lambda phrase: phrase.base):
        if main and phrase.base - main.base < 0.45 * min(
            max(main.size, phrase.size), 1.5 * min(main.size, phrase.size)
        ):
            rows[-1].append(phrase)
            main = phrase if phrase.size > main.size else main
        else:
            rows.append([main := phrase])
    return [
        Line([w for p in sorted(row, key=lambda p: p.left) for w in p.words]) if row[1:] else row[0]
        for row in rows
    ]


def apart(words: Sequence[Word], gap: float = WIDE_GAP) -> list[list[Word]]:
    """Split where they are more than so many ems apart."""
    groups = [[words[0]]]
    for before, word in pairwise(words):
        if word.left - before.right > gap * max(word.size, before.size):
            groups.append([])
        groups[-1].append(word)
    return groups


def shift_of(word: Word, line: Line) -> int:
    """1 for a superscript, -1 for a subscript."""
    if word.base == line.base:
        return 0
    rise = (line.base - word.base) / line.size
    if word.size > 0.92 * line.size:
        return int(rise > 0.25 and word.text.lstrip("-−+").isdigit())
    return 1 if rise > 0.15 else -1 if rise < -0.08 else 0


def written(words: list[Word]) -> str:
    return _text_of(Line(words))


def _text_of(line: Line) -> str:
    words = line.words
    if _RIGHT_TO_LEFT.search("".join(word.text for word in words)):
        ordered = sorted(words, key=lambda word: word.order)
        return "".join(" " * word.follows_space + word.text for word in ordered).strip()
    before = words[0]
    texts: list[str] = []
    for shift, run in groupby(words, lambda word: shift_of(word, line)):
        parts = []
        for word in run:
            gap = (word.left - before.right) / line.size
            # pdfium also puts a space wherever the baseline moves.
            is_spaced = word.follows_space and word.base == before.base and gap > -0.3
            is_spaced |= (
                word.size == before.size
                and abs(word.base - before.base) > word.size / 2
                and not shift
                and not shift_of(before, line)
            )
            is_glued = not word.follows_space and word.order == before.order + len(before.text)
            parts.append(" " * (is_spaced or gap > (2 if is_glued else 1) * _SPACE) + word.text)
            before = word
        text = "".join(parts)
        # The A and the E of the LaTeX logo are tucked into their neighbours.
        is_plain = not shift or (text == "A" and texts[-1:] and texts[-1].endswith("L"))
        texts.append(text if is_plain else superscript(text) if shift > 0 else subscript(text))
    text = "".join(texts).strip()
    if text.isascii():
        return text
    text = _FRACTION.sub(lambda m: unicodedata.normalize("NFKC", f"{m[1]}/{m[2]}"), text)
    return _ACCENTED.sub(_with_accent, text)


def _with_accent(match: re.Match[str]) -> str:
    letter = unicodedata.normalize("NFC", match[2].replace("ı", "i") + ACCENTS[match[1]])
    return letter if len(letter) == 1 else match[0]


def ends_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(text[-20:]))


def run_on(texts: Iterable[str]) -> str:
    """Lines that were wrapped, as one. A line that ends with a newline keeps it."""
    parts: list[str] = []
    for text in filter(None, texts):
        last = parts[-1] if parts else "\n"
        if last[-1] in "-.:=" and _ADDRESS.search(last[-200:]):
            is_cut = last[-1] != "." or text[0].islower() or "/" in text.partition(" ")[0]
            parts.append("" if is_cut else " ")
        elif last[-1] == "-" and last[-2:-1].isalnum() and text[0].isalnum():
            is_suspended = text.startswith(("and ", "or ", "und ", "oder "))
            parts[-1] = f"{last} " if is_suspended else last[:-1] + BREAK
        elif not (
            last[-1] == "\n"
            or (last[-1] in "/_–—" and last[-2:-1].strip())
            or (_UNSPACED.match(last[-1]) and _UNSPACED.match(text))
        ):
            parts.append(" ")
        parts.append(text)
    return "".join(parts)


class Spelling:
    """Tells from the rest of the document whether a hyphen at a line's end belongs to the word."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._counts = Counter[str]()
        for word, count in Counter(_VOCABULARY.findall(" ".join(texts).lower())).items():
            parts = word.split("-")
            for form in (*parts, *map("-".join, pairwise(parts))):
                self._counts[form.removesuffix("s")] += count

    def mended(self, text: str) -> str:
        return _BROKEN_WORD.sub(self._joined, text).replace(BREAK, "-") if BREAK in text else text

    def _count(self, word: str) -> int:
        return self._counts[word.lower().removesuffix("s")]

    def _joined(self, match: re.Match[str]) -> str:
        left, right = match.groups()
        whole, compound = self._count(left + right), self._count(f"{left}-{right}")
        if compound > whole or left[-1].isdigit() or right[0].isdigit():
            return f"{left}-"
        if whole:
            return left
        if len(left) == 1 or (left[-1].isupper() != right[0].isupper()):
            return f"{left}-"
        # With no evidence, a soft hyphen lets search find both the word and its parts.
        is_syllable = min(len(left), len(right)) < 3 or _ENDING.fullmatch(right)
        return left if is_syllable else left + SOFT_HYPHEN
