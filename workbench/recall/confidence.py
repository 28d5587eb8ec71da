"""How far a result can be relied on: how well it matches, times how sound a memory it is."""

import math

import numpy as np

from workbench.dynamics import retention
from workbench.dynamics.retention import is_memory, traits_of
from workbench.graph.records import Node
from workbench.recall.conflicts import opponents, successors
from workbench.recall.matching import Match
from workbench.recall.results import Activation, Confidence, steps_to
from workbench.recall.run import RunState

_PINNED_RELIABILITY = 0.95
_SUPERSEDED, _CONTRADICTED = 0.3, 0.5


def confidence_of(run: RunState, activation: Activation) -> Confidence:
    match = _match(run, run.match, activation) if run.match else min(1.0, activation.energy)
    return Confidence(match, _trust(run, activation))


def _match(run: RunState, match: Match, activation: Activation) -> float:
    """By itself; or with the passages on its path, less for each share of energy lost on it."""
    slots = run.index.slots
    own = match.absolute(np.array([slots[activation.node.id]]))
    if not activation.arrival or not activation.arrival.previous:
        return own
    chain = steps_to(activation.arrival)
    path = np.array([slots[step.node] for step in chain if step.node in slots])
    return max(
        own, match.absolute(path) * math.sqrt(min(1.0, activation.carried / chain[0].energy))
    )


def _trust(run: RunState, activation: Activation) -> float:
    node = activation.node
    trust = _soundness(run, node) if is_memory(node) else 1.0
    if successors(run.index, node.id):
        return trust * _SUPERSEDED
    return trust * _CONTRADICTED if opponents(run.index, node.id) else trust


def _soundness(run: RunState, node: Node) -> float:
    index, settings = run.index, run.settings
    reliability, retrievability = traits_of(node).reliability, 1.0
    if settings.use_learning and index.learned.tracks(node):
        held = index.learned.retention_of(node, index.now, settings)
        reliability = max(reliability, _PINNED_RELIABILITY) if held.pinned else reliability
        retrievability = retention.retrievability(held, node, settings)
    return 0.7 * reliability + 0.3 * retrievability
