"""A report as text, HTML, CSV, Markdown, LaTeX and TREC files."""

import re
from collections.abc import Callable
from html import escape
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

import polars as pl

from workbench.errors import InvalidInputError
from workbench.evaluation.metrics import heading

if TYPE_CHECKING:
    from workbench.evaluation.report import Report

Grid = list[list[str]]

_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_LATEX |= {"<": "$<$", ">": "$>$", "|": "$|$", **{sign: f"\\{sign}" for sign in "&%$#_{}"}}


def _grid(report: "Report", *, timings: bool) -> Grid:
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


def _caption(report: "Report") -> str:
    return f"{report.record['benchmark']}. Embedder: {report.record['embedder'] or 'none'}."


def _notes(report: "Report", *, timings: bool) -> list[str]:
    notes = [f"CI, gain and p are of {heading(report.metric)}, against {report.reference}."]
    notes += [f"Building took {report.record['build_seconds']:.1f} s."] * timings
    return notes + [f"Warning: {warning}" for warning in report.warnings]


def _parts(report: "Report", *, timings: bool) -> tuple[str, Grid, list[str]]:
    return _caption(report), _grid(report, timings=timings), _notes(report, timings=timings)


def as_text(report: "Report", *, timings: bool) -> str:
    return text_of(*_parts(report, timings=timings))


def text_of(caption: str, grid: Grid, notes: list[str]) -> str:
    first, *widths = (max(map(len, column)) for column in zip(*grid, strict=True))
    rows = ("  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in grid)
    return "\n".join([caption, "", *map(str.rstrip, rows), "", *notes])


def as_html(report: "Report") -> str:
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


def _as_run(report: "Report", method: str) -> str:
    if "ids" not in report.results.columns:
        raise InvalidInputError("This report has scores but no rankings. Run compare() for a run.")
    rows = report.results.filter(method=method).select("question", "ids").iter_rows()
    return "".join(
        f"{_token(question)} Q0 {_token(node_id)} {rank} {len(ids) + 1 - rank} {_token(method)}\n"
        for question, ids in rows
        for rank, node_id in enumerate(ids, 1)
    )


def _as_qrels(report: "Report", _: str) -> str:
    lines = []
    for question in report.results["question"].unique(maintain_order=True):
        case = report.case(question)
        for n, (needed, found) in enumerate(zip(case.question.gold, case.gold, strict=True)):
            for node_id in sorted(found) or [needed.labels[0].id or f"unmatched-{n}"]:
                lines.append(f"{_token(question)} 0 {_token(node_id)} {needed.gain:g}\n")
    return "".join(dict.fromkeys(lines))


LAYOUTS = {".md": _markdown_of, ".tex": _latex_of}
FORMATS: dict[str, Callable[["Report", str], str]] = {
    ".csv": lambda report, _: csv_of(report.table),
    ".md": lambda report, _: _markdown_of(*_parts(report, timings=True)),
    ".tex": lambda report, _: _latex_of(*_parts(report, timings=True)),
    ".trec": _as_run,
    ".qrels": _as_qrels,
}
