"""All derived structures of one workspace, at one revision."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, MutableMapping
from datetime import datetime
from itertools import islice
from typing import Any, ClassVar, TypeVar, cast

import numpy as np

from workbench.dynamics.retention import is_memory
from workbench.encoders.embedder import unpack
from workbench.graph import ids
from workbench.graph.learned import is_causal_memory
from workbench.graph.records import ASIDE, CONTRADICTION, SUPERSEDES, EntityRule, Node
from workbench.graph.where import Where
from workbench.index.arrays import (
    PART,
    PLAIN,
    Form,
    count_down,
    freeze,
    on_shelf,
    records_of,
    thaw,
    under,
    whole,
)
from workbench.index.bm25 import TermIndex
from workbench.index.dialogue import ThreadIndex, thread_of
from workbench.index.documents import DocumentIndex
from workbench.index.entities import Entity, EntityIndex
from workbench.index.filters import FilterIndex
from workbench.index.guards import Guards
from workbench.index.learned import LearnedIndex
from workbench.index.nodes import Ids, NodeTable
from workbench.index.own_names import Rules
from workbench.index.subjects import SubjectIndex
from workbench.index.synapses import HyperedgeIncidence, SynapseTable
from workbench.index.times import TimeIndex
from workbench.index.vectors import VectorIndex
from workbench.store.array_file import Arrays
from workbench.store.changes import Changes
from workbench.store.tables import ENTITY_RULES
from workbench.store.transactions import unknown_node

# Bits, by slot, that say which nodes may have factors of their own in a ranking, and which may have
# ways out beside the adjacency: as part of a document, row or thread, or by a bond, a hyperedge or
# a synapse that does more than conduct.
#
# `USED`, `IN_CONFLICT` and `IN_RECORD` may outlast their cause. That costs a look at the node.
TURN, MEMORY, DISCOUNTED, USED, IN_CONFLICT, IN_DOCUMENT, IN_THREAD, IN_RECORD = (
    1 << n for n in range(8)
)

T = TypeVar("T")

_NODES_AT_ONCE, _VECTORS_AT_ONCE = 50_000, 20_000
_RULES = on_shelf(records_of(ENTITY_RULES))


def marks_of(node: Node) -> int:
    marks = TURN * bool(node.speaker) | MEMORY * is_memory(node)
    marks |= DISCOUNTED * (is_causal_memory(node) or node.kind == ASIDE or bool(node.valid_until))
    marks |= IN_THREAD * bool(thread_of(node))
    return marks | IN_DOCUMENT * bool(node.document or node.links or node.names)


class Index:
    """`now` is the time to which learned weights and traces fade on reading."""

    FROZEN: ClassVar = {
        **dict.fromkeys(("nodes", "terms", "entities", "subjects", "documents", "threads"), PART),
        **dict.fromkeys(("synapses", "hyperedges", "guards", "learned", "filters"), PART),
        "times": PART,
        **dict.fromkeys(("revision", "stamp", "erasures"), whole(PLAIN)),
        "vectors": Form(VectorIndex.arrays, lambda arrays, _: VectorIndex.from_arrays(arrays)),
        "metadata_keys": on_shelf(PLAIN),
        "_entity_rules": _RULES,
    }

    def __init__(self, now: datetime) -> None:
        self.now = now
        self.revision = self.erasures = 0
        self.stamp: int | None = None
        self.nodes = NodeTable()
        self.terms = TermIndex()
        self.vectors = VectorIndex()
        self.entities = EntityIndex(Rules())
        self.subjects = SubjectIndex(self.terms)
        self.filters = FilterIndex(self.nodes)
        self.documents = DocumentIndex(self.nodes)
        self.threads = ThreadIndex()
        self.times = TimeIndex(self.nodes)
        self.synapses = SynapseTable(self.nodes)
        self.hyperedges = HyperedgeIncidence()
        self.guards = Guards()
        self.learned = LearnedIndex()
        # How many nodes have each.
        self.metadata_keys: MutableMapping[str, int] = {}
        self._entity_rules: MutableMapping[int, EntityRule] = {}
        self._worked_out: dict[Hashable, Any] = {}

    def frozen(self) -> Arrays:
        """Its whole state, with nothing of what was removed."""
        self.nodes.slots.in_order()
        self.synapses.settle()
        return freeze(self)

    @classmethod
    def thawed(cls, arrays: Arrays, now: datetime) -> "Index":
        index = cls(now)
        rules = _RULES.thaw(under("_entity_rules", arrays), None)
        index.entities = EntityIndex(Rules(rules.values()))
        thaw(arrays, index)
        return index

    @property
    def slots(self) -> Ids:
        return self.nodes.slots

    @property
    def slot_count(self) -> int:
        return self.nodes.size

    @property
    def passage_count(self) -> int:
        """The stored nodes, less what they said before an update."""
        return len(self.nodes) - self.times.version_count

    def passages(self) -> Mapping[int, Node]:
        """By slot, those that `passage_count` counts."""
        if not self.times.version_count:
            return self.nodes
        return {slot: node for slot, node in self.nodes.items() if not node.version_of}

    def apply(self, changes: Changes) -> None:
        if changes.nodes or changes.hyperedges or changes.entity_rules:
            self._worked_out = {}
        if changes.entity_rules:
            rules = {**self._entity_rules, **changes.entity_rules}
            self._entity_rules = {key: rule for key, rule in rules.items() if rule}
            self.entities.change_rules(Rules(self._entity_rules.values()), self.nodes)
        # By rising key, so that a node goes before another comes under its id.
        keys = sorted(changes.nodes)
        for start in range(0, len(keys), _NODES_AT_ONCE):
            part = keys[start : start + _NODES_AT_ONCE]
            self._change_nodes({key: changes.nodes[key] for key in part})
            if len(keys) > _NODES_AT_ONCE:
                self.nodes.release()
        if keys or changes.entity_rules:
            self.entities.read(self.nodes, self.terms)
        self._add_vectors(changes.vectors)
        self.synapses.apply(changes)
        self.hyperedges.update(changes.hyperedges)
        self.guards.apply(changes)
        self.learned.apply(changes)
        self._mark(changes)
        if changes.erasures != self.erasures and not changes.is_complete:
            self.synapses.settle()
            self.vectors.compact()
        self.revision, self.stamp, self.erasures = changes.revision, changes.stamp, changes.erasures

    def once(self, key: Hashable, work: Callable[[], T]) -> T:
        """A result that is kept until a node, a hyperedge or an entity rule changes."""
        if key not in self._worked_out:
            self._worked_out[key] = work()
        return cast(T, self._worked_out[key])

    def once_a_revision(self, key: Hashable, work: Callable[[], T]) -> T:
        """A result that is kept until anything changes."""
        latest = self.once(key, dict[int, Any])
        if self.revision not in latest:
            latest.clear()
            latest[self.revision] = work()
        return cast(T, latest[self.revision])

    def passing(self, where: Where) -> list[Node]:
        may_pass = self.filters.candidates(where)[0]
        return list(filter(where, (self.nodes[slot] for slot in self.nodes if may_pass[slot])))

    def entity(self, node_id: str) -> Entity | None:
        key = ids.entity_key(node_id)
        entity = None if key is None else self.entities.get(key)
        return entity if entity and entity.key == key else None

    def has(self, node_id: str) -> bool:
        return node_id in self.slots or self.entity(node_id) is not None

    def node(self, node_id: str) -> Node:
        """A stored node, or an extracted entity as a node."""
        if (slot := self.nodes.slots.get(node_id)) is not None:
            return self.nodes[slot]
        if entity := self.entity(node_id):
            return Node(id=node_id, kind="entity", title=entity.label, origin="document")
        raise unknown_node(node_id)

    def ids_of(self, slots: Iterable[int]) -> tuple[str, ...]:
        return tuple(sorted(self.nodes.ids[list(slots)].tolist()))

    def _change_nodes(self, rows: Mapping[int, bytes | None]) -> None:
        """Each part gets the nodes that went and those that came. One that changed is in both."""
        nodes = self.nodes
        slots = nodes.slots_of_keys(np.fromiter(rows, np.int64, len(rows)))
        removed = {slot: nodes[slot] for slot in slots[slots >= 0].tolist()}
        is_gone = (slots >= 0) & np.array([row is None for row in rows.values()])
        if is_gone.any():
            nodes.remove(slots[is_gone])
        added = nodes.put({key: row for key, row in rows.items() if row})
        slots = np.fromiter(added, np.int32, len(added))
        nodes.marks[slots] &= USED | IN_CONFLICT | IN_RECORD
        nodes.marks[slots] |= np.fromiter(map(marks_of, added.values()), np.uint8, len(added))
        for slot, node in removed.items():
            self.vectors.remove(slot)
            for name in node.metadata:
                count_down(self.metadata_keys, name)
        for name, count in Counter(name for n in added.values() for name in n.metadata).items():
            self.metadata_keys[name] = self.metadata_keys.get(name, 0) + count
        self.learned.update(removed, added)
        self.terms.update(removed, added)
        self.subjects.update(removed, added)
        self.filters.update(removed, added)
        self.documents.update(removed, added)
        self.threads.update(removed, added, nodes.keys_by_slot)
        self.times.update(removed, added)
        self.entities.update(removed, added)

    def _add_vectors(self, vectors: dict[int, bytes]) -> None:
        while keys := list(islice(reversed(vectors), _VECTORS_AT_ONCE)):
            # Taken out as they go in, so that a large store's vectors are not held twice.
            rows = [unpack(vectors.popitem()[1]) for _ in keys]
            slots = self.nodes.slots_of_keys(np.array(keys)).repeat(list(map(len, rows)))
            self.vectors.add_many(slots.astype(np.intp), np.concatenate(rows))

    def _mark(self, changes: Changes) -> None:
        marked = [(held.id, USED) for held in changes.retentions.values() if held]
        for synapse in changes.synapses.values():
            if synapse and synapse.kind in (CONTRADICTION, SUPERSEDES):
                marked += [(end, IN_CONFLICT) for end in (synapse.source, synapse.target)]
        for record in filter(None, (*changes.synapses.values(), *changes.bonds.values())):
            marked += [(record.source, IN_RECORD), (record.target, IN_RECORD)]
        for hyperedge in filter(None, changes.hyperedges.values()):
            marked += [(member, IN_RECORD) for member in hyperedge.members]
        for node_id, mark in marked:
            if (slot := self.slots.get(node_id)) is not None:
                self.nodes.marks[slot] |= mark
