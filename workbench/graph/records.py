"""Nodes, synapses and hyperedges; and checked ones from what a user passes in."""

import textwrap
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, NamedTuple

from workbench import checks
from workbench.errors import InvalidInputError
from workbench.graph import ids

Origin = Literal["document", "user", "learned", "model"]

MEMORY_TYPES = (
    "factual",
    "episodic",
    "relational",
    "emotional",
    "procedural",
    "opinion",
    "causal",
)
# The kind of a passage that lists references or an index.
ASIDE = "aside"
CONTRADICTION = "contradiction"
SUPERSEDES = "supersedes"
_TEXT_SHOWN = 400


class Name(NamedTuple):
    """A name that a node declares, besides those that are found in its text.

    An `alias` is another name of the node itself. A `mention` is a tag or an extractor's find.
    A `cell` is a mention by a table's row, whose entities form a hyperedge. A `term` is what an
    entry of a document defines. An `anchor` is a place in the node that links may point at.

    >>> import workbench as wb
    >>> memory = wb.Memory(embedder=None)
    >>> memory.get(memory.add("Fired on Fridays.", title="The kiln", aliases=["Bertha"])).names
    (Name(text='Bertha', kind='', role='alias'),)
    """

    text: str
    kind: str = ""
    role: Literal["alias", "mention", "cell", "term", "anchor"] = "mention"


@dataclass(frozen=True, kw_only=True, slots=True)
class Record:
    """What every record has. Two records that differ only in their times are equal.

    `file` is the absolute path of the file that it was read from, if any.
    """

    id: str
    kind: str
    origin: Origin = "user"
    file: str | None = None
    metadata: dict[str, Any] = field(default_factory=dict, hash=False)
    created: datetime | None = field(default=None, compare=False)
    updated: datetime | None = field(default=None, compare=False)


@dataclass(frozen=True, kw_only=True, slots=True, repr=False)
class Node(Record):
    """A passage, a memory or an entity.

    `source` is for citing. A chunk also has the `document` that it was cut from, its `span` of
    characters there, and the `links` that it makes to other documents. `at` is when the thing
    happened or began to hold, and `valid_until` when it ceased to. What a node said before an
    `update` is kept as a `version_of` it.

    >>> import workbench as wb
    >>> memory = wb.Memory(embedder=None)
    >>> node = memory.get(memory.add("Fired on Fridays.", title="The kiln", source="rota.md"))
    >>> node.label, node.kind, node.source
    ('The kiln', 'passage', 'rota.md')
    """

    kind: str = "passage"
    text: str = ""
    title: str | None = None
    source: str | None = None
    document: str | None = None
    span: tuple[int, int] | None = None
    links: tuple[str, ...] = ()
    names: tuple[Name, ...] = ()
    speaker: str | None = None
    thread: str | None = None
    at: datetime | None = None
    memory_type: str | None = None
    importance: float | None = None
    valid_until: datetime | None = None
    version_of: str | None = None

    @property
    def heading(self) -> str:
        """The title and the speaker, which are searched along with the text."""
        return ", ".join(filter(None, (self.title, self.speaker)))

    @property
    def label(self) -> str:
        """A short name to show a person."""
        if self.title:
            return self.title
        opening = " ".join(self.text[:200].split())
        short = textwrap.shorten(opening, 48, placeholder="…")
        short = opening[:24] + "…" if short == "…" else short
        return f"{self.speaker}: {short}" if self.speaker else short or self.id

    def __repr__(self) -> str:
        shown = {name: getattr(self, name) for name in ("id", "kind", "title", "source", "text")}
        shown["text"] = self.text[:_TEXT_SHOWN] + "…" * (len(self.text) > _TEXT_SHOWN)
        return f"Node({', '.join(f'{k}={v!r}' for k, v in shown.items() if v)})"


def bare_node(node_id: str, file: str | None = None) -> Node:
    """The end of an edge, of which only the name is known."""
    return Node(id=node_id, kind="concept", title=node_id, origin="document", file=file)


def is_bare(node: Node) -> bool:
    return node.title == node.id and node == bare_node(node.id, node.file)


