"""A function's typed parameters: their JSON schema, and the check of arguments against it."""

import inspect
import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from workbench import checks
from workbench.agent.references import referred_to
from workbench.errors import InvalidInputError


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
