"""The retrievers that `compare` runs. Baselines use the same index, vectors and selection."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from workbench import checks
from workbench.errors import InvalidInputError
from workbench.index.index import Index
from workbench.index.nodes import distinct
from workbench.index.whole_graph import conducting_edges
from workbench.memory import Memory
from workbench.recall.matching import Match
from workbench.recall.run import Run, state_of
from workbench.recall.trace import Trace
from workbench.settings import Reranker, Settings

# Half BM25 and half cosine, on the same text and vectors, with nothing from the graph.
HYBRID = Settings(
    depth=0,
    dense_weight=0.5,
    name_boost=0,
    name_floor=0,
    phrase_boost=0,
    other_speaker=1,
    turn_length=0,
    first_turn=0,
    asking_turn=1,
    aside=1,
    superseded=1,
    use_aliases=False,
    use_time=False,
    use_learning=False,
)
BASELINES = ("bm25", "dense", "rrf", "hybrid", "ppr", "hybrid+rerank")
_NEEDS_VECTORS = ("dense", "rrf")
# Each method that has a twin which re-ranks. Ours is first, so that it is never the one to gain
# time from their shared cache.
RERANKED = {"sce": "sce+rerank", "hybrid": "hybrid+rerank"}

_RRF_DAMPING = 60
_CANDIDATES = 100
_PPR_DAMPING = 0.85
_PPR_SEEDS = 25


@dataclass(frozen=True)
class Lookup:
    """The one argument of a retriever of your own, which returns ids, best first, or a trace.

    >>> import workbench as wb
    >>> def shallow(lookup):
    ...     return lookup.memory.recall(lookup.query, lookup.k, depth=1)
    >>> few = wb.load_benchmark("demo").slice(3, passages=10)
    >>> report = wb.compare(few, methods=["bm25"], retrievers=shallow, embedder=None)
    >>> report.table["method"].to_list()
    ['bm25', 'shallow']
    """

    query: str
    k: int
    memory: Memory
    settings: Settings


Retriever = Callable[[Lookup], Trace | Iterable[str]]


def _search(lookup: Lookup, **changes: Any) -> Trace:
    selection = {name: getattr(lookup.settings, name) for name in ("budget", "drop_duplicates")}
    return lookup.memory.recall(
        lookup.query, lookup.k, settings=HYBRID, exact=True, **selection, **changes
    )


def _fused(run: Run) -> dict[str, float]:
    nodes, match = state_of(run).index.nodes, state_of(run).match
    if match is None:
        return {}
    fused: dict[str, float] = {}
    for scores in (match.by_words, match.by_meaning):
        best = match.pool[nodes.strongest(match.pool, scores, _CANDIDATES)]
        for rank, node_id in enumerate(nodes.ids[best].tolist(), 1):
            fused[node_id] = fused.get(node_id, 0.0) + 1 / (_RRF_DAMPING + rank)
    return fused


class _PageRank:
    """Personalised PageRank over passages and entities, from SCE's default seeds.

    They stay the default ones, or worse settings would drag the baseline down with them.
    """

    def __init__(self, index: Index) -> None:
        import igraph

        self.revision = index.revision
        self._passages = sorted(index.slots)
        edges = sorted(conducting_edges(index))
        self._vertex = {node_id: i for i, node_id in enumerate(self._passages)}
        for edge in edges:
            for end in edge[:2]:
                self._vertex.setdefault(end, len(self._vertex))
        pairs = [(self._vertex[a], self._vertex[b]) for a, b, _ in edges]
        self._graph = igraph.Graph(
            len(self._vertex), pairs, edge_attrs={"weight": [e[2] for e in edges]}
        )

    def scores(self, run: Run) -> dict[str, float]:
        index, request = state_of(run).index, state_of(run).request
        match = Match(index, run.query or "", request.query_vector, Settings(), exact=True)
        slots = distinct(match.candidates(_PPR_SEEDS))
        energy, reset = match.energy(match.parts(slots)), np.zeros(len(self._vertex))
        for place in index.nodes.strongest(slots, energy, _PPR_SEEDS):
            reset[self._vertex[index.nodes.ids[slots[place]]]] = energy[place]
        if not reset.any():
            return {}
        weights = "weight" if self._graph.ecount() else None
        ranks = self._graph.personalized_pagerank(
            damping=_PPR_DAMPING, reset=reset.tolist(), weights=weights
        )
        of_passages = np.round(ranks[: len(self._passages)], 9)
        best = np.argsort(-of_passages, kind="stable")[:_CANDIDATES]
        return {self._passages[i]: max(0.0, float(of_passages[i])) for i in best}


_page_ranks: WeakKeyDictionary[Index, _PageRank] = WeakKeyDictionary()


def _page_rank(lookup: Lookup) -> Trace:
    def seed(run: Run) -> dict[str, float]:
        index = state_of(run).index
        known = _page_ranks.get(index)
        if known is None or known.revision != index.revision:
            known = _page_ranks[index] = _PageRank(index)
        return known.scores(run)

    return _search(lookup, stages={"seed": seed})


@dataclass(frozen=True)
class _WithSettings:
    settings: Settings | None
    changes: Mapping[str, Any]

    def __call__(self, lookup: Lookup) -> Trace:
        settings = self.settings or lookup.settings
        return lookup.memory.recall(lookup.query, lookup.k, settings=settings, **self.changes)


def with_settings(settings: Settings | None = None, **changes: Any) -> Retriever:
    return _WithSettings(settings, changes)


def _reranker(settings: Settings) -> str | bool | Reranker:
    return settings.rerank or True


def _sce_reranked(lookup: Lookup) -> Trace:
    settings = lookup.settings.replace(rerank=_reranker(lookup.settings))
    return lookup.memory.recall(lookup.query, lookup.k, settings=settings)


METHODS: dict[str, Retriever] = {
    "bm25": lambda lookup: _search(lookup, dense_weight=0),
    "dense": lambda lookup: _search(lookup, dense_weight=1),
    "rrf": lambda lookup: _search(lookup, stages={"seed": _fused}),
    "hybrid": _search,
    "ppr": _page_rank,
    "sce-classic": with_settings(rule="classic", rerank=False),
    "sce-paper": with_settings(rule="paper", rerank=False),
    "sce": with_settings(rerank=False),
    "sce+rerank": _sce_reranked,
    "hybrid+rerank": lambda lookup: _search(lookup, rerank=_reranker(lookup.settings)),
}


def sce_for(settings: Settings) -> str:
    """The method that recalls with just these settings."""
    return RERANKED["sce"] if settings.rerank else "sce"


def rerankers_of(retrievers: Mapping[str, Retriever], settings: Settings) -> list[object]:
    """The `rerank` setting of each method that is known to re-rank."""
    given = (r.settings for r in retrievers.values() if isinstance(r, _WithSettings))
    used = [_reranker(settings) for name in retrievers if name in RERANKED.values()]
    return [*used, *(own.rerank for own in given if own and own.rerank)]


def is_built_in(retriever: Retriever) -> bool:
    """These recall the question as it is, so they need no vector but its own."""
    return isinstance(retriever, _WithSettings) or any(retriever is m for m in METHODS.values())


def choose(
    methods: object, retrievers: object, settings: Settings, *, has_vectors: bool
) -> dict[str, Retriever]:
    """The built-in methods named (all that can run, by default), then the user's.

    Re-ranking is slow, so its methods run only when they are named, or the settings turn it on.
    """
    usable = [name for name in METHODS if has_vectors or name not in _NEEDS_VECTORS]
    quick = [name for name in usable if name not in RERANKED.values()]
    names = quick if methods is None else list(checks.labels("Each of methods", methods))
    if settings.rerank:
        names += [twin for name, twin in RERANKED.items() if name in names]
    for name in names:
        if name not in usable:
            need = "needs an embedder" if name in METHODS else "is unknown"
            raise InvalidInputError(
                f"The method {name!r} {need}. Choose from: {', '.join(usable)}."
            )
    chosen = {name: METHODS[name] for name in names}
    if callable(retrievers):
        retrievers = {getattr(retrievers, "__name__", "yours"): retrievers}
    if not isinstance(retrievers or {}, Mapping):
        raise InvalidInputError("retrievers must be a dict from a name to a function or Settings.")
    for name, given in dict(retrievers or {}).items():  # type: ignore[call-overload]
        if name in (*METHODS, "type", "questions") or not (
            callable(given) or isinstance(given, Settings)
        ):
            raise InvalidInputError(
                f"The retriever {name!r} needs a name of its own, and a function or Settings."
            )
        chosen[checks.label("name", name)] = given if callable(given) else with_settings(given)
    if not chosen:
        raise InvalidInputError("There is nothing to compare. Name at least one method.")
    return chosen
