"""From a report or a sweep to the live view."""

from typing import Any

import ipywidgets

from workbench import checks
from workbench.evaluation.metrics import heading, parse
from workbench.evaluation.report import Report, case_of, method_named
from workbench.evaluation.sweep import Sweep, most_affected_case
from workbench.widgets.view.view import Panel, View, show_case


class ReportExplorer(Panel):
    """A report's questions, losses first, over the trace of the chosen one with its gold marked.

    >>> import workbench as wb
    >>> explorer = wb.show(wb.compare("demo", methods=["bm25", "sce"], embedder=None))
    >>> explorer.question = "q01"
    >>> explorer.view.query
    'Who signed off the budget of the project that Mara leads?'
    """

    def __init__(self, report: Report) -> None:
        self.report = report
        rows = report.differences().rows(named=True)
        # Ties go last, and those that both methods failed lead them.
        rows.sort(
            key=lambda row: (row["gain"] == 0, row["gain"] > 0, -abs(row["gain"]), row["score"])
        )
        view = View(report.trace(rows[0]["question"]))
        self._picker = ipywidgets.Select(
            options=[(self._line(row), row["question"]) for row in rows],
            rows=6,
            layout={"width": "100%", "margin": "0 0 8px"},
        )
        caption = (
            f"Pick a question. Each has the {heading(report.metric)} of "
            f"{method_named(report, None)} against {report.reference}, and losses come first."
        )
        super().__init__(view, [ipywidgets.Label(caption), self._picker, view])
        self._picker.observe(self._open, "value")
        self._open()

    @property
    def question(self) -> str:
        """The id of the question on show."""
        return str(self._picker.value)

    @question.setter
    def question(self, question: str) -> None:
        self._picker.value = case_of(self.report, question).question.id

    def __repr__(self) -> str:
        return f"Question {self.question}, in the {self.view!r}"

    def _open(self, _: object = None) -> None:
        show_case(self.view, case_of(self.report, self.question), self.report.trace(self.question))

    @staticmethod
    def _line(row: dict[str, Any]) -> str:
        outcome = "Won" if row["gain"] > 0 else "Lost" if row["gain"] < 0 else "Tied"
        return f"{outcome}, {row['score']:.0f} against {row['against']:.0f} · {row['text']}"


class SweepExplorer(Panel):
    """A sweep's heat map. Clicking a cell gives the view that cell's settings.

    >>> import workbench as wb
    >>> explorer = wb.show(wb.sweep("demo", depth=[0, 1], embedder=None))
    >>> explorer.pick(0)
    >>> explorer.view.depth
    0
    """

    def __init__(self, sweep: Sweep, view: View | None) -> None:
        # Here, so that a report's explorer need not wait for Altair.
        from workbench.plots import heat_map
        from workbench.widgets.dashboard import ClickableChart

        self.sweep = sweep
        if view is None:
            case = most_affected_case(sweep)
            trace = case.memory.recall(
                case.question.text, parse(sweep.metric)[1], settings=sweep.base
            )
            view = View(trace)
            show_case(view, case, trace)
        chart = heat_map(sweep).chart
        super().__init__(
            view, [ClickableChart(chart, lambda picked: self.pick(picked["cell"])), view]
        )

    def pick(self, cell: int) -> None:
        """Give the view the swept settings of this row of `sweep.table`."""
        chosen = self.sweep.cells[checks.whole_number("cell", cell, 0, len(self.sweep.cells) - 1)]
        swept = {axis: getattr(chosen, axis) for axis in self.sweep.axes}
        self.view.settings = self.view.settings.replace(**swept)

    def __repr__(self) -> str:
        return f"{self.sweep!r}\n{self.view!r}"
