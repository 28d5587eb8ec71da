"""How well each node matches a query by itself: by words, by meaning and by name."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from workbench.index import strengths
from workbench.index.index import Index
from workbench.index.terms import Floats, Slots, TermScores
from workbench.settings import Settings
from workbench.text.embedder import Vectors
from workbench.text.words import query_terms

# The summed idf at which a name is rare enough to earn the whole `name_boost`.
_DISTINCTIVE_IDF = 10.0


@dataclass(frozen=True, eq=False)
class Match:
    """Arrays by slot. `words`, `meaning` and `name` add up to the hybrid score."""

    terms: list[TermScores]
    top_bm25: float
    similarity: Floats
    words: Floats
    meaning: Floats
    name: Floats
    best: float
    sharpness: float

    @property
    def relevance(self) -> Floats:
        return (self.words + self.meaning + self.name) / self.best

    @property
    def energy(self) -> Floats:
        return self.relevance**self.sharpness

    def term_scores(self, slots: Slots) -> Floats:
        """A row per query term, a column per slot, as shares of the top BM25 score."""
        rows = [term.at(slots) for term in self.terms]
        return np.array(rows).reshape(len(rows), len(slots)) / self.top_bm25

    def factors(self, slot: int) -> dict[str, float]:
        return {
            "words": float(self.words[slot]),
            "meaning": float(self.meaning[slot]),
            "name": float(self.name[slot]),
            "best": self.best,
            "sharpness": self.sharpness,
        }


def match_query(
    index: Index,
    query: str,
    query_vector: Vectors | None,
    settings: Settings,
    allowed: NDArray[np.bool_] | None = None,
) -> Match:
    """Scores are relative to the best allowed node. Other nodes score 0."""
    size = index.slot_count
    terms = index.terms.bm25(query_terms(query))
    bm25, cosine, name = np.zeros(size), np.zeros(size), np.zeros(size)
    for term in terms:
        bm25[term.slots] += term.scores
    dense_weight = 0.0
    if query_vector is not None and index.vectors:
        cosine, dense_weight = index.vectors.cosines(query_vector, size), settings.dense_weight
    for entity in index.entities.titles_in_query(query):
        rarity = sum(map(index.terms.idf, query_terms(entity.key))) / _DISTINCTIVE_IDF
        gain = settings.name_boost * min(1.0, rarity) * strengths.aboutness(entity)
        subjects = list(entity.about)
        name[subjects] = np.maximum(name[subjects], gain)
    if allowed is not None:
        bm25, cosine, name = bm25 * allowed, cosine * allowed, name * allowed
    top_bm25, similarity = _top(bm25), cosine / _top(cosine)
    words, meaning = (1 - dense_weight) * bm25 / top_bm25, dense_weight * similarity
    best = _top(words + meaning + name)
    return Match(terms, top_bm25, similarity, words, meaning, name, best, settings.sharpness)


def _top(scores: Floats) -> float:
    return float(scores.max(initial=0.0)) or 1.0
