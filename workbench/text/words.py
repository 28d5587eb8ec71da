"""Words, the terms that search matches, and cutting text at the ends of sentences."""

import math
import re
import threading
from collections import Counter
from collections.abc import Callable
from functools import lru_cache
from itertools import chain
from typing import Any, TypeVar

import regex
import Stemmer
from semantic_text_splitter import TextSplitter

from workbench.text import labels
from workbench.text.spelling import as_typed, fold, taken_apart

# Korean has spaces, but joins its particles to the word before them.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]"
_WORD = regex.compile(
    rf"(?V1)({_LETTER}+(?:(?<=[nN])['’][tT]\b|(?<=\p{{L}})(?:\+\+|#)(?!\w))?|[{_UNSPACED}]+)"
)
# The same words, three times faster, for text without marks or scripts beyond Latin.
_LATIN_WORD = re.compile(r"([^\W_]+(?:(?<=[nN])['’][tT]\b|(?<=[^\W\d])(?:\+\+|#)(?!\w))?)")
# And twice as fast again, where no word has such an ending.
_LATIN = "".join(filter(str.isalnum, map(chr, range(0x300))))
_PLAIN_WORD = re.compile(f"([{_LATIN}][{_LATIN}]*)")
_ENDING_HINT = re.compile("['’+#](?:[tT+]|(?<=#))")
_BEYOND_LATIN = re.compile("[^\0-\u02ff\u2000-\u206f]")
_IS_UNSPACED = regex.compile(rf"[{_UNSPACED}]")
_SYMBOL = regex.compile(r"[\p{P}\p{S}]")
_PIECE = regex.compile(rf"(?V1){_LETTER}+|\S")
_CODE_JOINTS = frozenset("-:_./")
_JOINED_NUMBERS = re.compile(r"(?<!\d)\d++(?:(?:[-./]|\^-?)\d++)+")
_SET_APART = [(sign, f" {sign} ") for sign in (",", "(", ")", '"', ". ", ".\n")]
# Each byte as a letter, a space or a sign.
_BYTE_CLASSES = bytes(
    ord("a" if byte.isalnum() else " " if byte.isspace() else ".")
    for byte in (bytes([code]) for code in range(256))
)
_CONTINUATION_BYTES = bytes(range(0x80, 0xC0))
# Text in which each character beyond ASCII counts as a word of its own.
_ASCII_OR_UNSPACED = re.compile("[\0-\x7f‘-‟、。「」ぁ-ゖァ-ー\u4e00-\u9fff！（），：；？]*")

T = TypeVar("T")
TokenCounter = Callable[[str], int]

_SOFT_WRAP = re.compile(r"(?<=[^\n])\n(?=[ \t]*(?![-*+>|#]|\d+[.)] |```)\S)")
_ABBREVIATION_DOT = re.compile(r"\b(Mrs?|Ms|Dr|Prof|St|Jr|Sr|vs|e\.g|i\.e|[A-Z])\.(?= )")
# The splitter's time grows with the square of its input, so a longer text is fed in blocks.
_WHOLE_CHARACTERS = 20_000
_BLOCK_CHARACTERS_PER_TOKEN = 16


# Counts in the words that a person would use.


def counted(count: int, noun: str) -> str:
    """With the noun in the plural, unless there is just one.

    >>> counted(1, "passage"), counted(1200, "passage")
    ('1 passage', '1,200 passages')
    """
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


# Splitting text into words, and words into the terms that search matches.


STOP_WORDS = frozenset(
    """
    a about above after again against all also am an and any are as at be because been before being
    below between both but by can could d did do does doing during each few for from further had has
    have having he her here hers herself him himself his how i if in into is it its itself just ll m
    me more most my myself no nor not of off on once only or other our ours ourselves out over own
    re s same she should so some such t than that the their theirs them themselves then there these
    they this those through to too under until up ve very was we were what when where which while
    who whom whose why with would you your yours yourself yourselves
    aren't can't couldn't didn't doesn't don't hadn't hasn't haven't isn't shouldn't wasn't weren't
    won't wouldn't
    """.split()
)

# Not from `calendar`, whose names follow the locale.
MONTHS = (
    "January February March April May June July August September October November December"
).split()

# Stop words and punctuation are indexed under this mark. They count only in a query that has
# nothing else, so that "NOT" or a lone quotation mark is still found.
_MINOR = " "
# A piece that opens with one of these is not cut from the text, but tells a label in it.
_LETTER_LABEL, _NUMBER_LABEL = "\t", "\n"

