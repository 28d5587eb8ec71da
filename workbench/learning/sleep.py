"""What consolidation does to each node: its traces settle, and it may change layer."""

from dataclasses import replace
from random import Random

from workbench.dynamics.chain import Chain
from workbench.dynamics.clock import days_between
from workbench.dynamics.memory_types import is_memory, traits_of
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
        held = replace(before, core=before.core + before.pending, pending=0.0, slept=before.as_of)
        if before.layer == "archive" and (boost := _replay(before, node, ledger, seed)):
            held = replace(held, core=held.core + boost)
            moves["replayed"].append(node.id)
        layer = _layer(held, node, ledger.settings)
        if layer != before.layer:
            moves[layer].append(node.id)
        is_demoted = layer != "core" and held.peak >= ledger.settings.promote_at
        ledger.set_retention(
            replace(held, layer=layer, peak=held.core if is_demoted else held.peak)
        )
    return moves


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
