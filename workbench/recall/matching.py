"""Which nodes may take part, and how well each matches a query by words, meaning and name."""

from collections.abc import Iterable, Mapping
from copy import copy
from itertools import pairwise, repeat

import numpy as np
from numpy.typing import NDArray

from workbench.encoders.embedder import Vectors
from workbench.graph.where import Where
from workbench.index import weights
from workbench.index.bm25 import Floats, Slots
from workbench.index.index import Index
from workbench.index.nodes import NodeTable, distinct
from workbench.recall.cosines import background, contrast, rescaled, sample_of
from workbench.recall.results import Parts
from workbench.settings import Settings
from workbench.text.names import exact_names
from workbench.text.words import major_terms, query_terms

_UNTESTED, _OPEN, _SHUT = range(3)

# Only this many of the best matches are read for phrases.
_READ_FOR_PHRASES = 20
# As many of the best as a run with default settings asks for.
_SORTED_AT_FIRST = 64
# Approximate seeding weighs at least this many of the best by words, and as many by meaning.
_SHORTLIST = 200
# Under this share of all nodes, sorting those that hold a term beats a pass over them all.
_SORTING_SHARE = 0.05
# Under this share, picking out the allowed nodes' vectors beats a scan of them all.
_GATHERING_SHARE = 0.4


class Allowed:
    """What the index cannot settle of `where` is asked only of the nodes that a run meets."""

    def __init__(self, nodes: NodeTable) -> None:
        self._nodes = nodes
        self._where: Where | None = None
        self._states: NDArray[np.int8] | None = None
        # Whether so few may be left that they are scanned, as a small memory is.
        self.is_narrow = False

    @classmethod
    def by(cls, where: Where, index: Index) -> "Allowed":
        allowed = cls(index.nodes)
        may_pass, is_sure = index.filters.candidates(where)
        step = np.int8((_OPEN if is_sure else _UNTESTED) - _SHUT)
        allowed._states = may_pass.view(np.int8) * step + np.int8(_SHUT)
        allowed._where = None if is_sure else where
        is_many = index.vectors.is_approximate_among(int(np.count_nonzero(may_pass)))
        allowed.is_narrow = callable(where.spec) or not is_many
        return allowed

    @property
    def is_everything(self) -> bool:
        return self._states is None

    @property
    def possible(self) -> NDArray[np.bool_] | None:
        """By slot: whether it is not known to be shut. None stands for all."""
        return None if self._states is None else self._states != _SHUT

    def shut(self, slots: Iterable[int] | Slots | NDArray[np.bool_]) -> None:
        if self._states is None:
            self._states = np.full(self._nodes.size, _OPEN, np.int8)
        self._states[slots if isinstance(slots, np.ndarray) else list(slots)] = _SHUT

    def copy(self) -> "Allowed":
        twin = copy(self)
        twin._states = copy(self._states)
        return twin

    def confine_to(self, slots: list[int]) -> None:
        outside = np.ones(self._nodes.size, bool)
        outside[slots] = False
        self.shut(outside)
        self.is_narrow = True

    def at(self, slots: Slots) -> NDArray[np.bool_]:
        states = self._states
        if states is None:
            return np.ones(len(slots), bool)
        if self._where:
            for slot in distinct(slots[states[slots] == _UNTESTED]).tolist():
                states[slot] = _OPEN if self._where(self._nodes[slot]) else _SHUT
        is_open: NDArray[np.bool_] = states[slots] == _OPEN
        return is_open

    def __contains__(self, slot: int) -> bool:
        if self._states is None or self._states[slot] == _OPEN:
            return True
        return bool(self.at(np.array([slot]))[0])

    def best(self, slots: Slots, scores: Floats, count: int) -> Slots:
        """The places of the highest scores above 0 that allowed nodes have. Ties break by id."""
        if self._states is None:
            return self._nodes.strongest(slots, scores, count)
        wanted, places = count, (self._states[slots] != _SHUT).nonzero()[0]
        while True:
            best = places[self._nodes.strongest(slots[places], scores[places], wanted)]
            kept: Slots = best[self.at(slots[best])]
            if len(kept) >= count or len(best) < wanted:
                return kept[:count]
            wanted = 8 * wanted + 8

    def top(self, slots: Slots, scores: Floats) -> float:
        """The highest score of an allowed node; 1 if none is above 0, so that it can divide."""
        if self._states is not None:
            scores = scores[self.best(slots, scores, 1)]
        return float(scores.max(initial=0.0)) or 1.0


# How well each node matches a query by itself: by words, by meaning and by name.


