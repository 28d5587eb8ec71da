"""A chart as a widget. Importing it takes seconds, so only the panels with charts do."""

from collections.abc import Callable
from typing import Any

import altair as alt

from workbench.plots.plot import PICK, themed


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
