"""The title, the abstract and the headings, known by how they stand out from the text."""

import math
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import accumulate, chain, groupby, pairwise, takewhile, zip_longest
from statistics import mode

from workbench.formats.documents.blocks import LONGEST_HEADING
from workbench.formats.documents.pdf.asides import mark_listing_sections, mark_lists
from workbench.formats.documents.pdf.lines import (
    MARKER,
    Line,
    Part,
    Style,
    apart,
    ends_sentence,
)
from workbench.formats.documents.pdf.outline import MOST_LINES, NUMBERING, SPELLED, key

_CHAPTER = re.compile(rf"(?i:chapter|appendix|part)\s\w{{1,9}}|{SPELLED}")
_FIRST_SECTION = re.compile(r"(?:\d(?:\.\d)*\.?|I\.|Chapter \w+\.?) [A-Z]")
_TOPMOST = ("introduction", "references", "bibliography")
_AUTHORS = re.compile(r"[,^\[∗*†¹²³@]|^(?:[A-Z]\S+ ){2,3}and(?: [A-Z]\S+){2,3}$")
_ABSTRACT = re.compile(
    r"(?:Abstract|ABSTRACT|A B S T R A C T|a b s t r a c t)"
    r"(?:$|\n|[.:] ?| ?[—–-] ?|(?<=T) (?=[A-Z]))"
)
_USUAL = re.compile(
    r"abstract|introduction|references|bibliography|acknowledge?ments?|conclusions?|discussion"
    r"|(?:tableof)?contents|index|methods|results|summary"
)
_LABEL = re.compile(r"(?:note|tip|warning|caution|important|hint|danger|proof|remark):?", re.I)
# Not "Theorem 2." nor the clause "8. Rent.", which name one paragraph only.
_RUN_IN = re.compile(
    r"((?:\w\d?(?:\.\d+)+\.? )?[A-Z][^\n]{2,150}?(?:\?|(?<![\d ])(?=\.)))\.? (?=\S)"
)
_Look = tuple[float, bool, bool, bool, bool]


def find_headings(
    parts: list[Part], body: Style, declared: str | None
) -> tuple[str | None, list[Part]]:
    """The title, and the parts with their headings marked. The first level is 1."""
    if not (parts := list(_with_run_in_headings(_with_labels(parts)))):
        return declared, parts
    mark_lists(parts)
    found = {
        part
        for part, following in zip(parts, [*parts[1:], None], strict=False)
        if part.kind == "text" and not part.is_aside and _stands_out(part, following, body)
    }
    looks = {_look(part) for part in found}
    found |= {
        part
        for part in parts
        if part.kind == "text" and ": " in part.text and _is_like_heading(part, looks, body)
    }
    opening = list(takewhile(lambda part: part.page == parts[0].page, parts[:80]))
    title = _title(opening, parts, found, body)
    front = _front_matter(opening, parts, title, found) if title else []
    rest = _rest_of_title(title, front)
    if title and rest:
        title.text = " ".join(part.text for part in (title, *rest))
        parts = [part for part in parts if part not in rest]
    if declared and title and _is_left_over(declared, opening):
        declared = None
    found -= {*front, title}
    for part in front if any(_ABSTRACT.match(part.text) for part in parts[:80]) else ():
        if part.kind == "table":
            # Authors side by side, each over an address.
            columns = zip_longest(*([cell.text for cell in row] for row in part.rows))
            part.kind, part.text = "text", "\n".join(filter(None, chain(*columns)))
    _set_levels([p for p in parts if (p in found or p.level) and p.lines and p is not title])
    name = declared or (_one_line(title.text).rstrip("*∗†‡ ") if title else None)
    if title and name and key(title.text) == key(name):
        parts.remove(title)
    elif title:
        title.kind, title.level = "text", 0
    parts = _with_abstract(parts, front)
    mark_listing_sections(parts)
    return name, parts


def _one_line(text: str) -> str:
    return " ".join(re.sub(r"\[\w\]$", "", text).split())


