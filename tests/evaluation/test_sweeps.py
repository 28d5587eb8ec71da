import numpy as np
import pytest

import workbench as wb


def test_each_cell_is_what_compare_gives(demo_benchmark):
    swept = wb.sweep(demo_benchmark, decay=np.array([0.2, 0.8]), depth=range(2), threshold=0.2)
    assert swept.table.columns == ["decay", "depth", "recall@5"]
    for decay, depth, score in swept.table.iter_rows():
        report = wb.compare(demo_benchmark, methods="sce", decay=decay, depth=depth, threshold=0.2)
        assert score == pytest.approx(report.table["recall@5"].item())
    assert swept.best == wb.Settings(depth=1, threshold=0.2)


def test_a_cell_sets_the_sliders(demo, demo_benchmark):
    view = wb.show(demo.recall(demo_benchmark.questions[0].text, 7))
    wb.show(wb.sweep(demo_benchmark, decay=[0.2, 0.5], depth=[0, 1]), view=view).pick(1)
    assert view.trace.settings == wb.Settings(decay=0.2, depth=1, k=7)


def test_chunk_size_is_swept_by_ingesting_again(manual, memory, demo_benchmark):
    questions = [{"question": "clean brushes on shelf 5", "quote": "fired on Fridays by Ilse"}]
    options = {"chunk_size": [16, 200], "metric": "recall@1"}
    swept = wb.sweep(questions, corpus=manual, embedder=None, **options)
    assert swept.table.rows() == [(16, 0), (200, 100)]
    assert "changed no passage" in repr(wb.sweep(demo_benchmark, **options))
    memory.ingest(manual)
    with pytest.raises(wb.WorkbenchError, match="already cut"):
        wb.sweep(questions, corpus=memory, **options)


def test_tuning_finds_a_real_gain(demo_benchmark):
    tuned = wb.tune(demo_benchmark, depth=[1, 2], settings=wb.Settings(depth=0))
    assert tuned.settings.depth == 2
    assert tuned.held_out > tuned.untuned
    assert tuned.gain_interval[0] > 0
    assert tuned.folds["held_out"].mean() == pytest.approx(tuned.held_out)


def test_the_held_out_score_does_not_reward_memorising(memory):
    """Each of five rules solves one question, so the best one is no use on any other."""
    for n in range(5):
        memory.link(memory.add(f"ask{n}", id=f"a{n}"), memory.add(f"far{n}", id=f"b{n}"))
    questions = [{"question": f"ask{n}", "gold_ids": [f"b{n}"]} for n in range(5)]
    rules = [lambda hop, n=n: hop.target.id == f"b{n}" for n in range(5)]
    tuned = wb.tune(questions, corpus=memory, rule=rules, settings=wb.Settings(rule=lambda hop: 0))
    assert tuned.sweep.table["recall@5"].max() == 20
    assert tuned.held_out == 0


def test_ablation_switches_each_mechanism_off(demo_benchmark):
    report = wb.ablate(demo_benchmark, decay=0.7)
    assert report.reference == "sce"
    assert len(report.table) == 1 + len(wb.Settings.switches())
    assert {settings["decay"] for settings in report.record["retrievers"].values()} == {0.7}
    assert report.table.filter(method="use_entities=False")["gain"].item() < 0


@pytest.mark.parametrize(
    "options", [{"decay": []}, {"decay": [2]}, {"dekay": [1]}, {"k": [1, 2]}, {"folds": 41}]
)
def test_bad_grids_are_errors(demo_benchmark, options):
    with pytest.raises(wb.WorkbenchError):
        wb.tune(demo_benchmark, **options)
