"""What a reader produces."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from workbench.errors import InvalidInputError
from workbench.graph import ids
from workbench.graph.learned import Attention, Bond, Retention, Turn
from workbench.graph.logs import AuditEntry, Message, Preference, Screening
from workbench.graph.provenance import KnownFile, Version
from workbench.graph.records import EntityRule, Hyperedge, Node, Synapse, is_bare
from workbench.store.transactions import Packed

# What a reader produces.


class Column(NamedTuple):
    """The role that a column of a table was given, why, and one of its values."""

    table: str
    column: str
    role: str
    why: str
    example: str


@dataclass
class Batch:
    """Records to write together. They replace what `file` and each of `documents` held before.

    `vectors` holds the user's own, by node id. `notes` tell the user what was left out or guessed.
    `read_with` are the options to remember for the file. `archived` tells of each node whether its
    source has it archived.
    A batch that `is_verbatim`, such as a dump's, is stored as it is, and belongs to no one file.
    """

    nodes: list[Node] = field(default_factory=list)
    synapses: list[Synapse] = field(default_factory=list)
    hyperedges: list[Hyperedge] = field(default_factory=list)
    entity_rules: list[EntityRule] = field(default_factory=list)
    retentions: list[Retention] = field(default_factory=list)
    bonds: list[Bond] = field(default_factory=list)
    turns: list[Turn] = field(default_factory=list)
    attention: list[Attention] = field(default_factory=list)
    preferences: list[Preference] = field(default_factory=list)
    screenings: list[Screening] = field(default_factory=list)
    versions: list[Version] = field(default_factory=list)
    files: list[KnownFile] = field(default_factory=list)
    messages: list[Message] = field(default_factory=list)
    audit: list[AuditEntry] = field(default_factory=list)
    archived: dict[str, bool] = field(default_factory=dict)
    salts: dict[str, bytes] = field(default_factory=dict)
    vectors: dict[str, Packed] = field(default_factory=dict)
    documents: list[str] = field(default_factory=list)
    columns: list[Column] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    why_empty: str = "holds no text."
    file: str | None = None
    cited_as: str | None = None
    read_with: dict[str, Any] = field(default_factory=dict)
    is_verbatim: bool = False
    is_one_of_many: bool = False

    def add(self, node: Node, vector: Packed | None = None) -> None:
        self.nodes.append(node)
        if vector:
            self.vectors[node.id] = vector

    def extend(self, other: "Batch") -> None:
        """Take in another part of the same source."""
        self.nodes += other.nodes
        self.synapses += other.synapses
        self.hyperedges += other.hyperedges
        self.vectors |= other.vectors
        self.documents += other.documents
        self.columns += other.columns
        self.notes += other.notes


def distinct(nodes: list[Node]) -> list[Node]:
    """One node per id. Two that share an id and differ would lose one, so they are an error."""
    by_id: dict[str, Node] = {}
    for node in nodes:
        if ids.entity_key(node.id) is not None:
            raise InvalidInputError(f"{node.id!r} is an extracted entity's id. Choose another id.")
        if node.id.startswith(ids.PREFIX) and not ids.is_of_passage(node.id):
            raise InvalidInputError(
                f"Ids that start with {ids.PREFIX!r} are reserved. Change {node.id!r}."
            )
        first = by_id.setdefault(node.id, node)
        if first is node or is_bare(node):
            continue
        if is_bare(first):
            by_id[node.id] = node
        elif not says_the_same(first, node):
            places = f" ({first.source} and {node.source})" if node.source else ""
            raise InvalidInputError(
                f"The id {node.id!r} is given twice with different content{places}. "
                "Give each record an id of its own."
            )
    return list(by_id.values())


def says_the_same(a: Node, b: Node) -> bool:
    return replace(a, source=b.source, file=b.file) == b


def span_of(edges: Sequence[Any]) -> dict[str, Any]:
    """The `at` and `valid_until` of one synapse that stands for all of these."""
    starts, ends = [edge.at for edge in edges], [edge.valid_until for edge in edges]
    return {
        "at": min(starts) if all(starts) else None,
        "valid_until": max(ends) if all(ends) else None,
    }


# Notes that count their cases, so that a large graph gives a short report.


class Tally:
    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._first: dict[str, object] = {}
        self._remarks: dict[str, None] = {}

    def add(self, what: str, example: object = None, *, count: int = 1) -> None:
        if count:
            self._counts[what] += count
            self._first.setdefault(what, example)

    def remark(self, sentence: str) -> None:
        self._remarks[sentence] = None

    def notes(self) -> list[str]:
        return [*map(self._note, self._counts), *self._remarks]

    def _note(self, what: str) -> str:
        example = "" if self._first[what] is None else f" (the first is {self._first[what]!r:.80})"
        return f"{what}: {self._counts[what]:,}{example}."
