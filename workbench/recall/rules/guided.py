"""The guided rule, which the query steers; and a user's function in its place."""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from numbers import Real
from types import MappingProxyType

import numpy as np
from numpy.typing import NDArray

from workbench.errors import InvalidInputError
from workbench.graph.records import Node
from workbench.index.bm25 import Floats, Slots
from workbench.recall.results import Lit, Spread, Step, Via
from workbench.recall.rules.steering import Steering, Ways
from workbench.recall.run import RunState
from workbench.recall.screen import trust_share
from workbench.settings import Settings

_SHUT = -1.0

# Of the offers that light nothing, a hop records this many that are faint, and as many capped.
_TURNED_AWAY_KEPT = 60
# With more offers than this, those too weak to be recorded are dropped before any is sorted.
_MANY_OFFERS = 3000
_NO_ARRIVAL = -1


# One hop of the guided rule: the energy offered along each way, and each node's best offer.


@dataclass(frozen=True)
class Hop:
    """The one argument of a rule of your own, which returns the share to pass on, from 0 to 1.

    The receiver gets `energy` x decay x that share. The guided rule's share is
    `min(1, strength * gate)`, where `gate` includes the support of shared words.

    >>> import workbench as wb
    >>> memory = wb.Memory(embedder=None)
    >>> _ = memory.add("Mara leads Project Heron.", id="mara")
    >>> _ = memory.add("Odile approved its funding.", id="heron", title="Project Heron")
    >>> def half(hop):
    ...     return 0.5 if hop.via.kind == "entity" else 0
    >>> memory.spread("mara", rule=half, decay=1).energy["heron"]
    0.5
    """

    source: Node
    target: Node
    via: Via
    strength: float
    gate: float
    energy: float
    number: int
    query: str | None
    settings: Settings

    def __repr__(self) -> str:
        return (
            f"Hop {self.number} from {self.source.id!r} to {self.target.id!r}, by the "
            f"{self.via.kind} {self.via.label!r}: energy {self.energy:.2f}, "
            f"strength {self.strength:.2f}, gate {self.gate:.2f}"
        )


class Offers:
    """Arrays with a place for each way. The energy along one that is shut is below 0."""

    def __init__(self, run: RunState, senders: list[Step], ways: Ways, hop: int) -> None:
        self.run, self.senders, self.ways, self.hop = run, senders, ways, hop
        settings = run.settings
        steer = ways.steer
        steered = ways.strengths * steer.overlaps * steer.gates if steer else ways.strengths
        self.shares = np.minimum(1.0, steered)
        if callable(settings.rule):
            self.shares = self._shares_by(settings.rule)
        self.trust = [trust_share(run, sender.node, sender.energy) for sender in senders]
        sent = [s.energy * t * settings.decay for s, t in zip(senders, self.trust, strict=True)]
        self.energies: Floats = np.repeat(sent, ways.counts) * self.shares
        self.energies[~ways.is_open] = _SHUT

    def leads(self) -> dict[str, float]:
        """For each sender, the most that it passes on to words of the query that it lacks."""
        if not self.ways.steer:
            return {}
        led = self.energies * self.ways.steer.unmatched
        led[self.energies < self.run.settings.threshold] = 0.0
        parts = zip(self.senders, np.split(led, np.cumsum(self.ways.counts)), strict=False)
        return {sender.node: float(part.max()) for sender, part in parts if part.any()}

    def best(self, among: NDArray[np.bool_]) -> Slots:
        """The place of each target's best offer, by target. Of equal ones the first counts."""
        places = among.nonzero()[0]
        keys = np.sort(self.ways.targets[places] << 32 | places)
        places, targets = keys & 0xFFFFFFFF, keys >> 32
        is_first = _is_first(targets)
        if is_first.all():
            return places
        energies = self.energies[places]
        most = np.maximum.reduceat(energies, is_first.nonzero()[0])
        is_best = energies == most[is_first.cumsum() - 1]
        return places.compress(is_best).compress(_is_first(targets[is_best]))

    def _shares_by(self, rule: Callable[[Hop], float]) -> Floats:
        run, ways, shares = self.run, self.ways, np.zeros(len(self.ways.targets))
        gates = ways.steer.overlaps * ways.steer.gates if ways.steer else np.ones(len(shares))
        for place in ways.is_open.nonzero()[0].tolist():
            number, via, _ = ways.crossings[place]
            sender, target = self.senders[number], run.index.nodes[ways.targets[place]]
            way = via, float(ways.strengths[place]), float(gates[place]), sender.energy
            hop = Hop(run.node(sender.node), target, *way, self.hop, run.query, run.settings)
            shares[place] = _checked(rule(hop))
        return shares


class Kept:
    """Some of a hop's offers, with all that makes steps of them later. It holds no index."""

    def __init__(self, offers: Offers, places: Slots) -> None:
        ways = offers.ways
        self.slots, self.energies = ways.targets[places], offers.energies[places]
        self.ids: list[str] = offers.run.index.nodes.ids[self.slots].tolist()
        self._places, self._crossings = places, ways.crossings
        self._strengths, self._shares = ways.strengths[places], offers.shares[places]
        self._overlaps = ways.steer.overlaps[places] if ways.steer else None
        self._senders, self._trust, self._hop = offers.senders, offers.trust, offers.hop
        self._settings = offers.run.settings
        self._made: dict[int, Step] = {}

    def step(self, number: int) -> Step:
        if number not in self._made:
            self._made[number] = self._step(number)
        return self._made[number]

    def _step(self, i: int) -> Step:
        sender, via, parts = self._crossings[int(self._places[i])]
        share, strength = float(self._shares[i]), float(self._strengths[i])
        factors = {"decay": self._settings.decay, **(parts or {"strength": strength})}
        if self._trust[sender] < 1:
            factors["trust"] = self._trust[sender]
        # Recorded as it acted: a gate that would lift the share above 1 is cut back.
        if callable(self._settings.rule):
            factors["rule"] = share / strength
        else:
            overlap = 1.0 if self._overlaps is None else float(self._overlaps[i])
            if overlap != 1:
                factors["overlap"] = overlap
            factors["gate"] = share / strength / overlap
        energy, previous = float(self.energies[i]), self._senders[sender]
        return Step(self.ids[i], energy, self._hop, previous, via, MappingProxyType(factors))


def _is_first(ordered: Slots) -> NDArray[np.bool_]:
    is_first = np.ones(len(ordered), bool)
    is_first[1:] = ordered[1:] != ordered[:-1]
    return is_first


def _checked(share: object) -> float:
    if not isinstance(share, Real | np.bool_) or math.isnan(share) or share < 0:
        raise InvalidInputError(
            f"A rule must return the share of energy to pass on, from 0 to 1; got {share!r}."
        )
    return min(1.0, float(share))


def first_of(run: RunState, ordered: Iterable[Step]) -> list[Step]:
    """The first `width`. Copies of one text share a place, or they would crowd out the rest."""
    chosen = []
    texts: set[tuple[str, str]] = set()
    for step in ordered:
        node = run.node(step.node)
        text = ("text", node.text) if node.text and not node.speaker else ("id", node.id)
        if text in texts or len(texts) < run.settings.width:
            texts.add(text)
            chosen.append(step)
        else:
            break
    return chosen


# The guided rule, which the query steers; and a user's function in its place.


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
