"""What time means for one recall: the question's, as far as the memory has dates to answer it."""

import math
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, tzinfo

from workbench.index.index import Index
from workbench.recall.validity import Then
from workbench.settings import Settings
from workbench.text.asked_time import Order, time_asked
from workbench.text.dates import Days, dates_in
from workbench.text.words import major_terms

DAY = 86_400.0
# A period's end is the first moment that is not in it.
_INSTANT = 1e-3

# Its start and end, in Unix seconds.
Period = tuple[float, float]


@dataclass(frozen=True)
class Timing:
    """`matter` is what passages are matched with. A listing asks for all of its periods."""

    matter: str
    then: Then
    periods: tuple[Period, ...] = ()
    order: Order | None = None
    pivot: str = ""
    is_listing: bool = False
    is_of_a_state: bool = False


def timing_of(
    index: Index, query: str | None, settings: Settings, now: datetime, as_of: datetime | None
) -> Timing:
    then, clock = Then.at(now, as_of), as_of or now
    if not (query and settings.use_time):
        return Timing(query or "", then)
    is_undated = not (index.times.dated_count or index.synapses.special)
    if is_undated and not dates_in(query, clock.date()):
        return Timing(query, then)
    asked = time_asked(query, clock.date())
    periods = tuple(period_of(days, clock.tzinfo) for days in asked.periods)
    if periods and (start := min(start for start, _ in periods)) < then.start:
        end = min(max(end for _, end in periods) - _INSTANT, then.written_by)
        then = Then(start, end, then.written_by)
    elif periods:
        then = Then(min(start, then.written_by), min(start, then.written_by), then.written_by)
    elif asked.order in ("first", "before", "after"):
        then = Then(-math.inf, then.end, then.written_by)
    if not index.times.dated_count:
        return Timing(query, then, periods)
    first, last = index.once(_range_of_dates, lambda: _range_of_dates(index))
    is_mostly_dated = 2 * index.times.dated_count > len(index.nodes)
    is_covered = any(start <= last and end > first for start, end in periods)
    subject = asked.subject.difference(*map(major_terms, index.threads.speakers))
    is_listing = bool(periods and not subject) and (
        asked.is_relative or (is_covered and is_mostly_dated)
    )
    # Where dates cannot answer them, the words of time are the best way to passages that have them.
    is_answered = (is_covered or not periods) and (is_mostly_dated or asked.is_relative)
    matter = asked.matter if subject and is_answered else query
    return Timing(matter, then, periods, asked.order, asked.pivot, is_listing, asked.is_of_a_state)


def period_of(days: Days, zone: tzinfo | None) -> Period:
    start, end = (datetime.combine(day, time.min, zone or UTC).timestamp() for day in days)
    return -math.inf if days.start == date.min else start, math.inf if days.end == date.max else end


def _range_of_dates(index: Index) -> Period:
    starts = index.times.starts()
    return starts[starts > -math.inf].min(), starts.max()
