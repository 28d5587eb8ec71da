"""A node's retention through time: its traces, ACT-R activation and Ebbinghaus retrievability."""

import math
from dataclasses import replace
from datetime import datetime

from workbench.dynamics.chain import Chain
from workbench.dynamics.clock import days_between
from workbench.dynamics.memory_types import is_memory, traits_of
from workbench.graph.learned import Retention
from workbench.graph.records import Node
from workbench.settings import Settings

USES_KEPT = 16
# A use counts as at least this many days old, or the latest would swamp all else.
_YOUNGEST = 1 / 24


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
