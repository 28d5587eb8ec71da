"""Which widget shows an object, and which picture is exported for it."""

import os
from contextlib import closing
from typing import Any

from workbench.agent.agent import Agent, Task
from workbench.errors import InvalidInputError, StoreError
from workbench.evaluation.report import Report
from workbench.evaluation.sweep import Sweep
from workbench.files import path_of, write_text
from workbench.formats.readers import is_graph_object
from workbench.learning.springs import SpringHistory, Springs
from workbench.memory import Memory
from workbench.recall.trace import Trace
from workbench.widgets.freshness import without_forgotten
from workbench.widgets.springs.view import SpringView
from workbench.widgets.view.export import write
from workbench.widgets.view.scene import Opened, SceneMaker
from workbench.widgets.view.view import View


def show(x: object, view: View | None = None) -> Any:
    if isinstance(x, Agent | Task):
        from workbench.widgets.agent.panel import AgentPanel

        return AgentPanel(x)
    if isinstance(x, Report | Sweep):
        from workbench.widgets.explorers import ReportExplorer, SweepExplorer

        return ReportExplorer(x) if isinstance(x, Report) else SweepExplorer(x, view)
    if history := _history(x):
        return SpringView(history)
    return x if isinstance(x, View | SpringView) else View(_subject(x))


def display_of(subject: Trace | Memory, **options: Any) -> Any:
    """What a notebook shows for an object: its view, or only text once its memory is closed."""
    try:
        data, metadata = View(subject)._repr_mimebundle_(**options)
    except StoreError:
        data, metadata = {}, {}
    return {**data, "text/plain": repr(subject)}, metadata


def export(x: object, path: str | os.PathLike[str]) -> None:
    if isinstance(x, View):
        x.export(path)
        return
    if isinstance(x, SpringView):
        write_text(path_of(path, ".svg"), x.svg())
        return
    if history := _history(x):
        with closing(SpringView(history)) as view:
            export(view, path)
        return
    subject = _subject(x)
    memory, trace = (subject.memory, subject) if isinstance(subject, Trace) else (subject, None)
    write(SceneMaker(memory).make(without_forgotten(trace), Opened()), path)


def _history(x: object) -> SpringHistory | None:
    snapshots = [x] if isinstance(x, Springs) else x
    if isinstance(snapshots, list | tuple) and any(isinstance(s, Springs) for s in snapshots):
        return SpringHistory(snapshots)
    return x if isinstance(x, SpringHistory) else None


def _subject(x: object) -> Trace | Memory:
    if isinstance(x, Trace | Memory):
        return x
    if is_graph_object(x):
        memory = Memory(embedder=None)
        memory.ingest(x)
        return memory
    raise InvalidInputError(
        f"Give a trace, a memory or an igraph or networkx graph, or a list of memory.springs; "
        f"got {type(x).__name__}."
    )
