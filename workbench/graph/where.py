"""The `where` filter."""

import inspect
import re
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import accumulate
from pathlib import PurePath
from typing import Any

from workbench import checks
from workbench.errors import InvalidInputError, WorkbenchWarning
from workbench.graph.provenance import cites
from workbench.graph.records import Node

Test = Callable[[Node], bool]
WhereSpec = Mapping[str, Any] | Test

FIELDS = ("id", "kind", "title", "speaker", "thread", "memory_type", "origin")
_KEYS = (*FIELDS, "source", "since", "before", "metadata")
_DEEPEST_TAG = 20
_PORT = re.compile(r":\d+(?=/)")


class Where:
    """A function of a node, or a dict whose conditions must all hold. A list means "any of"."""

    def __init__(self, spec: WhereSpec) -> None:
        self.spec = spec
        self._unchecked: list[str] = []
        if isinstance(spec, Mapping):
            self.spec = {checks.text("A where key", k): _listed(v) for k, v in spec.items()}
            self.tests = [test for item in self.spec.items() for test in _tests(*item)]
            self._unchecked = [k.removeprefix("metadata.") for k in self.spec if k not in _KEYS]
            self._unchecked += self.spec.get("metadata", ())
        elif callable(spec):
            self.tests = [spec]
        else:
            raise InvalidInputError(
                "where must be a dict, such as {'kind': 'event', 'since': '2026-01-01'}, or a "
                f"function of a node; got {type(spec).__name__}."
            )

    def __call__(self, node: Node) -> bool:
        return all(test(node) for test in self.tests)

    def check_keys(self, metadata_keys: Collection[str]) -> None:
        """Warn of each key that no passage has; once, however often a trace is run again."""
        keys, self._unchecked = self._unchecked, []
        for key in keys:
            if key not in metadata_keys:
                warnings.warn(
                    f"No passage has the key {key!r} that `where` asks for."
                    f"{checks.suggestion(key, [*_KEYS, *metadata_keys])}",
                    WorkbenchWarning,
                    stacklevel=_level_of_caller(),
                )


def _level_of_caller() -> int:
    """Python shows a warning once for each line, so that has to be the user's line."""
    level, frame = 0, inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").startswith("workbench."):
        level, frame = level + 1, frame.f_back
    return level


def _options(key: str, wanted: Any) -> list[Any]:
    """The values to match. What other stores take as an operator would match nothing here."""
    options = wanted if isinstance(wanted, list) else [wanted]
    for option in options:
        is_operator = isinstance(option, Mapping) and (
            key in FIELDS or any(str(name).startswith("$") for name in (key, *option))
        )
        if is_operator or callable(option) or isinstance(option, re.Pattern):
            raise InvalidInputError(
                f"where takes a value or a list of values for {key!r}; got {option!r:.200}. For "
                "any other test, give a function of a node as where."
            )
    return options


def _listed(wanted: Any) -> Any:
    is_many = isinstance(wanted, Iterable) and not isinstance(wanted, str | bytes | Mapping)
    return list(wanted) if is_many else wanted


def _tests(key: str, wanted: Any) -> list[Test]:
    if key in ("since", "before"):
        return [Period(checks.moment(key, wanted), is_since=key == "since")]
    if key == "at":
        raise InvalidInputError("To filter on time, give where={'since': ..., 'before': ...}.")
    if key == "source":
        sources = (checks.source(key, option) for option in _options(key, wanted))
        return [Source([PurePath(source).as_posix() for source in sources])]
    if key in FIELDS:
        return [OneOf(key, _options(key, wanted), in_metadata=False)]
    named = {key.removeprefix("metadata."): wanted}
    named = checks.json_object(key, wanted) if key == "metadata" else named
    return [OneOf(name, _options(name, value), in_metadata=True) for name, value in named.items()]


# The conditions of a dict. `index/filters.py` finds the nodes that may meet each.


@dataclass(frozen=True)
class Period:
    limit: datetime
    is_since: bool

    def __call__(self, node: Node) -> bool:
        return ((node.at or node.created or self.limit) >= self.limit) == self.is_since


@dataclass(frozen=True)
class OneOf:
    key: str
    options: list[Any]
    in_metadata: bool

    def __call__(self, node: Node) -> bool:
        value = node.metadata.get(self.key) if self.in_metadata else getattr(node, self.key)
        if any(item in self.options for item in (value if isinstance(value, list) else [value])):
            return True
        return bool(self.tags) and not self.tags.isdisjoint(tags_of(node))

    @cached_property
    def tags(self) -> set[str]:
        """What it asks of `tags_of` a note."""
        asked = self.options if self.in_metadata and self.key == "tags" else ()
        return {tag.removeprefix("#").casefold() for tag in asked if isinstance(tag, str)}


def tags_of(node: Node) -> Iterator[str]:
    """As in Obsidian, a note's #Glaze/Tenmoku is also found as "glaze/tenmoku" and "glaze"."""
    tags = node.metadata.get("tags") if node.origin == "document" else None
    for tag in tags if isinstance(tags, list) else ():
        if isinstance(tag, str):
            yield from accumulate(tag.casefold().split("/", _DEEPEST_TAG), "{}/{}".format)


@dataclass(frozen=True)
class Source:
    patterns: list[str]

    def __call__(self, node: Node) -> bool:
        """The source itself, its file, a folder above it, the end of its path, or a glob."""
        for name in (PurePath(name).as_posix() for name in _names_of_source(node)):
            parts = name.split("/")
            runs = (parts[a : a + n] for n in self._depths for a in range(len(parts) - n + 1))
            is_named = not self._as_typed.isdisjoint(map("/".join, runs))
            if is_named or any(fnmatchcase(name, glob) for glob in self._globs):
                return True
        return False

    @cached_property
    def _as_typed(self) -> set[str]:
        return set(self.patterns)

    @cached_property
    def _depths(self) -> set[int]:
        return {pattern.count("/") + 1 for pattern in self.patterns}

    @cached_property
    def _globs(self) -> list[str]:
        return [pattern for pattern in self.patterns if not set("*?[").isdisjoint(pattern)]


def _names_of_source(node: Node) -> Iterator[str]:
    """With and without the line or page."""
    yield from spellings_of_source(node)
    if source := node.source:
        starts = (source[: colon.start()] for colon in re.finditer(":", source))
        yield from (start for start in starts if cites(node, start))


def spellings_of_source(node: Node) -> list[str]:
    """Its source, with and without a port, and its file."""
    spellings = [name for name in (node.source, node.file) if name]
    if node.source and _PORT.search(node.source):
        spellings.append(_PORT.sub("", node.source, 1))
    return spellings
