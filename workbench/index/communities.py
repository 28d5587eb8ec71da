"""Communities of the graph, for an overview."""

import random
from collections import defaultdict
from dataclasses import dataclass

from workbench.graph import ids
from workbench.index import weights, whole_graph
from workbench.index.index import Index

# A name that more passages share says little about which of them belong together.
_MOST_MENTIONS = 60

Edge = tuple[str, str, float]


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
    isolated = sorted(index.slots.keys() - set(names))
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
        edges += [(s.source, s.target, s.weight) for s in whole_graph.between_passages(index, slot)]
    for entity in index.entities.all():
        if 1 < len(entity.mentions) <= most_mentions:
            entity_id, weight = ids.entity_id(entity.key), weights.specificity(entity)
            edges += [(index.nodes[slot].id, entity_id, weight) for slot in entity.mentions]
    for hyperedge in whole_graph.all_hyperedges(index):
        first, *others = hyperedge.members
        edges += [(first, other, hyperedge.strength) for other in others if hyperedge.weight]
    return edges
