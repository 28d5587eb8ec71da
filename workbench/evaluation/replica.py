"""A memory as bytes, which a worker opens in RAM."""

import sqlite3
import threading
import weakref
from collections.abc import Iterable
from contextlib import closing
from typing import Any, NamedTuple

from workbench.errors import InvalidInputError
from workbench.memory import Memory, index_of
from workbench.methods.copying import memory_from_bytes
from workbench.store import audit
from workbench.store.copying import as_bytes, copy_to_ram
from workbench.store.rows import AUDIT

_opening = threading.Lock()
# An erasure, carried out on a worker, would reach for its vector cache.
_LEFT_BEHIND = ("audit", "messages", "tasks", "tickets", "pending_erasures", "retired_vectors")


class Logged(NamedTuple):
    """An entry of a replica's audit log, for the original's."""

    event: str
    detail: dict[str, Any]
    node_ids: list[str]


class Replica:
    """It has the vectors of these `queries`, and the model too if it `encodes` others.

    Its clock stands at the time of copying, so that the workers' own clocks do not matter.
    """

    def __init__(self, original: Memory, queries: Iterable[str], *, encodes: bool) -> None:
        embedder, now = original.embedder, original._now()
        self.embedder = embedder and embedder.for_workers(queries, encodes=encodes)
        self._options = {
            "workspace": original.workspace,
            "settings": original.settings,
            "clock": lambda: now,
            "seed": original.seed,
        }
        self._data, self._identity = _workspace_as_bytes(original), original._store.identity
        self._memory: Memory | None = None
        self._revision = self._last_entry = 0
        self._passages: dict[str, tuple[str, str]] = {}

    @property
    def memory(self) -> Memory:
        with _opening:
            if self._memory is None:
                self._memory, self._data = self._open(), b""
        return self._memory

    def take_log(self) -> list[Logged]:
        """What has been logged since the last call. Raises if anything else was written."""
        with self.memory._store.read() as reader:
            if reader.revision != self._revision:
                raise InvalidInputError(
                    "A retriever changed its memory, which on a worker is a copy. Let it only "
                    "read, or leave out executor=."
                )
            entries = reader.select(AUDIT, "r.key > ?", self._last_entry)
            self._last_entry = max(entries, default=self._last_entry)
            if entries and not self._passages:
                self._passages = audit.passages_by_mark(reader)
        return [
            Logged(e.kind, e.metadata, [self._passages[mark][0] for mark, _ in e.passages])
            for _, e in sorted(entries.items())
        ]

    def _open(self) -> Memory:
        memory = memory_from_bytes(Memory, self._data, embedder=self.embedder, **self._options)
        weakref.finalize(self, memory.close)
        # Model calls are made for the original, whose `forget` must reach them.
        memory._store.identity = self._identity
        with memory._store.read() as reader:
            self._revision = reader.revision
        # Built now, so that it counts in no question's latency.
        with index_of(memory):
            return memory


def _workspace_as_bytes(memory: Memory) -> bytes:
    """Without the file's other workspaces, which may be `local_only`, or what no recall reads."""
    with closing(copy_to_ram(memory._database)) as database:
        with database.connection() as db:
            triggers = db.execute("SELECT name, sql FROM sqlite_master WHERE type = 'trigger'")
            definitions = dict(triggers.fetchall())
            for name in definitions:
                db.execute(f"DROP TRIGGER {name}")
            db.execute("PRAGMA foreign_keys = OFF")
            for table in _LEFT_BEHIND:
                db.execute(f"DELETE FROM {table}")
            db.execute("UPDATE workspaces SET audit_head = ''")
            if db.execute("DELETE FROM workspaces WHERE name != ?", (memory.workspace,)).rowcount:
                _delete_orphans(db)
            for definition in definitions.values():
                db.execute(definition)
            # Deleted text lingers in the pages.
            db.execute("VACUUM")
        return as_bytes(database)


def _delete_orphans(db: sqlite3.Connection) -> None:
    """By the schema's foreign keys, so that no table can be overlooked."""
    references = db.execute(
        'SELECT t.name, f."from", f."table", coalesce(f."to", \'rowid\') '
        "FROM sqlite_master t, pragma_foreign_key_list(t.name) f WHERE t.type = 'table'"
    ).fetchall()
    deletions = [
        f"DELETE FROM {table} WHERE {column} NOT IN (SELECT {key} FROM {parent})"
        for table, column, parent, key in references
    ]
    while sum(db.execute(deletion).rowcount for deletion in deletions):
        pass
