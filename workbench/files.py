"""Paths, reading a file as text, and writing one whole or not at all."""

import errno
import io
import os
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path, PurePath
from typing import BinaryIO
from urllib.parse import quote_from_bytes

from workbench.errors import InvalidInputError, WorkbenchWarning

NOT_UTF8 = "Its name does not fit this locale. Rename it, or set PYTHONUTF8=1."

_ADVICE: dict[int | None, str] = {
    errno.EEXIST: "Give another path.",
    # Windows also answers so for a file that is open in another program.
    errno.EACCES: "Choose a folder that you may write to, and close any program that has it open.",
    errno.EROFS: "Choose a folder that you may write to.",
    **dict.fromkeys(
        (errno.ENOSPC, errno.EDQUOT, errno.EFBIG), "Free some disk space and try again."
    ),
}


# Reading a user's bytes as text.

# Each rarer one that chardet may choose from costs some short Western texts.
_ENCODINGS = """
    ascii utf-8 utf-8-sig utf-16 utf-16-be utf-16-le utf-32 utf-32-be utf-32-le
    cp874 cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 cp1257 cp1258
    cp850 cp852 cp857 mac-roman iso8859-2 iso8859-13 koi8-r koi8-u cp932 cp949 gb18030 big5hkscs
    euc_jis_2004 euc_kr shift_jis_2004 iso2022_jp_2 iso2022_jp_2004 iso2022_jp_ext
""".split()
# Where there is little to go by, as in a list of names, the commonest code page wins.
# And "20°C" is no Chinese.
_HEAD_START = {"cp1252": 0.01, "cp852": -0.01, "big5hkscs": -0.1}
# What chardet takes a text for, what it is, and the bytes that show it: controls, or an š
# among Polish letters. In a short one, ¹ or ¿ within a word, or ð, ý, þ and no Icelandic vowel.
_MISTAKEN = (
    ("iso8859-2", "cp1250", rb"(?s).*[\x80-\x9f]|(?=.*[\xa5\xb9]).*[\xa3\xb3\xbf\xea\xf1]"),
    ("cp1252", "cp1250", rb"(?s)(?!.{999}).*[A-Za-z][\xb9\xbf][a-z]"),
    ("cp1252", "cp1254", rb"(?s)(?!.{999}|.*[\xe1\xe6\xe9\xed\xf3\xfa]).*[\xdd\xde\xf0\xfd\xfe]"),
)
# The confidence that chardet gives to a charset that the file declares.
_SURE = 0.95

_guesses: ContextVar[list[str] | None] = ContextVar("guesses", default=None)


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InvalidInputError(
            f"{path} cannot be read ({error.strerror}). Check the path and its permissions."
        ) from None


def read_text(path: Path, *, is_markup: bool = False, keeps_nul: bool = False) -> str:
    """The text, with every line end as a line feed.

    A NUL is a sign of binary data. With `keeps_nul`, it is text in a file that is marked as UTF-8.
    """
    data = read_bytes(path)
    encoding, is_sure = encoding_of(data, is_markup=is_markup)
    try:
        text = data.decode(encoding)
    except UnicodeError:
        text = None
    if text is None or ("\0" in text and not (keeps_nul and encoding == "utf-8-sig")):
        raise InvalidInputError(
            f"{path} holds NUL bytes, is damaged, or is not text. Save it as UTF-8 text."
        )
    # Letters that the Latin code pages spell alike, such as é and ü, leave little doubt.
    pages = ("cp1250", "cp1252", "cp1254")
    if not is_sure and any(text != data.decode(page, "replace") for page in pages):
        doubt = (
            f"not in UTF-8, and was read as {encoding}, which is a guess. If its letters look "
            "wrong, save it as UTF-8."
        )
        if (notes := _guesses.get()) is None:
            warnings.warn(f"{path} is {doubt}", WorkbenchWarning, stacklevel=2)
        else:
            notes.append(f"It is {doubt}")
    return text.replace("\r\n", "\n").replace("\r", "\n")


