import runpy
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


def test_the_manual_gives_the_stored_figures():
    script = runpy.run_path(str(ROOT / "scripts" / "score_benchmarks.py"))
    made, pages = script["tables"](), [page.read_text("utf-8") for page in script["PAGES"]]
    assert [script["with_tables"](page, made) for page in pages] == pages, "run `make eval`"
    assert all(table in "".join(pages) for table in made.values())
