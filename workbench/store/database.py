"""One SQLite connection: opening it, its transactions, and its errors as ours."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Self

from workbench.errors import InvalidInputError, StoreError
from workbench.sqlite import BUSY_SECONDS, use_wal
from workbench.store import migrations

_ADVICE = {
    sqlite3.SQLITE_NOTADB: "It is not a workbench store. To read a document, open a Memory on a "
    "new path and pass the document to ingest().",
    sqlite3.SQLITE_CORRUPT: "The file is damaged or cut short. Restore it from a backup.",
    sqlite3.SQLITE_CANTOPEN: "Check that the path is a file in a folder that you may write to.",
    sqlite3.SQLITE_READONLY: "Make the file and its folder writable, or pass read_only=True.",
    sqlite3.SQLITE_BUSY: "Another program is holding it. Try again when that has finished.",
    sqlite3.SQLITE_FULL: "Free some disk space and try again.",
}


class Database:
    """Threads share the connection under `lock`. Processes are kept apart by SQLite."""

    def __init__(
        self,
        path: str | os.PathLike[str] | None,
        *,
        read_only: bool,
        copy_of: sqlite3.Connection | None = None,
    ) -> None:
        self.path = checked_path(path)
        _require_openable(self.path, read_only)
        self.name = str(path) if self.path else "The store in RAM"
        self.read_only = read_only
        self.is_fork = False
        self.lock = threading.RLock()
        self._db: sqlite3.Connection | None = None
        try:
            self._open(copy_of)
        except BaseException:
            self.close()
            raise

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """A store in RAM that holds what `copying.as_bytes` gave."""
        with closing(sqlite3.connect(":memory:")) as source:
            # Bytes 18 and 19 ask for a WAL, which an image in RAM cannot have.
            source.deserialize(b"".join((data[:18], b"\1\1", memoryview(data)[20:])))
            # An image cannot grow past 1 GB, so it is copied once more.
            return cls(None, read_only=False, copy_of=source)

    def close(self) -> None:
        with self.lock:
            if self._db:
                self._db.close()
            self._db = None

    @property
    def closed(self) -> bool:
        return self._db is None

    @contextmanager
    def connection(self, name: str | None = None) -> Iterator[sqlite3.Connection]:
        """`name` is the file that errors speak of, if not this one."""
        with self.lock, self._explained(name):
            if self._db is None:
                raise StoreError("This memory is closed. Open it again with Memory(path).")
            yield self._db

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[sqlite3.Connection]:
        if write:
            self.require_writable()
        with self.connection() as db:
            try:
                db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                yield db
                db.commit()
            except BaseException:
                db.rollback()
                raise

    def require_writable(self) -> None:
        if self.read_only:
            raise StoreError(f"{self.name} is open for reading. Open it without read_only=True.")

    def _open(self, copy_of: sqlite3.Connection | None) -> None:
        mode = "ro" if self.read_only else "rwc"
        with self._explained():
            self._db = sqlite3.connect(
                f"{self.path.as_uri()}?mode={mode}" if self.path else ":memory:",
                uri=True,
                timeout=BUSY_SECONDS,
                isolation_level=None,
                check_same_thread=False,
            )
        with self.connection() as db:
            if copy_of:
                copy_of.backup(db)
            outdated = migrations.format_version(db, self.name) < len(migrations.MIGRATIONS)
            self._require_whole_pages(db)
            if self.read_only and outdated:
                raise StoreError(
                    f"{self.name} is blank or in an older format. Open it once without "
                    "read_only=True, which brings it up to date."
                )
            if self.read_only:
                return
            use_wal(db)
            for pragma in ("secure_delete = ON", "foreign_keys = ON", "synchronous = FULL"):
                db.execute(f"PRAGMA {pragma}")
        if outdated:
            with self.transaction(write=True) as db:
                migrations.migrate(db, self.name)

    def _require_whole_pages(self, db: sqlite3.Connection) -> None:
        """SQLite notices missing pages, but reads the lost part of a last page as zeros."""
        if self.path is None:
            return
        # A checkpoint may be midway through a page, which the WAL then still holds.
        wal = Path(f"{self.path}-wal")
        page_size = db.execute("PRAGMA page_size").fetchall()[0][0]
        if self.path.stat().st_size % page_size and not (wal.exists() and wal.stat().st_size):
            raise StoreError(f"{self.name}: {_ADVICE[sqlite3.SQLITE_CORRUPT]}")

    @contextmanager
    def _explained(self, name: str | None = None) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            advice = _ADVICE.get(code, "Nothing was changed. memory.check() lists any faults.")
            raise StoreError(f"{name or self.name}: {error}. {advice}") from error


def checked_path(path: str | os.PathLike[str] | None) -> Path | None:
    """Where a store's file is or could be. `None` stands for RAM."""
    if path is None or path == ":memory:":
        return None
    if not isinstance(path, str | os.PathLike):
        raise InvalidInputError(f"path must be a file's path or None; got {type(path).__name__}.")
    try:
        file = Path(path).expanduser().resolve()
        is_folder = file.is_dir()
    except (OSError, RuntimeError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise StoreError(f"{str(path)[:200]!r} cannot be used ({reason}). Mend the path.") from None
    if is_folder:
        raise StoreError(
            f"{str(path)!r} is a folder. Give a file for the store, as in "
            "Memory('team.db'), then read the folder with ingest()."
        )
    if not file.parent.is_dir():
        raise StoreError(f"The folder {file.parent} does not exist. Create it, or mend the path.")
    return file


def _require_openable(file: Path | None, read_only: bool) -> None:
    if file is None:
        if read_only:
            raise InvalidInputError("read_only=True needs the path of an existing store.")
        return
    if read_only and not file.exists():
        raise StoreError(f"There is no store at {file}. Check the path, or ingest into it first.")
    # SQLite would take a one-byte file for a blank database, and overwrite it.
    if file.exists() and file.stat().st_size == 1:
        raise StoreError(f"{file} is not a workbench store. Give another path.")
