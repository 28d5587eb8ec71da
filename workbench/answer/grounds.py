"""A trace's evidence as a model may see it, and whether it still may."""

from dataclasses import dataclass, replace

from workbench.answer.evidence import Evidence
from workbench.engine import engine_of, index_of
from workbench.graph.tasks import REFLECTION
from workbench.index.index import Index
from workbench.recall.guarding import shut_out
from workbench.recall.trace import Trace
from workbench.safety.controls import halted_because
from workbench.safety.firewall import Firewall
from workbench.settings import Settings
from workbench.store.workspace import Workspace

# Far beyond any ordinary recall: these only stop one that has run away.
MAX_ENERGY, MAX_CONTEXT = 1000.0, 32_000


def with_limits(settings: Settings) -> Settings:
    """A `budget` is the user's word on the size of the context, so the default yields to it."""
    roomy = max(MAX_CONTEXT, 2 * (settings.budget or 0))
    return settings.replace(
        max_energy=MAX_ENERGY if settings.max_energy is None else None,
        max_context=roomy if settings.max_context is None else None,
    )


def store_of(trace: Trace) -> Workspace:
    return engine_of(trace.memory).store


@dataclass(frozen=True, eq=False)
class Grounds:
    """`firewall` is `None` where the settings switch it off."""

    trace: Trace
    evidence: Evidence
    firewall: Firewall | None

    @classmethod
    def of(cls, trace: Trace) -> "Grounds":
        """The trace is run again if it has no limits, or if the memory has changed since."""
        with engine_of(trace.memory).index.current(trace.time) as index:
            settings = with_limits(trace.settings)
            if trace.blocked is None and (index.revision, settings) != (
                trace.revision,
                trace.settings,
            ):
                trace = trace.rerun(settings=settings)
            trace = _without_notes(trace)
            firewall = index.guards.firewall if settings.use_firewall else None
            question = _masked(firewall, trace.query or "", "query")
            passages = [
                replace(
                    node,
                    text=_masked(firewall, node.text, "context"),
                    title=node.title and _masked(firewall, node.title, "context"),
                    source=node.source and _masked(firewall, node.source, "context"),
                )
                for node in trace.passages
            ]
            return cls(trace, Evidence.of(trace, index, question, passages), firewall)

    @property
    def blocked(self) -> str | None:
        return self.trace.blocked

    def masked(self, text: str) -> str:
        return _masked(self.firewall, text, "answer")

    def stopped(self) -> str | None:
        """Why the run may not go on, after what another thread or process has done meanwhile."""
        with index_of(self.trace.memory) as index:
            if (reason := index.guards.halted) is not None:
                return halted_because(reason)
            if self._is_withdrawn(index):
                return (
                    "A passage of the context was changed, forgotten or quarantined meanwhile. "
                    "Ask again."
                )
        return None

    def _is_withdrawn(self, index: Index) -> bool:
        closed = shut_out(index) if self.firewall else set()
        return any(
            node.id not in index.slots or node.id in closed or index.node(node.id).text != node.text
            for node in self.trace.passages
        )


def _without_notes(trace: Trace) -> Trace:
    """An agent's notes repeat its goals, so a like question would be answered with itself."""
    if trace.outcome.request.where or all(node.source != REFLECTION for node in trace.passages):
        return trace
    return trace.rerun(where=lambda node: node.source != REFLECTION)


def _masked(firewall: Firewall | None, text: str, stage: str) -> str:
    return firewall.inspect(text, stage).text if firewall else text
