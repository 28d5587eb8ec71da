"""The select stage: which passages get a place, within `k` and the budget, and how sure each is."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from workbench import checks
from workbench.dynamics import retention
from workbench.dynamics.retention import is_memory, traits_of
from workbench.graph.records import Node
from workbench.recall.assemble_context import remarks_on, tokens_of
from workbench.recall.conflicts import opponents
from workbench.recall.matching import Match
from workbench.recall.rank import RANK, SPARE_SEEDS
from workbench.recall.redundancy import Copies, Variety
from workbench.recall.rerank import RERANK
from workbench.recall.results import Activation, Confidence, PassedOver, steps_to
from workbench.recall.run import RunState, Stage, check_ranked, wrong_answer
from workbench.recall.validity import has_ended

_FAINT = 0.005
# Whoever asks for more wants a ranking to score or to browse, with its faint end.
_LONGEST_CONTEXT = 10
_PINNED_RELIABILITY = 0.95
_SUPERSEDED, _CONTRADICTED = 0.3, 0.5


def _select(run: RunState) -> None:
    """Where copies used up the ranking, rank more of the direct matches."""
    _Selection(run).fill()
    while len(run.ids) < run.settings.k:
        copies = sum(skip.cause == "redundant" for skip in run.passed_over.values())
        if copies <= SPARE_SEEDS:
            return
        ranked, ids = run.activations.scores, run.ids
        run.rank_count, run.ids = len(ranked) * 4, []
        RANK.decide(run)
        RERANK.decide(run)
        if len(run.activations) == len(ranked) and run.activations.scores == ranked:
            run.ids = ids
            return
        _Selection(run).fill()
        if len(run.activations) <= len(ranked):
            return


class _Selection:
    """The ranking's order or that of marginal relevance, within `k` and the token budget."""

    def __init__(self, run: RunState) -> None:
        self._run, self._settings = run, run.settings
        self._places: dict[str, int] = {}
        self._tokens_used = 0
        run.ids, run.passed_over = [], {}

    def fill(self) -> None:
        run, settings = self._run, self._settings
        copies = Copies(run) if settings.drop_duplicates else None
        variety = Variety(run) if settings.mmr_lambda < 1 else None
        picks = iter(variety or run.activations)
        if run.successors and settings.superseded < 1:
            picks = self._successors_first(picks, variety)
        while len(run.ids) < settings.k and (pick := next(picks, None)) is not None:
            if skip := self._as_doubtful(pick) or (copies and copies.as_copy(pick)):
                run.passed_over[pick] = skip
            elif self._take(pick):
                if copies:
                    copies.note(pick)
                if variety:
                    variety.note(pick)
        if variety:
            run.passed_over |= variety.outdone()
        if run.timing.is_listing:
            run.ids.sort(key=lambda i: float(run.index.times.starts(run.index.slots[i])))
        elif settings.superseded < 1 and () in map(run.successors.get, run.ids):
            # Nothing stands before what has only expired, and it must not lead.
            run.ids.sort(key=lambda i: i in run.successors)

    def fit(self, picks: Iterable[str]) -> None:
        """Take a user's picks as they are, as far as the budget goes."""
        for pick in picks:
            self._take(pick)

    def _successors_first(self, picks: Iterator[str], variety: Variety | None) -> Iterator[str]:
        """Whatever else scales the two, history takes no place before the current fact."""
        seen = set()
        for pick in picks:
            current = self._run.successors.get(pick) or self._run.corrections.get(pick, ())
            for node_id in (*current, pick):
                if node_id not in seen and node_id in self._run.activations:
                    seen.add(node_id)
                    if variety:
                        variety.drop(node_id)
                    yield node_id

    def _as_doubtful(self, pick: str) -> PassedOver | None:
        if self._run.request.as_of and pick in self._run.successors:
            return PassedOver("ended")
        if self._is_faint(pick):
            return PassedOver("faint")
        if least := self._settings.min_confidence:
            value = confidence_of(self._run, self._run.activations[pick]).value
            return PassedOver("confidence", amount=value) if value < least else None
        return None

    def _is_faint(self, pick: str) -> bool:
        """Every vector is a little like every other, which is no reason to show a passage."""
        run = self._run
        if not (run.ids and run.match) or run.changed or pick in run.successors:
            return False
        if self._settings.k > _LONGEST_CONTEXT:
            return False
        this, best = (run.activations[i] for i in (pick, run.ids[0]))
        if this.seed_factors.get("words") or this.seed_factors.get("focus"):
            return False
        own, top, *taken = (
            run.activations[i].rank_factors.get(RERANK.name, 1.0) for i in (pick, *run.ids)
        )
        # The re-ranker lowers nearly all scores, and so is heard only in a passage's favour: if it
        # likes it nearly as well as the best, or better than one that has a place.
        is_liked = own >= top / 2 or own > min(taken, default=top)
        is_vouched_for = RERANK.name in this.rank_factors and is_liked
        return not is_vouched_for and this.score / own < _FAINT * best.score / top

    def _take(self, pick: str) -> bool:
        """Give the passage a place and its tokens, or note how many are missing."""
        run, budget = self._run, self._settings.budget
        if budget is not None:
            remarks = remarks_on(run, pick, self._places)
            total = self._tokens_used + tokens_of(len(run.ids) + 1, run.node(pick), remarks)
            if total > budget:
                run.passed_over[pick] = PassedOver("budget", amount=total - budget)
                return False
            self._tokens_used = total
        self._places.setdefault(pick, len(run.ids))
        run.ids.append(pick)
        return True


