"""Which methods re-rank, and the script that stores their scores."""

import runpy
from pathlib import Path

import pytest

import workbench as wb
from tests.fakes import WordEmbedder
from workbench.encoders import cross_encoder

BOTH = ["sce+rerank", "hybrid+rerank"]
SCRIPT = Path(__file__).parents[2] / "scripts" / "score_benchmarks.py"


def shortest_first(_, texts):
    return [-len(text) for text in texts]


@pytest.fixture
def few(demo_benchmark):
    return demo_benchmark.slice(4, passages=60)


@pytest.fixture
def models(monkeypatch):
    """The name of the cross-encoder at each call. A stand-in reads for it."""
    names = []

    def logits(pairs, name):
        names.append(name)
        return [len(text) % 7 for _, text in pairs]

    monkeypatch.setattr(cross_encoder, "logits", logits)
    return names


def reranking(report):
    question = report.results["question"][0]
    traces = {method: report.trace(question, method) for method in report.table["method"]}
    return [method for method, t in traces.items() if "rerank" in t.why(t.ids[0]).factors]


def test_they_run_only_when_named_or_switched_on(few, models):
    plain = wb.compare(few, embedder=None)
    assert (reranking(plain), plain.record["rerankers"], models) == ([], [], [])
    named = wb.compare(few, methods=["bm25", *BOTH], embedder=None)
    assert (reranking(named), set(models)) == (BOTH, {cross_encoder.MODEL})
    switched = wb.compare(few, embedder=None, rerank=True)
    assert reranking(switched) == BOTH
    assert switched.results["ids"].head(len(plain.results)).equals(plain.results["ids"])
    chosen = wb.compare(few, methods=["bm25", "sce"], embedder=None, rerank=True)
    assert chosen.table["method"].to_list() == ["bm25", "sce", "sce+rerank"]


def test_both_use_the_settings_own_reranker(few, models):
    for method in BOTH:
        report = wb.compare(few, methods=method, embedder=None, rerank=f"own/{len(method)}")
        assert report.record["rerankers"] == [models[-1]] == [f"own/{len(method)}"]
    assert cross_encoder.MODEL not in models


def test_hybrid_with_reranking_is_a_baseline_that_reads_beyond_its_context(few):
    read = []

    def counting(question, texts):
        read.append(len(texts))
        return shortest_first(question, texts)

    report = wb.compare(
        few, methods=["hybrid+rerank", "sce"], embedder=WordEmbedder(), rerank=counting
    )
    assert min(read[:4]) >= 20
    assert report.reference == "hybrid+rerank"
    assert report.differences().equals(report.differences("sce+rerank"))
    families = wb.plots.scores(report).frame["family"].to_list()
    assert families == ["baseline", "SCE", "SCE"]


def test_times_come_with_a_note_on_the_cache(few, tmp_path):
    wb.compare(few, methods=BOTH, embedder=None, rerank=shortest_first).export(tmp_path / "t.md")
    assert "scores are cached" in (tmp_path / "t.md").read_text("utf-8")


def test_ablation_and_answers_follow_the_settings(few):
    ablated = wb.ablate(few, embedder=None, rerank=shortest_first)
    assert ablated.reference == "sce+rerank"
    assert "sce" not in ablated.table["method"]
    answers = wb.compare(few, embedder=None, llm=None, rerank=shortest_first)
    assert answers.table["method"].to_list() == ["sce+rerank"]


def test_the_script_makes_a_row_from_one_sets_file(models, tmp_path, monkeypatch, few):
    monkeypatch.setattr(wb, "load_benchmark", lambda _: few)
    script = runpy.run_path(str(SCRIPT))
    report = script["score"]("musique-rerank", embedder=WordEmbedder())
    other, *shown = report.table["method"]
    assert (shown, set(models)) == (["sce", *BOTH], {cross_encoder.MODEL})
    plain = wb.compare(few, embedder=WordEmbedder())
    assert other == plain.reference
    script["store"](report, tmp_path / "musique-rerank.parquet")
    _, _, row = script["tables"](tmp_path)["reranking"].splitlines()
    sce = plain.table.filter(method="sce").row(0, named=True)
    cell = f"{sce['recall@5']:.1f} ({sce['low']:.1f} to {sce['high']:.1f})"
    assert row.startswith(f"| musique, Recall@5 | 4 | {cell} | ")
    assert f"| {other}, " in row
