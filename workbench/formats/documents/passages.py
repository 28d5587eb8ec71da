"""How a document's blocks become passages: its structure decides the cuts and the titles."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import accumulate, pairwise

from workbench.formats.chunking import Chunker, Section
from workbench.formats.documents.blocks import Block
from workbench.formats.documents.entries import with_entries
from workbench.formats.file import File, document_of, options_of
from workbench.graph.records import ASIDE, Name, Node
from workbench.text.names import TITLE_SEPARATOR

# Anything but a rule, a fence or the end of a comment that a cut left on its own.
_CONTENT = re.compile(r"[^-=*_`~<>!\s]")
_DEEPEST_ENTRY = _MOST_ANCHORS = 4


def passages(file: File, blocks: list[Block], title: str | None, unit: str = "") -> list[Node]:
    """Chunks titled "Document > heading > term", each citing its places in `unit`s.

    The document is named by its opening top heading if it has no other, else by `title`.
    """
    chunker, blocks = options_of(file).chunker, with_entries(blocks, document_of(file))
    own = _own_title(blocks)
    title = (own and own.heading) or title or file.path.stem
    blocks = _without_repeated_headings(blocks, own)
    starts = [0, *accumulate(len(block.text) for block in blocks)]
    text = "".join(block.text for block in blocks)
    whole = Node(id="", text=text, document=document_of(file), origin="document")
    sections = _sections(blocks, starts, text, title, chunker)
    chunks = [chunk for chunk in chunker.chunks(whole, sections) if _CONTENT.search(chunk.text)]
    spans = [chunk.span or (0, 1) for chunk in chunks]
    places = _places(blocks, starts, (at for start, end in spans for at in (start, end - 1)))
    nodes = []
    for chunk, (start, _), found in zip(
        chunks, spans, _references(blocks, starts, spans), strict=False
    ):
        first, last = next(places)[0], next(places)[1]
        place = f"{unit} {first}" if first >= last else f"{unit} {first}-{last}"
        nodes.append(
            replace(
                chunk,
                kind=ASIDE
                if blocks[bisect_right(starts, start) - 1].role == "aside"
                else "passage",
                source=file.source(place.strip()),
                links=tuple(sorted(link for link in found if isinstance(link, str))),
                names=tuple(name for name in found if isinstance(name, Name)),
            )
        )
    return nodes


def _own_title(blocks: list[Block]) -> Block | None:
    headings = [block for block in blocks if block.level]
    tops = [heading for heading in headings if heading.level == 1]
    return tops[0] if len(tops) == 1 and tops[0] is headings[0] else None


def _without_repeated_headings(blocks: list[Block], own: Block | None) -> list[Block]:
    """A heading keeps its text only if no passage's title would show it, or it would be lost."""
    kept = []
    has_body, next_level = False, 0
    for block in reversed(blocks):
        if not block.level:
            has_body = has_body or bool(_CONTENT.search(block.text))
            kept.append(block)
            continue
        is_shown = has_body or next_level > block.level or not block.heading
        level = 0 if block is own else block.level
        kept.append(replace(block, text="" if is_shown else block.text, level=level))
        has_body, next_level = False, block.level
    return kept[::-1]


def _sections(
    blocks: list[Block], starts: list[int], text: str, title: str, chunker: Chunker
) -> Iterator[Section]:
    """An entry is a section of its own. One that fits in a passage keeps those within it.

    If it also has no heading, as a small table has none, it is one block of the text around it.
    """
    ends = _ends_of_entries(blocks)
    trail: list[Block] = []
    entries: list[Block] = []
    path, edges, whole_until, was_aside = title, [0], 0, False
    for i, block in enumerate(blocks):
        if i < whole_until:
            continue
        is_aside = block.role == "aside" if block.text else was_aside
        is_apart = block.level or block.starts_passage or is_aside != was_aside
        is_inline = block.role == "entry" and not (is_apart or block.heading)
        if is_inline and chunker.fits(path, text, starts[i], starts[ends[i]]):
            whole_until = ends[i] + (ends[i] < len(blocks) and blocks[ends[i]].role == "end")
        elif is_apart or block.role == "entry" or (block.role == "end" and entries):
            yield Section(path, edges[0], starts[i], edges)
            edges, was_aside = [], is_aside
            if block.level:
                trail, entries = [b for b in trail if b.level < block.level] + [block], []
            elif block.role in ("entry", "end"):
                entries = [*entries, block] if block.role == "entry" else entries[:-1]
            headings = (above.heading for above in (*trail, *entries[:_DEEPEST_ENTRY]))
            path = TITLE_SEPARATOR.join([title, *filter(None, headings)])
            if i in ends and chunker.fits(path, text, starts[i], starts[ends[i]]):
                whole_until = ends[i]
        edges.append(starts[i])
    yield Section(path, edges[0], starts[-1], edges)


def _ends_of_entries(blocks: list[Block]) -> dict[int, int]:
    """For the block that opens each entry, the one that ends it."""
    ends: dict[int, int] = {}
    opened: list[int] = []
    for i, block in enumerate(blocks):
        if block.level:
            ends |= dict.fromkeys(opened, i)
            opened = []
        elif block.role == "entry":
            opened.append(i)
        elif block.role == "end" and opened:
            ends[opened.pop()] = i
    return ends | dict.fromkeys(opened, len(blocks))


def _places(
    blocks: list[Block], starts: list[int], offsets: Iterable[int]
) -> Iterator[tuple[int, int]]:
    """The first and last place that each of these rising offsets may lie at."""
    current, counted, line = -1, 0, 0
    for offset in offsets:
        i = bisect_right(starts, offset) - 1
        block = blocks[i]
        if not block.counts_lines:
            yield block.place, max(block.place, block.last)
            continue
        if i != current:
            current, counted, line = i, 0, block.place
        line += block.text.count("\n", counted, offset - starts[i])
        counted = offset - starts[i]
        # A listing's closing fence stands on no line of its source.
        yield line, min(line, block.last or line)


def _references(
    blocks: list[Block], starts: list[int], spans: list[tuple[int, int]]
) -> list[dict[str | Name, None]]:
    """Those of each span. One that lies between spans, as in a heading, goes to the next.

    The anchor of a heading or an entry is in each of its passages.
    """
    ends = [end for _, end in spans[:-1]]
    found: list[dict[str | Name, None]] = [{} for _ in range(len(ends) + 1)]
    headings = [*(i for i, block in enumerate(blocks) if block.level), len(blocks)]
    scopes = dict(pairwise(headings)) | _ends_of_entries(blocks)
    for i, block in enumerate(blocks):
        last = max(len(block.text.rstrip()) - 1, 0) if block.references else 0
        for offset, reference in block.references:
            found[bisect_right(ends, starts[i] + min(offset, last))][reference] = None
        if i in scopes and block.references:
            anchors = [to for _, to in block.references if getattr(to, "role", "") == "anchor"]
            first, after = bisect_right(ends, starts[i]), bisect_left(spans, (starts[scopes[i]],))
            for held in found[first:after]:
                held |= dict.fromkeys(anchors[:_MOST_ANCHORS])
    return found
