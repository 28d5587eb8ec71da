"""The tools that reach outside the memory: running code, fetching a page, writing a file."""

import hashlib
import math
import os
import re
import secrets
import signal
import stat
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from difflib import Match, SequenceMatcher
from itertools import accumulate
from pathlib import Path

from workbench.agent.tool import MARGIN, Prediction, Scope, Tool, firewall_of, scope
from workbench.errors import InvalidInputError, WorkbenchError
from workbench.formats.chunking import Chunker
from workbench.formats.documents.blocks import Links
from workbench.formats.documents.html import html_blocks
from workbench.formats.file import File, Options
from workbench.memory import Memory
from workbench.safety.urls import MAX_BYTES, Fetcher, checked_url, host_of

_MAX_MEMORY, _MAX_FILE = 2 * 2**30, 16 * 2**20
_KEPT_VARIABLES = ("PATH", "SYSTEMROOT", "LD_LIBRARY_PATH")

_MOST_COMPARISONS = 3_000_000  # About half a second.

_LARGEST_COMPARED = 200_000
# What Windows reads as a drive, a stream, a separator or a device is refused on every system.
_ODD = re.compile(r'[\x00-\x1f\\:*?"<>|]|[. ]$|^(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)', re.I)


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


class _NoLinks(Links):
    """A stranger's relative links are not to be looked up on this disk."""

    def to_address(self, address: str) -> list[str]:
        return []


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
    return "".join(block.text for block in html_blocks(file, html, _NoLinks(file)).blocks).strip()


# A unified diff of two texts, in bounded time.


class _Matcher(SequenceMatcher[str]):
    """difflib can take minutes over a few thousand lines that repeat, as in a table.

    Past its budget this one finds no more matches, so the diff is longer but still true. It counts
    work and not seconds, since a ticket is bound to its diff.
    """

    b2j: dict[str, list[int]]

    def __init__(self, before: list[str], after: list[str]) -> None:
        super().__init__(None, before, after)
        self._cost_to = [0, *accumulate(1 + len(self.b2j.get(line, ())) for line in before)]
        self._left = _MOST_COMPARISONS

    def find_longest_match(
        self, alo: int = 0, ahi: int | None = None, blo: int = 0, bhi: int | None = None
    ) -> Match:
        cost = self._cost_to[-1 if ahi is None else ahi] - self._cost_to[alo]
        if cost > self._left:
            return Match(alo, blo, 0)
        self._left -= cost
        return super().find_longest_match(alo, ahi, blo, bhi)


def diff_of(old: str, new: str) -> str:
    """Without the header that names the files. That of a new file is only its lines."""
    before, after = (re.findall(r"[^\n]*\n|[^\n]+", text) for text in (old, new))
    lines = _hunks(before, after) if old else (f"+{line}" for line in after)
    unended = "\n\\ No newline at the end\n" if old else "\n"
    return "".join(line if line.endswith("\n") else line + unended for line in lines).rstrip("\n")


def _hunks(before: list[str], after: list[str]) -> Iterator[str]:
    for group in _Matcher(before, after).get_grouped_opcodes():
        first, last = group[0], group[-1]
        yield f"@@ -{_span(first[1], last[2])} +{_span(first[3], last[4])} @@\n"
        for tag, start, end, new_start, new_end in group:
            yield from (f"{' ' if tag == 'equal' else '-'}{line}" for line in before[start:end])
            if tag != "equal":
                yield from (f"+{line}" for line in after[new_start:new_end])


def _span(start: int, end: int) -> str:
    return str(end) if end - start == 1 else f"{min(start + 1, end)},{end - start}"


# Writing a text file inside one chosen folder.


class FileTool:
    def __init__(self, memory: Memory, folder: str | os.PathLike[str] | None) -> None:
        self._memory = memory
        self.folder = None if folder is None else _checked_folder(folder)

    def tool(self) -> Tool:
        return Tool(self.write_file, impact=self._writing)

    def write_file(self, path: str, text: str) -> str:
        """Write a text file. path is relative, such as notes/plan.md."""
        target = self.target_of(path)
        target.parent.mkdir(parents=True, exist_ok=True)
        # A name that cannot be guessed, opened exclusively, cannot be a link laid in wait.
        draft = target.with_name(f".{secrets.token_hex(8)}.part")
        try:
            with draft.open("xb") as file:
                if target.exists():
                    draft.chmod(stat.S_IMODE(target.stat().st_mode))
                size = file.write(text.encode())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
        return f"Wrote {size:,} bytes to {path}."

    def target_of(self, path: str) -> Path:
        """The real file that a path means, with every link followed."""
        parts = path.removeprefix("./").split("/")
        if self.folder is None or any(not part or _ODD.search(part) for part in parts):
            raise _refused(path, "is no plain relative path")
        target = Path(os.path.realpath(self.folder.joinpath(*parts)))
        if not target.is_relative_to(self.folder):
            raise _refused(path, "leads out of the folder by a link")
        if any(part.startswith(".") for part in (*parts, *target.relative_to(self.folder).parts)):
            raise _refused(path, "is hidden, and such files often configure other programs")
        store = str(self._memory.path).casefold()
        if str(target).casefold() in (store + end for end in ("", "-wal", "-shm", "-journal")):
            raise _refused(path, "is the memory's own store")
        try:
            found = target.lstat()
        except FileNotFoundError:
            return target
        except OSError as error:
            raise _refused(path, f"cannot be used ({error.strerror})") from None
        if not stat.S_ISREG(found.st_mode):
            raise _refused(path, "is not a regular file")
        if found.st_nlink > 1:
            raise _refused(path, "has a hard link, which may lie outside the folder")
        if not (found.st_mode & 0o222 and os.access(target, os.W_OK)):
            raise _refused(path, "is write-protected")  # A rename would replace it all the same.
        return target

    def _writing(self, path: str, text: str) -> Prediction:
        target = self.target_of(path)
        assert self.folder is not None
        name = target.relative_to(self.folder.parent).as_posix()
        if not target.exists():
            return Prediction(f"Creates {name}.", diff_of("", text), basis=str(target))
        with target.open("rb") as file:
            basis = f"{target}\0{hashlib.file_digest(file, 'sha256').hexdigest()}"
            size = file.tell()
            file.seek(0)
            old = _text_of(file.read(_LARGEST_COMPARED + 1))
        if old is None:
            summary = f"Replaces {name}, whose {size:,} bytes are too many to show, or are no text."
            return Prediction(summary, diff_of("", text), basis)
        if old == text:
            return Prediction(f"Leaves {name} as it is.", basis=basis)
        old = firewall_of(self._memory).inspect(old, "context").text
        return Prediction(f"Replaces {name}.", diff_of(old, text), basis)


def _checked_folder(given: object) -> Path:
    if isinstance(given, str | os.PathLike) and given != "":
        with suppress(OSError, RuntimeError, ValueError):
            folder = Path(given).expanduser().resolve()
            # A new one is made by the first approved write, and not before.
            if (folder if folder.exists() else folder.parent).is_dir():
                return folder
    raise InvalidInputError(
        f"folder must be a folder that exists, or a new name inside one; got {given!r}."
    )


def _refused(path: str, why: str) -> InvalidInputError:
    return InvalidInputError(
        f"{path[:200]!r} {why}. Give a path inside the agent's folder, such as 'notes/plan.md'."
    )


def _text_of(data: bytes) -> str | None:
    try:
        return data.decode() if len(data) <= _LARGEST_COMPARED and b"\0" not in data else None
    except UnicodeDecodeError:
        return None
