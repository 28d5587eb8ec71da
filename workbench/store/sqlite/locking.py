"""Waiting for SQLite's locks, and wiping free space: for the store and the vector cache."""

import os
import sqlite3
import time
from pathlib import PurePath
from urllib.parse import quote_from_bytes

BUSY_SECONDS = 60.0
_WAIT_LONG = f"PRAGMA busy_timeout = {int(BUSY_SECONDS * 1000)}"
_WAIT_FOR_READERS = "PRAGMA busy_timeout = 1000"
_DO_NOT_WAIT = "PRAGMA busy_timeout = 0"


def code_of(error: BaseException | None) -> int:
    """SQLite's primary result code, or 0."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def uri_of(file: PurePath) -> str:
    """For an absolute path. `as_uri` gives a Windows share a host, which SQLite refuses."""
    path = file.as_posix()
    return (
        f"file://{'' if path.startswith('/') else '/'}{quote_from_bytes(os.fsencode(path), '/:')}"
    )


def use_wal(db: sqlite3.Connection) -> None:
    """Switch to WAL. SQLite skips its busy handler for this, so racing openers retry here."""
    _when_free(db, "PRAGMA journal_mode = WAL")


def begin_writing(db: sqlite3.Connection) -> None:
    """Wait for the write lock in Python, since no interrupt reaches SQLite's own waiting."""
    try:
        db.execute(_DO_NOT_WAIT)
        _when_free(db, "BEGIN IMMEDIATE")
    finally:
        db.execute(_WAIT_LONG)


def wipe_free_space(db: sqlite3.Connection, *, vacuum: bool) -> bool:
    """Clear deleted bytes from the file and its WAL. False if another connection blocks that.

    `secure_delete` alone misses copies that page splits leave behind, hence the VACUUM.
    """
    try:
        db.execute(_WAIT_FOR_READERS)
        # Checking first keeps a blocked retry from writing a copy of the file into the WAL.
        if not _empty_wal(db):
            return False
        if vacuum:
            try:
                db.execute("VACUUM")
            except sqlite3.Error:
                # On a full disk, the unfinished copy would keep the last free space.
                _empty_wal(db)
                raise
        return _empty_wal(db)
    finally:
        db.execute(_WAIT_LONG)


def _when_free(db: sqlite3.Connection, statement: str) -> None:
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            db.execute(statement).fetchall()
        except sqlite3.OperationalError as error:
            if code_of(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.002)
        else:
            return


def _empty_wal(db: sqlite3.Connection) -> bool:
    # A blocked checkpoint raises nothing; it reports "busy" in its first column.
    return not db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()[0][0]
