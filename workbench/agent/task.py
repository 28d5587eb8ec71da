"""One run of a plan."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from workbench.agent import display
from workbench.agent.reflection import observation_id
from workbench.agent.runner import as_interrupted
from workbench.agent.screening import firewall_of, masked
from workbench.agent.ticket import Ticket
from workbench.engine import engine_of
from workbench.graph import ids
from workbench.graph.provenance import is_version
from workbench.graph.records import Node
from workbench.graph.tasks import Step, TaskRecord

if TYPE_CHECKING:
    from workbench.agent.agent import Agent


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
        return self.agent._ledger.ticket(self.id)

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
        return display.as_text(f"{title.strip()} {_caution(record)}".strip(), record.steps)

    def _repr_mimebundle_(self, **options: Any) -> Any:
        from workbench.widgets.agent import display_of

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
            obstacle = str(self.agent._ledger.copy_refusal(record) or "")
            asking = display.decision(
                ticket.id, ticket.expires, is_expired=status == "expired", obstacle=obstacle
            )
        if status == "expired":
            record = record.with_step(replace(record.step, status=status))
        return display.card(
            display.heading(record.goal, status),
            display.remark(f"{author}, for {record.user}. {record.reason or ''} {erased}"),
            display.remark(_caution(record)),
            display.evidence_list(evidence),
            display.step_list(record.steps, asking=asking),
        )

    def _record(self) -> TaskRecord:
        record = self.agent._ledger.task(self.id)
        is_silent = "running" in (record.status, record.step.status)
        return as_interrupted(record) if is_silent and self._now() > record.due else record

    def _status(self, record: TaskRecord, ticket: Ticket | None) -> str:
        return "expired" if ticket and self._now() >= ticket.expires.timestamp() else record.status

    def _nodes(self, node_ids: tuple[str, ...]) -> list[Node]:
        with engine_of(self.agent.memory).store.read() as reader:
            current = dict.fromkeys(filter(None, map(reader.current_id, node_ids)))
            return list(map(reader.node, current))

    def _now(self) -> float:
        return self.agent._ledger.now()


def _caution(record: TaskRecord) -> str:
    is_outdated = any(map(is_version, record.drew_on))
    return "A source that it drew on has changed since." if is_outdated else ""


def _name_of(node: Node) -> str:
    if node.heading or not node.id.startswith(ids.PREFIX):
        return node.heading or node.id
    return node.source if node.source and node.file else node.kind.capitalize()
