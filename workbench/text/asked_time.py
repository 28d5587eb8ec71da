"""What an English question asks about time: a period, an order, the present, or nothing."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

from workbench.text.dates import Dated, Days, dates_in
from workbench.text.words import STOP_WORDS, major_terms

Order = Literal["present", "first", "latest", "before", "after"]


def _any_of(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{words})\b", re.IGNORECASE)


_PART = "the (?:start|beginning|middle|end) of"
_LEAD_IN = re.compile(
    r"\b(?:back )?(?:the \w*(?:day|week|weekend) (?:(?P<ahead>before)|(?P<behind>after))"
    r"|(?P<before>before|prior to)|(?P<until>until|till|up to)|(?P<after>after)"
    rf"|(?P<since>since)|{_PART}|as (?:of|at)"
    r"|in|on|of|during|from|between|around|circa|by|over|at|for|within)"
    rf"(?: {_PART})?(?: the)?(?: (?:early|mid|late|years?))?[ -]$",
    re.IGNORECASE,
)
# Where in a period each part lies. It is a third of the period, but no more than two months.
_PARTS, _LONGEST_PART = {"start": 0.0, "beginning": 0.0, "middle": 0.5, "end": 1.0}, 61
# Of a year or more these may mean as much as half, and so narrow only what is shorter.
_ROUGH_PARTS, _A_YEAR = {"early": 0.0, "mid": 0.5, "late": 1.0}, 365
_UNTIL_NOW = re.compile(r"(\bfrom .{3,30} (?:until|till)) now\b", re.IGNORECASE)
_PART_OF_THE = _any_of(
    rf"(by |since )?({_PART}) the(?= (?:week|month|year)\b(?! (?:\d|of\b|before\b|after\b)))"
)
_WEEKDAY = r"(?=(?:mon|tues|wednes|thurs|fri|satur|sun)day\b)"
_EVERY, _OWN = _any_of(f"(?:every|each) {_WEEKDAY}"), _any_of(f"(?:my|our) {_WEEKDAY}")
_WEEK = timedelta(weeks=1)
_JOINT = re.compile(r" (?:and|or)(?=\W*$)")
_NEXT_WORD = re.compile(r" ([a-z]+)")
_NOW = _any_of(
    "right now|now|nowadays|currently|current|presently|at present|at the moment|these days"
    "|still|any ?more"
)
_FIRST = _any_of(
    "(?:at |very )?first|originally|original|initially|earliest|to (begin|start) with"
    "|(?:at|in) the (?:very )?(?:start|beginning)(?! of)"
)
_LATEST = _any_of(r"most recent(?:ly)?|latest|newest|(?:the )?last(?: time)?(?! name)")
_PIVOT = re.compile(r"\b(before|prior to|after) ([^,?]+)", re.IGNORECASE)
_PREVIOUS = _any_of(
    r"previous(?:ly)?|former(?:ly)?|(?:i|we|you|he|she|they) used? to|before(?=\W*$)"
)
# "What is my old address?" asks for an earlier state, but "What is my old laptop worth?" does not.
_AN_EARLIER = re.compile(
    r"\W*(?:(?:what|who)(?: is|['’]s| was) )?(?:my|our|\w+['’]s) (?:previous|former|old|(original))"
    r"(?: \w+)? (?!worth|called|like)\w+\W*",
    re.IGNORECASE,
)
_PAST = _any_of("did|didn['’]t|was|wasn['’]t|were|had|used to|happened|said|told|who got")
_PRESENT = _any_of(r"do|does|don['’]t|doesn['’]t|is|are|am|has|have|\w+['’](?:s|re|m)")
# A past or a present tense, in a question with no auxiliary: "Who insured the car?"
_WHO = re.compile(r"^\W*(?:who|what|which(?: \w+)?) (?:\w+ly )?[\w-]+(?:(ed)|s)\b", re.IGNORECASE)
# These do not give the question its tense.
_ASKS_A_FAVOUR = _any_of(
    r"(?:can|could|would|do) you|remind me|tell me|did i (?:say|tell you)(?=.* (?:is|are|am)\W*$)"
)
_ASKS_ADVICE = _any_of("(?:should|shall|you recommend|you suggest)(?!.* (?:from|since) )")
# These ask how several events lie in time, so no one of them should lead.
_COMPARES = _any_of(
    r"how (?:long|many \w+)(?: ha\w+)?(?: passed)? (?:before|after|between|since)"
    r"|in (?:what|which) order|the order of"
)
# These ask about all that happened, and not about one state of affairs.
_COUNTS_UP = _any_of("in total|altogether|total|all|ever|how many (?:times|different)")
# What lasts, as against what happens once.
_STATE = _any_of(
    r"(?<!why )(?:was|were)(?! (?:i |we )?\w+ed\b)"
    r"|ha(?:d|ve)(?! (?:for )?(?:breakfast|lunch|dinner))"
    r"|as of|used to|(?<!see )live[ds]?|(?<!for )work(?:ed)?|used?|drive|own|keep|pay|cost|weigh"
    r"|earn|teach|wear|belong|manage|like|prefer|how (?:often|much|many)"
)
# A question of no other words than these asks for all that there is.
_OF_TELLING = frozenset(
    major_terms(
        "say said tell told talk mention discuss chat conversation write wrote written note ask "
        "happen everything anything thing stuff remember message event us "
        "done earlier day morning afternoon evening night"
    )
)
_REQUEST = re.compile(
    r"^\W*(?:please )?(?:list|show|give|remind|recap|summari[sz]e)\b|\bsummary\b|\bplease\b"
    r"|\b(?:going|went) on\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class AskedTime:
    """`matter` is the question without its words of time, and `pivot` what follows "before"."""

    matter: str
    periods: tuple[Days, ...] = ()
    is_relative: bool = False
    order: Order | None = None
    pivot: str = ""
    is_of_a_state: bool = False

    @property
    def subject(self) -> set[str]:
        """The terms that say what it is about. "What did I say last week?" has none."""
        return set(major_terms(_REQUEST.sub("", self.matter))) - _OF_TELLING


def time_asked(question: str, today: date) -> AskedTime:
    """
    >>> asked = time_asked("Where did I live back in March?", date(2026, 6, 1))
    >>> asked.matter, str(asked.periods[0].start)
    ('Where did I live?', '2026-03-01')
    """
    is_past = _is_past(question)

    def named(part: re.Match[str]) -> str:
        lead = part[1] or ""
        is_over = "end" in part[2].lower() and (lead.lower() == "since " if lead else is_past)
        return f"{lead}{part[2]} {'last' if is_over else 'this'}"

    question = _UNTIL_NOW.sub(r"\1 today", _PART_OF_THE.sub(named, question))
    matter, periods, is_relative = question, list[Days](), False
    # "Why are my Sunday rides slow?" is about no one Sunday, but "How was my Sunday?" is.
    habits = [*_EVERY.finditer(question), *(() if is_past else _OWN.finditer(question))]
    is_ahead = not is_past and bool(_ASKS_ADVICE.search(question))
    for dated in reversed(dates_in(question, today, is_ahead=is_ahead)):
        lead_in = _LEAD_IN.search(question, max(0, dated.start - 40), dated.start)
        if _is_a_time(question, dated, lead_in) and all(h.end() != dated.start for h in habits):
            periods.append(_opened(dated.days, lead_in))
            is_relative |= dated.is_relative
            # The "and" of "in March and April" goes with them.
            joint = _JOINT.match(matter, dated.end) if len(periods) > 1 else None
            end = joint.end() if joint else dated.end
            matter = _without(matter, lead_in.start() if lead_in else dated.start, end)
    order, matter, pivot = _order(matter, has_period=bool(periods), is_past=is_past)
    is_lasting = _STATE.search(question) or (_PRESENT.search(question) and not is_past)
    is_of_a_state = bool((periods or order) and is_lasting)
    return AskedTime(matter, tuple(periods), is_relative, order, pivot, is_of_a_state)


def without_pivot(question: str) -> str:
    """
    >>> without_pivot("Where did I work before Globex?")
    'Where did I work?'
    """
    found = _PIVOT.search(question)
    return _without(question, *found.span()) if found else question


def _is_a_time(question: str, dated: Dated, lead_in: re.Match[str] | None) -> bool:
    """Not the year of "the 1994 film", nor the number of "from 1000 to 2000 rows"."""
    if not question[dated.start : dated.end][:4].isdecimal() or dated.days.start.day > 1:
        return True
    following = _NEXT_WORD.match(question, dated.end)
    return bool(lead_in) and (not following or following[1] in STOP_WORDS)


def _opened(days: Days, lead_in: re.Match[str] | None) -> Days:
    side = lead_in.lastgroup if lead_in else None
    with suppress(OverflowError):
        if side == "ahead":
            return Days(days.start - _WEEK, days.end)
        if side == "behind":
            return Days(days.start, days.end + _WEEK)
    whole = (days.end - days.start).days
    parts = _PARTS | (_ROUGH_PARTS if 1 < whole < _A_YEAR else {})
    words = lead_in[0].lower().rstrip("-").split() if lead_in else ()
    if word := next(filter(parts.__contains__, words), None):
        # Before or since the end of March is before or since a moment.
        length = 0 if side else min(math.ceil(whole / 3), _LONGEST_PART)
        start = days.start + timedelta(int(parts[word] * (whole - length)))
        days = Days(start, start + timedelta(length))
    sides = {
        "before": Days(date.min, days.start),
        "until": Days(date.min, days.end),
        "after": Days(days.end, date.max),
        "since": Days(days.start, date.max),
    }
    return sides.get(side or "", days)


def _is_past(question: str) -> bool:
    verbs = _ASKS_A_FAVOUR.sub("", question)
    who = _WHO.match(verbs)
    return bool(_PAST.search(verbs) or (who and who[1]))


def _order(question: str, *, has_period: bool, is_past: bool) -> tuple[Order | None, str, str]:
    verbs = _ASKS_A_FAVOUR.sub("", question)
    if not (has_period or is_past) and (found := _NOW.search(question)):
        return "present", _without(question, *found.span()), ""
    if _COMPARES.search(question):
        return None, question, ""
    if is_past and not has_period and (found := _PIVOT.search(question)):
        side: Order = "after" if found[1].lower() == "after" else "before"
        return side, question, found[2]
    earlier = None if has_period else _AN_EARLIER.fullmatch(question)
    if (earlier and not earlier[1]) or (is_past and not has_period and _PREVIOUS.search(question)):
        return "before", question, ""
    first = _FIRST.search(question) if is_past or earlier else None
    latest = _LATEST.search(question)
    if bool(first) != bool(latest) and (found := first or latest):
        return "first" if first else "latest", _without(question, *found.span()), ""
    is_present = not (has_period or is_past or first or _COUNTS_UP.search(question))
    is_present = is_present and bool(_WHO.match(verbs) or _PRESENT.search(verbs))
    return "present" if is_present else None, question, ""


def _without(text: str, start: int, end: int) -> str:
    return (text[:start].rstrip() + text[end:]).lstrip(" ,")
