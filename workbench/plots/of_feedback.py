"""Charts of whether learning helps, and of what long use adds up to."""

import altair as alt
import polars as pl

from workbench.errors import InvalidInputError
from workbench.evaluation.learning_report import BEFORE, LONG_USE, LearningReport
from workbench.evaluation.metrics import heading
from workbench.plots.plot import BLUE, INK, VERMILION, Plot, chart_of

_MEASURES = {
    "learned_links": "Learned links",
    "counted_pairs": "Counted pairs",
    "learned_groups": "Groups",
    "largest_degree": "Largest learned degree",
    "file_mb": "File, MB",
    "ms_per_turn": "CPU ms per turn",
}


def learning_gains(report: LearningReport) -> Plot:
    """Each stage against before, with the 95% interval of the paired difference, by group.

    >>> learning_gains(LearningReport.load("musique"))
    Plot of group, stage, questions, won, lost, score, gain, gain_low, gain_high, p, before
    """
    if not isinstance(report, LearningReport):
        raise InvalidInputError(
            f"Give what compare_learning() returns; got {type(report).__name__}."
        )
    table = report.table.with_columns(before=pl.first("score").over("group"))
    better = pl.when(pl.col("gain_low") > 0).then(pl.lit("better"))
    sign = better.when(pl.col("gain_high") < 0).then(pl.lit("worse")).otherwise(pl.lit("unclear"))
    frame = table.filter(pl.col("stage") != BEFORE, ~pl.col("group").str.ends_with("gold"))
    panel = pl.format("{} ({}), from {}", "group", "questions", pl.col("before").round(1))
    shown = frame.with_columns(verdict=sign, panel=panel)
    scale = alt.Scale(domain=["better", "unclear", "worse"], range=[BLUE, INK, VERMILION])
    base = chart_of(shown).encode(
        y=alt.Y("stage:N", sort=_in_order(shown["stage"]), title=None),
        color=alt.Color("verdict:N", scale=scale, title=None),
        tooltip=["stage:N", "score:Q", "gain:Q", "won:Q", "lost:Q", "p:Q"],
    )
    x = alt.X("gain_low:Q", title=f"{heading(report.metric)}, points gained")
    spans = base.mark_rule(strokeWidth=2).encode(x=x, x2="gain_high:Q")
    points = base.mark_point(filled=True, size=60, opacity=1).encode(x="gain:Q")
    panels = alt.Column("panel:N", sort=_in_order(shown["panel"]), title=None)
    chart = (spans + points).properties(width=190).facet(column=panels)
    return Plot(frame, chart.properties(title=str(report.record["benchmark"]).partition(":")[0]))


def long_use() -> Plot:
    """What one memory held after each thousand of 10,000 simulated turns, as stored.

    >>> long_use().frame["turns"].max()
    10000
    """
    frame = pl.read_parquet(LONG_USE)
    line = chart_of(frame).mark_line(color=BLUE, point={"color": BLUE})
    panels = [
        line.encode(
            x=alt.X("turns:Q", title="Turns"),
            y=alt.Y(f"{column}:Q", title=None),
            tooltip=["turns:Q", f"{column}:Q"],
        ).properties(title=title, width=200, height=110)
        for column, title in _MEASURES.items()
    ]
    return Plot(frame, alt.concat(*panels, columns=3))


def _in_order(names: pl.Series) -> list[str]:
    return names.unique(maintain_order=True).to_list()
