"""All that a trace keeps of a run. It holds no index, so later writes cannot change it."""

from collections.abc import Mapping
from dataclasses import dataclass

from workbench.graph.records import Node
from workbench.recall.confidence import confidence_of
from workbench.recall.conflicts import conflicts_among
from workbench.recall.results import Activation, Confidence, PassedOver, Spread, Step
from workbench.recall.run import Request, Run
from workbench.safety.rule import Finding


@dataclass(frozen=True, eq=False)
class Outcome:
    request: Request
    revision: int
    passage_count: int
    blocked: str | None
    blocked_at: str | None
    findings: tuple[tuple[str, Finding], ...]
    activations: Mapping[str, Activation]
    ids: tuple[str, ...]
    passed_over: Mapping[str, PassedOver]
    context: str
    confidence: Mapping[str, Confidence]
    conflicts: tuple[tuple[str, str], ...]
    spread: Spread
    neighbourhood: frozenset[str]
    conduits: Mapping[str, Step]
    energy: Mapping[str, float]
    nodes: Mapping[str, Node]
    seconds: Mapping[str, float]

    @classmethod
    def of(cls, run: Run, seconds: Mapping[str, float]) -> "Outcome":
        conduits = _conduits(run)
        energy = {entity: step.energy for entity, step in conduits.items()} | _lit(run)
        path_nodes = {s.node for step in run.spread.arrivals.values() for s in step.chain()}
        return cls(
            request=run.request,
            revision=run.index.revision,
            passage_count=len(run.index.nodes),
            blocked=run.blocked,
            blocked_at=run.blocked_at,
            findings=tuple(run.findings),
            activations=run.activations,
            ids=tuple(run.ids),
            passed_over=run.passed_over,
            context=run.context,
            confidence={i: confidence_of(run, run.activations[i]) for i in run.ids},
            conflicts=tuple(conflicts_among(run.index, run.ids)),
            spread=run.spread,
            neighbourhood=run.neighbourhood,
            conduits=conduits,
            energy=dict(sorted(energy.items(), key=lambda item: (-item[1], item[0]))),
            nodes={i: run.node(i) for i in {*energy, *run.activations, *path_nodes}},
            seconds=seconds,
        )

    def label(self, node_id: str) -> str:
        return f"“{self.nodes[node_id].label}”" if node_id in self.nodes else repr(node_id)


def _lit(run: Run) -> dict[str, float]:
    """What the spread lit, the matches at or over the threshold, and whatever was selected."""
    settings, spread = run.settings, run.spread
    lit = {*spread.arrivals, *spread.fired, *run.ids}
    for node_id, activation in run.activations.items():
        if len(lit) < settings.max_lit and activation.direct >= settings.threshold:
            lit.add(node_id)
    return {i: activation.energy for i, activation in run.activations.items() if i in lit}


def _conduits(run: Run) -> dict[str, Step]:
    """For each entity that conducted, the strongest step that reached or crossed it."""
    conduits: dict[str, Step] = {}
    for node_id in sorted(run.spread.arrivals):
        for step in run.spread.arrivals[node_id].chain():
            crossed = step.via.id if step.via and step.via.kind == "entity" else None
            entity = crossed if step.node in run.index.slots else step.node
            if entity and (entity not in conduits or step.energy > conduits[entity].energy):
                conduits[entity] = step
    return conduits
