"""What the graph adds to a picture: neighbours, the user's links, and hyperedges as hulls."""

from collections.abc import Collection

from workbench.index import whole_graph
from workbench.index.index import Index
from workbench.index.weights import is_switched_on, synapses_at
from workbench.settings import Settings
from workbench.widgets.learning import hull_of, line_of
from workbench.widgets.picture import Line, Mark, Picture

_NEIGHBOURS_SHOWN = 10
_LEARNED_SHOWN = 6
_MOST_HULLS = 4


def expand(picture: Picture, index: Index, node_id: str, settings: Settings) -> None:
    if not index.has(node_id):
        return
    weights: dict[str, float] = {}
    for hyperedge in whole_graph.hyperedges_at(index, node_id):
        if is_switched_on(hyperedge, settings):
            weights |= dict.fromkeys(hyperedge.members, hyperedge.strength)
    synapses = whole_graph.synapses_at(index, node_id, settings)
    for synapse in synapses:
        other = synapse.other_end(node_id)
        entity = index.entity(other)
        # A name that only this passage uses leads nowhere, so it comes last.
        weights[other] = 0.0 if entity and len(entity.mentions) == 1 else synapse.total_weight
    weights.pop(node_id, None)
    node = index.node(node_id)
    picture.add(Mark.of(node, "idle"))
    for other in sorted(weights, key=lambda i: (-weights[i], i))[:_NEIGHBOURS_SHOWN]:
        picture.add(Mark.of(index.node(other), "idle"))
        picture.join(Line(node_id, other, "structure"))
    for line in map(line_of, synapses):
        if line.learned:
            picture.join(line)
    if len(weights) > _NEIGHBOURS_SHOWN:
        picture.notes.append(
            f"Showing {_NEIGHBOURS_SHOWN} of the {len(weights):,} neighbours of “{node.label}”."
        )


def add_own_links(
    picture: Picture, index: Index, around: Collection[str], settings: Settings
) -> None:
    """Stored synapses of these nodes. Those of all nodes would bury the paths."""
    for node_id in around:
        synapses = synapses_at(index, node_id, settings)
        learned = [s for s in synapses if s.origin == "learned"]
        learned.sort(key=lambda s: (-s.total_weight, s.id))
        others = list(dict.fromkeys(s.other_end(node_id) for s in learned))
        for other in others[:_LEARNED_SHOWN]:
            picture.add(Mark.of(index.node(other), "idle"))
        if hidden := sum(other not in picture.marks for other in others):
            picture.notes.append(
                f"Showing {len(others) - hidden} of the {len(others)} learned neighbours of "
                f"“{index.node(node_id).label}”."
            )
        for synapse in synapses:
            picture.join(line_of(synapse))


def add_hulls(
    picture: Picture,
    index: Index,
    conducted: Collection[str | None],
    selected: str | None,
    settings: Settings,
) -> None:
    """Hyperedges that carried energy, or that hold the selected node."""
    found = {
        hyperedge.id: hyperedge
        for node_id in picture.marks
        for hyperedge in whole_graph.hyperedges_at(index, node_id)
        if hyperedge.id in conducted or node_id == selected
        if is_switched_on(hyperedge, settings)
    }
    hulls = [
        hull_of(edge, (m for m in edge.members if m in picture.marks))
        for edge in sorted(found.values(), key=lambda edge: selected not in edge.members)
    ]
    picture.hulls += [
        hull for hull in hulls if len(hull.members) > 1 and hull not in picture.hulls
    ][:_MOST_HULLS]
