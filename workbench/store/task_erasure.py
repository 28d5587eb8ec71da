"""Taking a deleted node's text out of the agent's tasks, and out of what was noted of them."""

import json
from collections.abc import Collection
from dataclasses import replace
from typing import TYPE_CHECKING

from workbench.store import tasks
from workbench.store.quotations import Originals
from workbench.store.rows import NODES
from workbench.store.task_records import FORGET, REFLECTION, TaskRecord

if TYPE_CHECKING:
    from workbench.store.writer import Writer

REMOVED = "A passage that it drew on has been removed."
_HOLDS_TEXT = "status IN ('running', 'waiting') OR NOT json_extract(body, '$.is_erased')"


def erase_tasks(writer: "Writer", node_ids: Collection[str]) -> None:
    """Call it while the nodes are still stored."""
    held = tasks.select(writer, _HOLDS_TEXT)
    if not held:
        return
    gone = set(node_ids)
    listed = "r.id IN (SELECT value FROM json_each(?)) AND r.source IS NOT ?"
    # Notes share their wording with every task, and are found by id.
    nodes = writer.select(NODES, listed, json.dumps(list(gone)), REFLECTION).values()
    originals = Originals(node.text for node in nodes)
    stale, kept = set[str](), set[str]()
    for task in held:
        if gone.isdisjoint((*task.drew_on, *task.notes)) and not _quotes(task, originals):
            kept.update(task.notes)
        else:
            stale.update(task.notes)
            tasks.put(writer, _without(task, gone, originals))
    if notes := [note for note in sorted(stale - kept - gone) if writer.find(NODES, note)]:
        writer.delete_nodes(notes)


def withdrawn(task: TaskRecord) -> TaskRecord:
    """Erased, and stopped if it had not ended."""
    return (task.ended("stopped", REMOVED) if task.is_open else task).erased()


def _quotes(task: TaskRecord, originals: Originals) -> bool:
    said = [(s.arguments, s.reason, s.impact, s.diff, s.output, s.error) for s in task.steps]
    return originals.are_quoted_in([task.goal, said])


def _without(task: TaskRecord, gone: set[str], originals: Originals) -> TaskRecord:
    """A task that is itself forgetting keeps the arguments of its later steps until it ends."""
    if task.status != "running" or (task.step.tool, task.step.status) != (FORGET, "running"):
        return withdrawn(task)
    done, later = task.steps[: task.position + 1], task.steps[task.position + 1 :]
    if originals.are_quoted_in([step.arguments for step in later]):
        return withdrawn(task)
    steps = (
        *(step.without_text() for step in done),
        *(replace(step.without_text(), arguments=step.arguments) for step in later),
    )
    drew_on = tuple(node_id for node_id in task.drew_on if node_id not in gone)
    return replace(task.erased(), steps=steps, drew_on=drew_on)
