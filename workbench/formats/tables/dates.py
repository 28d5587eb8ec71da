"""Dates as people write them. Their order and their unit are decided for a whole column."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from workbench.formats.tables.numbers import number_in

_LONGEST = 64
EXCEL_DAY_ZERO = datetime(1899, 12, 30, tzinfo=UTC)
_UNIX_DAY_ZERO = datetime(1970, 1, 1, tzinfo=UTC)
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?:,?[ T]+(\d\d?:.*))?")
_YEAR_FIRST = re.compile(r"(\d{4})[-/.年](\d\d?)(?:[-/.月](\d\d?)日?(?:,?[ T]+(\d\d?:.*))?)?")
_MONTH = re.compile(r"(?<![a-z])(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)", re.IGNORECASE)
_YEAR = re.compile(r"\d{4}|^\d\d?[- ][A-Za-z]{3}[- ]\d\d\b")
_CLOCK = re.compile(r"\d\d?(:\d\d){1,2}([.,]\d+)?( ?[ap]\.?m\.?)?|\d\d? ?[ap]m", re.IGNORECASE)


def is_time_of_day(value: object) -> bool:
    return isinstance(value, str) and bool(_CLOCK.fullmatch(value))


def is_iso(text: str) -> bool:
    with suppress(ValueError):
        return bool(datetime.fromisoformat(text.strip()))
    return False


def is_date(value: object) -> bool:
    return bool(date_in(value, day_first=True) or date_in(value, day_first=False))


def date_in(value: object, *, day_first: bool) -> date | None:
    """A date or datetime from its spelling. A bare number is none."""
    if not isinstance(value, str):
        return value if isinstance(value, date) else None
    if len(value) > _LONGEST or number_in(text := " ".join(value.split())) is not None:
        return None
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    with suppress(ValueError, OverflowError):
        if found := _YEAR_LAST.fullmatch(text):
            day, month = found.group(1, 3) if day_first else found.group(3, 1)
            year = int(found[4])
            year += 0 if len(found[4]) == 4 else 2000 if year < 69 else 1900
            return at_time(date(year, int(month), int(day)), found[5])
        if found := _YEAR_FIRST.fullmatch(text):
            return at_time(date(int(found[1]), int(found[2]), int(found[3] or 1)), found[4])
        if _MONTH.search(text) and _YEAR.search(text):
            return _parsed(text, date(2000, 1, 1))
    return None


def at_time(day: date, clock: str | None) -> date:
    return _parsed(clock, day) if clock else day


def _parsed(text: str, day: date) -> datetime:
    from dateutil import parser

    return parser.parse(text, default=datetime.combine(day, time()), tzinfos=_zone)


def _zone(name: str | None, offset: int | None) -> Any:
    if name and offset is None:
        raise ValueError(f"{name} names different zones in different countries")
    return offset


def is_day_first(values: Iterable[Any], given: bool | None) -> bool | None:
    """The column's own evidence decides, then the user. `None` if it stays in doubt."""
    found = [match for match in map(_year_last, values) if match]
    shown = {int(m[1]) > 12 for m in found if (int(m[1]) > 12) != (int(m[3]) > 12)}
    if len(shown) == 1:
        return shown.pop()
    if given is not None:
        return given
    # Those who write 01.02.2024 put the day first.
    return None if shown or any(m[2] != "." and int(m[1]) != int(m[3]) for m in found) else True


def reads_two_ways(value: object) -> bool:
    return date_in(value, day_first=True) != date_in(value, day_first=False)


def _year_last(value: object) -> re.Match[str] | None:
    is_short = isinstance(value, str) and len(value) <= _LONGEST
    return _YEAR_LAST.fullmatch(" ".join(str(value).split())) if is_short else None


def unit_of(numbers: Collection[float]) -> str | float | None:
    """How these count time: a word, or Unix ticks per second. `None` if they are no dates."""
    low, high = min(numbers, default=0), max(numbers, default=0)
    if 1_000 <= low <= high < 3_000 and all(number % 1 == 0 for number in numbers):
        return "years"
    if 10_000 <= low <= high < 80_000:
        return "Excel days"
    if 1000_01_01 <= low <= high <= 2999_12_31:
        return "digits"
    return next((ticks for ticks in (1, 1e3, 1e6, 1e9) if 1e8 <= high / ticks < 1e10), None)


def counted(number: float, unit: str | float) -> date | None:
    with suppress(ValueError, OverflowError):
        if not isinstance(unit, str):
            return _UNIX_DAY_ZERO + timedelta(seconds=number / unit)
        if unit == "Excel days":
            return EXCEL_DAY_ZERO + timedelta(seconds=round(number * 86_400))
        return date(int(number), 1, 1) if unit == "years" else date.fromisoformat(str(int(number)))
    return None


def spelled(moment: date) -> str:
    """ISO 8601, without a time that says nothing."""
    return moment.isoformat().removesuffix("+00:00").removesuffix("T00:00:00")
