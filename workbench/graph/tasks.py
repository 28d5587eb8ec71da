"""An agent's task, its steps and its tickets, as they are stored."""

from dataclasses import KW_ONLY, dataclass, field, replace
from datetime import datetime
from typing import Any, NamedTuple, Self

from workbench import checks

_ERASED = "(erased)"
FORGET = "forget_memory"
HALTED = "The kill switch stopped it."
REFLECTION = "agent:reflection"


@dataclass(frozen=True, repr=False)
class Step:
    """One call of a tool. In a text argument, `{{step 1}}` stands for that step's output.

    Give the `tool`'s name, its `arguments` and, if you like, a `reason`. The agent fills in the
    rest, and ignores what a plan says of it: the `rule` ("allow" or "gate"), the predicted `impact`
    and `diff`, the `output` or `error`, and the `status`, which is planned, waiting, running, done,
    failed, rejected, skipped or interrupted.

    >>> Step("search_memory", {"query": "kiln"})
    Step('search_memory', {'query': 'kiln'})
    """

    tool: str
    arguments: dict[str, Any] = field(default_factory=dict, hash=False)
    reason: str = ""
    _: KW_ONLY
    rule: str = ""
    impact: str = ""
    diff: str = ""
    status: str = "planned"
    output: str | None = None
    error: str | None = None

    def __post_init__(self) -> None:
        checks.label("tool", checks.text("The tool's name", self.tool))
        checks.text("reason", self.reason)
        vars(self)["arguments"] = checks.json_object("arguments", self.arguments)

    def __repr__(self) -> str:
        status = "" if self.status == "planned" else f", status={self.status!r}"
        return f"Step({self.tool!r}, {self.arguments!r}{status})"


def without_text(step: Step) -> Step:
    return Step(step.tool, rule=step.rule, status=step.status)


@dataclass(frozen=True, kw_only=True)
class TaskRecord:
    """`position` is the index of the step in hand, and `basis` a digest of what it would replace.

    `place` tells this store from a copy of it. `drew_on` are the nodes whose text the task may
    hold, and `notes` those that reflection makes of it. Past the time `due`, a step that has not
    reported is taken to have died with its process.
    """

    id: str
    user: str
    place: str
    goal: str
    steps: tuple[Step, ...]
    seconds_left: float
    due: float
    model: str | None = None
    evidence: tuple[str, ...] = ()
    drew_on: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    position: int = 0
    basis: str = ""
    status: str = "running"
    reason: str | None = None
    is_erased: bool = False

    @property
    def step(self) -> Step:
        return self.steps[self.position]

    @property
    def is_open(self) -> bool:
        return self.status in ("running", "waiting")

    def with_step(self, step: Step, drew_on: tuple[str, ...] = (), **changes: Any) -> Self:
        steps = (*self.steps[: self.position], step, *self.steps[self.position + 1 :])
        known = tuple(dict.fromkeys((*self.drew_on, *drew_on)))
        return replace(self, steps=steps, drew_on=known, **changes)

    def ended(self, status: str, reason: str | None = None) -> Self:
        """A step that is running keeps its status, since it has yet to report."""
        steps = tuple(
            replace(step, status="skipped") if step.status in ("planned", "waiting") else step
            for step in self.steps
        )
        return replace(self, status=status, reason=reason, steps=steps)

    def erased(self) -> Self:
        """Only the names of the tools are left, and how each step ended."""
        bare = replace(self, steps=tuple(map(without_text, self.steps)))
        bare = replace(bare, goal=_ERASED, basis="", evidence=(), drew_on=(), notes=())
        return replace(bare, is_erased=True)


class TicketRow(NamedTuple):
    """It holds no text: `seal` is a digest of all that the ticket is bound to.

    `is_here` says that it is of the workspace that was asked.
    """

    id: str
    is_here: bool
    task: str
    state: str
    expires: datetime
    seal: str
