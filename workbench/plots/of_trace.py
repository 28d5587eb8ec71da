"""Charts of one trace, and of a run of queries."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import Any

import altair as alt
import polars as pl

from workbench.engine import index_of
from workbench.errors import InvalidInputError
from workbench.index import whole_graph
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
    checked_trace,
)
from workbench.recall.pipeline import STAGES
from workbench.recall.results import steps_to
from workbench.recall.trace import Trace, snapshot_of

_TENTHS = [tenth / 10 for tenth in range(11)]
_SWEEPS: dict[str, list[Any]] = {"decay": _TENTHS, "threshold": _TENTHS, "depth": list(range(6))}
_FOUND = alt.Scale(domain=["directly", "through the graph"], range=[BLUE, ORANGE])
_MOST_ROWS = 14

_MEASURES = ("energy", "entropy", "focus", "density", "pruning_rate")

_FEWEST_TO_JUDGE = 5
# Iglewicz and Hoaglin's limit for the modified z-score, in median absolute deviations.
_UNUSUAL = 3.5 / 0.6745

_YELLOW = "#f0e442"
_TIMES = [f"{stage}_ms" for stage in STAGES]
_WIDTH, _HEIGHT = 200, 80


def energy_by_hop(trace: Trace) -> Plot:
    """How many passages each hop lit, and their total and highest energy.

    >>> import workbench as wb
    >>> energy_by_hop(wb.demo(embedder=None).recall("Who is Teo?"))
    Plot of hop, lit, energy, highest
    """
    table = checked_trace(trace).table.filter(pl.col("id").is_in(list(trace.energy)))
    energy = pl.max_horizontal("direct", "carried")
    lit = table.group_by("hop").agg(lit=pl.len(), energy=energy.sum(), highest=energy.max())
    hops = pl.DataFrame({"hop": range(trace.settings.depth + 1)})
    frame = hops.join(lit, on="hop", how="left").fill_null(0).sort("hop")
    bars = chart_of(frame).encode(
        x=alt.X("hop:O", title="Hop", axis=alt.Axis(labelAngle=0)),
        y=alt.Y("energy:Q", title="Total energy", axis=alt.Axis(tickCount=4)),
        tooltip=["hop:O", "lit:Q", "energy:Q", "highest:Q"],
    )
    colour = alt.when(alt.datum.hop == 0).then(alt.value(BLUE)).otherwise(alt.value(ORANGE))
    counts = bars.transform_calculate(label="datum.lit + ' lit'").mark_text(dy=-7, color=INK)
    chart = bars.mark_bar().encode(color=colour) + counts.encode(text="label:N")
    return Plot(frame, chart.properties(title="Energy by hop", width=260, height=130))


def funnel(trace: Trace) -> Plot:
    """How many passages are left at each point from the seeds to the context.

    >>> import workbench as wb
    >>> funnel(wb.demo(embedder=None).recall("Who is Teo?"))
    Plot of stage, found, passages
    """
    snapshot = snapshot_of(checked_trace(trace))
    lit = [a for node_id, a in snapshot.activations.items() if node_id in snapshot.energy]
    starts = {steps_to(step)[0].node for step in snapshot.spread.arrivals.values()}
    fired = snapshot.spread.fired | starts
    counts = {
        "Seeds": (sum(not a.hop for a in lit), 0),
        "Lit": (sum(not a.hop for a in lit), sum(a.hop > 0 for a in lit)),
    }
    for stage, members in (("Fired", fired), ("Context", snapshot.ids)):
        hops = [a.hop for a in lit if a.node.id in members]
        counts[stage] = hops.count(0), len(hops) - hops.count(0)
    frame = pl.DataFrame(
        [
            {"stage": stage, "found": found, "passages": count}
            for stage, pair in counts.items()
            for found, count in zip(("directly", "through the graph"), pair, strict=True)
        ]
    )
    base = chart_of(frame).encode(y=alt.Y("stage:N", sort=list(counts), title=None))
    bars = base.mark_bar().encode(
        x=alt.X("passages:Q", title="Passages", axis=alt.Axis(tickMinStep=1, tickCount=5)),
        color=alt.Color("found:N", scale=_FOUND, title="Found"),
        order=alt.Order("found:N"),
        tooltip=["stage:N", "found:N", "passages:Q"],
    )
    totals = base.mark_text(dx=4, align="left", color=INK)
    totals = totals.encode(x="sum(passages):Q", text="sum(passages):Q")
    return Plot(
        frame, (bars + totals).properties(title="From seeds to context", width=260, height=130)
    )


def sensitivity(trace: Trace) -> Plot:
    """The context at each position of each slider, with the other two where they are now.

    >>> import workbench as wb
    >>> sensitivity(wb.demo(embedder=None).recall("Who is Teo?"))
    Plot of slider, value, current, id, label, rank, found
    """
    rows = []
    for slider, usual in _SWEEPS.items():
        now = getattr(checked_trace(trace).settings, slider)
        for value in sorted({*usual, now}):
            snapshot = snapshot_of(trace.rerun(**{slider: value}))
            for rank, node_id in enumerate(snapshot.ids, 1):
                activation = snapshot.activations[node_id]
                found = "through the graph" if activation.hop else "directly"
                rows.append(
                    (slider, value, value == now, node_id, activation.node.label, rank, found)
                )
    text, number = pl.String, pl.Float64
    schema = {"slider": text, "value": number, "current": pl.Boolean, "id": text, "label": text}
    frame = pl.DataFrame(rows, schema={**schema, "rank": pl.Int64, "found": text}, orient="row")
    order = list(dict.fromkeys([*trace.ids, *frame["id"]]))[:_MOST_ROWS]
    labels = _distinct_labels(order, dict(frame.select("id", "label").iter_rows()))
    drawn = frame.filter(pl.col("id").is_in(order)).with_columns(label=pl.col("id").replace(labels))
    panels = [_strip(drawn, slider, list(labels.values())) for slider in _SWEEPS]
    title = "Rank in the context as each slider moves (full colour: now)"
    return Plot(frame, alt.hconcat(*panels, title=title, spacing=14))


def _distinct_labels(order: list[str], labels: dict[str, str]) -> dict[str, str]:
    seen: Counter[str] = Counter()
    distinct = {}
    for node_id in order:
        label = labels.get(node_id, node_id)
        seen[label] += 1
        distinct[node_id] = label if seen[label] == 1 else f"({seen[label]}) {label}"
    return distinct


def _strip(frame: pl.DataFrame, slider: str, labels: list[str]) -> alt.LayerChart:
    rows = frame.filter(slider=slider)
    axis = alt.Axis(labelLimit=150, ticks=False, domain=False) if slider == "decay" else None
    values = sorted({*_SWEEPS[slider], *rows["value"].round(4)})
    cells = chart_of(rows).encode(
        x=alt.X(
            "value:O",
            title=slider.capitalize(),
            scale=alt.Scale(domain=values),
            axis=alt.Axis(labelAngle=0, labelOverlap=True, labelSeparation=3),
        ),
        y=alt.Y("label:N", title=None, scale=alt.Scale(domain=labels), axis=axis),
        tooltip=["label:N", "value:Q", "rank:Q", "found:N"],
    )
    fills = cells.mark_rect(cornerRadius=2, stroke="#7a839455", strokeWidth=0.5).encode(
        color=alt.Color("found:N", scale=_FOUND, title="Found"),
        opacity=alt.when("datum.current").then(alt.value(1)).otherwise(alt.value(0.3)),
    )
    ink = alt.when("datum.current").then(alt.value("white")).otherwise(alt.value(INK))
    ranks = cells.mark_text(fontSize=10).encode(text="rank:Q", color=ink)
    chart: alt.LayerChart = (fills + ranks).properties(width=alt.Step(16), height=alt.Step(16))
    return chart


# SCE's telemetry of a run of queries, as a frame. docs/view.md defines each measure.


def measure(trace: Trace) -> dict[str, float | str | None]:
    snapshot = snapshot_of(checked_trace(trace))
    energies = [e for node_id, e in snapshot.energy.items() if node_id in snapshot.activations]
    total = math.fsum(energies)
    entropy = -math.fsum(e / total * math.log(e / total) for e in energies) + 0.0
    return {
        "query": trace.query,
        "lit": len(energies),
        "energy": total,
        "entropy": entropy,
        "focus": max(0.0, 1 - entropy / math.log(max(snapshot.passage_count, 2))) if total else 0.0,
        "density": _density(trace),
        "pruning_rate": 1 - len(snapshot.ids) / len(energies) if energies else 0.0,
        **{f"{stage}_ms": 1000 * snapshot.seconds.get(stage, 0.0) for stage in STAGES},
    }


def frame_of(rows: Iterable[dict[str, float | str | None]]) -> pl.DataFrame:
    """The measures, numbered from 1, with `unusual` naming those that stand out."""
    frame = pl.DataFrame(list(rows), schema_overrides={"query": pl.String})
    if frame.is_empty():
        raise InvalidInputError(
            "Give at least one trace, as in [memory.recall(q) for q in questions]."
        )
    flags = []
    for name in _MEASURES:
        gap = (pl.col(name) - pl.col(name).median()).abs()
        # Where most values are equal the median gap is 0, and the mean gap stands in.
        usual = pl.when(gap.median() > 0).then(gap.median()).otherwise(gap.mean())
        stands_out = (gap > _UNUSUAL * usual + 1e-9) & (pl.len() >= _FEWEST_TO_JUDGE)
        flags.append(pl.when(stands_out).then(pl.lit(name)))
    unusual = pl.concat_str(flags, separator=", ", ignore_nulls=True).replace("", None)
    return frame.with_row_index("number", offset=1).with_columns(unusual=unusual)


def _density(trace: Trace) -> float:
    """Of the part that lit. That of the whole graph would be the same for every query."""
    with index_of(trace.memory) as index:
        lit = {node_id for node_id in snapshot_of(trace).energy if index.has(node_id)}
        stored = lit & index.slots.keys()
        synapses = {
            s.id for i in stored for s in whole_graph.synapses_at(index, i) if s.other_end(i) in lit
        }
        hyperedges = {h.id: h for i in stored for h in whole_graph.hyperedges_at(index, i)}
    pairs = sum(math.comb(len(lit.intersection(h.members)), 2) for h in hyperedges.values())
    return (len(synapses) + pairs) / max(math.comb(len(lit), 2), 1)


# Charts of a run of queries.


def telemetry(traces: Iterable[Trace]) -> Plot:
    """Energy, entropy, focus, density and pruning rate per query. Triangles are unusual.

    >>> import workbench as wb
    >>> memory = wb.demo(embedder=None)
    >>> telemetry(map(memory.recall, ["Who is Teo?", "Who is Mara?"]))
    Plot of number, query, lit, energy, entropy, focus, density, pruning_rate, unusual
    """
    frame = frame_of(map(measure, _as_run(traces))).drop(_TIMES)
    return Plot(
        frame, alt.concat(*_measure_panels(frame), columns=3, title="Each query of the run")
    )


def latency(traces: Iterable[Trace]) -> Plot:
    """Milliseconds in each stage, per query.

    >>> import workbench as wb
    >>> memory = wb.demo(embedder=None)
    >>> latency(map(memory.recall, ["Who is Teo?", "Who is Mara?"]))  # doctest: +ELLIPSIS
    Plot of number, query, screen_ms, seed_ms, focus_ms, spread_ms, rank_ms, rerank_ms, ...
    """
    frame = frame_of(map(measure, _as_run(traces))).select("number", "query", *_TIMES)
    return Plot(frame, _latency_panel(frame).properties(width=3 * _WIDTH, height=2 * _HEIGHT))


def run_chart(frame: pl.DataFrame, current: int | None) -> Any:
    """All panels, with the open query ringed. A click sets the selection named `pick`."""
    pick = alt.selection_point(name=PICK, fields=["number"], toggle=False)
    panels = [*_measure_panels(frame, current), _latency_panel(frame)]
    title = "Each query of the run (click one to open it; triangles are unusual)"
    return (
        alt.concat(*panels, columns=3, title=title)
        .add_params(pick)
        .resolve_scale(color="independent")
    )


def _measure_panels(frame: pl.DataFrame, current: int | None = None) -> list[alt.Chart]:
    return [_panel(frame, name, current) for name in _MEASURES]


def _latency_panel(frame: pl.DataFrame) -> Any:
    times = frame.select("number", "query", *_TIMES).rename(dict(zip(_TIMES, STAGES, strict=True)))
    long = times.unpivot(STAGES, index=["number", "query"], variable_name="stage", value_name="ms")
    inks = [INK, BLUE, PINK, ORANGE, VERMILION, _YELLOW, GREEN, SKY]
    colours = alt.Scale(domain=list(STAGES), range=inks)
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
