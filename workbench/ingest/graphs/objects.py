"""Graphs of igraph and of networkx. Neither library is imported."""

from dataclasses import asdict
from typing import Any

from workbench.graph.records import Hyperedge
from workbench.ingest.batch import Batch
from workbench.ingest.graphs.builder import GraphBuilder
from workbench.ingest.graphs.values import text_of
from workbench.ingest.records import is_missing


def read_igraph(graph: Any) -> Batch:
    builder = GraphBuilder()
    vertices = [vertex.attributes() for vertex in graph.vs]
    names = take_names(vertices, builder) or [str(number) for number in range(len(vertices))]
    groups = graph["hyperedges"] if "hyperedges" in graph.attributes() else None
    is_of_a_memory = isinstance(groups, list) and all(isinstance(g, Hyperedge) for g in groups)
    for name, attributes in zip(names, vertices, strict=True):
        if is_of_a_memory:
            attributes.pop("label", None)
        builder.node(name, attributes)
    for edge in graph.es:
        ends = names[edge.source], names[edge.target]
        builder.edge(*ends, edge.attributes(), directed=graph.is_directed())
    for group in groups if groups and is_of_a_memory else ():
        left_out = dict.fromkeys(("members", "file", "created", "updated"))
        builder.group(group.members, asdict(group) | left_out)
    return builder.batch()


def read_networkx(graph: Any) -> Batch:
    builder = GraphBuilder()
    for key, attributes in graph.nodes(data=True):
        builder.node(key, attributes)
    for a, b, attributes in graph.edges(data=True):
        builder.edge(a, b, attributes, directed=graph.is_directed())
    return builder.batch()


def take_names(vertices: list[dict[str, Any]], builder: GraphBuilder) -> list[str] | None:
    """Remove and return the names of numbered vertices, if each has one of its own."""
    names = ["" if is_missing(v.get("name")) else text_of(v["name"]) for v in vertices]
    different = set(filter(str.strip, names))
    if len(different) == len(names):
        for vertex in vertices:
            del vertex["name"]
        return names
    if different:
        builder.tally.remark(
            "Names repeat or are missing, so they are titles, and ids are numbers."
        )
    return None
