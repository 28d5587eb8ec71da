"""The spread stage: choosing the nodes that fire first, and the rule."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import numpy as np

from workbench.recall.results import Lit, Spread, Step, by_energy, steps_to
from workbench.recall.rules.guided import ROOM_FOR_COPIES, spread_guided, within_width
from workbench.recall.rules.summing import spread_classic, spread_paper
from workbench.recall.run import RunState, Stage, checked_numbers

_RULES = {"classic": spread_classic, "paper": spread_paper}


def _spread(run: RunState) -> None:
    given = [Step(run.node(node_id).id, 1.0) for node_id in run.request.starts]
    given = [step for step in given if run.allows(step.node)]
    starts = by_energy({step.node: step for step in (*_first_to_fire(run), *given)}.values())
    if run.settings.depth or given:
        run.lit = _RULES.get(run.settings.rule_name, spread_guided)(run, starts, given)


def _first_to_fire(run: RunState) -> list[Step]:
    """The `width` best matches, and the anchors of the focus."""
    index, settings = run.index, run.settings
    if not (run.match or run.added or run.anchors):
        return []
    count = min(settings.width + ROOM_FOR_COPIES, settings.max_lit)
    slots, energies = run.first_matches = run.best_matches(count)
    matches = map(Step, index.nodes.ids[slots[: within_width(run, slots)]], energies.tolist())
    anchors = list(map(Step, run.entity_gain, run.entity_gain.values()))
    if len(stored := run.anchor_slots):
        anchors += map(Step, index.nodes.ids[stored].tolist(), run.direct(stored).tolist())
    return [s for s in (*matches, *anchors) if s.energy > 0 and s.energy >= settings.threshold]


def _energies(run: RunState) -> dict[str, float]:
    return {node_id: step.energy for node_id, step in run.spread.arrivals.items()}


def _adopt(run: RunState, energies: dict[str, float]) -> None:
    """A node whose energy is as it was keeps its path. Any other is lit without a hop.

    Where the energy came from still counts for the senders' credit, and for look-alikes.
    """
    before, slots = run.spread, run.index.slots
    kept = {i: step for i, step in before.arrivals.items() if energies.get(i) == step.energy}
    arrivals = {i: kept.get(i) or Step(i, e) for i, e in energies.items() if e}
    came = {i: before.arrivals.get(i, step) for i, step in arrivals.items()}
    still = _senders(came.values())
    fired = set(before.fired) - (_senders(before.arrivals.values()) - still) if still else still
    leads = {
        slot: lead for slot, lead in run.lit.leads.items() if run.index.nodes.ids[slot] in fired
    }
    roots = None
    if run.lit.roots is not None:
        paths = (steps_to(step) for step in came.values() if step.node in slots)
        roots = np.array([slots.get(p[0].node, -1) if p[1:] else -1 for p in paths], np.intp)
    lit = Lit.of(Spread(arrivals, fired=fired), slots)
    run.lit = replace(lit, leads=leads, roots=roots)


def _senders(arrivals: Iterable[Step]) -> set[str]:
    return {sender.node for step in arrivals for sender in steps_to(step)[:-1]}


SPREAD = Stage("spread", _spread, _energies, partial(checked_numbers, "spread"), _adopt)
