"""A number as Excel shows it under a format code, such as `0.00%`, `#,##0 "kg"` or `[h]:mm`."""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import cached_property

from workbench.formats.tables import dates

# A file leaves out the codes of these. Dates 14 and 22 follow the reader's region, so they are ISO.
BUILT_IN = {
    **dict(enumerate(["General", "0", "0.00", "#,##0", "#,##0.00"])),
    **dict.fromkeys((5, 6, 42), "$#,##0;($#,##0)"),
    **dict.fromkeys((7, 8, 44), "$#,##0.00;($#,##0.00)"),
    **dict(enumerate(["0%", "0.00%", "0.00E+00", "# ?/?", "# ??/??", "yyyy-mm-dd"], 9)),
    **dict(enumerate(["d-mmm-yy", "d-mmm", "mmm-yy", "h:mm AM/PM", "h:mm:ss AM/PM"], 15)),
    **dict(enumerate(["h:mm", "h:mm:ss", "yyyy-mm-dd hh:mm:ss"], 20)),
    **dict.fromkeys((*range(27, 32), 34, 35, 36, *range(50, 59)), "yyyy-mm-dd"),
    **dict.fromkeys((32, 33), "h:mm:ss"),
    **dict.fromkeys((37, 38, 41), "#,##0;(#,##0)"),
    **dict.fromkeys((39, 40, 43), "#,##0.00;(#,##0.00)"),
    **dict(enumerate(["mm:ss", "[h]:mm:ss", "mm:ss.0", "##0.0E+0", "@"], 45)),
}

_LONGEST_CODE = 255
_TOKEN = re.compile(
    r'"[^"]*"?|[\\_*].|\[[^]]*\]|general|am/pm|a/p|e[-+]|y+|m+|d+|h+|s+|.',
    re.IGNORECASE | re.DOTALL,
)
_OF_TIME = re.compile(r"\[?(y+|m+|d+|h+|s+)\]?|am/pm|a/p")
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=) *(-?\d+\.?\d*)\]")
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_COMPARISONS |= {"=": operator.eq, "<>": operator.ne}
# In a section's pattern, this stands for each stretch of literal text.
_TEXT = "'"
_DIGITS = "0#?"
_FRACTION = re.compile(r"(?:([0#?,]+)('+))?[0#?]+'*/'*([0#?]+|[1-9]\d*)(?!\d)")
_WIDE = Context(prec=1000, rounding=ROUND_HALF_UP)
_MONTHS = (
    "January February March April May June July August September October November December"
).split()
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()
_SECONDS = {"d": 86_400, "h": 3600, "m": 60, "s": 1}
_WRAPS_AT = {86_400: 367 * 86_400, 3600: 86_400, 60: 3600, 1: 60}
_LAST_DAY = 2_957_000
# Excel counts a 29 February 1900, so no serial before this is a day that anyone meant.
_FIRST_TRUE_DAY = 61


def plain(number: float) -> str:
    """To the 15 digits that Excel keeps, and without an exponent where that is short."""
    text = f"{number:.9f}".rstrip("0").removesuffix(".")
    return text if float(text) == number else f"{number:.15g}"


class NumberFormat:
    def __init__(self, code: str, *, is_1904: bool = False) -> None:
        sections: list[list[str]] = [[]]
        for token in _TOKEN.findall(code[:_LONGEST_CODE]):
            if token == ";":
                sections.append([])
            else:
                sections[-1].append(token)
        self._for_text = next((s for s in sections if "@" in s), ["@"])
        self._sections = [_Section(s, is_1904) for s in sections[:3] if "@" not in s]
        self._is_general = not self._sections or code.lower() in ("", "general")

    def of_text(self, text: str) -> str:
        if len(self._for_text) == 1:
            return text
        at = self._for_text.index("@")
        parts = ["" if token == "@" else _literal(token) for token in self._for_text]
        return "".join([*parts[:at], text, *parts[at:]]).strip()

    def of_number(self, number: float) -> tuple[str, str]:
        """The value as a program would write it, and as shown, followed by whatever that hides."""
        value = plain(number)
        section, is_signed = self._section_for(number)
        if section is None or (section.is_time and abs(number) > _LAST_DAY):
            return value, value
        if section.is_time:
            value, shown = section.moment(number)
            exact = value.removesuffix(" 00:00:00")
            if " " in value and value.startswith(shown.replace("T", " ")):
                return value, exact
            is_whole = shown == exact or section.is_exact(number)
        else:
            shown = "-" * (is_signed and number < 0) + section.number(abs(number))
            if section.is_code and number >= 0 and not number % 1:
                value = shown
            exact = f"{plain(number * 100)}%" if "%" in section.pattern else value
            is_whole = exact.rstrip("%").lower() in shown.lower()
        return value, shown if is_whole else f"{shown} ({exact})" if shown.strip("-") else exact

    def _section_for(self, number: float) -> tuple["_Section | None", bool]:
        """And whether it leaves the minus sign to us."""
        if self._is_general:
            return None, True
        first, *others = self._sections
        if first.condition or (others and others[0].condition):
            fitting = (s for s in self._sections if not s.condition or s.condition(number))
            section = next(fitting, None)
            return section, not (section and set("".join(section.texts)) & set("-−("))
        if number < 0 and others:
            return others[0], False
        return (others[1] if number == 0 and len(others) > 1 else first), True


