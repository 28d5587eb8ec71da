"""Other tools' attribute values, in the forms that records hold."""

import math
from collections.abc import Mapping, Set
from contextlib import suppress
from datetime import date
from typing import Any

from workbench.ingest import limits
from workbench.ingest.records import is_missing


def plain(value: Any, within: tuple[int, ...] = ()) -> Any:
    """A JSON value. What JSON cannot hold becomes its text."""
    if isinstance(value, str):
        return _whole_characters(value)
    if is_missing(value):
        return None
    if isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    if isinstance(value, date):
        return value.isoformat()
    if id(value) in within or len(within) >= limits.MAX_NESTING:
        return "…"
    within = (*within, id(value))
    if isinstance(value, Mapping):
        return {text_of(key): plain(item, within) for key, item in value.items()}
    if isinstance(value, list | tuple | Set):
        items = [plain(item, within) for item in value]
        return sorted(items, key=str) if isinstance(value, Set) else items
    if hasattr(value, "tolist") and not isinstance(value, type):
        return plain(value.tolist(), within)
    return text_of(value)


def text_of(value: object) -> str:
    """The same text in every run: a set's own order changes from one to the next."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)  # igraph holds every number as a float.
    return _whole_characters(str(plain(value) if isinstance(value, Set) else value))


def present(attributes: Mapping[Any, Any]) -> dict[str, Any]:
    """The attributes that have a value. Graph files give a missing one as NaN or as ""."""
    values: dict[str, Any] = plain(attributes)
    return {key: value for key, value in values.items() if value is not None and value != ""}


def number_of(value: object) -> float | None:
    """A finite number, also from its text."""
    if isinstance(value, str | int | float) and not isinstance(value, bool):
        with suppress(ValueError, OverflowError):
            return number if math.isfinite(number := float(value)) else None
    return None


def take_text(attributes: dict[str, Any], *names: str) -> str | None:
    """Remove and return the first of these, in any letter case, that holds a text or a number."""
    for key in _keys_for(attributes, names):
        value = attributes[key]
        if isinstance(value, str | int | float) and text_of(value).strip():
            return text_of(attributes.pop(key))
    return None


def take_number(attributes: dict[str, Any], *names: str, most: float | None = None) -> float | None:
    """As `take_text`, for a number. With `most`, only one from 0 to that."""
    for key in _keys_for(attributes, names):
        number = number_of(attributes[key])
        if number is not None and (most is None or 0 <= number <= most):
            del attributes[key]
            return number
    return None


def _keys_for(attributes: dict[str, Any], names: tuple[str, ...]) -> list[str]:
    if not attributes:
        return []
    keys = {key.lower(): key for key in attributes}
    return [name if name in attributes else keys[name] for name in names if name in keys]


def _whole_characters(text: str) -> str:
    """JavaScript cuts strings inside an emoji, which leaves half a surrogate pair."""
    if text.isascii():
        return str(text)
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
