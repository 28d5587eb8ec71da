"""What an ingest reports: while it runs, and when it has ended."""

import os
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any, Literal

import polars as pl

from workbench.formats.batch import Column

_QUIET_SECONDS = 2.0

UNKNOWN_TYPE = "is of no known type."
_STAYS = "what it held stays in the memory until you forget it."
_LINES_SHOWN = 10
_KINDS_SHOWN = 6
_COUNTS = ("added", "updated", "unchanged", "removed")


# Progress bars for long jobs.


@dataclass(frozen=True)
class Progress:
    """`shown=None` shows a bar only once a job has taken a while, so quick ones print nothing.

    It shows none while tqdm's own variable, `TQDM_DISABLE`, is set.
    """

    shown: bool | None = None

    @contextmanager
    def __call__(self, job: str, total: int, unit: str) -> Iterator[Callable[[int], object]]:
        is_wanted = not os.environ.get("TQDM_DISABLE") if self.shown is None else self.shown
        if not is_wanted or not total:
            yield lambda _: None
            return
        # tqdm's own delay would still make a notebook's widgets, which then live for good.
        due, done = time.monotonic() + (0 if self.shown else _QUIET_SECONDS), 0
        bars: list[Any] = []

        def advance(count: int) -> None:
            nonlocal done
            done += count
            if bars:
                bars[0].update(count)
            elif time.monotonic() >= due:
                from tqdm.auto import tqdm

                bars.append(tqdm(desc=job, total=total, unit=unit, initial=done))

        try:
            advance(0)
            yield advance
        finally:
            for bar in bars:
                bar.close()


# What an ingest reports.


@dataclass
class Written:
    """What became of one file, or of the records that were given.

    `left_to` names the other files that already held some of its records. A file that is gone has a
    `fate`.
    """

    name: str | None
    ids: list[str] = field(default_factory=list)
    outcomes: list[str] = field(default_factory=list)
    removed: int = 0
    synapses: Counter[str] = field(default_factory=Counter)
    hyperedges: Counter[str] = field(default_factory=Counter)
    quarantined: list[str] = field(default_factory=list)
    columns: list[Column] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    file: str | None = None
    left_to: set[str] = field(default_factory=set)
    # Passages that left the file, and wait to see whether another file now has them.
    cut: list[str] = field(default_factory=list)
    fate: Literal["missing", "removed"] | None = None

    @property
    def added(self) -> list[str]:
        return [i for i, outcome in zip(self.ids, self.outcomes, strict=True) if outcome == "added"]

    @property
    def passages(self) -> Counter[str]:
        return Counter(self.outcomes) + Counter(removed=self.removed)

    @property
    def status(self) -> str:
        if self.fate:
            return self.fate
        outcomes = set(self.passages + self.synapses + self.hyperedges)
        if outcomes == {"added", "unchanged"} and not self.synapses["unchanged"] and self.synapses:
            return "added"  # A new edge list, between nodes that were there.
        return outcomes.pop() if len(outcomes) == 1 else "updated"


