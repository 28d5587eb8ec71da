"""Where one hop can lead: the index as a sparse graph over whole numbers."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.dynamics import bonds
from workbench.graph import ids
from workbench.graph.learned import HEBBIAN
from workbench.graph.records import Synapse
from workbench.index import weights, whole_graph
from workbench.index.bm25 import Floats, Slots
from workbench.index.dialogue import thread_of
from workbench.index.entities import Entity
from workbench.index.index import IN_DOCUMENT, IN_RECORD, IN_THREAD, Index
from workbench.index.nodes import Objects
from workbench.index.synapses import Blocks, Ints
from workbench.recall.results import NO_FACTORS, Via, via_hyperedge, via_synapse
from workbench.settings import Settings

# In one hop, the strongest senders alone cross a group, until they have made this many offers.
# A group conducts less the larger it is, and all its members sending to all would be quadratic.
_MOST_OFFERS = 50_000

_STORED = Via("synapse", "")


class Route(NamedTuple):
    """Ways that conduct alike. `sender` is a place among the hop's senders.

    It and `strength` are one value, or one for each target. `factors` break a strength down. Stored
    synapses have their `rows`, and `id_to` names one that follows from the passages.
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
        self.senders = self.each([route.sender for route in routes], np.int32)
        self.targets = self.each([route.targets for route in routes], np.int32)
        self.strengths = self.each([route.strength for route in routes])
        crossed = [~n if route.rows is None else route.rows for n, route in enumerate(routes)]
        self.crossed = self.each(crossed, np.int32)

    def each(self, values: Sequence[Any], dtype: type = np.float64) -> NDArray[Any]:
        """For each way, from a number or an array for each route."""
        arrays = [value for value in values if isinstance(value, np.ndarray)]
        if arrays and len(arrays) == len(values):
            return np.concatenate(arrays, dtype=dtype) if arrays[1:] else arrays[0]
        numbers = [0 if isinstance(value, np.ndarray) else value for value in values]
        column, end = np.array(numbers, dtype).repeat(self._sizes), 0
        for value, size in zip(values, self._sizes, strict=True) if arrays else ():
            end += size
            if isinstance(value, np.ndarray):
                column[end - size : end] = value
        return column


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

    def __init__(self, index: Index, settings: Settings, most_offers: float = _MOST_OFFERS) -> None:
        self.index, self.settings, self._most_offers = index, settings, most_offers
        self.entities: dict[str, int] = {}
        self._entity_ids: list[str] = []
        self._names: dict[str, Entity] = {}
        self._arrays: dict[int, tuple[Collection[int], Ints]] = {}
        self._offers: defaultdict[tuple[int, float], int] = defaultdict(int)

    @property
    def size(self) -> int:
        return self.index.slot_count + len(self.entities)

    def numbers(self, node_ids: Iterable[str]) -> Ints:
        return np.fromiter(map(self._number, node_ids), np.int32)

    def ids(self, nodes: Ints) -> Objects:
        stored, first = self.index.nodes.ids, self.index.slot_count
        if not self.entities:
            return stored[nodes]
        named = (stored[n] if n < first else self._entity_ids[n - first] for n in nodes.tolist())
        return np.fromiter(named, object, len(nodes))

    def strongest(self, nodes: Ints, energies: Floats, count: int | None = None) -> Slots:
        """The places of the highest energies above 0, best first. Ties break by id."""
        if not self.entities or nodes.max(initial=0) < self.index.slot_count:
            return self.index.nodes.strongest(nodes, energies, count)
        order = np.lexsort((self.ids(nodes), -energies))
        return order[energies[order] > 0][:count]

    def routes(self, senders: Ints) -> list[Route]:
        """Under the guided rule, where a name is crossed within a hop.

        Senders come strongest first. Of two equal offers from one sender the first counts, so the
        order of its routes does not depend on slots.
        """
        settings, found = self.settings, list[Route]()
        self._offers.clear()
        if settings.use_synapses:
            found += self.along_synapses(senders, partial(hop_factors, self.index, settings))
            found += self._along_links(senders)
        if settings.use_dialogue:
            found += self._along_turns(senders)
        if settings.use_entities:
            found += self._through_entities(senders)
        if settings.use_hyperedges:
            found += self._through_hyperedges(senders)
        return found

    def along_synapses(
        self,
        senders: Ints,
        factors_of: Callable[[Synapse], dict[str, float]],
        *,
        is_directed: bool = True,
    ) -> Iterator[Route]:
        """Plain ones come straight from the adjacency, but for those that a bond adds to."""
        index = self.index
        fan = index.synapses.fan(senders, is_directed=is_directed)
        if len(fan.rows):
            yield Route(fan.places, fan.others, fan.strengths, _STORED, rows=fan.rows)
        node_ids = {place: index.nodes.ids[slot] for place, slot in self.marked(senders, IN_RECORD)}
        for place, synapse in weights.taken_from(fan, index, node_ids, self.settings):
            if synapse.conducts_from(node_ids[place]) or not is_directed:
                factors = factors_of(synapse)
                target = self.numbers([synapse.other_end(node_ids[place])])
                strength = min(1.0, math.prod(factors.values()))
                yield Route(place, target, strength, via_synapse(synapse), factors)

    def marked(self, senders: Ints, marks: int) -> Iterable[tuple[int, int]]:
        """The place and slot of each stored sender that has any of these marks."""
        places = self._places(senders, marks)
        return zip(places.tolist(), senders[places].tolist(), strict=True) if len(places) else ()

    def naming(self, senders: Ints) -> Iterable[tuple[int, int]]:
        """The same for those that may share a name with another passage."""
        places = (senders < self.index.slot_count).nonzero()[0]
        places = places[self.index.entities.may_link(senders[places].astype(np.intp))]
        return zip(places.tolist(), senders[places].tolist(), strict=True)

    def entities_among(self, senders: Ints) -> Iterator[tuple[int, Entity]]:
        first = self.index.slot_count
        for place in (senders >= first).nonzero()[0].tolist() if self.entities else ():
            if entity := self.index.entity(self._entity_ids[senders[place] - first]):
                yield place, entity

    def array(self, slots: Collection[int]) -> Ints:
        """Made once for each group."""
        if id(slots) not in self._arrays:
            self._arrays[id(slots)] = slots, np.fromiter(slots, np.int32, len(slots))
        return self._arrays[id(slots)][1]

    def _number(self, node_id: str) -> int:
        if (slot := self.index.slots.get(node_id)) is not None:
            return slot
        if node_id not in self.entities:
            self.entities[node_id] = self.size
            self._entity_ids.append(node_id)
        return self.entities[node_id]

    def _places(self, senders: Ints, marks: int) -> Slots:
        places = (self.index.nodes.marks.take(senders, mode="clip") & marks).nonzero()[0]
        return places[senders[places] < self.index.slot_count] if self.entities else places

    def _is_open(self, group: Collection[int] | Ints, strength: float) -> bool:
        """Whether one more sender may cross it in this hop."""
        made = self._offers[id(group), strength]
        self._offers[id(group), strength] += len(group)
        return strength > 0 and made <= self._most_offers

    def _along_links(self, senders: Ints) -> Iterator[Route]:
        documents = self.index.documents
        for place, slot in self.marked(senders, IN_DOCUMENT):
            links = [(to, weights.link(len(to)), "link") for to in documents.links_from(slot)]
            for sources, count in documents.links_to(slot):
                links.append((sources, weights.backlink(count, len(sources)), "backlink"))
            for group, strength, label in links:
                if self._is_open(targets := self.array(group), strength):
                    yield Route(place, targets, strength, Via("link", label))

    def _along_turns(self, senders: Ints) -> Iterator[Route]:
        if len(places := self._places(senders, IN_THREAD).astype(np.int32)):
            for offset, strength in weights.TURNS.items():
                found = self.index.threads.neighbours(senders[places], offset)
                via = Via("turn", "later turn" if offset > 0 else "earlier turn")
                yield Route(places[found >= 0], found[found >= 0], strength, via)

    def _through_entities(self, senders: Ints) -> Iterator[Route]:
        for place, slot in self.naming(senders):
            for found in self.index.entities.of(slot):
                if found.key not in self._names:
                    self._names[found.key] = as_switched(self.index, found, self.settings)
                entity = self._names[found.key]
                if len(entity.mentions) > 1 and slot in entity.mentions:
                    via = Via("entity", entity.mentions[slot], ids.entity_id(entity.key))
                    for group, strength in self._beyond(entity, slot):
                        if self._is_open(group, strength):
                            yield Route(place, self.array(group), strength, via)
        # An entity is a sender only as a start or a focus.
        for place, entity in self.entities_among(senders):
            if entity.about:
                about = self.array(entity.about)
                yield Route(place, about, weights.aboutness(entity), Via("synapse", "about"))
            mentions = self.array(entity.mentions)
            yield Route(place, mentions, weights.specificity(entity), Via("synapse", "mentions"))

    def _beyond(self, entity: Entity, slot: int) -> Iterator[tuple[Collection[int], float]]:
        if entity.about:
            yield entity.about, weights.mention_to_subject(entity)
        if slot in entity.about:
            yield entity.mentions, weights.subject_to_mention(entity)
        elif self.settings.use_shared_mentions:
            yield entity.mentions, weights.mention_to_mention(entity)

    def _through_hyperedges(self, senders: Ints) -> Iterator[Route]:
        index = self.index
        groups: list[tuple[int, Route | None]] = []
        for place, slot in self.marked(senders, IN_RECORD):
            for edge in weights.hyperedges(index, index.hyperedges.at(index.nodes.ids[slot])):
                if weights.is_switched_on(edge, self.settings):
                    members = index.once(edge.id, partial(self.numbers, edge.members))
                    factors = {"learned_group": edge.strength} if edge.origin == "learned" else {}
                    group = Route(0, members, edge.strength, via_hyperedge(edge), factors)
                    groups.append((place, group))
        for place, slot in self.marked(senders, IN_DOCUMENT):
            if name := index.nodes[slot].document:
                groups.append(
                    (place, index.once(("document", name), partial(_document, index, name)))
                )
        if len(places := self._places(senders, IN_THREAD)):
            firsts = index.threads.firsts(senders[places]).tolist()
            threads = {
                n: index.once(("thread", n), partial(_thread, index, n)) for n in set(firsts)
            }
            groups += zip(places.tolist(), map(threads.get, firsts), strict=True)
        for place, route in groups:
            if route and self._is_open(route.targets, float(route.strength)):
                yield route._replace(sender=place)


def _document(index: Index, name: str) -> Route | None:
    edge = whole_graph.document_hyperedge(index, name)
    members = np.fromiter(index.documents.members[name], np.int32)
    return edge and Route(0, members, edge.strength, via_hyperedge(edge))


def _thread(index: Index, first: int) -> Route | None:
    """Without its record, which would sort the ids of a long thread after each new turn."""
    name = thread_of(index.nodes[first]) or ""
    members, via = (
        index.threads.members(name),
        Via("hyperedge", name, ids.generated("thread", name)),
    )
    return Route(0, members, (len(members) - 1) ** -0.5, via) if len(members) > 1 else None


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
