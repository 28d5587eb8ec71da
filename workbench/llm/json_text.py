"""Finding JSON in what a model wrote. Nothing is invented: no string or number is completed."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from workbench.llm.draft import END_THINK

_FENCE = re.compile(r"```[A-Za-z]*(.*?)(?:```|\Z)", re.DOTALL)
_START = re.compile(r"""\{\s*+(?:["'}]|\w++\s*+:|\Z)|\[\s*+(?:[\[\]{"'\d-]|true|false|null|\Z)""")
_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[\[\]{},]', re.DOTALL)
_TRAILING_COMMA = re.compile(r'("(?:[^"\\]++|\\.)*+"?)|,(?=\s*+[\]}])', re.DOTALL)
_CLOSERS = {"{": "}", "[": "]"}
_DEEPEST = 100


@dataclass(frozen=True)
class Found:
    """A value, and what had to be done to read it. `is_readable` is False if nothing helped."""

    value: Any
    repairs: tuple[str, ...]
    is_readable: bool = True


def values_in(text: str) -> Iterator[Found]:
    """The outermost values in the text, likeliest first."""
    whole = _read(text, ())
    if whole.is_readable:
        yield whole
        return
    repairs: tuple[str, ...] = ()
    if _starts_in_thought(text):
        text, repairs = text.partition(END_THINK)[2], ("think",)
        yield _read(text, repairs)
    for fence in _FENCE.finditer(text):
        fenced = _read(fence[1], (*repairs, "fence"))
        if fenced.is_readable:
            yield fenced
    for length, span, is_whole in sorted(_spans(text), key=lambda found: -found[0]):
        around = ("fence",) if "```" in text else ("prose",) if length < len(text.strip()) else ()
        yield _read(span, (*repairs, *around, *(() if is_whole else ("cut_off",))))


def _starts_in_thought(text: str) -> bool:
    """Some templates open the block themselves, so only its end shows; but JSON may quote that."""
    return END_THINK in text and not any(
        END_THINK in span and _read(span, ()).is_readable for _, span, _ in _spans(text)
    )


def _spans(text: str) -> Iterator[tuple[int, str, bool]]:
    position = 0
    while start := _START.search(text, position):
        position, span, is_whole = _span_from(text, start.start())
        yield len(text[start.start() : position].rstrip()), span, is_whole


def _span_from(text: str, start: int) -> tuple[int, str, bool]:
    """Where a value ends, and its text. If it never ends: its complete items, closed."""
    closers: list[str] = []
    list_depth = 0  # Of the outermost open list. Whatever lies deeper is half an item.
    kept = (start, "")
    for match in _TOKEN.finditer(text, start):
        token, end = match[0], match.end()
        if token in _CLOSERS:
            closers.append(_CLOSERS[token])
            list_depth = list_depth or (len(closers) if token == "[" else 0)
            continue
        if token in ("]", "}"):
            list_depth = 0 if len(closers) == list_depth else list_depth
            closers.pop()
            if not closers:
                return end, text[start:end], True
        elif token == ",":
            end -= 1
        else:
            continue
        if len(closers) == (list_depth or 1):
            kept = (end, "".join(reversed(closers[:_DEEPEST])))
    return len(text), text[start : kept[0]] + kept[1], False


def _read(text: str, repairs: tuple[str, ...]) -> Found:
    tidied = _TRAILING_COMMA.sub(lambda match: match[1] or "", text)
    try:
        value = json.loads(tidied, strict=False)
        # NaN and half a surrogate pair parse, but could not be stored.
        json.dumps(value, allow_nan=False, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        return Found(None, repairs, is_readable=False)
    return Found(value, repairs if tidied == text else (*repairs, "trailing_comma"))
