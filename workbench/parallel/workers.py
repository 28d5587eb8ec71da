"""What `executor=` means."""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, Generic, TypeAlias, TypeVar
from weakref import WeakSet

from workbench.checks import is_instance
from workbench.errors import InvalidInputError
from workbench.parallel.dispatch import Dispatch
from workbench.parallel.routes import Route

if TYPE_CHECKING:
    from distributed import Client

ExecutorSpec: TypeAlias = "Executor | Client | Workers | None"
Item = TypeVar("Item")
Result = TypeVar("Result")

_TASKS_PER_SLOT = 4


def _nothing(*_: object) -> None:
    pass


class Workers:
    """An executor during one call of ours. With no route, the calling thread does the work.

    Workers that get `copies` share no objects with the caller. `jobs` is for keeping, by name,
    those that several steps use.
    """

    def __init__(self, route: Route | None = None) -> None:
        self._route = route
        self._passes: WeakSet[Generator[Any, None, None]] = WeakSet()
        self.jobs: dict[str, Job[Any, Any]] = {}
        self.is_parallel = route is not None
        self.copies = route is not None and route.copies
        self.is_on_this_machine = route is None or route.is_on_this_machine

    @property
    def slots(self) -> int:
        """How many tasks can run at once."""
        return self._route.slots if self._route else 1

    def job(
        self, function: Callable[[Item], Result], parts: Mapping[str, object]
    ) -> "Job[Item, Result]":
        """`parts` names what it holds of the user's, in case that cannot be pickled."""
        return Job(self, self._route.prepare(function, parts) if self._route else function)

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
        """Cancel what is pending, and have the workers drop their jobs."""
        for results in list(self._passes):
            results.close()
        if self._route:
            self._route.close()


@dataclass(frozen=True)
class Job(Generic[Item, Result]):
    """A function that each worker gets once, with all that it holds."""

    _workers: Workers
    _prepared: Any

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
        if (route := self._workers._route) is None:
            return self._here(items)
        backlog = 1 if is_costly else 2
        results = Dispatch(route, self._prepared, items, guard, on_arrival, backlog).results()
        self._workers._passes.add(results)
        return results

    def _here(self, items: Iterable[Item | None]) -> Generator[Any, None, None]:
        for item in items:
            yield None if item is None else self._prepared(item)


HERE = Workers()


@contextmanager
def workers_of(executor: ExecutorSpec) -> Iterator[Workers]:
    if executor is None or isinstance(executor, Workers):
        yield executor or HERE
        return
    with closing(Workers(_route_to(executor))) as workers:
        yield workers


def _route_to(executor: object) -> Route:
    if isinstance(executor, ThreadPoolExecutor):
        return Route(executor)
    if isinstance(executor, Executor):
        from workbench.parallel.processes import ProcessRoute

        return ProcessRoute(executor)
    if is_instance(executor, "distributed", "Client"):
        from workbench.parallel.dask_route import DaskRoute

        return DaskRoute(executor)
    raise _no_executor(executor)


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
