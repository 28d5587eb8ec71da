"""The ranking, as arrays. A node's activation is made when it is first asked for."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.graph.records import Node
from workbench.index.bm25 import Floats, Slots
from workbench.index.nodes import NodeTable, Records
from workbench.recall.matching import Parts
from workbench.recall.results import Activation, Step

_FIRST_FEW = 16
_RANK_STAGE = "rank_stage"


@dataclass(eq=False)
class Scores:
    """A row for each node that matched or lit. `slots` ascend.

    `arrivals` has a row's place in `Lit`, or -1. `scales` has the named factors of the rows that
    have any, and `constants` the seed factors that all share.
    """

    slots: Slots
    direct: Floats
    carried: Floats
    arrivals: Slots
    focus: Floats
    parts: Parts | None
    constants: Mapping[str, float]
    agreement: float
    total: Floats
    # False where a user's seed stage has set the direct energy, which `parts` then do not explain.
    is_matched: NDArray[np.bool_] | None = None
    look_alike: Floats | None = None
    scales: dict[int, dict[str, float]] = field(default_factory=dict)

    def seed_factors(self, row: int) -> dict[str, float]:
        focus = float(self.focus[row])
        if self.parts and (self.is_matched is None or self.is_matched[row]):
            factors = {name: float(part[row]) for name, part in self.parts._asdict().items()}
            factors |= self.constants
        else:
            factors = {"seed": float(self.direct[row]) - focus}
        return factors | ({"focus": focus} if focus else {})

    def rank_factors(self, row: int) -> dict[str, float]:
        factors = {"agreement": self.agreement, **self.scales.get(row, {})}
        if self.look_alike is not None and self.look_alike[row] != 1:
            factors["look_alike"] = float(self.look_alike[row])
        return factors


class Ranking(Mapping[str, Activation]):
    """Best first, without the nodes that score 0. It holds no index, so no write can change it."""

    def __init__(self, scores: Scores, nodes: NodeTable, step: Callable[[int], Step]) -> None:
        ranked = nodes.strongest(scores.slots, scores.total)
        self._scores, self._step = scores, step
        self._rows = np.append(ranked, (scores.total <= 0).nonzero()[0])
        slots = scores.slots[self._rows]
        self._all_ids: list[str] = nodes.ids[slots].tolist()
        self._ids: list[str] = (
            self._all_ids[: len(ranked)] if len(ranked) < len(slots) else self._all_ids
        )
        self._records = nodes.records.at(slots)
        self._made: dict[str, Activation] = {}

    def __len__(self) -> int:
        return len(self._ids)

    def __iter__(self) -> Iterator[str]:
        return iter(self._ids)

    def __contains__(self, node_id: object) -> bool:
        return self._place(node_id) < len(self)

    def __getitem__(self, node_id: str) -> Activation:
        if node_id not in self._made:
            if node_id not in self:
                raise KeyError(node_id)
            self._made[node_id] = self._activation(self._place(node_id))
        return self._made[node_id]

    @property
    def nodes(self) -> Mapping[str, Node]:
        """With those that score 0, as a path may lead through them."""
        return _Nodes(self._places, self._records)

    @property
    def scores(self) -> dict[str, float]:
        return dict(zip(self._ids, self._scores.total[self._rows].tolist(), strict=False))

    def rescored(self, new: Mapping[str, float], nodes: NodeTable) -> "Ranking":
        """With a user's scores, and 0 for the rest. Each change is recorded as a factor."""
        total, scales = self._scores.total.copy(), dict(self._scores.scales)
        for row, (node_id, old) in zip(self._rows.tolist(), self.scores.items(), strict=False):
            if (score := new.get(node_id, 0.0)) != old:
                total[row], scales[row] = score, {**scales.get(row, {}), _RANK_STAGE: score / old}
        return Ranking(replace(self._scores, total=total, scales=scales), nodes, self._step)

    def was_dropped(self, node_id: str) -> bool:
        """Whether a user's rank stage took it out."""
        place = self._place(node_id)
        is_unranked = len(self) <= place < len(self._rows)
        return is_unranked and _RANK_STAGE in self._scores.scales.get(int(self._rows[place]), {})

    def energies(self, others: Collection[str], threshold: float, room: int) -> dict[str, float]:
        """Strongest first: those that energy arrived at, and the `others`.

        The best of the rest that match by `threshold` join them, as many as there is `room` for.
        """
        scores, rows = self._scores, self._rows[: len(self)]
        is_lit, direct = scores.arrivals[rows] >= 0, scores.direct[rows]
        is_lit[[place for place in map(self._place, others) if place < len(self)]] = True
        is_lit[(~is_lit & (direct >= threshold)).nonzero()[0][: max(room, 0)]] = True
        energy = np.maximum(direct, scores.carried[rows])
        places = is_lit.nonzero()[0]
        places = places[np.argsort(-energy[places], kind="stable")]
        energy, total = energy[places], scores.total[rows[places]]
        found = dict(zip(map(self._ids.__getitem__, places.tolist()), energy.tolist(), strict=True))
        # Equal energies stand in the order of their scores, which is by id if those are equal too.
        is_unordered = (energy[1:] == energy[:-1]) & (total[1:] != total[:-1])
        return strongest_first(found) if is_unordered.any() else found

    def _place(self, node_id: Any) -> int:
        """Beyond the end if it has none. Most calls are about the first few, and need no table."""
        if node_id in (first := self._all_ids[:_FIRST_FEW]):
            return first.index(node_id)
        return self._places.get(node_id, len(self._all_ids))

    @cached_property
    def _places(self) -> dict[object, int]:
        return dict(zip(self._all_ids, range(len(self._all_ids)), strict=True))

    def _activation(self, place: int) -> Activation:
        scores, row = self._scores, int(self._rows[place])
        arrival = int(scores.arrivals[row])
        return Activation(
            node=self._records[place],
            score=float(scores.total[row]),
            direct=float(scores.direct[row]),
            arrival=None if arrival < 0 else self._step(arrival),
            seed_factors=MappingProxyType(scores.seed_factors(row)),
            rank_factors=MappingProxyType(scores.rank_factors(row)),
        )


class _Nodes(Mapping[str, Node]):
    def __init__(self, places: Mapping[object, int], records: Records) -> None:
        self._places, self._records = places, records

    def __len__(self) -> int:
        return len(self._places)

    def __iter__(self) -> Iterator[str]:
        return map(str, self._places)

    def __getitem__(self, node_id: str) -> Node:
        return self._records[self._places[node_id]]


def strongest_first(energy: Mapping[str, float]) -> dict[str, float]:
    return dict(sorted(energy.items(), key=lambda item: (-item[1], item[0])))


def _nothing_ranked() -> Ranking:
    slots, values = np.zeros(0, np.intp), np.zeros(0)
    scores = Scores(slots, values, values, slots, values, None, {}, 0.0, values)
    return Ranking(scores, NodeTable(), list[Step]().__getitem__)


NOTHING_RANKED = _nothing_ranked()
