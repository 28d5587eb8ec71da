"""The bounds on a spread: the threshold, the cap on nodes lit, and the width."""

from collections.abc import Iterable

from workbench.recall.results import Spread, Step
from workbench.recall.run import RunState


def by_energy(steps: Iterable[Step]) -> list[Step]:
    return sorted(steps, key=lambda step: (-step.energy, step.node))


def first_of(run: RunState, ordered: Iterable[Step]) -> list[Step]:
    """The first `width`. Copies of one text share a place, or they would crowd out the rest."""
    chosen = []
    texts: set[tuple[str, str]] = set()
    for step in ordered:
        node = run.node(step.node)
        text = ("text", node.text) if node.text and not node.speaker else ("id", node.id)
        if text in texts or len(texts) < run.settings.width:
            texts.add(text)
            chosen.append(step)
        else:
            break
    return chosen


class Lighting:
    """Lights nodes on behalf of a summing rule, and records those that it turns away."""

    def __init__(self, run: RunState, starts: Iterable[Step], given: Iterable[Step]) -> None:
        self._settings = run.settings
        self.spread = Spread({step.node: step for step in given})
        self._lit = {step.node for step in starts}

    def passes(self, step: Step, level: float) -> bool:
        """Whether `level` reaches the threshold."""
        if level > 0 and level >= self._settings.threshold:
            return True
        earlier = self.spread.faint.get(step.node)
        if earlier is None or level > earlier.energy:
            self.spread.faint[step.node] = step
        return False

    def admit(self, steps: Iterable[Step]) -> list[Step]:
        """Light as many as `max_lit` has room for, strongest first."""
        admitted = []
        for step in by_energy(steps):
            if step.node in self._lit or len(self._lit) < self._settings.max_lit:
                self._lit.add(step.node)
                self.spread.arrivals[step.node] = step
                admitted.append(step)
            else:
                self.spread.capped.setdefault(step.node, step)
        return admitted
