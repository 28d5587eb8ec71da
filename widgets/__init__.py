"""Live views for Jupyter, and their export to files."""

import math
import os
from numbers import Real
from typing import Any

import igraph

from workbench.errors import InvalidInputError, StoreError
from workbench.evaluation.report import Report
from workbench.evaluation.sweeping import Sweep
from workbench.memory import Memory
from workbench.recall.trace import Trace
from workbench.widgets import sharing
from workbench.widgets.freshness import without_forgotten
from workbench.widgets.scene import Opened, SceneMaker
from workbench.widgets.view import View

__all__ = ["View", "export", "show"]


def show(x: object, view: View | None = None) -> Any:
    if isinstance(x, Report | Sweep):
        from workbench.widgets.explorers import ReportExplorer, SweepExplorer

        return ReportExplorer(x) if isinstance(x, Report) else SweepExplorer(x, view)
    return x if isinstance(x, View) else View(_subject(x))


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
    subject = _subject(x)
    memory, trace = (subject.memory, subject) if isinstance(subject, Trace) else (subject, None)
    sharing.write(SceneMaker(memory).make(without_forgotten(trace), Opened()), path)


def _subject(x: object) -> Trace | Memory:
    if isinstance(x, Trace | Memory):
        return x
    if isinstance(x, igraph.Graph):
        memory = Memory(embedder=None)
        memory.ingest(_fit_to_ingest(x))
        return memory
    raise InvalidInputError(f"Give a trace, a memory or an igraph.Graph; got {type(x).__name__}.")


def _fit_to_ingest(graph: igraph.Graph) -> igraph.Graph:
    """A copy with unique names, weights from 0 to 1, and only the attributes that are drawn."""
    copy = igraph.Graph(graph.vcount(), graph.get_edgelist(), directed=graph.is_directed())
    for name in {"name", "label", "title", "text", "kind"} & set(graph.vs.attributes()):
        copy.vs[name] = [None if value is None else str(value) for value in graph.vs[name]]
    if "name" in copy.vs.attributes():
        names = copy.vs["name"]
        if len({name for name in names if name and name.strip()}) < len(names):
            copy.vs["label"] = copy.vs["label"] if "label" in copy.vs.attributes() else names
            del copy.vs["name"]
    for name in {"directed", "source_id"} & set(graph.es.attributes()):
        copy.es[name] = graph.es[name]
    if "weight" in graph.es.attributes():
        weights = [
            abs(float(w)) if isinstance(w, Real) and math.isfinite(w) else None
            for w in graph.es["weight"]
        ]
        largest = max([1.0, *filter(None, weights)])
        copy.es["weight"] = [None if weight is None else weight / largest for weight in weights]
    return copy
