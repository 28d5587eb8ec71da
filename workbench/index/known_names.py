"""Names to look for in text, because a title, a table or the user has given them."""

from array import array
from collections.abc import Iterable, Iterator, MutableMapping
from itertools import compress, count
from typing import ClassVar

from workbench.index.arrays import Codec, on_shelf
from workbench.text.prose import Prose, Span
from workbench.text.words import is_unspaced

# How often these words were given as a name, how many longer names open with them, and then the
# lengths to try, longest first. A length may outlast its names.
Entry = list[int]
_GIVEN, _LONGER, _LENGTHS = range(3)

_ENTRIES = on_shelf(
    Codec[Entry](lambda entry: array("i", entry).tobytes(), lambda data: array("i", data).tolist())
)


class KnownNames:
    """Each is counted as often as it was given, and is known while any of these stands."""

    FROZEN: ClassVar = dict.fromkeys(("_in_words", "_in_characters"), _ENTRIES)

    def __init__(self) -> None:
        # By each name, its first word and its first two; without spaces, its first two characters.
        self._in_words: MutableMapping[str, Entry] = {}
        self._in_characters: MutableMapping[str, Entry] = {}

    def count(self, keys: Iterable[str], step: int) -> set[str]:
        """Give each once more (1) or once less (-1). Returns those that came or went by that."""
        changed = set()
        for key in keys:
            if not key.isascii() and is_unspaced(key):
                table, length, openings = self._in_characters, len(key), [key[:2]]
            else:
                words = key.split(" ")
                table, length = self._in_words, len(words)
                openings = [words[0], " ".join(words[:2])][: length - 1]
            given = _counted(table, key, _GIVEN, step)[_GIVEN]
            if given == (step > 0):
                changed.add(key)
                for opening in openings:
                    entry = _counted(table, opening, _LONGER, step)
                    if length not in entry[_LENGTHS:]:
                        entry[_LENGTHS:] = sorted([length, *entry[_LENGTHS:]], reverse=True)
        return changed

    def matches(self, prose: Prose, starts: Iterable[int] | None = None) -> list[Span]:
        """Each name that starts at one of these words (or any). Left to right, longest first."""
        keys, entry_of, found = prose.keys, self._in_words.get, []
        if not self._in_words:
            return []
        for start in compress(count(), map(entry_of, keys)) if starts is None else starts:
            if not (first := entry_of(keys[start])):
                continue
            if first[_LONGER] and start + 1 < len(keys):
                two = entry_of(f"{keys[start]} {keys[start + 1]}")
                for length in two[_LENGTHS:] if two else ():
                    end = start + length
                    if end <= len(keys) and entry_of(" ".join(keys[start:end]), (0,))[_GIVEN]:
                        found.append((start, end))
                if two and two[_GIVEN]:
                    found.append((start, start + 2))
            if first[_GIVEN]:
                found.append((start, start + 1))
        return found

    def inside_words(self, prose: Prose) -> Iterator[str]:
        """The longest names without overlap, for scripts that do not mark where a word ends."""
        if prose.is_ascii or not self._in_characters:
            return
        text, entry_of = " ".join(prose.keys), self._in_characters.get
        start = 0 if is_unspaced(text) else len(text)
        while start < len(text):
            lengths = entry_of(text[start : start + 2], [])[_LENGTHS:]
            candidates = (text[start : start + length] for length in lengths)
            if key := next((key for key in candidates if entry_of(key, (0,))[_GIVEN]), ""):
                yield key
            start += len(key) or 1


def longest(matches: Iterable[Span]) -> list[Span]:
    """Those that no earlier match overlaps."""
    kept, reached = [], 0
    for span in matches:
        if span[0] >= reached:
            kept.append(span)
            reached = span[1]
    return kept


def _counted(table: MutableMapping[str, Entry], key: str, which: int, step: int) -> Entry:
    entry = table.get(key)
    if entry is None:
        entry = table[key] = [0, 0]
    entry[which] += step
    if not (entry[_GIVEN] or entry[_LONGER]):
        del table[key]
    return entry
