"""Charts of a graph's health."""

from typing import Any

import altair as alt
import polars as pl

from workbench.errors import InvalidInputError
from workbench.health import Health
from workbench.plots.plot import BLUE, INK, ORANGE, Plot, chart_of

_MOST_BARS = 10
_Bar = tuple[str, int, bool]


def health(measured: Health) -> Plot:
    """Top entities, hubs, isolated passages, repeated titles and the effect of spreading.

    >>> import workbench as wb
    >>> health(wb.demo(embedder=None).health("Who is Teo?"))
    Plot of chart, label, count, flagged
    """
    if not isinstance(measured, Health):
        raise InvalidInputError(
            f"Give what memory.health() returns; got {type(measured).__name__}."
        )
    panels = _panels(measured)
    rows = [(title, *bar) for (title, _), bars in panels.items() for bar in bars]
    schema = {"chart": pl.String, "label": pl.String, "count": pl.Int64, "flagged": pl.Boolean}
    frame = pl.DataFrame(rows, schema=pl.Schema(schema), orient="row")
    charts = {key: _bars(frame.filter(chart=key[0]), *key) for key, bars in panels.items() if bars}
    names = [chart for (title, _), chart in charts.items() if title in ("Top entities", "Hubs")]
    others = [chart for chart in charts.values() if not any(chart is other for other in names)]
    columns = [alt.vconcat(*column, spacing=18) for column in (names, others) if column]
    return Plot(frame, alt.hconcat(*columns, spacing=30))


def _panels(measured: Health) -> dict[tuple[str, str], list[_Bar]]:
    """For each title and unit, its bars. A flagged bar is one to look into."""
    hub_ids, alone = set(measured.hubs["id"]), len(measured.isolated)
    entities = measured.entities.head(_MOST_BARS).select("id", "name", "passages").rows()
    hubs = measured.hubs.head(_MOST_BARS).select("name", "passages").rows()
    titles = measured.repeated_titles.head(_MOST_BARS // 2).select("title", "documents").rows()
    effects = measured.spreading["effect"].to_list()
    return {
        ("Top entities", "Passages"): [(name, n, i in hub_ids) for i, name, n in entities],
        ("Hubs", "Passages"): [(name, count, True) for name, count in hubs],
        ("Isolated passages", "Passages"): [
            ("joined", measured.passages - alone, False),
            ("isolated", alone, True),
        ],
        ("The top five, after spreading", "Probe queries" if measured.is_probed else "Questions"): [
            (effect, effects.count(effect), False) for effect in ("changed", "reordered", "same")
        ],
        ("Repeated titles", "Documents or records"): [(title, n, True) for title, n in titles],
    }


def _bars(frame: pl.DataFrame, title: str, unit: str) -> Any:
    # The number keeps two bars of one label apart, and the axis leaves it out.
    numbered = frame.with_columns(bar=pl.format("{} {}", pl.int_range(pl.len()), "label"))
    axis = alt.Axis(labelExpr="slice(datum.label, 2)", labelLimit=130, minExtent=90)
    ticks = min(4, max(1, *frame["count"]))  # more would fall between whole numbers
    base = chart_of(numbered.drop("chart")).encode(
        x=alt.X("count:Q", title=unit, axis=alt.Axis(tickCount=ticks, format=",d")),
        y=alt.Y("bar:N", title=None, axis=axis),
        tooltip=["label:N", "count:Q"],
    )
    colour = alt.when("datum.flagged").then(alt.value(ORANGE)).otherwise(alt.value(BLUE))
    counts = base.mark_text(dx=4, align="left", color=INK).encode(
        text=alt.Text("count:Q", format=",d")
    )
    chart = base.mark_bar().encode(color=colour) + counts
    return chart.properties(title=title, width=210, height=alt.Step(18))
