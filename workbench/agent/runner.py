"""Taking a task from step to step until it ends or has to ask, and noting what it did."""

import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from workbench.agent.approval import Ticket, refusal
from workbench.agent.memory_tools import evidence_links, shortened, with_versions
from workbench.agent.plan_checks import Checker, Ready
from workbench.agent.task_log import Ledger
from workbench.agent.tool import Scope, Worker, call, explained, firewall_of, screened
from workbench.engine import engine_of
from workbench.errors import (
    InvalidInputError,
    TicketError,
    UnknownIdError,
    WorkbenchError,
    WorkbenchWarning,
)
from workbench.formats.batch import Batch
from workbench.graph import ids
from workbench.graph.provenance import is_version
from workbench.graph.records import Node, synapse_from
from workbench.graph.tasks import HALTED, REFLECTION, Step, TaskRecord
from workbench.memory import Memory

_IMPORTANCE, _WIDTH = 0.75, 200

_CANCELLED = "It was cancelled."
_OUT_OF_TIME = "It ran out of time. Raise max_seconds."
_ABANDONED = "The tool was asked to stop, but a Python function cannot be made to. It may yet act."


# What a task did, as an observation that is linked to its goal and its evidence.
#
# The agent words it, and leaves out what the tools returned: fetched text that reached the memory
# this way would have been written without approval.


def note_ids(task_id: str, goal: str) -> tuple[str, str]:
    """Of the observation, and of the goal, which tasks with the same goal share."""
    return observation_id(task_id), ids.generated("note", "goal", goal)


def reflect(memory: Memory, task: TaskRecord, as_stored: Callable[[], TaskRecord]) -> None:
    try:
        engine_of(memory).write(_batch(memory, task))
    except UnknownIdError:  # Its evidence was edited or forgotten just now.
        stored = as_stored()
        engine_of(memory).write(
            _batch(memory, task.erased() if stored.drew_on == task.drew_on else stored)
        )
    else:
        if not task.is_erased and as_stored().is_erased:
            memory.forget(task.notes)


def observation_id(task_id: str) -> str:
    return ids.generated("note", "observation", task_id)


def _batch(memory: Memory, task: TaskRecord) -> Batch:
    subject = "A task" if task.is_erased else f'The task "{shortened(task.goal, _WIDTH)}"'
    lines = [f"{subject} ended: {task.status}. {task.reason or ''}".strip()]
    lines += [_line(number, step) for number, step in enumerate(task.steps, 1)]
    observation = Node(
        id=observation_id(task.id),
        kind="observation",
        origin="model",
        source=REFLECTION,
        text="\n".join(lines),
        at=engine_of(memory).store.now(),
        memory_type="episodic",
        importance=_IMPORTANCE,
        metadata={"task": task.id, "user": task.user, "status": task.status},
    )
    if task.is_erased:
        return Batch([observation])
    goal = Node(id=task.notes[1], kind="goal", origin="model", source=REFLECTION, text=task.goal)
    link = synapse_from(observation.id, goal.id, kind="part_of", directed=True, origin="model")
    links = evidence_links(
        observation.id, (i for i in task.drew_on if i != goal.id and not is_version(i))
    )
    return Batch([with_versions(observation, task.drew_on), goal], [link, *links])


def _line(number: int, step: Step) -> str:
    """Only a step that a person approved is described."""
    was_approved = (step.rule, step.status) == ("gate", "done")
    impact = shortened(step.impact, _WIDTH) if was_approved else ""
    return f"Step {number}, {step.tool}: {step.status}. {impact}".strip()


@dataclass(frozen=True)
class Result:
    status: str
    output: str | None = None
    error: str | None = None
    drew_on: tuple[str, ...] = ()


