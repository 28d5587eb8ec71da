"""The picture of a whole memory: its communities."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from itertools import islice

from workbench.graph import ids
from workbench.index.index import Index
from workbench.index.whole_graph import Communities
from workbench.text.names import TITLE_SEPARATOR
from workbench.widgets.view.picture import Hull, Line, Mark, Picture, all_learned, hull_of, summary
from workbench.widgets.view.timeline import ShownTime

_COMMUNITY = f"{ids.PREFIX}community:"
_MOST_COMMUNITIES = 18
_DRAWN_WHOLE = 50
_MEMBERS_SHOWN = 10
_LEARNED_TIES = 8
_LEARNED_GROUPS = 6


def community_number(mark_id: str) -> int | None:
    number = mark_id.removeprefix(_COMMUNITY)
    return int(number) if mark_id.startswith(_COMMUNITY) and number.isdecimal() else None


def community_label(index: Index, members: list[str]) -> str:
    """The names of its two best-connected members. Entities are the better names."""
    leading = sorted(members[:30], key=lambda member: member in index.slots)
    labels = (index.node(member).label.split(TITLE_SEPARATOR)[0] for member in leading)
    first = next(labels)
    others = (label for label in labels if label not in first and first not in label)
    return ", ".join([first, *islice(others, 1)])


def as_it_was(picture: Picture, index: Index, time: ShownTime) -> Picture:
    """Without what came later, and with each node in the words that it had."""
    if time.as_of is None:
        return picture
    then = {i: was for i in picture.marks if (was := time.as_it_was(i))}
    past = Picture(notes=list(picture.notes))
    for mark_id, was in then.items():
        mark = picture.marks[mark_id]
        past.add(mark if was == mark_id else replace(mark, id=was, label=index.node(was).label))
    for line in picture.lines.values():
        if line.source in then and line.target in then:
            past.join(replace(line, source=then[line.source], target=then[line.target]))
    # A name that only later passages use goes with them.
    joined = frozenset[str]().union(*past.lines)
    past.marks = {i: m for i, m in past.marks.items() if i in joined or not ids.entity_key(i)}
    for hull in picture.hulls:
        members = [then[member] for member in hull.members if then.get(member) in past.marks]
        past.hulls += [replace(hull, members=members)] * (len(members) > 1)
    if any(mark.state == "community" for mark in past.marks.values()):
        past.notes.insert(0, "The communities and their sizes are today's, whatever the date.")
    elif later := len(picture.marks) - len(then):
        past.notes.append(f"Leaves out {later:,} that came later.")
    return past


def picture_of(communities: Communities, index: Index, expanded: Collection[str]) -> Picture:
    picture = _structure(communities, index, expanded)
    lines, groups = all_learned(index)
    for line in (*lines, *_learned_ties(picture, communities, lines)):
        picture.join(line)
    drawn = (hull_of(g, (m for m in g.members if m in picture.marks)) for g in groups)
    picture.hulls += [hull for hull in drawn if len(hull.members) > 1][:_LEARNED_GROUPS]
    picture.notes += summary(lines, groups)
    return picture


def _learned_ties(picture: Picture, communities: Communities, lines: list[Line]) -> list[Line]:
    """Between communities: the strongest of the ties that are mostly learned."""
    groups = communities.groups[:_MOST_COMMUNITIES] if lines else []
    group_of = {member: number for number, group in enumerate(groups) for member in group}
    weights: defaultdict[tuple[int, int], float] = defaultdict(float)
    for line in lines:
        a, b = sorted(group_of.get(end, -1) for end in (line.source, line.target))
        if a != b and f"{_COMMUNITY}{a}" in picture.marks:
            weights[a, b] += line.energy
    ties = [
        Line(f"{_COMMUNITY}{a}", f"{_COMMUNITY}{b}", "structure", 0, min(1.0, weight), "link")
        for (a, b), weight in weights.items()
        if 2 * weight > communities.ties.get((a, b), 0.0)
    ]
    return sorted(ties, key=lambda tie: -tie.energy)[:_LEARNED_TIES]


def _structure(communities: Communities, index: Index, expanded: Collection[str]) -> Picture:
    if not index.nodes:
        return Picture(notes=["This memory is empty. Fill it with memory.ingest(...)."])
    if sum(map(len, communities.groups)) + len(communities.isolated) <= _DRAWN_WHOLE:
        return _whole(communities, index)
    picture, groups = Picture(), communities.groups[:_MOST_COMMUNITIES]
    sizes = [sum(member in index.slots for member in group) for group in groups]
    for number, (group, size) in enumerate(zip(groups, sizes, strict=True)):
        mark = Mark(f"{_COMMUNITY}{number}", community_label(index, group), "passage", "community")
        mark.rank, mark.weight = size, (size / sizes[0]) ** 0.5
        picture.add(mark)
    _tie(picture, communities, len(groups))
    for number, group in enumerate(groups):
        if (bubble := f"{_COMMUNITY}{number}") in expanded:
            for member in group[:_MEMBERS_SHOWN]:
                picture.add(Mark.of(index.node(member), "idle"))
                picture.join(Line(bubble, member, "structure"))
            shown = sum(member in index.slots for member in group[:_MEMBERS_SHOWN])
            if shown < sizes[number]:
                name = picture.marks[bubble].label
                picture.notes.append(
                    f"Showing {shown} of the {sizes[number]:,} passages of “{name}”."
                )
    if not groups:
        for node_id in communities.isolated[:_DRAWN_WHOLE]:
            picture.add(Mark.of(index.node(node_id), "idle"))
        picture.notes.append(
            f"No links yet. Showing {_DRAWN_WHOLE} of {index.passage_count:,} nodes."
        )
        return picture
    part = "" if groups == communities.groups else f"the largest {len(groups)} of "
    picture.notes.append(
        f"Showing {part}{len(communities.groups):,} communities, which hold {sum(sizes):,} of "
        f"{index.passage_count:,} passages. Double-click one to open it, or ask a question."
    )
    return picture


def _tie(picture: Picture, communities: Communities, count: int) -> None:
    """Only a spanning forest of the strongest ties: all of them would be a hairball."""
    tree_of = list(range(count))
    ties = sorted(((w, a, b) for (a, b), w in communities.ties.items() if b < count), reverse=True)
    for weight, a, b in ties:
        if tree_of[a] != tree_of[b]:
            tree_of = [tree_of[a] if tree == tree_of[b] else tree for tree in tree_of]
            ends = f"{_COMMUNITY}{a}", f"{_COMMUNITY}{b}"
            picture.join(Line(*ends, "structure", energy=weight / ties[0][0]))


def _whole(communities: Communities, index: Index) -> Picture:
    picture = Picture()
    for node_id in (*(m for group in communities.groups for m in group), *communities.isolated):
        picture.add(Mark.of(index.node(node_id), "idle"))
        picture.marks[node_id].weight = 0.25
    for source, target, _ in communities.edges:
        picture.join(Line(source, target, "structure"))
    if len(communities.groups) > 1:
        picture.hulls += [Hull(f"Community {n}", g) for n, g in enumerate(communities.groups, 1)]
    picture.notes.append("The whole graph. Ask a question, or pick a node and send a pulse.")
    return picture
