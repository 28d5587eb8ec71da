"""A file's bytes as text."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import charset_normalizer

from workbench.errors import InvalidInputError
from workbench.ingest import limits

# An open guess among all code pages misreads short Western files as Baltic or Arabic ones.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]


def read_text(path: Path) -> str:
    """The text, with every line end as a line feed."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise InvalidInputError(
            f"{path} cannot be read ({error.strerror}). Check the path and its permissions."
        ) from None
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        guess = charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS).best()
        text = str(guess) if guess else "\0"
    if "\0" in text:
        raise InvalidInputError(
            f"{path} holds NUL bytes, or is not text in UTF-8, UTF-16 or Windows-1252. "
            "Save it as UTF-8 text."
        )
    return text.replace("\r\n", "\n").replace("\r", "\n")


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
