"""The audit log: append-only and hash-chained. It changes no result, so it raises no revision.

An entry names a passage by two hashes, of its id and of its text, under a salt that is stored with
the node. When the node goes, so does all that could tie an entry to it.
"""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import UTC
from typing import Any

import polars as pl

from workbench import checks
from workbench.errors import StoreError
from workbench.graph.logs import AuditEntry
from workbench.store.tables import AUDIT, NODES
from workbench.store.transactions import WORKSPACES, Reader, SaltedNode, Writer

WRITE = "write"
_COLUMNS: dict[str, Any] = {
    "at": pl.Datetime("us", "UTC"),
    **dict.fromkeys(("event", "detail"), pl.String),
    **dict.fromkeys(("ids", "hashes"), pl.List(pl.String)),
    **dict.fromkeys(("previous", "hash"), pl.String),
}


def add(
    writer: Writer, event: str, detail: Mapping[str, Any], node_ids: Iterable[str] = ()
) -> None:
    """Inside the transaction that makes the change."""
    _append(writer, event, detail, filter(None, map(writer.key_of, node_ids)))


def note_write(writer: Writer) -> None:
    """Log what a transaction changed, unless an entry of its own says all of it."""
    changed = Counter(table for table, _ in writer.touched if table != WORKSPACES)
    has_entry = changed.pop(AUDIT.name, 0)
    if changed and not writer.has_adopted_log and (NODES.name in changed or not has_entry):
        keys = sorted(key for table, key in writer.touched if table == NODES.name)
        detail = {"changed": dict(sorted(changed.items())), "removed": len(writer.removed)}
        _append(writer, WRITE, detail, keys)


def adopt(writer: Writer, entries: list[AuditEntry], salts: Mapping[str, bytes]) -> None:
    """Go on with a dump's log. Two chains cannot be joined, so a log of one's own is kept."""
    if entries and not writer.audit_head():
        writer.set_salts(salts)
        for entry in entries:
            _put(writer, entry)
        writer.has_adopted_log = True


def entries(reader: Reader) -> list[AuditEntry]:
    log = list(reader.audit_entries())
    if None in log:
        raise StoreError(
            f"Entry {log.index(None) + 1} of the audit log cannot be read. memory.verify_audit() "
            "lists all its faults; restore the store from a backup."
        )
    return [entry for entry in log if entry]


def frame(reader: Reader) -> pl.DataFrame:
    known = passages_by_mark(reader)
    rows = [
        (
            *(e.at.astimezone(UTC), e.kind, json.dumps(e.metadata, ensure_ascii=False)),
            [known[mark][0] if mark in known else None for mark, _ in e.passages],
            *([digest for _, digest in e.passages], e.previous, e.id),
        )
        for e in entries(reader)
    ]
    return pl.DataFrame(rows, schema=_COLUMNS, orient="row")


def passages_by_mark(reader: Reader) -> dict[str, tuple[str, str]]:
    """Under the hash of its id: each stored node's id, and the hash of its text as it is now."""
    return {mark: (n.id, digest) for n in reader.salted() for mark, digest in [_hashes(n)]}


def faults(reader: Reader, known_hash: str | None) -> Iterator[str]:
    previous: str | None = ""  # None after an entry that cannot be read.
    is_known = known_hash is None
    written: dict[str, str] = {}
    for number, entry in enumerate(reader.audit_entries(), 1):
        if entry is None or entry.id != _sealed(entry).id:
            yield f"Entry {number} was altered."
        elif previous not in (entry.previous, None):
            yield f"An entry before number {number} was removed, moved or replaced."
        previous = entry.id if entry else None
        is_known = is_known or previous == known_hash
        written.update(entry.passages if entry and entry.kind == WRITE else ())
    if previous not in (reader.audit_head(), None):
        yield "The log does not end where it should: its last entries were removed or replaced."
    if not is_known:
        yield "No entry has the given hash: the log was rewritten, or is another one."
    for mark, (node_id, digest) in passages_by_mark(reader).items():
        if written.get(mark) != digest:
            yield f"The passage {node_id!r} is not as the log last saw it."


def _append(writer: Writer, event: str, detail: Mapping[str, Any], keys: Iterable[int]) -> None:
    entry = AuditEntry(
        id="",
        kind=event,
        metadata=checks.json_object("detail", detail),
        at=writer.now,
        previous=writer.audit_head(),
        passages=tuple(map(_hashes, writer.salted(keys))),
    )
    _put(writer, _sealed(entry))


def _put(writer: Writer, entry: AuditEntry) -> None:
    writer.put(AUDIT, entry)
    writer.set_audit_head(entry.id)


def _sealed(entry: AuditEntry) -> AuditEntry:
    said = [entry.previous, entry.at.isoformat(), entry.kind, entry.metadata, entry.passages]
    return replace(entry, id=hashlib.sha256(json.dumps(said, sort_keys=True).encode()).hexdigest())


def _hashes(node: SaltedNode) -> tuple[str, str]:
    mark, digest = (
        hashlib.blake2b(json.dumps(part).encode(), key=node.salt, digest_size=16).hexdigest()
        for part in (node.id, [node.title, node.text])
    )
    return mark, digest
