"""What `where` can ask about, so that a filter need not read every node."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, timedelta
from itertools import count
from numbers import Integral
from typing import ClassVar, TypeAlias

import numpy as np
from numpy.typing import NDArray

from workbench.graph.records import Node
from workbench.graph.where import (
    FIELDS,
    OneOf,
    Period,
    Source,
    Test,
    Where,
    spellings_of_source,
    tags_of,
)
from workbench.index.arrays import ARRAY, PART
from workbench.index.nodes import NodeTable
from workbench.index.ragged import RAGGED, Ints, Ragged, Vocabulary, sorted_pairs, with_room

Mask: TypeAlias = NDArray[np.bool_]

_EPOCH, _MICROSECOND = datetime(1970, 1, 1, tzinfo=UTC), timedelta(microseconds=1)
# A node without a time is since any moment, and before none.
_NO_TIME = np.iinfo(np.int64).max
_INDEXED_FIELDS = tuple(name for name in FIELDS if name != "id")
_REMEMBERED_SOURCES = 16


class FilterIndex:
    """A node has a label for each field or metadata key that it fills, and for each value."""

    FROZEN: ClassVar = {
        "_labels": PART,
        **dict.fromkeys(("_holders", "_sources"), RAGGED),
        "_times": ARRAY,
    }

    def __init__(self, nodes: NodeTable) -> None:
        self._nodes = nodes
        self._labels, self._holders = Vocabulary(), Ragged.empty()
        # By slot: the bytes of its source and file, and its time in microseconds.
        self._sources, self._times = Ragged.empty(np.uint8), np.zeros(0, np.int64)
        self._found_sources: dict[str, Ints] = {}

    def update(self, removed: Mapping[int, Node], added: Mapping[int, Node]) -> None:
        self._found_sources = {}
        self._times = with_room(self._times, self._nodes.size)
        if removed:
            slots = np.fromiter(removed, np.intp)
            labels, places, holders = _labelled(removed)
            numbers = self._labels.numbers(labels)
            self._holders.delete(*sorted_pairs(numbers[places], holders))
            self._labels.remove(numbers[self._holders.sizes[numbers] == 0])
            self._sources.clear(slots)
            self._times[slots] = 0
        slots = np.fromiter(added, np.intp)
        labels, places, holders = _labelled(added)
        self._holders.insert(*sorted_pairs(self._labels.add(labels)[places], holders))
        sources = [_encoded("\n".join(spellings_of_source(node))) for node in added.values()]
        sizes = np.fromiter(map(len, sources), np.int32, len(sources))
        self._sources.extend(slots, sizes, np.frombuffer(b"".join(sources), np.uint8))
        self._times[slots] = [_microseconds(node.at or node.created) for node in added.values()]

    def candidates(self, where: Where) -> tuple[Mask, bool]:
        """By slot, whether a node may pass; and whether each of those surely does."""
        may_pass, is_sure = np.ones(self._nodes.size, bool), True
        for test in where.tests:
            passing, is_exact = self._passing(test)
            may_pass, is_sure = may_pass & passing, is_sure and is_exact
        return may_pass, is_sure

    def _passing(self, test: Test) -> tuple[Mask, bool]:
        size = self._nodes.size
        if isinstance(test, Period):
            return (self._times[:size] >= _microseconds(test.limit)) == test.is_since, True
        # Each pattern is a pass over all sources. For many, asking the nodes is quicker.
        if isinstance(test, Source) and len(test.patterns) <= _REMEMBERED_SOURCES:
            passing = np.zeros(size, bool)
            for pattern in test.patterns:
                passing[self._maybe_from(pattern)] = True
            return passing, False
        return self._with_one_of(test) if isinstance(test, OneOf) else (np.ones(size, bool), False)

    def _with_one_of(self, test: OneOf) -> tuple[Mask, bool]:
        name = repr(str(test.key)) if test.in_metadata else test.key
        spelt = list(map(_spelt, test.options))
        passing = np.full(self._nodes.size, name != "id" and "None" in spelt)
        if name == "id":
            found = (self._nodes.slots.get(o) for o in test.options if isinstance(o, str))
            passing[[slot for slot in found if slot is not None]] = True
            return passing | (None in spelt), None not in spelt
        if None in spelt or "None" in spelt:
            # Only the node can say whether it equals a value that has no spelling.
            passing[self._holding([name])] = None in spelt
        passing[self._holding([f"{name}={value}" for value in spelt if value])] = True
        if test.tags:
            passing[self._holding([f"#{tag!r}" for tag in test.tags])] = True
        return passing, None not in spelt

    def _holding(self, labels: list[str]) -> Ints:
        numbers = self._labels.numbers(labels)
        return self._holders.take(numbers[numbers >= 0])

    def _maybe_from(self, pattern: str) -> Ints:
        """The slots whose source has each literal part of the pattern somewhere."""
        if pattern not in self._found_sources:
            slots = self._sources.sizes.nonzero()[0]
            # Slashes and dots between them may be written in other ways.
            for part in set(re.split(r"[/*?]", pattern.partition("[")[0])) - {"", "."}:
                slots = np.intersect1d(slots, self._sources.rows_with(_encoded(part)), True)
            if len(self._found_sources) >= _REMEMBERED_SOURCES:
                self._found_sources.clear()
            self._found_sources[pattern] = slots
        return self._found_sources[pattern]


def _labelled(nodes: Mapping[int, Node]) -> tuple[list[str], Ints, Ints]:
    """The different labels; and for each time that a node has one, its place there and the slot."""
    labels: dict[str, int] = defaultdict(count().__next__)
    places, slots = [], []
    for name in _INDEXED_FIELDS:
        holders = defaultdict(list)
        for slot, node in nodes.items():
            if (value := getattr(node, name)) is not None:
                holders[value].append(slot)
        for value, held in holders.items():
            places += [labels[name]] * len(held) + [labels[f"{name}={_spelt(value)}"]] * len(held)
            slots += held + held
    for slot, node in nodes.items():
        for label in set(_metadata_labels(node)) if node.metadata else ():
            places.append(labels[label])
            slots.append(slot)
    return list(labels), np.array(places, np.int32), np.array(slots, np.int32)


def _metadata_labels(node: Node) -> Iterator[str]:
    yield from (f"#{tag!r}" for tag in tags_of(node))
    for key, value in node.metadata.items():
        yield repr(key)
        for item in value if isinstance(value, list) else [value]:
            if spelt := _spelt(item):
                yield f"{key!r}={spelt}"


def _spelt(value: object) -> str | None:
    """The same for values that are equal, such as 1, 1.0 and True. None for all but plain ones."""
    if isinstance(value, str):
        return str.__repr__(value)
    if isinstance(value, Integral) or (isinstance(value, float) and value.is_integer()):
        return hex(int(value))
    if isinstance(value, float) and value == value:
        return value.hex()
    return "None" if value is None else None


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _microseconds(time: datetime | None) -> int:
    return _NO_TIME if time is None else (time - _EPOCH) // _MICROSECOND
