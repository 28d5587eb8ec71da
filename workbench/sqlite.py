"""Two SQLite procedures that both the store and the vector cache need."""

import sqlite3
import time

BUSY_SECONDS = 60.0
_READER_WAIT_MS = 1000


def use_wal(db: sqlite3.Connection) -> None:
    """Switch to WAL. SQLite skips its busy handler for this, so racing openers retry here."""
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            db.execute("PRAGMA journal_mode = WAL").fetchall()
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.02)
        else:
            return


def wipe_free_space(db: sqlite3.Connection, *, vacuum: bool) -> bool:
    """Clear deleted bytes from the file and its WAL. False if another connection blocks that.

    `secure_delete` alone misses copies that page splits leave behind, hence the VACUUM.
    """
    db.execute(f"PRAGMA busy_timeout = {_READER_WAIT_MS}")
    try:
        # Checking first keeps a blocked retry from writing a copy of the file into the WAL.
        if not _empty_wal(db):
            return False
        if vacuum:
            db.execute("VACUUM")
        return _empty_wal(db)
    finally:
        db.execute(f"PRAGMA busy_timeout = {int(BUSY_SECONDS * 1000)}")


def _empty_wal(db: sqlite3.Connection) -> bool:
    # A blocked checkpoint raises nothing; it reports "busy" in its first column.
    return not db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()[0][0]
