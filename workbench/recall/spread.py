"""The spread stage: choosing the nodes that fire first, and the rule."""

from workbench.recall.firing import Lighting, by_energy, strongest
from workbench.recall.guided import spread_guided
from workbench.recall.results import Step
from workbench.recall.run import Run
from workbench.recall.summing import spread_classic, spread_paper

_RULES = {"classic": spread_classic, "paper": spread_paper}
_ROOM_FOR_COPIES = 50


def spread(run: Run) -> None:
    given = [Step(run.node(node_id).id, 1.0) for node_id in run.request.starts]
    given = [step for step in given if run.allows(step.node)]
    run.spread.arrivals.update({step.node: step for step in given})
    starts = by_energy({step.node: step for step in (*_first_to_fire(run), *given)}.values())
    if run.settings.depth or given:
        rule = _RULES.get(run.settings.rule_name, spread_guided)
        rule(run, starts, Lighting(run, starts))


def _first_to_fire(run: Run) -> list[Step]:
    """The `width` best matches, and the anchors of the focus."""
    index, settings = run.index, run.settings
    best = run.best_matches(min(settings.width + _ROOM_FOR_COPIES, settings.max_lit))
    matches = strongest(run, (Step(index.nodes[slot].id, float(run.direct[slot])) for slot in best))
    anchors = [
        Step(a, float(run.direct[index.slots[a]]) if a in index.slots else run.focus_gain[a])
        for a in run.anchors
    ]
    return [s for s in (*matches, *anchors) if s.energy > 0 and s.energy >= settings.threshold]
