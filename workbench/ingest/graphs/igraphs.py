"""An `igraph.Graph` as nodes and synapses."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from workbench.errors import InvalidInputError
from workbench.graph import ids
from workbench.graph.edges import synapse_from
from workbench.graph.records import Synapse
from workbench.ingest.batch import Batch
from workbench.ingest.records import is_missing, node_from

if TYPE_CHECKING:
    import igraph


def read_igraph(graph: "igraph.Graph") -> Batch:
    """A vertex's `name` (or its number) is its id. Parallel edges of one kind add up, to 1."""
    batch = Batch()
    node_ids = []
    for vertex in graph.vs:
        record = _attributes(vertex)
        name = record.pop("name", None)
        record["id"] = vertex.index if name is None else name
        label = record.pop("label", None)
        if not record.get("text"):
            record |= {"text": "", "title": record.get("title") or label or record["id"]}
        node, vector = node_from(record, "document")
        node_ids.append(node.id)
        # Another memory's extracted entities are extracted again from their passages.
        if ids.entity_key(node.id) is None:
            batch.add(node, vector)
    synapses: dict[str, Synapse] = {}
    for edge in graph.es:
        ends = [node_ids[edge.source], node_ids[edge.target]]
        if ends[0] == ends[1] or any(ids.entity_key(end) is not None for end in ends):
            continue
        synapse = _synapse(edge, ends, directed=graph.is_directed())
        if twin := synapses.get(synapse.id):
            synapse = replace(twin, weight=min(1.0, twin.weight + synapse.weight))
        synapses[synapse.id] = synapse
    batch.synapses += synapses.values()
    return batch


def _attributes(item: "igraph.Vertex | igraph.Edge") -> dict[str, Any]:
    """Graph files give a missing number as NaN."""
    return {key: value for key, value in item.attributes().items() if not is_missing(value)}


def _synapse(edge: "igraph.Edge", ends: list[str], *, directed: bool) -> Synapse:
    extras = _attributes(edge)
    if extras.pop("source_id", None) == ends[1]:
        ends = ends[::-1]
    try:
        return synapse_from(
            *ends,
            weight=extras.pop("weight", None),
            kind=extras.pop("kind", None),
            directed=bool(extras.pop("directed", directed)),
            metadata=extras,
            origin="document",
        )
    except InvalidInputError as error:
        raise InvalidInputError(f"Edge {ends[0]!r} to {ends[1]!r}: {error}") from None
