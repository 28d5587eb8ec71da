"""Progress bars for long jobs."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

_QUIET_SECONDS = 2.0


@dataclass(frozen=True)
class Progress:
    """`shown=None` shows a bar only once a job has taken a while, so quick ones print nothing."""

    shown: bool | None = None

    @contextmanager
    def __call__(self, job: str, total: int, unit: str) -> Iterator[Callable[[int], object]]:
        if self.shown is False or not total:
            yield lambda _: None
            return
        from tqdm.auto import tqdm

        delay = 0 if self.shown else _QUIET_SECONDS
        with tqdm(desc=job, total=total, unit=unit, delay=delay) as bar:
            yield bar.update
