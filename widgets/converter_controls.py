"""The converter's buttons, questions and progress bar."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import Any

import ipywidgets

from workbench.ingest.report import Progress
from workbench.widgets import bundle
from workbench.widgets.base import Widget
from workbench.widgets.converter_html import paragraph
from workbench.widgets.lifetime import close_whole

_STEPS = 100

Guard = Callable[[], AbstractContextManager[None]]


class SingleClicks(Widget):
    """Unseen. While a click in its converter waits for the kernel, a repeat is not sent."""

    _esm = bundle.script("converter.js")

    def __init__(self) -> None:
        super().__init__(layout={"display": "none"})
        self.on_msg(lambda _, message, __: self.send(message))


def button(description: str, action: Callable[[], object], guard: Guard, **looks: Any) -> Any:
    def clicked(_: object) -> None:
        with guard():
            action()

    made = ipywidgets.Button(description=description, **looks)
    made.on_click(clicked)
    return made


def reveal(widget: Any, is_shown: bool) -> None:
    widget.layout.display = None if is_shown else "none"


class Confirmation(ipywidgets.HBox):  # type: ignore[misc]
    """A question that destroys something if its first answer is given. It always has Cancel.

    Each question has buttons of its own, so a late click cannot answer the next one.
    """

    def __init__(self, guard: Guard) -> None:
        super().__init__(layout={"display": "none"})
        self._guard = guard
        self.add_class("sce-c-row").add_class("sce-c-question")

    def ask(self, question: str, answers: Mapping[str, Callable[[], object]]) -> None:
        """An answer named Cancel may say what cancelling does."""
        actions = {**answers, "Cancel": answers.get("Cancel", self.withdraw)}
        buttons = [self._answer(label, action) for label, action in actions.items()]
        buttons[0].button_style = "danger"
        text = ipywidgets.HTML(paragraph(question, "plain")).add_class("sce-c-grow")
        self._show([text, *buttons])

    def withdraw(self) -> None:
        self._show([])

    def _answer(self, label: str, action: Callable[[], object]) -> Any:
        def answer() -> None:
            if made in self.children:
                self.withdraw()
                action()

        made = button(label, answer, self._guard)
        return made

    def _show(self, children: list[Any]) -> None:
        old: tuple[Any, ...] = getattr(self, "children", ())
        self.children = children
        reveal(self, bool(children))
        for child in old:
            close_whole(child)


@dataclass(frozen=True)
class BarProgress(Progress):
    """Moves an `IntProgress`. A job inside another has the bar until the outer one advances."""

    bar: Any = None

    @contextmanager
    def __call__(self, job: str, total: int, unit: str) -> Iterator[Callable[[int], object]]:
        done, shown = 0, -1

        def advance(count: int) -> None:
            nonlocal done, shown
            done += count
            if total and (step := _STEPS * done // total) != shown:
                self.bar.value = shown = step
                self.bar.description = f"{job}: {done:,} of {total:,} {unit}s"

        advance(0)
        yield advance
