"""The chart of cost against size."""

from collections.abc import Iterable

import altair as alt
import polars as pl

from workbench.errors import InvalidInputError
from workbench.plots.plot import BLUE, GREEN, INK, ORANGE, Plot, chart_of
from workbench.speed.report import SpeedReport
from workbench.speed.searching import ADD
from workbench.speed.spreading import PAGERANK, SPREAD, TURN

_COLOURS = {"spread": BLUE, TURN: ORANGE, ADD: GREEN, f"igraph's {PAGERANK}": INK}


def speed(reports: SpeedReport | Iterable[SpeedReport]) -> Plot:
    """Mean time against size for the rows turn and add, with the row spread's PageRank.

    Give the reports of several scales for more points. Both axes are logarithmic.

    >>> speed(SpeedReport.load())
    Plot of shape, operation, size, ms
    """
    given = list(reports) if isinstance(reports, Iterable) else [reports]
    tables = [report.table for report in given if isinstance(report, SpeedReport)]
    if not tables or len(tables) < len(given):
        raise InvalidInputError("Give what bench() returns, or a list of such reports.")
    frame = _points(pl.concat(tables))
    if frame.is_empty():
        raise InvalidInputError("There is nothing to draw. Run bench(['spread', 'turn', 'add']).")
    shown = [name for name in _COLOURS if name in frame["operation"]]
    colours = alt.Scale(domain=shown, range=[_COLOURS[name] for name in shown])
    log = alt.Scale(type="log", padding=12, nice=False)
    decades = [10.0**power for power in range(-2, 9)]
    lines = (
        chart_of(frame)
        .mark_line(point={"size": 50})
        .encode(
            x=alt.X("size:Q", title="Nodes", scale=log, axis=alt.Axis(values=decades, format="~s")),
            y=alt.Y("ms:Q", title="ms", scale=log, axis=alt.Axis(tickCount=5, format=",~g")),
            color=alt.Color("operation:N", scale=colours, title=None),
            tooltip=["operation:N", alt.Tooltip("size:Q", format=","), "ms:Q"],
        )
        .properties(width=300, height=240)
    )
    header = alt.Header(labelFontSize=13)
    panels = lines.facet(column=alt.Column("shape:N", title=None, sort="descending", header=header))
    return Plot(frame, panels.properties(title="Mean time against size"))


def _points(table: pl.DataFrame) -> pl.DataFrame:
    paired = table.filter(
        pl.col("baseline_size").is_not_null() & pl.col("measure").is_in([SPREAD, TURN, ADD])
    ).with_columns(operation=pl.col("measure").replace(SPREAD, "spread"))
    theirs = table.filter(against=PAGERANK).with_columns(operation=pl.lit(f"igraph's {PAGERANK}"))
    sides = (
        (paired, "size", "ours"),
        (paired, "baseline_size", "baseline"),
        (theirs, "size", "baseline"),
    )
    points = pl.concat(
        part.select("shape", "operation", size=size, ms=ms) for part, size, ms in sides
    )
    keys = ["shape", "operation", "size"]
    return points.group_by(keys).agg(pl.mean("ms")).sort(keys)
