"""The files that a memory was read from: how they were read, and the control that erases one."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import ipywidgets

from workbench.engine import engine_of
from workbench.files import real_path
from workbench.ingest import forgetting
from workbench.ingest.report import printable
from workbench.memory import Memory
from workbench.store.tables import FILES
from workbench.text.words import counted
from workbench.widgets.converter_controls import Confirmation, Guard, button, reveal
from workbench.widgets.converter_html import heading, listed, paragraph
from workbench.widgets.converter_job import Job

_MOST_LISTED = 200


class Sources(ipywidgets.VBox):  # type: ignore[misc]
    """Calls `on_erased` with the path once a file or a folder has been forgotten."""

    def __init__(self, memory: Memory, on_erased: Callable[[Path], None], guard: Guard) -> None:
        self._memory, self._on_erased = memory, on_erased
        # Each file, with the options that it was last read with.
        self._files: dict[Path, Mapping[str, Any]] = {}
        self._revision: int | None = None
        self.entries = ipywidgets.Select(rows=4).add_class("sce-c-grow")
        self.outcome = ipywidgets.HTML()
        self._filter = ipywidgets.Text(placeholder="Find a file by part of its path")
        self._rest = ipywidgets.HTML().add_class("sce-c-grow")
        self._erase = button("Erase from the memory…", self._ask, guard, disabled=True)
        self._confirmation = Confirmation(guard)
        self._list = ipywidgets.VBox(
            [
                ipywidgets.HTML(heading("Files in the memory", "Select one to erase it.")),
                *(
                    ipywidgets.HBox(row).add_class("sce-c-row")
                    for row in ([self.entries], [self._erase, self._rest, self._filter])
                ),
            ]
        ).add_class("sce-c-sources")
        super().__init__([self._list, self._confirmation, self.outcome])
        self.entries.observe(self._selected, "value")
        self._filter.observe(self._fill, "value")

    def show(self) -> bool:
        """False if the memory is as it was."""
        if self._revision == (revision := self._memory.revision):
            return False
        with engine_of(self._memory).store.read() as reader:
            # A store of format 1 knows a file only by its records.
            self._files = {Path(file): {} for file in reader.files()}
            self._files |= {Path(file.id): file.metadata for file in reader.select(FILES).values()}
        self._revision = revision
        self._confirmation.withdraw()
        self._fill()
        return True

    def read_with(self, chosen: Iterable[str]) -> list[Mapping[str, Any]]:
        """How each known file among or under these paths was last read."""
        paths = set(map(file_of, chosen))
        return [
            options
            for file, options in self._files.items()
            if file in paths or not paths.isdisjoint(file.parents)
        ]

    def warnings(self, job: Job) -> list[str]:
        """What the preview cannot show, since it holds only the chosen files."""
        held = {file.name: file for file in self._files}
        lines = [
            f"The memory holds another {file.name}, from {_short(held[file.name])}. If this one "
            "takes its place, erase that one below."
            for file in map(file_of, job.source)
            if file not in self._files and file.name in held
        ]
        folders = filter(Path.is_dir, map(file_of, job.source))
        with engine_of(self._memory).store.read() as reader:
            gone = [_short(Path(part.file or "")) for part in forgetting.missing(reader, folders)]
        if gone:
            fate = "Ingest will erase it" if job.forget_missing else "It stays until you erase it"
            lines.append(f"Gone from the disk, but still in the memory: {listed(gone)}. {fate}.")
        return lines

    def _fill(self, _: object = None) -> None:
        folders = Counter(file.parent for file in self._files)
        lines = {file: _short(file) for file in self._files}
        lines |= {folder: f"{_short(folder)}/" for folder, count in folders.items() if count > 1}
        wanted = self._filter.value.casefold()
        found = sorted((line, path) for path, line in lines.items() if wanted in line.casefold())
        self.entries.options = [
            (line if os.path.lexists(path) else f"{line} (gone from the disk)", path)
            for line, path in found[:_MOST_LISTED]
        ]
        self.entries.value = None
        self.entries.rows = max(2, min(len(lines), 5))
        is_cut = len(found) > _MOST_LISTED
        self._rest.value = paragraph(f"Showing {_MOST_LISTED} of {len(found):,}." if is_cut else "")
        reveal(self._filter, len(lines) > 10 or bool(wanted))
        reveal(self._list, bool(lines))

    def _selected(self, _: object) -> None:
        self._erase.disabled = self.entries.value is None
        self._confirmation.withdraw()

    def _ask(self) -> None:
        if (path := self.entries.value) is None:
            return
        self.outcome.value = ""
        self.show()
        what = _short(path)
        if path not in self._files:
            files = sum(file.is_relative_to(path) for file in self._files)
            what = f"the {counted(files, 'file')} under {what}/"
        self._confirmation.ask(
            f"Erase all that came from {what}, with its links and whatever quotes it? This cannot "
            "be undone. Files on the disk stay, and are read anew if you ingest them again.",
            {"Erase it for good": lambda: self._forget(path)},
        )

    def _forget(self, path: Path) -> None:
        is_wiped = self._memory.forget(source=path)
        self._on_erased(path)
        pending = "" if is_wiped else " Its bytes leave the disk at the next write or open."
        self.outcome.value = paragraph(f"Erased {_short(path)} from the memory.{pending}", "erased")


def file_of(given: str) -> Path:
    """A chosen path as the memory would know it."""
    return real_path(os.path.expanduser(given.replace("\0", "")))  # noqa: PTH111


def _short(path: Path) -> str:
    here = real_path(".")
    return printable((path.relative_to(here) if path.is_relative_to(here) else path).as_posix())
