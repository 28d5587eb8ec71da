"""Timing the two sides of a comparison in turn."""

import io
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from workbench.speed.measurement import Measurement, Target

if TYPE_CHECKING:
    import cProfile
    import pstats

_PROFILE_LINES = 25
_FEWEST_FOR_P95 = 20


class Profiles:
    """Where our side's time went, by the label of each measure."""

    def __init__(self) -> None:
        self._stats: dict[str, pstats.Stats] = {}

    def add(self, label: str, profile: "cProfile.Profile | Path") -> None:
        import pstats

        source = str(profile) if isinstance(profile, Path) else profile
        self._stats.setdefault(label, pstats.Stats()).add(source)

    def texts(self) -> dict[str, str]:
        texts = {}
        for label, stats in self._stats.items():
            printed = io.StringIO()
            vars(stats).update(stream=printed, files=[])
            stats.sort_stats("cumulative").print_stats(_PROFILE_LINES)
            texts[label] = printed.getvalue().strip("\n")
        return texts


class Stopwatch:
    """Collects each side's values by measure. With `profiles`, it profiles our side too."""

    def __init__(self, shape: str | None, profiles: Profiles | None) -> None:
        self._shape = shape
        self._profiles = profiles
        self._is_warming_up = False
        self._values: dict[tuple[str, str], list[float]] = defaultdict(list)
        self._first: dict[tuple[str, str], float] = {}

    def rounds(self, count: int, *, warm_up: bool = True) -> Iterator[int]:
        """Numbers from 0. The warm-up is one more round, whose values are kept apart."""
        for number in range(count + warm_up):
            self._is_warming_up = warm_up and not number
            yield number

    def record(self, measure: str, side: str, value: float) -> None:
        """The sides "ours" and "baseline" are in ms. "lit" and "baseline_lit" count nodes."""
        if self._is_warming_up:
            self._first[measure, side] = value
        else:
            self._values[measure, side].append(value)

    def last(self, measure: str, side: str) -> float:
        key = measure, side
        return self._first[key] if self._is_warming_up else self._values[key][-1]

    def mean(self, measure: str, side: str) -> float:
        return float(np.mean(self._values[measure, side]))

    @property
    def is_profiling(self) -> bool:
        return self._profiles is not None and not self._is_warming_up

    def add_profile(self, measure: str, profile: "cProfile.Profile | Path") -> None:
        if self._profiles is not None:
            self._profiles.add(", ".join(filter(None, (measure, self._shape))), profile)

    @contextmanager
    def timing(self, measure: str, side: str) -> Iterator[None]:
        profile = None
        if side == "ours" and self.is_profiling:
            import cProfile

            profile = cProfile.Profile()
            profile.enable()
        started = time.perf_counter()
        try:
            yield
            seconds = time.perf_counter() - started
        finally:
            if profile:
                profile.disable()
        self.record(measure, side, 1000 * seconds)
        if profile:
            self.add_profile(measure, profile)

    def result(self, measure: str, target: Target, against: str, **others: Any) -> Measurement:
        ours, baseline = (self._values[measure, side] for side in ("ours", "baseline"))
        sides = ("ours", "baseline", "lit", "baseline_lit")
        means = {side: self.mean(measure, side) for side in sides if self._values[measure, side]}
        fields: dict[str, Any] = {**means, **others}
        return Measurement(
            measure=measure,
            target=target,
            against=against,
            shape=self._shape,
            repeats=len(ours),
            p95=_p95(ours),
            baseline_p95=_p95(baseline),
            first=self._first.get((measure, "ours")),
            **fields,
        )


def _p95(values: list[float]) -> float | None:
    return float(np.percentile(values, 95)) if len(values) >= _FEWEST_FOR_P95 else None
