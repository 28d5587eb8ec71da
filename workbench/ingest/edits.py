"""Changing and removing passages without erasing what the user built on them."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import chain

from workbench.dynamics import retention
from workbench.graph import ids
from workbench.graph.learned import (
    CAUSAL,
    EVIDENCE,
    bond_id,
    cause_and_effect,
    is_as_extracted,
    is_causal_memory,
    is_extracted_once,
    quoted,
)
from workbench.graph.provenance import BY_HAND, DIGEST, DREW_ON, Version, digest_of, version_id
from workbench.graph.records import SUPERSEDES, Node, Synapse, is_bare, synapse_id
from workbench.ingest.entity_rules import held_by, names_in_rules
from workbench.ingest.ownership import renamed_bond
from workbench.store import erasure, versions
from workbench.store.tables import (
    ATTENTION,
    BONDS,
    HYPEREDGES,
    NODES,
    RETENTIONS,
    SCREENINGS,
    SYNAPSES,
    TURNS,
    VERSIONS,
)
from workbench.store.transactions import Reader, Writer, is_worded_alike
from workbench.text.quotations import strings_in
from workbench.text.words import count_terms

# A word that more passages have points to none of them, and following it would take quadratic time.
_MOST_HOLDERS = 30
_SHARED_WEIGHT = 0.5
_SHARED_IN_PLACE = 0.6
_ALIKE_TITLES = 0.75


# Which of a file's new passages is the edited form of an old one.


def successors(old: Sequence[Node], new: Sequence[Node], whole: Sequence[Node]) -> dict[str, str]:
    """For each of `old` that lives on in one of `new`, that one's id. `whole` is the file now."""
    found = copies(old, new)
    left = [node for node in old if node.id not in found and not is_bare(node)]
    if not left or not new:
        return found
    taken = set(found.values())
    candidates = _Candidates([node for node in new if not is_bare(node)], whole)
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
        self._words = {node.id: _words_with_cells(node) for node in whole}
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
        words = _words_with_cells(old)
        weight = self._weight(words)
        near = (self._by_source[old.source], *(self._by_word[word] for word in words))
        votes = Counter(chain.from_iterable(n for n in near if len(n) <= _MOST_HOLDERS))
        likely = sorted(votes, key=lambda node_id: (-votes[node_id], node_id))[:_MOST_HOLDERS]
        for node_id in likely if weight else ():
            new, theirs = self._nodes[node_id], self._words[node_id]
            shared, is_in_place = self._weight(words & theirs), new.source == old.source
            overlap = len(words & theirs) / len(words | theirs)
            is_like = shared and shared >= _SHARED_WEIGHT * min(weight, self._weight(theirs))
            is_like = is_like or (is_in_place and overlap >= _SHARED_IN_PLACE)
            if is_like and _may_become(old, new) and not _is_titled_apart(old, new):
                yield round(shared / weight, 1), is_in_place, overlap, node_id

    def _weight(self, words: frozenset[str]) -> float:
        return sum(sorted(1 / (self._holders[word] or 1) for word in words))


def _words_with_cells(node: Node) -> frozenset[str]:
    cells = strings_in(list(node.metadata.values()))
    return frozenset(count_terms("\n".join([node.heading, node.text, *cells])))


def _is_titled_apart(old: Node, new: Node) -> bool:
    """A chunk's title is a heading, which may be reworded. A row's is what the row is about."""
    if old.span or not (old.title and new.title):
        return False
    ours, theirs = old.title.casefold(), new.title.casefold()
    if ours in theirs or theirs in ours:
        return False
    return SequenceMatcher(None, ours[:200], theirs[:200]).ratio() < _ALIKE_TITLES


def _may_become(old: Node, new: Node) -> bool:
    """Two ids that the file itself gave are two things, however alike they read."""
    return old.id.startswith(ids.PREFIX) or new.id.startswith(ids.PREFIX)


# Changing and removing passages without erasing what the user built on them.


def retire(
    writer: Writer,
    nodes: Iterable[Node],
    successors: Mapping[str, str] | None = None,
    *,
    is_by_hand: bool = False,
) -> None:
    """Take nodes out. One with a successor hands on its links, and all that was learned of it.

    What quotes them stays, and refers to a version from then on. So does what quotes the nodes
    that this transaction has rewritten under their own ids.
    """
    old = {node.id: node for node in nodes}
    # The extractor rewrites a memory only to say the same more fully.
    rewritten = {
        node.id: node
        for node in writer.rewritten.values()
        if not is_bare(node) and not is_as_extracted(writer.node(node.id))
    }
    writer.rewritten.clear()
    if old or rewritten:
        in_place = {node_id: node_id for node_id in rewritten if node_id not in old}
        _Edit(writer, old | rewritten, {**in_place, **(successors or {})}, is_by_hand).run()


