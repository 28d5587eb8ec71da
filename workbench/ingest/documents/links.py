"""Addresses and wikilinks, as the links that `index.documents` resolves."""

import os
import re
from urllib.parse import unquote

from workbench.files import real_path
from workbench.graph.records import Name
from workbench.index.documents import WIKILINK
from workbench.ingest.file import File

_HAS_SCHEME = re.compile(r"[A-Za-z][\w+.-]*:|//")
_MEDIA = re.compile(
    r"\.(avif|bmp|gif|heic|ico|jpe?g|png|svg|tiff?|webp|excalidraw|flac|m4a|mp3|ogg|wav"
    r"|mkv|mov|mp4|webm)$",
    re.IGNORECASE,
)
_DOCUMENT_SUFFIX = re.compile(r"\.(md|markdown|txt|pdf|docx|html?|ipynb)$", re.IGNORECASE)
_LONGEST_ADDRESS = 2000


class Links:
    """The links that one file makes."""

    def __init__(self, file: File) -> None:
        self._file = file
        self._real_folders: dict[str, str] = {}

    def to_address(self, address: str) -> list[str]:
        """A relative address as "document#heading", or nothing."""
        if _HAS_SCHEME.match(address) or len(address) > _LONGEST_ADDRESS:
            return []
        path, _, anchor = address.partition("#")
        target, anchor = unquote(path.partition("?")[0]), unquote(anchor).replace("#", "")
        # As in a browser, a backslash is a slash. Windows would look up "//name" on the network.
        target = target.replace("\\", "/")
        if (
            target.startswith("//")
            or "\0" in target
            or _MEDIA.search(target)
            or not (target or anchor)
        ):
            return []
        return [f"{self._document(target) if target else self._file.document}#{anchor}"]

    def to_note(self, inside: str) -> list[str | Name]:
        """The link and the mention that [[inside]] makes."""
        target, *headings = (part.strip() for part in inside.split("|")[0].rstrip("\\").split("#"))
        anchor = headings[-1] if headings else ""
        if not target:
            return [f"{self._file.document}#{anchor}"] if anchor else []
        name = _DOCUMENT_SUFFIX.sub("", target.rpartition("/")[2])
        if _MEDIA.search(target) or not name:
            return []
        return [f"{WIKILINK}{target}#{anchor}", Name(name)]

    def _document(self, target: str) -> str:
        folder, _, name = target.rpartition("/")
        own_suffix = self._file.path.suffix
        suffix = own_suffix if "htm" in own_suffix.lower() else ".md"
        if name in ("", ".", ".."):
            folder, name = target, "README" if suffix == ".md" else "index"
        if folder not in self._real_folders:
            real = real_path(self._file.path.parent / folder)
            self._real_folders[folder] = real.as_posix().rstrip("/")
        document = f"{self._real_folders[folder]}/{name if '.' in name else name + suffix}"
        is_link = os.path.islink(document)  # noqa: PTH114 - Path's raises for a long name
        return real_path(document).as_posix() if is_link else document
