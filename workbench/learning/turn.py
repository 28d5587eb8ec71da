"""One turn of use, and the order of events that it shows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

from workbench.dynamics import retention
from workbench.dynamics.heat import PHASES
from workbench.graph.learned import Turn
from workbench.learning import attention, hebbian
from workbench.learning.learned_state import Ledger
from workbench.recall.snapshot import Snapshot
from workbench.store.tables import TURNS
from workbench.text.words import counted

_TURNS_BACK = 3
_MOST_EVENTS = 4

TURNS_KEPT = 200
# Pairs grow with the square of this.
_MOST_PAIRED = 16


# Spike-timing-dependent plasticity: counting which event comes shortly before which.


def _count_order(ledger: Ledger, turn: Turn) -> list[str]:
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


@dataclass(frozen=True)
class Learned:
    """What a turn did: the nodes that it `used`, and the pairs that became links.

    >>> import workbench as wb
    >>> memory = wb.Memory(embedder=None)
    >>> kiln = memory.add("The kiln is fired on Fridays.", id="kiln")
    >>> glaze = memory.add("Glaze needs a day to dry.", id="glaze")
    >>> memory.learn(memory.recall("kiln"), useful=[kiln, glaze]).new_links
    [('glaze', 'kiln')]
    """

    used: list[str]
    new_links: list[tuple[str, str]]

    def __repr__(self) -> str:
        return (
            f"Learned from {counted(len(self.used), 'passage')}; new links: {len(self.new_links)}."
        )


def learn(ledger: Ledger, snapshot: Snapshot, useful: Sequence[str] | None, seed: int) -> Learned:
    selected = [node_id for node_id in snapshot.ids if node_id in ledger.index.slots]
    if useful is None:
        scores = {node_id: snapshot.activations[node_id].score for node_id in selected}
        used = {node_id: score / max(scores.values()) for node_id, score in scores.items()}
    else:
        used = {ledger.node(node_id).id: 1.0 for node_id in useful}
    if not used:
        return Learned([], [])
    before = ledger.attention
    ledger.attention = replace(before, started=before.started or ledger.now, turns=before.turns + 1)
    for node_id in used:
        ledger.set_retention(retention.used(ledger.retention(node_id), ledger.now))
    paired = dict(list(used.items())[:_MOST_PAIRED])
    turn = _record(ledger, tuple(paired), _events(ledger, paired, is_feedback=useful is not None))
    if useful is not None:
        # The question will find the same best match again, so a way must lead on from there.
        paired = dict.fromkeys(_best_match(snapshot, selected), 1.0) | paired
    new_links = hebbian.coactivate(ledger, paired, is_feedback=useful is not None)
    earlier = _count_order(ledger, turn)
    for node_id in (*paired, *earlier):
        hebbian.prune(ledger, node_id)
    hebbian.rehearse_if_due(ledger, seed, at_once=list(paired) if useful is not None else [])
    hebbian.relax(ledger, list(paired))
    attention.warm(ledger, used)
    return Learned(list(used), [(a, b) for a, b in new_links if b in ledger.bonds_at(a)])


def _best_match(snapshot: Snapshot, selected: list[str]) -> list[str]:
    return sorted(selected, key=lambda node_id: -snapshot.activations[node_id].direct)[:1]


def _events(ledger: Ledger, used: dict[str, float], *, is_feedback: bool) -> tuple[str, ...]:
    """A turn's event is its best result, or what was said to help."""
    events = list(used) if is_feedback else list(used)[:1]
    return tuple(node_id for node_id in events if ledger.node(node_id).origin != "learned")


def _record(ledger: Ledger, used: tuple[str, ...], events: tuple[str, ...]) -> Turn:
    number, writer = ledger.attention.turns, ledger.writer
    turn = Turn(
        id=str(number), origin="learned", number=number, at=ledger.now, used=used, events=events
    )
    writer.put(TURNS, turn)
    for old in writer.select(TURNS).values():
        if old.number <= number - TURNS_KEPT:
            writer.delete(TURNS, old.id)
    return turn
