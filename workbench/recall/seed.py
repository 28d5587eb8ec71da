"""The screen and seed stages: which nodes may take part, and the energy that a query gives each."""

import numpy as np

from workbench.recall.matching import match_query
from workbench.recall.run import Run


def screen(run: Run) -> None:
    if where := run.request.where:
        run.allowed = np.zeros(run.index.slot_count, bool)
        run.allowed[[slot for slot, node in run.index.nodes.items() if where(node)]] = True


def seed(run: Run) -> None:
    if run.query is not None:
        vector = run.request.query_vector
        run.match = match_query(run.index, run.query, vector, run.settings, run.allowed)
        run.direct = run.match.energy
