"""Keys: read from the environment at each use, and wiped from whatever is kept or shown."""

import os
import re

from workbench.errors import InvalidInputError
from workbench.llm.backend import AttemptError
from workbench.llm.hosts import PROVIDERS
from workbench.parallel.holding import place

MASK = "[key]"
# Anything shorter is a placeholder for a local server, and may well be an ordinary word.
_SHORTEST_SECRET = 8
_WORD = re.compile(r"[\w*+/=%-]+(?:\.+[\w*+/=%-]+)*")


def variable_name(given: object) -> str:
    if not isinstance(given, str) or not re.fullmatch(r"[A-Z_][A-Z0-9_]*", given):
        raise InvalidInputError(
            "key_variable must be the name of an environment variable, in capitals, such as "
            "'MY_API_KEY'. Never pass the key itself."
        )
    return given


def read_key(variable: str) -> str:
    key = os.environ.get(variable, "").strip()
    if not key:
        where = "" if place.get() == "caller" else " on each worker: keys are never sent there"
        raise AttemptError(
            "no_key", f"Set the environment variable {variable} to your API key{where}."
        )
    if not (key.isascii() and key.isprintable()):
        raise AttemptError(
            "no_key", f"{variable} holds a line break or a character outside ASCII. Set it again."
        )
    return key


def without_keys(text: str, variable: str | None) -> str:
    """The text without the key in `variable`, or that of any provider."""
    for key in _keys(variable):
        text = text.replace(key, MASK)
    return text


def without_traces_of_keys(message: str, variable: str | None) -> str:
    """For errors, in which servers also quote a key in part: `sk-ab***wxyz`."""
    keys = _keys(variable)
    size = _SHORTEST_SECRET
    parts = {key[start : start + size] for key in keys for start in range(len(key) - size + 1)}
    ends = tuple(mark + key[-4:] for key in keys for mark in "*.")

    def masked(match: re.Match[str]) -> str:
        word = match[0]
        return MASK if word.endswith(ends) or any(part in word for part in parts) else word

    return _WORD.sub(masked, without_keys(message, variable))


def _keys(variable: str | None) -> list[str]:
    names = [variable, *(provider.key_variable for provider in PROVIDERS.values())]
    values = [os.environ.get(name, "").strip() for name in names if name]
    return [value for value in values if len(value) >= _SHORTEST_SECRET]