def _look(part: Part) -> _Look:
    """The more a heading stands out, the higher this is."""
    style = part.lines[-1].style()
    return (
        round(2 * style.size) / 2,
        style.is_bold,
        not part.is_run_in,
        part.lines[-1].text.isupper(),
        not style.is_italic,
    )


def _with_labels(parts: list[Part]) -> list[Part]:
    """A line such as "Chapter 2" or "Warning" belongs to what is under it."""
    kept = parts[:1]
    for label, part in pairwise(parts):
        if label.kind == "text" and label.page == part.page and part.lines:
            is_as_large = part.lines[0].size >= label.lines[0].size and len(part.text) < 100
            if _CHAPTER.fullmatch(label.text) and is_as_large and part.kind != "table":
                number = NUMBERING.match(part.text)
                name = _one_line(kept.pop().text)
                name = name if " " in name else f"Chapter {name.title()}"
                part.text = f"{name} {part.text[number.end() if number else 0 :]}"
            elif _LABEL.fullmatch(label.text) and part.kind == "text":
                part.text = f"{kept.pop().text.rstrip(':')}: {part.text}"
        kept.append(part)
    return kept


def _with_run_in_headings(parts: list[Part]) -> Iterator[Part]:
    """Bold words that open a paragraph, and end with a full stop, are parted from it."""
    for before, part in zip([None, *parts], parts, strict=False):
        opening = _RUN_IN.match(part.text) if part.kind in ("text", "term") else None
        is_outlined = before and before.level and not before.lines
        if opening and not (
            is_outlined or _LABEL.fullmatch(opening[1]) or _ABSTRACT.match(part.text)
        ):
            words = [word for line in part.lines for word in line.words]
            ends = list(accumulate(len(word.text) for word in words))
            count = bisect_left(ends, len("".join(opening[0].split()))) + 1
            head, rest = words[:count], words[count:]
            is_bold = head[0].font.is_bold and all(
                w.font.is_bold or w.font.is_monospaced or not w.text[:3].isalpha() for w in head
            )
            is_numbered = part.text[0].isdigit() and sum(w.font.is_bold for w in head) > count / 2
            if rest and (is_bold or is_numbered) and not all(word.font.is_bold for word in rest):
                line = Line([word for word in head if word.font.is_bold]).write()
                yield Part(
                    "text", [line], part.page, opening[1], indent=part.indent, is_run_in=True
                )
                part.kind, part.text = "text", part.text[opening.end() :]
                part.lines = [Line(rest).write(), *part.lines[1:]]
        yield part


def _is_like_heading(part: Part, looks: set[_Look], body: Style) -> bool:
    """With a colon, it is a name and its value unless other headings look the same."""
    is_short = not part.lines[2:] and not ends_sentence(part.text) and "\n" not in part.text
    is_bold = all(line.style().is_bold for line in part.lines) and not body.is_bold
    return is_short and is_bold and not part.is_aside and _look(part) in looks


def _stands_out(part: Part, following: Part | None, body: Style) -> bool:
    text, first, style = part.text, part.lines[0], part.lines[0].style()
    if len(part.lines) > MOST_LINES + (style.size > 1.3 * body.size) or len(text) > LONGEST_HEADING:
        return False
    letters, marker = sum(map(str.isalpha, text)), MARKER.match(text)
    if letters < max(2, 0.3 * len(text)) or _LABEL.fullmatch(text) or (marker and marker["bullet"]):
        return False
    if part.is_run_in:
        return True
    is_numbered, is_usual = NUMBERING.match(text), _USUAL.fullmatch(key(text))
    if (
        text.endswith(tuple(",;，；。" if is_numbered or is_usual else ",;，；。.:"))
        or " = " in text
    ):
        return False
    is_large = style.size > 1.12 * body.size
    is_bold = not body.is_bold and all(line.style().is_bold for line in part.lines)
    if is_numbered:
        is_set_off = text.isupper() or (style.font != body.font and not ends_sentence(text))
        is_name = letters > 3 and not re.search(r"[.,] ", text[is_numbered.end() :])
        is_set_off = is_set_off and is_name and first.code_share() < 0.5
        return is_large or (
            style.size >= 0.8 * body.size and bool(is_bold or is_set_off or is_usual)
        )
    # Labels in a drawing stand out too, but no text follows them.
    has_text = following is not None and _is_substance(following)
    if any(apart(line.words, 2)[1:] for line in part.lines):
        return False
    if is_large:
        return has_text or part.opens_column or part.indent < first.size
    if not has_text or style.size < 0.8 * body.size or "\n" in text or ": " in text:
        return False
    is_capitals = text.isupper() and letters > 5 and not part.lines[1:]
    return len(text) < 100 and bool(is_bold or is_capitals or (is_usual and text[0].isupper()))


