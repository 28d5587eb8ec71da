"""Running code in a fresh process, step by step."""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from workbench.errors import WorkbenchError
from workbench.speed import child
from workbench.speed.stopwatch import Stopwatch


class Step(NamedTuple):
    """`peak_bytes` is the process's highest RSS so far, where the system tells it."""

    ms: float
    peak_bytes: int | None


def time_in_fresh_process(watch: Stopwatch, measure: str, side: str, *steps: str) -> list[Step]:
    """The first step sets up, the second is the one measured, and any others follow it."""
    with TemporaryDirectory() as folder:
        profile = Path(folder, "profile") if side == "ours" and watch.is_profiling else None
        done = run_and_kill(*steps, profile=profile)
        if profile:
            watch.add_profile(measure, profile)
    watch.record(measure, side, done[1].ms)
    return done


def run_and_kill(*steps: str, profile: Path | None = None) -> list[Step]:
    """The process is killed after its last step, so it closes only what the steps close."""
    job = {"path": list(map(str, sys.path)), "steps": steps, "profile": profile and str(profile)}
    done, printed = [], ["no message"]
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
    raise WorkbenchError(
        f"A process of the benchmark ended early ({printed[-1]}). If RAM or disk ran out, "
        "choose a smaller scale."
    )
