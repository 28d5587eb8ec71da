"""Text files. The text stays as written, and its layout gives headings, entries and tables."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise

from workbench.formats.batch import Batch
from workbench.formats.documents.blocks import END_OF_ENTRY, Block, terms_in
from workbench.formats.documents.grid import Cell, table
from workbench.formats.documents.passages import passages
from workbench.formats.documents.rst.reader import is_restructured, read_restructured
from workbench.formats.file import File

# A longer text is a log or a dump, and a look at each paragraph would only cost time.
_LONGEST_LAID_OUT = 10_000_000
_GAP = re.compile(r"\n(?:[^\S\n]*+\n)++")
_PART = r"(?i:article|section|chapter|part|clause|§)"
_OPENS_ITEM = (
    r"[ \t]*+(?:\d{1,3}(?:\.\d{1,3})*+[.)]?[ \xa0]+[A-Z“\"]"
    rf"|{_PART}[ \xa0]?[\dIVX]+\b|Q\d*[.:] )"
)
_ITEM = re.compile(_OPENS_ITEM)
# A number may also come to open a line in the middle of a sentence.
_NEXT_ITEM = re.compile(rf"(?<=[.:;!?])\n(?={_OPENS_ITEM})|\n(?=[ \t]*+(?:Q|Question)\d*: )")

_UNDERLINED = re.compile(
    r"\s*+(?:(?P<over>[=\-~*^#])(?P=over){2,}+ *+\n)?[ \t]*+(?P<title>[\w\"“(].{0,99}+)\n"
    r"[ \t]*+(?P<rule>(?P<under>[=\-~*^#])(?P=under){2,}+) *+(?:\n\s*\n|\n|\Z)"
)
_NUMBERED = re.compile(
    rf"\s*+(?:(?P<part>{_PART})[ \xa0]?(?:(?P<roman>[IVX]{{1,6}})\b|(?=\d))|(?=\d))"
    r"(?P<number>\d{1,3}(?:\.\d{1,3}){0,4})?[.:]?(?=\s)(?P<title>.*)\n*"
)
_NOT_A_TITLE = re.compile(r"\S {3,}\S|\t|\||\. ?\. ?\.|\d:\d\d|[,;:]$")
_LONGEST_TITLE, _MOST_WORDS = 80, 12
# A line that starts further in is centred.
_DEEPEST_TERM = 16

_FLAG = r"--?[^\W_][^\s,]*+"
_OPTION = re.compile(
    rf"^[ \t]*+{_FLAG}(?:,? [^\s,]++){{0,5}}?(?: *+\n| {{2,}}+\S|\t)", re.MULTILINE
)
_TERM = re.compile(r"[^\W\d][\w.()/-]*+(?: [\w()/-]++){0,3}(?<!\.):?")
_TABLE_RULE = re.compile(r"[|+:]?(?: *+:?[-=]++:? *+[|+]?)++")

Number = tuple[int, ...]


def read_plain(file: File, text: str) -> Batch:
    if is_restructured(file, text):
        return read_restructured(file, text)
    whole = Block(text, 1, counts_lines=True)
    if len(text) > _LONGEST_LAID_OUT:
        return Batch(nodes=passages(file, [whole], None))
    blocks = _with_numbered_headings(list(_with_underlined_headings(_paragraphs(whole))))
    return Batch(nodes=passages(file, list(_with_entries_and_tables(blocks)), None))


def _paragraphs(whole: Block) -> Iterator[Block]:
    for paragraph in _split(whole, [gap.end() for gap in _GAP.finditer(whole.text)]):
        yield from _split(paragraph, [item.end() for item in _NEXT_ITEM.finditer(paragraph.text)])


def _split(block: Block, cuts: list[int]) -> Iterator[Block]:
    if not cuts:
        yield block
        return
    line = block.place
    for start, end in pairwise([0, *cuts, len(block.text)]):
        if part := block.text[start:end]:
            yield Block(part, line, counts_lines=True)
            line += part.count("\n")


def _indent(text: str) -> int:
    opening = text[:200].lstrip("\n").expandtabs()
    return len(opening) - len(opening.lstrip())


# Headings.


def _with_underlined_headings(blocks: Iterator[Block]) -> Iterator[Block]:
    # A style's level is the order of its first use.
    levels: dict[tuple[str | None, str], int] = {}
    for block in blocks:
        start, headings = 0, []
        while (found := _UNDERLINED.match(block.text, start)) and _is_underlined(found):
            headings.append(found)
            start = found.end()
        if not headings:
            yield block
            continue
        parts = _split(block, [heading.end() for heading in headings])
        for heading, part in zip(headings, parts, strict=False):
            level = levels.setdefault((heading["over"], heading["under"]), len(levels) + 1)
            yield part.as_heading(level, heading["title"])
        yield from parts


def _is_underlined(found: re.Match[str]) -> bool:
    """A rule of another length may only part a log's records, or a sum from its figures."""
    title = found["title"].strip()
    if abs(len(found["rule"]) - len(title)) <= 1:
        return not re.search(r"\S {3,}\S|\|", title) and any(map(str.isalpha, title))
    return (
        _is_title(title)
        and not title.endswith(".")
        and (title[0].isupper() or bool(_ITEM.match(title)))
    )


