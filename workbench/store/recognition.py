"""Telling a store from other files, without changing anything."""

import sqlite3
from contextlib import closing
from pathlib import Path

from workbench.sqlite import uri_of
from workbench.store.migrations import APPLICATION_ID
from workbench.store.paths import is_in_use


def is_store(path: Path) -> bool:
    # Plain `mode=ro` would create or rewrite the side files of another program's database.
    file = path.resolve()
    address = f"{uri_of(file)}?{'mode=ro&readonly_shm=1' if is_in_use(file) else 'immutable=1'}"
    try:
        with closing(sqlite3.connect(address, uri=True)) as db:
            return bool(db.execute("PRAGMA application_id").fetchone()[0] == APPLICATION_ID)
    except sqlite3.Error:
        return False