_stemmer = Stemmer.Stemmer("english", 0)
_stemmer_lock = threading.Lock()


def split(text: str) -> tuple[list[str], list[str]]:
    """The words of a text `as_typed`, and the gap before each (plus the one after the last)."""
    text = as_typed(text)
    pattern: re.Pattern[str] | regex.Pattern[str] = _WORD
    if text.isascii() or not _BEYOND_LATIN.search(text):
        pattern = _LATIN_WORD if _ENDING_HINT.search(text) else _PLAIN_WORD
    parts = pattern.split(text)
    return parts[1::2], parts[::2]


def key_of(text: str) -> str:
    """The form under which two spellings of a name are the same."""
    return " ".join(map(fold, split(text)[0]))


@lru_cache(maxsize=1 << 18)
def terms_of_word(word: str) -> tuple[str, ...]:
    """One stem; or, in a script without spaces, each character and each pair."""
    return _terms_of_key(fold(word))


def _terms_of_key(key: str) -> tuple[str, ...]:
    if key in STOP_WORDS:
        return (_MINOR + key,)
    if not key.isascii() and _IS_UNSPACED.match(key):
        return (*key, *(key[i : i + 2] for i in range(len(key) - 1)))
    with _stemmer_lock:
        return (_stemmer.stemWord(key),)


def is_unspaced(text: str) -> bool:
    """Whether it uses a script that puts no spaces between words."""
    return bool(_IS_UNSPACED.search(text))


def has_no_capitals(term: str) -> bool:
    """Whether it is of a script that cannot mark a name by its first letter."""
    return term[0].isalpha() and term[0].upper() == term[0].lower()


def is_minor(term: str) -> bool:
    return term.startswith(_MINOR)


def pieces_of(text: str) -> list[str]:
    """Parts that hold whole words and codes, so that each has the same terms in any text.

    Labels are told by their neighbours, so each follows as a piece of its own.
    """
    pieces, typed = _cut_at_spaces(text), as_typed(text)
    pieces += map(_LETTER_LABEL.__add__, labels.letters(typed))
    pieces += map(_NUMBER_LABEL.__add__, labels.own_numbers(typed))
    return pieces


def _cut_at_spaces(text: str) -> list[str]:
    # With these signs set apart, most pieces are bare words, of which a text has few new ones.
    for sign, apart in _SET_APART:
        text = text.replace(sign, apart)
    return text.split()


