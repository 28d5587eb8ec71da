"""What was learned from a node, and has to go when the node does."""

from collections.abc import Collection
from dataclasses import replace
from typing import TYPE_CHECKING

from workbench.graph.edges import synapse_id
from workbench.graph.learned import CAUSAL, EVIDENCE, bond_id
from workbench.store.rows import (
    ATTENTION,
    BONDS,
    HYPEREDGES,
    NODES,
    RETENTIONS,
    SYNAPSES,
    TURNS,
    R,
    Table,
)

if TYPE_CHECKING:
    from workbench.store.reader import Reader
    from workbench.store.writer import Writer

_AT_NODE = (
    "r.key IN (SELECT key FROM {0} WHERE source = ? UNION SELECT key FROM {0} WHERE target = ?)"
)


def with_quoting(reader: "Reader", node_ids: Collection[str]) -> dict[str, int]:
    """The keys, by id, of these nodes and of what was made of them, at any remove."""
    keys = {node_id: reader.node_key(node_id) for node_id in node_ids}
    unvisited = list(keys.values())
    while unvisited:
        made = made_of(reader, unvisited.pop())
        unvisited += [key for node_id, key in made.items() if node_id not in keys]
        keys |= made
    return keys


def made_of(reader: "Reader", key: int) -> dict[str, int]:
    """By consolidation, a model or an agent."""
    query = """
        SELECT n.id, n.key FROM synapses AS s CROSS JOIN nodes AS n ON n.key = s.source
        WHERE s.target = ? AND s.kind = ? AND s.origin = 'learned'
            AND n.origin IN ('learned', 'model')
    """
    return dict(reader.db.execute(query, (key, EVIDENCE)).fetchall())


def at_node(reader: "Reader", table: Table[R], key: int) -> list[R]:
    """The synapses or the bonds that end at a node."""
    return list(reader.select(table, _AT_NODE.format(table.name), key, key).values())


def unlearn(writer: "Writer", keys: dict[str, int]) -> None:
    if not keys:
        return
    for node_id, key in keys.items():
        _retract_cause(writer, key)
        for bond in at_node(writer, BONDS, key):
            writer.delete(BONDS, bond.id)
        is_member = (
            "r.origin = 'learned' AND r.key IN (SELECT hyperedge FROM members WHERE node = ?)"
        )
        for edge in writer.select(HYPEREDGES, is_member, key).values():
            writer.delete(HYPEREDGES, edge.id)
        if writer.find(RETENTIONS, node_id):
            writer.delete(RETENTIONS, node_id)

    def others(node_ids: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(node_id for node_id in node_ids if node_id not in keys)

    for turn in writer.select(TURNS).values():
        if others(turn.used) != turn.used:
            writer.put(TURNS, replace(turn, used=others(turn.used), events=others(turn.events)))
    for attention in writer.select(ATTENTION).values():
        heat = tuple(warm for warm in attention.heat if warm[0] not in keys)
        writer.put(ATTENTION, replace(attention, held=others(attention.held), heat=heat))


def _retract_cause(writer: "Writer", key: int) -> None:
    """A causal memory takes its link and its counts along, or it would be made again."""
    condition = "r.key = ? AND r.origin = 'learned' AND r.memory_type = ?"
    for node in writer.select(NODES, condition, key, CAUSAL).values():
        cause, effect = (str(node.metadata.get(end)) for end in ("cause_id", "effect_id"))
        link = writer.find(SYNAPSES, synapse_id(CAUSAL, cause, effect, directed=True))
        if link and link[1].origin == "learned":
            writer.delete(SYNAPSES, link[1].id)
        if bond := writer.find(BONDS, bond_id(cause, effect)):
            writer.put(BONDS, replace(bond[1], forward=0, backward=0, ordered=None))
