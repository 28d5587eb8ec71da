"""The select stage: which passages get a place, within `k` and the budget, and how sure each is."""

import math
from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np

from workbench import checks
from workbench.dynamics import retention
from workbench.dynamics.retention import is_memory, traits_of
from workbench.graph.records import Node
from workbench.recall.assemble_context import cautions, tokens_of
from workbench.recall.conflicts import opponents, statement_of, successors
from workbench.recall.matching import Match
from workbench.recall.rank import RANK, SPARE_SEEDS
from workbench.recall.results import Activation, Confidence, PassedOver, steps_to
from workbench.recall.run import RunState, Stage, check_ranked, wrong_answer
from workbench.text.words import key_of

# Under this many characters, the same words in another file are about something else.
_SHORT = 200

_PINNED_RELIABILITY = 0.95
_SUPERSEDED, _CONTRADICTED = 0.3, 0.5


def _select(run: RunState) -> None:
    """Where copies used up the ranking, rank more of the direct matches."""
    _Selection(run).fill()
    while len(run.ids) < run.settings.k:
        ranked = len(run.activations)
        copies = sum(skip.cause == "redundant" for skip in run.passed_over.values())
        if copies <= SPARE_SEEDS:
            return
        run.rank_count, run.ids = ranked * 4, []
        RANK.decide(run)
        _Selection(run).fill()
        if len(run.activations) <= ranked:
            return


class _Selection:
    """Maximal marginal relevance, within `k` and the token budget."""

    def __init__(self, run: RunState) -> None:
        self._run, self._settings = run, run.settings
        self._is_diverse = run.settings.mmr_lambda < 1
        self._scores = run.activations.scores if self._is_diverse else {}
        self._statement = cache(lambda i: statement_of(run.node(i)))
        self._words = cache(lambda i: frozenset(key_of(run.node(i).text).split(" ")))
        self._tokens_used = 0
        # For each candidate left, in rank order: the pick that it is most like.
        self._nearest = dict.fromkeys(self._scores, PassedOver("redundant"))

    def fill(self) -> None:
        run, left = self._run, self._nearest
        run.ids, run.passed_over = [], {}
        picks = self._by_gain() if self._is_diverse else iter(run.activations)
        if run.successors and self._settings.superseded < 1:
            picks = self._successors_first(picks)
        while len(run.ids) < self._settings.k and (pick := next(picks, None)) is not None:
            if skip := self._as_doubtful(pick) or self._as_copy(pick) or self._charge(pick):
                run.passed_over[pick] = skip
            else:
                run.ids.append(pick)
                self._note_likeness(pick)
        lowest = min((self._scores.get(node_id, 0.0) for node_id in run.ids), default=0.0)
        run.passed_over |= {i: n for i, n in left.items() if n.other and self._scores[i] > lowest}

    def fit(self, picks: Iterable[str]) -> None:
        """Take a user's picks as they are, as far as the budget goes."""
        run = self._run
        run.ids, run.passed_over = [], {}
        for pick in picks:
            if skip := self._charge(pick):
                run.passed_over[pick] = skip
            else:
                run.ids.append(pick)

    def _by_gain(self) -> Iterator[str]:
        while self._nearest:
            pick = max(self._nearest, key=self._gain)
            del self._nearest[pick]
            yield pick

    def _successors_first(self, picks: Iterator[str]) -> Iterator[str]:
        """Whatever else scales the two, history takes no place before the current fact."""
        seen = set()
        for pick in picks:
            current = self._run.successors.get(pick) or self._run.corrections.get(pick, ())
            for node_id in (*current, pick):
                if node_id not in seen and node_id in self._run.activations:
                    seen.add(node_id)
                    self._nearest.pop(node_id, None)
                    yield node_id

    def _gain(self, node_id: str) -> float:
        balance = self._settings.mmr_lambda
        return balance * self._scores[node_id] - (1 - balance) * self._nearest[node_id].amount

    def _as_doubtful(self, pick: str) -> PassedOver | None:
        if least := self._settings.min_confidence:
            value = confidence_of(self._run, self._run.activations[pick]).value
            return PassedOver("confidence", amount=value) if value < least else None
        return None

    def _as_copy(self, pick: str) -> PassedOver | None:
        run = self._run
        for kept in run.ids if self._settings.drop_duplicates else ():
            if (
                self._statement(pick) == self._statement(kept)
                and _is_one_fact(run.node(pick), run.node(kept))
                and (pick in run.successors) == (kept in run.successors)
                and kept not in opponents(run.index, pick)
            ):
                return PassedOver("redundant", kept, 1.0)
        return None

    def _charge(self, pick: str) -> PassedOver | None:
        """Take the passage's tokens from the budget, or say how many are missing."""
        if self._settings.budget is not None:
            run = self._run
            remarks = cautions(run.index, pick, run.ids)
            total = self._tokens_used + tokens_of(len(run.ids) + 1, run.node(pick), remarks)
            if total > self._settings.budget:
                return PassedOver("budget", amount=total - self._settings.budget)
            self._tokens_used = total
        return None

    def _note_likeness(self, pick: str) -> None:
        index = self._run.index
        for other, nearest in self._nearest.items():
            likeness = index.vectors.similarity(index.slots[other], index.slots[pick])
            if likeness is None:
                ours, theirs = self._words(pick), self._words(other)
                likeness = len(ours & theirs) / len(ours | theirs)
            if likeness > nearest.amount:
                self._nearest[other] = PassedOver("redundant", pick, likeness)


def _is_one_fact(node: Node, copy: Node) -> bool:
    """January's "Rent, 900" is not February's, but a long passage in two files was copied."""
    is_copied = len(node.text) >= _SHORT and all(name.role != "cell" for name in node.names)
    return node.metadata == copy.metadata and (node.file == copy.file or is_copied)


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
    if len(chain) < 2:
        return own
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
