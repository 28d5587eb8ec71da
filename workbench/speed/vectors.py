"""Vectors for sizes that would take hours to embed."""

import numpy as np

from workbench.text.embedder import Vectors

# Fields hold topics, which hold stories: how many there are of each, and its share of a vector's
# variance. The shares were fitted to all-MiniLM-L6-v2 on questions and Wikipedia passages.
_LEVELS = ((32, 0.10), (1024, 0.17), (32768, 0.25))
_COMMON_SHARE = 0.03
_CHUNK = 4096


def synthetic_vectors(count: int, seed: int, dimension: int = 384) -> Vectors:
    """Unit rows whose neighbours are about as hard to find as those of real text.

    Every seed draws from the same distribution, so a second seed gives queries.

    >>> synthetic_vectors(3, seed=0).shape
    (3, 384)
    """
    world = np.random.default_rng(0x5CE)
    spread = np.exp(np.linspace(0, -2.2, dimension, dtype=np.float32))

    def draw(rng: np.random.Generator, rows: int, share: float) -> Vectors:
        return rng.standard_normal((rows, dimension), np.float32) * (spread * share**0.5)

    centres = draw(world, 1, _COMMON_SHARE)
    for size, share in _LEVELS:
        centres = centres.repeat(size // len(centres), axis=0) + draw(world, size, share)
    popularity = world.lognormal(0, 1, len(centres))
    own_share = 1 - _COMMON_SHARE - sum(share for _, share in _LEVELS)

    rng = np.random.default_rng([seed, 1])
    stories = rng.choice(len(centres), count, p=popularity / popularity.sum())
    vectors = centres[stories]
    for start in range(0, count, _CHUNK):
        rows = vectors[start : start + _CHUNK]
        rows += draw(rng, len(rows), own_share)
        rows /= np.sqrt(np.vecdot(rows, rows))[:, np.newaxis]
    return vectors
