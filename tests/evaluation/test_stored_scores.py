from pathlib import Path

import pytest

import workbench as wb

ROOT = Path(__file__).parents[2]
NAMES = sorted(file.stem for file in (ROOT / "datasets" / "scores").glob("*.parquet"))


@pytest.mark.parametrize("name", NAMES)
def test_stored_scores_are_of_the_default_settings_and_hold_no_text(name):
    report = wb.Report.load(name)
    assert report.record["settings"] == wb.Settings().to_dict(), "run `make eval`"
    assert set(report.results.columns) == {
        "question",
        "type",
        "method",
        "ranks",
        "gains",
        "tokens",
        "latency_ms",
    }


@pytest.mark.parametrize("name", NAMES)
def test_the_manual_gives_the_stored_figure(name):
    report = wb.Report.load(name)
    cells = " | ".join(f"{score:.1f}" for score in report.table[report.metric])
    assert cells in (ROOT / "docs" / "evaluation.md").read_text("utf-8")
