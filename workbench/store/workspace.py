"""One workspace of a store, and the one path by which it is written."""

import secrets
from collections.abc import Callable, Iterator
from datetime import datetime

from workbench.errors import StoreError
from workbench.store import audit
from workbench.store.database import Database
from workbench.store.erasure import finish_erasure
from workbench.store.interrupts import contextmanager
from workbench.store.reader import EmbedderInfo, Reader
from workbench.store.writer import Writer


class Workspace:
    def __init__(
        self,
        database: Database,
        name: str,
        now: Callable[[], datetime],
        embedder_if_new: EmbedderInfo,
        on_erased: Callable[[set[str], str, bool], None],
    ) -> None:
        """`on_erased` is given the ids that a committed write erased, `identity` and `is_fork`."""
        self._on_erased = on_erased
        # The same for each memory that opens this workspace, and for no other.
        self.identity = f"{database.path or secrets.token_hex()}\0{name}"
        self.database = database
        self.name = name
        self.now = now
        self.key = self._find() or self._create(embedder_if_new)
        self.is_erased = database.read_only or finish_erasure(database)

    @contextmanager
    def read(self) -> Iterator[Reader]:
        with self.database.transaction(write=False) as db:
            yield Reader(db, self.key)

    @contextmanager
    def write(self) -> Iterator[Writer]:
        """All or nothing. Raises the revision and logs what changed, if anything did."""
        with self.database.lock:
            with self.database.transaction(write=True) as db:
                writer = Writer(db, self.key, self.now())
                yield writer
                audit.note_write(writer)
                writer.log_changes()
            if writer.erased:
                self._on_erased(writer.erased, self.identity, self.database.is_fork)
            self.is_erased = finish_erasure(self.database)

    def _find(self) -> int | None:
        with self.database.connection() as db:
            keys: dict[str, int] = dict(db.execute("SELECT name, key FROM workspaces").fetchall())
        if self.name not in keys and self.database.read_only:
            raise StoreError(
                f"{self.database.name} has no workspace {self.name!r}. "
                f"Choose one of: {', '.join(sorted(keys))}."
            )
        return keys.get(self.name)

    def _create(self, embedder: EmbedderInfo) -> int:
        with self.database.transaction(write=True) as db:
            db.execute(
                "INSERT OR IGNORE INTO workspaces (name, embedder, embedder_is_custom) "
                "VALUES (?, ?, ?)",
                (self.name, *embedder),
            )
            query = "SELECT key FROM workspaces WHERE name = ?"
            return int(db.execute(query, (self.name,)).fetchall()[0][0])


def first_embedder(database: Database) -> EmbedderInfo | None:
    """The embedder of the file's oldest workspace, which a new workspace inherits."""
    with database.connection() as db:
        query = "SELECT embedder, embedder_is_custom FROM workspaces ORDER BY key LIMIT 1"
        rows = db.execute(query).fetchall()
    return EmbedderInfo(rows[0][0], bool(rows[0][1])) if rows else None
