"""Every way out of a hop's senders under the guided rule, and how far the query opens each."""

from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate, chain, repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.index.bm25 import Floats, Slots
from workbench.index.synapses import Blocks
from workbench.recall.matching import Match
from workbench.recall.results import NO_FACTORS, Step, Via, steps_to
from workbench.recall.routes import exits_from
from workbench.recall.run import RunState
from workbench.recall.shared_words import shared_words
from workbench.text.words import major_terms

_GATE_FLOOR = 0.5
# A link that was only inferred from the text must earn more of its way.
_INFERRED_GATE_FLOOR = 0.25
_GATE_WORDS = 1.25
_GATE_MEANING = 0.5
# The share of the weaker that adds to the stronger, of a name and shared words.
_SECOND_EVIDENCE = 0.5
_SHARED_WORDS = Via("link", "shared words")
_PLAIN_SYNAPSES = Via("synapse", "")


# Every way out of a hop's senders under the guided rule, and how far the query opens each.


class Bundle(NamedTuple):
    """Ways that follow each other and leave one sender alike. Plain synapses have their `rows`."""

    sender: int
    via: Via
    size: int
    factors: Mapping[str, float] = NO_FACTORS
    rows: NDArray[np.int32] | None = None


class Crossings:
    """By place: the number of a way's sender, what it crosses, and the factors of its strength."""

    def __init__(self, bundles: list[Bundle], blocks: Blocks) -> None:
        self._bundles, self._blocks = bundles, blocks
        self._starts = [0, *accumulate(bundle.size for bundle in bundles)]

    def __getitem__(self, place: int) -> tuple[int, Via, Mapping[str, float]]:
        number = bisect_right(self._starts, place) - 1
        sender, via, _, factors, rows = self._bundles[number]
        if rows is not None:
            block, row = self._blocks.holding(int(rows[place - self._starts[number]]))
            via = Via("synapse", *block.name(row))
        return sender, via, factors

    def entities_at(self, places: Slots) -> set[str]:
        if all(bundle.via.kind != "entity" for bundle in self._bundles):
            return set()
        numbers = set(np.searchsorted(self._starts, places, side="right").tolist())
        vias = (self._bundles[number - 1].via for number in numbers)
        return {via.id for via in vias if via.kind == "entity" and via.id}


class Steer(NamedTuple):
    """What a query makes of each way. Its share is strength x overlap x gate."""

    overlaps: Floats
    gates: Floats
    unmatched: Floats


@dataclass(frozen=True, eq=False)
class Ways:
    """Arrays with a place for each way, sender by sender. `counts` says how many each has.

    `paths` has the slots of each sender's path, with -1 for an entity. A way is open if it
    conducts to an allowed node that is not on that path.
    """

    crossings: Crossings
    counts: list[int]
    paths: Slots
    targets: Slots
    strengths: Floats
    is_open: NDArray[np.bool_]
    steer: Steer | None


class _Gathered:
    """Ways, as they are found. `support` has the shared words that strengthen a name."""

    def __init__(self) -> None:
        self.bundles: list[Bundle] = []
        self.targets: list[NDArray[np.integer]] = [np.zeros(0, np.intp)]
        self.strengths: list[Floats] = [np.zeros(0)]
        self.support: list[tuple[int, Floats]] = []
        self.size = 0

    def add(self, bundles: list[Bundle], targets: NDArray[np.integer], strengths: Floats) -> None:
        self.bundles += bundles
        self.targets.append(targets)
        self.strengths.append(strengths)
        self.size += len(targets)


