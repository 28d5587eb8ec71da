"""The result of a comparison, and the files that it is written as."""

import json
import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

import polars as pl

from workbench.errors import InvalidInputError, UnknownIdError
from workbench.evaluation import metrics
from workbench.evaluation.baselines import BASELINES, RERANKED, Lookup, Retriever
from workbench.evaluation.benchmark import Case, needs_of
from workbench.evaluation.metrics import heading
from workbench.files import bytes_from, path_of, replacing, shipped, write_text
from workbench.recall.trace import Trace
from workbench.settings import Settings

Grid = list[list[str]]

_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_LATEX |= {"<": "$<$", ">": "$>$", "|": "$|$", **{sign: f"\\{sign}" for sign in "&%$#_{}"}}


@dataclass(frozen=True)
class ReportFormat:
    """A report's results and record in one Parquet file.

    `key` marks the record among the file's metadata, and `name` is for messages.
    """

    key: str
    name: str

    def write(self, path: str | os.PathLike[str], results: pl.DataFrame, record: object) -> None:
        write = partial(results.write_parquet, metadata={self.key: json.dumps(record)})
        with replacing(path_of(path, ".parquet")) as draft:
            draft.write_bytes(bytes_from(write))

    def read(
        self, name_or_path: str | os.PathLike[str], shipped: Iterable[Path]
    ) -> tuple[pl.DataFrame, dict[str, Any]]:
        stored = {file.stem: file for file in shipped}
        path = stored.get(str(name_or_path), str(name_or_path))
        try:
            record = json.loads(pl.read_parquet_metadata(path)[self.key])
            return pl.read_parquet(path), record
        except (OSError, KeyError, pl.exceptions.PolarsError):
            names = f", or one of: {', '.join(sorted(stored))}" if stored else ""
            raise InvalidInputError(
                f"{str(name_or_path)!r} is no saved {self.name}. Give what its save() wrote{names}."
            ) from None


_FORMAT = ReportFormat("sce-workbench report 1", "Report")


@dataclass(frozen=True)
class Live:
    """What it takes to run a question again. A saved report has none."""

    cases: Mapping[str, Case]
    retrievers: Mapping[str, Retriever]
    settings: Settings


