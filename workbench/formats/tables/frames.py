"""Data frames and Parquet files; and writing a frame as Parquet or CSV."""

import json
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import date
from decimal import Decimal
from functools import partial
from typing import Any, BinaryIO

import polars as pl

from workbench.checks import is_instance
from workbench.errors import InvalidInputError
from workbench.files import bytes_from
from workbench.formats.file import File, check_unpacked
from workbench.formats.records import is_missing
from workbench.formats.tables.table import distinct_names
from workbench.graph import frames
from workbench.index import whole_graph
from workbench.index.index import Index

_BYTES_PER_VALUE = 8
_ROW_GROUP = 20_000

_FRAMES: dict[str, tuple[Callable[[Index], Iterable[Any]], Callable[[Any], pl.DataFrame]]] = {
    "nodes": (whole_graph.all_nodes, frames.node_frame),
    "synapses": (whole_graph.all_synapses, frames.synapse_frame),
    "hyperedges": (whole_graph.all_hyperedges, frames.hyperedge_frame),
}
# A spreadsheet may skip spaces and invisible characters before it looks for a formula. A cell that
# has apostrophes there gets one more, so that taking one away always gives the text back.
_FORMULA = r"^['\s\p{Cc}\p{Cf}]*[=+\-@\t\r＝＋－＠]"


def is_frame(value: object) -> bool:
    is_polars = isinstance(value, pl.DataFrame | pl.LazyFrame)
    return is_polars or is_instance(value, "pandas", "DataFrame")


def dicts_of(frame: Any) -> list[dict[str, Any]]:
    """The rows of a polars or pandas frame, as JSON values and dates."""
    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        frame = frame.lazy().collect()
        names, rows = frame.columns, frame.iter_rows()
    else:
        frame = _with_index(frame)
        levels = (name if isinstance(name, tuple) else [name] for name in frame.columns)
        names = distinct_names(" ".join(map(str, parts)).strip() for parts in levels)
        rows = frame.itertuples(index=False, name=None)
    return [dict(zip(names, map(plain, row), strict=True)) for row in rows]


def _with_index(frame: Any) -> Any:
    """An index is a column, unless it only numbers the rows or repeats a column."""
    index = frame.index
    if index.names == [None] and index.dtype.kind == "M":
        frame = frame.rename_axis("timestamp")
    elif (index.names == [None] and index.dtype.kind in "iu") or index.name in list(frame.columns):
        return frame
    return frame.reset_index(allow_duplicates=True)


def plain(value: Any) -> Any:
    if is_missing(value):
        return None
    if isinstance(value, str | int | date):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if isinstance(value, Decimal):
        return plain(float(value)) if len(value.as_tuple().digits) <= 15 else f"{value:f}"
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        is_ordered = isinstance(value, list | tuple)
        items = value if is_ordered else sorted(value, key=str)
        return value if hasattr(value, "_fields") else list(map(plain, items))
    if isinstance(value, bytes):
        return f"({len(value):,} bytes)" if b"\0" in value else value.decode(errors="replace")
    return plain(value.tolist()) if hasattr(value, "tolist") else str(value)


def parquet_rows(file: File) -> list[tuple[str, Any]]:
    scan = pl.scan_parquet(file.path.resolve(), glob=False, hive_partitioning=False)
    schema = scan.collect_schema()
    # The count of rows is in the footer. What they hold is then measured a piece at a time.
    height = scan.select(pl.len()).collect().item()
    check_unpacked(file.path, height * len(schema) * _BYTES_PER_VALUE)
    sizes = [size for i, kind in enumerate(schema.dtypes()) for size in _sizes(pl.nth(i), kind)]
    totals = scan.select(size.alias(str(i)) for i, size in enumerate(sizes))
    check_unpacked(file.path, sum(map(sum, totals.collect(engine="streaming").rows())))
    rows = enumerate(dicts_of(scan.select(pl.exclude(r"^__index_level_\d+__$"))), 1)
    return [(file.source(f"row {number}"), row) for number, row in rows]


def _sizes(values: pl.Expr, kind: Any) -> Iterator[pl.Expr]:
    if isinstance(kind, pl.List | pl.Array):
        yield from _sizes(values.explode(), kind.inner)
    elif isinstance(kind, pl.Struct):
        for position, member in enumerate(kind.fields):
            yield from _sizes(values.struct[position], member.dtype)
    elif kind in (pl.String, pl.Binary):
        yield values.cast(pl.Binary).bin.size().cast(pl.Int64).sum()
    else:
        yield values.len().cast(pl.Int64) * _BYTES_PER_VALUE


# One of a memory's three frames, as Parquet or as CSV.


def parts_of(index: Index, table: object) -> Iterator[pl.DataFrame]:
    if (name := "nodes" if table is None else str(table)) not in _FRAMES:
        raise InvalidInputError(f"table must be one of {', '.join(_FRAMES)}; got {table!r}.")
    records, frame = _FRAMES[name]
    return map(frame, frames.batches(records(index)))


def _parquet(parts: Iterable[pl.DataFrame]) -> Iterator[memoryview]:
    """polars cannot add to a file, so the parts wait in RAM, compressed."""
    packed = [bytes(bytes_from(part.write_parquet)) for part in parts]
    yield bytes_from(partial(pl.scan_parquet(packed).sink_parquet, row_group_size=_ROW_GROUP))


def _csv(parts: Iterable[pl.DataFrame]) -> Iterator[memoryview]:
    for number, part in enumerate(parts):
        yield bytes_from(partial(_write_csv, part, is_first=not number))


def _write_csv(frame: pl.DataFrame, stream: BinaryIO, *, is_first: bool) -> None:
    for name in (name for name, kind in frame.schema.items() if kind == pl.List):
        lists = [json.dumps(items, ensure_ascii=False) for items in frame[name].to_list()]
        frame = frame.with_columns(pl.Series(name, lists, pl.String))
    # Without the byte order mark, Excel reads UTF-8 as the system's code page.
    frame.with_columns(pl.col(pl.String).str.replace(_FORMULA, "'$0")).write_csv(
        stream,
        include_bom=is_first,
        include_header=is_first,
        line_terminator="\r\n",
        quote_style="non_numeric",
        datetime_format="%Y-%m-%dT%H:%M:%S%.fZ",
    )


WRITERS: dict[str, Callable[[Iterable[pl.DataFrame]], Iterator[memoryview]]] = {
    ".parquet": _parquet,
    ".csv": _csv,
}
