"""The error for an optional package that is missing."""

from collections.abc import Iterator
from contextlib import contextmanager

from workbench.errors import MissingExtraError


@contextmanager
def needing(extra: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise MissingExtraError(
            f'This needs the extra {extra!r} ({error}). Run: pip install "sce-workbench[{extra}]"'
        ) from error
