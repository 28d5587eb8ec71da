"""How well each node matches a query by itself: by words, by meaning and by name."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from workbench.index import strengths
from workbench.index.index import Index
from workbench.index.terms import Floats, Slots, TermScores
from workbench.recall.routes import as_switched
from workbench.settings import Settings
from workbench.text.embedder import Vectors
from workbench.text.words import major_terms, query_terms

# Word order is not indexed, so only this many of the best matches are read for phrases.
_READ_FOR_PHRASES = 20


@dataclass(frozen=True, eq=False)
class Match:
    """Arrays by slot. `words`, `meaning`, `name` and `phrase` add up to the hybrid score.

    `named` is the least energy of a passage that the query names. `term_shares` has each term's
    share of the query by idf, in which terms that no passage has count too.
    """

    terms: list[TermScores]
    top_bm25: float
    similarity: Floats
    words: Floats
    meaning: Floats
    name: Floats
    phrase: Floats
    named: Floats
    best: float
    sharpness: float
    top_cosine: float
    term_shares: Floats

    @property
    def relevance(self) -> Floats:
        return (self.words + self.meaning + self.name + self.phrase) / self.best

    @property
    def energy(self) -> Floats:
        return np.maximum(self.relevance**self.sharpness, self.named)

    def term_scores(self, slots: Slots) -> Floats:
        """A row per query term, a column per slot, as shares of the top BM25 score."""
        rows = [term.at(slots) for term in self.terms]
        return np.array(rows).reshape(len(rows), len(slots)) / self.top_bm25

    def absolute(self, slots: Slots) -> float:
        """How well these passages together match, whatever others do: by words or by meaning."""
        held = float(self.term_shares @ self.term_scores(slots).any(axis=1))
        cosine = float(self.similarity[slots].max()) * self.top_cosine
        return min(1.0, max(held, cosine))

    def unmatched(self, slots: Slots, path: Slots) -> Floats:
        """Each slot's score on the words of the query, beyond the best along the path."""
        scores = self.term_scores(np.concatenate([path, slots]))
        matched = scores[:, : len(path)].max(axis=1, initial=0.0, keepdims=True)
        # Row by row, as `sum` would add a single column in another order.
        return sum(np.maximum(scores[:, len(path) :] - matched, 0.0), np.zeros(len(slots)))

    def factors(self, slot: int) -> dict[str, float]:
        return {
            "words": float(self.words[slot]),
            "meaning": float(self.meaning[slot]),
            "name": float(self.name[slot]),
            "phrase": float(self.phrase[slot]),
            "named": float(self.named[slot]),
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
    asked, implied = query_terms(query), _implied(index, query) if settings.use_aliases else {}
    terms = index.terms.bm25(sorted({*asked, *implied}), implied)
    unknown = (term for term in asked if term not in implied and not index.terms.holders(term))
    rarity = sum(term.idf for term in terms) + sum(map(index.terms.idf, unknown))
    bm25, cosine, naming = np.zeros(size), np.zeros(size), _naming(index, query, settings)
    for term in terms:
        bm25[term.slots] += term.scores
    dense_weight = 0.0
    if query_vector is not None and index.vectors:
        cosine, dense_weight = index.vectors.cosines(query_vector, size), settings.dense_weight
    if allowed is not None:
        bm25, cosine, naming = bm25 * allowed, cosine * allowed, naming * allowed
    top_bm25, similarity = _top(bm25), cosine / _top(cosine)
    words, meaning = (1 - dense_weight) * bm25 / top_bm25, dense_weight * similarity
    name = settings.name_boost * naming
    phrase = _phrases(index, query, words + meaning + name, settings.phrase_boost)
    return Match(
        terms=terms,
        top_bm25=top_bm25,
        similarity=similarity,
        words=words,
        meaning=meaning,
        name=name,
        phrase=phrase,
        named=settings.name_floor * naming,
        best=_top(words + meaning + name + phrase),
        sharpness=settings.sharpness,
        top_cosine=_top(cosine),
        term_shares=np.array([term.idf / rarity for term in terms]),
    )


def _implied(index: Index, query: str) -> dict[str, set[int]]:
    """For the terms of a name in the query: the passages that call it something else."""
    implied: dict[str, set[int]] = {}
    for key, entity in index.entities.aliases_in_query(query).items():
        # All chunks of a document are about its title, and so would match its file's name.
        if slots := entity.mentions.keys() - (entity.about if len(entity.about) > 1 else ()):
            for term in major_terms(key) or major_terms(entity.key):
                implied.setdefault(term, set()).update(slots)
    return implied


def _naming(index: Index, query: str, settings: Settings) -> Floats:
    """How surely the query names each passage, from 0 to 1."""
    naming = np.zeros(index.slot_count)
    for found in index.entities.titles_in_query(query):
        entity = as_switched(index, found, settings)
        if subjects := list(entity.about):
            rarity = sum(map(index.terms.idf, query_terms(entity.key))) / strengths.DISTINCTIVE_IDF
            sureness = min(1.0, rarity) * strengths.aboutness(entity)
            naming[subjects] = np.maximum(naming[subjects], sureness)
    return naming


def _phrases(index: Index, query: str, scores: Floats, boost: float) -> Floats:
    """The boost, times the share of the query's pairs of adjacent terms that a passage has."""
    gains = np.zeros(index.slot_count)
    asked = set(pairwise(major_terms(query)))
    for slot in index.best(scores, _READ_FOR_PHRASES) if asked and boost else ():
        node = index.nodes[slot]
        found = asked.intersection(pairwise(major_terms(f"{node.heading} {node.text}")))
        gains[slot] = boost * len(found) / len(asked)
    return gains


def _top(scores: Floats) -> float:
    return float(scores.max(initial=0.0)) or 1.0
