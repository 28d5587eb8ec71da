"""The term index, and BM25 over it."""

import math
from array import array
from bisect import bisect_left
from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from workbench.graph.records import Node
from workbench.text.words import MONTHS, count_terms, is_minor

Floats: TypeAlias = NDArray[np.float64]
Slots: TypeAlias = NDArray[np.intp]

K1 = 1.2
B = 0.75


def searchable_text(node: Node) -> str:
    date = f"{node.at.day} {MONTHS[node.at.month - 1]} {node.at.year}" if node.at else ""
    return f"{node.heading}\n{node.text}\n{date}"


class TermScores(NamedTuple):
    """One query term's BM25 score in each node that has it. Slots ascend."""

    slots: Slots
    scores: Floats
    idf: float

    def at(self, slots: Slots) -> Floats:
        places = np.minimum(np.searchsorted(self.slots, slots), len(self.slots) - 1)
        return np.where(self.slots[places] == slots, self.scores[places], 0.0)


class TermIndex:
    """For each term, the slots that hold it (ascending) and how often each does."""

    def __init__(self) -> None:
        self._postings: dict[str, tuple[array[int], array[int]]] = {}
        self._lengths: array[int] = array("i")
        self._total_length = 0
        self._count = 0

    def add(self, slot: int, node: Node) -> None:
        length = 0
        for term, count in count_terms(searchable_text(node)).items():
            posting = self._postings.get(term)
            if posting is None:
                posting = self._postings[term] = (array("i"), array("i"))
            slots, counts = posting
            place = bisect_left(slots, slot)
            slots.insert(place, slot)
            counts.insert(place, count)
            length += 0 if is_minor(term) else count
        self._lengths.extend([0] * (slot + 1 - len(self._lengths)))
        self._lengths[slot] = length
        self._total_length += length
        self._count += 1

    def remove(self, slot: int, node: Node) -> None:
        for term in count_terms(searchable_text(node)):
            slots, counts = self._postings[term]
            place = bisect_left(slots, slot)
            del slots[place], counts[place]
            if not slots:
                del self._postings[term]
        self._total_length -= self._lengths[slot]
        self._lengths[slot] = 0
        self._count -= 1

    def relative_length(self, slot: int) -> float:
        """1 for a passage of the mean length."""
        return self._lengths[slot] * self._count / self._total_length if self._total_length else 1.0

    def idf(self, term: str) -> float:
        return self._idf(len(self.holders(term)))

    def _idf(self, holders: int) -> float:
        return math.log(1 + (self._count - holders + 0.5) / (holders + 0.5))

    def bm25(
        self, terms: Iterable[str], implied: Mapping[str, Iterable[int]] | None = None
    ) -> list[TermScores]:
        """Scores for each term that the index holds, in Lucene's variant of BM25.

        A term counts once in each slot for which it is `implied`, unless it is there.
        """
        mean_length = self._total_length / self._count if self._total_length else 1.0
        found = []
        for term in terms:
            held, times = self._postings.get(term) or ((), ())
            if implied and term in implied:
                merged = dict.fromkeys(implied[term], 1) | dict(zip(held, times, strict=True))
                held, times = zip(*sorted(merged.items()), strict=True)
            if held:
                slots, counts = np.array(held, np.intp), np.array(times, np.float64)
                lengths = np.frombuffer(self._lengths, np.intc)[slots]
                damping, idf = K1 * (1 - B + B * lengths / mean_length), self._idf(len(slots))
                found.append(TermScores(slots, idf * counts / (counts + damping), idf))
        return found

    def holding_all(self, terms: Iterable[str]) -> list[int]:
        """The slots that hold every term, at a cost that follows the rarest one."""
        rarest, *others = sorted(map(self.holders, terms), key=len)
        return [slot for slot in rarest if all(_holds(slots, slot) for slots in others)]

    def holds(self, slot: int, term: str) -> bool:
        return _holds(self.holders(term), slot)

    def holders(self, term: str) -> "array[int]":
        posting = self._postings.get(term)
        return posting[0] if posting else array("i")


def _holds(slots: "array[int]", slot: int) -> bool:
    place = bisect_left(slots, slot)
    return place < len(slots) and slots[place] == slot
