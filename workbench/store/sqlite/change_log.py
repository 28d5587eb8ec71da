"""Reading what changed after a revision."""

import json
import re
import sqlite3
from collections.abc import Mapping
from contextlib import closing
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.graph.records import CONTRADICTION, SUPERSEDES
from workbench.store import tables
from workbench.store.changes import ID_PREFIX, NO_SYNAPSES, Changes, PlainSynapses, packed
from workbench.store.sqlite.migrations import column, select_from
from workbench.store.tables import R, Table

_LOGGED = "SELECT record_key FROM changes WHERE workspace = ? AND revision > ? AND record_table = ?"
_ONLY_CONDUCTS = f"""(r.origin != 'learned' AND r.learned_weight = 0
    AND r.kind NOT IN ('{CONTRADICTION}', '{SUPERSEDES}') AND {{}} IS NULL AND {{}} IS NULL)"""
_SELECT_PLAIN = """
    SELECT r.key, r.source, r.target, r.weight, r.directed, r.id,
        json_array(r.kind, r.origin, r.file, r.metadata)
    FROM synapses AS r WHERE """
# Several times faster here than as a GLOB.
_has_digest = re.compile(f"{ID_PREFIX}[0-9a-f]{{16}}").fullmatch
_ROWS_AT_ONCE = 2000


class ChangeLog:
    def __init__(
        self, db: sqlite3.Connection, workspace: int, since: int | None, version: int
    ) -> None:
        self._db, self._workspace, self.since, self._version = db, workspace, since, version
        times = (column(tables.SYNAPSES, name, version) for name in ("at", "valid_until"))
        self._only_conducts = _ONLY_CONDUCTS.format(*times)
        self._keys: dict[str, list[int]] = {}
        query = "SELECT record_table, record_key FROM changes WHERE workspace = ? AND revision > ?"
        if since is not None:
            for name, key in self._db.execute(query, (self._workspace, since)).fetchall():
                self._keys.setdefault(name, []).append(key)

    def changes(self, revision: int, stamp: int | None, erasures: int) -> Changes:
        plain, oddly_named = self.plain_synapses()
        is_special = f"(NOT {self._only_conducts} OR +r.key IN (SELECT value FROM json_each(?)))"
        return Changes(
            revision=revision,
            stamp=stamp,
            erasures=erasures,
            is_complete=self.since is None,
            nodes=self.nodes(),
            vectors=self.vectors(),
            plain_synapses=plain,
            synapses=self.records(tables.SYNAPSES, is_special, json.dumps(oddly_named)),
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
        query = f"{select_from(tables.NODES, self._version)} WHERE {scope[0]}"
        # A cursor left open would block erasure.
        with closing(self._db.execute(query, scope[1])) as rows:
            return dict.fromkeys(self._keys.get(tables.NODES.name, ())) | packed(rows)

    def records(
        self, table: Table[R], condition: str = "1", *values: object
    ) -> Mapping[int, R | None]:
        if not (scope := self._scope(table)):
            return {}
        query = f"{select_from(table, self._version)} WHERE {condition} AND {scope[0]}"
        present = table.decode(self._db.execute(query, (*values, *scope[1])).fetchall())
        return {**dict.fromkeys(self._keys.get(table.name, ())), **present}

    def vectors(self) -> dict[int, bytes]:
        if not (scope := self._scope(tables.NODES)):
            return {}
        query = "SELECT node, vectors FROM nodes AS r CROSS JOIN vectors ON node = r.key WHERE "
        return dict(self._db.execute(query + scope[0], scope[1]).fetchall())

    def plain_synapses(self) -> tuple[PlainSynapses, list[int]]:
        """Also the keys of those that would be plain, but for an id that is not ours."""
        if not (scope := self._scope(tables.SYNAPSES)):
            return NO_SYNAPSES, []
        parts, oddly_named = [NO_SYNAPSES.rows], []
        shapes: dict[str, int] = {}
        query = f"{_SELECT_PLAIN}{self._only_conducts} AND {scope[0]}"
        with closing(self._db.execute(query, scope[1])) as cursor:
            while rows := cursor.fetchmany(_ROWS_AT_ONCE):
                plain = [row for row in rows if _has_digest(row[5])]
                if len(plain) < len(rows):
                    oddly_named += [row[0] for row in rows if not _has_digest(row[5])]
                if plain:
                    parts.append(_as_columns(plain, shapes))
        return PlainSynapses(np.concatenate(parts), list(map(str.encode, shapes))), oddly_named

    def _scope(self, table: Table[R]) -> tuple[str, tuple[object, ...]] | None:
        if self.since is None:
            # The plus makes SQLite read the table in order, and not hop about by the index of ids.
            return "+r.workspace = ?", (self._workspace,)
        if table.name in self._keys:
            return f"r.key IN ({_LOGGED})", (self._workspace, self.since, table.name)
        return None


def _as_columns(rows: list[Any], numbers: dict[str, int]) -> NDArray[np.void]:
    """New shapes are added to `numbers`."""
    *numeric, synapse_ids, shapes = zip(*rows, strict=True)
    part = np.empty(len(rows), NO_SYNAPSES.rows.dtype)
    for name, values in zip(part.dtype.names or (), numeric, strict=False):
        part[name] = values
    digests = bytes.fromhex("".join(synapse_ids).replace(ID_PREFIX, ""))
    part["digest"] = np.frombuffer(digests, ">u8")
    part["shape"] = [numbers.setdefault(shape, len(numbers)) for shape in shapes]
    return part
