"""Finding names in text without a language model, and what a passage is about."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from datetime import date

from workbench.errors import InvalidInputError
from workbench.text.generic_words import is_generic
from workbench.text.prose import Prose, can_be_name, capitalised_runs, is_connector, is_opener
from workbench.text.spelling import fold
from workbench.text.words import MONTHS, STOP_WORDS, key_of, split

TITLE_SEPARATOR = " > "

_MARKED = re.compile(r"《([^《》\n]{2,30})》|「(\w{2,8})」|([ァ-ヺ][ァ-ヺー・]{2,30})")
_MARKED_HINT = re.compile("[《「ァ-ヺ]")
_CLOSING_PARENTHESIS = re.compile(r"\([^()]*\)\s*$")
_NUMBERING = re.compile(
    r"(?:(?:Step|Part|Chapter|Section|Article|Clause|Appendix) )?"
    r"(?:\d+|[A-Z](?=\.\d)|[IVX]+(?=\.))(?:\.\d+)*(?:[.:)]| [-–]|(?<=\.\d)|(?<=\.\d\d))\s+"
    r"|\d\d? (?=[A-Z])"
)

# A pattern that opens with `\b` or a look-behind is tried at every character. Each has a hint: a
# pattern that opens with a plain character, is much faster, and matches wherever it does.
_ACRONYM = r"[A-Z][A-Za-z&]{0,7}[A-Z]"
_AFTER_ITS_WORDS = re.compile(rf" \([\"“]?({_ACRONYM})s?[\"”]?[),;]")
_BEFORE_ITS_WORDS = re.compile(rf"\b({_ACRONYM}) \(([^()\n]{{5,100}})\)")
_BEFORE_HINT = re.compile(r"\((?<=[A-Z] \()")
_PLURAL = re.compile(r"\b([A-Z]{2,8})s\b")
_PLURAL_HINT = re.compile(r"s(?<=[A-Z]{2}s)")
_CUE = re.compile(r"(?:, | \()(?:also known as|also called|a\.k\.a\.|aka) (?:the )?[\"“]?")
_LOOK_BACK = 120

_OPENING_CHARACTERS = 200
_LONGEST_SUBJECT = 12
_ARTICLES = frozenset({"a", "an", "the"})
_COPULAS = frozenset({"is", "was", "are", "were"})
# With no capital after its first letter, an opening names something only by one of these.
_OPENING_HINT = re.compile(rf"[(,]|\.[a-z]|{'|'.join(sorted(_COPULAS))}")
_PREPOSITIONS = frozenset("after as at before by during for from in on since with".split())

Finder = Callable[[str], Iterable[str]]

_LONGEST_FIND = 200
_MONTH_NUMBERS = {month[:3]: number for number, month in enumerate(MONTHS, 1)}
_MONTH = rf"(?P<month>{'|'.join([*MONTHS, 'Sept', *_MONTH_NUMBERS])})\.?"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th|\.)?"
_YEAR = re.compile(r"[12]\d{3}")
_ISO_DATE = re.compile(r"(?<![\w/.-])(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)(?![\d-])")
_ISO_HINT = re.compile(r"-\d\d-")
_DAY_FIRST = re.compile(rf"\b{_DAY}\s(?:of )?{_MONTH},?\s(?P<year>\d{{4}})\b")
_MONTH_FIRST = re.compile(rf"\b{_MONTH}\s{_DAY},?\s(?P<year>\d{{4}})\b")
_MONTH_HINT = re.compile(rf"(?:{'|'.join(_MONTH_NUMBERS)})(?=[a-z.,]{{0,8}}\s\d)")
_EMAIL = re.compile(
    r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){0,6}\.[A-Za-z]{2,24}\b"
)
_URL = re.compile(r"\bhttps?://(?:www\.)?((?:[^\s<>⟩\"'`()\[\]{}#|\\]|\([^\s()]{1,100}\)){4,500})")
_PICTURE = re.compile(r"\.(?:svg|png|jpe?g|gif)\b|shields\.io|/badge", re.IGNORECASE)
_TICKET = re.compile(r"(?<![\w-])(?!(?:UTF|SHA|ISO|UCS|GMT|UTC)-)[A-Z]{2,10}-\d{1,7}(?![\w-]|\.\d)")
_TICKET_HINT = re.compile(r"-(?<=[A-Z]{2}-)\d")
_LONGEST_IDENTIFIER = 80
_IDENTIFIER = re.compile(
    r"(?<![\w-])(?:_*+[A-Za-z][A-Za-z0-9]++(?:_++[A-Za-z0-9]++)++|--[a-z]++(?:-[a-z0-9]++)++)"
)
_IDENTIFIER_HINT = re.compile(r"_|--")
_ADDRESS = re.compile(r"(?<!\S)(?=\S*?(?:://|@))\S+")
_CODE = re.compile(
    r"```.*?(?:```|\Z)|`(?:-{0,2}([^\W\d][\w.:-]{1,79})(?:\(\))?|[^`\n]*)`", re.DOTALL
)
_NUMBER = r"\d{1,3}(?:\.\d{1,3})*\b"
_CLAUSES = re.compile(rf"\b[Cc]lause(?:\s{_NUMBER}|s\s{_NUMBER}(?:(?:,|,? and|,? or)\s{_NUMBER})*)")
_ANY_HINT = re.compile(r"[0-9@(/_`,A-Z-](?:(?<![,A-Z-])|(?<=-)-|(?<=,) a[lk.]|(?<![,-])[A-Z])")


# Names that a text marks, and those that a title gives.


def marked_without_capitals(text: str) -> list[str]:
    """Chinese and Japanese mark titles by brackets, and foreign names by katakana."""
    if text.isascii() or not _MARKED_HINT.search(text):
        return []
    matches = _MARKED.finditer(unicodedata.normalize("NFC", text))
    return [next(filter(None, match.groups())) for match in matches]


def without_parenthesis(title: str) -> str:
    return _CLOSING_PARENTHESIS.sub("", title) if ")" in title else title


def looks_inflected(key: str) -> bool:
    return len(key) > 5 and key.endswith(("ly", "ing", "ed"))


def names_in_title(title: str | None) -> dict[str, str]:
    """The names that a title gives its passage, as key and spelling.

    These are the title, the title without a closing parenthesis, and the part before a comma.
    Of "Document > heading > subheading", they come from the document's title and its subject.
    """
    names: dict[str, str] = {}
    for part in dict.fromkeys(((title or "").split(TITLE_SEPARATOR)[0], subject_in(title or ""))):
        bare = without_parenthesis(part)
        for spelling in dict.fromkeys((part, bare, bare.split(",")[0])):
            if can_be_name(key := key_of(spelling)):
                names.setdefault(key, spelling.strip())
    return names


def subject_in(title: str) -> str:
    """The last heading that says something, less its number.

    >>> subject_in("Guide > 4.1 Glazes > Examples")
    'Glazes'
    """
    document, *headings = title.split(TITLE_SEPARATOR)
    said = (h for h in map(without_number, reversed(headings)) if not is_generic(key_of(h)))
    return next(said, document)


def without_number(heading: str) -> str:
    return heading[number.end() :] if (number := _NUMBERING.match(heading)) else heading


# Names in code, and numbered clauses.


def identifiers(text: str) -> list[str]:
    """Such as SECRET_KEY or --dry-run, whose spelling sets them apart from words."""
    if not _IDENTIFIER_HINT.search(text):
        return []
    found = _IDENTIFIER.findall(_ADDRESS.sub(" ", text) if "://" in text or "@" in text else text)
    return [name for name in found if len(name) <= _LONGEST_IDENTIFIER]


def exact_names(text: str) -> set[str]:
    """The keys of those that no one writes by chance."""
    return set(map(key_of, (*identifiers(text), *clauses(text))))


def in_code(text: str) -> list[str]:
    """Names between backticks. As with a capital, the word may still be an ordinary one."""
    return [name for name in _CODE.findall(text) if name] if "`" in text else []


def clauses(text: str) -> list[str]:
    mentions = _CLAUSES.findall(text) if "lause" in text else ()
    return [f"clause {number}" for found in mentions for number in re.findall(_NUMBER, found)]


# Where a text itself says that two names are one.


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
    for match in _BEFORE_ITS_WORDS.finditer(text) if _BEFORE_HINT.search(text) else ():
        if _spelled_out(match[1], match[2]) == match[2]:
            yield match[1], match[2]


def acronyms_in_plural(text: str) -> list[str]:
    """Each without its ending: API for "APIs"."""
    return _PLURAL.findall(text) if _PLURAL_HINT.search(text) else []


def other_names(text: str) -> Iterator[tuple[str, str]]:
    """Each alias with its name. An alias of one word may be anyone's, so it does not count.

    >>> list(other_names("We met Eric Blair, also known as George Orwell, there."))
    [('George Orwell', 'Eric Blair')]
    """
    for cue in _CUE.finditer(text) if "also " in text or "ka " in text or ".k." in text else ():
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


# What a passage without a title is about, going by its opening words.


def names_in_opening(text: str) -> dict[str, str]:
    """The name that the text defines or opens with, then its shorter forms, as key and spelling.

    >>> list(names_in_opening("Ada King Lovelace (born 1815) wrote the first program."))
    ['ada king lovelace', 'ada lovelace']
    """
    opening = text[:_OPENING_CHARACTERS]
    if opening[1:].islower() and not _OPENING_HINT.search(opening):
        return {}
    prose = Prose.of(opening)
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


# Entities that have a fixed shape: addresses, dates, ticket ids, and what a user describes.


def _emails(text: str) -> list[str]:
    return [match[0].lower() for match in _EMAIL.finditer(text)] if "@" in text else []


def _urls(text: str) -> list[str]:
    """Without the scheme and the fragment, in which links to one page differ."""
    if "://" not in text:
        return []
    addresses = (match[1].rstrip(".,;:!?*_/") for match in _URL.finditer(text))
    return [address for address in addresses if not _PICTURE.search(address)]


def _dates(text: str) -> Iterator[str]:
    """As ISO 8601, so that all spellings meet. 01/02/2026 could be either of two days."""
    matches = [*_ISO_DATE.finditer(text)] if _ISO_HINT.search(text) else []
    months = [hint.start() for hint in _MONTH_HINT.finditer(text)]
    for at in months:
        match = _DAY_FIRST.search(text, at - len("21st of "), at + len("September., 2026 "))
        if match and match.start("month") == at:
            matches.append(match)
    matches += filter(None, (_MONTH_FIRST.match(text, at) for at in months))
    for match in matches if matches and _YEAR.search(text) else ():
        month = _MONTH_NUMBERS.get(match["month"][:3]) or int(match["month"])
        try:
            yield date(int(match["year"]), month, int(match["day"])).isoformat()
        except ValueError:
            continue


def _tickets(text: str) -> list[str]:
    return _TICKET.findall(text) if _TICKET_HINT.search(text) else []


def may_hold_finds(text: str) -> bool:
    """False if neither a built-in finder nor a definition of an alias can match."""
    return not text.isascii() or _ANY_HINT.search(text) is not None


BUILT_IN: dict[str, Finder] = {
    "email": _emails,
    "url": _urls,
    "date": _dates,
    "ticket": _tickets,
    "clause": clauses,
}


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
