"""Causal memories and links, for the orders of events that the counts bear out."""

from dataclasses import replace
from functools import partial

from workbench.dynamics import retention
from workbench.dynamics.bonds import share_left
from workbench.graph import ids
from workbench.graph.edges import synapse_from
from workbench.graph.learned import CAUSAL, EVIDENCE, Bond, bond_id, is_causal_memory, quoted
from workbench.graph.records import Node
from workbench.index.index import Index
from workbench.ingest.edits import retire
from workbench.ingest.embedding import Embedded, content_of
from workbench.learning.ledger import Ledger
from workbench.learning.sleep import settled
from workbench.settings import Settings
from workbench.store.tables import RETENTIONS
from workbench.store.transactions import Writer

_FULL_WEIGHT = 0.8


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
        for node in index.nodes.values()
        if is_causal_memory(node) and node.id not in holding
        if not share_left(node, index.now) or bond_id(*_ends(node)) in counted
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


def _ends(memory: Node) -> tuple[str, str]:
    return str(memory.metadata.get("cause_id")), str(memory.metadata.get("effect_id"))


def _put(writer: Writer, memory: Node, embedded: Embedded) -> bool:
    outcome = writer.put_node(memory, embedded.get(content_of(memory)))
    learned = partial(synapse_from, directed=True, origin="learned")
    for end in _ends(memory):
        writer.put_synapse(learned(memory.id, end, kind=EVIDENCE))
    link = learned(*_ends(memory), kind=CAUSAL, weight=0, metadata=memory.metadata)
    between = writer.synapses_between(*_ends(memory)).values()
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
