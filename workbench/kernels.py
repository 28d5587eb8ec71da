"""Loops that numba compiles, and that run as plain Python until it has.

Compiling takes seconds, and loading what was compiled half a second. So a process's first recall
waits for neither, another process compiles, and a small memory does without.
"""

import importlib
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, get_args, get_origin, get_type_hints

import numpy as np

P = ParamSpec("P")
T = TypeVar("T")

# A recall that spends this many seconds in plain kernels is worth compiled ones.
_SLOW = 0.003

_plain: list[Callable[..., Any]] = []
_parts: list[Callable[..., Any]] = []
_compiled: dict[Callable[..., Any], Callable[..., Any]] = {}
_seconds = 0.0
_was_slow = _is_wanted = False
_compiler: "subprocess.Popen[bytes] | None" = None
_lock = threading.Lock()


def kernel(function: Callable[P, T]) -> Callable[P, T]:
    """For a function of numbers and flat arrays, which changes none of them.

    Its annotations are its signature. Compiled, it does not check the bounds of an array.
    """
    _plain.append(function)

    @wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> T:
        global _seconds
        if compiled := _compiled.get(function):
            result: T = compiled(*args, **kwargs)
            return result
        started = time.perf_counter()
        result = function(*args, **kwargs)
        _seconds += time.perf_counter() - started
        return result

    return call


def in_kernels(function: Callable[P, T]) -> Callable[P, T]:
    """For a function that kernels of the same file call."""
    _parts.append(function)
    return function


@contextmanager
def compiled_if_slow() -> Iterator[None]:
    """Around a recall. After a slow one, the kernels are compiled and a later one loads them."""
    global _is_wanted, _was_slow, _compiler
    if _is_wanted and (_compiler is None or _compiler.poll() == 0):
        _is_wanted = False
        # Whatever stops numba, such as a NumPy that is newer than it, costs only time.
        with suppress(Exception):
            load()
    before = _seconds
    yield
    if _seconds - before > _SLOW and not _was_slow:
        _was_slow = True
        with suppress(OSError):
            _compiler = None if _is_cached() else _start_compiler()
            _is_wanted = True


def load(*modules: str) -> None:
    """Use the compiled kernels from now on. Compiles them first, unless they are on disk."""
    import numba

    for module in modules:
        importlib.import_module(module)
    with _lock:
        while _parts:
            numba.extending.register_jitable(_parts.pop())
        for function in _plain:
            if function not in _compiled:
                hints = get_type_hints(function)
                signature = tuple(_type(hint) for name, hint in hints.items() if name != "return")
                _compiled[function] = numba.njit(signature, cache=True)(function)


def _type(hint: Any) -> Any:
    import numba

    if not (parts := get_args(hint)):
        return numba.typeof(hint())
    if get_origin(hint) is tuple:
        return numba.types.Tuple([_type(part) for part in parts])
    # Read-only, so that one compiled version also serves the arrays of a mapped file.
    dtype = np.dtype(get_args(parts[-1])[0] if get_args(parts[-1]) else parts[-1])
    return numba.types.Array(numba.from_dtype(dtype), 1, "C", readonly=True)


def _is_cached() -> bool:
    """Whether numba's files lie beside the source. Asking numba would mean importing it."""
    python = f"py{sys.version_info.major}{sys.version_info.minor}"
    for function in _plain:
        source = Path(function.__code__.co_filename)
        name = f"{source.stem}.{function.__name__}-*.{python}*.nbi"
        found = (source.parent / "__pycache__").glob(name)
        if not any(index.stat().st_mtime >= source.stat().st_mtime for index in found):
            return False
    return True


def _start_compiler() -> "subprocess.Popen[bytes]":
    """A thread would hold the interpreter's lock. If the process fails, the kernels stay plain."""
    modules = sorted({function.__module__ for function in _plain})
    return subprocess.Popen(
        [sys.executable, "-P", "-c", f"from {__name__} import load; load(*{modules!r})"],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
