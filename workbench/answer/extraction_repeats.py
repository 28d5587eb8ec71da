"""Whether two sentences say the same."""

from collections.abc import Iterable

import regex

from workbench.answer.extraction_finds import particulars
from workbench.graph.records import Node
from workbench.text.words import split, terms_of_word

# Other stop words stay, since "before" and "after" make different facts.
_EMPTY = frozenset("a an the is are s also really that".split())
_LEAST_SHARED = 0.75
# What terms leave out: the sign and unit of a figure, a symbol, the end of "A-", a capital.
_SIGNS = regex.compile(
    r"[-−–]?\d+(?:[.,:/]\d+)*(?: ?[A-Za-zµ]{1,2}\b)?|[\p{S}%]|\w[-−–](?!\w)|\b\p{L}+\p{Lu}\w*"
)


def wording(text: str) -> list[str]:
    terms = (terms_of_word(word) for word in split(text)[0])
    # In a script without spaces the characters come first, and then their pairs.
    found = (term.strip() for parts in terms for term in parts[: (len(parts) + 1) // 2])
    return [term for term in found if term not in _EMPTY]


def repeats(a: str, b: str) -> bool:
    """One has all the other's words in the same order, few more, and no other figure or "not"."""
    short, long = sorted((wording(a), wording(b)), key=len)
    rest = iter(long)
    return (
        len(short) >= _LEAST_SHARED * len(long)
        and all(term in rest for term in short)
        and particulars(a) == particulars(b)
        and _SIGNS.findall(a) == _SIGNS.findall(b)
    )


class Wordings:
    """Nodes by their words, so that finding a repeat does not compare it with them all."""

    def __init__(self, nodes: Iterable[Node]) -> None:
        self._texts: dict[str, str] = {}
        self._holding: dict[str, set[str]] = {}
        for node in nodes:
            self.add(node)

    def add(self, node: Node) -> None:
        self._texts[node.id] = node.text
        for term in wording(node.text):
            self._holding.setdefault(term, set()).add(node.id)

    def repeated_by(self, text: str) -> list[str]:
        holders = sorted((self._holding.get(term, set()) for term in wording(text)), key=len)
        # A repeat lacks at most a quarter of the words, so it has one of the rarest few.
        candidates = set().union(*holders[: int(len(holders) * (1 - _LEAST_SHARED)) + 1])
        return [node_id for node_id in sorted(candidates) if repeats(text, self._texts[node_id])]
