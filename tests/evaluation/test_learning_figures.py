"""Learning keeps to its targets. `make eval-learning` gives the full figures."""

from pathlib import Path
from runpy import run_path

import polars as pl
import pytest

import workbench as wb

SCRIPTS = Path(__file__).parents[2] / "scripts"


@pytest.mark.usefixtures("data_folder")
def test_feedback_halves_the_shortfall_and_spares_other_questions():
    benchmark = wb.load_benchmark("musique").slice(questions=60, passages=600)
    table = wb.compare_learning(benchmark, embedder=None, progress=False).table
    before, after = table.filter(group="taught")["score"][:2]
    assert before < 90
    assert 100 - after <= (100 - before) / 2
    assert table.filter(group="held out")["gain"].min() >= -1


def test_long_use_levels_off(tmp_path):
    settings = wb.Settings(max_learned_degree=4)
    sizes = {"turns": 120, "passages": 20, "turns_per_day": 4, "every": 40}
    simulate = run_path(SCRIPTS / "bench_learning.py")["simulate"]
    first, second, third = simulate(tmp_path / "m.db", settings=settings, **sizes)
    assert third["largest_degree"] == 4
    for count in ("learned_links", "counted_pairs"):
        assert third[count] - second[count] < first[count] / 4


@pytest.mark.parametrize("name", ["hotpotqa", "musique"])
def test_stored_scores_are_of_the_default_settings_and_hold_no_text(name):
    report = wb.LearningReport.load(name)
    assert report.record["settings"] == wb.Settings().to_dict(), "run `make eval-learning`"
    assert report.results.select(pl.col(pl.String)).columns == ["stage", "question", "half"]


def test_the_manual_gives_the_stored_figures():
    script = run_path(str(SCRIPTS / "score_learning.py"))
    page = script["PAGE"].read_text("utf-8")
    assert script["with_tables"](page) == page
