"""A text as words and gaps, and the runs of capitalised words in it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress, count

from workbench.text.spelling import fold
from workbench.text.words import STOP_WORDS, WordCache, split

# The first word, and the one after the last.
Span = tuple[int, int]

_NOT_PROSE = re.compile(
    r"^ {0,3}(```|~~~).*?(?:^ {0,3}\1|\Z)|`[^`\n]{1,500}`|</?[A-Za-z][^<>\n]{0,500}>"
    r"|\]\([^()\s]{1,500}\)|\b(?:https?|ftp)://\S+",
    re.MULTILINE | re.DOTALL,
)
_SENTENCE_BREAK = re.compile(r"[.!?:|•\n]")
_CONNECTORS = frozenset("of the de von van der den la le du da di del della al el bin ibn".split())
_DOTTED_ENDINGS = frozenset("ai com io js net org".split())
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


# A text's shape has a byte for each gap and each word, so that a pattern can find its names.


def _shape_of_word(word: str) -> int:
    """Capitalised words get a capital:

    N  any other name         S  a short form: St, B       O  an opener: Thanks
    F  a filler: The, Mr      I  a filler or an initial    J  a filler that is a short form
    c  a connector: of        e  a dotted ending: js       w  any other in lower case
    0  all else: 12, iPhone
    """
    if word.islower():
        return ord("c" if word in _CONNECTORS else "e" if word in _DOTTED_ENDINGS else "w")
    if not word[0].isupper():
        return ord("0")
    key = _KEYS[word]
    if key in STOP_WORDS or key in _COURTESY:
        return ord("I" if len(word) == 1 else "J" if len(key) == 1 else "F")
    return ord("S" if len(key) == 1 or key in _ABBREVIATIONS else "O" if key in _OPENERS else "N")


def _shape_of_gap(gap: str) -> int:
    """A space for what may stand within a name. A line break stays one. Else:

    .  a dot alone    :  a dot and a space    ;  a dot and more    !  another break    ,  the rest
    """
    if gap in (" ", "\u00a0", "-", "'", "’", " & ", "&"):
        return ord(" ")
    if gap in (".", "\n"):
        return ord(gap)
    if gap.startswith("."):
        return ord(":" if gap == ". " else ";")
    return ord("!" if _SENTENCE_BREAK.search(gap) else ",")


_RUN = re.compile(
    rb"""[NSOFIJ] (?:
        (?:[ \n]c){0,2} [ \n][NSOFIJ]               # Bank of Lund
        | \.e                                       # Node.js
        | (?<=[SIJ]) [.:] (?:[NSO] | I(?=[.:;]))    # St. Olaf, J. A. Smith
    )*""",
    re.VERBOSE,
)
_FILLER = re.compile(rb"[cwFJ]|(?<!\.)e|I(?![.:;])")
_NAME = ord("N")
_CAPITALISED = re.compile(rb"[NSOFIJ]")
_STOP_OR_COURTESY = re.compile(rb"F")
_IS_LOWER = bytes(byte in b"cew" for byte in range(256))
_IS_NOT_LOWER = bytes(not lower for lower in _IS_LOWER)

_KEYS = WordCache(lambda word: word.lower() if word.isascii() else fold(word))
_WORD_SHAPES, _GAP_SHAPES = WordCache(_shape_of_word), WordCache(_shape_of_gap)


@dataclass(slots=True)
class Prose:
    """The words of a text, without its code, tags and addresses.

    Word i has the byte `2 * i + 1` of the shape. A text is caseless if it was typed without
    capitals, so that a small letter says nothing.
    """

    words: list[str]
    gaps: list[str]
    keys: list[str]
    shape: bytearray
    is_caseless: bool
    is_ascii: bool

    @classmethod
    def of(cls, text: str) -> "Prose":
        if "`" in text or "<" in text or "~" in text or "](" in text or "://" in text:
            text = _NOT_PROSE.sub(";", text)
        words, gaps = split(text)
        shape = bytearray(2 * len(words) + 1)
        shape[::2] = map(_GAP_SHAPES.__getitem__, gaps)
        shape[1::2] = map(_WORD_SHAPES.__getitem__, words)
        keys = list(map(_KEYS.__getitem__, words))
        return cls(words, gaps, keys, shape, not _CAPITALISED.search(shape), text.isascii())

    @property
    def capitals(self) -> list[int]:
        """The words that are not in lower case."""
        return list(compress(count(), self.shape[1::2].translate(_IS_NOT_LOWER)))

    def key(self, start: int, end: int) -> str:
        return " ".join(self.keys[start:end])

    def spelling(self, start: int, end: int) -> str:
        if end - start == 1:
            return self.words[start]
        gaps = self.gaps[start + 1 : end]
        if gaps.count(" ") == len(gaps):
            return " ".join(self.words[start:end])
        rest = map(str.__add__, gaps, self.words[start + 1 : end])
        return " ".join((self.words[start] + "".join(rest)).split())

    def opens_sentence(self, i: int) -> bool:
        return i == 0 or (self.shape[2 * i] not in b" ," and self.keys[i - 1] not in _COURTESY)

    def lower_case_words(self) -> set[str]:
        """The words that the writer chose not to capitalise."""
        if self.is_caseless:
            return set()
        return set(compress(self.keys, self.shape[1::2].translate(_IS_LOWER)))


def capitalised_runs(prose: Prose) -> Iterator[Span]:
    """Each run of capitalised words, less stop words at its ends."""
    shape, keys = prose.shape, prose.keys
    for run in _RUN.finditer(shape):
        first, after = run.span()
        start, end = first >> 1, after >> 1
        if shape[first] != _NAME or shape[after - 1] != _NAME:
            if keys[start] in _OPENERS and prose.opens_sentence(start):
                start += 1
            while start < end and _FILLER.match(shape, 2 * start + 1):
                start += 1
            while start < end and prose.words[end - 1] != "I" and _FILLER.match(shape, 2 * end - 1):
                end -= 1
        if end - start > 1 or (start < end and can_be_name(keys[start])):
            yield start, end


def shouted_stop_words(prose: Prose) -> Iterator[Span]:
    """Such as WHO or IT, which are names where a passage defines them."""
    for found in _STOP_OR_COURTESY.finditer(prose.shape):
        i = found.start() >> 1
        if prose.words[i].isupper() and prose.keys[i] in STOP_WORDS:
            yield i, i + 1


def can_be_name(key: str) -> bool:
    return len(key) > 1 and key not in STOP_WORDS and key not in _CALENDAR


def is_connector(word: str) -> bool:
    return word in _CONNECTORS


def is_opener(key: str) -> bool:
    return key in _OPENERS
