"""What every rule does in a hop: offer energy along the ways, and light what there is room for.

All of it is arrays, with a place for each step. A `Step` is made when someone asks for it.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from types import MappingProxyType
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.index.bm25 import Floats, Slots
from workbench.index.nodes import Objects, grown
from workbench.index.synapses import Ints
from workbench.kernels import kernel
from workbench.recall.results import Lit, Spread, Step
from workbench.recall.routes import Crossings, Graph, Route, Ways
from workbench.recall.run import RunState
from workbench.recall.screen import trust_share

# Of the offers that light nothing, a hop records this many that are faint, and as many capped.
_TURNED_AWAY = 60
# Keeps the order among echoes, and puts them all behind any other input.
_ECHO = 2.0**-600
# Any other factor of a rule is left out where it is 1.
_ALWAYS_SHOWN = ("gate", "rule")

Mask = NDArray[np.bool_]


class Offers(NamedTuple):
    """One for each target, along the way at `places`.

    `factors` gives, for some of the offers, the rule's own factors by name.
    """

    targets: Ints
    places: Ints
    energies: Floats
    factors: Callable[[Slots], dict[str, Floats]]


@kernel
def _offers(
    senders: NDArray[np.int32],
    targets: NDArray[np.int32],
    strengths: NDArray[np.float64],
    shares: NDArray[np.float64],
    sent: NDArray[np.float64],
    trust: NDArray[np.float64],
    steps: NDArray[np.int32],
    nodes: NDArray[np.int32],
    previous: NDArray[np.int32],
    size: int,
    adds: bool,
) -> tuple[Ints, Ints, Floats]:
    """Each target, its best way, and the energy of that way or, if the rule `adds`, of them all.

    Of equal ways, that of the earlier sender is the best. A way back to a node on the sender's
    path is an echo: it is shut, or else it adds, but explains the sum only if nothing else does.
    """
    most = min(len(targets), size)
    found, best = np.empty(most, np.int32), np.empty(most, np.int32)
    merits, totals, errors = np.empty(most), np.empty(most), np.empty(most)
    # Never cleared, so its cost does not grow with the graph: an entry counts if `found` agrees.
    place_of, count = np.empty(size, np.int32), 0
    for way in range(len(shares)):
        if strengths[way] <= 0:
            continue
        sender, target = senders[way], targets[way]
        merit = energy = sent[sender] * shares[way] * trust[sender]
        step = steps[sender]
        while step and nodes[step] != target:
            step = previous[step]
        if step:
            if not adds:
                continue
            merit *= _ECHO
        at = place_of[target]
        if not (0 <= at < count and found[at] == target):
            place_of[target], found[count], best[count] = count, target, way
            merits[count], totals[count], errors[count] = merit, energy, 0.0
            count += 1
            continue
        if adds:
            # With what rounding took off, the sum is that of `math.fsum`, in any order.
            total = totals[at] + energy
            errors[at] += max(totals[at], energy) - total + min(totals[at], energy)
            totals[at] = total
        if merit > merits[at] or (merit == merits[at] and sender < senders[best[at]]):
            merits[at], best[at] = merit, way
    return found[:count], best[:count], totals[:count] + errors[:count] if adds else merits[:count]


class Walk:
    """A step is an offer that was recorded. Step 0 stands for none, and the starts follow it."""

    def __init__(self, run: RunState, starts: Sequence[Step], given: Iterable[Step]) -> None:
        """`given` are the starts that count as having received their energy."""
        self.run, self.graph = run, Graph(run.index, run.settings)
        self.lit = self.graph.numbers(start.node for start in starts)
        self.starts = np.arange(1, len(starts) + 1, dtype=np.int32)
        # By step.
        self.nodes = np.concatenate([[-1], self.lit], dtype=np.int32)
        self.energies = np.array([-1.0, *(start.energy for start in starts)])
        self.previous = np.zeros(len(self.nodes), np.int32)
        given_ids = {step.node for step in given}
        self._seeds = [n for n, start in enumerate(starts, 1) if start.node not in given_ids]
        # By node: the step by which it is lit.
        self._latest = np.zeros(self.graph.size, np.int32)
        self._latest[self.lit] = self.starts
        self._watched = self.graph.numbers(filter(None, [run.request.watched]))
        self._steps = _Steps(starts, run.settings.decay)
        self._fired, self._crossed = [self.starts[:0]], set[str]()

    def steps_at(self, nodes: Ints) -> Ints:
        self._latest = grown(self._latest, self.graph.size)
        return self._latest.take(nodes)

    def received(self, steps: Ints) -> Floats:
        """Below 0 for no step, and for a start that has only its own match."""
        energies = self.energies.copy()
        energies[self._seeds] = -1.0
        return energies.take(steps)

    def strongest(self, steps: Ints) -> Ints:
        return steps[self.graph.strongest(self.nodes[steps], self.energies[steps])]

    def fire(self, senders: Ints, routes: Iterable[Route]) -> Ways:
        """Begin a hop from these steps. The ways to nodes that may take no part are shut."""
        run, ways, energies = self.run, Ways(routes), self.energies[senders]
        self._fired.append(senders)
        self._ways, self.trust = ways, np.ones(len(senders))
        self.crossings = Crossings(ways.routes, run.index.synapses.blocks)
        if run.index.guards.trust:
            node_ids = self.graph.ids(self.nodes[senders])
            self.trust[:] = list(map(partial(trust_share, run), node_ids, energies.tolist()))
        self.sent = energies * run.settings.decay
        if not run.allowed.is_everything:
            met = ((ways.strengths > 0) & (ways.targets < run.index.slot_count)).nonzero()[0]
            ways.strengths[met] *= run.allowed.at(ways.targets[met].astype(np.intp))
        return ways

    def offers(self, shares: Floats, *, adds: bool = False) -> tuple[Ints, Ints, Floats]:
        """Along the hop's first ways, which pass on these shares of what is sent."""
        ways, paths = self._ways, (self._fired[-1], self.nodes, self.previous)
        sent, trust = self.sent, self.trust
        if not adds:
            # First, so that senders whom trust caps alike make offers that are exactly equal.
            sent = self.energies[self._fired[-1]] * trust * self.run.settings.decay
            trust = np.ones(len(trust))
        sending = ways.senders, ways.targets, ways.strengths, shares, sent, trust
        return _offers(*sending, *paths, self.graph.size, adds)

    def light(self, offers: Offers, passing: Mask, faint: Mask, *, keeps_hop: bool = False) -> Ints:
        """Light the `passing` offers as far as `max_lit` goes, strongest first. Gives their steps.

        If it `keeps_hop`, a node that is lit again counts as lit in the hop that first reached it.
        """
        is_lit = self.steps_at(offers.targets) > 0
        room = max(self.run.settings.max_lit - len(self.lit), 0)
        raised = (passing & is_lit).nonzero()[0]
        new = self._leading(offers, (passing & ~is_lit).nonzero()[0], room, room + _TURNED_AWAY)
        weak = self._leading(offers, faint.nonzero()[0], _TURNED_AWAY, _TURNED_AWAY)
        counts = len(raised) + min(len(new), room), len(raised) + len(new)
        first = len(self.nodes)
        replaced = self.steps_at(offers.targets[raised]) if keeps_hop else self.starts[:0]
        self._record(offers, np.concatenate([raised, new, weak]), replaced, *counts)
        steps = np.arange(first, first + counts[0], dtype=np.int32)
        nodes = self.nodes[first : first + counts[0]]
        self._latest[nodes], self.lit = steps, np.concatenate([self.lit, nodes[len(raised) :]])
        return steps

    def result(self) -> tuple[Lit, Ints]:
        """What lit, and the step behind each of its places."""
        slot_count, steps = self.run.index.slot_count, self.steps_at(self.lit)
        is_entity, received = self.lit >= slot_count, self.received(steps)
        stored, fired = steps[(received > 0) & ~is_entity], np.concatenate(self._fired)
        senders = self.nodes[fired]
        lit = Lit(
            slots=self.nodes[stored].astype(np.intp),
            energies=self.energies[stored],
            step=partial(self._steps.at, stored),
            in_full=partial(self._steps.in_full, steps[received > 0], fired),
            fired=senders[senders < slot_count].astype(np.intp),
            entities=self._crossed.union(self.graph.ids(self.lit[is_entity])),
            entity_energies=np.maximum(received[is_entity], 0.0).tolist(),
        )
        return lit, stored

    def _leading(self, offers: Offers, among: Slots, enough: int, count: int) -> Slots:
        """If there are more than `enough`: the strongest, and after them one to a watched node."""
        if len(among) <= enough:
            return among
        targets = offers.targets[among]
        leading = self.graph.strongest(targets, offers.energies[among], count)
        if len(self._watched) and self._watched[0] not in targets[leading]:
            leading = np.append(leading, (targets == self._watched[0]).nonzero()[0])
        return among[leading]

    def _record(
        self, offers: Offers, chosen: Slots, replaced: Ints, lit: int, passing: int
    ) -> None:
        ways, places = self._ways, offers.places[chosen]
        nodes, senders = offers.targets[chosen], ways.senders[places]
        hop = _Hop(
            first=len(self.nodes),
            lit_count=lit,
            passing_count=passing,
            ids=self.graph.ids(nodes),
            energies=offers.energies[chosen],
            previous=self._fired[-1][senders],
            replaced=replaced,
            crossed=ways.crossed[places],
            crossings=self.crossings,
            strengths=ways.strengths[places],
            factors={"trust": self.trust[senders], **offers.factors(chosen)},
        )
        self._steps.hops.append(hop)
        self.nodes = np.concatenate([self.nodes, nodes])
        self.energies = np.concatenate([self.energies, hop.energies])
        self.previous = np.concatenate([self.previous, hop.previous])
        if names := {~n: r.via.id for n, r in enumerate(ways.routes) if r.via.kind == "entity"}:
            self._crossed.update(filter(None, map(names.get, hop.crossed[:lit].tolist())))


