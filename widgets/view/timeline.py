"""Time in the view: the slider's stops, how each fact stands at the time shown, and its history."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from datetime import UTC, datetime, time, timedelta
from typing import Any

import numpy as np

from workbench import checks
from workbench.graph.records import SUPERSEDES
from workbench.index.bm25 import Floats
from workbench.index.index import Index
from workbench.index.times import seconds
from workbench.recall import validity
from workbench.recall.trace import Trace, snapshot_of
from workbench.recall.validity import Then

_MOST_STOPS = 200
# The index has no column of ends, so they are read from the nodes of a small memory only.
_MOST_READ = 5_000
_EXCERPT = 200
_EARLIEST = datetime.min.replace(tzinfo=UTC) + timedelta(days=2)


def label_of(moment: datetime) -> str:
    """The day, and the time of day if it has one."""
    if moment.time() in (time.min, time.max):
        return moment.date().isoformat()
    precision = "seconds" if moment.second else "minutes"
    return f"{moment.astimezone(UTC).replace(tzinfo=None).isoformat(' ', precision)} UTC"


def changes_in(index: Index) -> Floats:
    """When anything began or ended, in order, in Unix seconds. Empty if nothing has a date."""
    links = list(index.synapses.special.all())
    dates = [date for link in links for date in (link.at, link.valid_until)]
    if len(index.nodes) <= _MOST_READ:
        dates += (node.valid_until for node in index.nodes.values())
    starts = index.times.starts() if index.times.dated_count else np.zeros(0)
    moments = np.append(starts[starts > -math.inf], [date.timestamp() for date in dates if date])
    if len(moments):
        undated = (
            link
            for link in links
            if link.kind == SUPERSEDES and not validity.start_of(index, link.source)
        )
        moments = np.append(moments, [seconds(link.created, 0) for link in undated])
    return np.unique(moments)


def stops_of(index: Index, changes: Floats) -> list[datetime]:
    """A stop for each past change, so that a step counts whether hours or centuries lie between."""
    past = changes[changes <= index.now.timestamp()]
    if len(past) > _MOST_STOPS:
        past = past[np.linspace(0, len(past) - 1, _MOST_STOPS).round().astype(int)]
    stops = [checks.moment("A date", moment) for moment in past.tolist()]
    # What has no date held before the first change.
    if stops and index.times.dated_count < len(index.nodes):
        stops.insert(0, _day_before(stops[0]))
    return stops


def slider_of(stops: Sequence[datetime], as_of: datetime | None) -> dict[str, Any] | None:
    """What the slider shows for a moment, which need not be one of its stops."""
    if as_of is None:
        return None
    return {"label": label_of(as_of), "position": max(0, bisect_right(stops, as_of) - 1)}


def _day_before(moment: datetime) -> datetime:
    day = max(moment, _EARLIEST).astimezone(UTC).date() - timedelta(days=1)
    return datetime.combine(day, time.min, UTC)


class ShownTime:
    """The time at which a trace judges facts; or that of the slider, where there is no trace."""

    def __init__(self, index: Index, trace: Trace | None, as_of: datetime | None = None) -> None:
        self._index = index
        self.as_of = trace.as_of if trace else as_of
        self.then = snapshot_of(trace).timing.then if trace else Then.at(index.now, as_of)
        self._is_future = np.zeros(index.nodes.size if self.as_of else 0, bool)
        if self.as_of:
            self._is_future[validity.not_yet_there(index, self.as_of)] = True

    def is_future(self, node_id: str) -> bool:
        slot = self._index.slots.get(node_id)
        return bool(self.as_of and slot is not None and self._is_future[slot])

    def standing(self, node_id: str) -> str:
        """Empty for what simply holds."""
        index = self._index
        if node_id not in index.slots:
            return ""
        if self.is_future(node_id):
            return "not yet"
        if index.node(node_id).version_of:
            return "earlier version"
        if validity.successors(index, node_id, self.then):
            return "superseded"
        return "expired" if self.then.is_after(index.node(node_id)) else ""

    def as_it_was(self, node_id: str) -> str | None:
        """The node, or the version that stood for it. None if it was yet to come."""
        if not self.is_future(node_id):
            return node_id
        versions = self._index.nodes.ids[self._index.times.versions_of(node_id)].tolist()
        return next((version for version in reversed(versions) if self._holds(version)), None)

    def timeline(self, node_id: str) -> list[dict[str, Any]]:
        """Oldest first. Empty for a fact that has neither an end nor another in its history."""
        family = validity.history(self._index, node_id)
        has_one = len(family) > 1 or self._index.node(node_id).valid_until
        return [self._entry(member) for member in family] if has_one else []

    def _entry(self, node_id: str) -> dict[str, Any]:
        node, (start, end) = self._index.node(node_id), self._span(node_id)
        has_held = not (start and end and end <= start)
        words = (
            f"{name} {label_of(date)}" for name, date in (("from", start), ("until", end)) if date
        )
        moment = start or (end and _day_before(end))
        return {
            "id": node_id,
            "text": (node.text or node.label)[:_EXCERPT],
            "span": (" ".join(words) or "no date") if has_held else "never held",
            "holds": has_held and self._holds(node_id),
            "asOf": moment and moment.astimezone(UTC).isoformat(),
        }

    def _span(self, node_id: str) -> tuple[datetime | None, datetime | None]:
        index = self._index
        # A version begins and ends no sooner and no later than the fact that it is of.
        whole = index.node(node_id).version_of or node_id
        whole = whole if whole in index.slots else node_id
        links = (s for s in index.synapses.special.at(whole) if s.kind == SUPERSEDES)
        linked = (link.at or link.created for link in links if link.source == whole)
        start = validity.start_of(index, node_id) or min(filter(None, linked), default=None)
        ends = (validity.end_of(index, i) for i in (node_id, whole))
        return start, min(filter(None, ends), default=None)

    def _holds(self, node_id: str) -> bool:
        index = self._index
        whole = index.node(node_id).version_of
        return not (
            self.is_future(node_id)
            or seconds(validity.start_of(index, node_id), -math.inf) > self.then.end
            or validity.has_ended(index, node_id, self.then)
            or (whole and whole in index.slots and validity.has_ended(index, whole, self.then))
        )
