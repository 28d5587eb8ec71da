"""Where one hop can lead: the index as a sparse graph over whole numbers."""

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import partial
from itertools import accumulate, chain
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from workbench.dynamics import bonds
from workbench.graph import ids
from workbench.graph.learned import HEBBIAN
from workbench.graph.records import Synapse
from workbench.index import weights, whole_graph
from workbench.index.bm25 import Floats, Slots
from workbench.index.dialogue import thread_of
from workbench.index.entities import Entity
from workbench.index.index import IN_DOCUMENT, IN_RECORD, IN_THREAD, Index
from workbench.index.mention_table import Mentions
from workbench.index.nodes import Objects
from workbench.index.synapses import Blocks, Ints
from workbench.recall.results import NO_FACTORS, Via, via_hyperedge, via_synapse
from workbench.settings import Settings

# In one hop, the strongest senders alone cross a group, until they have made this many offers.
# A group conducts less the larger it is, and all its members sending to all would be quadratic.
_MOST_OFFERS = 50_000

_NOBODY = np.zeros(0, np.int32)
_STORED, _ABOUT, _MENTIONS = (Via("synapse", kind) for kind in ("", "about", "mentions"))


class Route(NamedTuple):
    """Ways that conduct alike. `sender` is a place among the hop's senders.

    A route of several senders has one for each target, and may have a `strength` for each too.
    `factors` break a strength down. Stored synapses have their `rows`, and `id_to` names one that
    follows from the passages.
    """

    sender: int | Ints
    targets: Ints
    strength: float | Floats
    via: Via
    factors: Mapping[str, float] = NO_FACTORS
    rows: Ints | None = None
    id_to: Callable[[str], str] | None = None


class Ways:
    """The routes of a hop, end to end: a sparse matrix. A way of strength 0 is shut.

    What a way has `crossed` is the row of a stored synapse, or else `~n` for route `n`.
    """

    def __init__(self, routes: Iterable[Route]) -> None:
        self.routes = routes = list(routes)
        self._sizes = [len(route.targets) for route in routes]
        # Most of a plain graph's hops, and all the largest, need no copy.
        if len(routes) == 1 and (only := routes[0]).rows is not None:
            self.senders, self.strengths = cast(Ints, only.sender), cast(Floats, only.strength)
            self.targets, self.crossed = only.targets, only.rows
            return
        self.targets = np.concatenate([_NOBODY, *(route.targets for route in routes)])
        self.crossed = self.each(~np.arange(len(routes)), np.int32)
        alike = [r[:3] if isinstance(r.sender, int) else (0, r.targets, 0.0) for r in routes]
        self.senders = self.each([sender for sender, _, _ in alike], np.int32)
        self.strengths = self.each([strength for _, _, strength in alike])
        for route, end in zip(routes, accumulate(self._sizes), strict=True):
            if not isinstance(route.sender, int):
                ways = slice(end - len(route.targets), end)
                self.senders[ways], self.strengths[ways] = route.sender, route.strength
                self.crossed[ways] = self.crossed[ways] if route.rows is None else route.rows

    def each(self, values: ArrayLike, dtype: type = np.float64) -> NDArray[Any]:
        """A value for each way, from one for each route."""
        return np.asarray(values, dtype).repeat(self._sizes)


class Crossings:
    """Says what a way crossed. It holds neither the ways nor the index, so a trace may keep it."""

    def __init__(self, routes: Iterable[Route], blocks: Blocks) -> None:
        self._routes, self._blocks = [(r.via, r.factors, r.id_to) for r in routes], blocks

    def __call__(self, crossed: int, target: str) -> tuple[Via, Mapping[str, float]]:
        if crossed >= 0:
            block, row = self._blocks.holding(crossed)
            return Via("synapse", *block.name(row)), NO_FACTORS
        via, factors, id_to = self._routes[~crossed]
        return via._replace(id=id_to(target)) if id_to else via, factors


class Graph:
    """A stored node's number is its slot. An entity gets one beyond the slots, when it is met."""

    def __init__(self, index: Index, settings: Settings) -> None:
        self.index, self.settings = index, settings
        self.entities: list[str] = []
        self._numbers: dict[str, int] = {}
        self._arrays: dict[int, tuple[Collection[int], Ints]] = {}

    @property
    def size(self) -> int:
        return self.index.slot_count + len(self.entities)

    def numbers(self, node_ids: Iterable[str]) -> Ints:
        return np.fromiter(map(self._number, node_ids), np.int32)

    def ids(self, nodes: Ints) -> Objects:
        stored, first = self.index.nodes.ids, self.index.slot_count
        if not self.entities:
            return stored[nodes]
        named = (stored[n] if n < first else self.entities[n - first] for n in nodes.tolist())
        return np.fromiter(named, object, len(nodes))

    def strongest(self, nodes: Ints, energies: Floats, count: int | None = None) -> Slots:
        """The places of the highest energies above 0, best first. Ties break by id."""
        if not self.entities or nodes.max(initial=0) < self.index.slot_count:
            return self.index.nodes.strongest(nodes, energies, count)
        order = np.lexsort((self.ids(nodes), -energies))
        return order[energies[order] > 0][:count]

    def array(self, slots: Collection[int]) -> Ints:
        """The same array each time for the same group."""
        if id(slots) not in self._arrays:
            found = slots.slots if isinstance(slots, Mentions) else list(slots)
            self._arrays[id(slots)] = slots, np.array(found, np.int32)
        return self._arrays[id(slots)][1]

    def _number(self, node_id: str) -> int:
        if (slot := self.index.slots.get(node_id)) is not None:
            return slot
        if node_id not in self._numbers:
            self._numbers[node_id] = self.size
            self.entities.append(node_id)
        return self._numbers[node_id]


