"""The rank stage: a score for all that matched or lit, made of named factors."""

import math
from collections.abc import Mapping

import numpy as np

from workbench.dynamics import retention
from workbench.dynamics.retention import is_memory, traits_of
from workbench.graph.learned import CAUSAL, is_causal_memory
from workbench.graph.records import ASIDE, SUPERSEDES, Node
from workbench.index.bm25 import Floats, Slots
from workbench.index.index import DISCOUNTED, IN_CONFLICT, MEMORY, TURN, USED, Index
from workbench.index.nodes import distinct
from workbench.recall.conflicts import corrections_of_copies
from workbench.recall.matching import Match, looked_up
from workbench.recall.order import scale_by_order
from workbench.recall.periods import best_in_periods, scale_by_periods
from workbench.recall.results import Ranking, Scores, Step, Via
from workbench.recall.run import RunState, Stage, check_ranked, checked_numbers
from workbench.recall.screen import causal_share, trust_scales, trust_share
from workbench.recall.statements import oblique_statements
from workbench.recall.title_fit import title_fits
from workbench.recall.validity import (
    history,
    holds,
    latest_successors,
    may_have_history,
    successors,
)
from workbench.settings import Settings
from workbench.text.words import key_of

SPARE_SEEDS = 25
_LENGTH_RANGE = 3.0
# Of a fact that changed more often within the period, the latest so many and the first are ranked.
_MOST_HEIRS = 25

_STRONG_PATH = 0.5


def _rank(run: RunState) -> None:
    """Order the best direct matches and every stored node that lit. Ties break by id."""
    seed_count = run.rank_count or max(run.settings.k, SPARE_SEEDS) + SPARE_SEEDS
    slots = distinct(_candidates(run, seed_count), run.lit.slots, run.lit.fired, run.anchor_slots)
    if len(oblique := oblique_statements(run)):
        slots, run.oblique = distinct(slots, oblique), run.index.nodes.ids[oblique].tolist()
    slots = _with_heirs(run, distinct(slots, best_in_periods(run)) if run.timing.periods else slots)
    lit, match, settings = run.lit, run.match, run.settings
    parts = match.parts(slots) if match else None
    direct, carried, arrivals = (
        run.direct(slots, parts),
        np.zeros(len(slots)),
        np.full(len(slots), -1),
    )
    rows = slots.searchsorted(lit.slots)
    carried[rows], arrivals[rows] = lit.energies, np.arange(len(rows))
    has_fired = np.zeros(len(slots), bool)
    has_fired[slots.searchsorted(lit.fired)] = True
    scores = Scores(
        slots=slots,
        direct=direct,
        carried=carried,
        arrivals=arrivals,
        focus=looked_up(run.focus_gain, slots),
        parts=parts,
        is_matched=None if run.matched is None else np.isin(slots, run.matched),
        constants={"best": match.best, "sharpness": settings.sharpness} if match else {},
        agreement=settings.agreement,
        total=np.maximum(direct, carried) + settings.agreement * np.minimum(direct, carried),
        has_fired=has_fired,
    )
    _scale(run, scores)
    _doubt(run, scores)
    discount_look_alikes(run, scores)
    scale_by_periods(run, scores)
    run.activations = Ranking(scores, run.index.nodes, lit.step)
    if not settings.rerank:
        scale_by_order(run)


def _candidates(run: RunState, count: int) -> Slots:
    """The best matches. Archived ones take no place, or a large archive would hide the rest."""
    nodes, wanted = run.index.nodes, count
    while run.match or run.added:
        best = run.best_matches(wanted)[0]
        used = nodes.ids[best[(nodes.marks[best] & USED) > 0]]
        archived = sum(map(run.index.learned.is_archived, used))
        if not run.settings.use_learning or len(best) < wanted or wanted - archived >= count:
            return best
        wanted = count + 2 * archived
    return np.zeros(0, np.intp)


def _with_heirs(run: RunState, slots: Slots) -> Slots:
    """A correction seldom repeats the question's words, so it is found by what it replaced.

    For a question about the past it is the other way round.
    """
    index, nodes, then = run.index, run.index.nodes, run.then

    def ended(among: Slots) -> dict[str, tuple[str, ...]]:
        marked = among[(nodes.marks[among] & (IN_CONFLICT | DISCOUNTED)) > 0]
        return latest_successors(index, nodes.ids[marked].tolist(), run.allows, then)

    run.successors = ended(slots)
    if run.query is None or run.settings.superseded == 1:
        return slots
    heirs = dict(run.successors)
    if heirs:
        run.corrections = corrections_of_copies(index, map(nodes.__getitem__, slots), heirs)
    heirs = _holding_instead(run, slots) | heirs
    if heirs and (steps := _handed_on(run, heirs)):
        reached = np.array(run.slots_of(steps), np.intp)
        run.lit = run.lit.raised_by(list(steps.values()), index.slots)
        run.successors = ended(reached) | run.successors
        return distinct(slots, reached)
    return slots


