"""The functions that open a view. The widgets load when one is called."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from workbench.answer.chat import Chat
from workbench.memory import Memory
from workbench.recall.trace import Trace

if TYPE_CHECKING:
    from workbench.widgets import View
    from workbench.widgets.chat import ChatPanel
    from workbench.widgets.converter import Converter
    from workbench.widgets.converter_job import Source
    from workbench.widgets.dashboard import Dashboard


def show(x: object, *, view: "View | None" = None) -> Any:
    """The live view of a trace, a memory or an `igraph.Graph`.

    A report shows its questions over a view. A sweep shows a heat map that sets the sliders of a
    new view, or of `view`. A `SpringHistory`, or a list of `memory.springs`, gets a time slider.
    An agent or a task gets its panel.
    """
    from workbench import widgets

    return widgets.show(x, view)


def chat(x: Memory | Chat, llm: Any = None, **options: Any) -> "ChatPanel":
    """A panel for a `Chat`, or for a memory with the arguments of `memory.chat`."""
    from workbench.widgets.chat import panel_for

    return panel_for(x, llm, options)


def converter(memory: Memory | None = None, source: "Source" = None) -> "Converter":
    """A panel to choose or upload files, preview them and ingest them. No memory: one in RAM."""
    from workbench.widgets.converter import Converter

    return Converter(Memory() if memory is None else memory, source)


def dashboard(x: object, queries: Iterable[str | Trace] | None = None) -> "Dashboard":
    """A view (or anything that `show` takes) with charts of its trace and of a run of queries."""
    from workbench import widgets
    from workbench.widgets.dashboard import Dashboard

    return Dashboard(widgets.show(x), queries)


def export(x: object, path: str | os.PathLike[str]) -> None:
    """Write a view (or anything that `show` takes) to one .html or .svg file that works offline."""
    from workbench import widgets

    widgets.export(x, path)
