"""The guided rule, which the query steers; and a user's function in its place."""

from bisect import bisect_right
from collections.abc import Callable
from functools import partial

import numpy as np

from workbench.index.bm25 import Slots
from workbench.recall.firing import first_of
from workbench.recall.lit import Lit
from workbench.recall.offers import Kept, Offers
from workbench.recall.results import Spread, Step
from workbench.recall.run import RunState
from workbench.recall.steering import Steering

# Of the offers that light nothing, a hop records this many that are faint, and as many capped.
_TURNED_AWAY_KEPT = 60
# With more offers than this, those too weak to be recorded are dropped before any is sorted.
_MANY_OFFERS = 3000
_NO_ARRIVAL = -1


def spread_guided(run: RunState, starts: list[Step], given: list[Step]) -> Lit:
    """Each receiver keeps its best offer, and the `width` strongest fire next.

    `given` are the starts that count as having received their energy.
    """
    walk, steering, senders = _Walk(run, starts, given), Steering(run), starts
    fired_with: dict[str, float] = {}
    leads: dict[str, float] = {}
    for hop in range(1, run.settings.depth + 1):
        if not senders:
            break
        fired_with |= {sender.node: sender.energy for sender in senders}
        offers = Offers(run, senders, steering.ways_from(senders), hop)
        leads = offers.leads() if hop == 1 else leads
        lit = walk.take(offers)
        if hop < run.settings.depth:
            steps = map(lit.step, run.index.nodes.strongest(lit.slots, lit.energies).tolist())
            senders = first_of(run, (s for s in steps if s.energy > fired_with.get(s.node, 0.0)))
    return walk.finish(set(fired_with), leads)


