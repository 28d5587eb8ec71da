"""What joins a memory's passages, and what joins too many or too few."""

from collections import defaultdict
from typing import Any

import polars as pl

from workbench.graph.records import Node
from workbench.index.entity_tables import entity_frame
from workbench.index.index import Index
from workbench.index.strengths import HUB_MENTIONS
from workbench.recall.routes import routes_from
from workbench.settings import Settings

_HUB_SHARE = 0.2
_SMALLEST_HUB = 10
_SOURCES_LISTED = 5
_TEXT, _COUNT = pl.String, pl.Int64


def entities(index: Index) -> pl.DataFrame:
    """Every entity, the most mentioned first."""
    return entity_frame(index).with_columns(share=pl.col("passages") / max(len(index.nodes), 1))


def hubs(index: Index, all_entities: pl.DataFrame) -> pl.DataFrame:
    """The entities and passages that are joined to so many passages that they single out none."""
    total = len(index.nodes)
    floor = min(max(_HUB_SHARE * total, _SMALLEST_HUB), HUB_MENTIONS)
    common = all_entities.filter(pl.col("passages") >= floor).select("id", "name", "passages")
    rows = [(node_id, name, "entity", count) for node_id, name, count in common.iter_rows()]
    for slot, node in index.nodes.items():
        if (count := _linked_count(index, slot)) >= floor:
            rows.append((node.id, node.label, "passage", count))
    schema = {"id": _TEXT, "name": _TEXT, "kind": _TEXT, "passages": _COUNT}
    frame = pl.DataFrame(rows, schema=schema, orient="row")
    shared = frame.with_columns(share=pl.col("passages") / max(total, 1))
    return shared.sort("passages", "name", "id", descending=[True, False, False])


def isolated(index: Index, settings: Settings) -> pl.DataFrame:
    """The passages that no hop leaves or reaches."""
    # Listing the routes of each member of a large group would take quadratic time.
    grouped = _grouped(index) if settings.use_hyperedges else set()
    joined = set(grouped)
    for slot in index.nodes.keys() - grouped:
        for route in routes_from(index, index.nodes[slot].id, settings):
            if len(route.targets) > 1 or slot not in route.targets:
                joined.add(slot)
                break
    alone = (index.nodes[slot] for slot in index.nodes.keys() - joined)
    rows = [
        (node.id, node.label, node.source, node.text)
        for node in alone
        if not _is_reached(index, node, settings)
    ]
    schema = dict.fromkeys(("id", "label", "source", "text"), _TEXT)
    return pl.DataFrame(rows, schema=schema, orient="row").sort("source", "label", "id")


def repeated_titles(index: Index) -> pl.DataFrame:
    """Titles that several documents or records have. The chunks of one document count once."""
    titled: dict[str, list[Node]] = defaultdict(list)
    for node in index.nodes.values():
        if node.title:
            titled[" ".join(node.title.casefold().split())].append(node)
    rows = []
    for nodes in titled.values():
        holders: dict[str, str] = {}
        for node in sorted(nodes, key=lambda node: (node.span or (0, 0), node.id)):
            holders.setdefault(node.document or node.id, node.source or node.id)
        if len(holders) > 1:
            title = min(node.label for node in nodes)
            sources = sorted(holders.values())[:_SOURCES_LISTED]
            rows.append((title, len(holders), len(nodes), sources))
    schema: dict[str, Any] = {
        "title": _TEXT,
        "documents": _COUNT,
        "passages": _COUNT,
        "sources": pl.List(_TEXT),
    }
    frame = pl.DataFrame(rows, schema=schema, orient="row")
    return frame.sort("documents", "title", descending=[True, False])


def _linked_count(index: Index, slot: int) -> int:
    """A link to a long document counts once, and not once for each of its chunks."""
    node_id = index.nodes[slot].id
    others = {index.slots[s.other_end(node_id)] for s in index.synapses.at(node_id)}
    others.update(source for sources, _ in index.documents.links_to(slot) for source in sources)
    return len(others - {slot}) + sum(map(others.isdisjoint, index.documents.links_from(slot)))


def _grouped(index: Index) -> set[int]:
    groups = [
        *index.documents.members.values(),
        *map(index.threads.members, index.threads.names()),
        *([index.slots[m] for m in edge.members] for edge in index.hyperedges.all() if edge.weight),
    ]
    return {slot for members in groups if len(members) > 1 for slot in members}


def _is_reached(index: Index, node: Node, settings: Settings) -> bool:
    """Only a synapse can lead one way."""
    return settings.use_synapses and any(
        synapse.total_weight > 0 and synapse.conducts_from(synapse.other_end(node.id))
        for synapse in index.synapses.at(node.id)
    )
