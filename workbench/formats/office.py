"""The zip archive of XML parts that a Word or an Excel file is."""

import posixpath
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from workbench.errors import InvalidInputError
from workbench.formats.file import MAX_NESTING, check_office_file, too_deep

Element = Any
"""An element of lxml, which has no types."""

_PARSING = {"resolve_entities": False, "remove_comments": True, "remove_pis": True}


class Relation(NamedTuple):
    """`target` is a part's name, or an address if the `kind` is "hyperlink"."""

    kind: str
    target: str


class Package:
    def __init__(self, path: Path, archive: zipfile.ZipFile) -> None:
        self._path, self._archive = path, archive
        self._names = {name.replace("\\", "/").lower(): name for name in archive.namelist()}
        self.main = self.parts_of("").get("officeDocument", "")

    def has(self, part: str) -> bool:
        return part.lower() in self._names

    def tree(self, part: str) -> Element:
        """An empty one if there is no such part."""
        from lxml import etree

        if not self.has(part):
            return etree.Element("missing")
        depth = 0
        with self._archive.open(self._names[part.lower()]) as stream:
            events = etree.iterparse(stream, ("start", "end"), huge_tree=True, **_PARSING)
            for event, _ in events:
                depth += 1 if event == "start" else -1
                if depth > MAX_NESTING:
                    raise too_deep(self._path)
        return events.root

    def stream(self, part: str, *names: str) -> Iterator[Element]:
        """The elements of these names in a large part. Each is emptied once it has been used."""
        from lxml import etree

        if self.has(part):
            with self._archive.open(self._names[part.lower()]) as stream:
                tags = [f"{{*}}{name}" for name in names]
                for _, element in etree.iterparse(stream, tag=tags, **_PARSING):
                    yield element
                    element.clear()

    def relations(self, part: str) -> dict[str, Relation]:
        """What this part refers to, by id."""
        folder, name = posixpath.split(part)
        found = {}
        for relation in self.tree(posixpath.join(folder, "_rels", f"{name}.rels")):
            kind, target = posixpath.basename(relation.get("Type", "")), relation.get("Target", "")
            if kind != "hyperlink":
                target = posixpath.join(folder, unquote(target).replace("\\", "/"))
                target = posixpath.normpath(target).lstrip("/")
            found[relation.get("Id", kind)] = Relation(kind, target)
        return found

    def parts_of(self, part: str) -> dict[str, str]:
        """What this part refers to, by kind."""
        return dict(self.relations(part).values())


@contextmanager
def opened(path: Path, content: str, program: str) -> Iterator[tuple[Package, Element]]:
    """The package and its main part, which must hold a `content` element."""
    check_office_file(path)
    with zipfile.ZipFile(path) as archive:
        package = Package(path, archive)
        main = package.tree(package.main)
        if main.find(f"{{*}}{content}") is None:
            raise InvalidInputError(
                f"{path} is no {program} file. Save it again as {path.suffix} from {program}."
            )
        yield package, main


# Strict and transitional files differ in their namespaces, so those are passed over.


@lru_cache(maxsize=1024)
def _local(tag: object) -> str:
    return str(tag).rpartition("}")[2]


def name_of(element: Element) -> str:
    return _local(element.tag)


def attribute(element: Element | None, name: str = "val", default: str = "") -> str:
    for key, value in () if element is None else element.items():
        if _local(key) == name:
            return str(value)
    return default


def value_of(holder: Element | None, child: str, default: str = "") -> str:
    """The `val` of a child, which is how most properties are given."""
    return default if holder is None else attribute(holder.find(f"{{*}}{child}"), "val", default)


def is_on(switch: Element | None) -> bool:
    return switch is not None and attribute(switch) not in ("0", "false", "off")


def whole(text: str, default: int = 0) -> int:
    return int(text) if len(text) < 10 and text.removeprefix("-").isdecimal() else default
