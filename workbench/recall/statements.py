"""How likely each of the best passages is to state the matter that a question asks about.

The weights are log odds, fitted on the cases of docs/time.md that are not held out.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from workbench.encoders import statements as trained
from workbench.graph.records import Node
from workbench.index.bm25 import Floats
from workbench.index.times import seconds
from workbench.recall.matching import Match
from workbench.recall.results import Activation
from workbench.recall.run import RunState
from workbench.recall.screen import trust_share
from workbench.recall.validity import history, may_have_history, start_of
from workbench.text.changes import Cues, are_parallel, cues_in
from workbench.text.dates import without_dates
from workbench.text.names import subject_in
from workbench.text.words import major_terms

# The log odds that each node states the answer, by the adapted cross-encoder.
Read = Callable[[Sequence[Node]], list[float]]

# So many of the best by score are weighed, and as many of the closest in meaning. The adapted
# vectors pick the latter from a longer list.
_WEIGHED, _LISTED = 6, 40
_LONGEST_NOTE = 1200

# What makes a passage the best statement of the matter, beside the log of its score.
_LEADS, _FITS_TIME, _HAS_HISTORY, _IS_REMARK, _IS_EVIDENT = 0.5, 2.5, 5.0, -2.0, 0.75
# Evidence counts down to here. Where nothing reads like a statement, search keeps its say.
_LEAST_EVIDENCE = -4.0

# What makes another passage a statement of the same matter. It takes more to replace a state.
_PRIOR, _PRIOR_OF_A_CHANGE = -1.0, -2.0
_ALIKE, _CLOSE, _NEW_VALUE, _ANNOUNCES = 6.0, 1.5, 1.0, 1.5
_REMARK, _PARALLEL, _AGAINST_HISTORY = -2.0, -4.0, -6.0
# What is asked about one of several speakers often has many answers, as "What does Ana enjoy?" has.
_OF_A_SPEAKER, _OF_A_SPEAKER_IF_READ = -1.2, -3.0
# Likeness counts as far as it exceeds that of the passage at this place, or all turns of one
# speaker would be on one matter. A small memory has no crowd, so the reader must say more there.
_CROWD, _LEAST_CROWD = 5, 0.3
# The reader's no counts by this share more than its yes.
_READERS_DOUBT = 0.5
_HOPELESS, _CERTAIN = -3.0, 20.0


class _Mix(NamedTuple):
    """The weights of the two trained models and of the signs in the words, and a constant."""

    vectors: float
    reading: float
    signs: float
    constant: float


# By whether there are the adapted vectors, and the adapted cross-encoder.
_MIXES = {
    (False, False): _Mix(0.0, 0.0, 1.0, -0.3),
    (True, False): _Mix(0.8, 0.0, 0.8, 1.0),
    (False, True): _Mix(0.0, 1.1, 1.0, 1.0),
    (True, True): _Mix(0.55, 1.2, 0.9, 2.3),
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

    @cached_property
    def remarks(self) -> int:
        """Its signs of being said in passing: musing, or speaking of someone who was not meant."""
        if self.family:
            return 0
        is_not_self = self.question.is_of_self and not self.cues.is_of_self
        return self.cues.muses + bool(self.cues.others - self.question.others) + is_not_self


class Statements:
    def __init__(self, run: RunState, match: Match, read: Read | None) -> None:
        self._run, self._match, self._top = run, match, run.activations[next(iter(run.activations))]
        # The models know messages and notes, not documents; and the vectors only an "I".
        top = self._top.node
        is_message = bool(top.speaker) or (not top.span and len(top.text) <= _LONGEST_NOTE)
        self._names_speaker = bool(run.index.threads.speakers_named_in(run.timing.matter))
        has_vectors = trained.suits(run.request.embedder, run.request.query_vector)
        self._of_vectors: dict[str, float] = {}
        self._read = read if is_message else None
        self._mix = _MIXES[is_message and has_vectors and not self._names_speaker, bool(self._read)]

    def evidence(self, node_ids: Sequence[str]) -> dict[str, float]:
        """What the trained models make of each, as log odds. 0 without them."""
        odds = self._by_vectors(node_ids)
        if self._read:
            odds += self._mix.reading * np.array(self._read(list(map(self._run.node, node_ids))))
        return dict(zip(node_ids, odds.tolist(), strict=True))

    @cached_property
    def passages(self) -> list[Passage]:
        """Those that have a date and held then, with all of their histories that were ranked."""
        run, index, ranking, top = self._run, self._run.index, self._run.activations, self._top
        closest = ranking.closest(_LISTED if self._mix.vectors else _WEIGHED)
        leading = list(islice(ranking, _WEIGHED))
        odds = self._by_vectors([*leading, *closest])[len(leading) :]
        picks = (closest[at] for at in np.argsort(-odds, kind="stable")[:_WEIGHED])
        found = list(dict.fromkeys((*leading, *picks)))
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
        for node_id in (i for i in kept if i not in run.successors):
            held, family = ranking[node_id], frozenset(families.get(node_id, ()))
            close = max(closeness.get(member, 0.0) for member in family or [node_id])
            stated = max((evidence[i] for i in family or [node_id] if i in evidence), default=0.0)
            merit = math.log(held.score) + close + _IS_EVIDENT * max(stated, _LEAST_EVIDENCE)
            merit += _LEADS * (held is top) + _HAS_HISTORY * bool(family)
            merit += _FITS_TIME * math.log(held.rank_factors.get("time", 1.0))
            place = held.node, index.slots[node_id], seconds(starts[node_id], -math.inf)
            passages.append(Passage(*place, merit, close, stated, family, question, run.asked))
        return passages

    def odds(self, best: Passage) -> dict[Passage, float]:
        """For `best` and its history, and for those that may be on the same matter."""
        sure = (p for p in self.passages if p is best or p.node.id in best.family)
        return dict(self._guesses(best)) | dict.fromkeys(sure, _CERTAIN)

    def _by_vectors(self, node_ids: Sequence[str]) -> Floats:
        run, vector, known = self._run, self._run.request.query_vector, self._of_vectors
        if vector is None or not self._mix.vectors:
            return np.zeros(len(node_ids))
        if new := [node_id for node_id in node_ids if node_id not in known]:
            rows = run.index.vectors.closest_windows(vector, run.slots_of(new))
            known |= zip(new, trained.by_vectors(vector, rows).tolist(), strict=True)
        return np.array([self._mix.vectors * known[node_id] for node_id in node_ids])

    def _guesses(self, best: Passage) -> Iterator[tuple[Passage, float]]:
        timing, match, mix = self._run.timing, self._match, self._mix
        others = [p for p in self.passages if p.node.speaker == best.node.speaker and p is not best]
        if not others:
            return
        slots = np.array([other.slot for other in others])
        likeness = match.likeness(best.slot, slots)
        crowd = np.sort(np.append(likeness, np.zeros(_CROWD)))[-_CROWD]
        likeness -= max(crowd, _LEAST_CROWD * bool(mix.reading))
        has_terms = match.term_scores(np.append(best.slot, slots)) > 0
        lacks_terms = (has_terms[:, :1] & ~has_terms[:, 1:]).sum(axis=0).tolist()
        is_state = timing.order == "present" or timing.is_of_a_state
        constant = mix.constant + _AGAINST_HISTORY * bool(best.family)
        if self._names_speaker:
            constant += _OF_A_SPEAKER_IF_READ if mix.reading else _OF_A_SPEAKER
        doubt = _READERS_DOUBT * bool(mix.reading)
        for other, alike, is_lacking in zip(others, likeness.tolist(), lacks_terms, strict=True):
            is_later = other.start > best.start
            odds = constant + other.evidence + doubt * min(0.0, other.evidence)
            signs = _PRIOR_OF_A_CHANGE if is_state and is_later else _PRIOR
            signs += _ALIKE * alike + _CLOSE * (_share(other.closeness, best.closeness) - 1)
            # Reading the words is the slow part.
            if odds + mix.signs * (signs + _NEW_VALUE + _ANNOUNCES) <= _HOPELESS:
                continue
            has_news = bool(other.cues.values - best.cues.values - best.question.values)
            signs += _NEW_VALUE * has_news + _REMARK * other.remarks
            if is_state and (other if is_later else best).cues.announces:
                signs += _ANNOUNCES
            elif is_state and is_lacking and are_parallel(best.node.text, other.node.text):
                signs += _PARALLEL
            yield other, odds + mix.signs * signs


def best_of(passages: list[Passage]) -> Passage:
    """Reading the words is the slow part, and can only lower a merit, so most need none."""
    best, *others = sorted(passages, key=lambda passage: -passage.merit)
    for other in others:
        if other.merit <= (most := best.merit + _IS_REMARK * best.remarks):
            break
        best = other if other.merit + _IS_REMARK * other.remarks > most else best
    return best


def is_held_down(run: RunState, activation: Activation) -> bool:
    """A guess must not undo what the user has said of a passage or its source."""
    is_lowered = any(activation.rank_factors.get(name, 1) < 1 for name in ("archived", "reward"))
    return is_lowered or trust_share(run, activation.node.id, 1.0) < 1


def _series(node: Node) -> list[str]:
    """Notes under different titles are on different matters, unless only a date sets them apart."""
    title = "" if node.speaker else subject_in(node.title or "")
    return major_terms(without_dates(title))


def _share(part: float, whole: float) -> float:
    """Without vectors, both are 0."""
    return part / whole if whole else 1.0
