"""What `executor=` means: tasks go to its workers, and their results come back in order."""

import ipaddress
import os
import socket
import time
import uuid
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import (
    BrokenExecutor,
    CancelledError,
    Executor,
    Future,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
)
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from importlib.util import find_spec
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, Any, Generic, TypeAlias, TypeVar
from urllib.parse import urlsplit
from weakref import WeakSet

from workbench.checks import is_instance
from workbench.errors import ExecutorError, InvalidInputError
from workbench.parallel import remote

if TYPE_CHECKING:
    from distributed import Client

ExecutorSpec: TypeAlias = "Executor | Client | Workers | None"
Item = TypeVar("Item")
Result = TypeVar("Result")

_TASKS_PER_SLOT = 4
# How many results per slot may wait for an earlier, slower one.
_AHEAD = 8
_POLL_SECONDS = 0.1
_RECOUNT_SECONDS = 2.0
_RELEASE_SECONDS = 5.0
_LINGER_SECONDS = 0.05
_MOST_FAILED_DELIVERIES = 3
_KEPT = "What was already stored is kept, so the call can be repeated."


def _nothing(*_: object) -> None:
    pass


class Workers:
    """An executor during one call of ours. With none, the calling thread does the work.

    Workers that get `copies` share no objects with the caller. `jobs` is for keeping, by name,
    those that several steps use.
    """

    def __init__(self, executor: Any = None) -> None:
        self._executor = executor
        self._passes: WeakSet[Generator[Any, None, None]] = WeakSet()
        self._copied: list[Job[Any, Any]] = []
        self.jobs: dict[str, Job[Any, Any]] = {}
        self.is_parallel = executor is not None
        self.copies = self.is_parallel and not isinstance(executor, ThreadPoolExecutor)
        self.is_on_this_machine = not self.copies or isinstance(executor, ProcessPoolExecutor)

    @property
    def slots(self) -> int:
        """How many tasks can run at once."""
        if not self.is_parallel:
            return 1
        return int(getattr(self._executor, "_max_workers", None) or os.cpu_count() or 1)

    def job(
        self, function: Callable[[Item], Result], parts: Mapping[str, object]
    ) -> "Job[Item, Result]":
        """`parts` names what it holds of the user's, in case that cannot be pickled."""
        if not self.copies:
            return Job(self, function)
        self._copied.append(Job(self, function, remote.pack(function, parts)))
        return self._copied[-1]

    def split(self, lengths: Sequence[int], most: int) -> list[tuple[int, slice]]:
        """Cuts lists of these lengths into tasks: each is a list's number, and a part of it."""
        even = sum(lengths) // (_TASKS_PER_SLOT * self.slots)
        size = max(1, min(most, even)) if self.is_parallel else 1
        return [
            (number, slice(start, start + size))
            for number, length in enumerate(lengths)
            for start in range(0, length, size)
        ]

    def close(self) -> None:
        """Cancel what is pending, and have the workers drop their jobs. The executor stays open."""
        for results in list(self._passes):
            results.close()
        if sent := [job for job in self._copied if job.tasks]:
            # What this does not reach expires.
            with suppress(Exception):
                self._release([job.token for job in sent], sum(job.tasks for job in sent))

    def _submit(self, job: "Job[Any, Any]", item: object, *, was_missed: bool) -> Future[Any]:
        task: tuple[Any, ...] = (job.function, item)
        if self.copies:
            where = "same machine" if self.is_on_this_machine else "other machine"
            brought = self._deliver(job, was_missed=was_missed)
            task = (remote.perform, job.token, brought, remote.pack(item, {}), where)
        job.tasks += 1
        try:
            return self._start(*task)
        except BrokenExecutor as error:
            raise self._explained(error) from error
        except Exception as error:
            raise ExecutorError(
                f"The executor takes no tasks ({error}). Give one that is running. {_KEPT}"
            ) from error

    def _start(self, *task: Any) -> Future[Any]:
        future: Future[Any] = self._executor.submit(*task)
        return future

    def _deliver(self, job: "Job[Any, Any]", *, was_missed: bool) -> bytes:
        """What the next task must bring. A pool cannot address a worker, but picks an idle one."""
        return job.packed if was_missed or job.tasks < self.slots else b""

    def _release(self, tokens: list[str], tasks: int) -> None:
        for _ in range(min(tasks, self.slots)):
            self._start(remote.release, tokens, _LINGER_SECONDS)

    def _result(self, future: Future[Any]) -> Any:
        try:
            return future.result()
        except Exception as error:
            failure = self._explained(error)
            failure.__cause__ = failure.__cause__ if failure is error else error
        raise failure

    def _explained(self, error: Exception) -> Exception:
        if isinstance(error, BrokenExecutor):
            return ExecutorError(
                "A worker died, and that broke the executor. It may have run out of memory; or a "
                f"script lacks `if __name__ == '__main__':`. Make a new executor. {_KEPT}"
            )
        if is_instance(error, "distributed", "KilledWorker"):
            return ExecutorError(
                "Each worker that ran one of the tasks died. They may have run out of memory; "
                f"their logs say. {_KEPT}"
            )
        if isinstance(error, CancelledError):
            return ExecutorError(f"The executor was shut down, or cancelled a task. {_KEPT}")
        if self.copies and isinstance(error, ImportError):
            return ExecutorError(f"A worker cannot run our tasks ({error}). {remote.SAME_INSTALL}")
        return remote.as_ours(error)


