"""Charts of a run of queries."""

from collections.abc import Iterable
from typing import Any

import altair as alt
import polars as pl

from workbench.plots.measures import MEASURES, STAGES, frame_of, measure
from workbench.plots.plot import (
    BLUE,
    GREEN,
    INK,
    ORANGE,
    PICK,
    PINK,
    SKY,
    VERMILION,
    Plot,
    chart_of,
)
from workbench.recall.trace import Trace

_TIMES = [f"{stage}_ms" for stage in STAGES]
_WIDTH, _HEIGHT = 200, 80


def telemetry(traces: Iterable[Trace]) -> Plot:
    """Energy, entropy, focus, density and pruning rate per query. Triangles are unusual.

    >>> import workbench as wb
    >>> memory = wb.demo(embedder=None)
    >>> telemetry(map(memory.recall, ["Who is Teo?", "Who is Mara?"]))
    Plot of number, query, lit, energy, entropy, focus, density, pruning_rate, unusual
    """
    frame = frame_of(map(measure, _as_run(traces))).drop(_TIMES)
    return Plot(frame, alt.concat(*measure_panels(frame), columns=3, title="Each query of the run"))


def latency(traces: Iterable[Trace]) -> Plot:
    """Milliseconds in each stage, per query.

    >>> import workbench as wb
    >>> memory = wb.demo(embedder=None)
    >>> latency(map(memory.recall, ["Who is Teo?", "Who is Mara?"]))
    Plot of number, query, screen_ms, seed_ms, focus_ms, spread_ms, select_ms, assemble_ms
    """
    frame = frame_of(map(measure, _as_run(traces))).select("number", "query", *_TIMES)
    return Plot(frame, latency_panel(frame).properties(width=3 * _WIDTH, height=2 * _HEIGHT))


def run_chart(frame: pl.DataFrame, current: int | None) -> Any:
    """All panels, with the open query ringed. A click sets the selection named `pick`."""
    pick = alt.selection_point(name=PICK, fields=["number"], toggle=False)
    panels = [*measure_panels(frame, current), latency_panel(frame)]
    title = "Each query of the run (click one to open it; triangles are unusual)"
    return (
        alt.concat(*panels, columns=3, title=title)
        .add_params(pick)
        .resolve_scale(color="independent")
    )


def measure_panels(frame: pl.DataFrame, current: int | None = None) -> list[alt.Chart]:
    return [_panel(frame, name, current) for name in MEASURES]


def latency_panel(frame: pl.DataFrame) -> Any:
    times = frame.select("number", "query", *_TIMES).rename(dict(zip(_TIMES, STAGES, strict=True)))
    long = times.unpivot(STAGES, index=["number", "query"], variable_name="stage", value_name="ms")
    colours = alt.Scale(domain=list(STAGES), range=[INK, BLUE, PINK, ORANGE, GREEN, SKY])
    return (
        chart_of(long)
        .mark_bar(width=max(1, min(12, _WIDTH // len(frame) - 2)))
        .encode(
            x=_by_number(frame),
            y=alt.Y("ms:Q", title="Latency (ms)", axis=alt.Axis(tickCount=3)),
            color=alt.Color("stage:N", scale=colours, title=None),
            tooltip=["query:N", "stage:N", alt.Tooltip("ms:Q", format=".1f")],
        )
        .properties(width=_WIDTH, height=_HEIGHT)
    )


def _as_run(traces: Any) -> Iterable[Trace]:
    return traces if isinstance(traces, Iterable) else [traces]


def _by_number(frame: pl.DataFrame) -> alt.X:
    scale = alt.Scale(domain=[0.5, len(frame) + 0.5], nice=False, zero=False)
    axis = alt.Axis(tickMinStep=1, format="d", grid=False)
    return alt.X("number:Q", title="Query", scale=scale, axis=axis)


def _panel(frame: pl.DataFrame, name: str, current: int | None) -> Any:
    stands_out = pl.col("unusual").str.contains(name).fill_null(False)
    is_open = pl.col("number") == (current or 0)
    rows = frame.select("number", "query", name, stands_out=stands_out, is_open=is_open)

    def either(column: str, if_so: object, if_not: object) -> Any:
        return alt.when(f"datum.{column}").then(alt.value(if_so)).otherwise(alt.value(if_not))

    title = name.replace("_", " ").capitalize()
    return (
        chart_of(rows)
        .mark_point(filled=True, opacity=1, strokeWidth=3, cursor="pointer")
        .encode(
            x=_by_number(frame),
            y=alt.Y(
                f"{name}:Q",
                title=title,
                scale=alt.Scale(zero=False, padding=6),
                axis=alt.Axis(tickCount=3),
            ),
            color=either("stands_out", VERMILION, BLUE),
            shape=either("stands_out", "triangle", "circle"),
            size=either("stands_out || datum.is_open", 90, 36),
            stroke=either("is_open", ORANGE, "transparent"),
            tooltip=["number:Q", "query:N", alt.Tooltip(f"{name}:Q", format=".3f")],
        )
        .properties(width=_WIDTH, height=_HEIGHT)
    )
