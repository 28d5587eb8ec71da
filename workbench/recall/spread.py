"""The spread stage: choosing the nodes that fire first, and the rule."""

import numpy as np

from workbench.recall.firing import Lighting, by_energy, first_of
from workbench.recall.guided import spread_guided
from workbench.recall.lit import Lit
from workbench.recall.results import Step
from workbench.recall.run import Run
from workbench.recall.summing import spread_classic, spread_paper

_RULES = {"classic": spread_classic, "paper": spread_paper}
_ROOM_FOR_COPIES = 50


def spread(run: Run) -> None:
    given = [Step(run.node(node_id).id, 1.0) for node_id in run.request.starts]
    given = [step for step in given if run.allows(step.node)]
    starts = by_energy({step.node: step for step in (*_first_to_fire(run), *given)}.values())
    if not run.settings.depth and not given:
        return
    if rule := _RULES.get(run.settings.rule_name):
        lighting = Lighting(run, starts, given)
        rule(run, starts, lighting)
        run.lit = Lit.of(lighting.spread, run.index.slots)
    else:
        run.lit = spread_guided(run, starts, given)


def _first_to_fire(run: Run) -> list[Step]:
    """The `width` best matches, and the anchors of the focus."""
    index, settings = run.index, run.settings
    if not (run.match or run.added or run.anchors):
        return []
    slots, energies = run.best_matches(min(settings.width + _ROOM_FOR_COPIES, settings.max_lit))
    matches = first_of(run, map(Step, index.nodes.ids[slots].tolist(), energies.tolist()))
    stored = [anchor for anchor in run.anchors if anchor in index.slots]
    direct = run.direct(np.array(run.slots_of(stored), np.intp)).tolist() if stored else []
    energy = run.focus_gain | dict(zip(stored, direct, strict=True))
    anchors = [Step(anchor, energy[anchor]) for anchor in run.anchors]
    return [s for s in (*matches, *anchors) if s.energy > 0 and s.energy >= settings.threshold]
