"""How likely each of the best passages is to state the matter that a question asks about.

The weights are log odds. `scripts/fit_signs.py` fits those that go with the adapted models.
"""

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from workbench.encoders import statements as trained
from workbench.graph.records import Node
from workbench.index.bm25 import Floats, Slots
from workbench.index.times import seconds
from workbench.recall.matching import Match
from workbench.recall.results import Activation
from workbench.recall.run import RunState
from workbench.recall.screen import trust_share
from workbench.recall.validity import history, may_have_history, start_of
from workbench.text.changes import Cues, are_parallel, cues_in, is_first_person
from workbench.text.dates import without_dates
from workbench.text.names import subject_in
from workbench.text.words import major_terms

# One of the adapted cross-encoders, and a call that has it read nodes against the question.
Reader = Callable[[str, Sequence[str]], list[float]]
Read = Callable[[Reader, Sequence[Node]], list[float]]

# So many of the best by score are weighed, and as many of the closest in meaning. The adapted
# vectors pick the latter from a longer list. Both counts are higher where a model then reads.
_WEIGHED, _LISTED = 6, 40
_PICKED_IF_READ, _LISTED_IF_READ = 16, 200
_LONGEST_NOTE = 1200

# The slowest model judges only so many, of those whose odds are open. What the others made of these
# then counts by this share.
_JUDGED, _OPEN, _BEFORE_JUDGING = 4, (-8.0, 7.0), 0.5

# What makes a passage the best statement of the matter, beside the log of its score.
_LEADS, _FITS_TIME, _HAS_HISTORY, _IS_REMARK, _IS_EVIDENT = 0.5, 1.5, 4.5, -2.0, 1.5
# Evidence counts down to here. Where nothing reads like a statement, search keeps its say.
_LEAST_EVIDENCE = -4.0

_AGAINST_HISTORY, _CERTAIN = -6.0, 20.0
# The words of a passage are not read if its odds cannot exceed this.
_HOPELESS, _HOPELESS_IF_READ = -0.5, -3.0
# The models learnt from people who ask about themselves. A question about a named speaker is as
# often about one remark, as "How does Ana describe the feeling of dancing?" is. So the best match
# has a longer lead, and each term beyond a few speaks against a change.
_LEADS_IF_NAMED, _FEW_TERMS, _FURTHER_TERM = 6.0, 1.5, -1.0
# Likeness counts as far as it exceeds that of the passage at this place, or all turns of one
# speaker would be on one matter. A small memory has no crowd, so the reader must say more there.
_CROWD, _LEAST_CROWD = 5, 0.3


class Signs(NamedTuple):
    """What bears on whether a passage states the same matter as the best one, or their weights."""

    constant: float
    evidence: float
    # The evidence again if it is negative, as a model's no counts for more than its yes.
    doubt: float
    likeness: float
    closeness: float
    # It takes more to replace a state than to have come before it.
    would_replace: float
    # The rest are read from the words, which is the slow part.
    has_new_value: float = 0.0
    announces: float = 0.0
    muses: float = 0.0
    is_of_another: float = 0.0
    is_parallel: float = 0.0


# By whether there are the adapted vectors and cross-encoders. The first row is set by hand.
_WEIGHTS = {
    (False, False): Signs(-1.3, 0.0, 0.0, 6.0, 1.5, -1.0, 1.0, 1.5, -2.0, -2.0, -4.0),
    (True, False): Signs(-0.4, 0.4, 0.7, 3.6, -0.7, -1.0, 1.0, 1.5, -2.2, 0.0, -4.0),
    (False, True): Signs(0.1, 0.8, 0.0, 9.0, 0.2, -0.5, -0.2, 1.1, -0.9, -0.2, -4.0),
    (True, True): Signs(0.7, 0.8, 0.0, 6.4, 0.1, -0.6, -0.1, 1.4, -0.7, -0.1, -4.0),
}


@dataclass(frozen=True, eq=False)
class Passage:
    """`closeness` to the question is 1 for the closest. `family` is its marked history, if any."""

    node: Node
    slot: int
    start: float
    merit: float
    closeness: float
    evidence: float
    family: frozenset[str]
    question: Cues
    terms: frozenset[str]

    @cached_property
    def cues(self) -> Cues:
        return cues_in(self.node.text, self.terms)

    @property
    def muses(self) -> bool:
        return not self.family and self.cues.muses

    @property
    def others(self) -> int:
        """Its signs of speaking of someone who was not meant."""
        if self.family:
            return 0
        is_not_self = self.question.is_of_self and not self.cues.is_of_self
        return bool(self.cues.others - self.question.others) + is_not_self


