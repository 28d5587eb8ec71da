"""Where a text itself says that two names are one."""

import re
from collections.abc import Iterator

from workbench.text.names import Prose, capitalised_runs, is_connector
from workbench.text.words import STOP_WORDS, fold, split

_ACRONYM = r"[A-Z][A-Za-z&]{0,7}[A-Z]"
_AFTER_ITS_WORDS = re.compile(rf" \([\"“]?({_ACRONYM})s?[\"”]?[),;]")
_BEFORE_ITS_WORDS = re.compile(rf"\b({_ACRONYM}) \(([^()\n]{{5,100}})\)")
_PLURAL = re.compile(r"\b([A-Z]{2,8})s\b")
_CUE = re.compile(r"(?:, | \()(?:also known as|also called|a\.k\.a\.|aka) (?:the )?[\"“]?")
_LOOK_BACK = 120


def acronyms(text: str) -> Iterator[tuple[str, str]]:
    """Each acronym with the words that it stands for.

    >>> list(acronyms("Ask the Bureau of Land Management (BLM) first."))
    [('BLM', 'Bureau of Land Management')]
    """
    if "(" not in text:
        return
    for match in _AFTER_ITS_WORDS.finditer(text):
        if words := _spelled_out(
            match[1], text[max(0, match.start() - _LOOK_BACK) : match.start()]
        ):
            yield match[1], words
    for match in _BEFORE_ITS_WORDS.finditer(text):
        if _spelled_out(match[1], match[2]) == match[2]:
            yield match[1], match[2]


def acronyms_in_plural(text: str) -> list[str]:
    """Each without its ending: API for "APIs"."""
    return _PLURAL.findall(text)


def other_names(text: str) -> Iterator[tuple[str, str]]:
    """Each alias with its name. An alias of one word may be anyone's, so it does not count.

    >>> list(other_names("We met Eric Blair, also known as George Orwell, there."))
    [('George Orwell', 'Eric Blair')]
    """
    for cue in _CUE.finditer(text):
        before = Prose.of(text[max(0, cue.start() - _LOOK_BACK) : cue.start()])
        after = Prose.of(text[cue.end() : cue.end() + _LOOK_BACK])
        name, alias = [(0, 0), *capitalised_runs(before)][-1], next(capitalised_runs(after), (0, 0))
        are_adjacent = name[1] == len(before.words) > 0 and not before.gaps[-1] and alias[0] <= 1
        if are_adjacent and alias[1] - alias[0] > 1 and after.gaps[alias[1]] != " ":
            yield after.spelling(*alias), before.spelling(*name)


def _spelled_out(acronym: str, before: str) -> str | None:
    """The last words of `before`, if their initials are the acronym's capitals."""
    words, gaps = split(before)
    letters = [letter.lower() for letter in acronym if letter.isupper()]
    start = len(words)
    while letters and start and gaps[start].strip() in ("", "-", "&", ",", "'", "’"):
        start -= 1
        key = fold(words[start])
        is_small = key in STOP_WORDS or is_connector(key)
        if key[0] == letters[-1] and not (is_small and len(letters) == 1):
            letters.pop()
        elif not is_small:
            return None
    if letters:
        return None
    spelled = words[start] + "".join(map(str.__add__, gaps[start + 1 : -1], words[start + 1 :]))
    return " ".join(spelled.split())
