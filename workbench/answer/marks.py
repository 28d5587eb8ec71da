"""Citation marks: [1], [1, 2], [1][2], [1-3] and [Source 1]."""

import re

_NUMBER = r"(?:[Ss]ources? ?|\^)?\d{1,9}"
MARK = re.compile(rf"[\[【] ?{_NUMBER}(?:(?: ?[,;–-] ?|,? and ){_NUMBER}){{0,50}} ?[\]】]")
_MARK_OR_CODE = re.compile(rf"`[^`\n]{{1,200}}`|(?P<mark>{MARK.pattern})")
_RANGE = re.compile(r"(\d+)(?: ?[–-] ?(\d+))?")
_LONGEST_RANGE = 100


def cited_in(text: str) -> tuple[int, ...]:
    """The numbers in their order, each once. Of an absurd range, only its ends."""
    numbers: list[int] = []
    for found in _MARK_OR_CODE.finditer(text):
        for first, last in _RANGE.findall(found["mark"] or ""):
            low, high = int(first), int(last or first)
            numbers += range(low, high + 1) if 0 <= high - low < _LONGEST_RANGE else (low, high)
    return tuple(dict.fromkeys(numbers))


def without_marks(text: str) -> str:
    return _MARK_OR_CODE.sub(lambda found: "" if found["mark"] else found[0], text)
