"""What the memory has learned, as stored."""

from datetime import datetime

from workbench.dynamics import retention
from workbench.dynamics.memory_types import is_memory
from workbench.graph.learned import Attention, Bond, Retention, is_causal_memory
from workbench.graph.records import Node
from workbench.index.incidence import Incidence
from workbench.settings import Settings
from workbench.store.reader import Changes


class LearnedIndex:
    def __init__(self) -> None:
        self.attention = Attention()
        self.retentions: dict[str, Retention] = {}
        self.bonds = Incidence[Bond](lambda bond: (bond.source, bond.target))
        self.causal_memories: dict[int, Node] = {}
        self._id_of_key: dict[int, str] = {}

    def apply(self, changes: Changes) -> None:
        for key in changes.retentions.keys() & self._id_of_key.keys():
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
