"""The converter's first step: a path box, a folder browser and uploads."""

import os
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from itertools import count
from pathlib import Path, PureWindowsPath
from typing import Any

import ipywidgets

from workbench.errors import InvalidInputError
from workbench.files import NOT_UTF8
from workbench.ingest.report import printable
from workbench.widgets.converter_html import paragraph
from workbench.widgets.lifetime import close_whole

UPLOADS = Path("uploads")
_MOST_ENTRIES = 500
_MOST_CHIPS = 12

Guard = Callable[[], AbstractContextManager[None]]


def save_upload(name: str, content: bytes) -> Path:
    """Under its base name, which gets a number if a different file has it."""
    # A Windows path splits at both kinds of slash.
    base = Path(PureWindowsPath(name).name.strip(". ") or "upload")
    try:
        UPLOADS.mkdir(exist_ok=True)
        names = (f"{base.stem} ({n}){base.suffix}" if n > 1 else base for n in count(1))
        for path in (UPLOADS / numbered for numbered in names):
            if not os.path.lexists(path):
                with path.open("xb") as file:
                    file.write(content)
                break
            is_as_long = path.is_file() and path.stat().st_size == len(content)
            if is_as_long and path.read_bytes() == content:
                break
    except UnicodeEncodeError:
        raise InvalidInputError(f"{UPLOADS / base} cannot be written. {NOT_UTF8}") from None
    except OSError as error:
        raise InvalidInputError(
            f"{UPLOADS / base} cannot be written ({error.strerror}). Put the file in another "
            "folder, and give its path."
        ) from None
    return path


class Chooser(ipywidgets.VBox):  # type: ignore[misc]
    """Calls `on_change` with the paths that the user wants, and shows those given to `show`."""

    def __init__(self, on_change: Callable[[list[str]], None], guard: Guard) -> None:
        self._on_change, self._guard = on_change, guard
        self._paths: tuple[str, ...] = ()
        self._folder = Path()
        self.path = ipywidgets.Text(
            placeholder="Type the path of a file or folder, and press Enter",
            continuous_update=False,
        ).add_class("sce-c-grow")
        self.upload = ipywidgets.FileUpload(
            multiple=True, tooltip=f"Copies the files to {UPLOADS}/, up to 10 MB at a time"
        )
        self.entries = ipywidgets.SelectMultiple(rows=5).add_class("sce-c-grow")
        self.up = self._button("Up", lambda: self._open(self._folder / os.pardir), icon="arrow-up")
        self.enter = self._button("Open", lambda: self._open(self.entries.value[0]), icon="folder")
        self.add = self._button("", lambda: self._add(self.entries.value or [self._folder]))
        self._place = ipywidgets.HTML().add_class("sce-c-grow")
        self._chips = ipywidgets.HBox().add_class("sce-c-row")
        rows = [
            [self.path, self.upload],
            [self.entries],
            [self._place, self.up, self.enter, self.add],
        ]
        super().__init__([*(ipywidgets.HBox(r).add_class("sce-c-row") for r in rows), self._chips])
        self.path.observe(self._typed, "value")
        self.upload.observe(self._uploaded, "value")
        self.entries.observe(self._selected, "value")
        with guard():
            self._open(self._folder)

    def show(self, paths: tuple[str, ...]) -> None:
        if paths == self._paths:
            return
        self._paths, old = paths, self._chips.children
        chips = [self._chip(printable(path), {path}) for path in paths[:_MOST_CHIPS]]
        if rest := set(paths[_MOST_CHIPS:]):
            chips.append(self._chip(f"{len(rest):,} more", rest))
        self._chips.children = chips
        for chip in old:
            close_whole(chip)

    def _chip(self, label: str, paths: set[str]) -> Any:
        def remove() -> None:
            self._on_change([path for path in self._paths if path not in paths])

        short = label if len(label) <= 60 else f"…{label[-59:]}"
        chip = self._button(short, remove, icon="times", tooltip=f"Leave out {label}")
        return chip.add_class("sce-c-chip")

    def _button(self, description: str, action: Callable[[], None], **looks: str) -> Any:
        def clicked(_: object) -> None:
            with self._guard():
                action()

        button = ipywidgets.Button(description=description, **looks)
        button.on_click(clicked)
        return button

    def _add(self, paths: Iterable[str | Path]) -> None:
        self._on_change([*self._paths, *map(str, paths)])
        self.entries.value = ()

    def _open(self, given: Path) -> None:
        folder = Path(os.path.normpath(given))
        try:
            with os.scandir(folder) as found:
                entries = sorted(
                    (not os.path.isdir(entry), entry.name.casefold(), entry.name)  # noqa: PTH112
                    for entry in found
                    if not entry.name.startswith(".") and entry.name != "__pycache__"
                )
        except OSError as error:
            raise InvalidInputError(f"{folder} cannot be opened ({error.strerror}).") from None
        self._folder = folder
        self.entries.options = [
            (printable(name) + ("" if is_file else "/"), folder / name)
            for is_file, _, name in entries[:_MOST_ENTRIES]
        ]
        place = "the notebook's folder" if folder == Path() else f"{folder.as_posix()}/"
        part = f" (the first {_MOST_ENTRIES} entries)" if len(entries) > _MOST_ENTRIES else ""
        self._place.value = paragraph(f"In {place}{part}")
        self._selected()

    def _selected(self, _: object = None) -> None:
        selected = self.entries.value
        self.enter.disabled = len(selected) != 1 or not os.path.isdir(selected[0])  # noqa: PTH112
        self.add.description = "Add selected" if selected else "Add this folder"

    def _typed(self, change: Any) -> None:
        # Windows copies a path with quotes around it.
        if typed := change.new.strip().strip('"'):
            with self._guard():
                if not os.path.exists(os.path.expanduser(typed)):  # noqa: PTH110, PTH111
                    raise InvalidInputError(
                        f"There is no file or folder {typed[:200]!r}. Give its whole path, or "
                        "its path from the notebook's folder."
                    )
                self.path.value = ""
                self._add([typed])

    def _uploaded(self, change: Any) -> None:
        if change.new:
            with self._guard():
                # Lets go of the bytes, and lets the same file be sent again.
                self.upload.value = ()
                saved = [save_upload(file.name, file.content.tobytes()) for file in change.new]
                self._open(self._folder)
                self._add(saved)