def _is_substance(part: Part) -> bool:
    if part.kind != "text":
        return part.kind not in ("caption", "label")
    is_numbered = NUMBERING.match(part.text) and any(map(str.isalpha, part.text))
    is_prose = len(part.text) > 40 or ends_sentence(part.text) or ": " in part.text
    return bool(is_prose or is_numbered or MARKER.match(part.text) or part.is_run_in)


def _is_cover(opening: list[Part], parts: list[Part]) -> bool:
    """Whether the first page has nothing but a title and the like, unlike those after it."""
    pattern = {re.sub(r"\d", "", part.text) for part in opening[:1] if re.search(r"\d", part.text)}
    return (
        parts[-1].page > opening[0].page + 2
        and sum(len(part.text) for part in opening) < 500
        and not any(
            part.rows or part.level or (len(part.lines) < 2 and part.text.endswith("."))
            for part in opening
        )
        and not any(re.sub(r"\d", "", part.text) in pattern for part in parts[len(opening) :])
    )


def _title(opening: list[Part], parts: list[Part], found: set[Part], body: Style) -> Part | None:
    """The largest text at the start, unless the other headings look the same."""
    shown, read = [], 0
    for part in takewhile(lambda part: not _ABSTRACT.match(part.text), opening):
        style = part.lines[0].style() if part.lines else body
        is_large = style.size > 1.12 * body.size or (
            style.is_bold and not body.is_bold and not read
        )
        is_large = is_large and part.kind == "text" and sum(map(str.isalpha, part.text)) > 2
        is_short = len(part.text) <= LONGEST_HEADING and part.lines and not part.is_run_in
        if is_short and read < 800 and (is_large or part in found or part.level):
            shown.append(part)
        read += 0 if part.kind == "margin" else len(part.text)
    # A number such as "IMECE2023-14" may be set larger still.
    shown = [part for part in shown if not re.fullmatch(r"\S*\d{3}\S*", part.text)]
    title = max(shown, key=lambda part: _look(part)[0], default=None)
    if not title or _USUAL.fullmatch(key(title.text)) or _FIRST_SECTION.match(title.text):
        return None
    others = [p for p in parts if p is not title and p.lines and (p in found or p.level)]
    if title.level and _look(title)[0] <= body.size:
        return None if any(part.level == 1 for part in others) else title
    if _is_cover(opening, parts) or any(_ABSTRACT.match(part.text) for part in opening):
        return title
    alike = [part for part in others if _look(part) == _look(title)]
    return (
        title
        if all(NUMBERING.match(p.text) or _USUAL.fullmatch(key(p.text)) for p in alike)
        else None
    )


def _is_left_over(declared: str, opening: list[Part]) -> bool:
    """A template's title often stays in the properties of a paper that is written in it."""
    shown = set(re.findall(r"\w{4,}", " ".join(part.text for part in opening).lower()))
    named = re.findall(r"\w{4,}", declared.lower())
    is_paper = any(_ABSTRACT.match(p.text) or key(p.text) == "introduction" for p in opening)
    return is_paper and 2 * sum(word in shown for word in named) <= len(named) > 0


def _rest_of_title(title: Part | None, front: list[Part]) -> list[Part]:
    """Its further lines, where they are set wide apart, and a subtitle after a colon."""
    rest: list[Part] = []
    for above, part in pairwise(front[front.index(title) :] if title in front else ()):
        if not title or part.kind != "text" or len(title.text + part.text) > LONGEST_HEADING / 2:
            break
        is_near = 0 < part.lines[0].base - above.lines[-1].base < 2.3 * above.lines[-1].size
        if not is_near or rest[1:] or not (_look(part) == _look(title) or above.text.endswith(":")):
            break
        rest.append(part)
    return rest