def _is_title(text: str) -> bool:
    is_short = len(text) <= _LONGEST_TITLE and len(text.split()) <= _MOST_WORDS
    return is_short and not _NOT_A_TITLE.search(text)


def _with_numbered_headings(blocks: list[Block]) -> list[Block]:
    """Short numbered lines with text under them, in rising order. A list's items have no text."""
    numbered = {i: found for i, block in enumerate(blocks) if (found := _numbered(block))}
    if any(blocks[i].level for i in numbered):
        return blocks
    numbers = {i: _number(found) for i, found in numbered.items()}
    titles: dict[int, Number] = {}
    for i, found in reversed(numbered.items()):
        number, below = numbers[i], numbers.get(i + 1)
        if below is None:
            has_text = i + 1 < len(blocks) and not blocks[i + 1].level
        else:
            is_clause = i + 1 in titles or not _is_heading(numbered[i + 1])
            has_text = (
                is_clause
                and below != number
                and (
                    below[: len(number)] == number
                    or bool(found["part"] and not numbered[i + 1]["part"])
                )
            )
        if _is_heading(found) and (has_text or found.end() < len(found.string)):
            titles[i] = number
    chosen = _longest_rising(dict(reversed(titles.items())))
    # Street addresses and quantities may rise too, but they do not count up.
    if not any(_is_near(titles[a], titles[b]) for a, b in pairwise(sorted(chosen))):
        return blocks
    top = max(1, *(block.level for block in blocks))
    headed = {titles[i] for i in chosen}
    current: Number = ()
    result: list[Block] = []
    for i, block in enumerate(blocks):
        if i in chosen:
            # Its parent's heading may have been missed, and then another's must not stand in.
            shared = sum(current[: n + 1] == titles[i][: n + 1] for n in range(len(current)))
            if shared < min(len(current), len(titles[i]) - 1):
                result.append(Block("", block.place).as_heading(top + shared + 1, ""))
            current = titles[i]
            head, *body = _split(block, [numbered[i].end()])
            result += [head.as_heading(top + len(current), head.text.strip().rstrip(".")), *body]
            continue
        number = numbers.get(i, ())
        if number and number not in headed and _follows(number, current):
            # A clause with no heading of its own is no part of the section before it.
            current = number
            result.append(Block("", block.place).as_heading(top + len(number), ""))
        result.append(block)
    return result


def _numbered(block: Block) -> re.Match[str] | None:
    found = _NUMBERED.match(block.text)
    return found if found and (found["number"] or found["roman"]) else None


def _number(found: re.Match[str]) -> Number:
    if found["number"]:
        return tuple(map(int, found["number"].removesuffix(".0").split(".")))
    values = [{"I": 1, "V": 5, "X": 10}[letter] for letter in found["roman"]]
    return (sum(-a if a < b else a for a, b in pairwise([*values, 0])),)


def _is_near(number: Number, later: Number) -> bool:
    return later[0] - number[0] <= 2


def _follows(number: Number, current: Number) -> bool:
    return (*number[:-1], number[-1] - 1) == current[: len(number)]


