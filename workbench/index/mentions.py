"""Which passages are about which spellings of a name, and which mention them."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping, MutableMapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from workbench.graph.records import Node
from workbench.index.arrays import (
    ARRAY,
    COUNTER,
    PART,
    PLAIN,
    SET,
    SlotSet,
    as_json,
    count_down,
    discard,
    on_shelf,
)
from workbench.index.bm25 import TermIndex
from workbench.index.nodes import grown
from workbench.index.own_names import Declarations, Rules, declarations_of, text_for_names
from workbench.text.names import Prose, capitalised_runs, shouted_stop_words
from workbench.text.words import count_terms, is_unspaced

Span = tuple[int, int]

_LONGEST_NAME = 12


# Names to look for in text, because a title, a table or the user has given them.


class KnownNames:
    """Each is counted as often as it was given, and is known while any of these stands."""

    FROZEN: ClassVar = {
        "_counts": on_shelf(PLAIN),
        **dict.fromkeys(("_in_words", "_in_characters"), on_shelf(COUNTER)),
    }

    def __init__(self) -> None:
        self._counts: MutableMapping[str, int] = {}
        # How many names have each length, by their first word; without spaces, by two characters.
        self._in_words: MutableMapping[str, Counter[int]] = {}
        self._in_characters: MutableMapping[str, Counter[int]] = {}

    def add(self, keys: Iterable[str]) -> set[str]:
        """Returns those that were not known."""
        new = set()
        for key in keys:
            self._counts[key] = self._counts.get(key, 0) + 1
            if self._counts[key] == 1:
                table, opening, length = self._entry(key)
                table.setdefault(opening, Counter())[length] += 1
                new.add(key)
        return new

    def drop(self, keys: Iterable[str]) -> set[str]:
        """Returns those that are known no more."""
        gone = set()
        for key in keys:
            count_down(self._counts, key)
            if key not in self._counts:
                table, opening, length = self._entry(key)
                count_down(table[opening], length)
                if not table[opening]:
                    del table[opening]
                gone.add(key)
        return gone

    def spans(self, prose: Prose, starts: Iterable[int] | None = None) -> Iterator[tuple[int, int]]:
        """The longest name from each of these words (or any), left to right and without overlap."""
        if starts is None:
            starts = [i for i, key in enumerate(prose.keys) if key in self._in_words]
        reached = 0
        for start in starts:
            if start < reached:
                continue
            for length in sorted(self._in_words.get(prose.keys[start], ()), reverse=True):
                end = start + length
                if end <= len(prose.keys) and prose.key(start, end) in self._counts:
                    reached = end
                    yield start, end
                    break

    def inside_words(self, prose: Prose) -> Iterator[str]:
        """The same for scripts that do not mark where a word ends."""
        text = " ".join(prose.keys) if self._in_characters else ""
        start = 0 if is_unspaced(text) else len(text)
        while start < len(text):
            lengths = sorted(self._in_characters.get(text[start : start + 2], ()), reverse=True)
            key = next((k for n in lengths if (k := text[start : start + n]) in self._counts), "")
            if key:
                yield key
            start += len(key) or 1

    def _entry(self, key: str) -> tuple[MutableMapping[str, Counter[int]], str, int]:
        if not key.isascii() and is_unspaced(key):
            return self._in_characters, key[:2], len(key)
        words = key.split(" ")
        return self._in_words, words[0], len(words)


# Which passages are about which spellings of a name, and which mention them.
#
# Everything here is a function of the passages that are present, never of their order.


@dataclass(slots=True)
class Entity:
    """A name, with its spelling in each slot. A passage about it counts as mentioning it too."""

    key: str
    about: dict[int, str] = field(default_factory=dict)
    mentions: dict[int, str] = field(default_factory=dict)
    mid_sentence: int = 0
    aliases: tuple["Entity", ...] = ()
    chosen_label: str | None = None

    @property
    def is_one_word(self) -> bool:
        return " " not in self.key

    @property
    def label(self) -> str:
        if self.chosen_label:
            return self.chosen_label
        spellings = Counter((self.about or self.mentions).values())
        return min(spellings, key=lambda spelling: (-spellings[spelling], spelling))

    def condensed(self) -> list[Any]:
        spelt = (list(part) for m in (self.about, self.mentions) for part in (m, m.values()))
        return [self.key, self.mid_sentence, *spelt]

    @classmethod
    def expanded(cls, values: list[Any]) -> "Entity":
        key, mid_sentence, *spelt = values
        about, mentions = (dict(zip(*spelt[i : i + 2], strict=True)) for i in (0, 2))
        return cls(key, about, mentions, mid_sentence)


class MentionIndex:
    FROZEN: ClassVar = {
        "entities": on_shelf(as_json(Entity.condensed, Entity.expanded)),
        "declared": on_shelf(as_json(Declarations.condensed, Declarations.expanded)),
        **dict.fromkeys(("mentioned", "lower_case"), on_shelf(PLAIN)),
        "certain": on_shelf(SET),
        "linking": ARRAY,
        **dict.fromkeys(("names_of_alias", "aliases_of_name"), on_shelf(COUNTER)),
        **dict.fromkeys(("caseless", "untitled", "titles", "phrases"), PART),
    }

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.entities: MutableMapping[str, Entity] = {}
        # For each slot: the keys that it mentions, and whether it does so inside a sentence.
        self.mentioned: MutableMapping[int, dict[str, bool]] = {}
        self.declared: MutableMapping[int, Declarations] = {}
        # For each key: the slots in which it is certainly a name.
        self.certain: MutableMapping[str, set[int]] = {}
        self.names_of_alias: MutableMapping[str, Counter[str]] = {}
        self.aliases_of_name: MutableMapping[str, Counter[str]] = {}
        self.lower_case: MutableMapping[str, int] = {}
        self.caseless, self.untitled = SlotSet(), SlotSet()
        self.titles, self.phrases = KnownNames(), KnownNames()
        self.phrases.add(rules.spellings)
        self.linking = np.zeros(0, np.bool_)

    def update(
        self,
        removed: Mapping[int, Node],
        added: Mapping[int, Node],
        nodes: Mapping[int, Node],
        terms: TermIndex,
    ) -> None:
        """Apply a change, and read again only the passages that hold a name that came or went."""
        self.linking = grown(self.linking, max(added, default=0) + 1)
        titles: set[str] = set()
        phrases: set[str] = set()
        for slot, node in removed.items():
            found = self._undeclare(slot)
            titles ^= self.titles.drop(found.subjects)
            phrases ^= self.phrases.drop(found.phrases)
            self._drop_mentions(slot)
            for word in Prose.of(text_for_names(node)).lower_case_words():
                count_down(self.lower_case, word)
        for slot, node in added.items():
            found = self._declare(slot, node)
            titles ^= self.titles.add(found.subjects)
            phrases ^= self.phrases.add(found.phrases)
        if self.mentioned:
            holders = {s for key in titles | phrases for s in terms.holding_all(count_terms(key))}
            for slot in holders - added.keys():
                self._drop_mentions(slot)
                self._add_mentions(slot, Prose.of(text_for_names(nodes[slot])))
        for slot, node in added.items():
            prose = Prose.of(text_for_names(node))
            for word in prose.lower_case_words():
                self.lower_case[word] = self.lower_case.get(word, 0) + 1
            self._add_mentions(slot, prose)

    def spans_of_names(self, prose: Prose, titles: list[Span]) -> list[Span]:
        """The titles, runs of capitals and phrases, less those that a merge rules out."""
        runs = [*capitalised_runs(prose)] if "capitals" in self.rules.built_in else []
        phrases = [span for span in self.phrases.spans(prose) if self._has_its_capital(prose, span)]
        spans = [*runs, *titles, *phrases, *shouted_stop_words(prose)]
        merged = (
            {span for span in spans if prose.key(*span) in self.rules.spellings}
            if self.rules.merged
            else ()
        )
        if not merged:
            return spans
        # A merged "Holmes" is not the one in "Mycroft Holmes", and a merged "Mr. Holmes" is whole.
        in_a_run = {part for run in runs for part in _parts(run, merged)}
        in_a_merged = {part for span in merged for part in _parts(span, None)}
        return [span for span in spans if span not in in_a_run and span not in in_a_merged]

    def _has_its_capital(self, prose: Prose, span: Span) -> bool:
        """A user who merges "Will" does not mean the verb."""
        given = self.rules.spellings.get(prose.key(*span), "")
        return not (given[:1].isupper() and prose.words[span[0]].islower()) or " " in given

    def _entity(self, key: str) -> Entity:
        entity = self.entities.get(key)
        if entity is None:
            entity = self.entities[key] = Entity(key)
        return entity

    def _declare(self, slot: int, node: Node) -> Declarations:
        found = self.declared[slot] = declarations_of(node, self.rules)
        if not node.title and not any(name.role == "alias" for name in node.names):
            self.untitled.add(slot)
        for key, spelling in found.subjects.items():
            self._entity(key).about[slot] = spelling
        for key in found.certain:
            self.certain.setdefault(key, set()).add(slot)
        for alias, name in found.aliases:
            self.names_of_alias.setdefault(alias, Counter())[name] += 1
            self.aliases_of_name.setdefault(name, Counter())[alias] += 1
            for key in (alias, name) if self.names_of_alias[alias][name] == 1 else ():
                if entity := self.entities.get(key):
                    self.linking[list(entity.mentions)] = True
        return found

    def _undeclare(self, slot: int) -> Declarations:
        found = self.declared.pop(slot)
        self.untitled.discard(slot)
        for key in found.subjects:
            del self.entities[key].about[slot]
        for key in found.certain:
            discard(self.certain, key, slot)
        for alias, name in found.aliases:
            for table, key, other in (
                (self.names_of_alias, alias, name),
                (self.aliases_of_name, name, alias),
            ):
                count_down(table[key], other)
                if not table[key]:
                    del table[key]
        return found

    def _add_mentions(self, slot: int, prose: Prose) -> None:
        found = self.declared[slot]
        spellings = found.certain | found.subjects
        mentioned = dict.fromkeys(found.subjects, False) | dict.fromkeys(found.certain, True)
        if is_caseless := prose.is_caseless:
            self.caseless.add(slot)
        titles = list(self.titles.spans(prose, None if is_caseless else prose.capitals))
        for start, end in self.spans_of_names(prose, titles):
            key = prose.key(start, end)
            if key not in spellings:
                spellings[key] = prose.spelling(start, end)
            mentioned[key] = mentioned.get(key) or not prose.opens_sentence(start)
        for key in (*self.titles.inside_words(prose), *self.phrases.inside_words(prose)):
            spellings.setdefault(key, key)
            mentioned[key] = True
        for key, mid_sentence in mentioned.items():
            entity = self._entity(key)
            entity.mentions[slot] = spellings[key]
            entity.mid_sentence += mid_sentence
            if len(entity.mentions) == 2:
                self.linking[list(entity.mentions)] = True
            elif len(entity.mentions) > 2 or any(
                key in keys
                for keys in (self.names_of_alias, self.aliases_of_name, self.rules.spellings)
            ):
                self.linking[slot] = True
        self.mentioned[slot] = mentioned

    def _drop_mentions(self, slot: int) -> None:
        self.caseless.discard(slot)
        for key, mid_sentence in self.mentioned.pop(slot).items():
            entity = self.entities[key]
            del entity.mentions[slot]
            entity.mid_sentence -= mid_sentence
            if not entity.mentions and not entity.about:
                del self.entities[key]


def _parts(whole: Span, among: Container[Span] | None) -> Iterator[Span]:
    """The shorter spans inside one."""
    start, end = whole
    spans = (
        (a, b) for a in range(start, end) for b in range(a + 1, min(end, a + _LONGEST_NAME) + 1)
    )
    return (span for span in spans if span != whole and (among is None or span in among))
