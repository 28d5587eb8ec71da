"""SCE's two rules, in which inputs add up and are squashed. Their results never change.

Both treat an entity as a node like any other, so passage to entity to passage is two hops.
"""

import math
from collections.abc import Iterator

import numpy as np

from workbench.graph.records import Hyperedge
from workbench.index import whole_graph
from workbench.index.bm25 import Floats, Slots
from workbench.index.synapses import Ints
from workbench.index.weights import is_switched_on
from workbench.recall.results import Lit, Step, via_hyperedge, via_synapse
from workbench.recall.routes import Graph, Route, Ways, along_synapses
from workbench.recall.run import RunState
from workbench.recall.screen import trust_share
from workbench.recall.walk import Mask, Offers, Walk

_CLASSIC_MIN_SENDER = 0.01
_CLASSIC_MIN_MEMBER = 0.1
_CLASSIC_QUORUM = 3
_SWITCH_OF_KIND = {"links_to": "use_synapses", "next_turn": "use_dialogue"}


def spread_classic(run: RunState, starts: list[Step], given: list[Step]) -> Lit:
    """SCE 0.6.2, less its side effect: the salience that firing adds is not kept."""
    starts = [start._replace(energy=1.0) for start in starts]
    walk, spent = Walk(run, starts, starts), set[str]()
    lit = walk.starts
    for hop in range(run.settings.depth):
        frontier = _by_energy(walk, lit) if hop else lit
        strong = walk.nodes[frontier[walk.energies[frontier] >= _CLASSIC_MIN_SENDER]]
        routes = list(_synapses(walk.graph, strong))
        edges = [e for _, e in sorted(_hyperedges(walk, frontier).items()) if e.id not in spent]
        # A hyperedge sends from its strongest member, which may have lit in an earlier hop.
        senders = np.append(frontier, walk.steps_at(walk.lit)) if edges else frontier
        groups = list(_classic_groups(walk, senders, edges, spent))
        ways = Ways((*routes, *(route for route, _ in groups)))
        count, inputs = sum(len(route.targets) for route in routes), _inputs(walk, senders, ways)
        summed = walk.offers(np.ones(len(senders)), inputs[:count], adds=True)
        is_new = walk.steps_at(summed.targets) == 0
        offers = Offers(*(column[is_new] for column in summed))
        if groups:
            levels = ways.each([0.0] * len(routes) + [level for _, level in groups])
            offers = _or_stronger(offers, ways, levels, count)
        passes = (offers.energies > 0) & (offers.energies >= run.settings.threshold)
        lit = _light(walk, offers, inputs, 0.0, passes, ~passes)
    return walk.result()


def spread_paper(run: RunState, starts: list[Step], given: list[Step]) -> Lit:
    """E(t+1) = s(decay x sum of w x E(t)), where s(x) = (x - threshold) / (1 + x - threshold)."""
    walk, threshold = Walk(run, starts, given), run.settings.threshold
    for _ in range(run.settings.depth):
        by_id = walk.lit[walk.graph.strongest(walk.lit, np.ones(len(walk.lit)))]
        senders, routes = walk.steps_at(by_id), list(_synapses(walk.graph, by_id))
        # The paper has no equation for a hyperedge. It is one input, from its strongest member.
        for edge, sides, _ in _active(walk, senders, [*_hyperedges(walk, senders).values()], 0.0):
            factors = _named(edge, edge.strength)
            routes += (Route(*side, edge.strength, via_hyperedge(edge), factors) for side in sides)
        inputs = _inputs(walk, senders, Ways(routes))
        offers = walk.offers(np.ones(len(senders)), inputs, adds=True)
        steps, passes = walk.steps_at(offers.targets), offers.energies > threshold
        is_free = (steps == 0) | (steps > len(starts))
        _light(walk, offers, inputs, threshold, is_free & passes, is_free & ~passes)
    return walk.result()


def _inputs(walk: Walk, senders: Ints, ways: Ways) -> Floats:
    """Fires, and gives the energy along each way."""
    trust, sent = walk.fire(senders, ways), walk.energies[senders] * walk.run.settings.decay
    inputs: Floats = sent.take(ways.senders) * ways.strengths * trust.take(ways.senders)
    return inputs


