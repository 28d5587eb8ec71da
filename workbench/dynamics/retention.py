"""How well a node is remembered through time: its traces, activation and retrievability."""

import math
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from workbench.dynamics.clock import days_between
from workbench.graph.learned import Retention
from workbench.graph.records import Node
from workbench.settings import Settings

USES_KEPT = 16
# A use counts as at least this many days old, or the latest would swamp all else.
_YOUNGEST = 1 / 24


# The Memory Chain, solved exactly: a working trace that fades fast feeds a core trace.


class Chain(NamedTuple):
    """dr₁/dt = -fast·r₁ and dr₂/dt = transfer·r₁ - slow·r₂, with rates per day."""

    fast: float
    slow: float
    transfer: float

    @classmethod
    def of(cls, importance: float, settings: Settings) -> "Chain":
        transfer = settings.transfer * (0.2 + importance**2)
        return cls(settings.working_fade, settings.core_fade, transfer)

    def working_after(self, working: float, days: float) -> float:
        return working * math.exp(-self.fast * days)

    def core_after(self, working: float, core: float, days: float) -> float:
        gap = abs(self.fast - self.slow)
        flow = -math.expm1(-gap * days) / gap if gap else days
        passed = self.transfer * working * flow * math.exp(-min(self.fast, self.slow) * days)
        return core * math.exp(-self.slow * days) + passed

    def peak(self, working: float, core: float, days: float) -> float:
        """The most that the core trace reaches within these days."""
        return self.core_after(working, core, min(days, self._days_rising(working, core)))

    def _days_rising(self, working: float, core: float) -> float:
        inflow, gap = self.transfer * working, self.fast - self.slow
        if inflow <= self.slow * core:
            return 0.0
        if not self.slow or not self.fast:
            return math.inf
        # The general form is all rounding error where the rates are nearly equal.
        if math.isclose(self.fast, self.slow, rel_tol=1e-7):
            return 1 / self.slow - core / inflow
        return (math.log(self.fast / self.slow) - math.log1p(gap * (core / inflow))) / gap


# What a node's type of memory says about it.


class Traits(NamedTuple):
    importance: float
    fading_per_day: float
    reliability: float


TRAITS = {
    "factual": Traits(0.3, 0.03, 0.85),
    "episodic": Traits(0.4, 0.10, 0.90),
    "relational": Traits(0.6, 0.02, 0.75),
    "emotional": Traits(0.9, 0.01, 0.95),
    "procedural": Traits(0.5, 0.01, 0.90),
    "opinion": Traits(0.3, 0.05, 0.60),
    "causal": Traits(0.7, 0.02, 0.70),
}


def is_memory(node: Node) -> bool:
    """A memory can be forgotten. A document's passage can only lose what use has added."""
    return node.origin != "document" or node.memory_type is not None or node.importance is not None


def traits_of(node: Node) -> Traits:
    """Those of its type, factual by default, with its own importance if it has one."""
    traits = TRAITS[node.memory_type or "factual"]
    return traits if node.importance is None else traits._replace(importance=node.importance)


# A node's retention through time: its traces, ACT-R activation and Ebbinghaus retrievability.


def unused(node: Node, now: datetime) -> Retention:
    """A memory starts as if used once, when it was made. A passage starts with nothing."""
    made = node.created or now
    blank = Retention(id=node.id, origin="learned", as_of=made, since=made, refreshed=made)
    return replace(blank, working=1.0, uses=(made,), spacing=1.0) if is_memory(node) else blank


def current(
    held: Retention, node: Node, started: datetime | None, now: datetime, settings: Settings
) -> Retention:
    """As it is now. Its time stands still until the memory has `started` to learn."""
    if started is None:
        return held
    if held.as_of < started:
        uses = tuple(max(use, started) for use in held.uses)
        held = replace(held, as_of=started, since=started, refreshed=started, uses=uses)
    if held.pinned:
        return replace(held, as_of=max(held.as_of, now), refreshed=max(held.refreshed, now))
    chain, days = Chain.of(traits_of(node).importance, settings), days_between(held.as_of, now)
    return replace(
        held,
        as_of=max(held.as_of, now),
        working=chain.working_after(held.working, days),
        core=chain.core_after(0.0, held.core, days),
        pending=chain.core_after(held.working, held.pending, days),
        peak=max(held.peak, chain.peak(held.working, held.core + held.pending, days)),
    )


def used(held: Retention, now: datetime) -> Retention:
    """Use renews the working trace. It adds to stability only as far as a day has passed."""
    gap = days_between(held.uses[-1], now) if held.uses else math.inf
    uses = (*held.uses, max((now, *held.uses[-1:])))
    return replace(
        revived(held, now),
        since=held.since if held.uses else now,
        uses=uses[-USES_KEPT:],
        older_uses=held.older_uses + len(uses[:-USES_KEPT]),
        spacing=held.spacing - math.expm1(-gap),
    )


def revived(held: Retention, now: datetime) -> Retention:
    """With a full working trace, and out of the archive."""
    if held.layer == "archive":
        held = replace(held, layer="working", peak=held.core + held.pending)
    return replace(held, working=max(held.working, 1.0), refreshed=max(held.refreshed, now))


def activation(held: Retention, now: datetime, exponent: float) -> float:
    """ACT-R's base level, ln Σ age^-exponent, in days. Older uses count as evenly spread."""
    ages = [max(_YOUNGEST, days_between(use, now)) for use in held.uses]
    total = sum(age**-exponent for age in ages)
    if held.older_uses and ages:
        near, far, power = ages[0], days_between(held.since, now), 1 - exponent
        is_a_span = far > near * (1 + 1e-9)
        mean = (far**power - near**power) / (power * (far - near)) if is_a_span else near**-exponent
        total += held.older_uses * mean
    return math.log(total) if total else -math.inf


def stability(held: Retention, node: Node, settings: Settings) -> float:
    """The days in which retrievability falls to 1/e."""
    traits = traits_of(node)
    practice = 1 + settings.spacing * math.log1p(held.spacing)
    sleep = 1 + 0.2 * math.log1p(days_between(held.since, held.slept or held.since))
    return practice * (0.5 + traits.importance) * sleep / traits.fading_per_day


def retrievability(held: Retention, node: Node, settings: Settings) -> float:
    """Of a retention that is current. A document's passage can always be looked up."""
    if not is_memory(node):
        return 1.0
    return math.exp(-days_between(held.refreshed, held.as_of) / stability(held, node, settings))


def strength(held: Retention, node: Node, settings: Settings) -> float:
    return (held.working + held.core) * retrievability(held, node, settings)
