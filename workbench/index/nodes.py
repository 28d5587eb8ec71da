"""The stored nodes, each in a slot: its place in every array. No result depends on slots."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from xxhash import xxh3_64_intdigest

from workbench.graph.records import Node
from workbench.index.arrays import ARRAY, PART, PLAIN, Blobs, Codec, Form, whole
from workbench.index.bm25 import Floats, Slots
from workbench.store.array_file import Arrays
from workbench.store.changes import node_in

Objects: TypeAlias = NDArray[np.object_]

# Up to this many new ids are put in their places one by one. For more, all are sorted anew.
_FEW_IDS = 5000


class Records:
    """Nodes by place, each made from its packed row when it is first asked for.

    A row is in `rows` until it is saved. From then on it lies in `blobs`, at its slot.
    """

    def __init__(self, nodes: Objects, rows: Objects, blobs: Blobs) -> None:
        self.nodes, self.rows, self._blobs = nodes, rows, blobs

    def __getitem__(self, place: int) -> Node:
        node: Node | None = self.nodes[place]
        if node is None:
            node = self.nodes[place] = node_in(self.rows[place] or self._blobs[place])
        return node

    def at(self, slots: Slots) -> "Records":
        """A copy that later writes leave alone, and that keeps no mapped file alive."""
        return Records(self.nodes[slots], self.rows[slots], self._blobs.at(slots))

    def freeze(self) -> Arrays:
        changed = np.not_equal(self.rows, np.array(None)).nonzero()[0]
        blobs = self._blobs
        if len(changed):
            blobs = blobs.with_items(changed, self.rows[changed].tolist())
        return {"data": blobs.data, "offsets": blobs.offsets}

    @classmethod
    def of(cls, blobs: Blobs) -> "Records":
        return cls(np.empty(len(blobs), object), np.empty(len(blobs), object), blobs)


# Stands for the byte 0xFF, which no text has.
_BETWEEN_IDS = "\udcff"


def _joined(ids: Objects) -> bytes:
    ended = _BETWEEN_IDS.join([node_id or "" for node_id in [*ids.tolist(), ""]])
    return ended.encode(errors="surrogateescape")


def _parted(data: bytes) -> Objects:
    """Twice as fast as JSON."""
    ids = data.decode(errors="surrogateescape").split(_BETWEEN_IDS)
    return np.fromiter(ids, object, len(ids) - 1)


class Ids(Mapping[str, int]):
    """The slot of each id, found by bisection and then remembered. So opening hashes no id."""

    FROZEN: ClassVar = {"by_slot": whole(Codec(_joined, _parted)), "_in_order": ARRAY}

    def __init__(self) -> None:
        self.by_slot: Objects = np.empty(0, object)
        self._in_order = np.zeros(0, np.int32)
        self._unsorted: list[int] = []
        self._known: dict[str, int] = {}

    def get(self, node_id: str, default: Any = None) -> Any:
        slot = self._known.get(node_id)
        if slot is None and len(self._known) < len(self) and isinstance(node_id, str):
            in_order, id_of = self._in_order.data, self.by_slot.__getitem__
            place = bisect_left(in_order, node_id, key=id_of)
            if place < len(in_order) and id_of(in_order[place]) == node_id:
                slot = self._known[node_id] = in_order[place]
        return default if slot is None else slot

    def __getitem__(self, node_id: str) -> int:
        slot: int | None = self.get(node_id)
        if slot is None:
            raise KeyError(node_id)
        return slot

    def __contains__(self, node_id: Any) -> bool:
        return self.get(node_id) is not None

    def __len__(self) -> int:
        return len(self._in_order) + len(self._unsorted)

    def __iter__(self) -> Iterator[str]:
        yield from self.by_slot[self.in_order()].tolist()

    def add(self, slots: list[int], node_ids: list[str]) -> None:
        self.by_slot[slots] = np.fromiter(node_ids, object, len(node_ids))
        self._known.update(zip(node_ids, slots, strict=True))
        self._unsorted += slots

    def remove(self, slots: NDArray[np.int32]) -> None:
        for node_id in self.by_slot[slots].tolist():
            self._known.pop(node_id, None)
        self._in_order = self._in_order[~np.isin(self._in_order, slots)]
        self._unsorted = list(set(self._unsorted).difference(slots.tolist()))
        self.by_slot[slots] = None

    def in_order(self) -> NDArray[np.int32]:
        """The slots, by id."""
        id_of = self.by_slot.__getitem__
        if len(self._unsorted) > _FEW_IDS:
            slots = np.array(sorted([*self._in_order.tolist(), *self._unsorted], key=id_of))
            self._in_order, self._unsorted = slots.astype(np.int32), []
        elif new := sorted(self._unsorted, key=id_of):
            places = [bisect_left(self._in_order.data, id_of(slot), key=id_of) for slot in new]
            self._in_order, self._unsorted = np.insert(self._in_order, places, new), []
        return self._in_order


class NodeTable(Mapping[int, Node]):
    FROZEN: ClassVar = {
        "slots": PART,
        "records": Form(
            Records.freeze, lambda arrays, _: Records.of(Blobs(arrays["data"], arrays["offsets"]))
        ),
        **dict.fromkeys(("keys_by_slot", "marks", "text_keys", "_slot_of_key"), ARRAY),
        **dict.fromkeys(("size", "_free"), whole(PLAIN)),
    }

    def __init__(self) -> None:
        self.size = 0
        self.slots = Ids()
        self.records = Records.of(Blobs.of([]))
        self.marks = np.zeros(0, np.uint8)
        # Equal for copies of one text. What is said twice is two events, and no copy.
        self.text_keys = np.zeros(0, np.uint64)
        self.keys_by_slot = np.zeros(0, np.int64)
        self._slot_of_key = np.zeros(0, np.int32)
        self._free: list[int] = []
        self._ranks: NDArray[np.int32] | None = None

    def __getitem__(self, slot: int) -> Node:
        return self.records[slot]

    def __len__(self) -> int:
        return len(self.slots)

    def __iter__(self) -> Iterator[int]:
        return iter(np.delete(np.arange(self.size), self._free).tolist())

    @property
    def ids(self) -> Objects:
        """By slot."""
        return self.slots.by_slot

    def slots_of_keys(self, keys: NDArray[Any]) -> NDArray[np.int32]:
        """-1 for a key that no node has."""
        if len(keys):
            self._slot_of_key = grown(self._slot_of_key, int(keys.max()) + 1)
        return self._slot_of_key.take(keys) - np.int32(1)

    def put(self, rows: Mapping[int, bytes]) -> dict[int, Node]:
        """Takes packed rows by key, and gives their nodes by slot.

        A node that is replaced keeps its slot, by which its synapses know it.
        """
        count, nodes = len(rows), list(map(node_in, rows.values()))
        keys = np.fromiter(rows, np.int64, count)
        slots = self.slots_of_keys(keys)
        if len(new := (slots < 0).nonzero()[0]):
            slots[new] = taken = self._take_slots(len(new))
            self.slots.add(taken, [nodes[place].id for place in new.tolist()])
            self._slot_of_key[keys], self.keys_by_slot[slots], self._ranks = slots + 1, keys, None
        self.records.nodes[slots] = np.fromiter(nodes, object, count)
        self.records.rows[slots] = np.fromiter(rows.values(), object, count)
        self.text_keys[slots] = np.fromiter(map(_text_key, nodes), np.uint64, count)
        return dict(zip(slots.tolist(), nodes, strict=True))

    def remove(self, slots: NDArray[np.int32]) -> None:
        self.slots.remove(slots)
        self._free += slots.tolist()
        self._slot_of_key[self.keys_by_slot[slots]] = 0
        self.records.nodes[slots], self.records.rows[slots] = None, b""
        self.marks[slots] = self.text_keys[slots] = self.keys_by_slot[slots] = 0

    def release(self) -> None:
        """Let go of the `Node` objects. Each is made again when it is next asked for."""
        self.records.nodes.fill(None)

    @property
    def ranks(self) -> NDArray[np.int32]:
        """For each slot, the place of its id among all ids."""
        if self._ranks is None:
            in_order = self.slots.in_order()
            ranks = np.zeros(self.size, np.int32)
            ranks[in_order] = np.arange(len(in_order), dtype=np.int32)
            self._ranks = ranks
        return self._ranks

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
        order = (-scores).argsort()
        ordered = scores[order]
        falls = ordered[1:] != ordered[:-1]
        if not falls.all():
            # They are nearly in order, which makes the stable sort by far the faster.
            levels = np.concatenate(([0], falls.cumsum()))
            order = order[(levels << 32 | self.ranks[slots[order]]).argsort(kind="stable")]
        return order

    def _take_slots(self, count: int) -> list[int]:
        slots = [self._free.pop() for _ in range(min(count, len(self._free)))]
        start, self.size = self.size, self.size + count - len(slots)
        size, records = self.size, self.records
        self.slots.by_slot, self.marks = grown(self.ids, size), grown(self.marks, size)
        records.nodes, records.rows = grown(records.nodes, size), grown(records.rows, size)
        self.text_keys = grown(self.text_keys, size)
        self.keys_by_slot = grown(self.keys_by_slot, size)
        return [*slots, *range(start, size)]


def _text_key(node: Node) -> int:
    is_own = bool(node.speaker or not node.text)
    return xxh3_64_intdigest((node.id if is_own else node.text).encode(), seed=is_own)


def distinct(*parts: ArrayLike) -> Slots:
    """The slots of all parts, ascending. Several times faster than `np.unique`."""
    slots: Slots = np.concatenate(parts, dtype=np.intp, casting="unsafe")
    slots.sort()
    return np.concatenate((slots[:1], slots[1:][slots[1:] != slots[:-1]]))


def grown(values: NDArray[Any], size: int) -> NDArray[Any]:
    """With room for `size`, and some to spare. New places are 0, or None."""
    if size <= len(values):
        return values
    length = size - len(values) + size // 8 + 16
    extra = np.empty(length, object) if values.dtype == object else np.zeros(length, values.dtype)
    return np.concatenate([values, extra])
