"""The vectors of all nodes: the exact scan, and the shortlist that spares it in a large store."""

from collections.abc import Iterator, Mapping
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from workbench.encoders.embedder import Vectors
from workbench.errors import EmbedderError
from workbench.index.approximate import SignCodes, is_settled
from workbench.index.dots import dots_at, row_dots

Ints: TypeAlias = NDArray[np.integer[Any]]

APPROXIMATE_FROM = 50_000  # rows
_RETRAIN_AT_GROWTH = 4
_FEWEST_DIMENSIONS = 16  # below this, signs say too little, and a scan costs no more


class VectorIndex:
    """A matrix with a row per window of text. A node's rows are adjacent; a removed row is zero."""

    def __init__(self) -> None:
        self._reset(np.zeros((0, 0), np.float32), np.zeros(0, np.intp))

    def _reset(self, matrix: Vectors, owners: NDArray[np.intp]) -> None:
        self._matrix, self._owners = matrix, owners  # a removed row's owner is -1
        self._ends, self._counts = np.zeros(1, np.intp), np.zeros(1, np.intp)  # of a slot's rows
        self._used, self._live, self._trained_on = len(owners), 0, 0
        self._codes: SignCodes | None = None
        self._locate(0)

    def __bool__(self) -> bool:
        return self._live > 0

    @property
    def is_approximate(self) -> bool:
        """Whether there are so many rows that `nearest` should take over from `cosines`."""
        return self._live >= max(APPROXIMATE_FROM, 1)

    def add(self, slot: int, vectors: Vectors) -> None:
        self.remove(slot)
        self.add_many(np.full(len(vectors), slot), vectors)

    def add_many(self, slots: Ints, rows: Vectors) -> None:
        """Add rows to slots that have none. A slot's rows are adjacent, and may span two calls."""
        if not len(slots):
            return
        if not self:
            self._matrix = np.zeros((0, rows.shape[1]), np.float32)
        self._check_dimension(rows.shape[1], "A new vector")
        start, end = self._used, self._used + len(rows)
        self._matrix, self._owners = _grown(self._matrix, end), _grown(self._owners, end)
        self._matrix[start:end], self._owners[start:end] = rows, slots
        self._used = end
        self._locate(start)
        if self._live > _RETRAIN_AT_GROWTH * self._trained_on:
            self._codes = None
        if self._codes:
            self._codes.append(start, self._matrix[start:end])

    def remove(self, slot: int) -> None:
        rows = self._span(slot)
        if rows.start == rows.stop:
            return
        self._matrix[rows], self._owners[rows], self._counts[slot] = 0, -1, 0
        self._live -= rows.stop - rows.start
        if self._codes:
            self._codes.erase(np.arange(rows.start, rows.stop))
        if self._live < 0.75 * self._used:
            self.compact()

    def cosines(self, query: Vectors, slot_count: int) -> NDArray[np.float64]:
        """Each slot's best cosine to the query, floored at 0."""
        best = np.zeros(slot_count + 1)  # removed rows land in the last place
        if self:
            dots = row_dots(self._matrix[: self._used], self._checked(query))
            np.maximum.at(best, self._owners[: self._used], dots.astype(np.float64))
        return best[:-1]

    def cosines_at(self, query: Vectors, slots: Ints) -> NDArray[np.float64]:
        """What `cosines` gives for these slots, to the last bit."""
        best = np.zeros(len(slots))
        if self and len(slots):
            # The last place is always spare, so a slot beyond it counts no rows.
            counts = self._counts.take(slots, mode="clip")
            places = np.arange(len(slots)).repeat(counts)
            rows = (self._ends.take(slots, mode="clip") - counts.cumsum())[places]
            dots = dots_at(self._matrix, rows + np.arange(len(rows)), self._checked(query))
            np.maximum.at(best, places, dots.astype(np.float64))
        return best

    def nearest(self, query: Vectors, count: int) -> NDArray[np.intp]:
        """About the `count` best slots, the best first."""
        if not self or count <= 0:
            return np.zeros(0, np.intp)
        query = self._checked(query)
        for rows, dots in self._shortlists(query, count):
            slots = self._best_slots(rows, dots, count)
            if len(slots) == count:
                break
        return slots

    def similarity(self, a: int, b: int) -> float | None:
        ours, theirs = self._matrix[self._span(a)], self._matrix[self._span(b)]
        return float((ours @ theirs.T).max()) if len(ours) and len(theirs) else None

    def arrays(self) -> dict[str, NDArray[Any]]:
        """The whole state, as read-only views that hold until the next change."""
        arrays: dict[str, NDArray[Any]] = {"matrix": self._matrix, "owners": self._owners}
        arrays = {name: array[: self._used] for name, array in arrays.items()}
        if self._codes or (self.is_approximate and self._matrix.shape[1] >= _FEWEST_DIMENSIONS):
            arrays |= vars(self._trained_codes()) | {"trained_on": np.array([self._trained_on])}
        views = {name: array.view() for name, array in arrays.items()}
        for view in views.values():
            view.flags.writeable = False
        return views

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> Self:
        """The index that gave these arrays. It takes over those that are writable."""
        own = {
            name: np.require(np.asarray(array), None, ["C", "A", "W"])
            for name, array in arrays.items()
        }
        index = cls()
        index._reset(own["matrix"], own["owners"])
        if "trained_on" in own:
            index._codes, index._trained_on = SignCodes.from_arrays(own), int(own["trained_on"][0])
        return index

    def compact(self) -> None:
        """Leave nothing of removed rows: neither their zeros nor their share in the centre."""
        kept = self._present(0)
        self._reset(self._matrix[kept] if self else np.zeros((0, 0), "f4"), self._owners[kept])

    def _present(self, start: int) -> NDArray[np.intp]:
        return start + np.flatnonzero(self._owners[start : self._used] >= 0)

    def _locate(self, start: int) -> None:
        """Note for their slots where the rows from `start` on lie."""
        rows = self._present(start)
        slots = self._owners[rows]
        size = int(slots.max(initial=0)) + 2
        self._ends, self._counts = _grown(self._ends, size), _grown(self._counts, size)
        np.maximum.at(self._ends, slots, rows + 1)
        np.add.at(self._counts, slots, 1)
        self._live += len(rows)

    def _span(self, slot: int) -> slice:
        if slot >= len(self._counts):
            return slice(0, 0)
        end = int(self._ends[slot])
        return slice(end - int(self._counts[slot]), end)

    def _trained_codes(self) -> SignCodes:
        if self._codes is None:
            codes = SignCodes.train(self._matrix, self._present(0))
            codes.append(0, self._matrix[: self._used])
            codes.erase(np.flatnonzero(self._owners[: self._used] < 0))
            self._codes, self._trained_on = codes, self._live
        return self._codes

    def _shortlists(self, query: Vectors, count: int) -> Iterator[tuple[Ints, Vectors]]:
        """Ever longer lists of rows that seem to hold the best ones, with their cosines."""
        if len(query) < _FEWEST_DIMENSIONS:
            rows = self._present(0)
            yield rows, row_dots(self._matrix[: self._used], query)[rows]
            return
        votes = self._trained_codes().vote(query, self._used)
        length = max(4 * count, self._live // 500, 500)
        long_enough = max(4 * length, self._live // 64)
        dots = np.zeros(0, np.float32)
        while len(dots) < self._live:
            rows = votes.leaders(length)
            dots = np.concatenate([dots, dots_at(self._matrix, rows[len(dots) :], query)])
            if length >= min(long_enough, self._live) or is_settled(dots):
                yield rows, dots
            length *= 2

    def _best_slots(self, rows: Ints, dots: Vectors, count: int) -> NDArray[np.intp]:
        enough = min(count, len(rows))
        while True:
            good = np.flatnonzero(dots >= np.partition(dots, -enough)[-enough])
            owners = self._owners[rows[good[np.argsort(-dots[good], kind="stable")]]]
            slots = owners[np.sort(np.unique(owners, return_index=True)[1])]
            if len(slots) >= count or enough == len(rows):
                return slots[:count]
            enough = min(2 * enough, len(rows))

    def _checked(self, query: Vectors) -> Vectors:
        self._check_dimension(len(query), "The query's vector")
        return np.ascontiguousarray(query, np.float32)

    def _check_dimension(self, dimension: int, what: str) -> None:
        if dimension != self._matrix.shape[1]:
            raise EmbedderError(
                f"{what} has {dimension} dimensions, and the stored ones have "
                f"{self._matrix.shape[1]}. Call memory.reembed(embedder) with the new model."
            )


def _grown(array: NDArray[Any], length: int) -> NDArray[Any]:
    if length <= len(array):
        return array
    # Unlike np.pad, this leaves the spare pages untouched, so they take no RAM.
    larger = np.zeros((max(length, 2 * len(array)), *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger
