"""The reader for each kind of table."""

from collections.abc import Callable, Iterable
from typing import Any

import polars as pl

from workbench.ingest.batch import Batch
from workbench.ingest.file import File
from workbench.ingest.options import Options
from workbench.ingest.records import read_records


def read_frame(frame: Any, options: Options) -> Batch:
    """A polars or pandas frame."""
    is_polars = isinstance(frame, pl.DataFrame | pl.LazyFrame)
    rows = frame.lazy().collect().to_dicts() if is_polars else frame.to_dict("records")
    return read_dicts(rows, options)


def read_dicts(items: Iterable[object], options: Options) -> Batch:
    return read_records(((f"Record {i}", item) for i, item in enumerate(items, 1)), options.chunker)


def read_json_rows(file: File, rows: list[tuple[str, Any]]) -> Batch:
    """The lines of a JSON Lines file, each with its place."""
    return read_records(rows, file.options.chunker, file=file.document)


def read_json_value(file: File, value: Any) -> Batch:
    """A whole JSON file."""
    items = value if isinstance(value, list) else [value]
    return read_json_rows(file, [(file.source(f"item {i}"), v) for i, v in enumerate(items, 1)])


READERS: dict[str, Callable[[File], Batch]] = {}
