"""Spike-timing-dependent plasticity: counting which event comes shortly before which."""

from dataclasses import replace
from itertools import product

from workbench.dynamics.heat import PHASES
from workbench.graph.learned import Turn
from workbench.learning.ledger import Ledger

_TURNS_BACK = 3
_MOST_EVENTS = 4


def count_order(ledger: Ledger, turn: Turn) -> list[str]:
    """Count each event shortly before this turn's. Gives those events."""
    settings = ledger.settings
    if not settings.use_causes or not PHASES[ledger.attention.phase].plasticity:
        return []
    for node_id in turn.events:
        held = ledger.retention(node_id)
        ledger.set_retention(replace(held, leads=held.leads + 1))
    pairs: dict[tuple[str, str], None] = {}
    effects = list(turn.events[:_MOST_EVENTS])
    for earlier in ledger.turns(_TURNS_BACK + 1)[1:]:
        # Either way, as the clock may have been set back between the two.
        if abs(turn.at.timestamp() - earlier.at.timestamp()) > settings.causal_window:
            break
        # What came before an event's last occurrence was counted then.
        effects = [effect for effect in effects if effect not in earlier.events]
        causes = [cause for cause in earlier.events[:_MOST_EVENTS] if cause not in turn.events]
        pairs |= dict.fromkeys(product(causes, effects))
    for cause, effect in pairs:
        bond = ledger.bond(cause, effect)
        if bond.ordered is None:
            first, second = (
                max(0, ledger.retention(end).leads - 1) for end in (bond.source, bond.target)
            )
            bond = replace(bond, source_leads=first, target_leads=second)
        latest = max(bond.touched, ledger.now)
        bond = replace(bond, ordered=latest, touched=latest)
        if cause == bond.source:
            ledger.set_bond(replace(bond, forward=bond.forward + 1))
        else:
            ledger.set_bond(replace(bond, backward=bond.backward + 1))
    return list(dict.fromkeys(cause for cause, _ in pairs))
