"""Leave to run one step, once."""

import hashlib
import json
import os
import warnings
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from workbench.agent import plan
from workbench.errors import TicketError, WorkbenchWarning
from workbench.graph.tasks import Step, TaskRecord
from workbench.store import cache_folder

_REFUSALS = {
    "unknown": "There is no such ticket in this store. agent.pending lists yours.",
    "workspace": "The ticket belongs to another workspace. Open the memory with that one.",
    "user": "The ticket belongs to another user, who alone can approve or reject it.",
    "used": "The ticket has been used, and counts only once.",
    "void": "The ticket was withdrawn: its task has stopped, or has a newer ticket.",
    "expired": "The ticket has expired. agent.renew(ticket) makes a new one.",
    "altered": "The ticket, or its stored step, is not as it was issued. Reject it and plan again.",
    "copy": "This store is a backup, a fork or a moved copy of the one that issued the ticket. "
    "Approve it there, or reject it and plan again.",
    "halted": "The kill switch stopped the task. Run its plan again after memory.resume().",
    "changed": "What the step would do has changed since it was shown. Review the new ticket.",
    "denied": "This agent cannot run the step.",
}


@dataclass(frozen=True, kw_only=True, repr=False)
class Ticket:
    """A step that waits for its user, exactly as it would run. Give it to `agent.approve`.

    `step` is its number in its task, from 1. Printed, it shows the arguments and the diff in full.

    >>> import workbench as wb
    >>> agent = wb.Agent(wb.Memory(embedder=None), user="mara")
    >>> plan = wb.Plan("Start", [wb.Step("create_project", {"name": "Kiln"})])
    >>> print(agent.run(plan).ticket)
    Step 1, create_project, for mara: Creates the project 'Kiln'.
      name = 'Kiln'
      description = ''
      members = []
    """

    id: str
    task_id: str
    step: int
    tool: str
    arguments: dict[str, Any] = field(hash=False)
    impact: str
    diff: str
    user: str
    workspace: str
    expires: datetime

    def __repr__(self) -> str:
        call = plan.call(self.tool, self.arguments)
        return plan.visible(f"Ticket(step {self.step}, {call}, for {self.user})")

    def __str__(self) -> str:
        lines = [f"Step {self.step}, {self.tool}, for {self.user}: {self.impact}"]
        lines += [f"  {name} = {value!r}" for name, value in self.arguments.items()]
        return plan.visible("\n".join(filter(None, [*lines, self.diff])))

    def _repr_html_(self) -> str:
        step = Step(self.tool, self.arguments, impact=self.impact, diff=self.diff, status="waiting")
        title = plan.heading(f"Step {self.step}, for {self.user}", "ticket")
        return plan.card(title, plan.step_list([step], start=self.step))


def ticket_for(task: TaskRecord, ticket_id: str, workspace: str, expires: datetime) -> Ticket:
    step = task.step
    return Ticket(
        id=ticket_id,
        task_id=task.id,
        step=task.position + 1,
        tool=step.tool,
        arguments=step.arguments,
        impact=step.impact,
        diff=step.diff,
        user=task.user,
        workspace=workspace,
        expires=expires,
    )


def seal_of(ticket: Ticket, task: TaskRecord) -> str:
    """As JSON, since `==` takes True for 1."""
    bound = json.dumps([asdict(ticket), task.place, task.basis], default=str, skipkeys=True)
    return hashlib.sha256(bound.encode()).hexdigest()


def refusal(reason: str, more: str = "") -> TicketError:
    error = TicketError(f"{_REFUSALS[reason]} {more}".strip())
    error.reason = reason
    return error


# A mark outside the store for each approved step.
#
# An older copy of the store, put back at its path, has forgotten the approval. The mark has not.


def leave_receipt(task: TaskRecord) -> None:
    try:
        file = _file_for(task)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
    except OSError as error:
        warnings.warn(
            f"The approval is noted only in the store, so a restored backup could repeat it "
            f"({error}). Set WORKBENCH_CACHE to a folder that you may write to.",
            WorkbenchWarning,
            stacklevel=5,
        )


def has_receipt(task: TaskRecord) -> bool:
    return os.path.exists(_file_for(task))  # noqa: PTH110  Path.exists raises if it may not look.


def _file_for(task: TaskRecord) -> Path:
    name = hashlib.sha256(f"{task.id} {task.position}".encode()).hexdigest()[:32]
    return cache_folder() / "approved" / name
