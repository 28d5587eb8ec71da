"""What a cosine is worth. Between unrelated texts it is near 0 in one model, and 0.8 in another.

So a text's cosines are read against those that it has with a sample of the memory. All that comes
of it stays the same when every vector gains a common part, as long as the background is above 0.
"""

import numpy as np

from workbench.index.bm25 import Floats, Slots
from workbench.index.index import Index

_SAMPLE_SIZE = 256
# The quantile that stands for unrelated texts. The very lowest may be an empty text's.
_UNRELATED = 0.01
# The background lies this share of the range lower still. With none, noise gets too much say.
_MARGIN = 0.5
# The least gap from the best cosine down to the background, in distances from the best to 1.
_LEAST_GAP = 0.2
# In a memory of so few passages all may be related, so the gap is 1 there, and wider in a smaller.
_FEW = 5
# Keeps the gap wider than rounding errors where the best is a copy of the text.
_LEAST_DISTANCE = 0.01

# The crowd begins at this rank of the sample.
_CROWD_RANK = 25
# Meaning counts in full if the best leads the crowd by this share of its height. Less fades fast.
_CLEAR_LEAD, _FADING = 0.2, 4
# Enough to order the passages that words leave tied.
_LEAST_CONTRAST = 0.05


def sample_of(index: Index) -> Slots:
    """Nodes with vectors, picked by a hash of their text, so that a write seldom changes them."""

    def pick() -> Slots:
        slots = index.vectors.slots
        if len(slots) <= _SAMPLE_SIZE:
            return slots
        keys = index.nodes.text_keys[slots].astype(np.float64)
        return slots[index.nodes.strongest(slots, keys, _SAMPLE_SIZE)]

    return index.once(sample_of, pick)


def background(sampled: Floats, best: float) -> float:
    """The cosine that means nothing, given a text's cosines to the sample, and its best one.

    It is never under 0, since orthogonal vectors are unrelated in any model.
    """
    place = int(_UNRELATED * len(sampled))
    gap = (1 + _MARGIN) * (best - float(np.partition(sampled, place)[place]))
    least_gap = max(_LEAST_GAP, _FEW / len(sampled)) * max(1 - best, _LEAST_DISTANCE)
    return max(0.0, best - max(gap, least_gap))


def contrast(sampled: Floats, best: float, low: float) -> float:
    """How far the cosines tell passages apart, up to 1. `low` is their background.

    To a model that cannot read a text's language, a great many passages are nearly the best.
    """
    levels = np.unique(sampled)  # copies of one passage are no crowd
    if len(levels) < _CROWD_RANK:
        return 1.0
    best = max(best, levels[-1])  # a filter may have shut out the best
    lead = float((best - levels[-_CROWD_RANK]) / (best - low))
    return max(_LEAST_CONTRAST, min(1.0, lead / _CLEAR_LEAD) ** _FADING)


def rescaled(cosines: Floats, low: float, high: float = 1.0) -> Floats:
    """On a scale where `low` and all below it is 0, and `high` is 1."""
    return np.maximum(cosines - low, 0.0) / (high - low)
