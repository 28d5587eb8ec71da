"""A job on its way to another process: it is pickled once, held there, and called on each item."""

import gc
import multiprocessing
import pickle
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from contextvars import ContextVar
from functools import cache
from typing import Any, Literal, NamedTuple

from workbench.errors import ExecutorError, InvalidInputError, WorkbenchError

Place = Literal["caller", "same machine", "other machine"]

# Where the running code is, as seen from the process that the user called.
place: ContextVar[Place] = ContextVar("place", default="caller")

# A job may hold a whole memory. It must not outlast a caller that died without releasing it.
IDLE_SECONDS = 120.0
POLARS_SECONDS = 5.0
SAME_INSTALL = "Each worker needs the same Python, sce-workbench and modules as this process."


# Jobs, results and errors as bytes.


def pack(value: object, parts: Mapping[str, object]) -> bytes:
    """`parts` names what the user gave, so that an error can say which of it is at fault."""
    try:
        return _dumps(value)
    except WorkbenchError:
        raise
    except Exception as error:
        name = next((name for name, part in parts.items() if not _if_picklable(part)), "A value")
        raise InvalidInputError(
            f"{name} cannot be pickled, so it cannot go to another process ({_said(error)}). "
            "Let it open its files, locks or connections when it is called (a retriever finds its "
            "memory in ask.memory), or use a ThreadPoolExecutor."
        ) from error


def unpack(data: bytes) -> Any:
    try:
        return pickle.loads(data)
    except WorkbenchError:
        raise
    except Exception as error:
        raise ExecutorError(
            f"What was sent between here and a worker cannot be loaded ({_said(error)}). "
            f"{SAME_INSTALL}"
        ) from error


class Failure(NamedTuple):
    """An error on a worker. One that cannot be unpickled would break a pool, so it is packed."""

    said: str
    trace: str
    packed: bytes

    def error(self) -> WorkbenchError:
        original = None
        with suppress(ExecutorError):
            original = unpack(self.packed)
        ours = as_ours(original, self.said)
        ours.add_note(f"On the worker:\n{self.trace}")
        return ours


def as_ours(error: BaseException | None, said: str | None = None) -> WorkbenchError:
    """One of our errors stays as it is, and any other becomes the cause of one."""
    if isinstance(error, WorkbenchError):
        return error
    ours = ExecutorError(
        f"A task failed on a worker ({said or _said(error)}). To debug it, leave out executor=."
    )
    ours.__cause__ = error
    return ours


def _dumps(value: object) -> bytes:
    # Unlike pickle, it takes lambdas and what a notebook defines.
    import cloudpickle  # type: ignore[import-untyped]

    return bytes(cloudpickle.dumps(value))


def _if_picklable(value: object) -> bytes:
    with suppress(Exception):
        return _dumps(value)
    return b""


def _said(error: BaseException | None) -> str:
    return f"{type(error).__name__}: {error}".removesuffix(": ")


# What runs on a worker.


class _Held:
    def __init__(self, data: bytes) -> None:
        self.used = time.monotonic()
        self._job: bytes | Callable[[Any], object] = data
        self._unpacking = threading.Lock()

    def call(self, item: bytes) -> object:
        try:
            with self._unpacking:
                job = self._job = unpack(self._job) if isinstance(self._job, bytes) else self._job
            return job(unpack(item))
        finally:
            self.used = time.monotonic()


_held: dict[str, _Held] = {}


def perform(token: str, job: bytes, item: bytes, where: Place) -> bytes | Failure | None:
    """`job` is empty unless this task brings it. `None` means that the worker lacks it."""
    if job:
        receive(token, job)
    if (held := _held.get(token)) is None:
        return None
    before = place.set(where)
    try:
        return pack(held.call(item), {})
    except Exception as error:
        trace = "".join(traceback.format_exception(error))
        return Failure(_said(error), trace, _if_picklable(error))
    finally:
        place.reset(before)


def holds(token: str) -> bool:
    return token in _held


def receive(token: str, data: bytes) -> None:
    if multiprocessing.parent_process() and multiprocessing.get_start_method() == "fork":
        _do_without_threads()
    new = _Held(data)
    if _held.setdefault(token, new) is new:
        threading.Thread(target=_expire, args=(token,), daemon=True).start()


def release(tokens: Iterable[str], linger: float = 0.0) -> None:
    """To `linger` leaves the next such call to another worker."""
    if [token for token in tokens if _held.pop(token, None)]:
        gc.collect()
    time.sleep(linger)


def _expire(token: str) -> None:
    with suppress(KeyError):
        while (left := _held[token].used + IDLE_SECONDS - time.monotonic()) > 0:
            time.sleep(left)
        release([token])


@cache
def _do_without_threads() -> None:
    """A fork has its parent's thread pools but none of their threads, and would wait for ever."""
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)
    if not (polars := sys.modules.get("polars")):
        return
    lazy = polars.DataFrame.lazy

    # polars has no way to tell, so before the first query it is given a trivial one.
    @cache
    def has_threads() -> bool:
        trial = threading.Thread(target=polars.Series([2, 1, 3]).sort, daemon=True)
        trial.start()
        trial.join(POLARS_SECONDS)
        return not trial.is_alive()

    def checked(frame: object) -> object:
        if place.get() != "caller" and not has_threads():
            raise ExecutorError(
                "polars cannot run a query in a fork of a process that has used it. Give "
                "ProcessPoolExecutor(mp_context=multiprocessing.get_context('spawn'))."
            )
        return lazy(frame)

    polars.DataFrame.lazy = checked
