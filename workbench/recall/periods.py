"""The factor `time`: how well a passage fits the period that the question names."""

import math
import re
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from workbench.index.bm25 import Floats, Slots
from workbench.index.index import DISCOUNTED, IN_CONFLICT, Index
from workbench.recall.results import Scores
from workbench.recall.run import RunState
from workbench.recall.timing import DAY, Period, period_of
from workbench.recall.validity import end_of, holds
from workbench.text.dates import dates_told
from workbench.text.words import key_of

# The gain of a passage that fits. What holds in a period was often said before it, so for a
# question about a state it is less.
_EVENT_GAIN, _STATE_GAIN = 12.0, 1.5
# A passage with this share of the best score that names the period tells of it, even if the
# question sounds like one about a state: "Who did I have lunch with in May?"
_GOOD_MATCH = 0.3
# That of an undated passage on another subject than the best match.
_LONE_GAIN = 1.5
# The factor of one that was said after the period, and does not name it.
_LATER = 0.2
# The fit of one that was said in the period but names another, or that names times around it.
_HALF = 0.5
# A miss by this share of the period's length, or by a day, leaves a fit of 1/e.
_LEEWAY = 0.1
# People tell of things for this long after them.
_TOLD_WITHIN = 14 * DAY
# So many of the best are read for dates, and so many of a period's passages join the ranking.
_READ, _JOINING = 60, 40
# Reading is slow, and a passage's own date has already placed it, so of those fewer are read.
_DATED_READ = 8
# An undated one is read only if it could rise among this many, or among `k`.
_IN_REACH = 10
# Of more than this many in a period, only those that search has weighed can join.
_MOST_WEIGHED = 2000
# A listing has at most so many of its period, and reads so many others for their dates.
_MOST_LISTED, _READ_TO_LIST = 500, 200
# A passage that only plans for the period gives way to those that tell what came of it.
_ONLY_PLANS = 0.5
# One that names more than this, and more than twice the period, says little about it.
_LONGEST_TOLD = 21 * DAY
_YEAR = 365.25 * DAY
# With the sign of a decade or of a span, as in "1990s" and "2004-05".
_YEARS = re.compile(r"([12]\d{3})(?=('?[sSſ]| ?[-–/] ?\d\d(?!\d))?)")
_WHO_SAID = re.compile(
    r"\b(?:did|has) (?:the )?(.{1,40}?) (?:say|said|tell|told|writ|mention|ask|talk)", re.IGNORECASE
)
# Before any date, and after what has none.
_LONG_AGO = -1e18


def what_happened(run: RunState) -> dict[int, float]:
    """The energy of the periods' passages, and of those nearby that plan or tell of them."""
    index, periods = run.index, run.timing.periods
    starts = index.times.starts()
    dated = (starts > -math.inf).nonzero()[0]
    dated = _by_the_one_asked(run, dated[run.allowed.at(dated)])
    is_within = _fall_in(starts[dated], periods)
    within, around = dated[is_within], dated[~is_within]
    misses = np.min([_misses(starts[around], period) for period in periods], axis=0)
    around = around[index.nodes.strongest(around, 1 / (1 + misses), _READ_TO_LIST)]
    longest = max(_LONGEST_TOLD, *(2 * (end - start) for start, end in periods))
    told = [
        slot
        for slot in around.tolist()
        if _lies_in([(a, b) for a, b in _named(index, slot) if b - a <= longest], periods)
    ]
    within = within[index.nodes.strongest(within, _by_age(index, within), _MOST_LISTED)]
    first = min(start for start, _ in periods)
    return {
        slot: 1.0 if starts[slot] >= first else _ONLY_PLANS for slot in (*within.tolist(), *told)
    }


def _by_the_one_asked(run: RunState, slots: Slots) -> Slots:
    """For "What did Ben say last month?", but not for "What happened to Ben?"."""
    asked, nodes = _WHO_SAID.search(run.query or ""), run.index.nodes
    if not asked or (speaker := key_of(asked[1])) not in run.index.threads.speakers:
        return slots
    return slots.compress([key_of(nodes[slot].speaker or "") == speaker for slot in slots.tolist()])


def best_in_periods(run: RunState) -> Slots:
    """They may match too weakly to be ranked for their words alone."""
    if not (run.match and run.index.times.dated_count):
        return np.zeros(0, np.intp)
    slots = _fall_in(run.index.times.starts(), run.timing.periods, _TOLD_WITHIN).nonzero()[0]
    slots = slots[run.allowed.at(slots)]
    if len(slots) > _MOST_WEIGHED or not run.match.is_approximate:
        return run.match.leading_among(slots, _JOINING)
    return slots[run.index.nodes.strongest(slots, run.direct(slots), _JOINING)]


def tells_of_the_period(run: RunState, slot: int) -> bool:
    return bool(run.timing.periods) and _lies_in(_named(run.index, slot), run.timing.periods)


