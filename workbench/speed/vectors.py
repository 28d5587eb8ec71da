"""Vectors for sizes that would take hours to embed."""

import numpy as np

from workbench.encoders.embedder import Vectors

# Fitted to all-MiniLM-L6-v2 on questions and passages: the cosines of the 10th and the 200th
# neighbour among 4,000 and among 35,000 rows, and how often sign codes miss a neighbour.
_MEANINGS = 16
_CURVATURE = 1.7
_NOISE_SHARE = 0.15
_SPREAD_DECAY = 2.0
_CHUNK = 2048


def synthetic_vectors(count: int, seed: int, dimension: int = 384) -> Vectors:
    """Unit rows whose neighbours are about as hard to find as those of real text.

    They lie near a curved surface of few dimensions. There are no clusters, which would make the
    search easy once they fill up. Every seed draws from the same distribution, so a second seed
    gives queries.

    >>> synthetic_vectors(3, seed=0).shape
    (3, 384)
    """
    world, rng = np.random.default_rng([0, 0]), np.random.default_rng([seed, 1])
    waves = world.standard_normal((_MEANINGS, dimension), np.float32) * _CURVATURE / _MEANINGS**0.5
    phases = world.random(dimension, np.float32) * (2 * np.pi)
    spread = np.exp(np.linspace(0, -_SPREAD_DECAY, dimension, dtype=np.float32))
    noise = (_NOISE_SHARE / (1 - _NOISE_SHARE) / 2) ** 0.5  # a wave's variance is 1/2

    vectors = np.empty((count, dimension), np.float32)
    for start in range(0, count, _CHUNK):
        rows = vectors[start : start + _CHUNK]
        np.cos(rng.standard_normal((len(rows), _MEANINGS), np.float32) @ waves + phases, out=rows)
        rows += rng.standard_normal(rows.shape, np.float32) * noise
        rows *= spread
        rows /= np.sqrt(np.vecdot(rows, rows))[:, np.newaxis]
    return vectors
