"""The named factors by which use and time change a score or a hop."""

import math

from workbench.dynamics import retention, springs
from workbench.dynamics.memory_types import is_memory, traits_of
from workbench.graph.learned import CAUSAL, HEBBIAN
from workbench.graph.records import Node, Synapse
from workbench.index.index import Index
from workbench.settings import Settings


def node_scales(index: Index, node: Node, heat: float, settings: Settings) -> dict[str, float]:
    """Each is 1 for a passage that was never used, and is then left out."""
    learned = index.learned
    is_inferred = node.origin == "learned" and node.memory_type == CAUSAL
    if is_inferred and not (settings.use_learning and settings.use_causes):
        return {"causal": 0.0}
    if not settings.use_learning or not (heat or learned.tracks(node)):
        return {}
    held = learned.retention_of(node, index.now, settings)
    scales = {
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


def hop_factors(index: Index, synapse: Synapse, settings: Settings) -> dict[str, float]:
    """Their product is the synapse's strength."""
    total = synapse.total_weight
    if not synapse.learned_weight:
        return {"strength": total}
    if synapse.origin == "learned" and synapse.kind != HEBBIAN:
        return {synapse.kind: total}
    factors = {HEBBIAN: total}
    if synapse.weight:
        factors = {"strength": synapse.weight, HEBBIAN: total / synapse.weight}
    ends = synapse.source, synapse.target
    places = [held.position if (held := index.learned.retentions.get(i)) else None for i in ends]
    pull = 1 + settings.spring * springs.contraction(*ends, *places) if any(places) else 1.0
    # Like a gate, it is recorded as it acted: no strength is over 1.
    pull = min(pull, 1 / total)
    return factors if pull == 1 else {**factors, "spring": pull}
