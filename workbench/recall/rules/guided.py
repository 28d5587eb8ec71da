"""The guided rule, which the query steers; and a user's function in its place."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from workbench.errors import InvalidInputError
from workbench.graph.records import Node
from workbench.index import weights
from workbench.index.bm25 import Floats, Slots
from workbench.index.synapses import Ints
from workbench.recall.results import SHARED_WORDS, Lit, Step, Via
from workbench.recall.routes import Route, Ways, routes_from
from workbench.recall.run import RunState
from workbench.recall.shared_words import shared_words
from workbench.recall.title_fit import title_fits
from workbench.recall.walk import Factors, Mask, Offers, Walk
from workbench.settings import Settings
from workbench.text.words import WordCache, major_terms

ROOM_FOR_COPIES = 50

_GATE_FLOOR = 0.5
# A link that was only inferred from the text must earn more of its way.
_INFERRED_GATE_FLOOR = 0.25
_GATE_WORDS = 1.25
_GATE_MEANING = 0.5
# The share of the weaker that adds to the stronger, of a name and shared words.
_SECOND_EVIDENCE = 0.5
_NEARLY = 1 - 1e-9
_TERMS_OF_NAME = WordCache(lambda name: frozenset(major_terms(name)))


def spread_guided(run: RunState, starts: list[Step], given: list[Step]) -> Lit:
    """Each receiver keeps its best offer, and the `width` strongest fire next."""
    walk, settings, leads = Walk(run, starts, given), run.settings, dict[int, float]()
    senders = walk.starts
    for hop in range(1, settings.depth + 1):
        if not len(senders):
            break
        offers, factors = _hop(walk, senders, hop, leads)
        is_gain = offers.energies > walk.received.take(walk.steps_at(offers.targets))
        passes = (offers.energies > 0) & (offers.energies >= settings.threshold)
        lit = walk.light(offers, is_gain & passes, is_gain & ~passes, factors)
        if hop < settings.depth:
            senders = _next_to_fire(walk, lit)
    return walk.result(leads if run.match else None)


def within_width(run: RunState, slots: Slots | Ints) -> int:
    """How many of the first may fire. Copies share a place, or they would crowd out the rest."""
    if len(slots) <= run.settings.width:
        return len(slots)
    texts: list[int] = run.index.nodes.text_keys[slots].tolist()
    next_text = list(dict.fromkeys(texts))[run.settings.width :]
    return texts.index(next_text[0]) if next_text else len(slots)


def _next_to_fire(walk: Walk, lit: Ints) -> Ints:
    """A start fires again only with more energy than it began with."""
    energies, again = walk.energies.copy(), walk.steps_at(walk.nodes[walk.starts])
    energies[again[energies[again] <= energies[walk.starts]]] = 0.0
    nodes, energies = walk.nodes[lit], energies[lit]
    # All need sorting only where there are many copies.
    for count in (walk.run.settings.width + ROOM_FOR_COPIES, None):
        order = walk.graph.strongest(nodes, energies, count)
        if (firing := within_width(walk.run, nodes[order])) != count:
            break
    return lit[order[:firing]]


def _hop(walk: Walk, senders: Ints, hop: int, leads: dict[int, float]) -> tuple[Offers, Factors]:
    """A way passes on strength x its factors, and at most all. The first hop fills `leads`."""
    run, rule = walk.run, walk.run.settings.rule
    is_steered, least = run.match or callable(rule), None
    if walk.steps.capped and not (is_steered or run.request.watched):
        # No more can light, so an offer must beat the weakest that did. At hubs, few do.
        weakest = walk.received[walk.steps_at(walk.lit)].min()
        least = weakest * _NEARLY / (walk.energies[senders] * run.settings.decay)
    routes = routes_from(walk.graph, walk.nodes[senders], least)
    if is_steered:
        paths = _paths(walk, senders)
        routes += _along_shared_words(run, paths)
    ways = Ways(routes)
    sent = walk.energies[senders] * walk.fire(senders, ways) * run.settings.decay
    if not is_steered:
        return walk.offers(sent, ways.strengths), lambda chosen: {"gate": np.ones(len(chosen))}
    is_inferred = ways.each([_is_inferred(route.via) for route in ways.routes], np.bool_)
    overlaps, (gates, unmatched) = _overlaps(ways), _gates(run, ways, paths, is_inferred)
    # Doubts only lower an offer, so the many that are too faint anyway are spared them.
    may_light = sent[ways.senders] * ways.strengths * overlaps * gates >= run.settings.threshold
    is_doubted = is_inferred if callable(rule) or run.request.watched else is_inferred & may_light
    lists, fits = _doubts(run, ways, paths, is_doubted)
    if callable(rule):
        shares = _shares_by(rule, walk, senders, ways, overlaps * lists * fits * gates, hop)
    else:
        shares = np.minimum(1.0, ways.strengths * overlaps * lists * fits * gates)
    if hop == 1:
        energies, most = sent[ways.senders] * shares, np.zeros(len(senders))
        energies[energies < run.settings.threshold] = 0.0
        np.maximum.at(most, ways.senders, energies * unmatched)
        leading = ((most > 0) & (paths[:, 0] >= 0)).nonzero()[0]
        leads |= zip(paths[leading, 0].tolist(), most[leading].tolist(), strict=True)
    offers = walk.offers(sent, shares)

    def factors(chosen: Slots) -> dict[str, Floats]:
        # Recorded as it acted: a gate that would lift the share above 1 is cut back.
        at = offers.places[chosen]
        gain = shares[at] / ways.strengths[at]
        if callable(rule):
            return {"rule": gain}
        named = {"overlap": overlaps[at], "name_list": lists[at], "title_fit": fits[at]}
        return named | {"gate": gain / math.prod(named.values())}

    return offers, factors


def _paths(walk: Walk, senders: Ints) -> Slots:
    """A row of slots for each sender, with -1 for an entity. A hop's paths are of one length."""
    steps = [senders]
    while walk.previous[steps[0][0]]:
        steps.insert(0, walk.previous[steps[0]])
    return walk.slots_of(np.array(steps).T)


