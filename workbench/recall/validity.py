"""When a fact holds: from its `at` until its `valid_until`, or until what supersedes it begins."""

import heapq
import math
from collections import Counter
from collections.abc import Callable, Iterable
from datetime import datetime
from typing import NamedTuple

from workbench.graph.records import SUPERSEDES, Node, Synapse
from workbench.index.bm25 import Slots
from workbench.index.index import IN_CONFLICT, Index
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
    born = _first_date(index, node_id)

    def has_begun(link: Synapse) -> bool:
        if (begins := _begins(index, link)) is None:
            return seconds(link.created, -math.inf) <= then.written_by
        # One that is replaced from its very start never held.
        return begins == born or begins.timestamp() <= then.start

    return sorted(link.source for link in links if not then.is_after(link) and has_begun(link))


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


def may_have_history(index: Index, slot: int) -> bool:
    """Quicker to ask than `history`."""
    times = index.times
    is_updated = times.version_count and (
        times.are_versions(slot) or times.versions_of(index.nodes.ids[slot])
    )
    return bool(index.nodes.marks[slot] & IN_CONFLICT or is_updated)


def holds(index: Index, node_id: str, then: Then) -> bool:
    has_begun = seconds(start_of(index, node_id), -math.inf) <= then.end
    return has_begun and not has_ended(index, node_id, then)


def start_of(index: Index, node_id: str) -> datetime | None:
    """A fact without a date begins with the first dated link by which it supersedes another.

    One that is dated after its successor was only told then, and its start is unknown.
    """
    own, later = index.times.start_of(index.node(node_id)), _links(index, node_id, "target")
    if own:
        born = _first_date(index, node_id)
        return None if born and any((_begins(index, s) or born) < born for s in later) else own
    dates = () if _came_back(later) else (link.at for link in _links(index, node_id, "source"))
    return min(filter(None, dates), default=None)


def end_of(index: Index, node_id: str, then: Then | None = None) -> datetime | None:
    """It may lie ahead. A successor without a date counts from when it was linked."""
    then = then or Then.at(index.now)
    links = (link for link in _links(index, node_id, "target") if not then.is_after(link))
    ends = (_begins(index, link) or link.created for link in links)
    return min(filter(None, (index.node(node_id).valid_until, *ends)), default=None)


def not_yet_there(index: Index, as_of: datetime) -> Slots:
    """The nodes that begin later, by their own date or by when they superseded another."""
    linked = index.once_a_revision(not_yet_there, lambda: _starts_by_links(index))
    starts = index.times.starts()
    starts[list(linked)] = list(linked.values())
    return (starts > as_of.timestamp()).nonzero()[0]


def _starts_by_links(index: Index) -> dict[int, float]:
    links = [link for link in index.synapses.special.all() if link.kind == SUPERSEDES]
    told_late = (link.target for link in links if start_of(index, link.target) is None)
    starts = {index.slots[node_id]: -math.inf for node_id in told_late}
    for node_id in {link.source for link in links if not _first_date(index, link.source)}:
        if not _came_back(_links(index, node_id, "target")):
            first = min(seconds(s.at or s.created, 0) for s in _links(index, node_id, "source"))
            for slot in (index.slots[node_id], *index.times.versions_of(node_id)):
                starts[slot] = max(first, float(index.times.starts(slot)))
    return starts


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


def _came_back(replacing: list[Synapse]) -> bool:
    return any(link.valid_until for link in replacing)


def _begins(index: Index, link: Synapse) -> datetime | None:
    return link.at or _first_date(index, link.source)


def _first_date(index: Index, node_id: str) -> datetime | None:
    """That of its first version, since an update does not move the day on which it took over."""
    held = (v for v in map(index.nodes.__getitem__, index.times.versions_of(node_id)) if _held(v))
    return next(held, index.node(node_id)).at


def _held(version: Node) -> bool:
    """One that was only corrected did not."""
    return version.valid_until not in (None, version.at)


def _as_it_was(index: Index, node_id: str, then: Then) -> str:
    """The node, or its last version that had begun by then."""
    if seconds(index.times.start_of(index.node(node_id)), -math.inf) <= then.end:
        return node_id
    versions = map(index.nodes.__getitem__, index.times.versions_of(node_id))
    return [node_id, *(v.id for v in versions if _held(v) and not then.is_before(v))][-1]
