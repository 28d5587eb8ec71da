"""Earlier versions of nodes, and the messages and tasks that drew on them."""

import json
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from workbench.graph.provenance import DREW_ON, OUTDATED, Version, is_version
from workbench.graph.records import Node
from workbench.store import mentions, task_erasure, tasks
from workbench.store.quotations import Originals
from workbench.store.reader import Reader
from workbench.store.rows import MESSAGES, NODES, VERSIONS
from workbench.store.task_records import REFLECTION

if TYPE_CHECKING:
    from workbench.store.writer import Writer

# The ids that now stand for each id that was drawn on.
Standing = Mapping[str, tuple[str, ...]]


def earlier(reader: Reader, node_ids: Iterable[str], given: Iterable[Version]) -> list[Version]:
    """These versions, and all that came before them or before these nodes."""
    found: dict[int, Version] = {}
    for version in given:
        found |= reader.select(VERSIONS, "r.id = ?", version.id)
    newest = reader.last_key(VERSIONS) + 1
    unvisited = [(node_id, newest) for node_id in node_ids]
    unvisited += [(version.node, key) for key, version in found.items()]
    while unvisited:
        # An id may be used again, so only what came before counts.
        node_id, before = unvisited.pop()
        for column in ("node", "successor"):
            held = reader.select(VERSIONS, f"r.{column} = ? AND +r.key < ?", node_id, before)
            unvisited += [(version.node, key) for key, version in held.items() if key not in found]
            found |= held
    return list(found.values())


def made_of(reader: Reader, versions: Collection[Version]) -> set[str]:
    """The nodes in which a model or an agent may have repeated one of these."""
    version_ids = {version.id for version in versions}
    condition = f"r.origin = 'model' AND json_type(r.metadata, '$.{DREW_ON}') = 'array'"
    made = reader.select(NODES, condition).values() if versions else ()
    return {node.id for node in made if version_ids.intersection(map(str, node.metadata[DREW_ON]))}


def as_stored(reader: Reader, drew_on: Iterable[str]) -> tuple[str, ...] | None:
    """A node that has gone since it was read gives its last version. None if one is forgotten."""
    found = []
    for record_id in drew_on:
        if (
            reader.find(VERSIONS, record_id)
            if is_version(record_id)
            else reader.find(NODES, record_id)
        ):
            found.append(record_id)
        elif version := reader.last_version(record_id):
            found.append(version.id)
        else:
            return None
    return tuple(dict.fromkeys(found))


def redirect(writer: "Writer", old: Mapping[str, Node], standing: Standing) -> None:
    """Let the messages and tasks that drew on these nodes refer to what now stands for them."""

    def redirected(drew_on: Iterable[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(new for i in drew_on for new in standing.get(i, (i,))))

    changed = {node_id for node_id, ids in standing.items() if any(map(is_version, ids))}
    for message in writer.select(MESSAGES, mentions.DREW_ON, json.dumps(list(old))).values():
        if message.kind == "extraction":
            # A cached reply, which is of use only for the very text that it was made from.
            left = redirected(i for i in message.drew_on if i not in changed)
            writer.put(
                MESSAGES, replace(message, drew_on=left) if left else mentions.blanked(message)
            )
            continue
        about = message.metadata | ({} if changed.isdisjoint(message.drew_on) else {OUTDATED: True})
        writer.put(MESSAGES, replace(message, drew_on=redirected(message.drew_on), metadata=about))
    held = tasks.select(writer, task_erasure.HOLDS_TEXT)
    # Later there will be no text by which to find a task that quotes it.
    texts = {i: old[i].text for i in changed if held and old[i].source != REFLECTION}
    any_of_them = Originals(texts.values())
    for task in held:
        suspects = texts if task_erasure.quotes(task, any_of_them) else {}
        quoted = [i for i, text in suspects.items() if task_erasure.quotes(task, Originals([text]))]
        if (drew_on := redirected((*task.drew_on, *quoted))) != task.drew_on:
            tasks.put(writer, replace(task, drew_on=drew_on))
