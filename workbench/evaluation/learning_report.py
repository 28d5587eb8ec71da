"""The result of `compare_learning`."""

import os
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from workbench.evaluation import metrics, statistics
from workbench.evaluation.saved import ReportFormat
from workbench.files import shipped

BEFORE, TAUGHT, HELD_OUT = "before", "taught", "held out"
STORED = shipped("datasets") / "scores" / "learning"
LONG_USE = STORED / "long-use.parquet"

_FORMAT = ReportFormat("sce-workbench learning report 1", "LearningReport")
_TAUGHT, _REWORDED, _SHARES = pl.col("half") == TAUGHT, pl.col("reworded"), pl.col("shares_gold")
_GROUPS = {
    TAUGHT: _TAUGHT & ~_REWORDED,
    "taught, reworded": _TAUGHT & _REWORDED,
    HELD_OUT: ~_TAUGHT & ~_REWORDED,
    "held out, reworded": ~_TAUGHT & _REWORDED,
    "held out, shared gold": ~_TAUGHT & ~_REWORDED & _SHARES,
    "held out, other gold": ~_TAUGHT & ~_REWORDED & ~_SHARES,
}
_TABLE: dict[str, Any] = {
    **dict.fromkeys(("group", "stage"), pl.String),
    **dict.fromkeys(("questions", "won", "lost"), pl.Int64),
    **dict.fromkeys(("score", "gain", "gain_low", "gain_high", "p"), pl.Float64),
}


@dataclass(frozen=True, repr=False, eq=False)
class LearningReport:
    """Scores are percentages. `record` has the seed, versions, settings and data hashes.

    >>> LearningReport.load("musique").table["stage"][0]
    'before'
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     LearningReport.load("musique").save(f"{folder}/learning.parquet")
    """

    results: pl.DataFrame
    record: dict[str, Any]

    @classmethod
    def load(cls, name_or_path: str | os.PathLike[str]) -> "LearningReport":
        """A saved report; or, by a public set's name, the scores that ship with the package."""
        stored = (file for file in STORED.glob("*.parquet") if file != LONG_USE)
        return cls(*_FORMAT.read(name_or_path, stored))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a .parquet file. It holds ids and ranks, and no text."""
        _FORMAT.write(path, self.results, self.record)

    @property
    def metric(self) -> str:
        """What the scores measure, such as "recall@5"."""
        return str(self.record["metric"])

    @property
    def warnings(self) -> list[str]:
        """Reasons to doubt the scores, such as too few questions."""
        held_out = self.results.filter(half=HELD_OUT)["question"].n_unique()
        too_few = [f"In a half, {warning}" for warning in statistics.too_few(held_out)]
        return [*too_few, *self.record["warnings"]]

    @cached_property
    def per_question(self) -> pl.DataFrame:
        """A row per stage and wording of a question, with its `score`, and its `gain` on before."""
        scored = self.results.with_columns(score=metrics.scores(self.results, self.metric))
        before = pl.col("score").filter(pl.col("stage") == BEFORE).first()
        return scored.with_columns(gain=pl.col("score") - before.over("question", "reworded"))

    @cached_property
    def table(self) -> pl.DataFrame:
        """By group of questions and stage: the score, and its paired difference from before."""
        rows = []
        for group, belongs in _GROUPS.items():
            stages = self.per_question.filter(belongs).group_by("stage", maintain_order=True)
            for (stage,), part in stages:
                gains = part["gain"]
                counts = len(gains), (gains > 0).sum(), (gains < 0).sum()
                figures = (None,) * 4 if stage == BEFORE else statistics.difference(gains)
                rows.append((group, stage, *counts, part["score"].mean(), *figures))
        return pl.DataFrame(rows, schema=_TABLE, orient="row")

    def __repr__(self) -> str:
        shown = self.table.filter(~pl.col("group").str.ends_with("gold"))
        headed = shown.with_columns(group=pl.format("{} ({})", "group", "questions"))
        wide = headed.pivot("group", index="stage", values="score")
        first = max(map(len, wide["stage"]))
        names = wide.columns[1:]
        lines = ["  ".join([metrics.heading(self.metric).ljust(first), *names])]
        for stage, *scores in wide.iter_rows():
            cells = (f"{score:{len(name)}.1f}" for score, name in zip(scores, names, strict=True))
            lines.append("  ".join([stage.ljust(first), *cells]))
        caption = f"{self.record['benchmark']}. Embedder: {self.record['embedder'] or 'none'}."
        return "\n".join([caption, "", *lines, *(f"\nWarning: {w}" for w in self.warnings)])
