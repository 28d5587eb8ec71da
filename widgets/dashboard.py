"""The view with its telemetry."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import altair as alt
import ipywidgets
import polars as pl

from workbench import checks, plots
from workbench.errors import UnknownIdError
from workbench.plots.measures import frame_of, measure
from workbench.plots.of_run import PICK, run_chart
from workbench.plots.plot import INK, checked_trace, themed
from workbench.recall.trace import Trace
from workbench.widgets.lifetime import close_on_rerun
from workbench.widgets.scene import subject_of
from workbench.widgets.view import View


class _OfflineChart(alt.JupyterChart):
    """A subclass, so that carrying Vega along does not change the user's own charts."""


_OfflineChart.enable_offline()


class Dashboard(ipywidgets.VBox):  # type: ignore[misc]
    """A view, the charts of its trace, and those of `traces`: the queries given or asked in it."""

    def __init__(self, view: View, queries: Iterable[str | Trace]) -> None:
        self.view = view
        self.traces: list[Trace] = []
        self._rows: list[dict[str, Any]] = []
        self._charted: object = None
        for query in [queries] if isinstance(queries, str | Trace) else queries:
            self._note(
                view.memory.recall(query, settings=view.settings)
                if isinstance(query, str)
                else checked_trace(query)
            )
        if view.trace is None and self.traces:
            view.trace = self.traces[0]
        self.charts = _OfflineChart(
            self._chart(), embed_options={"actions": False, "renderer": "svg"}
        )
        self.charts.layout = ipywidgets.Layout(overflow="auto", margin="10px 0 0")
        super().__init__([view, self.charts])
        self._listen()
        view.observe(self._update, "settled")
        close_on_rerun(self)

    @property
    def frame(self) -> pl.DataFrame:
        """The telemetry of `traces`, a row each."""
        return frame_of(self._rows)

    def pick(self, number: int) -> None:
        """Show the trace of a query, counted from 1 as in the charts."""
        self.view.trace = self.traces[
            checks.whole_number("number", number, 1, len(self.traces)) - 1
        ]

    def close(self) -> None:
        if self.comm is not None:
            self.view.unobserve(self._update, "settled")
            for widget in (self.charts.layout, self.charts, self.layout):
                widget.close()
        super().close()

    def __repr__(self) -> str:
        return f"Dashboard of {len(self.traces)} queries, with the {self.view!r}"

    def _repr_mimebundle_(self, **options: Any) -> Any:
        return {
            **super()._repr_mimebundle_(**options),
            **self.view.static_display(),
            "text/plain": repr(self),
        }

    def _note(self, trace: Trace) -> int:
        """Add a trace to the run, in place of an earlier one of its question."""
        subjects = [subject_of(known) for known in self.traces] + [subject_of(trace)]
        place = subjects.index(subject_of(trace))
        if self.traces[place : place + 1] != [trace]:
            self.traces[place : place + 1], self._rows[place : place + 1] = (
                [trace],
                [measure(trace)],
            )
        return place + 1

    def _catch_up(self) -> None:
        """After a write, earlier traces may hold text that has been forgotten."""
        earlier, self.traces, self._rows = self.traces, [], []
        for trace in earlier:
            with suppress(UnknownIdError):
                self._note(trace if trace.revision == trace.memory.revision else trace.rerun())

    def _chart(self) -> Any:
        trace = self._charted = self.view.trace
        if any(known.revision != known.memory.revision for known in self.traces):
            self._catch_up()
        parts, current = [], None
        if trace:
            current = self._note(trace)
            beside = alt.hconcat(plots.energy_by_hop(trace).chart, plots.funnel(trace).chart)
            parts += [beside, plots.sensitivity(trace).chart]
        if self.traces:
            parts.append(run_chart(self.frame, current))
        if not parts:
            empty = alt.Chart(alt.InlineData(values=[{}])).mark_text(color=INK, align="left", x=0)
            parts.append(empty.encode(text=alt.value("Ask a question to see its telemetry.")))
        return themed(alt.vconcat(*parts, spacing=24).resolve_scale(color="independent"))

    def _update(self, _: object) -> None:
        if self.view.trace is not self._charted:
            self.charts.chart = self._chart()
            self._listen()

    def _listen(self) -> None:
        if self.charts.selections.has_trait(PICK):
            self.charts.selections.observe(self._open_picked, PICK)

    def _open_picked(self, change: Any) -> None:
        for picked in change.new.value[:1]:
            self.pick(picked["number"])