# How far a result can be relied on: how well it matches, times how sound a memory it is.


def confidence_of(run: RunState, activation: Activation) -> Confidence:
    match = _match(run, run.match, activation) if run.match else min(1.0, activation.energy)
    return Confidence(match, _trust(run, activation))


def _match(run: RunState, match: Match, activation: Activation) -> float:
    """By itself; or with the passages on its path, less for each share of energy lost on it.

    What a user's stage seeded need share no word with the question, so there the energy counts.
    """
    slots = run.index.slots
    slot = slots[activation.node.id]
    chain = steps_to(activation.arrival) if activation.arrival else []
    if run.was_seeded(slot) or (chain and run.was_seeded(slots.get(chain[0].node, -1))):
        return min(1.0, activation.energy)
    own = match.absolute(np.array([slot]))
    if len(chain) < 2 or own >= (kept := math.sqrt(min(1.0, activation.carried / chain[0].energy))):
        return own
    path = np.array([slots[step.node] for step in chain if step.node in slots])
    return max(own, match.absolute(path) * kept)


def _trust(run: RunState, activation: Activation) -> float:
    node = activation.node
    trust = _soundness(run, node) if is_memory(node) else 1.0
    if has_ended(run.index, node.id, run.then):
        return trust * _SUPERSEDED
    return trust * _CONTRADICTED if opponents(run.index, node.id, run.then) else trust


def _soundness(run: RunState, node: Node) -> float:
    index, settings = run.index, run.settings
    reliability, retrievability = traits_of(node).reliability, 1.0
    if settings.use_learning and index.learned.tracks(node):
        held = index.learned.retention_of(node, index.now, settings)
        reliability = max(reliability, _PINNED_RELIABILITY) if held.pinned else reliability
        retrievability = retention.retrievability(held, node, settings)
    return 0.7 * reliability + 0.3 * retrievability


# The stage, and a user's function in its place.


def _checked(run: RunState, answer: object) -> list[str]:
    if not isinstance(answer, Iterable) or isinstance(answer, str):
        raise wrong_answer("select", "a list of ids", answer)
    picks = list(checks.labels("An id", answer))
    check_ranked("select", run, picks)
    return picks


SELECT = Stage(
    "select", _select, lambda run: run.ids, _checked, lambda run, ids: _Selection(run).fit(ids)
)
