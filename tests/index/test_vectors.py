import numpy as np
import pytest

from workbench.errors import EmbedderError
from workbench.evaluation.speed.synthetic import synthetic_vectors
from workbench.index import vectors
from workbench.index.vectors import VectorIndex


@pytest.fixture(autouse=True)
def early_takeover(monkeypatch):
    monkeypatch.setattr(vectors, "APPROXIMATE_FROM", 100)


def unit(rows):
    return (rows / np.linalg.norm(rows, axis=-1, keepdims=True)).astype(np.float32)


def index_of(rows, slots=None):
    index = VectorIndex()
    index.add_many(np.arange(len(rows)) if slots is None else slots, rows)
    return index


def share_of_top_ten(index, rows, queries):
    found = [index.cosines_at(query, index.nearest(query, 10)) for query in queries]
    tenth = np.sort(queries @ rows.T)[:, [-10]]
    return np.mean(found >= tenth - 1e-6)


def as_bytes(arrays):
    return {name: array.tobytes() for name, array in arrays.items()}


@pytest.mark.parametrize("dimension", [1, 3, 17, 64])
def test_any_history_agrees_with_plain_products(dimension):
    rng, index, held = np.random.default_rng(dimension), VectorIndex(), {}
    for step in range(500):
        slot = int(rng.integers(80))
        if rng.random() < 0.25:
            index.remove(slot)
            held.pop(slot, None)
        else:
            held[slot] = unit(rng.normal(size=(rng.integers(1, 5), dimension)))
            index.add(slot, held[slot])
        if step % 70 == 0:
            index = VectorIndex.from_arrays(index.arrays())
        if step % 10 == 0:
            query = unit(rng.normal(size=dimension))
            expected = [(held[s] @ query).max(initial=0) if s in held else 0 for s in range(300)]
            cosines, slots = index.cosines(query, 300), rng.integers(300, size=100)
            assert cosines == pytest.approx(expected, abs=1e-6)
            assert np.array_equal(index.cosines_at(query, slots), cosines[slots])
            assert sorted(index.nearest(query, 200)) == sorted(held)
            assert np.array_equal(cosines[index.nearest(query, 1)], [cosines.max()][: len(held)])
            assert index.is_approximate == (sum(map(len, held.values())) >= 100)


@pytest.mark.parametrize("dimension", [5, 383, 384])
@pytest.mark.parametrize("uneven_blas", [False, True])
def test_equal_rows_score_alike_wherever_they_lie(dimension, uneven_blas, monkeypatch):
    if uneven_blas:
        monkeypatch.setattr("workbench.index.vectors._vecdot_ignores_alignment", lambda _: False)
    row, other = synthetic_vectors(2, 0, dimension)
    index, query = index_of(np.tile(row, (601, 1))), unit(2 * row + other)
    scores = {*index.cosines(query, 601), *index.cosines_at(query, np.arange(1, 601, 2))}
    assert list(scores) == [pytest.approx(row @ query)]


def test_a_node_counts_by_its_best_row_even_across_two_chunks():
    axes = np.eye(4, dtype=np.float32)
    index = index_of(axes[:2], np.array([2, 0]))
    index.add_many(np.array([0, 1]), axes[[2, 1]])
    assert index.cosines_at(axes[1], np.arange(3)).tolist() == [1, 1, 0]
    assert index.cosines_at(axes[2], np.arange(3)).tolist() == [1, 0, 0]
    np.testing.assert_array_equal(index.similarities(0, np.array([1, 2, 99])), [1, 0, np.nan])


def test_the_dimension_changes_only_in_an_empty_index():
    index, wide = index_of(synthetic_vectors(1, 0, 8)), synthetic_vectors(1, 0, 20)
    for misuse in (
        lambda: index.add(1, wide),
        lambda: index.cosines(wide[0], 1),
        lambda: index.cosines_at(wide[0], np.array([0])),
        lambda: index.nearest(wide[0], 1),
    ):
        with pytest.raises(EmbedderError, match="20 dimensions"):
            misuse()
    index.remove(0)
    assert not index
    assert not len(index.nearest(wide[0], 5))
    index.add(0, wide)
    assert index.nearest(wide[0], 5).tolist() == [0]


@pytest.mark.parametrize(("dimension", "lean"), [(384, 0), (384, 5), (2, 0), (33, 0)])
def test_the_shortlist_holds_the_top_ten(dimension, lean):
    drawn = synthetic_vectors(20_040, 0, dimension)
    drawn = unit(drawn + lean * unit(np.random.default_rng(0).normal(size=dimension)))
    rows, queries = drawn[40:], drawn[:40]
    assert share_of_top_ten(index_of(rows), rows, queries) >= 0.98


def test_vectors_may_have_more_dimensions_than_there_are_planes():
    rows = synthetic_vectors(2000, 0, 1030)
    assert share_of_top_ten(index_of(rows), rows, rows[:10]) == 1


def test_copies_do_not_crowd_out_the_best_row():
    rows = synthetic_vectors(100, 0).repeat(100, axis=0)
    assert share_of_top_ten(index_of(rows), rows, synthetic_vectors(40, 1)) >= 0.95


def test_one_long_node_does_not_crowd_out_the_others():
    rows = synthetic_vectors(4000, 0, 32)
    rows[:3000] = rows[0]
    found = index_of(rows, np.maximum(np.arange(4000) - 2999, 0)).nearest(rows[0], 20)
    assert found[0] == 0
    assert len(set(found)) == 20


def test_the_shortlist_follows_writes_and_survives_a_snapshot():
    rows = synthetic_vectors(3060, 0, 64)
    index = index_of(rows[:3003])
    restored = VectorIndex.from_arrays({name: a.copy() for name, a in index.arrays().items()})
    for each in (index, restored):
        for slot in range(3003, 3060):
            each.add(slot, rows[[slot]])
            each.remove(slot - 30)
            assert each.nearest(rows[slot], 5)[0] == slot
            assert not {slot - 30, -1} & set(each.nearest(rows[slot - 30], 5))
    assert as_bytes(restored.arrays()) == as_bytes(index.arrays())


def test_manyfold_growth_trains_anew():
    rows = synthetic_vectors(1000, 0, 32)
    index = index_of(rows[:200])
    index.nearest(rows[0], 5)
    index.add_many(np.arange(200, 1000), rows[200:])
    assert as_bytes(index.arrays()) == as_bytes(index_of(rows).arrays())


def test_a_removed_row_leaves_zeros_and_after_compacting_nothing():
    rows, others = synthetic_vectors(500, 0, 32), np.delete(np.arange(500), 77)
    index, untrained = index_of(rows), index_of(rows)
    assert np.unpackbits(index.arrays()["bits"], axis=1)[:, 77].any()
    for each in (index, untrained):
        each.remove(77)
        arrays = each.arrays()
        assert not arrays["matrix"][77].any()
        assert not np.unpackbits(arrays["bits"], axis=1)[:, 77].any()
    index.compact()
    assert as_bytes(index.arrays()) == as_bytes(index_of(rows[others], others).arrays())


def test_synthetic_seeds_differ_but_share_a_distribution():
    ours, theirs = synthetic_vectors(3000, 0), synthetic_vectors(3000, 1)
    assert ours.dtype == np.float32
    assert np.linalg.norm(ours, axis=1) == pytest.approx(1, abs=1e-5)
    assert np.array_equal(ours, synthetic_vectors(3000, 0))
    within, across = (np.sort(rows[:100] @ ours[100:].T)[:, -10] for rows in (ours, theirs))
    assert not np.array_equal(within, across)
    assert within.mean() == pytest.approx(across.mean(), abs=0.02)
