"""Changing a stored node, and keeping what it said before."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any

from workbench import checks
from workbench.encoders.embedder import is_own
from workbench.errors import InvalidInputError
from workbench.formats.batch import Batch
from workbench.graph import ids
from workbench.graph.records import Node, is_bare, require_in_order
from workbench.ingest.embedding import Embedding
from workbench.ingest.report import Progress
from workbench.ingest.writing import write_batches
from workbench.store.tables import NODES, SCREENINGS
from workbench.store.transactions import Writer, is_worded_alike
from workbench.store.workspace import Workspace


class _ChangedMeanwhileError(Exception):
    pass


def changes_from(
    text: object, title: object, at: object, valid_until: object, metadata: object
) -> dict[str, Any]:
    """Checked, and without those that are unset."""
    changes: dict[str, Any] = {}
    if text is not None:
        changes["text"] = checks.text("text", text)
    if title is not None:
        changes["title"] = checks.text("title", title).strip() or None
    if at is not None:
        changes["at"] = checks.moment("at", at)
    if valid_until is not None:
        is_lifted = isinstance(valid_until, str) and not valid_until.strip()
        changes["valid_until"] = None if is_lifted else checks.moment("valid_until", valid_until)
    if metadata is not None:
        changes["metadata"] = checks.json_object("metadata", metadata)
    return changes


def update(
    workspace: Workspace, embedding: Embedding, node_id: str, changes: Mapping[str, Any]
) -> None:
    """The new text is embedded outside the lock, so it starts again if another writer was first."""
    while True:
        with workspace.read() as reader:
            old, held = reader.node(node_id), reader.vectors_of(reader.node_key(node_id))
        at = changes.get("at") or _date_of_change(old, changes, workspace.now())
        new = _changed(old, {**changes, "at": at} if at and old.at else changes)
        # With no embedder to make another, the user's own vector is better than none.
        is_kept = held and is_own(held) and (not embedding.name or is_worded_alike(old, new))
        batch = Batch([new], vectors={node_id: held} if held and is_kept else {}, is_verbatim=True)
        keep = partial(_keep_version, old=old, new=new, at=at)
        with suppress(_ChangedMeanwhileError):
            write_batches(workspace, embedding, [batch], Progress(False), first=keep)
            return


def _date_of_change(node: Node, changes: Mapping[str, Any], now: datetime) -> datetime | None:
    """None for a mere correction: of all but the text, or of what does not hold now.

    A turn and a file's passage were said when they were, so an edit of them is one too.
    """
    is_current = (node.at or now) <= now and not (node.valid_until and node.valid_until <= now)
    is_news = changes.get("text", node.text) != node.text and not (
        node.speaker or node.thread or node.file
    )
    is_renewed = "valid_until" in changes and (node.at or now) <= now
    ends = changes.get("valid_until") or now
    return now if is_news and (is_current or is_renewed) and ends >= now else None


def _changed(node: Node, changes: Mapping[str, Any]) -> Node:
    if node.version_of:
        raise InvalidInputError(
            f"{node.id!r} is an earlier version of {node.version_of!r}. It can be forgotten, but "
            "not changed."
        )
    given = changes.get("metadata", {})
    metadata = {k: v for k, v in (node.metadata | given).items() if v is not None or k not in given}
    changed = replace(node, **{**changes, "metadata": metadata})
    require_in_order(changed)
    return changed


def _keep_version(writer: Writer, old: Node, new: Node, at: datetime | None) -> None:
    """The change counts from `at`. With none it is a correction, and the old version never held."""
    if repr(NODES.encode(writer.node(old.id))) != repr(NODES.encode(old)):
        raise _ChangedMeanwhileError
    earlier = writer.select(NODES, version_of=old.id)
    start = old.at or max(filter(None, (v.valid_until for v in earlier.values())), default=None)
    is_same = is_bare(old) or (is_worded_alike(old, new) and old.metadata == new.metadata)
    for key, held in earlier.items():
        # A change that is dated back ends all that was said since. A new date moves the last end.
        if (
            at
            and held.valid_until
            and (held.valid_until > at or (is_same and _led_to(held, start)))
        ):
            moved = replace(held, at=held.at and min(held.at, at), valid_until=at)
            writer.put_node(moved, writer.vectors_of(key))
    if is_same:
        return
    end = min(at, old.valid_until or at) if at else start
    if start and end and start > end:
        # The first version was only told late, and held until the change.
        start = end if earlier else None
    version = replace(
        old,
        id=ids.generated("earlier", old.id, writer.now, writer.last_key(NODES)),
        version_of=old.id,
        at=start,
        valid_until=end,
        # Its place in a document stays the current node's.
        file=None,
        document=None,
        span=None,
        links=(),
        names=tuple(name for name in old.names if name.role == "mention"),
    )
    writer.put_node(version, writer.vectors_of(writer.node_key(old.id)))
    if screened := writer.find(SCREENINGS, old.id):
        writer.put(SCREENINGS, replace(screened[1], id=version.id))


def _led_to(version: Node, start: datetime | None) -> bool:
    return version.valid_until == start != version.at
