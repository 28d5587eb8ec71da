"""A written answer against the gold ones, as SQuAD scores it."""

import string
import unicodedata
from collections import Counter
from collections.abc import Sequence

from workbench.answer.citations import without_marks

NAMES = ("exact_match", "f1", "contains")
_ARTICLES = frozenset({"a", "an", "the"})


def scores(text: str, golds: Sequence[str]) -> tuple[float, float, float]:
    """Each from 0 to 100, against the gold answer that suits it best. Citation marks do not count.

    >>> scores("It was Odile Ferrant [2].", ["Odile Ferrant"])
    (0.0, 66.66666666666667, 100.0)
    """
    said, wanted = _words(without_marks(text)), [words for gold in golds if (words := _words(gold))]
    return (
        100.0 * (said in wanted),
        max((_f1(said, words) for words in wanted), default=0.0),
        100.0 * any(f" {' '.join(words)} " in f" {' '.join(said)} " for words in wanted),
    )


def _words(text: str) -> list[str]:
    kept = (
        c for c in text.lower() if c not in string.punctuation and unicodedata.category(c)[0] != "P"
    )
    return [word for word in "".join(kept).split() if word not in _ARTICLES]


def _f1(said: list[str], gold: list[str]) -> float:
    return 200 * (Counter(said) & Counter(gold)).total() / (len(said) + len(gold))
