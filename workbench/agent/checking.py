"""Checking a plan before any of it runs, and each step again when its turn comes."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from workbench.agent.references import filled_in, referred_to
from workbench.agent.registry import RULES, Registry
from workbench.agent.screening import explained, firewall_of, masked, secret_rules_in
from workbench.agent.tool import Tool
from workbench.errors import InvalidInputError, PlanError, WorkbenchError
from workbench.graph.tasks import Step
from workbench.memory import Memory

MAX_SENTENCE, MAX_ARGUMENTS = 1000, 200_000


@dataclass(frozen=True)
class Limits:
    steps: int
    seconds: float
    output: int
    ticket_minutes: float


class Ready(NamedTuple):
    """A step with its final arguments and its impact."""

    step: Step
    basis: str = ""
    drew_on: tuple[str, ...] = ()


@dataclass(frozen=True)
class Checker:
    memory: Memory
    registry: Registry
    limits: Limits

    def plan(self, steps: Sequence[Step]) -> list[Ready]:
        """Raises a `PlanError` that lists the fault of each step that has one."""
        if not steps:
            raise PlanError("The plan has no steps. Give it at least one.")
        if len(steps) > self.limits.steps:
            raise PlanError(
                f"The plan has {len(steps)} steps, and max_steps is {self.limits.steps}. "
                "Shorten it, or raise max_steps."
            )
        ready, faults = [], []
        for number, step in enumerate(steps, 1):
            try:
                ready.append(self._planned(number, step))
            except (WorkbenchError, OSError) as error:
                faults.append(self.said(f"Step {number} ({step.tool[:64]}): {explained(error)}"))
        if faults:
            raise PlanError("\n".join(["The plan was refused, and none of it ran.", *faults]))
        return ready

    def step(self, steps: Sequence[Step], position: int) -> Ready:
        """With its references filled in."""
        step = steps[position]
        return self.again(replace(step, arguments=filled_in(step.arguments, steps)))

    def again(self, step: Step) -> Ready:
        """Of the rule that it was planned under and the present one, the stricter holds."""
        tool = self._tool_for(step, is_final=True)
        rule = max(step.rule, self.registry.rule_for(tool.name), key=RULES.index)
        return self._predicted(tool, replace(step, rule=rule))

    def said(self, text: str) -> str:
        return masked(firewall_of(self.memory), text, MAX_SENTENCE)

    def _planned(self, number: int, given: Step) -> Ready:
        tool = self._tool_for(given, is_final=False)
        needs = sorted(referred_to(given.arguments))
        if wrong := [other for other in needs if not 0 < other < number]:
            raise InvalidInputError(f"It refers to step {wrong[0]}, which is not an earlier step.")
        known = {name: value for name, value in given.arguments.items() if not referred_to(value)}
        self.registry.check_known(tool.name, known, is_whole=not needs)
        rule = self.registry.rule_for(tool.name)
        step = Step(tool.name, given.arguments, self.said(given.reason), rule=rule)
        if needs:
            earlier = " and ".join(map(str, needs))
            gist = tool.description.partition(". ")[0].rstrip(".")
            impact = f"{gist}. The exact impact depends on step {earlier}."
            return Ready(replace(step, impact=impact))
        try:
            return self._predicted(tool, step)
        except Exception:  # What it looks at may be made by an earlier step.
            return Ready(replace(step, impact=tool.description))

    def _tool_for(self, step: Step, *, is_final: bool) -> Tool:
        tool = self.registry.named(step.tool)
        if why := self.registry.why_denied(tool.name):
            raise InvalidInputError(why)
        if len(json.dumps(step.arguments, ensure_ascii=False)) > MAX_ARGUMENTS:
            raise InvalidInputError(f"Its arguments are over {MAX_ARGUMENTS:,} characters.")
        self._refuse_secrets(step.arguments)
        if faults := list(tool._parameters.faults(step.arguments, is_final=is_final)):
            raise InvalidInputError(" ".join(faults))
        return tool

    def _refuse_secrets(self, arguments: dict[str, Any]) -> None:
        """Masked, they would not be the arguments that run; unmasked, they would be stored."""
        if rules := secret_rules_in(firewall_of(self.memory), arguments):
            raise InvalidInputError(
                f"An argument holds a secret (firewall rule {rules[0]!r}), which would be stored. "
                "Have the tool read it from the environment."
            )

    def _predicted(self, tool: Tool, step: Step) -> Ready:
        arguments = tool._parameters.with_defaults(step.arguments)
        if arguments != step.arguments:
            self._refuse_secrets(arguments)
        impact = tool._predict(arguments)
        basis = hashlib.sha256(json.dumps([tool.schema, impact.basis]).encode()).hexdigest()
        step = replace(
            step, arguments=arguments, impact=self.said(impact.summary), diff=impact.diff
        )
        return Ready(step, basis, impact.drew_on)
