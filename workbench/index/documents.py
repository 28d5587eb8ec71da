"""Which passages were cut from which document, and the links between documents."""

import posixpath
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, MutableMapping, Sequence
from operator import itemgetter
from typing import ClassVar

from workbench.graph.records import Node
from workbench.index.arrays import COUNTER, PART, SET, as_json, count_down, discard, on_shelf
from workbench.text.names import TITLE_SEPARATOR
from workbench.text.words import key_of

WIKILINK = "[["
"""Starts a link that gives a note's name instead of a document's path."""
LABEL = "§"
"""Starts an anchor that is matched as it is written, and that also names its document."""
NUMBERED = "№"
"""Starts the anchor of a numbered heading, clause or caption."""

_NOTE_SUFFIXES = (".md", ".markdown")

# A document and one of its headings. No heading stands for the whole document.
Place = tuple[str, str]
# A link's target and heading, and for a wikilink the folder in which it is made.
Link = tuple[str, str, str]
# Who makes a link, and how many passages it reaches.
Backlink = tuple[list[int], int]

_BLOCK_ID = re.compile(r"\^(?<!\S\^)[A-Za-z0-9-]+(?=[ \t]*$)", re.MULTILINE)


# Which document a wikilink means.


def _folded(name: str) -> str:
    """The same in any case, composed or not, and with or without a note's suffix."""
    name = unicodedata.normalize("NFC", name.casefold())
    return name.rpartition(".")[0] if name.endswith(_NOTE_SUFFIXES) else name


def last_name(target: str) -> str:
    return _folded(target.rpartition("/")[2])


class _Namesakes:
    """The documents that links with one last name may mean, each with its alias or None.

    A file's name counts before an alias. Among equals, the file nearest to the link wins.
    """

    def __init__(self, known: Iterable[tuple[str, str | None]]) -> None:
        # By (whether it is an alias, the alias or the end of a path).
        self._documents: dict[tuple[bool, str], list[str]] = {}
        for document, alias in known:
            parts = _folded(document).split("/") if alias is None else []
            endings = ["/".join(parts[start:]) for start in range(len(parts))]
            for name in endings if alias is None else [alias]:
                self._documents.setdefault((alias is not None, name), []).append(document)
        self._under: dict[tuple[bool, str], dict[tuple[str, ...], str]] = {}

    def nearest(self, target: str, folder: str) -> str:
        """Empty if there is none."""
        wanted, here = _folded(target), tuple(folder.split("/"))
        is_relative = target.startswith(("./", "../"))
        ending = _folded(posixpath.normpath(f"{folder}/{target}")) if is_relative else wanted
        for name in ((False, ending.lstrip("/")), (True, wanted)):
            if name in self._documents:
                under = self._first_under_each_folder(name)
                return next(under[here[:n]] for n in range(len(here), -1, -1) if here[:n] in under)
        return ""

    def _first_under_each_folder(self, name: tuple[bool, str]) -> dict[tuple[str, ...], str]:
        if name not in self._under:
            under: dict[tuple[str, ...], str] = {}
            for document in sorted(self._documents[name], key=lambda d: (d.count("/"), d)):
                there = tuple(document.split("/"))
                for depth in range(len(there)):
                    under.setdefault(there[:depth], document)
            self._under[name] = under
        return self._under[name]


class NoteNames:
    FROZEN: ClassVar = {
        "_known": on_shelf(
            as_json(
                lambda counts: list(counts.items()),
                lambda items: Counter({tuple(key): count for key, count in items}),
            )
        ),
        "_names": on_shelf(COUNTER),
    }

    def __init__(self) -> None:
        # By last name: how many passages give each document that name, or that alias.
        self._known: MutableMapping[str, Counter[tuple[str, str | None]]] = {}
        self._names: MutableMapping[str, Counter[str]] = {}
        self._namesakes: dict[str, _Namesakes] = {}

    def add(self, node: Node) -> None:
        for name, document, alias in _names_given(node):
            self._namesakes.pop(name, None)
            self._known.setdefault(name, Counter())[document, alias] += 1
            self._names.setdefault(document, Counter())[name] += 1

    def remove(self, node: Node) -> None:
        for name, document, alias in _names_given(node):
            self._namesakes.pop(name, None)
            count_down(self._known[name], (document, alias))
            count_down(self._names[document], name)
            if not self._known[name]:
                del self._known[name]
            if not self._names[document]:
                del self._names[document]

    def of(self, document: str) -> list[str]:
        """The last names of the links that may mean this document."""
        return list(self._names.get(document, ()))

    def resolve(self, target: str, folder: str) -> str:
        """The document that a link in this folder leads to, or "" if there is none."""
        if not target.startswith(WIKILINK):
            return target
        target = target.removeprefix(WIKILINK)
        if (name := last_name(target)) not in self._known:
            return ""
        if name not in self._namesakes:
            self._namesakes[name] = _Namesakes(self._known[name])
        return self._namesakes[name].nearest(target, folder)


def _names_given(node: Node) -> list[tuple[str, str, str | None]]:
    if not node.document or node.document != node.file:
        return []
    aliases = [name.text for name in node.names if name.role == "alias"]
    aliases += [anchor for anchor in _anchors_of(node) if anchor.startswith(LABEL)]
    named = [(last_name(alias), node.document, _folded(alias)) for alias in aliases]
    return [(last_name(node.document), node.document, None), *named]


# Which passages were cut from which document, and the links between documents.


