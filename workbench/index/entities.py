"""The entities: those mentioned words that are names, with their aliases joined to them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from workbench.graph.records import Node
from workbench.index.arrays import PART
from workbench.index.bm25 import Slots, TermIndex
from workbench.index.known_names import longest
from workbench.index.mention_table import ABOUT, CERTAIN, Mentions
from workbench.index.mentions import CASELESS, LINKING, OPENING, MentionIndex
from workbench.index.nodes import NodeTable
from workbench.index.own_names import CLAUSE, Rules
from workbench.settings import Settings
from workbench.text.generic_words import is_generic
from workbench.text.names import exact_names, in_code
from workbench.text.prose import Prose
from workbench.text.words import key_of


@dataclass(slots=True)
class Entity:
    """A name, with its spelling in each slot. A passage about it counts as mentioning it too."""

    key: str
    about: Mentions
    mentions: Mentions
    aliases: tuple["Entity", ...] = ()
    chosen_label: str | None = None
    # What `weights.crossing` has worked out. A change to its passages makes a new entity.
    crossing: Any = field(default=None, init=False, compare=False)

    @property
    def is_one_word(self) -> bool:
        return " " not in self.key

    @property
    def label(self) -> str:
        return self.chosen_label or (self.about or self.mentions).commonest


class EntityIndex:
    """An entity is made when it is first asked for, and kept until a change bears on it."""

    FROZEN: ClassVar = {"_raw": PART}

    def __init__(self, rules: Rules) -> None:
        self._raw = MentionIndex(rules)
        # Only keys that a passage or a rule holds are kept, so that no query leaves its words.
        self._made: dict[str, Entity | None] = {}
        self._standing_for: dict[str, str | None] = {}

    @property
    def rules(self) -> Rules:
        return self._raw.rules

    def change_rules(self, rules: Rules, nodes: Mapping[int, Node]) -> None:
        self._raw.change_rules(rules, nodes)
        self._made, self._standing_for = {}, {}

    def update(self, removed: Mapping[int, Node], added: Mapping[int, Node]) -> None:
        self._raw.update(removed, added)

    def read(self, nodes: NodeTable, terms: TermIndex) -> None:
        """After any number of those two, and before anything is asked."""
        touched = self._raw.read(nodes, terms)
        if touched is None or not (self._made or self._standing_for):
            self._made, self._standing_for = {}, {}
            return
        for key in self._with_relatives(touched):
            self._made.pop(key, None)
            self._standing_for.pop(key, None)

    def get(self, key: str) -> Entity | None:
        """The entity that has this key, or has it as an alias."""
        if key in self._made:
            return self._made[key]
        return self._make(key, self._raw.table.number(key))

    def all(self) -> list[Entity]:
        return sorted(self._distinct(self._raw.table.numbers()), key=lambda entity: entity.key)

    def of(self, slot: int) -> list[Entity]:
        return [e for e in self._distinct(self._raw.table.numbers_in(slot)) if slot in e.mentions]

    def shared_by(self, slot: int) -> Iterable[Entity]:
        """Among them are all that it shares with another passage. Most names stand in only one."""
        return self._distinct(self._raw.table.shared_in(slot))

    def may_link(self, slots: Slots) -> NDArray[np.bool_]:
        """False where a passage certainly shares no entity with another."""
        return (self._raw.marks[slots] & LINKING).astype(bool)

    def title_counts(self, slots: Slots) -> NDArray[np.integer]:
        return self._raw.table.title_counts(slots)

    def types_of(self, entity: Entity) -> list[str]:
        """What tables, tags, patterns and extractors say that it is."""
        keys = (entity.key, *(alias.key for alias in entity.aliases))
        return sorted({kind for key in keys for kind in self._raw.types.get(key, ())})

    def is_mentioned(self, key: str) -> bool:
        return self._raw.table.number(key) >= 0

    def written_in_lower_case(self, key: str) -> int:
        """In how many passages, of those that use capitals."""
        return self._raw.lower_case.count_of(key)

    def is_defined_as_alias(self, key: str) -> bool:
        return key in self._raw.names_of_alias

    def narrowed(self, entity: Entity, settings: Settings) -> Entity:
        """The entity without the subjects read from opening words, or the lower-case mentions."""
        openings, lower_case = settings.use_openings, settings.use_lower_case_names
        if openings and lower_case:
            return entity
        marks, about, mentions = self._raw.marks, entity.about, entity.mentions
        if not openings:
            about = about.where(marks[about.slots] & OPENING == 0)
        if not lower_case and (is_caseless := marks[mentions.slots] & CASELESS > 0).any():
            sure = about.slots
            if own := self._as_written(entity.key):
                sure = np.append(sure, own.mentions.slots[own.mentions.flagged(CERTAIN)])
            mentions = mentions.where(~is_caseless | np.isin(mentions.slots, sure))
        return replace(entity, about=about, mentions=mentions)

    def titles_in_query(self, query: str) -> list[Entity]:
        """Code, or a capital inside the query, marks a name, however the corpus writes it."""
        raw, prose = self._raw, Prose.of(query)
        typed_in_lower_case = prose.capitals in ([], [0])
        titles = longest(raw.titles.matches(prose, None if typed_in_lower_case else prose.capitals))
        keys = {
            prose.key(*span)
            for span in raw.spans_of_names(prose, titles)
            if span in titles or self._is_joined(prose.key(*span))
        }
        keys.update(raw.titles.inside_words(prose), raw.phrases.inside_words(prose))
        found = {entity.key: entity for entity in map(self.get, keys) if entity and entity.about}
        marked = [*exact_names(query), *map(key_of, in_code(query))]
        if not typed_in_lower_case:
            marked += [prose.key(*span) for span in titles if not prose.opens_sentence(span[0])]
        for key in marked:
            is_free = not self._is_joined(key) and key not in self.rules.ignored
            if is_free and (entity := self._as_written(key)) and entity.about:
                found[key] = entity
        return [found[key] for key in sorted(found)]

    def aliases_in_query(self, query: str) -> dict[str, Entity]:
        """The entities that go by several names, under the key by which the query names each."""
        raw = self._raw
        if not (raw.names_of_alias or self.rules.merged):
            return {}
        prose = Prose.of(query)
        spans = raw.spans_of_names(prose, longest(raw.titles.matches(prose)))
        keys = {*(prose.key(*span) for span in spans), *raw.phrases.inside_words(prose)}
        return {
            key: entity
            for key in sorted(keys)
            if self._is_joined(key) and (entity := self.get(key))
        }

    def resolved(self, key: str) -> str:
        """The key at the end of the chain of aliases. In a ring of them, the least one."""
        chain = [key]
        while (name := self._stands_for(chain[-1])) is not None:
            if name in chain:
                return min(chain[chain.index(name) :])
            chain.append(name)
        return chain[-1]

    def _distinct(self, numbers: Iterable[int]) -> Iterable[Entity]:
        found, keys, made = {}, self._raw.table.keys, self._made
        for number in numbers:
            key = keys[number]
            if entity := made[key] if key in made else self._make(key, number):
                found[entity.key] = entity
        return found.values()

    def _make(self, key: str, number: int) -> Entity | None:
        raw = self._raw
        if (number < 0 or raw.table.may_be_aliased.item(number)) and raw.is_aliased(key):
            name = self.resolved(key)
            entity = self._joined(key) if name == key else self.get(name)
        elif number >= 0:
            entity = None if key in self.rules.ignored else self._as_name(key, number)
        else:
            return None
        self._made[key] = entity
        return entity

    def _as_written(self, key: str) -> Entity | None:
        """With every mention of this very key, be it a name or not."""
        number = self._raw.table.number(key)
        return None if number < 0 else Entity(key, *self._raw.table.about_and_mentions(number))

    def _as_name(self, key: str, number: int) -> Entity | None:
        """Generic words are no name, nor is one that is mostly in lower case or opens sentences.

        They still are one in the passages that declare it, as a tag does.
        """
        raw = self._raw
        about, mentions = raw.table.about_and_mentions(number)
        is_plain = is_generic(key)
        if " " not in key and not is_plain:
            evidence = raw.table.mid_sentence(number) + bool(about)
            is_plain = not evidence or evidence < raw.lower_case.count_of(key)
        # Any numbered list has an eighth item, which is "clause 8" only to a text that says so.
        if is_plain or (key.startswith(CLAUSE) and key[len(CLAUSE)].isdigit()):
            if not mentions.flagged(CERTAIN).any():
                return None
            mentions = mentions.where(mentions.flagged(CERTAIN | ABOUT))
        return Entity(key, about, mentions)

    # Aliases.

    def _stands_for(self, key: str) -> str | None:
        if key in self.rules.merged:
            return self.rules.merged[key]
        names = self._raw.names_of_alias.get(key, ())
        if len(names) != 1 or key in self.rules.apart or key in self.rules.merged_into:
            return None
        if key not in self._standing_for:
            (name,) = names
            alias, named = self._as_written(key), self._as_written(name)
            # Each with passages of its own: ABC the broadcaster is not the Atlantic Boat Club.
            are_one = (
                alias and named and (not named.about or alias.about.keys() <= named.about.keys())
            )
            self._standing_for[key] = name if are_one else None
        return self._standing_for[key]

    def _aliases_of(self, name: str) -> Iterable[str]:
        return (*self.rules.merged_into.get(name, ()), *self._raw.aliases_of_name.get(name, ()))

    def _is_joined(self, key: str) -> bool:
        return self._stands_for(key) is not None or any(
            self._stands_for(alias) == key for alias in self._aliases_of(key)
        )

    def _family(self, key: str) -> list[str]:
        """The key, then those that stand for it."""
        family = [key]
        for name in family:
            aliases = {a for a in self._aliases_of(name) if self._stands_for(a) == name}
            family += sorted(aliases - {key})
        return family

    def _with_relatives(self, keys: set[str]) -> set[str]:
        """These, and all that a chain of aliases could join to one."""
        waiting = list(keys)
        for key in waiting:
            names = (*self._raw.names_of_alias.get(key, ()), self.rules.merged.get(key, key))
            new = {*names, *self._aliases_of(key)} - keys
            keys |= new
            waiting += new
        return keys

    def _joined(self, key: str) -> Entity | None:
        family = self._family(key)
        parts = list(filter(None, map(self._as_written, family)))
        if not parts or not self.rules.ignored.isdisjoint(family):
            return None
        if len(family) == 1:
            return self._as_name(key, self._raw.table.number(key))
        joined = Entity(
            key,
            Mentions.union([part.about for part in parts]),
            Mentions.union(list(map(self._mentions_as_name, parts))),
            tuple(part for part in parts if part.key != key),
            self.rules.spellings.get(key) or parts[0].label,
        )
        return joined if joined.mentions else None

    def _mentions_as_name(self, part: Entity) -> Mentions:
        """An alias such as CAT or "releases" must not bring along each use of the plain word."""
        if part.key in self.rules.spellings:
            return part.mentions
        named = self._as_name(part.key, self._raw.table.number(part.key))
        if named and len(named.mentions) == len(part.mentions):
            return part.mentions
        shouted = part.mentions.where(part.mentions.in_capitals())
        return Mentions.union([shouted, named.mentions]) if named else shouted
