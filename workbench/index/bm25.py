"""The term index, and BM25 over it."""

import math
from array import array
from bisect import bisect_left
from collections.abc import Iterable, Mapping, MutableMapping
from typing import ClassVar, TypeAlias

import numpy as np
from numpy.typing import NDArray

from workbench.graph.records import Node
from workbench.index.arrays import INTS, PLAIN, Codec, on_shelf, whole
from workbench.text.words import MONTHS, count_terms, counted_and_in_order, is_minor

Floats: TypeAlias = NDArray[np.float64]
Slots: TypeAlias = NDArray[np.intp]

K1 = 1.2
B = 0.75

_NO_SLOTS = array("i")


def searchable_text(node: Node) -> str:
    return f"{node.heading}\n{node.text}\n{_date_of(node)}"


def _date_of(node: Node) -> str:
    return f"{node.at.day} {MONTHS[node.at.month - 1]} {node.at.year}" if node.at else ""


class TermScores:
    """The BM25 score of each of some terms in each node that has it."""

    def __init__(self, idfs: list[float], lengths: list[int], slots: Slots, scores: Floats) -> None:
        self.idfs, self.slots, self._scores = idfs, slots, scores
        self._offsets = np.arange(len(idfs), dtype=np.int64) << 32
        self._keys = self._offsets.repeat(lengths) | slots

    def at(self, slots: Slots) -> Floats:
        """A row per term, a column per slot."""
        keys = self._offsets[:, None] | slots
        places = np.minimum(self._keys.searchsorted(keys), len(self._keys) - 1)
        return np.where(self._keys[places] == keys, self._scores[places], 0.0)

    def totals(self, size: int) -> Floats:
        """By slot."""
        totals = np.zeros(size)
        np.add.at(totals, self.slots, self._scores)
        return totals


def _posting_from(data: bytes) -> "tuple[array[int], array[int]]":
    return array("i", data[: len(data) // 2]), array("i", data[len(data) // 2 :])


class TermIndex:
    """For each term, the slots that hold it (ascending) and how often each does."""

    FROZEN: ClassVar = {
        "_postings": on_shelf(Codec(b"".join, _posting_from)),
        "_in_order": on_shelf(Codec(str.encode, bytes.decode)),
        "_lengths": INTS,
        **dict.fromkeys(("_total_length", "_count"), whole(PLAIN)),
    }

    def __init__(self) -> None:
        self._postings: MutableMapping[str, tuple[array[int], array[int]]] = {}
        # For each slot, its major terms between spaces. Those of its date follow a line break.
        self._in_order: MutableMapping[int, str] = {}
        self._lengths: array[int] = array("i")
        self._total_length = 0
        self._count = 0

    def update(self, removed: Mapping[int, Node], added: Mapping[int, Node]) -> None:
        for slot, node in removed.items():
            self.remove(slot, node)
        for slot, node in added.items():
            self.add(slot, node)

    def add(self, slot: int, node: Node) -> None:
        length, (counted, terms) = 0, counted_and_in_order(searchable_text(node))
        end = len(terms) - len(_date_of(node).split())
        self._in_order[slot] = f" {' '.join(terms[:end])} \n{' '.join(terms[end:])}"
        for term, count in counted.items():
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
        del self._in_order[slot]
        self._total_length -= self._lengths[slot]
        self._lengths[slot] = 0
        self._count -= 1

    def of(self, slot: int) -> set[str]:
        """A passage's terms, less stop words."""
        return set(self._in_order[slot].split())

    def phrase_counts(self, slots: Iterable[int], pairs: Iterable[tuple[str, str]]) -> list[int]:
        """For each slot, how many of these pairs of terms stand side by side in it."""
        phrases = [f" {first} {second} " for first, second in pairs]
        return [sum(map(self._in_order[slot].__contains__, phrases)) for slot in slots]

    def relative_length(self, slot: int) -> float:
        """1 for a passage of the mean length."""
        return self._lengths[slot] * self._count / self._total_length if self._total_length else 1.0

    def idf(self, term: str) -> float:
        return self._idf(len(self.holders(term)))

    def _idf(self, holders: int) -> float:
        return math.log(1 + (self._count - holders + 0.5) / (holders + 0.5))

    def bm25(
        self, terms: Iterable[str], implied: Mapping[str, Iterable[int]] | None = None
    ) -> TermScores:
        """Scores for each term that the index holds, in Lucene's variant of BM25.

        A term counts once in each slot for which it is `implied`, unless it is there.
        """
        mean_length = self._total_length / self._count if self._total_length else 1.0
        postings = []
        for term in terms:
            posting = self._postings.get(term)
            if implied and term in implied:
                merged = dict.fromkeys(implied[term], 1) | dict(
                    zip(*posting or ((), ()), strict=True)
                )
                held = sorted(merged)
                posting = array("i", held), array("i", map(merged.__getitem__, held))
            if posting and posting[0]:
                postings.append(posting)
        slots, counts = (np.frombuffer(b"".join(p[i] for p in postings), np.intc) for i in (0, 1))
        sizes = [len(held) for held, _ in postings]
        idfs, places = list(map(self._idf, sizes)), slots.astype(np.intp)
        damping = K1 * (1 - B + B * np.frombuffer(self._lengths, np.intc)[places] / mean_length)
        return TermScores(idfs, sizes, places, np.repeat(idfs, sizes) * counts / (counts + damping))

    def holding_all(self, terms: Iterable[str]) -> list[int]:
        """The slots that hold every term, at a cost that follows the rarest one."""
        rarest, *others = sorted(map(self.holders, terms), key=len)
        return [slot for slot in rarest if all(_holds(slots, slot) for slots in others)]

    def holds(self, slot: int, term: str) -> bool:
        return _holds(self.holders(term), slot)

    def holders(self, term: str) -> "array[int]":
        posting = self._postings.get(term)
        return posting[0] if posting else _NO_SLOTS


def _holds(slots: "array[int]", slot: int) -> bool:
    place = bisect_left(slots, slot)
    return place < len(slots) and slots[place] == slot
