"""What was learned, as frames and counts."""

from typing import Any

import numpy as np
import polars as pl

from workbench.dynamics import heat, retention
from workbench.dynamics.bonds import TIMESCALES, is_spent, share_left, stiffness, traces_at
from workbench.dynamics.retention import is_memory, traits_of
from workbench.graph.learned import CAUSAL, Bond
from workbench.graph.records import Node
from workbench.index import weights
from workbench.index.bm25 import Slots
from workbench.index.index import MEMORY, USED, Index
from workbench.settings import Settings

_MEASURES = ("activation", "working", "core", "retrievability", "strength", "reward", "heat")
_RETENTION: dict[str, Any] = {
    **dict.fromkeys(("id", "label", "memory_type", "layer"), pl.String),
    "importance": pl.Float64,
    "pinned": pl.Boolean,
    "uses": pl.Int64,
    **dict.fromkeys(_MEASURES, pl.Float64),
}
BOND: dict[str, Any] = {
    **dict.fromkeys(("stiffness", *TIMESCALES), pl.Float64),
    "coactivations": pl.Int64,
    "is_link": pl.Boolean,
}


def retention_frame(index: Index, settings: Settings) -> pl.DataFrame:
    return _retentions(index, np.append(*_used_and_unused(index)), settings).sort("id")


def _used_and_unused(index: Index) -> tuple[Slots, Slots]:
    """The nodes that have a retention or heat of their own, and the other memories."""
    learned, marks = index.learned, index.nodes.marks
    marked = index.nodes.ids[(marks & USED).nonzero()[0]].tolist()
    own = {*filter(learned.retentions.__contains__, marked)}
    own.update(filter(index.slots.__contains__, heat.heat_at(learned.attention, index.now)))
    used = np.array([index.slots[node_id] for node_id in sorted(own)], np.intp)
    return used, np.setdiff1d((marks & MEMORY).nonzero()[0], used, assume_unique=True)


def _retentions(index: Index, slots: Slots, settings: Settings) -> pl.DataFrame:
    warm = heat.heat_at(index.learned.attention, index.now)
    nodes = map(index.nodes.__getitem__, slots.tolist())
    rows = [_retention_row(index, node, settings, warm.get(node.id, 0.0)) for node in nodes]
    return pl.DataFrame(rows, schema=_RETENTION, orient="row")


def _retention_row(index: Index, node: Node, settings: Settings, warmth: float) -> tuple[Any, ...]:
    held = index.learned.retention_of(node, index.now, settings)
    is_running = index.learned.attention.started and held.uses
    return (
        *(node.id, node.label, node.memory_type or ("factual" if is_memory(node) else None)),
        *(held.layer, traits_of(node).importance if is_memory(node) else None, held.pinned),
        len(held.uses) + held.older_uses,
        retention.activation(held, index.now, settings.recency_exponent) if is_running else None,
        *(held.working, held.core, retention.retrievability(held, node, settings)),
        *(retention.strength(held, node, settings), held.reward, warmth),
    )


def bond_row(index: Index, bond: Bond) -> tuple[Any, ...]:
    traces = traces_at(bond, index.now).values()
    return stiffness(bond, index.now), *traces, bond.coactivations, bond.is_link


def neighbour_frame(index: Index, node_id: str) -> pl.DataFrame:
    bonds = {b.other_end(node_id): b for b in index.learned.bonds.at(index.node(node_id).id)}
    rows = [(i, index.node(i).label, *bond_row(index, bond)) for i, bond in bonds.items()]
    frame = pl.DataFrame(rows, schema={"id": pl.String, "label": pl.String, **BOND}, orient="row")
    linked = frame.filter(pl.col("is_link") & (pl.col("stiffness") > 0)).drop("is_link")
    return linked.sort("stiffness", "id", descending=[True, False])


def stats(index: Index, settings: Settings) -> dict[str, Any]:
    learned, (used, unused) = index.learned, _used_and_unused(index)
    samples, sizes = learned.cohorts(unused)
    frame = _retentions(index, np.append(used, samples), settings)
    frame = frame.with_columns(count=np.append(np.ones_like(used), sizes))
    memories = frame.drop_nulls("memory_type")

    def by(column: str, rows: pl.DataFrame, *means: str) -> dict[str, dict[str, float]]:
        count = pl.col("count")
        weighted = ((pl.col(name) * count).sum() / count.sum() for name in means)
        groups = rows.group_by(column).agg(count.sum(), *weighted)
        return {row.pop(column): row for row in groups.sort(column).to_dicts()}

    live = [bond for bond in learned.bonds.all() if stiffness(bond, index.now)]
    groups = weights.hyperedges(index, index.hyperedges.all())
    return {
        "nodes": index.passage_count,
        "memories": int(memories["count"].sum()),
        "pinned": int(frame["pinned"].sum()),
        "turns": learned.attention.turns,
        "phase": learned.attention.phase,
        "heat": float(frame["heat"].sum()),
        "learned_links": sum(bond.is_link for bond in live),
        "counted_pairs": sum(
            not bond.is_link and not is_spent(bond, index.now) for bond in learned.bonds.all()
        ),
        "learned_groups": sum(edge.origin == "learned" for edge in groups),
        "causes": sum(
            s.origin == "learned" and s.kind == CAUSAL and share_left(s, index.now) > 0
            for s in index.synapses.special.all()
        ),
        "by_type": by("memory_type", memories, "strength", "importance"),
        "by_layer": by("layer", frame, "working", "core"),
    }