class Senders:
    """The nodes that fire in a hop. Marks say which have more than plain synapses to be read."""

    def __init__(self, graph: Graph, nodes: Ints) -> None:
        self.graph, self.index, self.settings = graph, graph.index, graph.settings
        self.nodes, self._stored = nodes, (nodes < graph.index.slot_count).nonzero()[0]
        self._slots = nodes[self._stored].astype(np.intp)
        self._marks = graph.index.nodes.marks[self._slots]
        self._any_marks = int(np.bitwise_or.reduce(self._marks))

    def marked(self, marks: int) -> Iterable[tuple[int, int]]:
        """The place and slot of each that has any of these."""
        return self._among(self._marks & marks) if self._any_marks & marks else ()

    def naming(self) -> Iterable[tuple[int, int]]:
        """The same for those that may share a name with another passage."""
        return self._among(self.index.entities.may_link(self._slots))

    def turns(self) -> Ints | None:
        """Their places, if there are any."""
        if self._any_marks & IN_THREAD:
            return self._stored[(self._marks & IN_THREAD) > 0].astype(np.int32)
        return None

    def entities(self) -> Iterator[tuple[int, Entity]]:
        first = self.index.slot_count
        for place in (self.nodes >= first).nonzero()[0].tolist() if self.graph.entities else ():
            if entity := self.index.entity(self.graph.entities[self.nodes[place] - first]):
                yield place, entity

    def _among(self, chosen: NDArray[Any]) -> Iterable[tuple[int, int]]:
        at = chosen.nonzero()[0]
        return zip(self._stored[at].tolist(), self._slots[at].tolist(), strict=True)


def routes_from(graph: Graph, nodes: Ints, most_offers: float = _MOST_OFFERS) -> list[Route]:
    """Under the guided rule, where a name is crossed within a hop. `nodes` come strongest first.

    Of two equal offers from one sender the first counts, so their order does not depend on slots.
    """
    senders, settings, found = Senders(graph, nodes), graph.settings, list[Route]()
    if settings.use_synapses:
        found += along_synapses(senders, partial(hop_factors, graph.index, settings))
        found += _taken(_along_links(senders), most_offers)
    if settings.use_dialogue:
        found += _along_turns(senders)
    if settings.use_entities:
        found += _taken(chain(_through_entities(senders), _from_entities(senders)), most_offers)
    if settings.use_hyperedges:
        found += _taken(_through_hyperedges(senders), most_offers)
    return found


def along_synapses(
    senders: Senders, factors_of: Callable[[Synapse], dict[str, float]], *, is_directed: bool = True
) -> Iterator[Route]:
    """Plain ones come straight from the adjacency, but for those that a bond adds to."""
    index = senders.index
    fan = index.synapses.fan(senders.nodes, is_directed=is_directed)
    if len(fan.rows):
        yield Route(fan.places, fan.others, fan.strengths, _STORED, rows=fan.rows)
    ends = {place: index.nodes.ids[slot] for place, slot in senders.marked(IN_RECORD)}
    for place, synapse in weights.taken_from(fan, index, ends, senders.settings) if ends else ():
        if synapse.conducts_from(ends[place]) or not is_directed:
            target = senders.graph.numbers([synapse.other_end(ends[place])])
            factors = factors_of(synapse)
            strength = min(1.0, math.prod(factors.values()))
            yield Route(place, target, strength, via_synapse(synapse), factors)


def _along_turns(senders: Senders) -> Iterator[Route]:
    if (places := senders.turns()) is not None:
        for offset, strength in weights.TURNS.items():
            found = senders.index.threads.neighbours(senders.nodes[places], offset)
            via = Via("turn", "later turn" if offset > 0 else "earlier turn")
            yield Route(places[found >= 0], found[found >= 0], strength, via)


class _Group(NamedTuple):
    """A route that several senders may take."""

    members: Ints
    strength: float
    via: Via
    factors: Mapping[str, float] = NO_FACTORS


def _taken(groups: Iterable[tuple[int, _Group]], most_offers: float) -> Iterator[Route]:
    offers: dict[tuple[int, float], int] = {}
    for place, group in groups:
        key = id(group.members), group.strength
        if group.strength > 0 and (made := offers.get(key, 0)) <= most_offers:
            offers[key] = made + len(group.members)
            yield Route(place, *group)


