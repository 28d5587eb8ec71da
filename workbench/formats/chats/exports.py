"""Knowing a chat export: as a file, within its unpacked folder, or as the service's zip."""

import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache, partial
from itertools import islice
from pathlib import Path, PurePath, PurePosixPath
from typing import Any

from workbench.errors import InvalidInputError
from workbench.formats.batch import Batch, Tally
from workbench.formats.chats import slack
from workbench.formats.chats.assistants import assistant_turns
from workbench.formats.chats.turns import Turn, batch_of
from workbench.formats.chats.whatsapp import whatsapp_turns
from workbench.formats.file import (
    File,
    check_size,
    check_unpacked,
    options_of,
    parsed_json,
    read_json,
)

_CONVERSATIONS = "conversations*.json"
_DAYS = "*/????-??-??.json"
_SNIFFED_BYTES = 100_000
_DAMAGE = (InvalidInputError, zipfile.BadZipFile, zlib.error)

# For each service: which of its files hold chats, how those open, and what stands beside them.
_LAYOUTS = {
    "ChatGPT": (
        _CONVERSATIONS,
        rb'"mapping"\s*:\s*\{.*"author"',
        r"chat\.html|(user|user_settings|message_feedback|model_comparisons|shared_conversations"
        r"|export_manifest|conversation_asset_file_names|library_files|group_chats|shopping|sora"
        r"|ads)\.json",
    ),
    "Claude": (
        _CONVERSATIONS,
        rb'"chat_messages"\s*:',
        r"(users|projects|memories|login_history|projects/[^/]+)\.json",
    ),
    "Slack": (
        _DAYS,
        rb'"ts"\s*:\s*"\d+\.\d+"',
        r"(users|org_users|channels|groups|mpims|dms|integration_logs|canvases|lists|content_flags"
        r"|file_conversations|huddle_transcripts)\.json",
    ),
}


def read_chat_json(file: File, value: Any) -> Batch | None:
    """`None` if this JSON is no chat export."""
    tally, turns = Tally(), None
    if slack.is_slack(value):
        path = file.path.resolve()
        turns = slack.slack_turns(path, value, _directory_in(path.parent.parent), tally)
    turns = turns or assistant_turns(file, value, tally)
    return batch_of(file, turns, tally) if turns else None


def read_chat_text(file: File, text: str) -> Batch | None:
    """`None` if this text is no chat export."""
    tally = Tally()
    turns = whatsapp_turns(file.path.name, text, options_of(file).day_first, tally)
    return batch_of(file, turns, tally) if turns else None


# The other files of an unpacked export.


def read_side_file(file: File) -> Batch | None:
    """Nothing, for a file of accounts or settings beside an export's chats. Else `None`."""
    path = file.path.absolute()
    for service, (chats, opening, others) in _LAYOUTS.items():
        for top in path.parents[:2]:
            is_listed = re.fullmatch(others, path.relative_to(top).as_posix())
            if is_listed and any(_opens_with(p, opening) for p in islice(top.glob(chats), 20)):
                return Batch(
                    why_empty=f"is part of {service}'s export, of which only chats are read."
                )
    return None


def _opens_with(path: Path, pattern: bytes) -> bool:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as stream:
                return bool(re.search(pattern, stream.read(_SNIFFED_BYTES), re.DOTALL))
    return False


def _directory_in(top: Path) -> slack.Directory:
    lists = [path for name in (*slack.PEOPLE, *slack.CHANNELS) if (path := top / name).is_file()]
    return _directory(frozenset((p, p.stat().st_mtime_ns, p.stat().st_size) for p in lists))


@lru_cache(maxsize=1)
def _directory(versions: frozenset[tuple[Path, int, int]]) -> slack.Directory:
    """Thousands of daily files share these lists."""
    lists = {}
    for path, _, _ in versions:
        with suppress(InvalidInputError):
            check_size(path)
            lists[path.name] = read_json(path)
    return slack.directory_of(lists.get)


# The zip, which is read in place.


def read_zip(file: File) -> Batch:
    tally = Tally()
    with zipfile.ZipFile(file.path, metadata_encoding="utf-8") as archive:
        export = _Archive(file, archive, tally)
        batch = batch_of(file, export.turns(), tally)
    if not export.has_chats:
        raise InvalidInputError(
            f"{file.path} holds no export of ChatGPT, Claude, Slack or WhatsApp that can be read. "
            "Unpack it, and ingest the folder."
        )
    return batch


class _Archive:
    def __init__(self, file: File, archive: zipfile.ZipFile, tally: Tally) -> None:
        self._file, self._archive, self._tally = file, archive, tally
        entries = {PurePosixPath(e.filename): e for e in archive.infolist() if not e.is_dir()}
        self._entries = {p: e for p, e in entries.items() if not p.name.startswith(".")}
        self._directory_in = cache(lambda top: slack.directory_of(partial(self._listing, top)))
        self.has_chats = False

    def turns(self) -> Iterator[Turn]:
        # Pictures and recordings are never unpacked.
        texts = [e for path, e in self._entries.items() if path.suffix in (".json", ".txt")]
        check_unpacked(self._file.path, sum(entry.file_size for entry in texts))
        for path in sorted(self._entries):
            try:
                turns = self._turns_in(path)
            except _DAMAGE:
                self._tally.add("Damaged files left out", str(path))
                continue
            if turns is None:
                self._tally.add("Files that are no chats left out", str(path))
                continue
            self.has_chats = True
            for turn in turns:
                unit = "line " if turn.place.isdigit() else ""
                yield replace(turn, place=f"{path}, {unit}{turn.place}")

    def _turns_in(self, path: PurePosixPath) -> Iterable[Turn] | None:
        if path.suffix == ".txt":
            day_first = options_of(self._file).day_first
            return whatsapp_turns(path.name, self._text(path), day_first, self._tally)
        if path.match(_CONVERSATIONS):
            return assistant_turns(self._file, self._json(path), self._tally)
        if path.match(_DAYS) and slack.is_slack(value := self._json(path)):
            directory = self._directory_in(path.parent.parent)
            return slack.slack_turns(path, value, directory, self._tally)
        return None

    def _listing(self, top: PurePath, name: str) -> Any:
        with suppress(KeyError, *_DAMAGE):
            return self._json(PurePosixPath(top, name))
        return None

    def _json(self, path: PurePosixPath) -> Any:
        return parsed_json(self._text(path), str(path), "")

    def _text(self, path: PurePosixPath) -> str:
        """Each of the services writes UTF-8."""
        entry = self._entries[path]
        with self._archive.open(entry) as stream:
            # With a size, no more is unpacked than the archive declared.
            data = stream.read(entry.file_size)
        return data.decode("utf-8-sig", "replace").replace("\r\n", "\n")
