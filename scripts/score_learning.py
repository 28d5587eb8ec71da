"""Score learning on the public sets, store the scores, and rewrite the tables in the docs.

Usage: python -m scripts.score_learning [--paraphrases FOLDER] [--tables-only] [NAME ...]
"""

import argparse
import json
import re
from pathlib import Path
from typing import Any

import polars as pl

import workbench as wb
from workbench.evaluation.learning import BEFORE, LONG_USE, STORED

SETS = ("hotpotqa", "musique")
PAGE = Path(__file__).parent.parent / "docs" / "learning-evaluation.md"
_LONG_USE = {
    "turns": ("Turns", ","),
    "learned_links": ("Links", ","),
    "counted_pairs": ("Counted pairs", ","),
    "learned_groups": ("Groups", ","),
    "causes": ("Causes", ","),
    "largest_degree": ("Largest degree", ","),
    "file_mb": ("File, MB", ".1f"),
    "ms_per_turn": ("CPU ms per turn", ".1f"),
}


def _markdown(rows: list[list[str]]) -> str:
    headings, *body = (f"| {' | '.join(row)} |\n" for row in rows)
    return "".join([headings, "| --- |" + " --: |" * (len(rows[0]) - 1) + "\n", *body])


def _cell(row: dict[str, Any]) -> str:
    if row["stage"] == BEFORE:
        return f"{row['score']:.1f}"
    return f"{row['score']:.1f} ({row['gain_low']:+.1f} to {row['gain_high']:+.1f})"


def _scores(*groups: str) -> list[list[str]]:
    columns = []
    for name in SETS:
        table = wb.LearningReport.load(name).table
        for group in groups:
            if rows := table.filter(group=group).to_dicts():
                columns.append([f"{name}, {group} ({rows[0]['questions']})", *map(_cell, rows)])
    stages = ["Stage", *table["stage"].unique(maintain_order=True)]
    return [list(row) for row in zip(stages, *columns, strict=True)]


def _targets() -> list[list[str]]:
    rows = [["Set", "Taught shortfall removed", "Held out, worst stage", "Both targets"]]
    for name in SETS:
        table = wb.LearningReport.load(name).table
        before, after = table.filter(group="taught")["score"][:2]
        removed = (after - before) / (100 - before)
        worst = min(table.filter(group="held out")["gain"].drop_nulls())
        verdict = "met" if removed >= 0.5 and worst >= -1 - 1e-9 else "missed"
        rows.append([name, f"{removed:.0%}", f"{worst:+.1f}", verdict])
    return rows


def _long_use() -> list[list[str]]:
    rows = pl.read_parquet(LONG_USE).to_dicts()
    cells = [[format(row[name], form) for name, (_, form) in _LONG_USE.items()] for row in rows]
    return [[heading for heading, _ in _LONG_USE.values()], *cells]


def with_tables(page: str) -> str:
    """The page with what stands between each <!-- table: name --> and <!-- end --> made anew."""
    tables = {
        "targets": _targets(),
        "halves": _scores("taught", "held out"),
        "overlap": _scores("held out, shared gold", "held out, other gold"),
        "reworded": _scores("taught, reworded"),
        "long_use": _long_use(),
    }
    marked = re.compile(r"(<!-- table: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
    return marked.sub(lambda found: f"{found[1]}\n{_markdown(tables[found[2]])}\n{found[3]}", page)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=SETS, metavar="NAME")
    parser.add_argument(
        "--paraphrases",
        type=Path,
        default=Path("~/.cache/sce-workbench/paraphrases"),
        metavar="FOLDER",
        help="holds NAME.json, an object of question id to text (default: %(default)s)",
    )
    parser.add_argument("--tables-only", action="store_true", help="use the stored scores")
    given = parser.parse_args()
    for name in () if given.tables_only else given.names:
        file = given.paraphrases.expanduser() / f"{name}.json"
        if not file.exists():
            print(f"{file} does not exist, so {name} is scored without paraphrases.")
        paraphrases = json.loads(file.read_text("utf-8")) if file.exists() else None
        report = wb.compare_learning(name, paraphrases=paraphrases)
        print(report, end="\n\n", flush=True)
        report.save(STORED / f"{name}.parquet")
    PAGE.write_text(with_tables(PAGE.read_text("utf-8")), "utf-8")


if __name__ == "__main__":
    main()
