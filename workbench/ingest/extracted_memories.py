"""A model's relations and memories as nodes, each stored once."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import NamedTuple

import regex

from workbench.formats.batch import Batch
from workbench.graph import ids
from workbench.graph.learned import EVIDENCE, is_as_extracted, is_extracted_once, wording_digest
from workbench.graph.records import Name, Node, synapse_from
from workbench.ingest.edits import is_superseded, retire
from workbench.ingest.embedding import Embedding
from workbench.ingest.extraction_checks import Finds, holds, particulars
from workbench.ingest.report import Progress
from workbench.ingest.writing import write_batches
from workbench.store.tables import NODES
from workbench.store.transactions import Reader
from workbench.store.workspace import Workspace
from workbench.text.words import key_of, split, terms_of_word

# Other stop words stay, since "before" and "after" make different facts.
_EMPTY = frozenset("a an the is are s also really that".split())
_LEAST_SHARED = 0.75
# What terms leave out: the sign and unit of a figure, a symbol, the end of "A-", a capital.
_SIGNS = regex.compile(
    r"[-−–]?\d+(?:[.,:/]\d+)*(?: ?[A-Za-zµ]{1,2}\b)?|[\p{S}%]|\w[-−–](?!\w)|\b\p{L}+\p{Lu}\w*"
)


def wording(text: str) -> list[str]:
    terms = (terms_of_word(word) for word in split(text)[0])
    # In a script without spaces the characters come first, and then their pairs.
    found = (term.strip() for parts in terms for term in parts[: (len(parts) + 1) // 2])
    return [term for term in found if term not in _EMPTY]


def repeats(a: str, b: str) -> bool:
    """One has all the other's words in the same order, few more, and no other figure or "not"."""
    short, long = sorted((wording(a), wording(b)), key=len)
    rest = iter(long)
    return (
        len(short) >= _LEAST_SHARED * len(long)
        and all(term in rest for term in short)
        and particulars(a) == particulars(b)
        and _SIGNS.findall(a) == _SIGNS.findall(b)
    )


class _Wordings:
    """Nodes by their words, so that finding a repeat does not compare it with them all."""

    def __init__(self, nodes: Iterable[Node]) -> None:
        self._texts: dict[str, str] = {}
        self._holding: dict[str, set[str]] = {}
        for node in nodes:
            self.add(node)

    def add(self, node: Node) -> None:
        self._texts[node.id] = node.text
        for term in wording(node.text):
            self._holding.setdefault(term, set()).add(node.id)

    def repeated_by(self, text: str) -> list[str]:
        holders = sorted((self._holding.get(term, set()) for term in wording(text)), key=len)
        # A repeat lacks at most a quarter of the words, so it has one of the rarest few.
        candidates = set().union(*holders[: int(len(holders) * (1 - _LEAST_SHARED)) + 1])
        return [node_id for node_id in sorted(candidates) if repeats(text, self._texts[node_id])]


@dataclass(repr=False)
class Tally:
    """What an extraction did. `added` and `updated` are ids; the counters go by reason.

    >>> import workbench as wb
    >>> reply = '{"entities": [{"name": "Mara", "kind": "person", "confidence": 0.9}]}'
    >>> extractor = wb.ModelExtractor(lambda prompt: reply)
    >>> _ = wb.Memory(embedder=None).ingest([{"text": "Mara leads it."}], extractor=extractor)
    >>> extractor.tally
    Passages: 1 read, 0 cached.
    Extracted: entities (1).
    """

    read: int = 0
    cached: int = 0
    entities: int = 0
    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    quarantined: list[str] = field(default_factory=list)
    dropped: Counter[str] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)
    failed: Counter[str] = field(default_factory=Counter)
    errors: dict[str, str] = field(default_factory=dict)

    def __repr__(self) -> str:
        return "\n".join([f"Passages: {self.read} read, {self.cached} cached.", *notes_on(self)])


def count_failure(tally: Tally, status: str, error: Exception) -> None:
    tally.failed[status] += 1
    tally.errors.setdefault(status, str(error))


def notes_on(tally: Tally) -> list[str]:
    counts = {"entities": tally.entities, "memories added": len(tally.added)}
    counts |= {"memories updated": len(tally.updated), "quarantined": len(tally.quarantined)}
    parts = {"Extracted": +Counter(counts), "Dropped": tally.dropped, "Skipped": tally.skipped}
    lines = [
        f"{title}: {', '.join(f'{reason} ({count})' for reason, count in found.items())}."
        for title, found in parts.items()
        if found
    ]
    return lines + [
        f"Extraction failed ({count} × {status}): {tally.errors[status]}"
        for status, count in tally.failed.items()
    ]


class Said(NamedTuple):
    """The turn of a chat in which something was stated."""

    conversation: str
    turn: str
    at: datetime


def is_only_from(node: Node, conversation: str) -> bool:
    """Whether it is as extracted from this conversation, and no other or document says it too."""
    is_own = node.metadata.get("conversations") == [conversation] and not _passages_of(node)
    return is_own and is_as_extracted(node) and not node.version_of


