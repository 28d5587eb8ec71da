"""Keeping the workers busy, and giving their results in the order of the items."""

from collections.abc import Callable, Generator, Iterable
from queue import Empty, SimpleQueue
from typing import Any

from workbench.parallel.routes import AGAIN, Pending, Route

_POLL_SECONDS = 0.1
# How many results per slot may wait for an earlier, slower one.
_AHEAD = 8


class Dispatch:
    """One pass over the items. Few tasks are out at a time, so there are few to cancel."""

    def __init__(
        self,
        route: Route,
        prepared: object,
        items: Iterable[Any],
        guard: Callable[[], object],
        on_arrival: Callable[[Any], object],
        tasks_per_slot: int,
    ) -> None:
        self._route, self._prepared = route, prepared
        self._items = enumerate(items)
        self._guard, self._on_arrival = guard, on_arrival
        self._tasks_per_slot = tasks_per_slot
        self._out: dict[Pending, tuple[int, Any]] = {}
        self._done: SimpleQueue[Pending] = SimpleQueue()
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
            self._route.cancel(self._out)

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
                self._submit(number, item)

    def _has_room(self) -> bool:
        slots = self._route.slots
        return len(self._out) < self._tasks_per_slot * slots and len(self._results) < _AHEAD * slots

    def _submit(self, number: int, item: object) -> None:
        self._guard()
        future = self._route.submit(self._prepared, item)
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
                result = self._route.collect(self._prepared, future)
                if result is AGAIN:
                    self._submit(number, item)
                    return
                self._on_arrival(result)
                self._results[number] = result
            except Exception as error:
                self._failures[number] = error
