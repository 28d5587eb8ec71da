"""A goal, and the steps that are to reach it."""

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass

from workbench import checks
from workbench.agent import display
from workbench.errors import InvalidInputError
from workbench.graph.tasks import Step


@dataclass(frozen=True, repr=False)
class Plan:
    """Steps that run in order. `agent.plan` checks one, and predicts each step's impact.

    `evidence` has the ids of the memories that it rests on, and `model` names its author.

    >>> Plan("Look up the kiln", [Step("search_memory", {"query": "kiln"})])
    Plan for 'Look up the kiln'
      1. search_memory(query='kiln')
    """

    goal: str
    steps: Sequence[Step]
    _: KW_ONLY
    evidence: Sequence[str] = ()
    model: str | None = None

    def __post_init__(self) -> None:
        checks.label("goal", checks.text("goal", self.goal))
        steps = tuple(self.steps) if isinstance(self.steps, Iterable) else (self.steps,)
        if not all(isinstance(step, Step) for step in steps):
            raise InvalidInputError(
                "steps must be a list of Steps, such as [Step('search_memory', {'query': 'kiln'})]."
            )
        if self.model is not None:
            checks.text("model", self.model)
        vars(self).update(steps=steps, evidence=checks.labels("An id", self.evidence))

    def __repr__(self) -> str:
        return display.as_text(f"Plan for {self.goal!r}", self.steps)

    def _repr_html_(self) -> str:
        return display.card(display.heading(self.goal, "plan"), display.step_list(self.steps))
