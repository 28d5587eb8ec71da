"""Where one hop can lead: the index as a sparse graph over whole numbers."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import accumulate
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from workbench.graph.records import SUPERSEDES, Synapse, share_in
from workbench.index import weights, whole_graph
from workbench.index.bm25 import Floats, Slots
from workbench.index.entities import Entity
from workbench.index.index import IN_DOCUMENT, IN_RECORD, IN_THREAD, Index
from workbench.index.mention_table import Mentions
from workbench.index.nodes import Objects
from workbench.index.synapses import Ints
from workbench.recall.results import NO_FACTORS, Via, via_hyperedge, via_synapse
from workbench.recall.validity import Then, successors
from workbench.settings import Settings

# In one hop, the strongest senders alone cross a group, until they have made this many offers.
# A group conducts less the larger it is, and all its members sending to all would be quadratic.
_MOST_OFFERS = 50_000
# Beside the index's own marks: the node may share a name with another, or is one.
_NAMING, _ENTITY = 1 << 8, 1 << 9

# A route that several senders may take: its targets, strength and via, and perhaps factors.
_Group = tuple[Collection[int] | Ints, float, Via, *tuple[Any, ...]]


class Route(NamedTuple):
    """Ways that conduct alike. `sender` is a place among the hop's senders, or one for each target.

    `factors` break a strength down. Stored synapses have their `rows`.
    """

    sender: int | Ints
    targets: Ints
    strength: float | Floats
    via: Via
    factors: Mapping[str, float] = NO_FACTORS
    rows: Ints | None = None


class Ways:
    """The routes of a hop, end to end: a sparse matrix. A way of strength 0 is shut.

    What a way has `crossed` is the row of a stored synapse, or else `~n` for route `n`.
    """

    def __init__(self, routes: Iterable[Route]) -> None:
        self.routes = routes = list(routes)
        self._sizes = [len(route.targets) for route in routes]
        if len(routes) == 1 and routes[0].rows is not None:  # The largest hops need no copy.
            self.senders, self.targets, self.strengths, _, _, self.crossed = cast(Any, routes[0])
            return
        # A route of several senders is filled in below.
        alike: list[Any] = [r if isinstance(r.sender, int) else (0, None, 0.0) for r in routes]
        self.senders = self.each([route[0] for route in alike], np.int32)
        self.targets = np.concatenate([np.zeros(0, np.int32), *(route.targets for route in routes)])
        self.strengths = self.each([route[2] for route in alike])
        self.crossed = self.each(~np.arange(len(routes)), np.int32)
        for route, end in zip(routes, accumulate(self._sizes), strict=True):
            if not isinstance(route.sender, int):
                ways = slice(end - len(route.targets), end)
                self.senders[ways], self.strengths[ways] = route.sender, route.strength
                self.crossed[ways] = self.crossed[ways] if route.rows is None else route.rows

    def each(self, values: ArrayLike, dtype: type = np.float64) -> NDArray[Any]:
        """A value for each way, from one for each route."""
        return np.asarray(values, dtype).repeat(self._sizes)


class Graph:
    """A stored node's number is its slot. An entity gets one beyond the slots, when it is met."""

    def __init__(
        self,
        index: Index,
        settings: Settings,
        rule: str = "guided",
        then: Then | None = None,
        stand_ins: Mapping[int, int] | None = None,
    ) -> None:
        self.index, self.settings, self.rule, self.size = index, settings, rule, index.slot_count
        self.then = then or Then.at(index.now)
        # What a node said then has that node's links.
        self._versions = stand_ins or {}
        self._currents = {version: slot for slot, version in self._versions.items()}
        self._entities: dict[str, int] = {}
        self._narrowed: dict[str, Entity] = {}

    def entities_of(self, slot: int) -> Iterable[Entity]:
        """Those that it may share with another passage, as the settings narrow them."""
        entities, settings, known = self.index.entities, self.settings, self._narrowed
        found = entities.shared_by(slot)
        if settings.use_openings and settings.use_lower_case_names:
            return found
        known |= {e.key: entities.narrowed(e, settings) for e in found if e.key not in known}
        return [known[entity.key] for entity in found]

    def numbers(self, node_ids: Iterable[str]) -> Ints:
        slots, first, met = self.index.slots, self.index.slot_count, self._entities
        found = [slots[i] if i in slots else met.setdefault(i, first + len(met)) for i in node_ids]
        self.size = first + len(met)
        return np.array(found, np.int32)

    def ids(self, nodes: Ints) -> Objects:
        first, found = self.index.slot_count, self.index.nodes.ids.take(nodes, mode="clip")
        if self._entities and (is_entity := nodes >= first).any():
            found[is_entity] = np.array([*self._entities], object)[nodes[is_entity] - first]
        return found

    def strongest(self, nodes: Ints, energies: Floats, count: int | None = None) -> Slots:
        """The places of the highest energies above 0, best first. Ties break by id."""
        if not self._entities or nodes.max(initial=0) < self.index.slot_count:
            return self.index.nodes.strongest(nodes, energies, count)
        order = np.lexsort((self.ids(nodes), -energies))
        return order[energies[order] > 0][:count]

    def as_then(self, nodes: Ints) -> Ints:
        return _replaced(nodes, self._versions) if self._versions else nodes

    def as_now(self, nodes: Ints) -> Ints:
        return _replaced(nodes, self._currents) if self._currents else nodes

    def marks(self, nodes: Ints) -> NDArray[np.int64]:
        """0 for a node that has plain synapses alone, and so needs no look at it."""
        slots = np.minimum(nodes, self.index.slot_count - 1, dtype=np.intp)
        marks = self.index.nodes.marks[slots] & (IN_DOCUMENT | IN_THREAD | IN_RECORD)
        marks = marks | self.index.entities.may_link(slots) * _NAMING
        return np.where(nodes > slots, _ENTITY, marks)


