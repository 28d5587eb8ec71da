"""The entities: those mentioned words that are names, with their aliases joined to them."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from workbench.graph.records import Node
from workbench.index.arrays import PART
from workbench.index.bm25 import TermIndex
from workbench.index.mentions import Entity, MentionIndex
from workbench.index.own_names import Rules
from workbench.text.names import Prose
from workbench.text.words import STOP_WORDS

__all__ = ["Entity", "EntityIndex"]


class EntityIndex:
    FROZEN: ClassVar = {"_raw": PART}

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self._raw = MentionIndex(rules)
        self._merged_into: dict[str, list[str]] = {}
        for alias, name in rules.merged.items():
            self._merged_into.setdefault(name, []).append(alias)
        self._made: dict[str, Entity | None] = {}

    def update(
        self,
        removed: Mapping[int, Node],
        added: Mapping[int, Node],
        nodes: Mapping[int, Node],
        terms: TermIndex,
    ) -> None:
        if removed or added:
            self._made = {}
            self._raw.update(removed, added, nodes, terms)

    def get(self, key: str) -> Entity | None:
        """The entity that has this key, or has it as an alias."""
        if key in self._made:
            return self._made[key]
        name = self.resolved(key)
        entity = self._joined(key) if name == key else self.get(name)
        # Only what a passage holds is kept, so that no query leaves its words behind.
        if entity or key in self._raw.entities:
            self._made[key] = entity
        return entity

    def all(self) -> list[Entity]:
        return sorted(self._distinct(self._raw.entities), key=lambda entity: entity.key)

    def of(self, slot: int) -> list[Entity]:
        return [e for e in self._distinct(self._raw.mentioned[slot]) if slot in e.mentions]

    def may_link(self, slots: NDArray[np.intp]) -> NDArray[np.bool_]:
        """False where a passage certainly shares no entity with another."""
        return self._raw.linking[slots]

    def types_of(self, entity: Entity) -> list[str]:
        """What tables, tags, patterns and extractors say that it is."""
        keys = {entity.key, *(alias.key for alias in entity.aliases)}
        slots = (slot for key in keys for slot in self._raw.certain.get(key, ()))
        return sorted(
            {t for slot in slots for key, t in self._raw.declared[slot].types if key in keys}
        )

    def is_mentioned(self, key: str) -> bool:
        return key in self._raw.entities

    def is_defined_as_alias(self, key: str) -> bool:
        return key in self._raw.names_of_alias

    def narrowed(self, entity: Entity, *, openings: bool, lower_case: bool) -> Entity:
        """The entity without the subjects read from opening words, or the lower-case mentions."""
        if openings and lower_case:
            return entity
        untitled, caseless = self._raw.untitled, self._raw.caseless
        certain = self._raw.certain.get(entity.key, ())
        about = {s: name for s, name in entity.about.items() if openings or s not in untitled}
        mentions = {
            slot: name
            for slot, name in entity.mentions.items()
            if lower_case or slot in about or slot in certain or slot not in caseless
        }
        return replace(entity, about=about, mentions=mentions)

    def titles_in_query(self, query: str) -> list[Entity]:
        """A capital inside the query marks a name, however the corpus writes that word."""
        raw, prose = self._raw, Prose.of(query)
        typed_in_lower_case = prose.capitals in ([], [0])
        titles = list(raw.titles.spans(prose, None if typed_in_lower_case else prose.capitals))
        keys = {
            prose.key(*span)
            for span in raw.spans_of_names(prose, titles)
            if span in titles or self._is_joined(prose.key(*span))
        }
        keys.update(raw.titles.inside_words(prose), raw.phrases.inside_words(prose))
        found = {entity.key: entity for entity in self._distinct(keys) if entity.about}
        for start, end in () if typed_in_lower_case else titles:
            key = prose.key(start, end)
            is_free = not self._is_joined(key) and key not in self.rules.ignored
            if is_free and not prose.opens_sentence(start):
                found[key] = raw.entities[key]
        return [found[key] for key in sorted(found)]

    def aliases_in_query(self, query: str) -> dict[str, Entity]:
        """The entities that go by several names, under the key by which the query names each."""
        raw, prose = self._raw, Prose.of(query)
        spans = raw.spans_of_names(prose, list(raw.titles.spans(prose)))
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

    def _stands_for(self, key: str) -> str | None:
        if key in self.rules.merged:
            return self.rules.merged[key]
        names = self._raw.names_of_alias.get(key, ())
        if len(names) != 1 or key in self.rules.apart or key in self._merged_into:
            return None
        (name,) = names
        alias, named = self._raw.entities.get(key), self._raw.entities.get(name)
        if not alias or not named:
            return None
        # Each with passages of its own: ABC the broadcaster is not the Atlantic Boat Club.
        are_two = named.about and alias.about.keys() - named.about.keys()
        return None if are_two else name

    def _is_joined(self, key: str) -> bool:
        return self._stands_for(key) is not None or len(self._family(key)) > 1

    def _family(self, key: str) -> list[str]:
        """The key, then those that stand for it."""
        family = [key]
        for name in family:
            aliases = (*self._merged_into.get(name, ()), *self._raw.aliases_of_name.get(name, ()))
            family += sorted(
                {a for a in aliases if a not in family and self._stands_for(a) == name}
            )
        return family

    def _joined(self, key: str) -> Entity | None:
        family = self._family(key)
        parts = [self._raw.entities[k] for k in family if k in self._raw.entities]
        if not parts or not self.rules.ignored.isdisjoint(family):
            return None
        if len(family) == 1:
            return self._as_name(parts[0])
        joined = Entity(key, aliases=tuple(part for part in parts if part.key != key))
        joined.chosen_label = self.rules.spellings.get(key) or parts[0].label
        for part in reversed(parts):
            joined.about |= part.about
            joined.mentions |= self._mentions_as_name(part)
        return joined if joined.mentions else None

    def _mentions_as_name(self, part: Entity) -> dict[int, str]:
        """An alias such as CAT or "releases" must not bring along each use of the plain word."""
        if part.key in self.rules.spellings:
            return part.mentions
        named = self._as_name(part)
        shouted = {slot: name for slot, name in part.mentions.items() if name[:2].isupper()}
        return shouted | (named.mentions if named else {})

    def _as_name(self, entity: Entity) -> Entity | None:
        """A single word is no name if it is mostly in lower case, or only opens sentences.

        It still is one in the passages that declare it, as a tag does.
        """
        if not entity.is_one_word:
            return entity
        evidence = entity.mid_sentence + bool(entity.about)
        if (
            evidence >= max(1, self._raw.lower_case.get(entity.key, 0))
            and entity.key not in STOP_WORDS
        ):
            return entity
        if certain := self._raw.certain.get(entity.key):
            kept = sorted(certain | entity.about.keys())
            return replace(entity, mentions={slot: entity.mentions[slot] for slot in kept})
        return None

    def _distinct(self, keys: Iterable[str]) -> Iterable[Entity]:
        return {entity.key: entity for entity in map(self.get, keys) if entity}.values()
