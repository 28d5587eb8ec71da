"""Finding faults in a store."""

import sqlite3

from workbench.store.sqlite.files import DAMAGED, code_of

# What `str.strip` removes: a text of only these gets no vector.
_SPACES = "".join(filter(str.isspace, map(chr, range(0x3001))))

_FAULTS = {
    "Synapse {} has an end outside its workspace": """
        SELECT id FROM synapses AS s WHERE workspace = :here AND 2 != (
            SELECT count(*) FROM nodes WHERE key IN (s.source, s.target) AND +workspace = :here)
    """,
    "Hyperedge {} has fewer than two members": """
        SELECT id FROM hyperedges AS h WHERE workspace = :here AND 2 > (
            SELECT count(*) FROM members CROSS JOIN nodes ON nodes.key = node
            WHERE hyperedge = h.key AND workspace = :here)
    """,
    "Node {} has no vector; reembed() makes it again": """
        SELECT id FROM nodes WHERE workspace = :here AND :embedder IS NOT NULL
            AND key NOT IN (SELECT node FROM vectors)
            AND (trim(text, :spaces) != '' OR title != id OR speaker IS NOT NULL)
    """,
    "The retention of {} belongs to no node": """
        SELECT id FROM retentions AS r WHERE workspace = :here
            AND NOT EXISTS (SELECT 1 FROM nodes WHERE workspace = :here AND id = r.id)
    """,
    "Erasure {} is pending; close other readers of the file, then write or open it again": """
        SELECT key FROM pending_erasures
    """,
}


def store_faults(db: sqlite3.Connection, workspace: int, embedder: str | None) -> list[str]:
    values = {"here": workspace, "embedder": embedder, "spaces": _SPACES}
    if damage := _damage(db):
        return [*damage, DAMAGED]
    faults = []
    for table, _, parent, _ in db.execute("PRAGMA foreign_key_check").fetchall():
        faults.append(f"A row of {table} points to a missing row of {parent}.")
    for message, query in _FAULTS.items():
        faults += [f"{message.format(repr(r))}." for (r,) in db.execute(query, values).fetchall()]
    return faults


def _damage(db: sqlite3.Connection) -> list[str]:
    try:
        return [line for (line,) in db.execute("PRAGMA integrity_check").fetchall() if line != "ok"]
    except sqlite3.DatabaseError as error:
        if code_of(error) != sqlite3.SQLITE_CORRUPT:
            raise
        # SQLite would raise the same again at the commit.
        db.rollback()
        return [f"SQLite cannot read every page: {error}."]
