"""Removing from counters and multimaps so that no empty entry keeps a forgotten word alive."""

from collections import Counter
from typing import TypeVar

K = TypeVar("K")
V = TypeVar("V")


def count_down(counts: Counter[K], key: K) -> None:
    counts[key] -= 1
    if not counts[key]:
        del counts[key]


def discard(groups: dict[K, set[V]], key: K, value: V) -> None:
    groups[key].discard(value)
    if not groups[key]:
        del groups[key]
