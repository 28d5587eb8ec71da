"""Keeping track of what messages and tasks drew on, as nodes are edited."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from workbench.graph.logs import blanked
from workbench.graph.provenance import OUTDATED, is_version
from workbench.graph.records import Node
from workbench.graph.tasks import REFLECTION
from workbench.store.erasure import quotes
from workbench.store.tables import MESSAGES, NODES, VERSIONS
from workbench.store.transactions import Reader, Writer
from workbench.text.quotations import Originals

# The ids that now stand for each id that was drawn on.
Standing = Mapping[str, tuple[str, ...]]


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


def redirect(writer: Writer, old: Mapping[str, Node], standing: Standing) -> None:
    """Let the messages and tasks that drew on these nodes refer to what now stands for them."""

    def redirected(drew_on: Iterable[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(new for i in drew_on for new in standing.get(i, (i,))))

    changed = {node_id for node_id, ids in standing.items() if any(map(is_version, ids))}
    for message in writer.messages_drawing_on(old):
        if message.kind == "extraction":
            # A cached reply, which is of use only for the very text that it was made from.
            left = redirected(i for i in message.drew_on if i not in changed)
            writer.put(MESSAGES, replace(message, drew_on=left) if left else blanked(message))
            continue
        about = message.metadata | ({} if changed.isdisjoint(message.drew_on) else {OUTDATED: True})
        writer.put(MESSAGES, replace(message, drew_on=redirected(message.drew_on), metadata=about))
    held = writer.tasks(holding_text=True)
    # Later there will be no text by which to find a task that quotes it.
    texts = {i: old[i].text for i in changed if held and old[i].source != REFLECTION}
    any_of_them = Originals(texts.values())
    for task in held:
        suspects = texts if quotes(task, any_of_them) else {}
        quoted = [i for i, text in suspects.items() if quotes(task, Originals([text]))]
        if (drew_on := redirected((*task.drew_on, *quoted))) != task.drew_on:
            writer.put_task(replace(task, drew_on=drew_on))
