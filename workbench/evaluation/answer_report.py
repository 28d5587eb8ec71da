"""The result of a comparison of answers."""

import os
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from workbench.evaluation import answer_metrics, statistics, writing
from workbench.evaluation.saved import ReportFormat
from workbench.files import path_of, write_text

_FORMAT = ReportFormat("sce-workbench answer report 1", "AnswerReport")
_KEYS = ("method", "prompt")
_ANSWERABLE, _ANSWERED = pl.col("answerable"), pl.col("answered")
_HEADINGS = {
    "answered": "Answered",
    "refused": "Refused",
    "exact_match": "EM",
    "f1": "F1",
    "contains": "Contains",
    "citation_precision": "Cit. precision",
    "citation_gold": "Cit. gold",
    "supported": "Supported",
}
_TESTS = ("low", "high", "gain", "gain_low", "gain_high", "p")


@dataclass(frozen=True, repr=False, eq=False)
class AnswerReport:
    """Scores are percentages. `results` has every answer, also those under `min_support`.

    >>> import workbench as wb
    >>> few = wb.load_benchmark("demo").slice(3, passages=10)
    >>> report = wb.compare(few, methods=["sce"], embedder=None, llm=lambda prompt: "Green [1].")
    >>> report.table.select("method", "prompt").rows()
    [('sce', 'answer')]
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     report.export(f"{folder}/table.tex")
    ...     report.save(f"{folder}/answers.parquet")
    ...     wb.AnswerReport.load(f"{folder}/answers.parquet").table.height
    1
    """

    results: pl.DataFrame
    record: dict[str, Any]

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "AnswerReport":
        """What `save` wrote."""
        return cls(*_FORMAT.read(path, ()))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a .parquet file for `load`. It holds the prompts and the text of every answer."""
        _FORMAT.write(path, self.results, self.record)

    def export(self, path: str | os.PathLike[str]) -> None:
        """Write the table as .csv, .md or .tex."""
        file = path_of(path, ".csv", *writing.LAYOUTS)
        layout = writing.LAYOUTS.get(file.suffix.lower())
        write_text(file, layout(*self._parts()) if layout else writing.csv_of(self.table))

    @cached_property
    def per_question(self) -> pl.DataFrame:
        """As `ask` would have it: an answer under `min_support` is withheld, and scores 0."""
        return _withheld(self.results, pl.col("min_support"))

    @cached_property
    def table(self) -> pl.DataFrame:
        """By method and prompt. `low` and `high` bound F1; `gain` and `p` are against row one."""
        groups = self.per_question.filter("answerable").partition_by(_KEYS)
        rows: list[tuple[Any, ...]] = []
        for group in groups:
            tested = statistics.difference(group["f1"] - groups[0]["f1"])
            rows.append((*statistics.interval(group["f1"]), *(tested if rows else (None,) * 4)))
        means = self.per_question.group_by(_KEYS, maintain_order=True).agg(
            *_shares(),
            pl.col(answer_metrics.NAMES).filter(_ANSWERABLE).mean(),
            citation_precision=_ratio("citations_supported", "citations"),
            citation_gold=_ratio("citations_gold", "citations"),
            supported=_ratio("sentences_supported", "sentences"),
        )
        return means.hstack(
            pl.DataFrame(rows, schema=dict.fromkeys(_TESTS, pl.Float64), orient="row")
        )

    @cached_property
    def curve(self) -> pl.DataFrame:
        """At each `min_support`: the shares answered and refused, and the answers' scores."""
        steps = pl.DataFrame({"min_support": [step / 50 for step in range(51)]})
        at_each = self.results.drop("min_support", "text").join(
            steps, how="cross", maintain_order="left_right"
        )
        groups = _withheld(at_each, pl.col("min_support")).group_by(
            *_KEYS, "min_support", maintain_order=True
        )
        return groups.agg(*_shares(), pl.col(answer_metrics.NAMES).filter(_ANSWERED).mean())

    @property
    def warnings(self) -> list[str]:
        """Reasons to doubt the scores, such as too few questions or failed calls."""
        count = self.results.filter("answerable")["question"].n_unique()
        failed = len(self.results.filter(status="failed"))
        failures = [f"Calls to the model that failed, and score 0: {failed}."] * bool(failed)
        return [*statistics.too_few(count), *failures, *self.record["warnings"]]

    def _grid(self) -> writing.Grid:
        shown = [name for name in _HEADINGS if self.table[name].is_not_null().any()]
        grid = [["Method", "Prompt", *(_HEADINGS[name] for name in shown), "95% CI", "Gain", "p"]]
        for row in self.table.iter_rows(named=True):
            cells = ("" if row[name] is None else f"{row[name]:.1f}" for name in shown)
            bounds = f"{row['low']:.1f}-{row['high']:.1f}"
            grid.append([row["method"], row["prompt"], *cells, bounds, *writing.tested(row)])
        return grid

    def _parts(self) -> tuple[str, writing.Grid, list[str]]:
        caption = f"{self.record['benchmark']}. Model: {self.record['llm'] or 'none'}."
        notes = ["CI, gain and p are of F1, against the first row."]
        return caption, self._grid(), notes + [f"Warning: {text}" for text in self.warnings]

    def __repr__(self) -> str:
        return writing.text_of(*self._parts())

    def _repr_html_(self) -> str:
        return writing.html_of(*self._parts())


def _withheld(results: pl.DataFrame, least: pl.Expr) -> pl.DataFrame:
    has_text = pl.col("status").is_in(["answered", "quoted"])
    marked = results.with_columns(answered=has_text & (pl.col("support") >= least))
    return marked.with_columns(
        pl.col(*answer_metrics.NAMES, "^citations.*$", "^sentences.*$") * _ANSWERED
    )


def _shares() -> tuple[pl.Expr, pl.Expr]:
    refused = 100 * (~_ANSWERED).filter(~_ANSWERABLE).mean()
    return (100 * _ANSWERED.filter(_ANSWERABLE).mean()).alias("answered"), refused.alias("refused")


def _ratio(part: str, whole: str) -> pl.Expr:
    return (100 * pl.col(part).sum() / pl.col(whole).sum()).fill_nan(None)
