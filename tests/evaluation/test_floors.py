"""Recall on the public sets may not fall. `make eval` gives the full figures."""

import pytest

import workbench as wb

pytestmark = pytest.mark.usefixtures("data_folder")


def scores(benchmark, column, **options):
    table = wb.compare(benchmark, methods=["hybrid", "sce"], progress=False, **options).table
    return dict(table.select("method", column).iter_rows())


@pytest.mark.parametrize(
    ("name", "column", "floor"),
    [
        ("hotpotqa", "recall@5", 94.3),
        ("2wiki", "recall@5", 96.4),
        ("musique", "recall@5", 61.5),
        ("locomo", "recall@10", 77.5),
    ],
)
def test_full_sets_by_words_only(name, column, floor):
    assert scores(name, column, embedder=None)["sce"] >= floor


@pytest.mark.parametrize(
    ("name", "column", "floor"),
    [
        ("hotpotqa", "recall@5", 98),
        ("2wiki", "recall@5", 99),
        ("musique", "recall@5", 89),
        ("locomo", "recall@10", 82),
    ],
)
def test_fixed_slices_with_the_model(name, column, floor):
    found = scores(wb.load_benchmark(name).slice(questions=100, passages=700), column)
    assert found["sce"] >= floor
    assert found["sce"] > found["hybrid"]


def test_single_hop_questions_lose_nothing_to_the_graph():
    hybrid, sce = wb.compare("squad2", methods=["hybrid", "sce"], progress=False).table.iter_rows(
        named=True
    )
    for column in ("recall@1", "recall@5"):
        assert sce[column] >= hybrid[column] - 0.5
