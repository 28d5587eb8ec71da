"""The focus stage: anchors gain energy, and lend some to the matches near them."""

from dataclasses import replace

import numpy as np

from workbench.errors import UnknownIdError
from workbench.graph import ids
from workbench.index import whole_graph
from workbench.index.bm25 import Floats, Slots
from workbench.index.index import Index
from workbench.recall.routes import routes_from
from workbench.recall.run import RunState, Stage, checked_numbers
from workbench.recall.seed import match_query
from workbench.text.words import key_of

# A name that conducts less than this is too common to make two passages neighbours.
_WEAKEST_NAME = 0.1


def _focus(run: RunState) -> None:
    index, settings = run.index, run.settings
    if "focus" in run.request.stages:
        run.unfocused = replace(run, allowed=run.allowed.copy(), added=dict(run.added))
    anchors = [
        node_id for given in run.request.focus or _held(run) for node_id in anchors_of(index, given)
    ]
    if not anchors:
        return
    distances = _distances(run, anchors)
    run.anchors = tuple(filter(run.allows, dict.fromkeys(anchors)))
    run.neighbourhood = frozenset(distances)
    if settings.confine:
        _confine(run)
    near = np.array(run.slots_of(distances), np.intp)
    relevance = dict(zip(near.tolist(), _relevance(run, near).tolist(), strict=True))
    for node_id, hops in distances.items():
        slot = index.slots.get(node_id)
        if run.allows(node_id):
            share = 1.0 if hops == 0 or slot is None else relevance[slot] / hops
            run.focus_gain[node_id] = settings.focus_energy * share


def _relevance(run: RunState, slots: Slots) -> Floats:
    """That of the match, or the energy where a user's seed stage has set it."""
    if not run.match:
        return run.direct(slots)
    shares = run.match.relevance(run.match.parts(slots))
    if run.matched is None:
        return shares
    return np.where(np.isin(slots, run.matched), shares, run.direct(slots))


def _held(run: RunState) -> tuple[str, ...]:
    """The working memory is the focus of a question that has no other."""
    is_on = run.query is not None and run.settings.use_learning and run.settings.use_working_memory
    return tuple(filter(run.index.has, run.index.learned.attention.held)) if is_on else ()


def anchors_of(index: Index, given: str) -> tuple[str, ...]:
    """A node's id, a hyperedge's id (for its members), or a name."""
    if index.has(given):
        return (given,)
    if entity := index.entities.get(key_of(given)):
        return index.ids_of(entity.about) or (ids.entity_id(entity.key),)
    for hyperedge in whole_graph.all_hyperedges(index):
        if given in (hyperedge.id, hyperedge.label):
            return hyperedge.members
    raise UnknownIdError(
        f"The focus {given!r} is no node, hyperedge or known name. "
        "memory.nodes and memory.hyperedges list them."
    )


def _distances(run: RunState, anchors: list[str]) -> dict[str, int]:
    """Hops from the nearest anchor, for each node within `focus_radius`."""
    distances = dict.fromkeys(anchors, 0)
    frontier = list(filter(run.allows, anchors))
    for hops in range(1, run.settings.focus_radius + 1):
        reached = {
            slot
            for node_id in frontier
            for route in routes_from(run.index, node_id, run.settings)
            if route.via.kind != "entity" or route.strength >= _WEAKEST_NAME
            for slot in route.targets
        }
        new = [node_id for node_id in run.index.ids_of(reached) if node_id not in distances]
        distances |= dict.fromkeys(new, hops)
        frontier = list(filter(run.allows, new))
    return distances


def _confine(run: RunState) -> None:
    run.allowed.confine_to(run.slots_of(run.neighbourhood))
    if run.match:
        # Matches are relative to the best one, which may now be shut out.
        match_query(run)
    run.added = {slot: energy for slot, energy in run.added.items() if slot in run.allowed}
    if run.matched is not None:
        run.matched = run.matched[run.allowed.at(run.matched)]


def _adopt(run: RunState, gains: dict[str, float]) -> None:
    """Every node given is an anchor, except those that only lay near one. `confine` follows."""
    near = run.focus_gain.keys() - set(run.anchors)
    run.anchors = tuple(node_id for node_id in gains if node_id not in near)
    run.focus_gain = gains
    if run.settings.confine and (before := run.unfocused):
        run.allowed, run.added, run.matched = before.allowed, before.added, before.matched
        run.neighbourhood = frozenset(_distances(run, list(run.anchors))).union(gains)
        if run.neighbourhood:
            _confine(run)
        elif run.match:
            match_query(run)


def _add_to_seeds(run: RunState) -> None:
    for node_id, energy in run.focus_gain.items():
        if (slot := run.index.slots.get(node_id)) is not None:
            run.added[slot] = run.added.get(slot, 0.0) + energy


FOCUS = Stage(
    "focus",
    _focus,
    lambda run: run.focus_gain,
    lambda run, answer: checked_numbers("focus", run.unfocused or run, answer),
    _adopt,
    _add_to_seeds,
)
