"""Bonds between nodes that are used together: how they grow and fade, and pull as springs."""

import hashlib
import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import datetime
from statistics import NormalDist

import numpy as np

from workbench.dynamics.clock import days_between
from workbench.graph.learned import Bond
from workbench.graph.records import Record

# In days.
TIMESCALES = {"day": 1.0, "week": 7.0, "month": 30.0}
WEAKEST = 0.02

Point = tuple[float, float, float]
# Two ids and a stiffness.
Spring = tuple[str, str, float]


# A bond's three traces: how use raises them, rehearsal moves them and time lowers them.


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


# Bonds as springs. Each node is tied to a fixed anchor, and its bonds pull it towards others.


def anchor_of(node_id: str) -> Point:
    """A point on the unit sphere, which follows from the id alone."""
    digest = hashlib.blake2b(node_id.encode(), digest_size=12).digest()
    shares = ((int.from_bytes(digest[i : i + 4]) + 0.5) / 2**32 for i in (0, 4, 8))
    x, y, z = map(NormalDist().inv_cdf, shares)
    length = math.hypot(x, y, z)
    return x / length, y / length, z / length


def energy(positions: Mapping[str, Point], springs: Iterable[Spring]) -> float:
    stretched = (k * math.dist(positions[a], positions[b]) ** 2 for a, b, k in springs)
    displaced = (math.dist(point, anchor_of(i)) ** 2 for i, point in positions.items())
    return (math.fsum(stretched) + math.fsum(displaced)) / 2


def relaxed(node_id: str, position: Point, pulls: Iterable[tuple[Point, float]]) -> Point:
    """Half-way to where its anchor and springs balance. Any nodes may take this step at once."""
    (x, y, z), total = anchor_of(node_id), 1.0
    for point, k in pulls:
        x, y, z, total = x + k * point[0], y + k * point[1], z + k * point[2], total + k
    return (
        (position[0] + x / total) / 2,
        (position[1] + y / total) / 2,
        (position[2] + z / total) / 2,
    )


def at_rest(springs: list[Spring]) -> dict[str, Point]:
    """Where the steps lead: the one state of least energy, (L + I)⁻¹ times the anchors."""
    if not springs:
        return {}
    from scipy import sparse
    from scipy.sparse.csgraph import laplacian
    from scipy.sparse.linalg import cg

    node_ids = sorted({end for a, b, _ in springs for end in (a, b)})
    place, size = {node_id: i for i, node_id in enumerate(node_ids)}, len(node_ids)
    rows, columns, weights = zip(*((place[a], place[b], k) for a, b, k in springs), strict=True)
    one_way = sparse.csr_array((weights, (rows, columns)), shape=(size, size))
    system = laplacian(one_way + one_way.T) + sparse.eye_array(size)
    anchors = np.array([anchor_of(node_id) for node_id in node_ids])
    axes = [cg(system, axis, rtol=1e-12)[0].tolist() for axis in anchors.T]
    return dict(zip(node_ids, zip(*axes, strict=True), strict=True))


def contraction(a: str, b: str, at_a: Point | None, at_b: Point | None) -> float:
    """The share of the distance between their anchors that two nodes have closed."""
    start_a, start_b = anchor_of(a), anchor_of(b)
    length = math.dist(at_a or start_a, at_b or start_b)
    return max(0.0, 1 - length / math.dist(start_a, start_b))
