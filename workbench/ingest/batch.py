"""What readers produce, and what an ingest reports."""

from dataclasses import dataclass, field

from workbench.graph.records import Node, Synapse


@dataclass
class Batch:
    """Records to write together. Each of `documents` is replaced by its nodes in the batch."""

    nodes: list[Node] = field(default_factory=list)
    synapses: list[Synapse] = field(default_factory=list)
    documents: list[str] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)

    def extend(self, other: "Batch") -> None:
        self.nodes += other.nodes
        self.synapses += other.synapses
        self.documents += other.documents
        self.skipped |= other.skipped


@dataclass(frozen=True, repr=False)
class IngestReport:
    """What an ingest did, in passages. `skipped` gives the reason for each file left out.

    `removed` counts passages that an edited file no longer holds.
    """

    ids: tuple[str, ...]
    added: int
    updated: int
    unchanged: int
    removed: int
    skipped: dict[str, str]

    def __repr__(self) -> str:
        counts = (
            f"Passages: {self.added} added, {self.updated} updated, "
            f"{self.unchanged} unchanged, {self.removed} removed."
        )
        shown = [f"Skipped {name}: {why}" for name, why in list(self.skipped.items())[:10]]
        if more := len(self.skipped) - len(shown):
            shown.append(f"Skipped {more} more; report.skipped names them.")
        return "\n".join([counts, *shown])
