"""Whether spreading changes what a memory returns, for which no labels are needed."""

import random
from collections.abc import Callable, Sequence
from typing import Any

import polars as pl

from workbench.index.index import Index
from workbench.recall.trace import Trace

_TOP = 5
_PROBES = 50
_PROBE_WORDS = 10
# For scripts that put no spaces between words.
_PROBE_CHARACTERS = 100


def probe_queries(index: Index, seed: int) -> list[str]:
    """A run of words from each of a sample of passages."""
    # By text, since the ids of a file's passages follow its path.
    texts = sorted({node.text.strip() or node.heading for node in index.nodes.values()} - {""})
    chance, probes = random.Random(seed), []
    for text in chance.sample(texts, min(len(texts), _PROBES)):
        words = text.split()
        start = chance.randrange(max(len(words) - _PROBE_WORDS, 0) + 1)
        probes.append(" ".join(words[start : start + _PROBE_WORDS])[:_PROBE_CHARACTERS])
    return probes


def effect_of_spreading(
    recall: Callable[[str, int], Trace], queries: Sequence[str]
) -> pl.DataFrame:
    """For each query, the passages of the top five that are not there at depth 0."""
    rows = []
    for query in queries:
        trace = recall(query, _TOP)
        searched = trace.rerun(depth=0).ids
        new = [node_id for node_id in trace.ids if node_id not in searched]
        is_changed = set(trace.ids) != set(searched)
        effect = "changed" if is_changed else "same" if trace.ids == searched else "reordered"
        rows.append((query, effect, len(new), new))
    schema: dict[str, Any] = {
        "query": pl.String,
        "effect": pl.String,
        "new": pl.Int64,
        "ids": pl.List(pl.String),
    }
    return pl.DataFrame(rows, schema=schema, orient="row")
