"""Scores of one question, in percent, from the rank at which each needed thing was found."""

import math
import re
from collections.abc import Callable, Sequence

import polars as pl

from workbench.errors import InvalidInputError

Ranks = Sequence[int | None]
Gains = Sequence[float]


def _recall(ranks: Ranks, _: Gains, k: int) -> float:
    return sum(rank is not None and rank <= k for rank in ranks) / len(ranks)


def _all_found(ranks: Ranks, gains: Gains, k: int) -> float:
    return float(_recall(ranks, gains, k) == 1)


def _ndcg(ranks: Ranks, gains: Gains, k: int) -> float:
    """With linear gains, as in trec_eval. A passage that supplies two needs counts once."""
    at_rank: dict[int, float] = {}
    missed = []
    for rank, gain in zip(ranks, gains, strict=True):
        if rank is None:
            missed.append(gain)
        else:
            at_rank[rank] = max(gain, at_rank.get(rank, 0.0))
    ideal = dict(enumerate(sorted([*at_rank.values(), *missed], reverse=True), 1))
    return _discounted(at_rank, k) / _discounted(ideal, k)


def _discounted(gains: dict[int, float], k: int) -> float:
    return sum(gain / math.log2(rank + 1) for rank, gain in gains.items() if rank <= k)


def _reciprocal_rank(ranks: Ranks, _: Gains, k: int) -> float:
    return max((1 / rank for rank in ranks if rank is not None and rank <= k), default=0.0)


_METRICS: dict[str, tuple[str, Callable[[Ranks, Gains, int], float]]] = {
    "recall": ("Recall", _recall),
    "all": ("All", _all_found),
    "ndcg": ("nDCG", _ndcg),
    "mrr": ("MRR", _reciprocal_rank),
}


def parse(metric: object) -> tuple[str, int]:
    match = re.fullmatch(rf"({'|'.join(_METRICS)})@([1-9]\d*)", str(metric).lower())
    if match is None:
        raise InvalidInputError(
            f"metric must be one of {', '.join(_METRICS)} with a cut-off, as in 'recall@5'; "
            f"got {metric!r}."
        )
    return match[1], int(match[2])


def heading(metric: str) -> str:
    name, k = parse(metric)
    return f"{_METRICS[name][0]}@{k}"


def scores(results: pl.DataFrame, metric: str) -> pl.Series:
    name, k = parse(metric)
    rows = results.select("ranks", "gains").iter_rows()
    return pl.Series(
        metric, [100 * _METRICS[name][1](ranks, gains, k) for ranks, gains in rows], pl.Float64
    )
