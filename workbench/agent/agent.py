"""`Agent`: recall, plan, approve, act, reflect."""

import getpass
import os
import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import polars as pl

from workbench import checks
from workbench.agent import planner
from workbench.agent.checking import Checker, Limits
from workbench.agent.ledger import Ledger
from workbench.agent.plan import Plan
from workbench.agent.reflection import note_ids
from workbench.agent.registry import Registry
from workbench.agent.runner import Runner
from workbench.agent.task import Task
from workbench.agent.ticket import Ticket, refusal
from workbench.agent.tool import Tool
from workbench.answer.asking import Model
from workbench.errors import InvalidInputError, PlanError, TicketError
from workbench.llm.model import llm_for
from workbench.memory import Memory
from workbench.safety.fetching import Fetcher
from workbench.safety.urls import Resolver, system_resolver
from workbench.store.task_records import TaskRecord

if TYPE_CHECKING:
    import httpx

_DAY = 86_400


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
        self.llm = None if llm is None else llm_for(llm)
        self._user = _logged_in() if user is None else checks.label("user", user)
        limits = Limits(
            checks.whole_number("max_steps", max_steps, 1, 100),
            checks.number("max_seconds", max_seconds, 0.001, _DAY),
            checks.whole_number("max_output", max_output, 1, 100_000),
            checks.number("ticket_minutes", ticket_minutes, 0.001, 30 * 24 * 60),
        )
        self._registry = Registry(memory, tools, folder, allow_code, Fetcher(resolver, transport))
        self.policy = {} if policy is None else policy
        self._checker = Checker(memory, self._registry, limits)
        self._ledger = Ledger(memory, self._user, limits)
        self._runner = Runner(self._checker, self._ledger, checks.flag("reflect", reflect))

    @property
    def user(self) -> str:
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
        tickets = (
            ledger.ticket(task.id) for task in ledger.waiting() if task.place == ledger.place
        )
        return [t for t in tickets if t is not None and ledger.now() < t.expires.timestamp()]

    def plan(self, goal: str | Plan) -> Plan:
        """Have the model plan for a goal, or check a plan of your own. Runs nothing."""
        return self._checked(goal)[0]

    def run(self, goal: str | Plan) -> Task:
        """Plan, then take the steps until one needs approval, one fails, or all are done."""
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
        """Run this ticket's step, and go on up to the next that needs approval."""
        with self._logging_refusals():
            shown = ticket if isinstance(ticket, Ticket) else None
            record = self._runner.approve(_id_of(ticket), shown)
        self._runner.carry_on(record)
        return Task(self, record.id)

    def reject(self, ticket: Ticket | str) -> Task:
        """End the task without running this ticket's step, or any later one."""
        with self._logging_refusals():
            record = self._ledger.reject(_id_of(ticket))
        self._runner.note(record)
        return Task(self, record.id)

    def renew(self, task: Task) -> Task:
        """Give a waiting or expired task a new ticket, in place of its old one."""
        record = self._own(task)
        if (ticket := self._ledger.ticket(record.id)) is None:
            raise InvalidInputError("This task waits on no ticket. Run its plan again.")
        with self._logging_refusals():
            self._runner.renew(record, ticket)
        return Task(self, record.id)

    def cancel(self, task: Task) -> Task:
        """Stop a task, in whichever kernel it runs. One that has ended stays as it is."""
        self._runner.cancel(self._own(task))
        return Task(self, task.id)

    def __repr__(self) -> str:
        state = "closed" if self.memory._database.closed else f"{len(self.pending)} pending"
        return f"Agent(user={self._user!r}, {self.llm.name if self.llm else 'no model'}, {state})"

    def _repr_mimebundle_(self, **options: Any) -> Any:
        from workbench.widgets.agent import display_of

        return display_of(self, **options)

    def _checked(self, given: str | Plan) -> tuple[Plan, tuple[str, ...]]:
        try:
            return planner.checked_plan(self._checker, self.llm, given)
        except PlanError:
            self._ledger.log_refusal("plan")
            raise

    def _own(self, task: Task) -> TaskRecord:
        if not isinstance(task, Task):
            raise InvalidInputError(f"Give one of agent.tasks; got {type(task).__name__}.")
        record = self._ledger.task(task.id)
        if record.user != self._user:
            raise refusal("user")
        return record

    @contextmanager
    def _logging_refusals(self) -> Iterator[None]:
        self.memory._database.require_writable()
        try:
            yield
        except TicketError as error:
            self._ledger.log_refusal("ticket", reason=error.reason)
            raise


def _id_of(ticket: object) -> str:
    if not isinstance(ticket, Ticket | str):
        raise InvalidInputError(
            f"Give a ticket or its id; got {type(ticket).__name__}. agent.pending lists them."
        )
    return checks.text("A ticket's id", ticket.id if isinstance(ticket, Ticket) else ticket)


def _logged_in() -> str:
    try:
        return os.environ.get("JUPYTERHUB_USER") or getpass.getuser()
    except (ImportError, KeyError, OSError):
        raise InvalidInputError("This system names no user. Pass user=.") from None
