"""What the widgets that hold a view have in common."""

from collections.abc import Callable
from typing import Any

import altair as alt
import ipywidgets

from workbench.plots.plot import PICK, themed
from workbench.widgets.lifetime import close_on_rerun
from workbench.widgets.view import View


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


def close_whole(widget: Any) -> None:
    """Closing a widget leaves its children, its layout and its style open."""
    for child in getattr(widget, "children", ()):
        close_whole(child)
    for part in (widget.layout, getattr(widget, "style", widget), widget):
        part.close()


class Panel(ipywidgets.VBox):  # type: ignore[misc]
    """A view with other widgets above or below it. Closing it closes those, and not the view."""

    def __init__(self, view: View, children: list[Any]) -> None:
        self.view = view
        super().__init__(children)
        close_on_rerun(self)

    def close(self) -> None:
        if self.comm is not None:
            for child in self.children:
                if child is not self.view:
                    close_whole(child)
            self.layout.close()
        super().close()

    def _repr_mimebundle_(self, **options: Any) -> Any:
        live = super()._repr_mimebundle_(**options)
        return {**live, **self.view.static_display(), "text/plain": repr(self)}
