"""Reading a file as it was read last time, unless told otherwise."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from workbench import checks
from workbench.errors import InvalidInputError
from workbench.formats.batch import Column
from workbench.formats.chunking import Chunker
from workbench.formats.file import Options, with_a_role
from workbench.formats.tables.table import SHARED_ROLES, check_roles, plain_name, role_named


def combined(last: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """What is given now wins, column by column. An empty `columns` drops the earlier ones.

    So does the role None, for its column.
    """
    if not (columns := given.get("columns")):
        return {**last, **given}
    named = set(map(plain_name, columns))
    taken = set(map(role_named, columns.values())) - set(SHARED_ROLES)
    kept = {
        column: role
        for column, role in last.get("columns", {}).items()
        if plain_name(column) not in named and role_named(role) not in taken
    }
    return {**last, **given, "columns": {**kept, **with_a_role(columns)}}


def applied(options: Options, chosen: Mapping[str, Any]) -> Options:
    others = {name: value for name, value in chosen.items() if name != "chunk_size"}
    size = chosen.get("chunk_size", options.chunker.size)
    return replace(options, chunker=replace(options.chunker, size=size), **others)


def worth_keeping(chosen: Mapping[str, Any], found: Iterable[Column]) -> dict[str, Any]:
    """Of the columns, only those that the file has."""
    names = {plain_name(column.column) for column in found}
    roles = with_a_role(chosen.get("columns", {})).items()
    columns = {str(name): role_named(role) for name, role in roles if plain_name(name) in names}
    kept = {**chosen, "columns": columns}
    return {name: kept[name] for name in sorted(kept) if kept[name] != {}}


def check_remembered(chosen: Mapping[str, Any]) -> None:
    """For those that come from a dump."""
    for name in chosen.keys() - {"chunk_size", "columns", "day_first", "decimal"}:
        raise InvalidInputError(f"a file has no option {name!r}.")
    options = applied(Options(Chunker(1, None)), chosen)
    checks.whole_number("chunk_size", options.chunker.size, 1)
    check_roles(options.columns)
