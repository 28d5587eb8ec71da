"""How strongly each kind of link conducts."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from workbench.dynamics.bonds import WEAKEST, contraction, share_left, traces_at
from workbench.graph import ids
from workbench.graph.learned import HEBBIAN, Bond
from workbench.graph.records import CONTRADICTION, SUPERSEDES, Hyperedge, Synapse
from workbench.index.bm25 import Floats, Slots
from workbench.index.entities import Entity
from workbench.index.index import Index
from workbench.index.synapses import Fan
from workbench.settings import Settings

HUB_MENTIONS = 300
BACKWARDS = 0.6
# The summed idf at which a name is rare enough to count in full.
DISTINCTIVE_IDF = 10.0
# By how many places the receiving turn follows the sender. An answer follows its question.
TURNS = {1: 1.0, -1: 0.6, 2: 0.6, -2: 0.6}
# The share of that which is left where one speaker has all the turns.
MONOLOGUE = 0.5

# A passage may name this many subjects, or one for every so many terms, before it is a list.
_FEW_TITLES = 4
_TERMS_PER_TITLE = 4

_ALL_ON = Settings()


# How strongly the links that come from documents conduct. Each is a share from 0 to 1.
#
# They are computed from counts on reading, so they cannot depend on the order of ingestion.


def specificity(entity: Entity) -> float:
    """Lower for a name that many passages mention."""
    return 1 / (1 + math.log(len(entity.mentions)) / 4)


def aboutness(entity: Entity) -> float:
    """Lower for a name that many passages are about."""
    return 1 / math.sqrt(len(entity.about))


def mention_to_subject(entity: Entity) -> float:
    return aboutness(entity) * specificity(entity) * (0.7 if entity.is_one_word else 1.0)


def subject_to_mention(entity: Entity) -> float:
    return BACKWARDS / math.sqrt(len(entity.mentions) - 1)


def mention_to_mention(entity: Entity) -> float:
    count = len(entity.mentions)
    return 0.7 / math.sqrt(count - 1) if count < HUB_MENTIONS else 0.0


def crossing(entity: Entity) -> tuple[str, float, float, float] | None:
    """Its id, and the three strengths above. None for a name that leads nowhere, or everywhere."""
    if entity.crossing is None:
        has_subject, entity.crossing = bool(entity.about), ()
        if 1 < len(entity.mentions) < (math.inf if has_subject else HUB_MENTIONS):
            inwards = mention_to_subject(entity) if has_subject else 0.0
            others = subject_to_mention(entity), mention_to_mention(entity)
            entity.crossing = ids.entity_id(entity.key), inwards, *others
    return entity.crossing or None


def name_list(index: Index, slots: Slots) -> Floats:
    """Lower for a passage that is little but a list of names: it says nothing of any of them."""
    room = np.maximum(index.terms.in_order.sizes[slots] / _TERMS_PER_TITLE, _FEW_TITLES)
    shares: Floats = (room / np.maximum(index.entities.title_counts(slots), room)) ** 3
    return shares


def link(target_count: int) -> float:
    return float(target_count**-0.25)


def backlink(target_count: int, source_count: int) -> float:
    return BACKWARDS * link(target_count) / math.sqrt(source_count)


# Stored synapses and hyperedges, with their learned parts as they are at the index's time.


def synapses_at(index: Index, node_id: str, settings: Settings | None = None) -> list[Synapse]:
    return _merged(
        index, index.synapses.at(node_id), index.learned.bonds.at(node_id), settings or _ALL_ON
    )


def taken_from(
    fan: Fan, index: Index, node_ids: Mapping[int, str], settings: Settings
) -> Iterator[tuple[int, Synapse]]:
    """The synapses of these nodes, by their place in the fan, that do not conduct as stored.

    One that a bond adds to is in the fan too, and is shut there.
    """
    stored = {place: index.synapses.special.at(i) for place, i in node_ids.items()}
    bonds = {place: index.learned.bonds.at(i) for place, i in node_ids.items()}
    pairs = {(p, index.slots[b.other_end(node_ids[p])]) for p in bonds for b in bonds[p]}
    for entry in np.isin(fan.others, [slot for _, slot in pairs]).nonzero()[0] if pairs else ():
        if (fan.places[entry], fan.others[entry]) in pairs:
            stored[fan.places[entry]] += index.synapses.records([int(fan.rows[entry])])
            fan.strengths[entry] = 0.0
    for place, synapses in stored.items():
        synapses.sort(key=lambda synapse: synapse.id)
        yield from ((place, found) for found in _merged(index, synapses, bonds[place], settings))


def synapses_from(index: Index, slots: list[int]) -> Iterator[list[Synapse]]:
    """For each node, those of `synapses_at` whose source it is."""
    plain: dict[str, list[Synapse]] = {node_id: [] for node_id in index.nodes.ids[slots]}
    for synapse in index.synapses.starting_at(np.array(slots, np.int32)):
        plain[synapse.source].append(synapse)
    for node_id, found in plain.items():
        if index.synapses.special.at(node_id) or index.learned.bonds.at(node_id):
            yield [s for s in synapses_at(index, node_id) if s.source == node_id]
        else:
            yield found


def all_synapses(index: Index) -> list[Synapse]:
    return _merged(index, index.synapses.all(), index.learned.bonds.all(), _ALL_ON)


def hyperedges(index: Index, stored: Iterable[Hyperedge]) -> Iterator[Hyperedge]:
    for edge in stored:
        if share := share_left(edge, index.now):
            yield edge if share == 1 else replace(edge, weight=edge.weight * share)


def is_switched_on(edge: Hyperedge, settings: Settings) -> bool:
    return edge.origin != "learned" or (settings.use_learning and settings.use_learned_groups)


def _weight_factors(synapse: Synapse) -> dict[str, float]:
    """Their product is the synapse's total weight."""
    total = synapse.total_weight
    if not synapse.learned_weight:
        return {"strength": total}
    if synapse.origin == "learned":
        return {synapse.kind: total}
    if synapse.weight:
        return {"strength": synapse.weight, HEBBIAN: total / synapse.weight}
    return {HEBBIAN: total}


