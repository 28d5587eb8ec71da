"""Changing one workspace inside a transaction. Each change is noted for the log."""

import secrets
import sqlite3
from collections.abc import Callable, Collection
from dataclasses import replace
from datetime import datetime
from typing import Any, Literal

from workbench import checks
from workbench.errors import UnknownIdError
from workbench.graph import ids
from workbench.graph.provenance import Version
from workbench.graph.records import Hyperedge, Node, Synapse
from workbench.graph.safety import Preference
from workbench.store import dependents, mentions, versions
from workbench.store.changes import STAMP
from workbench.store.reader import EmbedderInfo, Reader
from workbench.store.rows import (
    AUDIT,
    HYPEREDGES,
    NODES,
    PREFERENCES,
    SCREENINGS,
    SYNAPSES,
    VERSIONS,
    R,
    Table,
)
from workbench.store.task_erasure import erase_tasks

Outcome = Literal["added", "updated", "unchanged"]

# A reader that is further behind than this reloads the workspace.
LOGGED_REVISIONS = 10_000


class Writer(Reader):
    def __init__(self, db: sqlite3.Connection, workspace: int, now: datetime) -> None:
        super().__init__(db, workspace)
        self.now = now
        self.has_adopted_log = False
        # The ids of the nodes that were deleted; of those whose text was erased, in any version;
        # and the nodes as they were before they got another text or title.
        self.removed: set[str] = set()
        self.erased: set[str] = set()
        self.rewritten: dict[str, Node] = {}
        self.touched: set[tuple[str, int]] = set()

    def put_node(self, node: Node, embedded: tuple[bytes, bytes] | None) -> Outcome:
        """Add or replace a node. `embedded` is its content hash and packed vectors."""
        key, outcome = self._put(NODES, node)
        if outcome == "unchanged":
            held = self.vectors_of(key)
            if (held and held[0]) == (embedded and embedded[0]):
                return outcome
        self.put_vectors(key, embedded)
        return "added" if outcome == "added" else "updated"

    def put_vectors(self, node_key: int, embedded: tuple[bytes, bytes] | None) -> None:
        self._retire_vectors(node_key, keep=embedded[0] if embedded else None)
        self.db.execute("DELETE FROM vectors WHERE node = ?", (node_key,))
        if embedded:
            self.db.execute("INSERT INTO vectors VALUES (?, ?, ?)", (node_key, *embedded))
        self.touched.add((NODES.name, node_key))

    def put_synapse(
        self, synapse: Synapse, unless: Callable[[Synapse], bool] | None = None
    ) -> Outcome:
        """Add a synapse in place of its twins, `unless` one of them is to stay."""
        source, target = self.node_key(synapse.source), self.node_key(synapse.target)
        # One per pair and kind, except that two directed synapses may run opposite ways.
        query = """
            SELECT key, id FROM synapses WHERE kind = :kind AND (
                source = :a AND target = :b
                OR source = :b AND target = :a AND NOT (directed AND :directed))
        """
        values = {"kind": synapse.kind, "directed": synapse.directed, "a": source, "b": target}
        twins = self.db.execute(query, values).fetchall()
        if unless and any(unless(self.select(SYNAPSES, "r.key = ?", k)[k]) for k, _ in twins):
            return "unchanged"
        for key, twin_id in twins:
            if twin_id != synapse.id:
                self._delete(SYNAPSES.name, key)
        return self._put(SYNAPSES, synapse, source=source, target=target)[1]

    def put_hyperedge(self, hyperedge: Hyperedge) -> tuple[str, Outcome]:
        """Add a hyperedge, or update the one with the same members and label. Gives its id too."""
        members = [self.node_key(member) for member in hyperedge.members]
        # A hyperedge keeps its id when a member is forgotten, so an id does not tell its members.
        twin = self.twin_of(hyperedge)
        edge_id = (twin or hyperedge).id
        while not twin and self.find(HYPEREDGES, edge_id):
            edge_id = ids.generated("group", edge_id)
        key, outcome = self._put(HYPEREDGES, replace(hyperedge, id=edge_id))
        if outcome != "unchanged":
            self.db.execute("DELETE FROM members WHERE hyperedge = ?", (key,))
            self.db.executemany("INSERT INTO members VALUES (?, ?)", ((key, m) for m in members))
        return edge_id, outcome

    def twin_of(self, hyperedge: Hyperedge) -> Hyperedge | None:
        """The stored hyperedge with this one's members and label."""
        return next(iter(self._twins(hyperedge)), None)

    def put(self, table: Table[R], record: R) -> None:
        """Add or replace any record but a node, a synapse or a hyperedge."""
        self._put(
            table, record, **{end: self.node_key(getattr(record, end)) for end in table.joined}
        )

    def set_preference(self, name: str, value: dict[str, Any]) -> None:
        self.put(PREFERENCES, Preference(id=name, metadata=checks.json_object(name, value)))

    def erase_nodes(
        self, node_ids: Collection[str], given: Collection[Version] = (), keep: Collection[str] = ()
    ) -> list[Version]:
        """Delete nodes and versions, all their earlier versions, and whatever quotes any of them.

        The nodes to `keep` stay for their synapses' sake, and the caller makes bare names of them.
        Gives the versions.
        """
        reached = set(node_ids)
        while True:
            keys = dependents.with_quoting(self, reached)
            earlier = versions.earlier(self, keys, given)
            reached = keys.keys() | versions.made_of(self, earlier)
            if len(reached) == len(keys):
                break
        if gone := [*keys, *(version.id for version in earlier)]:
            mentions.blank(self, gone)
            erase_tasks(self, gone, named=node_ids)
        for version in earlier:
            # Erasing a task erases its notes, with their versions.
            if self.find(VERSIONS, version.id):
                self.delete(VERSIONS, version.id)
        self.erased.update(keys, (version.node for version in earlier))
        kept = {node_id: keys.pop(node_id) for node_id in keep}
        self._drop_traces_of(kept)
        query = "UPDATE nodes SET salt = randomblob(16) WHERE key = ?"
        self.db.executemany(query, ((key,) for key in kept.values()))
        self.delete_nodes([node_id for node_id in keys if self.find(NODES, node_id)])
        return earlier

    def delete_nodes(self, node_ids: Collection[str]) -> None:
        """Delete nodes, their synapses, what they taught, and hyperedges left with one member."""
        shrunk: set[int] = set()
        keys = {node_id: self.node_key(node_id) for node_id in node_ids}
        self._drop_traces_of(keys)
        for key in keys.values():
            ends = "SELECT key FROM synapses WHERE source = :key OR target = :key"
            for (synapse,) in self.db.execute(ends, {"key": key}).fetchall():
                self._delete(SYNAPSES.name, synapse)
            shrunk.update(self._leave_hyperedges(key))
            self._retire_vectors(key, keep=None)
            self._delete(NODES.name, key)
        for key in sorted(shrunk, reverse=True):
            left = self.select(HYPEREDGES, "r.key = ?", key)
            if left and len(self._twins(left[key])) > 1:
                self._delete(HYPEREDGES.name, key)

    def delete(self, table: Table[R], record_id: str) -> None:
        """Delete any record but a node."""
        found = self.find(table, record_id)
        if found is None:
            raise UnknownIdError(
                f"{record_id!r} is not among the stored {table.name}. Give an id that link() or "
                "group() returned; those that come from documents go when their passages go."
            )
        self._delete(table.name, found[0])

    def set_embedder(self, embedder: EmbedderInfo) -> None:
        if embedder != self.embedder:
            query = "UPDATE workspaces SET embedder = ?, embedder_is_custom = ? WHERE key = ?"
            self.db.execute(query, (*embedder, self.workspace))
            self.embedder = embedder
            self.touched.add(("workspaces", self.workspace))

    def request_erasure(self) -> None:
        """Ask for deleted bytes to be wiped. The request outlives a crash."""
        self.db.execute("INSERT INTO pending_erasures DEFAULT VALUES")

    def log_changes(self) -> None:
        """Raise the revision and log the changed keys. The log holds no ids and no text."""
        self.touched = {change for change in self.touched if change[0] != AUDIT.name}
        if not self.touched:
            return
        here, revision = self.workspace, self.revision + 1
        self.db.execute("UPDATE workspaces SET revision = ? WHERE key = ?", (revision, here))
        logged = sorted({*self.touched, (STAMP, secrets.randbits(63))})
        self.db.executemany(
            "INSERT INTO changes VALUES (?, ?, ?, ?)",
            ((here, revision, table, key) for table, key in logged),
        )
        query = "DELETE FROM changes WHERE workspace = ? AND revision <= ?"
        self.db.execute(query, (here, revision - LOGGED_REVISIONS))

    def _drop_traces_of(self, keys: dict[str, int]) -> None:
        dependents.unlearn(self, keys)
        for node_id in keys:
            if self.find(SCREENINGS, node_id):
                self.delete(SCREENINGS, node_id)
        self.removed.update(keys)

    def _put(self, table: Table[R], record: R, **node_keys: int) -> tuple[int, Outcome]:
        """A new record that comes with its times, as from a dump, keeps them."""
        key, old = self.find(table, record.id) or (None, None)
        if key is not None and old and _is_same(table, old, record):
            return key, "unchanged"
        if isinstance(old, Node) and isinstance(record, Node) and not is_worded_alike(old, record):
            self.rewritten.setdefault(old.id, old)
        created = (old or record).created or self.now
        updated = self.now if old else record.updated or created
        row = {**table.encode(record), **node_keys, "workspace": self.workspace}
        row |= {"created": created.isoformat(), "updated": updated.isoformat()}
        names, marks = ", ".join(row), ", ".join("?" * len(row))
        if key is None:
            query = f"INSERT INTO {table.name} ({names}) VALUES ({marks})"
            key = self.db.execute(query, tuple(row.values())).lastrowid or 0
        else:
            query = f"UPDATE {table.name} SET ({names}) = ({marks}) WHERE key = ?"
            self.db.execute(query, (*row.values(), key))
        self.touched.add((table.name, key))
        return key, "updated" if old else "added"

    def _delete(self, table: str, key: int) -> None:
        self.db.execute(f"DELETE FROM {table} WHERE key = ?", (key,))
        self.touched.add((table, key))

    def _twins(self, hyperedge: Hyperedge) -> list[Hyperedge]:
        query = """
            SELECT h.key FROM members AS a CROSS JOIN members AS b CROSS JOIN hyperedges AS h
            WHERE a.node = ? AND b.node = ? AND b.hyperedge = a.hyperedge AND h.key = a.hyperedge
                AND h.label = ?
        """
        values = (*map(self.node_key, hyperedge.members[:2]), hyperedge.label)
        found = self.select(HYPEREDGES, f"r.key IN ({query})", *values)
        return [other for other in found.values() if other.members == hyperedge.members]

    def _leave_hyperedges(self, node_key: int) -> list[int]:
        groups = self.db.execute("SELECT hyperedge FROM members WHERE node = ?", (node_key,))
        keys = [key for (key,) in groups.fetchall()]
        self.db.execute("DELETE FROM members WHERE node = ?", (node_key,))
        for key in keys:
            left = self.db.execute("SELECT 1 FROM members WHERE hyperedge = ? LIMIT 2", (key,))
            if len(left.fetchall()) < 2:
                self._delete(HYPEREDGES.name, key)
            self.touched.add((HYPEREDGES.name, key))
        return keys

    def _retire_vectors(self, node_key: int, keep: bytes | None) -> None:
        """Note vectors that leave the store, so the next erasure clears them from the cache."""
        if not self.embedder.is_custom:
            self.db.execute(
                "INSERT OR IGNORE INTO retired_vectors SELECT content_hash FROM vectors "
                "WHERE node = ? AND content_hash IS NOT ?",
                (node_key, keep),
            )


def is_worded_alike(a: Node, b: Node) -> bool:
    return (a.text, a.title) == (b.text, b.title)


def _is_same(table: Table[R], old: R, new: R) -> bool:
    """Compared as stored, since `==` takes True for 1, and one time zone for another."""
    stamped = replace(new, created=old.created, updated=old.updated)
    return table.encode(old) == table.encode(stamped) and all(
        getattr(old, name) == getattr(new, name) for name in table.joined
    )
