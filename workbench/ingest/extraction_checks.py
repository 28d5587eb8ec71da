"""What a model says it found in a text, checked against that text."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from workbench.graph.records import MEMORY_TYPES
from workbench.text.words import STOP_WORDS, is_unspaced, key_of, major_terms

ENTITY_FLOOR, RELATION_FLOOR, MEMORY_FLOOR = 0.55, 0.7, 0.55
_LONGEST_NAME, _LONGEST_MEMORY = 50, 300
# A memory may reword the text, but this share of its words must come from there.
_LEAST_GROUNDED = 0.6
_JUNK = STOP_WORDS | frozenset(
    """
    monday tuesday wednesday thursday friday saturday sunday today tomorrow yesterday tonight
    morning afternoon evening night day week weekend month year time date next last later soon
    meeting call chat thing things something someone somebody everyone user assistant hello thanks
    """.split()
)
_SCHEMA_WORDS = frozenset({"string", "object", "array", "number", "verb", "type"})
_TIME = re.compile(r"\d{4}|\d{1,2}( \d\d){0,2} ?([ap] ?m)?")
_NEGATIONS = frozenset({"no", "not", "never", "nor", "none", "without", "cannot"})


class Entity(NamedTuple):
    """A name that a model found, with a `confidence` from 0 to 1.

    >>> Entity("Mara", "person", 0.9).kind
    'person'
    """

    name: str
    kind: str
    confidence: float


class Relation(NamedTuple):
    """What a model found one entity to do to another.

    >>> Relation("Mara", "leads", "Project Heron", 0.9).text
    'Mara leads Project Heron.'
    """

    source: str
    verb: str
    target: str
    confidence: float

    @property
    def text(self) -> str:
        """The sentence that is stored."""
        return f"{self.source} {self.verb} {self.target.rstrip('.')}."


class Fact(NamedTuple):
    """A statement that a model found worth keeping as a memory.

    >>> Fact("Mara prefers tea.", "opinion", 0.8).memory_type
    'opinion'
    """

    text: str
    memory_type: str
    confidence: float


Item = TypeVar("Item", Entity, Relation, Fact)


class Limits(NamedTuple):
    entities: int
    relations: int
    memories: int


@dataclass
class Finds:
    """What passed the checks, most confident first. `dropped` counts the rest by reason.

    >>> import workbench as wb
    >>> reply = '{"entities": [{"name": "Ilse", "kind": "person", "confidence": 0.9}]}'
    >>> finds = wb.ModelExtractor(lambda prompt: reply).extract("Mara leads it.")
    >>> finds.entities, dict(finds.dropped)
    ([], {'not in the text': 1})
    """

    entities: list[Entity] = field(default_factory=list)
    relations: list[Relation] = field(default_factory=list)
    memories: list[Fact] = field(default_factory=list)
    dropped: Counter[str] = field(default_factory=Counter)


class _RefusedError(Exception):
    """An item fails a check. The message is the reason under which it is counted."""


def schema_for(limits: Limits, *, may_replace: bool = False) -> dict[str, Any]:
    def listed(most: int, **fields: Any) -> dict[str, Any]:
        fields["confidence"] = {"type": "number"}
        return {"type": "array", "maxItems": most, "items": _record(fields)}

    # Asked for a free-text "type", a small model copies the schema's own: "string".
    text = {"type": "string"}
    memory: dict[str, Any] = {"text": text, "type": {**text, "enum": [*MEMORY_TYPES]}}
    if may_replace:
        memory["replaces"] = {"type": "array", "items": {"type": "integer"}}
    return _record(
        {
            "entities": listed(limits.entities, name=text, kind=text),
            "relations": listed(limits.relations, source=text, verb=text, target=text),
            "memories": listed(limits.memories, **memory),
        }
    )


def _record(fields: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": fields,
        "required": list(fields),
        "additionalProperties": False,
    }


def checked(data: Mapping[str, Any], text: str, limits: Limits) -> Finds:
    source, finds = _Source(text), Finds()

    def kept(part: str, read: Callable[[Any], Item], most: int) -> list[Item]:
        distinct: dict[str, Item] = {}
        for item in sorted(_passing(data.get(part), read, finds), key=lambda i: -i.confidence):
            distinct.setdefault(key_of(item.name if isinstance(item, Entity) else item.text), item)
        finds.dropped += Counter({"over the limit": max(0, len(distinct) - most)})
        return list(distinct.values())[:most]

    finds.entities = kept("entities", source.entity, limits.entities)
    source.names = [entity.name for entity in finds.entities]
    finds.relations = kept("relations", source.relation, limits.relations)
    finds.memories = kept("memories", source.fact, limits.memories)
    return finds


def replaced_by(
    data: Mapping[str, Any], finds: Finds, shown: Sequence[str]
) -> dict[str, list[str]]:
    """For each memory that passed, which of those `shown` it replaces. The model counts from 1."""
    numbered = {str(number): node_id for number, node_id in enumerate(shown, 1)}
    passed, claims = {key_of(fact.text): fact.text for fact in finds.memories}, {}
    for item in data["memories"] if passed else ():
        text = passed.get(key_of(str(item.get("text")))) if isinstance(item, Mapping) else None
        if text and (given := item.get("replaces")):
            numbers = map(str, given if isinstance(given, list) else [given])
            claims[text] = [numbered[number] for number in numbers if number in numbered]
    return {text: node_ids for text, node_ids in claims.items() if node_ids}


def _passing(items: object, read: Callable[[Any], Item], finds: Finds) -> Iterator[Item]:
    for item in items if isinstance(items, list) else ():
        try:
            yield read(item if isinstance(item, Mapping) else {})
        except _RefusedError as refusal:
            finds.dropped[str(refusal)] += 1


def holds(key: str, name: str) -> bool:
    """Whether a text, given as its `key_of`, has this name in whole words."""
    wanted = key_of(name)
    if is_unspaced(wanted):
        return wanted.replace(" ", "") in key.replace(" ", "")
    return f" {wanted} " in f" {key} "


def particulars(text: str) -> set[str]:
    """The numbers and the negation, in which two wordings of one fact cannot differ."""
    words = key_of(text).split()
    numbers = {word for word in words if any(map(str.isdigit, word))}
    return numbers | {"not" for word in words if word in _NEGATIONS or word.endswith("n't")}


class _Source:
    def __init__(self, text: str) -> None:
        self.key, self.terms = key_of(text), set(major_terms(text))
        self.particulars = particulars(text)
        self.names: list[str] = []

    def entity(self, item: Mapping[str, Any]) -> Entity:
        kind = _words(item.get("kind") or item.get("type") or "thing").lower()[:_LONGEST_NAME]
        return Entity(self._name(item.get("name")), kind, _confidence(item, ENTITY_FLOOR))

    def relation(self, item: Mapping[str, Any]) -> Relation:
        source, target = (self._end(item.get(end)) for end in ("source", "target"))
        kind = _words(item.get("verb") or item.get("type")).replace("_", " ").lower()
        if key_of(source) == key_of(target) or len(kind) > _LONGEST_NAME or kind in _SCHEMA_WORDS:
            raise _RefusedError("junk")
        if holds(key_of(kind), source) or holds(key_of(kind), target):
            raise _RefusedError("junk")
        if not particulars(kind) <= self.particulars:
            raise _RefusedError("not in the text")
        return Relation(source, kind, target, _confidence(item, RELATION_FLOOR))

    def fact(self, item: Mapping[str, Any]) -> Fact:
        text, kind = _words(item.get("text")), item.get("type")
        terms = set(major_terms(text)) - {"user"}
        if len(terms) < 2 or len(text) > _LONGEST_MEMORY or text.endswith(("?", "？")):
            raise _RefusedError("junk")
        names = (word for word in text.split()[1:] if word[0].isupper())
        if (
            len(terms & self.terms) < _LEAST_GROUNDED * len(terms)
            or not particulars(text) <= self.particulars
            or not set(major_terms(" ".join(names))) - {"user"} <= self.terms
        ):
            raise _RefusedError("not in the text")
        kind = kind if kind in MEMORY_TYPES else "factual"
        return Fact(text, str(kind), _confidence(item, MEMORY_FLOOR))

    def _end(self, given: object) -> str:
        """An end need not be among the entities. A part of just one's name stands for that one."""
        name = self._name(given)
        same = [known for known in self.names if key_of(known) == key_of(name)]
        fuller = same or [known for known in self.names if holds(key_of(known), name)]
        return fuller[0] if len(fuller) == 1 else name

    def _name(self, given: object) -> str:
        name = _words(given)
        key = key_of(name)
        shortest = 2 if is_unspaced(key) or name.isupper() else 3
        is_junk = _TIME.fullmatch(key) or (not name.isupper() and set(key.split()) <= _JUNK)
        if is_junk or len(key) < shortest or len(name) > _LONGEST_NAME:
            raise _RefusedError("junk")
        if not holds(self.key, name):
            raise _RefusedError("not in the text")
        return name


def _words(value: object) -> str:
    if not isinstance(value, str) or not value.strip():
        raise _RefusedError("malformed")
    return " ".join(value.encode(errors="replace").decode().split())


def _confidence(item: Mapping[str, Any], floor: float) -> float:
    value = item.get("confidence")
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= 100:
        raise _RefusedError("malformed")
    # Small models often answer in per cent.
    share = value / 100 if value > 1 else float(value)
    if share < floor:
        raise _RefusedError("unsure")
    return share