# How far the query opens each way.


def _along_shared_words(run: RunState, paths: Slots) -> Iterator[Route]:
    """These links are many and weak, so only the first passage of a path follows them."""
    firsts = ((paths >= 0).sum(axis=1) == 1).nonzero()[0]
    if len(firsts) and run.match and run.settings.use_entities:
        senders = paths[firsts, -1]
        at, targets, strengths = shared_words(run.index, senders, run.asked, run.settings)
        if len(targets):
            yield Route(firsts[at].astype(np.int32), targets, strengths, SHARED_WORDS)


def _overlaps(ways: Ways) -> Floats:
    """Between passages that a name joins, shared words strengthen the name, and their way shuts."""
    overlaps = np.ones(len(ways.targets))
    if ways.routes and ways.routes[-1].via is SHARED_WORDS:
        pairs = ways.senders.astype(np.int64) << 32 | ways.targets
        first = len(pairs) - len(ways.routes[-1].targets)
        shared = first + pairs[first:].argsort()
        is_name = ways.each([route.via.kind == "entity" for route in ways.routes], np.bool_)
        names = (is_name & (ways.strengths > 0)).nonzero()[0]
        twins = shared.take(pairs[shared].searchsorted(pairs[names]), mode="clip")
        is_both = pairs[twins] == pairs[names]
        names, twins = names[is_both], twins[is_both]
        own, support = ways.strengths[names], ways.strengths[twins]
        both = np.maximum(own, support) + _SECOND_EVIDENCE * np.minimum(own, support)
        overlaps[names], ways.strengths[twins] = both / own, 0.0
    return overlaps


def _is_inferred(via: Via) -> bool:
    return via.kind == "entity" or via is SHARED_WORDS


def _doubts(run: RunState, ways: Ways, paths: Slots, is_doubted: Mask) -> tuple[Floats, Floats]:
    """Each way's `name_list`, for both of its ends, and its target's `title_fit`."""
    lists, fits = np.ones((2, len(ways.targets)))
    if run.match and len(at := is_doubted.nonzero()[0]):
        slots = np.append(paths[:, -1], ways.targets[at])
        shares = weights.name_list(run.index, slots)
        lists[at] = shares[ways.senders[at]] * shares[len(paths) :]
        fits[at] = title_fits(run, slots[len(paths) :])
    return lists, fits


def _gates(run: RunState, ways: Ways, paths: Slots, is_inferred: Mask) -> tuple[Floats, Floats]:
    """Each way's gate, and its target's score on the words of the query that the path lacks."""
    match, settings, asked = run.match, run.settings, run.asked
    if not (match and settings.use_gate and len(ways.targets)):
        return np.ones(len(ways.targets)), np.zeros(len(ways.targets))

    def freshness(name: str) -> float:
        """Lower for a name from the query, as search has already found where that leads."""
        terms = _TERMS_OF_NAME[name]
        if asked.isdisjoint(terms):
            return 1.0
        return float(settings.asked_name ** (len(terms & asked) / len(terms)))

    vias, targets = [route.via for route in ways.routes], ways.targets.astype(np.intp)
    floors = np.where(is_inferred, _INFERRED_GATE_FLOOR, _GATE_FLOOR)
    unmatched = match.unmatched(targets, paths, ways.senders.astype(np.intp))
    gates = floors + _GATE_WORDS * unmatched + _GATE_MEANING * match.similarity(targets)
    gates *= ways.each([freshness(via.label) if via.kind == "entity" else 1.0 for via in vias])
    return gates, unmatched


# A rule of the user's own, which is asked about one way at a time.


@dataclass(frozen=True)
class Hop:
    """The one argument of a rule of your own, which returns the share to pass on, from 0 to 1.

    The receiver gets `energy` x decay x that share. The guided rule's share is
    `min(1, strength * gate)`, where `gate` includes `overlap`, `name_list` and `title_fit`.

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


def _shares_by(
    rule: Callable[[Hop], float], walk: Walk, senders: Ints, ways: Ways, gates: Floats, hop: int
) -> Floats:
    run, shares, paths = walk.run, np.zeros(len(gates)), _paths(walk, senders).tolist()
    sources = list(map(run.node, walk.graph.ids(walk.nodes[senders])))
    energies = walk.energies[senders].tolist()
    crossings: Any = ways.crossed, *run.index.synapses.names(ways.crossed)
    for way in (ways.strengths > 0).nonzero()[0].tolist():
        sender, slot = int(ways.senders[way]), int(ways.targets[way])
        if slot not in paths[sender]:
            target = run.index.nodes[slot]
            via, _ = walk.steps.crossing(hop, *(column.item(way) for column in crossings))
            offer = via, float(ways.strengths[way]), float(gates[way]), energies[sender]
            asked = Hop(sources[sender], target, *offer, hop, run.query, run.settings)
            shares[way] = _checked(rule(asked))
    return shares


def _checked(share: object) -> float:
    if not isinstance(share, Real | np.bool_) or math.isnan(share) or share < 0:
        raise InvalidInputError(
            f"A rule must return the share of energy to pass on, from 0 to 1; got {share!r}."
        )
    return min(1.0, float(share))
