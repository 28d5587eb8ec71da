"""No recall waits for the compiler."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from workbench import kernels

LOOP = """
import numpy as np
from numpy.typing import NDArray
from kernels import kernel

@kernel
def total(values: NDArray[np.int32], times: int) -> int:
    found = 0
    for value in values:
        found += int(value) * times
    return found
"""
RECALLS = """
import sys, numpy as np, kernels, loop

def recall(size):
    values = np.ones(size, np.int32)
    values.flags.writeable = size % 2 == 0
    with kernels.compiled_if_slow():
        assert loop.total(values, 2) == 2 * size
    return "numba" in sys.modules

kernels._SLOW = {slow}
"""


@pytest.fixture
def run(tmp_path):
    """Runs a program beside a kernel that was never compiled."""
    shutil.copy(kernels.__file__, tmp_path)
    (tmp_path / "loop.py").write_text(LOOP)

    def run(program, slow=0, **variables):
        code = RECALLS.format(slow=slow) + program
        env = os.environ | {"PYTHONPATH": str(tmp_path), **variables}
        done = subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout.split()

    return run


def test_another_process_compiles_and_a_later_recall_loads(run, tmp_path):
    first = "print(recall(10)); kernels._compiler.wait(); print(recall(10), recall(11))"
    assert run(first) == ["False", "True", "True"]
    written = {path: path.stat().st_mtime_ns for path in tmp_path.glob("__pycache__/loop.*.nb?")}
    assert len(written) == 2
    assert run("print(recall(10), kernels._compiler, recall(11))") == ["False", "None", "True"]
    assert written == {path: Path(path).stat().st_mtime_ns for path in written}


def test_a_cache_that_is_not_beside_the_source_serves_too(run, tmp_path):
    program = "print(recall(10)); kernels._compiler.wait(); print(recall(10))"
    assert run(program, NUMBA_CACHE_DIR=str(tmp_path / "elsewhere")) == ["False", "True"]


def test_quick_recalls_never_import_numba(run):
    assert run("print(recall(10), recall(10), kernels._compiler)", 60) == ["False", "False", "None"]


def test_the_kernels_stay_plain_if_they_cannot_be_compiled(run, tmp_path):
    (tmp_path / "numba.py").write_text("raise ImportError('no build for this machine')")
    program = "recall(10); first = kernels._compiler; first.wait(); recall(10); recall(10)"
    assert run(f"{program}; print(recall(10), first is kernels._compiler)") == ["False", "True"]


def test_or_if_they_cannot_be_loaded(run, tmp_path):
    run("kernels.load()")
    (tmp_path / "numba.py").write_text("raise ImportError('needs an older NumPy')")
    program = "recall(10); recall(10); kernels._compiler.wait(); print(recall(10), recall(10))"
    assert run(program) == ["False"] * 2


@pytest.mark.parametrize("fault", ["another CPU", "damage"])
def test_a_cache_that_does_not_serve_is_made_again_by_another_process(run, tmp_path, fault):
    run("kernels.load()")
    variables = {"NUMBA_CPU_NAME": "generic"} if fault == "another CPU" else {}
    for index in tmp_path.glob("__pycache__/*.nbi") if fault == "damage" else ():
        index.write_bytes(b"")
    program = """
recall(10); recall(10); print(len(kernels._compiled))
kernels._compiler.wait(); recall(10); print(len(kernels._compiled))
"""
    assert run(program, **variables) == ["0", "1"]
