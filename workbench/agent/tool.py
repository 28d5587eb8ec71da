"""A typed function that an agent may call: its arguments, its thread and its output."""

import inspect
import json
import re
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from contextvars import ContextVar, copy_context
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from workbench import checks
from workbench.engine import index_of
from workbench.errors import InvalidInputError
from workbench.graph.tasks import Step
from workbench.llm.backend import encodable
from workbench.memory import Memory
from workbench.safety.firewall import Firewall
from workbench.text.quotations import strings_in

_REFERENCE = re.compile(r"\{\{\s*step[ _]?([0-9]{1,6})\s*\}\}", re.IGNORECASE)

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,63}")


_POLL_SECONDS, _GRACE_SECONDS = 0.1, 1.0

# Masking reads on past the cut, which might otherwise fall inside a secret and hide it.
MARGIN = 8000


# `{{step 2}}` in an argument: the output of an earlier step.


def referred_to(value: object) -> set[int]:
    return {int(number) for text in strings_in(value) for number in _REFERENCE.findall(text)}


def filled_in(value: Any, steps: Sequence[Step]) -> Any:
    """In one pass, so that an output cannot itself refer to anything."""

    def output(found: re.Match[str]) -> str:
        if (text := steps[int(found[1]) - 1].output) is None:
            raise InvalidInputError(f"The output of step {found[1]} has been erased. Plan again.")
        return text

    if isinstance(value, dict):
        return {name: filled_in(part, steps) for name, part in value.items()}
    if isinstance(value, list):
        return [filled_in(part, steps) for part in value]
    return _REFERENCE.sub(output, value) if isinstance(value, str) else value


# A function's typed parameters: their JSON schema, and the check of arguments against it.


