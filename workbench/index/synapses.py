"""The stored synapses, bonds and hyperedges, by the nodes that they touch."""

import json
from collections.abc import Iterable, Mapping, MutableMapping, Sequence
from typing import Any, ClassVar, Generic, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from workbench.graph.learned import Bond
from workbench.graph.records import Hyperedge, Synapse
from workbench.index.arrays import PART, SET, Blobs, Form, discard, on_shelf, records_of
from workbench.index.bm25 import Floats
from workbench.index.nodes import NodeTable, Objects
from workbench.kernels import kernel
from workbench.store.array_file import Arrays
from workbench.store.changes import ID_PREFIX, NO_SYNAPSES, Changes, PlainSynapses
from workbench.store.tables import BONDS, HYPEREDGES, SYNAPSES

R = TypeVar("R", Synapse, Bond, Hyperedge)

Ints: TypeAlias = NDArray[np.int32]
# Columns by row, with the shapes that they refer to.
Part: TypeAlias = tuple[Arrays, Sequence[bytes] | Blobs]

_BY_ROW = ("key", "source", "target", "weight", "directed", "digest", "shape")

# The small block is sorted anew with each write, and the large one when the small has this many.
_MOST_RECENT = 4096


# Synapses, bonds and hyperedges as records, by the nodes that they touch.


class Incidence(Generic[R]):
    def __init__(self) -> None:
        self._records: MutableMapping[int, R] = {}
        self._keys_at: MutableMapping[str, set[int]] = {}

    def update(self, changes: Mapping[int, R | None]) -> None:
        for key, record in changes.items():
            if old := self._records.pop(key, None):
                for node_id in _ends(old):
                    discard(self._keys_at, node_id, key)
            if record:
                self._records[key] = record
                for node_id in _ends(record):
                    self._keys_at.setdefault(node_id, set()).add(key)

    def __len__(self) -> int:
        return len(self._records)

    def at(self, node_id: str) -> list[R]:
        keys = self._keys_at.get(node_id)
        return sorted((self._records[key] for key in keys), key=lambda r: r.id) if keys else []

    def all(self) -> list[R]:
        return [self._records[key] for key in sorted(self._records)]


class SynapseIncidence(Incidence[Synapse]):
    FROZEN: ClassVar = {"_records": on_shelf(records_of(SYNAPSES)), "_keys_at": on_shelf(SET)}


class BondIncidence(Incidence[Bond]):
    FROZEN: ClassVar = {"_records": on_shelf(records_of(BONDS)), "_keys_at": on_shelf(SET)}


class HyperedgeIncidence(Incidence[Hyperedge]):
    FROZEN: ClassVar = {"_records": on_shelf(records_of(HYPEREDGES)), "_keys_at": on_shelf(SET)}


def _ends(record: Synapse | Bond | Hyperedge) -> Iterable[str]:
    return record.members if isinstance(record, Hyperedge) else (record.source, record.target)


# Plain synapses in arrays, sorted by the nodes that they touch (CSR).


class Fan(NamedTuple):
    """The plain synapses at some nodes. One that conducts only inwards has strength 0.

    `places` says at which of the nodes each is. Those between the same two are ordered by id.
    """

    places: Ints
    rows: Ints
    others: Ints
    strengths: Floats

    def where(self, kept: NDArray[np.bool_]) -> "Fan":
        return Fan(self.places[kept], self.rows[kept], self.others[kept], self.strengths[kept])


