"""Passages that say what a selected one says: true copies, and those that are merely alike."""

from collections.abc import Hashable, Iterator
from functools import cached_property

import numpy as np

from workbench.graph.records import Node
from workbench.index.bm25 import Floats, Slots
from workbench.index.ragged import Ragged
from workbench.recall.conflicts import opponents, statement_of, wording_of
from workbench.recall.cosines import background, rescaled, sample_of
from workbench.recall.results import PassedOver
from workbench.recall.run import RunState
from workbench.text.words import key_of

# Under this many characters, the same words in another file are about something else.
_SHORT = 200
_ANY_FILE = object()


class Copies:
    """The selected passages by what they state, so that a copy is found in one look-up."""

    def __init__(self, run: RunState) -> None:
        self._run = run
        self._wordings: dict[str, str] = {}
        # By title. What they state is read only once another passage has that title too.
        self._unread: dict[str | None, list[Node]] = {}
        self._selected: dict[Hashable, list[tuple[Node, set[str], PassedOver]]] = {}

    def note(self, pick: str) -> None:
        node = self._run.node(pick)
        self._unread.setdefault(node.title, []).append(node)

    def as_copy(self, pick: str) -> PassedOver | None:
        """January's "Rent, 900" is not February's, but a long passage in two files was copied."""
        node = self._run.node(pick)
        if (unread := self._unread.get(node.title)) is None:
            return None
        while unread:
            self._read(unread.pop(0))
        is_copied = len(node.text) >= _SHORT and all(name.role != "cell" for name in node.names)
        key = self._fact(node), _ANY_FILE if is_copied else node.file
        for original, against, verdict in self._selected.get(key, ()):
            if node.metadata == original.metadata and pick not in against:
                return verdict
        return None

    def _read(self, node: Node) -> None:
        fact, against = self._fact(node), set(opponents(self._run.index, node.id, self._run.then))
        entry = node, against, PassedOver("redundant", node.id, 1.0)
        for file in (node.file, _ANY_FILE):
            self._selected.setdefault((fact, file), []).append(entry)

    def _fact(self, node: Node) -> Hashable:
        if (wording := self._wordings.get(node.text)) is None:
            wording = self._wordings[node.text] = wording_of(node.text)
        metadata = _hashable(node.metadata) if node.metadata else None
        return statement_of(node, wording), metadata, node.id in self._run.successors


def _hashable(value: object) -> Hashable:
    if isinstance(value, dict):
        return frozenset(zip(value, map(_hashable, value.values()), strict=True))
    return tuple(map(_hashable, value)) if isinstance(value, list) else value


class Variety:
    """The ranking in the order of maximal marginal relevance, which each selection changes."""

    def __init__(self, run: RunState) -> None:
        scores = run.activations.scores
        self._run, self._ids = run, list(scores)
        self._places = {node_id: place for place, node_id in enumerate(scores)}
        self._slots = np.array(run.slots_of(scores), np.intp)
        self._scores = np.fromiter(scores.values(), np.float64)
        self._is_left = np.ones(len(scores), bool)
        # For each: the place of the selected passage that it is most like, and how much.
        self._nearest, self._likeness = np.full(len(scores), -1), np.zeros(len(scores))
        self._queue = self._by_gain()

    def __iter__(self) -> Iterator[str]:
        while (place := next(self._queue, None)) is not None:
            if self._is_left[place]:
                self._is_left[place] = False
                yield self._ids[place]

    def drop(self, pick: str) -> None:
        self._is_left[self._places[pick]] = False

    def note(self, pick: str) -> None:
        place, left = self._places[pick], self._is_left.nonzero()[0]
        likeness = self._similarities(self._slots[place], self._slots[left])
        if (has_no_vector := np.isnan(likeness)).any():
            likeness[has_no_vector] = self._shares_of_words(place)[left[has_no_vector]]
        is_nearer = likeness > self._likeness[left]
        self._nearest[left[is_nearer]], self._likeness[left[is_nearer]] = place, likeness[is_nearer]
        self._queue = self._by_gain()

    def outdone(self) -> dict[str, PassedOver]:
        """Those that score more than a selected passage, and lost by their likeness to another."""
        lowest = min((self._scores[self._places[pick]] for pick in self._run.ids), default=0.0)
        places = (self._is_left & (self._nearest >= 0) & (self._scores > lowest)).nonzero()[0]
        found = places.tolist(), self._nearest[places].tolist(), self._likeness[places].tolist()
        return {
            self._ids[place]: PassedOver("redundant", self._ids[nearest], likeness)
            for place, nearest, likeness in zip(*found, strict=True)
        }

    def _by_gain(self) -> Iterator[int]:
        balance, left = self._run.settings.mmr_lambda, self._is_left.nonzero()[0]
        gains = balance * self._scores[left] - (1 - balance) * self._likeness[left]
        return iter(left[np.argsort(-gains, kind="stable")])

    def _similarities(self, slot: int, others: Slots) -> Floats:
        """Cosines from the background up. NaN where either node has no vector."""
        index = self._run.index
        cosines = index.vectors.similarities(slot, others)
        if np.isnan(cosines).all():
            return cosines
        sampled = index.vectors.similarities(slot, sample_of(index))
        return rescaled(cosines, background(sampled, float(np.nanmax(cosines))))

    def _shares_of_words(self, place: int) -> Floats:
        """For each passage: the words that it and this one both have, over those of either."""
        words = self._words
        is_ours = np.zeros(int(words.values.max()) + 1, bool)
        is_ours[words[place]] = True
        both = np.add.reduceat(is_ours[words.values], words.starts, dtype=np.intp)
        shares: Floats = both / (words.sizes + words.sizes[place] - both)
        return shares

    @cached_property
    def _words(self) -> Ragged:
        """No row is empty: a text without words has the empty one."""
        texts = [self._run.node(node_id).text for node_id in self._ids]
        numbers: dict[str, int] = {}
        rows = {
            text: [numbers.setdefault(word, len(numbers)) for word in set(key_of(text).split(" "))]
            for text in set(texts)
        }
        sizes = np.array([len(rows[text]) for text in texts])
        return Ragged.of(sizes, np.array([number for text in texts for number in rows[text]]))