@contextmanager
def noting_guesses() -> Iterator[list[str]]:
    """For a caller with a report: takes as notes what `read_text` would else warn of."""
    notes: list[str] = []
    token = _guesses.set(notes)
    try:
        yield notes
    finally:
        _guesses.reset(token)


def encoding_of(data: bytes, *, is_markup: bool = False) -> tuple[str, bool]:
    """The codec's name, and whether it is more than a guess. HTML and XML may declare their own."""
    import chardet

    era = chardet.EncodingEra
    candidates = chardet.detect_all(
        data,
        ignore_threshold=True,
        encoding_era=era.MODERN_WEB | era.LEGACY_ISO if is_markup else era.ALL,
        include_encodings=None if is_markup else _ENCODINGS,
        max_bytes=len(data) + 1,
        prefer_superset=True,
        compat_names=False,
        no_match_encoding="utf-8",
    )
    best = max(candidates, key=lambda c: c["confidence"] + _HEAD_START.get(c["encoding"] or "", 0))
    # It names none for ASCII with many control characters, such as a log in colour.
    encoding = best["encoding"] or "utf-8"
    for taken, likelier, sign in _MISTAKEN:
        if encoding == taken and best["confidence"] < _SURE and re.match(sign, data):
            encoding = likelier
    return encoding, encoding.startswith("utf") or best["confidence"] >= _SURE


# Writing a file whole, or not at all.


@contextmanager
def replacing(path: Path, *, overwrite: bool = True) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` if the block succeeds."""
    draft = path.with_name(f".{path.name[:40]}.{os.urandom(6).hex()}.part")
    try:
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        if overwrite:
            draft.replace(path)
        else:
            _name_anew(draft, path)
        _sync_folder(path.parent)
    except OSError as error:
        advice = _ADVICE.get(error.errno, "Check that its folder exists.")
        raise InvalidInputError(
            f"{path} cannot be written ({error.strerror or error}). {advice}"
        ) from None
    except UnicodeEncodeError:
        if not is_nameable(path):
            raise InvalidInputError(f"{path} cannot be written. {NOT_UTF8}") from None
        raise
    finally:
        with suppress(OSError, UnicodeEncodeError):
            draft.unlink()


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")


def bytes_from(write: Callable[[BinaryIO], object]) -> memoryview:
    """For polars, which turns a full disk into errors of its own if it is given the file."""
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getbuffer()


def path_of(given: object, *suffixes: str) -> Path:
    """A path that ends in one of the suffixes."""
    path = Path(given).expanduser() if isinstance(given, str | os.PathLike) else None
    if path is None or path.suffix.lower() not in suffixes:
        raise InvalidInputError(f"Give a path that ends in {' or '.join(suffixes)}; got {given!r}.")
    return path


def real_path(path: str | os.PathLike[str]) -> Path:
    """With links followed, even if this locale cannot spell the name, so that no file has it."""
    try:
        return Path(os.path.realpath(path))
    except UnicodeEncodeError:
        return Path(os.path.abspath(path))  # noqa: PTH100 - resolve would raise as well


def is_nameable(path: Path) -> bool:
    """Whether this locale can spell the path."""
    try:
        return bool(os.fsencode(path))
    except UnicodeEncodeError:
        return False


def _name_anew(draft: Path, path: Path) -> None:
    """A link, unlike a rename, fails if another program took the name meanwhile."""
    try:
        path.hardlink_to(draft)
    except OSError:  # Some file systems have no links.
        if path.exists():
            raise FileExistsError(errno.EEXIST, "it exists already") from None
        draft.replace(path)


def _sync_folder(folder: Path) -> None:
    """Makes the new name outlast a power cut, on systems that let a folder be opened."""
    with suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


# Folders that ship beside the code.


def shipped(name: str) -> Path:
    """Inside the package when installed from a wheel; beside it in a checkout."""
    package = Path(__file__).parent
    return package / name if (package / name).is_dir() else package.parent / name


def uri_of(file: PurePath) -> str:
    """Of an absolute path. `as_uri` gives a Windows share a host, which SQLite refuses."""
    path = file.as_posix()
    return (
        f"file://{'' if path.startswith('/') else '/'}{quote_from_bytes(os.fsencode(path), '/:')}"
    )
