"""How tasks reach the workers of an executor, and how its failures become ours."""

import os
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import BrokenExecutor, CancelledError, Executor
from typing import Any, Protocol

from workbench.errors import ExecutorError
from workbench.parallel.packing import SAME_INSTALL, as_ours

# In place of a result: the task has not run, and must be submitted again.
AGAIN = object()

KEPT = "What was already stored is kept, so the call can be repeated."

_IF_FORKED = (
    "your function used polars, which hangs in a forked process. Make a new executor, with "
    "mp_context=multiprocessing.get_context('spawn')."
)
_IF_SPAWNED = "a script lacks `if __name__ == '__main__':`. Make a new executor."


class Pending(Protocol):
    """What the futures of `concurrent.futures` and of Dask have in common."""

    def add_done_callback(self, fn: Callable[[Any], object], /) -> None: ...

    def cancel(self) -> object: ...

    def done(self) -> bool: ...

    def result(self) -> Any: ...


class Route:
    """To threads, which use the job itself. `slots` is how many tasks can run at once."""

    is_on_this_machine = True
    copies = False

    def __init__(self, executor: Executor) -> None:
        self._executor = executor

    @property
    def slots(self) -> int:
        return int(getattr(self._executor, "_max_workers", None) or os.cpu_count() or 1)

    def prepare(self, job: Callable[[Any], Any], parts: Mapping[str, object]) -> Any:
        """What `submit` and `collect` know the job by."""
        return job

    def submit(self, prepared: Any, item: object) -> Pending:
        return self._start(prepared, item)

    def collect(self, prepared: Any, future: Pending) -> Any:
        return self._result(future)

    def cancel(self, futures: Iterable[Pending]) -> None:
        for future in futures:
            future.cancel()

    def close(self) -> None:
        """The executor is the user's, and stays open."""

    def _start(self, function: Callable[..., Any], *arguments: object) -> Pending:
        try:
            return self._executor.submit(function, *arguments)
        except BrokenExecutor as error:
            raise self._explained(error) from error
        except Exception as error:
            raise ExecutorError(
                f"The executor takes no tasks ({error}). Give one that is running."
            ) from error

    def _result(self, future: Pending) -> Any:
        try:
            return future.result()
        except Exception as error:
            failure = self._explained(error)
            failure.__cause__ = failure.__cause__ if failure is error else error
        raise failure

    def _explained(self, error: Exception) -> Exception:
        if isinstance(error, BrokenExecutor):
            context = getattr(self._executor, "_mp_context", None)
            is_forked = context is not None and context.get_start_method() == "fork"
            return ExecutorError(
                "A worker died, and that broke the executor. It may have run out of memory; or "
                f"{_IF_FORKED if is_forked else _IF_SPAWNED} {KEPT}"
            )
        if isinstance(error, CancelledError):
            return ExecutorError(f"The executor was shut down, or cancelled a task. {KEPT}")
        if self.copies and isinstance(error, ImportError):
            return ExecutorError(f"A worker cannot run our tasks ({error}). {SAME_INSTALL}")
        return as_ours(error)
