"""Running one step in a thread, so that the time limit and the kill switch can end the wait."""

import threading
import time
from collections.abc import Callable
from contextvars import ContextVar, copy_context
from dataclasses import dataclass, field

from workbench.agent.tool import Output

_POLL_SECONDS, _GRACE_SECONDS = 0.1, 1.0


@dataclass(frozen=True)
class Scope:
    """What a built-in tool knows of the step that it serves."""

    seconds: float
    max_output: int
    drew_on: tuple[str, ...]
    stop: threading.Event = field(default_factory=threading.Event)


scope: ContextVar[Scope] = ContextVar("scope")


class Worker:
    """Once it has ended, it has an `output` or an `error`."""

    def __init__(self, work: Callable[[], Output], given: Scope) -> None:
        self.output: Output | None = None
        self.error: BaseException | None = None
        self._work, self._scope = work, given
        self._ended = threading.Event()

    def run(self, is_wanted: Callable[[], bool]) -> None:
        """Returns when the work ends, runs out of time, or is no longer wanted."""
        deadline = time.monotonic() + self._scope.seconds
        thread = threading.Thread(target=copy_context().run, args=(self._serve,), daemon=True)
        try:
            thread.start()
            while not self._ended.wait(_POLL_SECONDS):
                if time.monotonic() >= deadline or not is_wanted():
                    break
        finally:
            if not self._ended.is_set():
                self._scope.stop.set()
                self._ended.wait(_GRACE_SECONDS)

    @property
    def was_stopped(self) -> bool:
        return self._scope.stop.is_set()

    def _serve(self) -> None:
        scope.set(self._scope)
        try:
            self.output = self._work()
        except BaseException as error:
            self.error = error
        finally:
            self._ended.set()
