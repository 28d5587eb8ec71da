"""The focus stage: anchors gain energy, and lend some to the matches near them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from workbench.errors import UnknownIdError
from workbench.graph import ids
from workbench.index import whole_graph
from workbench.index.bm25 import Floats, Slots
from workbench.index.index import Index
from workbench.index.nodes import distinct
from workbench.recall.routes import Graph, Ways, routes_from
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
    rings = _rings(run, anchors)
    run.anchors = tuple(filter(run.allows, dict.fromkeys(anchors)))
    run.neighbourhood = _ids_in(run, rings).union(anchors)
    if settings.confine:
        _confine(run)
    run.entity_gain = {i: settings.focus_energy for i in run.anchors if i not in index.slots}
    for hops, ring in enumerate(rings):
        slots = ring[run.allowed.at(ring)]
        shares = _relevance(run, slots) / hops if hops else np.ones(len(slots))
        run.focus_gain |= zip(
            slots.tolist(), (settings.focus_energy * shares).tolist(), strict=True
        )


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
    if given in index.threads and len(turns := index.threads.members(given)) > 1:
        return index.ids_of(turns)
    for hyperedge in whole_graph.all_hyperedges(index):
        if given in (hyperedge.id, hyperedge.label):
            return hyperedge.members
    raise UnknownIdError(
        f"The focus {given!r} is no node, hyperedge or known name. "
        "memory.nodes and memory.hyperedges list them."
    )


def _rings(run: RunState, anchors: Sequence[str]) -> list[Slots]:
    """The slots at each number of hops from the nearest anchor, as far as `focus_radius`."""
    index, graph = run.index, Graph(run.index, run.settings, then=run.then, stand_ins=run.stand_ins)
    frontier = graph.numbers(anchors)
    rings = [distinct(frontier[frontier < index.slot_count])]
    frontier = graph.numbers(filter(run.allows, anchors))
    is_new = np.ones(index.slot_count, bool)
    is_new[rings[0]] = False
    while len(rings) <= run.settings.focus_radius and sum(map(len, rings)) < len(index.nodes):
        routes = routes_from(graph, frontier, most_offers=0)
        ways = Ways(r for r in routes if r.via.kind != "entity" or r.strength >= _WEAKEST_NAME)
        ring = distinct(ways.targets[(ways.strengths > 0) & is_new[ways.targets]])
        rings.append(ring)
        is_new[ring], frontier = False, ring[run.allowed.at(ring)].astype(np.int32)
    return rings


def _ids_in(run: RunState, rings: list[Slots]) -> frozenset[str]:
    return frozenset(run.index.nodes.ids[np.concatenate(rings)].tolist())


def _confine(run: RunState) -> None:
    run.allowed.confine_to(run.slots_of(run.neighbourhood))
    if run.match:
        # Matches are relative to the best one, which may now be shut out.
        match_query(run)
    run.added = {slot: energy for slot, energy in run.added.items() if slot in run.allowed}
    if run.matched is not None:
        run.matched = run.matched[run.allowed.at(run.matched)]


def _gains(run: RunState) -> dict[str, float]:
    node_ids = run.index.nodes.ids[list(run.focus_gain)].tolist()
    return run.entity_gain | dict(zip(node_ids, run.focus_gain.values(), strict=True))


def _adopt(run: RunState, gains: dict[str, float]) -> None:
    """Every node given is an anchor, except those that only lay near one. `confine` follows."""
    near, slots = _gains(run).keys() - set(run.anchors), run.index.slots
    run.anchors = tuple(node_id for node_id in gains if node_id not in near)
    run.focus_gain = {slots[i]: gain for i, gain in gains.items() if i in slots}
    run.entity_gain = {i: gain for i, gain in gains.items() if i not in slots}
    if run.settings.confine and (before := run.unfocused):
        run.allowed, run.added, run.matched = before.allowed, before.added, before.matched
        run.neighbourhood = _ids_in(run, _rings(run, run.anchors)).union(gains)
        if run.neighbourhood:
            _confine(run)
        elif run.match:
            match_query(run)


def _add_to_seeds(run: RunState) -> None:
    for slot, energy in run.focus_gain.items():
        run.added[slot] = run.added.get(slot, 0.0) + energy


FOCUS = Stage(
    "focus",
    _focus,
    _gains,
    lambda run, answer: checked_numbers("focus", run.unfocused or run, answer),
    _adopt,
    _add_to_seeds,
)
