"""What the view says about the selected node, and what its search finds."""

import heapq
from typing import Any

from workbench.engine import index_of
from workbench.graph import ids
from workbench.index.index import Index
from workbench.index.nodes import distinct
from workbench.recall.explanation import Explanation
from workbench.recall.matching import Match
from workbench.recall.trace import Trace
from workbench.settings import Settings
from workbench.text.words import key_of
from workbench.widgets import learning, overview
from workbench.widgets.freshness import earlier_ids
from workbench.widgets.scene import SceneMaker

_HITS = 8
_MEMBERS_LISTED = 16


def explain(trace: Trace, node_id: str) -> Explanation:
    """`why` for what is in the context or conducted to it, and `why_not` for the rest."""
    is_in = node_id in trace.outcome.ids or node_id in trace.outcome.conduits
    return trace.why(node_id) if is_in else trace.why_not(node_id)


def detail_of(
    maker: SceneMaker, trace: Trace | None, node_id: str, why: Explanation | None
) -> dict[str, Any]:
    with index_of(maker.memory) as index:
        number = overview.community_number(node_id)
        if number is not None:
            return _community(index, node_id, maker.communities(index).groups[number])
        node = index.node(node_id)
        is_stored = node_id in index.slots
        settings = trace.settings if trace else maker.memory.settings
        facts = learning.facts_of(index, node, settings) if is_stored else []
        is_archived = index.learned.is_archived(node_id)
    detail: dict[str, Any] = {
        **{
            name: getattr(node, name) for name in ("id", "label", "kind", "title", "source", "text")
        },
        "facts": facts,
        "isStored": is_stored,
        "isArchived": is_archived,
        "file": node.file,
        "earlierIds": earlier_ids(maker.memory, node_id),
        "ingested": bool(node.file) or node.origin == "document",
        "editable": is_stored and not maker.memory.read_only,
    }
    if trace and why:
        is_missing = is_stored and node_id not in trace.outcome.ids
        detail |= {
            "heading": "Why not" if is_missing else "Why",
            "reason": why.reason,
            "path": why.path,
            "factors": [[name, value] for name, value in why.factors.items()],
        }
        if is_missing:
            detail["remedy"] = trace.nearest_setting(node_id)
    return detail


def _community(index: Index, mark_id: str, members: list[str]) -> dict[str, Any]:
    count = sum(member in index.slots for member in members)
    return {
        "id": mark_id,
        "label": overview.community_label(index, members),
        "kind": "community",
        "text": f"{count:,} passages. Its best-connected nodes:",
        "members": _named(index, members[:_MEMBERS_LISTED]),
    }


def search(index: Index, text: str) -> list[dict[str, str]]:
    """From the whole memory: titles and ids that hold the text, then passages with its words."""
    wanted = text.strip().casefold()
    if not wanted:
        return []
    named = (
        (len(node.title or node.id), node.id)
        for node in index.nodes.values()
        if wanted in (node.title or "").casefold() or wanted == node.id.casefold()
    )
    found = [node_id for _, node_id in heapq.nsmallest(_HITS, named)]
    if entity := index.entities.get(key_of(text)):
        found.append(ids.entity_id(entity.key))
    match = Match(index, text, None, Settings())
    slots = distinct(match.candidates(_HITS))
    best = index.nodes.strongest(slots, match.relevance(match.parts(slots)), _HITS)
    found += index.nodes.ids[slots[best]].tolist()
    return _named(index, list(dict.fromkeys(found))[:_HITS])


def _named(index: Index, node_ids: list[str]) -> list[dict[str, str]]:
    nodes = map(index.node, node_ids)
    return [{"id": node.id, "label": node.label, "kind": node.kind} for node in nodes]