def _is_heading(found: re.Match[str]) -> bool:
    title, below = found["title"].strip(" -–—"), found.string[found.end() : found.end() + 200]
    if not title:
        return bool(found["part"])
    if not _is_title(title) or title[0].islower() or title[0].isdigit() or ". " in title:
        return False
    # With no blank line under it, it must be too short to have been wrapped.
    return not below or (len(title) < 40 and title[-1].isalpha() and below.lstrip()[:1].isupper())


def _longest_rising(numbers: dict[int, Number]) -> set[int]:
    """The keys of the longest run that leaves out tables of contents and lists within sections."""
    ends: list[int] = []
    before: dict[int, int | None] = {}
    for key, number in numbers.items():
        length = bisect_left(ends, number, key=numbers.__getitem__)
        before[key] = ends[length - 1] if length else None
        ends[length : length + 1] = [key]
    run, last = set(), ends[-1] if ends else None
    while last is not None:
        run.add(last)
        last = before[last]
    return run


# Entries and tables.


def _with_entries_and_tables(blocks: list[Block]) -> Iterator[Block]:
    """An entry lasts while the text is indented further than its term."""
    margins: list[int] = []
    for block in blocks:
        if block.level:
            margins = []
            yield block
            continue
        for part in _options(block) or _definitions(block) or [block]:
            while margins and _indent(part.text) <= margins[-1]:
                margins.pop()
                yield END_OF_ENTRY
            if part.role == "entry":
                margins.append(_indent(part.text))
            yield from (not part.role and _table(part)) or [part]


def _options(block: Block) -> list[Block]:
    """Flags with their description beside them, or indented under them."""
    text = block.text
    starts = [
        found.start()
        for found in _OPTION.finditer(text)
        if found[0][-1] != "\n"
        or _indent(text[found.end() : found.end() + 200]) > _indent(found[0]) + 1
    ]
    if not starts:
        return []
    parts = list(_split(block, starts))
    lead, options = parts[: -len(starts)], parts[-len(starts) :]
    heads = (re.split(r"  |\t|\n", option.text.lstrip(), maxsplit=1)[0] for option in options)
    return lead + [o.as_entry(*terms_in(head)) for o, head in zip(options, heads, strict=True)]


def _definitions(block: Block) -> list[Block]:
    """Terms on lines of their own, each with an indented text. Verse may look like it."""
    margin, offset, starts = _indent(block.text), 0, []
    if margin > _DEEPEST_TERM or not ("\n  " in block.text or "\n\t" in block.text):
        return []
    for line in block.text.rstrip().split("\n"):
        if line.strip() and _indent(line) < margin + 2:
            if not _TERM.fullmatch(line.strip()):
                return []
            starts.append(offset)
        offset += len(line) + 1
    entries = []
    for part in _split(block, starts[1:]):
        term, _, body = part.text.strip().partition("\n")
        is_name = " " not in term or term.isupper()
        is_sentence = body.endswith(".") and body.lstrip()[:1].isupper()
        if not (body and (is_name or is_sentence)):
            return []
        entries.append(part.as_entry(*terms_in(term)))
    return entries


def _table(block: Block) -> list[Block]:
    """Cells parted by bars, with a rule under the first row and none between the others."""
    if "|" not in block.text:
        return []
    lines = [(n, line.strip()) for n, line in enumerate(block.text.split("\n"), block.place)]
    rules = [n for n, line in lines if _TABLE_RULE.fullmatch(line)]
    filled = [(n, line) for n, line in lines if line and not _TABLE_RULE.fullmatch(line)]
    barred = [(n, line) for n, line in filled if "|" in line]
    if (
        len(barred) < 2
        or barred[0][0] + 1 not in rules
        or len({r.count("|") for _, r in barred}) > 1
    ):
        return []
    first, last = barred[0][0], barred[-1][0]
    if last - first != len(barred):
        return []
    edge = int(barred[0][1].startswith("|"))
    rows = [
        [Cell(cell, n, is_header=n == first) for cell in line.split("|")[edge:]]
        for n, line in barred
    ]
    above = [Block(f"{line}\n", n) for n, line in filled if n < first]
    below = [Block(f"{line}\n", n) for n, line in filled if n > last]
    return [*above, *table(rows), *below]
