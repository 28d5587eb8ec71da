"""The structure that a document of any format shows by its words alone.

That is its numbered clauses and the mentions of them, its questions with their answers, and its
lists of references.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from workbench.formats.documents.blocks import END_OF_ENTRY, Block
from workbench.graph.records import Name
from workbench.index.documents import NUMBERED
from workbench.text.names import without_number
from workbench.text.words import key_of

_NUMBER = r"\d{1,3}(?:\.\d{1,3}){0,4}"
_PART = r"(?i:clause|article|section|chapter|paragraph|rule|§)"
# A bare "4.1" needs a capital after it, or it may be a measure.
_NUMBERED = re.compile(
    rf" *(?:(?P<part>{_PART}) ?(?P<named>{_NUMBER})(?:[.:]?\s*$|[.:]? [-–—] |[.:] | (?=[A-Z]))"
    rf"|(?P<bare>{_NUMBER}(?=[.)]\s)|\d+\.{_NUMBER}(?= +[A-Z“\"])))"
)
_HEADING_NUMBER = re.compile(rf"(?:(?P<part>{_PART}) ?)?(?P<number>{_NUMBER})(?:[.:)]?\s|\.?$)")
_CAPTION = re.compile(rf"(Table|Figure|Listing) ({_NUMBER})[.:]")
# "Section 3 of the Act" is another document's.
_MENTION = re.compile(
    rf"(?:\b(table|figure|listing)|(?<!\w){_PART})"
    rf"((?>s\s?{_NUMBER}(?:(?:,|,? and|,? or)\s{_NUMBER}\b){{0,9}}|\s?{_NUMBER}))\b"
    r"(?! of (?!th[ie]s))",
    re.IGNORECASE,
)
_SUB_ITEM = re.compile(r"  | *(?:- |\(?[a-z]{1,4}\) |[a-z]\. )")
# A list that is shorter than this, in all or for each item, is read as a whole: a recipe's steps.
_SHORT_LIST, _SHORT_ITEM = 800, 100

_ASKS = re.compile(r" *(?:- |\d+[.)] )?(?:Q\d*|Question(?: \d+)?) ?[.:)] +\S")
_ANSWERS = re.compile(r"^ *+(?:- )?(?:A\d*|Answer(?: \d+)?) ?[.:)] ", re.MULTILINE)
# Where nothing is marked as an answer, these are a year's quarters.
_QUARTER = re.compile(r" *(?:- )?Q[1-4]\b[^?？]*+\Z")
_ASIDES = frozenset(
    """
    references|bibliography|works cited|literature cited|cited literature|reference list
    |table of contents|literatur|literaturverzeichnis|bibliographie|referencias|bibliografia
    """.replace("\n    ", "").split("|")
)
# Under such a heading, a manual may as well explain references.
_CITES = re.compile(r"\b(?:1[89]|20)\d\d[a-z]?\b|https?://| … ")


def with_entries(blocks: list[Block], document: str) -> list[Block]:
    blocks = list(_with_answers(_with_clauses(_with_asides(blocks))))
    anchors = {to.text for block in blocks for _, to in block.references if isinstance(to, Name)}
    if not any(anchor.startswith(NUMBERED) for anchor in anchors):
        return blocks
    return [_with_mentions(block, document, anchors) for block in blocks]


def _with_asides(blocks: list[Block]) -> list[Block]:
    marked = list(blocks)
    headings = [i for i, block in enumerate(blocks) if block.level]
    for start, end in zip(headings, [*headings[1:], len(blocks)], strict=False):
        if key_of(without_number(blocks[start].heading)) in _ASIDES:
            text = "".join(block.text for block in blocks[start + 1 : end])
            if len(_CITES.findall(text)) * 500 >= len(text):
                marked[start + 1 : end] = [block.as_aside() for block in blocks[start + 1 : end]]
    return marked


# Numbered headings, captions and clauses.


def _anchor(number: str, kind: str | None = None) -> Name:
    return Name(f"{NUMBERED}{(kind or '').lower()}{number}", role="anchor")


def _names(number: str, part: str | None) -> list[Name]:
    """Other documents cite "Article 8", but their "Section 2" is one of their own."""
    is_cited = part and part.lower() in ("article", "rule")
    return [_anchor(number), *([Name(f"{part} {number}", role="term")] if is_cited else [])]


def _with_clauses(blocks: list[Block]) -> list[Block]:
    headed = {m["number"] for b in blocks if b.level and (m := _HEADING_NUMBER.match(b.heading))}
    found: list[Block] = []
    items: list[tuple[str, list[Block]]] = []
    depth = 0
    for block in blocks:
        depth = _depth_after(block, depth)
        is_plain = not (block.level or block.role or depth)
        if is_plain and (item := _NUMBERED.match(block.text)):
            number = item["named"] or item["bare"]
            if not items or item["named"] or "." in number or not block.text.startswith(" "):
                names = [] if number in headed else _names(number, item["part"])
                items.append((number, [block.declaring(names)]))
                continue
        if items and is_plain and (_SUB_ITEM.match(block.text) or _is_a_caption(items[-1][1])):
            items[-1][1].append(block)
            continue
        found += _listed(items)
        items = []
        if block.level and (number_of := _HEADING_NUMBER.match(block.heading)):
            block = block.declaring(_names(number_of["number"], number_of["part"]))
        elif caption := _CAPTION.match(block.heading or block.text):
            block = block.declaring([_anchor(caption[2], caption[1])])
        found.append(block)
    return found + list(_listed(items))


def _is_a_caption(item: list[Block]) -> bool:
    """Whether the clause has only its name so far, as in "8. Pets"."""
    return len(item) == 1 and len(item[0].text) < _SHORT_ITEM // 2 and "\n\n" in item[0].text


def _listed(items: list[tuple[str, list[Block]]]) -> Iterator[Block]:
    length = sum(len(block.text) for _, blocks in items for block in blocks)
    are_clauses = length >= max(_SHORT_LIST, _SHORT_ITEM * len(items))
    waiting: list[Block] = []
    for (number, blocks), following in zip(items, [*items[1:], ("", [])], strict=False):
        # "8. Pets" alone says nothing, and goes with clause 8.1.
        if not are_clauses or (following[0].startswith(f"{number}.") and len(blocks) == 1):
            waiting += blocks
            continue
        head, *body = waiting + blocks
        yield from (replace(head, role="entry", starts_passage=True), *body, END_OF_ENTRY)
        waiting = []
    yield from waiting


def _with_mentions(block: Block, document: str, anchors: set[str]) -> Block:
    mentions = [
        (found.start(), f"{document}#{anchor}")
        for found in _MENTION.finditer(block.text)
        for number in re.findall(_NUMBER, found[2])
        if (anchor := _anchor(number, found[1]).text) in anchors and found.start()
    ]
    return replace(block, references=[*block.references, *mentions]) if mentions else block


# Questions with their answers.


def _with_answers(blocks: list[Block]) -> Iterator[Block]:
    """An answer lasts until the next question or heading."""
    depth, asked_at = 0, None
    has_answers = any(_ANSWERS.search(block.text) for block in blocks)
    for block in blocks:
        asks = not (block.level or block.role) and _ASKS.match(block.text)
        asks = asks if has_answers or not _QUARTER.match(block.text) else None
        if asked_at == depth and (asks or block.role == "end"):
            yield END_OF_ENTRY
            asked_at = None
        depth = _depth_after(block, depth)
        if block.level:
            asked_at = None
        elif asks and asked_at is None:
            block, asked_at = replace(block, role="entry", starts_passage=True), depth
        yield block


def _depth_after(block: Block, depth: int) -> int:
    """How many entries are open."""
    return 0 if block.level else max(0, depth + {"entry": 1, "end": -1}.get(block.role, 0))
