"""Cutting text into pieces of bounded size, at paragraph and sentence ends where possible."""

import re
from collections.abc import Callable

from semantic_text_splitter import TextSplitter

TokenCounter = Callable[[str], int]

_SOFT_WRAP = re.compile(r"(?<=[^\n])\n(?=[ \t]*(?![-*+>|#]|\d+[.)] |```)\S)")
_ABBREVIATION_DOT = re.compile(r"\b(Mrs?|Ms|Dr|Prof|St|Jr|Sr|vs|e\.g|i\.e|[A-Z])\.(?= )")


def cut(text: str, size: int, count: TokenCounter) -> list[tuple[int, int]]:
    """The start and end of each piece, none of which counts more than `size` tokens."""
    # The splitter prefers any line end to a sentence end, and takes "Dr." for one. It reads a
    # copy of equal length in which both are disguised.
    disguised = _ABBREVIATION_DOT.sub(r"\1,", _SOFT_WRAP.sub(" ", text))
    pieces = TextSplitter.from_callback(count, size).chunk_indices(disguised)
    return [(start, start + len(piece)) for start, piece in pieces]
