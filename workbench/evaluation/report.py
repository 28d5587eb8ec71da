"""The result of a comparison."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import polars as pl

from workbench.errors import InvalidInputError, UnknownIdError
from workbench.evaluation import metrics, statistics, writing
from workbench.evaluation.case import Case
from workbench.evaluation.methods import BASELINES, Lookup, Retriever
from workbench.evaluation.saved import ReportFormat
from workbench.files import path_of, shipped, write_text
from workbench.hiding import hides
from workbench.recall.trace import Trace
from workbench.settings import Settings

_FORMAT = ReportFormat("sce-workbench report 1", "Report")


@dataclass(frozen=True)
class Live:
    """What it takes to run a question again. A saved report has none."""

    cases: Mapping[str, Case]
    retrievers: Mapping[str, Retriever]
    settings: Settings


@hides("case live method_named")
@dataclass(frozen=True, repr=False, eq=False)
class Report:
    """Scores are percentages. `record` has the versions, settings and data hashes of the run.

    >>> report = Report.load("hotpotqa")
    >>> report.metric, len(report.wins) > len(report.losses)
    ('recall@5', True)
    >>> report.differences("sce", against="bm25").height
    500
    >>> import workbench as wb
    >>> few = wb.load_benchmark("demo").slice(3, passages=10)
    >>> report = wb.compare(few, methods=["sce"], embedder=None)
    >>> missed, trace = report.failures(), report.trace(few.questions[0].id)
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     report.export(f"{folder}/table.tex")
    ...     report.save(f"{folder}/report.parquet")
    """

    results: pl.DataFrame
    record: dict[str, Any]
    live: Live | None = field(default=None)

    @classmethod
    def load(cls, name_or_path: str | os.PathLike[str]) -> "Report":
        """A saved report; or, by a public set's name, the scores that ship with the package.

        >>> Report.load("hotpotqa").reference in ("hybrid", "ppr")
        True
        """
        return cls(*_FORMAT.read(name_or_path, (shipped("datasets") / "scores").glob("*.parquet")))

    @property
    def metric(self) -> str:
        """The one that intervals, tests, wins and losses are about."""
        return str(self.record["metric"])

    @property
    def metrics(self) -> list[str]:
        """The names of the scores in `table` and `per_question`."""
        ks, k = self.record["ks"], metrics.parse(self.metric)[1]
        recalls = [f"recall@{cutoff}" for cutoff in ks]
        return list(
            dict.fromkeys([*recalls, f"all@{k}", f"ndcg@{ks[-1]}", f"mrr@{ks[-1]}", self.metric])
        )

    @property
    def warnings(self) -> list[str]:
        """Reasons to doubt the scores, such as too few questions."""
        return [*statistics.too_few(self.results["question"].n_unique()), *self.record["warnings"]]

    @cached_property
    def per_question(self) -> pl.DataFrame:
        """A row per question and method."""
        return self.results.with_columns(metrics.scores(self.results, m) for m in self.metrics)

    @cached_property
    def reference(self) -> str:
        """What the others are tested against: the strongest baseline, or else the first method."""
        means = self.per_question.group_by("method", maintain_order=True).agg(pl.mean(self.metric))
        baselines = [row for row in means.iter_rows() if row[0] in BASELINES]
        return str(max(baselines, key=lambda row: row[1])[0] if baselines else means.item(0, 0))

    @cached_property
    def table(self) -> pl.DataFrame:
        """By method. `low` and `high` bound `metric`; `gain` and `p` are against `reference`."""
        averaged = [*self.metrics, "tokens", "latency_ms"]
        means = self.per_question.group_by("method", maintain_order=True).agg(pl.mean(*averaged))
        rows = []
        for method in means["method"]:
            tested = statistics.difference(self._scores(method) - self._scores(self.reference))
            bounds = statistics.interval(self._scores(method))
            rows.append((*bounds, *((None,) * 4 if method == self.reference else tested)))
        names = ("low", "high", "gain", "gain_low", "gain_high", "p")
        tests = pl.DataFrame(rows, schema=dict.fromkeys(names, pl.Float64), orient="row")
        return means.hstack(tests).with_columns(build_s=pl.lit(self.record["build_seconds"]))

    @property
    def by_type(self) -> pl.DataFrame:
        """`metric` for each type of question, a column per method."""
        typed = self.per_question.with_columns(pl.col("type").fill_null("untyped"))
        counts = typed.group_by("type").agg(questions=pl.col("question").n_unique())
        means = typed.pivot("method", index="type", values=self.metric, aggregate_function="mean")
        return counts.join(means, on="type").sort("type")

    def differences(self, method: str | None = None, *, against: str | None = None) -> pl.DataFrame:
        """Each question's score under two methods (SCE and `reference`), worst loss first."""
        ours, theirs = (
            self._scores(self.method_named(method)),
            self._scores(against or self.reference),
        )
        questions = self.per_question.filter(method=self.reference).select("question", "type")
        if self.live:
            texts = [case.question.text for case in self.live.cases.values()]
            questions = questions.with_columns(text=pl.Series(texts))
        scored = questions.with_columns(score=ours, against=theirs, gain=ours - theirs)
        return scored.sort("gain", "score", "question")

    @property
    def wins(self) -> pl.DataFrame:
        """The rows of `differences()` with a gain, the largest first."""
        return self.differences().filter(pl.col("gain") > 0).reverse()

    @property
    def losses(self) -> pl.DataFrame:
        """The rows of `differences()` with a loss, the largest first."""
        return self.differences().filter(pl.col("gain") < 0)

    def case(self, question: str) -> Case:
        if self.live is None:
            raise InvalidInputError(
                "A saved report holds no passages. Run compare() to get traces."
            )
        if question not in self.live.cases:
            raise UnknownIdError(
                f"There is no question {question!r}. report.differences() lists them."
            )
        return self.live.cases[question]

    def trace(self, question: str, method: str | None = None) -> Trace:
        """A question's trace, with as many passages as `metric` looks at."""
        case, name = self.case(question), self.method_named(method)
        assert self.live
        lookup = Lookup(
            case.question.text, metrics.parse(self.metric)[1], case.memory, self.live.settings
        )
        found = self.live.retrievers[name](lookup)
        if not isinstance(found, Trace):
            raise InvalidInputError(f"{name!r} returns only ids. Return its trace to look into it.")
        return found

    def failures(self, method: str | None = None) -> pl.DataFrame:
        """Each needed passage that a method missed, with what `why_not` says of it."""
        rows: list[tuple[str | None, ...]] = []
        for question in self.differences(method).filter(pl.col("score") < 100)["question"]:
            trace, case = self.trace(question, method), self.case(question)
            for gold in case.gold:
                if not gold:
                    reason = "Its label matches no passage."
                    rows.append((question, case.question.type, None, "label", "unmatched", reason))
                elif gold.isdisjoint(trace.ids):
                    why = trace.why_not(next((i for i in trace.ranking if i in gold), min(gold)))
                    rows.append(
                        (question, case.question.type, why.id, why.stage, why.cause, why.reason)
                    )
        names = ("question", "type", "passage", "stage", "cause", "reason")
        return pl.DataFrame(rows, schema=dict.fromkeys(names, pl.String), orient="row")

    def export(self, path: str | os.PathLike[str], *, method: str | None = None) -> None:
        """Write the table as .csv, .md or .tex; one method's run as .trec; the gold as .qrels."""
        file = path_of(path, *writing.FORMATS)
        write_text(file, writing.FORMATS[file.suffix.lower()](self, self.method_named(method)))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a .parquet file for `load`. It holds ids and scores, and no text."""
        _FORMAT.write(path, self.results, self.record)

    def method_named(self, method: str | None) -> str:
        """By default SCE, or else the last method."""
        names = self.results["method"].unique(maintain_order=True).to_list()
        if method is not None and method not in names:
            raise InvalidInputError(
                f"There is no method {method!r}. Choose from: {', '.join(names)}."
            )
        return str(method or ("sce" if "sce" in names else names[-1]))

    def _scores(self, method: str) -> pl.Series:
        return self.per_question.filter(method=self.method_named(method))[self.metric]

    def __repr__(self) -> str:
        return writing.as_text(self, timings=False)

    def _repr_html_(self) -> str:
        return writing.as_html(self)
