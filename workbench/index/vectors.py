"""The vectors of all nodes, and the exact scan over them."""

import numpy as np

from workbench.errors import EmbedderError
from workbench.index.terms import Floats
from workbench.text.embedder import Vectors


class VectorIndex:
    """A matrix with a row per window of text. A free row is zero."""

    def __init__(self) -> None:
        self._matrix: Vectors = np.zeros((0, 0), np.float32)
        self._owners = np.zeros(0, np.intp)
        self._rows: dict[int, list[int]] = {}
        self._free: list[int] = []
        self._used = 0

    def __bool__(self) -> bool:
        return bool(self._rows)

    def add(self, slot: int, vectors: Vectors) -> None:
        if not self._rows:
            self._matrix, self._free, self._used = np.zeros((0, vectors.shape[1]), "f4"), [], 0
        rows = self._rows[slot] = [self._take_row() for _ in vectors]
        self._matrix[rows] = vectors
        self._owners[rows] = slot

    def remove(self, slot: int) -> None:
        rows = self._rows.pop(slot, [])
        self._matrix[rows] = 0
        self._free += rows

    def cosines(self, query: Vectors, slot_count: int) -> Floats:
        """Each slot's best cosine to the query, floored at 0."""
        best = np.zeros(slot_count)
        if not self._rows:
            return best
        if len(query) != self._matrix.shape[1]:
            raise EmbedderError(
                f"The query's vector has {len(query)} dimensions, and the stored ones have "
                f"{self._matrix.shape[1]}. Call memory.reembed(embedder) with the new model."
            )
        # A BLAS product rounds differently from row to row, so that equal passages would rank by
        # the order in which they came. einsum treats every row alike.
        by_row = np.einsum("ij,j->i", self._matrix[: self._used], query).astype(np.float64)
        np.maximum.at(best, self._owners[: self._used], by_row)
        return best

    def similarity(self, a: int, b: int) -> float | None:
        if a not in self._rows or b not in self._rows:
            return None
        return float((self._matrix[self._rows[a]] @ self._matrix[self._rows[b]].T).max())

    def _take_row(self) -> int:
        if self._free:
            return self._free.pop()
        if self._used == len(self._matrix):
            extra = max(64, self._used // 2)
            self._matrix = np.pad(self._matrix, ((0, extra), (0, 0)))
            self._owners = np.pad(self._owners[: self._used], (0, extra))
        self._used += 1
        return self._used - 1
