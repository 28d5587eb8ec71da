"""What every document is read into, with its title and links, and how that becomes passages."""

import os
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from urllib.parse import unquote

from workbench.files import real_path
from workbench.formats.chunking import Section
from workbench.formats.file import File, document_of, options_of
from workbench.graph.records import Name, Node
from workbench.index.documents import WIKILINK
from workbench.text.names import TITLE_SEPARATOR
from workbench.text.prose import can_be_name
from workbench.text.words import key_of

LONGEST_HEADING = 200
# Anything but a rule, a fence or the end of a comment that a cut left on its own.
_CONTENT = re.compile(r"[^-=*_`~<>!\s]")

# A link or a name, and the offset in its block at which it stands.
Reference = tuple[int, str | Name]

_FILLED_IN = re.compile(
    r"\(?(untitled|unnamed|unknown|unspecified|anonymous|no title|title|none|unbenannt|sans titre"
    r"|(new |word |untitled )?do[ck]ument|(powerpoint )?presentation|slide|book)\)?[ _-]?\d*"
    r"|microsoft (office )?\w+ - .*|[a-z]:\\.*|[\W\d_]*"
    r"|.*\.(docx?|pdf|rtf|odt|txt|tex|dvi|e?ps|indd|qxd|pptx?|xlsx?|html?|tmp)",
    re.IGNORECASE,
)
_ROLES = frozenset(
    """
    about authors changelog changes contributing copying default doc docs draft faq history home
    index intro introduction licence license main news note notes notice overview page readme
    security skill summary todo usage
    """.split()
)

_HAS_SCHEME = re.compile(r"[A-Za-z][\w+.-]*:|//")
_MEDIA = re.compile(
    r"\.(avif|bmp|gif|heic|ico|jpe?g|png|svg|tiff?|webp|excalidraw|flac|m4a|mp3|ogg|wav"
    r"|mkv|mov|mp4|webm)$",
    re.IGNORECASE,
)
_DOCUMENT_SUFFIX = re.compile(r"\.(md|markdown|txt|pdf|docx|html?|ipynb)$", re.IGNORECASE)
_LONGEST_ADDRESS = 2000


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
    whole = Node(id="", text=text, document=document_of(file), origin="document")
    sections = _sections(blocks, starts, title)
    chunks = [
        c for c in options_of(file).chunker.chunks(whole, sections) if _CONTENT.search(c.text)
    ]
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


# Telling a document's real name from what a program filled in.


def declared_title(title: str | None) -> str | None:
    """The title in a file's properties, if a person chose it."""
    title = " ".join((title or "").split())
    return None if len(title) > LONGEST_HEADING or _FILLED_IN.fullmatch(title) else title


def is_real_name(stem: str) -> bool:
    """Whether a file's name tells what it is about, and not only its role in a folder."""
    key = key_of(stem)
    is_role = key_of(stem.partition(".")[0]) in _ROLES or key.startswith(("readme ", "untitled"))
    return can_be_name(key) and not is_role and not key.isdigit()


# Addresses and wikilinks, as the links that `index.documents` resolves.


class Links:
    """The links that one file makes."""

    def __init__(self, file: File) -> None:
        self._file = file
        self._real_folders: dict[str, str] = {}

    def to_address(self, address: str) -> list[str]:
        """A relative address as "document#heading", or nothing."""
        if _HAS_SCHEME.match(address) or len(address) > _LONGEST_ADDRESS:
            return []
        path, _, anchor = address.partition("#")
        target, anchor = unquote(path.partition("?")[0]), unquote(anchor).replace("#", "")
        # As in a browser, a backslash is a slash. Windows would look up "//name" on the network.
        target = target.replace("\\", "/")
        if (
            target.startswith("//")
            or "\0" in target
            or _MEDIA.search(target)
            or not (target or anchor)
        ):
            return []
        return [f"{self._document(target) if target else document_of(self._file)}#{anchor}"]

    def to_note(self, inside: str) -> list[str | Name]:
        """The link and the mention that [[inside]] makes."""
        target, *headings = (part.strip() for part in inside.split("|")[0].rstrip("\\").split("#"))
        anchor = headings[-1] if headings else ""
        if not target:
            return [f"{document_of(self._file)}#{anchor}"] if anchor else []
        name = _DOCUMENT_SUFFIX.sub("", target.rpartition("/")[2])
        if _MEDIA.search(target) or not name:
            return []
        return [f"{WIKILINK}{target}#{anchor}", Name(name)]

    def _document(self, target: str) -> str:
        folder, _, name = target.rpartition("/")
        own_suffix = self._file.path.suffix
        suffix = own_suffix if "htm" in own_suffix.lower() else ".md"
        if name in ("", ".", ".."):
            folder, name = target, "README" if suffix == ".md" else "index"
        if folder not in self._real_folders:
            real = real_path(self._file.path.parent / folder)
            self._real_folders[folder] = real.as_posix().rstrip("/")
        document = f"{self._real_folders[folder]}/{name if '.' in name else name + suffix}"
        is_link = os.path.islink(document)  # noqa: PTH114 - Path's raises for a long name
        return real_path(document).as_posix() if is_link else document
