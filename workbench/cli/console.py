"""Consoles and locales that are not UTF-8."""

import codecs
import io
import os
import sys

_HANDLER = "workbench-plain"
_PLAIN = {"→": "->", "←": "<-", "×": "x", "…": "...", "±": "+/-", "≥": ">=", "≤": "<="}
_PLAIN |= dict.fromkeys("“”", '"') | dict.fromkeys("‘’", "'") | dict.fromkeys("–—−", "-")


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
