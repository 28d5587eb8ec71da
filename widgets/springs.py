"""Springs under a time slider. The page gets every frame at once, so it plays while a cell runs."""

from typing import Any

import traitlets

from workbench import checks
from workbench.hiding import hides
from workbench.learning.springs import SpringHistory, Springs
from workbench.widgets import bundle
from workbench.widgets.base import Widget
from workbench.widgets.lifetime import close_on_rerun
from workbench.widgets.spring_frames import MOST_NODES, film_of
from workbench.widgets.spring_svg import svg_of_frame


@hides("film")
class SpringView(Widget):
    """Snapshots of springs under a time slider, which `frame` or `day` moves.

    It opens on the first frame with the most links.

    >>> import workbench as wb
    >>> view = wb.show(wb.simulation.weeks(days=2, idle_days=0, turns_per_day=2))
    >>> view.day = 2
    >>> view.frame
    1
    >>> "<svg" in view.svg()
    True
    """

    _esm = bundle.script("springs.js")
    _css = bundle.style("page.css", "view.css", "springs.css")

    film: Any = traitlets.Dict().tag(sync=True)
    frame: Any = traitlets.Any(0).tag(sync=True)
    playing = traitlets.Bool(False).tag(sync=True)
    max_nodes: Any = traitlets.Any(MOST_NODES)

    def __init__(self, history: SpringHistory) -> None:
        self.history = history
        super().__init__(film=film_of(history, MOST_NODES), frame=history.table["links"].arg_max())
        close_on_rerun(self)

    @property
    def day(self) -> float:
        """Of the frame shown. Setting it shows the nearest frame."""
        return self.history.days[int(self.frame)]

    @day.setter
    def day(self, day: float) -> None:
        wanted, days = checks.number("day", day, high=1e9), self.history.days
        self.frame = min(range(len(days)), key=lambda number: abs(days[number] - wanted))

    @property
    def snapshot(self) -> Springs:
        """The springs that are shown."""
        return self.history.snapshots[int(self.frame)]

    @traitlets.validate("frame")
    def _checked_frame(self, proposal: Any) -> int:
        return checks.whole_number("frame", proposal.value, 0, len(self.history.days) - 1)

    @traitlets.validate("max_nodes")
    def _checked_max_nodes(self, proposal: Any) -> int:
        return checks.whole_number("max_nodes", proposal.value, 1)

    @traitlets.observe("max_nodes")
    def _refilm(self, _: object) -> None:
        self.film = film_of(self.history, self.max_nodes)

    def svg(self) -> str:
        """The frame that is shown, as a picture."""
        return svg_of_frame(self.film, self.frame)

    def still(self) -> dict[str, str]:
        return {"image/svg+xml": self.svg()}

    def __repr__(self) -> str:
        return f"View of {self.history!r}"