def _literal(token: str) -> str:
    """Colours and regions show nothing, and padding is a space."""
    if token[0] == "[":
        return token[2:-1].partition("-")[0] if token.startswith("[$") else ""
    return {'"': token.strip('"'), "\\": token[1:], "_": " ", "*": " "}.get(token[0], token)


@dataclass
class _Section:
    """The part of a code that is for positive numbers, for negative ones, or for zero."""

    tokens: list[str]
    is_1904: bool

    @cached_property
    def condition(self) -> Callable[[float], bool] | None:
        found = next(filter(None, map(_CONDITION.fullmatch, self.tokens)), None)
        return found and (lambda number: _COMPARISONS[found[1]](number, float(found[2])))

    # Numbers.

    @cached_property
    def pattern(self) -> str:
        """One character for each token."""
        return "".join(
            token[0].upper()
            if token.lower() in ("general", "e+", "e-") or token in "0123456789#?.,%/"
            else _TEXT
            for token in self.tokens
        )

    @cached_property
    def texts(self) -> list[str]:
        """What each token shows before any digit is filled in."""
        return [
            "" if sign in "0#?,G" else _literal(token)
            for sign, token in zip(self.pattern, self.tokens, strict=True)
        ]

    @cached_property
    def is_code(self) -> bool:
        """Padded or parted digits, as in a postcode or a telephone number, are no amount."""
        is_parted = re.search("00|[0#]'+[0#]", self.pattern)
        return bool(is_parted) and not re.search("[.,%/E]", self.pattern)

    def number(self, size: float) -> str:
        pattern, texts = self.pattern, list(self.texts)
        if "G" in pattern:
            texts[pattern.index("G")] = plain(size)
            return _closed_up(texts)
        thousands = sum(map(len, re.findall(r"(?<=[0#?.]),+(?![0#?,])", pattern)))
        value = Decimal(f"{size:.15g}").scaleb(2 * pattern.count("%") - 3 * thousands)
        if found := _FRACTION.search(pattern):
            return _closed_up(
                [*texts[: found.start()], _fraction(value, found), *texts[found.end() :]]
            )
        mantissa, is_scientific, _ = pattern.partition("E")
        ones, _, decimals = mantissa.partition(".")
        places = [len(ones) + 1 + i for i, sign in enumerate(decimals) if sign in _DIGITS]
        if is_scientific:
            step = max(sum(sign in _DIGITS for sign in ones), 1)
            power = Decimal(f"{value:.{len(places) + step - 1}e}").adjusted() if value else 0
            power -= power % step
            value = value.scaleb(-power)
            sign = "-" if power < 0 else texts[len(mantissa)][1].strip("-")
            texts[len(mantissa)] = texts[len(mantissa)][0] + sign
            _fill(texts, pattern, range(len(mantissa), len(pattern)), str(abs(power)))
        rounded = value.quantize(Decimal(1).scaleb(-len(places)), context=_WIDE)
        integer, _, fraction = f"{rounded:f}".partition(".")
        for at, digit in zip(places, fraction.rstrip("0").ljust(len(places)), strict=True):
            texts[at] = digit.strip() or "0" * (pattern[at] == "0")
        if "." in mantissa and not any(sign in _DIGITS for sign in ones):
            texts[len(ones)] = integer.lstrip("0") + "."
        _fill(texts, pattern, range(len(ones)), integer.lstrip("0"))
        return _closed_up(texts)

    # Dates, times of day and durations.

    @cached_property
    def units(self) -> list[str]:
        """For each token, the part of a moment that it shows, or nothing. Months are "M"."""
        units = [t.lower() if _OF_TIME.fullmatch(t.lower()) else "" for t in self.tokens]
        places = [at for at, unit in enumerate(units) if unit]
        letters = [" ", *(units[at].strip("[")[0] for at in places), " "]
        for i, at in enumerate(places):
            is_minutes = len(units[at]) < 3 and (letters[i] in "hs" or letters[i + 2] == "s")
            if units[at][0] == "m" and not is_minutes:
                units[at] = units[at].upper()
        return units

    @cached_property
    def is_time(self) -> bool:
        # A unit that was typed without quotes, as in `0.0 m`, makes no date.
        has_digits = re.search(r"[#?]|(?<![.0])0", self.pattern)
        return any(self.units) and not has_digits and "G" not in self.pattern

    @cached_property
    def letters(self) -> set[str]:
        return {unit[0] for unit in self.units if unit}

    def is_exact(self, serial: float) -> bool:
        """Whether it is a time or a duration, and is shown in full."""
        steps = [_SECONDS.get(unit.strip("[")[:1], 0) for unit in self.units]
        if not any(steps) or "M" in self.letters or "y" in self.letters:
            return False
        is_counted = "[" in self.letters or abs(serial) * 86_400 < _WRAPS_AT[max(steps)]
        step = 1000 * min(filter(None, steps)) // 10 ** min(self.tokens.count("0"), 3)
        return is_counted and not round(serial * 86_400_000) % step

    def moment(self, serial: float) -> tuple[str, str]:
        """The value and what is shown."""
        elapsed = timedelta(milliseconds=round(abs(serial) * 86_400_000))
        zero = dates.EXCEL_DAY_ZERO + timedelta(days=1462 * self.is_1904)
        fraction = f".{elapsed.microseconds // 1000:03}".removesuffix(".000")
        first_day = 367 if "y" not in self.letters else 1 if self.is_1904 else _FIRST_TRUE_DAY
        if serial >= first_day and "[" not in self.letters:
            value = f"{zero + elapsed:%Y-%m-%d %H:%M:%S}{fraction}"
            return value, self._spelled(zero, elapsed, counts_days=False)
        sign = "-" * (serial < 0)
        minutes, seconds = divmod(elapsed // timedelta(seconds=1), 60)
        value = f"{sign}{minutes // 60:02}:{minutes % 60:02}:{seconds:02}{fraction}"
        if self.letters.isdisjoint("[hms") and not serial % 1:
            value = plain(serial)
        if "y" in self.letters or self.letters >= {"M", "d"}:
            return value, value
        return value, sign + self._spelled(zero, elapsed, counts_days=True)

    def _spelled(self, zero: datetime, elapsed: timedelta, *, counts_days: bool) -> str:
        # Seconds are rounded to the places shown; larger units are cut off.
        tick = timedelta(seconds=10 ** -min(self.tokens.count("0"), 3))
        elapsed = (elapsed + tick / 2) // tick * tick
        moment = zero + elapsed
        hour = (moment.hour % 12 or 12) if "a" in self.letters else moment.hour
        figures = {"M": moment.month, "d": elapsed.days if counts_days else moment.day, "h": hour}
        figures |= {"m": moment.minute, "s": moment.second}
        decimals = iter(f"{moment.microsecond:06}")
        parts = []
        for token, unit in zip(self.tokens, self.units, strict=True):
            if not unit:
                parts.append(next(decimals, "0") if token == "0" else _literal(token))
            elif unit[0] == "[":
                count = elapsed // timedelta(seconds=_SECONDS.get(unit[1], 1))
                parts.append(str(count).zfill(len(unit) - 2))
            elif unit[0] == "a":
                parts.append(token.split("/")[moment.hour >= 12])
            elif unit[0] == "y":
                parts.append(str(moment.year)[-4 if len(unit) > 2 else -2 :])
            elif len(unit) > 2 and unit[0] in "Md":
                # Month names are asked of small serials too, and 1 is in January.
                month = (moment + timedelta(days=counts_days)).month
                name = _MONTHS[month - 1] if unit[0] == "M" else _DAYS[moment.weekday()]
                parts.append(name[:3] if len(unit) == 3 else name)
            else:
                parts.append(str(figures[unit[0]]).zfill(min(len(unit), 2)))
        return _closed_up(parts)


def _closed_up(texts: list[str]) -> str:
    return " ".join("".join(texts).split())


def _fill(texts: list[str], pattern: str, span: range, digits: str) -> None:
    """Put a whole number's digits in their places, from the right. The first takes all the rest."""
    places = [at for at in span if pattern[at] in _DIGITS]
    if not places:
        return
    signs = pattern[places[0] : places[-1] + 1]
    digits = digits.zfill(sum(sign in _DIGITS for sign in signs.lstrip("#?,'")))
    figures = [
        digit + "," * ("," in signs and i % 3 == 0 and i > 0)
        for i, digit in enumerate(digits[::-1])
    ]
    for i, at in enumerate(reversed(places)):
        texts[at] = "".join(reversed(figures[i:] if at == places[0] else figures[i : i + 1]))


def _fraction(value: Decimal, found: re.Match[str]) -> str:
    ones = int(value) if found[1] else 0
    rest = Fraction(value) - ones
    if found[3][0] in _DIGITS:
        above, below = rest.limit_denominator(10 ** len(found[3]) - 1).as_integer_ratio()
    else:
        above, below = round(rest * int(found[3])), int(found[3])
    if found[1] and above in (0, below):
        return str(ones + above // below)
    return f"{ones or ''} {above}/{below}".strip()
