"""Tasks for other processes. An order names its job, and a worker that lacks the job says so."""

import time
import uuid
from collections.abc import Callable, Mapping
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from workbench.errors import ExecutorError
from workbench.parallel import holding
from workbench.parallel.holding import Order, Outcome
from workbench.parallel.packing import Failure, pack, unpack
from workbench.parallel.routes import AGAIN, Pending, Route

_PAUSE = 0.01
_LINGER = 0.05


@dataclass(eq=False)
class Parcel:
    """A job as bytes. `holders` has the number of orders sent when each was last seen with it."""

    data: bytes
    token: str = field(default_factory=lambda: uuid.uuid4().hex)
    lacking: set[str] = field(default_factory=set)
    holders: dict[str, int] = field(default_factory=dict)
    carriers: set[Pending] = field(default_factory=set)


class ProcessRoute(Route):
    """A standard executor cannot address a worker.

    But one that lacks the job is idle, so the next order carries the job, and most likely to it.
    """

    copies = True

    def __init__(self, executor: Executor) -> None:
        super().__init__(executor)
        self.is_on_this_machine = isinstance(executor, ProcessPoolExecutor)
        self._parcels: list[Parcel] = []
        self._sent = 0
        self._numbers: dict[Pending, int] = {}

    def prepare(self, job: Callable[[Any], Any], parts: Mapping[str, object]) -> Parcel:
        self._parcels.append(Parcel(pack(job, parts)))
        return self._parcels[-1]

    def submit(self, prepared: Parcel, item: object) -> Pending:
        place: holding.Place = "same machine" if self.is_on_this_machine else "other machine"
        for carrier in [future for future in prepared.carriers if future.done()]:
            prepared.carriers.remove(carrier)
            # A failure is reported when its turn comes.
            with suppress(Exception):
                self._note_holder(prepared, carrier.result().worker)
        job = prepared.data if len(prepared.lacking) > len(prepared.carriers) else b""
        future = self._send(Order(prepared.token, pack(item, {}), place, job))
        self._sent += 1
        self._numbers[future] = self._sent
        if job:
            prepared.carriers.add(future)
        return future

    def collect(self, prepared: Parcel, future: Pending) -> Any:
        number = self._numbers.pop(future)
        outcome: Outcome = self._result(future)
        if outcome.result is None:
            if outcome.worker in prepared.lacking:
                time.sleep(_PAUSE)
            # An earlier order may have reached the worker before the job did.
            elif number > prepared.holders.get(outcome.worker, 0):
                self._supply(prepared, outcome.worker)
            return AGAIN
        self._note_holder(prepared, outcome.worker)
        if isinstance(outcome.result, Failure):
            outcome.result.reraise()
        return unpack(outcome.result)

    def close(self) -> None:
        """A worker that none of these tasks reaches drops its jobs when they expire."""
        tokens = [parcel.token for parcel in self._parcels]
        workers = {name for parcel in self._parcels for name in (*parcel.holders, *parcel.lacking)}
        with suppress(ExecutorError):
            for _ in range(min(len(workers), self.slots)):
                self._start(holding.release, tokens, _LINGER)

    def _send(self, order: Order) -> Pending:
        return self._start(holding.perform, order)

    def _supply(self, parcel: Parcel, worker: str) -> None:
        parcel.lacking.add(worker)

    def _note_holder(self, parcel: Parcel, worker: str) -> None:
        parcel.lacking.discard(worker)
        parcel.holders[worker] = self._sent
