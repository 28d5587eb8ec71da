"""Choosing the rows of the benchmark, and running them."""

import gc
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl

from workbench import checks, kernels
from workbench.errors import InvalidInputError
from workbench.evaluation.speed import growth, hotpotqa, searching, spreading, starting
from workbench.evaluation.speed.report import SpeedReport, hardware, table_of, versions
from workbench.evaluation.speed.stopwatch import Measurement, Profiles, Session
from workbench.evaluation.speed.synthetic import Stores
from workbench.files import path_of
from workbench.ingest.report import Progress

ROWS: dict[str, Callable[[Session], Iterator[Measurement]]] = {
    "spread": spreading.spread_row,
    "build": starting.build_row,
    "turn": spreading.turn_row,
    "add": searching.add_row,
    "recall": hotpotqa.recall_row,
    "words": hotpotqa.words_row,
    "command": hotpotqa.command_row,
    "ingest": hotpotqa.ingest_row,
    "seeding": searching.seeding_row,
    "reopen": starting.reopen_row,
    "import": starting.import_row,
    "focus": growth.focus_row,
    "crowds": growth.crowds_row,
    "wikilinks": growth.wikilinks_row,
    "merge": growth.merge_row,
    "saving": growth.saving_row,
    "export": growth.export_row,
}
QUICK = 0.01
_NEED_DATA = ("recall", "words", "command", "ingest")
_NEED_BM25S = ("recall", "words")


def bench(
    rows: str | Iterable[str] | None = None,
    *,
    scale: float = QUICK,
    stores: str | os.PathLike[str] | None = None,
    save: str | os.PathLike[str] | None = None,
    profile: bool = False,
    progress: bool | None = None,
) -> SpeedReport:
    """Time the engine against its baselines, on this machine; docs/speed.md has the method.

    `rows` are some of those listed there, such as spread, recall and reopen. `scale` is
    the share of the full sizes, which 1 gives. The folder `stores` keeps the synthetic stores for
    the next run. The .json file `save` is written after each row, and keeps the other rows that
    it holds. `profile` also records where our side's time goes.

    >>> bench("add", scale=0.001, progress=False).table.select("measure", "shape", "size").rows()
    [('add, then recall', 'random', 100), ('add, then recall', 'hubs', 100)]
    """
    chosen = _chosen(rows)
    scale = checks.number("scale", scale, low=0.001, high=10)
    profiles = Profiles() if checks.flag("profile", profile) else None
    if profiles and save is not None:
        raise InvalidInputError("A profiled run is slower than a real one. Leave out save.")
    file = None if save is None else path_of(save, ".json")
    left_out = {row: why for row in chosen if row in _NEED_DATA and (why := hotpotqa.missing(row))}
    measured = [row for row in chosen if row not in left_out]
    for row in measured:
        if row in _NEED_BM25S:
            hotpotqa.require_bm25s(row)
    record = {"scale": scale, "hardware": hardware(), "versions": versions()}
    table, earlier = _continued(file, record)

    def report() -> SpeedReport:
        absent = {row: why for row, why in (earlier | left_out).items() if row not in table["row"]}
        made = SpeedReport(
            table, record | {"left_out": absent}, profiles.texts() if profiles else {}
        )
        if file:
            made.save(file)
        return made

    # Saving at once finds a path that cannot be written before any time is spent.
    result = report()
    with (
        _folder(stores) as folder,
        Progress(progress)("Measuring", len(measured), "row") as advance,
    ):
        session = Session(scale, Stores(folder), profiles, progress)
        for row in measured:
            # The steady state. Fresh processes get the kernels as they would for a user.
            kernels.load()
            gc.collect()
            lines = table_of(row, ROWS[row](session))
            table = pl.concat(lines if name == row else table.filter(row=name) for name in ROWS)
            result = report()
            advance(1)
    return result


def _chosen(rows: str | Iterable[str] | None) -> list[str]:
    names = tuple(ROWS) if rows is None else checks.labels("A row", rows)
    if unknown := [name for name in names if name not in ROWS]:
        raise InvalidInputError(
            f"There is no row {unknown[0]!r}.{checks.suggestion(unknown[0], ROWS)} "
            f"The rows are: {', '.join(ROWS)}."
        )
    if not names:
        raise InvalidInputError(f"Choose at least one row of: {', '.join(ROWS)}.")
    return [row for row in ROWS if row in names]


def _continued(file: Path | None, record: dict[str, Any]) -> tuple[pl.DataFrame, dict[str, str]]:
    """The lines that the file holds already, and the rows that it left out."""
    if file is None or not os.path.lexists(file):
        return table_of("", []), {}
    held = SpeedReport.load(file)
    for name, value in record.items():
        if held.record[name] != value:
            raise InvalidInputError(
                f"{file} holds a run that differs in its {name} ({held.record[name]}), and one "
                "table cannot mix the two. Delete the file, or save to another."
            )
    return held.table, held.record["left_out"]


@contextmanager
def _folder(stores: str | os.PathLike[str] | None) -> Iterator[Path]:
    if stores is not None and not isinstance(stores, str | os.PathLike):
        raise InvalidInputError(f"stores must be a folder's path; got {type(stores).__name__}.")
    try:
        if stores is None:
            with TemporaryDirectory(prefix="workbench-bench-") as temporary:
                yield Path(temporary)
        else:
            folder = Path(os.path.expanduser(stores)).resolve()  # noqa: PTH111 - never raises
            folder.mkdir(parents=True, exist_ok=True)
            yield folder
    except OSError as error:
        raise InvalidInputError(
            f"The benchmark's files cannot be written ({error}). As stores, give a folder that "
            "you may write to, on a disk with room."
        ) from error
