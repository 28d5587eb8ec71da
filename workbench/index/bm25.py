"""The term index, and BM25 over it."""

import math
from array import array
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, count
from typing import ClassVar, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from workbench.graph.records import Node
from workbench.index.arrays import ARRAY, PART, PLAIN, whole
from workbench.index.ragged import RAGGED, Ints, Ragged, Vocabulary, runs, with_room
from workbench.text.labels import numbers_asked_for
from workbench.text.words import (
    MONTHS,
    has_no_capitals,
    is_minor,
    is_unspaced,
    label_terms,
    number_term,
    pieces_of,
    query_terms,
    read_piece,
)

Floats: TypeAlias = NDArray[np.float64]
Slots: TypeAlias = NDArray[np.intp]

K1 = 1.2
B = 0.75

# The kinds of term in a script without capitals. Others are of kind 0.
CASELESS_SYLLABLE, CASELESS_WORD = 1, 2

# These bound the memory of a build, and of a query's table of scores.
_CHARACTERS_AT_ONCE = 1 << 24
_SMALL_TABLE = 1 << 18

_DATE_TERMS = 3


def searchable_text(node: Node) -> str:
    date = f"{node.at.day} {MONTHS[node.at.month - 1]} {node.at.year}" if node.at else ""
    return f"{node.heading}\n\n{node.text}\n{date}"


@dataclass(eq=False)
class TermScores:
    """The BM25 score of each of some terms in each node that has it."""

    # Of the terms that some node has: their idfs, and how many nodes have each.
    idfs: list[float]
    sizes: list[int]
    # Term by term, and ascending for each.
    slots: Slots
    scores: Floats
    idfs_of_unknown: list[float]
    _table: tuple[Ints, Floats] | None = None

    def at(self, slots: Slots) -> Floats:
        """A row per term, a column per slot. A slot of -1 holds no term."""
        cells = len(self.sizes) * len(self.slots)
        if not self._table and (cells <= _SMALL_TABLE or len(self.slots) <= 8 * len(slots)):
            self._table = self._tabled()
        if self._table:
            columns, table = self._table
            return table.take(columns.take(slots + 1, mode="clip"), axis=1)
        found, end = np.zeros((len(self.sizes), len(slots))), 0
        for row, size in zip(found, self.sizes, strict=True):
            holders, end = self.slots[end : end + size], end + size
            places = np.minimum(holders.searchsorted(slots), size - 1)
            row[:] = np.where(holders[places] == slots, self.scores[end - size + places], 0.0)
        return found

    def _tabled(self) -> tuple[Ints, Floats]:
        """Each slot's column, at `slot + 1`; and the table, whose first column is for no term."""
        places = self.slots + 1
        columns = np.zeros(int(places.max(initial=0)) + 2, np.int32)
        columns[places] = np.arange(1, len(places) + 1)
        table = np.zeros((len(self.sizes), len(places) + 1))
        table[np.arange(len(self.sizes)).repeat(self.sizes), columns[places]] = self.scores
        return columns, table

    def totals(self, size: int) -> Floats:
        """By slot."""
        totals = np.zeros(size)
        np.add.at(totals, self.slots, self.scores)
        return totals


