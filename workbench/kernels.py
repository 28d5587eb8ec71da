"""Loops that numba compiles, and that run as plain Python until it has.

Compiling takes seconds, and loading what was compiled most of one. So a process's first recall
waits for neither, another process compiles, and a small memory seldom needs them.
"""

import importlib
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, get_args, get_origin, get_type_hints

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
    global _is_wanted, _was_slow
    if _is_wanted and (_compiler is None or _compiler.poll() is not None):
        _is_wanted = False
        try:
            load(may_compile=False)
        # Whatever stops numba, from a stale cache to a NumPy that is too new, costs only time.
        except Exception:
            _start_compiler()
    before = _seconds
    yield
    if _seconds - before > _SLOW and not _was_slow:
        _was_slow = _is_wanted = True
        if not _seems_cached():
            _start_compiler()


def load(*, may_compile: bool = True) -> None:
    """Use the compiled kernels from now on. They come from numba's cache, if they are in it."""
    import numba
    from numba.core import event

    class Refusal(event.Listener):  # type: ignore[misc]
        def on_start(self, started: Any) -> None:
            if not may_compile and started.data["dispatcher"].py_func in _plain:
                raise LookupError("The kernel is not in the cache.")

        def on_end(self, ended: Any) -> None: ...

    with _lock, event.install_listener("numba:compile", Refusal()):
        while _parts:
            numba.extending.register_jitable(_parts.pop())
        for function in [function for function in _plain if function not in _compiled]:
            hints = get_type_hints(function)
            signature = tuple(_type(hint) for name, hint in hints.items() if name != "return")
            try:
                _compiled[function] = numba.njit(signature, cache=True)(function)
            except Exception:
                if not may_compile:
                    raise
                numba.njit(cache=True)(function).recompile()  # Empties a damaged cache.
                _compiled[function] = numba.njit(signature, cache=True)(function)


def compile_all(modules: list[str]) -> None:
    """In a process of its own. Of several such, one compiles and the others find it done."""
    from filelock import FileLock
    from platformdirs import user_cache_path

    with ExitStack() as stack:
        with suppress(OSError):
            stack.enter_context(FileLock(user_cache_path("sce-workbench") / "kernels.lock"))
        for module in modules:
            importlib.import_module(module)
        load()


def _type(hint: Any) -> Any:
    import numba
    import numpy as np

    if not (parts := get_args(hint)):
        return numba.typeof(hint())
    if get_origin(hint) is tuple:
        return numba.types.Tuple([_type(part) for part in parts])
    # Read-only, so that one compiled version also serves the arrays of a mapped file.
    dtype = np.dtype(get_args(parts[-1])[0] if get_args(parts[-1]) else parts[-1])
    return numba.types.Array(numba.from_dtype(dtype), 1, "C", readonly=True)


def _seems_cached() -> bool:
    """Whether numba's files lie beside the source. Asking numba would mean importing it."""
    python = f"py{sys.version_info.major}{sys.version_info.minor}"
    for function in _plain:
        source = Path(function.__code__.co_filename)
        name = f"{source.stem}.{function.__name__}-*.{python}*.nbi"
        found = (source.parent / "__pycache__").glob(name)
        if not any(index.stat().st_mtime >= source.stat().st_mtime for index in found):
            return False
    return True


def _start_compiler() -> None:
    """At most once. A thread would hold the interpreter's lock, and slow every recall."""
    global _compiler, _is_wanted
    if _compiler is None:
        modules = sorted({function.__module__ for function in _plain})
        program = f"from {__name__} import compile_all; compile_all({modules!r})"
        with suppress(OSError):
            _compiler = subprocess.Popen(
                [sys.executable, "-P", "-c", program],
                env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
            _is_wanted = True