def is_superseded(reader: Reader, node_id: str) -> bool:
    links = reader.links_at(SYNAPSES, node_id).values()
    return any((link.kind, link.target) == (SUPERSEDES, node_id) for link in links)


def is_valued(writer: Writer, node_id: str) -> bool:
    """Whether the user has linked, grouped, pinned, quarantined or released it."""
    verdict = writer.find(SCREENINGS, node_id)
    is_judged = verdict is not None and verdict[1].origin == "user"
    return is_judged or _is_pinned(writer, node_id) or is_linked_by_hand(writer, node_id)


def _is_pinned(reader: Reader, node_id: str) -> bool:
    held = reader.find(RETENTIONS, node_id)
    return held is not None and held[1].pinned


def is_linked_by_hand(writer: Writer, node_id: str) -> bool:
    groups = writer.groups_with(node_id).values()
    links = (*writer.links_at(SYNAPSES, node_id).values(), *groups)
    return any(link.origin == "user" and not link.file for link in links)


class _Edit:
    def __init__(
        self, writer: Writer, old: dict[str, Node], successors: dict[str, str], is_by_hand: bool
    ) -> None:
        self._writer, self._old, self._successors = writer, old, successors
        self._is_by_hand = is_by_hand
        self._standing: dict[str, tuple[str, ...]] = {}
        self._ruled = names_in_rules(writer)

    def run(self) -> None:
        writer = self._writer
        made: dict[str, list[Node]] = {}
        unvisited, has_versions = list(self._old.values()), writer.version_count()
        for node in unvisited:
            made[node.id] = self._made_of(node)
            outdated = [other for other in made[node.id] if self._is_outdated(other, node)]
            # What it said before goes with it, and may have been quoted too.
            if node.id not in self._successors and has_versions:
                outdated += writer.select(NODES, version_of=node.id).values()
            unvisited += outdated
            self._old |= {other.id: other for other in outdated}
        # Those that were made of others come first, since a version leads only to earlier ones.
        for node in reversed(self._old.values()):
            self._leave_version(node)
        for node_id, others in made.items():
            for other in others:
                if other.id not in self._old or other.id in self._successors:
                    self._keep_track(writer.node(other.id), self._old[node_id])
        versions.redirect(writer, self._old, self._standing)
        moved = {old: new for old, new in self._successors.items() if old != new}
        for old, new in moved.items():
            self._hand_on(old, new)
            for key, version in writer.select(NODES, version_of=old).items():
                writer.put_node(replace(version, version_of=new), writer.vectors_of(key))
        self._rename_in_attention(moved)
        self._delete([i for i in self._old if self._successors.get(i) != i])

    def _successor(self, node: Node) -> Node | None:
        return self._writer.node(self._successors[node.id]) if node.id in self._successors else None

    def _made_of(self, node: Node) -> list[Node]:
        made = set(self._writer.made_of(node.id))
        return list(map(self._writer.node, sorted(made)))

    def _is_outdated(self, made: Node, source: Node) -> bool:
        """What consolidation and the extractor derive, they make again from the new text."""
        new = self._successor(source)
        if made.id in self._old:
            return False
        if is_causal_memory(made):
            return not (new and new.id == source.id and quoted(new) in made.text)
        return not (new and is_worded_alike(source, new)) and self._is_only_derived(made)

    def _is_only_derived(self, node: Node) -> bool:
        is_kept = _is_pinned(self._writer, node.id) or is_linked_by_hand(self._writer, node.id)
        return is_extracted_once(node) and not is_kept

    def _leave_version(self, node: Node) -> None:
        writer, new = self._writer, self._successor(node)
        about: dict[str, object] = {DIGEST: digest_of(node)} if node.text else {}
        about |= {BY_HAND: True} if self._is_by_hand else {}
        version = Version(
            id="",
            kind="edited" if new else "removed",
            origin=node.origin,
            metadata=about,
            file=node.file,
            node=node.id,
            successor=new.id if new else None,
            source=node.source,
            ruled=tuple(sorted(held_by(node, self._ruled))) if self._ruled else (),
        )
        if current := self._old.get(node.version_of or ""):
            version = replace(version, kind="withdrawn", file=current.file, successor=current.id)
        links = writer.links_at(SYNAPSES, node.id).values()
        evidence = [s.target for s in links if _is_evidence(s) and s.source == node.id and not new]
        withdrawn = [replace(version, kind="withdrawn", successor=other) for other in evidence]
        stored = []
        for each in withdrawn or [version]:
            stored.append(version_id(writer.now, writer.last_key(VERSIONS), node.id))
            writer.put(VERSIONS, replace(each, id=stored[-1]))
        self._standing[node.id] = (new.id,) if new and is_worded_alike(node, new) else tuple(stored)

    def _keep_track(self, made: Node, source: Node) -> None:
        """A node that was made of an earlier text stays, and is still forgotten with that text."""
        writer, new = self._writer, self._successor(source)
        if made.origin != "model" or (new and is_worded_alike(source, new)):
            return
        drew_on = [*made.metadata.get(DREW_ON, ()), *self._standing[source.id]]
        tracked = replace(made, metadata=made.metadata | {DREW_ON: drew_on})
        writer.put_node(tracked, writer.vectors_of(writer.node_key(made.id)))
        held = writer.find(SCREENINGS, source.id)
        if new is None and held and held[1].state == "quarantined":
            writer.put(SCREENINGS, replace(held[1], id=made.id, origin="user"))
        if made.kind == "observation":
            return
        if new is None:
            self._archive(made)
        elif _words(made) & (_words(source) - _words(new)):
            link = Synapse(
                id="",
                kind=SUPERSEDES,
                origin="learned",
                source=new.id,
                target=made.id,
                directed=True,
            )
            self._link(link)

    def _archive(self, node: Node) -> None:
        """Nothing is left to supersede it, and it must not stand in for what was cut."""
        found = self._writer.find(RETENTIONS, node.id)
        held = found[1] if found else retention.unused(node, self._writer.now)
        if not held.pinned:
            self._writer.put(RETENTIONS, replace(held, layer="archive"))

    def _hand_on(self, old: str, new: str) -> None:
        writer, renamed = self._writer, {old: new}
        for synapse in writer.links_at(SYNAPSES, old).values():
            # A causal link is made again with its memory, from the bond.
            if (synapse.kind, synapse.origin) != (CAUSAL, "learned"):
                source, target = (renamed.get(end, end) for end in (synapse.source, synapse.target))
                writer.delete(SYNAPSES, synapse.id)
                self._link(replace(synapse, source=source, target=target))
        for edge in writer.groups_with(old).values():
            members = tuple(sorted({renamed.get(member, member) for member in edge.members}))
            writer.delete(HYPEREDGES, edge.id)
            if len(members) > 1:
                writer.put_hyperedge(replace(edge, members=members))
        for bond in writer.links_at(BONDS, old).values():
            moved = renamed_bond(bond, renamed)
            if moved.source != moved.target and not writer.find(BONDS, moved.id):
                writer.put(BONDS, moved)
        held = writer.find(RETENTIONS, old)
        if held and (held[1].pinned or not writer.find(RETENTIONS, new)):
            writer.put(RETENTIONS, replace(held[1], id=new))
        verdict = writer.find(SCREENINGS, old)
        if verdict and verdict[1].origin == "user":
            theirs = writer.find(SCREENINGS, new)
            if not (theirs and theirs[1].state == "quarantined"):
                writer.put(SCREENINGS, replace(verdict[1], id=new))

    def _link(self, synapse: Synapse) -> None:
        if synapse.source != synapse.target:
            link_id = synapse_id(synapse.kind, synapse.source, synapse.target, synapse.directed)
            is_users = synapse.origin == "user"
            self._writer.put_synapse(
                replace(synapse, id=link_id),
                unless=lambda held: not is_users or held.origin == "user",
            )

    def _rename_in_attention(self, moved: Mapping[str, str]) -> None:
        def renamed(node_ids: Iterable[str]) -> tuple[str, ...]:
            return tuple(dict.fromkeys(moved.get(node_id, node_id) for node_id in node_ids))

        writer = self._writer
        for turn in writer.select(TURNS).values() if moved else ():
            writer.put(TURNS, replace(turn, used=renamed(turn.used), events=renamed(turn.events)))
        for attention in writer.select(ATTENTION).values() if moved else ():
            heat = tuple({moved.get(i, i): value for i, value in attention.heat}.items())
            writer.put(ATTENTION, replace(attention, held=renamed(attention.held), heat=heat))

    def _delete(self, node_ids: list[str]) -> None:
        """A causal memory leaves its counts, which may yet speak for either order."""
        writer = self._writer
        causes = filter(is_causal_memory, (self._old[node_id] for node_id in node_ids))
        pairs = map(cause_and_effect, causes)
        bonds = [found[1] for pair in pairs if (found := writer.find(BONDS, bond_id(*pair)))]
        erasure.delete_nodes(writer, node_ids)
        for bond in bonds:
            if writer.find(NODES, bond.source) and writer.find(NODES, bond.target):
                writer.put(BONDS, bond)


def _is_evidence(synapse: Synapse) -> bool:
    return (synapse.kind, synapse.origin) == (EVIDENCE, "learned")


def _words(node: Node) -> set[str]:
    return set(count_terms(f"{node.heading}\n{node.text}"))
