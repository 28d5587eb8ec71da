"""`Agent` and its tasks: recall, plan, approve, act, reflect."""

import getpass
import os
import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import polars as pl

from workbench import checks
from workbench.agent import planner
from workbench.agent.approval import Ticket
from workbench.agent.plan import (
    Plan,
    as_text,
    card,
    decision,
    evidence_list,
    heading,
    remark,
    step_list,
)
from workbench.agent.plan_checks import Checker, Limits, Registry
from workbench.agent.runner import Runner, as_interrupted, note_ids, observation_id
from workbench.agent.task_log import Ledger
from workbench.agent.tool import Tool, firewall_of, masked
from workbench.answer.ask import Model
from workbench.engine import engine_of
from workbench.errors import InvalidInputError, PlanError, TicketError
from workbench.graph import ids
from workbench.graph.provenance import is_version
from workbench.graph.records import Node
from workbench.graph.tasks import Step, TaskRecord
from workbench.llm.model import LLM, llm_for
from workbench.memory import Memory
from workbench.safety.urls import Fetcher, Resolver, system_resolver

if TYPE_CHECKING:
    import httpx

_DAY = 86_400


class Task:
    """A run as it stands now: each attribute is read from the store. It displays as a panel.

    >>> import workbench as wb
    >>> agent = wb.Agent(wb.Memory(embedder=None))
    >>> task = agent.run(wb.Plan("Note it", [wb.Step("write_memory", {"text": "Kilns are hot."})]))
    >>> task.status, agent.approve(task.ticket).status, task.status
    ('waiting', 'done', 'done')
    """

    def __init__(self, agent: "Agent", id: str) -> None:
        self.agent, self.id = agent, id

    @property
    def goal(self) -> str:
        """As it was given, with any secret masked."""
        return self._record().goal

    @property
    def status(self) -> str:
        """running, waiting, expired, done, failed, rejected, stopped or interrupted."""
        return self._status(self._record(), self.ticket)

    @property
    def reason(self) -> str | None:
        """Why it ended early. The failed step has the `error`."""
        return self._record().reason

    @property
    def steps(self) -> tuple[Step, ...]:
        """Each with its `status`, and its `output` or `error`."""
        return self._record().steps

    @property
    def ticket(self) -> Ticket | None:
        """The one that it waits on, even if that has expired."""
        return ledger_of(self.agent).ticket(self.id)

    @property
    def evidence(self) -> list[Node]:
        """The memories that were recalled for the goal, as they are now."""
        return self._nodes(self._record().evidence)

    @property
    def observation(self) -> Node | None:
        """The memory that reflection made of it, once it has ended."""
        return next(iter(self._nodes((observation_id(self.id),))), None)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Task) and other.id == self.id

    def __hash__(self) -> int:
        return hash(self.id)

    def __repr__(self) -> str:
        if engine_of(self.agent.memory).store.closed:
            return "Task(its memory is closed)"
        record = self._record()
        title = f"Task {record.goal!r}: {self._status(record, self.ticket)}. {record.reason or ''}"
        return as_text(f"{title.strip()} {_caution(record)}".strip(), record.steps)

    def _repr_mimebundle_(self, **options: Any) -> Any:
        from workbench.widgets.agent.panel import display_of

        return display_of(self, **options)

    def _html(self, *, has_buttons: bool) -> str:
        # One reading of the task, between two of its ticket, so that the buttons match the text.
        while True:
            ticket, record = self.ticket, self._record()
            if ticket == self.ticket:
                break
        status, firewall = self._status(record, ticket), firewall_of(self.agent.memory)
        author = f"Planned by {record.model}" if record.model else "Planned in Python"
        erased = "Its text was erased with a memory that it drew on." if record.is_erased else ""
        evidence = [
            (masked(firewall, _name_of(node), 80), masked(firewall, node.text, 600))
            for node in self._nodes(record.evidence)
        ]
        asking = ""
        if ticket is not None and has_buttons:
            obstacle = str(ledger_of(self.agent).copy_refusal(record) or "")
            asking = decision(
                ticket.id, ticket.expires, is_expired=status == "expired", obstacle=obstacle
            )
        if status == "expired":
            record = record.with_step(replace(record.step, status=status))
        return card(
            heading(record.goal, status),
            remark(f"{author}, for {record.user}. {record.reason or ''} {erased}"),
            remark(_caution(record)),
            evidence_list(evidence),
            step_list(record.steps, asking=asking),
        )

    def _record(self) -> TaskRecord:
        record = ledger_of(self.agent).task(self.id)
        is_silent = "running" in (record.status, record.step.status)
        return as_interrupted(record) if is_silent and self._now() > record.due else record

    def _status(self, record: TaskRecord, ticket: Ticket | None) -> str:
        return "expired" if ticket and self._now() >= ticket.expires.timestamp() else record.status

    def _nodes(self, node_ids: tuple[str, ...]) -> list[Node]:
        with engine_of(self.agent.memory).store.read() as reader:
            current = dict.fromkeys(filter(None, map(reader.current_id, node_ids)))
            return list(map(reader.node, current))

    def _now(self) -> float:
        return ledger_of(self.agent).now()


