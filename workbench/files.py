"""Paths, reading a file as text, and writing one whole or not at all."""

import errno
import io
import os
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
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
# Given the choice, chardet takes most lists of Western names, and "20°C", for one of these.
_LIKE_WESTERN = ("cp1250", "cp1257", "cp1258", "cp874", "tis-620", "big5hkscs")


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
    # Letters that both common Latin code pages spell alike, such as é and ü, leave little doubt.
    if not is_sure and any(text != data.decode(page, "replace") for page in ("cp1250", "cp1252")):
        warnings.warn(
            f"{path} is not in UTF-8, and was read as {encoding}, which is a guess. If its letters "
            "look wrong, save it as UTF-8.",
            WorkbenchWarning,
            stacklevel=2,
        )
    return text.replace("\r\n", "\n").replace("\r", "\n")


def encoding_of(data: bytes, *, is_markup: bool = False) -> tuple[str, bool]:
    """The codec's name, and whether chardet is sure of it. HTML and XML may declare their own."""
    import chardet

    era = chardet.EncodingEra.MODERN_WEB
    found = chardet.detect(
        data,
        encoding_era=era | chardet.EncodingEra.LEGACY_ISO if is_markup else era,
        exclude_encodings=None if is_markup else _LIKE_WESTERN,
        max_bytes=len(data) + 1,
        prefer_superset=True,
        compat_names=False,
        no_match_encoding="utf-8",
    )
    # It names none for ASCII with many control characters, such as a log in colour.
    return found["encoding"] or "utf-8", found["confidence"] > chardet.MINIMUM_THRESHOLD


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
