"""A file's bytes as text."""

import codecs
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from workbench.errors import InvalidInputError
from workbench.formats import limits

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}
_SAMPLE_BYTES = 100_000
_CONTROL = re.compile(r"[\x01-\x06\x0e-\x19]")
# Western text has few letters beyond ASCII in a row. Cyrillic, Greek or Chinese has little else.
_NOT_WESTERN = re.compile(rb"[\x80-\xff]{4,}")


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InvalidInputError(
            f"{path} cannot be read ({error.strerror}). Check the path and its permissions."
        ) from None


def read_text(path: Path) -> str:
    """The text, with every line end as a line feed."""
    return decoded(path, read_bytes(path))


def decoded(path: Path, data: bytes, declared: str | None = None) -> str:
    """As `read_text`. The encoding that a file has `declared` counts unless it is valid UTF-8."""
    for encoding in _encodings(data, declared):
        with suppress(UnicodeError, LookupError):
            if "\0" not in (text := data.decode(encoding)):
                return text.replace("\r\n", "\n").replace("\r", "\n")
    raise InvalidInputError(
        f"{path} holds NUL bytes, or is not text in UTF-8, UTF-16 or Windows-1252. "
        "Save it as UTF-8 text."
    )


def _encodings(data: bytes, declared: str | None) -> Iterator[str]:
    """By rule, as a statistical guess takes a short Western file for Baltic, Arabic or Chinese."""
    if marked := [name for mark, name in _MARKS.items() if data.startswith(mark)]:
        yield marked[0]
    elif b"\0" in data:
        yield from _utf_16(data[:_SAMPLE_BYTES])
    else:
        name = (declared or "").lower()
        yield name if name.startswith("iso-2022") else "utf-8"
        # Browsers read Latin-1 as Windows-1252, and the pages that declare it count on that.
        if name and not re.fullmatch(r"utf.*|iso.?8859.1|latin.?1|(us-)?ascii", name):
            yield name
        if _is_western(data):
            yield "cp1252"


def _utf_16(sample: bytes) -> Iterator[str]:
    """The byte order that shows more spaces, line ends and ASCII, unless the NULs are strays."""
    is_sparse = sample.count(0) * 10 < len(sample)
    as_utf_8 = sample.decode(errors="replace")
    if is_sparse and not _CONTROL.search(as_utf_8) and as_utf_8.count("\ufffd") * 10 < len(sample):
        return
    readings = {name: sample.decode(name, "ignore") for name in ("utf-16-le", "utf-16-be")}
    scores = {
        name: (text.count(" ") + text.count("\n"), len(text.encode("ascii", "ignore")))
        for name, text in readings.items()
    }
    best = max(scores, key=scores.__getitem__)
    if any(scores[best]) and not _CONTROL.search(readings[best]):
        yield best


def _is_western(data: bytes) -> bool:
    """Not binary, not another code page, and not UTF-8 with a few damaged bytes."""
    sample, as_utf_8 = data[:_SAMPLE_BYTES], data.decode(errors="replace")
    damaged = as_utf_8.count("\ufffd")
    sound = len(as_utf_8) - len(as_utf_8.encode("ascii", "ignore")) - damaged
    foreign = sum(map(len, _NOT_WESTERN.findall(sample)))
    is_binary = _CONTROL.search(as_utf_8, 0, _SAMPLE_BYTES)
    return sound <= damaged and foreign * 5 <= len(sample) and not is_binary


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
