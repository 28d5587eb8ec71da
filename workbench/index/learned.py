"""What the memory has learned, as stored."""

from collections.abc import MutableMapping
from datetime import datetime
from typing import ClassVar

from workbench.dynamics import retention
from workbench.dynamics.retention import is_memory
from workbench.graph.learned import Attention, Retention, is_causal_memory
from workbench.graph.records import Node
from workbench.index.arrays import PART, PLAIN, on_shelf, records_of, whole
from workbench.index.synapses import BondIncidence
from workbench.settings import Settings
from workbench.store.changes import Changes
from workbench.store.tables import ATTENTION, NODES, RETENTIONS


class LearnedIndex:
    FROZEN: ClassVar = {
        "attention": whole(records_of(ATTENTION)),
        "retentions": on_shelf(records_of(RETENTIONS)),
        "bonds": PART,
        "causal_memories": on_shelf(records_of(NODES)),
        "_id_of_key": on_shelf(PLAIN),
    }

    def __init__(self) -> None:
        self.attention = Attention()
        self.retentions: MutableMapping[str, Retention] = {}
        self.bonds = BondIncidence()
        self.causal_memories: MutableMapping[int, Node] = {}
        self._id_of_key: MutableMapping[int, str] = {}

    def apply(self, changes: Changes) -> None:
        for key in filter(self._id_of_key.__contains__, changes.retentions):
            del self.retentions[self._id_of_key.pop(key)]
        for key, held in changes.retentions.items():
            if held:
                self._id_of_key[key], self.retentions[held.id] = held.id, held
        for key, node in changes.nodes.items():
            self.causal_memories.pop(key, None)
            if node and is_causal_memory(node):
                self.causal_memories[key] = node
        self.bonds.update(changes.bonds)
        self.attention = next(filter(None, changes.attention.values()), self.attention)

    def tracks(self, node: Node) -> bool:
        """Whether use or time has anything to say about this node."""
        return node.id in self.retentions or bool(self.attention.started and is_memory(node))

    def is_archived(self, node_id: str) -> bool:
        held = self.retentions.get(node_id)
        return held is not None and held.layer == "archive"

    def stored(self, node: Node, now: datetime) -> Retention:
        return self.retentions.get(node.id) or retention.unused(node, now)

    def retention_of(self, node: Node, now: datetime, settings: Settings) -> Retention:
        return retention.current(
            self.stored(node, now), node, self.attention.started, now, settings
        )
