"""When a fact holds: from its `at` until its `valid_until`, or until what supersedes it begins."""

import heapq
import math
from collections import Counter
from collections.abc import Callable, Iterable
from datetime import datetime
from typing import NamedTuple

import numpy as np

from workbench.graph.records import SUPERSEDES, Node, Synapse
from workbench.index.bm25 import Slots
from workbench.index.index import Index
from workbench.index.times import seconds


class Then(NamedTuple):
    """The stretch of time at which facts are judged, in Unix seconds, with both ends.

    A fact that has no date supersedes another once it is written. So `as_of` sets `written_by`,
    and a time in the question does not: a correction holds for the past as well.
    """

    start: float
    end: float
    written_by: float = math.inf

    @classmethod
    def at(cls, now: datetime, as_of: datetime | None = None) -> "Then":
        moment = (as_of or now).timestamp()
        return cls(moment, moment, seconds(as_of, math.inf))

    def is_before(self, record: Node | Synapse) -> bool:
        return self.end < seconds(record.at, -math.inf)

    def is_after(self, record: Node | Synapse) -> bool:
        return self.start >= seconds(record.valid_until, math.inf)


def successors(index: Index, node_id: str, then: Then | None = None) -> list[str]:
    """Those that have taken its place by then, or else by now."""
    links = _links(index, node_id, "target")
    if not links:
        return []
    then = then or Then.at(index.now)
    # One that is replaced from its very start never held.
    since = max(then.start, seconds(_first_date(index, node_id), -math.inf))
    return sorted(
        link.source
        for link in links
        if not then.is_after(link)
        and (
            begins.timestamp() <= since
            if (begins := _begins(index, link))
            else seconds(link.created, -math.inf) <= then.written_by
        )
    )


def latest_successors(
    index: Index, node_ids: Iterable[str], allows: Callable[[str], bool], then: Then
) -> dict[str, tuple[str, ...]]:
    """For those that have ended: the last allowed node of each chain that replaces them."""
    wanted = sorted(node_id for node_id in node_ids if has_ended(index, node_id, then))
    newer: dict[str, list[str]] = {}
    latest: dict[str, tuple[str, ...]] = {}
    stack = list(wanted)
    while stack:
        node_id = stack[-1]
        if node_id not in newer:
            newer[node_id] = successors(index, node_id, then)
            stack += (other for other in newer[node_id] if other not in newer)
        elif stack.pop() not in latest:
            # One that is not settled yet closes a circle.
            ends = (
                latest[o] or filter(allows, [_as_it_was(index, o, then)])
                for o in newer[node_id]
                if o in latest
            )
            latest[node_id] = tuple(sorted(set().union(*ends)))
    return {node_id: latest[node_id] for node_id in wanted}


def has_ended(index: Index, node_id: str, then: Then | None = None) -> bool:
    then = then or Then.at(index.now)
    return then.is_after(index.node(node_id)) or bool(successors(index, node_id, then))


def holding_before(index: Index, node_id: str, then: Then) -> tuple[str, ...]:
    """For a node that began later: what held in its place then."""
    seen, unvisited, found = {node_id}, [node_id], list[str]()
    for member in unvisited:
        older = [link.target for link in _links(index, member, "source")]
        for other in (*older, *index.nodes.ids[index.times.versions_of(member)]):
            if other not in seen:
                seen.add(other)
                is_later = seconds(start_of(index, other), -math.inf) > then.end
                (unvisited if is_later else found).append(other)
    return tuple(sorted(other for other in found if not has_ended(index, other, then)))


def start_of(index: Index, node_id: str) -> datetime | None:
    """A fact without a date begins with the first dated link by which it supersedes another."""
    dates = (link.at for link in _links(index, node_id, "source"))
    return index.times.start_of(index.node(node_id)) or min(filter(None, dates), default=None)


def end_of(index: Index, node_id: str) -> datetime | None:
    """It may lie ahead. A successor without a date counts from when it was linked."""
    ends = (_begins(index, link) or link.created for link in _links(index, node_id, "target"))
    return min(filter(None, (index.node(node_id).valid_until, *ends)), default=None)


def not_yet_there(index: Index, as_of: datetime) -> Slots:
    """The nodes that begin later, by their own date or by when they superseded another."""
    known = index.once(not_yet_there, dict[int, dict[int, float]])
    if index.revision not in known:
        known.clear()
        starts = known[index.revision] = {}
        for link in index.synapses.special.all():
            if link.kind == SUPERSEDES and not _first_date(index, link.source):
                slot, begins = index.slots[link.source], seconds(link.at or link.created, 0)
                starts[slot] = min(begins, starts.get(slot, begins))
                starts |= dict.fromkeys(index.times.versions_of(link.source), starts[slot])
    moment = as_of.timestamp()
    undated = [slot for slot, start in known[index.revision].items() if start > moment]
    return np.append((index.times.starts() > moment).nonzero()[0], np.array(undated, np.intp))


def history(index: Index, node_id: str) -> list[str]:
    """The node with all that it replaced or was replaced by, directly or not. Oldest first."""
    given = index.node(node_id)
    current = given.version_of if given.version_of in index.slots else None
    family, newer = [current or given.id], dict[str, list[str]]()
    for member in family:
        if member not in newer:
            newer[member] = sorted(link.source for link in _links(index, member, "target"))
            family += (*newer[member], *(link.target for link in _links(index, member, "source")))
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
        ordered |= dict.fromkeys([*index.nodes.ids[index.times.versions_of(member)], member])
    return list(ordered)


def _links(index: Index, node_id: str, end: str) -> list[Synapse]:
    around = index.synapses.special.at(node_id)
    return [link for link in around if link.kind == SUPERSEDES and getattr(link, end) == node_id]


def _begins(index: Index, link: Synapse) -> datetime | None:
    return link.at or _first_date(index, link.source)


def _first_date(index: Index, node_id: str) -> datetime | None:
    """That of its first version, since an update does not move the day on which it took over."""
    return index.nodes[[*index.times.versions_of(node_id), index.slots[node_id]][0]].at


def _as_it_was(index: Index, node_id: str, then: Then) -> str:
    """The node, or its last version that had begun by then."""
    if seconds(index.times.start_of(index.node(node_id)), -math.inf) <= then.end:
        return node_id
    versions = map(index.nodes.__getitem__, index.times.versions_of(node_id))
    return [node_id, *(v.id for v in versions if not then.is_before(v))][-1]
