"""Edge lists and triples as synapses."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from workbench import checks
from workbench.errors import InvalidInputError
from workbench.formats.batch import Batch, span_of
from workbench.formats.records import Entry, entry_from
from workbench.formats.tables.cells import is_name, is_prose
from workbench.formats.tables.column_roles import DIRECTIONS, Casting, is_own, rows_are_passages
from workbench.formats.tables.passages import (
    Keys,
    as_typed,
    batch_of_rows,
    ends_of,
    labelled,
    starts_of,
    with_part,
    written,
)
from workbench.formats.tables.table import (
    EDGE_ROLES,
    TIME_ROLES,
    UNDIRECTED_ENDS,
    plain_name,
    words_of,
)
from workbench.graph.records import CONTRADICTION, Name, Synapse, bare_node, synapse_from


@dataclass(slots=True)
class _Edge:
    row: int
    source: str
    target: str
    kind: str | None
    directed: bool
    weight: float
    metadata: dict[str, Any]
    at: datetime | None
    valid_until: datetime | None


def read_edges(casting: Casting) -> Batch:
    table = casting.table
    edges = _edges(casting)
    has_passages = _is_of_triples(casting) or casting.first("text") or rows_are_passages(casting)
    batch = batch_of_rows(casting, _passages(casting, edges) if has_passages else ())
    # What a passage says must go when it is forgotten, so the synapse gets no copy.
    for edge in edges if has_passages else ():
        edge.metadata = _without_writing(casting, edge.metadata)
    ends = dict.fromkeys(end for edge in edges for end in (edge.source, edge.target) if end)
    batch.nodes += map(bare_node, ends)
    whole = [edge for edge in edges if edge.source and edge.target]
    halves = [edge.row for edge in edges if not (edge.source and edge.target)]
    table.note("Made no synapse where an end is missing", halves)
    loops = [edge.row for edge in whole if edge.source == edge.target]
    table.note("Made no synapse from a node to itself", loops)
    merged, differing = _merged(casting, [edge for edge in whole if edge.source != edge.target])
    if not has_passages:
        lost = "Left out a repeated edge's other cells; columns= can make its ends entities instead"
        table.note(lost, differing)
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
    used = (*EDGE_ROLES, "ignore", *(TIME_ROLES if is_own(table) else ()))
    others = [c for c, role in casting.roles.items() if role not in used]
    times = starts_of(casting)[0], ends_of(casting)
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
        at, end = (checks.moment(table.places[row], t[row]) if row in t else None for t in times)
        if at and end and end < at:
            column = casting.first("valid_until") or ""
            raise values.error(column, row, "is before the row's start. Correct one of them.")
        edges.append(
            _Edge(row, source, target, kind or None, directed, abs(amount), metadata, at, end)
        )
    table.note("Read a negative weight as a contradiction, which carries no energy", opposed)
    if weight:
        table.note("Took a missing weight as 1", [e.row for e in edges if e.row not in weights])
    return edges


def _merged(casting: Casting, edges: list[_Edge]) -> tuple[list[_Edge], list[int]]:
    """One edge of each kind between two ends, and the rows whose other cells it lacks."""
    firsts: dict[object, _Edge] = {}
    repeats, differing, widened = [], [], []
    for edge in edges:
        ends = (edge.source, edge.target)
        key = (edge.kind or "association", *(ends if edge.directed else sorted(ends)))
        if first := firsts.get(key):
            repeats.append(edge.row)
            if any(first.metadata.get(name, v) != v for name, v in edge.metadata.items()):
                differing.append(edge.row)
            if (first.at, first.valid_until) != (edge.at, edge.valid_until):
                widened.append(edge.row)
            weight, metadata = first.weight + edge.weight, edge.metadata | first.metadata
            firsts[key] = replace(first, weight=weight, metadata=metadata, **span_of([first, edge]))
        else:
            firsts[key] = edge
    casting.table.note("Joined a repeated edge to the first, and added their weights", repeats)
    casting.table.note("Let a repeated edge hold from its first start to its last end", widened)
    return list(firsts.values()), differing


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
            at=edge.at,
            valid_until=edge.valid_until,
            origin="document",
        )
    except InvalidInputError as error:
        raise InvalidInputError(f"{place}: {error}") from None


def _is_of_triples(casting: Casting) -> bool:
    relation = casting.first("relation")
    names = {plain_name(casting.first("from")), plain_name(relation)}
    return bool(relation and names & {"subject", "head", "predicate"})


def _without_writing(casting: Casting, metadata: dict[str, Any]) -> dict[str, Any]:
    texts = set(map(casting.table.key, casting.having("text")))
    return {
        key: value
        for key, value in metadata.items()
        if key not in texts and not (isinstance(value, str) and is_prose(value))
    }


def _passages(casting: Casting, edges: list[_Edge]) -> Iterator[Entry]:
    """Each row as its own text or as a triple's sentence, and then its other cells."""
    table, is_triple = casting.table, _is_of_triples(casting)
    texts, relation = casting.having("text"), casting.first("relation") or ""
    in_sentence = (casting.first("from"), relation, casting.first("to"))
    used = [column for column in table.columns if casting.roles[column] != "ignore"]
    typed = {c: casting.values.typed(c) for c in used if c not in (*in_sentence, *texts)}
    rows = table.rows({column: table.columns[column] | typed.get(column, {}) for column in used})
    for edge in edges:
        row = rows[edge.row]
        text = "\n\n".join(written(row.pop(column)) for column in texts if column in row)
        cells = {
            c: table.as_shown(c, edge.row) or as_typed(table.columns[c][edge.row], value)
            for c, value in row.items()
        }
        if not text and is_triple:
            verb = " ".join(words_of(written(cells.get(relation, ""))))
            text = " ".join(filter(None, (edge.source, verb, edge.target))).rstrip(".") + "."
            cells = {c: value for c, value in cells.items() if c not in in_sentence}
        place, written_out = table.places[edge.row], labelled(cells)
        record = {"text": text or " ".join(written_out), "metadata": edge.metadata}
        entry = entry_from(place, record)
        names = tuple(Name(end, "", "cell") for end in (edge.source, edge.target) if is_name(end))
        node = replace(entry.node, text=text, names=names, at=edge.at, valid_until=edge.valid_until)
        yield entry._replace(node=node, cells=with_part(table, written_out))
