"""Cutting a document's sections into passages."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from workbench.graph import ids
from workbench.graph.records import Node
from workbench.text.embedder import Embedder
from workbench.text.sentences import cut
from workbench.text.words import estimate_tokens

# Each byte as a letter, a space or a sign.
_BYTE_CLASSES = bytes(
    ord("a" if byte.isalnum() else " " if byte.isspace() else ".")
    for byte in (bytes([code]) for code in range(256))
)
_CONTINUATION_BYTES = bytes(range(0x80, 0xC0))
# Text in which each character beyond ASCII counts as a word of its own.
_ASCII_OR_UNSPACED = re.compile("[\0-\x7f‘-‟、。「」ぁ-ゖァ-ー\u4e00-\u9fff！（），：；？]*")
# About an eighth of a chunk.
_SCRAP_CHARACTERS_PER_TOKEN = 0.5


@dataclass(frozen=True)
class Section:
    """A stretch of a document's text under one title."""

    title: str | None
    start: int
    end: int


@dataclass(frozen=True)
class Chunker:
    """Cuts to `size` tokens, or to what the embedder's window has room for, if that is less."""

    size: int
    embedder: Embedder | None

    def chunks(self, whole: Node, sections: Iterable[Section]) -> Iterator[Node]:
        """Pieces of `whole`. An id follows its text, so it outlasts edits elsewhere."""
        seen: Counter[tuple[str | None, str]] = Counter()
        for section in sections:
            titled = replace(whole, title=section.title)
            for start, end in self.spans(titled.heading, whole.text[section.start : section.end]):
                span = (section.start + start, section.start + end)
                text = whole.text[slice(*span)]
                seen[section.title, text] += 1
                identity = (whole.document, section.title, text, seen[section.title, text])
                yield replace(titled, id=ids.generated("passage", *identity), text=text, span=span)

    def spans(self, heading: str, text: str) -> list[tuple[int, int]]:
        size, count = self.size, self._estimate
        if self.embedder:
            size, count = min(size, self.embedder.room(heading) or size), self.embedder.count_tokens
        spans = cut(text, size, count)
        # A line that leads into a long list or listing says nothing alone, yet its title matches.
        gaps = [
            (end, following)
            for (start, end), (following, _) in pairwise(spans)
            if end - start < size * _SCRAP_CHARACTERS_PER_TOKEN and "\n" in text[end:following]
        ]
        return cut(_bridged(text, gaps), size, count) if gaps else spans

    def _estimate(self, text: str) -> int:
        """`estimate_tokens` for a text that fits, without its pattern wherever bytes settle it.

        The splitter counts each piece some twenty times, which would be nine tenths of a cut.
        """
        data = text.encode()
        by_length = (len(data) + 3) // 4
        if by_length > self.size:
            return by_length
        classes = b" " + data.translate(_BYTE_CLASSES, _CONTINUATION_BYTES)
        most_words = classes.count(b".") + classes.count(b" a") + classes.count(b".a")
        if most_words <= by_length or text.isascii() or _ASCII_OR_UNSPACED.fullmatch(text):
            return max(by_length, most_words)
        return estimate_tokens(text)


def _bridged(text: str, gaps: list[tuple[int, int]]) -> str:
    """A copy of equal length, in which these gaps and the stops before them invite no cut."""
    parts, reached = [], 0
    for start, end in gaps:
        last = "," if text[start - 1] in ".!?" else text[start - 1]
        parts += [text[reached : start - 1], last, " " * (end - start)]
        reached = end
    return "".join(parts) + text[reached:]