def scale_by_periods(run: RunState, scores: Scores) -> None:
    index, timing = run.index, run.timing
    if not timing.periods or timing.is_listing:
        return
    starts = index.times.starts(scores.slots)
    fits = np.max([_nearness(starts, period) for period in timing.periods], axis=0)
    gain = _STATE_GAIN if timing.is_of_a_state else _EVENT_GAIN
    has_date = starts > -math.inf
    gains = np.where(has_date, gain, gain if has_date.all() else _gains_by_words(index, scores))
    good = _GOOD_MATCH * scores.total.max(initial=0.0)
    is_later = starts >= max(end for _, end in timing.periods)
    at_worst = scores.total * np.where(is_later, _LATER, 1.0)
    may_rise = scores.total * gains >= _least_in_reach(run, at_worst)
    rows = index.nodes.strongest(scores.slots, scores.total * gains**fits, _READ).tolist()
    most_dated = _READ if run.settings.rerank else max(run.settings.k, _DATED_READ)
    for place, row in enumerate(rows):
        slot, is_dated = int(scores.slots[row]), has_date[row]
        if _is_known_to_hold(run, slot):
            fits[row], gains[row] = 1.0, _EVENT_GAIN
            continue
        is_read = place < most_dated if is_dated else may_rise[row] and _may_name(run, slot)
        if is_read and (named := _named(index, slot)):
            fits[row] = _fit(named, timing.periods, fits[row])
            if fits[row] == 1 and is_dated and scores.total[row] >= good:
                gains[row] = _EVENT_GAIN
    factors = gains**fits * np.where(is_later, _LATER ** (1 - fits), 1.0)
    for row in (abs(factors - 1) > 0.005).nonzero()[0].tolist():
        scores.scales.setdefault(row, {})["time"] = float(factors[row])
        scores.total[row] *= factors[row]


def _least_in_reach(run: RunState, totals: Floats) -> float:
    """A passage that no gain lifts to this score stays out of the context, and need not be read."""
    places = max(run.settings.k, _IN_REACH)
    if run.settings.rerank or len(totals) <= places:
        return 0.0
    return float(np.partition(totals, -places)[-places])


def _gains_by_words(index: Index, scores: Scores) -> Floats:
    """A date tells apart the passages on the best match's subject. Elsewhere it is often chance."""
    keys = index.subjects.keys[scores.slots]
    is_on_it = np.isin(keys, keys[index.nodes.strongest(scores.slots, scores.total, 1)])
    return np.where(is_on_it & (is_on_it.sum() > 2), _EVENT_GAIN, _LONE_GAIN)


def _fall_in(
    moments: Floats, periods: tuple[Period, ...], afterwards: float = 0.0
) -> NDArray[np.bool_]:
    within = ((moments >= max(a, _LONG_AGO)) & (moments < b + afterwards) for a, b in periods)
    return reduce(np.logical_or, within)


def _misses(moments: Floats, period: Period) -> Floats:
    start, end = period
    return np.maximum(np.maximum(start - moments, moments - end), 0.0)


def _by_age(index: Index, slots: Slots) -> Floats:
    starts = index.times.starts(slots)
    return np.asarray(starts.max(initial=-math.inf) + 1 - starts)


def _nearness(moments: Floats, period: Period) -> Floats:
    start, end = period
    leeway = max(DAY, _LEEWAY * (end - start)) if end - start < math.inf else DAY
    misses = _misses(np.where(moments > -math.inf, moments, math.nan), period)
    return np.asarray(np.nan_to_num(np.exp(-misses / leeway)) * np.where(misses > 0, _HALF, 1.0))


def _is_known_to_hold(run: RunState, slot: int) -> bool:
    """Only for a fact with an end is it sure that it still held."""
    index, then = run.index, run.then
    if not index.nodes.marks[slot] & (IN_CONFLICT | DISCOUNTED):
        return False
    node_id = index.nodes.ids[slot]
    return holds(index, node_id, then) and end_of(index, node_id, then) is not None


def _fit(named: list[Period], periods: tuple[Period, ...], by_its_date: float) -> float:
    if _lies_in(named, periods):
        return 1.0
    whole = min(start for start, _ in named), max(end for _, end in named)
    return _HALF * (1.0 if _lies_in([whole], periods) else by_its_date)


def _lies_in(named: list[Period], periods: tuple[Period, ...]) -> bool:
    return any(a < end and b > start for a, b in named for start, end in periods)


def _may_name(run: RunState, slot: int) -> bool:
    """Of an undated passage only years count, and a look at those spares most the reading."""
    node, periods = run.index.nodes[slot], run.timing.periods
    years = _YEARS.findall(f"{node.title or ''}\n{node.text}")
    first = min((int(year) - 2 for year, _ in years), default=math.inf)
    last = max((int(year) + (52 if goes_on else 2) for year, goes_on in years), default=-math.inf)
    return _lies_in([((first - 1970) * _YEAR, (last - 1970) * _YEAR)], periods)


def _named(index: Index, slot: int) -> list[Period]:
    """The times in a passage's words, read from the day on which it was said."""
    known = index.once(_named, dict[int, list[Period]])
    if slot not in known:
        node = index.nodes[slot]
        said = index.times.start_of(node)
        found = dates_told(f"{node.title or ''}\n{node.text}", said and said.date())
        known[slot] = [period_of(dated.days, said.tzinfo if said else None) for dated in found]
    return known[slot]
