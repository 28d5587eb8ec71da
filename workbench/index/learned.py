"""What the memory has learned, as stored."""

from collections.abc import Mapping, MutableMapping
from datetime import datetime
from typing import ClassVar

import numpy as np

from workbench.dynamics import retention
from workbench.dynamics.retention import is_memory, traits_of
from workbench.graph.learned import Attention, Retention, is_causal_memory
from workbench.graph.records import MEMORY_TYPES, Node
from workbench.index.arrays import PART, PLAIN, Form, on_shelf, records_of, whole
from workbench.index.bm25 import Slots
from workbench.index.nodes import grown
from workbench.index.synapses import BondIncidence
from workbench.settings import Settings
from workbench.store.changes import Changes
from workbench.store.tables import ATTENTION, NODES, RETENTIONS

# All that decides how a memory fades until it is first used.
_BIRTH = np.dtype([("type", np.float64), ("importance", np.float64), ("made", np.float64)])


def _birth_of(node: Node) -> tuple[float, float, float]:
    kind = MEMORY_TYPES.index(node.memory_type or "factual")
    return kind, traits_of(node).importance, node.created.timestamp() if node.created else 0.0


class LearnedIndex:
    FROZEN: ClassVar = {
        "attention": whole(records_of(ATTENTION)),
        "retentions": on_shelf(records_of(RETENTIONS)),
        "bonds": PART,
        "causal_memories": on_shelf(records_of(NODES)),
        "_id_of_key": on_shelf(PLAIN),
        "_births": Form(
            lambda births: {"": births.view(np.float64)}, lambda arrays, _: arrays[""].view(_BIRTH)
        ),
    }

    def __init__(self) -> None:
        self.attention = Attention()
        self.retentions: MutableMapping[str, Retention] = {}
        self.bonds = BondIncidence()
        self.causal_memories: MutableMapping[int, Node] = {}
        self._id_of_key: MutableMapping[int, str] = {}
        self._births = np.zeros(0, _BIRTH)

    def update(self, removed: Mapping[int, Node], added: Mapping[int, Node]) -> None:
        for slot in removed:
            self.causal_memories.pop(slot, None)
        self.causal_memories.update(item for item in added.items() if is_causal_memory(item[1]))
        self._births[[slot for slot, node in removed.items() if is_memory(node)]] = 0
        if memories := {slot: node for slot, node in added.items() if is_memory(node)}:
            self._births = grown(self._births, max(memories) + 1)
            self._births[list(memories)] = list(map(_birth_of, memories.values()))

    def apply(self, changes: Changes) -> None:
        for key in filter(self._id_of_key.__contains__, changes.retentions):
            del self.retentions[self._id_of_key.pop(key)]
        for key, held in changes.retentions.items():
            if held:
                self._id_of_key[key], self.retentions[held.id] = held.id, held
        self.bonds.update(changes.bonds)
        self.attention = next(filter(None, changes.attention.values()), self.attention)

    def cohorts(self, unused: Slots) -> tuple[Slots, Slots]:
        """Of these memories, one from each group that fades alike; and the groups' sizes."""
        births, started = self._births[unused], self.attention.started
        # Time stands still until learning has started.
        births["made"] = np.maximum(births["made"], started.timestamp()) if started else 0.0
        order = np.lexsort([births[name] for name in ("made", "importance", "type")])
        births, is_first = births[order], np.ones(len(unused), bool)
        is_first[1:] = births[1:] != births[:-1]
        firsts = is_first.nonzero()[0]
        return unused[order[firsts]], np.diff(firsts, append=len(unused))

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