def _holding_instead(run: RunState, slots: Slots) -> dict[str, tuple[str, ...]]:
    """For each fact with a history: the others of it that held at the time asked about."""
    index, then = run.index, run.then
    if not index.times.version_count:
        slots = slots[(index.nodes.marks[slots] & IN_CONFLICT) > 0]
    holding: dict[str, tuple[str, ...]] = {}
    found = {}
    for slot in slots.tolist():
        node_id = index.nodes.ids[slot]
        if node_id in run.successors or not may_have_history(index, slot):
            continue
        if then.start < then.end or not holds(index, node_id, then):
            if node_id not in holding:
                family = history(index, node_id)
                held = tuple(i for i in family if run.allows(i) and holds(index, i, then))
                holding |= dict.fromkeys(family, held[-_MOST_HEIRS:] + held[:1])
            found[node_id] = tuple(i for i in holding[node_id] if i != node_id)
    return found


def _handed_on(run: RunState, heirs: Mapping[str, tuple[str, ...]]) -> dict[str, Step]:
    """By heir: the whole energy of a node in whose place it holds, if that beats its own."""
    held = _strongest_steps(run, list(set(heirs).union(*heirs.values())))
    steps: dict[str, Step] = {}
    for giver, takers in heirs.items():
        sender, is_over = held[giver], run.successors.get(giver) == takers
        share = trust_share(run, giver, sender.energy)
        factors = {"successor" if is_over else "history": 1.0}
        factors |= {"trust": share} if share < 1 else {}
        around = run.index.synapses.special.at(giver)
        links = {s.other_end(giver): s.id for s in around if s.kind == SUPERSEDES}
        for heir in takers:
            if (energy := sender.energy * share) > steps.get(heir, held[heir]).energy:
                via = Via("synapse", SUPERSEDES if is_over else "same fact", links.get(heir))
                steps[heir] = Step(heir, energy, sender.hop + 1, sender, via, factors)
    return steps


def _strongest_steps(run: RunState, node_ids: list[str]) -> dict[str, Step]:
    """Each node's own match, or its arrival where that is stronger."""
    lit, slots = run.lit, np.array(run.slots_of(node_ids), np.intp)
    steps = {i: Step(i, e) for i, e in zip(node_ids, run.direct(slots).tolist(), strict=True)}
    arrivals = map(lit.step, np.isin(lit.slots, slots).nonzero()[0].tolist())
    return steps | {step.node: step for step in arrivals if step.energy > steps[step.node].energy}


def _scale(run: RunState, scores: Scores) -> None:
    """Look at those nodes alone that may have a factor."""
    index, leads = run.index, run.lit.leads
    wanted = IN_CONFLICT | DISCOUNTED | USED | TURN * (run.query is not None)
    wanted |= MEMORY * (index.learned.attention.started is not None)
    is_marked = (index.nodes.marks[scores.slots] & wanted) > 0
    if others := [*run.slots_of(run.heat), *leads]:
        rows = scores.slots.searchsorted(others)
        is_marked[rows[np.append(scores.slots, -1)[rows] == others]] = True
    speaker = index.threads.speaker_named_in(run.query) if run.query else None
    rows, learned = is_marked.nonzero()[0], NodeScales(index, run.heat, run.settings)
    for row, slot in zip(rows.tolist(), scores.slots[rows].tolist(), strict=True):
        node, energy = index.nodes[slot], float(scores.total[row])
        scales = scores.scales[row] = _scales(run, node, slot, speaker) | learned.of(node)
        if credit := run.settings.credit * leads.get(slot, 0.0):
            scales["credit"] = 1 + credit / energy
        scores.total[row] = energy * math.prod(scales.values())


def _doubt(run: RunState, scores: Scores) -> None:
    """Scale down a less trusted source, and a passage that only borrows its title."""
    doubts = {}
    if run.settings.trust_weight and run.index.guards.trust:
        doubts["trust"] = trust_scales(run, scores.slots)
    if run.query and run.lit.roots is not None and run.settings.use_entities:
        # Only where the graph or a name has lifted it above what search gives.
        is_lifted = (scores.arrivals >= 0) | scores.has_fired
        is_lifted |= scores.parts.name > 0 if scores.parts else False
        doubts["title_fit"] = fits = np.ones(len(is_lifted))
        fits[is_lifted] = title_fits(run, scores.slots[is_lifted])
    for name, scales in doubts.items():
        for row in (scales < 1).nonzero()[0].tolist():
            scores.scales.setdefault(row, {})[name] = float(scales[row])
            scores.total[row] *= scales[row]