class Match:
    """Scores are relative to the best allowed node, and cosines count from the background up.

    The best matches are sought in `pool`: every node that can match, unless `is_approximate`.
    Any node's own score is exact either way.
    """

    def __init__(
        self,
        index: Index,
        query: str,
        query_vector: Vectors | None,
        settings: Settings,
        allowed: Allowed | None = None,
        *,
        exact: bool = False,
    ) -> None:
        self._index, self._settings = index, settings
        self._allowed = allowed = allowed or Allowed(index.nodes)
        self._vector = query_vector if index.vectors else None
        self._dense_weight = 0.0 if self._vector is None else settings.dense_weight
        may_guess = self._vector is not None and not exact and not allowed.is_narrow
        self.is_approximate = may_guess and index.vectors.is_approximate

        asked = index.terms.asked_by(query)
        implied = _implied(index, query) if settings.use_aliases else {}
        self._terms = index.terms.bm25(sorted({*asked, *implied}), implied)
        self._bm25 = self._terms.totals(index.slot_count)
        rarity = sum(self._terms.idfs) + sum(self._terms.idfs_of_unknown)
        # Terms that no passage has count too.
        self._term_shares = np.array([idf / rarity for idf in self._terms.idfs])
        self._naming = _naming(index, query, settings)
        self._named = np.array(sorted(self._naming), np.intp)

        self._cosines: Floats | None = None
        self._shortlist = _SHORTLIST
        pool, bm25, cosines = self._pool()
        self._top_bm25, self._top_cosine = allowed.top(pool, bm25), allowed.top(pool, cosines)
        self._background = 0.0
        if self._vector is not None:
            sampled = self._cosines_at(sample_of(index))
            self._background = background(sampled, self._top_cosine)
            weight = self._dense_weight * contrast(sampled, self._top_cosine, self._background)
            self._dense_weight = weight / (weight + (1 - self._dense_weight))
        self._weigh(pool, bm25, cosines)
        read = self._leading(_READ_FOR_PHRASES)
        self._phrases = _phrases(index, query, self.pool[read], settings.phrase_boost)
        with_phrases = self._hybrid[read] + looked_up(self._phrases, self.pool[read])
        self.best = float(with_phrases.max(initial=0.0)) or 1.0

    @property
    def has_terms(self) -> bool:
        return bool(self._terms.idfs)

    def candidates(self, count: int) -> Slots:
        """Allowed slots, among which are the `count` with the most energy."""
        if self.is_approximate and count > self._shortlist:
            self._shortlist = count
            self._weigh(*self._pool())
        leading = self.pool[self._leading(max(count, _READ_FOR_PHRASES))]
        return np.append(leading, self._named[self._allowed.at(self._named)])

    def leading_among(self, slots: Slots, count: int) -> Slots:
        """The best of these ascending slots, as far as they are in the pool."""
        if not len(self.pool):
            return self.pool
        places = self.pool.searchsorted(slots).clip(max=len(self.pool) - 1)
        places = places[self.pool[places] == slots]
        found: Slots = self.pool[places]
        return found[self._index.nodes.strongest(found, self._hybrid[places], count)]

    def closest(self, count: int) -> Slots:
        """The allowed slots of the pool that match best by meaning alone."""
        return self.pool[self._allowed.best(self.pool, self.by_meaning, count)]

    def parts(self, slots: Slots) -> Parts:
        naming, settings = looked_up(self._naming, slots), self._settings
        return Parts(
            words=self._words(self._bm25[slots]),
            meaning=self._meaning(self._cosines_at(slots)),
            name=settings.name_boost * naming,
            phrase=looked_up(self._phrases, slots),
            named=settings.name_floor * naming,
        )

    def relevance(self, parts: Parts) -> Floats:
        return (parts.words + parts.meaning + parts.name + parts.phrase) / self.best

    def energy(self, parts: Parts) -> Floats:
        return np.maximum(self.relevance(parts) ** self._settings.sharpness, parts.named)

    def similarity(self, slots: Slots) -> Floats:
        return rescaled(self._cosines_at(slots), self._background, self._top_cosine)

    def likeness(self, slot: int, others: Slots) -> Floats:
        """From 0 to 1: by meaning, or without vectors by the share of terms in common."""
        index = self._index
        cosines = index.vectors.similarities(slot, others)
        if np.isnan(cosines).any():
            own, *theirs = (set(major_terms(index.nodes[s].text)) for s in (slot, *others))
            return np.array([len(own & terms) / (len(own | terms) or 1) for terms in theirs])
        return rescaled(cosines, self._background)

    def term_scores(self, slots: Slots) -> Floats:
        """A row per query term, a column per slot, as shares of the top BM25 score."""
        return self._terms.at(slots) / self._top_bm25

    def absolute(self, slots: Slots) -> float:
        """How well these passages together match, whatever others do: by words or by meaning."""
        held = float(self._term_shares @ self._terms.at(slots).any(axis=1))
        closest = max(self._cosines_at(slots).tolist())
        return min(1.0, max(held, float(rescaled(closest, self._background))))

    def unmatched(self, slots: Slots, paths: Slots, path_of: Slots) -> Floats:
        """Each slot's score on the words of the query, beyond the best along its path.

        `paths` has a row for each, filled up with -1.
        """
        found, beyond = self._bm25.take(slots).nonzero()[0], np.zeros(len(slots))
        along = self.term_scores(paths.T.ravel()).reshape(len(self._term_shares), *paths.T.shape)
        gains = self.term_scores(slots.take(found))
        gains -= along.max(axis=1).take(path_of.take(found), axis=1)
        # Row by row, as `sum` would add a single column in another order.
        beyond[found] = sum(np.maximum(gains, 0.0, out=gains))
        return beyond

    def _pool(self) -> tuple[Slots, Floats, Floats]:
        """Its slots, ascending, with their BM25 scores and cosines."""
        index, vector = self._index, self._vector
        if vector is not None and not self.is_approximate:
            possible = self._allowed.possible
            if possible is None or np.count_nonzero(possible) > index.slot_count * _GATHERING_SHARE:
                self._cosines = index.vectors.cosines(vector, index.slot_count)
                return np.arange(index.slot_count), self._bm25, self._cosines
            pool = distinct(possible.nonzero()[0], self._named)
            return pool, self._bm25[pool], self._cosines_at(pool)
        holders = self._terms.slots
        is_rare = len(holders) < index.slot_count * _SORTING_SHARE
        pool = distinct(holders) if is_rare else (self._bm25 > 0).nonzero()[0]
        if vector is not None:
            by_words = pool[self._allowed.best(pool, self._bm25[pool], self._shortlist)]
            pool = np.append(by_words, self._nearest(vector))
        pool = distinct(pool, self._named)
        return pool, self._bm25[pool], self._cosines_at(pool)

    def _nearest(self, vector: Vectors) -> Slots:
        """Nodes that are shut out take no place, or a quarantined flood would hide the rest."""
        wanted, among = self._shortlist, self._allowed.possible
        if among is not None and len(among) - np.count_nonzero(among) <= wanted:
            among = None  # So few are sooner dropped from the list than from the search.
        while True:
            found = self._index.vectors.nearest(vector, wanted, among)
            kept = found[self._allowed.at(found)]
            if len(kept) >= self._shortlist or len(found) < wanted:
                return kept[: self._shortlist]
            wanted *= 2

    def _weigh(self, pool: Slots, bm25: Floats, cosines: Floats) -> None:
        self.pool, self.by_words, self.by_meaning = pool, self._words(bm25), self._meaning(cosines)
        self._hybrid = self.by_words + self.by_meaning
        naming = looked_up(self._naming, self._named)
        self._hybrid[pool.searchsorted(self._named)] += self._settings.name_boost * naming
        self._sorted, self._sorted_count = pool[:0], 0

    def _leading(self, count: int) -> Slots:
        """Places in the pool, by the hybrid score without phrases."""
        if count > self._sorted_count:
            self._sorted_count = max(count, _SORTED_AT_FIRST)
            self._sorted = self._allowed.best(self.pool, self._hybrid, self._sorted_count)
        return self._sorted[:count]

    def _cosines_at(self, slots: Slots) -> Floats:
        if self._vector is None:
            return np.zeros(len(slots))
        if self._cosines is None:
            return self._index.vectors.cosines_at(self._vector, slots)
        return self._cosines[slots]

    def _words(self, bm25: Floats) -> Floats:
        return (1 - self._dense_weight) * bm25 / self._top_bm25

    def _meaning(self, cosines: Floats) -> Floats:
        return self._dense_weight * rescaled(cosines, self._background, self._top_cosine)


