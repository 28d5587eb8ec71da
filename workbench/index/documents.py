"""Which passages were cut from which document, and the links between documents."""

from collections.abc import Iterator, Mapping

from workbench.graph.records import Node
from workbench.index.tally import discard
from workbench.text.names import TITLE_SEPARATOR
from workbench.text.words import key_of


class DocumentIndex:
    """A link is "document#heading". It is resolved on reading, so its target may come later."""

    def __init__(self, nodes: Mapping[int, Node]) -> None:
        self._nodes = nodes
        self.members: dict[str, set[int]] = {}
        self._linked_from: dict[str, set[tuple[int, str]]] = {}

    def add(self, slot: int, node: Node) -> None:
        if node.document:
            self.members.setdefault(node.document, set()).add(slot)
        for link in node.links:
            self._linked_from.setdefault(link.rpartition("#")[0], set()).add((slot, link))

    def remove(self, slot: int, node: Node) -> None:
        if node.document:
            discard(self.members, node.document, slot)
        for link in node.links:
            discard(self._linked_from, link.rpartition("#")[0], (slot, link))

    def targets(self, link: str) -> set[int]:
        """The passages under the linked heading; failing that, all of the linked document."""
        document, _, anchor = link.rpartition("#")
        members = self.members.get(document, set())
        section = {slot for slot in members if anchor and self._is_under(slot, anchor)}
        return section or members

    def links_to(self, slot: int) -> Iterator[tuple[list[int], int]]:
        """For each link that reaches this passage: who makes it, and how many it reaches."""
        makers: dict[str, list[int]] = {}
        for source, link in self._linked_from.get(self._nodes[slot].document or "", ()):
            makers.setdefault(link, []).append(source)
        for link, sources in sorted(makers.items()):
            if slot in (targets := self.targets(link)):
                yield sources, len(targets)

    def _is_under(self, slot: int, anchor: str) -> bool:
        headings = (self._nodes[slot].title or "").split(TITLE_SEPARATOR)
        return _squeezed(anchor) in map(_squeezed, headings)


def _squeezed(heading: str) -> str:
    """Site generators differ in what they do with punctuation in an anchor, so ignore it."""
    return key_of(heading).replace(" ", "").replace("'", "")
