"""Scoring what matched and what lit."""

import math

import numpy as np

from workbench.graph.records import Node
from workbench.index import marks
from workbench.index.slots import distinct
from workbench.index.terms import Slots
from workbench.recall.conflicts import successors
from workbench.recall.look_alikes import discount_look_alikes
from workbench.recall.matching import looked_up
from workbench.recall.ranking import Ranking, Scores
from workbench.recall.remembering import NodeScales
from workbench.recall.run import Run
from workbench.text.words import key_of

_LENGTH_RANGE = 3.0


def rank(run: Run, seed_count: int) -> None:
    """Order the best direct matches and every stored node that lit. Ties break by id."""
    lit, match, settings = run.lit, run.match, run.settings
    senders = run.slots_of((*lit.fired, *run.anchors))
    slots = distinct(_candidates(run, seed_count), lit.slots, senders)
    parts = match.parts(slots) if match else None
    direct, carried, arrivals = (
        run.direct(slots, parts),
        np.zeros(len(slots)),
        np.full(len(slots), -1),
    )
    rows = slots.searchsorted(lit.slots)
    carried[rows], arrivals[rows] = lit.energies, np.arange(len(rows))
    focus = {run.index.slots.get(i, -1): gain for i, gain in run.focus_gain.items()}
    scores = Scores(
        slots=slots,
        direct=direct,
        carried=carried,
        arrivals=arrivals,
        focus=looked_up(focus, slots),
        parts=parts,
        constants={"best": match.best, "sharpness": settings.sharpness} if match else {},
        agreement=settings.agreement,
        total=np.maximum(direct, carried) + settings.agreement * np.minimum(direct, carried),
    )
    _scale(run, scores)
    discount_look_alikes(run, scores)
    run.activations = Ranking(scores, run.index.nodes, lit.step)


def _candidates(run: Run, count: int) -> Slots:
    """The best matches. Archived ones take no place, or a large archive would hide the rest."""
    nodes, wanted = run.index.nodes, count
    while run.match or run.added:
        best = run.best_matches(wanted)[0]
        used = nodes.ids[best[(nodes.marks[best] & marks.USED) > 0]]
        archived = sum(map(run.index.learned.is_archived, used))
        if not run.settings.use_learning or len(best) < wanted or wanted - archived >= count:
            return best
        wanted = count + 2 * archived
    return np.zeros(0, np.intp)


def _scale(run: Run, scores: Scores) -> None:
    """Look at those nodes alone that may have a factor."""
    index, leads = run.index, run.lit.leads
    wanted = marks.IN_CONFLICT | marks.CAUSAL | marks.USED | marks.TURN * (run.query is not None)
    wanted |= marks.MEMORY * (index.learned.attention.started is not None)
    is_marked = (index.nodes.marks[scores.slots] & wanted) > 0
    if others := run.slots_of((*run.heat, *leads)):
        rows = scores.slots.searchsorted(others)
        is_marked[rows[np.append(scores.slots, -1)[rows] == others]] = True
    speaker = index.threads.speaker_named_in(run.query) if run.query else None
    rows, learned = is_marked.nonzero()[0], NodeScales(index, run.heat, run.settings)
    for row, slot in zip(rows.tolist(), scores.slots[rows].tolist(), strict=True):
        node, energy = index.nodes[slot], float(scores.total[row])
        scales = scores.scales[row] = _scales(run, node, slot, speaker) | learned.of(node)
        if credit := run.settings.credit * leads.get(node.id, 0.0):
            scales["credit"] = 1 + credit / energy
        scores.total[row] = energy * math.prod(scales.values())


def _scales(run: Run, node: Node, slot: int, speaker: str | None) -> dict[str, float]:
    """The named factors by which a node's score is multiplied, less the learned ones."""
    scales = _turn_scales(run, slot) if node.speaker and run.match else {}
    if speaker and node.speaker and key_of(node.speaker) != speaker:
        scales["other_speaker"] = run.settings.other_speaker
    if run.index.nodes.marks[slot] & marks.IN_CONFLICT and successors(run.index, node.id):
        scales["superseded"] = run.settings.superseded
    return scales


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