def html_of(task: Task, *, has_buttons: bool) -> str:
    return task._html(has_buttons=has_buttons)


def _caution(record: TaskRecord) -> str:
    is_outdated = any(map(is_version, record.drew_on))
    return "A source that it drew on has changed since." if is_outdated else ""


def _name_of(node: Node) -> str:
    if node.heading or not node.id.startswith(ids.PREFIX):
        return node.heading or node.id
    return node.source if node.source and node.file else node.kind.capitalize()


class Agent:
    """Runs plans over a memory, and asks before each consequential step.

    docs/agent.md explains each argument. In a notebook it displays the tasks that wait.

    >>> import workbench as wb
    >>> agent = wb.Agent(wb.Memory(embedder=None), user="mara")
    >>> task = agent.run(wb.Plan("Start", [wb.Step("create_project", {"name": "Kiln"})]))
    >>> agent
    Agent(user='mara', no model, 1 pending)
    >>> agent.approve(task.ticket).status
    'done'
    >>> other = wb.Plan("Start", [wb.Step("create_project", {"name": "Glaze"})])
    >>> agent.reject(agent.run(other).ticket).status, agent.cancel(agent.run(other)).status
    ('rejected', 'stopped')
    """

    def __init__(
        self,
        memory: Memory,
        llm: Model | None = None,
        *,
        user: str | None = None,
        tools: Iterable[Tool | Callable[..., object]] = (),
        policy: Mapping[str, str] | None = None,
        folder: str | os.PathLike[str] | None = None,
        allow_code: bool = False,
        max_steps: int = 8,
        max_seconds: float = 300,
        max_output: int = 20_000,
        ticket_minutes: float = 15,
        reflect: bool = True,
        resolver: Resolver = system_resolver,
        transport: "httpx.BaseTransport | None" = None,
    ) -> None:
        if not isinstance(memory, Memory):
            raise InvalidInputError(f"An agent needs a Memory; got {type(memory).__name__}.")
        self.memory = memory
        self.llm = llm
        self._user = _logged_in() if user is None else checks.label("user", user)
        limits = Limits(
            checks.whole_number("max_steps", max_steps, 1, 100),
            checks.number("max_seconds", max_seconds, 0.001, _DAY),
            checks.whole_number("max_output", max_output, 1, 100_000),
            checks.number("ticket_minutes", ticket_minutes, 0.001, 30 * 24 * 60),
        )
        if not callable(resolver) or not (
            transport is None or hasattr(transport, "handle_request")
        ):
            raise InvalidInputError(
                "resolver must be a function from a host to its addresses, and transport an httpx "
                "transport. Leave them out to use the network."
            )
        self._registry = Registry(memory, tools, folder, allow_code, Fetcher(resolver, transport))
        self.policy = {} if policy is None else policy
        self._checker = Checker(memory, self._registry, limits)
        self._ledger = Ledger(memory, self._user, limits)
        self._runner = Runner(self._checker, self._ledger, checks.flag("reflect", reflect))

    @property
    def llm(self) -> LLM | None:
        """The model that plans. Assign anything that `llm=` takes."""
        return self._llm

    @llm.setter
    def llm(self, llm: Model | None) -> None:
        self._llm = None if llm is None else llm_for(llm)

    @property
    def user(self) -> str:
        """Whose tasks and tickets these are. It is a name, not a login."""
        return self._user

    @property
    def policy(self) -> Mapping[str, str]:
        """Tool name → "allow", "gate" or "deny". Assign a whole dict to change it."""
        return MappingProxyType(self._registry.policy)

    @policy.setter
    def policy(self, policy: Mapping[str, str]) -> None:
        self._registry.set_policy(policy)

    @property
    def tools(self) -> pl.DataFrame:
        """Each tool, whether it is safe, and the rule that holds for it now."""
        rows = [
            (name, tool.safe, self._registry.rule_for(name), tool.description)
            for name, tool in self._registry.tools.items()
        ]
        return pl.DataFrame(rows, schema=["name", "safe", "rule", "description"], orient="row")

    @property
    def tasks(self) -> list[Task]:
        """This user's tasks in this workspace, from any kernel, oldest first."""
        return [Task(self, task_id) for task_id in self._ledger.task_ids()]

    @property
    def pending(self) -> list[Ticket]:
        """The tickets that this user can approve now."""
        ledger = self._ledger
        tickets = (ledger.ticket(t.id) for t in ledger.waiting() if not ledger.copy_refusal(t))
        return [t for t in tickets if t is not None and ledger.now() < t.expires.timestamp()]

    def plan(self, goal: str | Plan) -> Plan:
        """Have the model plan for a goal, or check a plan of your own. Runs nothing.

        >>> import workbench as wb
        >>> agent = wb.Agent(wb.Memory(embedder=None))
        >>> agent.plan(wb.Plan("Look", [wb.Step("search_memory", {"query": "kiln"})]))
        Plan for 'Look'
          1. search_memory(query='kiln', k=5): runs without asking
             Reads up to 5 memories, and changes nothing.
        """
        return self._checked(goal)[0]

    def run(self, goal: str | Plan) -> Task:
        """Plan, then take the steps until one needs approval, one fails, or all are done.

        A plan that is refused raises `PlanError`. A step that fails raises nothing: see the
        task's `status`.
        """
        plan, drew_on = self._checked(goal)
        task_id, seconds = secrets.token_hex(8), self._checker.limits.seconds
        record = TaskRecord(
            id=task_id,
            user=self._user,
            place=self._ledger.place,
            goal=plan.goal,
            steps=tuple(plan.steps),
            seconds_left=seconds,
            due=self._ledger.due(seconds),
            model=plan.model,
            evidence=tuple(plan.evidence),
            drew_on=drew_on,
            notes=note_ids(task_id, plan.goal),
        )
        self._runner.carry_on(self._ledger.open(record))
        return Task(self, task_id)

    def approve(self, ticket: Ticket | str) -> Task:
        """Run this ticket's step, and go on up to the next that needs approval.

        A ticket that is refused raises `TicketError`, and its step does not run.
        """
        with self._deciding(ticket) as ticket_id:
            record = self._runner.approve(ticket_id, ticket if isinstance(ticket, Ticket) else None)
        self._runner.carry_on(record)
        return Task(self, record.id)

    def reject(self, ticket: Ticket | str) -> Task:
        """End the task without running this ticket's step, or any later one."""
        with self._deciding(ticket) as ticket_id:
            record = self._ledger.reject(ticket_id)
        self._runner.note(record)
        return Task(self, record.id)

    def renew(self, ticket: Ticket | str) -> Task:
        """Replace a ticket, expired or not, with a new one for the step as it would run now.

        >>> import workbench as wb
        >>> clock = wb.SimulatedClock()
        >>> agent = wb.Agent(wb.Memory(embedder=None, clock=clock))
        >>> task = agent.run(wb.Plan("Start", [wb.Step("create_project", {"name": "Kiln"})]))
        >>> _ = clock.advance(hours=1)
        >>> task.status, agent.renew(task.ticket).status
        ('expired', 'waiting')
        """
        with self._deciding(ticket) as ticket_id:
            return Task(self, self._runner.renew(ticket_id).id)

    def cancel(self, task: Task) -> Task:
        """Stop a task, in whichever kernel it runs. One that has ended stays as it is."""
        self._runner.cancel(self._own(task))
        return Task(self, task.id)

    def forget(self, task: Task) -> Task:
        """Stop a task, and erase its goal, arguments, outputs and observation. Undoes nothing.

        >>> import workbench as wb
        >>> agent = wb.Agent(wb.Memory(embedder=None))
        >>> task = agent.run(wb.Plan("Look", [wb.Step("search_memory", {"query": "Owen"})]))
        >>> agent.forget(task)
        Task '(erased)': done.
          1. search_memory(): done
        """
        self._ledger.erase(self._own(task))
        engine_of(self.memory).finish_forgetting()
        return Task(self, task.id)

    def __repr__(self) -> str:
        state = "closed" if engine_of(self.memory).store.closed else f"{len(self.pending)} pending"
        return f"Agent(user={self._user!r}, {self.llm.name if self.llm else 'no model'}, {state})"

    def _repr_mimebundle_(self, **options: Any) -> Any:
        from workbench.widgets.agent.panel import display_of

        return display_of(self, **options)

    def _checked(self, given: str | Plan) -> tuple[Plan, tuple[str, ...]]:
        try:
            return planner.checked_plan(self._checker, self.llm, given)
        except PlanError:
            self._ledger.log_refused_plan()
            raise

    def _own(self, task: Task) -> TaskRecord:
        if not isinstance(task, Task):
            raise InvalidInputError(f"Give one of agent.tasks; got {type(task).__name__}.")
        record = self._ledger.task(task.id)
        if record.user != self._user:
            raise InvalidInputError("The task is another user's. agent.tasks lists yours.")
        return record

    @contextmanager
    def _deciding(self, ticket: Ticket | str) -> Iterator[str]:
        """Gives the ticket's id, and logs a refusal."""
        engine_of(self.memory).store.require_writable()
        ticket_id = _id_of(ticket)
        try:
            yield ticket_id
        except TicketError as error:
            self._ledger.log_refused_ticket(ticket_id, error.reason)
            raise


def ledger_of(agent: Agent) -> Ledger:
    return agent._ledger


def _id_of(ticket: object) -> str:
    if ticket is None:
        raise InvalidInputError(
            "The ticket is None, as it is for a task that no longer waits. See task.status."
        )
    if not isinstance(ticket, Ticket | str):
        raise InvalidInputError(
            f"Give a ticket or its id; got {type(ticket).__name__}. "
            "Pass task.ticket, or one of agent.pending."
        )
    return checks.text("A ticket's id", ticket.id if isinstance(ticket, Ticket) else ticket)


def _logged_in() -> str:
    try:
        return os.environ.get("JUPYTERHUB_USER") or getpass.getuser()
    except (ImportError, KeyError, OSError):
        raise InvalidInputError("This system names no user. Pass user=.") from None
