"""The seed stage: the energy that each passage gets for its own match with the query."""

from functools import partial

import numpy as np

from workbench.recall.matching import Match
from workbench.recall.periods import what_happened
from workbench.recall.run import RunState, Stage, checked_numbers


def match_query(run: RunState) -> None:
    request = run.request
    if run.timing.is_listing:
        run.added = what_happened(run)
        run.allowed.confine_to(list(run.added))
    elif request.query is not None:
        asked = run.timing.matter, request.query_vector, request.settings
        run.match = Match(run.index, *asked, run.allowed, exact=request.exact)


def _adopt(run: RunState, seeds: dict[str, float]) -> None:
    """The match stays, since it also steers the spread. An empty query has nothing to steer by."""
    if not (run.query or "").strip():
        run.match = None
    built_in, slots = run.seeds(), run.index.slots
    run.matched = np.array(run.slots_of(i for i in seeds if seeds[i] == built_in.get(i)), np.intp)
    run.added = {slots[i]: e for i, e in seeds.items() if i in slots and e != built_in.get(i)}


SEED = Stage("seed", match_query, RunState.seeds, partial(checked_numbers, "seed"), _adopt)
