"""The audit log: append-only and hash-chained. It changes no result, so it raises no revision.

An entry names a passage by two hashes, of its id and of its text, under a salt that is stored with
the node. When the node goes, so does all that could tie an entry to it.
"""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from workbench import checks
from workbench.errors import StoreError
from workbench.graph.safety import AuditEntry
from workbench.store.reader import Reader
from workbench.store.rows import AUDIT, NODES

if TYPE_CHECKING:
    from workbench.store.workspace import Workspace
    from workbench.store.writer import Writer

WRITE = "write"
_SALTED = "SELECT id, salt, title, text FROM nodes WHERE"


def record(
    workspace: "Workspace", event: str, detail: Mapping[str, Any], node_ids: Iterable[str] = ()
) -> None:
    """A read-only memory keeps no log."""
    if not workspace.database.read_only:
        with workspace.write() as writer:
            add(writer, event, detail, node_ids)


def add(
    writer: "Writer", event: str, detail: Mapping[str, Any], node_ids: Iterable[str] = ()
) -> None:
    """Inside the transaction that makes the change."""
    query = f"{_SALTED} workspace = ? AND id = ?"
    rows = (
        row for i in node_ids for row in writer.db.execute(query, (writer.workspace, i)).fetchall()
    )
    _append(writer, event, detail, rows)


def note_write(writer: "Writer") -> None:
    """Log what a transaction changed, unless an entry of its own says all of it."""
    changed = Counter(table for table, _ in writer.touched if table != "workspaces")
    has_entry = changed.pop(AUDIT.name, 0)
    if changed and not writer.has_adopted_log and (NODES.name in changed or not has_entry):
        keys = sorted(key for table, key in writer.touched if table == NODES.name)
        rows = (
            row for k in keys for row in writer.db.execute(f"{_SALTED} key = ?", (k,)).fetchall()
        )
        detail = {"changed": dict(sorted(changed.items())), "removed": len(writer.removed)}
        _append(writer, WRITE, detail, rows)


def adopt(writer: "Writer", entries: list[AuditEntry], salts: Mapping[str, bytes]) -> None:
    """Go on with a dump's log. Two chains cannot be joined, so a log of one's own is kept."""
    if entries and not _head(writer):
        query = "UPDATE nodes SET salt = ? WHERE workspace = ? AND id = ?"
        writer.db.executemany(query, ((salt, writer.workspace, i) for i, salt in salts.items()))
        for entry in entries:
            _put(writer, entry)
        writer.has_adopted_log = True


def entries(reader: Reader) -> list[AuditEntry]:
    log = list(_stored(reader))
    if None in log:
        raise StoreError(
            f"Entry {log.index(None) + 1} of the audit log cannot be read. memory.verify_audit() "
            "lists all its faults; restore the store from a backup."
        )
    return [entry for entry in log if entry]


def passages_by_mark(reader: Reader) -> dict[str, tuple[str, str]]:
    """Under the hash of its id: each stored node's id, and the hash of its text as it is now."""
    rows = reader.db.execute(f"{_SALTED} workspace = ?", (reader.workspace,)).fetchall()
    return {mark: (row[0], digest) for row in rows for mark, digest in [_hashes(*row)]}


def faults(reader: Reader, known_hash: str | None) -> Iterator[str]:
    previous: str | None = ""  # None after an entry that cannot be read.
    is_known = known_hash is None
    written: dict[str, str] = {}
    for number, entry in enumerate(_stored(reader), 1):
        if entry is None or entry.id != _sealed(entry).id:
            yield f"Entry {number} was altered."
        elif previous not in (entry.previous, None):
            yield f"An entry before number {number} was removed, moved or replaced."
        previous = entry.id if entry else None
        is_known = is_known or previous == known_hash
        written.update(entry.passages if entry and entry.kind == WRITE else ())
    if previous not in (_head(reader), None):
        yield "The log does not end where it should: its last entries were removed or replaced."
    if not is_known:
        yield "No entry has the given hash: the log was rewritten, or is another one."
    for mark, (node_id, digest) in passages_by_mark(reader).items():
        if written.get(mark) != digest:
            yield f"The passage {node_id!r} is not as the log last saw it."


def _stored(reader: Reader) -> Iterator[AuditEntry | None]:
    """Oldest first. An entry that is too damaged to be read is None."""
    query = f"{AUDIT.select} WHERE r.workspace = ? ORDER BY r.key"
    for row in reader.db.execute(query, (reader.workspace,)).fetchall():
        try:
            (entry,) = AUDIT.decode([row]).values()
            is_sound = all(list(map(type, pair)) == [str, str] for pair in entry.passages)
        except (TypeError, ValueError):
            is_sound = False
        yield entry if is_sound else None


def _append(writer: "Writer", event: str, detail: Mapping[str, Any], rows: Iterable[Any]) -> None:
    entry = AuditEntry(
        id="",
        kind=event,
        metadata=checks.json_object("detail", detail),
        at=writer.now,
        previous=_head(writer),
        passages=tuple(_hashes(*row) for row in rows),
    )
    _put(writer, _sealed(entry))


def _put(writer: "Writer", entry: AuditEntry) -> None:
    writer.put(AUDIT, entry)
    query = "UPDATE workspaces SET audit_head = ? WHERE key = ?"
    writer.db.execute(query, (entry.id, writer.workspace))


def _head(reader: Reader) -> str:
    query = "SELECT audit_head FROM workspaces WHERE key = ?"
    return str(reader.db.execute(query, (reader.workspace,)).fetchall()[0][0])


def _sealed(entry: AuditEntry) -> AuditEntry:
    said = [entry.previous, entry.at.isoformat(), entry.kind, entry.metadata, entry.passages]
    return replace(entry, id=hashlib.sha256(json.dumps(said, sort_keys=True).encode()).hexdigest())


def _hashes(node_id: str, salt: bytes, title: str | None, text: str) -> tuple[str, str]:
    mark, digest = (
        hashlib.blake2b(json.dumps(part).encode(), key=salt, digest_size=16).hexdigest()
        for part in (node_id, [title, text])
    )
    return mark, digest
