"""The whole graph: as records and frames, and as communities."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from operator import attrgetter

import numpy as np
import polars as pl

from workbench.graph import ids
from workbench.graph.records import Hyperedge, Node, Synapse
from workbench.index import weights
from workbench.index.dialogue import thread_of
from workbench.index.entities import Entity
from workbench.index.index import IN_DOCUMENT, IN_RECORD, IN_THREAD, Index
from workbench.index.own_names import BUILT_IN
from workbench.index.synapses import Ints
from workbench.index.weights import TURNS, aboutness, link, specificity
from workbench.settings import Settings
from workbench.text.names import TITLE_SEPARATOR
from workbench.text.words import key_of

_NAMES = pl.List(pl.String)
_ENTITY = {
    "id": pl.String,
    "name": pl.String,
    "types": _NAMES,
    "passages": pl.Int64,
    "about": pl.Int64,
    "aliases": _NAMES,
}

# A name that more passages share says little about which of them belong together.
_MOST_MENTIONS = 60
_NODES_KEPT = 10_000

Edge = tuple[str, str, float]


# The whole graph as records: those that are stored, and those that follow from the passages.
# They are made one at a time, so read them while the index is held.


def all_nodes(index: Index, *, by_arrival: bool = False) -> Iterator[Node]:
    """The stored ones, by id or in the order that a dialogue has; then the entities."""
    yield from stored_nodes(index, by_arrival=by_arrival)
    yield from (index.node(ids.entity_id(entity.key)) for entity, _ in _entities(index))


def stored_nodes(index: Index, *, by_arrival: bool = False) -> Iterator[Node]:
    for slots in _visit(index, by_arrival=by_arrival):
        yield from map(index.nodes.__getitem__, slots)


def all_synapses(index: Index) -> Iterator[Synapse]:
    """By source, target and id."""
    for slots in _visit(index):
        for slot, stored in zip(slots, weights.synapses_from(index, slots), strict=True):
            yield from sorted((*stored, *_made_by(index, slot)), key=attrgetter("target", "id"))


def _visit(index: Index, *, by_arrival: bool = False) -> Iterator[list[int]]:
    """The slots, in batches. The index would otherwise keep each `Node` made on the way."""
    slots = index.nodes.slots.in_order()
    slots = slots[~index.times.are_versions(slots)]
    if by_arrival:
        slots = slots[index.nodes.keys_by_slot[slots].argsort()]
    for start in range(0, len(slots), _NODES_KEPT):
        if start:
            index.nodes.release()
        yield slots[start : start + _NODES_KEPT].tolist()


def _entities(index: Index) -> Iterator[tuple[Entity, int]]:
    """With how many passages name each. What a node said before an update does not count."""
    for entity in index.entities.all():
        count = len(_mentions(index, entity) if index.times.version_count else entity.mentions)
        if count or not entity.mentions:
            yield entity, count


def _mentions(index: Index, entity: Entity) -> list[int]:
    slots = np.fromiter(entity.mentions, np.int32)
    return list(slots[~index.times.are_versions(slots)].tolist())


def all_hyperedges(index: Index) -> list[Hyperedge]:
    wholes = [whole for name in index.documents.members for whole in _document(index, name)]
    for name in index.threads.names():
        wholes += _whole("thread", name, name, index.threads.members(name))
    found = [replace(edge, members=index.ids_of(members)) for edge, members in wholes]
    found += weights.hyperedges(index, index.hyperedges.all())
    found += filter(None, (_row_hyperedge(index, s) for slots in _visit(index) for s in slots))
    return sorted(found, key=lambda hyperedge: (hyperedge.label, hyperedge.id))


def synapses_at(index: Index, node_id: str, settings: Settings | None = None) -> list[Synapse]:
    """Every synapse with an end at this node, in an order that slots do not affect."""
    stored = weights.synapses_at(index, node_id, settings) if node_id in index.slots else []
    return sorted((*stored, *derived_at(index, node_id)), key=lambda synapse: synapse.id)


def derived_at(index: Index, node_id: str, least_mentions: int = 1) -> list[Synapse]:
    """The synapses, either way, that links, the order of turns and names give a node."""
    if entity := index.entity(node_id):
        return [_mention(index, slot, entity) for slot in _mentions(index, entity)]
    slot = index.slots[node_id]
    linkers = {s for sources, _ in index.documents.links_to(slot) for s in sources}
    found = [s for other in linkers for s in _links(index, other) if s.target == node_id]
    if (previous := index.threads.neighbour(slot, -1)) is not None:
        found += _next_turn(index, previous)
    named = (e for e in index.entities.of(slot) if len(e.mentions) >= least_mentions)
    found += (_mention(index, slot, entity) for entity in named)
    return sorted((*between_passages(index, slot), *found), key=lambda synapse: synapse.id)


def hyperedges_at(index: Index, node_id: str) -> list[Hyperedge]:
    if (slot := index.slots.get(node_id)) is not None:
        groups = groups_at(index, slot, int(index.nodes.marks[slot]))
        listed = [_listed(index, edge, members) for edge, members in groups]
        return [*listed, *filter(None, [_row_hyperedge(index, slot)])]
    entity = index.entity(node_id)
    rows = filter(
        None, (_row_hyperedge(index, slot) for slot in (entity.mentions if entity else ()))
    )
    return sorted((row for row in rows if node_id in row.members), key=lambda row: row.id)


def groups_at(index: Index, slot: int, marks: int) -> Iterator[tuple[Hyperedge, Ints]]:
    """A stored node's hyperedges with their members' slots; but for its row's, which has entities.

    That of a document or thread lists no `members`, as sorting their ids would follow each write.
    """
    if marks & IN_RECORD:
        for edge in weights.hyperedges(index, index.hyperedges.at(index.nodes.ids[slot])):
            yield edge, index.once(edge.id, partial(_slots_of, index, edge.members))
    if marks & IN_DOCUMENT and (name := index.nodes[slot].document):
        yield from index.once((_document, name), partial(_document, index, name))
    if marks & IN_THREAD:
        first = index.threads.first(slot)
        yield from index.once((_thread, first), partial(_thread, index, first))


def _slots_of(index: Index, node_ids: Iterable[str]) -> Ints:
    return np.array([index.slots[node_id] for node_id in node_ids], np.int32)


def _document(index: Index, name: str) -> list[tuple[Hyperedge, Ints]]:
    members = np.fromiter(index.documents.members[name], np.int32)
    title = index.nodes[members[index.nodes.ranks[members].argmin()]].title or "untitled"
    return _whole("document", name, title.split(TITLE_SEPARATOR)[0], members)


def _thread(index: Index, turn: int) -> list[tuple[Hyperedge, Ints]]:
    name = thread_of(index.nodes[turn]) or ""
    return _whole("thread", name, name, index.threads.members(name))


def _whole(kind: str, name: str, label: str, members: Ints) -> list[tuple[Hyperedge, Ints]]:
    return [(_derived_hyperedge(kind, name, label, ()), members)] if len(members) > 1 else []


def _listed(index: Index, edge: Hyperedge, members: Ints) -> Hyperedge:
    if edge.members:
        return edge
    return index.once((_listed, edge.id), lambda: replace(edge, members=index.ids_of(members)))


def _row_hyperedge(index: Index, slot: int) -> Hyperedge | None:
    if not index.nodes.marks[slot] & IN_DOCUMENT:
        return None
    node = index.nodes[slot]
    cells = [name.text for name in node.names if name.role == "cell"]
    if not cells:
        return None
    entities = filter(
        None, (index.entities.get(key_of(name)) for name in (*cells, node.title or ""))
    )
    members = {
        node.id,
        *(ids.entity_id(entity.key) for entity in entities if slot in entity.mentions),
    }
    if len(members) < 2:
        return None
    return _derived_hyperedge("row", node.id, node.label, tuple(sorted(members)))


def _derived_hyperedge(kind: str, identity: str, label: str, members: tuple[str, ...]) -> Hyperedge:
    hyperedge_id = ids.generated(kind, identity)
    return Hyperedge(id=hyperedge_id, kind=kind, label=label, members=members, origin="document")


def _made_by(index: Index, slot: int) -> Iterator[Synapse]:
    yield from (_mention(index, slot, entity) for entity in index.entities.of(slot))
    yield from between_passages(index, slot)


def between_passages(index: Index, slot: int) -> list[Synapse]:
    """The passage's links to documents, and to the turn after it."""
    return [*_links(index, slot), *_next_turn(index, slot)]


