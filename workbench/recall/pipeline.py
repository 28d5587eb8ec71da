"""The stages of a recall, in their order."""

import time
from collections.abc import Callable, Mapping
from typing import Any

from workbench.errors import InvalidInputError
from workbench.index.index import Index
from workbench.kernels import compiled_if_slow
from workbench.recall.assemble_context import ASSEMBLE
from workbench.recall.focus import FOCUS
from workbench.recall.matching import Allowed
from workbench.recall.rank import RANK
from workbench.recall.rerank import RERANK
from workbench.recall.run import Request, Run, RunState, Stage
from workbench.recall.screen import SCREEN
from workbench.recall.seed import SEED
from workbench.recall.select import SELECT
from workbench.recall.spread import SPREAD

_PIPELINE: tuple[Stage[Any], ...] = (SCREEN, SEED, FOCUS, SPREAD, RANK, RERANK, SELECT, ASSEMBLE)
STAGES = tuple(stage.name for stage in _PIPELINE)


@compiled_if_slow()
def run_stages(index: Index, request: Request) -> tuple[RunState, dict[str, float]]:
    """The finished run, and the seconds that each stage took."""
    run = RunState(request, index, Allowed(index.nodes))
    seconds = {}
    for stage in _PIPELINE:
        if stage is RERANK and not (request.settings.rerank or stage.name in request.stages):
            continue
        started = time.perf_counter()
        stage.decide(run)
        stage.finish(run)
        seconds[stage.name] = time.perf_counter() - started
        if run.blocked is not None:
            run.blocked_at = run.blocked_at or stage.name
            break
    return run, seconds


def checked_stages(stages: object) -> dict[str, Callable[[Run], Any]]:
    if isinstance(stages, Mapping) and all(k in STAGES and callable(f) for k, f in stages.items()):
        return dict(stages)
    raise InvalidInputError(
        f"stages must map some of {', '.join(STAGES)} to functions; got {stages!r}."
    )
