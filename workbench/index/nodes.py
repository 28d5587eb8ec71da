"""The stored nodes, each in a slot: its place in every array. No result depends on slots."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, MutableMapping
from typing import Any, ClassVar, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from xxhash import xxh3_64_intdigest

from workbench.graph.records import Node
from workbench.index.arrays import ARRAY, PLAIN, Blobs, Codec, Form, on_shelf, records_of, whole
from workbench.index.bm25 import Floats, Slots
from workbench.store.array_file import Arrays
from workbench.store.tables import NODES

Objects: TypeAlias = NDArray[np.object_]

_NODE = records_of(NODES)
# Up to this many new ids are put in their places one by one. For more, all are sorted anew.
_FEW_IDS = 5000


class Records:
    """Nodes by place. One that was never asked for is None, and lies in `blobs` at its slot."""

    def __init__(self, nodes: Objects, blobs: Blobs, slots: Slots | None = None) -> None:
        self.nodes, self._blobs, self._slots = nodes, blobs, slots

    def __getitem__(self, place: int) -> Node:
        node: Node | None = self.nodes[place]
        if node is None:
            slot = place if self._slots is None else self._slots[place]
            node = self.nodes[place] = _NODE.decode(self._blobs[slot])
        return node

    def at(self, slots: Slots) -> "Records":
        """A copy that later writes leave alone."""
        return Records(self.nodes[slots], self._blobs, slots)

    def clear(self, slot: int) -> None:
        self.nodes[slot] = _FREE

    def freeze(self) -> Arrays:
        written = len(self._blobs)
        blobs = Blobs.of(
            [
                _NODE.encode(node)
                if node
                else self._blobs[i]
                if node is None and i < written
                else b""
                for i, node in enumerate(self.nodes.tolist())
            ]
        )
        return {"data": blobs.data, "offsets": blobs.offsets}

    @classmethod
    def thaw(cls, arrays: Arrays, _: object) -> "Records":
        blobs = Blobs(arrays["data"], arrays["offsets"])
        return cls(np.empty(len(blobs), object), blobs)


_FREE = False
# Stands for the byte 0xFF, which no text has.
_BETWEEN_IDS = "\udcff"


def _joined(ids: Objects) -> bytes:
    ended = _BETWEEN_IDS.join([*(node_id or "" for node_id in ids.tolist()), ""])
    return ended.encode(errors="surrogateescape")


def _parted(data: bytes) -> Objects:
    """Twice as fast as JSON."""
    ids = data.decode(errors="surrogateescape").split(_BETWEEN_IDS)
    return np.fromiter(ids, object, len(ids) - 1)


class NodeTable(Mapping[int, Node]):
    FROZEN: ClassVar = {
        "ids": whole(Codec(_joined, _parted)),
        "slots": on_shelf(PLAIN),
        "records": Form(Records.freeze, Records.thaw),
        **dict.fromkeys(("keys_by_slot", "marks", "text_keys", "_slot_of_key", "_by_id"), ARRAY),
        **dict.fromkeys(("size", "_free", "_unsorted"), whole(PLAIN)),
    }

    def __init__(self) -> None:
        self.size = 0
        self.ids: Objects = np.empty(0, object)
        self.slots: MutableMapping[str, int] = {}
        self.records = Records(np.empty(0, object), Blobs.of([]))
        self.marks = np.zeros(0, np.uint8)
        # Equal for copies of one text. What is said twice is two events, and no copy.
        self.text_keys = np.zeros(0, np.uint64)
        self.keys_by_slot = np.zeros(0, np.int64)
        self._slot_of_key = np.zeros(0, np.int32)
        self._free: list[int] = []
        self._by_id = np.zeros(0, np.int32)
        self._unsorted: list[int] = []
        self._ranks: NDArray[np.int32] | None = None

    def __getitem__(self, slot: int) -> Node:
        return self.records[slot]

    def __len__(self) -> int:
        return len(self.slots)

    def __iter__(self) -> Iterator[int]:
        return iter(np.delete(np.arange(self.size), self._free).tolist())

    def slot_of_key(self, key: int) -> int | None:
        slot = int(self._slot_of_key[key]) if key < len(self._slot_of_key) else 0
        return slot - 1 if slot else None

    def slots_of_keys(self, keys: NDArray[Any]) -> NDArray[np.int32]:
        return self._slot_of_key.take(keys) - np.int32(1)

    def put(self, key: int, node: Node) -> int:
        """A node that is replaced keeps its slot, by which its synapses know it."""
        slot = self.slot_of_key(key)
        if slot is None:
            slot = self._free.pop() if self._free else self._new_slot()
            self._slot_of_key = grown(self._slot_of_key, key + 1)
            self._slot_of_key[key], self.slots[node.id], self.ids[slot] = slot + 1, slot, node.id
            self.keys_by_slot[slot] = key
            self._unsorted.append(slot)
            self._ranks = None
        self.records.nodes[slot], self.text_keys[slot] = node, _text_key(node)
        return slot

    def remove(self, keys: list[int]) -> None:
        slots = self.slots_of_keys(np.array(keys, np.intp))
        self._by_id = self._by_id[~np.isin(self._by_id, slots)]
        self._unsorted = list(set(self._unsorted).difference(slots.tolist()))
        for slot in slots.tolist():
            del self.slots[self.ids[slot]]
            self.records.clear(slot)
            self._free.append(slot)
        self.ids[slots], self.marks[slots], self._slot_of_key[keys] = None, 0, 0
        self.text_keys[slots] = self.keys_by_slot[slots] = 0

    @property
    def ranks(self) -> NDArray[np.int32]:
        """For each slot, the place of its id among all ids."""
        if self._ranks is None:
            self.sort()
            self._ranks = np.zeros(self.size, np.int32)
            self._ranks[self._by_id] = np.arange(len(self._by_id), dtype=np.int32)
        return self._ranks

    def sort(self) -> None:
        id_of = self.ids.__getitem__
        if len(self._unsorted) > _FEW_IDS:
            by_id = np.array(sorted([*self._by_id.tolist(), *self._unsorted], key=id_of), np.int32)
        else:
            new = sorted(self._unsorted, key=id_of)
            places = [bisect_left(self._by_id.data, id_of(slot), key=id_of) for slot in new]
            by_id = np.insert(self._by_id, places, new)
        self._by_id, self._unsorted = by_id, []

    def strongest(
        self, slots: NDArray[np.integer], scores: Floats, count: int | None = None
    ) -> Slots:
        """The places of the highest scores above 0, best first. Ties break by id."""
        if count == 0:
            return np.zeros(0, np.intp)
        floor = np.partition(scores, -count)[-count] if count and count < len(scores) // 2 else 0.0
        places = (scores >= floor if floor > 0 else scores > 0).nonzero()[0]
        if count and len(places) > 2 * count:
            ranks = np.where(scores[places] > floor, -1, self.ranks[slots[places]])
            places = places[np.argpartition(ranks, count)[:count]] if floor > 0 else places
        return places[self._order(slots[places], scores[places])[:count]]

    def _order(self, slots: NDArray[np.integer], scores: Floats) -> Slots:
        order = np.argsort(-scores)
        ordered = scores[order]
        falls = ordered[1:] != ordered[:-1]
        if not falls.all():
            levels = np.append(0, falls.cumsum())
            order = order[np.argsort(levels << 32 | self.ranks[slots[order]])]
        return order

    def _new_slot(self) -> int:
        self.size += 1
        if self.size > len(self.ids):
            self.ids, self.marks = grown(self.ids, self.size), grown(self.marks, self.size)
            self.records.nodes = grown(self.records.nodes, self.size)
            self.text_keys = grown(self.text_keys, self.size)
            self.keys_by_slot = grown(self.keys_by_slot, self.size)
        return self.size - 1


def _text_key(node: Node) -> int:
    is_own = bool(node.speaker or not node.text)
    return xxh3_64_intdigest((node.id if is_own else node.text).encode(), seed=is_own)


def distinct(*parts: ArrayLike) -> Slots:
    """The slots of all parts, ascending. Several times faster than `np.unique`."""
    slots = np.sort(np.concatenate(parts, dtype=np.intp, casting="unsafe"))
    return np.append(slots[:1], slots[1:][slots[1:] != slots[:-1]])


def grown(values: NDArray[Any], size: int) -> NDArray[Any]:
    """With room for `size`, and some to spare. New places are 0, or None."""
    if size <= len(values):
        return values
    length = size - len(values) + size // 8 + 16
    extra = np.empty(length, object) if values.dtype == object else np.zeros(length, values.dtype)
    return np.concatenate([values, extra])
