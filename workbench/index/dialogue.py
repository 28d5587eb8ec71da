"""Dialogue: the order of turns in each thread, and who speaks."""

import math
from bisect import bisect_left, insort
from collections.abc import Mapping, MutableMapping
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from workbench.graph.records import Node
from workbench.index.arrays import SET, as_json, discard, on_shelf
from workbench.text.words import key_of

_DEFAULT_THREAD = "dialogue"


def thread_of(node: Node) -> str | None:
    return node.thread or (_DEFAULT_THREAD if node.speaker else None)


class ThreadIndex:
    """Turns are ordered by `at`, and by arrival where that does not decide."""

    FROZEN: ClassVar = {
        "_turns": on_shelf(as_json(restored=lambda turns: list(map(tuple, turns)))),
        "_places": on_shelf(as_json(restored=lambda place: (place[0], tuple(place[1])))),
        "speakers": on_shelf(SET),
    }

    def __init__(self) -> None:
        self._turns: MutableMapping[str, list[tuple[float, int, int]]] = {}
        self._places: MutableMapping[int, tuple[str, tuple[float, int, int]]] = {}
        self.speakers: MutableMapping[str, set[int]] = {}

    def update(
        self, removed: Mapping[int, Node], added: Mapping[int, Node], keys: NDArray[np.int64]
    ) -> None:
        """`keys` are the store's, by slot, and rise with arrival."""
        for slot, node in removed.items():
            self.remove(slot, node)
        for slot, node in added.items():
            if node.thread or node.speaker:
                self.add(slot, node, int(keys[slot]))

    def add(self, slot: int, node: Node, arrival: int) -> None:
        if thread := thread_of(node):
            turn = (node.at.timestamp() if node.at else math.inf, arrival, slot)
            insort(self._turns.setdefault(thread, []), turn)
            self._places[slot] = (thread, turn)
        if node.speaker:
            self.speakers.setdefault(key_of(node.speaker), set()).add(slot)

    def remove(self, slot: int, node: Node) -> None:
        if slot in self._places:
            thread, turn = self._places.pop(slot)
            turns = self._turns[thread]
            del turns[bisect_left(turns, turn)]
            if not turns:
                del self._turns[thread]
        if node.speaker:
            discard(self.speakers, key_of(node.speaker), slot)

    def names(self) -> list[str]:
        return sorted(self._turns)

    def members(self, thread: str) -> list[int]:
        return [slot for _, _, slot in self._turns[thread]]

    def neighbour(self, slot: int, offset: int) -> int | None:
        """The turn that comes `offset` places after this one."""
        if slot not in self._places:
            return None
        thread, turn = self._places[slot]
        turns = self._turns[thread]
        place = bisect_left(turns, turn) + offset
        return turns[place][2] if 0 <= place < len(turns) else None

    def speaker_named_in(self, query: str) -> str | None:
        """The key of the one speaker whom the query names, if it names exactly one."""
        words = f" {key_of(query)} "
        named = [key for key in self.speakers if key and f" {key} " in words]
        return named[0] if len(named) == 1 else None
