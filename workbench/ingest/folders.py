"""Finding the files that a path stands for."""

import os
from collections.abc import Iterator
from pathlib import Path

from workbench.errors import InvalidInputError
from workbench.files import NOT_UTF8, is_nameable
from workbench.store import is_store
from workbench.store.index_file import is_snapshot

# What editors, Python and operating systems leave beside a user's files.
_CLUTTER_PREFIXES = (".", "~$")
_CLUTTER_SUFFIXES = ("-wal", "-shm", "-journal", "-checkpoint.ipynb", "~")
_CLUTTER = frozenset({"__pycache__", "__MACOSX", "Thumbs.db", "desktop.ini"})
_DATABASES = (".db", ".sqlite", ".sqlite3")


def existing_path(given: str | os.PathLike[str]) -> Path:
    path = Path(os.path.expanduser(given))  # noqa: PTH111 - Path's raises for an unknown user
    if not is_nameable(path):
        raise InvalidInputError(f"{os.fspath(given)[:200]!r} cannot be read. {NOT_UTF8}")
    if not os.fspath(given) or not os.path.exists(path):  # noqa: PTH110 - nor for a long name
        raise InvalidInputError(
            f"There is no file or folder {os.fspath(given)[:200]!r}. Check the path; "
            "to store a piece of text, use add(text)."
        )
    return path


def files_under(folder: Path, store: Path | None, skipped: dict[str, str]) -> Iterator[Path]:
    """Every file but clutter and stores, in a fixed order."""
    # Before Python 3.12, os.walk calls itself once for each level.
    unvisited = [folder]
    while unvisited:
        parent, folders = unvisited.pop(), []
        try:
            paths = sorted(parent.iterdir(), key=lambda path: path.name)
        except OSError as error:
            skipped[parent.as_posix()] = f"cannot be read ({error.strerror})."
            continue
        for path in (path for path in paths if not _is_clutter(path.name)):
            try:
                is_folder, is_link = path.is_dir(), path.is_symlink()
            except OSError as error:
                skipped[path.as_posix()] = f"cannot be read ({error.strerror})."
                continue
            if is_folder and is_link:
                skipped[path.as_posix()] = "is a link to a folder. Ingest it by its own path."
            elif is_folder:
                folders.append(path)
            elif not is_a_store(path, store):
                yield path
        unvisited += reversed(folders)


def is_a_store(path: Path, own: Path | None) -> bool:
    """Closing a file drops this process's locks on it, so a reader must never open a store."""
    if not path.is_file():
        return False
    if is_snapshot(path) or (own and own.exists() and path.samefile(own)):
        return True
    return path.suffix.lower() in _DATABASES and is_store(path)


def _is_clutter(name: str) -> bool:
    return (
        name in _CLUTTER or name.startswith(_CLUTTER_PREFIXES) or name.endswith(_CLUTTER_SUFFIXES)
    )
