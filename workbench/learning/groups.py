"""Sets of passages that keep being used together become hyperedges."""

from collections import Counter
from dataclasses import replace
from itertools import combinations

from workbench.dynamics import bonds
from workbench.graph.edges import hyperedge_from
from workbench.graph.learned import Turn
from workbench.graph.records import Hyperedge
from workbench.learning.ledger import Ledger
from workbench.learning.turn import TURNS_KEPT
from workbench.store.tables import HYPEREDGES

LABEL = "recalled together"
_WEIGHT = 0.8
_LARGEST = 6
_MOST_PER_NODE = 4


def regroup(ledger: Ledger) -> list[str]:
    """Make or renew the recurring groups, and drop those that faded. Gives the new ones' ids."""
    writer = ledger.writer
    stored = {
        edge.members: edge
        for edge in ledger.index.hyperedges.all()
        if edge.origin == "learned" and edge.label == LABEL
    }
    candidates = stored | {edge.members: edge for edge in _recurring(ledger)}
    kept: dict[tuple[str, ...], Hyperedge] = {}
    memberships: Counter[str] = Counter()
    for edge in sorted(candidates.values(), key=_recency, reverse=True):
        has_room = all(memberships[member] < _MOST_PER_NODE for member in edge.members)
        if has_room and bonds.share_left(edge, ledger.now) and not _is_given(ledger, edge):
            kept[edge.members] = edge
            memberships.update(edge.members)
    for members in stored.keys() - kept.keys():
        writer.delete(HYPEREDGES, stored[members].id)
    written = [writer.put_hyperedge(edge) for edge in kept.values()]
    return [edge_id for edge_id, outcome in written if outcome == "added"]


def _is_given(ledger: Ledger, edge: Hyperedge) -> bool:
    """The user's own group of the same members and label must not be replaced by one that fades."""
    return any(twin.origin != "learned" for twin in ledger.writer.twins_of(edge))


def _recency(edge: Hyperedge) -> tuple[object, ...]:
    return edge.metadata.get("last_turn", 0), len(edge.members), edge.members


def _recurring(ledger: Ledger) -> list[Hyperedge]:
    """For each triple that recurs, all that its turns had in common."""
    settings = ledger.settings
    turns_of: dict[tuple[str, ...], list[Turn]] = {}
    for turn in ledger.turns(TURNS_KEPT) if settings.use_learned_groups else ():
        for triple in combinations(sorted(turn.used[:_LARGEST]), 3):
            turns_of.setdefault(triple, []).append(turn)
    found = {
        frozenset.intersection(*(frozenset(turn.used[:_LARGEST]) for turn in turns)): turns
        for turns in turns_of.values()
        if len(turns) >= settings.group_after
    }
    edges = []
    for members, turns in found.items():
        evidence = {
            "turns": len(turns),
            "last_turn": turns[0].number,
            "last_seen": max(turn.at for turn in turns).isoformat(),
        }
        edge = hyperedge_from(members, label=LABEL, weight=_WEIGHT, salience=1, metadata=evidence)
        edges.append(replace(edge, kind="context", origin="learned"))
    return edges
