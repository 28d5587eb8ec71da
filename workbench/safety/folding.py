"""Text with its disguises taken off, and the way back to the original's positions."""

import re
import unicodedata
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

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


def readings_of(text: str) -> list[Reading]:
    """Both are searched, since folding would hide real Greek or Russian from a rule for it."""
    written = Reading(text, folded=False)
    if text.isascii():
        return [written]
    folded = Reading(text, folded=True)
    return [written] if folded.data == written.data else [written, folded]
