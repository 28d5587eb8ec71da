"""Bonds: strengthened by use together, rehearsed by random walks, relaxed and pruned."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import combinations
from random import Random

from workbench.dynamics import bonds
from workbench.dynamics.heat import PHASES
from workbench.graph.learned import Bond
from workbench.learning.learned_state import Ledger

_REHEARSAL_TURNS = 5
_WALKS, _STEPS = 20, 4
_RELAXATIONS = 2


def coactivate(
    ledger: Ledger, levels: Mapping[str, float], *, is_feedback: bool
) -> list[tuple[str, str]]:
    """Gives the pairs that became links. Feedback counts as enough co-recalls to make one."""
    settings, new = ledger.settings, []
    rate = settings.learning_rate * PHASES[ledger.attention.phase].plasticity
    repeats = settings.link_after if is_feedback else 1
    for a, b in combinations(levels, 2) if rate and settings.use_hebbian else ():
        old = ledger.bond(a, b)
        bond = bonds.strengthened(
            old, ledger.now, 1 - (1 - rate * levels[a] * levels[b]) ** repeats
        )
        count = old.coactivations + repeats
        is_link = old.is_link or (
            count >= settings.link_after and bool(bonds.stiffness(bond, ledger.now))
        )
        ledger.set_bond(replace(bond, coactivations=count, is_link=is_link))
        if is_link and not old.is_link:
            new.append((bond.source, bond.target))
    return new


def prune(ledger: Ledger, node_id: str) -> int:
    """Drop a node's spent bonds, and its weakest over the bound. Gives how many were links.

    Links, and pairs that are still counting, each have the bound to themselves: otherwise a node
    that is full could never learn anything new.
    """
    now, most = ledger.now, ledger.settings.max_learned_degree
    dropped: list[Bond] = []
    by_state: dict[bool, list[Bond]] = {True: [], False: []}
    for bond in ledger.bonds_at(node_id).values():
        (dropped if bonds.is_spent(bond, now) else by_state[bond.is_link]).append(bond)
    for live in by_state.values():
        if len(live) > most:
            live.sort(key=lambda bond: (_worth(bond, ledger), bond.touched, bond.id), reverse=True)
            dropped += live[most:]
    for bond in dropped:
        ledger.drop_bond(bond)
    return sum(bond.is_link for bond in dropped)


def _worth(bond: Bond, ledger: Ledger) -> float:
    """The evidence for an order of events weighs like stiffness, or it would always go first."""
    order = 1 - 0.9 ** max(bond.forward, bond.backward)
    return max(bonds.stiffness(bond, ledger.now), order)


def rehearse_if_due(ledger: Ledger, seed: int, at_once: Sequence[str]) -> None:
    """Every fifth turn, from the nodes of those turns; and after feedback, from its own."""
    settings, number = ledger.settings, ledger.attention.turns
    starts = list(at_once)
    if number % _REHEARSAL_TURNS == 0:
        starts += [node_id for turn in ledger.turns(_REHEARSAL_TURNS) for node_id in turn.used]
    is_plastic = PHASES[ledger.attention.phase].plasticity > 0
    if starts and is_plastic and settings.use_rehearsal and settings.rehearsal:
        random = Random(f"{seed}:{number}")
        # Rehearsal changes no stiffness, so all the walks can be made before any is applied.
        springs_at = cache(partial(_springs_at, ledger))
        walks = (_walk(springs_at, random.choice(starts), random) for _ in range(_WALKS))
        for (a, b), crossings in Counter(pair for walk in walks for pair in walk).items():
            bond = ledger.bonds_at(a)[b]
            ledger.set_bond(bonds.rehearsed(bond, ledger.now, settings.rehearsal, crossings))


def _walk(
    springs_at: Callable[[str], list[tuple[str, float]]], node_id: str, random: Random
) -> Iterator[tuple[str, str]]:
    """The pairs that it crosses."""
    came_from = None
    for _ in range(_STEPS):
        ways = {other: k for other, k in springs_at(node_id) if other != came_from}
        if not ways:
            return
        (following,) = random.choices(list(ways), list(ways.values()))
        yield min(node_id, following), max(node_id, following)
        came_from, node_id = node_id, following


def relax(ledger: Ledger, node_ids: Sequence[str]) -> None:
    """Move these nodes towards rest. The others wait for their own turn, or a consolidation."""
    pulls = {node_id: pull for node_id in node_ids if (pull := _springs_at(ledger, node_id))}
    places = {j: ledger.position(j) for j in {*pulls, *(j for p in pulls.values() for j, _ in p)}}
    for _ in range(_RELAXATIONS):
        places |= {
            i: bonds.relaxed(i, places[i], [(places[j], k) for j, k in pull])
            for i, pull in pulls.items()
        }
    for node_id in pulls:
        ledger.set_retention(replace(ledger.retention(node_id), position=places[node_id]))


def _springs_at(ledger: Ledger, node_id: str) -> list[tuple[str, float]]:
    found = ((i, bonds.stiffness(bond, ledger.now)) for i, bond in ledger.bonds_at(node_id).items())
    return sorted((other, stiffness) for other, stiffness in found if stiffness)
