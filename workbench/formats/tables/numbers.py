"""Numbers as people write them. The decimal mark is decided for a whole column."""

import math
import re
from collections.abc import Iterable
from typing import Any

_LONGEST = 40
_NO_VALUE = frozenset("na n/a #n/a nan null none nil nat - – — ? . \\n".split())
_GAPS = " '’\u00a0\u202f\u2009"
_PATTERNS = {
    mark: re.compile(
        rf"[-+−]?(?=\{mark}?\d)(?:[1-9]\d{{0,2}}(?:[{other}{_GAPS}]\d{{3}})+|\d*)"
        rf"(?:\{mark}\d+)?(?:[eE][-+]?\d{{1,3}})?",
        re.ASCII,
    )
    for mark, other in (".,", ",.")
}
_TO_PYTHON = {mark: str.maketrans(f"{mark}−", ".-", other + _GAPS) for mark, other in (".,", ",.")}


def stands_for_nothing(value: object) -> bool:
    """Such as "N/A". Only among numbers and dates: elsewhere NULL and NA are words."""
    return isinstance(value, str) and len(value) < 9 and value.strip().lower() in {"", *_NO_VALUE}


def number_in(value: object, mark: str = ".") -> int | float | None:
    if not isinstance(value, str):
        return value if isinstance(value, int | float) and not isinstance(value, bool) else None
    if len(value) > _LONGEST or not _PATTERNS[mark].fullmatch(value):
        return None
    written = value.translate(_TO_PYTHON[mark])
    number = int(written) if written.lstrip("+-").isdigit() else float(written)
    return number if math.isfinite(number) else None


def is_number(value: object) -> bool:
    return number_in(value) is not None or number_in(value, ",") is not None


def marks_shown(values: Iterable[Any]) -> set[str]:
    """The decimal marks that some value can only be read with."""
    readings = ([m for m in ".," if number_in(value, m) is not None] for value in set(values))
    return {marks[0] for marks in readings if len(marks) == 1}


def decimal_mark(values: Iterable[Any], given: str | None, likely: str | None) -> str | None:
    """The column's own evidence decides, then the user. `None` if it stays in doubt."""
    texts = {value for value in values if isinstance(value, str)}
    if len(shown := marks_shown(texts)) == 1:
        return shown.pop()
    if given:
        return given
    in_doubt = list(filter(reads_two_ways, texts))
    if not in_doubt and not shown:
        return "."
    return None if shown or (likely == "." and any("," in v for v in in_doubt)) else likely


def reads_two_ways(value: object) -> bool:
    readings = {number_in(value, mark) for mark in ".,"}
    return len(readings) == 2 and None not in readings
