"""Passing on a model's text while it is written, but only what the firewall has cleared."""

from collections.abc import Callable

from workbench.llm.templates import NO_ANSWER
from workbench.safety.firewall import Firewall

# A rule may match once more has been written, so this many characters wait.
HELD_BACK = 100
# The text is inspected again when it has grown by this share, which keeps the total linear.
_GROWTH = 0.02


class GuardedStream:
    """The pieces that `on_text` gets add up to the final text, unless that is blocked."""

    def __init__(self, on_text: Callable[[str], object], firewall: Firewall | None) -> None:
        self._on_text, self._firewall = on_text, firewall
        self._pieces: list[str] = []
        self._length = self._due = 0
        self._shown = ""

    def add(self, piece: str) -> None:
        self._pieces.append(piece)
        self._length += len(piece)
        if self._length < self._due:
            return
        self._due = int(self._length * (1 + _GROWTH))
        text = "".join(self._pieces).strip()
        if self._firewall is None:
            # The model's sign for "no answer" is not for reading.
            self._show(text if len(text) > 2 * len(NO_ANSWER) else "")
        elif len(text) > HELD_BACK:
            verdict = self._firewall.inspect(text, "answer")
            if verdict.action != "block":
                self._show(_whole_words(verdict.text[:-HELD_BACK]))

    def finish(self, text: str) -> None:
        """Send what is left of the final text. One that replaces the stream follows it whole."""
        if text.startswith(self._shown):
            self._show(text)
        else:
            self._on_text(f"\n\n{text}")

    def _show(self, text: str) -> None:
        if len(text) > len(self._shown) and text.startswith(self._shown):
            piece, self._shown = text[len(self._shown) :], text
            self._on_text(piece)


def _whole_words(text: str) -> str:
    """A key is one long word, and may be known for one only at its end."""
    return text[: max(0, *map(text.rfind, " \n。"))].rstrip()
