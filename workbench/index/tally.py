"""Counters, multimaps and sets. No empty entry stays, to keep a forgotten word alive."""

from collections.abc import MutableMapping
from typing import ClassVar, TypeVar

from workbench.index.freezing import whole
from workbench.index.shelf import Codec

K = TypeVar("K")
V = TypeVar("V")


def count_down(counts: MutableMapping[K, int], key: K) -> None:
    counts[key] -= 1
    if not counts[key]:
        del counts[key]


def discard(groups: MutableMapping[K, set[V]], key: K, value: V) -> None:
    groups[key].discard(value)
    if not groups[key]:
        del groups[key]


class SlotSet:
    """A byte per slot."""

    FROZEN: ClassVar = {"_holds": whole(Codec[bytearray](bytes, bytearray))}

    def __init__(self) -> None:
        self._holds = bytearray()

    def __contains__(self, slot: int) -> bool:
        return slot < len(self._holds) and bool(self._holds[slot])

    def add(self, slot: int) -> None:
        self._holds.extend(bytes(max(0, slot + 1 - len(self._holds))))
        self._holds[slot] = True

    def discard(self, slot: int) -> None:
        if slot in self:
            self._holds[slot] = False
