"""What a question needs, and which of a memory's passages that is."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any

from workbench import checks
from workbench.errors import InvalidInputError
from workbench.graph import ids
from workbench.graph.records import Node
from workbench.index.index import Index
from workbench.recall.where import Where
from workbench.text.words import count_terms, is_minor, key_of

_POSITION = re.compile(r":\d+(-\d+)?$")
# Of a quote that a new cut has split, a chunk must hold this share, or lie wholly inside it.
_ENOUGH_OF_QUOTE = 0.5
_FEWEST_WORDS = 5


@dataclass(frozen=True)
class Label:
    """A passage by `id`, or by `source` and `quote`, which still holds after re-chunking."""

    id: str | None = None
    source: str | None = None
    quote: str | None = None

    @classmethod
    def of(cls, node: Node, quote: str | None = None) -> "Label":
        if quote is not None and not (key_of(quote) and key_of(quote) in key_of(node.text)):
            raise InvalidInputError(f"The quote is not in “{node.label}”. Copy it from the text.")
        is_lasting = not node.id.startswith(ids.PREFIX) or not key_of(node.text)
        source = node.source and _POSITION.sub("", node.source)
        return cls(node.id if is_lasting else None, source, quote or node.text)

    @classmethod
    def read(cls, written: object) -> "Label":
        if not isinstance(written, Mapping):
            return cls(id=checks.label("A gold id", written))
        given = {
            k: written[k] for k in ("id", "source", "quote") if written.get(k) not in (None, "")
        }
        if not given.keys() & {"id", "quote"}:
            raise InvalidInputError(
                f"A label needs an id, or a quote and its source; got {written}."
            )
        return cls(**{name: checks.label(name, value) for name, value in given.items()})

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value}

    def passages(self, index: Index) -> set[str]:
        if self.id in index.slots:
            return {self.id}
        if not self.quote or not (words := key_of(self.quote)):
            return set()
        is_from = Where({"source": self.source} if self.source else {})
        terms = [term for term in count_terms(self.quote) if not is_minor(term)]
        rare = sorted(terms, key=index.terms.idf)[len(terms) // 2 :] or list(
            count_terms(self.quote)
        )
        slots = {slot for term in rare for slot in index.terms.holding_all([term])}
        texts = {n.id: key_of(n.text) for n in map(index.nodes.__getitem__, slots) if is_from(n)}
        whole = {node_id for node_id, text in texts.items() if words in text}
        return whole or {i for i, text in texts.items() if _holds_part(text.split(), words.split())}


def _holds_part(text: list[str], quote: list[str]) -> bool:
    shared = SequenceMatcher(None, text, quote, autojunk=False).find_longest_match().size
    return (
        shared >= max(1, _ENOUGH_OF_QUOTE * (len(quote) - 1))
        or shared == len(text) >= _FEWEST_WORDS
    )


@dataclass(frozen=True)
class Gold:
    """One thing that a question needs. Any of the labels supplies it. `gain` weighs it in nDCG."""

    labels: tuple[Label, ...]
    gain: float = 1.0

    @classmethod
    def read(cls, written: object) -> "Gold":
        """An id, a label as a dict, or a list of these that means "any of"."""
        many = written if isinstance(written, list | tuple) and written else [written]
        return cls(tuple(map(Label.read, many)))

    def passages(self, index: Index) -> frozenset[str]:
        return frozenset().union(*(label.passages(index) for label in self.labels))
