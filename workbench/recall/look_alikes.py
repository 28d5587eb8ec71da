"""Making room for the next hop, by discounting passages that match only as a better one does."""

import numpy as np

from workbench.index.bm25 import Floats, Slots
from workbench.index.index import TURN
from workbench.recall.matching import Match
from workbench.recall.ranking import Scores
from workbench.recall.run import RunState

_STRONG_PATH = 0.5


def discount_look_alikes(run: RunState, scores: Scores) -> None:
    """Scale down each passage whose query words are as well matched by those above it.

    Only the part of its own match that the graph does not bear out is at stake. What a
    look-alike passed on is scaled down with it.
    """
    lit = run.lit
    if run.match is None or not run.match.has_terms or lit.roots is None or not len(lit.roots):
        return
    ranked = run.index.nodes.strongest(scores.slots, scores.total)
    if not len(ranked):
        return
    # Where the graph found only weak paths, as for a single-hop question, little room is needed.
    need = min(1.0, float(lit.energies.max()) / _STRONG_PATH)
    sameness = np.zeros(len(scores.slots))
    sameness[ranked] = need * (1 - _novelties(run.match, scores.slots[ranked]))
    own = _own_energies(run, scores, sameness)
    shares = np.divide(own, scores.direct, out=np.ones(len(own)), where=scores.direct > 0)
    roots = np.where(scores.arrivals < 0, -1, lit.roots[scores.arrivals])
    carried = scores.carried * np.where(roots < 0, 1.0, shares[scores.slots.searchsorted(roots)])
    scores.look_alike = np.ones(len(own))
    energies = np.maximum(scores.direct, scores.carried)
    scores.look_alike[ranked] = np.maximum(own, carried)[ranked] / energies[ranked]
    scores.total = scores.total * scores.look_alike


def _novelties(match: Match, ranked: Slots) -> Floats:
    """The share of each passage's word score that exceeds the best of those above it."""
    scores = match.term_scores(ranked)
    above, below = np.maximum.accumulate(scores, axis=1)[:, :-1], scores[:, 1:]
    new, own = np.maximum(below - above, 0.0).sum(axis=0), below.sum(axis=0)
    return np.append(1.0, np.divide(new, own, out=np.zeros(len(own)), where=own > 0))


def _own_energies(run: RunState, scores: Scores, sameness: Floats) -> Floats:
    """Turns of a dialogue keep theirs, as the same words on another day are another event."""
    at_stake = np.maximum(scores.direct - scores.focus - scores.carried, 0.0)
    at_stake[(run.index.nodes.marks[scores.slots] & TURN) > 0] = 0.0
    at_stake[scores.slots.searchsorted(run.slots_of(run.anchors))] = 0.0
    return scores.direct - (1 - run.settings.look_alike) * sameness * at_stake
