"""Scores of a ranking and of a written answer, and how sure a difference is."""

import math
import re
import string
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from typing import cast

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from workbench.answer.citations import without_marks
from workbench.errors import InvalidInputError

Ranks = Sequence[int | None]
Gains = Sequence[float]

NAMES = ("exact_match", "f1", "contains")
_ARTICLES = frozenset({"a", "an", "the"})

_RESAMPLES = 2000
_SIGN_FLIPS = 9999
_BATCH = 500
# With fewer questions, a 95% interval on recall is some 20 points wide.
_FEWEST_QUESTIONS = 50


# Scores of one question, in percent, from the rank at which each needed thing was found.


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


def _average_precision(ranks: Ranks, _: Gains, k: int) -> float:
    """As trec_eval's map_cut. A passage that supplies two needs counts once."""
    found = sorted({rank for rank in ranks if rank is not None})
    precisions = (count / rank for count, rank in enumerate(found, 1) if rank <= k)
    return sum(precisions) / (len(found) + ranks.count(None))


_METRICS: dict[str, tuple[str, Callable[[Ranks, Gains, int], float]]] = {
    "recall": ("Recall", _recall),
    "all": ("All", _all_found),
    "ndcg": ("nDCG", _ndcg),
    "mrr": ("MRR", _reciprocal_rank),
    "map": ("MAP", _average_precision),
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


# A written answer against the gold ones, as SQuAD scores it.


def answer_scores(text: str, golds: Sequence[str]) -> tuple[float, float, float]:
    """Each from 0 to 100, against the gold answer that suits it best. Citation marks do not count.

    >>> answer_scores("It was Odile Ferrant [2].", ["Odile Ferrant"])
    (0.0, 66.66666666666667, 100.0)
    """
    said, wanted = _words(without_marks(text)), [words for gold in golds if (words := _words(gold))]
    return (
        100.0 * (said in wanted),
        max((_f1(said, words) for words in wanted), default=0.0),
        100.0 * any(f" {' '.join(words)} " in f" {' '.join(said)} " for words in wanted),
    )


def _words(text: str) -> list[str]:
    kept = (
        c for c in text.lower() if c not in string.punctuation and unicodedata.category(c)[0] != "P"
    )
    return [word for word in "".join(kept).split() if word not in _ARTICLES]


def _f1(said: list[str], gold: list[str]) -> float:
    return 200 * (Counter(said) & Counter(gold)).total() / (len(said) + len(gold))


# How sure a difference is. Seeded, so a report is the same each time.


def interval(values: ArrayLike) -> tuple[float, float]:
    """The 95% percentile bootstrap interval of the mean."""
    sample, rng = np.asarray(values, float), np.random.default_rng(0)
    means = [
        sample[rng.integers(len(sample), size=(_BATCH, len(sample)))].mean(axis=1)
        for _ in range(_RESAMPLES // _BATCH)
    ]
    low, high = np.percentile(means, [2.5, 97.5])
    return float(low), float(high)


def paired_p(differences: ArrayLike) -> float:
    """Two-sided p of Fisher's randomisation test: how often random signs give as large a sum."""
    gaps, rng = np.asarray(differences, float), np.random.default_rng(0)
    gaps = gaps[gaps != 0]
    observed, as_large = abs(gaps.sum()) - 1e-9, 0
    for done in range(0, _SIGN_FLIPS, _BATCH):
        signs = rng.integers(2, size=(min(_BATCH, _SIGN_FLIPS - done), len(gaps))) * 2 - 1
        as_large += int((np.abs(signs @ gaps) >= observed).sum())
    return (as_large + 1) / (_SIGN_FLIPS + 1)


def difference(gaps: pl.Series) -> tuple[float, float, float, float]:
    """Of paired differences: their mean, its interval, and p."""
    return cast(float, gaps.mean()), *interval(gaps), paired_p(gaps)


def too_few(questions: int) -> list[str]:
    if questions >= _FEWEST_QUESTIONS:
        return []
    return [
        f"{questions} question{'s are' if questions != 1 else ' is'} too few to conclude much: "
        f"gather {_FEWEST_QUESTIONS} or more, and mind the intervals."
    ]
