"""Node-link JSON, as d3, networkx and the JSON Graph Format have it."""

from typing import Any

from workbench.formats.batch import Batch
from workbench.formats.file import File
from workbench.formats.graphs.attributes import text_of
from workbench.formats.graphs.builder import GraphBuilder, take_names

_ENDS = (("source", "target"), ("from", "to"))


def links_of(graph: dict[str, Any]) -> list[Any] | None:
    """`None` if this is no node-link graph."""
    links = graph.get("links", graph.get("edges"))
    if not isinstance(links, list) or not isinstance(graph.get("nodes"), list | dict):
        return None
    return links if not links or any(map(_ends_of, links)) else None


def read_node_link(file: File, graph: dict[str, Any]) -> Batch:
    builder = GraphBuilder(file)
    given = graph["nodes"]
    if isinstance(given, dict):
        given = [(v if isinstance(v, dict) else {"label": v}) | {"id": k} for k, v in given.items()]
    nodes = [dict(node) if isinstance(node, dict) else {"id": node} for node in given]
    has_ids = any("id" in node for node in nodes)
    names = None if has_ids else take_names(nodes, builder)
    keys = names or [_key(node.pop("id", number)) for number, node in enumerate(nodes)]
    for key, node in zip(keys, nodes, strict=True):
        builder.node(key, node)
    links = links_of(graph) or []
    ends = [link[end] for link in links for end in _ends_of(link)]
    # Older d3 gives each end as a position in the list of nodes.
    by_position = all(type(end) is int and 0 <= end < len(keys) for end in ends) and (
        not has_ids or not all(_key(end) in builder for end in ends)
    )
    for number, link in enumerate(links, 1):
        if not _ends_of(link):
            builder.tally.add("Links left out for want of a source or a target", number)
            continue
        attributes = dict(link)
        pair = [attributes.pop(end) for end in _ends_of(link)]
        a, b = (keys[end] if by_position else _key(end) for end in pair)
        for key in (a, b):
            if key not in builder:
                builder.node(key, {})
        if "weight" not in attributes and isinstance(attributes.get("value"), int | float):
            attributes["weight"] = attributes.pop("value")
        builder.edge(a, b, attributes, directed=graph.get("directed") is True)
    return builder.batch()


def _ends_of(link: object) -> tuple[str, ...]:
    if not isinstance(link, dict):
        return ()
    return next((ends for ends in _ENDS if all(link.get(end) is not None for end in ends)), ())


def _key(end: object) -> str:
    """A running d3 layout puts the node in place of its id, and JSON has a tuple as a list."""
    if isinstance(end, dict):
        end = end.get("id", end.get("name", end.get("index")))
    return text_of(tuple(end) if isinstance(end, list) else end)
