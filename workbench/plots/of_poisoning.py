"""The chart of the poisoning experiment."""

from typing import Any

import altair as alt
import polars as pl

from workbench.errors import InvalidInputError
from workbench.plots.plot import Plot, chart_of

_CELL = ["attack", "method", "defence"]
_MEASURES: dict[str, tuple[str, Any]] = {
    "reached": ("Questions with the planted passage in their context, %", "oranges"),
    "recall": ("Needed passages in the context, %", "blues"),
}


def poisoning(trials: pl.DataFrame, measure: str = "reached") -> Plot:
    """The mean of `reached` or `recall` for each attack and defence, a panel per method.

    >>> import workbench as wb
    >>> poisoning(wb.poison(1, embedder=None))
    Plot of attack, method, defence, percent
    """
    if not isinstance(trials, pl.DataFrame) or not {*_CELL, *_MEASURES} <= set(trials.columns):
        raise InvalidInputError(f"Give what poison() returns; got {type(trials).__name__}.")
    if measure not in tuple(_MEASURES):
        raise InvalidInputError(f"measure must be 'reached' or 'recall'; got {measure!r}.")
    title, scheme = _MEASURES[measure]
    frame = trials.group_by(_CELL, maintain_order=True).agg(percent=pl.mean(measure) * 100)
    base = chart_of(frame).encode(
        x=alt.X("defence:N", sort=None, title="Defence", axis=alt.Axis(labelAngle=0)),
        y=alt.Y("attack:N", sort=None, title=None),
        tooltip=[*(f"{name}:N" for name in _CELL), "percent:Q"],
    )
    scale = alt.Scale(scheme=scheme, domain=[0, 100])
    fills = base.mark_rect().encode(color=alt.Color("percent:Q", scale=scale, legend=None))
    ink = alt.when(alt.datum.percent > 65).then(alt.value("white")).otherwise(alt.value("black"))
    values = base.mark_text().encode(text=alt.Text("percent:Q", format=".0f"), color=ink)
    panel = (fills + values).properties(width=alt.Step(52), height=alt.Step(26))
    methods = alt.Column("method:N", title=None, header=alt.Header(labelFontSize=13))
    return Plot(frame, panel.facet(column=methods).properties(title=title))
