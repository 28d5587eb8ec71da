"""The functions that open a view. The widgets load when one is called."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from workbench.answer.chat import Chat
from workbench.memory import Memory
from workbench.recall.trace import Trace

if TYPE_CHECKING:
    from workbench.widgets import View
    from workbench.widgets.chat.panel import ChatPanel
    from workbench.widgets.converter.options import Source
    from workbench.widgets.converter.panel import Converter
    from workbench.widgets.dashboard import Dashboard


def show(x: object, *, view: "View | None" = None) -> Any:
    """The live view of a trace, a memory or an `igraph.Graph`.

    A report shows its questions over a view. A sweep shows a heat map that sets the sliders of a
    new view, or of `view`. A `SpringHistory`, or a list of `memory.springs`, gets a time slider.
    An agent or a task gets its panel.

    >>> import workbench as wb
    >>> view = show(wb.demo(embedder=None))
    >>> view.query = "Who leads Project Heron?"
    >>> "mara-lindqvist" in view.trace.ids
    True
    """
    from workbench.widgets import showing

    return showing.show(x, view)


def chat(x: Memory | Chat, llm: Any = None, **options: Any) -> "ChatPanel":
    """A panel for a `Chat`, or for a memory with the arguments of `memory.chat`.

    >>> chat(Memory(embedder=None), conversation="diary").chat.conversation
    'diary'
    """
    from workbench.widgets.chat.panel import panel_for

    return panel_for(x, llm, options)


def converter(memory: Memory | None = None, source: "Source" = None) -> "Converter":
    """A panel to choose or upload files, preview them and ingest them. No memory: one in RAM.

    >>> converter(Memory(embedder=None))
    Converter into Memory(in RAM, 0 passages, embedder=None)
    """
    from workbench.widgets.converter.panel import Converter

    return Converter(Memory() if memory is None else memory, source)


def dashboard(x: object, queries: Iterable[str | Trace] | None = None) -> "Dashboard":
    """A view (or anything that `show` takes) with charts of its trace and of a run of queries.

    >>> import workbench as wb
    >>> dashboard(wb.demo(embedder=None), ["Who is Teo?"]).view.query
    'Who is Teo?'
    """
    from workbench.widgets import showing
    from workbench.widgets.dashboard import Dashboard

    return Dashboard(showing.show(x), queries)


def export(x: object, path: str | os.PathLike[str]) -> None:
    """Write a view (or anything that `show` takes) to one .html or .svg file that works offline.

    >>> import pathlib, tempfile
    >>> import workbench as wb
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     picture = pathlib.Path(folder, "recall.svg")
    ...     export(wb.demo(embedder=None).recall("Who is Teo?"), picture)
    ...     print(picture.read_text("utf-8")[:4])
    <svg
    """
    from workbench.widgets import showing

    showing.export(x, path)
