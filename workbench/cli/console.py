"""Printing any text as text, on any console and in any locale."""

import codecs
import io
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO

_HANDLER = "workbench-plain"
_PLAIN = {"→": "->", "←": "<-", "×": "x", "…": "...", "±": "+/-", "≥": ">=", "≤": "<="}
_PLAIN |= dict.fromkeys("“”", '"') | dict.fromkeys("‘’", "'") | dict.fromkeys("–—−", "-")
# All control characters but the tab and the end of a line.
_CONTROL = re.compile(r"(?!\r\n)[\x00-\x08\x0b-\x1f\x7f-\x9f]")
# How a progress bar begins a write, to draw over itself.
_REDRAW = re.compile(r"\r|(?:\x1b\[A)+\Z")


class _Escaping:
    """A stream that spells out control characters, since a terminal would obey them."""

    def __init__(self, stream: TextIO, *, has_bars: bool = False) -> None:
        self._stream, self._has_bars = stream, has_bars

    def write(self, text: str) -> int:
        redraw = _REDRAW.match(text) if self._has_bars else None
        start = redraw.end() if redraw else 0
        self._stream.write(text[:start] + escaped(text[start:]))
        return len(text)

    def writelines(self, lines: Iterable[str]) -> None:
        self.write("".join(lines))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def escaped(text: str) -> str:
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


@contextmanager
def escaping_controls() -> Iterator[None]:
    """In all that is printed, so also in warnings and in what libraries log."""
    out: Any = _Escaping(sys.stdout)
    errors: Any = _Escaping(sys.stderr, has_bars=True)
    with redirect_stdout(out), redirect_stderr(errors):
        yield


def print_any_text() -> None:
    """What a stream cannot encode is written in a plain form, or else as an escape."""
    codecs.register_error(_HANDLER, _plain)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=_HANDLER)


def leave_ascii_locale() -> None:
    """Start again in UTF-8 mode, since under ASCII a question or a file's name has no accents."""
    if sys.getfilesystemencoding() == "ascii" and os.environ.get("PYTHONUTF8") != "1":
        environment = {"PYTHONIOENCODING": "ascii", **os.environ, "PYTHONUTF8": "1"}
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], environment)


def _plain(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    lacking = error.object[error.start : error.end]
    return "".join(_PLAIN.get(c) or ascii(c)[1:-1] for c in lacking), error.end
