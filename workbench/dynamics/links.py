"""A bond's three traces: how use raises them, rehearsal moves them and time lowers them."""

import math
from dataclasses import replace
from datetime import datetime

from workbench.dynamics.clock import days_between
from workbench.graph.learned import Bond
from workbench.graph.records import Record

# In days.
TIMESCALES = {"day": 1.0, "week": 7.0, "month": 30.0}
WEAKEST = 0.02


def traces_at(bond: Bond, now: datetime) -> dict[str, float]:
    return dict(zip(TIMESCALES, _traces(bond, now), strict=True))


def _traces(bond: Bond, now: datetime) -> tuple[float, float, float]:
    days, (day, week, month) = days_between(bond.as_of, now), TIMESCALES.values()
    return (
        bond.day * math.exp(-days / day),
        bond.week * math.exp(-days / week),
        bond.month * math.exp(-days / month),
    )


def stiffness(bond: Bond, now: datetime) -> float:
    """The sum of its traces, from 0 to 1. Too weak a bond counts as gone, pruned or not."""
    total = sum(_traces(bond, now))
    return min(1.0, total) if total >= WEAKEST else 0.0


def faded(bond: Bond, now: datetime) -> Bond:
    day, week, month = _traces(bond, now)
    return replace(bond, day=day, week=week, month=month, as_of=max(bond.as_of, now))


def strengthened(bond: Bond, now: datetime, rate: float) -> Bond:
    """It gains this share of what it lacks, so it never passes 1 and use never weakens it."""
    bond = faded(bond, now)
    lacking = max(0.0, 1 - bond.day - bond.week - bond.month)
    return replace(bond, day=bond.day + rate * lacking, touched=max(bond.touched, bond.as_of))


def rehearsed(bond: Bond, now: datetime, share: float, crossings: int = 1) -> Bond:
    """As stiff as before, but slower to fade."""
    day, week, month = _traces(bond, now)
    for _ in range(crossings):
        to_week, to_month = share * day, share * week
        day, week, month = day - to_week, week + to_week - to_month, month + to_month
    return replace(bond, day=day, week=week, month=month, as_of=max(bond.as_of, now))


def is_spent(bond: Bond, now: datetime) -> bool:
    """Counts towards a link or a cause are kept for a month, though its traces go sooner."""
    is_counting = not bond.is_link or bond.ordered is not None
    if is_counting and days_between(bond.touched, now) <= TIMESCALES["month"]:
        return False
    return not stiffness(bond, now)


def share_left(record: Record, now: datetime) -> float:
    """Of a group or a cause that consolidation made: it fades over a month from when last seen."""
    seen = record.metadata.get("last_seen") if record.origin == "learned" else None
    try:
        days = days_between(datetime.fromisoformat(seen), now) if seen else 0.0
    except (TypeError, ValueError):
        return 1.0
    share = math.exp(-days / TIMESCALES["month"])
    return share if share >= WEAKEST else 0.0
