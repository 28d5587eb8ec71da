"""Cutting a document's sections into passages."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

from workbench.encoders.embedder import Vectorizer
from workbench.graph import ids
from workbench.graph.records import Node
from workbench.text.words import cut, estimate_tokens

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
    embedder: Vectorizer | None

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
        size = self.size
        count: Callable[[str], int] = partial(estimate_tokens, limit=size)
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


def _bridged(text: str, gaps: list[tuple[int, int]]) -> str:
    """A copy of equal length, in which these gaps and the stops before them invite no cut."""
    parts, reached = [], 0
    for start, end in gaps:
        last = "," if text[start - 1] in ".!?" else text[start - 1]
        parts += [text[reached : start - 1], last, " " * (end - start)]
        reached = end
    return "".join(parts) + text[reached:]
