"""Which passages mention which names, and in which spelling, as arrays."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import count
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from workbench.index.arrays import ARRAY, PART
from workbench.index.bm25 import Slots
from workbench.index.ragged import RAGGED, Ints, Ragged, Rows64, Vocabulary, with_room
from workbench.kernels import kernel

# What a mention says besides. `CERTAIN`: it needs no further evidence of being a name.
# `SETTLED`: the passage would read the same whether or not that name is a title, or merged.
ABOUT, CERTAIN, MID_SENTENCE, SETTLED = 1, 2, 4, 8

# A mention is one number: its slot (or its key's number), its spelling's number, and these flags.
_FLAG_BITS, _LOW = 4, 0xFFFFFFFF


class Tally:
    """How often each string was given. It is numbered while that is above 0."""

    FROZEN: ClassVar = {"vocabulary": PART, "counts": ARRAY}

    def __init__(self) -> None:
        self.vocabulary = Vocabulary()
        self.counts = np.zeros(0, np.int32)

    def count_of(self, string: str) -> int:
        number = self.vocabulary.number(string)
        return 0 if number < 0 else int(self.counts.item(number))

    def add(self, strings: Collection[str], counts: Ints) -> Ints:
        """The numbers of these strings, which all differ."""
        numbers = self.vocabulary.add(strings)
        self.counts = with_room(self.counts, int(numbers.max(initial=-1)) + 1)
        self.counts[numbers] += counts
        return numbers

    def subtract(self, numbers: Ints) -> Ints:
        """Once for each time that a number stands here. Returns those that are left with 0."""
        numbers, counts = np.unique(numbers, return_counts=True)
        self.counts = with_room(self.counts, 0)
        self.counts[numbers] -= counts
        gone: Ints = numbers[self.counts[numbers] == 0]
        self.vocabulary.remove(gone)
        return gone


class Strings:
    """A tally that keeps the strings too."""

    FROZEN: ClassVar = {"tally": PART, "_bytes": RAGGED}

    def __init__(self) -> None:
        self.tally = Tally()
        self._bytes = Ragged.empty(np.uint8)
        self._decoded: dict[int, str] = {}

    def __getitem__(self, number: int) -> str:
        if (string := self._decoded.get(number)) is None:
            string = self._decoded[number] = self._bytes[number].tobytes().decode()
        return string

    def add(self, strings: Sequence[str]) -> NDArray[np.int64]:
        """The number of each. They may repeat."""
        distinct: dict[str, int] = defaultdict(count().__next__)
        places = np.fromiter(map(distinct.__getitem__, strings), np.intp, len(strings))
        counts = np.bincount(places)
        numbers = self.tally.add(distinct, counts)
        is_new = self.tally.counts[numbers] == counts
        new = [s.encode() for s, wanted in zip(distinct, is_new.tolist(), strict=True) if wanted]
        sizes = np.fromiter(map(len, new), np.int32, len(new))
        self._bytes.extend(numbers[is_new], sizes, np.frombuffer(b"".join(new), np.uint8))
        return numbers[places].astype(np.int64)

    def subtract(self, numbers: Ints) -> None:
        self._bytes.clear(gone := self.tally.subtract(numbers))
        for number in gone.tolist():
            self._decoded.pop(number, None)


class Mentions(Mapping[int, str]):
    """A name's spelling by slot, ascending. It holds until one of these passages changes."""

    __slots__ = ("_commonest", "_packed", "_slots", "_spellings", "_view")

    def __init__(self, packed: Ints, spellings: Strings) -> None:
        self._packed, self._view, self._spellings = packed, packed.data, spellings
        self._commonest: str | None = None
        self._slots: Ints | None = None

    def __len__(self) -> int:
        return len(self._view)

    def __iter__(self) -> Iterator[int]:
        slots: list[int] = self.slots.tolist()
        return iter(slots)

    def __contains__(self, slot: Any) -> bool:
        view = self._view
        place = bisect_left(view, int(slot) << 32)
        return place < len(view) and bool(view[place] >> 32 == slot)

    def __getitem__(self, slot: int) -> str:
        if (spelling := self.spelling_in(slot)) is None:
            raise KeyError(slot)
        return spelling

    def spelling_in(self, slot: int) -> str | None:
        view = self._view
        place = bisect_left(view, int(slot) << 32)
        if place == len(view) or view[place] >> 32 != slot:
            return None
        return self._spellings[(view[place] & _LOW) >> _FLAG_BITS]

    @property
    def slots(self) -> Slots:
        return (self._packed >> 32).astype(np.intp, copy=False)

    @property
    def targets(self) -> Ints:
        """`slots` as a hop takes them. Many hops cross the same name."""
        if self._slots is None:
            self._slots = (self._packed >> 32).astype(np.int32)
        return self._slots

    @property
    def commonest(self) -> str:
        """The spelling that most have; among equals, the least."""
        if self._commonest is None:
            counts = Counter([(mention & _LOW) >> _FLAG_BITS for mention in self._view])
            most = max(counts.values())
            self._commonest = min(self._spellings[n] for n in counts if counts[n] == most)
        return self._commonest

    def flagged(self, flags: int) -> NDArray[np.bool_]:
        return (self._packed & flags).astype(bool)

    def in_capitals(self) -> NDArray[np.bool_]:
        numbers, places = np.unique((self._packed & _LOW) >> _FLAG_BITS, return_inverse=True)
        return np.array([self._spellings[n][:2].isupper() for n in numbers.tolist()], bool)[places]

    def where(self, is_kept: NDArray[np.bool_]) -> "Mentions":
        return Mentions(self._packed[is_kept], self._spellings)

    @staticmethod
    def union(parts: Sequence["Mentions"]) -> "Mentions":
        """The first part that has a slot gives its spelling."""
        filled = [part for part in parts if part]
        if len(filled) < 2:
            return (filled or parts)[0]
        packed = np.concatenate([part._packed for part in filled])
        return Mentions(packed[np.unique(packed >> 32, return_index=True)[1]], parts[0]._spellings)


