"""The screen and seed stages: which nodes may take part, and the energy that a query gives each."""

import numpy as np

from workbench.recall.matching import Match, match_query
from workbench.recall.remembering import causal_share
from workbench.recall.run import Run

_AFTER_SEEDING = frozenset({"decay", "threshold", "depth", "k", "mmr_lambda", "rule", "width"})


def screen(run: Run) -> None:
    if where := run.request.where:
        run.allowed = np.zeros(run.index.slot_count, bool)
        run.allowed[[slot for slot, node in run.index.nodes.items() if where(node)]] = True
    # A causal memory that is switched off or has faded must neither set the scale nor fire.
    index, causal = run.index, run.index.learned.causal_memories.values()
    if shut := [index.slots[n.id] for n in causal if not causal_share(index, n, run.settings)]:
        run.allowed = np.ones(index.slot_count, bool) if run.allowed is None else run.allowed
        run.allowed[shut] = False


def seed(run: Run) -> None:
    if run.query is not None:
        run.match = _match(run, run.query)
        run.direct = run.match.energy


def _match(run: Run, query: str) -> Match:
    """The last match is kept, since no slider changes it."""
    index, vector, settings = run.index, run.request.query_vector, run.settings
    if run.allowed is not None:
        return match_query(index, query, vector, settings, run.allowed)
    others = {name: value for name, value in vars(settings).items() if name not in _AFTER_SEEDING}
    key = (query, None if vector is None else vector.tobytes(), others)
    if index.last_match is None or index.last_match[0] != key:
        index.last_match = key, match_query(index, query, vector, settings)
    match: Match = index.last_match[1]
    return match
