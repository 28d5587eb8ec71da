"""The vectors of all nodes, and the exact scan over them."""

from collections.abc import Mapping
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from workbench.errors import EmbedderError
from workbench.index.terms import Floats
from workbench.text.embedder import Vectors

Ints: TypeAlias = NDArray[np.integer[Any]]

APPROXIMATE_FROM = 50_000


class VectorIndex:
    """A matrix with a row per window of text. A node's rows are adjacent; a removed row is zero."""

    def __init__(self) -> None:
        self._clear()

    def _clear(self) -> None:
        self._matrix: Vectors = np.zeros((0, 0), np.float32)
        self._owners = np.zeros(0, np.intp)  # by row; -1 once removed
        self._first = np.zeros(0, np.intp)  # by slot
        self._counts = np.zeros(0, np.intp)  # by slot
        self._used = self._live = 0

    def __bool__(self) -> bool:
        return self._live > 0

    @property
    def is_approximate(self) -> bool:
        return self._live >= APPROXIMATE_FROM

    def add(self, slot: int, vectors: Vectors) -> None:
        self.add_many(np.full(len(vectors), slot), vectors)

    def add_many(self, slots: Ints, rows: Vectors) -> None:
        if not len(slots):
            return
        if not self:
            self._matrix = np.zeros((0, rows.shape[1]), np.float32)
        start, end = self._used, self._used + len(rows)
        self._matrix, self._owners = _grown(self._matrix, end), _grown(self._owners, end)
        self._matrix[start:end], self._owners[start:end] = rows, slots
        self._used, self._live = end, self._live + len(rows)
        self._locate(start)

    def remove(self, slot: int) -> None:
        rows = self._span(slot)
        if rows.start == rows.stop:
            return
        self._matrix[rows], self._owners[rows], self._counts[slot] = 0, -1, 0
        self._live -= rows.stop - rows.start
        if not self:
            self._clear()

    def cosines(self, query: Vectors, slot_count: int) -> Floats:
        best = np.zeros(slot_count + 1)
        if self:
            np.maximum.at(
                best,
                self._owners[: self._used],
                self._dots(self._matrix[: self._used], query).astype(float),
            )
        return best[:-1]

    def cosines_at(self, query: Vectors, slots: Ints) -> Floats:
        return np.array(
            [
                self._dots(self._matrix[self._span(s)], query).max(initial=0) if self else 0
                for s in slots
            ],
            float,
        )

    def nearest(self, query: Vectors, count: int) -> NDArray[np.intp]:
        slots = np.flatnonzero(self._counts)
        return slots[
            np.argsort(-self.cosines(query, len(self._counts))[slots], kind="stable")[:count]
        ]

    def similarity(self, a: int, b: int) -> float | None:
        ours, theirs = self._matrix[self._span(a)], self._matrix[self._span(b)]
        return float((ours @ theirs.T).max()) if len(ours) and len(theirs) else None

    def arrays(self) -> dict[str, NDArray[Any]]:
        kept = np.flatnonzero(self._owners[: self._used] >= 0)
        return {"matrix": self._matrix[kept], "owners": self._owners[kept]}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> Self:
        index = cls()
        index.add_many(arrays["owners"], arrays["matrix"])
        return index

    def _dots(self, rows: Vectors, query: Vectors) -> Vectors:
        if len(query) != self._matrix.shape[1]:
            raise EmbedderError(
                f"The query's vector has {len(query)} dimensions, and the stored ones have "
                f"{self._matrix.shape[1]}. Call memory.reembed(embedder) with the new model."
            )
        dots: Vectors = np.einsum("ij,j->i", rows, query)
        return dots

    def _span(self, slot: int) -> slice:
        if slot >= len(self._counts):
            return slice(0, 0)
        return slice(int(self._first[slot]), int(self._first[slot] + self._counts[slot]))

    def _locate(self, start: int) -> None:
        slots, first, counts = np.unique(self._owners[start : self._used], True, False, True)
        self._first = _grown(self._first, slots[-1] + 1)
        self._counts = _grown(self._counts, slots[-1] + 1)
        self._first[slots], self._counts[slots] = start + first, counts


def _grown(array: NDArray[Any], length: int) -> NDArray[Any]:
    if length <= len(array):
        return array
    larger = np.zeros((max(length, 2 * len(array)), *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger
