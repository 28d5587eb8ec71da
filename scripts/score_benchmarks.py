"""Score the public sets, store each question's scores, and rewrite the tables in the docs.

Usage: python -m scripts.score_benchmarks [NAME ...]
"""

import re
import sys
from dataclasses import replace
from pathlib import Path

import workbench as wb
from workbench.evaluation.metrics import heading

ROOT = Path(__file__).parent.parent
SETS = ("hotpotqa", "2wiki", "musique", "locomo", "squad2", "2wiki-untitled", "hotpotqa-lowercase")
HEADLINE = SETS[:4]
PAGES = (ROOT / "README.md", ROOT / "docs" / "evaluation.md")


def _markdown(rows: list[list[str]]) -> str:
    ruler = ["---", *["--:"] * (len(rows[0]) - 1)]
    return "".join(f"| {' | '.join(row)} |\n" for row in (rows[0], ruler, *rows[1:]))


def _cell(report: wb.Report, method: str, column: str, form: str = ".1f") -> str:
    return format(report.table.filter(method=method)[column].item(), form)


def _scores(names: tuple[str, ...], methods: list[str]) -> list[list[str]]:
    rows = [["Set", *methods]]
    for name in names:
        report = wb.Report.load(name)
        for metric in ("recall@1", "recall@5") if name == "squad2" else (report.metric,):
            rows.append(
                [f"{name}, {heading(metric)}", *(_cell(report, m, metric) for m in methods)]
            )
    return rows


def _certainty() -> list[list[str]]:
    rows = [
        [
            "Set",
            "Questions",
            "SCE, 95% CI",
            "Strongest baseline",
            "Gain, 95% CI",
            "p",
            "Won",
            "Lost",
            "ms",
        ]
    ]
    for name in SETS:
        report = wb.Report.load(name)
        sce = report.table.filter(method="sce").row(0, named=True)
        rows.append(
            [
                name,
                f"{len(report.differences()):,}",
                f"{sce['low']:.1f} to {sce['high']:.1f}",
                report.reference,
                f"{sce['gain']:+.1f} ({sce['gain_low']:+.1f} to {sce['gain_high']:+.1f})",
                "<0.001" if sce["p"] < 0.001 else f"{sce['p']:.3f}",
                *(str(len(questions)) for questions in (report.wins, report.losses)),
                f"{sce['latency_ms']:.0f}",
            ]
        )
    return rows


def with_tables(page: str) -> str:
    """A page with what stands between each <!-- table: name --> and <!-- end --> made anew."""
    methods = wb.Report.load(SETS[0]).table["method"].to_list()
    tables = {
        "headline": lambda: _scores(HEADLINE, ["bm25", "dense", "hybrid", "ppr", "sce"]),
        "scores": lambda: _scores(SETS, methods),
        "certainty": _certainty,
    }
    marked = re.compile(r"(<!-- table: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
    return marked.sub(
        lambda found: f"{found[1]}\n{_markdown(tables[found[2]]())}\n{found[3]}", page
    )


def main(*names: str) -> None:
    for name in names or SETS:
        report = wb.compare(name)
        print(report, end="\n\n", flush=True)
        scores_only = replace(report, results=report.results.drop("ids"))
        scores_only.save(ROOT / "datasets" / "scores" / f"{name}.parquet")
    if all((ROOT / "datasets" / "scores" / f"{name}.parquet").exists() for name in SETS):
        for page in PAGES:
            page.write_text(with_tables(page.read_text("utf-8")), "utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
