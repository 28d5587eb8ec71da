"""Reading passages for the names that they mention, and reading again only where that may differ.

Everything here is a function of the passages that are present, never of their order.
"""

from collections import Counter
from collections.abc import Collection, Container, Iterable, Iterator, Mapping, MutableMapping
from itertools import chain
from typing import ClassVar

import numpy as np

from workbench.graph.records import Node
from workbench.index.arrays import ARRAY, COUNTER, PART, count_down, on_shelf
from workbench.index.bm25 import TermIndex
from workbench.index.known_names import KnownNames, longest
from workbench.index.mention_table import ABOUT, CERTAIN, MID_SENTENCE, SETTLED, MentionTable, Tally
from workbench.index.nodes import NodeTable
from workbench.index.own_names import (
    Declarations,
    Rules,
    declarations_of,
    declaring_otherwise,
    text_for_names,
)
from workbench.index.ragged import with_room
from workbench.text.prose import Prose, Span, capitalised_runs, shouted_stop_words
from workbench.text.words import is_unspaced, terms_of_word

# The marks of a slot. `LINKING`: it may share an entity with another, which may outlast its cause.
# `OPENING`: its subjects come from its opening words.
CASELESS, OPENING, LINKING = 1, 2, 4

_LONGEST_NAME = 12
# This bounds the memory of a build.
_SLOTS_AT_ONCE = 50_000
_MANY_KEYS = 10_000

# What a passage declares of its mentions: `subjects`, `certain` and `likely`.
_Declared = tuple[dict[str, str], dict[str, str], dict[str, str]]


