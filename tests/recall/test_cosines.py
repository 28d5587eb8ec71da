"""Recall does not depend on a model's range of cosines."""

import numpy as np
import pytest

import workbench as wb
from workbench.evaluation.baselines import HYBRID
from workbench.index import vectors

# The cosine of unrelated texts, in three families of models.
FAMILIES = (0.5, 0.75, 0.95)
WORDS = ("kiln", "glaze", "clay", "wheel", "shelf", "cone", "slip")


def in_family(rows, unrelated):
    """With a common part, which turns each cosine c into unrelated + (1 - unrelated) c."""
    rows = np.atleast_2d(rows)
    rows = rows / np.linalg.norm(rows, axis=1, keepdims=True) * (1 - unrelated) ** 0.5
    return np.column_stack([rows, np.full(len(rows), unrelated**0.5)])


def at_cosines(cosines):
    """Vectors with these cosines to [1, 0]."""
    return np.column_stack([cosines, np.sqrt(1 - np.square(cosines))])


def memory_of(rows, order=iter):
    memory = wb.Memory(embedder=None)
    memory.ingest(
        {"id": f"p{n}", "text": f"{WORDS[n % 7]} {WORDS[n % 5]} {n}", "vector": rows[n]}
        for n in order(range(len(rows)))
    )
    return memory


def scores(trace):
    return dict(trace.table.select("id", "score").head(8).rows())


@pytest.fixture(scope="module")
def points():
    """A question, and more passages than are sampled. The first ten are near it."""
    points = np.random.default_rng(0).standard_normal((301, 256))
    points[1:11] += points[0] * np.linspace(1, 0.4, 10)[:, np.newaxis]
    return points


@pytest.fixture(scope="module")
def families(points):
    built = []
    for unrelated in FAMILIES:
        question, *rows = in_family(points, unrelated)
        memory = memory_of(rows)
        memory.link("p0", "p40", weight=0.9)
        built.append((memory, question))
    yield built
    for memory, _ in built:
        memory.close()


@pytest.mark.parametrize(
    "options",
    [{}, {"settings": HYBRID}, {"mmr_lambda": 0.5}, {"where": {"id": ["p3", "p4", "p7", "p40"]}}],
)
def test_three_families_rank_alike(families, options):
    first, *others = (memory.recall("kiln", 8, vector=v, **options) for memory, v in families)
    assert len(first.ids) >= 4
    for trace in others:
        assert trace.ids == first.ids
        assert scores(trace) == pytest.approx(scores(first), abs=1e-3)
        for node_id, confidence in first.confidence.items():
            assert trace.confidence[node_id].value == pytest.approx(confidence.value, abs=1e-3)


def test_scores_depend_neither_on_the_order_of_writing_nor_on_the_shortlist(points, monkeypatch):
    question, *rows = in_family(points, 0.7)
    with memory_of(rows) as forwards, memory_of(rows, reversed) as backwards:
        expected = scores(forwards.recall("kiln", vector=question))
        assert scores(backwards.recall("kiln", vector=question)) == expected
        monkeypatch.setattr(vectors, "APPROXIMATE_FROM", 100)
        trace = backwards.recall("kiln", vector=question)
        assert trace.approximate
        assert scores(trace) == expected


@pytest.mark.parametrize("unrelated", [0, *FAMILIES])
@pytest.mark.parametrize("count", [1, 2, 5])
def test_a_tiny_memory_keeps_all_that_is_nearly_as_close_as_the_best(unrelated, count):
    question, *rows = in_family(at_cosines([1, 0.6, 0.59, 0.58, 0.57, 0.56]), unrelated)
    with memory_of(rows[:count]) as memory:
        trace = memory.recall("pottery", vector=question)
        assert trace.ids == [f"p{n}" for n in range(count)]
        assert min(scores(trace).values()) > 0.5
        assert memory.recall("pottery", vector=rows[0]).confidence["p0"].label == "certain"


def test_a_filter_that_leaves_only_the_farthest_passage_finds_it(points, families):
    memory, question = families[1]
    farthest = f"p{np.argmin(in_family(points[1:], 0) @ in_family(points[0], 0)[0])}"
    trace = memory.recall("pottery", vector=question, where={"id": farthest})
    assert trace.ids == [farthest]
    assert trace.confidence[farthest].label == "vague"


@pytest.mark.parametrize(("crowd", "winner"), [(0.3, "p0"), (0.88, "by-words")])
def test_meaning_counts_only_where_the_best_stands_out(crowd, winner):
    cosines = [0.9, *np.linspace(crowd, crowd - 0.05, 50), *np.linspace(0.2, 0.1, 49)]
    with memory_of(at_cosines(cosines)) as memory:
        memory.add("porcelain", id="by-words", vector=at_cosines([0.1])[0])
        assert memory.recall("porcelain", vector=[1, 0]).ids[0] == winner
        assert memory.recall("porcelain", vector=[1, 0], dense_weight=1).ids[0] == "p0"
        assert memory.recall("pottery", vector=[1, 0]).ids[0] == "p0"
