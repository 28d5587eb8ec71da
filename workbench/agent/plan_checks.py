"""An agent's tools, whether each may run, must ask or is refused, and checking a plan by that."""

import hashlib
import json
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from workbench import checks
from workbench.agent.code_and_web_tools import code_tool, fetch_tool
from workbench.agent.file_tool import FileTool
from workbench.agent.memory_tools import MemoryTools
from workbench.agent.tool import (
    Tool,
    explained,
    filled_in,
    firewall_of,
    masked,
    parameters_of,
    predict,
    referred_to,
    secret_rules_in,
)
from workbench.errors import InvalidInputError, PlanError, WorkbenchError
from workbench.graph.tasks import Step
from workbench.memory import Memory
from workbench.safety.rules import one_of
from workbench.safety.urls import Fetcher, checked_url

RULES = ("allow", "gate", "deny")  # From mild to strict.

_MAX_SENTENCE, _MAX_ARGUMENTS = 1000, 200_000


class Registry:
    def __init__(
        self,
        memory: Memory,
        own: Iterable[Tool | Callable[..., object]],
        folder: str | os.PathLike[str] | None,
        allow_code: bool,
        fetcher: Fetcher,
    ) -> None:
        self._memory, self._allows_code = memory, checks.flag("allow_code", allow_code)
        self._files = FileTool(memory, folder)
        built_in = [*MemoryTools(memory).tools(), self._files.tool(), fetch_tool(fetcher)]
        self.tools = {tool.name: tool for tool in (*built_in, code_tool())}
        self._built_in = frozenset(self.tools)
        if not isinstance(own, Iterable) or isinstance(own, str | Mapping):
            raise InvalidInputError("tools must be a list of functions or Tools.")
        for tool in (given if isinstance(given, Tool) else Tool(given) for given in own):
            if self.tools.setdefault(tool.name, tool) is not tool:
                raise InvalidInputError(f"Two tools are named {tool.name!r}. Rename yours.")
        self.policy: dict[str, str] = {}

    def set_policy(self, policy: object) -> None:
        if not isinstance(policy, Mapping):
            raise InvalidInputError("policy must be a dict, such as {'fetch_url': 'deny'}.")
        for name, rule in policy.items():
            self.named(str(name))
            one_of(f"The policy for {name}", rule, RULES)
        self.policy = dict(policy)

    def named(self, name: str) -> Tool:
        if name not in self.tools:
            hint = checks.suggestion(name, self.tools) or " agent.tools lists them."
            raise InvalidInputError(f"There is no tool {name[:64]!r}.{hint}")
        return self.tools[name]

    def rule_for(self, name: str) -> str:
        return "deny" if self.why_denied(name) else self._chosen(name)

    def why_denied(self, name: str) -> str | None:
        """No policy turns on what a switch has turned off."""
        if name == "run_code" and not self._allows_code:
            return "Running code is off. Pass allow_code=True, if you accept that it is no sandbox."
        if name == "write_file" and self._files.folder is None:
            return "The agent has no folder to write in. Pass folder=."
        if name == "fetch_url" and self._memory.local_only:
            return "The memory is local_only, so nothing is fetched. Turn that off to fetch."
        if self._chosen(name) == "deny":
            return "The policy denies this tool. Change agent.policy to use it."
        if self._memory.read_only and not (self.tools[name].safe and self._chosen(name) == "allow"):
            return "A read-only memory can hold no ticket and no log. Open it for writing."
        return None

    def check_known(self, name: str, known: Mapping[str, Any], *, is_whole: bool) -> None:
        """Refuse, before a plan starts, what is sure to fail whatever earlier steps give."""
        if name == "write_file" and "path" in known:
            self._files.target_of(known["path"])
        elif name == "fetch_url" and "url" in known:
            checked_url(known["url"])
        elif name in self._built_in and is_whole:
            tool = self.tools[name]
            predict(tool, parameters_of(tool).with_defaults(known))

    def _chosen(self, name: str) -> str:
        return self.policy.get(name, "allow" if self.tools[name].safe else "gate")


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
        return masked(firewall_of(self.memory), text, _MAX_SENTENCE)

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
        if len(json.dumps(step.arguments, ensure_ascii=False)) > _MAX_ARGUMENTS:
            raise InvalidInputError(f"Its arguments are over {_MAX_ARGUMENTS:,} characters.")
        self._refuse_secrets(step.arguments)
        if faults := list(parameters_of(tool).faults(step.arguments, is_final=is_final)):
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
        arguments = parameters_of(tool).with_defaults(step.arguments)
        if arguments != step.arguments:
            self._refuse_secrets(arguments)
        impact = predict(tool, arguments)
        basis = hashlib.sha256(json.dumps([tool.schema, impact.basis]).encode()).hexdigest()
        step = replace(
            step, arguments=arguments, impact=self.said(impact.summary), diff=impact.diff
        )
        return Ready(step, basis, impact.drew_on)
