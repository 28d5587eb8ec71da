"""Which of a file's new passages is the edited form of an old one."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from itertools import chain

from workbench.graph import ids
from workbench.graph.records import Node
from workbench.text.quotations import strings_in
from workbench.text.words import count_terms

# A word that more passages have points to none of them, and following it would take quadratic time.
_MOST_HOLDERS = 30
_SHARED_WEIGHT = 0.5
_SHARED_IN_PLACE = 0.6


def successors(old: Sequence[Node], new: Sequence[Node], whole: Sequence[Node]) -> dict[str, str]:
    """For each of `old` that lives on in one of `new`, that one's id. `whole` is the file now."""
    found = copies(old, new)
    left = [node for node in old if node.id not in found and not node.is_bare]
    if not left or not new:
        return found
    taken = set(found.values())
    candidates = _Candidates([node for node in new if not node.is_bare], whole)
    for node in left:
        if best := candidates.likest(node):
            found[node.id] = best
            taken.add(best)
    # A section that was written anew is still that section.
    titles = Counter(node.title for node in whole)
    sections = {n.title: n for n in new if n.title and titles[n.title] == 1 and n.id not in taken}
    for node in left:
        section = sections.get(node.title or "")
        if section and node.id not in found and _may_become(node, section):
            found[node.id] = section.id
    return found


def copies(old: Sequence[Node], new: Sequence[Node]) -> dict[str, str]:
    """Those whose text has not changed. Of several alike, the first goes with the first."""
    found: dict[str, str] = {}
    for with_heading in (True, False):
        waiting: defaultdict[tuple[str, str], deque[str]] = defaultdict(deque)
        taken = set(found.values())
        for node in new:
            if node.text and node.id not in taken:
                waiting[node.heading * with_heading, node.text].append(node.id)
        for node in old:
            if node.id not in found and (same := waiting[node.heading * with_heading, node.text]):
                found[node.id] = same.popleft()
    return found


class _Candidates:
    """A word weighs less the more passages have it, so column names do not make rows alike."""

    def __init__(self, new: Sequence[Node], whole: Sequence[Node]) -> None:
        self._nodes = {node.id: node for node in new}
        self._words = {node.id: _words(node) for node in whole}
        self._holders = Counter(chain.from_iterable(self._words.values()))
        self._by_word: defaultdict[str, list[str]] = defaultdict(list)
        self._by_source: defaultdict[str | None, list[str]] = defaultdict(list)
        for node in new:
            self._by_source[node.source].append(node.id)
            for word in self._words[node.id]:
                self._by_word[word].append(node.id)

    def likest(self, old: Node) -> str | None:
        return max(self._alike(old), default=(None,))[-1]

    def _alike(self, old: Node) -> Iterator[tuple[float, bool, float, str]]:
        words = _words(old)
        weight = self._weight(words)
        near = (self._by_source[old.source], *(self._by_word[word] for word in words))
        votes = Counter(chain.from_iterable(n for n in near if len(n) <= _MOST_HOLDERS))
        likely = sorted(votes, key=lambda node_id: (-votes[node_id], node_id))[:_MOST_HOLDERS]
        for node_id in likely if weight else ():
            new, theirs = self._nodes[node_id], self._words[node_id]
            shared, is_in_place = self._weight(words & theirs), new.source == old.source
            overlap = len(words & theirs) / len(words | theirs)
            is_like = shared and shared >= _SHARED_WEIGHT * min(weight, self._weight(theirs))
            if _may_become(old, new) and (is_like or (is_in_place and overlap >= _SHARED_IN_PLACE)):
                yield round(shared / weight, 1), is_in_place, overlap, node_id

    def _weight(self, words: frozenset[str]) -> float:
        return sum(sorted(1 / (self._holders[word] or 1) for word in words))


def _words(node: Node) -> frozenset[str]:
    cells = strings_in(list(node.metadata.values()))
    return frozenset(count_terms("\n".join([node.heading, node.text, *cells])))


def _may_become(old: Node, new: Node) -> bool:
    """Two ids that the file itself gave are two things, however alike they read."""
    return old.id.startswith(ids.PREFIX) or new.id.startswith(ids.PREFIX)