class Statements:
    def __init__(self, run: RunState, match: Match, read: Read | None) -> None:
        self._run, self._match, self._top = run, match, run.activations[next(iter(run.activations))]
        # The models know messages and notes, not documents.
        top = self._top.node
        is_message = bool(top.speaker) or (not top.span and len(top.text) <= _LONGEST_NOTE)
        self._has_vectors = is_message and _has_vectors(run)
        self._read = read if is_message else None
        self._names_speaker = bool(run.index.threads.speakers_named_in(run.timing.matter))
        self._weights = _WEIGHTS[self._has_vectors, bool(self._read)]

    def evidence(self, node_ids: Sequence[str]) -> dict[str, float]:
        """What the trained models make of each, as log odds. 0 without them."""
        run = self._run
        odds = (
            by_vectors(run, run.slots_of(node_ids))
            if self._has_vectors
            else np.zeros(len(node_ids))
        )
        if read := self._read:
            nodes = list(map(run.node, node_ids))
            odds += read(trained.by_reading, nodes)
            places = [at for at in np.argsort(-odds) if _OPEN[0] < odds[at] < _OPEN[1]][:_JUDGED]
            verdicts = read(trained.by_judging, [nodes[at] for at in places])
            odds[places] = _BEFORE_JUDGING * odds[places] + verdicts
        return dict(zip(node_ids, odds.tolist(), strict=True))

    @cached_property
    def passages(self) -> list[Passage]:
        """Those that have a date and held then, with all of their histories that were ranked."""
        run, index, ranking, top = self._run, self._run.index, self._run.activations, self._top
        found = list(dict.fromkeys((*islice(ranking, _WEIGHED), *run.oblique)))
        histories = (history(index, i) for i in found if may_have_history(index, index.slots[i]))
        families = {i: family for family in histories if len(family) > 1 for i in family}
        node_ids = [i for i in dict.fromkeys((*found, *families)) if i in ranking]
        similarities = self._match.similarity(np.array(run.slots_of(node_ids))).tolist()
        closeness = dict(zip(node_ids, similarities, strict=True))
        starts, series = {i: start_of(index, i) for i in node_ids}, _series(top.node)
        kept = [
            i
            for i in node_ids
            if (starts[i] or i in families)
            and (i == top.node.id or not is_held_down(run, ranking[i]))
            and (top.node.id in families.get(i, ()) or _series(ranking[i].node) == series)
        ]
        evidence = self.evidence([i for i in kept if i in found])
        question, passages = cues_in(run.timing.matter.replace("?", "")), []
        leads = _LEADS_IF_NAMED if self._names_speaker else _LEADS
        for node_id in (i for i in kept if i not in run.successors):
            held, family = ranking[node_id], frozenset(families.get(node_id, ()))
            close = max(closeness.get(member, 0.0) for member in family or [node_id])
            stated = max((evidence[i] for i in family or [node_id] if i in evidence), default=0.0)
            merit = math.log(held.score) + close + _IS_EVIDENT * max(stated, _LEAST_EVIDENCE)
            merit += leads * (held is top or bool(family)) + _HAS_HISTORY * bool(family)
            merit += _FITS_TIME * math.log(held.rank_factors.get("time", 1.0))
            place = held.node, index.slots[node_id], seconds(starts[node_id], -math.inf)
            passages.append(Passage(*place, merit, close, stated, family, question, run.asked))
        return passages

    def odds(self, best: Passage) -> dict[Passage, float]:
        """For `best` and its history, and for those that may be on the same matter."""
        prior = _AGAINST_HISTORY * bool(best.family)
        if self._names_speaker:
            further = max(0.0, len(self._run.asked) - _FEW_TERMS)
            # Signs in the words alone are too few to outweigh more than one.
            prior += _FURTHER_TERM * (further if self._has_vectors or self._read else 1)
        least = (_HOPELESS_IF_READ if self._read else _HOPELESS) - prior
        guesses = {p: prior + self._weighed(signs) for p, signs in self.signs(best, least)}
        sure = (p for p in self.passages if p is best or p.node.id in best.family)
        return guesses | dict.fromkeys(sure, _CERTAIN)

    def signs(self, best: Passage, least: float) -> Iterator[tuple[Passage, Signs]]:
        """Of the others by the same speaker, as far as their odds may exceed `least`."""
        timing, match = self._run.timing, self._match
        others = [p for p in self.passages if p.node.speaker == best.node.speaker and p is not best]
        if not others:
            return
        slots = np.array([other.slot for other in others])
        likeness = match.likeness(best.slot, slots)
        crowd = np.sort(np.append(likeness, np.zeros(_CROWD)))[-_CROWD]
        crowd = max(crowd, _LEAST_CROWD * bool(self._read))
        is_state = timing.order == "present" or timing.is_of_a_state
        most_by_words = self._weights.has_new_value + self._weights.announces
        for other, alike in zip(others, likeness.tolist(), strict=True):
            is_later, evidence = other.start > best.start, other.evidence
            close = _share(other.closeness, best.closeness) - 1
            signs = Signs(
                1, evidence, min(0.0, evidence), alike - crowd, close, is_state and is_later
            )
            # Without vectors, only a word in common shows that two are on one matter.
            if self._weighed(signs) + most_by_words <= least or not (alike or best.closeness):
                continue
            announces = is_state and (other if is_later else best).cues.announces
            signs = signs._replace(
                has_new_value=bool(other.cues.values - best.cues.values - best.question.values),
                announces=announces,
                muses=other.muses,
                is_of_another=other.others,
                is_parallel=is_state and not announces and self._is_parallel(best, other),
            )
            yield other, signs

    def _is_parallel(self, best: Passage, other: Passage) -> bool:
        """The same frame, about something that the question does not name."""
        if not are_parallel(best.node.text, other.node.text):
            return False
        has_terms = self._match.term_scores(np.array([best.slot, other.slot])) > 0
        return bool((has_terms[:, 0] & ~has_terms[:, 1]).any())

    def _weighed(self, signs: Signs) -> float:
        total: float = sum(map(operator.mul, self._weights, signs))
        return total


