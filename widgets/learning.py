"""What use has added to a memory, as lines, hulls and facts for the view."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from workbench.dynamics import retention
from workbench.dynamics.retention import is_memory
from workbench.graph.learned import CAUSAL, EVIDENCE, HEBBIAN
from workbench.graph.records import Hyperedge, Node, Synapse
from workbench.index import weights
from workbench.index.index import Index
from workbench.recall.conflicts import opponents, successors
from workbench.recall.outcome import Outcome
from workbench.recall.results import Step
from workbench.settings import Settings
from workbench.text.words import counted
from workbench.widgets.picture import Hull, Line

_KINDS = {HEBBIAN: "link", CAUSAL: "cause", EVIDENCE: "evidence"}


def line_of(synapse: Synapse) -> Line:
    if synapse.origin == "learned":
        kind = _KINDS.get(synapse.kind, "link")
    else:
        kind = "strengthened" if synapse.learned_weight else ""
    return Line(synapse.source, synapse.target, "structure", 0, synapse.learned_weight, kind)


def hull_of(edge: Hyperedge, members: Iterable[str]) -> Hull:
    return Hull(edge.label or edge.kind, list(members), edge.origin == "learned")


def kind_crossed(index: Index, step: Step) -> str:
    """How learning made the synapse that a step crossed, if it did."""
    via = step.via
    if via is None or via.kind != "synapse" or not index.learned.attention.started:
        return ""
    if via.traces:
        return "link"
    if via.label in (CAUSAL, EVIDENCE) and any(
        s.id == via.id and s.origin == "learned" for s in index.synapses.special.at(step.node)
    ):
        return _KINDS[via.label]
    return "strengthened" if HEBBIAN in step.factors else ""


def all_learned(index: Index) -> tuple[list[Line], list[Hyperedge]]:
    """Every line and group that use has made or strengthened, strongest first."""
    if not index.learned.attention.started:
        return [], []
    lines = [line for line in map(line_of, weights.all_synapses(index)) if line.learned]
    edges = weights.hyperedges(index, index.hyperedges.all())
    return (
        sorted(lines, key=lambda line: (-line.energy, line.source, line.target)),
        sorted((e for e in edges if e.origin == "learned"), key=lambda e: (-e.weight, e.id)),
    )


def summary(lines: list[Line], groups: list[Hyperedge]) -> list[str]:
    kinds = Counter(line.learned for line in lines)
    counts = {"link": kinds["link"], "group": len(groups), "causal link": kinds["cause"]}
    parts = [counted(n, name) for name, n in counts.items() if n]
    return [f"Learned from use: {', '.join(parts)}."] if parts else []


def flags_of(index: Index, outcome: Outcome, node_id: str, shown: int) -> list[str]:
    """What a reader must know of a passage among the first `shown` of a context."""
    if successors(index, node_id):
        return ["superseded"]
    ranks = {other: rank for rank, other in enumerate(outcome.ids[:shown], 1)}
    others = opponents(index, node_id)
    near = [f"conflicts with {rank}" for rank in sorted(ranks[o] for o in others if o in ranks)]
    return near or ["contradicted"] * bool(others)


def facts_of(index: Index, node: Node, settings: Settings) -> list[list[Any]]:
    """Names and values of how a node is remembered. A passage that was never used has none."""
    facts: list[list[Any]] = []
    if is_memory(node):
        facts.append(["type", node.memory_type or "factual"])
    if index.learned.tracks(node):
        held = index.learned.retention_of(node, index.now, settings)
        facts += [
            ["layer", held.layer],
            ["pinned", "yes" if held.pinned else "no"],
            ["retrievability", f"{retention.retrievability(held, node, settings):.2f}"],
        ]
    for name, find in (("superseded by", successors), ("conflicts with", opponents)):
        facts += [[name, index.node(other).label] for other in find(index, node.id)]
    return facts
