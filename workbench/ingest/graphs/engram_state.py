"""Engram's traces and Hebbian links as our own, so that they go on counting here."""

from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, get_args

from workbench.dynamics import retention
from workbench.graph.learned import HEBBIAN, Bond, Layer, Retention
from workbench.graph.records import Node, Synapse
from workbench.ingest.batch import Batch
from workbench.ingest.graphs.values import number_of

# Stands where Engram gives no time. The import sets the time of every trace to its own.
_UNKNOWN = datetime(1970, 1, 1, tzinfo=UTC)


def as_learned(batch: Batch) -> Batch:
    links = [s for s in batch.synapses if s.kind == HEBBIAN and s.origin == "learned"]
    return replace(
        batch,
        synapses=[s for s in batch.synapses if s.kind != HEBBIAN or s.origin != "learned"],
        bonds=list(map(_bond, links)),
        retentions=list(filter(None, map(_retention, batch.nodes))),
    )


def _bond(link: Synapse) -> Bond:
    """Its counts of order stay in the metadata: they tell only which memory was made first."""
    return replace(
        Bond.between(link.source, link.target, _UNKNOWN),
        month=link.learned_weight,
        is_link=link.learned_weight > 0,
        coactivations=max(0, link.metadata["coactivation_count"]),
        metadata=link.metadata,
    )


def _retention(node: Node) -> Retention | None:
    state = node.metadata.get("engram", {})
    times = [datetime.fromisoformat(time) for time in state.get("accesses", ())]
    times = times or [node.at or _UNKNOWN]
    if not state:
        return None
    held = Retention(
        id=node.id, origin="learned", as_of=_UNKNOWN, since=times[0], refreshed=times[0]
    )
    for time in times:
        held = retention.used(held, time)
    working, core = (
        min(10.0, max(0.0, number_of(state.get(name)) or 0.0))
        for name in ("working_strength", "core_strength")
    )
    layer: Any = state.get("layer") if state.get("layer") in get_args(Layer) else "working"
    slept = (
        datetime.fromisoformat(state["last_consolidated"]) if "last_consolidated" in state else None
    )
    pinned = state.get("pinned", False)
    return replace(
        held, working=working, core=core, peak=core, layer=layer, slept=slept, pinned=pinned
    )