class Adjacency:
    """A row per synapse, by key, with its ends as slots. Only `is_gone` ever changes.

    Each row has two entries, one for each end. A node's entries lie together, ordered by id, and
    give the row, the `others` end, and the strength with which it conducts that way.
    """

    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays
        self.digests = arrays["digest"]
        self.is_gone = np.zeros(len(arrays["key"]), bool)
        self.gone_count = 0
        self._entries = [
            arrays[name] for name in ("owners", "starts", "rows", "others", "strengths")
        ]
        self._shapes = Blobs(arrays["shape_data"], arrays["shape_offsets"])
        self._decoded: dict[int, Any] = {}

    @classmethod
    def of(cls, parts: Sequence[Part]) -> "Adjacency":
        numbers: dict[bytes, int] = {}
        for columns, shapes in parts:
            used = np.bincount(columns["shape"], minlength=len(shapes)).nonzero()[0]
            renumbered = np.zeros(len(shapes), np.int32)
            renumbered[used] = [numbers.setdefault(shapes[i], len(numbers)) for i in used.tolist()]
            columns["shape"] = renumbered[columns["shape"]]
        joined = {name: np.concatenate([part[name] for part, _ in parts]) for name in _BY_ROW}
        by_key = np.argsort(joined["key"], kind="stable")
        joined = {name: column[by_key] for name, column in joined.items()}
        del by_key
        blobs = Blobs.of(list(numbers))
        shaped: Arrays = {"shape_data": blobs.data, "shape_offsets": blobs.offsets}
        return cls({**joined, **_entries(joined), **shaped})

    def __len__(self) -> int:
        return len(self.is_gone)

    def left(self) -> Part:
        """The rows that are not gone."""
        return {name: self.arrays[name][~self.is_gone] for name in _BY_ROW}, self._shapes

    def remove(self, keys: NDArray[np.int64]) -> None:
        if len(self) and len(keys):
            held = self.arrays["key"]
            rows = np.minimum(held.searchsorted(keys), len(held) - 1)
            rows = rows[held[rows] == keys]
            self.gone_count += int((~self.is_gone[rows]).sum())
            self.is_gone[rows] = True

    def fan(self, slots: Ints, least: Floats, is_directed: bool) -> Fan:
        fan = Fan(*_entries_at(slots if len(self) else slots[:0], least, *self._entries))
        if not is_directed:
            inwards = (fan.strengths == 0).nonzero()[0]
            fan.strengths[inwards] = np.minimum(self.arrays["weight"][fan.rows[inwards]], 1.0)
        return fan.where(~self.is_gone[fan.rows]) if self.gone_count else fan

    def kinds(self, rows: Ints) -> Objects:
        """One for each row, or one for all."""
        if len(self._shapes) == 1:
            return np.array(self._shape(0)[:1], object)
        shapes = self.arrays["shape"][rows]
        _, firsts, places = np.unique(shapes, return_index=True, return_inverse=True)
        return np.array([self._shape(row)[0] for row in rows[firsts].tolist()], object)[places]

    def synapse(self, row: int, nodes: NodeTable) -> Synapse:
        kind, origin, file, metadata = self._shape(row)
        columns = self.arrays
        return Synapse(
            id=id_of(int(self.digests[row])),
            kind=kind,
            origin=origin,
            file=file,
            metadata={} if metadata == "{}" else json.loads(metadata),
            source=nodes.ids[columns["source"][row]],
            target=nodes.ids[columns["target"][row]],
            weight=float(columns["weight"][row]),
            directed=bool(columns["directed"][row]),
        )

    def _shape(self, row: int) -> Any:
        number = int(self.arrays["shape"][row])
        if number not in self._decoded:
            self._decoded[number] = json.loads(self._shapes[number].decode())
        return self._decoded[number]


def id_of(digest: int) -> str:
    return f"{ID_PREFIX}{digest:016x}"


def part_of(plain: PlainSynapses, nodes: NodeTable) -> Part:
    columns = {name: plain.rows[name] for name in _BY_ROW}
    ends = {end: nodes.slots_of_keys(columns[end]) for end in ("source", "target")}
    return columns | ends, plain.shapes


def _entries(columns: Arrays) -> Arrays:
    by_id = np.argsort(columns["digest"]).astype(np.int32)
    ends = np.stack([columns["source"][by_id], columns["target"][by_id]], axis=1).ravel()
    # Sorting each end together with its place is several times faster than a stable argsort.
    places = np.sort(ends.astype(np.int64) << 32 | np.arange(len(ends))) & 0xFFFFFFFF
    places = places.astype(np.int32)
    rows, owners = by_id[places >> 1], ends[places]
    is_shut = columns["directed"][rows] & (places & 1).astype(bool)
    starts = np.diff(owners, prepend=-1).nonzero()[0]
    others = ends[places ^ 1]
    # A large build needs most memory here.
    del places, ends, by_id
    strengths = np.minimum(columns["weight"], 1.0)[rows]
    strengths[is_shut] = 0.0
    return {
        "rows": rows,
        "others": others,
        "strengths": strengths,
        "owners": owners[starts],
        "starts": np.append(starts, len(owners)),
    }


@kernel
def _entries_at(
    slots: NDArray[np.int32],
    least: NDArray[np.float64],
    owners: NDArray[np.int32],
    starts: NDArray[np.int64],
    rows: NDArray[np.int32],
    others: NDArray[np.int32],
    strengths: NDArray[np.float64],
) -> tuple[Ints, Ints, Ints, Floats]:
    held = np.searchsorted(owners, slots)
    is_held = owners[np.minimum(held, len(owners) - 1)] == slots
    firsts, lasts = starts[held], starts[held + is_held]
    count, end = (lasts - firsts).sum(), 0
    at, by, to = np.empty(count, np.int32), np.empty(count, np.int32), np.empty(count, np.int32)
    how = np.empty(count)
    for place in range(len(slots)):
        weakest = least[place]
        for entry in range(firsts[place], lasts[place]):
            if strengths[entry] >= weakest:
                at[end], by[end], to[end] = place, rows[entry], others[entry]
                how[end], end = strengths[entry], end + 1
    return at[:end], by[:end], to[:end], how[:end]


