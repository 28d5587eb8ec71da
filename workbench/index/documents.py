"""Which passages were cut from which document, and the links between documents."""

import posixpath
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, MutableMapping
from typing import ClassVar

from workbench.graph.records import Node
from workbench.index.arrays import (
    COUNTER,
    PART,
    SET,
    TUPLE_SET,
    as_json,
    count_down,
    discard,
    on_shelf,
)
from workbench.text.names import TITLE_SEPARATOR
from workbench.text.words import key_of

WIKILINK = "[["
"""Starts a link that gives a note's name instead of a document's path."""

_NOTE_SUFFIXES = (".md", ".markdown")

# A document and one of its headings. No heading stands for the whole document.
Place = tuple[str, str]

_BLOCK_ID = re.compile(r"\^(?<!\S\^)[A-Za-z0-9-]+(?=[ \t]*$)", re.MULTILINE)


# Which document a wikilink means.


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


# Which passages were cut from which document, and the links between documents.


class DocumentIndex:
    """A link is "document#heading" or "[[name#heading".

    It is resolved on reading, so its target may come later.
    """

    FROZEN: ClassVar = {
        **dict.fromkeys(("members", "_sections", "_linkers"), on_shelf(SET)),
        "_linked": on_shelf(TUPLE_SET),
        "_notes": PART,
    }

    def __init__(self, nodes: Mapping[int, Node]) -> None:
        self._nodes = nodes
        self.members: MutableMapping[str, set[int]] = {}
        self._sections: MutableMapping[Place, set[int]] = {}
        self._linkers: MutableMapping[Place, set[int]] = {}
        # The places linked to, by their document or by a wikilink's last name.
        self._linked: MutableMapping[str, set[Place]] = {}
        self._notes = NoteNames()

    def update(self, removed: Mapping[int, Node], added: Mapping[int, Node]) -> None:
        for slot, node in removed.items():
            self.remove(slot, node)
        for slot, node in added.items():
            self.add(slot, node)

    def add(self, slot: int, node: Node) -> None:
        if node.document:
            self.members.setdefault(node.document, set()).add(slot)
        self._notes.add(node)
        for place in _places_holding(node):
            self._sections.setdefault(place, set()).add(slot)
        for place in _places_linked(node):
            self._linkers.setdefault(place, set()).add(slot)
            self._linked.setdefault(_filed_under(place), set()).add(place)

    def remove(self, slot: int, node: Node) -> None:
        if node.document:
            discard(self.members, node.document, slot)
        self._notes.remove(node)
        for place in _places_holding(node):
            discard(self._sections, place, slot)
        for place in _places_linked(node):
            discard(self._linkers, place, slot)
            if place not in self._linkers:
                discard(self._linked, _filed_under(place), place)

    def links_from(self, slot: int) -> Iterator[set[int]]:
        """For each link: the passages under its heading; failing that, all of another document."""
        node = self._nodes[slot]
        places = {(self._meant(to, slot), heading) for to, heading in _places_linked(node)}
        for place in sorted(places):
            whole = self.members.get(place[0]) if place[0] != node.document else None
            if targets := self._sections.get(place) or whole:
                yield targets

    def links_to(self, slot: int) -> Iterator[tuple[list[int], int]]:
        """For each link that reaches this passage: who makes it, and how many it reaches."""
        document = self._nodes[slot].document or ""
        for heading, sources in sorted(self._linkers_of(document).items()):
            section = self._sections.get((document, heading))
            if section is None:
                if outsiders := list(sources - self.members[document]):
                    yield outsiders, len(self.members[document])
            elif slot in section:
                yield list(sources), len(section)

    def _meant(self, target: str, slot: int) -> str:
        """The document that a link in this passage leads to, or "" if there is none."""
        if not target.startswith(WIKILINK):
            return target
        source = self._nodes[slot].document or ""
        return self._notes.resolve(target.removeprefix(WIKILINK), source) or ""

    def _linkers_of(self, document: str) -> dict[str, set[int]]:
        """By heading: the passages that link to it in this document."""
        found: dict[str, set[int]] = {}
        for key in (document, *(WIKILINK + name for name in self._notes.of(document))):
            for target, heading in self._linked.get(key, ()):
                linkers = self._linkers[target, heading]
                if sources := {slot for slot in linkers if self._meant(target, slot) == document}:
                    found.setdefault(heading, set()).update(sources)
        return found


def _filed_under(place: Place) -> str:
    name = place[0].removeprefix(WIKILINK)
    return name if name == place[0] else WIKILINK + last_name(name)


def _places_holding(node: Node) -> set[Place]:
    if not node.document or not node.file:
        return set()
    anchors = (*(node.title or "").split(TITLE_SEPARATOR), *_BLOCK_ID.findall(node.text))
    return {(node.document, anchor) for anchor in map(_squeezed, anchors) if anchor}


def _places_linked(node: Node) -> list[Place]:
    parts = (link.rpartition("#") for link in node.links)
    return sorted({(document, _squeezed(anchor)) for document, _, anchor in parts})


def _squeezed(heading: str) -> str:
    """Site generators differ in what they do with punctuation in an anchor, so ignore it."""
    if heading.startswith("^"):
        return heading.lower()
    return key_of(heading).replace(" ", "").replace("'", "")
