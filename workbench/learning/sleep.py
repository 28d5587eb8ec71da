"""What consolidation does to each node: its traces settle, and it may change layer."""

from dataclasses import replace
from random import Random

from workbench.dynamics.clock import days_between
from workbench.dynamics.retention import Chain, is_memory, traits_of
from workbench.graph.learned import Layer, Retention
from workbench.graph.records import Node
from workbench.learning.ledger import Ledger
from workbench.settings import Settings

# Long enough for any core trace to have passed its peak.
_FOREVER_DAYS = 100_000.0


def sleep(ledger: Ledger, seed: int) -> dict[str, list[str]]:
    """Gives the ids that entered each layer, and those that were `replayed`."""
    moves: dict[str, list[str]] = {"working": [], "core": [], "archive": [], "replayed": []}
    for node in ledger.tracked():
        before = ledger.retention(node.id)
        boost = _replay(before, node, ledger, seed) if before.layer == "archive" else 0.0
        if boost:
            moves["replayed"].append(node.id)
        held = settled(replace(before, core=before.core + boost), node, ledger.settings)
        if held.layer != before.layer:
            moves[held.layer].append(node.id)
        ledger.set_retention(held)
    return moves


def settled(held: Retention, node: Node, settings: Settings) -> Retention:
    """A current retention, with what was pending in its core trace, and in its due layer."""
    held = replace(held, core=held.core + held.pending, pending=0.0, slept=held.as_of)
    layer = _layer(held, node, settings)
    is_demoted = layer != "core" and held.peak >= settings.promote_at
    return replace(held, layer=layer, peak=held.core if is_demoted else held.peak)


def _layer(held: Retention, node: Node, settings: Settings) -> Layer:
    """Each test, once true, stays true until the next use: so it matters not when it is made."""
    if held.pinned:
        return "core"
    if held.layer == "archive":
        return "archive"
    chain = Chain.of(traits_of(node).importance, settings)
    to_come = chain.peak(held.working, held.core, _FOREVER_DAYS)
    if held.layer == "core" or held.peak >= settings.promote_at:
        if held.working + to_come >= settings.demote_at:
            return "core"
    elif max(held.working, to_come) >= settings.archive_at:
        return "working"
    return "archive" if is_memory(node) else "working"


def _replay(held: Retention, node: Node, ledger: Ledger, seed: int) -> float:
    """Each day gives a chance. Replay slows fading, but lifts nothing out of the archive."""
    settings = ledger.settings
    nights = settings.replay_share * days_between(held.slept or held.since, ledger.now)
    count = int(nights + Random(f"{seed}:{node.id}:{ledger.now.timestamp()}").random())
    room = settings.archive_at - held.core - held.pending
    if room <= 0:
        return 0.0
    step = min(
        1.0, settings.replay_boost * (0.5 + traits_of(node).importance) / settings.archive_at
    )
    return room * (1 - (1 - step) ** count)
