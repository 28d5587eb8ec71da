"""A worker's side: it holds each job that it was sent, and calls it on item after item."""

import gc
import os
import threading
import time
import uuid
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Literal

from workbench.parallel.forks import survive_fork
from workbench.parallel.packing import Failure, pack, unpack

Place = Literal["caller", "same machine", "other machine"]

# Where the running code is, as seen from the process that the user called.
place: ContextVar[Place] = ContextVar("place", default="caller")

# A job may hold a whole memory. It must not outlast a caller that died without releasing it.
IDLE_SECONDS = 120.0


@dataclass(frozen=True)
class Order:
    """`job` is empty unless this order also brings the job to a worker."""

    token: str
    item: bytes
    place: Place
    job: bytes = b""


@dataclass(frozen=True)
class Outcome:
    """With no `result`, the worker lacks the job."""

    worker: str
    result: bytes | Failure | None = None


class _Held:
    def __init__(self, data: bytes) -> None:
        self.released = threading.Event()
        self._data = data
        self._job: Callable[[Any], object] | None = None
        self._unpacking = threading.Lock()
        self._running: list[None] = []
        self._used = time.monotonic()

    @property
    def is_idle(self) -> bool:
        return not self._running and time.monotonic() - self._used > IDLE_SECONDS

    def call(self, item: bytes) -> object:
        self._running.append(None)
        try:
            with self._unpacking:
                if self._job is None:
                    self._job, self._data = unpack(self._data), b""
            return self._job(unpack(item))
        finally:
            self._used = time.monotonic()
            self._running.pop()


_held: dict[str, _Held] = {}
_IMPORT = uuid.uuid4().hex


def perform(order: Order) -> Outcome:
    name = f"{_IMPORT}-{os.getpid()}"
    if order.job:
        receive(order.token, order.job)
    if (held := _held.get(order.token)) is None:
        return Outcome(name)
    before = place.set(order.place)
    try:
        return Outcome(name, pack(held.call(order.item), {}))
    except Exception as error:
        return Outcome(name, Failure.of(error))
    finally:
        place.reset(before)


def receive(token: str, data: bytes) -> None:
    new = _Held(data)
    if _held.setdefault(token, new) is new:
        survive_fork()
        threading.Thread(target=_expire, args=(token,), daemon=True).start()


def release(tokens: Iterable[str], linger: float = 0.0) -> None:
    """To `linger` leaves the next such call to another worker."""
    for token in tokens:
        if held := _held.pop(token, None):
            held.released.set()
    time.sleep(linger)


def _expire(token: str) -> None:
    while (held := _held.get(token)) and not held.released.wait(IDLE_SECONDS / 4):
        if held.is_idle:
            release([token])
    del held
    gc.collect()
