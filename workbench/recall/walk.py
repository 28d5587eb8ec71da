"""What every rule does in a hop: offer energy along the ways, and light what there is room for.

All of it is arrays, with a place for each step. A `Step` is made when someone asks for it.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.index.bm25 import Floats, Slots
from workbench.index.nodes import grown
from workbench.index.synapses import Ints, id_of
from workbench.kernels import kernel
from workbench.recall.results import NO_FACTORS, Lit, Spread, Step, Via, by_energy
from workbench.recall.routes import Graph, Ways
from workbench.recall.run import RunState
from workbench.recall.screen import trust_share

# Of the offers that light nothing, a hop records this many that are faint, and as many capped.
_TURNED_AWAY = 60
# Keeps the order among echoes, and puts them all behind any other input.
_ECHO = 2.0**-600
# Odd, so that a table with a place for every node has no collisions.
_SCATTER = 2_654_435_761

Mask = NDArray[np.bool_]
_Crossing = tuple[Via, Mapping[str, float]]
# For some of a hop's offers: the rule's own factors, by name.
Factors = Callable[[Slots], Mapping[str, Floats]]


class Offers(NamedTuple):
    """One for each target, with the place of the way that explains it."""

    targets: Ints
    places: Ints
    energies: Floats


@kernel
def _collect(
    ways: tuple[Ints, Ints, Floats],
    sent: Floats,
    shares: Floats,
    paths: tuple[Ints, Ints, Ints],
    size: int,
    adds: bool,
) -> tuple[Ints, Ints, Floats]:
    """Each target, its best way, and the energy of that way or, if the rule `adds`, of them all.

    Of equal ways, that of the earlier sender is the best. A way back to a node on the sender's
    path is an echo: it is shut, or else it adds, but explains the sum only if nothing else does.
    """
    (senders, targets, strengths), (steps, nodes, previous) = ways, paths
    most, count = min(len(targets), size), 0
    found, best, merits = np.empty(most, np.int32), np.empty(most, np.int32), np.empty(most)
    totals, errors = np.zeros(most * adds), np.zeros(most * adds)
    # A hash table of the places in `found`, so that the cost does not grow with the graph.
    table = np.full(1 << int(np.log2(min(4 * most, 2 * size) + 1)), -1, np.int32)
    for way in range(len(shares)):
        sender, target = senders[way], targets[way]
        key = int(target) * _SCATTER & (len(table) - 1)
        while len(table) < size and table[key] >= 0 and found[table[key]] != target:
            key = (key + 1) & (len(table) - 1)
        at, energy, step = table[key], sent[sender] * shares[way], steps[sender]
        if strengths[way] <= 0 or (at >= 0 and energy < merits[at] and not adds):
            continue
        while step and nodes[step] != target:
            step = previous[step]
        if step and not adds:
            continue
        if at < 0:
            at, count = count, count + 1
            table[key], found[at], merits[at] = at, target, -1.0
        merit = energy * _ECHO if step else energy
        if merit > merits[at] or (merit == merits[at] and sender < senders[best[at]]):
            merits[at], best[at] = merit, way
        if adds:
            # With what rounding took off, the sum is that of `math.fsum`, in any order.
            total = totals[at] + energy
            errors[at] += max(totals[at], energy) - total + min(totals[at], energy)
            totals[at] = total
    return found[:count], best[:count], totals[:count] + errors[:count] if adds else merits[:count]


class Walk:
    """A step is an offer that was recorded. Step 0 stands for none, and the starts follow it."""

    def __init__(self, run: RunState, starts: Sequence[Step], given: Sequence[Step]) -> None:
        """`given` are the starts that count as having received their energy."""
        self.run, self.graph = (
            run,
            Graph(run.index, run.settings, run.settings.rule_name, run.then, run.stand_ins),
        )
        self.lit = self.graph.numbers(start.node for start in starts)
        self.starts = np.arange(1, len(starts) + 1, dtype=np.int32)
        # By step. What a start has by its own match it has not received.
        self.nodes = np.append(np.int32(-1), self.lit)
        self.previous, self._roots = np.zeros(len(self.nodes), np.int32), np.append(0, self.starts)
        self.energies = np.array([0.0, *(start.energy for start in starts)])
        given_ids = {step.node for step in given}
        self.received = np.where([False, *(s.node in given_ids for s in starts)], self.energies, -1)
        # By node: the step by which it is lit.
        self._latest = np.zeros(self.graph.size, np.int32)
        self._latest[self.lit] = self.starts
        self._watched = self.graph.numbers(filter(None, [run.request.watched]))
        self._fired, self._crossed = [self.starts[:0]], set[str]()
        self.steps = _Steps(starts, run.settings.decay)

    def steps_at(self, nodes: Ints) -> Ints:
        self._latest = grown(self._latest, self.graph.size)
        return self._latest.take(nodes)

    def slots_of(self, steps: NDArray[Any]) -> Slots:
        """With -1 for an entity."""
        nodes = self.nodes[steps].astype(np.intp)
        return np.where(nodes < self.run.index.slot_count, nodes, -1)

    def fire(self, senders: Ints, ways: Ways) -> Floats:
        """Begin a hop from these steps. Gives the share that each is trusted to pass on."""
        run, self._ways, self._trust = self.run, ways, np.ones(len(senders))
        self._fired.append(senders)
        self.steps.routes.append([(r.via, r.factors) for r in ways.routes])
        if run.index.guards.trust:
            sending = self.graph.ids(self.nodes[senders]), self.energies[senders].tolist()
            self._trust[:] = list(map(partial(trust_share, run), *sending))
        if not run.allowed.is_everything:
            met = ((ways.strengths > 0) & (ways.targets < run.index.slot_count)).nonzero()[0]
            ways.strengths[met] *= run.allowed.at(ways.targets[met].astype(np.intp))
        return self._trust

    def offers(self, sent: Floats, shares: Floats, *, adds: bool = False) -> Offers:
        """The hop's first ways pass on these shares of what their senders send."""
        ways = self._ways.senders, self._ways.targets, self._ways.strengths
        paths = self._fired[-1], self.nodes, self.previous
        return Offers(*_collect(ways, sent, shares, paths, self.graph.size, adds))

    def light(self, offers: Offers, passing: Mask, faint: Mask, factors: Factors) -> Ints:
        """Light the `passing` offers, the strongest first, up to `max_lit`. Gives their steps."""
        is_lit = self.steps_at(offers.targets) > 0
        room, first = max(self.run.settings.max_lit - len(self.lit), 0), len(self.nodes)
        raised = (passing & is_lit).nonzero()[0]
        new = self._leading(offers, (passing & ~is_lit).nonzero()[0], room, room + _TURNED_AWAY)
        weak = self._leading(offers, faint.nonzero()[0], _TURNED_AWAY, _TURNED_AWAY)
        # The steps are those that light, then the capped, then the faint.
        lit, capped = first + len(raised) + min(len(new), room), first + len(raised) + len(new)
        self._record(offers, np.concatenate([raised, new, weak]), factors, lit - first)
        self.steps.capped += range(lit, capped)
        self.steps.faint += range(capped, len(self.nodes))
        self._latest[self.nodes[first:lit]] = steps = np.arange(first, lit, dtype=np.int32)
        self.lit = np.concatenate((self.lit, self.nodes[first + len(raised) : lit]))
        return steps

    def result(self, leads: Mapping[int, float] | None = None) -> Lit:
        """A walk that a query steered has `leads`."""
        steps, fired, made = self.steps_at(self.lit), np.concatenate(self._fired), self.steps
        is_entity, received = self.lit >= self.run.index.slot_count, self.received[steps]
        stored, senders = steps[(received > 0) & ~is_entity], self.slots_of(fired)
        roots = self.slots_of(self._roots[self.previous[stored]]) if leads is not None else None
        return Lit(
            slots=self.nodes[stored].astype(np.intp),
            energies=self.energies[stored],
            step=lambda place: made[int(stored[place])],
            in_full=partial(made.in_full, steps[received > 0], fired),
            fired=senders[senders >= 0],
            entities=self._crossed.union(self.graph.ids(self.lit[is_entity])),
            entity_energies=np.maximum(received[is_entity], 0.0).tolist(),
            leads=leads or {},
            roots=roots,
        )

    def _leading(self, offers: Offers, among: Slots, enough: int, count: int) -> Slots:
        """If there are more than `enough`: the strongest, and after them one to a watched node."""
        if len(among) <= enough:
            return among
        targets = offers.targets[among]
        leading = self.graph.strongest(targets, offers.energies[among], count)
        if len(self._watched) and self._watched[0] not in targets[leading]:
            leading = np.append(leading, (targets == self._watched[0]).nonzero()[0])
        return among[leading]

    def _record(self, offers: Offers, chosen: Slots, factors: Factors, lit_count: int) -> None:
        ways, nodes, places = self._ways, offers.targets[chosen], offers.places[chosen]
        energies = offers.energies[chosen]
        senders, crossed = ways.senders[places], ways.crossed[places]
        previous = self._fired[-1][senders]
        # Under the paper's rule a node keeps the hop that first lit it.
        replaced = self._latest[nodes] * (self.run.settings.rule == "paper")
        named = {
            "strength": ways.strengths[places],
            "trust": self._trust[senders],
            **factors(chosen),
        }
        crossing = crossed, *self.run.index.synapses.names(crossed)
        columns = self.graph.ids(nodes), energies, previous, replaced, *crossing
        self.steps.hops.append((len(self.nodes), columns, named))
        self.nodes = np.concatenate((self.nodes, nodes))
        self.previous = np.concatenate((self.previous, previous))
        self.energies = np.concatenate((self.energies, energies))
        self.received = np.concatenate((self.received, energies))
        self._roots = np.concatenate((self._roots, self._roots[previous]))
        if names := {~n: r.via.id for n, r in enumerate(ways.routes) if r.via.kind == "entity"}:
            self._crossed.update(filter(None, map(names.get, crossed[:lit_count].tolist())))