def _along_links(senders: Senders) -> Iterator[tuple[int, _Group]]:
    documents, array = senders.index.documents, senders.graph.array
    for place, slot in senders.marked(IN_DOCUMENT):
        for targets in documents.links_from(slot):
            yield place, _Group(array(targets), weights.link(len(targets)), Via("link", "link"))
        for sources, count in documents.links_to(slot):
            strength = weights.backlink(count, len(sources))
            yield place, _Group(array(sources), strength, Via("link", "backlink"))


def _through_entities(senders: Senders) -> Iterator[tuple[int, _Group]]:
    index, settings, array = senders.index, senders.settings, senders.graph.array
    switched: dict[str, Entity] = {}
    is_whole = settings.use_openings and settings.use_lower_case_names
    for place, slot in senders.naming():
        for found in index.entities.shared_by(slot):
            entity = found if is_whole else switched.get(found.key)
            if entity is None:
                entity = switched[found.key] = as_switched(index, found, settings)
            about, mentions = entity.about, entity.mentions
            count, has_subject = len(mentions), bool(about)
            is_idle = count == 1 or (count >= weights.HUB_MENTIONS and not has_subject)
            if is_idle or (spelling := mentions.get(slot)) is None:
                continue
            via = Via("entity", spelling, ids.entity_id(entity.key))
            if has_subject:
                yield place, _Group(array(about), weights.mention_to_subject(entity), via)
            if has_subject and slot in about:
                yield place, _Group(array(mentions), weights.subject_to_mention(entity), via)
            elif settings.use_shared_mentions and (share := weights.mention_to_mention(entity)):
                yield place, _Group(array(mentions), share, via)


def _from_entities(senders: Senders) -> Iterator[tuple[int, _Group]]:
    """An entity is a sender only as a start or a focus."""
    array = senders.graph.array
    for place, entity in senders.entities():
        if entity.about:
            yield place, _Group(array(entity.about), weights.aboutness(entity), _ABOUT)
        yield place, _Group(array(entity.mentions), weights.specificity(entity), _MENTIONS)


def _through_hyperedges(senders: Senders) -> Iterator[tuple[int, _Group]]:
    index = senders.index
    for place, slot in senders.marked(IN_RECORD):
        for edge in weights.hyperedges(index, index.hyperedges.at(index.nodes.ids[slot])):
            if weights.is_switched_on(edge, senders.settings):
                members = index.once(edge.id, partial(senders.graph.numbers, edge.members))
                factors = {"learned_group": edge.strength} if edge.origin == "learned" else {}
                yield place, _Group(members, edge.strength, via_hyperedge(edge), factors)
    for place, slot in senders.marked(IN_DOCUMENT):
        name = index.nodes[slot].document
        if group := name and index.once((_document, name), partial(_document, index, name)):
            yield place, group
    if (places := senders.turns()) is not None:
        firsts = index.threads.firsts(senders.nodes[places]).tolist()
        threads = {n: index.once((_thread, n), partial(_thread, index, n)) for n in set(firsts)}
        groups = zip(places.tolist(), map(threads.get, firsts), strict=True)
        yield from ((place, group) for place, group in groups if group)


def _document(index: Index, name: str) -> _Group | None:
    edge = whole_graph.document_hyperedge(index, name)
    members = np.fromiter(index.documents.members[name], np.int32)
    return edge and _Group(members, edge.strength, via_hyperedge(edge))


def _thread(index: Index, first: int) -> _Group | None:
    """Without its record, which would sort the ids of a long thread after each new turn."""
    name = thread_of(index.nodes[first]) or ""
    turns, via = index.threads.members(name), Via("hyperedge", name, ids.generated("thread", name))
    return _Group(turns, (len(turns) - 1) ** -0.5, via) if len(turns) > 1 else None


def as_switched(index: Index, entity: Entity, settings: Settings) -> Entity:
    return index.entities.narrowed(
        entity, openings=settings.use_openings, lower_case=settings.use_lower_case_names
    )


def weight_factors(synapse: Synapse) -> dict[str, float]:
    """Their product is the synapse's total weight."""
    total = synapse.total_weight
    if not synapse.learned_weight:
        return {"strength": total}
    if synapse.origin == "learned":
        return {synapse.kind: total}
    if synapse.weight:
        return {"strength": synapse.weight, HEBBIAN: total / synapse.weight}
    return {HEBBIAN: total}


def hop_factors(index: Index, settings: Settings, synapse: Synapse) -> dict[str, float]:
    """Their product is the synapse's strength under the guided rule."""
    factors = weight_factors(synapse)
    if HEBBIAN not in factors:
        return factors
    ends = synapse.source, synapse.target
    places = [held.position if (held := index.learned.retentions.get(i)) else None for i in ends]
    pull = 1 + settings.spring * bonds.contraction(*ends, *places) if any(places) else 1.0
    # Like a gate, it is recorded as it acted: no strength is over 1.
    pull = min(pull, 1 / synapse.total_weight)
    return factors if pull == 1 else {**factors, "spring": pull}
