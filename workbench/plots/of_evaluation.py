"""Charts of reports and sweeps."""

from typing import Any

import altair as alt
import polars as pl

from workbench.errors import InvalidInputError
from workbench.evaluation.methods import BASELINES
from workbench.evaluation.metrics import heading
from workbench.evaluation.report import Report
from workbench.evaluation.sweeping import Sweep
from workbench.plots.plot import BLUE, GREEN, INK, ORANGE, PICK, VERMILION, Plot, chart_of

_FAMILIES = {"baseline": BLUE, "SCE": ORANGE, "yours": GREEN}
_ROW_HEIGHT = 28


def scores(*reports: Report) -> Plot:
    """Each method's score with its 95% interval, a panel per report.

    >>> scores(Report.load("hotpotqa"), Report.load("musique"))
    Plot of method, low, high, score, family, benchmark
    """
    frames, panels = [], []
    for report in _checked(reports):
        frame = report.table.select(
            "method",
            "low",
            "high",
            score=report.metric,
            family=_family(),
            benchmark=pl.lit(_name(report)),
        )
        base = chart_of(frame).encode(
            y=_by_method(frame), tooltip=["method:N", "score:Q", "low:Q", "high:Q"]
        )
        x = alt.X("score:Q", title=heading(report.metric), scale=alt.Scale(domain=[0, 100]))
        bars = base.mark_bar().encode(x=x, color=_by_family(frame))
        spans = base.mark_rule(color=INK, strokeWidth=2).encode(x="low:Q", x2="high:Q")
        values = base.mark_text(align="left", dx=4, color="white", fontWeight="bold", x=0)
        values = values.encode(text=alt.Text("score:Q", format=".1f"))
        frames.append(frame)
        panels.append((bars + spans + values).properties(title=_name(report), width=260))
    return Plot(pl.concat(frames), alt.concat(*panels, columns=2))


def gains(report: Report) -> Plot:
    """Each method against the reference, with the 95% interval of the paired difference.

    >>> gains(Report.load("hotpotqa"))
    Plot of method, gain, gain_low, gain_high, p
    """
    _checked([report])
    frame = report.table.select("method", "gain", "gain_low", "gain_high", "p").drop_nulls()
    better = pl.when(pl.col("gain_low") > 0).then(pl.lit("better"))
    sign = better.when(pl.col("gain_high") < 0).then(pl.lit("worse")).otherwise(pl.lit("unclear"))
    scale = alt.Scale(domain=["better", "unclear", "worse"], range=[BLUE, INK, VERMILION])
    base = chart_of(frame.with_columns(verdict=sign)).encode(
        y=_by_method(frame),
        color=alt.Color("verdict:N", scale=scale, title=None),
        tooltip=["method:N", "gain:Q", "p:Q"],
    )
    title = f"{heading(report.metric)}, points against {report.reference}"
    spans = base.mark_rule(strokeWidth=2).encode(
        x=alt.X("gain_low:Q", title=title), x2="gain_high:Q"
    )
    points = base.mark_point(filled=True, size=70, opacity=1).encode(x="gain:Q")
    return Plot(frame, (spans + points).properties(title=_name(report), width=420))


def by_type(report: Report) -> Plot:
    """The score of each method on each type of question.

    >>> by_type(Report.load("hotpotqa"))
    Plot of type, questions, method, score
    """
    _checked([report])
    wide = report.by_type
    frame = wide.unpivot(index=["type", "questions"], variable_name="method", value_name="score")
    labelled = frame.with_columns(type=pl.format("{} ({})", "type", "questions"))
    x = alt.X("type:N", title="Type (questions)", axis=alt.Axis(labelAngle=0, labelLimit=100))
    chart = _cells(labelled, x, _by_method(frame), heading(report.metric), step=100)
    return Plot(frame, chart.properties(title=_name(report)))


def heat_map(sweep: Sweep) -> Plot:
    """The first two swept settings. With more, each cell shows the best of the rest.

    >>> import workbench as wb
    >>> few = wb.load_benchmark("demo").slice(3, passages=10)
    >>> heat_map(wb.sweep(few, depth=[1, 2], decay=[0.4, 0.8], embedder=None))
    Plot of depth, decay, recall@5
    """
    if not isinstance(sweep, Sweep):
        raise InvalidInputError(f"Give what sweep() returns; got {type(sweep).__name__}.")
    axes = list(sweep.axes[:2])
    cells = sweep.table.rename({sweep.metric: "score"}).with_row_index("cell")
    best = (
        cells.sort("score", descending=True, maintain_order=True)
        .unique(axes, keep="first")
        .sort("cell")
    )
    x = alt.X(f"{axes[0]}:O", axis=alt.Axis(labelAngle=0))
    y = alt.Y(f"{axes[1]}:O") if axes[1:] else alt.Undefined
    pick = alt.selection_point(name=PICK, fields=["cell"], toggle=False)
    others = f", at the best {' and '.join(sweep.axes[2:])}" if sweep.axes[2:] else ""
    chart = _cells(best, x, y, heading(sweep.metric), step=56, pick=pick)
    return Plot(sweep.table, chart.properties(title=heading(sweep.metric) + others))


def _cells(frame: pl.DataFrame, x: Any, y: Any, metric: str, step: int, pick: Any = None) -> Any:
    low, high = (
        float(bound) for bound in frame.select(low=pl.min("score"), high=pl.max("score")).row(0)
    )
    base = chart_of(frame).encode(
        x=x, y=y, tooltip=[f"{name}:N" for name in frame.columns if name != "cell"]
    )
    scale = alt.Scale(scheme="viridis", domain=[round(low, 1), round(max(high, low + 1), 1)])
    fills = base.mark_rect(cursor="pointer" if pick else "default").encode(
        color=alt.Color("score:Q", scale=scale, title=metric, legend=alt.Legend(gradientLength=100))
    )
    is_bright = alt.datum.score > round((low + max(high, low + 1)) / 2, 1)
    ink = alt.when(is_bright).then(alt.value("black")).otherwise(alt.value("white"))
    values = base.mark_text().encode(text=alt.Text("score:Q", format=".1f"), color=ink)
    if pick:
        outline = alt.when(pick, empty=False).then(alt.value(VERMILION)).otherwise(alt.value(None))
        fills = fills.encode(stroke=outline, strokeWidth=alt.value(3)).add_params(pick)
    height = _ROW_HEIGHT if y is alt.Undefined else alt.Step(_ROW_HEIGHT)
    return (fills + values).properties(width=alt.Step(step), height=height)


def _checked(reports: Any) -> Any:
    if not reports or not all(isinstance(report, Report) for report in reports):
        raise InvalidInputError("Give what compare(), ablate() or Report.load() returns.")
    return reports


def _name(report: Report) -> str:
    return str(report.record["benchmark"]).partition(" questions")[0] + " questions"


def _by_method(frame: pl.DataFrame) -> alt.Y:
    return alt.Y("method:N", sort=frame["method"].unique(maintain_order=True).to_list(), title=None)


def _family() -> pl.Expr:
    method = pl.col("method")
    ours = (
        pl.when(method.str.contains("^sce(-|$)|=")).then(pl.lit("SCE")).otherwise(pl.lit("yours"))
    )
    return pl.when(method.is_in(BASELINES)).then(pl.lit("baseline")).otherwise(ours)


def _by_family(frame: pl.DataFrame) -> alt.Color:
    shown = {name: colour for name, colour in _FAMILIES.items() if name in frame["family"]}
    return alt.Color(
        "family:N", scale=alt.Scale(domain=list(shown), range=list(shown.values())), title=None
    )
