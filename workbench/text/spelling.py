"""The ways to write one word: with unseen characters, with marks, and with raised digits."""

import re
import unicodedata
from functools import lru_cache

import regex

_UNSEEN = (
    "\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f"
    "\u3164\ufe00-\ufe0f\ufeff\uffa0\U000e0000-\U000e0fff"
)
_RAISED = "²³¹ªº\u02b0-\u02b8\u02e1-\u02e3\u1d2c-\u1d61\u1d9c-\u1dbb\u2070-\u207f"
# These may as well stand between two words: for a hyphen or a space, or as a footnote's mark.
_SEAM = re.compile(r"[\xad\u200b\u200c\u2060\ufeff]|(?<=[A-Z][A-Za-z])(?=[¹²³⁴-⁹])")
_LOWERED = "₀-₉"
_FRACTIONS = "¼-¾⅐-⅟↉"
_SIGNS = {"−": "-", "‐": "-", "‑": "-", "\u2044": "/", "\u2215": "/"}

_HINT = re.compile(f"[{_UNSEEN}{_RAISED}{_LOWERED}{_FRACTIONS}{''.join(_SIGNS)}]")
_IS_UNSEEN = re.compile(f"[{_UNSEEN}]")
_OFF_THE_LINE = re.compile(
    rf"(?P<raised>[{_RAISED}]+)|(?<=\d)(?P<lowered>[{_LOWERED}]+)|[{_FRACTIONS}{''.join(_SIGNS)}]"
)
# What a raised digit is a part of, as in km². After a longer word it is a footnote's mark.
_SYMBOL_ENDS = re.compile(r"(?<![^\W\d_])[^\W\d_]{1,2}\Z")
_ORDINAL_ENDINGS = frozenset("st nd rd th o a e er re".split())

# Marks that writers mostly leave out. Those of Devanagari, Thai or kana are letters, and stay.
_OPTIONAL_MARK = regex.compile(
    r"(?V1)[\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20f0\ufe20-\ufe2f\u0640"
    r"[\p{Mn}&&[\p{scx=Arabic}\p{scx=Hebrew}\p{scx=Syriac}]&&[\u0590-\u08ff\ufb1e]]]"
)


def _bare_letters() -> dict[int, str]:
    """For letters that Unicode does not take apart. Most of their names tell the bare one."""
    named = re.compile(r"LATIN SMALL LETTER (?:DOTLESS |OPEN )?([A-Z])(?: WITH .*| BAR)?")
    names = {code: named.fullmatch(unicodedata.name(chr(code), "")) for code in range(0xDF, 0x2B0)}
    others = {"æ": "ae", "œ": "oe", "þ": "th", "ð": "d", "ŋ": "n", "ə": "a", "ĸ": "q", "’": "'"}
    # Keyboards differ in these Arabic letters.
    others |= {"\u0671": "\u0627", "\u0649": "\u064a", "\u06cc": "\u064a", "\u06a9": "\u0643"}
    others |= dict.fromkeys(" ·\u02bb\u02bc\u02be\u02bf", "")
    return {code: name[1].lower() for code, name in names.items() if name} | str.maketrans(others)


_BARE = _bare_letters()


@lru_cache(maxsize=1 << 18)
def fold(word: str) -> str:
    """A word without case and accents. Letters of every script are kept.

    >>> fold("Łódź"), fold("Ærø"), fold("H₂O")
    ('lodz', 'aero', 'h2o')
    """
    if word.isascii():
        return word.lower().replace(" ", "") or word
    bare = _OPTIONAL_MARK.sub("", unicodedata.normalize("NFKD", word.casefold()))
    return unicodedata.normalize("NFC", bare).casefold().translate(_BARE) or word


def as_typed(text: str) -> str:
    """Without unseen characters, and with each number as one would type it.

    >>> as_typed("Haft\\xadpflicht¹: 10⁻⁶ or -1½ km²")
    'Haftpflicht^1: 10^-6 or -1 1/2 km²'
    """
    if text.isascii():
        return text
    if _HINT.search(text):
        text = _OFF_THE_LINE.sub(_on_the_line, _IS_UNSEEN.sub("", text))
    return unicodedata.normalize("NFC", text)


def _on_the_line(found: re.Match[str]) -> str:
    written, (start, end) = found[0], found.span()
    typed = "".join(_SIGNS.get(c, c) for c in unicodedata.normalize("NFKC", written))
    before, after = found.string[max(0, start - 3) : start], found.string[end : end + 1]
    if found["lowered"]:
        return f"_{typed}"
    if not found["raised"]:
        return f" {typed}" if written not in _SIGNS and before[-1:].isdecimal() else typed
    if before[-1:].isdecimal():
        return written if typed in _ORDINAL_ENDINGS else f"^{typed}"
    is_of_the_word = _SYMBOL_ENDS.search(before) or (typed.isalpha() and after.isalpha())
    return written if is_of_the_word and typed[0].isalnum() else f"^{typed}"


def taken_apart(text: str) -> str:
    """The other way to read "salt-resistant" with a soft hyphen, or "EU¹". Most texts have none."""
    return text if text.isascii() else _SEAM.sub(" ", text)
