"""A `contextmanager` for blocks that hold the store's lock or a transaction.

An interrupt can land inside `__enter__` or `__exit__` themselves. The standard generator then stays
suspended, with all that it holds, for as long as the traceback lives; and a notebook keeps that.
"""

import contextlib
import weakref
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from functools import partial, wraps
from typing import Any, ParamSpec, TypeVar, cast

P = ParamSpec("P")
T = TypeVar("T")


def contextmanager(function: Callable[P, Iterator[T]]) -> Callable[P, AbstractContextManager[T]]:
    standard = contextlib.contextmanager(function)

    @wraps(function)
    def guarded(*args: P.args, **kwargs: P.kwargs) -> AbstractContextManager[T]:
        return cast("AbstractContextManager[T]", _Guard(standard(*args, **kwargs)))

    return guarded


class _WatchedExit:
    """Only the `with` statement holds what this returns, so it dies when the statement is left."""

    def __get__(self, guard: "_Guard | None", _: type) -> Callable[..., Any]:
        if guard is None:  # As `ExitStack` asks for it.
            return _Guard.leave
        leave = partial(guard.leave)
        guard.watch = weakref.ref(leave, guard.abandon)
        return leave


class _Guard:
    __slots__ = ("manager", "watch")

    def __init__(self, manager: Any) -> None:
        self.manager = manager
        self.watch: object = None

    def __enter__(self) -> Any:
        return self.manager.__enter__()

    __exit__ = _WatchedExit()

    def leave(self, *raised: Any) -> Any:
        is_handled = self.manager.__exit__(*raised)
        # Python drops an interrupt that lands in a callback, so none may run without need.
        self.watch = None
        return is_handled

    def abandon(self, _: object) -> None:
        self.watch = None
        self.manager.gen.close()
