"""Whether one text repeats another, whatever the case, spacing and punctuation."""

import re
from collections.abc import Iterable, Iterator

from workbench.text.spelling import as_typed

_RUN = 8
# Anything shorter turns up by chance.
_SHORTEST = 10
_WORD = re.compile(r"\w+")


class Originals:
    """A text quotes these if it holds a run of eight words of one, or the whole of a short one."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._runs: set[tuple[str, ...]] = set()
        self._short: set[str] = set()
        for words in map(_words, texts):
            self._runs.update(_runs(words))
            if len(words) < _RUN and len(whole := " ".join(words)) >= _SHORTEST:
                self._short.add(f" {whole} ")

    def are_quoted_in(self, value: object) -> bool:
        """In any string of a JSON value."""
        words = _words("\n".join(strings_in(value)))
        whole = f" {' '.join(words)} "
        return not self._runs.isdisjoint(_runs(words)) or any(s in whole for s in self._short)


def strings_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for part in value.items() if isinstance(value, dict) else value:
            yield from strings_in(part)


def _words(text: str) -> list[str]:
    return _WORD.findall(as_typed(text).casefold())


def _runs(words: list[str]) -> Iterator[tuple[str, ...]]:
    return zip(*(words[start:] for start in range(_RUN)), strict=False)
