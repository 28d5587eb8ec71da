"""Addresses, wikilinks and anchors, as the links that `index.documents` resolves."""

import os
import re
from urllib.parse import unquote

from workbench.files import real_path
from workbench.formats.file import File, document_of
from workbench.graph.records import Name
from workbench.index.documents import LABEL, WIKILINK

_HAS_SCHEME = re.compile(r"[A-Za-z][\w+.-]*:|//")
_MEDIA = re.compile(
    r"\.(avif|bmp|gif|heic|ico|jpe?g|png|svg|tiff?|webp|excalidraw|flac|m4a|mp3|ogg|wav"
    r"|mkv|mov|mp4|webm)$",
    re.IGNORECASE,
)
_DOCUMENT_SUFFIX = re.compile(r"\.(md|markdown|txt|pdf|docx|html?|ipynb)$", re.IGNORECASE)
_LONGEST_ADDRESS = 2000
_LONGEST_ANCHOR = 200


class Links:
    """The links that one file makes."""

    def __init__(self, file: File) -> None:
        self._file = file
        self._real_folders: dict[str, str] = {}

    def to_address(self, address: str, *, by_name: bool = False) -> list[str]:
        """A relative address as "document#heading", or nothing.

        `by_name` is for a vault, where an address may also be a note's name or the end of its path.
        """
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
        document = self._document(target) if target else document_of(self._file)
        may_be_name = by_name and target and not target.startswith(".") and target[-1] != "/"
        if may_be_name and not os.path.exists(document):  # noqa: PTH110 - Path's may raise
            return [f"{WIKILINK}{target.lstrip('/')}#{anchor}"]
        return [f"{document}#{anchor}"]

    def to_note(self, inside: str) -> list[str | Name]:
        """The link and the mention that [[inside]] makes."""
        target, *headings = (part.strip() for part in inside.split("|")[0].rstrip("\\").split("#"))
        anchor = headings[-1] if headings else ""
        if not target:
            return [f"{document_of(self._file)}#{anchor}"] if anchor else []
        name = _DOCUMENT_SUFFIX.sub("", target.rpartition("/")[2])
        if _MEDIA.search(target) or not name:
            return []
        return [f"{WIKILINK}{target}#{anchor}", Name(name)]

    @staticmethod
    def anchor(name: str) -> list[Name]:
        """A place that "document#name" points at."""
        return [Name(name, role="anchor")] if 0 < len(name) <= _LONGEST_ANCHOR else []

    @staticmethod
    def label(name: str) -> list[Name]:
        """A place that any document may point at by this name alone, as in Sphinx."""
        return Links.anchor(_as_label(name))

    @staticmethod
    def to_label(name: str) -> list[str]:
        return [f"{WIKILINK}{_as_label(name)}#{_as_label(name)}"]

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


def _as_label(name: str) -> str:
    return LABEL + re.sub(r"[\s/#]+", "-", name.strip().lower())
