"""Charts of one trace."""

from collections import Counter
from typing import Any

import altair as alt
import polars as pl

from workbench.plots.plot import BLUE, INK, ORANGE, Plot, chart_of, checked_trace
from workbench.recall.trace import Trace

_TENTHS = [tenth / 10 for tenth in range(11)]
_SWEEPS: dict[str, list[Any]] = {"decay": _TENTHS, "threshold": _TENTHS, "depth": list(range(6))}
_FOUND = alt.Scale(domain=["directly", "through the graph"], range=[BLUE, ORANGE])
_MOST_ROWS = 14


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
    outcome = checked_trace(trace).outcome
    lit = [a for node_id, a in outcome.activations.items() if node_id in outcome.energy]
    starts = {step.chain()[0].node for step in outcome.spread.arrivals.values()}
    fired = outcome.spread.fired | starts
    counts = {
        "Seeds": (sum(not a.hop for a in lit), 0),
        "Lit": (sum(not a.hop for a in lit), sum(a.hop > 0 for a in lit)),
    }
    for stage, members in (("Fired", fired), ("Context", outcome.ids)):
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
            outcome = trace.rerun(**{slider: value}).outcome
            for rank, node_id in enumerate(outcome.ids, 1):
                activation = outcome.activations[node_id]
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
