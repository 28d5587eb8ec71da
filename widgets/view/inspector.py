"""The inspector: what it says of the selected node, what its search finds, and what it writes."""

import heapq
import math
from collections.abc import Callable, Mapping
from typing import Any

from workbench.engine import index_of
from workbench.errors import InvalidInputError
from workbench.graph import ids
from workbench.graph.records import SUPERSEDES, Node
from workbench.index.index import Index
from workbench.index.nodes import distinct
from workbench.index.times import seconds
from workbench.memory import Memory
from workbench.recall.explanation import Explanation
from workbench.recall.matching import Match
from workbench.recall.trace import Trace, snapshot_of
from workbench.recall.validity import Then, successors
from workbench.settings import Settings
from workbench.text.words import key_of
from workbench.widgets.view import overview, picture
from workbench.widgets.view.state import State, current_id, earlier_ids
from workbench.widgets.view.timeline import ShownTime

_HITS = 8
_MEMBERS_LISTED = 16

_KEPT_BY_A_CORRECTION = (
    "kind",
    "memory_type",
    "importance",
    "at",
    "valid_until",
    "speaker",
    "thread",
    "metadata",
)


def explain(trace: Trace, node_id: str) -> Explanation:
    """`why` for what is in the context or conducted to it, and `why_not` for the rest."""
    is_in = node_id in snapshot_of(trace).ids or node_id in snapshot_of(trace).conduits
    return trace.why(node_id) if is_in else trace.why_not(node_id)


def detail_of(state: State, node_id: str, why: Explanation | None) -> dict[str, Any]:
    maker, trace = state.maker, state.trace
    with index_of(maker.memory) as index:
        number = overview.community_number(node_id)
        if number is not None:
            return _community(index, node_id, maker.communities(index).groups[number])
        node = index.node(node_id)
        is_stored = node_id in index.slots
        settings = trace.settings if trace else maker.memory.settings
        time = ShownTime(index, trace, state.as_of)
        facts = picture.facts_of(index, node, settings, time) if is_stored else []
        timeline = time.timeline(node_id) if is_stored else []
        is_archived = index.learned.is_archived(node_id)
    detail: dict[str, Any] = {
        **{
            name: getattr(node, name) for name in ("id", "label", "kind", "title", "source", "text")
        },
        "facts": facts,
        "timeline": timeline,
        "isStored": is_stored,
        "isVersion": bool(node.version_of),
        "isArchived": is_archived,
        "file": node.file,
        "earlierIds": earlier_ids(maker.memory, node_id),
        "ingested": bool(node.file) or node.origin == "document",
        "editable": is_stored and not (node.version_of or maker.memory.read_only),
    }
    if trace and why:
        is_missing = is_stored and node_id not in snapshot_of(trace).ids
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
        for node in index.passages().values()
        if wanted in (node.title or "").casefold() or wanted == node.id.casefold()
        if not node.version_of
    )
    found = [node_id for _, node_id in heapq.nsmallest(_HITS, named)]
    if entity := index.entities.get(key_of(text)):
        found.append(ids.entity_id(entity.key))
    match = Match(index, text, None, Settings())
    slots = distinct(match.candidates(_HITS))
    slots = slots[~index.times.are_versions(slots)]
    best = index.nodes.strongest(slots, match.relevance(match.parts(slots)), _HITS)
    found += index.nodes.ids[slots[best]].tolist()
    return _named(index, list(dict.fromkeys(found))[:_HITS])


def _named(index: Index, node_ids: list[str]) -> list[dict[str, str]]:
    nodes = map(index.node, node_ids)
    return [{"id": node.id, "label": node.label, "kind": node.kind} for node in nodes]


# What the inspector's controls write. None of them replaces text that its user has not seen.


def require_unchanged(seen: Mapping[str, str] | None, stored: Mapping[str, Any]) -> None:
    """`seen` is what the edited fields held when the typing began."""
    if any((stored.get(name) or "") != value for name, value in (seen or {}).items()):
        raise InvalidInputError("Not saved, since it was changed elsewhere while you typed.")


def require_current(memory: Memory, id: str | None) -> None:
    if id and current_id(memory, id) not in (id, None):
        raise InvalidInputError(
            "Not done, since this passage has been edited in its file. It now shows as it is there."
        )


def update(
    memory: Memory,
    id: str,
    title: str | None = None,
    text: str | None = None,
    seen: Mapping[str, str] | None = None,
) -> None:
    node = memory.get(id)
    require_unchanged(seen, {"title": node.title, "text": node.text})
    _require_words(node, title, text)
    if (title, text) != (None, None):
        memory.update(id, title=title, text=text)


def correct(memory: Memory, id: str, title: str | None = None, text: str | None = None) -> str:
    """Store the edit as the user's own note, which no ingest touches, and return its id.

    It says what was true all along, so it takes over the passage's dates and its later successors.
    """
    node = memory.get(id)
    if node.version_of:
        raise InvalidInputError("An earlier version cannot be corrected.")
    if (title, text) == (None, None):
        raise InvalidInputError("Change the text first; then it can be saved as a correction.")
    _require_words(node, title, text)
    with index_of(memory) as index:
        moment = seconds(node.at, -math.inf)
        earlier = successors(index, id, Then(moment, moment))
        links = (s for s in index.synapses.special.at(id) if s.kind == SUPERSEDES)
        later = [s for s in links if s.source not in (id, *earlier) and not s.valid_until]
    note = memory.add(
        node.text if text is None else text,
        # By its text alone, a return to an earlier correction would supersede itself.
        id=ids.generated("note", id, earlier, title, text),
        title=node.title if title is None else title,
        supersedes=[id, *earlier],
        # A filter that finds the passage must find its correction.
        **{name: getattr(node, name) for name in _KEPT_BY_A_CORRECTION},
    )
    for link in later:
        memory.supersede(note, link.source, at=link.at)
    return note


def _require_words(node: Node, title: str | None, text: str | None) -> None:
    """A node that never had a text, such as the end of an edge, needs only its title."""
    words = node.text if text is None else text
    name = node.title if title is None else title
    if not words.strip() and (node.text.strip() or not (name or "").strip()):
        raise InvalidInputError("Not saved, since it would be empty. To erase it, press Forget.")


# Each takes the memory and the page's arguments.
COMMANDS: dict[str, Callable[..., object]] = {
    "update": update,
    "correct": correct,
    "archive": lambda memory, id: memory.archive(id),
    "restore": lambda memory, id: memory.restore(id),
    "forget": lambda memory, id: memory.forget(id),
    "link": lambda memory, a, b: memory.link(a, b),
    "group": lambda memory, ids, label: memory.group(ids, label=label),
}
