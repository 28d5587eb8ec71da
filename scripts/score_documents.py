"""Score SCE and hybrid search, with and without re-ranking, on real documents.

Usage: python -m scripts.score_documents FOLDER [--held-out]

scripts/gather_documents.py fills the folder. The questions are model-written and model-labelled.
"""

import argparse
import json
from pathlib import Path
from typing import Any

import polars as pl

import workbench as wb
from workbench.evaluation.metrics import interval

QUESTIONS = Path(__file__).parent.parent / "datasets" / "document_questions.jsonl"
METHODS = ("hybrid", "sce", "hybrid+rerank", "sce+rerank")
METRIC = "recall@5"


def score(questions: list[dict[str, Any]], folder: Path, **options: Any) -> pl.DataFrame:
    """A row per question and method. Each collection is a memory of its own."""
    scores: list[pl.DataFrame] = []
    for name in dict.fromkeys(question["collection"] for question in questions):
        asked = [question for question in questions if question["collection"] == name]
        report = wb.compare(asked, corpus=folder / name, methods=METHODS, metric=METRIC, **options)
        needs = {q["id"]: "one document" if len(q["gold"]) == 1 else "two documents" for q in asked}
        scores.append(
            report.per_question.select("question", "method", METRIC).with_columns(
                collection=pl.lit(name), needs=pl.col("question").replace_strict(needs)
            )
        )
    return pl.concat(scores)


def table(scores: pl.DataFrame) -> str:
    """Markdown: by collection, by the number of documents needed, and in all, with intervals."""
    parts = {
        name: scores.filter(pl.col(column) == name)
        for column in ("collection", "needs")
        for name in scores[column].unique().sort()
    }
    rows = [["Recall@5", "Questions", *METHODS], ["---", *["--:"] * (len(METHODS) + 1)]]
    for name, part in (parts | {"all": scores}).items():
        means = (part.filter(method=method).select(pl.mean(METRIC)).item() for method in METHODS)
        rows.append([name, str(part["question"].n_unique()), *(f"{mean:.1f}" for mean in means)])
    totals = [scores.filter(method=method)[METRIC].to_numpy() for method in METHODS]
    gains = [total - totals[0] for total in totals[1:]]
    rows.append(["95% CI", "", *("{:.1f} to {:.1f}".format(*interval(each)) for each in totals)])
    tested = ("{:+.1f} ({:+.1f} to {:+.1f})".format(gain.mean(), *interval(gain)) for gain in gains)
    rows.append([f"gain over {METHODS[0]}, 95% CI", "", "", *tested])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def main(arguments: list[str] | None = None, path: Path = QUESTIONS, **options: Any) -> None:
    parser = argparse.ArgumentParser(description="Score recall on real documents.")
    parser.add_argument("folder", type=Path, help="what scripts.gather_documents filled")
    parser.add_argument("--held-out", action="store_true", help="score the held-out part instead")
    given = parser.parse_args(arguments)
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    questions = [row for row in rows if row["held_out"] == given.held_out]
    for name in sorted({question["collection"] for question in questions}):
        if not (given.folder / name).is_dir():
            parser.error(f"{given.folder / name} is missing. Run scripts.gather_documents first.")
    print(table(score(questions, given.folder, **options)))


if __name__ == "__main__":
    main()
