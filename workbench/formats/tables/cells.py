"""What the cells of a column hold, and their typed values."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cache, cached_property, partial
from typing import Any, Literal

from workbench.errors import InvalidInputError
from workbench.formats.file import Options
from workbench.formats.tables import dates, numbers
from workbench.formats.tables.table import Cells, Table, words_of

_Content = Literal[
    "nothing", "numbers", "dates", "times", "flags", "vectors", "lists", "objects", "prose", "names"
]

FLAGS = {"true": True, "false": False, "yes": True, "no": False, "y": True, "n": False}
_CODE_WORDS = frozenset("id code zip postcode phone tel mobile sku isbn version".split())
_CODE = re.compile(r"0\d|\+\d{7}|\d{16}")
_AMOUNT = re.compile(r"[A-Z]{3} [\d.,]+|[\d., ]+ (?:[A-Z]{3}|kr|[kcm]?[gml]|h|min|s)")
_DIGIT = re.compile(r"\d")
LETTER = re.compile(r"[^\W\d_]")


def is_prose(text: str) -> bool:
    if len(text) > 80:
        return True
    words = len(text.split())
    return words > 7 or (words > 3 and text[-1] in ".!?") or text[-1:] in ("。", "！", "？")


def is_name(value: object) -> bool:
    if not isinstance(value, str) or is_prose(value) or not LETTER.search(value):
        return False
    if not _DIGIT.search(value):
        return value.lower() not in ("n/a", "#n/a")
    is_moment = dates.is_date(value) or dates.is_time_of_day(value)
    return not (is_moment or numbers.is_number(value) or _AMOUNT.fullmatch(value))


def from_json(value: Any) -> Any:
    """A list or an object that a cell holds as JSON text. Anything else stays as it is."""
    if isinstance(value, str) and value.startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


def _content_of(sample: list[Any]) -> _Content:
    values = [value for value in sample if not numbers.stands_for_nothing(value)] or sample
    if not values:
        return "nothing"
    tests: dict[_Content, Callable[[Any], object]] = {
        "flags": lambda v: isinstance(v, bool) or (isinstance(v, str) and v[:6].lower() in FLAGS),
        "numbers": numbers.is_number,
        "dates": dates.is_date,
        "times": dates.is_time_of_day,
        "vectors": lambda v: _is_vector(from_json(v)),
        "lists": lambda v: isinstance(from_json(v), list | tuple),
        "objects": lambda v: isinstance(from_json(v), dict),
        "prose": lambda v: isinstance(v, str) and is_prose(v),
    }
    for content, test in tests.items():
        count = sum(bool(test(value)) for value in values)
        if count == len(values) or (content != "flags" and count * 2 >= len(values)):
            return content
    return "names"


def _is_vector(value: object) -> bool:
    items = value if isinstance(value, list | tuple) else ()
    return len(items) > 1 and all(isinstance(item, int | float) for item in items)


@dataclass
class Values:
    """A table's columns, each read as a whole."""

    table: Table
    options: Options

    @cached_property
    def contents(self) -> dict[str, _Content]:
        return {column: _content_of(self.table.sample(column)) for column in self.table.columns}

    def typed(self, column: str) -> Cells:
        """For metadata. What is a code, or could be read in two ways, stays text."""
        cells = self.table.columns[column]
        if not self.table.is_text or not (read := self._reader(column)):
            return cells
        known = {
            text: text if (value := read(text)) is None else value
            for text in set(cells.values())
            if not numbers.stands_for_nothing(text)
        }
        return {row: known[text] for row, text in cells.items() if text in known}

    def _reader(self, column: str) -> Callable[[str], Any] | None:
        content = self.contents[column]
        if content == "numbers" and not self._holds_codes(column) and (mark := self._mark(column)):
            return partial(numbers.number_in, mark=mark)
        if content == "dates":
            order = dates.is_day_first(self.table.columns[column].values(), self.options.day_first)
            return None if order is None else partial(_iso, day_first=order)
        if content == "flags":
            return lambda text: {"true": True, "false": False}.get(text.lower())
        return None

    def amounts(self, column: str) -> Cells:
        """Numbers that matter, so that doubt is an error."""
        if not (mark := self._mark(column)):
            advice = "Say which mark is the decimal one, with decimal='.' or decimal=','."
            raise self._in_doubt(column, numbers.reads_two_ways, advice)
        amounts = {}
        for row, value in self._filled(column).items():
            is_share = isinstance(value, str) and value.endswith("%")
            number = numbers.number_in(value[:-1].strip() if is_share else value, mark)
            if number is None:
                raise self.error(column, row, "is not a number. Correct it, or leave it empty.")
            amounts[row] = number / 100 if is_share else number
        return amounts

    def moments(self, column: str) -> dict[int, date | None]:
        """Dates that matter, so that doubt is an error. `None` for a cell that holds no date."""
        cells = self._filled(column)
        order = dates.is_day_first(cells.values(), self.options.day_first)
        if order is None:
            advice = "Say whether the day comes first, with day_first=True or day_first=False."
            raise self._in_doubt(column, dates.reads_two_ways, advice)
        unit, mark = self.time_unit(column), self._mark(column) or "."

        @cache
        def read(value: Any) -> date | None:
            number = numbers.number_in(value, mark)
            if number is None:
                return dates.date_in(value, day_first=order)
            return dates.counted(number, unit) if unit else None

        return {row: None if isinstance(v, list | dict) else read(v) for row, v in cells.items()}

    def time_unit(self, column: str) -> str | float | None:
        mark = self._mark(column) or "."
        found = (numbers.number_in(value, mark) for value in self.table.columns[column].values())
        return dates.unit_of([number for number in found if number is not None])

    def error(self, column: str, row: int, problem: str) -> InvalidInputError:
        value = self.table.columns[column][row]
        return InvalidInputError(f"{self.table.places[row]}: {value!r:.80} in {column!r} {problem}")

    def _in_doubt(self, column: str, test: Callable[[Any], bool], advice: str) -> InvalidInputError:
        cells = self._filled(column)
        if (row := next((row for row, value in cells.items() if test(value)), None)) is None:
            return self.error(column, min(cells), f"is spelled unlike those below it. {advice}")
        return self.error(column, row, f"can be read in two ways. {advice}")

    def _filled(self, column: str) -> Cells:
        cells = self.table.columns[column]
        return {row: value for row, value in cells.items() if not numbers.stands_for_nothing(value)}

    def _holds_codes(self, column: str) -> bool:
        cells = self.table.columns[column].values()
        return words_of(column)[-1] in _CODE_WORDS or any(map(_CODE.match, cells))

    def _mark(self, column: str) -> str | None:
        given = self.options.decimal
        mark = numbers.decimal_mark(self.table.columns[column].values(), given, None)
        if mark or len(self._marks_elsewhere) == 1:
            return mark or min(self._marks_elsewhere)
        return numbers.decimal_mark(self.table.columns[column].values(), None, self.table.decimal)

    @cached_property
    def _marks_elsewhere(self) -> set[str]:
        numeric = (column for column, content in self.contents.items() if content == "numbers")
        cells = (value for column in numeric for value in self.table.columns[column].values())
        return numbers.marks_shown(value for value in cells if isinstance(value, str))


def _iso(text: str, *, day_first: bool) -> str | None:
    moment = dates.date_in(text, day_first=day_first)
    return dates.spelled(moment) if moment else None