@dataclass(frozen=True, repr=False)
class IngestReport:
    """What an ingest did. The four counts are of passages; `files` tells them file by file.

    `skipped` gives the reason for each file left out.

    >>> import workbench as wb
    >>> report = wb.Memory(embedder=None).ingest([{"id": "kiln", "text": "Fired on Fridays."}])
    >>> report.ids, report.added
    (('kiln',), 1)
    """

    _written: list[Written]
    skipped: dict[str, str]
    _notes: Sequence[str] = ()

    @property
    def ids(self) -> tuple[str, ...]:
        """Every passage of the source, in order."""
        return tuple(dict.fromkeys(node_id for part in self._written for node_id in part.ids))

    @property
    def added(self) -> int:
        """Passages that the memory did not hold before."""
        return self._total("passages")["added"]

    @property
    def updated(self) -> int:
        """Passages that were edited, or replaced a different one with the same id."""
        return self._total("passages")["updated"]

    @property
    def unchanged(self) -> int:
        """Passages that the memory already held just so."""
        return self._total("passages")["unchanged"]

    @property
    def removed(self) -> int:
        """Passages that an edited file no longer holds, or whose file is gone."""
        return self._total("passages")["removed"]

    @property
    def quarantined(self) -> list[str]:
        """The passages of the source that the firewall keeps out of recalls."""
        return [node_id for part in self._written for node_id in part.quarantined]

    @property
    def notes(self) -> list[str]:
        """What was guessed, changed or left out in the files that were read."""
        return [
            f"{part.name}: {note}" if part.name else note
            for part in [Written(None, notes=list(self._notes)), *self._written]
            for note in part.notes
        ]

    @property
    def files(self) -> pl.DataFrame:
        """A row per file: its `status`, its counts of passages, and the `reason` if any."""
        parts = {part.name: part for part in self._written if part.name}
        rows = []
        for name in sorted(parts.keys() | self.skipped.keys()):
            part = parts.get(name) or Written(name)
            status = "skipped" if name in self.skipped else part.status
            reason = self.skipped.get(name) or " ".join(part.notes)
            reason = f"is gone, but {_STAYS}" if status == "missing" else reason
            counts = (part.passages[count] for count in _COUNTS)
            rows.append((printable(name), status, *counts, printable(reason)))
        schema = {"file": pl.String, "status": pl.String, **dict.fromkeys(_COUNTS, pl.Int64)}
        return pl.DataFrame(rows, schema={**schema, "reason": pl.String}, orient="row")

    @property
    def columns(self) -> pl.DataFrame:
        """The role that each column of each table was given, and why."""
        rows = [column for part in self._written for column in part.columns]
        return pl.DataFrame(rows, schema=dict.fromkeys(Column._fields, pl.String), orient="row")

    def __repr__(self) -> str:
        lines = [self._counted("passages")]
        lines += [self._counted(kind) for kind in ("synapses", "hyperedges") if self._total(kind)]
        if held := len(self.quarantined):
            lines.append(f"Quarantined: {held}. memory.quarantined says why.")
        roles = [
            f"Columns of {table}: {', '.join(f'{c.column} ({c.role})' for c in columns)}."
            for part in self._written
            for table, columns in groupby(part.columns, lambda column: column.table)
        ]
        missing = [f"{p.name} is gone, but {_STAYS}" for p in self._written if p.fate == "missing"]
        lists = {"columns": roles, "notes": self.notes, "skipped": self._skipped_lines()}
        for attribute, more in (lists | {"files": missing}).items():
            lines += more[:_LINES_SHOWN]
            if len(more) > _LINES_SHOWN:
                lines.append(f"{len(more) - _LINES_SHOWN} more are in report.{attribute}.")
        return printable("\n".join(lines))

    def _skipped_lines(self) -> list[str]:
        """A folder's pictures and programs share a line, or they would hide the real faults."""
        lines = {name: f"Skipped {name}: {why}" for name, why in self.skipped.items()}
        unknown = [name for name, why in self.skipped.items() if why == UNKNOWN_TYPE]
        if len(unknown) < 2:
            return list(lines.values())
        kinds = Counter(Path(name).suffix or Path(name).name for name in unknown)
        common = [kind for kind, _ in kinds.most_common(_KINDS_SHOWN)]
        listed = ", ".join(common + ["…"] * (len(kinds) > _KINDS_SHOWN))
        others = (line for name, line in lines.items() if self.skipped[name] != UNKNOWN_TYPE)
        return [f"Skipped {len(unknown)} files of no known type ({listed}).", *others]

    def _total(self, kind: str) -> Counter[str]:
        if kind != "passages":
            return sum((getattr(part, kind) for part in self._written), Counter())
        # An edge list and a table of nodes both give a node. It counts once, by its first change.
        outcomes: dict[str, str] = {}
        for part in self._written:
            for node_id, outcome in zip(part.ids, part.outcomes, strict=True):
                if outcomes.get(node_id, "unchanged") == "unchanged":
                    outcomes[node_id] = outcome
        return Counter(outcomes.values()) + Counter(removed=sum(p.removed for p in self._written))

    def _counted(self, kind: str) -> str:
        total = self._total(kind)
        return f"{kind.capitalize()}: {', '.join(f'{total[c]} {c}' for c in _COUNTS)}."


def printable(text: str) -> str:
    """A file's name may hold bytes that are no text, which could not be shown."""
    return text.encode(errors="backslashreplace").decode()


def general_notes(report: IngestReport) -> Sequence[str]:
    """Those that are about no one file."""
    return report._notes
