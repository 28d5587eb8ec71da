"""The reader for each kind of graph."""

from collections.abc import Callable
from typing import Any

from workbench.ingest.batch import Batch
from workbench.ingest.file import File
from workbench.ingest.graphs.igraphs import read_igraph
from workbench.loaded import is_instance


def read_graph_object(source: object) -> Batch | None:
    """`None` if it is no graph."""
    graph: Any = source
    return read_igraph(graph) if is_instance(source, "igraph", "Graph") else None


def read_graph_json(file: File, value: Any) -> Batch | None:
    """`None` if this JSON is no graph."""
    return None


def read_graph_lines(file: File, rows: list[tuple[str, Any]]) -> Batch | None:
    """`None` if these JSON lines are no dump."""
    return None


READERS: dict[str, Callable[[File], Batch]] = {}