class _Walk:
    """The lit nodes by ascending slot. Steps are numbered: the given ones, then each hop's."""

    def __init__(self, run: RunState, starts: list[Step], given: list[Step]) -> None:
        self._run, slots = run, run.index.slots
        self._given = given
        self._entities = {start.node for start in starts if start.node not in slots}
        self._room = run.settings.max_lit - len(starts)
        self._watched = slots.get(run.request.watched, -1) if run.request.watched else -1
        numbers = {step.node: number for number, step in enumerate(given)}
        first = sorted(
            (slots[s.node], numbers.get(s.node, _NO_ARRIVAL)) for s in starts if s.node in slots
        )
        # The last place is beyond every slot, so that a search always lands on one.
        self._slots, self._numbers = np.array(
            [*first, (run.index.slot_count, _NO_ARRIVAL)]
        ).T.copy()
        self._energies = np.where(self._numbers == _NO_ARRIVAL, -1.0, 1.0)
        self._roots = [np.full(len(given), -1)]
        self._first_numbers = [len(given)]
        self._lit: list[Kept] = []
        self._turned_away: list[tuple[Kept, int]] = []

    def take(self, offers: Offers) -> Kept:
        """Light what there is room for, and give those offers."""
        places = self._contenders(offers)
        targets, energies = offers.ways.targets[places], offers.energies[places]
        at = self._slots.searchsorted(targets)
        is_lit = self._slots[at] == targets
        is_gain = ~is_lit | (energies > self._energies[at])
        passes = (energies > 0) & (energies >= self._run.settings.threshold)
        raised = (is_lit & is_gain & passes).nonzero()[0]
        new, capped = places[passes & ~is_lit], places[:0]
        if len(new) > (room := max(self._room, 0)):
            leading = self._leading(offers, new, room + _TURNED_AWAY_KEPT)
            new, capped = leading[:room], leading[room:]
        faint = self._leading(offers, places[is_gain & ~passes], _TURNED_AWAY_KEPT)
        if len(faint) or len(capped):
            self._turned_away.append((Kept(offers, np.append(faint, capped)), len(faint)))
        return self._light(offers, np.append(places[raised], new), at[raised])

    def finish(self, fired: set[str], leads: dict[str, float]) -> Lit:
        has_arrival = self._numbers != _NO_ARRIVAL
        numbers, slots = self._numbers[has_arrival], self._slots[has_arrival]
        step = partial(_step, self._given, self._lit, self._first_numbers, numbers)
        entities = [given for given in self._given if given.node in self._entities]
        return Lit(
            slots=slots,
            energies=self._energies[has_arrival],
            step=step,
            in_full=partial(_in_full, entities, step, numbers, self._turned_away, fired, leads),
            ids=[*(given.node for given in entities), *self._run.index.nodes.ids[slots].tolist()],
            fired=fired,
            entities=self._entities,
            leads=leads,
            roots=np.concatenate(self._roots)[numbers] if self._run.match else None,
            energy_of_entities=len(entities),
        )

    def _contenders(self, offers: Offers) -> Slots:
        """Each target's best offer; at a hub, less those that can neither light nor be recorded."""
        targets, energies, is_open = offers.ways.targets, offers.energies, offers.ways.is_open
        wanted = max(self._room, 0) + 2 * _TURNED_AWAY_KEPT
        if len(targets) > max(_MANY_OFFERS, 2 * wanted):
            is_lit = np.zeros(self._run.index.slot_count + 1, bool)
            is_lit[self._slots] = True
            to_lit = is_lit[targets]
            spare = wanted + wanted // 2
            floor = np.partition(np.where(to_lit, -1.0, energies), -spare)[-spare]
            places = offers.best(
                is_open & (to_lit | (energies >= floor) | (targets == self._watched))
            )
            # Several of the strongest offers may have gone to one target.
            if floor <= 0 or (~to_lit[places] & (energies[places] >= floor)).sum() >= wanted:
                return places
        return offers.best(is_open)

    def _leading(self, offers: Offers, places: Slots, count: int) -> Slots:
        """The strongest of these offers, and after them the one to a watched node."""
        if len(places) <= _TURNED_AWAY_KEPT and count == _TURNED_AWAY_KEPT:
            return places
        targets = offers.ways.targets[places]
        leading = self._run.index.nodes.strongest(targets, offers.energies[places], count)
        if self._watched >= 0 and self._watched not in targets[leading]:
            leading = np.append(leading, (targets == self._watched).nonzero()[0])
        return places[leading]

    def _light(self, offers: Offers, places: Slots, raised: Slots) -> Kept:
        """The first of `places` go to nodes that are lit already, which are at `raised`."""
        lit, first, count = Kept(offers, places), self._first_numbers[-1], len(raised)
        numbers = np.arange(first, first + len(places))
        self._numbers[raised], self._energies[raised] = numbers[:count], lit.energies[:count]
        if len(places) > count:
            slots = np.append(self._slots, lit.slots[count:])
            order = slots.argsort()
            self._slots = slots[order]
            self._numbers = np.append(self._numbers, numbers[count:])[order]
            self._energies = np.append(self._energies, lit.energies[count:])[order]
        self._room -= len(places) - count
        self._lit.append(lit)
        self._first_numbers.append(first + len(places))
        self._entities |= offers.ways.crossings.entities_at(places)
        if self._run.match:
            self._roots.append(offers.ways.paths[:, 0].repeat(offers.ways.counts)[places])
        return lit


def _step(
    given: list[Step], lit: list[Kept], firsts: list[int], numbers: Slots, place: int
) -> Step:
    number = int(numbers[place])
    hop = bisect_right(firsts, number) - 1
    return given[number] if hop < 0 else lit[hop].step(number - firsts[hop])


def _in_full(
    entities: list[Step],
    step: Callable[[int], Step],
    numbers: Slots,
    turned_away: list[tuple[Kept, int]],
    fired: set[str],
    leads: dict[str, float],
) -> Spread:
    arrivals = sorted(
        (*entities, *map(step, range(len(numbers)))), key=lambda s: (s.hop, -s.energy, s.node)
    )
    spread = Spread({arrival.node: arrival for arrival in arrivals}, fired=fired, leads=leads)
    for kept, faint_count in turned_away:
        for number, node_id in enumerate(kept.ids):
            if number >= faint_count:
                spread.capped.setdefault(node_id, kept.step(number))
            elif (
                node_id not in spread.faint or kept.energies[number] > spread.faint[node_id].energy
            ):
                spread.faint[node_id] = kept.step(number)
    return spread
