"""SCE's two rules, in which inputs add up and are squashed. Their results never change.

Both treat an entity as a node like any other, so passage to entity to passage is two hops.
"""

import math
from collections.abc import Iterator
from functools import partial
from operator import attrgetter

import numpy as np

from workbench.graph import ids
from workbench.graph.records import Hyperedge
from workbench.index import weights, whole_graph
from workbench.index.bm25 import Floats, Slots
from workbench.index.index import IN_DOCUMENT, IN_RECORD, IN_THREAD
from workbench.index.synapses import Ints
from workbench.recall.results import Lit, Step, Via, via_hyperedge, via_synapse
from workbench.recall.routes import Route, Senders, Ways, along_synapses, weight_factors
from workbench.recall.run import RunState
from workbench.recall.walk import Mask, Offers, Walk

_CLASSIC_MIN_SENDER = 0.01
_CLASSIC_MIN_MEMBER = 0.1
_CLASSIC_QUORUM = 3
_ID = attrgetter("id")
_SWITCH_OF_KIND = {"links_to": "use_synapses", "next_turn": "use_dialogue"}


def spread_classic(run: RunState, starts: list[Step], given: list[Step]) -> Lit:
    """SCE 0.6.2, less its side effect: the salience that firing adds is not kept."""
    starts = [start._replace(energy=1.0) for start in starts]
    walk, spent = Walk(run, starts, starts), set[str]()
    frontier = walk.starts
    for hop in range(1, run.settings.depth + 1):
        strong = frontier[walk.energies[frontier] >= _CLASSIC_MIN_SENDER]
        routes = list(_synapses(Senders(walk.graph, walk.nodes[strong]), is_directed=False))
        edges = [e for e in sorted(_hyperedges(walk, frontier), key=_ID) if e.id not in spent]
        # A hyperedge sends from its strongest member, which may have lit in an earlier hop.
        senders = np.append(frontier, walk.steps_at(walk.lit)) if edges else frontier
        groups = list(_classic_groups(walk, senders, edges, spent))
        ways = walk.fire(senders, (*routes, *(route for route, _ in groups)))
        count = sum(len(route.targets) for route in routes)
        targets, places, inputs = walk.offers(ways.strengths[:count], adds=True)
        is_new = walk.steps_at(targets) == 0
        offers = targets[is_new], places[is_new], inputs[is_new]
        if groups:
            offers = _with_groups(walk, senders, ways, offers, groups)
        passes = (offers[2] > 0) & (offers[2] >= run.settings.threshold)
        lit = walk.light(_squashed(walk, ways, *offers, passes, 0.0), passes, ~passes)
        if hop < run.settings.depth:
            frontier = walk.strongest(lit)
    return walk.result()[0]


def spread_paper(run: RunState, starts: list[Step], given: list[Step]) -> Lit:
    """E(t+1) = s(decay x sum of w x E(t)), where s(x) = (x - threshold) / (1 + x - threshold)."""
    walk, threshold = Walk(run, starts, given), run.settings.threshold
    for _ in range(run.settings.depth):
        by_id = walk.lit[walk.graph.strongest(walk.lit, np.ones(len(walk.lit)))]
        senders = walk.steps_at(by_id)
        routes = list(_synapses(Senders(walk.graph, by_id), is_directed=True))
        # The paper has no equation for a hyperedge. It is one input, from its strongest member.
        for edge, members, active in _active(walk, senders, _hyperedges(walk, senders), 0.0):
            routes += _within(walk, senders, edge, members, active, _named(edge, edge.strength))
        ways = walk.fire(senders, routes)
        targets, places, inputs = walk.offers(ways.strengths, adds=True)
        steps = walk.steps_at(targets)
        is_free, passes = (steps == 0) | (steps > len(starts)), inputs > threshold
        offers = _squashed(walk, ways, targets, places, inputs, passes, threshold)
        walk.light(offers, is_free & passes, is_free & ~passes, keeps_hop=True)
    return walk.result()[0]


def _squashed(
    walk: Walk, ways: Ways, targets: Ints, places: Ints, inputs: Floats, passes: Mask, floor: float
) -> Offers:
    """An input that does not pass is recorded as it came."""
    excess = np.maximum(inputs - floor, 0.0)
    energies = np.where(passes, excess / (1 + excess), inputs)

    def factors(chosen: Slots) -> dict[str, Floats]:
        at, whole = places[chosen], inputs[chosen]
        own = walk.sent[ways.senders[at]] * ways.strengths[at] * walk.trust[ways.senders[at]]
        return {"other inputs": _ratio(whole, own), "squash": _ratio(energies[chosen], whole)}

    return Offers(targets, places, energies, factors)


def _ratio(after: Floats, before: Floats) -> Floats:
    ratios: Floats = np.divide(after, before, out=np.ones(len(after)), where=before > 0)
    return ratios


