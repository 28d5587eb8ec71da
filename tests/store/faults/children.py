"""Real processes, made cheap: each is forked from one that has done the imports."""

import ctypes
import multiprocessing
import os
import resource
import signal
import sys
from contextlib import contextmanager
from pathlib import Path

PATIENCE = 120
# Multiplies the random moments of each test, for a soak run.
ROUNDS = int(os.environ.get("WORKBENCH_FAULT_ROUNDS", "1"))

# pytest imports `tests` without a path to it, and the children need one.
sys.path.append(str(Path(__file__).parents[3]))
CONTEXT = multiprocessing.get_context("forkserver")
# The package imports these at first use, which every child would otherwise pay for.
_LAZY = ["workbench.memory", "workbench.ingest.pipeline", "igraph", "re2", "scipy.sparse.csgraph"]
CONTEXT.set_forkserver_preload(["pytest", "tests.store.faults.work", *_LAZY])


@contextmanager
def child(function, *arguments):
    """Runs `function(pipe, *arguments)`, and gives the process and this end of the pipe."""
    ours, theirs = CONTEXT.Pipe()
    process = CONTEXT.Process(target=function, args=(theirs, *arguments))
    process.start()
    theirs.close()
    try:
        yield process, ours
    finally:
        process.kill()
        process.join()
        ours.close()


def heard(pipe):
    """A child that fails closes its pipe, and its traceback is in the captured output."""
    assert pipe.poll(PATIENCE), "The child hangs."
    return pipe.recv()


def limit_files_to(size, *, fatal=False):
    """No file may be written past this size: the write fails, or else ends the process."""
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL if fatal else signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    most = resource.getrlimit(resource.RLIMIT_FSIZE)[1]
    resource.setrlimit(resource.RLIMIT_FSIZE, (most if size is None else size, most))


def drop_privileges():
    """Root keeps its name, so it can still import, but permissions now bind it like any user."""
    if os.geteuid() == 0:
        header, no_capabilities = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
        libc = ctypes.CDLL(None)
        assert libc.capset(header, no_capabilities) == 0
