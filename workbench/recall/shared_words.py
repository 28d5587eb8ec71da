"""Links made of shared words, for where names are spelt apart or cannot be told from prose."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cache

import numpy as np

from workbench.index.bm25 import Floats, Slots
from workbench.index.index import Index
from workbench.index.own_names import Subject
from workbench.index.weights import DISTINCTIVE_IDF
from workbench.settings import Settings
from workbench.text.words import has_no_capitals, is_unspaced

_SUBJECT = 0.4
_RARE_WORDS = 0.2
# A word in more passages than this starts no link, which also bounds the cost.
_MOST_HOLDERS = 100
_RARE_HOLDERS = 30
_RARE_SHARE = 0.005
# At the default sliders, one word that only two passages share is then enough to conduct.
_CASELESS_WORDS = 0.75
_CASELESS_SHARE = 0.02
_FEW_HOLDERS = 4
_WEAKEST = 0.05


def shared_words(
    index: Index, slots: Slots, asked: Collection[str], settings: Settings
) -> tuple[Slots, Slots, Floats]:
    """For each link from these passages: its sender's place in `slots`, its target and strength."""
    overlap = Overlap(index, asked, settings)
    links = [overlap.with_passage(slot) for slot in slots.tolist()]
    return (
        np.arange(len(links)).repeat([len(found) for found in links]),
        np.array([target for found in links for target in found], np.intp),
        np.array([strength for found in links for strength in found.values()], np.float64),
    )


class Overlap:
    """The words of the query link nothing: passages that share them are only look-alikes."""

    def __init__(self, index: Index, asked: Collection[str], settings: Settings) -> None:
        self._index, self._settings = index, settings
        self._asked = {*asked, *index.entities.rules.ignored_terms}
        self._idf, self._holders = cache(index.terms.idf), cache(index.terms.holders)

    def with_passage(self, slot: int) -> dict[int, float]:
        """The strength of the link to each other passage, from 0 to 1."""
        terms = self._index.terms.of(slot)
        parts: list[tuple[int, float]] = []
        if self._settings.use_partial_names:
            parts += self._subjects_held(terms)
            parts += self._holders_of_subject(slot)
        if self._settings.use_rare_words:
            parts += self._rare_words(terms)
            parts += self._words_without_capitals(terms)
        strengths: dict[int, float] = defaultdict(float)
        for target, strength in parts:
            strengths[target] += strength
        return {target: min(1.0, s) for target, s in strengths.items() if s >= _WEAKEST}

    def _subjects_held(self, terms: set[str]) -> Iterator[tuple[int, float]]:
        subjects = self._index.subjects
        leads = filter(self._can_lead, terms)
        for subject in {subject for term in leads for subject in subjects.holding.get(term, ())}:
            passages = subjects.passages[subject]
            strength = self._likeness(subject, terms) / math.sqrt(len(passages))
            yield from ((slot, strength) for slot in passages if self._has_subject(slot))

    def _holders_of_subject(self, slot: int) -> Iterator[tuple[int, float]]:
        subject, terms = self._index.subjects.of.get(slot, ()), self._index.terms
        leads = filter(self._can_lead, subject if self._has_subject(slot) else ())
        for holder in {holder for term in leads for holder in terms.holders(term)}:
            yield holder, self._likeness(subject, [t for t in subject if terms.holds(holder, t)])

    def _rare_words(self, terms: set[str]) -> Iterator[tuple[int, float]]:
        most = min(_RARE_HOLDERS, _RARE_SHARE * len(self._index.nodes))
        return self._sharing(terms, most, _RARE_WORDS)

    def _words_without_capitals(self, terms: set[str]) -> Iterator[tuple[int, float]]:
        """Where no capital tells a name, a rare word stands for one, in a small memory too."""
        words = [term for term in terms if not term.isascii() and has_no_capitals(term)]
        if len(words) < len(terms) / 2:
            return iter(())
        most = min(_RARE_HOLDERS, max(_FEW_HOLDERS, _CASELESS_SHARE * len(self._index.nodes)))
        # A single character of an unspaced script is a syllable, and a short word mostly grammar.
        long = (word for word in words if len(word) > (1 if is_unspaced(word) else 2))
        return self._sharing(long, most, _CASELESS_WORDS)

    def _sharing(
        self, terms: Iterable[str], most: float, full: float
    ) -> Iterator[tuple[int, float]]:
        shared: dict[int, float] = defaultdict(float)
        for term in sorted(set(terms) - self._asked):
            holders = self._holders(term)
            for holder in holders if len(holders) <= most else ():
                shared[holder] += 1 / len(holders)
        return ((slot, full * math.sqrt(min(1.0, s))) for slot, s in shared.items())

    def _likeness(self, subject: Subject, terms: Collection[str]) -> float:
        """Higher the more of the subject is among the terms, and the rarer that part is."""
        whole = held = unasked = 0.0
        for term in subject:
            idf = self._idf(term)
            whole += idf
            if term in terms:
                held += idf
                unasked += 0.0 if term in self._asked else idf
        return _SUBJECT * (held / whole) ** 2 * min(1.0, unasked / DISTINCTIVE_IDF)

    def _can_lead(self, term: str) -> bool:
        return term not in self._asked and len(self._holders(term)) <= _MOST_HOLDERS

    def _has_subject(self, slot: int) -> bool:
        return self._settings.use_openings or bool(self._index.nodes[slot].title)