class MentionIndex:
    FROZEN: ClassVar = {
        **dict.fromkeys(("table", "lower_case", "titles", "phrases"), PART),
        **dict.fromkeys(("types", "names_of_alias", "aliases_of_name"), on_shelf(COUNTER)),
        "marks": ARRAY,
    }

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.table = MentionTable()
        # How many passages write each word in lower case, though they use capitals.
        self.lower_case = Tally()
        self.titles, self.phrases = KnownNames(), KnownNames()
        self.phrases.count(rules.spellings, 1)
        # By key: how many passages give it each type, name or alias.
        self.types: MutableMapping[str, Counter[str]] = {}
        self.names_of_alias: MutableMapping[str, Counter[str]] = {}
        self.aliases_of_name: MutableMapping[str, Counter[str]] = {}
        self.marks = np.zeros(0, np.uint8)
        self._change = _Change()

    def change_rules(self, rules: Rules, nodes: Mapping[int, Node]) -> None:
        old, change, self.rules = self.rules, self._change, rules
        for slot in declaring_otherwise(nodes, old, rules):
            self._count(declarations_of(nodes[slot], old), -1)
            self._count(declarations_of(nodes[slot], rules), 1)
            change.stale.add(slot)
        self.phrases.count(old.spellings.keys() - rules.spellings.keys(), -1)
        self.phrases.count(rules.spellings.keys() - old.spellings.keys(), 1)
        change.merged.update(key for key, _ in old.spellings.items() ^ rules.spellings.items())

    def update(self, removed: Mapping[int, Node], added: Mapping[int, Node]) -> None:
        """Take in what the passages declare. Their mentions wait for `read`."""
        change, words = self._change, list[str]()
        self.marks = with_room(self.marks, max(added, default=-1) + 1)
        for node in removed.values():
            self._count(declarations_of(node, self.rules), -1)
            words += Prose.of(text_for_names(node)).lower_case_words()
        if words:
            self.lower_case.subtract(self.lower_case.vocabulary.numbers(words))
            change.keys.update(words)
        self._drop_mentions(removed)
        change.stale.difference_update(removed)
        change.new += added
        for slot, node in added.items():
            if found := declarations_of(node, self.rules):
                self._count(found, 1)
                change.declared[slot] = found.subjects, found.certain, found.likely

    def read(self, nodes: NodeTable, terms: TermIndex) -> set[str] | None:
        """Finish a change, now that all names are known.

        Returns the keys that it bears on, or None for a change so large that it may bear on any.
        """
        change = self._change
        self.marks = with_room(self.marks, 0)
        if len(change.new) < len(nodes):
            stale = self._unsettled(change.titles | change.phrases | change.merged, terms)
            change.stale |= stale.difference(change.new)
        self._drop_mentions(change.stale)
        for slots in _in_parts(list(change.stale), nodes):
            for slot in slots:
                if found := declarations_of(nodes[slot], self.rules):
                    change.declared[slot] = found.subjects, found.certain, found.likely
            self._read(slots, nodes)
        for slots in _in_parts(change.new, nodes):
            lower_case = self._read(slots, nodes)
            self.lower_case.add(lower_case, np.fromiter(lower_case.values(), np.int32))
            change.touch(lower_case)
        self.marks[self.table.note_aliased(change.aliased | change.merged)] |= LINKING
        self._change = _Change()
        return None if change.is_large else change.keys | change.aliased

    def is_aliased(self, key: str) -> bool:
        """Whether a passage or a merge gives it as an alias, or as the name of one."""
        return (
            key in self.names_of_alias or key in self.aliases_of_name or key in self.rules.spellings
        )

    def spans_of_names(self, prose: Prose, titles: list[Span]) -> list[Span]:
        """The runs of capitals, titles and phrases, less those that a merge rules out."""
        return self._spans(prose, self._runs(prose), titles, self.phrases.matches(prose))

    def _runs(self, prose: Prose) -> list[Span]:
        return [*capitalised_runs(prose)] if "capitals" in self.rules.built_in else []

    def _spans(
        self, prose: Prose, runs: list[Span], titles: list[Span], phrases: list[Span]
    ) -> list[Span]:
        given = self.rules.spellings
        phrases = [span for span in longest(phrases) if self._has_its_capital(prose, span)]
        spans = [*runs, *titles, *phrases, *shouted_stop_words(prose)]
        if not given or not (merged := {span for span in spans if prose.key(*span) in given}):
            return spans
        # A merged "Holmes" is not the one in "Mycroft Holmes", and a merged "Mr. Holmes" is whole.
        in_a_run = {part for run in runs for part in _parts(run, merged)}
        in_a_merged = {part for span in merged for part in _parts(span, None)}
        return [span for span in spans if span not in in_a_run and span not in in_a_merged]

    def _has_its_capital(self, prose: Prose, span: Span) -> bool:
        """A user who merges "Will" does not mean the verb."""
        given = self.rules.spellings.get(prose.key(*span), "")
        return not (given[:1].isupper() and prose.words[span[0]].islower()) or " " in given

    def _drop_mentions(self, slots: Collection[int]) -> None:
        if slots:
            numbers = {number for slot in slots for number in self.table.numbers_in(slot)}
            self._change.touch(map(self.table.keys.__getitem__, numbers))
            self.table.remove(np.fromiter(slots, np.intp))
            self.marks[list(slots)] = 0

    def _count(self, found: Declarations | None, step: int) -> None:
        """Take in (1) or take back (-1) what a passage declares."""
        if found is None:
            return
        change = self._change
        change.titles ^= self.titles.count(found.subjects, step)
        if found.phrases:
            change.phrases ^= self.phrases.count(found.phrases, step)
        for key, kind in found.types:
            _count_pair(self.types, key, kind, step)
        for alias, name in found.aliases:
            _count_pair(self.names_of_alias, alias, name, step)
            if _count_pair(self.aliases_of_name, name, alias, step):
                change.aliased.update((alias, name))

    def _unsettled(self, keys: Iterable[str], terms: TermIndex) -> set[int]:
        """The passages that may read otherwise, as these names came to be known or went."""
        slots: set[int] = set()
        for key in keys:
            # Without spaces, a name's other words may stand inside longer ones.
            unspaced = [] if key.isascii() else list(filter(is_unspaced, key.split(" ")))
            holders = terms.holding_all(chain(*map(terms_of_word, unspaced or key.split(" "))))
            if holders and not unspaced and (number := self.table.number(key)) >= 0:
                mentions = self.table.about_and_mentions(number)[1]
                settled = mentions.slots[mentions.flagged(SETTLED)]
                holders = np.setdiff1d(holders, settled, assume_unique=True).tolist()
            slots.update(holders)
        return slots

    def _read(self, slots: list[int], nodes: NodeTable) -> Counter[str]:
        """Add their mentions. Returns how many of them write each word in lower case."""
        lower_case: Counter[str] = Counter()
        batch, marks, declared = _Batch(), self.marks.data, self._change.declared
        for slot in slots:
            node = nodes[slot]
            prose = Prose.of(text_for_names(node))
            subjects, certain, likely = declared.pop(slot, ({}, {}, {}))
            if prose.is_caseless:
                marks[slot] |= CASELESS
            else:
                lower_case.update(prose.lower_case_words())
            if subjects and not node.title and all(name.role != "alias" for name in node.names):
                marks[slot] |= OPENING
            flags, spellings = self._mentions_in(prose, subjects, certain, likely)
            if flags:
                batch.sizes[slot] = len(flags)
                batch.keys += flags
                batch.flags += flags.values()
                batch.spellings += map(spellings.__getitem__, flags)
        if batch.keys:
            self._add(batch)
        return lower_case

    def _mentions_in(
        self,
        prose: Prose,
        subjects: dict[str, str],
        certain: dict[str, str],
        likely: dict[str, str],
    ) -> tuple[dict[str, int], dict[str, str]]:
        """The flags and the spelling of each key."""
        words, runs = prose.keys, self._runs(prose)
        titles = self.titles.matches(prose, None if prose.is_caseless else prose.capitals)
        phrases = self.phrases.matches(prose)
        spans = self._spans(prose, runs, longest(titles), phrases)
        inside = [*self.titles.inside_words(prose), *self.phrases.inside_words(prose), *likely]
        if not (spans or inside or subjects or certain):
            return {}, {}
        spellings, flags = certain | subjects, dict.fromkeys(subjects, ABOUT)
        for key in certain:
            flags[key] = flags.get(key, 0) | CERTAIN | MID_SENTENCE
        keys = {span: " ".join(words[span[0] : span[1]]) for span in spans}
        for (start, end), key in keys.items():
            if key not in flags:
                spellings[key], flags[key] = prose.spelling(start, end), 0
            if not prose.opens_sentence(start):
                flags[key] |= MID_SENTENCE
        for key in inside:
            spellings.setdefault(key, likely.get(key, key))
            flags[key] = flags.get(key, 0) | MID_SENTENCE
        others = {*titles, *phrases, *spans}.difference(runs)
        for key in _settled(words, {run: keys[run] for run in runs if run in keys}, others):
            flags[key] |= SETTLED
        return flags, spellings

    def _add(self, batch: "_Batch") -> None:
        self.marks[self.table.add(batch.sizes, batch.keys, batch.spellings, batch.flags)] |= LINKING
        keys = set(batch.keys)
        self._change.touch(keys)
        self.marks[self.table.note_aliased([*filter(self.is_aliased, keys)])] |= LINKING


