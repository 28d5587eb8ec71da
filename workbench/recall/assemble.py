"""The assemble stage: the selected passages as one text with numbered sources."""

from collections.abc import Iterable

from workbench.graph.records import Node
from workbench.recall.run import Run
from workbench.text.words import estimate_tokens

_SEPARATOR = "\n\n"


def assemble(run: Run) -> None:
    run.context = context_of(map(run.node, run.ids))


def context_of(nodes: Iterable[Node]) -> str:
    return _SEPARATOR.join(_entry(number, node) for number, node in enumerate(nodes, 1))


def tokens_of(number: int, node: Node) -> int:
    """What a passage takes of the budget, with its heading."""
    return estimate_tokens(_entry(number, node) + _SEPARATOR)


def _entry(number: int, node: Node) -> str:
    date = node.at.date().isoformat() if node.at else None
    origin = ", ".join(filter(None, (node.source, date)))
    header = " ".join(filter(None, (f"[{number}]", node.heading, origin and f"({origin})")))
    return f"{header}\n{node.text}".rstrip()
