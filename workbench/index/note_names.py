"""Which document a wikilink means."""

import posixpath
import unicodedata
from collections import Counter
from collections.abc import MutableMapping
from typing import ClassVar

from workbench.graph.records import Node
from workbench.index.freezing import (
    COUNTER,
    on_shelf,
)
from workbench.index.shelf import as_json
from workbench.index.tally import count_down

WIKILINK = "[["
"""Starts a link that gives a note's name instead of a document's path."""

_NOTE_SUFFIXES = (".md", ".markdown")


def _folded(name: str) -> str:
    """The same in any case, composed or not, and with or without a note's suffix."""
    name = unicodedata.normalize("NFC", name.casefold())
    return name.rpartition(".")[0] if name.endswith(_NOTE_SUFFIXES) else name


def last_name(target: str) -> str:
    return _folded(target.rpartition("/")[2])


class NoteNames:
    """A file's name counts before an alias. Among equals, the file nearest to the link wins."""

    FROZEN: ClassVar = {
        "_known": on_shelf(
            as_json(
                lambda counts: list(counts.items()),
                lambda items: Counter({tuple(key): count for key, count in items}),
            )
        ),
        "_names": on_shelf(COUNTER),
    }

    def __init__(self) -> None:
        # By last name: how many passages give each document that name, or that alias.
        self._known: MutableMapping[str, Counter[tuple[str, str | None]]] = {}
        self._names: MutableMapping[str, Counter[str]] = {}
        self._resolved: dict[tuple[str, str], str | None] = {}

    def add(self, node: Node) -> None:
        self._resolved.clear()
        for name, document, alias in _names_given(node):
            self._known.setdefault(name, Counter())[document, alias] += 1
            self._names.setdefault(document, Counter())[name] += 1

    def remove(self, node: Node) -> None:
        self._resolved.clear()
        for name, document, alias in _names_given(node):
            count_down(self._known[name], (document, alias))
            count_down(self._names[document], name)
            if not self._known[name]:
                del self._known[name]
            if not self._names[document]:
                del self._names[document]

    def of(self, document: str) -> list[str]:
        """The last names of the links that may mean this document."""
        return list(self._names.get(document, ()))

    def resolve(self, target: str, source: str) -> str | None:
        link = target, source.rpartition("/")[0]
        if link not in self._resolved:
            self._resolved[link] = self._nearest(*link)
        return self._resolved[link]

    def _nearest(self, target: str, folder: str) -> str | None:
        wanted, here = _folded(target), folder.split("/")
        is_relative = target.startswith(("./", "../"))
        ending = _folded(posixpath.normpath(f"{folder}/{target}")) if is_relative else wanted
        ranked = []
        for document, alias in self._known.get(last_name(target), ()):
            is_at_path = f"/{_folded(document)}".endswith(f"/{ending.lstrip('/')}")
            if is_at_path if alias is None else alias == wanted:
                there = document.split("/")[:-1]
                shared = len(posixpath.commonprefix([here, there]))
                ranked.append((alias is not None, -shared, len(there), document))
        return min(ranked)[-1] if ranked else None


def _names_given(node: Node) -> list[tuple[str, str, str | None]]:
    if not node.document or node.document != node.file:
        return []
    aliases = [name.text for name in node.names if name.role == "alias"]
    named = [(last_name(alias), node.document, _folded(alias)) for alias in aliases]
    return [(last_name(node.document), node.document, None), *named]
