"""Score the public sets, store each question's scores, and rewrite the tables in the docs.

Usage: python -m scripts.score_benchmarks [NAME ... | --tables]

NAME-rerank, such as musique-rerank, scores a set with re-ranking, which is slow. Each name has a
file of its own, so several processes can score different ones at once.
"""

import argparse
import re
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import polars as pl

import workbench as wb
from workbench.evaluation.baselines import BASELINES, RERANKED
from workbench.evaluation.metrics import heading
from workbench.files import write_text

ROOT = Path(__file__).parent.parent
SCORES = ROOT / "datasets" / "scores"
HEADLINE = ("hotpotqa", "2wiki", "musique", "locomo")
XQUAD = ("xquad_de", "xquad_zh", "xquad_ar")
OTHER_TEXT = ("longmemeval", "timeqa", "entailmentbank", "scifact", *XQUAD)
SETS = (*HEADLINE, "squad2", *OTHER_TEXT, "2wiki-untitled", "hotpotqa-lowercase")
SUFFIX = "-rerank"
WITH_RERANKING = tuple(name + SUFFIX for name in (*HEADLINE, *OTHER_TEXT))
# Re-ranking takes about a second for each question, so these sets give a fixed part of theirs.
SLICES = {"2wiki": 300, "scifact": 300, **dict.fromkeys(XQUAD, 100)}
PAGES = (ROOT / "README.md", ROOT / "docs" / "evaluation.md")


def _markdown(rows: list[list[str]]) -> str:
    ruler = ["---", *["--:"] * (len(rows[0]) - 1)]
    return "".join(f"| {' | '.join(row)} |\n" for row in (rows[0], ruler, *rows[1:]))


def _cell(report: wb.Report, method: str, column: str, form: str = ".1f") -> str:
    return format(report.table.filter(method=method)[column].item(), form)


def _with_interval(report: wb.Report, method: str) -> str:
    score, low, high = (_cell(report, method, name) for name in (report.metric, "low", "high"))
    return f"{score} ({low} to {high})"


def _scores(reports: dict[str, wb.Report], methods: list[str]) -> list[list[str]]:
    rows = [["Set", *methods]]
    for name, report in reports.items():
        for metric in ("recall@1", "recall@5") if name == "squad2" else (report.metric,):
            rows.append(
                [f"{name}, {heading(metric)}", *(_cell(report, m, metric) for m in methods)]
            )
    return rows


def _certainty(reports: dict[str, wb.Report]) -> list[list[str]]:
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
    for name, report in reports.items():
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


def _reranking(reports: dict[str, wb.Report]) -> list[list[str]]:
    shown = ("sce", *RERANKED.values())
    rows = [["Set", "Questions", *shown, "Best other baseline"]]
    for name, report in reports.items():
        other = _best_plain_baseline(report)
        rows.append(
            [
                f"{name.removesuffix(SUFFIX)}, {heading(report.metric)}",
                f"{len(report.differences()):,}",
                *(_with_interval(report, method) for method in shown),
                f"{other}, {_with_interval(report, other)}",
            ]
        )
    return rows


def _best_plain_baseline(report: wb.Report) -> str:
    plain = report.results.filter(~pl.col("method").is_in(list(RERANKED.values())))
    return replace(report, results=plain).reference


def _stored(names: tuple[str, ...], folder: Path) -> dict[str, wb.Report]:
    files = {name: folder / f"{name}.parquet" for name in names}
    return {name: wb.Report.load(file) for name, file in files.items() if file.exists()}


def tables(folder: Path = SCORES) -> dict[str, str]:
    """Each table by name, with a row for each set that has been scored."""
    plain = _stored(SETS, folder)
    methods = [method for report in plain.values() for method in report.table["method"]]
    headline = {name: plain[name] for name in HEADLINE if name in plain}
    return {
        "headline": _markdown(_scores(headline, ["bm25", "dense", "hybrid", "ppr", "sce"])),
        "scores": _markdown(_scores(plain, list(dict.fromkeys(methods)))),
        "certainty": _markdown(_certainty(plain)),
        "reranking": _markdown(_reranking(_stored(WITH_RERANKING, folder))),
    }


def with_tables(page: str, made: dict[str, str]) -> str:
    """A page with what stands between each <!-- table: name --> and <!-- end --> replaced."""
    marked = re.compile(r"(<!-- table: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
    return marked.sub(lambda found: f"{found[1]}\n{made[found[2]]}\n{found[3]}", page)


def score(name: str, **options: Any) -> wb.Report:
    """With re-ranking, the plain methods run again, so that a row has one set of questions."""
    if not name.endswith(SUFFIX):
        return cast(wb.Report, wb.compare(name, **options))
    benchmark = wb.load_benchmark(name.removesuffix(SUFFIX))
    if benchmark.name in SLICES:
        benchmark = benchmark.slice(SLICES[benchmark.name])
    baselines = [method for method in BASELINES if method not in RERANKED.values()]
    shown = ["sce", *RERANKED.values()]
    report: wb.Report = wb.compare(benchmark, methods=[*baselines, *shown], **options)
    kept = pl.col("method").is_in([_best_plain_baseline(report), *shown])
    return replace(report, results=report.results.filter(kept))


def store(report: wb.Report, path: Path) -> None:
    """Rankings and the last digits of each time would be most of the file."""
    small = report.results.drop("ids").with_columns(pl.col("latency_ms").round(1))
    replace(report, results=small).save(path)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="Score the public sets, and rewrite the tables.")
    parser.add_argument("names", nargs="*", metavar="NAME", help="default: all")
    parser.add_argument("--tables", action="store_true", help="only rewrite the tables")
    given, known = parser.parse_args(arguments), (*SETS, *WITH_RERANKING)
    if set(given.names) - set(known) or (given.names and given.tables):
        parser.error(f"give --tables, or names among: {', '.join(known)}")
    for name in () if given.tables else given.names or known:
        report = score(name)
        store(report, SCORES / f"{name}.parquet")
        print(report, end="\n\n", flush=True)
    made = tables()
    for page in PAGES:
        write_text(page, with_tables(page.read_text("utf-8"), made))
    if missing := [name for name in known if not (SCORES / f"{name}.parquet").exists()]:
        print(f"Not scored yet, and left out of the tables: {' '.join(missing)}")


if __name__ == "__main__":
    main()
