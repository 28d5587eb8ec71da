"""The tools that run Python and fetch a web page."""

import math
import os
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from workbench.agent.tool import MARGIN, Scope, Tool, scope
from workbench.errors import WorkbenchError
from workbench.formats.batch import Tally
from workbench.formats.chunking import Chunker
from workbench.formats.documents.html.reader import html_blocks
from workbench.formats.documents.html.tree import Tree
from workbench.formats.file import File, Options
from workbench.safety.urls import MAX_BYTES, Fetcher, checked_url, host_of

_MAX_MEMORY, _MAX_FILE = 2 * 2**30, 16 * 2**20
_KEPT_VARIABLES = ("PATH", "SYSTEMROOT", "LD_LIBRARY_PATH")


# Running Python in a subprocess with limits. It is no sandbox.

# The child limits itself, since preexec_fn is not safe among threads. Its alarm ends it even if
# the kernel dies first.
_START = """
import runpy, signal, sys
seconds, memory, size = map(int, sys.argv[1:])
del sys.argv[1:]
if sys.platform != "win32":
    import resource
    signal.alarm(seconds)
    for name, most in (("CPU", seconds), ("AS", memory), ("FSIZE", size), ("CORE", 0)):
        try:
            resource.setrlimit(getattr(resource, "RLIMIT_" + name), (most, most))
        except ValueError:
            pass  # The limit is lower already, or this system has none.
runpy.run_path("step.py", run_name="__main__")
"""


def code_tool() -> Tool:
    return Tool(run_code, impact=lambda code: "Runs Python with all your rights, in no sandbox.")


def run_code(code: str) -> str:
    """Run a Python program, and give what it prints."""
    given = scope.get()
    most = 4 * (given.max_output + MARGIN)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        Path(folder, "step.py").write_text(code, encoding="utf-8")
        with tempfile.TemporaryFile() as printed, tempfile.TemporaryFile() as errors:
            status = _run(folder, printed.fileno(), errors.fileno(), given)
            stream = errors if status else printed
            stream.seek(max(0, stream.seek(0, os.SEEK_END) - most) if status else 0)
            text = stream.read(most).decode(errors="replace").replace("\r\n", "\n").rstrip("\n")
    if status:
        last = text.rpartition("\n")[2]
        raise WorkbenchError(f"The program ended with status {status}. {last}".strip())
    return text


def _run(folder: str, printed: int, errors: int, given: Scope) -> int:
    limits = (math.ceil(given.seconds) + 2, _MAX_MEMORY, _MAX_FILE)
    environment = {name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ}
    child = subprocess.Popen(
        [sys.executable, "-I", "-X", "utf8", "-c", _START, *map(str, limits)],
        cwd=folder,
        env=environment | {"OMP_NUM_THREADS": "1"},
        stdin=subprocess.DEVNULL,
        stdout=printed,
        stderr=errors,
        start_new_session=True,
    )
    try:
        while child.poll() is None and not given.stop.wait(0.02):
            if max(os.fstat(stream).st_size for stream in (printed, errors)) >= _MAX_FILE:
                raise WorkbenchError(f"The program printed over {_MAX_FILE:,} bytes. Print less.")
    finally:
        if sys.platform != "win32":
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(child.pid, signal.SIGKILL)
        child.kill()
        child.wait()
    return child.returncode


# Fetching a web page as text.


def fetch_tool(fetcher: Fetcher) -> Tool:
    def fetch_url(url: str) -> str:
        """Fetch the text of a public web page."""
        page = fetcher.get(url, scope.get().stop.is_set)
        text = _readable(page.text) if page.is_html else page.text
        return f"{text}\n[cut at {MAX_BYTES:,} bytes]" if page.is_cut else text

    return Tool(fetch_url, impact=_fetching)


def _fetching(url: str) -> str:
    return f"Sends this URL to {host_of(checked_url(url))}, and follows redirects to public hosts."


def _readable(html: str) -> str:
    file = File(Path("The page"), Options(Chunker(1, None)))
    # A stranger's relative links are not to be looked up on this disk.
    blocks = html_blocks(Tree(file, html, Tally()), lambda _address: [])
    return "".join(block.text for block in blocks).strip()
