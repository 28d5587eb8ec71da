"""Masking credentials and contact details in text that is about to leave the machine."""

import re
import unicodedata

from workbench.errors import InvalidInputError
from workbench.safety.default_rules import MASKS
from workbench.safety.matching import Pattern, Span, masked, matches

_LETTER = r"a-z0-9\x{c0}-\x{24f}\x{370}-\x{52f}"
_EMAIL = Pattern(
    rf"[{_LETTER}_](?:[{_LETTER}._%+-]|'[a-z])*(?:@|%40)(?:[{_LETTER}-]+\.)+"
    r"(?:(?P<unless>(?:png|jpe?g|gif|svg|webp)\b(?:$|[^.]|\.(?:\s|$)))|[a-z\x{430}-\x{44f}]{2,})",
    whole_words=False,
)
_PHONES = tuple(
    Pattern(source)
    for source in (
        r"(?:\(\+\d{1,3}\)|\+\d|00[1-9]\d{0,2}[ -])(?:(?:[ ./-]|[ ][/-][ ])?(?:\d|\(\d{1,4}\)))+",
        r"(?:1[ .-])?(?:\(\d{3}\)[ -]?|[2-9]\d\d[ .-])\d{3}[ .-]\d{4}",
        r"(?:\(0\d{1,4}\)[ ]?|0[1-9]\d{0,3}(?:[ /-]|[ ]/[ ]))\d{2,8}(?:[ -]\d{2,8}){0,3}",
        r"0[1-9](?:\.\d\d){4}",
        r"(?:(?:tele)?phone|tel|telefon(?:nummer)?|mobile?|cell|handy|fax|whatsapp|call|ring|text)"
        r"(?: (?:me|us|him|her|them|number|no|is|at|on))*[.:\"]* ?\"?"
        r"(?P<found>\(?\d(?:[ ()/-]{0,2}\d){6,})",
    )
)
_LABELS = {
    **{Pattern(rule.pattern, rule.whole_words): rule.name for rule in MASKS},
    _EMAIL: "email",
    **dict.fromkeys(_PHONES, "phone"),
}
_PATTERNS = tuple(_LABELS)
_OTHER_NUMBER = re.compile(
    r"\+\d+\.\d+(?:[ /]\d+\.\d+)?$"  # A coordinate.
    r"|\+\d{1,3}(?:[ .]000)+$|\+\d{1,3}(?:\.\d{3}){2}$"  # An amount.
    r"|(?:\d\d?[/-]\d\d?[/-](?:19|20)\d\d|(?:19|20)\d\d[/-]\d\d?[/-]\d\d?)\b"  # A date.
    r"|(?:\d\d[/-])?(?:19|20)\d\d(?:[ /-]+(?:\d\d[/-])?(?:19|20)\d\d)+$"  # Years.
)
_LEADS_A_CODE = re.compile(r"(?:\d[.:/-]|\b[A-Z]{2}\d\d(?: \d{4})* |(?i:isbn)[\d-]{0,3}:? ?)$")


def redact(text: str) -> str:
    """The text with keys, tokens, passwords, e-mail addresses and phone numbers masked.

    >>> redact("Since 2019, Mara is at mara@example.org or +44 20 7946 0958.")
    'Since 2019, Mara is at [redacted email] or [redacted phone].'
    """
    if not isinstance(text, str):
        raise InvalidInputError(f"text must be a string; got {type(text).__name__}.")
    found = matches(_PATTERNS, text)
    masks = [
        (span, label)
        for pattern, label in _LABELS.items()
        for span in found.get(pattern, ())
        if label != "phone" or _is_a_phone_number(text, span, is_named=pattern == _PHONES[-1])
    ]
    return masked(text, masks)


def _is_a_phone_number(text: str, span: Span, *, is_named: bool) -> bool:
    start, end = span
    number = unicodedata.normalize("NFKC", text[start:end])
    before = text[max(0, start - 40) : start]
    is_international = number.startswith("+")
    if is_international and before[-1:].isdigit():
        return False  # A sum, or the build of a version.
    if _OTHER_NUMBER.match(number) or (not is_international and _LEADS_A_CODE.search(before)):
        return False
    return sum(map(str.isdigit, number)) >= (7 if is_named else 9)
