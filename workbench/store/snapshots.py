"""The files beside a store that hold an index as arrays. They are derived, and may be deleted."""

import json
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

Arrays: TypeAlias = dict[str, NDArray[Any]]
Header: TypeAlias = dict[str, Any]

_MARK = b"SCE Workbench index\n"
_INDEX, _UNFINISHED = r"-index-\d+", r"-[0-9a-f]{8}\.part"
_LONGEST_HEADER = 1 << 20
# Small enough to be hashed while it is still in the processor's cache.
_CHUNK = 1 << 19


def path_for(store: Path, workspace: int) -> Path:
    return Path(f"{store}-index-{workspace}")


def is_snapshot(path: Path) -> bool:
    return re.search(f"{_INDEX}({_UNFINISHED})?$", path.name) is not None and _has_mark(path)


def write(
    store: Path, path: Path, header: Header, arrays: Arrays, is_wanted: Callable[[], bool]
) -> None:
    """All or nothing. Raises OSError.

    `is_wanted` is asked once the unfinished file exists. So an erasure either came early enough
    for it to say no, or will find that file and remove it.
    """
    _remove(path, _UNFINISHED)
    unfinished = Path(f"{path}-{secrets.token_hex(4)}.part")
    mode = stat.S_IMODE(store.stat().st_mode)
    listing = [(name, values.dtype.str, values.shape) for name, values in arrays.items()]
    opening = _MARK + json.dumps({**header, "arrays": listing}).encode() + b"\n"
    try:
        with open(unfinished, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            if not is_wanted():
                return
            checksum = xxh3_128()
            for data in (memoryview(opening), *map(_bytes_of, arrays.values())):
                checksum.update(data)
                file.write(data)
            file.write(checksum.digest())
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def read(path: Path, is_current: Callable[[Mapping[str, Any]], bool]) -> Arrays | None:
    """None if the file is missing, damaged, or not current by its header."""
    try:
        with path.open("rb") as file:
            return _read(file, path.stat().st_size, is_current)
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


def remove_all(store: Path) -> bool:
    """Those of every workspace. False if one cannot be removed."""
    # Unfinished ones first, as each may take its final name at any moment.
    return _remove(store, _INDEX + _UNFINISHED) & _remove(store, _INDEX)


def _read(
    file: IO[bytes], size: int, is_current: Callable[[Mapping[str, Any]], bool]
) -> Arrays | None:
    mark, line = file.read(len(_MARK)), file.readline(_LONGEST_HEADER)
    header = json.loads(line)
    if mark != _MARK or not is_current(header):
        return None
    checksum, arrays = xxh3_128(mark + line), {}
    for name, written_type, shape in header["arrays"]:
        dtype = np.dtype(written_type)
        if dtype.hasobject or np.prod(shape, dtype=float) * dtype.itemsize > size - file.tell():
            return None
        arrays[name] = np.empty(shape, dtype)
        data = _bytes_of(arrays[name])
        for start in range(0, len(data), _CHUNK):
            file.readinto(data[start : start + _CHUNK])  # type: ignore[attr-defined]
            checksum.update(data[start : start + _CHUNK])
    return arrays if file.read(checksum.digest_size + 1) == checksum.digest() else None


def _has_mark(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return file.read(len(_MARK)) == _MARK
    return False


def _bytes_of(values: NDArray[Any]) -> memoryview:
    return np.ascontiguousarray(values).reshape(-1).view(np.uint8).data


def _remove(store: Path, ending: str) -> bool:
    name = re.compile(re.escape(store.name) + ending)
    try:
        for path in store.parent.iterdir():
            if name.fullmatch(path.name):
                path.unlink(missing_ok=True)
    except OSError:
        return False
    return True
