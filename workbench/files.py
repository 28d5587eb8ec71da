"""Writing a file whole, or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from workbench.errors import InvalidInputError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` if the block succeeds."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        yield draft
        draft.replace(path)
    except OSError as error:
        raise InvalidInputError(
            f"{path} cannot be written ({error.strerror or error}). Check that its folder exists."
        ) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")


def path_of(given: object, *suffixes: str) -> Path:
    """A path that ends in one of the suffixes."""
    path = Path(given).expanduser() if isinstance(given, str | os.PathLike) else None
    if path is None or path.suffix.lower() not in suffixes:
        raise InvalidInputError(f"Give a path that ends in {' or '.join(suffixes)}; got {given!r}.")
    return path
