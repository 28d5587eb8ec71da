"""A real Ollama, on a loopback port and a models folder of its own."""

import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress

import pytest

import workbench as wb

WEIGHTS = "HuggingFaceTB/SmolLM2-135M-Instruct"
MODEL = "tests/smollm2:135m"


@pytest.fixture(scope="session")
def ollama(tmp_path_factory):
    """Use it in test_real_ollama.py only: each xdist worker would start a server of its own."""
    program = shutil.which(os.environ.get("OLLAMA") or "ollama")
    if program is None:
        pytest.skip("needs Ollama: put it on PATH, or name the program in OLLAMA")
    folder = tmp_path_factory.mktemp("ollama")
    host = f"127.0.0.1:{_free_port()}"
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(folder),
        "OLLAMA_HOST": host,
        "OLLAMA_MODELS": str(folder / "models"),
        "OLLAMA_NO_CLOUD": "1",
    }
    with _serving(program, environment, folder / "server.log"):
        _write_modelfile(folder)
        created = subprocess.run(
            [program, "create", MODEL], cwd=folder, env=environment, capture_output=True, text=True
        )
        assert created.returncode == 0, created.stderr[-2000:]
        yield wb.LLM(f"ollama:{MODEL}", host=host, options={"num_predict": 32})
    shutil.rmtree(folder)  # pytest keeps its last three runs, and this one holds 800 MB.


def _free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def _write_modelfile(folder):
    from huggingface_hub import snapshot_download

    cached = snapshot_download(WEIGHTS, allow_patterns=["*.json", "*.safetensors", "merges.txt"])
    shutil.copytree(cached, folder / "weights")  # Ollama refuses the cache's symbolic links.
    # With more threads than free cores, it is ten times slower.
    (folder / "Modelfile").write_text("FROM ./weights\nPARAMETER num_thread 1\n")


@contextmanager
def _serving(program, environment, log):
    with log.open("w") as output:
        server = subprocess.Popen(
            [program, "serve"], env=environment, stdout=output, stderr=output, process_group=0
        )
    try:
        deadline = time.monotonic() + 60
        while "Listening on" not in log.read_text():
            assert server.poll() is None, log.read_text()
            assert time.monotonic() < deadline, log.read_text()
            time.sleep(0.05)
        yield
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)  # The model runs in a child of the server.
        server.wait()