def _replaced(nodes: Ints, others: Mapping[int, int]) -> Ints:
    return np.array([others.get(n, n) for n in nodes.tolist()], np.int32)


def routes_from(
    graph: Graph, senders: Ints, least: Floats | None = None, most_offers: float = _MOST_OFFERS
) -> list[Route]:
    """Under the guided rule, where a name is crossed within a hop. `senders` come strongest first.

    Of two equal offers from one sender the first counts, so their order does not depend on slots.
    """
    marks, offers = graph.marks(senders), dict[tuple[int, float], int]()
    found = list(along_synapses(graph, senders, least))
    marked = marks.nonzero()[0]
    if len(marked) and graph.settings.use_dialogue:
        found += _along_turns(graph.index, senders, (marks & IN_THREAD).nonzero()[0])
    for place, node, mark in np.array([marked, senders[marked], marks[marked]]).T.tolist():
        for group, strength, via, *factors in _groups(graph, node, mark):
            if (
                strength > 0
                and (made := offers.get(key := (id(group), strength), 0)) <= most_offers
            ):
                targets: Any = group.targets if type(group) is Mentions else _as_array(group)
                offers[key] = made + len(targets)
                found.append(Route(place, graph.as_then(targets), strength, via, *factors))
    return found


def _as_array(slots: Collection[int] | Ints) -> Ints:
    return np.asarray(list(slots) if isinstance(slots, set) else slots, np.int32)


def along_synapses(graph: Graph, senders: Ints, least: Floats | None = None) -> Iterator[Route]:
    """Plain ones come from the adjacency, from a sender's `least` strength up if it has no bond."""
    index, settings, is_directed = graph.index, graph.settings, graph.rule != "classic"
    if not (settings.use_synapses and (index.synapses or index.learned.bonds)):
        return
    marks = graph.marks(senders := graph.as_now(senders))
    least = None if least is None else np.where(marks & IN_RECORD, 0.0, least)
    fan = index.synapses.fan(senders, least, is_directed=is_directed)
    if len(fan.rows):
        yield Route(
            fan.places, graph.as_then(fan.others), fan.strengths, Via("synapse", ""), rows=fan.rows
        )
    ends = {at: index.nodes.ids[senders[at]] for at in (marks & IN_RECORD).nonzero()[0].tolist()}
    for place, synapse in weights.taken_from(fan, index, ends, settings) if ends else ():
        if synapse.conducts_from(ends[place]) or not is_directed:
            target = graph.as_then(graph.numbers([synapse.other_end(ends[place])]))
            factors = weights.hop_factors(index, settings, synapse, graph.rule)
            factors |= _out_of_time(graph, synapse)
            strength = min(1.0, math.prod(factors.values()))
            yield Route(place, target, strength, via_synapse(synapse), factors)


def _out_of_time(graph: Graph, synapse: Synapse) -> dict[str, float]:
    """A link that does not hold conducts less, and under `as_of` not at all."""
    then = graph.then
    share = graph.settings.superseded if then.written_by == math.inf else 0.0
    if synapse.kind == SUPERSEDES:
        has_begun = synapse.source in successors(graph.index, synapse.target, then)
        return {} if has_begun else {"not_yet": 0.0}
    if then.is_before(synapse):
        return {"not_yet": share}
    return {"expired": share} if then.is_after(synapse) else {}


def _along_turns(index: Index, senders: Ints, places: Slots) -> Iterator[Route]:
    share = weights.MONOLOGUE if index.threads.is_monologue else 1.0
    for offset, strength in weights.TURNS.items() if len(places) else ():
        found = index.threads.neighbours(senders[places], offset)
        via = Via("turn", "later turn" if offset > 0 else "earlier turn")
        yield Route(places[found >= 0].astype(np.int32), found[found >= 0], share * strength, via)


def _groups(graph: Graph, node: int, mark: int) -> Iterator[_Group]:
    index, settings = graph.index, graph.settings
    if mark & IN_DOCUMENT and settings.use_synapses:
        for targets in index.documents.links_from(node):
            yield targets, weights.link(len(targets)), Via("link", "link")
        for sources, count in index.documents.links_to(node):
            yield sources, weights.backlink(count, len(sources)), Via("link", "backlink")
    if mark & _NAMING and settings.use_entities:
        yield from _through_entities(graph, node)
    # An entity is a sender only as a start or a focus.
    entity = index.entity(graph.ids(np.array([node]))[0]) if mark & _ENTITY else None
    if entity and settings.use_entities:
        if entity.about:
            yield entity.about, weights.aboutness(entity), Via("synapse", "about")
        yield entity.mentions, weights.specificity(entity), Via("synapse", "mentions")
    for edge, members in whole_graph.groups_at(index, node, mark):
        if settings.use_hyperedges and weights.is_switched_on(edge, settings):
            strength = share_in(edge.weight, len(members))
            factors = {"learned_group": strength} if edge.origin == "learned" else NO_FACTORS
            yield members, strength, via_hyperedge(edge), factors


def _through_entities(graph: Graph, slot: int) -> Iterator[_Group]:
    settings = graph.settings
    for entity in graph.entities_of(slot):
        crossing = weights.crossing(entity)
        if crossing is None or (spelling := entity.mentions.spelling_in(slot)) is None:
            continue
        entity_id, to_subject, from_subject, between = crossing
        via = Via("entity", spelling, entity_id)
        if to_subject:
            yield entity.about, to_subject, via
        if to_subject and slot in entity.about:
            yield entity.mentions, from_subject, via
        elif settings.use_shared_mentions:
            yield entity.mentions, between, via
