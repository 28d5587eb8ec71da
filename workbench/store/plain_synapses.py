"""Reading the synapses that only conduct, as columns. Millions of them take little room so."""

import sqlite3
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.graph.records import CONTRADICTION, SUPERSEDES

ID_PREFIX = "wb:synapse:"
IS_PLAIN = f"""(r.origin != 'learned' AND r.learned_weight = 0
    AND r.kind NOT IN ('{CONTRADICTION}', '{SUPERSEDES}')
    AND r.id GLOB '{ID_PREFIX}*' AND length(r.id) = {len(ID_PREFIX) + 16}
    AND substr(r.id, {len(ID_PREFIX) + 1}) NOT GLOB '*[^0-9a-f]*')"""

_SELECT = f"""
    SELECT r.key, r.source, r.target, r.weight, r.directed, substr(r.id, {len(ID_PREFIX) + 1}),
        json_array(r.kind, r.origin, r.file, r.metadata)
    FROM synapses AS r WHERE {IS_PLAIN} AND """
_ROWS_AT_ONCE = 50_000
_COLUMNS = np.dtype(
    [
        ("key", np.int64),
        ("source", np.int64),
        ("target", np.int64),
        ("weight", np.float64),
        ("directed", np.bool_),
        ("digest", np.uint64),
        ("shape", np.int32),
    ]
)


class PlainSynapses(NamedTuple):
    """Ends are nodes' keys. A row's `digest` ends its id, and its `shape` is one of `shapes`:
    kind, origin, file and metadata, as JSON.
    """

    rows: NDArray[np.void]
    shapes: list[bytes]


NO_SYNAPSES = PlainSynapses(np.zeros(0, _COLUMNS), [])


def read_plain(db: sqlite3.Connection, condition: str, *values: object) -> PlainSynapses:
    cursor = db.execute(_SELECT + condition, values)
    numbers: dict[str, int] = {}
    parts = [NO_SYNAPSES.rows]
    try:
        while rows := cursor.fetchmany(_ROWS_AT_ONCE):
            *numeric, digests, shapes = zip(*rows, strict=True)
            part = np.empty(len(rows), _COLUMNS)
            for name, column in zip(_COLUMNS.names or (), numeric, strict=False):
                part[name] = column
            part["digest"] = np.frombuffer(bytes.fromhex("".join(digests)), ">u8")
            part["shape"] = [numbers.setdefault(shape, len(numbers)) for shape in shapes]
            parts.append(part)
    finally:
        # A cursor left open would block erasure.
        cursor.close()
    return PlainSynapses(np.concatenate(parts), [shape.encode() for shape in numbers])
