"""Finding names in text without a language model."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from workbench.text.words import STOP_WORDS, fold, key_of, split

TITLE_SEPARATOR = " > "

_NOT_PROSE = re.compile(
    r"^ {0,3}(```|~~~).*?(?:^ {0,3}\1|\Z)|`[^`\n]{1,500}`|</?[A-Za-z][^<>\n]{0,500}>"
    r"|\]\([^()\s]{1,500}\)|\b(?:https?|ftp)://\S+",
    re.MULTILINE | re.DOTALL,
)
_MARKED = re.compile(r"《([^《》\n]{2,30})》|「(\w{2,8})」|([ァ-ヺ][ァ-ヺー・]{2,30})")
_CLOSING_PARENTHESIS = re.compile(r"\([^()]*\)\s*$")
_SENTENCE_BREAK = re.compile(r"[.!?:|•]|\n[^\w\n]*[\n*+>#-]")
_INSIDE_NAME = frozenset({" ", "\u00a0", "\n", "-", "'", "’", " & ", "&"})
_CONNECTORS = frozenset("of the de von van der den la le du da di del della al el bin ibn".split())
_DOTTED_ENDINGS = frozenset("ai com io js net org".split())
_NUMBERING = re.compile(r"(?:Step |Part |Chapter )?\d+(?:\.\d+)*(?:[.:)]| [-–]|(?<=\.\d)) +")
_ABBREVIATIONS = frozenset("st mt ft jr sr".split())
_COURTESY = frozenset("mr mrs ms dr prof".split())

# Words that open sentences and name nothing. A large corpus shows this by itself, by writing them
# in lower case; a handful of notes cannot.
_OPENERS = frozenset(
    """
    according add afterwards ah although always another anyone ask avoid awesome besides call check
    choose click congrats cool create currently dear despite done ensure even every everyone example
    finally first furthermore glad good hello hence hey hi however important instead keep last later
    let like many maybe meanwhile moreover much never next nice nobody note nothing now often oh ok
    okay one originally otherwise perhaps please prefers read recently refer remember run second see
    send several since someone something sometimes sorry sounds still sure take tell thank thanks
    therefore though thus tip today todo tomorrow try two unless unlike use using warning well
    whether without wow yeah yep yes yesterday yet
    """.split()
)
_CALENDAR = frozenset(
    """
    january february march april may june july august september october november december
    monday tuesday wednesday thursday friday saturday sunday
    """.split()
)


@dataclass(frozen=True, slots=True)
class Prose:
    """The words of a text, without its code, tags and addresses."""

    words: list[str]
    gaps: list[str]
    keys: list[str]
    capitals: list[int]

    @classmethod
    def of(cls, text: str) -> "Prose":
        words, gaps = split(_NOT_PROSE.sub(";", text))
        capitals = [i for i, word in enumerate(words) if not word.islower()]
        return cls(words, gaps, list(map(fold, words)), capitals)

    def key(self, start: int, end: int) -> str:
        return " ".join(self.keys[start:end])

    def spelling(self, start: int, end: int) -> str:
        rest = (self.gaps[i] + self.words[i] for i in range(start + 1, end))
        return " ".join((self.words[start] + "".join(rest)).split())

    def opens_sentence(self, i: int) -> bool:
        if i and self.keys[i - 1] in _COURTESY:
            return False
        return i == 0 or "\n" in self.gaps[i] or bool(_SENTENCE_BREAK.search(self.gaps[i]))

    @property
    def is_caseless(self) -> bool:
        """Whether it was typed without capitals, so that a small letter says nothing."""
        return not any(_is_capitalised(self.words[i]) for i in self.capitals)

    def lower_case_words(self) -> set[str]:
        """The words that the writer chose not to capitalise."""
        if self.is_caseless:
            return set()
        return {key for word, key in zip(self.words, self.keys, strict=True) if word.islower()}


def capitalised_runs(prose: Prose) -> Iterator[tuple[int, int]]:
    """The start and end of each run of capitalised words, less stop words at its ends."""
    reached = 0
    for start in prose.capitals:
        if start < reached or not _is_capitalised(prose.words[start]):
            continue
        end = reached = _end_of_run(prose, start)
        if prose.keys[start] in _OPENERS and prose.opens_sentence(start):
            start += 1
        while start < end and _is_filler(prose, start):
            start += 1
        while start < end and prose.words[end - 1] != "I" and _is_filler(prose, end - 1):
            end -= 1
        if start < end and can_be_name(prose.key(start, end)):
            yield start, end


def shouted_stop_words(prose: Prose) -> Iterator[tuple[int, int]]:
    """Such as WHO or IT, which are names where a passage defines them."""
    for i in prose.capitals:
        if prose.keys[i] in STOP_WORDS and len(prose.keys[i]) > 1 and prose.words[i].isupper():
            yield i, i + 1


def marked_without_capitals(text: str) -> Iterator[str]:
    """Chinese and Japanese mark titles by brackets, and foreign names by katakana."""
    for match in _MARKED.finditer("" if text.isascii() else unicodedata.normalize("NFC", text)):
        yield next(filter(None, match.groups()))


def _is_capitalised(word: str) -> bool:
    return word[0].isupper()


def _is_filler(prose: Prose, i: int) -> bool:
    key, word = prose.keys[i], prose.words[i]
    is_initial = len(word) == 1 and prose.gaps[i + 1].startswith(".")
    if word in _DOTTED_ENDINGS and prose.gaps[i] == ".":
        return False
    return word.islower() or key in _COURTESY or (key in STOP_WORDS and not is_initial)


def _end_of_run(prose: Prose, start: int) -> int:
    end = start + 1
    for i in range(start + 1, len(prose.words)):
        gap, previous = prose.gaps[i], prose.keys[i - 1]
        is_short_form = len(previous) == 1 or previous in _ABBREVIATIONS
        after_dot = is_short_form and gap in (".", ". ") and not _is_filler(prose, i)
        if gap == "." and i == end and prose.words[i] in _DOTTED_ENDINGS:
            end = i + 1
            continue
        if gap not in _INSIDE_NAME and not after_dot:
            break
        if _is_capitalised(prose.words[i]):
            end = i + 1
        elif prose.words[i] not in _CONNECTORS or i - end >= 2:
            break
    return end


def can_be_name(key: str) -> bool:
    return len(key) > 1 and key not in STOP_WORDS and key not in _CALENDAR


def is_connector(word: str) -> bool:
    return word in _CONNECTORS


def is_opener(key: str) -> bool:
    return key in _OPENERS


def without_parenthesis(title: str) -> str:
    return _CLOSING_PARENTHESIS.sub("", title)


def looks_inflected(key: str) -> bool:
    return len(key) > 5 and key.endswith(("ly", "ing", "ed"))


def names_in_title(title: str | None) -> dict[str, str]:
    """The names that a title gives its passage, as key and spelling.

    These are the title, the title without a closing parenthesis, and the part before a comma.
    Of "Document > heading > subheading", the first and the last part count, less its number.
    """
    names: dict[str, str] = {}
    parts = (title or "").split(TITLE_SEPARATOR)
    if len(parts) > 1 and (number := _NUMBERING.match(parts[-1])):
        parts[-1] = parts[-1][number.end() :]
    for part in dict.fromkeys((parts[0], parts[-1])):
        bare = without_parenthesis(part)
        for spelling in dict.fromkeys((part, bare, bare.split(",")[0])):
            if can_be_name(key := key_of(spelling)):
                names.setdefault(key, spelling.strip())
    return names
