"""Which nodes may take part in a run."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from workbench.graph.where import Where
from workbench.index.bm25 import Floats, Slots
from workbench.index.nodes import NodeTable

_UNTESTED, _OPEN, _SHUT = range(3)


class Allowed:
    """`where` is asked only about the nodes that a run comes across, and once about each."""

    def __init__(self, nodes: NodeTable, where: Where | None = None) -> None:
        self._nodes, self._where = nodes, where
        self._states: NDArray[np.int8] | None = np.zeros(nodes.size, np.int8) if where else None
        # Whether so few may be left that an approximate search would miss them all.
        self.is_narrow = where is not None

    @property
    def is_everything(self) -> bool:
        return self._states is None

    def shut(self, slots: Iterable[int] | NDArray[np.bool_]) -> None:
        if self._states is None:
            self._states = np.full(self._nodes.size, _OPEN, np.int8)
        self._states[slots if isinstance(slots, np.ndarray) else list(slots)] = _SHUT

    def confine_to(self, slots: list[int]) -> None:
        outside = np.ones(self._nodes.size, bool)
        outside[slots] = False
        self.shut(outside)
        self.is_narrow = True

    def at(self, slots: Slots) -> NDArray[np.bool_]:
        states = self._states
        if states is None:
            return np.ones(len(slots), bool)
        if self._where:
            for slot in np.unique(slots[states[slots] == _UNTESTED]).tolist():
                states[slot] = _OPEN if self._where(self._nodes[slot]) else _SHUT
        is_open: NDArray[np.bool_] = states[slots] == _OPEN
        return is_open

    def __contains__(self, slot: int) -> bool:
        return self._states is None or bool(self.at(np.array([slot]))[0])

    def best(self, slots: Slots, scores: Floats, count: int) -> Slots:
        """The places of the highest scores above 0 that allowed nodes have. Ties break by id."""
        wanted = count
        while True:
            best = self._nodes.strongest(slots, scores, wanted)
            kept = best if self._states is None else best[self.at(slots[best])]
            if len(kept) >= count or len(best) < wanted:
                return kept[:count]
            wanted = 8 * wanted + 8

    def top(self, slots: Slots, scores: Floats) -> float:
        """The highest score of an allowed node; 1 if none is above 0, so that it can divide."""
        if self._states is not None:
            scores = scores[self.best(slots, scores, 1)]
        return float(scores.max(initial=0.0)) or 1.0
