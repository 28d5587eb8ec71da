"""Plain synapses in arrays, sorted by the nodes that they touch (CSR)."""

import json
from bisect import bisect_left
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from workbench.graph.records import Synapse
from workbench.index.shelf import Blobs
from workbench.index.slots import NodeTable
from workbench.store.changes import ID_PREFIX, PlainSynapses
from workbench.store.index_file import Arrays

# Columns by row, with the shapes that they refer to.
Part: TypeAlias = tuple[Arrays, Sequence[bytes] | Blobs]

_BY_ROW = ("key", "source", "target", "weight", "directed", "digest", "shape")


class Adjacency:
    """A row per synapse, by key, with its ends as slots. Only `is_gone` ever changes.

    Each row has two entries, one for each end. A node's entries lie together, ordered by id, and
    give the row, the `others` end, and the strength with which it conducts that way.
    """

    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays
        self.rows, self.others = arrays["rows"], arrays["others"]
        self.strengths, self.digests = arrays["strengths"], arrays["digest"]
        self.is_gone = np.zeros(len(arrays["key"]), bool)
        self.gone_count = 0
        self._owners, self._starts = arrays["owners"].data, arrays["starts"].data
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

    def entries_at(self, slot: int) -> slice | NDArray[np.intp] | None:
        place = bisect_left(self._owners, slot)
        if place == len(self._owners) or self._owners[place] != slot:
            return None
        entries = slice(self._starts[place], self._starts[place + 1])
        if self.gone_count and (is_gone := self.is_gone[self.rows[entries]]).any():
            return (~is_gone).nonzero()[0] + entries.start
        return entries

    def name(self, row: int) -> tuple[str, str]:
        """A synapse's kind and id."""
        return self._shape(row)[0], f"{ID_PREFIX}{int(self.digests[row]):016x}"

    def synapse(self, row: int, nodes: NodeTable) -> Synapse:
        kind, origin, file, metadata = self._shape(row)
        columns = self.arrays
        return Synapse(
            id=f"{ID_PREFIX}{int(self.digests[row]):016x}",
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


def part_of(plain: PlainSynapses, nodes: NodeTable) -> Part:
    columns = {name: plain.rows[name] for name in _BY_ROW}
    ends = {end: nodes.slots_of_keys(columns[end]) for end in ("source", "target")}
    return columns | ends, plain.shapes


def _entries(columns: Arrays) -> Arrays:
    by_id = np.argsort(columns["digest"]).astype(np.int32)
    ends = np.stack([columns["source"][by_id], columns["target"][by_id]], axis=1).ravel()
    # Sorting each end together with its place is several times faster than a stable argsort.
    places = np.sort(ends.astype(np.int64) << 32 | np.arange(len(ends))) & 0xFFFFFFFF
    rows, owners = by_id[places >> 1], ends[places]
    is_shut = columns["directed"][rows] & (places & 1).astype(bool)
    starts = np.diff(owners, prepend=-1).nonzero()[0]
    return {
        "rows": rows,
        "others": ends[places ^ 1],
        "strengths": np.where(is_shut, 0.0, np.minimum(columns["weight"][rows], 1.0)),
        "owners": owners[starts],
        "starts": np.append(starts, len(owners)),
    }
