"""Sleep: traces settle, and groups and causes are found. It follows the clock, not its runs."""

from collections import Counter
from dataclasses import dataclass, field, fields, replace
from functools import partial
from itertools import combinations
from random import Random

from workbench.dynamics import bonds, retention
from workbench.dynamics.bonds import share_left
from workbench.dynamics.clock import days_between
from workbench.dynamics.retention import Chain, is_memory, traits_of
from workbench.encoders.embedder import content_of
from workbench.graph import ids
from workbench.graph.learned import (
    CAUSAL,
    EVIDENCE,
    Bond,
    Layer,
    Retention,
    Turn,
    bond_id,
    cause_and_effect,
    is_causal_memory,
    quoted,
)
from workbench.graph.records import Hyperedge, Node, hyperedge_from, synapse_from
from workbench.index.index import Index
from workbench.index.live import LiveIndex
from workbench.ingest.edits import retire
from workbench.ingest.embedding import Embedded, Embedding
from workbench.ingest.report import Progress
from workbench.learning import hebbian
from workbench.learning.learned_state import Ledger, open_ledger
from workbench.learning.turn import TURNS_KEPT
from workbench.settings import Settings
from workbench.store.tables import HYPEREDGES, RETENTIONS
from workbench.store.transactions import Writer
from workbench.store.workspace import Workspace

# Long enough for any core trace to have passed its peak.
_FOREVER_DAYS = 100_000.0

_LABEL = "recalled together"
_WEIGHT = 0.8
_LARGEST = 6
_MOST_PER_NODE = 4

_FULL_WEIGHT = 0.8


# What consolidation does to each node: its traces settle, and it may change layer.


def sleep(ledger: Ledger, seed: int) -> dict[str, list[str]]:
    """Gives the ids that entered each layer, and those that were `replayed`."""
    moves: dict[str, list[str]] = {"working": [], "core": [], "archive": [], "replayed": []}
    for node in ledger.tracked():
        before = ledger.retention(node.id)
        boost = _replay(before, node, ledger, seed) if before.layer == "archive" else 0.0
        if boost:
            moves["replayed"].append(node.id)
        held = settled(replace(before, core=before.core + boost), node, ledger.settings)
        if held.layer != before.layer:
            moves[held.layer].append(node.id)
        ledger.set_retention(held)
    return moves


def settled(held: Retention, node: Node, settings: Settings) -> Retention:
    """A current retention, with what was pending in its core trace, and in its due layer."""
    held = replace(held, core=held.core + held.pending, pending=0.0, slept=held.as_of)
    layer = _layer(held, node, settings)
    is_demoted = layer != "core" and held.peak >= settings.promote_at
    return replace(held, layer=layer, peak=held.core if is_demoted else held.peak)


def _layer(held: Retention, node: Node, settings: Settings) -> Layer:
    """Each test, once true, stays true until the next use: so it matters not when it is made."""
    if held.pinned:
        return "core"
    if held.layer == "archive":
        return "archive"
    chain = Chain.of(traits_of(node).importance, settings)
    to_come = chain.peak(held.working, held.core, _FOREVER_DAYS)
    if held.layer == "core" or held.peak >= settings.promote_at:
        if held.working + to_come >= settings.demote_at:
            return "core"
    elif max(held.working, to_come) >= settings.archive_at:
        return "working"
    return "archive" if is_memory(node) else "working"


def _replay(held: Retention, node: Node, ledger: Ledger, seed: int) -> float:
    """Each day gives a chance. Replay slows fading, but lifts nothing out of the archive."""
    settings = ledger.settings
    nights = settings.replay_share * days_between(held.slept or held.since, ledger.now)
    count = int(nights + Random(f"{seed}:{node.id}:{ledger.now.timestamp()}").random())
    room = settings.archive_at - held.core - held.pending
    if room <= 0:
        return 0.0
    step = min(
        1.0, settings.replay_boost * (0.5 + traits_of(node).importance) / settings.archive_at
    )
    return room * (1 - (1 - step) ** count)


# Sets of passages that keep being used together become hyperedges.