class _DaskWorkers(Workers):
    """A job goes straight to each worker. Scattered, it would be lost with its only holder."""

    def __init__(self, client: Any) -> None:
        if client.asynchronous or client.status != "running":
            raise InvalidInputError(
                "The Dask client is closed or asynchronous. Give a running Client(...), made "
                "without asynchronous=True."
            )
        super().__init__(client)
        self._slots, self._counted, self._failed_deliveries = 1, -float("inf"), 0
        # Only workers of this machine can join a scheduler on loopback. A tunnel looks the same.
        with suppress(Exception):
            url = urlsplit(client.scheduler_info()["address"])
            if url.scheme == "inproc" or ipaddress.ip_address(url.hostname or "").is_loopback:
                host = client.run_on_scheduler(socket.gethostname)
                self.is_on_this_machine = host == socket.gethostname()

    @property
    def slots(self) -> int:
        """Workers come and go."""
        if time.monotonic() - self._counted > _RECOUNT_SECONDS:
            # If the scheduler has gone, the next task will say so.
            with suppress(Exception):
                self._slots = max(1, sum(self._executor.nthreads().values()))
            self._counted = time.monotonic()
        return self._slots

    def _start(self, *task: Any) -> Future[Any]:
        future: Future[Any] = self._executor.submit(*task, key=f"workbench-{uuid.uuid4().hex}")
        return future

    def _deliver(self, job: "Job[Any, Any]", *, was_missed: bool) -> bytes:
        if not was_missed:
            return b""
        try:
            held = self._executor.run(remote.holds, job.token, on_error="ignore")
            if lacking := [worker for worker, holds in held.items() if not holds]:
                self._executor.run(remote.receive, job.token, job.packed, workers=lacking)
        except Exception as error:
            # A worker may have died just now.
            self._failed_deliveries += 1
            if self._failed_deliveries >= _MOST_FAILED_DELIVERIES:
                raise ExecutorError(
                    f"{len(job.packed):,} bytes cannot be sent to the workers ({error!r}). Check "
                    f"their logs and their memory limit. {_KEPT}"
                ) from error
        return b""

    def _release(self, tokens: list[str], tasks: int) -> None:
        self._executor.run(
            remote.release, tokens, on_error="ignore", callback_timeout=_RELEASE_SECONDS
        )


@dataclass(eq=False)
class Job(Generic[Item, Result]):
    """A function that each worker gets once, with all that it holds. `tasks` counts those sent."""

    workers: Workers
    function: Callable[[Item], Result]
    packed: bytes = b""
    token: str = field(default_factory=lambda: uuid.uuid4().hex)
    tasks: int = 0

    def map(
        self,
        items: Iterable[Item | None],
        guard: Callable[[], object] = _nothing,
        on_arrival: Callable[[Result], object] = _nothing,
        *,
        is_costly: bool = False,
    ) -> Generator[Result, None, None]:
        """The results in order; `None` for `None`.

        On an executor, `guard` stops the work by raising. It is called before each task goes out,
        and while waiting. `on_arrival` sees a result even if its turn never comes. No task that
        `is_costly` waits in a worker's queue, where the guard could not stop it.
        """
        results: Generator[Any, None, None]
        if self.workers.is_parallel:
            results = _Pass(self, items, guard, on_arrival, 1 if is_costly else 2).results()
            self.workers._passes.add(results)
        else:
            results = (None if item is None else self.function(item) for item in items)
        return results