class DocumentIndex:
    """A link is "document#heading" or "[[name#heading".

    It is resolved on reading, so its target may come later. What is handed out must not be changed.
    """

    FROZEN: ClassVar = {
        **dict.fromkeys(("members", "_sections"), on_shelf(SET)),
        "_linkers": on_shelf(
            as_json(
                lambda links: [(link, list(slots)) for link, slots in links.items()],
                lambda items: {tuple(link): set(slots) for link, slots in items},
            )
        ),
        "_notes": PART,
    }

    def __init__(self, nodes: Mapping[int, Node]) -> None:
        self._nodes = nodes
        self.members: MutableMapping[str, set[int]] = {}
        self._sections: MutableMapping[Place, set[int]] = {}
        # Who makes each link, filed under its document or under a wikilink's last name.
        self._linkers: MutableMapping[str, dict[Link, set[int]]] = {}
        self._notes = NoteNames()
        # Worked out on reading. Those links by the document that they mean, and then by heading:
        self._resolved: dict[str, dict[str, dict[str, set[int]]]] = {}
        # A passage's targets; a document's backlinks, by the slot that they reach (None: all).
        self._targets: dict[int, list[set[int]]] = {}
        self._backlinks: dict[str, dict[int | None, list[tuple[str, Backlink]]]] = {}

    def update(self, removed: Mapping[int, Node], added: Mapping[int, Node]) -> None:
        for nodes, change in ((removed, self._remove), (added, self._add)):
            for slot, node in nodes.items():
                if node.document or node.links:
                    self._targets, self._backlinks = {}, {}
                    for name, _, _ in _names_given(node) if self._resolved else ():
                        self._resolved.pop(WIKILINK + name, None)
                    change(slot, node)

    def links_from(self, slot: int) -> Sequence[set[int]]:
        """For each link: the passages under its heading; failing that, all of another document."""
        if not self._linkers or not (node := self._nodes[slot]).links:
            return ()
        if slot not in self._targets:
            places = {
                (self._notes.resolve(to, folder), heading) for to, heading, folder in _links(node)
            }
            targets = (
                self._sections.get(place)
                or (self.members.get(place[0]) if place[0] != node.document else None)
                for place in sorted(places)
            )
            self._targets[slot] = list(filter(None, targets))
        return self._targets[slot]

    def links_to(self, slot: int) -> Sequence[Backlink]:
        """For each link that reaches this passage: who makes it, and how many it reaches."""
        if not self._linkers or not (document := self._nodes[slot].document):
            return ()
        if document not in self._backlinks:
            self._backlinks[document] = self._backlinks_of(document)
        if not (reaching := self._backlinks[document]):
            return ()
        found = sorted([*reaching.get(None, ()), *reaching.get(slot, ())], key=itemgetter(0))
        return [backlink for _, backlink in found]

    def _add(self, slot: int, node: Node) -> None:
        if node.document:
            self.members.setdefault(node.document, set()).add(slot)
        self._notes.add(node)
        for place in _places_holding(node):
            self._sections.setdefault(place, set()).add(slot)
        for link in _links(node):
            self._resolved.pop(key := _filed_under(link[0]), None)
            self._linkers.setdefault(key, {}).setdefault(link, set()).add(slot)

    def _remove(self, slot: int, node: Node) -> None:
        if node.document:
            discard(self.members, node.document, slot)
        self._notes.remove(node)
        for place in _places_holding(node):
            discard(self._sections, place, slot)
        for link in _links(node):
            self._resolved.pop(key := _filed_under(link[0]), None)
            discard(self._linkers[key], link, slot)
            if not self._linkers[key]:
                del self._linkers[key]

    def _backlinks_of(self, document: str) -> dict[int | None, list[tuple[str, Backlink]]]:
        by_heading: dict[str, set[int]] = {}
        for key in (document, *(WIKILINK + name for name in self._notes.of(document))):
            if key in self._linkers:
                for heading, sources in self._resolved_under(key).get(document, {}).items():
                    by_heading.setdefault(heading, set()).update(sources)
        members = self.members[document]
        reaching: dict[int | None, list[tuple[str, Backlink]]] = {}
        for heading, sources in by_heading.items():
            section = self._sections.get((document, heading))
            backlink = list(sources if section else sources - members), len(section or members)
            for slot in (section or [None]) if backlink[0] else ():
                reaching.setdefault(slot, []).append((heading, backlink))
        return reaching

    def _resolved_under(self, key: str) -> dict[str, dict[str, set[int]]]:
        if key not in self._resolved:
            resolved: dict[str, dict[str, set[int]]] = {}
            for (target, heading, folder), slots in self._linkers[key].items():
                headings = resolved.setdefault(self._notes.resolve(target, folder), {})
                headings.setdefault(heading, set()).update(slots)
            self._resolved[key] = resolved
        return self._resolved[key]


def _filed_under(target: str) -> str:
    name = target.removeprefix(WIKILINK)
    return name if name == target else WIKILINK + last_name(name)


def _places_holding(node: Node) -> set[Place]:
    if not node.document or not node.file:
        return set()
    anchors = [*(node.title or "").split(TITLE_SEPARATOR), *_BLOCK_ID.findall(node.text)]
    return {(node.document, a) for a in map(_squeezed, anchors + _anchors_of(node)) if a}


def _anchors_of(node: Node) -> list[str]:
    return [name.text for name in node.names if name.role == "anchor"]


def _links(node: Node) -> list[Link]:
    folder = (node.document or "").rpartition("/")[0]
    parts = (link.rpartition("#") for link in node.links)
    return sorted(
        {(to, _squeezed(anchor), folder * to.startswith(WIKILINK)) for to, _, anchor in parts}
    )


def _squeezed(heading: str) -> str:
    """Site generators differ in what they do with punctuation in an anchor, so ignore it."""
    if heading.startswith(("^", LABEL, NUMBERED)):
        return heading.lower()
    return key_of(heading).replace(" ", "").replace("'", "")
