"""Which passages are about which names, and which mention them.

Everything here is a function of the passages that are present, never of their order.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from workbench.graph.records import Node
from workbench.index.subjects import names_of
from workbench.index.tally import count_down
from workbench.index.terms import TermIndex
from workbench.text.names import Prose, capitalised_runs
from workbench.text.words import count_terms


@dataclass(slots=True)
class Entity:
    """A name, with its spelling in each slot. A passage about it counts as mentioning it too."""

    key: str
    about: dict[int, str] = field(default_factory=dict)
    mentions: dict[int, str] = field(default_factory=dict)
    mid_sentence: int = 0

    @property
    def is_one_word(self) -> bool:
        return " " not in self.key

    @property
    def label(self) -> str:
        spellings = Counter((self.about or self.mentions).values())
        return min(spellings, key=lambda spelling: (-spellings[spelling], spelling))


class EntityIndex:
    def __init__(self) -> None:
        self._entities: dict[str, Entity] = {}
        # For each slot: the keys that it mentions, and whether it does so inside a sentence.
        self._mentioned: dict[int, dict[str, bool]] = {}
        # For each first word of a title: how many titles have each length in words.
        self._title_lengths: dict[str, Counter[int]] = {}
        self._lower_case: Counter[str] = Counter()
        self._caseless: set[int] = set()
        self._untitled: set[int] = set()

    def get(self, key: str) -> Entity | None:
        entity = self._entities.get(key)
        return entity if entity and self._is_name(entity) else None

    def all(self) -> list[Entity]:
        return [entity for _, entity in sorted(self._entities.items()) if self._is_name(entity)]

    def of(self, slot: int) -> list[Entity]:
        entities = (self._entities[key] for key in self._mentioned[slot])
        return [entity for entity in entities if self._is_name(entity)]

    def narrowed(self, entity: Entity, *, openings: bool, lower_case: bool) -> Entity:
        """The entity without the subjects read from opening words, or the lower-case mentions."""
        if openings and lower_case:
            return entity
        about = {s: name for s, name in entity.about.items() if openings or s not in self._untitled}
        mentions = {
            slot: name
            for slot, name in entity.mentions.items()
            if lower_case or slot in about or slot not in self._caseless
        }
        return replace(entity, about=about, mentions=mentions)

    def titles_in_query(self, query: str) -> list[Entity]:
        """A capital inside the query marks a name, however the corpus writes that word."""
        prose = Prose.of(query)
        typed_in_lower_case = prose.capitals in ([], [0])
        starts = list(range(len(prose.words))) if typed_in_lower_case else prose.capitals
        keys = set()
        for start, end in self._known_titles(prose, starts):
            is_marked = not typed_in_lower_case and not prose.opens_sentence(start)
            if is_marked or self.get(prose.key(start, end)):
                keys.add(prose.key(start, end))
        return [self._entities[key] for key in sorted(keys)]

    def update(
        self,
        removed: Mapping[int, Node],
        added: Mapping[int, Node],
        nodes: Mapping[int, Node],
        terms: TermIndex,
    ) -> None:
        """Apply a change, and read again only the passages that hold a title that came or went."""
        flipped: set[str] = set()
        for slot, node in removed.items():
            flipped ^= self._drop_titles(slot, node)
            self._drop_mentions(slot)
            for word in Prose.of(node.text).lower_case_words():
                count_down(self._lower_case, word)
        for slot, node in added.items():
            flipped ^= self._add_titles(slot, node)
        if self._mentioned:
            holders = {slot for key in flipped for slot in terms.holding_all(count_terms(key))}
            for slot in holders - added.keys():
                self._drop_mentions(slot)
                self._add_mentions(slot, nodes[slot], Prose.of(nodes[slot].text))
        for slot, node in added.items():
            prose = Prose.of(node.text)
            self._lower_case.update(prose.lower_case_words())
            self._add_mentions(slot, node, prose)

    def _is_name(self, entity: Entity) -> bool:
        """A single word is no name if it is mostly in lower case, or only opens sentences."""
        if not entity.is_one_word:
            return True
        return entity.mid_sentence + bool(entity.about) >= max(1, self._lower_case[entity.key])

    def _entity(self, key: str) -> Entity:
        entity = self._entities.get(key)
        if entity is None:
            entity = self._entities[key] = Entity(key)
        return entity

    def _add_titles(self, slot: int, node: Node) -> set[str]:
        """Returns the names that were no title before."""
        new = set()
        if not node.title:
            self._untitled.add(slot)
        for key, spelling in names_of(node).items():
            entity = self._entity(key)
            if not entity.about:
                words = key.split(" ")
                self._title_lengths.setdefault(words[0], Counter())[len(words)] += 1
                new.add(key)
            entity.about[slot] = spelling
        return new

    def _drop_titles(self, slot: int, node: Node) -> set[str]:
        """Returns the names that are no title any more."""
        gone = set()
        self._untitled.discard(slot)
        for key in names_of(node):
            entity = self._entities[key]
            del entity.about[slot]
            if not entity.about:
                words = key.split(" ")
                count_down(self._title_lengths[words[0]], len(words))
                if not self._title_lengths[words[0]]:
                    del self._title_lengths[words[0]]
                gone.add(key)
        return gone

    def _add_mentions(self, slot: int, node: Node, prose: Prose) -> None:
        spellings = names_of(node)
        mentioned = dict.fromkeys(spellings, False)
        starts: Iterable[int] = prose.capitals
        if prose.is_caseless:
            starts = range(len(prose.words))
            self._caseless.add(slot)
        for start, end in (*capitalised_runs(prose), *self._known_titles(prose, starts)):
            key = prose.key(start, end)
            if key not in spellings:
                spellings[key] = prose.spelling(start, end)
            mentioned[key] = mentioned.get(key) or not prose.opens_sentence(start)
        for key, mid_sentence in mentioned.items():
            entity = self._entity(key)
            entity.mentions[slot] = spellings[key]
            entity.mid_sentence += mid_sentence
        self._mentioned[slot] = mentioned

    def _drop_mentions(self, slot: int) -> None:
        self._caseless.discard(slot)
        for key, mid_sentence in self._mentioned.pop(slot).items():
            entity = self._entities[key]
            del entity.mentions[slot]
            entity.mid_sentence -= mid_sentence
            if not entity.mentions and not entity.about:
                del self._entities[key]

    def _known_titles(self, prose: Prose, starts: Iterable[int]) -> Iterator[tuple[int, int]]:
        """The longest title from each of these words, left to right and without overlap."""
        reached = 0
        for start in starts:
            if start < reached:
                continue
            for length in sorted(self._title_lengths.get(prose.keys[start], ()), reverse=True):
                end = start + length
                entity = self._entities.get(prose.key(start, end))
                if entity and entity.about and end <= len(prose.keys):
                    reached = end
                    yield start, end
                    break