def _mention(index: Index, slot: int, entity: Entity) -> Synapse:
    ends = index.nodes.ids[slot], ids.entity_id(entity.key)
    if slot in entity.about:
        return _derived_synapse("about", *ends, aboutness(entity))
    return _derived_synapse("mentions", *ends, specificity(entity))


def _links(index: Index, slot: int) -> Iterable[Synapse]:
    weights: dict[str, float] = {}
    for targets in index.documents.links_from(slot):
        for target in index.ids_of(targets - {slot}):
            weights[target] = max(weights.get(target, 0), link(len(targets)))
    return [_derived_synapse("links_to", index.nodes.ids[slot], *item) for item in weights.items()]


def _next_turn(index: Index, slot: int) -> list[Synapse]:
    following = index.threads.neighbour(slot, 1)
    if following is None:
        return []
    ends = index.nodes.ids[slot], index.nodes.ids[following]
    return [_derived_synapse("next_turn", *ends, TURNS[1])]


def _derived_synapse(kind: str, source: str, target: str, weight: float) -> Synapse:
    return Synapse(
        # Not hashed: a spread under the classic rule makes thousands of these.
        id=f"{ids.PREFIX}{kind}:{source}→{target}",
        kind=kind,
        source=source,
        target=target,
        weight=weight,
        origin="document",
    )


