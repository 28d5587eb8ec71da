"""The tool that writes a text file inside one chosen folder."""

import hashlib
import os
import re
import secrets
import stat
from collections.abc import Iterator
from contextlib import suppress
from difflib import Match, SequenceMatcher
from itertools import accumulate
from pathlib import Path

from workbench.agent.tool import Prediction, Tool, firewall_of
from workbench.errors import InvalidInputError
from workbench.memory import Memory

_MOST_COMPARISONS = 3_000_000  # About half a second.

_LARGEST_COMPARED = 200_000
# What Windows reads as a drive, a stream, a separator or a device is refused on every system.
_ODD = re.compile(r'[\x00-\x1f\\:*?"<>|]|[. ]$|^(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)', re.I)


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
