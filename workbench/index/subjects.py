"""What each passage is about, as terms, and which passages have each term in their subject."""

from collections.abc import Mapping
from itertools import chain
from typing import ClassVar

import numpy as np

from workbench.graph.records import Node
from workbench.index.arrays import ARRAY
from workbench.index.bm25 import TermIndex
from workbench.index.own_names import names_of
from workbench.index.ragged import RAGGED, Ragged, hashes_of, sorted_pairs, with_room
from workbench.text.names import subject_in, without_parenthesis
from workbench.text.words import major_terms


class SubjectIndex:
    """It uses the numbers of a term index, which must be updated first."""

    FROZEN: ClassVar = {
        **dict.fromkeys(("of", "holding"), RAGGED),
        **dict.fromkeys(("keys", "is_titled"), ARRAY),
    }

    def __init__(self, terms: TermIndex) -> None:
        self._terms = terms
        # By slot: its subject's terms, in the order of the alphabet. By term: the slots.
        self.of, self.holding = Ragged.empty(), Ragged.empty()
        # By slot. Passages about the same subject have the same key.
        self.keys, self.is_titled = np.zeros(0, np.uint64), np.zeros(0, bool)

    def update(self, removed: Mapping[int, Node], added: Mapping[int, Node]) -> None:
        size = max(added, default=-1) + 1
        self.keys, self.is_titled = with_room(self.keys, size), with_room(self.is_titled, size)
        self.of.reserve(size)
        self.holding.reserve(len(self._terms.postings.sizes))
        if removed:
            slots = np.fromiter(removed, np.intp)
            holders = slots.repeat(self.of.sizes[slots])
            self.holding.delete(*sorted_pairs(self.of.take(slots), holders))
            self.of.clear(slots)
            self.keys[slots] = self.is_titled[slots] = 0
        self.is_titled[list(added)] = [bool(node.title) for node in added.values()]
        if names := {slot: name for slot, node in added.items() if (name := _name_of(node))}:
            self._add(names)

    def _add(self, names: dict[int, str]) -> None:
        slots, in_order = np.fromiter(names, np.intp), self._terms.in_order
        subjects = [sorted(set(major_terms(name))) for name in names.values()]
        terms = self._terms.vocabulary.numbers([*chain.from_iterable(subjects)])
        places = np.arange(len(slots)).repeat(list(map(len, subjects)))
        # An opening may end within a word, which is then no term of the passage.
        held = np.sort(slots.repeat(in_order.sizes[slots]) << 32 | in_order.take(slots))
        wanted = slots[places] << 32 | terms
        is_held = held.searchsorted(wanted, "right") > held.searchsorted(wanted)
        terms, places = terms[is_held], places[is_held]
        self.of.extend(slots, np.bincount(places, minlength=len(slots)), terms)
        self.holding.insert(*sorted_pairs(terms, slots[places]))
        self.keys[slots] = hashes_of(list(map(" ".join, subjects)))


def _name_of(node: Node) -> str:
    heading = not node.version_of and node.title and without_parenthesis(subject_in(node.title))
    return heading or next(iter(names_of(node).values()), "")
