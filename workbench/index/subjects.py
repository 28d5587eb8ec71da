"""What each passage is about, and which subjects hold each term."""

from workbench.graph.records import Node
from workbench.index.tally import discard
from workbench.text.names import TITLE_SEPARATOR, names_in_title, without_parenthesis
from workbench.text.subjects import names_in_opening
from workbench.text.words import major_terms

# The sorted terms of a name.
Subject = tuple[str, ...]


def names_of(node: Node) -> dict[str, str]:
    """From the title; failing that from the opening words, which in dialogue only greet."""
    if node.title or node.speaker:
        return names_in_title(node.title)
    return names_in_opening(node.text)


class SubjectIndex:
    def __init__(self) -> None:
        self.of: dict[int, Subject] = {}
        self.passages: dict[Subject, set[int]] = {}
        self.holding: dict[str, set[Subject]] = {}

    def add(self, slot: int, node: Node) -> None:
        heading = without_parenthesis((node.title or "").split(TITLE_SEPARATOR)[-1])
        name = heading or next(iter(names_of(node).values()), "")
        if subject := tuple(sorted(set(major_terms(name)))):
            self.of[slot] = subject
            self.passages.setdefault(subject, set()).add(slot)
            for term in subject:
                self.holding.setdefault(term, set()).add(subject)

    def remove(self, slot: int) -> None:
        if subject := self.of.pop(slot, None):
            discard(self.passages, subject, slot)
            for term in () if subject in self.passages else subject:
                discard(self.holding, term, subject)
