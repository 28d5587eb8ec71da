"""Wiping deleted records from the store, its WAL, its snapshots and the vector cache."""

from workbench.errors import StoreError
from workbench.sqlite import wipe_free_space
from workbench.store import snapshots
from workbench.store.database import Database
from workbench.text.embedder import evict_cached


def finish_erasure(database: Database) -> bool:
    """Carry out the pending requests. False if something blocks that; they then stay pending."""
    try:
        with database.transaction(write=False) as db:
            newest = db.execute("SELECT max(key) FROM pending_erasures").fetchall()[0][0]
            if newest is None:
                return True
            retired = db.execute("SELECT content_hash FROM retired_vectors").fetchall()
        # A fork shares the cache with its original, which still has these passages.
        evicted = (
            not retired
            or database.is_fork
            or evict_cached(content_hash for (content_hash,) in retired)
        )
        if evicted and retired:
            with database.transaction(write=True) as db:
                db.executemany("DELETE FROM retired_vectors WHERE content_hash = ?", retired)
        is_unindexed = database.path is None or snapshots.remove_all(database.path)
        with database.connection() as db:
            if not (wipe_free_space(db, vacuum=True) and evicted and is_unindexed):
                return False
        with database.transaction(write=True) as db:
            db.execute("DELETE FROM pending_erasures WHERE key <= ?", (newest,))
    except StoreError:
        # The write that asked for this has committed, so it must not be reported as failed.
        return False
    return True
