"""One of a memory's three frames, as Parquet or as CSV."""

import json
from collections.abc import Callable
from typing import BinaryIO

import polars as pl

from workbench.errors import InvalidInputError
from workbench.graph import frames
from workbench.index import whole_graph
from workbench.index.index import Index
from workbench.index.live import LiveIndex

_FRAMES: dict[str, Callable[[Index], pl.DataFrame]] = {
    "nodes": lambda index: frames.node_frame(whole_graph.all_nodes(index)),
    "synapses": lambda index: frames.synapse_frame(whole_graph.all_synapses(index)),
    "hyperedges": lambda index: frames.hyperedge_frame(whole_graph.all_hyperedges(index)),
}
# A spreadsheet may skip spaces and invisible characters before it looks for a formula. A cell that
# has apostrophes there gets one more, so that taking one away always gives the text back.
_FORMULA = r"^['\s\p{Cc}\p{Cf}]*[=+\-@\t\r＝＋－＠]"


def frame_of(live: LiveIndex, table: object) -> pl.DataFrame:
    make = _FRAMES.get("nodes" if table is None else str(table))
    if make is None:
        raise InvalidInputError(f"table must be one of {', '.join(_FRAMES)}; got {table!r}.")
    with live.current() as index:
        return make(index)


def _write_csv(frame: pl.DataFrame, stream: BinaryIO) -> None:
    for name in (name for name, kind in frame.schema.items() if kind == pl.List):
        lists = [json.dumps(items, ensure_ascii=False) for items in frame[name].to_list()]
        frame = frame.with_columns(pl.Series(name, lists, pl.String))
    # Without the byte order mark, Excel reads UTF-8 as the system's code page.
    frame.with_columns(pl.col(pl.String).str.replace(_FORMULA, "'$0")).write_csv(
        stream,
        include_bom=True,
        line_terminator="\r\n",
        quote_style="non_numeric",
        datetime_format="%Y-%m-%dT%H:%M:%S%.fZ",
    )


WRITERS: dict[str, Callable[[pl.DataFrame, BinaryIO], object]] = {
    ".parquet": pl.DataFrame.write_parquet,
    ".csv": _write_csv,
}
