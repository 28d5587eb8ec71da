"""A forked worker has its parent's thread pools, but none of their threads."""

import multiprocessing
import os
import sys
import threading
import time
from functools import cache
from types import FrameType

# How long a worker must stand still within polars to count as hung.
STUCK_SECONDS = 5.0
_IDLE_SHARE = 0.002


def survive_fork() -> None:
    if multiprocessing.parent_process() and multiprocessing.get_start_method() == "fork":
        if torch := sys.modules.get("torch"):
            # It would wait for OpenMP's threads for ever.
            torch.set_num_threads(1)
        _watch_once(os.getpid())


@cache
def _watch_once(_process: int) -> None:
    threading.Thread(target=_end_if_hung, args=(threading.get_ident(),), daemon=True).start()


def _end_if_hung(thread: int) -> None:
    """polars waits for its lost threads, and nothing can wake it. The caller reports a death."""
    waiting: FrameType | None = None
    while True:
        before = time.process_time()
        time.sleep(STUCK_SECONDS)
        is_idle = time.process_time() - before < _IDLE_SHARE * STUCK_SECONDS
        frame = sys._current_frames().get(thread)
        if frame is None or not frame.f_globals.get("__name__", "").startswith("polars."):
            frame = None
        elif frame is waiting and is_idle:
            os._exit(1)
        waiting = frame
