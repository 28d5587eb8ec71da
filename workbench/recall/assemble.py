"""The assemble stage: the selected passages as one text with numbered sources."""

from collections.abc import Iterable, Sequence

from workbench.graph.records import Node
from workbench.index.index import Index
from workbench.recall.conflicts import opponents, successors
from workbench.recall.run import Run
from workbench.text.words import estimate_tokens

_SEPARATOR = "\n\n"


def assemble(run: Run) -> None:
    run.context = _SEPARATOR.join(
        _entry(place + 1, run.node(node_id), cautions(run.index, node_id, run.ids[:place]))
        for place, node_id in enumerate(run.ids)
    )


def context_of(nodes: Iterable[Node]) -> str:
    return _SEPARATOR.join(_entry(number, node, ()) for number, node in enumerate(nodes, 1))


def tokens_of(number: int, node: Node, remarks: Sequence[str] = ()) -> int:
    """What a passage takes of the budget, with its heading."""
    return estimate_tokens(_entry(number, node, remarks) + _SEPARATOR)


def cautions(index: Index, node_id: str, before: Sequence[str]) -> list[str]:
    """What a reader must know of a passage that follows these in a context."""
    against = (other for other in opponents(index, node_id) if other in before)
    conflicts = [f"conflicts with [{before.index(other) + 1}]" for other in against]
    return ["superseded"] if successors(index, node_id) else conflicts


def _entry(number: int, node: Node, remarks: Sequence[str]) -> str:
    date = node.at.date().isoformat() if node.at else None
    origin = ", ".join(filter(None, (node.source, date, *remarks)))
    header = " ".join(filter(None, (f"[{number}]", node.heading, origin and f"({origin})")))
    return f"{header}\n{node.text}".rstrip()
