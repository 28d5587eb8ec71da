"""When each node holds, as far as the nodes themselves say."""

import math
from collections.abc import Mapping, MutableMapping
from datetime import datetime
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from workbench.graph.records import Node
from workbench.index.arrays import ARRAY, PLAIN, SET, discard, on_shelf, whole
from workbench.index.bm25 import Floats
from workbench.index.nodes import NodeTable, grown

_DATED, _VERSION = 1, 2


def seconds(time: datetime | None, otherwise: float) -> float:
    return otherwise if time is None else time.timestamp()


class TimeIndex:
    """A node's text holds from its `at`, or failing that from its last update."""

    FROZEN: ClassVar = {
        **dict.fromkeys(("_starts", "_ends", "_flags"), ARRAY),
        "_versions": on_shelf(SET),
        **dict.fromkeys(("dated_count", "version_count"), whole(PLAIN)),
    }

    def __init__(self, nodes: NodeTable) -> None:
        self._nodes = nodes
        # By slot, in Unix seconds. The flags say which are set. Only a version has an end here.
        self._starts, self._ends, self._flags = np.zeros(0), np.zeros(0), np.zeros(0, np.uint8)
        self._versions: MutableMapping[str, set[int]] = {}
        self.dated_count = self.version_count = 0

    def update(self, removed: Mapping[int, Node], added: Mapping[int, Node]) -> None:
        columns = self._starts, self._ends, self._flags
        self._starts, self._ends, self._flags = (grown(c, self._nodes.size) for c in columns)
        for slot, node in removed.items():
            self._set(slot, None)
            if node.version_of:
                discard(self._versions, node.version_of, slot)
        for slot, node in added.items():
            if node.version_of:
                self._versions.setdefault(node.version_of, set()).add(slot)
        updated = {n.version_of for n in (*removed.values(), *added.values()) if n.version_of}
        known = (self._nodes.slots.get(node_id) for node_id in updated)
        for slot in {*added, *(slot for slot in known if slot is not None)}:
            node = added.get(slot) or self._nodes[slot]
            if node.at or self._versions or self._flags[slot]:
                self._set(slot, node)

    def versions_of(self, node_id: str) -> list[int]:
        """The slots of what the node said before, in the order of the updates."""
        return sorted(self._versions.get(node_id, ()), key=self._nodes.keys_by_slot.__getitem__)

    def start_of(self, node: Node) -> datetime | None:
        ends = (self._nodes[slot].valid_until for slot in self._versions.get(node.id, ()))
        return node.at or max(filter(None, ends), default=None)

    def starts(self, slots: Any = None) -> Floats:
        """Of these slots, or of all. An undated node has held for ever."""
        slots = slice(self._nodes.size) if slots is None else slots
        return np.where(self._flags[slots] & _DATED, self._starts[slots], -math.inf)

    def ends(self, versions: Any) -> Floats:
        ends: Floats = self._ends[versions]
        return ends

    def are_versions(self, slots: Any = None) -> NDArray[np.bool_]:
        is_version: NDArray[np.bool_] = (
            self._flags[slice(self._nodes.size) if slots is None else slots] & _VERSION
        ) > 0
        return is_version

    def _set(self, slot: int, node: Node | None) -> None:
        start, is_version = self.start_of(node) if node else None, bool(node and node.version_of)
        before = int(self._flags[slot])
        self.dated_count += bool(start) - bool(before & _DATED)
        self.version_count += is_version - bool(before & _VERSION)
        self._starts[slot] = seconds(start, 0.0)
        self._ends[slot] = seconds(node.valid_until, -math.inf) if node and is_version else 0.0
        self._flags[slot] = _DATED * bool(start) | _VERSION * is_version
