"""Paths, and writing a file whole or not at all."""

import errno
import io
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePath
from typing import BinaryIO
from urllib.parse import quote_from_bytes

from workbench.errors import InvalidInputError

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
