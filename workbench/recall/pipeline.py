"""screen, seed, focus, spread, select, assemble."""

import time
from collections.abc import Callable

from workbench.index.index import Index
from workbench.recall import guarding
from workbench.recall.allowed import Allowed
from workbench.recall.assemble import assemble
from workbench.recall.custom import ADOPT
from workbench.recall.focus import focus
from workbench.recall.rank import rank
from workbench.recall.run import Request, Run
from workbench.recall.seed import screen, seed
from workbench.recall.select import select
from workbench.recall.spread import spread

_SPARE_SEEDS = 25


def _select_enough(run: Run) -> None:
    """Where copies used up the ranking, look further down the direct matches."""
    select(run)
    while len(run.ids) < run.settings.k:
        ranked = len(run.activations)
        copies = sum(skip.cause == "redundant" for skip in run.passed_over.values())
        if copies <= _SPARE_SEEDS:
            return
        rank(run, ranked * 4)
        select(run)
        if len(run.activations) == ranked:
            return


_STAGES: dict[str, Callable[[Run], None]] = {
    "screen": screen,
    "seed": seed,
    "focus": focus,
    "spread": spread,
    "select": _select_enough,
    "assemble": assemble,
}


def run_stages(index: Index, request: Request) -> tuple[Run, dict[str, float]]:
    """The finished run, and the seconds that each stage took."""
    run = Run(request, index, Allowed(index.nodes))
    seconds = {}
    for name, built_in in _STAGES.items():
        started = time.perf_counter()
        if custom := request.stages.get(name):
            ADOPT[name](run, custom(run))
        else:
            built_in(run)
        if name == "spread":
            rank(run, max(request.settings.k, _SPARE_SEEDS) + _SPARE_SEEDS)
        if guard := guarding.AFTER.get(name):
            guard(run)
        seconds[name] = time.perf_counter() - started
        if run.blocked is not None:
            run.blocked_at = name
            break
    return run, seconds
