"""What every document is read into, and how that becomes passages."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from workbench.graph.records import Name, Node
from workbench.ingest.chunking import Section
from workbench.ingest.file import File
from workbench.text.names import TITLE_SEPARATOR

LONGEST_HEADING = 200
# Anything but a rule, a fence or the end of a comment that a cut left on its own.
_CONTENT = re.compile(r"[^-=*_`~<>!\s]")

# A link or a name, and the offset in its block at which it stands.
Reference = tuple[int, str | Name]


@dataclass(frozen=True, slots=True)
class Block:
    """A stretch of text that ends with whatever parts it from the next.

    It lies from `place` to `last`; if it `counts_lines`, its place rises with each line. A block
    with a `level` opens a section under its `heading`.
    """

    text: str
    place: int
    last: int = 0
    counts_lines: bool = False
    level: int = 0
    heading: str = ""
    starts_passage: bool = False
    references: Sequence[Reference] = ()

    def as_heading(self, level: int, heading: str) -> "Block":
        """A very long heading is a paragraph in the wrong style, and stays one."""
        if len(heading) > LONGEST_HEADING:
            return self
        return replace(self, level=level, heading=" ".join(heading.split()))


def row_of(cells: Iterable[str]) -> str:
    """A table's row as one line, or nothing if it is blank."""
    texts = [" ".join(cell.split()) for cell in cells]
    return f"| {' | '.join(texts)} |\n" if any(texts) else ""


def passages(file: File, blocks: list[Block], title: str | None, unit: str = "") -> list[Node]:
    """Chunks titled "Document > heading > subheading", each citing its places in `unit`s.

    The document is named by its opening top heading if it has no other, else by `title`.
    """
    own = _own_title(blocks)
    title = (own and own.heading) or title or file.path.stem
    blocks = _without_repeated_headings(blocks, own)
    starts = [0, *accumulate(len(block.text) for block in blocks)]
    text = "".join(block.text for block in blocks)
    whole = Node(id="", text=text, document=file.document, origin="document")
    sections = _sections(blocks, starts, title)
    chunks = [c for c in file.options.chunker.chunks(whole, sections) if _CONTENT.search(c.text)]
    spans = [chunk.span or (0, 1) for chunk in chunks]
    places = _places(blocks, starts, (at for start, end in spans for at in (start, end - 1)))
    nodes = []
    for chunk, found in zip(chunks, _references(blocks, starts, spans), strict=False):
        first, last = next(places)[0], next(places)[1]
        place = f"{unit} {first}" if first >= last else f"{unit} {first}-{last}"
        links = tuple(sorted(link for link in found if isinstance(link, str)))
        names = tuple(name for name in found if isinstance(name, Name))
        nodes.append(replace(chunk, source=file.source(place.strip()), links=links, names=names))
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


def _sections(blocks: list[Block], starts: list[int], title: str) -> Iterator[Section]:
    trail: list[Block] = []
    path, start = title, 0
    for block, offset in zip(blocks, starts, strict=False):
        if block.level or block.starts_passage:
            yield Section(path, start, offset)
            start = offset
        if block.level:
            trail = [above for above in trail if above.level < block.level] + [block]
            path = TITLE_SEPARATOR.join([title, *filter(None, (b.heading for b in trail))])
    yield Section(path, start, starts[-1])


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
        yield line, line


def _references(
    blocks: list[Block], starts: list[int], spans: list[tuple[int, int]]
) -> list[dict[str | Name, None]]:
    """Those of each span. One that lies between spans, as in a heading, goes to the next."""
    ends = [end for _, end in spans[:-1]]
    found: list[dict[str | Name, None]] = [{} for _ in range(len(ends) + 1)]
    for block, start in zip(blocks, starts, strict=False):
        for offset, reference in block.references:
            found[bisect_right(ends, start + min(offset, len(block.text)))][reference] = None
    return found
