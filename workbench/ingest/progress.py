"""Progress bars for long jobs."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

_QUIET_SECONDS = 2.0


@dataclass(frozen=True)
class Progress:
    """`shown=None` shows a bar only once a job has taken a while, so quick ones print nothing.

    It shows none while tqdm's own variable, `TQDM_DISABLE`, is set.
    """

    shown: bool | None = None

    @contextmanager
    def __call__(self, job: str, total: int, unit: str) -> Iterator[Callable[[int], object]]:
        is_wanted = not os.environ.get("TQDM_DISABLE") if self.shown is None else self.shown
        if not is_wanted or not total:
            yield lambda _: None
            return
        # tqdm's own delay would still make a notebook's widgets, which then live for good.
        due, done = time.monotonic() + (0 if self.shown else _QUIET_SECONDS), 0
        bars: list[Any] = []

        def advance(count: int) -> None:
            nonlocal done
            done += count
            if bars:
                bars[0].update(count)
            elif time.monotonic() >= due:
                from tqdm.auto import tqdm

                bars.append(tqdm(desc=job, total=total, unit=unit, initial=done))

        try:
            advance(0)
            yield advance
        finally:
            for bar in bars:
                bar.close()