class _Change:
    """What `read` has to finish."""

    def __init__(self) -> None:
        # Slots that were never read, with what they declare; and slots to read again.
        self.new: list[int] = []
        self.declared: dict[int, _Declared] = {}
        self.stale: set[int] = set()
        # The keys that came or went as each of these.
        self.titles: set[str] = set()
        self.phrases: set[str] = set()
        self.aliased: set[str] = set()
        self.merged: set[str] = set()
        # The keys whose mentions or counts changed.
        self.keys: set[str] = set()

    @property
    def is_large(self) -> bool:
        return len(self.keys) > _MANY_KEYS

    def touch(self, keys: Iterable[str]) -> None:
        if not self.is_large:
            self.keys.update(keys)


class _Batch:
    """Mentions on their way into the table."""

    def __init__(self) -> None:
        self.sizes: dict[int, int] = {}
        self.keys: list[str] = []
        self.spellings: list[str] = []
        self.flags: list[int] = []


def _settled(words: list[str], runs: dict[Span, str], others: set[Span]) -> Iterable[str]:
    """The keys that stand nowhere but as whole runs, and have no other name start within them."""
    rest, opened = words.copy(), dict[str, str]()
    for (start, _), key in runs.items():
        if opened.setdefault(words[start], key) == key:
            rest[start] = ""
    for word in opened.keys() & rest:
        del opened[word]
    tangled = {words[start] for start, _ in others}
    return [key for key in opened.values() if not tangled or tangled.isdisjoint(key.split(" "))]


def _in_parts(slots: list[int], nodes: NodeTable) -> Iterator[list[int]]:
    for start in range(0, len(slots), _SLOTS_AT_ONCE):
        yield slots[start : start + _SLOTS_AT_ONCE]
        if len(slots) > _SLOTS_AT_ONCE:
            nodes.release()


def _count_pair(table: MutableMapping[str, Counter[str]], key: str, other: str, step: int) -> bool:
    """Whether the pair came or went by that."""
    if key not in table:
        table[key] = Counter()
    counts = table[key]
    if step > 0:
        counts[other] += 1
    else:
        count_down(counts, other)
    if not counts:
        del table[key]
    return counts[other] == (step > 0)


def _parts(whole: Span, among: Container[Span] | None) -> Iterator[Span]:
    """The shorter spans inside one."""
    start, end = whole
    spans = (
        (a, b) for a in range(start, end) for b in range(a + 1, min(end, a + _LONGEST_NAME) + 1)
    )
    return (span for span in spans if span != whole and (among is None or span in among))
