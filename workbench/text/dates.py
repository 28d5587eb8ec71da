"""The times that an English text names, such as "on 3 May" or "two weeks ago", as runs of days."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date, datetime
from functools import cache, partial
from typing import Any, NamedTuple

from dateutil import parser
from dateutil.easter import easter
from dateutil.relativedelta import FR, TH, relativedelta

from workbench.text.words import WordCache

_NAMES = parser.parserinfo()
_COUNTS = {
    **dict.fromkeys(("a couple of", "a couple", "couple of", "two"), 2),
    **dict.fromkeys(("a few", "few", "several", "three"), 3),
    **{word: n for n, word in enumerate(("four", "five", "six", "seven", "eight", "nine"), 4)},
    "ten": 10,
    "eleven": 11,
    "twelve": 12,
    "eighteen": 18,
    "one": 1,
    "an": 1,
    "a": 1,
}
_UNITS = {
    "day": relativedelta(days=1),
    "week": relativedelta(weeks=1),
    "fortnight": relativedelta(weeks=2),
    "month": relativedelta(months=1),
    "quarter": relativedelta(months=3),
    "year": relativedelta(years=1),
}
# "Two weeks ago" is no one day, but this many on either side of it.
_LEEWAY = {"day": 0, "week": 3, "fortnight": 3, "month": 15, "quarter": 45, "year": 45}
# Their first months. The seasons are those north of the equator.
_THREE_MONTHS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
_THREE_MONTHS |= {"q1": 1, "q2": 4, "q3": 7, "q4": 10}
_NEAR = {"day before yesterday": -2, "yesterday": -1, "last night": -1, "tomorrow": 1}
_NEAR |= dict.fromkeys(("today", "tonight", "this morning", "this afternoon", "this evening"), 0)
# The first day in a given year, and the number of days. Thanksgiving is that of the United States.
_HOLIDAYS: dict[str, tuple[Callable[[int], date], int]] = {
    "christmas": (partial(date, month=12, day=24), 3),
    "christmas eve": (partial(date, month=12, day=24), 1),
    "christmas day": (partial(date, month=12, day=25), 1),
    "new year's eve": (partial(date, month=12, day=31), 1),
    "new year's day": (partial(date, month=1, day=1), 1),
    **dict.fromkeys(("new year's", "new year"), (lambda year: date(year - 1, 12, 31), 2)),
    "valentine's day": (partial(date, month=2, day=14), 1),
    "easter": (lambda year: easter(year) - relativedelta(days=2), 4),
    "good friday": (lambda year: easter(year) - relativedelta(days=2), 1),
    "easter sunday": (easter, 1),
    "easter monday": (lambda year: easter(year) + relativedelta(days=1), 1),
    "halloween": (partial(date, month=10, day=31), 1),
    "thanksgiving": (lambda year: date(year, 11, 1) + relativedelta(weekday=TH(4)), 1),
    "black friday": (lambda year: date(year, 11, 2) + relativedelta(weekday=FR(4)), 1),
}
_STEPS = {"this past": -1, "this coming": 1, "last": -1, "this": 0, "next": 1}

_MONTH = "|".join(name.lower() for names in _NAMES.MONTHS for name in reversed(names))
_WEEKDAY = "|".join(names[-1].lower() for names in _NAMES.WEEKDAYS)
_COUNT, _UNIT, _STEP = r"\d{1,3}|" + "|".join(_COUNTS), "|".join(_UNITS), "|".join(_STEPS)
_HOLIDAY = "|".join(_HOLIDAYS).replace("'", "['’]?")
_DAY, _YEAR = r"[0-3]?\d(?:st|nd|rd|th)?", r"(?:1\d|20)\d\d"
_OF_YEAR = rf"(?: ?,? (?:of )?(?:({_YEAR})|({_STEP}) year))?"

# By itself such a word is more often something else: "may", "fall", "April said".
_LEADS_TO_A_TIME = re.compile(
    r"\b(in|on|of|during|from|between|until|till|through|since|before|after|by|around|over|at"
    r"|early|mid|late)[ -]$",
    re.IGNORECASE,
)
# A phrase that is only part of a number, an amount or a date is not read.
_ENDS_A_NUMBER = re.compile(r"[$£€#]$|\d[.,:]$")
_ENDS_A_COUNT = re.compile(
    r"\b(half|(twen|thir|for|fif|six|seven|eigh|nine)ty)[ -]$", re.IGNORECASE
)
_GOES_ON = re.compile(
    r"[.,:]\d|%| ['’]\d\d\b|(?<=\d{4}) ?([$£€](?!\d)|(euros?|dollars|pounds|eur|usd|gbp|k[gm]|m[gl]"
    r"|kcal|calories|miles)\b)",
    re.IGNORECASE,
)
# In a message, a bare number under 1900 is an amount, unless one of these words leads to it.
_AMOUNT = re.compile(r"1[0-8]\d\d( to \d{4})?")
_LEADS_TO_A_YEAR = re.compile(r"\b(in|since|during|until|before|after) $", re.IGNORECASE)
_OF_SOMETHING = re.compile(r" of\b")
_JOINS = re.compile(r" ?(to|until|till|through|[-–—]) ?", re.IGNORECASE)
_AHEAD = re.compile(
    r"\b(?:will|(going to|upcoming|planning|due|scheduled))\b|['’]ll\b", re.IGNORECASE
)
_DID = re.compile(
    r"\b((i|we)( \w+ly| just)? \w+[^e]ed|was|were|did|had|got|went|met|saw|took|recently)\b",
    re.IGNORECASE,
)
# As in "I got tickets for the match on Friday" and "We moved it to Friday".
_ARRANGED = re.compile(r"\b(\w+ed|got|bought)\b.*\bfor\b|\b(for|to|until|by) $", re.IGNORECASE)
# As in "My appointment is on Friday" and "What do I have on 15 June?".
_IS_ON = re.compile(
    r"\b(is|are|happening|do (i|we) have|(i|we) have an?( \w+){1,2}) on $", re.IGNORECASE
)
_NAME_GOES_ON = re.compile(r" (?!Eve|Day)[A-Z][a-z]")
_SENTENCE_END, _NEARBY, _CLAUSE = re.compile(r"[.!?]\s|\n"), 200, 60
_WAS = re.compile(r"\b(was|were) (\w+ ){0,3}$", re.IGNORECASE)


class Days(NamedTuple):
    """`end` is the first day that is not one of them."""

    start: date
    end: date


class Dated(NamedTuple):
    """Where a text names them, and whether they depend on the day on which it was said."""

    start: int
    end: int
    days: Days
    is_relative: bool


class _Day(NamedTuple):
    """The day on which something was said, and whether it looks ahead."""

    today: date
    is_ahead: bool


def dates_in(text: str, today: date | None, *, is_ahead: bool = False) -> list[Dated]:
    """Without `today`, only those that give their year. What cannot be read is left out.

    "On Friday" is the last one, unless the text's words look ahead, or `is_ahead`.

    >>> [tuple(map(str, d.days)) for d in dates_in("from 2004 to 2005, and last week", None)]
    [('2004-01-01', '2006-01-01')]
    """
    found: list[Dated] = []
    phrases = list(_phrases(text))
    has_plans = bool(today and phrases) and _looks_ahead(text)
    # From the end, since in "from March to May 2024" the first takes its year from the second.
    for start, end, phrase in reversed(phrases):
        said = today and _Day(today, is_ahead or _is_planned(text, start, has_plans=has_plans))
        later = found[-1] if found and _are_joined(text, start, end, found[-1].start) else None
        with suppress(ValueError, OverflowError):
            days, is_relative = _WITH_ITS_YEAR[phrase], False
            if days is None and (day := _Day(later.days.start, False) if later else said):
                days, is_relative = _read(phrase, day), later.is_relative if later else True
            if days and later and days.start < later.days.end:
                found[-1] = Dated(start, later.end, Days(days.start, later.days.end), is_relative)
            elif days:
                found.append(Dated(start, end, days, is_relative))
    return found[::-1]


def dates_told(text: str, day: date | None) -> list[Dated]:
    """As `dates_in`, for a passage of this day. "My rent went up to 1150" names no year."""
    return [
        dated
        for dated in dates_in(text, day)
        if not (day and _AMOUNT.fullmatch(text, dated.start, dated.end))
        or _LEADS_TO_A_YEAR.search(text, max(0, dated.start - 10), dated.start)
    ]


def without_dates(text: str) -> str:
    return str(_any_time().sub(" ", text)) if text else text


def _looks_ahead(text: str) -> bool:
    """Not "Which gym was I going to in May?"."""
    signs = _AHEAD.finditer(text)
    return any(not (s[1] and _WAS.search(text, max(0, s.start() - 40), s.start())) for s in signs)


def _is_planned(text: str, place: int, *, has_plans: bool) -> bool:
    """A sentence may tell of the past, whatever plans the others have."""
    is_on = _IS_ON.search(text, max(0, place - _CLAUSE), place)
    if not (has_plans or is_on):
        return False
    before = _SENTENCE_END.split(text[max(0, place - _NEARBY) : place])[-1]
    sentence = before + _SENTENCE_END.split(text[place : place + _NEARBY])[0]
    if not (did := _DID.search(sentence)):
        return True
    return has_plans and bool(_ARRANGED.search(before, did.start()) or _looks_ahead(sentence))


def _phrases(text: str) -> Iterator[tuple[int, int, str]]:
    last = (0, -1)
    for found in _any_time().finditer(text):
        start, end = found.span()
        phrase, before = text[start:end].lower(), text[max(0, start - 10) : start]
        if text[start:end] == "good Friday":
            start, phrase = start + len("good "), "friday"
        if _ENDS_A_NUMBER.search(before) or _GOES_ON.match(text, end):
            continue
        form = _FORM_OF[phrase][0]
        if form is _ago and _ENDS_A_COUNT.search(before):
            continue
        if form is _holiday and _NAME_GOES_ON.match(text, end):
            continue
        is_doubtful = form in (_calendar, _season, _holiday, _the_weekend) and not (
            any(map(str.isdigit, phrase))
            or phrase.startswith(tuple(_STEPS))
            or phrase.endswith((" day", " eve"))
        )
        is_part = phrase.endswith(tuple(_UNITS)) and _OF_SOMETHING.match(text, end)
        is_doubtful |= phrase.endswith(" may") and text[end - 3] == "m"
        is_listed = text[last[1] : start] in (" and ", " or ") and text[start].isupper()
        is_led = _LEADS_TO_A_TIME.search(before) or (
            last[1] > 0 and (is_listed or _are_joined(text, *last, start))
        )
        if not is_part and (is_led or not is_doubtful):
            last = start, end
            yield start, end, phrase


def _are_joined(text: str, start: int, end: int, next_start: int) -> bool:
    gap = text[end:next_start]
    is_between = gap == " and " and text[max(0, start - 8) : start].lower() == "between "
    return is_between or bool(_JOINS.fullmatch(gap))


def _read(phrase: str, day: _Day | None) -> Days | None:
    form, parts = _FORM_OF[phrase]
    return form(day, *parts) if day or form in _MAY_GIVE_A_YEAR else None


# The forms. Each takes the day on which it was said, and the groups of its pattern.


def _numeric(_: _Day | None, written: str) -> Days | None:
    """Left alone if it can be read in two ways, as 03/05/2026 can."""
    is_iso = written[:4].isdecimal()
    readings = {parser.parse(written, dayfirst=d and not is_iso).date() for d in (False, True)}
    return _lasting(readings.pop(), _UNITS["day"]) if len(readings) == 1 else None


def _calendar(day: _Day | None, which: str, written: str, year: str, of: str) -> Days | None:
    length = _UNITS["day" if any(map(str.isdigit, written)) else "month"]
    if not (day or year):
        return None
    first = _MONTH_AND_DAY[written]
    # In a year that is not given, 29 February becomes the 28th. In one that is, it is unreadable.
    in_year = first.replace if year else lambda some: first + relativedelta(year=some)
    return _in_some_year(day, in_year, length, which, year, of)


def _days_of_a_month(
    day: _Day | None, first: str, last: str, month: str, *year: str
) -> Days | None:
    """As in "3 to 5 May"."""
    start = _calendar(day, "", f"{first} {month}", *year)
    end = start and _calendar(day, "", f"{last} {month}", str(start.start.year), "")
    return Days(start.start, end.end) if start and end and start < end else None


def _month_and_its_days(
    day: _Day | None, month: str, first: str, last: str, *year: str
) -> Days | None:
    """As in "May 3-5"."""
    return _days_of_a_month(day, first, last, month, *year)


def _season(day: _Day | None, which: str, name: str, year: str, of: str) -> Days | None:
    first = partial(date, month=_THREE_MONTHS[name], day=1)
    days = _in_some_year(day, first, _UNITS["quarter"], which, year, of)
    # The winter of a year is the one in which it began, or the one in which it ended.
    is_split = days and name == "winter" and (year or of)
    return Days(days.start - _UNITS["year"], days.end) if days and is_split else days


def _holiday(day: _Day | None, which: str, name: str, year: str, of: str) -> Days | None:
    first, count = _HOLIDAYS[re.sub(r"(year|valentine)’?s", r"\1's", name)]
    return _in_some_year(day, first, _UNITS["day"] * count, which, year, of)


def _decade(_: _Day | None, year: str) -> Days:
    return _lasting(date(int(year), 1, 1), _UNITS["year"] * 10)


def _years(_: _Day | None, year: str, through: str) -> Days:
    """As in 2004, or 2004-05. What would be too long for a span, as 2026-05 is, is a month."""
    more = (int(through) - int(year)) % 100 if through else 0
    if (more >= 50 or not more) and 1 <= int(through or 0) <= 12:
        return _lasting(date(int(year), int(through), 1), _UNITS["month"])
    return _lasting(date(int(year), 1, 1), _UNITS["year"] * (1 + more * (more < 50)))


def _ago(day: _Day, count: str, unit: str) -> Days:
    middle = day.today - _UNITS[unit] * _count(count)
    leeway = relativedelta(days=_LEEWAY[unit] + (count.endswith(("few", "several", "of"))))
    return Days(middle - leeway, middle + leeway + _UNITS["day"])


def _recent(day: _Day, count: str, other_count: str, unit: str) -> Days:
    start = day.today - _UNITS[unit] * _count(count or other_count or "1")
    return Days(start, day.today + _UNITS["day"])


def _before_last(day: _Day, unit: str) -> Days:
    return _unit_at(day.today, unit, -2)


def _stepped(day: _Day, which: str, unit: str) -> Days:
    if (which, unit) == ("this", "weekend") and day.today.weekday() < 2 and not day.is_ahead:
        return _unit_at(day.today, unit, -1)
    return _unit_at(day.today, unit, _STEPS[which])


def _the_weekend(day: _Day) -> Days:
    return _unit_at(day.today, "weekend", 0 if day.is_ahead or day.today.weekday() > 4 else -1)


def _weekday(day: _Day, which: str, name: str, week: str) -> Days:
    today, number = day.today, _NAMES.weekday(name) or 0
    if week or which == "this":
        steps = number - today.weekday() + 7 * _STEPS[week or which]
    elif _STEPS.get(which, day.is_ahead) > 0:
        steps = (number - today.weekday()) % 7 or 7
    else:
        steps = -((today.weekday() - number) % 7 or 7 * bool(which))
    return _lasting(today + relativedelta(days=steps), _UNITS["day"])


def _near(day: _Day, name: str) -> Days:
    return _lasting(day.today + relativedelta(days=_NEAR[name]), _UNITS["day"])


def _in_some_year(
    day: _Day | None,
    first: Callable[[int], date],
    length: relativedelta,
    which: str,
    year: str,
    of: str,
) -> Days | None:
    """With no year, the latest that has begun. "Last" is one that is over."""
    if year:
        return _lasting(first(int(year)), length)
    if day is None:
        return None
    today = day.today
    years = [_lasting(first(today.year + n), length) for n in range(-2, 2)]
    if of:
        return years[2 + _STEPS[of]]
    if which == "this":
        return next((days for days in years if days.start <= today < days.end), years[2])
    if _STEPS.get(which, day.is_ahead) > 0:
        return next(days for days in years if (days.start if which else days.end) > today)
    return [days for days in years if (days.end if which else days.start) <= today][-1]


def _unit_at(today: date, unit: str, steps: int) -> Days:
    """A week begins on Monday."""
    if unit == "weekend":
        end = _unit_at(today, "week", steps).end
        return Days(end - relativedelta(days=2), end)
    monday = today - relativedelta(days=today.weekday())
    starts = {
        "week": monday,
        "month": today.replace(day=1),
        "quarter": date(today.year, today.month - (today.month - 1) % 3, 1),
        "year": date(today.year, 1, 1),
    }
    return _lasting(starts[unit] + _UNITS[unit] * steps, _UNITS[unit])


def _lasting(start: date, length: relativedelta) -> Days:
    return Days(start, start + length)


def _count(written: str) -> int:
    return _COUNTS.get(written) or int(written)


_FORMS: dict[Callable[..., Days | None], str] = {
    _numeric: rf"({_YEAR}[-/]\d\d[-/]\d\d|\d\d?[./]\d\d?[./]{_YEAR})(?:t[\d:]+z?)?",
    _calendar: rf"(?:({_STEP}) )?(?:(?:{_WEEKDAY}),? )?((?:the )?{_DAY} (?:of )?(?:{_MONTH})"
    rf"|(?:{_MONTH})(?:\.? (?:the )?{_DAY})?){_OF_YEAR}",
    _days_of_a_month: rf"({_DAY})(?: to | and | ?[-–] ?)({_DAY}) (?:of )?({_MONTH}){_OF_YEAR}",
    _month_and_its_days: rf"({_MONTH}) ({_DAY})[-–]({_DAY}){_OF_YEAR}",
    _season: rf"(?:({_STEP}) |the )?({'|'.join(_THREE_MONTHS)}){_OF_YEAR}",
    _holiday: f"(?:({_STEP}) )?({_HOLIDAY}){_OF_YEAR}",
    _decade: r"((?:1\d|20)\d0)'?s",
    _years: rf"({_YEAR})(?: ?[-–/] ?(\d\d))?",
    _ago: rf"({_COUNT}) ({_UNIT})s? (?:ago|back)",
    _recent: rf"(?:(?:the last|the past|past) (?:({_COUNT}) )?|last ({_COUNT}) )({_UNIT})s?",
    _before_last: "the (weekend|week|month|year) before last",
    _stepped: f"({_STEP}) (weekend|week|month|quarter|year)",
    _the_weekend: "the weekend",
    _weekday: f"(?:({_STEP}) )?({_WEEKDAY})(?: (?:of )?({_STEP}) week)?",
    _near: f"(?:the )?({'|'.join(_NEAR)})",
}
_MAY_GIVE_A_YEAR = (
    _numeric,
    _calendar,
    _days_of_a_month,
    _month_and_its_days,
    _season,
    _holiday,
    _decade,
    _years,
)


@cache
def _any_time() -> Any:
    """One pass finds the longest phrases. Each is taken apart only the first time it is met."""
    import re2

    options = re2.Options()
    options.case_sensitive, options.never_capture, options.longest_match = False, True, True
    return re2.compile(rf"\b(?:{'|'.join(_FORMS.values())})\b", options)


def _form_of(phrase: str) -> tuple[Callable[..., Days | None], tuple[str, ...]]:
    matches = ((form, re.fullmatch(pattern, phrase)) for form, pattern in _FORMS.items())
    found = ((form, parts.groups("")) for form, parts in matches if parts)
    # RE2 takes a long s for an s, and Python does not.
    return next(found, (lambda *_: None, ()))


def _month_and_day(written: str) -> date:
    """The year is given, or "May 32" would be read as 2032."""
    return parser.parse(f"{written.replace('the ', '')} 2004", default=datetime(1, 1, 1)).date()  # noqa: DTZ001


_FORM_OF, _MONTH_AND_DAY = WordCache(_form_of), WordCache(_month_and_day)
_WITH_ITS_YEAR = WordCache(lambda phrase: _read(phrase, None))