@dataclass(frozen=True)
class Runner:
    checker: Checker
    ledger: Ledger
    reflects: bool

    def carry_on(self, task: TaskRecord) -> None:
        """Only for the caller whose transaction set the task running."""
        try:
            while task.status == "running":
                task = self._run(task) if task.step.status == "running" else self._reach(task)
        except BaseException:
            if not engine_of(self.checker.memory).store.closed:
                self.ledger.change(task, _interrupted)
            raise
        self.note(task)

    def approve(self, ticket_id: str, shown: Ticket | None) -> TaskRecord:
        """Gives the task, with its step set running."""
        ticket, task = self.ledger.presented(ticket_id, shown)
        if self.checker.memory.halted:  # A dump can turn it on, without stopping any task.
            self._end(task, "stopped", HALTED)
            raise refusal("halted")
        try:
            ready = self._as_it_would_run(task)
        except TicketError:
            self.ledger.presented(ticket_id, shown)  # Another kernel may just have run it.
            raise
        if (ready.step, ready.basis) != (task.step, task.basis):
            self.ledger.reissue(ticket, ready)
            raise refusal("changed")
        return self.ledger.consume(ticket)

    def renew(self, ticket_id: str) -> TaskRecord:
        ticket, task = self.ledger.presented(ticket_id, None, may_be_expired=True)
        return self.ledger.reissue(ticket, self._as_it_would_run(task))

    def cancel(self, task: TaskRecord) -> None:
        stopped = self._end(task, "stopped", _CANCELLED)
        if task.status == "waiting":  # Whoever runs a step notes its end.
            self.note(stopped)

    def note(self, task: TaskRecord) -> None:
        if not self.reflects or task.is_open or self.checker.memory.read_only:
            return
        try:
            reflect(self.checker.memory, task, partial(self.ledger.task, task.id))
        except WorkbenchError as error:  # Raised, it would read as if the steps had not run.
            message = f"The task ended as {task.status}, but no observation was stored: {error}"
            warnings.warn(message, WorkbenchWarning, stacklevel=4)

    def _as_it_would_run(self, task: TaskRecord) -> Ready:
        try:
            return self.checker.again(task.step)
        except Exception as error:
            raise refusal("denied", self.checker.said(explained(error))) from None

    def _reach(self, task: TaskRecord) -> TaskRecord:
        if self.checker.memory.halted:
            return self._end(task, "stopped", HALTED)
        if task.seconds_left <= 0:
            return self._end(task, "failed", _OUT_OF_TIME)
        try:
            ready = self.checker.step(task.steps, task.position)
        except Exception as error:
            result = Result("failed", error=self.checker.said(explained(error)))
            return self.ledger.change(task, partial(self._finished, result, 0))
        return self.ledger.reach(task, ready)

    def _run(self, task: TaskRecord) -> TaskRecord:
        memory, started = self.checker.memory, time.monotonic()
        tool = self.checker.registry.named(task.step.tool)
        scope = Scope(task.seconds_left, self.checker.limits.output, task.drew_on)
        worker = Worker(partial(call, tool, task.step.arguments), scope)
        worker.run(lambda: not memory.halted and self.ledger.task(task.id).is_open)
        seconds = time.monotonic() - started
        result = self._result_of(worker, is_late=seconds >= task.seconds_left)
        if result.status != "done" and memory.halted:
            self._end(task, "stopped", HALTED)
        return self.ledger.change(task, partial(self._finished, result, seconds))

    def _result_of(self, worker: Worker, *, is_late: bool) -> Result:
        output, error = worker.output, worker.error
        if output is not None:
            firewall, most = firewall_of(self.checker.memory), self.checker.limits.output
            try:
                return Result("done", screened(firewall, output, most), drew_on=output.drew_on)
            except InvalidInputError as withheld:
                return Result("failed", error=str(withheld))
        if error is None:
            return Result("interrupted", error=_ABANDONED)
        if worker.was_stopped:
            return Result("failed", error=_OUT_OF_TIME if is_late else "It was stopped midway.")
        return Result("failed", error=self.checker.said(explained(error)))

    def _finished(self, result: Result, seconds: float, task: TaskRecord) -> TaskRecord:
        if not task.is_open and task.step.status != "running":
            return task
        step = replace(task.step, status=result.status, output=result.output, error=result.error)
        left = task.seconds_left - seconds
        task = task.with_step(step, result.drew_on, seconds_left=left, due=self.ledger.due(left))
        if not task.is_open:
            return task
        if result.status == "done" and task.position + 1 < len(task.steps):
            return replace(task, position=task.position + 1)
        return task.ended(*_outcome(task))

    def _end(self, task: TaskRecord, status: str, reason: str) -> TaskRecord:
        return self.ledger.change(task, lambda t: t.ended(status, reason) if t.is_open else t)


def _outcome(task: TaskRecord) -> tuple[str, str | None]:
    if task.step.status == "done":
        return "done", None
    if task.seconds_left <= 0:
        return "failed", _OUT_OF_TIME
    return "failed", f"Step {task.position + 1} failed."


def _interrupted(task: TaskRecord) -> TaskRecord:
    return as_interrupted(task) if task.status == "running" else task


def as_interrupted(task: TaskRecord) -> TaskRecord:
    if task.step.status == "running":
        error = "It started, and never reported. Check whether it took effect."
        task = task.with_step(replace(task.step, status="interrupted", error=error))
    reason = "Its kernel was interrupted, or died. No step will run again."
    return task.ended("interrupted", reason) if task.is_open else task