def read_piece(piece: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The terms of its words in their order; and its extras, such as codes, signs and labels."""
    if piece.isascii() and piece.isalnum():
        return _terms_of_key(piece.lower()), _as_whole_number(piece)
    if piece[0] == _NUMBER_LABEL:
        return (), (number_term(piece[1:]),)
    if piece[0] == _LETTER_LABEL:
        return (), _letter_terms(piece[1:])
    words, gaps = split(piece)
    terms, signs = _terms_of(words), "".join(gaps)
    extras = list(_SIGN_TERMS[signs])
    if len(words) > 1:
        extras += filter(None, map(_code, words, gaps[1:], words[1:]))
        extras += _JOINED_NUMBERS.findall(as_typed(piece))
    elif words:
        extras += _as_whole_number(words[0])
    if (apart := taken_apart(piece)) != piece:
        extras += sorted(set(_terms_of(split(apart)[0])).difference(terms))
    return terms, tuple(extras)


def _terms_of(words: list[str]) -> tuple[str, ...]:
    return tuple(chain.from_iterable(map(terms_of_word, words)))


def _code(left: str, joint: str, right: str) -> str | None:
    """The term by which two joined words, such as ABC-123, a:b or m^2, also match as a whole."""
    is_numbered = right[0].isdigit() and not left[0].isdigit()
    if joint == "^" and is_numbered:
        return fold(left) + fold(right)
    if joint in _CODE_JOINTS and (is_numbered or joint in ":_"):
        return fold(left) + joint + fold(right)
    return None


def _as_whole_number(word: str) -> tuple[str, ...]:
    """So that "section 4" does not match the 4 of 4.1 as well."""
    return (f"{_MINOR}={word}",) if len(word) <= 3 and word.isdigit() else ()


def _letter_terms(label: str) -> tuple[str, ...]:
    """The capital sets it apart from the stop word. "Is A" is no name, but "(a)(i)" is."""
    word, _, letter = label.rpartition(" ")
    key = key_of(word).rpartition(" ")[2]
    if len(key) > 1 and key in STOP_WORDS:
        return ()
    return (f"{_MINOR}{_terms_of_key(key)[0] if key else ''}{letter}",)


def number_term(number: str) -> str:
    """Held by the passages that have this number as their own, and not by those that cite it."""
    return f"{_MINOR}§{number}"


def label_terms(query: str) -> set[str]:
    """For what may be a label. Only the index can tell "plan I" from "the plan I made"."""
    typed = as_typed(query)
    letters = labels.letters(typed) + labels.letters(typed, doubtful=True)
    numbers = map(_as_whole_number, labels.numbers_asked_for(typed))
    return {*chain(*map(_letter_terms, letters), *numbers)}


_remembered_piece = lru_cache(maxsize=1 << 18)(read_piece)


def major_terms(text: str) -> list[str]:
    """The terms of a text in their order, less stop words."""
    read = map(_remembered_piece, _cut_at_spaces(text))
    return [term for terms, _ in read for term in terms if term[0] != _MINOR]


def count_terms(text: str) -> Counter[str]:
    """Every term of a text, with its frequency. A sign counts once."""
    read = list(map(_remembered_piece, pieces_of(text)))
    counts = Counter([term for terms, _ in read for term in terms])
    for extra in (extra for _, extras in read for extra in extras):
        counts[extra] = 1 if is_minor(extra) else counts[extra] + 1
    return counts


def query_terms(query: str) -> list[str]:
    read = map(_remembered_piece, _cut_at_spaces(query))
    terms = sorted({term for words, extras in read for term in (*words, *extras)})
    minor_words = [term for term in terms if is_minor(term) and term[1:] in STOP_WORDS]
    return [term for term in terms if not is_minor(term)] or minor_words or terms


def estimate_tokens(text: str, limit: float = math.inf) -> int:
    """A token count for no model in particular: four bytes a token, and at least one a word.

    A count over `limit` may be too low. The splitter counts each piece some twenty times, so the
    slow pattern runs only where the bytes do not settle it.
    """
    data = text.encode()
    by_length = math.ceil(len(data) / 4)
    if by_length > limit:
        return by_length
    classes = b" " + data.translate(_BYTE_CLASSES, _CONTINUATION_BYTES)
    most_words = classes.count(b".") + classes.count(b" a") + classes.count(b".a")
    if most_words <= by_length or text.isascii() or _ASCII_OR_UNSPACED.fullmatch(text):
        return max(by_length, most_words)
    return max(by_length, len(_PIECE.findall(text)))


class WordCache(dict[str, T]):
    """The results of a function by word. Twice as fast to read as an `lru_cache`."""

    def __init__(self, work: Callable[[str], T]) -> None:
        self._work = work
        _caches.append(self)

    def __missing__(self, word: str) -> T:
        if len(self) >= 1 << 18:
            self.clear()
        result = self[word] = self._work(word)
        return result


_caches: list[WordCache[Any]] = []
_SIGN_TERMS = WordCache(lambda gaps: [_MINOR + sign for sign in _SYMBOL.findall(gaps)])


def clear_word_caches() -> None:
    """Drop remembered spellings, so that none outlives the text that it came from."""
    fold.cache_clear()
    for cache in _caches:
        cache.clear()
    terms_of_word.cache_clear()
    _remembered_piece.cache_clear()


# Cutting text into pieces of bounded size, at paragraph and sentence ends where possible.


def cut(text: str, size: int, count: TokenCounter) -> list[tuple[int, int]]:
    """The start and end of each piece, none of which counts more than `size` tokens."""
    # The splitter prefers any line end to a sentence end, and takes "Dr." for one. It reads a
    # copy of equal length in which both are disguised.
    disguised = _ABBREVIATION_DOT.sub(r"\1,", _SOFT_WRAP.sub(" ", text))
    if len(text) <= size and count(trimmed := disguised.strip()) <= size:
        start = len(disguised) - len(disguised.lstrip())
        return [(start, start + len(trimmed))] if trimmed else []
    splitter = TextSplitter.from_callback(count, size)
    usual = len(text) if len(text) <= _WHOLE_CHARACTERS else size * _BLOCK_CHARACTERS_PER_TOKEN
    spans: list[tuple[int, int]] = []
    start, length = 0, usual
    while True:
        pieces = splitter.chunk_indices(disguised[start : start + length])
        found = [(start + offset, start + offset + len(piece)) for offset, piece in pieces]
        if start + length >= len(text):
            return spans + found
        if len(found) < 3:
            length *= 2
            continue
        # Where the block ends may have shaped its last two pieces, so they are cut again.
        spans += found[:-2]
        start, length = found[-2][0], usual
