"""Which passages were cut from which document, and the links between documents."""

from collections.abc import Iterator, Mapping

from workbench.graph.records import Node
from workbench.index.tally import discard
from workbench.text.names import TITLE_SEPARATOR
from workbench.text.words import key_of

# A document and one of its headings. No heading stands for the whole document.
Place = tuple[str, str]


class DocumentIndex:
    """A link is "document#heading". It is resolved on reading, so its target may come later."""

    def __init__(self, nodes: Mapping[int, Node]) -> None:
        self._nodes = nodes
        self.members: dict[str, set[int]] = {}
        self._sections: dict[Place, set[int]] = {}
        self._linkers: dict[Place, set[int]] = {}
        self._linked_headings: dict[str, set[str]] = {}

    def add(self, slot: int, node: Node) -> None:
        if node.document:
            self.members.setdefault(node.document, set()).add(slot)
        for place in _places_holding(node):
            self._sections.setdefault(place, set()).add(slot)
        for place in _places_linked(node):
            self._linkers.setdefault(place, set()).add(slot)
            self._linked_headings.setdefault(place[0], set()).add(place[1])

    def remove(self, slot: int, node: Node) -> None:
        if node.document:
            discard(self.members, node.document, slot)
        for place in _places_holding(node):
            discard(self._sections, place, slot)
        for place in _places_linked(node):
            discard(self._linkers, place, slot)
            if place not in self._linkers:
                discard(self._linked_headings, *place)

    def links_from(self, slot: int) -> Iterator[set[int]]:
        """For each link: the passages under its heading; failing that, all of another document."""
        node = self._nodes[slot]
        for place in _places_linked(node):
            whole = self.members.get(place[0]) if place[0] != node.document else None
            if targets := self._sections.get(place) or whole:
                yield targets

    def links_to(self, slot: int) -> Iterator[tuple[list[int], int]]:
        """For each link that reaches this passage: who makes it, and how many it reaches."""
        document = self._nodes[slot].document or ""
        for heading in sorted(self._linked_headings.get(document, ())):
            section, sources = (
                self._sections.get((document, heading)),
                self._linkers[document, heading],
            )
            if section is None:
                if outsiders := list(sources - self.members[document]):
                    yield outsiders, len(self.members[document])
            elif slot in section:
                yield list(sources), len(section)


def _places_holding(node: Node) -> set[Place]:
    if not node.document or not node.file:
        return set()
    headings = map(_squeezed, (node.title or "").split(TITLE_SEPARATOR))
    return {(node.document, heading) for heading in headings if heading}


def _places_linked(node: Node) -> list[Place]:
    parts = (link.rpartition("#") for link in node.links)
    return sorted({(document, _squeezed(anchor)) for document, _, anchor in parts})


def _squeezed(heading: str) -> str:
    """Site generators differ in what they do with punctuation in an anchor, so ignore it."""
    return key_of(heading).replace(" ", "").replace("'", "")
