"""The screen and seed stages: which nodes may take part, and the energy that a query gives each."""

from workbench.recall.allowed import Allowed
from workbench.recall.matching import Match
from workbench.recall.remembering import causal_share
from workbench.recall.run import Run


def screen(run: Run) -> None:
    index, causal = run.index, run.index.learned.causal_memories.values()
    run.allowed = Allowed(index.nodes, run.request.where)
    # A causal memory that is switched off or has faded must neither set the scale nor fire.
    if shut := [index.slots[n.id] for n in causal if not causal_share(index, n, run.settings)]:
        run.allowed.shut(shut)


def seed(run: Run) -> None:
    request = run.request
    if request.query is not None:
        asked = request.query, request.query_vector, request.settings
        run.match = Match(run.index, *asked, run.allowed, exact=request.exact)
