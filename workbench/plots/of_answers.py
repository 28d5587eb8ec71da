"""Charts of abstention."""

import altair as alt
import polars as pl

from workbench.answer.calibration import Calibration
from workbench.errors import InvalidInputError
from workbench.evaluation.answer_report import AnswerReport
from workbench.plots.plot import BLUE, GREEN, INK, ORANGE, PINK, Plot, chart_of

_MEANINGS = {
    "answered": "answerable, answered",
    "refused": "unanswerable, refused",
    "contains": "answers that hold the gold",
    "f1": "F1 of the answers",
}
_COLOURS = dict(zip(_MEANINGS.values(), (BLUE, ORANGE, GREEN, PINK), strict=True))


def abstention(result: AnswerReport | Calibration) -> Plot:
    """What is answered and refused as `min_support` rises. The dashed line is the one in use.

    >>> import workbench as wb
    >>> memory = wb.Memory(embedder=None)
    >>> kiln = memory.add("The kiln is fired on Fridays.", id="kiln")
    >>> abstention(memory.calibrate(["When is the kiln fired?"], ["Who won the regatta?"]))
    Plot of run, min_support, measure, percent
    """
    if isinstance(result, Calibration):
        shares = pl.col("answered", "refused") * 100
        curve = result.curve.with_columns(shares, run=pl.lit(f"Judge: {result.judge}"))
        chosen = result.min_support
    elif isinstance(result, AnswerReport):
        curve = result.curve.with_columns(run=pl.format("{}, {}", "method", "prompt"))
        chosen = result.results["min_support"][0]
    else:
        raise InvalidInputError(
            f"Give what calibrate() or compare(..., llm=...) returns; got {type(result).__name__}."
        )
    measures = [name for name in _MEANINGS if name in curve.columns]
    frame = curve.unpivot(
        measures, index=["run", "min_support"], variable_name="measure", value_name="percent"
    ).drop_nulls()
    panels = [_panel(part, chosen) for part in frame.partition_by("run")]
    return Plot(frame, alt.concat(*panels, columns=2))


def _panel(frame: pl.DataFrame, chosen: float) -> alt.LayerChart:
    named = frame.drop("run").with_columns(pl.col("measure").replace(_MEANINGS))
    shown = named["measure"].unique(maintain_order=True).to_list()
    scale = alt.Scale(domain=shown, range=[_COLOURS[name] for name in shown])
    x = alt.X("min_support:Q", scale=alt.Scale(domain=[0, 1]))
    lines = (
        chart_of(named)
        .mark_line()
        .encode(
            x=x,
            y=alt.Y("percent:Q", title="Percent", scale=alt.Scale(domain=[0, 100])),
            color=alt.Color("measure:N", scale=scale, title=None),
            tooltip=["measure:N", "min_support:Q", "percent:Q"],
        )
    )
    mark = chart_of(pl.DataFrame({"min_support": [round(chosen, 2)]}))
    rule = mark.mark_rule(color=INK, strokeDash=[4, 4]).encode(x=x)
    panel: alt.LayerChart = (lines + rule).properties(title=frame["run"][0], width=300, height=200)
    return panel
