"""A memory as an MCP server."""

import inspect
import sys
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from functools import wraps
from typing import Any

from workbench import __version__, checks
from workbench.errors import InvalidInputError, WorkbenchError
from workbench.integrations.handover import SettingsSpec, needing, settings_of
from workbench.integrations.mcp_tools import Tools
from workbench.integrations.scope import Scope
from workbench.memory import Memory
from workbench.settings import resolve

with needing("mcp"):
    from mcp.server.mcpserver import MCPServer
    from mcp.server.mcpserver.exceptions import ToolError
    from mcp.types import Tool, ToolAnnotations

__all__ = ["MemoryServer"]

_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_ADDS = ToolAnnotations(
    read_only_hint=False, destructive_hint=False, idempotent_hint=True, open_world_hint=False
)
_CHANGES = ToolAnnotations(
    read_only_hint=False, destructive_hint=True, idempotent_hint=True, open_world_hint=False
)


class MemoryServer(MCPServer[None]):
    """Offers `recall`, `why`, `history`, `add`, `update` and `forget`. `run()` serves on stdio.

    `settings` is a `Settings` or the path of a saved one; left out, they are the memory's own.
    It re-ranks where `ask` would. With `read_only`, or a memory that is open for reading, there
    are only the first three. `scope`, such as `{"user": "ana"}`, is metadata that every note gets,
    and without which a passage is out of every tool's reach. Clients can change only what clients
    wrote, unless `change_all`.

    >>> import workbench as wb
    >>> MemoryServer(wb.Memory(embedder=None), read_only=True)
    MemoryServer(Memory(in RAM, 0 passages, embedder=None), tools: recall, why, history)
    """

    def __init__(
        self,
        memory: Memory,
        *,
        settings: SettingsSpec = None,
        read_only: bool = False,
        scope: Mapping[str, str | int] | None = None,
        change_all: bool = False,
    ) -> None:
        if not isinstance(memory, Memory):
            raise InvalidInputError(f"Give a Memory; got {type(memory).__name__}.")
        chosen = resolve(memory.settings, settings_of(settings), {})
        tools = Tools(memory, chosen, Scope(scope), checks.flag("change_all", change_all))
        offered: dict[Callable[..., Any], ToolAnnotations] = {
            tools.recall: _READS,
            tools.why: _READS,
            tools.history: _READS,
        }
        if not (checks.flag("read_only", read_only) or memory.read_only):
            offered |= {tools.add: _ADDS, tools.update: _CHANGES, tools.forget: _CHANGES}
        super().__init__(
            "sce-workbench", version=__version__, log_level="WARNING", lifespan=_flushing
        )
        for tool, hints in offered.items():
            self.add_tool(_explaining(tool), description=inspect.getdoc(tool), annotations=hints)
        self._memory, self._names = memory, [tool.__name__ for tool in offered]

    async def list_tools(self) -> list[Tool]:
        """The tools, each with a schema that allows no other arguments."""
        tools = await super().list_tools()
        for tool in tools:
            tool.input_schema = tool.input_schema | {"additionalProperties": False}
        return tools

    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> Any:
        """Refuses an argument that the tool lacks, which MCP's own server would drop."""
        for tool in await self.list_tools():
            known = tool.input_schema.get("properties", {})
            if tool.name == name and (unknown := sorted(arguments.keys() - known.keys())):
                raise ToolError(
                    f"The tool {name} has no argument {', '.join(map(repr, unknown))}, so nothing "
                    f"was done. It takes: {', '.join(known)}."
                )
        return await super().call_tool(name, arguments, context)

    def __repr__(self) -> str:
        return f"MemoryServer({self._memory!r}, tools: {', '.join(self._names)})"


def _explaining(tool: Callable[..., Any]) -> Callable[..., Any]:
    """The client is told the message of a `ToolError`, and of no other."""

    @wraps(tool)
    def call(**arguments: Any) -> Any:
        try:
            return tool(**arguments)
        except WorkbenchError as error:
            raise ToolError(str(error)) from error

    return call


@asynccontextmanager
async def _flushing(_: object) -> AsyncIterator[None]:
    """While it serves, MCP turns stdout to stderr. What is buffered would get out afterwards."""
    try:
        yield
    finally:
        sys.stdout.flush()
