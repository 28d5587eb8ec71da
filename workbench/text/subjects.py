"""What a passage without a title is about, going by its opening words."""

from workbench.text.names import (
    Prose,
    can_be_name,
    capitalised_runs,
    is_connector,
    is_opener,
    looks_inflected,
)
from workbench.text.words import STOP_WORDS

_OPENING_CHARACTERS = 200
_LONGEST_SUBJECT = 12
_ARTICLES = frozenset({"a", "an", "the"})
_COPULAS = frozenset({"is", "was", "are", "were"})
_PREPOSITIONS = frozenset("after as at before by during for from in on since with".split())


def names_in_opening(text: str) -> dict[str, str]:
    """The name that the text defines or opens with, then its shorter forms, as key and spelling.

    >>> list(names_in_opening("Ada King Lovelace (born 1815) wrote the first program."))
    ['ada king lovelace', 'ada lovelace']
    """
    prose = Prose.of(text[:_OPENING_CHARACTERS])
    span = _defined(prose) or _leading_name(prose)
    if span is None:
        return {}
    start, end = span
    names = {prose.key(start, end): prose.spelling(start, end)}
    if prose.keys[start] in _ARTICLES and end - start > 1:
        names[prose.key(start + 1, end)] = prose.spelling(start + 1, end)
    elif _may_have_middle_names(prose.keys[start:end]):
        short = f"{prose.keys[start]} {prose.keys[end - 1]}"
        names[short] = f"{prose.words[start]} {prose.words[end - 1]}"
    return {key: name for key, name in names.items() if can_be_name(key) and not is_opener(key)}


def _defined(prose: Prose) -> tuple[int, int] | None:
    """The words before the first "is", bracket or comma, if they read as a name."""
    for end in range(1, min(len(prose.words), _LONGEST_SUBJECT)):
        if "," in prose.gaps[end] and prose.keys[0] in _PREPOSITIONS:
            return None
        if prose.words[end] in _COPULAS or "(" in prose.gaps[end] or "," in prose.gaps[end]:
            return (0, end) if _reads_as_name(prose, end) else None
    return None


def _reads_as_name(prose: Prose, end: int) -> bool:
    if end == 1 and looks_inflected(prose.keys[0]) and "," in prose.gaps[1]:
        return False
    if prose.is_caseless:
        return prose.keys[end - 1] not in STOP_WORDS
    plain = [word for word in prose.words[:end] if word.islower() and not _is_small(word)]
    return len(plain) <= 1 and not prose.words[end - 1].islower()


def _leading_name(prose: Prose) -> tuple[int, int] | None:
    """One capitalised word is no evidence, as every sentence opens with one."""
    start, end = next(capitalised_runs(prose), (0, 0))
    return (start, end) if end > 1 and start <= (prose.keys[0] in _ARTICLES) else None


def _may_have_middle_names(keys: list[str]) -> bool:
    return 3 <= len(keys) <= 4 and not any(len(key) > 1 and _is_small(key) for key in keys)


def _is_small(word: str) -> bool:
    return word in STOP_WORDS or is_connector(word)