# The stored synapses: plain ones in arrays, and as records those that do more than conduct.


class Blocks(NamedTuple):
    """The rows of `recent` are numbered on from those of `settled`."""

    settled: Adjacency
    recent: Adjacency

    def holding(self, row: int) -> tuple[Adjacency, int]:
        count = len(self.settled)
        return (self.settled, row) if row < count else (self.recent, row - count)


class SynapseTable:
    FROZEN: ClassVar = {
        "special": PART,
        "blocks": Form(
            lambda blocks: blocks.settled.arrays,
            lambda arrays, empty: Blocks(Adjacency(arrays), empty.recent),
        ),
    }

    def __init__(self, nodes: NodeTable) -> None:
        self._nodes = nodes
        self.special = SynapseIncidence()
        self.blocks = Blocks(self._empty(), self._empty())

    def apply(self, changes: Changes) -> None:
        self.special.update(changes.synapses)
        for block in self.blocks if changes.synapses else ():
            block.remove(np.fromiter(changes.synapses, np.int64))
        if len(changes.plain_synapses.rows):
            settled, recent = self.blocks
            parts = [recent.left(), part_of(changes.plain_synapses, self._nodes)]
            if len(recent) + len(changes.plain_synapses.rows) > _MOST_RECENT:
                self.blocks = Blocks(Adjacency.of([settled.left(), *parts]), self._empty())
            else:
                self.blocks = Blocks(settled, Adjacency.of(parts))

    def settle(self) -> None:
        """Leave one block, with no trace of the synapses that are gone."""
        if len(self.blocks.recent) or self.blocks.settled.gone_count:
            merged = Adjacency.of([block.left() for block in self.blocks])
            self.blocks = Blocks(merged, self._empty())

    def __bool__(self) -> bool:
        return bool(self.special) or any(self.blocks)

    def fan(self, slots: Ints, least: Floats | None = None, *, is_directed: bool = True) -> Fan:
        """`least` has, for each slot, a strength under which a synapse is of no use."""
        settled, recent = self.blocks
        asked = slots, np.zeros(len(slots)) if least is None else least, is_directed
        old = settled.fan(*asked)
        if not len(recent) or not len((new := recent.fan(*asked)).rows):
            return old
        pairs: Iterable[Any] = zip(old, new, strict=True)
        both = Fan(*map(np.concatenate, pairs))
        both.rows[len(old.rows) :] += len(settled)
        # The block that a synapse lies in must not decide a tie.
        rivals = np.isin(old.others, new.others).nonzero()[0]
        digests = np.append(settled.digests[old.rows[rivals]], recent.digests[new.rows])
        rivals = np.append(rivals, np.arange(len(old.rows), len(both.rows)))
        by_id = rivals[digests.argsort()]
        for column in both:
            column[rivals] = column[by_id]
        return both

    def names(self, rows: Ints) -> tuple[Objects, NDArray[np.uint64]]:
        """Copies of each row's kind, and of what `id_of` takes. A row below 0 has neither."""
        kinds, digests, first = np.empty(len(rows), object), np.zeros(len(rows), np.uint64), 0
        for block in filter(len, self.blocks):
            if len(at := ((rows >= first) & (rows < first + len(block))).nonzero()[0]):
                own = rows[at] - first
                kinds[at], digests[at] = block.kinds(own), block.digests[own]
            first += len(block)
        return kinds, digests

    def records(self, rows: Iterable[int]) -> list[Synapse]:
        return [block.synapse(row, self._nodes) for block, row in map(self.blocks.holding, rows)]

    def at(self, node_id: str) -> list[Synapse]:
        slot = self._nodes.slots.get(node_id)
        plain = (
            [] if slot is None else self.records(self.fan(np.array([slot], np.int32)).rows.tolist())
        )
        return sorted((*plain, *self.special.at(node_id)), key=lambda synapse: synapse.id)

    def starting_at(self, slots: Ints) -> list[Synapse]:
        """The plain ones whose source is one of these."""
        found = []
        for block in self.blocks:
            fan = block.fan(slots, np.zeros(len(slots)), is_directed=True)
            rows = fan.rows[block.arrays["source"][fan.rows] == slots[fan.places]]
            found += [block.synapse(row, self._nodes) for row in rows.tolist()]
        return found

    def all(self) -> list[Synapse]:
        is_gone = np.append(*(block.is_gone for block in self.blocks))
        return [*self.records((~is_gone).nonzero()[0].tolist()), *self.special.all()]

    def _empty(self) -> Adjacency:
        return Adjacency.of([part_of(NO_SYNAPSES, self._nodes)])
