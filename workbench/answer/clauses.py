"""A sentence as what can be compared without a model: names, numbers, negations, other words."""

import re
from collections.abc import Container
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise
from typing import Literal, NamedTuple

from workbench.text.names import is_opener, looks_inflected
from workbench.text.words import MONTHS, STOP_WORDS, fold, major_terms, split, terms_of_word

Kind = Literal["name", "number", "negation", "word", "minor"]

_BREAK = re.compile(
    r";|, (?:and|so|while|although|though|which)\b| but | whereas "
    r"| and (?=[a-z]+ed |the \w+ [a-z]+ed\b)"
)
_FIGURE = re.compile(r"(?<![\w.])((?:(?<!\S)[-−])?\d+(?:,\d{3}(?!\d))*(?:\.\d+)?)(?:st|nd|rd|th)?")
_ISO_DATE = re.compile(r"\b(\d{4})-(0[1-9]|1[0-2])-(\d\d)\b")
_NO_NEGATION = re.compile(r"(?i)^\W{0,4}(?:no|yes)(?=\s*(?:[,.!:]|$))|\bnot only\b|\bno\.(?= ?\d)")
_LIST_MARK = re.compile(r"^\d{1,3}[.)] ")
_NEGATIONS = frozenset("not no never none neither nor cannot nobody nothing without".split())
_UNITS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen""".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth".split()
_VALUES = {
    **{word: value for value, word in enumerate(_UNITS)},
    **{word: 10 * value for value, word in enumerate(_TENS, 2)},
    **{word: value for value, word in enumerate(_ORDINALS, 1)},
}
_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
# These are as often no numbers, as in "the one that" and "per second".
_LOOSE_NUMBERS = frozenset({"one", "first", "second"})
_MEASURES = frozenset(
    major_terms(
        """seconds minutes hours days weeks months years millimetres centimetres metres kilometres
        miles grams kilograms tonnes euros dollars pounds"""
    )
)
# What a model says about its sources, and other words that claim nothing.
_FILLERS = frozenset(
    """according answer based context source sources passage passages says said states stated
    mentions mentioned provided however therefore thus will must may might shall per""".split()
)


class Token(NamedTuple):
    """Two tokens with one `key` mean the same."""

    kind: Kind
    key: str
    written: str


@dataclass(frozen=True)
class Clause:
    tokens: tuple[Token, ...]

    def of(self, *kinds: Kind) -> dict[str, str]:
        """Keys, with their spellings."""
        return {token.key: token.written for token in self.tokens if token.kind in kinds}

    @property
    def content(self) -> dict[str, str]:
        return self.of("name", "number", "word")

    @property
    def units(self) -> dict[str, Token]:
        """By number: the unit of time, length or weight that follows it."""
        pairs = pairwise(self.tokens)
        return {a.key: b for a, b in pairs if a.kind == "number" and b.key in _MEASURES}

    @property
    def denied(self) -> set[str]:
        """The two content words after each negation; or, with none, the two before it."""
        tokens = [token for token in self.tokens if token.kind != "minor"]
        places = (i for i, token in enumerate(tokens) if token.kind == "negation")
        return {t.key for i in places for t in tokens[i + 1 : i + 3] or tokens[max(0, i - 2) : i]}


def clauses_of(sentence: str, common: Container[str] = ()) -> list[Clause]:
    """A capital that opens the sentence marks a name, unless that word is among `common`."""
    text = _NO_NEGATION.sub("", _LIST_MARK.sub("", sentence))
    text = _ISO_DATE.sub(lambda d: f"{d[3]} {MONTHS[int(d[2]) - 1]} {d[1]}", text)
    clauses: list[Clause] = []
    for part in _BREAK.split(text):
        tokens: list[Token] = []
        for place, piece in enumerate(_FIGURE.split(part)):
            if place % 2:
                tokens.append(_number(Decimal(piece.replace(",", "").replace("−", "-")), piece))
                continue
            for word in split(piece)[0]:
                opens = not tokens and not clauses
                _add(tokens, word, is_common=opens and _is_common(fold(word), common))
        clauses += [Clause(tuple(tokens))] if tokens else []
    return clauses


def lower_case_words(text: str) -> set[str]:
    return {fold(word) for word in split(text)[0] if word.islower()}


def _is_common(key: str, common: Container[str]) -> bool:
    return key in common or is_opener(key) or looks_inflected(key) or key in _FILLERS


def _number(value: Decimal, written: str) -> Token:
    return Token(
        "number",
        f"{value:f}".rstrip("0").rstrip(".") if "." in f"{value:f}" else f"{value:f}",
        written,
    )


def _add(tokens: list[Token], word: str, *, is_common: bool) -> None:
    key = fold(word)
    last = tokens[-1] if tokens and tokens[-1].key.replace(".", "").isdecimal() else None
    if key in _NEGATIONS or key.endswith("n't"):
        tokens.append(Token("negation", "not", word))
    elif last and key in _SCALES:
        tokens[-1] = _number(Decimal(last.key) * _SCALES[key], f"{last.written} {word}")
    elif last and fold(last.written) in _TENS and 0 < _VALUES.get(key, 0) < 10:
        tokens[-1] = _number(Decimal(last.key) + _VALUES[key], f"{last.written}-{word}")
    elif key in _VALUES or key in _SCALES:
        kind: Kind = "word" if key in _LOOSE_NUMBERS else "number"
        tokens.append(Token(kind, str(_VALUES.get(key, _SCALES.get(key))), word))
    elif word[0].isupper() and not is_common and (key not in STOP_WORDS or word[1:].isupper()):
        tokens.append(Token("name", terms_of_word(word)[0].strip(), word))
    elif key in STOP_WORDS or key in _FILLERS:
        tokens.append(Token("minor", key, word))
    else:
        kind = "name" if any(map(str.isdigit, word)) else "word"
        terms = terms_of_word(word)
        tokens += [Token(kind, term, word if len(terms) == 1 else term) for term in terms]
