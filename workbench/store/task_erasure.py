"""Taking a forgotten node's text out of the agent's tasks, and out of what was noted of them."""

import json
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from workbench.store import task_log, tasks
from workbench.store.quotations import Originals
from workbench.store.rows import NODES
from workbench.store.task_records import FORGET, REFLECTION, TaskRecord

if TYPE_CHECKING:
    from workbench.store.writer import Writer

REMOVED = "A passage that it drew on has been removed."
HOLDS_TEXT = "status IN ('running', 'waiting') OR NOT json_extract(body, '$.is_erased')"


def erase_tasks(writer: "Writer", node_ids: Collection[str], named: Collection[str]) -> None:
    """Call it while the nodes are still stored.

    Only the `named` are looked for by their words: what goes with them may quote others too.
    """
    held = tasks.select(writer, HOLDS_TEXT)
    if not held:
        return
    gone = set(node_ids)
    listed = "r.id IN (SELECT value FROM json_each(?)) AND r.source IS NOT ?"
    # Notes share their wording with every task, and are found by id.
    nodes = writer.select(NODES, listed, json.dumps(list(named)), REFLECTION).values()
    originals = Originals(node.text for node in nodes)
    erased, kept = [], []
    for task in held:
        if gone.isdisjoint((*task.drew_on, *task.notes)) and not quotes(task, originals):
            kept.append(task)
        else:
            erased.append(task)
            task_log.save(writer, _without(task, gone, originals), task)
    _delete_notes(writer, _notes_of(erased) - _notes_of(kept) - gone)


def erase_task(writer: "Writer", task: TaskRecord) -> None:
    """Its goal's node stays for as long as another task has the same goal."""
    task_log.save(writer, withdrawn(task, "It was forgotten."), task)
    _delete_notes(writer, set(task.notes) - _notes_of(tasks.select(writer, HOLDS_TEXT)))
    writer.request_erasure()


def withdrawn(task: TaskRecord, reason: str = REMOVED) -> TaskRecord:
    """Erased, and stopped if it had not ended."""
    return (task.ended("stopped", reason) if task.is_open else task).erased()


def _notes_of(held: Iterable[TaskRecord]) -> set[str]:
    return {note for task in held for note in task.notes}


def _delete_notes(writer: "Writer", note_ids: set[str]) -> None:
    if stored := [note for note in sorted(note_ids) if writer.find(NODES, note)]:
        writer.erase_nodes(stored)


def quotes(task: TaskRecord, originals: Originals) -> bool:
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