def _synapses(senders: Senders, *, is_directed: bool) -> Iterator[Route]:
    """Those that follow from the passages, and the stored ones."""
    graph, index, settings = senders.graph, senders.index, senders.settings
    for place, slot in senders.marked(IN_DOCUMENT | IN_THREAD):
        for synapse in whole_graph.passages_joined_to(index, slot):
            if getattr(settings, _SWITCH_OF_KIND[synapse.kind]):
                target = graph.numbers([synapse.other_end(index.nodes.ids[slot])])
                yield Route(place, target, synapse.weight, via_synapse(synapse))
    if settings.use_entities:
        yield from _mentions(senders)
    if settings.use_synapses:
        yield from along_synapses(senders, weight_factors, is_directed=is_directed)


def _mentions(senders: Senders) -> Iterator[Route]:
    graph, index = senders.graph, senders.index
    for place, slot in senders.naming():
        for entity in index.entities.of(slot):
            if len(entity.mentions) > 1:
                synapse = whole_graph.mention(index, slot, entity)
                target = graph.numbers([synapse.target])
                yield Route(place, target, synapse.weight, via_synapse(synapse))
    for place, entity in senders.entities():
        others = entity.mentions.where(~np.isin(entity.mentions.slots, entity.about.slots))
        for kind, group, weigh in (
            ("about", entity.about, weights.aboutness),
            ("mentions", others, weights.specificity),
        ):
            if group:
                id_to = partial(whole_graph.derived_id, kind, target=ids.entity_id(entity.key))
                yield Route(
                    place, graph.array(group), weigh(entity), Via("synapse", kind), id_to=id_to
                )


def _hyperedges(walk: Walk, steps: Ints) -> list[Hyperedge]:
    graph, senders = walk.graph, Senders(walk.graph, walk.nodes[steps])
    grouped = (*senders.marked(IN_DOCUMENT | IN_RECORD | IN_THREAD), *senders.entities())
    if not grouped or not graph.settings.use_hyperedges:
        return []
    node_ids = graph.ids(senders.nodes[sorted(place for place, _ in grouped)])
    found = {edge.id: edge for i in node_ids for edge in whole_graph.hyperedges_at(graph.index, i)}
    return [edge for edge in found.values() if weights.is_switched_on(edge, graph.settings)]


def _active(
    walk: Walk, senders: Ints, edges: list[Hyperedge], least: float
) -> Iterator[tuple[Hyperedge, Ints, list[int]]]:
    """Each with its members, and the places of those senders among them that have over `least`."""
    place_of = {step: place for place, step in enumerate(senders.tolist())} if edges else {}
    for edge in edges:
        members = walk.graph.numbers(edge.members)
        steps = walk.steps_at(members)
        active = walk.strongest(steps[walk.energies[steps] > least])
        yield edge, members, [place_of[step] for step in active.tolist()]


def _within(
    walk: Walk,
    senders: Ints,
    edge: Hyperedge,
    members: Ints,
    active: list[int],
    factors: dict[str, float],
) -> Iterator[Route]:
    """The strongest member sends to the others, and the next strongest to it."""
    is_first = members == walk.nodes[senders[active[0]]]
    for place, targets in zip(active, (members[~is_first], members[is_first]), strict=False):
        yield Route(place, targets, math.prod(factors.values()), via_hyperedge(edge), factors)


def _named(edge: Hyperedge, strength: float) -> dict[str, float]:
    return {"learned_group" if edge.origin == "learned" else "strength": strength}


def _classic_groups(
    walk: Walk, senders: Ints, edges: list[Hyperedge], spent: set[str]
) -> Iterator[tuple[Route, float]]:
    """A hyperedge fires once, when enough members are active. Each route has their mean energy."""
    for edge, members, active in _active(walk, senders, edges, _CLASSIC_MIN_MEMBER):
        if len(active) >= _CLASSIC_QUORUM:
            spent.add(edge.id)
            mean = math.fsum(walk.energies[senders[active]]) / len(active)
            salience = min(1.0, (edge.salience or 0.5) + 0.05 * mean)
            factors = _named(edge, edge.weight) | {"salience": salience}
            yield from ((r, mean) for r in _within(walk, senders, edge, members, active, factors))


def _with_groups(
    walk: Walk,
    senders: Ints,
    ways: Ways,
    offers: tuple[Ints, Ints, Floats],
    groups: list[tuple[Route, float]],
) -> tuple[Ints, Ints, Floats]:
    """A hyperedge's offer does not add. It replaces a weaker input, even at a node that is lit."""
    levels = []
    for route, mean in groups:
        (weight, salience), at = route.factors.values(), route.sender
        offer = walk.sent[at] * weight * walk.trust[at] * salience
        levels.append(offer * mean / walk.energies[senders[at]])
    inputs = np.repeat(levels, [len(route.targets) for route, _ in groups])
    places = np.arange(len(ways.targets) - len(inputs), len(ways.targets), dtype=np.int32)
    is_open = ways.strengths[places] > 0
    places, inputs = np.append(offers[1], places[is_open]), np.append(offers[2], inputs[is_open])
    order = np.argsort(-inputs, kind="stable")
    targets, best = np.unique(ways.targets[places[order]], return_index=True)
    return targets, places[order[best]], inputs[order[best]]
