"""Making room for what the graph found, at the cost of matches that add nothing new."""

from dataclasses import replace
from types import MappingProxyType

import numpy as np

from workbench.recall.matching import Match
from workbench.recall.results import Activation
from workbench.recall.run import Run

_STRONG_PATH = 0.5


def discount_look_alikes(run: Run, ranked: list[Activation]) -> list[Activation]:
    """Scale down each passage whose query words are as well matched by those above it.

    Only the part of its own match that the graph does not bear out is at stake. What a
    look-alike passed on is scaled down with it.
    """
    if run.match is None or not run.match.terms or not _was_steered(run):
        return ranked
    novelties = _novelties(run, run.match, ranked)
    # Where the graph found only weak paths, as for a single-hop question, little room is needed.
    need = min(1.0, max(step.energy for step in run.spread.arrivals.values()) / _STRONG_PATH)
    kept = {
        a.node.id: _own_energy(run, a, need * (1 - n))
        for a, n in zip(ranked, novelties, strict=True)
    }
    shares = {a.node.id: kept[a.node.id] / a.direct for a in ranked if a.direct}
    discounted = []
    for activation in ranked:
        start = activation.arrival.chain()[0].node if activation.arrival else ""
        carried = activation.carried * shares.get(start, 1.0)
        own = kept[activation.node.id]
        discounted.append(_scaled(activation, max(own, carried) / activation.energy))
    return discounted


def _was_steered(run: Run) -> bool:
    return run.settings.rule not in ("classic", "paper") and any(
        step.previous for step in run.spread.arrivals.values()
    )


def _novelties(run: Run, match: Match, ranked: list[Activation]) -> list[float]:
    """The share of each passage's word score that exceeds the best of those above it."""
    scores = match.term_scores(np.array([run.index.slots[a.node.id] for a in ranked], np.intp))
    above, below = np.maximum.accumulate(scores, axis=1)[:, :-1], scores[:, 1:]
    new, own = np.maximum(below - above, 0.0).sum(axis=0), below.sum(axis=0)
    shares: list[float] = np.divide(new, own, out=np.zeros(len(own)), where=own > 0).tolist()
    return [1.0, *shares][: len(ranked)]


def _own_energy(run: Run, activation: Activation, sameness: float) -> float:
    """Turns of a dialogue keep theirs, as the same words on another day are another event."""
    if activation.node.speaker or activation.node.id in run.anchors:
        return activation.direct
    at_stake = activation.direct - activation.seed_factors.get("focus", 0.0) - activation.carried
    return activation.direct - (1 - run.settings.look_alike) * sameness * max(at_stake, 0.0)


def _scaled(activation: Activation, scale: float) -> Activation:
    if scale == 1:
        return activation
    factors = MappingProxyType({**activation.rank_factors, "look_alike": scale})
    return replace(activation, score=activation.score * scale, rank_factors=factors)
