"""Reading what changed after a revision."""

import sqlite3
from collections.abc import Mapping
from contextlib import closing

import numpy as np

from workbench.graph.records import CONTRADICTION, SUPERSEDES
from workbench.store import tables
from workbench.store.changes import ID_PREFIX, NO_SYNAPSES, Changes, PlainSynapses, packed
from workbench.store.sqlite.migrations import select_from
from workbench.store.tables import R, Table

_LOGGED = "SELECT record_key FROM changes WHERE workspace = ? AND revision > ? AND record_table = ?"
_IS_PLAIN = f"""(r.origin != 'learned' AND r.learned_weight = 0
    AND r.kind NOT IN ('{CONTRADICTION}', '{SUPERSEDES}')
    AND r.id GLOB '{ID_PREFIX}*' AND length(r.id) = {len(ID_PREFIX) + 16}
    AND substr(r.id, {len(ID_PREFIX) + 1}) NOT GLOB '*[^0-9a-f]*')"""

_SELECT_PLAIN = f"""
    SELECT r.key, r.source, r.target, r.weight, r.directed, substr(r.id, {len(ID_PREFIX) + 1}),
        json_array(r.kind, r.origin, r.file, r.metadata)
    FROM synapses AS r WHERE {_IS_PLAIN} AND """
_ROWS_AT_ONCE = 50_000


class ChangeLog:
    def __init__(self, db: sqlite3.Connection, workspace: int, since: int | None) -> None:
        self._db, self._workspace, self.since = db, workspace, since
        self._keys: dict[str, list[int]] = {}
        query = "SELECT record_table, record_key FROM changes WHERE workspace = ? AND revision > ?"
        if since is not None:
            for name, key in self._db.execute(query, (self._workspace, since)).fetchall():
                self._keys.setdefault(name, []).append(key)

    def changes(self, revision: int, stamp: int | None, erasures: int) -> Changes:
        return Changes(
            revision=revision,
            stamp=stamp,
            erasures=erasures,
            is_complete=self.since is None,
            nodes=self.nodes(),
            vectors=self.vectors(),
            plain_synapses=self.plain_synapses(),
            synapses=self.records(tables.SYNAPSES, f"NOT {_IS_PLAIN}"),
            hyperedges=self.records(tables.HYPEREDGES),
            entity_rules=self.records(tables.ENTITY_RULES),
            retentions=self.records(tables.RETENTIONS),
            bonds=self.records(tables.BONDS),
            attention=self.records(tables.ATTENTION),
            preferences=self.records(tables.PREFERENCES),
            screenings=self.records(tables.SCREENINGS),
        )

    def nodes(self) -> Mapping[int, bytes | None]:
        if not (scope := self._scope(tables.NODES)):
            return {}
        query = f"{select_from(tables.NODES)} WHERE {scope[0]}"
        # A cursor left open would block erasure.
        with closing(self._db.execute(query, scope[1])) as rows:
            return dict.fromkeys(self._keys.get(tables.NODES.name, ())) | packed(rows)

    def records(self, table: Table[R], condition: str = "1") -> Mapping[int, R | None]:
        if not (scope := self._scope(table)):
            return {}
        query = f"{select_from(table)} WHERE {condition} AND {scope[0]}"
        present = table.decode(self._db.execute(query, scope[1]).fetchall())
        return {**dict.fromkeys(self._keys.get(table.name, ())), **present}

    def vectors(self) -> dict[int, bytes]:
        if not (scope := self._scope(tables.NODES)):
            return {}
        query = "SELECT node, vectors FROM nodes AS r CROSS JOIN vectors ON node = r.key WHERE "
        return dict(self._db.execute(query + scope[0], scope[1]).fetchall())

    def plain_synapses(self) -> PlainSynapses:
        scope = self._scope(tables.SYNAPSES)
        return _read_plain(self._db, scope[0], *scope[1]) if scope else NO_SYNAPSES

    def _scope(self, table: Table[R]) -> tuple[str, tuple[object, ...]] | None:
        if self.since is None:
            # The plus makes SQLite read the table in order, and not hop about by the index of ids.
            return "+r.workspace = ?", (self._workspace,)
        if table.name in self._keys:
            return f"r.key IN ({_LOGGED})", (self._workspace, self.since, table.name)
        return None


def _read_plain(db: sqlite3.Connection, condition: str, *values: object) -> PlainSynapses:
    cursor = db.execute(_SELECT_PLAIN + condition, values)
    numbers: dict[str, int] = {}
    parts = [NO_SYNAPSES.rows]
    try:
        while rows := cursor.fetchmany(_ROWS_AT_ONCE):
            *numeric, digests, shapes = zip(*rows, strict=True)
            part = np.empty(len(rows), NO_SYNAPSES.rows.dtype)
            for name, column in zip(part.dtype.names or (), numeric, strict=False):
                part[name] = column
            part["digest"] = np.frombuffer(bytes.fromhex("".join(digests)), ">u8")
            part["shape"] = [numbers.setdefault(shape, len(numbers)) for shape in shapes]
            parts.append(part)
    finally:
        # A cursor left open would block erasure.
        cursor.close()
    return PlainSynapses(np.concatenate(parts), [shape.encode() for shape in numbers])
