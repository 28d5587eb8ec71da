"""The roles given so far to a table's columns."""

import re
from collections.abc import Callable, Iterable

from workbench.errors import InvalidInputError
from workbench.ingest.batch import Column
from workbench.ingest.tables.roles import SHARED_ROLES, role_named
from workbench.ingest.tables.table import plain_name
from workbench.ingest.tables.values import Values

CHOSEN = "set by columns="


class Casting:
    """It starts with the user's choices. A column keeps the first role that it is given."""

    def __init__(self, values: Values) -> None:
        self.values, self.table = values, values.table
        self.roles: dict[str, str] = {}
        self.reasons: dict[str, str] = {}
        self._having: dict[str, list[str]] = {}
        self._named: dict[str, list[str]] = {}
        for column in self.table.columns:
            self._named.setdefault(plain_name(column), []).append(column)
        for name, role in values.options.columns.items():
            exact = [name] if name in self.table.columns else []
            for column in exact or self._named.get(plain_name(name), []):
                self.give(column, role_named(role), CHOSEN)

    def give(self, column: str, role: str, why: str) -> None:
        if role not in SHARED_ROLES and (other := self.first(role)) and other != column:
            raise InvalidInputError(
                f"{self.table.name}: only one column can be the {role}, but columns= names "
                f"{other!r} and {column!r}. Give one of them another role."
            )
        if column not in self.roles:
            self.roles[column], self.reasons[column] = role, why
            self._having.setdefault(role, []).append(column)

    def give_named(
        self, role: str, names: Iterable[str], fits: Callable[[str], object] = bool
    ) -> None:
        """Give the role, if it is still open, to the first fitting column with one of the names."""
        if not self.first(role) and (column := next(filter(fits, self.free(names)), None)):
            self.give(column, role, "by its name")

    def withdraw(self, roles: Iterable[str]) -> None:
        for role in roles:
            for column in self._having.pop(role, ()):
                del self.roles[column]

    def having(self, role: str) -> list[str]:
        return self._having.get(role, [])

    def first(self, role: str) -> str | None:
        return next(iter(self.having(role)), None)

    def free(self, names: Iterable[str] | None = None) -> list[str]:
        """The columns with no role yet: all, or those of these names."""
        named = (column for name in names or () for column in self._named.get(name, ()))
        return [c for c in (self.table.columns if names is None else named) if c not in self.roles]

    def holds(self, *contents: str) -> Callable[[str], bool]:
        return lambda column: self.values.contents[column] in contents

    def report(self) -> list[Column]:
        name = self.table.name
        return [
            Column(name, column, self.roles[column], self.reasons[column], self._example(column))
            for column in self.table.columns
        ]

    def _example(self, column: str) -> str:
        text = str(next(iter(self.table.sample(column)), ""))
        shown = re.sub(r"\s+", " ", text[:60]) + ("…" if len(text) > 60 else "")
        return shown.encode(errors="replace").decode()
