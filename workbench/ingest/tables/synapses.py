"""Edge lists and triples as synapses."""

from dataclasses import dataclass, replace
from typing import Any

from workbench.errors import InvalidInputError
from workbench.graph.edges import synapse_from
from workbench.graph.records import CONTRADICTION, Name, Node, Synapse
from workbench.ingest.batch import Batch
from workbench.ingest.records import Entry, batch_from, entry_from
from workbench.ingest.tables.casting import Casting
from workbench.ingest.tables.edge_roles import DIRECTIONS
from workbench.ingest.tables.roles import EDGE_ROLES, UNDIRECTED_ENDS
from workbench.ingest.tables.rows import Keys, written
from workbench.ingest.tables.table import plain_name, words_of
from workbench.ingest.tables.values import is_name


@dataclass(slots=True)
class _Edge:
    row: int
    source: str
    target: str
    kind: str | None
    directed: bool
    weight: float
    metadata: dict[str, Any]


def read_edges(casting: Casting) -> Batch:
    table = casting.table
    edges = _edges(casting)
    facts = _facts(casting, edges)
    batch = batch_from(facts, casting.values.options.chunker, table.document)
    ends = dict.fromkeys(end for edge in edges for end in (edge.source, edge.target) if end)
    batch.nodes += map(Node.bare, ends)
    whole = [edge for edge in edges if edge.source and edge.target]
    halves = [edge.row for edge in edges if not (edge.source and edge.target)]
    table.note("Made no synapse where an end is missing", halves)
    loops = [edge.row for edge in whole if edge.source == edge.target]
    table.note("Made no synapse from a node to itself", loops)
    merged = _merged(casting, [edge for edge in whole if edge.source != edge.target])
    _scale(casting, merged, largest_given=max((edge.weight for edge in whole), default=0))
    batch.synapses += (_synapse(table.places[edge.row], edge) for edge in merged)
    return batch


def _edges(casting: Casting) -> list[_Edge]:
    table, values = casting.table, casting.values
    sources, targets, kinds, _, directions = (
        table.columns.get(casting.first(role) or "", {}) for role in EDGE_ROLES
    )
    weight = casting.first("weight")
    weights = values.amounts(weight) if weight else {}
    others = [c for c, role in casting.roles.items() if role not in (*EDGE_ROLES, "ignore")]
    is_directed = plain_name(casting.first("from")) not in UNDIRECTED_ENDS
    keys, edges, opposed = Keys(table), [], []
    for row, cells in enumerate(table.rows({column: values.typed(column) for column in others})):
        source, target, kind = (written(c.get(row, "")).strip() for c in (sources, targets, kinds))
        if not (source or target or cells):
            continue
        directed = DIRECTIONS.get(written(directions.get(row, "")).lower(), is_directed)
        amount, metadata = weights.get(row, 1), keys.metadata(cells)
        if amount < 0:
            opposed.append(row)
            metadata |= {"weight": amount, **({"relation": kind} if kind else {})}
            kind = CONTRADICTION
        edges.append(_Edge(row, source, target, kind or None, directed, abs(amount), metadata))
    table.note("Read a negative weight as a contradiction, which carries no energy", opposed)
    if weight:
        table.note("Took a missing weight as 1", [e.row for e in edges if e.row not in weights])
    return edges


def _merged(casting: Casting, edges: list[_Edge]) -> list[_Edge]:
    firsts: dict[object, _Edge] = {}
    repeats, differing = [], []
    for edge in edges:
        ends = (edge.source, edge.target)
        key = (edge.kind or "association", *(ends if edge.directed else sorted(ends)))
        if first := firsts.get(key):
            repeats.append(edge.row)
            if any(first.metadata.get(name, v) != v for name, v in edge.metadata.items()):
                differing.append(edge.row)
            weight = first.weight + edge.weight
            firsts[key] = replace(first, weight=weight, metadata=edge.metadata | first.metadata)
        else:
            firsts[key] = edge
    casting.table.note("Joined a repeated edge to the first, and added their weights", repeats)
    lost = "Left out a repeated edge's other cells; columns= can make its ends entities instead"
    casting.table.note(lost, differing)
    return list(firsts.values())


def _scale(casting: Casting, edges: list[_Edge], largest_given: float) -> None:
    """Counts are scaled. Shares keep their values, and add up to 1 at most."""
    largest = max((edge.weight for edge in edges), default=0)
    is_scaled = largest_given > 1 and largest > 1
    if is_scaled:
        casting.table.notes.append(
            f"Divided the weights by the largest, {largest:g}. Metadata holds them as given."
        )
    for edge in edges:
        if is_scaled:
            edge.metadata.setdefault("weight", edge.weight)
        edge.weight = edge.weight / largest if is_scaled else min(edge.weight, 1)


def _synapse(place: str, edge: _Edge) -> Synapse:
    try:
        return synapse_from(
            edge.source,
            edge.target,
            weight=edge.weight,
            kind=edge.kind,
            directed=edge.directed,
            metadata=edge.metadata or None,
            origin="document",
        )
    except InvalidInputError as error:
        raise InvalidInputError(f"{place}: {error}") from None


def _facts(casting: Casting, edges: list[_Edge]) -> list[Entry]:
    """A triple is also a sentence, so that a question can recall it. So is an edge's own text."""
    table, relation = casting.table, casting.first("relation")
    names = {plain_name(casting.first("from")), plain_name(relation)}
    is_triple = bool(relation and names & {"subject", "head", "predicate"})
    texts = [table.columns[column] for column in casting.having("text")]
    entries = []
    for edge in edges if is_triple or texts else ():
        text = "\n\n".join(written(cells[edge.row]) for cells in texts if edge.row in cells)
        if not text and is_triple:
            verb = " ".join(words_of(written(table.columns[relation or ""].get(edge.row, ""))))
            text = " ".join(filter(None, (edge.source, verb, edge.target))).rstrip(".") + "."
        if text:
            entry = entry_from(table.places[edge.row], {"text": text, "metadata": edge.metadata})
            cells = tuple(
                Name(end, "", "cell") for end in (edge.source, edge.target) if is_name(end)
            )
            entries.append(entry._replace(node=replace(entry.node, names=cells)))
    return entries