def oblique_statements(run: RunState) -> Slots:
    """A change or an aside seldom has the question's words, and search alone would not rank it."""
    timing, match, is_read = run.timing, run.match, run.settings.rerank is True
    asks_when = run.index.times.dated_count and (timing.order or timing.periods)
    asks_of_self = is_read and run.index.threads.speakers and is_first_person(timing.matter)
    if not match or timing.is_listing or not (asks_when or asks_of_self):
        return np.zeros(0, np.intp)
    if not _has_vectors(run):
        return match.closest(_WEIGHED)
    closest = match.closest(_LISTED_IF_READ if is_read else _LISTED)
    # The best matches will be weighed too, and one call is quicker than two.
    odds = by_vectors(run, [*closest.tolist(), *run.best_matches(2 * _WEIGHED)[0].tolist()])
    order = np.argsort(-odds[: len(closest)], kind="stable")
    return closest[order[: _PICKED_IF_READ if is_read else _WEIGHED]]


def _has_vectors(run: RunState) -> bool:
    return trained.suits(run.request.embedder, run.request.query_vector)


def by_vectors(run: RunState, slots: list[int]) -> Floats:
    """The log odds that each states the answer. 0 where the adapted vectors cannot tell."""
    vector, known = run.request.query_vector, run.vector_odds
    if vector is None or not _has_vectors(run):
        return np.zeros(len(slots))
    if new := [slot for slot in dict.fromkeys(slots) if slot not in known]:
        rows = run.index.vectors.closest_windows(vector, new)
        known |= zip(new, trained.by_vectors(vector, rows).tolist(), strict=True)
    return np.array([known[slot] for slot in slots])


def best_of(passages: list[Passage]) -> Passage:
    """Reading the words is the slow part, and can only lower a merit, so most need none."""

    def merit(passage: Passage) -> float:
        return passage.merit + _IS_REMARK * (passage.muses + passage.others)

    best, *others = sorted(passages, key=lambda passage: -passage.merit)
    for other in others:
        if other.merit <= (most := merit(best)):
            break
        best = other if merit(other) > most else best
    return best


def is_held_down(run: RunState, activation: Activation) -> bool:
    """A guess must not undo what the user has said of a passage or its source."""
    is_lowered = any(activation.rank_factors.get(name, 1) < 1 for name in ("archived", "reward"))
    return is_lowered or trust_share(run, activation.node.id, 1.0) < 1


def _series(node: Node) -> list[str]:
    """Notes under different titles are on different matters, unless only a date sets them apart."""
    if node.speaker or not node.title:
        return []
    return major_terms(without_dates(subject_in(node.title)))


def _share(part: float, whole: float) -> float:
    """Without vectors, both are 0."""
    return part / whole if whole else 1.0