def _front_matter(
    opening: list[Part], parts: list[Part], title: Part, found: set[Part]
) -> list[Part]:
    """What stands around the title before the first section: authors, addresses, a date."""
    if labelled := [at for at, part in enumerate(opening) if _ABSTRACT.match(part.text)]:
        return opening[: labelled[0]]
    if _is_cover(opening, parts):
        return opening
    looks = Counter(_look(part) for part in parts if part.lines and (part in found or part.level))
    after = opening.index(title) + 1
    for at, part in enumerate(opening[after:], after):
        if part.level:
            return opening[:at]
        if part in found:
            has_text = any(
                ends_sentence(p.text) or p.kind != "text" for p in opening[at + 1 : at + 2]
            )
            is_flush = part.indent < 2 and not _AUTHORS.search(part.text)
            is_named = _FIRST_SECTION.match(part.text) or _USUAL.fullmatch(key(part.text))
            if is_named or (is_flush and (has_text or looks[_look(part)] > 1)):
                return opening[:at]
    return opening


def _depth(text: str, has_roman: bool) -> int:
    """How deep its number says that a heading lies; 0 without one."""
    if not (match := NUMBERING.match(text)):
        return 0
    number = match[0].strip(". ")
    if has_roman and " " not in number and not re.fullmatch(r"[IVX]+", number):
        return 2 if number.isalpha() else 3
    return number.count(".") + 1


def _set_levels(headings: list[Part]) -> None:
    """Headings that look alike share a level: the outline's, their numbers', or their rank."""
    has_roman = any(heading.text.startswith("II. ") for heading in headings)
    depths: dict[_Look, set[int]] = defaultdict(set)
    for heading in headings:
        if depth := _depth(heading.text, has_roman) or int(key(heading.text) in _TOPMOST):
            depths[_look(heading)].add(depth)

    def rank(heading: Part) -> tuple[float, ...]:
        size, *rest = look = _look(heading)
        if depth := _depth(heading.text, has_roman) or min(depths[look], default=0):
            return -size, depth
        return -size, math.inf, *(not each for each in rest)

    groups = [(by[1], list(group)) for by, group in groupby(sorted(headings, key=rank), rank)]
    known = [
        mode([h.level for h in alike if h.level] or [0 if math.isinf(depth) else int(depth)])
        for depth, alike in groups
    ]
    level, first = 0, next((at for at, each in enumerate(known) if each), 0)
    for at, (_, alike) in enumerate(groups):
        is_outlined = any(h.level or key(h.text) in _TOPMOST for h in alike)
        if at < first:
            level = max(1, known[first] - 1)
        elif known[at] and (is_outlined or known[at] >= level or at == first):
            level = known[at]
        else:
            level += 1
        for heading in alike:
            if not heading.level:
                heading.kind, heading.level = "heading", level
                heading.text = _one_line(heading.text)


def _with_abstract(parts: list[Part], front: list[Part]) -> list[Part]:
    """A paper's abstract is a section, whether its name opens its first line or is not shown."""
    opening = [part for part in parts[:80] if part.page <= parts[0].page + 1]
    abstract = next((part for part in opening if _ABSTRACT.match(part.text)), None)
    names = {key(part.text) for part in parts if part.kind == "heading"}
    if not abstract and "introduction" in names and names & {"references", "bibliography"}:
        abstract = next(
            (p for p in front if p.kind == "text" and len(p.text) > 250 and p.text.endswith(".")),
            None,
        )
    if not abstract:
        return parts
    at = parts.index(abstract)
    level = next((part.level for part in parts[at + 1 :] if part.level), 1)
    if label := _ABSTRACT.match(abstract.text):
        abstract.text = abstract.text[label.end() :]
    abstract.kind, abstract.level = "text", 0
    heading = Part("heading", [], abstract.page, "Abstract", level=level)
    return [*parts[:at], heading, *parts[at + (not abstract.text) :]]
