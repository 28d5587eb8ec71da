"""Holding a reply to a JSON schema."""

import json
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from typing import Any

from workbench.errors import InvalidInputError
from workbench.llm.backend import AttemptError
from workbench.llm.json_text import Found, values_in
from workbench.llm.prompt import Message, Prompt

MORE_ROOM = "Raise max_tokens or context=, or ask for less."
_MOST_CANDIDATES = 20


def with_schema_in_words(prompt: Prompt) -> Prompt:
    """Models keep to a schema better if they can read it, and a function sees only the text."""
    if prompt.schema is None:
        return prompt
    schema = json.dumps(prompt.schema, ensure_ascii=False, separators=(",", ":"))
    _check(schema)
    request = f"Reply with nothing but JSON that matches this schema: {schema}"
    first, *rest = prompt.messages
    if first.role == "system":
        return replace(prompt, messages=(Message("system", f"{first.content}\n\n{request}"), *rest))
    return replace(prompt, messages=(Message("system", request), first, *rest))


def read_data(text: str, schema: dict[str, Any], is_cut_off: bool) -> Found:
    """The value in a reply that matches the schema, or an `AttemptError` that says why not."""
    complaint = None
    for found in islice(values_in(text), _MOST_CANDIDATES):
        is_cut_off = is_cut_off or "cut_off" in found.repairs
        if not found.is_readable or found.value == schema:
            continue
        for shape in _shapes(found, schema):
            if _complaint(shape.value, schema) is None:
                return shape
        complaint = complaint or _complaint(found.value, schema)
    if is_cut_off:
        raise AttemptError("cut_off", f"The reply was cut off inside its JSON. {MORE_ROOM}")
    advice = "Try again, or use a stronger model."
    if complaint:
        message = f"The reply's JSON does not match the schema: {complaint}. {advice}"
        raise AttemptError("wrong_shape", message)
    raise AttemptError("not_json", f"The reply holds no valid JSON. {advice}")


def _shapes(found: Found, schema: dict[str, Any]) -> Iterator[Found]:
    """The value, then each rearrangement that has only one reading."""
    yield found
    value, reshaped = found.value, (*found.repairs, "reshaped")
    properties = schema.get("properties", {})
    lists = [
        name
        for name, part in properties.items()
        if isinstance(part, dict) and part.get("type") == "array"
    ]
    if isinstance(value, dict) and "cut_off" in found.repairs:
        yield Found({**{name: [] for name in lists}, **value}, found.repairs)
    if isinstance(value, list) and len(lists) == 1 and (value or "prose" not in found.repairs):
        yield Found({lists[0]: value}, reshaped)
    if isinstance(value, list | dict) and len(value) == 1:
        (inner,) = value.values() if isinstance(value, dict) else value
        if not isinstance(inner, dict) or inner.keys() & properties.keys():
            yield Found(inner, reshaped)


def _complaint(value: Any, schema: dict[str, Any]) -> str | None:
    from jsonschema.exceptions import best_match
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    # With a registry of its own, the validator fetches no $ref from the network.
    validator = _validator_class(schema)(schema, registry=Registry())
    try:
        error = best_match(islice(validator.iter_errors(value), _MOST_CANDIDATES))
    except Unresolvable as unresolved:
        raise InvalidInputError(
            f"schema refers to {unresolved.ref!r}, which it does not hold. Put that under $defs."
        ) from None
    except RecursionError:
        return "it is nested too deeply"
    if error is None:
        return None
    # Most of jsonschema's messages repeat the value, which may be long or private.
    broken = f"it breaks {error.validator}: {json.dumps(error.validator_value)[:200]}"
    return f"at {error.json_path}, {error.message if error.validator == 'required' else broken}"


def _validator_class(schema: dict[str, Any]) -> Any:
    from jsonschema import Draft202012Validator, validators

    return validators.validator_for(schema, default=Draft202012Validator)


@lru_cache(maxsize=32)
def _check(written: str) -> None:
    from jsonschema import SchemaError

    schema = json.loads(written)
    try:
        _validator_class(schema).check_schema(schema)
    except SchemaError as error:
        raise InvalidInputError(f"schema is not a valid JSON schema: {error.message}.") from None
