"""Names to look for in text, because a title, a table or the user has given them."""

from collections import Counter
from collections.abc import Iterable, Iterator, MutableMapping
from typing import ClassVar

from workbench.index.freezing import (
    COUNTER,
    PLAIN,
    on_shelf,
)
from workbench.index.tally import count_down
from workbench.text.names import Prose
from workbench.text.words import is_unspaced


class KnownNames:
    """Each is counted as often as it was given, and is known while any of these stands."""

    FROZEN: ClassVar = {
        "_counts": on_shelf(PLAIN),
        **dict.fromkeys(("_in_words", "_in_characters"), on_shelf(COUNTER)),
    }

    def __init__(self) -> None:
        self._counts: MutableMapping[str, int] = {}
        # How many names have each length, by their first word; without spaces, by two characters.
        self._in_words: MutableMapping[str, Counter[int]] = {}
        self._in_characters: MutableMapping[str, Counter[int]] = {}

    def add(self, keys: Iterable[str]) -> set[str]:
        """Returns those that were not known."""
        new = set()
        for key in keys:
            self._counts[key] = self._counts.get(key, 0) + 1
            if self._counts[key] == 1:
                table, opening, length = self._entry(key)
                table.setdefault(opening, Counter())[length] += 1
                new.add(key)
        return new

    def drop(self, keys: Iterable[str]) -> set[str]:
        """Returns those that are known no more."""
        gone = set()
        for key in keys:
            count_down(self._counts, key)
            if key not in self._counts:
                table, opening, length = self._entry(key)
                count_down(table[opening], length)
                if not table[opening]:
                    del table[opening]
                gone.add(key)
        return gone

    def spans(self, prose: Prose, starts: Iterable[int] | None = None) -> Iterator[tuple[int, int]]:
        """The longest name from each of these words (or any), left to right and without overlap."""
        if starts is None:
            starts = [i for i, key in enumerate(prose.keys) if key in self._in_words]
        reached = 0
        for start in starts:
            if start < reached:
                continue
            for length in sorted(self._in_words.get(prose.keys[start], ()), reverse=True):
                end = start + length
                if end <= len(prose.keys) and prose.key(start, end) in self._counts:
                    reached = end
                    yield start, end
                    break

    def inside_words(self, prose: Prose) -> Iterator[str]:
        """The same for scripts that do not mark where a word ends."""
        text = " ".join(prose.keys) if self._in_characters else ""
        start = 0 if is_unspaced(text) else len(text)
        while start < len(text):
            lengths = sorted(self._in_characters.get(text[start : start + 2], ()), reverse=True)
            key = next((k for n in lengths if (k := text[start : start + n]) in self._counts), "")
            if key:
                yield key
            start += len(key) or 1

    def _entry(self, key: str) -> tuple[MutableMapping[str, Counter[int]], str, int]:
        if not key.isascii() and is_unspaced(key):
            return self._in_characters, key[:2], len(key)
        words = key.split(" ")
        return self._in_words, words[0], len(words)