def looked_up(values: Mapping[int, float], slots: Slots) -> Floats:
    if not values:
        return np.zeros(len(slots))
    return np.fromiter(map(values.get, slots.tolist(), repeat(0.0)), np.float64, len(slots))


def _implied(index: Index, query: str) -> dict[str, set[int]]:
    """For the terms of a name in the query: the passages that call it something else."""
    implied: dict[str, set[int]] = {}
    for key, entity in index.entities.aliases_in_query(query).items():
        # All chunks of a document are about its title, and so would match its file's name.
        if slots := entity.mentions.keys() - (entity.about if len(entity.about) > 1 else ()):
            for term in major_terms(key) or major_terms(entity.key):
                implied.setdefault(term, set()).update(slots)
    return implied


def _naming(index: Index, query: str, settings: Settings) -> dict[int, float]:
    """How surely the query names each passage, from 0 to 1."""
    naming: dict[int, float] = {}
    exact = exact_names(query)
    for found in index.entities.titles_in_query(query):
        entity = index.entities.narrowed(found, settings)
        if entity.about:
            rarity = sum(map(index.terms.idf, query_terms(entity.key))) / weights.DISTINCTIVE_IDF
            rarity = 1.0 if entity.key in exact else min(1.0, rarity)
            sureness = rarity * weights.aboutness(entity)
            naming |= {slot: max(naming.get(slot, 0.0), sureness) for slot in entity.about}
    for slots in index.terms.numbered_in(query):
        naming |= {slot: max(naming.get(slot, 0.0), len(slots) ** -0.5) for slot in slots}
    return naming


def _phrases(index: Index, query: str, slots: Slots, boost: float) -> dict[int, float]:
    """The boost, times the share of the query's pairs of adjacent terms that a passage has."""
    asked = set(pairwise(major_terms(query)))
    if not (asked and boost):
        return {}
    shares = boost * index.terms.phrase_counts(slots, asked) / len(asked)
    return {s: share for s, share in zip(slots.tolist(), shares.tolist(), strict=True) if share}