class TermIndex:
    """Terms go by their numbers in `vocabulary`, on which no result may depend."""

    FROZEN: ClassVar = {
        "vocabulary": PART,
        "kinds": ARRAY,
        **dict.fromkeys(("postings", "in_order"), RAGGED),
        "_lengths": ARRAY,
        **dict.fromkeys(("_total_length", "count"), whole(PLAIN)),
    }

    def __init__(self) -> None:
        self.vocabulary = Vocabulary()
        self.kinds = np.zeros(0, np.uint8)
        # By term, ascending: `slot << 32 | count` for each passage that holds it.
        self.postings = Ragged.empty(np.int64)
        # By slot: its major terms. Those of its date are `~term`, as they make no phrase.
        self.in_order = Ragged.empty()
        self._lengths = np.zeros(0, np.int32)
        self._total_length = self.count = 0

    def update(self, removed: Mapping[int, Node], added: Mapping[int, Node]) -> None:
        for slots, texts in _batches(removed):
            self._remove(slots, texts)
        for slots, texts in _batches(added):
            self._add(slots, texts, np.array([bool(added[slot].at) for slot in slots.tolist()]))

    def _add(self, slots: Slots, texts: list[str], is_dated: NDArray[np.bool_]) -> None:
        read = _read(texts)
        numbers = self.vocabulary.add(read.terms)
        self.kinds = with_room(self.kinds, int(numbers.max(initial=-1)) + 1)
        self.kinds[numbers] = [0 if term.isascii() else _kind(term) for term in read.terms]
        self.postings.insert(*read.postings(numbers, slots))

        is_major = ~np.fromiter(map(is_minor, read.terms), bool, len(read.terms))
        is_kept = is_major[read.words]
        in_order = numbers[read.words[is_kept]]
        sizes = np.bincount(read.word_texts[is_kept], minlength=len(slots))
        dates = sizes.cumsum()[is_dated, None] - np.arange(1, _DATE_TERMS + 1)
        in_order[dates] = ~in_order[dates]
        self.in_order.extend(slots, sizes, in_order)

        lengths = sizes + np.bincount(read.extra_texts[is_major[read.extras]], minlength=len(slots))
        self._lengths = with_room(self._lengths, int(slots.max()) + 1)
        self._lengths[slots] = lengths
        self._total_length += int(lengths.sum())
        self.count += len(slots)

    def _remove(self, slots: Slots, texts: list[str]) -> None:
        read = _read(texts)
        numbers = self.vocabulary.numbers(read.terms)
        self.postings.delete(*read.postings(numbers, slots))
        self.in_order.clear(slots)
        unheld = numbers[self.postings.sizes[numbers] == 0]
        self.vocabulary.remove(unheld)
        self._total_length -= int(self._lengths[slots].sum())
        self.count -= len(slots)
        self.kinds, self._lengths = with_room(self.kinds, 0), with_room(self._lengths, 0)
        self.kinds[unheld] = self._lengths[slots] = 0

    def phrase_counts(self, slots: Slots, pairs: Collection[tuple[str, str]]) -> Ints:
        """For each slot, how many of these pairs of terms stand side by side in it."""
        numbers = self.vocabulary.numbers([*chain.from_iterable(pairs)])
        wanted = np.sort(_pairs(numbers[::2], numbers[1::2]))
        terms = self.in_order.take(slots)
        owners = np.arange(len(slots)).repeat(self.in_order.sizes[slots])
        found = _pairs(terms[:-1], terms[1:])
        which = wanted.searchsorted(found)
        is_phrase = (wanted.take(which, mode="clip") == found) & (found >= 0)
        places = (is_phrase & (owners[:-1] == owners[1:])).nonzero()[0]
        held = set(zip(owners[places].tolist(), which[places].tolist(), strict=True))
        return np.bincount([owner for owner, _ in held], minlength=len(slots))

    def relative_length(self, slot: int) -> float:
        """1 for a passage of the mean length."""
        total = self._total_length
        return int(self._lengths[slot]) * self.count / total if total else 1.0

    def asked_by(self, query: str) -> list[str]:
        """The query's terms, with those of its labels that some passage has."""
        held = (term for term in label_terms(query) if self.vocabulary.number(term) >= 0)
        return sorted({*query_terms(query), *held})

    def numbered_in(self, query: str) -> Iterator[list[int]]:
        """For each section or clause that the query names by its number, the slots."""
        return (self.holding_all([number_term(n)]) for n in numbers_asked_for(query))

    def idf(self, term: str) -> float:
        return self._idf(len(self._posting(term)))

    def _idf(self, holders: int) -> float:
        return math.log(1 + (self.count - holders + 0.5) / (holders + 0.5))

    def bm25(
        self, terms: Collection[str], implied: Mapping[str, Iterable[int]] | None = None
    ) -> TermScores:
        """Scores for each term that the index holds, in Lucene's variant of BM25.

        A term counts once in each slot for which it is `implied`, unless it is there.
        """
        mean_length = self._total_length / self.count if self._total_length else 1.0
        postings, unknown = [], []
        for term, number in zip(terms, self.vocabulary.numbers(terms).tolist(), strict=True):
            posting = _NOBODY if number < 0 else self.postings[number]
            if implied and term in implied:
                posting = _with_others(posting, np.fromiter(implied[term], np.int64))
            if len(posting):
                postings.append(posting)
            else:
                unknown.append(self._idf(0))
        sizes = list(map(len, postings))
        idfs, entries = list(map(self._idf, sizes)), np.concatenate(postings or [_NOBODY])
        slots, counts = entries >> 32, (entries & 0xFFFFFFFF).astype(np.float64)
        damping = K1 * (1 - B + B * self._lengths.take(slots) / mean_length)
        scores = np.array(idfs).repeat(sizes) * counts / (counts + damping)
        return TermScores(idfs, sizes, slots, scores, unknown)

    def holding_all(self, terms: Iterable[str]) -> list[int]:
        """The slots that hold every term, at a cost that follows the rarest one."""
        rarest, *others = sorted(map(self._posting, terms), key=len)
        slots = rarest >> 32
        for posting in others:
            slots = slots[_are_in(posting, slots)]
        found: list[int] = slots.tolist()
        return found

    def _posting(self, term: str) -> NDArray[np.int64]:
        number = self.vocabulary.number(term)
        return _NOBODY if number < 0 else self.postings[number]


