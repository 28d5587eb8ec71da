"""Storing a change to an agent's task together with its entries in the audit log."""

from workbench.graph.tasks import HALTED, TaskRecord
from workbench.store import audit
from workbench.store.transactions import Writer


def save(writer: Writer, task: TaskRecord, before: TaskRecord) -> None:
    """A step that waits is logged by its ticket."""
    writer.put_task(task)
    if task.status != "waiting":
        writer.close_ticket(task.id, "void")
    if task.is_erased:
        # A guess at the text could be checked against a seal.
        writer.wipe_seals(task.id)
    for number, (old, new) in enumerate(zip(before.steps, task.steps, strict=True), 1):
        if old.status != new.status and new.status != "waiting":
            log(writer, task, "step", step=number, tool=new.tool, rule=new.rule, outcome=new.status)
    if before.is_open and not task.is_open:
        log(writer, task, "task", outcome=task.status)


def log(writer: Writer, task: TaskRecord, event: str, **detail: object) -> None:
    audit.add(writer, event, {**detail, "user": task.user, "task": task.id}, task.drew_on)


def halt_all(writer: Writer) -> None:
    """In the kill switch's own transaction, so that no step can start after it."""
    for task in filter(lambda task: task.is_open, writer.tasks(holding_text=True)):
        stopped = task.ended("stopped", HALTED)
        if task.is_erased:
            stopped = stopped.erased()
            writer.request_erasure()
        save(writer, stopped, task)