def _scales(run: RunState, node: Node, slot: int, speaker: str | None) -> dict[str, float]:
    """The named factors by which a node's score is multiplied, less the learned ones."""
    scales = (
        _turn_scales(run, slot) if node.speaker and (run.match or run.timing.is_listing) else {}
    )
    if speaker and node.speaker and key_of(node.speaker) != speaker:
        scales["other_speaker"] = run.settings.other_speaker
    if node.kind == ASIDE:
        scales["aside"] = run.settings.aside
    if node.id in run.successors:
        is_replaced = successors(run.index, node.id, run.then)
        scales["superseded" if is_replaced else "expired"] = run.settings.superseded
    return scales


def _turn_scales(run: RunState, slot: int) -> dict[str, float]:
    """Short turns and questions match easily and say little. A thread's first brings the news."""
    index, settings = run.index, run.settings
    length = min(max(index.terms.relative_length(slot), 1 / _LENGTH_RANGE), _LENGTH_RANGE)
    scales = {"turn_length": length**settings.turn_length}
    if index.threads.neighbour(slot, -1) is None:
        scales["first_turn"] = 1 + settings.first_turn
    if index.nodes[slot].text.rstrip().endswith("?"):
        scales["asking_turn"] = settings.asking_turn
    return {name: scale for name, scale in scales.items() if scale != 1}


# The named factors by which use and time change a score.


def node_scales(index: Index, node: Node, heat: float, settings: Settings) -> dict[str, float]:
    """Each is 1 for a passage that was never used, and is then left out."""
    learned = index.learned
    causal = causal_share(index, node, settings) if is_causal_memory(node) else 1.0
    if not causal:
        return {CAUSAL: 0.0}
    if not settings.use_learning or not (heat or learned.tracks(node)):
        return {}
    held = learned.retention_of(node, index.now, settings)
    scales = {
        CAUSAL: causal,
        "pinned": settings.pinned if held.pinned else 1.0,
        "archived": settings.archived if held.layer == "archive" else 1.0,
        "reward": 1 + settings.reward_weight * held.reward,
        "heat": 1 + settings.heat * heat,
    }
    if learned.attention.started:
        odds = math.exp(retention.activation(held, index.now, settings.recency_exponent))
        forgotten = 1 - retention.retrievability(held, node, settings)
        importance = traits_of(node).importance if is_memory(node) else 0.5
        scales |= {
            "activation": 1 + settings.activation * odds / (1 + odds),
            "trace_strength": 1 + settings.trace_strength * math.tanh(held.working + held.core),
            "retrievability": 1 - settings.forgetting * forgotten,
            "importance": 1 + settings.importance_weight * (importance - 0.5),
        }
    return {name: scale for name, scale in scales.items() if scale != 1}


class NodeScales:
    """`node_scales` for one run. Memories that were never used have few different sets of them."""

    def __init__(self, index: Index, heat: Mapping[str, float], settings: Settings) -> None:
        self._index, self._heat, self._settings = index, heat, settings
        self._of_unused: dict[tuple[object, ...], dict[str, float]] = {}

    def of(self, node: Node) -> dict[str, float]:
        learned, heat = self._index.learned, self._heat.get(node.id, 0.0)
        started = learned.attention.started
        if heat or not started or node.id in learned.retentions or is_causal_memory(node):
            return node_scales(self._index, node, heat, self._settings)
        since = max(node.created or self._index.now, started)
        kind = since, is_memory(node), node.memory_type, node.importance
        if kind not in self._of_unused:
            self._of_unused[kind] = node_scales(self._index, node, 0.0, self._settings)
        return self._of_unused[kind]


# Making room for the next hop, by discounting passages that match only as a better one does.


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
    at_stake[scores.slots.searchsorted(run.anchor_slots)] = 0.0
    return scores.direct - (1 - run.settings.look_alike) * sameness * at_stake


# The stage, and a user's function in its place.


def _checked(run: RunState, answer: object) -> dict[str, float]:
    scores = checked_numbers("rank", run, answer, "score")
    check_ranked("rank", run, scores)
    return scores


def _adopt(run: RunState, scores: dict[str, float]) -> None:
    run.activations = run.activations.rescored(scores, run.index.nodes)


def _limit_energy(run: RunState) -> None:
    """The limit is on the spread, but what was handed to successors here counts too."""
    most = run.settings.max_energy
    if most is not None and (total := run.lit.energies.sum() + sum(run.lit.entity_energies)) > most:
        run.blocked_at = "spread"
        run.blocked = (
            f"The spread carried energy {total:.1f}, over the limit of {most:g}. "
            "Lower depth or decay, or raise max_energy."
        )


RANK = Stage("rank", _rank, lambda run: run.activations.scores, _checked, _adopt, _limit_energy)