class Steering:
    def __init__(self, run: RunState) -> None:
        self._run = run
        self._asked = frozenset(major_terms(run.query) if run.query else ())
        self._fresh: dict[str, float] = {}

    def ways_from(self, senders: list[Step]) -> Ways:
        """The senders of one hop have paths of one length."""
        run, found, counts = self._run, _Gathered(), []
        slot_of = run.index.slots.get
        paths = np.array([[slot_of(s.node, -1) for s in steps_to(sender)] for sender in senders])
        for number, (sender, path) in enumerate(zip(senders, paths.tolist(), strict=True)):
            before = found.size
            self._gather(found, number, sender.node, self._shared_words(path))
            counts.append(found.size - before)
        targets = np.concatenate(found.targets, dtype=np.intp)
        strengths = np.concatenate(found.strengths)
        is_open = strengths > 0
        for passed in paths.T:
            is_open &= targets != passed.repeat(counts)
        if not run.allowed.is_everything:
            is_open[is_open] = run.allowed.at(targets[is_open])
        steer = (
            self._steer(run.match, found, targets, strengths, paths, counts) if run.match else None
        )
        crossings = Crossings(found.bundles, run.index.synapses.blocks)
        return Ways(crossings, counts, paths, targets, strengths, is_open, steer)

    def _gather(
        self, found: _Gathered, number: int, node_id: str, shared: dict[int, float]
    ) -> None:
        fan, routes = exits_from(self._run.index, node_id, self._run.settings)
        if size := len(fan.rows):
            found.add(
                [Bundle(number, _PLAIN_SYNAPSES, size, rows=fan.rows)], fan.others, fan.strengths
            )
        if routes:
            sizes = [len(route.targets) for route in routes]
            targets = list(chain.from_iterable(route.targets for route in routes))
            if shared:
                is_name = np.repeat([route.via.kind == "entity" for route in routes], sizes)
                support = np.fromiter(map(shared.get, targets, repeat(0.0)), float) * is_name
                found.support.append((found.size, support))
                # Between passages that a name joins, shared words strengthen the name instead.
                for place in support.nonzero()[0].tolist():
                    shared.pop(targets[place], None)
            bundles = [
                Bundle(number, r.via, n, r.factors) for r, n in zip(routes, sizes, strict=True)
            ]
            found.add(bundles, np.array(targets), np.repeat([r.strength for r in routes], sizes))
        if shared:
            ways = np.fromiter(shared, np.intp), np.fromiter(shared.values(), float)
            found.add([Bundle(number, _SHARED_WORDS, len(shared))], *ways)

    def _steer(
        self,
        match: Match,
        found: _Gathered,
        targets: Slots,
        strengths: Floats,
        paths: Slots,
        counts: list[int],
    ) -> Steer:
        overlaps, unmatched, gates = (
            np.ones(len(targets)),
            np.zeros(len(targets)),
            np.ones(len(targets)),
        )
        for start, support in found.support:
            own = strengths[start : start + len(support)]
            both = np.maximum(own, support) + _SECOND_EVIDENCE * np.minimum(own, support)
            overlaps[start : start + len(support)] = both / own
        if self._run.settings.use_gate and len(targets):
            sizes = [bundle.size for bundle in found.bundles]
            unmatched = match.unmatched(targets, paths, np.arange(len(counts)).repeat(counts))
            floors = np.repeat([_gate_floor(bundle.via) for bundle in found.bundles], sizes)
            gates = floors + _GATE_WORDS * unmatched + _GATE_MEANING * match.similarity(targets)
            gates *= np.repeat([self._freshness(bundle.via) for bundle in found.bundles], sizes)
        return Steer(overlaps, gates, unmatched)

    def _shared_words(self, path: list[int]) -> dict[int, float]:
        """These links are many and weak, so only a query's own matches follow them."""
        stored = [slot for slot in path if slot >= 0]
        if not self._run.match or len(stored) != 1 or not self._run.settings.use_entities:
            return {}
        run = self._run
        _, targets, strengths = shared_words(run.index, np.array(stored), self._asked, run.settings)
        return dict(zip(targets.tolist(), strengths.tolist(), strict=True))

    def _freshness(self, via: Via) -> float:
        """Lower for a name from the query, as search has already found where that leads."""
        if via.kind != "entity":
            return 1.0
        if via.label not in self._fresh:
            terms = set(major_terms(via.label))
            asked = len(terms & self._asked) / len(terms) if terms else 0.0
            self._fresh[via.label] = float(self._run.settings.asked_name**asked)
        return self._fresh[via.label]


def _gate_floor(via: Via) -> float:
    return _INFERRED_GATE_FLOOR if via.kind == "entity" or via == _SHARED_WORDS else _GATE_FLOOR
