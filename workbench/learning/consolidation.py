"""The sweep over all that was learned. Its result follows the clock, not how often it runs."""

from dataclasses import dataclass, field, fields, replace

from workbench.dynamics import bonds
from workbench.index.live import LiveIndex
from workbench.ingest.embedding import Embedding
from workbench.ingest.progress import Progress
from workbench.learning import causes, groups, hebbian
from workbench.learning.ledger import Ledger, open_ledger
from workbench.learning.sleep import sleep
from workbench.settings import Settings
from workbench.store.workspace import Workspace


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
        claims = causes.supported(index, settings)
    # Embedding is too slow to hold the write lock.
    name, embedded = embedding.embed(claims, Progress(False)) if claims else (None, {})
    with open_ledger(workspace, live, settings) as ledger:
        if claims:
            embedding.check_write(ledger.writer, name, list(embedded.values()))
        moves = sleep(ledger, seed)
        ends = {end for bond in ledger.all_bonds() for end in (bond.source, bond.target)}
        pruned = sum(hebbian.prune(ledger, node_id) for node_id in sorted(ends))
        _come_to_rest(ledger)
        new_groups = groups.regroup(ledger)
        new_causes = causes.write(ledger, claims, embedded)
    return Consolidation(
        moves["core"], moves["archive"], moves["replayed"], new_groups, new_causes, pruned
    )


def _come_to_rest(ledger: Ledger) -> None:
    found = ((b.source, b.target, bonds.stiffness(b, ledger.now)) for b in ledger.all_bonds())
    places = bonds.at_rest([spring for spring in found if spring[2]])
    for node_id in sorted({*places, *(node.id for node in ledger.tracked())}):
        ledger.set_retention(replace(ledger.retention(node_id), position=places.get(node_id)))
