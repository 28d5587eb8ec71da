"""The whole graph as GraphML that igraph, networkx and Gephi can read.

They refuse or skip <hyperedge> and a mix of directed and undirected edges. So a hyperedge is a
marked node joined to its members, and direction is an attribute.
"""

import json
import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from workbench.exporting.snapshot import Snapshot
from workbench.graph import ids
from workbench.graph.records import Record
from workbench.ingest.graphs.builder import HYPEREDGE_MARK
from workbench.ingest.graphs.graphml import OWN_GRAPH

_TEXTS = "name label kind title text source speaker thread at memory_type names origin metadata"
_KEYS = {
    "node": {
        **dict.fromkeys(_TEXTS.split(), "string"),
        **dict.fromkeys(("importance", "weight", "salience"), "double"),
        HYPEREDGE_MARK: "boolean",
    },
    "edge": {
        **dict.fromkeys(("kind", "source_id", "origin", "metadata"), "string"),
        **dict.fromkeys(("weight", "learned_weight"), "double"),
        "directed": "boolean",
    },
}
# What XML cannot hold in any form, and an underscore that would read as the start of an escape.
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|_(?=x[0-9A-F]{4})")
_REFERENCES = {ord(character): f"&#{ord(character)};" for character in '&<>"\t\n\r'}


def graphml_lines(graph: Snapshot) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    for tag, keys in _KEYS.items():
        for name, kind in keys.items():
            key = _key(tag, name)
            yield f'<key id="{key}" for="{tag}" attr.name="{name}" attr.type="{kind}"/>\n'
    yield f'<graph id="{OWN_GRAPH}" edgedefault="undirected">\n'
    for node in graph.nodes:
        yield _element("node", _fields("node", node) | {"name": node.id}, id=node.id)
    taken = {node.id for node in graph.nodes}
    hubs = {
        ids.generated("group", edge.id) if edge.id in taken else edge.id: edge
        for edge in graph.hyperedges
    }
    for hub, edge in hubs.items():
        yield _element("node", _fields("node", edge) | {"name": hub, HYPEREDGE_MARK: True}, id=hub)
    for synapse in graph.synapses:
        values = _fields("edge", synapse) | {"source_id": synapse.source}
        yield _element("edge", values, id=synapse.id, source=synapse.source, target=synapse.target)
    for hub, edge in hubs.items():
        values = {"kind": "member", "weight": edge.weight}
        for member in edge.members:
            edge_id = ids.generated("member", hub, member)
            yield _element("edge", values, id=edge_id, source=hub, target=member)
    yield "</graph>\n</graphml>\n"


def _key(tag: str, name: str) -> str:
    """Gephi knows a node's label and an edge's weight by these two ids."""
    return name if (tag, name) in (("node", "label"), ("edge", "weight")) else f"{tag[0]}_{name}"


def _fields(tag: str, record: Record) -> dict[str, Any]:
    return {name: getattr(record, name, None) for name in _KEYS[tag]}


def _element(tag: str, values: dict[str, Any], **attributes: str) -> str:
    opening = "".join(f' {name}="{_escaped(value)}"' for name, value in attributes.items())
    data = "".join(
        f'<data key="{_key(tag, name)}">{_escaped(value)}</data>'
        for name, value in values.items()
        if value not in (None, "", (), {})
    )
    return f"<{tag}{opening}>{data}</{tag}>\n"


def _escaped(value: object) -> str:
    if isinstance(value, datetime):
        return value.isoformat()
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return _UNWRITABLE.sub(lambda match: f"_x{ord(match[0]):04X}_", text).translate(_REFERENCES)