class _Hop(NamedTuple):
    """Its steps are numbered from `first`: those that lit, then the capped, then the faint."""

    first: int
    lit_count: int
    passing_count: int
    ids: Objects
    energies: Floats
    previous: Ints
    replaced: Ints
    crossed: Ints
    crossings: Crossings
    strengths: Floats
    factors: Mapping[str, Floats]


class _Steps:
    """Makes the steps of a walk. It holds no index, so later writes cannot change them."""

    def __init__(self, starts: Sequence[Step], decay: float) -> None:
        self.hops: list[_Hop] = []
        self._made, self._decay = dict(enumerate(starts, 1)), decay

    def __getitem__(self, step: int) -> Step:
        if step not in self._made:
            number = bisect_right(self.hops, step, key=lambda hop: hop.first)
            hop = self.hops[number - 1]
            at = step - hop.first
            via, parts = hop.crossings(int(hop.crossed[at]), hop.ids[at])
            factors = {"decay": self._decay, **(parts or {"strength": float(hop.strengths[at])})}
            for name, values in hop.factors.items():
                if values[at] != 1 or name in _ALWAYS_SHOWN:
                    factors[name] = float(values[at])
            if at < len(hop.replaced):
                number = self[int(hop.replaced[at])].hop
            arrival = hop.ids[at], float(hop.energies[at]), number, self[int(hop.previous[at])]
            self._made[step] = Step(*arrival, via, MappingProxyType(factors))
        return self._made[step]

    def at(self, steps: Ints, place: int) -> Step:
        return self[int(steps[place])]

    def in_full(self, arrived: Ints, fired: Ints) -> Spread:
        arrivals = sorted(map(self.__getitem__, arrived.tolist()), key=_by_hop_and_energy)
        spread = Spread({step.node: step for step in arrivals})
        spread.fired.update(self[step].node for step in fired.tolist())
        for hop in self.hops:
            for at in range(hop.lit_count, len(hop.ids)):
                step = self[hop.first + at]
                if at < hop.passing_count:
                    spread.capped.setdefault(step.node, step)
                elif step.energy > spread.faint.setdefault(step.node, step).energy:
                    spread.faint[step.node] = step
        return spread


def _by_hop_and_energy(step: Step) -> tuple[int, float, str]:
    return step.hop, -step.energy, step.node
