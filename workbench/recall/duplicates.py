"""Telling a copy of a passage from one that only resembles it."""

from collections.abc import Set
from functools import cached_property
from itertools import pairwise

from workbench.graph.records import Node
from workbench.text.words import STOP_WORDS, count_terms, fold, split

_SAME_WORDING = 0.8
_SHORT_TEXT_WORDS = 5
_DATE_WORDS = 3
_NEGATIONS = frozenset({"no", "not", "never", "nor", "none", "cannot", "without"})


class Wording:
    """Vectors would take "budget: 40" and "budget: 50" for copies, so this compares words."""

    def __init__(self, node: Node, terms: Set[str] = frozenset()) -> None:
        """`terms` are those that the index has for it. They spare most texts a reading."""
        self._node, self._terms = node, terms

    @cached_property
    def _written(self) -> list[str]:
        return split(self._node.text)[0]

    @cached_property
    def _keys(self) -> list[str]:
        return list(map(fold, self._written)) or [self._node.text]

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(self._keys)

    @cached_property
    def pairs(self) -> frozenset[tuple[str, str]]:
        return frozenset(pairwise(["", *self._keys, ""]))

    @cached_property
    def facts(self) -> frozenset[str]:
        return frozenset(fold(w) for w in self._written if not w.islower() or _negates(fold(w)))

    @cached_property
    def heading(self) -> frozenset[str]:
        return frozenset(count_terms(self._node.heading))

    def overlap(self, other: "Wording") -> float:
        return len(self.words & other.words) / len(self.words | other.words)

    def repeats(self, kept: "Wording", query_terms: frozenset[str]) -> bool:
        """Nearly the same wording, with no word swapped, and no other name, number or negation."""
        if self._has_many_words_beyond(kept):
            return False
        shared = len(self.pairs & kept.pairs)
        if shared < _SAME_WORDING * (len(self.pairs) + len(kept.pairs) - shared):
            return False
        if (self.facts | kept.facts) & (self.words ^ kept.words):
            return False
        extra, lacking = self.words - kept.words - STOP_WORDS, kept.words - self.words - STOP_WORDS
        if len(extra) > 1 or (extra and lacking):
            return False
        # "Prefers tea" under two titles, or from two speakers, is two facts.
        if len(self.words) < _SHORT_TEXT_WORDS and self.heading != kept.heading:
            return False
        return not (self.heading - kept.heading) & query_terms

    def _has_many_words_beyond(self, other: "Wording") -> bool:
        """An ASCII term stands for a word, which may also be in the heading or the date."""
        beyond = sum(map(str.isascii, self._terms - other._terms)) if other._terms else 0
        return beyond > 1 + len(self.heading) + _DATE_WORDS


def _negates(key: str) -> bool:
    return key in _NEGATIONS or key.endswith("n't")
