"""A typed function that an agent may call."""

import inspect
import json
import re
from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from workbench import checks
from workbench.agent.parameters import Parameters
from workbench.errors import InvalidInputError
from workbench.hiding import hides

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,63}")


@hides("basis drew_on")
class Impact(NamedTuple):
    """What a step would do. A ticket is also bound to `basis`: the state that it would replace.

    >>> def rename(name: str) -> None:
    ...     "Rename the studio."
    >>> tool = Tool(rename, impact=lambda name: Impact("Renames the studio.", diff=f"+{name}"))
    >>> tool.impact("Kiln Room").diff
    '+Kiln Room'
    """

    summary: str
    diff: str = ""
    basis: str = ""
    drew_on: tuple[str, ...] = ()


class Output(NamedTuple):
    """`is_recalled` marks text that recall has already put through the firewall."""

    text: str
    drew_on: tuple[str, ...] = ()
    is_recalled: bool = False


@dataclass(frozen=True, repr=False, eq=False)
class Tool:
    """A function with typed parameters. Its docstring tells a model what it is for.

    It is consequential, and so needs approval, unless you declare it `safe`. `impact` takes the
    same arguments, changes nothing, and returns a sentence on what the call would do.

    >>> def order(item: str, count: int = 1) -> str:
    ...     "Order an item from the supplier."
    ...     return f"Ordered {count} of {item}."
    >>> Tool(order, impact=lambda item, count: f"Buys {count} of {item}.")
    Tool(order(item, count), consequential)
    """

    function: Callable[..., object]
    safe: bool = field(default=False, kw_only=True)
    impact: Callable[..., str | Impact] | None = field(default=None, kw_only=True)
    name: str = field(default="", kw_only=True)
    description: str = field(default="", kw_only=True)
    _parameters: Parameters = field(init=False)

    def __post_init__(self) -> None:
        function = self.function
        lazy = (
            inspect.iscoroutinefunction,
            inspect.isgeneratorfunction,
            inspect.isasyncgenfunction,
        )
        if not callable(function) or any(is_lazy(function) for is_lazy in lazy):
            raise InvalidInputError(
                "A tool must be a plain function, neither async nor a generator. Wrap it in one."
            )
        if self.impact is not None and not callable(self.impact):
            raise InvalidInputError("impact must be a function of the tool's arguments.")
        checks.flag("safe", self.safe)
        name = checks.text("name", self.name) or getattr(function, "__name__", "")
        if not _NAME.fullmatch(name):
            raise InvalidInputError(
                f"{name!r} cannot name a tool. Give name=, of letters, digits and underscores."
            )
        about = checks.text("description", self.description) or inspect.getdoc(function) or name
        about = " ".join(about.split("\n\n")[0].split())
        vars(self).update(name=name, description=about, _parameters=Parameters(name, function))

    @property
    def schema(self) -> dict[str, Any]:
        """The JSON schema of its arguments."""
        return deepcopy(self._parameters.schema)

    def _predict(self, arguments: Mapping[str, Any]) -> Impact:
        if self.impact is None:
            return Impact(self.description)
        impact = self.impact(**self._parameters.values(arguments))
        return impact if isinstance(impact, Impact) else Impact(str(impact))

    def _call(self, arguments: Mapping[str, Any]) -> Output:
        value = self.function(**self._parameters.values(arguments))
        return value if isinstance(value, Output) else Output(_as_text(value))

    def __repr__(self) -> str:
        names = ", ".join(self._parameters.schema["properties"])
        return f"Tool({self.name}({names}), {'safe' if self.safe else 'consequential'})"


def _as_text(value: object) -> str:
    if isinstance(value, dict | list | tuple):
        try:
            return json.dumps(value, ensure_ascii=False, default=str)
        except (TypeError, ValueError):
            pass
    return "" if value is None else str(value)
