"""Every way out of a node under the guided rule, and how far the query opens each."""

from dataclasses import dataclass
from itertools import chain

import numpy as np

from workbench.index.terms import Floats, Slots
from workbench.recall.overlap import Overlap
from workbench.recall.results import Via
from workbench.recall.routes import Route, routes_from
from workbench.recall.run import Run
from workbench.text.words import major_terms

_GATE_FLOOR = 0.5
# A link that was only inferred from the text must earn more of its way.
_INFERRED_GATE_FLOOR = 0.25
_GATE_WORDS = 1.25
_GATE_MEANING = 0.5
# The share of the weaker that adds to the stronger, of a name and shared words.
_SECOND_EVIDENCE = 0.5
_SHARED_WORDS = Via("link", "shared words")


@dataclass(frozen=True, eq=False)
class Ways:
    """Arrays with a place for each route and target. A share is strength x overlap x gate."""

    routes: list[Route]
    route_of: Slots
    targets: Slots
    strengths: Floats
    overlaps: Floats
    gates: Floats
    unmatched: Floats

    def route(self, place: int) -> Route:
        route: Route = self.routes[self.route_of[place]]
        return route


class Steering:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._asked = frozenset(major_terms(run.query or ""))
        self._overlap = Overlap(run.index, self._asked, run.settings)

    def ways_from(self, node_id: str, path: Slots) -> Ways:
        """To every allowed node that is not on the path."""
        run = self._run
        routes = routes_from(run.index, node_id, run.settings)
        shared = self._shared_words(node_id) if len(path) == 1 else {}
        # Between passages that a name joins, shared words strengthen the name instead.
        named = set(chain.from_iterable(r.targets for r in routes if r.via.kind == "entity"))
        routes += [
            Route(_SHARED_WORDS, s, (slot,)) for slot, s in shared.items() if slot not in named
        ]
        route_of = np.repeat(np.arange(len(routes)), [len(route.targets) for route in routes])
        targets = np.fromiter(chain.from_iterable(route.targets for route in routes), np.intp)
        is_open = ~np.isin(targets, path)
        if run.allowed is not None:
            is_open &= run.allowed[targets]
        targets, route_of = targets[is_open], route_of[is_open]
        strengths = np.array([route.strength for route in routes])[route_of]
        is_name = np.array([route.via.kind == "entity" for route in routes], bool)[route_of]
        support = is_name * np.array([shared.get(slot, 0.0) for slot in targets.tolist()])
        both = np.maximum(strengths, support) + _SECOND_EVIDENCE * np.minimum(strengths, support)
        unmatched, gates = np.zeros(len(targets)), np.ones(len(targets))
        if run.match and run.settings.use_gate:
            unmatched = run.match.unmatched(targets, path)
            meaning = run.match.similarity[targets]
            floors = np.array([_gate_floor(route.via) for route in routes])[route_of]
            gates = floors + _GATE_WORDS * unmatched + _GATE_MEANING * meaning
            gates *= np.array([self._freshness(route.via) for route in routes])[route_of]
        return Ways(routes, route_of, targets, strengths, both / strengths, gates, unmatched)

    def _shared_words(self, node_id: str) -> dict[int, float]:
        """These links are many and weak, so only a query's own matches follow them."""
        run = self._run
        slot = run.index.slots.get(node_id)
        if run.match is None or slot is None or not run.settings.use_entities:
            return {}
        return self._overlap.with_passage(slot)

    def _freshness(self, via: Via) -> float:
        """Lower for a name from the query, as search has already found where that leads."""
        terms = set(major_terms(via.label)) if via.kind == "entity" else set()
        asked = len(terms & self._asked) / len(terms) if terms else 0.0
        return float(self._run.settings.asked_name**asked)


def _gate_floor(via: Via) -> float:
    return _INFERRED_GATE_FLOOR if via.kind == "entity" or via == _SHARED_WORDS else _GATE_FLOOR