@dataclass(frozen=True, kw_only=True, slots=True)
class Synapse(Record):
    """A link between two nodes, which holds from `at` until `valid_until`.

    `weight` is the part that documents or the user gave it.
    """

    source: str
    target: str
    kind: str = "association"
    weight: float = 1.0
    learned_weight: float = 0.0
    directed: bool = False
    at: datetime | None = None
    valid_until: datetime | None = None

    @property
    def total_weight(self) -> float:
        return min(1.0, self.weight + self.learned_weight)

    def other_end(self, node_id: str) -> str:
        return self.target if node_id == self.source else self.source

    def conducts_from(self, node_id: str) -> bool:
        """Whether energy leaves this end. The classic rule does not ask."""
        if self.kind == SUPERSEDES:
            return node_id == self.target
        return self.kind != CONTRADICTION and (not self.directed or node_id == self.source)


@dataclass(frozen=True, kw_only=True, slots=True)
class Hyperedge(Record):
    """A group of two or more nodes: a meeting, a document, a thread."""

    members: tuple[str, ...]
    kind: str = "group"
    label: str = ""
    weight: float = 1.0
    salience: float = 0.5

    @property
    def strength(self) -> float:
        """The share that one member passes to each other one: less in a large group."""
        return share_in(self.weight, len(self.members))


def share_in(weight: float, member_count: int) -> float:
    return float(weight * (member_count - 1) ** -0.5)


@dataclass(frozen=True, kw_only=True, slots=True)
class EntityRule(Record):
    """A standing decision about entities, by `kind`.

    `merge` joins `name` to the name in `value`, and `apart` keeps it from being joined by itself.
    `ignore` hides it. `pattern` finds entities of the type `name` by the expression in `value`,
    and `off` switches off the built-in rule of that `name`.
    """

    name: str
    value: str = ""


# Checked synapses and hyperedges from what a user passes in.


def synapse_from(
    a: object,
    b: object,
    *,
    weight: object = None,
    kind: object = None,
    directed: object = False,
    metadata: object = None,
    at: object = None,
    valid_until: object = None,
    origin: Origin = "user",
) -> Synapse:
    source, target = checks.label("An id", a), checks.label("An id", b)
    if source == target:
        raise InvalidInputError(f"A synapse needs two different nodes; got {source!r} twice.")
    name = "association" if kind is None else checks.label("kind", kind)
    is_directed = checks.flag("directed", directed)
    synapse = Synapse(
        id=synapse_id(name, source, target, is_directed),
        source=source,
        target=target,
        kind=name,
        weight=1.0 if weight is None else checks.number("weight", weight),
        directed=is_directed,
        metadata=checks.json_object("metadata", metadata),
        at=None if at is None else checks.moment("at", at),
        valid_until=None if valid_until is None else checks.moment("valid_until", valid_until),
        origin=origin,
    )
    require_in_order(synapse)
    return synapse


def require_in_order(record: Node | Synapse) -> None:
    if record.at and record.valid_until and record.valid_until < record.at:
        raise InvalidInputError(
            f"valid_until ({record.valid_until.isoformat()}) is before at "
            f"({record.at.isoformat()}). Nothing can end before it begins."
        )


def synapse_id(kind: str, source: str, target: str, directed: bool) -> str:
    return ids.generated(
        "synapse", kind, *((source, target) if directed else sorted((source, target)))
    )


def hyperedge_from(
    node_ids: object, *, label: object, weight: object, salience: object, metadata: object
) -> Hyperedge:
    members = tuple(sorted(checks.labels("An id", node_ids)))
    if len(members) < 2:
        raise InvalidInputError(f"A group needs a list of two or more ids; got {node_ids!r}.")
    name = "" if label is None else checks.text("label", label)
    return Hyperedge(
        id=ids.generated("group", name, members),
        members=members,
        label=name,
        weight=1.0 if weight is None else checks.number("weight", weight),
        salience=0.5 if salience is None else checks.number("salience", salience),
        metadata=checks.json_object("metadata", metadata),
    )
