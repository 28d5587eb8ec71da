"""Which passages were cut from which document, and the links between documents."""

import re
from collections.abc import Iterator, Mapping, MutableMapping
from typing import ClassVar

from workbench.graph.records import Node
from workbench.index.freezing import (
    PART,
    SET,
    TUPLE_SET,
    on_shelf,
)
from workbench.index.note_names import WIKILINK, NoteNames, last_name
from workbench.index.tally import discard
from workbench.text.names import TITLE_SEPARATOR
from workbench.text.words import key_of

# A document and one of its headings. No heading stands for the whole document.
Place = tuple[str, str]

_BLOCK_ID = re.compile(r"\^(?<!\S\^)[A-Za-z0-9-]+(?=[ \t]*$)", re.MULTILINE)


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
