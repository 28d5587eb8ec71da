"""Entities that have a fixed shape: addresses, dates, ticket ids, and what a user describes."""

import re
from collections.abc import Callable, Iterator
from datetime import date

from workbench.errors import InvalidInputError
from workbench.text.words import MONTHS

Finder = Callable[[str], Iterator[str]]

_LONGEST_FIND = 200
_MONTH_NUMBERS = {month[:3]: number for number, month in enumerate(MONTHS, 1)}
_MONTH = rf"(?P<month>{'|'.join([*MONTHS, 'Sept', *_MONTH_NUMBERS])})\.?"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th|\.)?"
_YEAR = re.compile(r"[12]\d{3}")
_DATES = [
    re.compile(r"(?<![\w/.-])(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)(?![\d-])"),
    re.compile(rf"\b{_DAY}\s(?:of )?{_MONTH},?\s(?P<year>\d{{4}})\b"),
    re.compile(rf"\b{_MONTH}\s{_DAY},?\s(?P<year>\d{{4}})\b"),
]
_EMAIL = re.compile(
    r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){0,6}\.[A-Za-z]{2,24}\b"
)
_URL = re.compile(r"\bhttps?://(?:www\.)?((?:[^\s<>\"'`()\[\]{}#|\\]|\([^\s()]{1,100}\)){4,500})")
_PICTURE = re.compile(r"\.(?:svg|png|jpe?g|gif)\b|shields\.io|/badge", re.IGNORECASE)
_TICKET = re.compile(r"(?<![\w-])(?!(?:UTF|SHA|ISO|UCS|GMT|UTC)-)[A-Z]{2,10}-\d{1,7}(?![\w-]|\.\d)")


def _emails(text: str) -> Iterator[str]:
    return (match[0].lower() for match in _EMAIL.finditer(text if "@" in text else ""))


def _urls(text: str) -> Iterator[str]:
    """Without the scheme and the fragment, in which links to one page differ."""
    addresses = (
        match[1].rstrip(".,;:!?*_/") for match in _URL.finditer(text if "://" in text else "")
    )
    return (address for address in addresses if not _PICTURE.search(address))


def _dates(text: str) -> Iterator[str]:
    """As ISO 8601, so that all spellings meet. 01/02/2026 could be either of two days."""
    for match in (m for pattern in _DATES if _YEAR.search(text) for m in pattern.finditer(text)):
        month = _MONTH_NUMBERS.get(match["month"][:3]) or int(match["month"])
        try:
            yield date(int(match["year"]), month, int(match["day"])).isoformat()
        except ValueError:
            continue


def _tickets(text: str) -> Iterator[str]:
    return (match[0] for match in _TICKET.finditer(text))


BUILT_IN: dict[str, Finder] = {"email": _emails, "url": _urls, "date": _dates, "ticket": _tickets}


def finder_for(pattern: str) -> Finder:
    """Finds each match, or its first group. RE2 takes linear time, so no pattern can hang."""
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        compiled = re2.compile(pattern, options)
    except re2.error as error:
        cause = (
            error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error
        )
        raise InvalidInputError(
            f"The pattern {pattern!r} is not valid ({cause}). Write it in RE2's syntax, which has "
            "no look-around and no back-references."
        ) from None

    def find(text: str) -> Iterator[str]:
        for match in compiled.finditer(text):
            found = next(filter(None, match.groups()), match.group()).strip()
            if 0 < len(found) <= _LONGEST_FIND:
                yield found

    return find
