"""Checks on values that users pass in. Each returns the value in its stored form."""

import difflib
import json
import math
import sys
from collections.abc import Iterable, Mapping
from datetime import UTC, date, datetime, time, timedelta
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.errors import InvalidInputError

# Recognising objects of libraries that we do not import.


def is_instance(value: object, module: str, name: str) -> bool:
    """`isinstance` without importing the module: if it is not loaded, the answer is no."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


# Checks on values that users pass in. Each returns the value in its stored form.


def number(name: str, value: object, low: float = 0.0, high: float = 1.0) -> float:
    given: Any = value
    if isinstance(value, bool) or not isinstance(value, Real) or not low <= given <= high:
        raise InvalidInputError(f"{name} must be a number from {low:g} to {high:g}; got {value!r}.")
    return float(value)


def whole_number(name: str, value: object, low: float, high: float = math.inf) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        bounds = f"of {low:g} or more" if high == math.inf else f"from {low:g} to {high:g}"
        raise InvalidInputError(f"{name} must be a whole number {bounds}; got {value!r}.")
    return int(value)


def flag(name: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise InvalidInputError(f"{name} must be True or False; got {value!r}.")
    return value


def listener(value: object) -> None:
    """An `on_text`, if there is one."""
    if value is not None and not callable(value):
        raise InvalidInputError("on_text must be a function that takes a piece of text.")


def text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise InvalidInputError(f"{name} must be a string; got {type(value).__name__}.")
    try:
        value.encode()
    except UnicodeEncodeError as error:
        raise InvalidInputError(
            f"{name} holds half a surrogate pair at position {error.start}. Remove or replace it."
        ) from None
    return str(value)


def label(name: str, value: object) -> str:
    """An id or another short name. Whole numbers are taken as their digits."""
    if not isinstance(value, str | bool) and isinstance(value, Integral):
        return str(value)
    checked = text(name, value)
    if not checked.strip():
        raise InvalidInputError(f"{name} is empty. Give it at least one character.")
    return checked


def source(name: str, value: object) -> str:
    """What to cite: a label or a path."""
    return label(name, value.__fspath__() if hasattr(value, "__fspath__") else value)


def labels(name: str, value: object) -> tuple[str, ...]:
    """One label or many, in order and without repeats."""
    many = isinstance(value, Iterable) and not isinstance(value, str | bytes)
    items: Any = value if many else [value]
    return tuple(dict.fromkeys(label(name, item) for item in items))


def moment(name: str, value: object) -> datetime:
    """An aware datetime. A time without a zone is taken as UTC, and a number as Unix seconds."""
    try:
        if isinstance(value, str):
            value = datetime.fromisoformat(value.strip())
        elif isinstance(value, Real) and not isinstance(value, bool):
            # On Windows, fromtimestamp refuses times before 1970.
            value = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=float(value))
        if isinstance(value, datetime):
            aware = datetime.combine(value.date(), value.time(), value.tzinfo or UTC)
            aware.astimezone(UTC)  # Overflows at the calendar's ends, as it would when read.
            return aware
        if isinstance(value, date):
            return datetime(value.year, value.month, value.day, tzinfo=UTC)
    except (ValueError, OverflowError, OSError):
        pass
    raise InvalidInputError(
        f"{name} must be a datetime, Unix seconds or an ISO 8601 string such as "
        f"'2026-03-01T14:30'; got {value!r}."
    )


def moment_or_day(name: str, value: object) -> datetime:
    """As `moment`, but a date alone stands for the end of its day, and so takes all of it in."""
    checked = moment(name, value)
    is_day = len(value.strip()) <= 10 if isinstance(value, str) else type(value) is date
    return datetime.combine(checked, time.max, checked.tzinfo) if is_day else checked


def unit_vectors(name: str, value: object) -> NDArray[np.float32]:
    """One vector or several, as rows of length 1."""
    try:
        rows = np.atleast_2d(np.asarray(value, dtype=np.float64))
        is_sound = rows.ndim == 2 and rows.shape[1] > 1 and np.isfinite(rows).all()
    except (TypeError, ValueError):
        is_sound = False
    if not is_sound or not len(rows) or not rows.any(axis=1).all():
        raise InvalidInputError(f"{name} must be a list of two or more finite numbers, not all 0.")
    rows = rows / np.abs(rows).max(axis=1, keepdims=True)
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True), np.float32)


def json_object(name: str, value: object) -> dict[str, Any]:
    """A private copy of a mapping, as it will come back from the store."""
    if value is None or (isinstance(value, dict) and not value):
        return {}
    if not isinstance(value, Mapping):
        raise InvalidInputError(f"{name} must be a dict; got {type(value).__name__}.")
    try:
        written = json.dumps(dict(value), allow_nan=False, ensure_ascii=False, default=_plain)
    except (TypeError, ValueError, RecursionError) as error:
        raise InvalidInputError(
            f"{name} must hold only JSON values (text, finite numbers, lists, dicts): {error}."
        ) from None
    copy: dict[str, Any] = json.loads(text(name, written))
    return copy


def _plain(value: object) -> object:
    if isinstance(value, date):
        return value.isoformat()
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"{type(value).__name__} is none of these")


def suggestion(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the closest choice, or nothing."""
    close = difflib.get_close_matches(word, list(choices), n=1)
    return f" Did you mean {close[0]!r}?" if close else ""
