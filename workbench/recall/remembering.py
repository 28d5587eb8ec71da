"""The named factors by which use and time change a score or a hop."""

import math
from collections.abc import Mapping

from workbench.dynamics import retention
from workbench.dynamics.retention import is_memory, traits_of
from workbench.graph.learned import CAUSAL, is_causal_memory
from workbench.graph.records import Node
from workbench.index.index import Index
from workbench.recall.guarding import causal_share
from workbench.settings import Settings


def node_scales(index: Index, node: Node, heat: float, settings: Settings) -> dict[str, float]:
    """Each is 1 for a passage that was never used, and is then left out."""
    learned = index.learned
    causal = causal_share(index, node, settings) if is_causal_memory(node) else 1.0
    if not causal:
        return {CAUSAL: 0.0}
    if not settings.use_learning or not (heat or learned.tracks(node)):
        return {}
    held = learned.retention_of(node, index.now, settings)
    scales = {
        CAUSAL: causal,
        "pinned": settings.pinned if held.pinned else 1.0,
        "archived": settings.archived if held.layer == "archive" else 1.0,
        "reward": 1 + settings.reward_weight * held.reward,
        "heat": 1 + settings.heat * heat,
    }
    if learned.attention.started:
        odds = math.exp(retention.activation(held, index.now, settings.recency_exponent))
        forgotten = 1 - retention.retrievability(held, node, settings)
        importance = traits_of(node).importance if is_memory(node) else 0.5
        scales |= {
            "activation": 1 + settings.activation * odds / (1 + odds),
            "trace_strength": 1 + settings.trace_strength * math.tanh(held.working + held.core),
            "retrievability": 1 - settings.forgetting * forgotten,
            "importance": 1 + settings.importance_weight * (importance - 0.5),
        }
    return {name: scale for name, scale in scales.items() if scale != 1}


class NodeScales:
    """`node_scales` for one run. Memories that were never used have few different sets of them."""

    def __init__(self, index: Index, heat: Mapping[str, float], settings: Settings) -> None:
        self._index, self._heat, self._settings = index, heat, settings
        self._of_unused: dict[tuple[object, ...], dict[str, float]] = {}

    def of(self, node: Node) -> dict[str, float]:
        learned, heat = self._index.learned, self._heat.get(node.id, 0.0)
        started = learned.attention.started
        if heat or not started or node.id in learned.retentions or is_causal_memory(node):
            return node_scales(self._index, node, heat, self._settings)
        since = max(node.created or self._index.now, started)
        kind = since, is_memory(node), node.memory_type, node.importance
        if kind not in self._of_unused:
            self._of_unused[kind] = node_scales(self._index, node, 0.0, self._settings)
        return self._of_unused[kind]
