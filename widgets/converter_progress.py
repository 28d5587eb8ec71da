"""An ingest's progress, in a widget."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from workbench.ingest.progress import Progress

_STEPS = 100


@dataclass(frozen=True)
class BarProgress(Progress):
    """Moves an `IntProgress`. A job inside another has the bar until the outer one advances."""

    bar: Any = None

    @contextmanager
    def __call__(self, job: str, total: int, unit: str) -> Iterator[Callable[[int], object]]:
        done, shown = 0, -1

        def advance(count: int) -> None:
            nonlocal done, shown
            done += count
            if total and (step := _STEPS * done // total) != shown:
                self.bar.value = shown = step
                self.bar.description = f"{job}: {done:,} of {total:,} {unit}s"

        advance(0)
        yield advance
