"""Facts that repeat or contradict each other."""

import math
import re
import unicodedata
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping

from workbench.graph.records import CONTRADICTION, Node
from workbench.index.index import Index
from workbench.index.times import seconds
from workbench.recall.validity import Then, has_ended

_INDENTED = re.compile(r"\n[ \t]+\S")


def opponents(index: Index, node_id: str, then: Then | None = None) -> list[str]:
    """The nodes that contradict this one then, or else now, unless either has ended."""
    links = [s for s in index.synapses.special.at(node_id) if s.kind == CONTRADICTION]
    if not links or has_ended(index, node_id, then):
        return []
    time = then or Then.at(index.now)
    others = {s.other_end(node_id) for s in links if not (time.is_before(s) or time.is_after(s))}
    return sorted(
        o for o in others if not (has_ended(index, o, time) or _is_unwritten(index, o, time))
    )


def _is_unwritten(index: Index, node_id: str, then: Then) -> bool:
    return seconds(index.node(node_id).at, -math.inf) > then.written_by


def statement_of(node: Node, wording: str | None = None) -> Hashable:
    """What is said, by whom and when. `wording` is that of its text, if at hand."""
    said = wording or wording_of(node.text) or (node.id,)
    return said, node.title, node.speaker, node.thread, node.at


def wording_of(text: str) -> str:
    """However it is wrapped or encoded. Any sign or capital may matter, and so may an indent."""
    text = unicodedata.normalize("NFC", text).strip()
    return " ".join(text.split()) + "".join(_INDENTED.findall(text))


def corrections_of_copies(
    index: Index, nodes: Iterable[Node], latest: Mapping[str, tuple[str, ...]]
) -> dict[str, tuple[str, ...]]:
    """For those that repeat a superseded node of `latest`: what has replaced that since."""
    replaced: dict[Hashable, list[str]] = {}
    for old in latest:
        replaced.setdefault(statement_of(index.node(old)), []).append(old)
    corrections = {}
    for node in nodes:
        olds = () if node.id in latest else replaced.get(statement_of(node), ())
        if not olds:
            continue
        news = {
            new for old in olds if index.node(old).metadata == node.metadata for new in latest[old]
        }
        # A fact may change back, and then the copy is the newer statement.
        later = sorted(new for new in news if not _is_newer(index, node, index.node(new)))
        if later and node.id not in news:
            corrections[node.id] = tuple(later)
    return corrections


def _is_newer(index: Index, node: Node, other: Node) -> bool:
    """By when they happened if both say so, and else by when they were written."""
    if node.at and other.at:
        return node.at > other.at
    return (node.created or index.now) > (other.created or index.now)


def conflicts_among(
    index: Index, node_ids: Collection[str], then: Then
) -> Iterator[tuple[str, str]]:
    """Each pair once, in the order given."""
    places = {node_id: place for place, node_id in enumerate(node_ids)}
    for node_id, place in places.items():
        yield from (
            (node_id, o) for o in opponents(index, node_id, then) if places.get(o, -1) > place
        )
