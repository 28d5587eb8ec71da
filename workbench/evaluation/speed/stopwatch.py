"""Timing the two sides of a comparison, here or in fresh processes."""

import io
import json
import math
import os
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from workbench.errors import WorkbenchError
from workbench.evaluation.speed import child
from workbench.evaluation.speed.synthetic import Stores

if TYPE_CHECKING:
    import cProfile
    import pstats

# The arguments that make Python run the command.
WORKBENCH = "-m", "workbench"

_PROFILE_LINES = 25
_FEWEST_FOR_P95 = 20


# One line of the table of speed, and the targets that it is held to.


@dataclass(frozen=True)
class Target:
    """`faster` and `slower` bound a ratio to the baseline; `under` and `over` bound our figure."""

    kind: Literal["faster", "slower", "under", "over"]
    bound: float

    def ratio(self, ours: float, baseline: float) -> float:
        return baseline / ours if self.kind == "faster" else ours / baseline

    def is_met(self, ours: float, baseline: float | None) -> bool:
        value = ours if baseline is None else self.ratio(ours, baseline)
        return value >= self.bound if self.kind in ("faster", "over") else value <= self.bound

    def wording(self, unit: str) -> str:
        return {
            "faster": f"{self.bound:g}× faster",
            "slower": f"at most {self.bound:g}×",
            "under": f"under {self.bound:g} {unit}",
            "over": f"at least {self.bound:g} {unit}",
        }[self.kind]


@dataclass(frozen=True, kw_only=True)
class Measurement:
    """`ours` and `baseline` are means. `first` is our warm-up, which the mean leaves out."""

    measure: str
    target: Target
    ours: float
    unit: str = "ms"
    shape: str | None = None
    size: int | None = None
    repeats: int | None = None
    p95: float | None = None
    first: float | None = None
    lit: float | None = None
    against: str | None = None
    baseline: float | None = None
    baseline_p95: float | None = None
    baseline_size: int | None = None
    baseline_lit: float | None = None
    note: str | None = None


# Timing the two sides of a comparison in turn.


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


# Running code in a fresh process, whole or step by step.


class Step(NamedTuple):
    """`peak_bytes` is the process's highest RSS so far, where the system tells it."""

    ms: float
    peak_bytes: int | None


def time_command(watch: Stopwatch, measure: str, side: str, *arguments: str) -> None:
    """Python with these arguments, from its start to its exit."""
    with _profile_file(watch, measure, side) as profile:
        profiler = ("-m", "cProfile", "-o", str(profile)) if profile else ()
        started = time.perf_counter()
        run_python(*profiler, *arguments)
        watch.record(measure, side, 1000 * (time.perf_counter() - started))


def run_python(*arguments: str) -> None:
    process = subprocess.run(
        [sys.executable, "-P", *arguments],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    if process.returncode:
        raise _ended_early(process.stderr.strip().rpartition("\n")[2])


def time_in_fresh_process(watch: Stopwatch, measure: str, side: str, *steps: str) -> list[Step]:
    """The first step sets up, the second is the one measured, and any others follow it."""
    with _profile_file(watch, measure, side) as profile:
        done = run_and_kill(*steps, profile=profile)
    watch.record(measure, side, done[1].ms)
    return done


@contextmanager
def _profile_file(watch: Stopwatch, measure: str, side: str) -> Iterator[Path | None]:
    with TemporaryDirectory() as folder:
        profile = Path(folder, "profile") if side == "ours" and watch.is_profiling else None
        yield profile
        if profile:
            watch.add_profile(measure, profile)


def run_and_kill(*steps: str, profile: Path | None = None) -> list[Step]:
    """The process is killed after its last step, so it closes only what the steps close."""
    job = {"path": list(map(str, sys.path)), "steps": steps, "profile": profile and str(profile)}
    done, printed = [], [""]
    with subprocess.Popen(
        [sys.executable, "-P", child.__file__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as process:
        try:
            print(json.dumps(job), file=process.stdin, flush=True)
            for line in filter(None, map(str.strip, process.stdout or ())):
                if not line.startswith(child.MARK):
                    printed.append(line)
                    continue
                done.append(Step(*json.loads(line.removeprefix(child.MARK))))
                if len(done) == len(steps):
                    return done
        finally:
            process.kill()
    raise _ended_early(printed[-1])


def _ended_early(last_line: str) -> WorkbenchError:
    return WorkbenchError(
        f"A process of the benchmark ended early ({last_line or 'no message'}). If RAM or disk "
        "ran out, choose a smaller scale."
    )


# What each row of the benchmark is given.


@dataclass(frozen=True)
class Session:
    """A row states its full sizes, and `scale` is the share of them to use."""

    scale: float
    stores: Stores
    profiles: Profiles | None
    progress: bool | None

    def size(self, full: int) -> int:
        return max(1, round(full * self.scale))

    def repeats(self, full: int) -> int:
        """Falls more slowly than the sizes, so that a small run still has a mean to speak of."""
        return math.ceil(full * math.pow(self.scale, 0.25))

    def stopwatch(self, shape: str | None = None) -> Stopwatch:
        return Stopwatch(shape, self.profiles)
