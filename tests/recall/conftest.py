from itertools import pairwise

import pytest


@pytest.fixture
def chain(memory):
    """a - b - c - d - e by synapses of weight 1, and `lone` apart. Only `a` says "origin"."""
    for name, word in zip("abcde", ["origin", "bravo", "charlie", "delta", "echo"], strict=True):
        memory.add(word, id=name)
    memory.add("island", id="lone")
    for a, b in pairwise("abcde"):
        memory.link(a, b)
    return memory
