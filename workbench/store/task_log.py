"""Storing a change to a task together with its entries in the audit log."""

from typing import TYPE_CHECKING

from workbench.store import audit, tasks
from workbench.store.task_records import HALTED, TaskRecord

if TYPE_CHECKING:
    from workbench.store.writer import Writer


def save(writer: "Writer", task: TaskRecord, before: TaskRecord) -> None:
    """A step that waits is logged by its ticket."""
    tasks.put(writer, task)
    for number, (old, new) in enumerate(zip(before.steps, task.steps, strict=True), 1):
        if old.status != new.status and new.status != "waiting":
            log(writer, task, "step", step=number, tool=new.tool, rule=new.rule, outcome=new.status)
    if before.is_open and not task.is_open:
        log(writer, task, "task", outcome=task.status)


def log(writer: "Writer", task: TaskRecord, event: str, **detail: object) -> None:
    audit.add(writer, event, {**detail, "user": task.user, "task": task.id}, task.drew_on)


def halt_all(writer: "Writer") -> None:
    """In the kill switch's own transaction, so that no step can start after it."""
    for task in tasks.select(writer, "status IN ('running', 'waiting')"):
        stopped = task.ended("stopped", HALTED)
        if task.is_erased:
            stopped = stopped.erased()
            writer.request_erasure()
        save(writer, stopped, task)
