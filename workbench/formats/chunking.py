"""Cutting a document's sections into passages."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

from workbench.encoders.embedder import Vectorizer
from workbench.graph import ids
from workbench.graph.records import Node
from workbench.text.words import cut, estimate_tokens

# About an eighth of a chunk.
_SCRAP_CHARACTERS_PER_TOKEN = 0.5
# Whole blocks up to this share of a chunk, such as a signature, stay with what follows.
_SCRAP_SHARE = 0.25
# A longer block is not counted, so that counting a huge one costs nothing.
_MOST_CHARACTERS_PER_TOKEN = 20
_LINE_END = re.compile(r"\n+")
_TRIMMED = re.compile(r"\S(?:.*\S)?", re.DOTALL)

Span = tuple[int, int]


@dataclass(frozen=True)
class Section:
    """A stretch of a document's text under one title, and where its blocks start, if known."""

    title: str | None
    start: int
    end: int
    blocks: Sequence[int] = ()


@dataclass(frozen=True)
class Chunker:
    """Cuts to `size` tokens, or to what the embedder's window has room for, if that is less."""

    size: int
    embedder: Vectorizer | None

    def chunks(self, whole: Node, sections: Iterable[Section]) -> Iterator[Node]:
        """Pieces of `whole`. An id follows its text, so it outlasts edits elsewhere."""
        seen: Counter[tuple[str | None, str]] = Counter()
        for section in sections:
            if section.start == section.end:
                continue
            titled = replace(whole, title=section.title)
            edges = [*(section.blocks or [section.start]), section.end]
            for span in self._packed(titled.heading, whole.text, edges):
                text = whole.text[slice(*span)]
                seen[section.title, text] += 1
                identity = (whole.document, section.title, text, seen[section.title, text])
                yield replace(titled, id=ids.generated("passage", *identity), text=text, span=span)

    def fits(self, heading: str, text: str, start: int, end: int) -> bool:
        size, count = self._measure(heading)
        return end - start <= size * _MOST_CHARACTERS_PER_TOKEN and count(text[start:end]) <= size

    def _measure(self, heading: str) -> tuple[int, Callable[[str], int]]:
        if self.embedder:
            room = self.embedder.room(heading) or self.size
            return min(self.size, room), self.embedder.count_tokens
        return self.size, partial(estimate_tokens, limit=self.size)

    def _packed(self, heading: str, text: str, edges: Sequence[int]) -> list[Span]:
        """As many whole blocks as fit in each. Only a block that fits in none is cut."""
        size, count = self._measure(heading)

        def tokens(start: int, end: int) -> int:
            is_huge = end - start > size * _MOST_CHARACTERS_PER_TOKEN
            return size + 1 if is_huge else count(text[start:end])

        spans: list[Span] = []
        first = last = edges[0]
        used = 0
        for start, end in pairwise(edges):
            if used + (needed := tokens(start, end)) <= size:
                used, last = used + needed, start if needed else last
                continue
            # A line that leads into a list or a listing says nothing alone, and goes with it.
            is_scrap = used < size * _SCRAP_SHARE
            lead = first if is_scrap else last if text[last:start].rstrip()[-1:] == ":" else start
            is_code = text.startswith("```", start)
            may_cut = is_scrap and not is_code
            if "```" in text[lead:start] or (needed <= size < tokens(lead, end) and not may_cut):
                lead = start
            spans.append((first, lead))
            first = lead
            if (used := tokens(lead, end)) > size:
                lines = (
                    [m.end() for m in _LINE_END.finditer(text, start, end - 1)] if is_code else []
                )
                if len(lines) > 1:
                    pieces = self._packed(heading, text, [lead, *lines, end])
                else:
                    pieces = [(lead + a, lead + b) for a, b in self.spans(heading, text[lead:end])]
                spans += pieces[:-1]
                first = pieces[-1][0] if pieces else end
                used = tokens(first, end)
            last = max(first, start)
        spans.append((first, edges[-1]))
        return [found.span() for span in spans if (found := _TRIMMED.search(text, *span))]

    def spans(self, heading: str, text: str) -> list[Span]:
        """Of running text: at the end of a paragraph if possible, else of a sentence or a word."""
        size, count = self._measure(heading)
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