def hop_factors(index: Index, settings: Settings, synapse: Synapse, rule: str) -> dict[str, float]:
    """Their product is the synapse's strength. Springs pull in neither of SCE's own rules."""
    factors = _weight_factors(synapse)
    if HEBBIAN not in factors or rule in ("classic", "paper"):
        return factors
    ends = synapse.source, synapse.target
    places = [held.position if (held := index.learned.retentions.get(i)) else None for i in ends]
    pull = 1 + settings.spring * contraction(*ends, *places) if any(places) else 1.0
    # Like a gate, it is recorded as it acted: no strength is over 1.
    pull = min(pull, 1 / synapse.total_weight)
    return factors if pull == 1 else {**factors, "spring": pull}


def _merged(
    index: Index, stored: list[Synapse], bonds: list[Bond], settings: Settings
) -> list[Synapse]:
    if not bonds and all(synapse.origin != "learned" for synapse in stored):
        return stored
    by_pair: dict[tuple[str, ...], list[Synapse]] = {}
    for synapse in stored:
        if synapse.origin == "learned":
            share = share_left(synapse, index.now)
            if not (share and settings.use_learning and settings.use_causes):
                continue
            synapse = replace(synapse, learned_weight=synapse.learned_weight * share)
        by_pair.setdefault(tuple(sorted((synapse.source, synapse.target))), []).append(synapse)
    for bond in bonds if settings.use_learning and settings.use_hebbian else ():
        pair = bond.source, bond.target
        by_pair[pair] = _with_bond(index, by_pair.get(pair, []), bond, settings)
    return [synapse for synapses in by_pair.values() for synapse in synapses]


def _with_bond(
    index: Index, stored: list[Synapse], bond: Bond, settings: Settings
) -> list[Synapse]:
    """A bond adds to the pair's synapses. Where none runs both ways, it may be one itself."""
    traces = traces_at(bond, index.now)
    traces = traces if settings.use_rehearsal else {"day": traces["day"]}
    stiffness = min(1.0, sum(traces.values()))
    # Two facts that conflict are recalled together often, and must not light each other for it.
    if stiffness < WEAKEST or any(s.kind in (CONTRADICTION, SUPERSEDES) for s in stored):
        return stored
    given = [synapse for synapse in stored if synapse.origin != "learned"]
    found = [synapse for synapse in stored if synapse.origin == "learned"]
    found += [replace(s, learned_weight=(1 - s.weight) * stiffness) for s in given]
    if bond.is_link and all(synapse.directed for synapse in given):
        link = Synapse(
            id=bond.id,
            kind=HEBBIAN,
            origin="learned",
            source=bond.source,
            target=bond.target,
            weight=0.0,
            learned_weight=stiffness,
            metadata={**traces, "coactivations": bond.coactivations},
        )
        found.append(link)
    return found
