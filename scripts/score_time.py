"""Score recall of facts that change, among real chat turns.

Usage: python -m scripts.score_time [--held-out | --everyday] [--rerank]

The cases are model-written and model-labelled. The other turns are LongMemEval's, from the folder
WORKBENCH_DATA.
"""

import argparse
import json
import os
from collections.abc import Iterator
from datetime import datetime
from itertools import cycle, pairwise
from pathlib import Path
from typing import Any

import polars as pl

import workbench as wb
from workbench.checks import moment
from workbench.evaluation.baselines import HYBRID
from workbench.evaluation.metrics import interval

DATASETS = Path(__file__).parent.parent / "datasets"
TYPES = ("present", "past", "dated")

Rows = list[dict[str, Any]]


def read_rows(path: Path) -> Rows:
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line]


def real_turns(parser: argparse.ArgumentParser) -> Rows:
    turns = Path(os.environ.get("WORKBENCH_DATA", ""), "longmemeval", "corpus.jsonl")
    if not turns.is_file():
        parser.error(f"{turns} is missing. Set WORKBENCH_DATA.")
    return read_rows(turns)


def histories(turns: Rows) -> Iterator[Rows]:
    """Each user's, again and again."""
    by_user: dict[str, Rows] = {}
    for turn in turns:
        by_user.setdefault(turn["memory"], []).append(turn)
    return cycle(by_user.values())


def memory_of(case: dict[str, Any], history: Rows, **options: Any) -> wb.Memory:
    """The history's conversations are spread evenly over the months of the case."""
    first, now = moment("at", case["turns"][0]["at"]), moment("now", case["now"])
    threads = list(dict.fromkeys(turn["thread"] for turn in history))
    dates: dict[str, datetime] = {
        thread: first + (now - first) * (place + 0.5) / len(threads)
        for place, thread in enumerate(threads)
    }
    others = [{"text": t["text"], "thread": t["thread"], "at": dates[t["thread"]]} for t in history]
    own = [turn | {"thread": turn["id"]} for turn in case["turns"]]
    memory = wb.Memory(clock=lambda: now, **options)
    memory.ingest(
        [{"id": f"other {n}", "speaker": "user", **turn} for n, turn in enumerate(others + own)],
        progress=False,
    )
    return memory


def score(cases: Rows, turns: Rows, *, rerank: bool = False, **options: Any) -> pl.DataFrame:
    """A row per question and method, with whether the right turn leads."""
    rows = []
    for case, history in zip(cases, histories(turns), strict=False):
        with memory_of(case, history, **options) as memory:
            methods = {
                "hybrid": HYBRID,
                "sce without time": wb.Settings(use_time=False),
                "sce": wb.Settings(),
                "sce, changes marked": wb.Settings(),
            }
            for method, settings in methods.items():
                for old, new in pairwise(case["versions"] if "marked" in method else ()):
                    memory.supersede(old, new)
                for asked in case["questions"]:
                    found = memory.recall(asked["question"], settings=settings, rerank=rerank).ids
                    rows.append((method, asked["type"], 100.0 * (found[:1] == [asked["gold"]])))
    return pl.DataFrame(rows, schema=["method", "type", "leads"], orient="row")


def table(scores: pl.DataFrame) -> str:
    rows = [["The right turn leads, % (95% CI)", *TYPES], ["---", *["--:"] * len(TYPES)]]
    for method in scores["method"].unique(maintain_order=True):
        parts = (scores.filter(method=method, type=kind)["leads"].to_numpy() for kind in TYPES)
        cells = ("{:.0f} ({:.0f} to {:.0f})".format(p.mean(), *interval(p)) for p in parts)
        rows.append([method, *cells])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def main() -> None:
    parser = argparse.ArgumentParser(description="Score recall of facts that change.")
    for name in ("held_out", "everyday"):
        flag, file = f"--{name.replace('_', '-')}", f"time_cases_{name}.jsonl"
        parser.add_argument(flag, dest="file", action="store_const", const=file, help=f"use {file}")
    parser.add_argument("--rerank", action="store_true", help="re-rank, in every method")
    given = parser.parse_args()
    cases = read_rows(DATASETS / (given.file or "time_cases.jsonl"))
    print(table(score(cases, real_turns(parser), rerank=given.rerank)))


if __name__ == "__main__":
    main()