class MentionTable:
    """Keys go by their numbers, on which no result may depend."""

    FROZEN: ClassVar = {
        **dict.fromkeys(("keys", "_spellings"), PART),
        **dict.fromkeys(("_by_key", "_by_slot"), RAGGED),
        **dict.fromkeys(("_about", "_mid_sentence", "may_be_aliased"), ARRAY),
    }

    def __init__(self) -> None:
        self.keys, self._spellings = Strings(), Strings()
        self._by_key, self._by_slot = Ragged.empty(np.int64), Ragged.empty(np.int64)
        # By key: how many of its mentions have that flag.
        self._about, self._mid_sentence = np.zeros(0, np.int32), np.zeros(0, np.int32)
        # By key. This spares most keys a look at the aliases, and may outlast its cause.
        self.may_be_aliased = np.zeros(0, np.bool_)
        self._nobody = Mentions(np.zeros(0, np.int64), self._spellings)

    def number(self, key: str) -> int:
        """-1 if no passage mentions it."""
        return self.keys.tally.vocabulary.number(key)

    def numbers(self) -> list[int]:
        found: list[int] = self._by_key.sizes.nonzero()[0].tolist()
        return found

    def numbers_in(self, slot: int) -> list[int]:
        held = self._by_slot[slot].tolist() if slot < len(self._by_slot.sizes) else []
        return [mention >> 32 for mention in held]

    def title_counts(self, slots: Slots) -> Ints:
        """For each slot, how many of its names some passage is about. 0 for a slot of -1."""
        return _title_counts(slots, self._by_slot.flat, self._about)

    def shared_in(self, slot: int) -> list[int]:
        """Less those that it certainly shares with no other passage."""
        sizes, may_be_aliased = self._by_key.sizes.data, self.may_be_aliased.data
        return [n for n in self.numbers_in(slot) if sizes[n] > 1 or may_be_aliased[n]]

    def note_aliased(self, keys: Collection[str]) -> Slots:
        """Returns the slots that mention one that was not noted before."""
        numbers = self.keys.tally.vocabulary.numbers(keys)
        numbers = numbers[numbers >= 0]
        numbers = numbers[~self.may_be_aliased[numbers]]
        self.may_be_aliased = with_room(self.may_be_aliased, 0)
        self.may_be_aliased[numbers] = True
        return (self._by_key.take(numbers) >> 32).astype(np.intp)

    def about_and_mentions(self, number: int) -> tuple[Mentions, Mentions]:
        mentions = Mentions(self._by_key[number].copy(), self._spellings)
        if (about := self._about.item(number)) in (0, len(mentions)):
            return mentions if about else self._nobody, mentions
        return mentions.where(mentions.flagged(ABOUT)), mentions

    def mid_sentence(self, number: int) -> int:
        return int(self._mid_sentence.item(number))

    def add(
        self, sizes: Mapping[int, int], keys: list[str], spellings: list[str], flags: list[int]
    ) -> Slots:
        """Each slot gets the next so many mentions. Returns slots that share a key by that."""
        slots, counts = np.fromiter(sizes, np.int64), np.fromiter(sizes.values(), np.int32)
        numbers = self.keys.add(keys)
        codes = self._spellings.add(spellings) << _FLAG_BITS | np.array(flags, np.int64)
        self._by_slot.extend(slots, counts, numbers << 32 | codes)
        self._by_key.reserve(int(numbers.max()) + 1)
        self.may_be_aliased = with_room(self.may_be_aliased, len(self._by_key.sizes))
        self.may_be_aliased[numbers[self._by_key.sizes[numbers] == 0]] = False
        lone = self._by_key.take(numbers[self._by_key.sizes[numbers] == 1]) >> 32
        slots = slots.repeat(counts)
        self._by_key.insert(*self._counted(numbers, slots, codes, 1))
        is_shared = (self._by_key.sizes[numbers] > 1) | self.may_be_aliased[numbers]
        return np.append(lone, slots[is_shared])

    def remove(self, slots: Slots) -> None:
        self._by_slot.reserve(int(slots.max()) + 1)
        held = self._by_slot.take(slots)
        numbers, codes = held >> 32, held & _LOW
        owners = slots.repeat(self._by_slot.sizes[slots])
        self._by_key.delete(*self._counted(numbers, owners, codes, -1))
        self._by_slot.clear(slots)
        self.keys.subtract(numbers)
        self._spellings.subtract(codes >> _FLAG_BITS)

    def _counted(self, numbers: Ints, slots: Ints, codes: Ints, step: int) -> tuple[Ints, Ints]:
        """Count the flags of these mentions, and give them as `_by_key` takes them."""
        size = len(self._by_key.sizes)
        self._about = with_room(self._about, size)
        self._mid_sentence = with_room(self._mid_sentence, size)
        for counts, flag in ((self._about, ABOUT), (self._mid_sentence, MID_SENTENCE)):
            np.add.at(counts, numbers[codes & flag > 0], np.int32(step))
        order = np.argsort(numbers << 32 | slots)
        return numbers[order], (slots << 32 | codes)[order]


@kernel
def _title_counts(slots: Slots, by_slot: Rows64, about: NDArray[np.int32]) -> Ints:
    (starts, sizes, mentions), counts = by_slot, np.zeros(len(slots), np.int32)
    for place, slot in enumerate(slots):
        if 0 <= slot < len(sizes):
            for at in range(starts[slot], starts[slot] + sizes[slot]):
                counts[place] += about[mentions[at] >> 32] > 0
    return counts
