"""Facts that repeat, contradict or replace each other."""

import heapq
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping

from workbench.graph.records import CONTRADICTION, SUPERSEDES, Node
from workbench.index.index import Index

_INDENTED = re.compile(r"\n[ \t]+\S")


def opponents(index: Index, node_id: str) -> list[str]:
    """The nodes that contradict this one, unless either of the two has been superseded."""
    synapses = index.synapses.special.at(node_id)
    others = {s.other_end(node_id) for s in synapses if s.kind == CONTRADICTION}
    if not others or successors(index, node_id):
        return []
    return sorted(other for other in others if not successors(index, other))


def successors(index: Index, node_id: str) -> list[str]:
    synapses = index.synapses.special.at(node_id)
    return sorted(s.source for s in synapses if s.kind == SUPERSEDES and s.target == node_id)


def latest_successors(
    index: Index, node_ids: Iterable[str], allows: Callable[[str], bool]
) -> dict[str, tuple[str, ...]]:
    """For those that are superseded: the last allowed node of each chain that replaces them."""
    wanted = sorted(node_id for node_id in node_ids if successors(index, node_id))
    newer: dict[str, list[str]] = {}
    latest: dict[str, tuple[str, ...]] = {}
    stack = list(wanted)
    while stack:
        node_id = stack[-1]
        if node_id not in newer:
            newer[node_id] = successors(index, node_id)
            stack += (other for other in newer[node_id] if other not in newer)
        elif stack.pop() not in latest:
            # One that is not settled yet closes a circle.
            ends = (latest[o] or filter(allows, [o]) for o in newer[node_id] if o in latest)
            latest[node_id] = tuple(sorted(set().union(*ends)))
    return {node_id: latest[node_id] for node_id in wanted}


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


def conflicts_among(index: Index, node_ids: Collection[str]) -> Iterator[tuple[str, str]]:
    """Each pair once, in the order given."""
    places = {node_id: place for place, node_id in enumerate(node_ids)}
    for node_id, place in places.items():
        yield from ((node_id, o) for o in opponents(index, node_id) if places.get(o, -1) > place)


def history(index: Index, node_id: str) -> list[str]:
    """The node with all that it replaced or was replaced by, directly or not. Oldest first."""
    family, newer = [index.node(node_id).id], dict[str, list[str]]()
    for member in family:
        if member not in newer:
            newer[member] = successors(index, member)
            family += (
                s.other_end(member)
                for s in index.synapses.special.at(member)
                if s.kind == SUPERSEDES
            )
    # A fact comes once all that it replaced have come. Facts that replace each other go by time.
    waiting = Counter(other for others in newer.values() for other in others)
    dated = {i: (index.node(i).at or index.node(i).created or index.now, i) for i in newer}
    queue = sorted((waiting[i], dated[i]) for i in newer)
    ordered: dict[str, None] = {}
    while queue:
        member = heapq.heappop(queue)[1][1]
        for other in () if member in ordered else newer[member]:
            waiting[other] -= 1
            heapq.heappush(queue, (waiting[other], dated[other]))
        ordered[member] = None
    return list(ordered)
