"""The reader for each kind of graph."""

from collections.abc import Callable
from typing import Any

from workbench.checks import is_instance
from workbench.errors import InvalidInputError
from workbench.ingest.batch import Batch
from workbench.ingest.file import File
from workbench.ingest.graphs.database import tables_of
from workbench.ingest.graphs.dump import is_dump, read_dump
from workbench.ingest.graphs.engram import read_engram
from workbench.ingest.graphs.graphml import read_graphml
from workbench.ingest.graphs.node_link import links_of, read_node_link
from workbench.ingest.graphs.objects import read_igraph, read_networkx
from workbench.ingest.graphs.sce import is_sce_graph, read_sce, read_sce_database


def is_graph_object(source: object) -> bool:
    return is_instance(source, "igraph", "Graph") or is_instance(source, "networkx", "Graph")


def read_graph_object(source: object) -> Batch | None:
    """`None` if it is no graph."""
    if is_instance(source, "igraph", "Graph"):
        return read_igraph(source)
    return read_networkx(source) if is_graph_object(source) else None


def read_graph_json(file: File, value: Any) -> Batch | None:
    """`None` if this JSON is no graph."""
    if not isinstance(value, dict):
        return None
    is_wrapped = "nodes" not in value and isinstance(value.get("graph"), dict)
    graph = value["graph"] if is_wrapped else value
    if "synapses" not in graph and links_of(graph) is not None:
        return read_node_link(file, graph)
    if is_sce_graph(graph):
        return read_sce(file, [value if is_wrapped else {"graph": graph}])
    return None


def read_graph_lines(file: File, rows: list[tuple[str, Any]]) -> Batch | None:
    """`None` if these JSON lines are no dump."""
    return read_dump(file, rows) if is_dump(rows) else None


def _read_database(file: File) -> Batch:
    with tables_of(file.path) as tables:
        if tables.has("memories", "id", "content", "memory_type", "layer"):
            return read_engram(file, tables)
        if tables.has("datasets", "id") and tables.has("dataset_graphs", "graph_json"):
            return read_sce_database(file, tables)
        raise InvalidInputError(
            f"{file.path} is a SQLite database of neither Engram nor SCE (its tables: "
            f"{', '.join(tables.names) or 'none':.200}). Read a table into a data frame, with "
            "polars.read_database for one, and ingest that."
        )


READERS: dict[str, Callable[[File], Batch]] = {
    ".graphml": read_graphml,
    **dict.fromkeys((".db", ".sqlite", ".sqlite3"), _read_database),
}
