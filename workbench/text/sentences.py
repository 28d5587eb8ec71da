"""Cutting text into pieces of bounded size, at paragraph and sentence ends where possible."""

import re
from collections.abc import Callable

from semantic_text_splitter import TextSplitter

TokenCounter = Callable[[str], int]

_SOFT_WRAP = re.compile(r"(?<=[^\n])\n(?=[ \t]*(?![-*+>|#]|\d+[.)] |```)\S)")
_ABBREVIATION_DOT = re.compile(r"\b(Mrs?|Ms|Dr|Prof|St|Jr|Sr|vs|e\.g|i\.e|[A-Z])\.(?= )")
# The splitter's time grows with the square of its input, so a longer text is fed in blocks.
_WHOLE_CHARACTERS = 20_000
_BLOCK_CHARACTERS_PER_TOKEN = 16


def cut(text: str, size: int, count: TokenCounter) -> list[tuple[int, int]]:
    """The start and end of each piece, none of which counts more than `size` tokens."""
    # The splitter prefers any line end to a sentence end, and takes "Dr." for one. It reads a
    # copy of equal length in which both are disguised.
    disguised = _ABBREVIATION_DOT.sub(r"\1,", _SOFT_WRAP.sub(" ", text))
    if len(text) <= size and count(trimmed := disguised.strip()) <= size:
        start = len(disguised) - len(disguised.lstrip())
        return [(start, start + len(trimmed))] if trimmed else []
    splitter = TextSplitter.from_callback(count, size)
    usual = len(text) if len(text) <= _WHOLE_CHARACTERS else size * _BLOCK_CHARACTERS_PER_TOKEN
    spans: list[tuple[int, int]] = []
    start, length = 0, usual
    while True:
        pieces = splitter.chunk_indices(disguised[start : start + length])
        found = [(start + offset, start + offset + len(piece)) for offset, piece in pieces]
        if start + length >= len(text):
            return spans + found
        if len(found) < 3:
            length *= 2
            continue
        # Where the block ends may have shaped its last two pieces, so they are cut again.
        spans += found[:-2]
        start, length = found[-2][0], usual
