"""Scoring what matched and what lit."""

import math
from types import MappingProxyType

from workbench.graph.records import Node
from workbench.recall.conflicts import successors
from workbench.recall.look_alikes import discount_look_alikes
from workbench.recall.remembering import node_scales
from workbench.recall.results import Activation
from workbench.recall.run import Run
from workbench.text.words import key_of

_LENGTH_RANGE = 3.0


def rank(run: Run, seed_count: int) -> None:
    """Order the best direct matches and every stored node that lit. Ties break by id."""
    index = run.index
    reached = (*run.spread.arrivals, *run.spread.fired, *run.anchors)
    slots = {*_candidates(run, seed_count), *(index.slots[i] for i in reached if i in index.slots)}
    speaker = index.threads.speaker_named_in(run.query) if run.query else None
    activations = [activate(run, slot, speaker) for slot in slots]
    activations = _ordered(discount_look_alikes(run, _ordered(activations)))
    run.activations = {activation.node.id: activation for activation in activations}


def _candidates(run: Run, count: int) -> list[int]:
    """The best matches. Archived ones take no place, or a large archive would hide the rest."""
    index, wanted = run.index, count
    while True:
        best = run.best_matches(wanted)
        archived = sum(index.learned.is_archived(index.nodes[slot].id) for slot in best)
        if not run.settings.use_learning or len(best) < wanted or wanted - archived >= count:
            return best
        wanted = count + 2 * archived


def _ordered(activations: list[Activation]) -> list[Activation]:
    return sorted((a for a in activations if a.score > 0), key=lambda a: (-a.score, a.node.id))


def activate(run: Run, slot: int, speaker: str | None) -> Activation:
    node = run.index.nodes[slot]
    direct, arrival = float(run.direct[slot]), run.spread.arrivals.get(node.id)
    focus = run.focus_gain.get(node.id, 0.0)
    seed_factors = run.match.factors(slot) if run.match else {"seed": direct - focus}
    if focus:
        seed_factors["focus"] = focus
    weaker, stronger = sorted((direct, arrival.energy if arrival else 0.0))
    energy, scales = stronger + run.settings.agreement * weaker, _scales(run, node, speaker)
    if credit := run.settings.credit * run.spread.leads.get(node.id, 0.0):
        scales["credit"] = 1 + credit / energy
    return Activation(
        node=node,
        score=energy * math.prod(scales.values()),
        direct=direct,
        arrival=arrival,
        seed_factors=MappingProxyType(seed_factors),
        rank_factors=MappingProxyType({"agreement": run.settings.agreement, **scales}),
    )


def _scales(run: Run, node: Node, speaker: str | None) -> dict[str, float]:
    """The named factors by which a node's score is multiplied."""
    scales = _turn_scales(run, run.index.slots[node.id]) if node.speaker and run.match else {}
    if speaker and node.speaker and key_of(node.speaker) != speaker:
        scales["other_speaker"] = run.settings.other_speaker
    if successors(run.index, node.id):
        scales["superseded"] = run.settings.superseded
    return scales | node_scales(run.index, node, run.heat.get(node.id, 0.0), run.settings)


def _turn_scales(run: Run, slot: int) -> dict[str, float]:
    """Short turns and questions match easily and say little. A thread's first brings the news."""
    index, settings = run.index, run.settings
    length = min(max(index.terms.relative_length(slot), 1 / _LENGTH_RANGE), _LENGTH_RANGE)
    scales = {"turn_length": length**settings.turn_length}
    if index.threads.neighbour(slot, -1) is None:
        scales["first_turn"] = 1 + settings.first_turn
    if index.nodes[slot].text.rstrip().endswith("?"):
        scales["asking_turn"] = settings.asking_turn
    return {name: scale for name, scale in scales.items() if scale != 1}
