"""Tasks for a Dask cluster. This module is imported only once a `Client` has been passed."""

import ipaddress
import socket
import time
import uuid
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

from distributed import KilledWorker, get_worker

from workbench.errors import ExecutorError, InvalidInputError
from workbench.parallel import holding
from workbench.parallel.holding import Order, Outcome
from workbench.parallel.processes import Parcel, ProcessRoute
from workbench.parallel.routes import KEPT, Pending

_RECOUNT_SECONDS = 2.0
_RELEASE_SECONDS = 5.0
_MOST_FAILED_DELIVERIES = 3


class DaskRoute(ProcessRoute):
    """A job goes straight to each worker that asks for it, be it new or restarted.

    Scattered data would be lost with its only holder, and Dask drops spare copies of it.
    """

    def __init__(self, client: Any) -> None:
        if client.asynchronous or client.status != "running":
            raise InvalidInputError(
                "The Dask client is closed or asynchronous. Give a running Client(...), made "
                "without asynchronous=True."
            )
        super().__init__(client)
        self._client = client
        self._slots, self._counted = 1, -float("inf")
        self._failed_deliveries: Counter[str] = Counter()
        self.is_on_this_machine = _is_on_this_machine(client)

    @property
    def slots(self) -> int:
        """Workers come and go."""
        if time.monotonic() - self._counted > _RECOUNT_SECONDS:
            # If the scheduler has gone, the next task will say so.
            with suppress(Exception):
                self._slots = max(1, sum(self._client.nthreads().values()))
            self._counted = time.monotonic()
        return self._slots

    def cancel(self, futures: Iterable[Pending]) -> None:
        if pending := list(futures):
            with suppress(Exception):
                self._client.cancel(pending)

    def close(self) -> None:
        tokens = [parcel.token for parcel in self._parcels]
        if workers := {name for parcel in self._parcels for name in parcel.holders}:
            # What this does not reach expires.
            with suppress(Exception):
                self._client.run(
                    holding.release,
                    tokens,
                    workers=sorted(workers & self._client.nthreads().keys()),
                    on_error="ignore",
                    callback_timeout=_RELEASE_SECONDS,
                )

    def _send(self, order: Order) -> Pending:
        try:
            key = f"workbench-{uuid.uuid4().hex}"
            future: Pending = self._client.submit(_perform, _Opaque(order), key=key)
        except Exception as error:
            raise ExecutorError(
                f"The Dask cluster takes no tasks ({error}). Connect again. {KEPT}"
            ) from error
        return future

    def _supply(self, parcel: Parcel, worker: str) -> None:
        try:
            if worker in self._client.nthreads():
                self._client.run(holding.receive, parcel.token, parcel.data, workers=[worker])
                self._note_holder(parcel, worker)
        except Exception as error:
            # The worker may have died just now, and then it will not ask again.
            self._failed_deliveries[worker] += 1
            if self._failed_deliveries[worker] == _MOST_FAILED_DELIVERIES:
                raise ExecutorError(
                    f"{len(parcel.data):,} bytes cannot be sent to the worker {worker} "
                    f"({error!r}). Check its log and its memory limit. {KEPT}"
                ) from error

    def _explained(self, error: Exception) -> Exception:
        if isinstance(error, KilledWorker):
            return ExecutorError(
                "Each worker that ran one of the tasks died. They may have run out of memory; "
                f"their logs say. {KEPT}"
            )
        return super()._explained(error)


class _Opaque:
    """Dask takes a dataclass apart to look for futures in it."""

    def __init__(self, order: Order) -> None:
        self.order = order


def _perform(given: _Opaque) -> Outcome:
    return replace(holding.perform(given.order), worker=get_worker().address)


def _is_on_this_machine(client: Any) -> bool:
    """Only workers of this machine can join a scheduler on loopback. A tunnel looks the same."""
    try:
        address = urlsplit(client.scheduler_info()["address"])
        is_private = address.scheme == "inproc" or (
            ipaddress.ip_address(address.hostname or "").is_loopback
        )
        return is_private and client.run_on_scheduler(socket.gethostname) == socket.gethostname()
    except Exception:
        return False
