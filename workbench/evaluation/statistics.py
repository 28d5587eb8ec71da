"""How sure a difference is. Seeded, so a report is the same each time."""

from typing import cast

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

_RESAMPLES = 2000
_SIGN_FLIPS = 9999
_BATCH = 500
# With fewer questions, a 95% interval on recall is some 20 points wide.
FEWEST_QUESTIONS = 50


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
    if questions >= FEWEST_QUESTIONS:
        return []
    return [
        f"{questions} question{'s are' if questions != 1 else ' is'} too few to conclude much: "
        f"gather {FEWEST_QUESTIONS} or more, and mind the intervals."
    ]