def _regroup(ledger: Ledger) -> list[str]:
    """Make or renew the recurring groups, and drop those that faded. Gives the new ones' ids."""
    writer = ledger.writer
    stored = {
        edge.members: edge
        for edge in ledger.index.hyperedges.all()
        if edge.origin == "learned" and edge.label == _LABEL
    }
    candidates = stored | {edge.members: edge for edge in _recurring(ledger)}
    kept: dict[tuple[str, ...], Hyperedge] = {}
    memberships: Counter[str] = Counter()
    for edge in sorted(candidates.values(), key=_recency, reverse=True):
        has_room = all(memberships[member] < _MOST_PER_NODE for member in edge.members)
        if has_room and bonds.share_left(edge, ledger.now) and not _is_given(ledger, edge):
            kept[edge.members] = edge
            memberships.update(edge.members)
    for members in stored.keys() - kept.keys():
        writer.delete(HYPEREDGES, stored[members].id)
    written = [writer.put_hyperedge(edge) for edge in kept.values()]
    return [edge_id for edge_id, outcome in written if outcome == "added"]


def _is_given(ledger: Ledger, edge: Hyperedge) -> bool:
    """The user's own group of the same members and label must not be replaced by one that fades."""
    return any(twin.origin != "learned" for twin in ledger.writer.twins_of(edge))


def _recency(edge: Hyperedge) -> tuple[object, ...]:
    return edge.metadata.get("last_turn", 0), len(edge.members), edge.members


def _recurring(ledger: Ledger) -> list[Hyperedge]:
    """For each triple that recurs, all that its turns had in common."""
    settings = ledger.settings
    turns_of: dict[tuple[str, ...], list[Turn]] = {}
    for turn in ledger.turns(TURNS_KEPT) if settings.use_learned_groups else ():
        for triple in combinations(sorted(turn.used[:_LARGEST]), 3):
            turns_of.setdefault(triple, []).append(turn)
    found = {
        frozenset.intersection(*(frozenset(turn.used[:_LARGEST]) for turn in turns)): turns
        for turns in turns_of.values()
        if len(turns) >= settings.group_after
    }
    edges = []
    for members, turns in found.items():
        evidence = {
            "turns": len(turns),
            "last_turn": turns[0].number,
            "last_seen": max(turn.at for turn in turns).isoformat(),
        }
        edge = hyperedge_from(members, label=_LABEL, weight=_WEIGHT, salience=1, metadata=evidence)
        edges.append(replace(edge, kind="context", origin="learned"))
    return edges


# Causal memories and links, for the orders of events that the counts bear out.


def supported(index: Index, settings: Settings) -> list[Node]:
    bonds = index.learned.bonds.all() if settings.use_causes else []
    claims = filter(None, (_claim(index, bond, settings) for bond in bonds))
    return sorted((node for node in claims if share_left(node, index.now)), key=lambda n: n.id)


def write(ledger: Ledger, prepared: list[Node], embedded: Embedded) -> list[str]:
    """Add or renew those that still hold, and take back the faded and refuted. Gives the new."""
    index, settings = ledger.index, ledger.settings
    if not settings.use_causes:
        return []
    holding = {node.id: node for node in supported(index, settings)}
    counted = {
        b.id for b in index.learned.bonds.all() if b.forward + b.backward >= settings.cause_after
    }
    retracted = [
        node.id
        for node in index.passages().values()
        if is_causal_memory(node) and node.id not in holding
        if not share_left(node, index.now) or bond_id(*cause_and_effect(node)) in counted
    ]
    started = ledger.attention.started
    ledger.flush()
    # Another writer may have changed or forgotten a passage since it was quoted and embedded.
    fresh = [node for node in prepared if holding.get(node.id) == node]
    new = [node for node in fresh if _put(ledger.writer, node, embedded)]
    for node in new:
        # It dates from its evidence, so that it is the same whenever the consolidation came.
        held = retention.unused(node, ledger.now)
        held = retention.current(held, node, started, ledger.now, settings)
        ledger.writer.put(RETENTIONS, settled(held, node, settings))
    retire(ledger.writer, map(index.node, sorted(retracted)))
    return [node.id for node in new]


