"""A column's lines as paragraphs, listings and footnotes, joined again where a column ends."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from workbench.formats.documents.pdf.footnotes import footnotes_in
from workbench.formats.documents.pdf.lines import (
    CAPTION,
    LEADER,
    MARKER,
    Kind,
    Line,
    Part,
    Style,
    apart,
    ends_sentence,
    run_on,
)
from workbench.formats.documents.pdf.pages import Page

_CONTINUED = re.compile(r"\bcontinue[ds]\b|\bcont(?:'d|\.)", re.I)
_FLOATS = ("footnote", "margin", "caption", "label", "table")
_MOST_FLOATS = 40
# Every passage of a part cites all its pages, so one that is longer than this is not added to.
_LONGEST_JOINED = 6000
_DEEPEST_INDENT = 80


@dataclass
class Typography:
    """The style of the running text, and for each size the usual step from line to line."""

    body: Style
    steps: dict[float, float]

    @classmethod
    def of(cls, columns: Iterable[list[Line]]) -> "Typography":
        styles, steps = Counter[Style](), defaultdict[float, Counter[float]](Counter)
        for lines in columns:
            for line in lines[::3] if len(lines) > 20 else lines:
                weight = 0.05 if line.words[0].font.is_monospaced else 3 if len(lines) > 20 else 1
                styles[line.style()] += round(weight * len(line.text))
            for above, line in pairwise(lines):
                if (
                    above.size == line.size
                    and not line.text[:1].isupper()
                    and len(above.text) > 20
                    and not ends_sentence(above.text)
                ):
                    steps[line.size][round(2 * (line.base - above.base)) / 2] += 1
        body = max(styles, key=styles.__getitem__, default=Style(10, False, False, ""))
        bold = sum(count for style, count in styles.items() if style.is_bold)
        body = body._replace(is_bold=bold > 0.9 * styles.total())
        return cls(body, {size: found.most_common(1)[0][0] for size, found in steps.items()})

    def is_next(self, above: Line, line: Line) -> bool:
        """Whether no space is added between the two."""
        size = max(above.size, line.size)
        step = min(self.steps.get(size, 1.3 * size), 2.5 * size)
        return line.base - above.base < max(step, 1.1 * size) + 0.2 * size


def parts_of(items: list[Line | Part], page: Page, typography: Typography) -> list[Part]:
    """Those of one column. Tables and the outline's headings are parts already."""
    lines = [item for item in items if isinstance(item, Line)]
    left = min((line.left for line in lines), default=0)
    ends = sorted(line.right for line in lines)
    right = ends[-1 - len(ends) // 12] if ends else 0
    footnotes = footnotes_in(items, page, typography.body.size)
    parts: list[Part] = []
    for item in items:
        if isinstance(item, Part):
            parts.append(item)
        elif parts and not footnotes.get(item) and _continues(parts[-1], item, right, typography):
            parts[-1].lines.append(item)
        else:
            kind = "footnote" if item in footnotes else _kind(item, typography.body.size)
            parts.append(Part(kind, [item], page.number, indent=item.left - left))
    for part in parts:
        if part.kind not in ("table", "heading"):
            edge = max(line.right for line in part.lines) if part.lines[2:] else right
            edge = edge if edge - left > 0.75 * (right - left) else right
            part.fills_last_line = right - part.lines[-1].right < 0.15 * (right - left)
            part.text = _listing(part.lines) if part.kind == "code" else _prose(part.lines, edge)
            if part.lines[0].has_mark:
                part.text = re.sub(r"\] ?", "] ", part.text, count=1)
    if parts:
        parts[0].opens_column = True
    return parts


def _kind(line: Line, size: float) -> Kind:
    if CAPTION.match(line.text):
        return "caption"
    if line.words[0].font.is_in_figure:
        return "label"
    return "code" if _is_code(line) and line.size < 1.15 * size else "text"


def _is_code(line: Line) -> bool:
    """Some listings set their keywords in another font."""
    is_statement = line.text.endswith((";", "{", "}")) and line.words[-1].font.is_monospaced
    return line.code_share() > (0.25 if is_statement and len(line.text) < 50 else 0.9)


def _is_short(line: Line, following: Line, right: float) -> bool:
    """Whether the next word would have fitted, so that the line was ended on purpose."""
    word = following.words[0]
    needed = min(word.right - word.left, 12 * line.size)
    return right - line.right > needed + 1.5 * line.size


def _continues(part: Part, line: Line, right: float, typography: Typography) -> bool:
    if part.kind in ("table", "heading"):
        return False
    above, em = part.lines[-1], line.size
    if part.kind == "label" or line.words[0].font.is_in_figure:
        return part.kind == "label" and line.words[0].font.is_in_figure
    if part.kind == "code":
        is_code = _is_code(line) or (
            typography.is_next(above, line)
            and line.words[0].font.is_monospaced
            and (line.code_share() > 0.4 or line.text.startswith(("#", "//", "/*", "%")))
        )
        return is_code and line.base - above.base < 3.2 * em
    is_next = typography.is_next(above, line) and not LEADER.search(above.text)
    return is_next and _continues_prose(part, line, right, typography.body.size)


def _continues_prose(part: Part, line: Line, right: float, size: float) -> bool:
    above, em = part.lines[-1], line.size
    is_short, has_ended = _is_short(above, line, right), ends_sentence(above.text)
    if _kind(line, size) == "code":
        # A reference's address hangs under it as a listing would.
        is_set_in = (
            has_ended and line.left > above.left + em and "://" not in above.text + line.text
        )
        return not (is_short or is_set_in or above.text.endswith(":"))
    upper, lower = above.style(), line.style()
    if line.text[0].islower() and not (is_short or has_ended or MARKER.match(line.text)):
        return abs(upper.size - lower.size) < 0.2 * em
    if abs(upper.size - lower.size) > 0.07 * em and above.code_share() < 0.5 > line.code_share():
        return False
    is_display = em > 1.25 * size or (lower.is_bold and above.text.endswith(":"))
    if is_display and upper[:2] == lower[:2] and not MARKER.match(line.text):
        return True
    if upper.is_bold != lower.is_bold and (is_short or has_ended):
        return False
    if (marker := MARKER.match(line.text)) and (
        is_short
        or has_ended
        or (MARKER.match(part.lines[0].text) and abs(line.left - part.lines[0].left) < em)
        or (marker["bullet"] and marker[0][0] not in "-–—*")
    ):
        return False
    shift = line.left - above.left
    is_centred = abs(shift + line.right - above.right) < 0.3 * em
    if abs(shift) < 0.5 * em or (is_centred and abs(shift) > 0.5 * em and not has_ended):
        return not (is_short and has_ended)
    if part.lines[1:]:
        return False
    # The first line may be indented, or hang.
    is_term = shift > 0 and (upper.is_bold or above.code_share() > 0.4) and not lower.is_bold
    return not is_short and not (
        is_term and line.text[0].isupper() and not MARKER.match(above.text)
    )


def _prose(lines: list[Line], right: float) -> str:
    """A line that was ended on purpose, as in an address, keeps its break."""
    texts = [LEADER.sub(" … ", line.text) for line in lines]
    for at, (line, following) in enumerate(pairwise(lines)):
        is_field = (
            ": " in following.text[:30] and ": " in line.text[:30] and following.text[0].isupper()
        )
        is_wrapped = line.text.endswith("-") or following.text[0].islower()
        if not is_wrapped and (is_field or _is_short(line, following, right)):
            texts[at] += "\n"
    return run_on(texts)


def _listing(lines: list[Line]) -> str:
    """With its indents, its alignment and its blank lines."""
    pitch = median((w.right - w.left) / len(w.text) for line in lines for w in line.words) or 1
    left, texts = min(line.left for line in lines), []
    for above, line in pairwise([lines[0], *lines]):
        text, end = ["\n" * (line.base - above.base > 1.8 * line.size)], left
        for group in apart(line.words, 0.9):
            text += [" " * min(round((group[0].left - end) / pitch), _DEEPEST_INDENT)]
            text += [Line(group).write().text]
            end = group[-1].right
        texts.append("".join(text))
    return "\n".join(texts)


# What runs on over the end of a column or a page.


def joined(parts: list[Part]) -> list[Part]:
    """Footnotes, captions and tables that came in between follow the part that they cut."""
    done: list[Part] = []
    is_open = False
    for part in parts:
        is_open = is_open or part.opens_column
        passed = _FLOATS[:-1] if part.kind == "table" else _FLOATS
        recent = range(len(done) - 1, max(-1, len(done) - _MOST_FLOATS), -1)
        at = next((at for at in recent if done[at].kind not in passed), None)
        is_cut = at is not None and (is_open or done[-1].kind in ("caption", "label", "table"))
        if at is not None and is_cut and _runs_on(done[at], part, done[at + 1 :]):
            _extend(done[at], part)
        else:
            done.append(part)
        is_open = is_open and part.kind in passed
    return done


def _runs_on(before: Part, part: Part, between: list[Part]) -> bool:
    is_next = part.page <= max(before.page, before.last_page) + 1
    if before.kind != part.kind or not is_next or len(before.text) > _LONGEST_JOINED:
        return False
    if part.kind == "table":
        # A header that no other page has, such as "Invoice 4101", names a table as a caption does.
        captions = [
            p
            for p in between
            if p.kind == "caption"
            or (p.kind == "margin" and p.page == part.page and re.search(r"\d", p.text))
            if not _CONTINUED.search(p.text)
        ]
        widths = [sum(cell.columns for cell in p.rows[-1]) for p in (before, part)]
        is_new = part.rows[0][0].is_header and not _repeated_rows(before, part)
        is_below = (
            part.page > max(before.page, before.last_page)
            or part.lines[0].base < before.lines[-1].base
        )
        return widths[0] == widths[1] and is_below and not captions and not is_new
    if part.kind == "code":
        return all(p.kind in ("margin", "footnote") for p in between)
    if part.kind != "text" or ends_sentence(before.text) or MARKER.match(part.text):
        return False
    above, line = before.lines[-1], part.lines[0]
    if abs(above.style().size - line.style().size) > 0.07 * line.size or LEADER.search(above.text):
        return False
    is_prose = before.fills_last_line and len(above.text) > 25 and bool(before.lines[1:])
    if line.text[0].islower():
        return before.fills_last_line or bool(before.lines[2:]) or above.text.endswith(("-", ","))
    is_flush = not part.lines[1:] or abs(part.lines[1].left - line.left) < 0.5 * line.size
    is_sentence = (part.lines[1:] and "\n" not in part.text) or ends_sentence(part.text)
    return (
        bool(is_prose and "\n" not in before.text[-200:] and is_flush and is_sentence)
        and not line.style().is_bold
    )


def _repeated_rows(before: Part, part: Part) -> int:
    pairs = zip(before.rows[:4], part.rows, strict=False)
    same = [[cell.text for cell in a] == [cell.text for cell in b] for a, b in pairs]
    header = max(1, sum(row[0].is_header for row in before.rows[:4]))
    return min([*same, False].index(False), header)


def _extend(before: Part, part: Part) -> None:
    if part.kind == "table":
        before.rows += part.rows[_repeated_rows(before, part) :]
    elif part.kind == "code":
        before.text += f"\n{part.text}"
    else:
        before.text = run_on([before.text, part.text])
    before.lines += part.lines
    before.last_page, before.fills_last_line = part.page, part.fills_last_line