class Keeper:
    """Stores what one model finds, and counts it in `tally`."""

    def __init__(
        self, workspace: Workspace, embedding: Embedding, model: str, tally: Tally
    ) -> None:
        self._workspace, self._embedding = workspace, embedding
        self._model, self._tally = model, tally
        with workspace.read() as reader:
            made = reader.select(NODES, origin="model").values()
        self._wordings = _Wordings(node for node in made if not node.version_of)

    def keep(
        self, finds: Finds, passage: Node | None = None, said: Said | None = None
    ) -> list[str]:
        """Gives the ids that now hold these finds, of a passage or of a turn in a chat."""
        batch, kept = Batch(), list[str]()
        with self._workspace.read() as reader:
            for new in self._nodes(finds):
                if passage and repeats(new.text, passage.text):
                    self._tally.dropped["the passage says just that"] += 1
                    continue
                if any(repeats(new.text, other.text) for other in batch.nodes):
                    continue
                held = self._repeated(reader, new, is_said=bool(said))
                if said and not held and reader.find(NODES, new.id):
                    new = replace(new, id=ids.generated("note", new.id, said.turn))
                if held and not is_as_extracted(held):
                    self._tally.dropped["edited by you"] += 1
                    continue
                kept.append((held or new).id)
                if held is None or passage is None or passage.id not in _passages_of(held):
                    batch.add(_merged(held, new, passage, said))
                    (self._tally.updated if held else self._tally.added).append(kept[-1])
        if passage:
            batch.synapses = [
                synapse_from(node.id, passage.id, kind=EVIDENCE, directed=True, origin="learned")
                for node in batch.nodes
            ]
        if batch.nodes:
            (written,) = write_batches(self._workspace, self._embedding, [batch], Progress(False))
            self._tally.quarantined += written.quarantined
        for node in batch.nodes:
            self._wordings.add(node)
        return kept

    def _nodes(self, finds: Finds) -> Iterator[Node]:
        """Each declares its names, which is what joins it to the passages that have them."""
        types = {key_of(entity.name): entity.kind for entity in finds.entities}
        for relation in finds.relations:
            ends = (relation.source, relation.target)
            names = tuple(Name(end, types.get(key_of(end), "")) for end in ends)
            node = self._node(relation.text, "relation", "relational", relation.confidence, names)
            parts = {"subject": ends[0], "relation": relation.verb, "object": ends[1]}
            yield replace(node, metadata=node.metadata | parts)
        for fact in finds.memories:
            key = key_of(fact.text)
            names = tuple(Name(e.name, e.kind) for e in finds.entities if holds(key, e.name))
            yield self._node(fact.text, "memory", fact.memory_type, fact.confidence, names)

    def _node(
        self, text: str, kind: str, memory_type: str, confidence: float, names: tuple[Name, ...]
    ) -> Node:
        return Node(
            id=ids.generated("note", "model", text),
            kind=kind,
            origin="model",
            source=f"model:{self._model}",
            text=text,
            names=names,
            memory_type=memory_type,
            metadata={"confidence": confidence},
        )

    def _repeated(self, reader: Reader, new: Node, *, is_said: bool) -> Node | None:
        """What is said again after it was superseded holds anew, and is another memory."""
        found = (reader.find(NODES, i) for i in (new.id, *self._wordings.repeated_by(new.text)))
        held = (node for _, node in filter(None, found))
        return next((n for n in held if not (is_said and is_superseded(reader, n.id))), None)


def drop_superseded(workspace: Workspace, passage_id: str, kept: list[str]) -> None:
    """Remove what only an earlier text, model or prompt made of this passage."""
    with workspace.read() as reader:
        made = list(map(reader.node, reader.made_of(passage_id)))
    stale = [node.id for node in made if node.id not in kept and is_extracted_once(node)]
    if stale:
        with workspace.write() as writer:
            retire(writer, [found[1] for i in stale if (found := writer.find(NODES, i))])


def _merged(held: Node | None, new: Node, passage: Node | None, said: Said | None) -> Node:
    """The fuller wording stays, and of two as full the newer. The first date stays."""
    old = held or replace(new, metadata={}, at=said.at if said else None)
    node = old if len(wording(old.text)) > len(wording(new.text)) else replace(new, id=old.id)
    counts = {
        "confidence": max(new.metadata["confidence"], old.metadata.get("confidence", 0)),
        "times": old.metadata.get("times", 0) + 1,
        "passages": [*_passages_of(old), *([passage.id] if passage else [])],
        "digest": wording_digest(node),
    }
    if said:
        counts["conversations"] = sorted(
            {*old.metadata.get("conversations", ()), said.conversation}
        )
    names = tuple(dict.fromkeys((*old.names, *new.names)))
    metadata = old.metadata | node.metadata | counts
    return replace(node, names=names, metadata=metadata, at=old.at, valid_until=old.valid_until)


def _passages_of(node: Node) -> list[str]:
    return list(node.metadata.get("passages", ()))
