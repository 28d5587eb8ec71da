"""What a question needs, and which of a memory's passages that is."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from workbench import checks
from workbench.errors import InvalidInputError
from workbench.graph import ids
from workbench.graph.records import Node
from workbench.graph.where import Where
from workbench.index.index import Index
from workbench.text.words import count_terms, is_minor, is_unspaced, key_of

_POSITION = re.compile(r":([a-z]+ )?\d+(-\d+)?$")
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
        if quote is not None and not (key_of(quote) and _holds(key_of(node.text), key_of(quote))):
            raise InvalidInputError(
                f"The quote is not in “{node.label}”. Copy whole words from it."
            )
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
        """The quote decides where the id's passage no longer holds it but another does."""
        own = index.slots.keys() & [self.id]
        words = key_of(self.quote or "")
        if not words or (own and _holds(key_of(index.node(min(own)).text), words)):
            return own
        is_from = Where({"source": self.source} if self.source else {})
        terms = [term for term in count_terms(words) if not is_minor(term)]
        rare = sorted(terms, key=index.terms.idf)[len(terms) // 2 :] or list(count_terms(words))
        slots = {slot for term in rare for slot in index.terms.holding_all([term])}
        texts = {n.id: key_of(n.text) for n in map(index.nodes.__getitem__, slots) if is_from(n)}
        whole = {node_id for node_id, text in texts.items() if _holds(text, words)}
        parts = {i for i, text in texts.items() if _holds_part(text.split(), words.split())}
        return whole or own or parts


def _holds(text: str, words: str) -> bool:
    """As whole words, in scripts that have spaces."""
    return f" {words} " in f" {text} " or (is_unspaced(words) and words in text)


def _holds_part(text: list[str], quote: list[str]) -> bool:
    """Whether a cut through the quote could have made this chunk, and left it enough."""
    sizes = range(max(2, math.floor(_ENOUGH_OF_QUOTE * len(quote))), min(len(quote), len(text)) + 1)
    if any(text[-size:] == quote[:size] or text[:size] == quote[-size:] for size in sizes):
        return True
    return len(text) >= _FEWEST_WORDS and _holds(" ".join(quote), " ".join(text))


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
