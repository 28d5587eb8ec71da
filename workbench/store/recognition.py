"""Telling a store from other files, without changing anything."""

import sqlite3
from contextlib import closing
from pathlib import Path

from workbench.store.migrations import APPLICATION_ID


def is_store(path: Path) -> bool:
    # Without `immutable`, SQLite leaves its two side files beside a closed database.
    is_in_use = Path(f"{path.resolve()}-wal").exists()
    address = f"{path.resolve().as_uri()}?{'mode=ro' if is_in_use else 'immutable=1'}"
    try:
        with closing(sqlite3.connect(address, uri=True)) as db:
            return bool(db.execute("PRAGMA application_id").fetchone()[0] == APPLICATION_ID)
    except sqlite3.Error:
        return False
