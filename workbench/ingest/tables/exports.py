"""A memory's own tables of nodes and synapses, when they are read again."""

from workbench.errors import InvalidInputError
from workbench.graph import ids
from workbench.ingest.tables.casting import Casting
from workbench.ingest.tables.table import Table

_NODES = {"id", "kind", "text", "memory_type", "importance", "metadata"}
_SYNAPSES = {"source", "target", "kind", "weight", "learned_weight", "directed"}
_HYPEREDGES = {"id", "kind", "label", "members", "weight", "salience"}


def is_own(table: Table) -> bool:
    return table.columns.keys() >= _NODES or table.columns.keys() >= _SYNAPSES


def drop_derived(table: Table) -> None:
    """Leave out what the passages give again: entities, their links, and the order of turns."""
    columns = table.columns
    if columns.keys() >= _HYPEREDGES:
        raise InvalidInputError(
            f"{table.name} lists a memory's hyperedges, which are not read from a table. To copy "
            "a whole memory, export it to a .jsonl file and ingest that."
        )
    ends = ("id",) if "text" in columns else ("source", "target")
    cells = (cell for name in ends for cell in columns.get(name, {}).items())
    derived = {row for row, v in cells if isinstance(v, str) and ids.entity_key(v) is not None}
    if columns.keys() >= _SYNAPSES:
        derived |= {row for row, kind in columns["kind"].items() if kind == "next_turn"}
    if not is_own(table) and not (derived and table.columns.keys() >= {"kind"}):
        return
    table.has_fields = "text" in columns
    table.note("Left out extracted entities and links, which passages give again", sorted(derived))
    table.columns = {
        name: {row: value for row, value in cells.items() if row not in derived}
        for name, cells in columns.items()
    }


def cast_own_columns(casting: Casting) -> None:
    if not is_own(casting.table):
        return
    is_of_nodes = "text" in casting.table.columns
    for column in casting.free(["origin"] if is_of_nodes else ["origin", "id"]):
        casting.give(column, "ignore", "set anew on reading")
    for column in casting.free(["learnedweight"]):
        if not any(casting.values.typed(column).values()):
            casting.give(column, "ignore", "all zero")
