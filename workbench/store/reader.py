"""Reading one workspace inside a transaction."""

import sqlite3
from collections.abc import Iterable
from typing import Any, NamedTuple

from workbench.errors import UnknownIdError
from workbench.graph import ids
from workbench.graph.provenance import Version
from workbench.graph.records import Node
from workbench.store.rows import (
    HYPEREDGES,
    NODES,
    PREFERENCES,
    SYNAPSES,
    VERSIONS,
    R,
    Table,
)


class EmbedderInfo(NamedTuple):
    """Which embedder made a workspace's vectors. No name means words only."""

    name: str | None
    is_custom: bool = False


def unknown_node(node_id: str) -> UnknownIdError:
    if ids.entity_key(node_id) is not None:
        return UnknownIdError(
            f"{node_id!r} is no stored node. An extracted entity exists only while passages name "
            "it: change those, or add a node of your own with add('', title=name, kind='entity')."
        )
    return UnknownIdError(f"There is no node {node_id!r}. memory.nodes lists the ids.")


class Reader:
    def __init__(self, db: sqlite3.Connection, workspace: int) -> None:
        self.db = db
        self.workspace = workspace
        self.revision, name, is_custom = db.execute(
            "SELECT revision, embedder, embedder_is_custom FROM workspaces WHERE key = ?",
            (workspace,),
        ).fetchall()[0]
        self.embedder = EmbedderInfo(name, bool(is_custom))

    def select(self, table: Table[R], condition: str = "1", *values: object) -> dict[int, R]:
        # A store that is open for reading may be of an older format.
        if table.since > 1 and self.db.execute("PRAGMA user_version").fetchone()[0] < table.since:
            return {}
        query = f"{table.select} WHERE r.workspace = ? AND ({condition})"
        return table.decode(self.db.execute(query, (self.workspace, *values)).fetchall())

    def find(self, table: Table[R], record_id: str) -> tuple[int, R] | None:
        return next(iter(self.select(table, "r.id = ?", record_id).items()), None)

    def node(self, node_id: str) -> Node:
        if found := self.find(NODES, node_id):
            return found[1]
        raise self._unknown(node_id)

    def node_key(self, node_id: str) -> int:
        query = "SELECT key FROM nodes WHERE workspace = ? AND id = ?"
        for (key,) in self.db.execute(query, (self.workspace, node_id)).fetchall():
            return int(key)
        raise self._unknown(node_id)

    def last_version(self, node_id: str) -> Version | None:
        """What a node with this id was before it last changed or went."""
        found = self.select(VERSIONS, "r.node = ?", node_id)
        return found[max(found)] if found else None

    def current_id(self, node_id: str) -> str | None:
        """The id of the stored node that this one is, or has become by edits."""
        seen, current = set(), node_id
        while not self.find(NODES, current):
            version = self.last_version(current)
            if current in seen or not (version and version.kind == "edited" and version.successor):
                return None
            seen.add(current)
            current = version.successor
        return current

    def synapses_between(self, a: str, b: str, kind: str | None) -> list[str]:
        query = """
            SELECT id FROM synapses WHERE (:kind IS NULL OR kind = :kind)
                AND source IN (:a, :b) AND target IN (:a, :b)
        """
        values = {"a": self.node_key(a), "b": self.node_key(b), "kind": kind}
        if found := self.db.execute(query, values).fetchall():
            return [synapse_id for (synapse_id,) in found]
        raise UnknownIdError(f"No such link joins {a!r} and {b!r}. memory.synapses lists them.")

    def preference(self, name: str) -> dict[str, Any]:
        """Empty if it was never set."""
        found = self.find(PREFERENCES, name)
        return found[1].metadata if found else {}

    def last_key(self, table: Table[R]) -> int:
        """Rises with each record ever added to the table, so it can make an id unique."""
        query = "SELECT seq FROM sqlite_sequence WHERE name = ?"
        return next((int(key) for (key,) in self.db.execute(query, (table.name,)).fetchall()), 0)

    def files(self) -> list[str]:
        """Every file that a node, a synapse or a hyperedge was read from."""
        query = " UNION ".join(
            f"SELECT file FROM {table.name} WHERE workspace = :here AND file IS NOT NULL"
            for table in (NODES, SYNAPSES, HYPEREDGES)
        )
        return [file for (file,) in self.db.execute(query, {"here": self.workspace}).fetchall()]

    def file_linking(self, node_key: int, other_than: str) -> str | None:
        """A file that gave one of this node's synapses."""
        query = """
            SELECT min(file) FROM synapses WHERE (source = :key OR target = :key) AND file != :file
        """
        file: str | None = self.db.execute(query, {"key": node_key, "file": other_than}).fetchall()[
            0
        ][0]
        return file

    def salt_of(self, node_key: int) -> bytes:
        """Under which the audit log hashes the node."""
        return bytes(
            self.db.execute("SELECT salt FROM nodes WHERE key = ?", (node_key,)).fetchall()[0][0]
        )

    def vectors_of(self, node_key: int) -> tuple[bytes, bytes] | None:
        """A node's content hash and packed vectors."""
        query = "SELECT content_hash, vectors FROM vectors WHERE node = ?"
        return next(iter(self.db.execute(query, (node_key,)).fetchall()), None)

    def is_empty(self) -> bool:
        query = "SELECT 1 FROM nodes WHERE workspace = ? LIMIT 1"
        return not self.db.execute(query, (self.workspace,)).fetchall()

    def node_count(self) -> int:
        query = "SELECT count(*) FROM nodes WHERE workspace = ?"
        return int(self.db.execute(query, (self.workspace,)).fetchall()[0][0])

    def vectors_by_content(self, hashes: Iterable[bytes]) -> dict[bytes, bytes]:
        query = (
            "SELECT content_hash, vectors FROM vectors CROSS JOIN nodes ON nodes.key = node "
            "WHERE content_hash = ? AND workspace = ? LIMIT 1"
        )
        return dict(
            row for h in hashes for row in self.db.execute(query, (h, self.workspace)).fetchall()
        )

    def dimension(self) -> int | None:
        query = (
            "SELECT substr(vectors, 1, 4) FROM nodes CROSS JOIN vectors ON nodes.key = node "
            "WHERE workspace = ? LIMIT 1"
        )
        rows = self.db.execute(query, (self.workspace,)).fetchall()
        return int.from_bytes(rows[0][0], "little") if rows else None

    def _unknown(self, node_id: str) -> UnknownIdError:
        if current := self.current_id(node_id):
            return UnknownIdError(f"{node_id!r} was edited in its file, and is now {current!r}.")
        return unknown_node(node_id)
