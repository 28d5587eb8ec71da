"""All derived structures of one workspace, at one revision."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

import numpy as np

from workbench.graph import ids
from workbench.graph.records import EntityRule, Hyperedge, Node, Synapse
from workbench.index.documents import DocumentIndex
from workbench.index.entities import Entity, EntityIndex
from workbench.index.guards import Guards
from workbench.index.incidence import Incidence
from workbench.index.learned import LearnedIndex
from workbench.index.rules import Rules
from workbench.index.subjects import SubjectIndex
from workbench.index.terms import Floats, TermIndex
from workbench.index.threads import ThreadIndex
from workbench.index.vectors import VectorIndex
from workbench.store.reader import Changes, unknown_node
from workbench.text.embedder import unpack


class Index:
    """Each stored node has a slot, its place in the score arrays. No result depends on slots.

    `now` is the time to which learned weights and traces fade on reading.
    """

    def __init__(self, now: datetime) -> None:
        self.now = now
        self.revision = 0
        self.nodes: dict[int, Node] = {}
        self.slots: dict[str, int] = {}
        self.slot_count = 0
        self.terms = TermIndex()
        self.vectors = VectorIndex()
        self.entities = EntityIndex(Rules())
        self.subjects = SubjectIndex()
        self.documents = DocumentIndex(self.nodes)
        self.threads = ThreadIndex()
        self.synapses = Incidence[Synapse](lambda synapse: (synapse.source, synapse.target))
        self.hyperedges = Incidence[Hyperedge](lambda hyperedge: hyperedge.members)
        self.guards = Guards()
        self.learned = LearnedIndex()
        self.last_match: tuple[object, Any] | None = None
        self._entity_rules: dict[int, EntityRule] = {}
        self._slot_of_key: dict[int, int] = {}
        self._free_slots: list[int] = []

    def apply(self, changes: Changes) -> None:
        self.last_match = None
        removed = dict(self._remove(key) for key in changes.nodes if key in self._slot_of_key)
        added = {
            self._add(key, node, changes.vectors.get(key)): node
            for key, node in changes.nodes.items()
            if node
        }
        if changes.entity_rules:
            rules = {**self._entity_rules, **changes.entity_rules}
            self._entity_rules = {key: rule for key, rule in rules.items() if rule}
            self.entities = EntityIndex(Rules(self._entity_rules.values()))
            removed, added = {}, self.nodes
        self.entities.update(removed, added, self.nodes, self.terms)
        self.synapses.update(changes.synapses)
        self.hyperedges.update(changes.hyperedges)
        self.guards.apply(changes)
        self.learned.apply(changes)
        self.revision = changes.revision

    def entity(self, node_id: str) -> Entity | None:
        key = ids.entity_key(node_id)
        entity = None if key is None else self.entities.get(key)
        return entity if entity and entity.key == key else None

    def has(self, node_id: str) -> bool:
        return node_id in self.slots or self.entity(node_id) is not None

    def node(self, node_id: str) -> Node:
        """A stored node, or an extracted entity as a node."""
        if node_id in self.slots:
            return self.nodes[self.slots[node_id]]
        if entity := self.entity(node_id):
            return Node(id=node_id, kind="entity", title=entity.label, origin="document")
        raise unknown_node(node_id)

    def ids_of(self, slots: Iterable[int]) -> tuple[str, ...]:
        return tuple(sorted(self.nodes[slot].id for slot in slots))

    def best(self, scores: Floats, count: int) -> list[int]:
        """The slots with the highest scores above 0, best first. Ties break by id."""
        floor = np.partition(scores, -count)[-count] if 0 < count < len(scores) else 0.0
        slots: list[int] = np.flatnonzero((scores >= floor) & (scores > 0)).tolist()
        return sorted(slots, key=lambda slot: (-scores[slot], self.nodes[slot].id))[:count]

    def _add(self, key: int, node: Node, vectors: bytes | None) -> int:
        slot = self._free_slots.pop() if self._free_slots else self.slot_count
        self.slot_count = max(self.slot_count, slot + 1)
        self._slot_of_key[key] = self.slots[node.id] = slot
        self.nodes[slot] = node
        self.terms.add(slot, node)
        self.subjects.add(slot, node)
        self.documents.add(slot, node)
        self.threads.add(slot, node, arrival=key)
        if vectors:
            self.vectors.add(slot, unpack(vectors))
        return slot

    def _remove(self, key: int) -> tuple[int, Node]:
        slot = self._slot_of_key.pop(key)
        node = self.nodes.pop(slot)
        del self.slots[node.id]
        self.terms.remove(slot, node)
        self.subjects.remove(slot)
        self.documents.remove(slot, node)
        self.threads.remove(slot, node)
        self.vectors.remove(slot)
        self._free_slots.append(slot)
        return slot, node
