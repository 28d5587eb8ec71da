"""The screen stage: whether a recall may run, which nodes take part, and how far they count."""

import math

import numpy as np

from workbench.dynamics import bonds
from workbench.graph.learned import EVIDENCE
from workbench.graph.records import Node
from workbench.graph.where import Where
from workbench.index.bm25 import Floats, Slots
from workbench.index.index import Index
from workbench.recall.matching import Allowed
from workbench.recall.run import RunState, Stage, wrong_answer
from workbench.recall.validity import not_yet_there, successors
from workbench.settings import Settings


def _screen(run: RunState) -> None:
    index, causal = run.index, run.index.learned.causal_memories.values()
    if run.request.where:
        run.allowed = Allowed.by(run.request.where, index)
    # A causal memory that is switched off or has faded must neither set the scale nor fire.
    if shut := [index.slots[n.id] for n in causal if not causal_share(index, n, run.settings)]:
        run.allowed.shut(shut)
    if run.request.as_of:
        run.allowed.shut(not_yet_there(index, run.request.as_of))
    if index.times.version_count:
        _open_versions(run)


def _open_versions(run: RunState) -> None:
    """What a node said before an update takes part only for a time at which it held."""
    index, then = run.index, run.then
    slots = index.times.are_versions().nonzero()[0]
    starts, ends = index.times.starts(slots), index.times.ends(slots)
    is_open = (starts <= then.end) & (ends > np.maximum(starts, then.start))
    shut = slots[~is_open].tolist()
    for slot in slots[is_open][starts[is_open].argsort()].tolist():
        node_id = index.nodes[slot].version_of or ""
        if node_id not in index.slots or successors(index, node_id, then):
            shut.append(slot)
        elif index.times.starts(index.slots[node_id]) > then.end:
            run.stand_ins[index.slots[node_id]] = slot
    run.allowed.shut(shut)


def shut_out(index: Index) -> set[str]:
    """The quarantined nodes, their earlier versions, and the causal memories that quote them."""
    quarantined = index.guards.quarantined
    versions = [slot for node_id in quarantined for slot in index.times.versions_of(node_id)]
    around = (synapse for node_id in quarantined for synapse in index.synapses.special.at(node_id))
    quoting = {s.source for s in around if s.kind == EVIDENCE and s.origin == "learned"}
    return quarantined | quoting | set(index.nodes.ids[versions])


def trust_share(run: RunState, node_id: str, energy: float) -> float:
    """The share of this energy that a node may pass on."""
    return min(1.0, _trust_level(run, node_id) / energy) if energy else 1.0


def trust_scales(run: RunState, slots: Slots) -> Floats:
    """The share of its own score that each keeps."""
    levels = np.array([_trust_level(run, node_id) for node_id in run.index.nodes.ids[slots]])
    scales: Floats = 1 - run.settings.trust_weight * (1 - np.minimum(levels, 1.0))
    return scales


def _trust_level(run: RunState, node_id: str) -> float:
    """Of several the lowest counts. Infinite where there is no cap."""
    levels = run.index.guards.trust
    if not levels or not run.settings.use_trust or node_id not in run.index.slots:
        return math.inf
    node = run.node(node_id)
    caps = (
        level for source, level in levels.items() if level < 1 and Where({"source": source})(node)
    )
    return min(caps, default=math.inf)


def _guard(run: RunState) -> None:
    guards = run.index.guards
    if guards.halted is not None:
        run.blocked = f"The kill switch is on ({guards.halted}). memory.resume() turns it off."
    if run.blocked is not None or not run.settings.use_firewall:
        return
    if run.query is not None:
        verdict = guards.firewall.inspect(run.query, "query")
        run.findings += [("query", finding) for finding in verdict.findings]
        if verdict.action == "block":
            run.blocked = f"The firewall stopped the question. {verdict.reason}"
    if guards.quarantined:
        run.allowed.shut(_closed_slots(run))


def _closed_slots(run: RunState) -> Slots:
    index = run.index
    return index.once_a_revision(
        _closed_slots, lambda: np.array(run.slots_of(shut_out(index)), np.intp)
    )


def causal_share(index: Index, memory: Node, settings: Settings) -> float:
    """A causal memory fades with its link, whether or not a consolidation has removed it yet."""
    is_on = settings.use_learning and settings.use_causes
    return bonds.share_left(memory, index.now) if is_on else 0.0


def _checked(run: RunState, answer: object) -> str | None:
    if answer is not None and not isinstance(answer, str):
        raise wrong_answer("screen", "None to go on, or the reason to stop as a string", answer)
    return answer


def _adopt(run: RunState, reason: str | None) -> None:
    run.blocked = reason


SCREEN = Stage("screen", _screen, lambda run: run.blocked, _checked, _adopt, _guard)
