"""What each passage is about, and which subjects hold each term."""

from collections.abc import MutableMapping
from typing import ClassVar

from workbench.graph.records import Node
from workbench.index.freezing import (
    SET,
    TUPLE_SET,
    on_shelf,
)
from workbench.index.shelf import as_json
from workbench.index.tally import discard
from workbench.text.names import (
    TITLE_SEPARATOR,
    names_in_opening,
    names_in_title,
    without_parenthesis,
)
from workbench.text.words import major_terms

# The sorted terms of a name.
Subject = tuple[str, ...]


def names_of(node: Node) -> dict[str, str]:
    """From the title; failing that from the opening words, which in dialogue only greet."""
    if node.title or node.speaker:
        return names_in_title(node.title)
    return names_in_opening(node.text)


class SubjectIndex:
    FROZEN: ClassVar = {
        "of": on_shelf(as_json(restored=tuple)),
        "passages": on_shelf(SET),
        "holding": on_shelf(TUPLE_SET),
    }

    def __init__(self) -> None:
        self.of: MutableMapping[int, Subject] = {}
        self.passages: MutableMapping[Subject, set[int]] = {}
        self.holding: MutableMapping[str, set[Subject]] = {}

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
