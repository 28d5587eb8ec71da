"""Lists of numbers in flat arrays, and a numbering of strings: what an inverted index is made of.

Both are used as they lie in a saved index. One that is read-only is copied at its first change.
"""

from bisect import bisect_left
from collections.abc import Collection
from typing import Any, ClassVar, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray
from xxhash import xxh3_64_intdigest

from workbench.index.arrays import ARRAY, Form
from workbench.store.array_file import Arrays

Ints: TypeAlias = NDArray[np.integer[Any]]
# A `Ragged` as a kernel takes it: its starts, sizes and values.
Rows32: TypeAlias = tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.int32]]
Rows64: TypeAlias = tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.int64]]

_VALUES_AT_ONCE = 1 << 22
# A saved row has one spare place for every so many.
_SPARE = 32


class Ragged:
    """Row r is `values[starts[r]:][:sizes[r]]`. Every other place in `values` is 0.

    A row that outgrows its room moves to the end, so a change costs only the rows that it touches.
    """

    def __init__(self, arrays: Arrays) -> None:
        self.starts, self.sizes, self.values = arrays["starts"], arrays["sizes"], arrays["values"]
        self._room, self._used = arrays["room"], int(arrays["used"][0])

    @classmethod
    def of(cls, sizes: Ints, values: Ints) -> "Ragged":
        """From rows that lie end to end."""
        sizes, starts = sizes.astype(np.int32), sizes.cumsum(dtype=np.int64) - sizes
        room, used = sizes.copy(), np.array([len(values)])
        return cls({"starts": starts, "sizes": sizes, "room": room, "used": used, "values": values})

    @classmethod
    def empty(cls, dtype: DTypeLike = np.int32) -> "Ragged":
        return cls.of(np.zeros(0, np.int32), np.zeros(0, dtype))

    def __getitem__(self, row: int) -> NDArray[Any]:
        """A view, which holds until the next change."""
        start = self.starts.item(row)
        return self.values[start : start + self.sizes.item(row)]

    @property
    def flat(self) -> Any:
        return self.starts, self.sizes, self.values

    def take(self, rows: Ints) -> Ints:
        """The values of these rows, end to end."""
        return self.values[_ranges(self.starts[rows], self.sizes[rows])]

    def reserve(self, row_count: int) -> None:
        """Have at least so many rows. New ones are empty."""
        self.starts, self.sizes, self._room = (
            with_room(values, row_count) for values in (self.starts, self.sizes, self._room)
        )

    def extend(self, rows: Ints, counts: Ints, values: Ints) -> None:
        """Give each of these rows, which all differ, the next `counts` of the values."""
        self.reserve(int(rows.max(initial=-1)) + 1)
        sizes = self.sizes[rows]
        is_full = sizes + counts > self._room[rows]
        self._move(rows[is_full], (sizes + counts + sizes // 2)[is_full])
        self.values[_ranges(self.starts[rows] + sizes, counts)] = values
        self.sizes[rows] += counts

    def clear(self, rows: Ints) -> None:
        self.values, self.sizes = with_room(self.values, 0), with_room(self.sizes, 0)
        self.values[_ranges(self.starts[rows], self.sizes[rows])] = 0
        self.sizes[rows] = 0

    def insert(self, rows: Ints, values: Ints) -> None:
        """Put each value into its row, which stays sorted. The pairs ascend, by row first."""
        firsts, counts = runs(rows)
        rows = rows[firsts]
        self.extend(rows, counts, values)
        held = self.sizes[rows] - counts
        before = self.values[self.starts[rows] + held - 1]
        for row in rows[(held > 0) & (before > values[firsts])].tolist():
            self[row].sort(kind="stable")

    def delete(self, rows: Ints, values: Ints) -> None:
        """Undo an `insert`."""
        self.values, self.sizes = with_room(self.values, 0), with_room(self.sizes, 0)
        firsts, counts = runs(rows)
        is_partial = counts < self.sizes[rows[firsts]]
        self.clear(rows[firsts[~is_partial]])
        for first, count in np.column_stack([firsts, counts])[is_partial].tolist():
            row = self[rows[first]]
            row[:-count] = np.delete(row, row.searchsorted(values[first : first + count]))
            row[-count:] = 0
            self.sizes[rows[first]] -= count

    def rows_with(self, part: bytes) -> Ints:
        """Of rows of bytes, ascending: those in which these bytes start."""
        values = self.values[: self._used]
        places = (values[: max(0, len(values) - len(part) + 1)] == part[0]).nonzero()[0]
        for offset, byte in enumerate(part[1:], 1):
            places = places[values[places + offset] == byte]
        ends = self.starts + self.sizes
        return np.flatnonzero(places.searchsorted(self.starts) < places.searchsorted(ends))

    def arrays(self) -> Arrays:
        arrays = _laid_out(self.sizes, self.values.dtype)
        # In parts, as the places of the values take more memory than the values.
        for rows in np.array_split(np.arange(len(self.sizes)), 1 + self._used // _VALUES_AT_ONCE):
            arrays["values"][_ranges(arrays["starts"][rows], self.sizes[rows])] = self.take(rows)
        return arrays

    def _move(self, rows: Ints, room: Ints) -> None:
        values, sizes = self.take(rows), self.sizes[rows]
        self.clear(rows)
        self.starts[rows] = self._used + room.cumsum() - room
        self.sizes[rows], self._room[rows] = sizes, room
        self._used += int(room.sum())
        self.values = with_room(self.values, self._used)
        self.values[_ranges(self.starts[rows], sizes)] = values


def _laid_out(sizes: NDArray[np.int32], dtype: DTypeLike) -> Arrays:
    """With room to spare, so that the first writes after opening move no long row, nor all."""
    room = sizes + sizes // _SPARE
    used = room.sum(dtype=np.int64, keepdims=True)
    starts, values = room.cumsum(dtype=np.int64) - room, np.zeros(used + used // _SPARE, dtype)
    return {"starts": starts, "sizes": sizes.copy(), "room": room, "used": used, "values": values}


RAGGED = Form(Ragged.arrays, lambda arrays, _: Ragged(arrays))


class Vocabulary:
    """A number for each string, from 0 up. Only a 64-bit hash of the string is kept."""

    FROZEN: ClassVar = dict.fromkeys(("_hashes", "_numbers", "_free"), ARRAY)

    def __init__(self) -> None:
        # The hashes ascend, up to a last one that stands for all unknown strings.
        self._hashes = np.array([np.iinfo(np.uint64).max], np.uint64)
        self._numbers = np.array([-1], np.int32)
        self._free = np.zeros(0, np.int32)

    def __len__(self) -> int:
        return len(self._hashes) - 1

    def number(self, string: str) -> int:
        """-1 if it is unknown."""
        hashed = xxh3_64_intdigest(string.encode())
        place = bisect_left(self._hashes.data, hashed)
        return int(self._numbers.item(place)) if self._hashes.item(place) == hashed else -1

    def numbers(self, strings: Collection[str]) -> NDArray[np.int32]:
        return self._find(hashes_of(strings))

    def add(self, strings: Collection[str]) -> Ints:
        """The numbers of these strings, which all differ and need not be new."""
        hashes = hashes_of(strings)
        numbers = self._find(hashes)
        if len(new := (numbers < 0).nonzero()[0]):
            unused = len(self) + len(self._free) + np.arange(len(new) - len(self._free))
            numbers[new] = np.append(self._free[: len(new)], unused)
            self._free, new = self._free[len(new) :], new[hashes[new].argsort()]
            places = self._hashes.searchsorted(hashes[new])
            self._hashes = np.insert(self._hashes, places, hashes[new])
            self._numbers = np.insert(self._numbers, places, numbers[new])
        return numbers

    def remove(self, numbers: Ints) -> None:
        if len(numbers):
            is_kept = ~np.isin(self._numbers, numbers)
            self._free = np.append(self._free, self._numbers[~is_kept])
            self._hashes, self._numbers = self._hashes[is_kept], self._numbers[is_kept]

    def _find(self, hashes: NDArray[np.uint64]) -> NDArray[np.int32]:
        places = self._hashes.searchsorted(hashes)
        return np.where(self._hashes[places] == hashes, self._numbers[places], -1)


def hashes_of(strings: Collection[str]) -> NDArray[np.uint64]:
    return np.fromiter(map(xxh3_64_intdigest, map(str.encode, strings)), np.uint64, len(strings))


def runs(values: Ints) -> tuple[Ints, Ints]:
    """Where each run of equal values starts, and its length."""
    is_edge = np.ones(len(values) + 1, bool)
    np.not_equal(values[1:], values[:-1], out=is_edge[1:-1])
    edges = is_edge.nonzero()[0]
    return edges[:-1], edges[1:] - edges[:-1]


def sorted_pairs(firsts: Ints, seconds: Ints) -> tuple[Ints, Ints]:
    """Of numbers from 0 to 2**31, by the first and then the second."""
    keys = np.sort(firsts.astype(np.int64) << 32 | seconds)
    return keys >> 32, keys & 0xFFFFFFFF


def with_room(values: NDArray[Any], length: int) -> NDArray[Any]:
    """Writable, and at least so long. New places are 0."""
    if length <= len(values):
        return values if values.flags.writeable else values.copy()
    # Unlike np.pad, this leaves the spare pages untouched, so they take no RAM.
    larger = np.zeros((max(length, 2 * len(values)), *values.shape[1:]), values.dtype)
    larger[: len(values)] = values
    return larger


def _ranges(starts: Ints, sizes: Ints) -> Ints:
    places: Ints = (starts + sizes - sizes.cumsum()).repeat(sizes)
    places += np.arange(len(places))
    return places