class _Pass:
    """`Executor.map` would send all the items at once, and leave a guard nothing to stop."""

    def __init__(
        self,
        job: Job[Any, Any],
        items: Iterable[Any],
        guard: Callable[[], object],
        on_arrival: Callable[[Any], object],
        tasks_per_slot: int,
    ) -> None:
        self._job, self._workers, self._items = job, job.workers, enumerate(items)
        self._guard, self._on_arrival, self._tasks_per_slot = guard, on_arrival, tasks_per_slot
        self._out: dict[Future[Any], tuple[int, Any]] = {}
        self._done: SimpleQueue[Future[Any]] = SimpleQueue()
        self._results: dict[int, Any] = {}
        self._failures: dict[int, Exception] = {}
        self._is_spent = False

    def results(self) -> Generator[Any, None, None]:
        due = 0
        try:
            while self._out or self._results or self._failures or not self._is_spent:
                self._collect(wait=due not in self._results and due not in self._failures)
                # As in a local run, all that came before a failure is given first.
                if due in self._failures:
                    raise self._failures.pop(due)
                try:
                    self._fill()
                except Exception:
                    while due in self._results:
                        yield self._results.pop(due)
                        due += 1
                    raise
                if due in self._results:
                    yield self._results.pop(due)
                    due += 1
        finally:
            for future in self._out:
                with suppress(Exception):
                    future.cancel()

    def _fill(self) -> None:
        if self._out:
            self._guard()
        while not (self._is_spent or self._failures) and self._has_room():
            number, item = next(self._items, (-1, None))
            if number < 0:
                self._is_spent = True
            elif item is None:
                self._results[number] = None
            else:
                self._send(number, item)

    def _has_room(self) -> bool:
        slots = self._workers.slots
        return len(self._out) < self._tasks_per_slot * slots and len(self._results) < _AHEAD * slots

    def _send(self, number: int, item: object, *, was_missed: bool = False) -> None:
        self._guard()
        future = self._workers._submit(self._job, item, was_missed=was_missed)
        self._out[future] = number, item
        future.add_done_callback(self._done.put)

    def _collect(self, *, wait: bool) -> None:
        while self._out:
            try:
                # With no timeout, neither an interrupt on Windows nor the guard would get a turn.
                future = self._done.get(block=wait, timeout=_POLL_SECONDS)
            except Empty:
                return
            wait = False
            number, item = self._out.pop(future)
            try:
                result = self._workers._result(future)
                if self._workers.copies:
                    if result is None:
                        self._send(number, item, was_missed=True)
                        return
                    if isinstance(result, remote.Failure):
                        raise result.error()
                    result = remote.unpack(result)
                self._on_arrival(result)
                self._results[number] = result
            except Exception as error:
                self._failures[number] = error


HERE = Workers()


@contextmanager
def workers_of(executor: ExecutorSpec) -> Iterator[Workers]:
    if executor is None or isinstance(executor, Workers):
        yield executor or HERE
        return
    is_dask = is_instance(executor, "distributed", "Client")
    if not is_dask and not isinstance(executor, Executor):
        raise _no_executor(executor)
    with closing(_DaskWorkers(executor) if is_dask else Workers(executor)) as workers:
        yield workers


def _no_executor(given: object) -> InvalidInputError:
    got = f"the class {given.__name__}" if isinstance(given, type) else type(given).__name__
    if find_spec("distributed") is None:
        advice = " Dask comes with pip install 'sce-workbench[cluster]'."
    elif isinstance(given, str) or is_instance(given, "distributed.deploy.cluster", "Cluster"):
        advice = " Give Client(cluster_or_address)."
    else:
        advice = ""
    return InvalidInputError(
        "executor must be a concurrent.futures executor, such as ProcessPoolExecutor(4), or a "
        f"distributed.Client; got {got}.{advice}"
    )