class Parameters:
    def __init__(self, name: str, function: Callable[..., object]) -> None:
        from pydantic import PydanticUserError, TypeAdapter

        try:
            self._parameters = inspect.signature(function, eval_str=True).parameters
            self._types: dict[str, TypeAdapter[Any]] = {
                p.name: TypeAdapter(_annotation(p)) for p in self._parameters.values()
            }
            schemas, shared = TypeAdapter.json_schemas(
                [(p, "validation", kind) for p, kind in self._types.items()],
                ref_template=f"#/$defs/{name}.{{model}}",
            )
        except (NameError, PydanticUserError, TypeError, ValueError) as error:
            raise InvalidInputError(
                f"{name} cannot be a tool: {str(error).splitlines()[0].rstrip('.')}. Give each "
                "parameter a name and a type that JSON can hold, such as str, int or list[str]."
            ) from None
        self._required = [p.name for p in self._parameters.values() if p.default is p.empty]
        self.schema: dict[str, Any] = {
            "type": "object",
            "properties": {p: schema for (p, _), schema in schemas.items()},
            "required": self._required,
            "additionalProperties": False,
        }
        if shared:
            self.schema["$defs"] = {f"{name}.{k}": part for k, part in shared["$defs"].items()}

    def faults(self, arguments: Mapping[str, Any], *, is_final: bool) -> Iterator[str]:
        """Before a reference is filled in, all that is known of it is that it will be text."""
        from pydantic import ValidationError

        yield from (f"{name} is missing." for name in self._required if name not in arguments)
        for name, value in arguments.items():
            if name not in self._types:
                yield f"It takes no {name[:40]!r}.{checks.suggestion(name, self._types)}"
                continue
            try:
                self._parsed(name, value)
            except ValidationError as failure:
                for error in failure.errors()[:3]:
                    is_open = not is_final and referred_to(error["input"])
                    if not is_open or error["type"].endswith(("_type", "missing", "forbidden")):
                        yield f"{'.'.join(map(str, (name, *error['loc'])))}: {error['msg']}."

    def with_defaults(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """So that a ticket shows them, and another kernel's defaults cannot take their place."""
        whole = {}
        for name, parameter in self._parameters.items():
            if name in arguments:
                whole[name] = arguments[name]
                continue
            with suppress(TypeError, ValueError):
                value = self._types[name].dump_python(
                    parameter.default, mode="json", warnings="error"
                )
                if self._parsed(name, value) == parameter.default:
                    whole[name] = value
        return whole

    def values(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """Fresh Python values of the declared types."""
        return {name: self._parsed(name, value) for name, value in arguments.items()}

    def _parsed(self, name: str, value: object) -> Any:
        return self._types[name].validate_json(json.dumps(value, allow_nan=False), strict=True)


def _annotation(parameter: inspect.Parameter) -> Any:
    if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
        raise TypeError(f"{parameter.name} is {parameter.kind.description}")
    if parameter.annotation is parameter.empty:
        raise TypeError(f"{parameter.name} has no type")
    return parameter.annotation


@dataclass(frozen=True)
class Impact:
    """What a step would do.

    >>> def rename(name: str) -> None:
    ...     "Rename the studio."
    >>> tool = Tool(rename, impact=lambda name: Impact("Renames the studio.", diff=f"+{name}"))
    >>> tool.impact("Kiln Room").diff
    '+Kiln Room'
    """

    summary: str
    diff: str = ""


@dataclass(frozen=True)
class Prediction(Impact):
    """A ticket is also bound to `basis`: the state that the step would replace.

    `drew_on` are the nodes whose text the prediction may hold.
    """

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

    def __repr__(self) -> str:
        names = ", ".join(self._parameters.schema["properties"])
        return f"Tool({self.name}({names}), {'safe' if self.safe else 'consequential'})"


def parameters_of(tool: Tool) -> Parameters:
    return tool._parameters


def predict(tool: Tool, arguments: Mapping[str, Any]) -> Prediction:
    if tool.impact is None:
        return Prediction(tool.description)
    impact = tool.impact(**tool._parameters.values(arguments))
    return Prediction(**vars(impact)) if isinstance(impact, Impact) else Prediction(str(impact))


def call(tool: Tool, arguments: Mapping[str, Any]) -> Output:
    value = tool.function(**tool._parameters.values(arguments))
    return value if isinstance(value, Output) else Output(_as_text(value))


def _as_text(value: object) -> str:
    if isinstance(value, dict | list | tuple):
        try:
            return json.dumps(value, ensure_ascii=False, default=str)
        except (TypeError, ValueError):
            pass
    return "" if value is None else str(value)


# Running one step in a thread, so that the time limit and the kill switch can end the wait.


@dataclass(frozen=True)
class Scope:
    """What a built-in tool knows of the step that it serves."""

    seconds: float
    max_output: int
    drew_on: tuple[str, ...]
    stop: threading.Event = field(default_factory=threading.Event)


scope: ContextVar[Scope] = ContextVar("scope")


class Worker:
    """Once it has ended, it has an `output` or an `error`."""

    def __init__(self, work: Callable[[], Output], given: Scope) -> None:
        self.output: Output | None = None
        self.error: BaseException | None = None
        self._work, self._scope = work, given
        self._ended = threading.Event()

    def run(self, is_wanted: Callable[[], bool]) -> None:
        """Returns when the work ends, runs out of time, or is no longer wanted."""
        deadline = time.monotonic() + self._scope.seconds
        thread = threading.Thread(target=copy_context().run, args=(self._serve,), daemon=True)
        try:
            thread.start()
            while not self._ended.wait(_POLL_SECONDS):
                if time.monotonic() >= deadline or not is_wanted():
                    break
        finally:
            if not self._ended.is_set():
                self._scope.stop.set()
                self._ended.wait(_GRACE_SECONDS)

    @property
    def was_stopped(self) -> bool:
        return self._scope.stop.is_set()

    def _serve(self) -> None:
        scope.set(self._scope)
        try:
            self.output = self._work()
        except BaseException as error:
            self.error = error
        finally:
            self._ended.set()


# The firewall, on all text that enters a task: goals, arguments, outputs and errors.


def firewall_of(memory: Memory) -> Firewall:
    with index_of(memory) as index:
        return index.guards.firewall


def masked(firewall: Firewall, text: str, most: int) -> str:
    """Without secrets, and cut to `most` characters with a note that says so."""
    kept = firewall.inspect(encodable(text[: most + MARGIN]), "context").text
    if len(kept) <= most and len(text) <= most + MARGIN:
        return kept
    return f"{kept[:most]}\n[cut at {most:,} characters]"


def screened(firewall: Firewall, output: Output, most: int) -> str:
    """A tool's output is other people's text, so it is held to the rules for passages."""
    for stage in () if output.is_recalled else ("ingest", "context"):
        verdict = firewall.inspect(encodable(output.text[: most + MARGIN]), stage)
        if verdict.action == "block":
            raise InvalidInputError(f"The tool ran, but its output was withheld. {verdict.reason}")
    return masked(firewall, output.text, most)


def secret_rules_in(firewall: Firewall, arguments: dict[str, object]) -> list[str]:
    """As JSON too, since it may take the name to tell that a value is a password."""
    texts = (*strings_in(arguments), json.dumps(arguments, ensure_ascii=False))
    findings = (found for text in texts for found in firewall.inspect(text, "context").findings)
    return sorted({found.rule for found in findings if found.category == "secret"})


def explained(error: BaseException) -> str:
    is_ours = type(error).__module__.startswith("workbench.")
    return str(error) if is_ours else f"{type(error).__name__}: {error}"
