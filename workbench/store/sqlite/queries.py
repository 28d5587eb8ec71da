"""The store's reads and writes as SQL."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from datetime import datetime
from functools import cache, cached_property
from itertools import islice
from typing import Any

from workbench.graph.learned import EVIDENCE
from workbench.graph.logs import AuditEntry, Message
from workbench.graph.records import Hyperedge, Synapse
from workbench.graph.tasks import Step, TaskRecord, TicketRow
from workbench.store.changes import LOGGED_REVISIONS, STAMP, Changes
from workbench.store.sqlite.change_log import ChangeLog
from workbench.store.sqlite.integrity import store_faults
from workbench.store.sqlite.migrations import column, select_from
from workbench.store.tables import AUDIT, HYPEREDGES, MESSAGES, NODES, SYNAPSES, R, Table
from workbench.store.transactions import EmbedderInfo, Packed, Reader, SaltedNode, Writer

_AT_ONCE = 500


def workspace_names(db: sqlite3.Connection) -> list[str]:
    return [name for (name,) in db.execute("SELECT name FROM workspaces ORDER BY name").fetchall()]


class SqliteReader(Reader):
    def __init__(self, db: sqlite3.Connection, workspace: int) -> None:
        self.db, self.workspace = db, workspace
        # Of the nodes that were looked up. An edge list asks for the same ones again and again.
        self._keys: dict[str, int] = {}
        query = "SELECT revision, embedder, embedder_is_custom FROM workspaces WHERE key = ?"
        self.revision, name, is_custom = self._rows(query, workspace)[0]
        self.embedder = EmbedderInfo(name, bool(is_custom))

    def select(
        self,
        table: Table[R],
        *,
        after: int = 0,
        first: int | None = None,
        last: int | None = None,
        **equal: object,
    ) -> dict[int, R]:
        condition = _all_equal(*equal) + f" AND r.key > {after:d}" * bool(after)
        if first is not None:
            # The plus makes SQLite walk by key. Otherwise it would sort the workspace each time.
            page = f"SELECT key FROM {table.name} AS r WHERE +r.workspace = {self.workspace:d}"
            condition = f"r.key IN ({page} AND {condition} ORDER BY key LIMIT {first:d})"
        elif last is not None:
            condition += f" ORDER BY r.key DESC LIMIT {last:d}"
        return self._records(table, condition, *equal.values())

    def stored_ids(self, table: Table[R], record_ids: Sequence[str]) -> set[str]:
        found: set[str] = set()
        for start in range(0, len(record_ids), _AT_ONCE):
            part = record_ids[start : start + _AT_ONCE]
            query = f"SELECT id FROM {table.name} WHERE workspace = ? AND id IN ({_marks(part)})"
            found.update(self._column(query, self.workspace, *part))
        return found

    def last_key(self, table: Table[R]) -> int:
        return int(self._value("SELECT seq FROM sqlite_sequence WHERE name = ?", table.name) or 0)

    def files(self) -> list[str]:
        query = " UNION ".join(
            f"SELECT file FROM {table.name} WHERE workspace = ? AND file IS NOT NULL"
            for table in (NODES, SYNAPSES, HYPEREDGES)
        )
        return self._column(query, *[self.workspace] * 3)

    def citing(self, table: Table[R], prefix: str) -> list[R]:
        condition = "substr(r.source, 1, length(?)) = ?"
        return list(self._records(table, condition, prefix, prefix).values())

    def faults(self) -> list[str]:
        return store_faults(self.db, self.workspace, self.embedder.name)

    def key_of(self, node_id: str) -> int | None:
        query = "SELECT key FROM nodes WHERE workspace = ? AND id = ?"
        if node_id not in self._keys and (key := self._value(query, self.workspace, node_id)):
            self._keys[node_id] = key
        return self._keys.get(node_id)

    def node_count(self, at_most: int | None = None) -> int:
        query = "SELECT count(*) FROM (SELECT 1 FROM nodes WHERE workspace = ? LIMIT ?)"
        return int(self._value(query, self.workspace, at_most or -1))

    def version_count(self) -> int:
        is_version = f"{column(NODES, 'version_of', self._version)} IS NOT NULL"
        query = f"SELECT count(*) FROM nodes AS r WHERE workspace = ? AND {is_version}"
        return int(self._value(query, self.workspace))

    def workspaces(self) -> list[str]:
        return workspace_names(self.db)

    def links_at(self, table: Table[R], node_id: str) -> dict[int, R]:
        ends = (f"SELECT key FROM {table.name} WHERE {end} = ?" for end in table.joined)
        key = self.node_key(node_id)
        return self._records(table, f"r.key IN ({' UNION '.join(ends)})", key, key)

    def synapses_between(self, a: str, b: str) -> dict[int, Synapse]:
        keys = self.node_key(a), self.node_key(b)
        # As a plain condition, SQLite would rather scan the workspace's synapses.
        between = "SELECT key FROM synapses WHERE source IN (?, ?) AND target IN (?, ?)"
        return self._records(SYNAPSES, f"r.key IN ({between})", *keys, *keys)

    def are_linked(self, pairs: Sequence[tuple[str, str]]) -> list[bool]:
        query = """
            SELECT EXISTS (SELECT 1 FROM synapses WHERE source = a AND target = b)
                OR EXISTS (SELECT 1 FROM synapses WHERE source = b AND target = a)
            FROM (SELECT json_extract(value, '$[0]') AS a, json_extract(value, '$[1]') AS b
                FROM json_each(?))
        """
        keys = [(self.node_key(a), self.node_key(b)) for a, b in pairs]
        return list(map(bool, self._column(query, json.dumps(keys))))

    def groups_with(self, *node_ids: str, **equal: object) -> dict[int, Hyperedge]:
        also = " AND EXISTS (SELECT 1 FROM members WHERE hyperedge = m.hyperedge AND node = ?)"
        groups = "SELECT hyperedge FROM members AS m WHERE node = ?" + also * (len(node_ids) - 1)
        condition = f"r.key IN ({groups}) AND {_all_equal(*equal)}"
        return self._records(HYPEREDGES, condition, *map(self.node_key, node_ids), *equal.values())

    def made_of(self, node_id: str) -> list[str]:
        query = """
            SELECT n.id FROM synapses AS s CROSS JOIN nodes AS n ON n.key = s.source
            WHERE s.target = ? AND s.kind = ? AND s.origin = 'learned'
                AND n.origin IN ('learned', 'model')
        """
        return self._column(query, self.node_key(node_id), EVIDENCE)

    def file_linking(self, node_id: str, other_than: str) -> str | None:
        query = "SELECT min(file) FROM synapses WHERE (source = ? OR target = ?) AND file != ?"
        key = self.node_key(node_id)
        file: str | None = self._value(query, key, key, other_than)
        return file

    def vectors_of(self, node_key: int) -> Packed | None:
        query = "SELECT content_hash, vectors FROM vectors WHERE node = ?"
        return next(iter(self._rows(query, node_key)), None)

    def vectors_by_content(self, hashes: Iterable[bytes]) -> dict[bytes, bytes]:
        query = (
            "SELECT content_hash, vectors FROM vectors CROSS JOIN nodes ON nodes.key = node "
            "WHERE content_hash = ? AND workspace = ? LIMIT 1"
        )
        return dict(row for h in hashes for row in self._rows(query, h, self.workspace))

    def dimension(self) -> int | None:
        query = (
            "SELECT substr(vectors, 1, 4) FROM nodes CROSS JOIN vectors ON nodes.key = node "
            "WHERE workspace = ? LIMIT 1"
        )
        start = self._value(query, self.workspace)
        return int.from_bytes(start, "little") if start else None

    def conversations(self) -> list[str]:
        query = "SELECT DISTINCT conversation FROM messages WHERE workspace = ? AND role = 'user'"
        return sorted(self._column(query, self.workspace))

    def messages_drawing_on(self, record_ids: Collection[str]) -> list[Message]:
        condition = """r.drew_on != '[]' AND EXISTS (
            SELECT 1 FROM json_each(r.drew_on) WHERE value IN (SELECT value FROM json_each(?)))"""
        return list(self._records(MESSAGES, condition, json.dumps(list(record_ids))).values())

    def tasks(self, *, holding_text: bool = False, **equal: str) -> list[TaskRecord]:
        query = f"SELECT body FROM tasks AS r WHERE workspace = ? AND {_all_equal(*equal)}"
        if holding_text:
            query += (
                " AND (status IN ('running', 'waiting') OR NOT json_extract(body, '$.is_erased'))"
            )
        bodies = self._column(f"{query} ORDER BY key", self.workspace, *equal.values())
        return list(map(_task, bodies))

    def task_ids(self, user: str) -> list[str]:
        query = "SELECT id FROM tasks WHERE workspace = ? AND user = ? ORDER BY key"
        return self._column(query, self.workspace, user)

    def ticket(self, **equal: str) -> TicketRow | None:
        query = "SELECT id, workspace, task, state, expires, seal FROM tickets AS r WHERE "
        for row in self._rows(query + _all_equal(*equal), *equal.values()):
            ticket_id, workspace, task, state, expires, seal = row
            is_here = workspace == self.workspace
            return TicketRow(ticket_id, is_here, task, state, datetime.fromisoformat(expires), seal)
        return None

    def audit_entries(self) -> Iterator[AuditEntry | None]:
        query = f"{select_from(AUDIT, self._version)} WHERE r.workspace = ? ORDER BY r.key"
        for row in self._rows(query, self.workspace):
            try:
                (entry,) = AUDIT.decode([row]).values()
                is_sound = all(list(map(type, pair)) == [str, str] for pair in entry.passages)
            except (TypeError, ValueError):
                is_sound = False
            yield entry if is_sound else None

    def audit_head(self) -> str:
        return str(self._value("SELECT audit_head FROM workspaces WHERE key = ?", self.workspace))

    def salted(self, node_keys: Iterable[int] | None = None) -> Iterator[SaltedNode]:
        select = "SELECT n.id, salt, title, text FROM"
        if node_keys is None:
            query = f"{select} nodes AS n WHERE workspace = ?"
            yield from map(SaltedNode._make, self._rows(query, self.workspace))
            return
        query = f"{select} json_each(?) CROSS JOIN nodes AS n ON n.key = value"
        keys = iter(node_keys)
        while part := list(islice(keys, _AT_ONCE)):
            yield from map(SaltedNode._make, self._rows(query, json.dumps(part)))

    def changes_since(self, revision: int | None) -> Changes:
        since = revision if revision is not None and self.reaches(revision) else None
        log = ChangeLog(self.db, self.workspace, since, self._version)
        return log.changes(self.revision, self.stamp_of(self.revision), self.erasure_count())

    def change_counts(self, revision: int) -> dict[str, int]:
        query = (
            "SELECT record_table, count(*) FROM changes WHERE workspace = ? AND revision > ? "
            "GROUP BY record_table"
        )
        return dict(self._rows(query, self.workspace, revision))

    def reaches(self, revision: int) -> bool:
        oldest = self._value(
            "SELECT min(revision) FROM changes WHERE workspace = ?", self.workspace
        )
        return oldest is not None and bool(oldest - 1 <= revision <= self.revision)

    def stamp_of(self, revision: int) -> int | None:
        query = (
            "SELECT record_key FROM changes WHERE workspace = ? AND revision = ? "
            "AND record_table = ?"
        )
        stamp: int | None = self._value(query, self.workspace, revision, STAMP)
        return stamp

    def erasure_count(self) -> int:
        query = "SELECT max(seq) FROM sqlite_sequence WHERE name = 'pending_erasures'"
        return int(self._value(query) or 0)

    @cached_property
    def _version(self) -> int:
        """A store that is open for reading may be of an older format."""
        return int(self._value("PRAGMA user_version"))

    def _records(self, table: Table[R], condition: str, *values: object) -> dict[int, R]:
        if self._version < table.since:
            return {}
        # The plus keeps SQLite from scanning the whole workspace for rows that are given by key.
        workspace = "+r.workspace" if condition.startswith("r.key IN") else "r.workspace"
        query = f"{select_from(table, self._version)} WHERE {workspace} = ? AND {condition}"
        # Sorted here, since ORDER BY would tempt SQLite away from the best index.
        return table.decode(sorted(self._rows(query, self.workspace, *values)))

    def _rows(self, query: str, *values: object) -> list[Any]:
        """Fetched whole: a cursor left open would block erasure."""
        return self.db.execute(query, values).fetchall()

    def _column(self, query: str, *values: object) -> list[Any]:
        return [value for (value,) in self._rows(query, *values)]

    def _value(self, query: str, *values: object) -> Any:
        return next(iter(self._column(query, *values)), None)


class SqliteWriter(SqliteReader, Writer):
    def __init__(self, db: sqlite3.Connection, workspace: int, now: datetime) -> None:
        SqliteReader.__init__(self, db, workspace)
        Writer.__init__(self, now)

    def request_erasure(self) -> None:
        self.db.execute("INSERT INTO pending_erasures DEFAULT VALUES")

    def set_salts(self, salts: Mapping[str, bytes]) -> None:
        query = "UPDATE nodes SET salt = ? WHERE workspace = ? AND id = ?"
        self.db.executemany(query, ((salt, self.workspace, i) for i, salt in salts.items()))

    def set_audit_head(self, entry_id: str) -> None:
        query = "UPDATE workspaces SET audit_head = ? WHERE key = ?"
        self.db.execute(query, (entry_id, self.workspace))

    def put_task(self, task: TaskRecord) -> None:
        body = json.dumps(asdict(task), ensure_ascii=False)
        self.db.execute(
            "INSERT INTO tasks (workspace, id, user, status, body) VALUES (?, ?, ?, ?, ?) "
            "ON CONFLICT (id) DO UPDATE SET status = excluded.status, body = excluded.body",
            (self.workspace, task.id, task.user, task.status, body),
        )

    def add_ticket(self, ticket_id: str, task_id: str, expires: datetime, seal: str) -> None:
        self.db.execute(
            "INSERT INTO tickets (workspace, id, task, state, expires, seal) "
            "VALUES (?, ?, ?, 'pending', ?, ?)",
            (self.workspace, ticket_id, task_id, expires.isoformat(), seal),
        )

    def close_ticket(self, task_id: str, state: str) -> None:
        query = "UPDATE tickets SET state = ? WHERE task = ? AND state = 'pending'"
        self.db.execute(query, (state, task_id))

    def wipe_seals(self, task_id: str) -> None:
        query = "UPDATE tickets SET seal = '' WHERE task = ? AND state != 'pending'"
        self.db.execute(query, (task_id,))

    def _store_row(
        self, table: Table[R], key: int | None, record: R, created: datetime, updated: datetime
    ) -> int:
        row = table.encode(record) | {"workspace": self.workspace}
        row |= {"created": created.isoformat(), "updated": updated.isoformat()}
        if not isinstance(record, Hyperedge):
            row |= {end: self.node_key(getattr(record, end)) for end in table.joined}
        names, marks = ", ".join(row), _marks(row)
        if key is None:
            query = f"INSERT INTO {table.name} ({names}) VALUES ({marks})"
            key = self.db.execute(query, tuple(row.values())).lastrowid or 0
        else:
            query = f"UPDATE {table.name} SET ({names}) = ({marks}) WHERE key = ?"
            self.db.execute(query, (*row.values(), key))
        if isinstance(record, Hyperedge):
            members = [(key, self.node_key(member)) for member in record.members]
            self.db.execute("DELETE FROM members WHERE hyperedge = ?", (key,))
            self.db.executemany("INSERT INTO members VALUES (?, ?)", members)
        return key

    def _add_rows(self, table: Table[R], records: Sequence[R]) -> range:
        start, now = self.last_key(table) + 1, self.now.isoformat()
        keys, cells = range(start, start + len(records)), table.columns(records)
        cells["created"] = [time or now for time in cells["created"]]
        times = zip(cells["updated"], cells["created"], strict=True)
        cells["updated"] = [updated or created for updated, created in times]
        cells |= {end: [self.node_key(getattr(r, end)) for r in records] for end in table.joined}
        cells |= {"key": list(keys), "workspace": [self.workspace] * len(keys)}
        # None is slow to bind.
        cells = {name: column for name, column in cells.items() if column.count(None) < len(keys)}
        query = f"INSERT INTO {table.name} ({', '.join(cells)}) VALUES ({_marks(cells)})"
        self.db.executemany(query, zip(*cells.values(), strict=True))
        if table is NODES:
            self._keys.update(zip(cells["id"], keys, strict=True))
        return keys

    def _add_vectors(self, embedded: Mapping[int, Packed]) -> None:
        rows = ((key, *held) for key, held in embedded.items())
        self.db.executemany("INSERT INTO vectors VALUES (?, ?, ?)", rows)

    def _delete_row(self, table: Table[R], key: int) -> None:
        self.db.execute(f"DELETE FROM {table.name} WHERE key = ?", (key,))
        if table is NODES:
            self._keys.clear()

    def _leave_groups(self, node_key: int) -> dict[int, tuple[str, int]]:
        query = (
            "SELECT key, id FROM members CROSS JOIN hyperedges ON key = hyperedge WHERE node = ?"
        )
        groups = self._rows(query, node_key)
        self.db.execute("DELETE FROM members WHERE node = ?", (node_key,))
        left = "SELECT 1 FROM members WHERE hyperedge = ? LIMIT 2"
        return {key: (group_id, len(self._rows(left, key))) for key, group_id in groups}

    def _store_vectors(self, node_key: int, embedded: Packed | None) -> None:
        if not self.embedder.is_custom:
            self.db.execute(
                "INSERT OR IGNORE INTO retired_vectors SELECT content_hash FROM vectors "
                "WHERE node = ? AND content_hash IS NOT ?",
                (node_key, embedded and embedded[0]),
            )
        self.db.execute("DELETE FROM vectors WHERE node = ?", (node_key,))
        if embedded:
            self._add_vectors({node_key: embedded})

    def _store_embedder(self, embedder: EmbedderInfo) -> None:
        query = "UPDATE workspaces SET embedder = ?, embedder_is_custom = ? WHERE key = ?"
        self.db.execute(query, (*embedder, self.workspace))

    def _store_revision(self, changed: list[tuple[str, int]]) -> None:
        here, revision = self.workspace, self.revision + 1
        self.db.execute("UPDATE workspaces SET revision = ? WHERE key = ?", (revision, here))
        rows = ((here, revision, table, key) for table, key in changed)
        self.db.executemany("INSERT INTO changes VALUES (?, ?, ?, ?)", rows)
        query = "DELETE FROM changes WHERE workspace = ? AND revision <= ?"
        self.db.execute(query, (here, revision - LOGGED_REVISIONS))


@cache
def _all_equal(*columns: str) -> str:
    return " AND ".join(f"r.{column} = ?" for column in columns) or "1"


def _marks(values: Collection[object]) -> str:
    return ", ".join("?" * len(values))


def _task(body: str) -> TaskRecord:
    values = json.loads(body)
    values["steps"] = tuple(Step(**step) for step in values["steps"])
    lists = {name: tuple(values[name]) for name in ("evidence", "drew_on", "notes")}
    return TaskRecord(**values | lists)
