"""An agent's tools, and whether each may run, must ask, or is refused."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from workbench import checks
from workbench.agent.code_tool import code_tool
from workbench.agent.fetch_tool import fetch_tool
from workbench.agent.file_tool import FileTool
from workbench.agent.memory_tools import MemoryTools
from workbench.agent.tool import Tool
from workbench.errors import InvalidInputError
from workbench.memory import Memory
from workbench.safety.rules import one_of
from workbench.safety.urls import Fetcher, checked_url

RULES = ("allow", "gate", "deny")  # From mild to strict.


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
            tool._predict(tool._parameters.with_defaults(known))

    def _chosen(self, name: str) -> str:
        return self.policy.get(name, "allow" if self.tools[name].safe else "gate")
