"""Records as polars frames and as an igraph graph."""

import json
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeVar

import polars as pl

from workbench.graph.records import Hyperedge, Node, Record, Synapse

if TYPE_CHECKING:
    import igraph

T = TypeVar("T")

_BATCH = 5000
_to_json = json.JSONEncoder(ensure_ascii=False).encode

_TIME = pl.Datetime("us", "UTC")
_COMMON = {"origin": pl.String, "metadata": pl.String}
_NODE = {
    **dict.fromkeys(("id", "kind", "title", "text", "source", "speaker", "thread"), pl.String),
    "at": _TIME,
    "memory_type": pl.String,
    "importance": pl.Float64,
    **_COMMON,
    "valid_until": _TIME,
}
_SYNAPSE = {
    **dict.fromkeys(("id", "source", "target", "kind"), pl.String),
    **dict.fromkeys(("weight", "learned_weight"), pl.Float64),
    "directed": pl.Boolean,
    **_COMMON,
    **dict.fromkeys(("at", "valid_until"), _TIME),
}
_HYPEREDGE = {
    **dict.fromkeys(("id", "kind", "label"), pl.String),
    "members": pl.List(pl.String),
    **dict.fromkeys(("weight", "salience"), pl.Float64),
    **_COMMON,
}


def node_frame(nodes: Iterable[Node]) -> pl.DataFrame:
    return _frame(nodes, _NODE)


def synapse_frame(synapses: Iterable[Synapse]) -> pl.DataFrame:
    return _frame(synapses, _SYNAPSE)


def hyperedge_frame(hyperedges: Iterable[Hyperedge]) -> pl.DataFrame:
    return _frame(hyperedges, _HYPEREDGE)


def batches(items: Iterable[T]) -> Iterator[list[T]]:
    """At least one, which may be empty. A batch is worth a call of a library, and fits in RAM."""
    rest = iter(items)
    yield list(islice(rest, _BATCH))
    while batch := list(islice(rest, _BATCH)):
        yield batch


def to_igraph(
    nodes: Sequence[Node], synapses: Sequence[Synapse], hyperedges: Sequence[Hyperedge]
) -> "igraph.Graph":
    """An undirected graph whose vertex `name` is the id. Hyperedges are a graph attribute.

    An undirected graph may swap an edge's ends, so `source_id` keeps a directed synapse's source.
    """
    import igraph

    place = {node.id: i for i, node in enumerate(nodes)}
    return igraph.Graph(
        n=len(nodes),
        edges=[(place[synapse.source], place[synapse.target]) for synapse in synapses],
        graph_attrs={"hyperedges": list(hyperedges)},
        vertex_attrs={"name": list(place), **_columns(nodes, "label", "kind", "title", "text")},
        edge_attrs={
            **_columns(synapses, "kind", "weight", "directed"),
            "source_id": [synapse.source for synapse in synapses],
        },
    )


def _columns(records: Sequence[Record], *names: str) -> dict[str, list[Any]]:
    return {name: [getattr(record, name) for record in records] for name in names}


def _frame(records: Iterable[Record], schema: dict[str, Any]) -> pl.DataFrame:
    return pl.concat((_part(batch, schema) for batch in batches(records)), rechunk=True)


def _part(records: Sequence[Record], schema: dict[str, Any]) -> pl.DataFrame:
    columns = _columns(records, *schema)
    columns["metadata"] = [_to_json(m) if m else "{}" for m in columns["metadata"]]
    for name in (name for name, kind in schema.items() if kind is _TIME):
        columns[name] = [time and time.astimezone(UTC) for time in columns[name]]
    return pl.DataFrame(columns, schema=schema)
