"""Footnotes, and the marks in the text that point at them."""

import re
from collections import defaultdict
from itertools import pairwise

from workbench.formats.documents.pdf.lines import Line, Part, shift_of
from workbench.formats.documents.pdf.pages import Page, Word

_FOOTNOTE_MARK = re.compile(r"\d{1,3}|[a-z]|[*∗†‡§¶]{1,3}")
_BRACKETED = re.compile(r"\[\d{1,3}\]")


def footnotes_in(items: list[Line | Part], page: Page, size: float) -> dict[Line, str]:
    """The small print that ends a column, with the mark that each line starts with, if any."""
    small: list[Line] = []
    for item in reversed(items):
        if isinstance(item, Part) or item.size > 0.94 * size:
            break
        small.append(item)
    small.reverse()
    rules = [rule for rule in page.across if small and abs(rule.start - small[0].left) < 2 * size]
    for at, line in enumerate(small):
        is_ruled = not at and any(0 < line.base - rule.at < 2 * size for rule in rules)
        is_ruled = is_ruled and line.code_share() < 0.5 and small[-1].base > 0.8 * page.height
        if _mark(line) or (is_ruled and len(small) < len(items)):
            return {line: _mark(line) for line in small[at:]}
    return {}


def _mark(line: Line) -> str:
    word = line.words[0]
    is_raised = shift_of(word, line) > 0 and _FOOTNOTE_MARK.fullmatch(word.text)
    return word.text if line.words[1:] and (is_raised or line.has_mark) else ""


def _numbered_notes(columns: list[list[Line]], size: float, height: float) -> dict[str, Line]:
    """The lines at the foot of a page that may open a footnote, by their numbers."""
    notes = {}
    for lines in columns:
        for line in reversed(lines):
            if line.size > 1.02 * size or line.base < height / 2:
                break
            number = line.words[0].text.rstrip(".")
            if number.isdigit() and (_mark(line) or (line.size < 0.94 * size and line.words[1:])):
                notes[number] = line
    return notes


def bracket_marks(columns: list[list[Line]], size: float, height: float) -> None:
    """Writes a page's marks as [2], so that the 2 of a footnote to "40" is not read as a power."""
    notes = _numbered_notes(columns, size, height)
    found: dict[str, list[tuple[Line, Word, str]]] = defaultdict(list)
    for line in (line for lines in columns for line in lines) if notes else ():
        for before, word in pairwise(line.words):
            if word.text in notes and shift_of(word, line) > 0 >= shift_of(before, line):
                found[word.text].append((line, word, before.text))
    changed = set()
    for mark, places in found.items():
        # The page may have a true power with the same digit: after a unit, a variable or 10.
        after_word = [p for p in places if len(p[2]) > 2 and not p[2][-1].isdigit()]
        after_number = [p for p in places if p[2][-1].isdigit() and not p[2].endswith("10")]
        note = notes[mark]
        for line, word, _ in after_word or after_number[:1] or places[: bool(_mark(note))]:
            word.text = note.words[0].text = f"[{mark}]"
            note.has_mark = True
            changed |= {line, note}
    for line in changed:
        line.write()


def with_footnotes_in_place(parts: list[Part]) -> list[Part]:
    """Each follows the paragraph that has its mark, and so lies in the right section."""
    marked: dict[tuple[int, str], Part] = {}
    after: dict[Part, list[Part]] = {}
    for part in parts:
        mark = _BRACKETED.match(part.text) if part.kind == "footnote" else None
        if mark and (owner := marked.get((part.page, mark[0]))):
            after[owner].append(part)
            continue
        after[part] = [part]
        for found in _BRACKETED.findall(part.text) if part.kind == "text" else ():
            marked |= {(page, found): part for page in (part.page, part.last_page)}
    return [part for group in after.values() for part in group]
