"""The vectors of all nodes: the exact scan, and the shortlist that spares it in a large store."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, fields
from functools import cache
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from workbench.encoders.embedder import Vectors
from workbench.errors import EmbedderError
from workbench.index.ragged import Ints, with_room

_GATHER = 256  # rows copied at a time, so that they stay in the CPU's cache

Words: TypeAlias = NDArray[np.uint64]

_FEWEST_PLANES, _MOST_PLANES = 512, 1024
_VOTERS = 2**6 - 1  # one less than a power of two, for `_add_up`
_KEEP, _FLIP = np.uint64(0), ~np.uint64(0)
_SAMPLE = 16_384
_CHUNK = 2048


APPROXIMATE_FROM = 50_000  # rows
_RETRAIN_AT_GROWTH = 4
_FEWEST_DIMENSIONS = 16  # below this, signs say too little, and a scan costs no more


# Dot products that are equal for equal rows, wherever those lie.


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


# Sign codes: a shortlist of the rows that may be near a query, at a fraction of a scan's cost.
#
# Each row has a bit for each of some 500 random planes through the centre of the data, which says
# on which side it lies. A query takes the planes that it is farthest from, and a row gets a vote
# for each one where it is on the query's side. The bits are stored plane by plane, so a query reads
# only its own planes, and counts the votes of 64 rows at a time.
# docs/speed.md says why this is not left to a library.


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


# The vectors of all nodes: the exact scan, and the shortlist that spares it in a large store.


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
    def slots(self) -> NDArray[np.intp]:
        """Those that have a vector."""
        return np.flatnonzero(self._counts > 0)

    @property
    def is_approximate(self) -> bool:
        """Whether there are so many rows that `nearest` should take over from `cosines`."""
        return self._live >= max(APPROXIMATE_FROM, 1)

    def is_approximate_among(self, slot_count: int) -> bool:
        """The same for a part of the slots."""
        return self.is_approximate and slot_count >= APPROXIMATE_FROM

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
        self._matrix, self._owners = with_room(self._matrix, end), with_room(self._owners, end)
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

    def nearest(
        self, query: Vectors, count: int, among: NDArray[np.bool_] | None = None
    ) -> NDArray[np.intp]:
        """About the `count` best slots, the best first. `among` says which slots may be."""
        if not self or count <= 0:
            return np.zeros(0, np.intp)
        query, slots = self._checked(query), np.zeros(0, np.intp)
        is_open = None if among is None else np.append(among, False)[self._owners[: self._used]]
        for rows, dots in self._shortlists(query, count, is_open):
            slots = self._best_slots(rows, dots, count)
            if len(slots) == count:
                break
        return slots

    def closest_windows(self, query: Vectors, slots: Iterable[int]) -> Vectors:
        """A row for each slot: its vector that is most like the query, or zeros if it has none."""
        none = np.zeros((1, len(query)), np.float32)
        windows = (rows if len(rows := self._matrix[self._span(s)]) else none for s in slots)
        return np.array([rows[(rows @ query).argmax() if len(rows) > 1 else 0] for rows in windows])

    def similarities(self, slot: int, others: Ints) -> NDArray[np.float64]:
        """The best cosine between any two windows, floored at 0. NaN where either has none."""
        best = np.full(len(others), np.nan)
        for row in self._matrix[self._span(slot)]:
            np.fmax(best, self.cosines_at(row, others), out=best)
        best[self._counts.take(others, mode="clip") == 0] = np.nan
        return best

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
        self._ends, self._counts = with_room(self._ends, size), with_room(self._counts, size)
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

    def _shortlists(
        self, query: Vectors, count: int, is_open: NDArray[np.bool_] | None
    ) -> Iterator[tuple[Ints, Vectors]]:
        """Ever longer lists of open rows that seem to hold the best ones, with their cosines."""
        if len(query) < _FEWEST_DIMENSIONS:
            rows = self._present(0) if is_open is None else is_open.nonzero()[0]
            if len(rows):
                yield rows, row_dots(self._matrix[: self._used], query)[rows]
            return
        votes, live = self._trained_codes().vote(query, self._used), self._live
        if is_open is not None:
            present = np.packbits(np.append(is_open, np.zeros(-self._used % 64, bool)))
            votes = Votes(votes.digits, present.view(np.uint64))
            live = int(np.count_nonzero(is_open))
        length = max(4 * count, live // 500, 500)
        long_enough = max(4 * length, live // 64)
        dots = np.zeros(0, np.float32)
        while len(dots) < live:
            rows = votes.leaders(length)
            dots = np.concatenate([dots, dots_at(self._matrix, rows[len(dots) :], query)])
            if length >= min(long_enough, live) or is_settled(dots):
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