def _light(
    walk: Walk, sums: Offers, inputs: Floats, floor: float, passing: Mask, faint: Mask
) -> Ints:
    """What passes is squashed. The rest is recorded as it came."""
    excess = np.maximum(sums.energies - floor, 0.0)
    energies = np.where(passing, excess / (1 + excess), sums.energies)

    def factors(chosen: Slots) -> dict[str, Floats]:
        stages = np.array([inputs[sums.places[chosen]], sums.energies[chosen], energies[chosen]])
        ratios = np.divide(
            stages[1:], stages[:-1], np.ones((2, len(chosen))), where=stages[:-1] > 0
        )
        return {"other inputs": ratios[0], "squash": ratios[1]}

    return walk.light(sums._replace(energies=energies), passing, faint, factors)


def _by_energy(walk: Walk, steps: Ints) -> Ints:
    return steps[walk.graph.strongest(walk.nodes[steps], walk.energies[steps])]


def _synapses(graph: Graph, senders: Ints) -> Iterator[Route]:
    """Those that follow from the passages, and the stored ones."""
    places = graph.marks(senders).nonzero()[0]
    for place, node_id in zip(places.tolist(), graph.ids(senders[places]), strict=True):
        for synapse in whole_graph.derived_at(graph.index, node_id, least_mentions=2):
            if getattr(graph.settings, _SWITCH_OF_KIND.get(synapse.kind, "use_entities")):
                target = graph.numbers([synapse.other_end(node_id)])
                yield Route(place, target, synapse.weight, via_synapse(synapse))
    yield from along_synapses(graph, senders)


def _hyperedges(walk: Walk, steps: Ints) -> dict[str, Hyperedge]:
    graph, nodes = walk.graph, walk.nodes[steps]
    marked = graph.ids(nodes[graph.marks(nodes) > 0]) if graph.settings.use_hyperedges else ()
    found = (edge for i in marked for edge in whole_graph.hyperedges_at(graph.index, i))
    return {edge.id: edge for edge in found if is_switched_on(edge, graph.settings)}


def _active(
    walk: Walk, senders: Ints, edges: list[Hyperedge], least: float
) -> Iterator[tuple[Hyperedge, list[tuple[int, Ints]], Ints]]:
    """Each with its senders' places and their targets, and its members' steps over `least`.

    The strongest member sends to the others, and the next strongest to it.
    """
    place_of = {step: place for place, step in enumerate(senders.tolist())} if edges else {}
    for edge in edges:
        steps = walk.steps_at(members := walk.graph.numbers(edge.members))
        if len(active := _by_energy(walk, steps[walk.energies[steps] > least])):
            targets = members[steps != active[0]], members[steps == active[0]]
            yield edge, [(place_of[s], to) for s, to in zip(active, targets, strict=False)], active


def _named(edge: Hyperedge, strength: float) -> dict[str, float]:
    return {"learned_group" if edge.origin == "learned" else "strength": strength}


def _classic_groups(
    walk: Walk, senders: Ints, edges: list[Hyperedge], spent: set[str]
) -> Iterator[tuple[Route, float]]:
    """A hyperedge fires once, when enough members are active. Each route has its offer."""
    for edge, sides, active in _active(walk, senders, edges, _CLASSIC_MIN_MEMBER):
        if len(active) >= _CLASSIC_QUORUM:
            spent.add(edge.id)
            energies, decay = walk.energies[active].tolist(), walk.run.settings.decay
            mean = math.fsum(energies) / len(active)
            salience = min(1.0, (edge.salience or 0.5) + 0.05 * mean)
            factors = _named(edge, edge.weight) | {"salience": salience}
            for side, own, i in zip(
                sides, energies, walk.graph.ids(walk.nodes[active]), strict=False
            ):
                offer = own * decay * edge.weight * trust_share(walk.run, i, own) * salience
                route = Route(*side, edge.weight * salience, via_hyperedge(edge), factors)
                yield route, offer * mean / own


def _or_stronger(offers: Offers, ways: Ways, levels: Floats, first: int) -> Offers:
    """A hyperedge's offer does not add. It replaces a weaker input, even at a node that is lit."""
    extra = (first + ways.strengths[first:].nonzero()[0]).astype(np.int32)
    places, energies = np.append(offers.places, extra), np.append(offers.energies, levels[extra])
    order = np.argsort(-energies, kind="stable")
    targets, best = np.unique(ways.targets[places[order]], return_index=True)
    return Offers(targets, places[order[best]], energies[order[best]])
