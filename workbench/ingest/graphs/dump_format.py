"""The dump's lines, which follow the records' fields and their types. See docs/formats.md."""

import json
from collections.abc import Callable
from datetime import datetime
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, get_args, get_origin, get_type_hints

from workbench import checks
from workbench.errors import InvalidInputError
from workbench.graph.records import Name
from workbench.ingest import limits
from workbench.store.tables import (
    ATTENTION,
    AUDIT,
    BONDS,
    ENTITY_RULES,
    FILES,
    HYPEREDGES,
    MESSAGES,
    NODES,
    PREFERENCES,
    RETENTIONS,
    SCREENINGS,
    SYNAPSES,
    TURNS,
    VERSIONS,
    R,
    Table,
)

FORMAT = "sce-workbench-dump"
VERSION = 2

# In the order of the file. A table's name is also that of its list in a `Batch`.
TABLES: dict[str, Table[Any]] = {
    table.name: table
    for table in (
        *(NODES, SYNAPSES, HYPEREDGES, ENTITY_RULES, RETENTIONS, BONDS, TURNS, ATTENTION),
        *(PREFERENCES, SCREENINGS, VERSIONS, FILES, MESSAGES, AUDIT),
    )
}
# Any other number lies from 0 to 1.
_RANGES = {
    **dict.fromkeys(("working", "core", "pending", "peak", "spacing"), (0, 1e9)),
    **dict.fromkeys(("day", "week", "month", "heat"), (0, 1.001)),
    **dict.fromkeys(("reward", "position"), (-1.001, 1.001)),
}

_types_of: Callable[[Any], dict[str, Any]] = cache(get_type_hints)


def encode(table: Table[R], record: R) -> dict[str, Any]:
    values = {name: getattr(record, name) for name in table.fields}
    # The store takes deeper metadata than a file may nest.
    if record.metadata and limits.is_too_deep([record.metadata]):
        values["metadata"] = json.dumps(record.metadata, ensure_ascii=False)
    return {name: _written(value) for name, value in values.items()}


def _written(value: object) -> object:
    if isinstance(value, tuple):
        return list(map(_written, value))
    return value.isoformat() if isinstance(value, datetime) else value


def decode(table: Table[R], values: dict[str, Any]) -> R:
    """A field that is left out takes its default, so older dumps load after one is added."""
    types = _types_of(table.record)
    for name in values.keys() - types.keys():
        raise InvalidInputError(f"{table.name} have no field {name!r}.")
    fields = {name: checked(types[name], name, value) for name, value in values.items()}
    try:
        return table.record(**fields)
    except TypeError as error:
        raise InvalidInputError(f"a field is missing ({str(error).rpartition(': ')[2]}).") from None


def checked(hint: Any, name: str, value: Any) -> Any:
    """A JSON value as a value of this type."""
    if check := _CHECKS.get(hint):
        return check(name, value)
    form, parts = get_origin(hint), get_args(hint)
    if form is UnionType and NoneType in parts:
        return None if value is None else checked(parts[0], name, value)
    if form is Literal:
        if value not in parts:
            raise InvalidInputError(f"{name} must be one of {', '.join(parts)}; got {value!r:.80}.")
        return value
    if isinstance(value, list) and parts[-1] is ...:
        parts = parts[:1] * len(value)
    if not isinstance(value, list) or len(value) != len(parts):
        raise InvalidInputError(f"{name} must be a list of the right length; got {value!r:.80}.")
    return tuple(checked(part, name, item) for part, item in zip(parts, value, strict=True))


def _name(name: str, value: object) -> Name:
    parts = tuple(_types_of(Name).values())
    return Name(*checked(tuple.__class_getitem__(parts), name, value))


def _metadata(name: str, value: object) -> dict[str, Any]:
    try:
        return checks.json_object(name, json.loads(value) if isinstance(value, str) else value)
    except (json.JSONDecodeError, RecursionError):
        raise InvalidInputError(f"{name} must be a JSON object.") from None


_CHECKS: dict[Any, Callable[[str, Any], Any]] = {
    str: checks.text,
    bool: checks.flag,
    float: lambda name, value: checks.number(name, value, *_RANGES.get(name, (0, 1))),
    int: lambda name, value: checks.whole_number(name, value, 0, 2**63 - 1),
    datetime: checks.moment,
    dict[str, Any]: _metadata,
    Name: _name,
}