@dataclass(frozen=True, repr=False, eq=False)
class Report:
    """Scores are percentages. `record` has the run's code, models, settings and data hashes.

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
    _live: Live | None = None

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
        of_order = [f"{name}@{ks[-1]}" for name in ("ndcg", "mrr", "map")]
        return list(dict.fromkeys([*recalls, f"all@{k}", *of_order, self.metric]))

    @property
    def warnings(self) -> list[str]:
        """Reasons to doubt the scores, such as too few questions."""
        return [*metrics.too_few(self.results["question"].n_unique()), *self.record["warnings"]]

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
            tested = metrics.difference(self._scores(method) - self._scores(self.reference))
            bounds = metrics.interval(self._scores(method))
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
            self._scores(method_named(self, method)),
            self._scores(against or self.reference),
        )
        questions = self.per_question.filter(method=self.reference).select("question", "type")
        if self._live:
            texts = [case.question.text for case in self._live.cases.values()]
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

    def case(self, question: str) -> Any:
        """The `question` with this id, and the `memory` that it was asked of.

        >>> import workbench as wb
        >>> wb.compare("demo", embedder=None).case("q01").question.id
        'q01'
        """
        return case_of(self, question)

    def trace(self, question: str, method: str | None = None) -> Trace:
        """A question's trace, with as many passages as `metric` looks at."""
        case, name = case_of(self, question), method_named(self, method)
        assert self._live
        k, retriever = metrics.parse(self.metric)[1], self._live.retrievers[name]
        lookup = Lookup(case.question.text, k, case.memory, self._live.settings)
        found = retriever(lookup)
        if isinstance(found, Trace) and case.scored(found.ids) != found.ids:
            found = retriever(replace(lookup, k=case.depth_for(k)))
        if not isinstance(found, Trace):
            raise InvalidInputError(f"{name!r} returns only ids. Return its trace to look into it.")
        return found

    def failures(self, method: str | None = None) -> pl.DataFrame:
        """Each needed passage that a method missed, with what `why_not` says of it."""
        rows: list[tuple[str | None, ...]] = []
        for question in self.differences(method).filter(pl.col("score") < 100)["question"]:
            trace, case = self.trace(question, method), case_of(self, question)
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
        file = path_of(path, *FORMATS)
        write_text(file, FORMATS[file.suffix.lower()](self, method_named(self, method)))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a .parquet file for `load`. It holds ids and scores, and no text."""
        _FORMAT.write(path, self.results, self.record)

    def _scores(self, method: str) -> pl.Series:
        return self.per_question.filter(method=method_named(self, method))[self.metric]

    def __repr__(self) -> str:
        return as_text(self, timings=False)

    def _repr_html_(self) -> str:
        return as_html(self)


def case_of(report: Report, question: str) -> Case:
    if report._live is None:
        raise InvalidInputError("A saved report holds no passages. Run compare() to get traces.")
    if question not in report._live.cases:
        raise UnknownIdError(f"There is no question {question!r}. report.differences() lists them.")
    return report._live.cases[question]


def method_named(report: Report, method: str | None) -> str:
    """By default SCE, re-ranked if that was run, or else the last method."""
    names = report.results["method"].unique(maintain_order=True).to_list()
    if method is not None and method not in names:
        raise InvalidInputError(f"There is no method {method!r}. Choose from: {', '.join(names)}.")
    return str(method or next((n for n in (RERANKED["sce"], "sce") if n in names), names[-1]))


# A report as text, HTML, CSV, Markdown, LaTeX and TREC files.


def _grid(report: Report, *, timings: bool) -> Grid:
    grid = [["Method", *map(heading, report.metrics), "Tokens", "95% CI", "Gain", "p"]]
    grid[0] += ["ms"] * timings
    for row in report.table.iter_rows(named=True):
        cells = [row["method"], *(f"{row[metric]:.1f}" for metric in report.metrics)]
        cells += [f"{row['tokens']:.0f}", f"{row['low']:.1f}-{row['high']:.1f}", *tested(row)]
        grid.append(cells + [f"{row['latency_ms']:.1f}"] * timings)
    return grid


def tested(row: dict[str, Any]) -> tuple[str, str]:
    if row["p"] is None:
        return "", ""
    return f"{row['gain']:+.1f}", "<0.001" if row["p"] < 0.001 else f"{row['p']:.3f}"


def _caption(report: Report) -> str:
    caption = f"{report.record['benchmark']}. Embedder: {report.record['embedder'] or 'none'}."
    return caption + "".join(f" Re-ranker: {name}." for name in _rerankers(report))


def _rerankers(report: Report) -> list[str]:
    """The first release recorded none."""
    return list(report.record.get("rerankers", ()))


def _notes(report: Report, *, timings: bool) -> list[str]:
    notes = [f"CI, gain and p are of {heading(report.metric)}, against {report.reference}."]
    notes += [f"Building took {report.record['build_seconds']:.1f} s."] * timings
    if timings and _rerankers(report):
        notes.append(
            "The re-ranker's scores are cached, so ms is its full cost only for the first method "
            "to use it on a memory."
        )
    return notes + [f"Warning: {warning}" for warning in report.warnings]


def _parts(report: Report, *, timings: bool) -> tuple[str, Grid, list[str]]:
    return _caption(report), _grid(report, timings=timings), _notes(report, timings=timings)


def as_text(report: Report, *, timings: bool) -> str:
    return text_of(*_parts(report, timings=timings))


def text_of(caption: str, grid: Grid, notes: list[str]) -> str:
    first, *widths = (max(map(len, column)) for column in zip(*grid, strict=True))
    rows = ("  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in grid)
    return "\n".join([caption, "", *map(str.rstrip, rows), "", *notes])


def as_html(report: Report) -> str:
    return html_of(*_parts(report, timings=False))


def html_of(caption: str, grid: Grid, notes: list[str]) -> str:
    header, *rows = ([escape(cell) for cell in row] for row in grid)
    body = "".join(
        f"<tr><th>{name}</th><td>{'</td><td>'.join(cells)}</td></tr>" for name, *cells in rows
    )
    return (
        f"<p>{escape(caption)}</p><table style='margin-left: 0'>"
        f"<thead><tr><th>{'</th><th>'.join(header)}</th></tr></thead><tbody>{body}</tbody></table>"
        f"<p>{'<br>'.join(map(escape, notes))}</p>"
    )


def _markdown_of(caption: str, grid: Grid, notes: list[str]) -> str:
    def safe(text: str) -> str:
        return re.sub(r"([\\|<*_`\[])", r"\\\1", " ".join(text.split()))

    header, *rows = (map(safe, row) for row in grid)
    names = list(header)
    table = [names, ["---", *["--:"] * (len(names) - 1)], *rows]
    lines = [safe(caption), "", *(f"| {' | '.join(row)} |" for row in table), ""]
    return "\n".join([*lines, safe(" ".join(notes)), ""])


def _latex_of(caption: str, grid: Grid, notes: list[str]) -> str:
    def safe(text: str) -> str:
        return "".join(_LATEX.get(letter, letter) for letter in text)

    def line(name: str, *figures: str) -> str:
        cells = (re.sub(r"(?<=\d)-", "--", re.sub("^-", "$-$", safe(cell))) for cell in figures)
        return " & ".join([safe(name), *cells]) + r" \\"

    header, *rows = (line(*row) for row in grid)
    caption = safe(" ".join([caption, *notes]))
    opening = [
        r"% Needs \usepackage{booktabs,graphicx}",
        r"\begin{table*}",
        r"\centering\small\setlength{\tabcolsep}{3pt}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{l{'r' * (len(grid[0]) - 1)}}}",
        r"\toprule",
        header,
        r"\midrule",
    ]
    closing = [r"\bottomrule", r"\end{tabular}}", rf"\caption{{{caption}}}", r"\end{table*}", ""]
    return "\n".join([*opening, *rows, *closing])


def csv_of(table: pl.DataFrame) -> str:
    # A spreadsheet would take a name that starts like this for a formula.
    return table.with_columns(pl.col(pl.String).str.replace(r"^([=+\-@])", "'$1")).write_csv()


def _token(name: str) -> str:
    """TREC files are split at white space."""
    return re.sub(r"[\s%]", lambda match: quote(match[0]), name)


def _as_run(report: Report, method: str) -> str:
    if "ids" not in report.results.columns:
        raise InvalidInputError("This report has scores but no rankings. Run compare() for a run.")
    rows = report.results.filter(method=method).select("question", "ids").iter_rows()
    return "".join(
        f"{_token(question)} Q0 {_token(node_id)} {rank} {len(ids) + 1 - rank} {_token(method)}\n"
        for question, ids in rows
        for rank, node_id in enumerate(ids, 1)
    )


def _as_qrels(report: Report, _: str) -> str:
    lines = []
    for question in report.results["question"].unique(maintain_order=True):
        case = case_of(report, question)
        for n, (needed, found) in enumerate(zip(needs_of(case.question), case.gold, strict=True)):
            for node_id in sorted(found) or [needed.labels[0].id or f"unmatched-{n}"]:
                lines.append(f"{_token(question)} 0 {_token(node_id)} {needed.gain:g}\n")
    return "".join(dict.fromkeys(lines))


LAYOUTS = {".md": _markdown_of, ".tex": _latex_of}
FORMATS: dict[str, Callable[[Report, str], str]] = {
    ".csv": lambda report, _: csv_of(report.table),
    ".md": lambda report, _: _markdown_of(*_parts(report, timings=True)),
    ".tex": lambda report, _: _latex_of(*_parts(report, timings=True)),
    ".trec": _as_run,
    ".qrels": _as_qrels,
}
