"""The result of `bench`, and the machine that it was measured on."""

import json
import os
import platform
import re
import sqlite3
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from html import escape
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

import polars as pl

from workbench.errors import InvalidInputError
from workbench.evaluation.report import Grid, html_of, text_of
from workbench.evaluation.speed.stopwatch import Measurement
from workbench.files import path_of, read_text, shipped, write_text

_PACKAGES = (
    "sce-workbench numpy numba polars onnxruntime igraph bm25s sentence-transformers torch"
).split()

STORED = shipped("datasets") / "scores" / "speed.json"

_FORMAT = "sce-workbench speed report 1"
_TABLE: dict[str, Any] = {
    **dict.fromkeys(("row", "measure", "shape"), pl.String),
    "size": pl.Int64,
    **dict.fromkeys(("ours", "baseline", "ratio"), pl.Float64),
    "target": pl.String,
    "met": pl.Boolean,
    **dict.fromkeys(("unit", "against"), pl.String),
    **dict.fromkeys(("p95", "first", "lit", "baseline_p95", "baseline_lit"), pl.Float64),
    **dict.fromkeys(("baseline_size", "repeats"), pl.Int64),
    "note": pl.String,
}
_RECORD = ("scale", "hardware", "versions", "left_out")
_HEADINGS = ["Measure", "Size", "Lit", "Ours", "Baseline", "Ratio", "Target", "Met"]


def hardware() -> str:
    processor = platform.processor() or platform.machine()
    with suppress(OSError):
        described = Path("/proc/cpuinfo").read_text("utf-8", errors="replace")
        processor = next(iter(re.findall(r"model name\s*: (.+)", described)), processor)
    parts = [processor, f"{os.cpu_count()} cores"]
    with suppress(AttributeError, OSError, ValueError):
        ram = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
        parts.append(f"{ram / 1e9:.0f} GB of RAM")
    parts.append(platform.system())
    if threads := os.environ.get("OMP_NUM_THREADS"):
        parts.append(f"OMP_NUM_THREADS={threads}")
    return ", ".join(parts)


def versions() -> dict[str, str]:
    found = {"Python": platform.python_version(), "SQLite": sqlite3.sqlite_version}
    for package in _PACKAGES:
        with suppress(PackageNotFoundError):
            found[package] = version(package)
    return found


def table_of(row: str, measurements: Iterable[Measurement]) -> pl.DataFrame:
    lines = [
        {
            **vars(m),
            "row": row,
            "ratio": m.baseline and m.target.ratio(m.ours, m.baseline),
            "target": m.target.wording(m.unit),
            "met": m.target.is_met(m.ours, m.baseline),
        }
        for m in measurements
    ]
    return pl.DataFrame(lines, schema=_TABLE)


@dataclass(frozen=True, repr=False, eq=False)
class SpeedReport:
    """`table` has a line for each measure; docs/speed.md explains its columns.

    `record` has the `scale`, `hardware` and `versions`, and the rows `left_out` with the reason.
    `profiles` has the text of each measure's profile, if they were asked for.

    >>> import pathlib, tempfile
    >>> report = SpeedReport.load()
    >>> report.table.columns[:9]
    ['row', 'measure', 'shape', 'size', 'ours', 'baseline', 'ratio', 'target', 'met']
    >>> "| Measure | Size |" in report.to_markdown()
    True
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     file = pathlib.Path(folder, "speed.json")
    ...     report.save(file)
    ...     file.read_text("utf-8") == report.to_json()
    True
    """

    table: pl.DataFrame
    record: dict[str, Any]
    profiles: dict[str, str] = field(default_factory=dict)

    @classmethod
    def load(cls, path: str | os.PathLike[str] | None = None) -> "SpeedReport":
        """A saved report; or, with no path, the one that ships with the package."""
        file = STORED if path is None else path_of(path, ".json")
        try:
            saved = json.loads(read_text(file))[_FORMAT]
            table = pl.DataFrame(saved["table"], schema=_TABLE)
            return cls(table, {name: saved[name] for name in _RECORD})
        except (ValueError, LookupError, TypeError, pl.exceptions.PolarsError):
            raise InvalidInputError(
                f"{file} is no saved report of speed. Give a file that bench() or save() wrote."
            ) from None

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a .json file that `load` reads, or a Markdown table to a .md file."""
        file = path_of(path, ".json", ".md")
        write_text(file, self.to_markdown() if file.suffix.lower() == ".md" else self.to_json())

    def to_json(self) -> str:
        """The text that `save` writes to a .json file."""
        return json.dumps({_FORMAT: {**self.record, "table": self.table.to_dicts()}}, indent=1)

    def to_markdown(self) -> str:
        """The table with its caption and notes."""
        headings, *lines = self._grid()
        ruler = ["---", *["--:"] * (len(headings) - 1)]
        table = (f"| {' | '.join(cells)} |" for cells in (headings, ruler, *lines))
        notes = (f"- {note}" for note in self._notes())
        return "\n".join([self._caption(), "", *table, "", *notes, ""])

    def __repr__(self) -> str:
        table = text_of(self._caption(), self._grid(), self._notes())
        return "\n\n".join([table, *self._profile_texts()])

    def _repr_html_(self) -> str:
        profiles = "".join(f"<pre>{escape(text)}</pre>" for text in self._profile_texts())
        return html_of(self._caption(), self._grid(), self._notes()) + profiles

    def _profile_texts(self) -> list[str]:
        return [f"Profile of {label}\n{text}" for label, text in self.profiles.items()]

    def _caption(self) -> str:
        scale, met = self.record["scale"], self.table["met"]
        sizes = "the full sizes" if scale == 1 else f"{100 * scale:g}% of the full sizes"
        caveat = "" if scale == 1 else " The targets are set for the full sizes."
        return f"At {sizes}, {met.sum()} of {len(met)} lines meet their target.{caveat}"

    def _grid(self) -> Grid:
        return [_HEADINGS, *map(_cells, self.table.iter_rows(named=True))]

    def _notes(self) -> list[str]:
        noted = self.table.filter(pl.col("note").is_not_null()).iter_rows(named=True)
        notes = [f"{_label(line)}: {line['note']}." for line in noted]
        notes += [f"{row} was left out: {why}." for row, why in self.record["left_out"].items()]
        if self.profiles:
            notes.append("The profiler slowed our side, so these times are not the real ones.")
        versions = ", ".join(map(" ".join, self.record["versions"].items()))
        return [*notes, f"Hardware: {self.record['hardware']}.", f"Versions: {versions}."]


def _label(line: dict[str, Any]) -> str:
    return f"{line['measure']} ({line['shape']})" if line["shape"] else str(line["measure"])


def _cells(line: dict[str, Any]) -> list[str]:
    lit = (f"{line[side]:,.0f}" for side in ("lit", "baseline_lit") if line[side] is not None)
    theirs = line["baseline"] and _figure(line["baseline"], line["baseline_p95"], line["unit"])
    return [
        _label(line),
        f"{line['size']:,}" if line["size"] else "",
        " / ".join(lit),
        _figure(line["ours"], line["p95"], line["unit"]),
        f"{line['against']}: {theirs}" if theirs else "",
        f"{_rounded(line['ratio'])}×" if line["ratio"] else "",
        line["target"],
        "yes" if line["met"] else "no",
    ]


def _figure(mean: float, p95: float | None, unit: str) -> str:
    return f"{_rounded(mean)} {unit}" + ("" if p95 is None else f" (p95 {_rounded(p95)})")


def _rounded(value: float) -> str:
    """Three significant digits, or all of the whole number."""
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"
