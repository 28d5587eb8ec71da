"""Sign codes: a shortlist of the rows that may be near a query, at a fraction of a scan's cost.

Each row has a bit for each of some 500 random planes through the centre of the data, which says on
which side it lies. A query takes the planes that it is farthest from, and a row gets a vote for
each one where it is on the query's side. The bits are stored plane by plane, so a query reads only
its own planes, and counts the votes of 64 rows at a time.
docs/speed.md says why this is not left to a library.
"""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from workbench.encoders.embedder import Vectors

Words: TypeAlias = NDArray[np.uint64]

_FEWEST_PLANES, _MOST_PLANES = 512, 1024
_VOTERS = 2**6 - 1  # one less than a power of two, for `_add_up`
_KEEP, _FLIP = np.uint64(0), ~np.uint64(0)
_SAMPLE = 16_384
_CHUNK = 2048


@dataclass(eq=False, repr=False)
class SignCodes:
    """The codes of a matrix's rows. Nothing is learned but a rounded centre and one stretch."""

    centre: Vectors
    row_normals: Vectors
    query_normals: Vectors
    bits: NDArray[np.uint8]  # a line for each plane, and a last one that marks the rows present

    @classmethod
    def train(cls, matrix: Vectors, present: NDArray[np.intp]) -> Self:
        """Planes that suit these rows of the matrix. No row has a code yet."""
        rng, dimension = np.random.default_rng(0), matrix.shape[1]
        planes = min(max(dimension, _FEWEST_PLANES), _MOST_PLANES)
        side = max(planes, dimension)
        frame = np.linalg.qr(rng.standard_normal((side, min(planes, dimension))))[0]
        normals = frame if planes >= dimension else frame.T

        centre, stretch = _describe(matrix[rng.permutation(present)[:_SAMPLE]])
        # Where all vectors lean one way, as e5's do, rows differ little along that axis, but every
        # query weighs it heavily. Stretching rows and shrinking queries there keeps each product.
        axis = centre / (np.linalg.norm(centre) or 1)
        along = np.outer(normals @ axis, axis)
        return cls(
            centre,
            (normals + along * (stretch - 1)).astype(np.float32),
            (normals + along * (1 / stretch - 1)).astype(np.float32),
            np.zeros((planes + 1, 0), np.uint8),
        )

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> Self:
        return cls(*(arrays[field.name] for field in fields(cls)))

    def append(self, start: int, rows: Vectors) -> None:
        """Encode rows that lie from `start` on, after all others."""
        width, needed = self.bits.shape[1], _word_count(start + len(rows)) * 8
        if needed > width:
            self.bits = np.pad(self.bits, ((0, 0), (0, max(needed - width, width // 32 * 8))))
        for done in range(0, len(rows), _CHUNK):
            chunk = rows[done : done + _CHUNK] - self.centre
            byte, offset = divmod(start + done, 8)
            sides = np.zeros((len(self.bits), offset + len(chunk)), bool)
            sides[:-1, offset:], sides[-1, offset:] = self.row_normals @ chunk.T > 0, True
            packed = np.packbits(sides, axis=1)
            self.bits[:, byte : byte + packed.shape[1]] |= packed

    def erase(self, rows: NDArray[np.intp]) -> None:
        """Clear the bits of these rows, which are in ascending order."""
        places, starts = np.unique(rows >> 3, return_index=True)
        self.bits[:, places] &= ~np.bitwise_or.reduceat(0x80 >> (rows & 7), starts).astype(np.uint8)

    def vote(self, query: Vectors, row_count: int) -> "Votes":
        lines = self.bits.view(np.uint64)[:, : _word_count(row_count)]
        heights = self.query_normals @ query
        voters = np.argsort(-np.abs(heights), kind="stable")[:_VOTERS]
        ballots = [(lines[plane], heights[plane] > 0) for plane in voters]
        return Votes(_add_up(ballots, []), lines[-1])


@dataclass(frozen=True, eq=False, repr=False)
class Votes:
    """Each row's votes as a binary number, with a line of bits for each digit, the lowest first."""

    digits: list[Words]
    present: Words

    def leaders(self, count: int) -> NDArray[np.intp]:
        """The `count` rows with the most votes, the most first. Earlier rows win ties."""
        sure, tied, places = np.zeros_like(self.present), self.present, count
        for digit in reversed(self.digits):
            higher = tied & digit
            if (found := int(np.bitwise_count(higher).sum())) >= places:
                tied = higher
            else:
                sure, tied, places = sure | higher, tied ^ higher, places - found
        rows = np.concatenate([_rows_in(sure), _rows_in(tied)[:places]])
        byte, shift = rows >> 3, (7 - (rows & 7)).astype(np.uint8)
        votes = np.zeros(len(rows), np.uint8)
        for place, digit in enumerate(self.digits):
            votes |= (digit.view(np.uint8)[byte] >> shift & 1) << place
        return rows[np.argsort(~votes, kind="stable")]


def is_settled(cosines: Vectors) -> bool:
    """Whether the ten best of a shortlist are in its first half. If not, more may lie beyond it."""
    distinct = np.unique(cosines)  # copies of one passage must not pass for ten
    return len(distinct) > 10 and bool(cosines[len(cosines) // 2 :].max() < distinct[-10])


def _describe(sample: Vectors) -> tuple[Vectors, float]:
    """The centre and the stretch, both rounded: an exact mean would give away a removed row."""
    mean = sample.mean(axis=0, dtype=np.float64)
    spread = max(float((sample - mean.astype(np.float32)).std()), 1e-4)
    step = _power_of_two(spread / 8)
    centre = (np.round(mean / step) * step + 0.0).astype(np.float32)  # + 0.0 drops a zero's sign
    length = float(np.linalg.norm(centre))
    spread_along = max(float((sample @ centre).std()) / (length or 1), spread / 4)
    return centre, _power_of_two(max(length / spread_along, 1) ** 0.5)


def _power_of_two(near: float) -> float:
    return float(2 ** np.round(np.log2(near)))


def _add_up(ballots: list[tuple[Words, bool]], spare: list[Words]) -> list[Words]:
    """For each row, in how many of the lines it has the wanted bit, by a tree of binary adders.

    It works in place and reuses `spare` lines, so that they stay in the CPU's cache.
    """
    line, wanted = ballots[0]
    carry = spare.pop() if spare else np.empty_like(line)
    np.bitwise_xor(line, _KEEP if wanted else _FLIP, out=carry)
    half = len(ballots) // 2
    if not half:
        return [carry]
    digits, halves = [], (ballots[1 : half + 1], ballots[half + 1 :])
    for a, b in zip(*(_add_up(part, spare) for part in halves), strict=True):
        # A full adder that leaves the sum of the three in `carry`, and their majority in `a`.
        b ^= a
        a ^= carry
        carry ^= b
        a |= b
        a ^= carry
        digits.append(carry)
        spare.append(b)
        carry = a
    return [*digits, carry]


def _rows_in(line: Words) -> NDArray[np.intp]:
    words = np.flatnonzero(line != 0)
    bits = np.flatnonzero(np.unpackbits(line[words].view(np.uint8)).view(bool))
    rows: NDArray[np.intp] = words[bits >> 6] * 64 + (bits & 63)
    return rows


def _word_count(rows: int) -> int:
    return -(-rows // 64)
