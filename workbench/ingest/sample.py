"""An ingest of only the start of a source, for a preview."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from workbench.formats.batch import Batch
from workbench.formats.file import Options
from workbench.ingest.embedding import Embedding
from workbench.ingest.pipeline import Ingestion
from workbench.ingest.progress import Progress
from workbench.ingest.report import IngestReport
from workbench.store.tables import ENTITY_RULES
from workbench.store.workspace import Workspace

_MOST_FILES = 30
_MOST_PASSAGES = 300
_MOST_SYNAPSES = 2000


@dataclass
class Sample(Ingestion):
    """Reads only the first files, and keeps only the start of a long one."""

    _files_read: int = 0
    _files_left: int = 0
    _files_cut: list[str] = field(default_factory=list)

    def limits(self) -> list[str]:
        left = (
            f"Only the first {_MOST_FILES} files are previewed; {self._files_left:,} more follow."
        )
        cut = f"Only the start is previewed of {', '.join(self._files_cut)}."
        return [text for text, holds in ((left, self._files_left), (cut, self._files_cut)) if holds]

    def _restore_shared(self) -> None:
        """Reading a file twice would count it twice."""

    def _read(self, path: Path) -> Batch:
        if self._files_read == _MOST_FILES:
            self._files_left += 1
            return Batch()
        batch = super()._read(path)
        self._files_read += 1
        if len(batch.nodes) > _MOST_PASSAGES or len(batch.synapses) > _MOST_SYNAPSES:
            self._files_cut.append(f"{path.name} ({len(batch.nodes):,} passages)")
            _shorten(batch)
        return batch


def _shorten(batch: Batch) -> None:
    batch.nodes = batch.nodes[:_MOST_PASSAGES]
    kept = {node.id for node in batch.nodes}
    synapses = [s for s in batch.synapses if s.source in kept and s.target in kept]
    batch.synapses = synapses[:_MOST_SYNAPSES]
    batch.hyperedges = [edge for edge in batch.hyperedges if kept.issuperset(edge.members)]


def ingest_sample(
    scratch: Workspace, embedding: Embedding, like: Workspace, source: Any, options: Options
) -> tuple[IngestReport, list[str]]:
    """Read the start of a source into `scratch`, as `like` would. Also says what was left out."""
    with like.read() as reader, scratch.write() as writer:
        for rule in reader.select(ENTITY_RULES).values():
            writer.put(ENTITY_RULES, rule)
    sample = Sample(scratch, embedding, options, Progress(False), remembering=like)
    return sample.run(source), sample.limits()
