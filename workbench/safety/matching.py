"""Where patterns match a text, whatever its disguise. RE2 keeps the time linear."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.errors import InvalidInputError
from workbench.text.names import finder_for

# Each pair is a character that NFKC leaves alone, and the Latin one that it passes for.
_PAIRS = (
    "аa сc ԁd еe һh іi јj кk ӏl оo рp ԛq ѕs уy ԝw хx "
    "АA ВB СC ЕE НH ІI ЈJ КK МM ОO РP ЅS ТT УY ХX "
    "αa εe ιi κk νv οo ρp τt υu χx ΑA ΒB ΕE ΖZ ΗH ΙI ΚK ΜM ΝN ΟO ΡP ΤT ΥY ΧX "
    "օo սu ոn ɑa ɡg ıi ɩi łl øo đd ßss ẞSS "
    "ᴀa ʙb ᴄc ᴅd ᴇe ꜰf ɢg ʜh ɪi ᴊj ᴋk ʟl ᴍm ɴn ᴏo ᴘp ʀr ꜱs ᴛt ᴜu ᴠv ᴡw ʏy ᴢz "
    "‘' ’' ʼ' “\" ”\" „\" ‐- –- −-"
)
_LOOK_ALIKES = {pair[0]: pair[1:] for pair in _PAIRS.split()}
_UNSEEN = frozenset({"Cf", "Mn", "Me", "Cs"})
_HANGUL_FILLERS = "\u115f\u1160"

Span = tuple[int, int]

# A pattern such as `a(.*z)?` reads to the end for each match, so repeated searches see this far.
_REACH = 32_768
_GAP = r"(?:[\s\x{200b}-\x{200d}\x{2060}]+)"
_TOKEN = re.compile(
    r"\\Q.*?(?:\\E|$)|\\.|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*\]|(?P<literal>[ \x80-\U0010ffff])",
    re.DOTALL,
)


def fold(character: str) -> str:
    """Without accents, compatibility forms or look-alikes. An invisible character gives ""."""
    return "".join(
        _LOOK_ALIKES.get(part, part)
        for part in unicodedata.normalize("NFKD", character)
        if unicodedata.category(part) not in _UNSEEN and part not in _HANGUL_FILLERS
    )


class _Folds(dict[int, str]):
    def __missing__(self, code: int) -> str:
        self[code] = fold(chr(code))
        return self[code]


_FOLDS = _Folds()
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]+")


class Reading:
    """A text in UTF-8, which is what RE2 searches: as it was written, or folded."""

    def __init__(self, original: str, *, folded: bool) -> None:
        self._original = original
        self._folded = folded
        self.data = self._encode(original)

    def _encode(self, text: str) -> bytes:
        if self._folded:
            text = _BEYOND_ASCII.sub(lambda run: run[0].translate(_FOLDS), text)
        return text.encode(errors="replace")

    @cached_property
    def _ends(self) -> NDArray[np.int64]:
        """For each original character, the byte at which it ends."""
        codes = np.frombuffer(self._original.encode("utf-32-le", "surrogatepass"), np.uint32)
        sizes = np.zeros(int(codes.max()) + 1, np.uint8)
        for character in set(self._original):
            sizes[ord(character)] = len(self._encode(character))
        return np.cumsum(sizes[codes], dtype=np.int64)

    def in_original(self, start: int, end: int) -> tuple[int, int]:
        if self._original.isascii():
            return start, end
        first, last = self._ends.searchsorted([start, end - 1], side="right").tolist()
        last += 1
        while last < len(self._original) and unicodedata.combining(self._original[last]):
            last += 1
        return first, last

    def is_inside_a_word(self, position: int) -> bool:
        before = self.data[max(0, position - 4) : position].decode(errors="ignore")[-1:]
        after = self.data[position : position + 4].decode(errors="ignore")[:1]
        return _joins(before) and _joins(after)


def _joins(character: str) -> bool:
    """Thai, Chinese and other scripts from these blocks put no spaces between words."""
    return character.isalnum() and not ("\u0e00" <= character <= "\u109f" or character >= "\u2e80")


def _readings_of(text: str) -> list[Reading]:
    """Both are searched, since folding would hide real Greek or Russian from a rule for it."""
    written = Reading(text, folded=False)
    if text.isascii():
        return [written]
    folded = Reading(text, folded=True)
    return [written] if folded.data == written.data else [written, folded]


class Pattern(NamedTuple):
    source: str
    whole_words: bool = True


def check_pattern(source: str) -> None:
    import re2

    finder_for(source)
    try:
        matches_nothing = _compiled(source).search(b"")
        _compiled(_to_a_word_end(source))
    except re2.error:
        raise InvalidInputError(
            f"The pattern {source!r} is too large, or leaves a \\Q open. Split it or close it."
        ) from None
    if matches_nothing:
        raise InvalidInputError(
            f"The pattern {source!r} matches the empty text. Make it need at least one character."
        )


def matches(patterns: tuple[Pattern, ...], text: str) -> dict[Pattern, list[Span]]:
    """The patterns that match, each with its spans in `text`."""
    found: dict[Pattern, list[Span]] = {}
    for reading in _readings_of(text):
        for pattern in _candidates(patterns, reading.data):
            if spans := [reading.in_original(*span) for span in _spans(pattern, reading)]:
                found[pattern] = _united([*found.get(pattern, []), *spans])
    return found


def masked(text: str, labelled: Iterable[tuple[Span, str]]) -> str:
    """Spans that overlap become one mask, which has the label of the first."""
    pieces: list[str] = []
    done = 0
    for (start, end), label in sorted(labelled, key=lambda item: (item[0][0], -item[0][1])):
        if start >= done:
            pieces += [text[done:start], f"[redacted {label}]"]
        done = max(done, end)
    return "".join([*pieces, text[done:]])


def _united(spans: list[Span]) -> list[Span]:
    united: list[Span] = []
    for start, end in sorted(spans):
        if united and start < united[-1][1]:
            united[-1] = (united[-1][0], max(end, united[-1][1]))
        else:
            united.append((start, end))
    return united


def _candidates(patterns: tuple[Pattern, ...], data: bytes) -> Iterable[Pattern]:
    """One pass for all patterns. Most texts match none, and need no other."""
    together = _together(patterns)
    return [patterns[hit] for hit in together.Match(data) or ()] if together else patterns


def _spans(pattern: Pattern, reading: Reading) -> Iterator[Span]:
    compiled, data = _compiled(pattern.source), reading.data
    match = compiled.search(data)
    while match:
        start, end = match.span()
        if pattern.whole_words and reading.is_inside_a_word(start):
            match = None
        elif pattern.whole_words and reading.is_inside_a_word(end):
            match = _compiled(_to_a_word_end(pattern.source)).match(data, start, start + _REACH)
            end = match.end(1) if match else end
        if match and end > start:
            yield from _reported(match, (start, end))
        else:
            end = _after(reading, start, whole_word=pattern.whole_words)
        match = _next_match(compiled, data, end)


def _reported(match: Any, whole: Span) -> Iterator[Span]:
    """Groups named `unless…` cancel a match, and groups named `found…` narrow it."""
    groups = [(name, match.span(number)) for name, number in _named_groups(match.re)]
    taken = [(name, span) for name, span in groups if span[1] > span[0]]
    if not any(name.startswith("unless") for name, _ in taken):
        yield from [span for name, span in taken if name.startswith("found")] or [whole]


def _after(reading: Reading, position: int, *, whole_word: bool) -> int:
    """Where the next character starts, or the next word."""
    position += 1
    while position < len(reading.data) and (
        reading.data[position] & 0xC0 == 0x80 or (whole_word and reading.is_inside_a_word(position))
    ):
        position += 1
    return position


def _next_match(compiled: Any, data: bytes, position: int) -> Any:
    while position < len(data):
        match = compiled.search(data, position, position + _REACH)
        position += _REACH // 2
        if match and match.start() < position:
            return match
    return None


def _to_a_word_end(source: str) -> str:
    """For `cat|catalogue`, whose first choice ends inside the word that its second matches."""
    return rf"({source})(?:$|[^\pL\pN])"


def _widened(source: str) -> bytes:
    """A space stands for any gap, and a letter such as é also for its folded form."""
    return _TOKEN.sub(_widened_token, source).encode()


def _widened_token(token: re.Match[str]) -> str:
    literal = token["literal"]
    if literal is None:
        return token[0]
    if literal == " ":
        return _GAP
    folded = "".join(rf"\x{{{ord(part):x}}}" for part in fold(literal))
    return f"(?:{literal}|{folded})" if folded or literal.isprintable() else literal


def _options() -> Any:
    import re2

    options = re2.Options()
    options.log_errors = False
    options.case_sensitive = False
    return options


@lru_cache(maxsize=1024)
def _compiled(source: str) -> Any:
    import re2

    return re2.compile(_widened(source), _options())


@lru_cache(maxsize=1024)
def _named_groups(compiled: Any) -> list[tuple[str, int]]:
    return [(name.decode(), number) for name, number in compiled.groupindex.items()]


@lru_cache(maxsize=16)
def _together(patterns: tuple[Pattern, ...]) -> Any:
    """It looks first for the words that each pattern needs.

    A `re2.Set` would build one vast automaton as it reads, at ten times the cost for a new text.
    """
    import re2

    if not patterns:
        return None
    together = re2.Filter()
    try:
        for pattern in patterns:
            together.Add(_widened(pattern.source), _options())
        together.Compile()
    except re2.error:
        return None
    return together
