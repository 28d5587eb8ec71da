"""Bounds on what a file may hold, checked before the work that they guard."""

import zipfile
from pathlib import Path

from workbench.errors import InvalidInputError

MEGABYTE = 1_000_000
MAX_FILE_BYTES = 1_000 * MEGABYTE
MAX_UNPACKED_BYTES = 2_000 * MEGABYTE
MAX_NESTING = 200


def check_size(path: Path) -> None:
    if (size := path.stat().st_size) > MAX_FILE_BYTES:
        raise InvalidInputError(
            f"{path} holds {size // MEGABYTE:,} MB, over the limit of "
            f"{MAX_FILE_BYTES // MEGABYTE:,} MB. Split it into smaller files."
        )


def check_unpacked(path: Path, size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InvalidInputError(
            f"{path} unpacks to {size // MEGABYTE:,} MB, over the limit of "
            f"{MAX_UNPACKED_BYTES // MEGABYTE:,} MB. Split it into smaller files."
        )


def check_office_file(path: Path) -> None:
    """Office files are zip archives, unless they are encrypted or of the format before 2007."""
    with path.open("rb") as stream:
        if stream.read(4) == b"\xd0\xcf\x11\xe0":
            raise InvalidInputError(
                f"{path} is encrypted, or in an old Office format. Save a copy as "
                f"{path.suffix}, without a password."
            )
    with zipfile.ZipFile(path) as archive:
        check_unpacked(path, sum(entry.file_size for entry in archive.infolist()))


def too_deep(place: object) -> InvalidInputError:
    return InvalidInputError(
        f"{place} is nested more than {MAX_NESTING} levels deep, which is the limit. Flatten it."
    )


def is_too_deep(value: object) -> bool:
    """Whether lists and dicts are nested past the limit."""
    level = [value]
    for _ in range(MAX_NESTING + 1):
        holders = [
            v.values() if isinstance(v, dict) else v for v in level if isinstance(v, dict | list)
        ]
        if not holders:
            return False
        level = [item for holder in holders for item in holder]
    return True
