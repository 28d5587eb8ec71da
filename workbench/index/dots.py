"""Dot products that are equal for equal rows, wherever those lie."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from workbench.encoders.embedder import Vectors

_GATHER = 256  # rows copied at a time, so that they stay in the CPU's cache


def dots_at(matrix: Vectors, rows: NDArray[np.intp], query: Vectors) -> Vectors:
    dots = np.empty(len(rows), np.float32)
    for start in range(0, len(rows), _GATHER):
        part = slice(start, start + _GATHER)
        dots[part] = row_dots(matrix.take(rows[part], axis=0), query)
    return dots


def row_dots(rows: Vectors, query: Vectors) -> Vectors:
    # A matrix product rounds differently from row to row, so that equal passages would rank by the
    # order in which they came. These two treat every row alike, and vecdot is twice as fast.
    is_even = _vecdot_ignores_alignment(len(query))
    dots: Vectors = np.vecdot(rows, query) if is_even else np.einsum("ij,j->i", rows, query)
    return dots


@cache
def _vecdot_ignores_alignment(dimension: int) -> bool:
    """vecdot calls BLAS, which may sum in an order that depends on a row's address."""
    samples = np.random.default_rng(0).standard_normal((9, dimension), np.float32)
    results = set()
    for offset in range(16):
        moved = np.empty(offset + samples.size, np.float32)[offset:].reshape(samples.shape)
        moved[:] = samples
        results.add(np.vecdot(moved[1:], samples[0]).tobytes())
        results.add(np.vecdot(samples[1:], moved[0]).tobytes())
    return len(results) == 1
