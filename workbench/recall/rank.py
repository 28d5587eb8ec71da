"""Scoring what matched and what lit."""

import math
from types import MappingProxyType

from workbench.graph.records import SUPERSEDES, Node
from workbench.recall.results import Activation
from workbench.recall.run import Run
from workbench.text.words import key_of


def rank(run: Run, seed_count: int) -> None:
    """Order the best direct matches and every stored node that lit. Ties break by id."""
    index = run.index
    reached = (*run.spread.arrivals, *run.spread.fired, *run.anchors)
    slots = {*run.best_matches(seed_count), *(index.slots[i] for i in reached if i in index.slots)}
    speaker = index.threads.speaker_named_in(run.query) if run.query else None
    activations = [activate(run, slot, speaker) for slot in slots]
    activations.sort(key=lambda activation: (-activation.score, activation.node.id))
    run.activations = {a.node.id: a for a in activations if a.score > 0}


def activate(run: Run, slot: int, speaker: str | None) -> Activation:
    node = run.index.nodes[slot]
    direct, arrival = float(run.direct[slot]), run.spread.arrivals.get(node.id)
    focus = run.focus_gain.get(node.id, 0.0)
    seed_factors = run.match.factors(slot) if run.match else {"seed": direct - focus}
    if focus:
        seed_factors["focus"] = focus
    weaker, stronger = sorted((direct, arrival.energy if arrival else 0.0))
    scales = _scales(run, node, speaker)
    return Activation(
        node=node,
        score=(stronger + run.settings.agreement * weaker) * math.prod(scales.values()),
        direct=direct,
        arrival=arrival,
        seed_factors=MappingProxyType(seed_factors),
        rank_factors=MappingProxyType({"agreement": run.settings.agreement, **scales}),
    )


def _scales(run: Run, node: Node, speaker: str | None) -> dict[str, float]:
    """The named factors by which a node's score is multiplied."""
    scales = {}
    if speaker and node.speaker and key_of(node.speaker) != speaker:
        scales["other_speaker"] = run.settings.other_speaker
    if any(s.kind == SUPERSEDES and s.target == node.id for s in run.index.synapses.at(node.id)):
        scales["superseded"] = run.settings.superseded
    return scales
