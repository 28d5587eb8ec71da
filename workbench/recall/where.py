"""The `where` filter."""

from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from fnmatch import fnmatchcase
from pathlib import PurePath
from typing import Any

from workbench import checks
from workbench.errors import InvalidInputError
from workbench.graph.records import Node

Test = Callable[[Node], bool]
WhereSpec = Mapping[str, Any] | Test

_FIELDS = ("id", "kind", "title", "speaker", "thread", "memory_type", "origin")


class Where:
    """A function of a node, or a dict whose conditions must all hold. A list means "any of"."""

    def __init__(self, spec: WhereSpec) -> None:
        self.spec = spec
        if isinstance(spec, Mapping):
            self.spec = {checks.text("A where key", k): _listed(v) for k, v in spec.items()}
            self._tests = [_test(key, wanted) for key, wanted in self.spec.items()]
        elif callable(spec):
            self._tests = [spec]
        else:
            raise InvalidInputError(
                "where must be a dict, such as {'kind': 'event', 'since': '2026-01-01'}, or a "
                f"function of a node; got {type(spec).__name__}."
            )

    def __call__(self, node: Node) -> bool:
        return all(test(node) for test in self._tests)


def _listed(wanted: Any) -> Any:
    is_many = isinstance(wanted, Iterable) and not isinstance(wanted, str | bytes | Mapping)
    return list(wanted) if is_many else wanted


def _test(key: str, wanted: Any) -> Test:
    options = wanted if isinstance(wanted, list) else [wanted]
    if key in ("since", "before"):
        limit = checks.moment(key, wanted)
        return lambda node: (_time_of(node, limit) >= limit) == (key == "since")
    if key == "at":
        raise InvalidInputError("To filter on time, give where={'since': ..., 'before': ...}.")
    if key == "source":
        patterns = [PurePath(option).as_posix() for option in map(str, options)]
        return lambda node: any(_is_from(node, pattern) for pattern in patterns)
    if key in _FIELDS:
        return lambda node: getattr(node, key) in options
    if key == "metadata":
        tests = [_metadata_test(*item) for item in checks.json_object(key, wanted).items()]
        return lambda node: all(test(node) for test in tests)
    return _metadata_test(key.removeprefix("metadata."), options)


def _time_of(node: Node, default: datetime) -> datetime:
    return node.at or node.created or default


def _is_from(node: Node, pattern: str) -> bool:
    """The source itself, its file, a folder above it, the end of its path, or a glob."""
    places = (PurePath(place).as_posix() for place in (node.source, node.file) if place)
    return any(
        place == pattern
        or any(f"/{pattern}{end}" in f"/{place}\n" for end in ":/\n")
        or fnmatchcase(place, pattern)
        or fnmatchcase(place.rpartition(":")[0], pattern)
        for place in places
    )


def _metadata_test(key: str, wanted: Any) -> Test:
    options = wanted if isinstance(wanted, list) else [wanted]

    def test(node: Node) -> bool:
        value = node.metadata.get(key)
        return any(item in options for item in (value if isinstance(value, list) else [value]))

    return test
