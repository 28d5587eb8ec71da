"""Reading JSON files."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from workbench.errors import InvalidInputError
from workbench.files import read_text
from workbench.formats import limits


def read_json(path: Path) -> Any:
    return _parsed(read_text(path), path.as_posix(), "Mend it, or name it .jsonl if it is lines.")


def read_json_lines(path: Path) -> Iterator[tuple[str, Any]]:
    """Each value, with its place as "file:line"."""
    for number, line in enumerate(read_text(path).split("\n"), 1):
        place = f"{path.as_posix()}:{number}"
        if line := line.strip().lstrip("\ufeff"):
            yield place, _parsed(line, place, "Each line must hold one whole object.")


def _parsed(text: str, place: str, advice: str) -> Any:
    try:
        value = json.loads(text, strict=False)
    except RecursionError:
        raise limits.too_deep(place) from None
    except ValueError as error:
        detail = error if "\n" in text else getattr(error, "msg", error)
        raise InvalidInputError(f"{place} is not valid JSON ({detail}). {advice}") from None
    if text.count("[") + text.count("{") > limits.MAX_NESTING and limits.is_too_deep(value):
        raise limits.too_deep(place)
    return value