# The entities and their rules as frames.


def entity_frame(index: Index) -> pl.DataFrame:
    rows = [
        (
            ids.entity_id(entity.key),
            entity.label,
            index.entities.types_of(entity),
            count,
            len(entity.about),
            [alias.label for alias in entity.aliases],
        )
        for entity, count in _entities(index)
    ]
    frame = pl.DataFrame(rows, schema=_ENTITY, orient="row")  # type: ignore[arg-type]
    return frame.sort("passages", "id", descending=[True, False])


def rule_frame(index: Index) -> pl.DataFrame:
    rules = index.entities.rules
    rows = [("built-in", name, text) for name, text in BUILT_IN.items() if name in rules.built_in]
    rows += [(rule.kind, rule.name, rule.value) for rule in rules.records]
    return pl.DataFrame(rows, schema=["kind", "name", "value"], orient="row")


# Communities of the graph, for an overview.


@dataclass(frozen=True)
class Communities:
    """`groups` are largest first, and list their best-connected members first."""

    groups: list[list[str]]
    ties: dict[tuple[int, int], float]
    edges: list[Edge]
    isolated: list[str]


def find_communities(index: Index, seed: int) -> Communities:
    import igraph

    edges = sorted(conducting_edges(index, _MOST_MENTIONS))
    graph = igraph.Graph.TupleList(edges, weights=True)
    names: list[str] = graph.vs["name"] if edges else []
    isolated = sorted(set(index.nodes.ids[list(index.passages())]) - set(names))
    if not edges:
        return Communities([], {}, [], isolated)
    igraph.set_random_number_generator(random.Random(seed))
    try:
        clusters = graph.community_multilevel(weights="weight")
    finally:
        igraph.set_random_number_generator(random)
    weight_of = dict(zip(names, graph.strength(weights="weight"), strict=True))
    groups = [
        sorted((names[v] for v in cluster), key=lambda name: (-weight_of[name], name))
        for cluster in clusters
    ]
    groups.sort(key=lambda group: (-sum(name in index.slots for name in group), group[0]))
    group_of = {name: number for number, group in enumerate(groups) for name in group}
    ties: defaultdict[tuple[int, int], float] = defaultdict(float)
    for a, b, weight in edges:
        if group_of[a] != group_of[b]:
            ties[min(group_of[a], group_of[b]), max(group_of[a], group_of[b])] += weight
    return Communities(groups, dict(ties), edges, isolated)


def conducting_edges(index: Index, most_mentions: int = weights.HUB_MENTIONS) -> list[Edge]:
    """The graph as weighted pairs, without names that lead nowhere or everywhere."""
    edges = [
        (s.source, s.target, s.total_weight) for s in weights.all_synapses(index) if s.total_weight
    ]
    for slot in index.nodes:
        edges += [(s.source, s.target, s.weight) for s in between_passages(index, slot)]
    for entity, count in _entities(index):
        if 1 < count <= most_mentions:
            entity_id, weight = ids.entity_id(entity.key), weights.specificity(entity)
            edges += [
                (index.nodes[slot].id, entity_id, weight) for slot in _mentions(index, entity)
            ]
    for hyperedge in all_hyperedges(index):
        first, *others = hyperedge.members
        edges += [(first, other, hyperedge.strength) for other in others if hyperedge.weight]
    return edges
