"""Dialogue: the order of turns in each thread, and who speaks."""

import math
import re
from collections import Counter
from collections.abc import Mapping, MutableMapping
from functools import partial
from typing import ClassVar, Literal

import numpy as np
from numpy.typing import NDArray

from workbench.graph.records import Node
from workbench.index.arrays import ARRAY, PLAIN, Codec, count_down, on_shelf
from workbench.index.nodes import grown
from workbench.text.words import key_of

_DEFAULT_THREAD = "dialogue"
# The keys of metadata that say whose turn it is, however they are capitalised and joined.
_OWNER = re.compile(r"(user|owner|tenant|customer|account)[ _-]?(id|name)?", re.IGNORECASE)


def thread_of(node: Node) -> str | None:
    """Turns without a thread form one for each user."""
    if node.version_of or not (node.thread or node.speaker):
        return None
    if node.thread:
        return node.thread
    owners = sorted(f"{k} {v}" for k, v in node.metadata.items() if _OWNER.fullmatch(k))
    return ", ".join([_DEFAULT_THREAD, *owners])


class ThreadIndex:
    """Turns are ordered by `at`, and by arrival where that does not decide."""

    FROZEN: ClassVar = {
        "_turns": on_shelf(Codec(np.ndarray.tobytes, partial(np.frombuffer, dtype=np.int32))),
        **dict.fromkeys(("_times", "_first", "_earlier", "_later"), ARRAY),
        "speakers": on_shelf(PLAIN),
    }

    def __init__(self) -> None:
        self._turns: MutableMapping[str, NDArray[np.int32]] = {}
        # By slot, as far as the last turn. The last three hold a slot plus 1, or 0 for none.
        self._times = np.zeros(0)
        self._first, self._earlier, self._later = (np.zeros(0, np.int32) for _ in range(3))
        # How many turns each has.
        self.speakers: MutableMapping[str, int] = {}

    def update(
        self, removed: Mapping[int, Node], added: Mapping[int, Node], keys: NDArray[np.int64]
    ) -> None:
        """`keys` are the store's, by slot, and rise with arrival."""
        gone, new = _by_thread(removed), _by_thread(added)
        size = max(map(max, new.values()), default=-1) + 1
        columns = self._times, self._first, self._earlier, self._later
        self._times, self._first, self._earlier, self._later = (grown(c, size) for c in columns)
        for slots in gone.values():
            self._times[slots] = self._first[slots] = self._earlier[slots] = self._later[slots] = 0
        for slots in new.values():
            times = (added[slot].at for slot in slots)
            self._times[slots] = [at.timestamp() if at else math.inf for at in times]
        for thread in gone | new:
            turns = self._turns.pop(thread, np.zeros(0, np.int32))
            kept = turns[~np.isin(turns, gone[thread])] if thread in gone else turns
            self._order(thread, np.append(kept, np.array(new.get(thread, []), np.int32)), keys)
        for node in removed.values():
            if node.speaker:
                count_down(self.speakers, key_of(node.speaker))
        for speaker, count in Counter(n.speaker for n in added.values() if n.speaker).items():
            self.speakers[key_of(speaker)] = self.speakers.get(key_of(speaker), 0) + count

    @property
    def is_monologue(self) -> bool:
        """Whether one speaker has all the turns, so that none answers another."""
        return len(self.speakers) == 1

    def names(self) -> list[str]:
        return sorted(self._turns)

    def __contains__(self, thread: str) -> bool:
        return thread in self._turns

    def members(self, thread: str) -> NDArray[np.int32]:
        return self._turns[thread]

    def first(self, turn: int) -> int:
        """Of its thread."""
        return int(self._first.item(turn)) - 1

    def neighbours(self, turns: NDArray[np.int32], offset: int) -> NDArray[np.int32]:
        """For each of these turns, the one that comes `offset` places after it, or -1."""
        beside = self._later if offset > 0 else self._earlier
        for _ in range(abs(offset)):
            turns = np.where(turns < 0, turns, beside[turns] - 1)
        return turns

    def neighbour(self, slot: int, offset: Literal[1, -1]) -> int | None:
        beside = self._later if offset > 0 else self._earlier
        return int(beside[slot]) - 1 if slot < len(beside) and beside[slot] else None

    def speaker_named_in(self, query: str) -> str | None:
        """The key of the one speaker whom the query names, if it names exactly one."""
        named = self.speakers_named_in(query)
        return named[0] if len(named) == 1 else None

    def speakers_named_in(self, query: str) -> list[str]:
        words = f" {key_of(query)} "
        return [key for key in self.speakers if key and f" {key} " in words]

    def _order(self, thread: str, turns: NDArray[np.int32], keys: NDArray[np.int64]) -> None:
        if len(turns):
            self._turns[thread] = turns = turns[np.lexsort((keys[turns], self._times[turns]))]
            self._first[turns], self._earlier[turns[0]], self._later[turns[-1]] = turns[0] + 1, 0, 0
            self._earlier[turns[1:]], self._later[turns[:-1]] = turns[:-1] + 1, turns[1:] + 1


def _by_thread(nodes: Mapping[int, Node]) -> dict[str, list[int]]:
    slots: dict[str, list[int]] = {}
    for slot, node in nodes.items():
        if thread := thread_of(node):
            slots.setdefault(thread, []).append(slot)
    return slots
