"""Runs in a fresh process, by path and with the standard library alone, so imports can be timed."""

import json
import sys
import time
from typing import Any

MARK = "step done "


def _peak_bytes() -> int | None:
    if sys.platform == "linux":
        # getrusage would give the parent's peak, which a new process inherits.
        with open("/proc/self/status", "rb") as status:  # noqa: PTH123 - numpy pays for pathlib
            peaks = [1024 * int(line.split()[1]) for line in status if line.startswith(b"VmHWM")]
        return max(peaks, default=None)
    if sys.platform == "darwin":
        import resource

        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return None


def _run(job: dict[str, Any]) -> None:
    sys.path[:] = job["path"]
    names: dict[str, Any] = {}
    for number, step in enumerate(job["steps"]):
        started = time.perf_counter()
        if number == 1 and job["profile"]:
            import cProfile

            cProfile.runctx(step, names, names, job["profile"])
        else:
            exec(step, names)
        ms = 1000 * (time.perf_counter() - started)
        print(f"\n{MARK}{json.dumps([ms, _peak_bytes()])}", flush=True)


if __name__ == "__main__":
    _run(json.loads(sys.stdin.readline()))
    # The parent kills this process here. Should the parent die first, the pipe closes.
    sys.stdin.read()