_NOBODY = np.zeros(0, np.int64)


def _are_in(posting: NDArray[np.int64], slots: Slots) -> NDArray[np.bool_]:
    if not len(posting):
        return np.zeros(len(slots), bool)
    are_in: NDArray[np.bool_] = (
        posting.take(posting.searchsorted(slots << 32), mode="clip") >> 32 == slots
    )
    return are_in


def _with_others(posting: NDArray[np.int64], slots: Slots) -> NDArray[np.int64]:
    return np.sort(np.concatenate([posting, slots[~_are_in(posting, slots)] << 32 | 1]))


def _pairs(firsts: Ints, seconds: Ints) -> Ints:
    """Below 0 if either is."""
    return firsts.astype(np.int64) << 32 | seconds


def _kind(term: str) -> int:
    if not has_no_capitals(term):
        return 0
    # A single character of an unspaced script is a syllable, and a short word mostly grammar.
    return CASELESS_WORD if len(term) > (1 if is_unspaced(term) else 2) else CASELESS_SYLLABLE


# Reading many texts at once. Each different piece between spaces is split and stemmed only once.


class _Reading(NamedTuple):
    """Each occurrence as its place in `terms` and its text's place. See `read_piece`."""

    terms: list[str]
    words: Ints
    word_texts: Ints
    extras: Ints
    extra_texts: Ints

    def postings(self, numbers: Ints, slots: Slots) -> tuple[Ints, Ints]:
        """Term numbers and their entries, ascending."""
        keys = numbers.astype(np.int64) << 32
        is_sign = np.zeros(len(keys), bool)
        extras = np.unique(self.extras)
        is_sign[extras] = [is_minor(self.terms[place]) for place in extras.tolist()]
        extra_keys, signs = keys[self.extras] | slots[self.extra_texts], is_sign[self.extras]
        # A sign counts once in a text.
        sign_keys = np.sort(extra_keys[signs])
        word_keys = keys[self.words] | slots[self.word_texts]
        keys = np.concatenate([word_keys, extra_keys[~signs], sign_keys[runs(sign_keys)[0]]])
        keys.sort()
        firsts, counts = runs(keys)
        keys = keys[firsts]
        return keys >> 32, keys << 32 | counts


def _read(texts: Sequence[str]) -> _Reading:
    pieces: dict[str, int] = defaultdict(count().__next__)
    terms: dict[str, int] = defaultdict(count().__next__)
    found, ends = array("i"), [0]
    for text in texts:
        found.extend(map(pieces.__getitem__, pieces_of(text)))
        ends.append(len(found))
    occurrences = np.frombuffer(found, np.intc)
    text_of = np.arange(len(texts), dtype=np.int32).repeat(np.diff(ends))

    def spelt_out(by_piece: list[tuple[str, ...]]) -> tuple[Ints, Ints]:
        places = np.fromiter(map(terms.__getitem__, chain.from_iterable(by_piece)), np.int32)
        rows = Ragged.of(np.fromiter(map(len, by_piece), np.int32, len(by_piece)), places)
        return rows.take(occurrences), text_of.repeat(rows.sizes[occurrences])

    read = list(map(read_piece, pieces))
    words, extras = spelt_out([words for words, _ in read]), spelt_out([rest for _, rest in read])
    return _Reading(list(terms), *words, *extras)


def _batches(nodes: Mapping[int, Node]) -> Iterator[tuple[Slots, list[str]]]:
    slots, texts, size = [], [], 0
    for slot, node in nodes.items():
        slots.append(slot)
        texts.append(searchable_text(node))
        if (size := size + len(texts[-1])) >= _CHARACTERS_AT_ONCE:
            yield np.array(slots, np.intp), texts
            slots, texts, size = [], [], 0
    if slots:
        yield np.array(slots, np.intp), texts
