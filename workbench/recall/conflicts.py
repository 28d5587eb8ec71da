"""Facts that contradict or replace each other."""

import heapq
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator

from workbench.graph.records import CONTRADICTION, SUPERSEDES
from workbench.index.index import Index


def opponents(index: Index, node_id: str) -> list[str]:
    """The nodes that contradict this one, unless either of the two has been superseded."""
    synapses = index.synapses.special.at(node_id)
    others = {s.other_end(node_id) for s in synapses if s.kind == CONTRADICTION}
    if not others or successors(index, node_id):
        return []
    return sorted(other for other in others if not successors(index, other))


def successors(index: Index, node_id: str) -> list[str]:
    synapses = index.synapses.special.at(node_id)
    return sorted(s.source for s in synapses if s.kind == SUPERSEDES and s.target == node_id)


def latest_successors(
    index: Index, node_ids: Iterable[str], allows: Callable[[str], bool]
) -> dict[str, tuple[str, ...]]:
    """For those that are superseded: the last allowed node of each chain that replaces them."""
    wanted = sorted(node_id for node_id in node_ids if successors(index, node_id))
    newer: dict[str, list[str]] = {}
    latest: dict[str, tuple[str, ...]] = {}
    stack = list(wanted)
    while stack:
        node_id = stack[-1]
        if node_id not in newer:
            newer[node_id] = successors(index, node_id)
            stack += (other for other in newer[node_id] if other not in newer)
        elif stack.pop() not in latest:
            # One that is not settled yet closes a circle.
            ends = (latest[o] or filter(allows, [o]) for o in newer[node_id] if o in latest)
            latest[node_id] = tuple(sorted(set().union(*ends)))
    return {node_id: latest[node_id] for node_id in wanted}


def conflicts_among(index: Index, node_ids: Collection[str]) -> Iterator[tuple[str, str]]:
    """Each pair once, in the order given."""
    places = {node_id: place for place, node_id in enumerate(node_ids)}
    for node_id, place in places.items():
        yield from ((node_id, o) for o in opponents(index, node_id) if places.get(o, -1) > place)


def history(index: Index, node_id: str) -> list[str]:
    """The node with all that it replaced or was replaced by, directly or not. Oldest first."""
    family, newer = [index.node(node_id).id], dict[str, list[str]]()
    for member in family:
        if member not in newer:
            newer[member] = successors(index, member)
            family += (
                s.other_end(member)
                for s in index.synapses.special.at(member)
                if s.kind == SUPERSEDES
            )
    # A fact comes once all that it replaced have come. Facts that replace each other go by time.
    waiting = Counter(other for others in newer.values() for other in others)
    dated = {i: (index.node(i).at or index.node(i).created or index.now, i) for i in newer}
    queue = sorted((waiting[i], dated[i]) for i in newer)
    ordered: dict[str, None] = {}
    while queue:
        member = heapq.heappop(queue)[1][1]
        for other in () if member in ordered else newer[member]:
            waiting[other] -= 1
            heapq.heappush(queue, (waiting[other], dated[other]))
        ordered[member] = None
    return list(ordered)
