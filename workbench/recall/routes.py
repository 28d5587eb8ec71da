"""Where one hop of the guided rule can lead from a node."""

import math
from collections.abc import Collection, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from workbench.dynamics import bonds
from workbench.graph import ids
from workbench.graph.learned import HEBBIAN
from workbench.graph.records import Synapse
from workbench.index import weights, whole_graph
from workbench.index.entities import Entity
from workbench.index.index import Index
from workbench.index.synapses import NO_FAN, Fan
from workbench.recall.results import NO_FACTORS, Via, via_hyperedge, via_synapse
from workbench.settings import Settings


class Route(NamedTuple):
    """`targets` are slots, and may include the sender's own. `factors` break a strength down."""

    via: Via
    strength: float
    targets: Collection[int]
    factors: Mapping[str, float] = NO_FACTORS


def exits_from(index: Index, node_id: str, settings: Settings) -> tuple[Fan, list[Route]]:
    """Its plain synapses, and its other routes, in an order that does not depend on slots.

    An entity is a sender only as a start or focus.
    """
    slot, fan = index.slots.get(node_id), NO_FAN
    if slot is None:
        entity = index.entity(node_id)
        return fan, list(_from_entity(entity)) if entity and settings.use_entities else []
    routes: list[Route] = []
    if settings.use_synapses:
        fan, synapses = weights.split_at(index, node_id, settings)
        routes += _along_synapses(index, node_id, synapses, settings)
        routes += _along_links(index, slot)
    if settings.use_dialogue:
        routes += _along_turns(index, slot)
    if settings.use_entities:
        routes += _through_entities(index, slot, settings)
    if settings.use_hyperedges:
        routes += _through_hyperedges(index, node_id, settings)
    return fan, [route for route in routes if route.strength > 0 and route.targets]


def routes_from(index: Index, node_id: str, settings: Settings) -> list[Route]:
    """With one route for all its plain synapses, as strong as the strongest."""
    fan, routes = exits_from(index, node_id, settings)
    if targets := fan.others[fan.strengths > 0].tolist():
        routes.insert(0, Route(Via("synapse", ""), float(fan.strengths.max()), targets))
    return routes


def as_switched(index: Index, entity: Entity, settings: Settings) -> Entity:
    return index.entities.narrowed(
        entity, openings=settings.use_openings, lower_case=settings.use_lower_case_names
    )


def _from_entity(entity: Entity) -> Iterator[Route]:
    if entity.about:
        yield Route(Via("synapse", "about"), weights.aboutness(entity), entity.about)
    yield Route(Via("synapse", "mentions"), weights.specificity(entity), entity.mentions)


def _through_entities(index: Index, slot: int, settings: Settings) -> Iterator[Route]:
    for found in index.entities.of(slot):
        entity = as_switched(index, found, settings)
        if len(entity.mentions) == 1 or slot not in entity.mentions:
            continue
        via = Via("entity", entity.mentions[slot], ids.entity_id(entity.key))
        if entity.about:
            yield Route(via, weights.mention_to_subject(entity), entity.about)
        if slot in entity.about:
            yield Route(via, weights.subject_to_mention(entity), entity.mentions)
        elif settings.use_shared_mentions:
            yield Route(via, weights.mention_to_mention(entity), entity.mentions)


def _along_synapses(
    index: Index, node_id: str, synapses: list[Synapse], settings: Settings
) -> Iterator[Route]:
    for synapse in synapses:
        if synapse.conducts_from(node_id):
            target = index.slots[synapse.other_end(node_id)]
            factors = hop_factors(index, synapse, settings)
            yield Route(via_synapse(synapse), math.prod(factors.values()), (target,), factors)


def _along_links(index: Index, slot: int) -> Iterator[Route]:
    for targets in index.documents.links_from(slot):
        yield Route(Via("link", "link"), weights.link(len(targets)), targets)
    for sources, target_count in index.documents.links_to(slot):
        strength = weights.backlink(target_count, len(sources))
        yield Route(Via("link", "backlink"), strength, sources)


def _slots_of(index: Index, node_ids: tuple[str, ...]) -> list[int]:
    return [index.slots[node_id] for node_id in node_ids]


def _along_turns(index: Index, slot: int) -> Iterator[Route]:
    for offset, strength in weights.TURNS.items():
        if (turn := index.threads.neighbour(slot, offset)) is not None:
            yield Route(
                Via("turn", "later turn" if offset > 0 else "earlier turn"), strength, (turn,)
            )


def _through_hyperedges(index: Index, node_id: str, settings: Settings) -> Iterator[Route]:
    for edge in whole_graph.groups_of_passages_at(index, node_id):
        if weights.is_switched_on(edge, settings):
            factors = {"learned_group": edge.strength} if edge.origin == "learned" else NO_FACTORS
            members = index.once(edge.id, partial(_slots_of, index, edge.members))
            yield Route(via_hyperedge(edge), edge.strength, members, factors)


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


def hop_factors(index: Index, synapse: Synapse, settings: Settings) -> dict[str, float]:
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