def _put(writer: Writer, memory: Node, embedded: Embedded) -> bool:
    outcome = writer.put_node(memory, embedded.get(content_of(memory)))
    learned = partial(synapse_from, directed=True, origin="learned")
    for end in cause_and_effect(memory):
        writer.put_synapse(learned(memory.id, end, kind=EVIDENCE))
    link = learned(*cause_and_effect(memory), kind=CAUSAL, weight=0, metadata=memory.metadata)
    between = writer.synapses_between(*cause_and_effect(memory)).values()
    if not any(given.kind == CAUSAL and given.origin != "learned" for given in between):
        writer.put_synapse(
            replace(link, learned_weight=_FULL_WEIGHT * memory.metadata["confidence"])
        )
    return outcome == "added"


def _claim(index: Index, bond: Bond, settings: Settings) -> Node | None:
    ways = (
        (bond.forward, bond.source, bond.source_leads),
        (bond.backward, bond.target, bond.target_leads),
    )
    (against, effect, _), (count, cause, earlier) = sorted(ways)
    held = index.learned.retentions.get(cause)
    occurrences = max(count, held.leads - earlier if held else 0)
    # A frequent event comes before everything now and then, so the effect must mostly follow it.
    is_borne_out = count >= settings.cause_after and count > 2 * against and 2 * count > occurrences
    if not bond.ordered or not is_borne_out:
        return None
    first, then = (quoted(index.node(node_id)) for node_id in (cause, effect))
    return Node(
        id=ids.generated("note", CAUSAL, cause, effect),
        origin="learned",
        text=f"{first} tends to be followed by {then}.",
        source="learned from the order of events",
        memory_type=CAUSAL,
        created=bond.ordered,
        metadata={
            "cause_id": cause,
            "effect_id": effect,
            "followed": count,
            "reversed": against,
            "occurrences": occurrences,
            "confidence": count / max(occurrences, count + against),
            "last_seen": bond.ordered.isoformat(),
        },
    )


# The sweep over all that was learned.


@dataclass(frozen=True)
class Consolidation:
    """The ids of the nodes that changed layer or were replayed, and of new groups and causes.

    >>> import workbench as wb
    >>> memory = wb.Memory(embedder=None)
    >>> kiln = memory.add("The kiln is fired on Fridays.", id="kiln")
    >>> _ = memory.learn(memory.recall("kiln"))
    >>> memory.consolidate()
    Consolidated: 0 promoted, 0 archived, 0 replayed, 0 groups, 0 causes, 0 links pruned.
    """

    promoted: list[str] = field(default_factory=list)
    archived: list[str] = field(default_factory=list)
    replayed: list[str] = field(default_factory=list)
    groups: list[str] = field(default_factory=list)
    causes: list[str] = field(default_factory=list)
    pruned_links: int = 0

    def __repr__(self) -> str:
        counts = (f"{len(getattr(self, f.name))} {f.name}" for f in fields(self)[:-1])
        return f"Consolidated: {', '.join(counts)}, {self.pruned_links} links pruned."


def consolidate(
    workspace: Workspace, live: LiveIndex, embedding: Embedding, settings: Settings, seed: int
) -> Consolidation:
    workspace.require_writable()
    with live.current() as index:
        if not index.learned.attention.started:
            return Consolidation()
        claims = supported(index, settings)
    # Embedding is too slow to hold the write lock.
    name, embedded = embedding.embed(claims, Progress(False)) if claims else (None, {})
    with open_ledger(workspace, live, settings) as ledger:
        if claims:
            embedding.check_write(ledger.writer, name, list(embedded.values()))
        moves = sleep(ledger, seed)
        ends = {end for bond in ledger.all_bonds() for end in (bond.source, bond.target)}
        pruned = sum(hebbian.prune(ledger, node_id) for node_id in sorted(ends))
        _come_to_rest(ledger)
        new_groups = _regroup(ledger)
        new_causes = write(ledger, claims, embedded)
    return Consolidation(
        moves["core"], moves["archive"], moves["replayed"], new_groups, new_causes, pruned
    )


def _come_to_rest(ledger: Ledger) -> None:
    found = ((b.source, b.target, bonds.stiffness(b, ledger.now)) for b in ledger.all_bonds())
    places = bonds.at_rest([spring for spring in found if spring[2]])
    for node_id in sorted({*places, *(node.id for node in ledger.tracked())}):
        ledger.set_retention(replace(ledger.retention(node_id), position=places.get(node_id)))
