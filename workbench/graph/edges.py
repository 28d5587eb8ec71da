"""Checked synapses and hyperedges from what a user passes in."""

from workbench import checks
from workbench.errors import InvalidInputError
from workbench.graph import ids
from workbench.graph.records import Hyperedge, Origin, Synapse


def synapse_from(
    a: object,
    b: object,
    *,
    weight: object = None,
    kind: object = None,
    directed: object = False,
    metadata: object = None,
    origin: Origin = "user",
) -> Synapse:
    source, target = checks.label("An id", a), checks.label("An id", b)
    if source == target:
        raise InvalidInputError(f"A synapse needs two different nodes; got {source!r} twice.")
    name = "association" if kind is None else checks.label("kind", kind)
    is_directed = checks.flag("directed", directed)
    return Synapse(
        id=synapse_id(name, source, target, is_directed),
        source=source,
        target=target,
        kind=name,
        weight=1.0 if weight is None else checks.number("weight", weight),
        directed=is_directed,
        metadata=checks.json_object("metadata", metadata),
        origin=origin,
    )


def synapse_id(kind: str, source: str, target: str, directed: bool) -> str:
    return ids.generated(
        "synapse", kind, *((source, target) if directed else sorted((source, target)))
    )


def hyperedge_from(
    node_ids: object, *, label: object, weight: object, salience: object, metadata: object
) -> Hyperedge:
    members = tuple(sorted(checks.labels("An id", node_ids)))
    if len(members) < 2:
        raise InvalidInputError(f"A group needs a list of two or more ids; got {node_ids!r}.")
    name = "" if label is None else checks.text("label", label)
    return Hyperedge(
        id=ids.generated("group", name, members),
        members=members,
        label=name,
        weight=1.0 if weight is None else checks.number("weight", weight),
        salience=0.5 if salience is None else checks.number("salience", salience),
        metadata=checks.json_object("metadata", metadata),
    )
