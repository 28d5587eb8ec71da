"""Attention as heat: it enters at what was used, flows to neighbours, and cools."""

import math
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import NamedTuple

from workbench.dynamics.clock import days_between
from workbench.graph.learned import Attention, Phase

_COOLING_DAYS = 1 / 24
_COLDEST = 0.01
_MOST_WARM = 64


class Regime(NamedTuple):
    """The share of heat that outlasts a turn, the scale of Hebbian learning, and the flow."""

    kept: float
    plasticity: float
    diffusion: float


PHASES: dict[Phase, Regime] = {
    "explore": Regime(0.9, 1.0, 0.08),
    "inference": Regime(0.7, 0.0, 0.02),
    "consolidate": Regime(0.5, 0.2, 0.0),
}


def heat_at(attention: Attention, now: datetime) -> dict[str, float]:
    left = math.exp(-days_between(attention.heated or now, now) / _COOLING_DAYS)
    return {i: heat * left for i, heat in attention.heat if heat * left >= _COLDEST}


def diffused(
    heat: Mapping[str, float], edges: Iterable[tuple[str, str, float]], rate: float
) -> dict[str, float]:
    """One step of a ← a - rate·L·a, which keeps the total.

    The flow is slowed at a hub, which would otherwise give away more than it has, and oscillate.
    """
    pairs = list(edges)
    degrees: dict[str, float] = {}
    for a, b, weight in pairs:
        degrees |= {end: degrees.get(end, 0.0) + weight for end in (a, b)}
    after = dict.fromkeys(degrees, 0.0) | dict(heat)
    for a, b, weight in pairs:
        safe_rate = min(rate, 0.5 / max(degrees[a], degrees[b], 1.0))
        flow = safe_rate * weight * (heat.get(a, 0.0) - heat.get(b, 0.0))
        after[a], after[b] = after[a] - flow, after[b] + flow
    return after


def within_budget(heat: Mapping[str, float], budget: float) -> tuple[tuple[str, float], ...]:
    """The warmest, scaled down together if they hold more than the budget."""
    warmest = sorted(heat.items(), key=lambda item: (-item[1], item[0]))[:_MOST_WARM]
    total = math.fsum(value for _, value in warmest)
    scale = budget / total if total > budget else 1.0
    return tuple((i, value * scale) for i, value in warmest if value * scale >= _COLDEST)
