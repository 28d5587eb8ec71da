"""Telling a copy of a passage from one that only resembles it."""

from dataclasses import dataclass
from itertools import pairwise

from workbench.graph.records import Node
from workbench.text.words import count_terms, fold, split

_SAME_WORDING = 0.8
_SHORT_TEXT_WORDS = 5
_NEGATIONS = frozenset({"no", "not", "never", "nor", "none", "cannot", "without"})


@dataclass(frozen=True)
class Wording:
    """Vectors would take "budget: 40" and "budget: 50" for copies, so this compares words."""

    pairs: frozenset[tuple[str, str]]
    words: frozenset[str]
    facts: frozenset[str]
    heading: frozenset[str]

    @classmethod
    def of(cls, node: Node) -> "Wording":
        written = split(node.text)[0]
        keys = [fold(word) for word in written] or [node.text]
        facts = (fold(word) for word in written if not word.islower() or _negates(fold(word)))
        pairs = frozenset(pairwise(["", *keys, ""]))
        return cls(pairs, frozenset(keys), frozenset(facts), frozenset(count_terms(node.heading)))

    def overlap(self, other: "Wording") -> float:
        return len(self.words & other.words) / len(self.words | other.words)

    def repeats(self, kept: "Wording", query_terms: frozenset[str]) -> bool:
        """Nearly the same wording, with no other name, number or negation."""
        if len(self.pairs & kept.pairs) < _SAME_WORDING * len(self.pairs | kept.pairs):
            return False
        if (self.facts | kept.facts) & (self.words ^ kept.words):
            return False
        # "Prefers tea" under two titles, or from two speakers, is two facts.
        if len(self.words) < _SHORT_TEXT_WORDS and self.heading != kept.heading:
            return False
        return not (self.heading - kept.heading) & query_terms


def _negates(key: str) -> bool:
    return key in _NEGATIONS or key.endswith("n't")
