"""Stand-ins for the clock and the embedding model."""

import re
import zlib
from datetime import UTC, datetime

import numpy as np


def fixed_clock():
    return datetime(2026, 6, 1, tzinfo=UTC)


class WordEmbedder:
    """A hashed bag of words, which remembers what it was asked to encode."""

    def __init__(self, name="words-64", dimension=64):
        self.name = name
        self.dimension = dimension
        self.seen = []

    def encode(self, texts):
        self.seen += texts
        vectors = np.zeros((len(texts), self.dimension))
        for row, text in zip(vectors, texts, strict=True):
            for word in re.findall(r"\w+", text.lower()):
                row[zlib.crc32(word.encode()) % self.dimension] += 1
        return vectors
