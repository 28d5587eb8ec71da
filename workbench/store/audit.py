"""The audit log. Writing to it changes no result, so it raises no revision."""

from collections.abc import Iterable, Mapping
from typing import Any

from workbench import checks
from workbench.graph import ids
from workbench.graph.safety import AuditEntry
from workbench.store.rows import AUDIT, NODES
from workbench.store.workspace import Workspace
from workbench.store.writer import Writer

ENTRIES_KEPT = 10_000


def record(
    workspace: Workspace, event: str, detail: Mapping[str, Any], node_ids: Iterable[str] = ()
) -> None:
    """A read-only memory keeps no log."""
    if not workspace.database.read_only:
        with workspace.write() as writer:
            add(writer, event, detail, node_ids)


def add(
    writer: Writer, event: str, detail: Mapping[str, Any], node_ids: Iterable[str] = ()
) -> None:
    """Inside the transaction that makes the change."""
    values = checks.json_object("detail", detail)
    entry = AuditEntry(
        id=ids.generated("audit", writer.now, event, writer.last_key(AUDIT)),
        kind=event,
        metadata=values,
        at=writer.now,
        drew_on=tuple(node_id for node_id in node_ids if writer.find(NODES, node_id)),
    )
    writer.put(AUDIT, entry)
    writer.db.execute(
        "DELETE FROM audit WHERE workspace = :here AND key <= ("
        "SELECT key FROM audit WHERE workspace = :here ORDER BY key DESC LIMIT 1 OFFSET :kept)",
        {"here": writer.workspace, "kept": ENTRIES_KEPT},
    )
