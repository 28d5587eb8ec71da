"""Files of arrays beside a store, such as a saved index. They are derived, and may be deleted."""

import json
import math
import mmap
import os
import re
import secrets
import stat
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_128

from workbench.store.sqlite.files import is_in_use

Arrays: TypeAlias = dict[str, NDArray[Any]]
Header: TypeAlias = dict[str, Any]

_MARK = b"SCE Workbench index\n"
_STORE_MARK = b"SQLite format 3\0"
_INDEX, _UNFINISHED = r"-index-\d+", r"-[0-9a-f]{8}\.part"
_LONGEST_HEADER = 1 << 20
_ALIGNMENT = 64
# Copying a file this large into RAM would take most of the time of opening its store. Windows
# cannot delete a file that is mapped, which erasure must.
MAPPED_FROM = 1 << 28 if os.name == "posix" else math.inf


def path_for(store: Path, workspace: int) -> Path:
    return Path(f"{store}-index-{workspace}")


def is_snapshot(path: Path) -> bool:
    return re.search(f"{_INDEX}({_UNFINISHED})?$", path.name) is not None and _opens(path, _MARK)


def write(
    path: Path, header: Header, arrays: Arrays, is_wanted: Callable[[], bool], like: Path | None
) -> None:
    """All or nothing, with the permissions of the file that it is `like`. Raises OSError.

    `is_wanted` is asked once the unfinished file exists. So an erasure either came early enough
    for it to say no, or will find that file and remove it.
    """
    if _is_the_users(path):
        return
    _remove(path, _UNFINISHED)
    unfinished = Path(f"{path}-{secrets.token_hex(4)}.part")
    mode = stat.S_IMODE(like.stat().st_mode) if like else 0o600
    listing = [(name, values.dtype.str, values.shape) for name, values in arrays.items()]
    opening = _MARK + json.dumps({**header, "arrays": listing}).encode() + b"\n"
    try:
        with open(unfinished, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            if not is_wanted():
                return
            checksum = xxh3_128()
            for data in (memoryview(opening), *map(_bytes_of, arrays.values())):
                for part in (data, memoryview(bytes(-len(data) % _ALIGNMENT))):
                    checksum.update(part)
                    file.write(part)
            file.write(checksum.digest())
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def read(path: Path, is_current: Callable[[Mapping[str, Any]], bool]) -> Arrays | None:
    """None if the file is missing, damaged, or not current by its header.

    The arrays may be changed, which leaves the file alone. Each keeps all of its bytes alive.
    """
    try:
        with path.open("rb") as file:
            return _read(file, is_current)
    except (
        OSError,
        ValueError,
        TypeError,
        LookupError,
        OverflowError,
        SyntaxError,
        RecursionError,
    ):
        return None


def remove(path: Path) -> None:
    """Raises OSError."""
    if not _is_the_users(path):
        path.unlink(missing_ok=True)


def remove_all(store: Path) -> bool:
    """Those of every workspace. False if one cannot be removed."""
    # Unfinished ones first, as each may take its final name at any moment.
    return _remove(store, _INDEX + _UNFINISHED) & _remove(store, _INDEX)


def _read(file: IO[bytes], is_current: Callable[[Mapping[str, Any]], bool]) -> Arrays | None:
    mark, line = file.read(len(_MARK)), file.readline(_LONGEST_HEADER)
    header = json.loads(line)
    if mark != _MARK or not is_current(header):
        return None
    data, checksum = _contents(file), xxh3_128()
    checksum.update(data[: -checksum.digest_size].data)
    if data[-checksum.digest_size :].tobytes() != checksum.digest():
        return None
    arrays, end = {}, len(mark + line)
    for name, written_type, shape in header["arrays"]:
        start = end + -end % _ALIGNMENT
        end = start + math.prod(shape) * np.dtype(written_type).itemsize
        arrays[name] = data[start:end].view(written_type).reshape(shape)
    return arrays


def _contents(file: IO[bytes]) -> NDArray[np.uint8]:
    if os.fstat(file.fileno()).st_size >= MAPPED_FROM:
        return np.frombuffer(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY), np.uint8)
    file.seek(0)
    return np.fromfile(file, np.uint8)


def _is_the_users(path: Path) -> bool:
    """A folder or a store that happens to have such a name, as "wiki-index-2026" beside "wiki"."""
    # Closing a file drops this process's locks on it, so a store in use is not even opened.
    return path.is_dir() or is_in_use(path) or _opens(path, _STORE_MARK)


def _opens(path: Path, mark: bytes) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return file.read(len(mark)) == mark
    return False


def _bytes_of(values: NDArray[Any]) -> memoryview:
    return np.ascontiguousarray(values).reshape(-1).view(np.uint8).data


def _remove(store: Path, ending: str) -> bool:
    at_end = re.compile(f"{ending}$")
    try:
        for path in store.parent.iterdir():
            # The file system says whether the rest is the store's name, as it may ignore case.
            if found := at_end.search(path.name):
                remove(Path(f"{store}{found[0]}"))
    except OSError:
        return False
    return True