class _Steps:
    """Makes the steps of a walk. It holds no index, so later writes cannot change them."""

    def __init__(self, starts: Sequence[Step], decay: float) -> None:
        self._made, self._decay = dict(enumerate(starts, 1)), decay
        # For each hop: what its routes cross; and its first step, with its columns and factors.
        self.routes: list[list[_Crossing]] = []
        self.hops: list[tuple[int, Sequence[NDArray[Any]], Mapping[str, Floats]]] = []
        self.capped, self.faint = list[int](), list[int]()

    def __getitem__(self, step: int) -> Step:
        if step not in self._made:
            hop = sum(first <= step for first, _, _ in self.hops)
            first, columns, named = self.hops[hop - 1]
            node, energy, previous, replaced, *crossed = (c.item(step - first) for c in columns)
            via, parts = self.crossing(hop, *crossed)
            own = {name: values.item(step - first) for name, values in named.items()}
            strength = own.pop("strength")
            factors = {"decay": self._decay, **(parts or {"strength": strength})}
            factors |= {k: v for k, v in own.items() if v != 1 or k in ("gate", "rule")}
            arrival = node, energy, self[replaced].hop if replaced else hop, self[previous]
            self._made[step] = Step(*arrival, via, MappingProxyType(factors))
        return self._made[step]

    def crossing(self, hop: int, crossed: int, kind: str, digest: int) -> _Crossing:
        if crossed < 0:
            return self.routes[hop - 1][~crossed]
        return Via("synapse", kind, id_of(digest)), NO_FACTORS

    def in_full(self, arrived: Ints, fired: Ints) -> Spread:
        arrivals = sorted(by_energy(map(self.__getitem__, arrived.tolist())), key=lambda s: s.hop)
        # Of several to one node, the strongest faint offer counts, and the first capped one.
        faint = by_energy(map(self.__getitem__, self.faint))[::-1]
        capped = map(self.__getitem__, self.capped[::-1])
        lit, weak, cut = ({step.node: step for step in s} for s in (arrivals, faint, capped))
        return Spread(lit, weak, cut, {self[step].node for step in fired.tolist()})
