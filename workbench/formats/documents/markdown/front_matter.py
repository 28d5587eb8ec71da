"""The YAML at the top of a Markdown file."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from workbench.formats.file import MAX_NESTING

# Before a blank line or a heading, the dashes are a rule, unless a key follows.
_FENCED = re.compile(r"\s*+---[ \t]*\n(?=[ \t]*+[^\s#]|(?:[ \t]*\n|#.*\n){1,20}+[\w-]+:\s)")
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.MULTILINE)
_LONGEST = 100_000
_NULLS = ("", "~", "null", "Null", "NULL")


@dataclass(frozen=True)
class FrontMatter:
    """`lines` has the line of each key. With a `fault`, there are no values."""

    text: str = ""
    first_line: int = 1
    end: int = 0
    values: dict[str, Any] = field(default_factory=dict)
    lines: dict[str, int] = field(default_factory=dict)
    fault: str | None = None


class _UnusableError(Exception):
    pass


def front_matter_of(text: str) -> FrontMatter:
    opening = _FENCED.match(text)
    closing = opening and _CLOSING.search(text, opening.end())
    if not opening or not closing:
        return FrontMatter()
    inside, first_line = text[opening.end() : closing.start()], opening[0].count("\n") + 1
    try:
        return FrontMatter(inside, first_line, closing.end(), *_parsed(inside, first_line))
    except _UnusableError as error:
        return FrontMatter(inside, first_line, closing.end(), fault=str(error))


def _parsed(text: str, first_line: int) -> tuple[dict[str, Any], dict[str, int]]:
    import yaml

    if len(text) > _LONGEST:
        raise _UnusableError(f"is longer than {_LONGEST:,} characters")
    try:
        # Composing builds no objects, and leaves an alias as a second pointer to its node.
        root = yaml.compose(text, yaml.BaseLoader)
    except RecursionError:
        raise _UnusableError("is nested too deeply") from None
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        line = first_line + (mark.line if mark else 0)
        raise _UnusableError(f"is not valid YAML at line {line}") from None
    if root is None:
        return {}, {}
    if not isinstance(root, yaml.MappingNode):
        raise _UnusableError("is no list of keys and values")
    values = _Expansion(10 * len(text)).value(root, 0)
    return values, {_text(key): first_line + key.start_mark.line for key, _ in root.value}


@dataclass
class _Expansion:
    """Turns YAML's nodes into JSON values, until `room` characters are used up."""

    room: int

    def value(self, node: Any, depth: int) -> Any:
        self.room -= 1 + len(node.value)
        if self.room < 0:
            raise _UnusableError("repeats itself too often through aliases")
        if depth > MAX_NESTING:
            raise _UnusableError("is nested too deeply")
        if node.id == "scalar":
            return _text(node) if node.style else _typed(node.value)
        if node.id == "mapping":
            return self._mapping(node, depth)
        items = [self.value(item, depth + 1) for item in node.value]
        # YAML reads a wikilink without quotes as a list in a list.
        if node.flow_style and len(items) == 1 and node.value[0].id == "sequence":
            return f"[[{', '.join(map(str, items[0]))}]]" if isinstance(items[0], list) else items
        return items

    def _mapping(self, node: Any, depth: int) -> dict[str, Any]:
        values = {}
        for key, item in node.value:
            if key.id != "scalar" or _text(key) in values:
                raise _UnusableError("has a key that is repeated, or is not text")
            self.room -= len(key.value)
            values[_text(key)] = self.value(item, depth + 1)
        return values


def _text(node: Any) -> str:
    """An escape may give half of a surrogate pair."""
    return str(node.value).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _typed(word: str) -> Any:
    """Only what reads back the same is a number, so 007, 1.10, 12:30 and "no" stay text."""
    if word in _NULLS:
        return None
    if word.lower() in ("true", "false"):
        return word.lower() == "true"
    with suppress(ValueError):
        if word[-1].isdigit() and str(number := json.loads(word)) == word:
            return number
    return word
