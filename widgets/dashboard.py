"""The view with its telemetry. Importing this takes seconds, since it loads Altair."""

from collections.abc import Callable, Iterable
from typing import Any

import altair as alt
import polars as pl

from workbench import checks, plots
from workbench.plots.of_trace import frame_of, measure, run_chart
from workbench.plots.plot import INK, PICK, checked_trace, themed
from workbench.recall.trace import Trace
from workbench.widgets.view.scene import subject_of
from workbench.widgets.view.state import without_forgotten
from workbench.widgets.view.view import Panel, View


class ClickableChart(alt.JupyterChart):
    """A chart that carries Vega along, and reports clicks on its selection named `pick`."""

    def __init__(self, chart: Any, on_pick: Callable[[dict[str, Any]], None]) -> None:
        super().__init__(themed(chart), embed_options={"actions": False, "renderer": "svg"})
        self.layout.overflow, self.layout.margin = "auto", "10px 0"
        self._on_pick = on_pick
        self._listen()

    def show(self, chart: Any) -> None:
        self.chart = themed(chart)
        self._listen()

    def _listen(self) -> None:
        if self.selections.has_trait(PICK):
            self.selections.observe(self._picked, PICK)

    def _picked(self, change: Any) -> None:
        for picked in change.new.value[:1]:
            self._on_pick(picked)


# On the subclass, so that the user's own charts do not change.
ClickableChart.enable_offline()


class Dashboard(Panel):
    """A view, the charts of its trace, and those of `traces`: the queries given or asked in it.

    >>> import workbench as wb
    >>> board = wb.dashboard(wb.demo(embedder=None), ["Who leads Project Heron?", "Who is Teo?"])
    >>> board.frame["query"].to_list()
    ['Who leads Project Heron?', 'Who is Teo?']
    >>> board.pick(2)
    >>> board.view.query
    'Who is Teo?'
    """

    def __init__(self, view: View, queries: Iterable[str | Trace] | None) -> None:
        self.view = view
        is_many = isinstance(queries, Iterable) and not isinstance(queries, str)
        given: Any = queries if is_many else [] if queries is None else [queries]
        self.traces = [
            view.memory.recall(q, settings=view.settings, as_of=view.as_of)
            if isinstance(q, str)
            else checked_trace(q)
            for q in given
        ]
        self._rows: dict[Trace, dict[str, Any]] = {}
        self._charted: tuple[Trace | None, int] = (None, -1)
        if view.trace is None and self.traces:
            view.trace = self.traces[0]
        self._charts = ClickableChart(self._chart(), lambda picked: self.pick(picked["number"]))
        super().__init__(view, [view, self._charts])

    @property
    def frame(self) -> pl.DataFrame:
        """The telemetry of `traces`, a row each."""
        self._rows = {trace: self._rows.get(trace) or measure(trace) for trace in self.traces}
        return frame_of(map(self._rows.__getitem__, self.traces)) if self.traces else pl.DataFrame()

    def pick(self, number: int) -> None:
        """Show the trace of a query, counted from 1 as in the charts."""
        self.view.trace = self.traces[
            checks.whole_number("number", number, 1, len(self.traces)) - 1
        ]

    def __repr__(self) -> str:
        return f"Dashboard of {len(self.traces)} queries, with the {self.view!r}"

    def _note(self, trace: Trace) -> int:
        """A re-run takes the place of the trace that it came from; a new question is added."""
        if trace not in self.traces:
            same = [t for t in self.traces if subject_of(t) == subject_of(trace)]
            earlier = self._charted[0] if self._charted[0] in same else next(iter(same), None)
            place = self.traces.index(earlier) if earlier else len(self.traces)
            self.traces[place : place + 1] = [trace]
        return self.traces.index(trace) + 1

    def _chart(self) -> Any:
        trace, parts, current = self.view.trace, [], None
        self.traces = list(filter(None, map(without_forgotten, self.traces)))
        if trace:
            current = self._note(trace)
            beside = alt.hconcat(plots.energy_by_hop(trace).chart, plots.funnel(trace).chart)
            parts += [beside, plots.sensitivity(trace).chart]
        self._charted = trace, self.view.memory.revision
        if not (frame := self.frame).is_empty():
            parts.append(run_chart(frame, current))
        if not parts:
            empty = alt.Chart(alt.InlineData(values=[{}])).mark_text(color=INK, align="left", x=0)
            parts.append(empty.encode(text=alt.value("Ask a question to see its telemetry.")))
        return alt.vconcat(*parts, spacing=24).resolve_scale(color="independent")

    def _follow_view(self, _: object) -> None:
        if self._charted != (self.view.trace, self.view.memory.revision):
            self._charts.show(self._chart())
