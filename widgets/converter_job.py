"""What the converter is set to do, and doing it: to a scratch memory, or to the real one."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from workbench import checks
from workbench.errors import InvalidInputError
from workbench.ingest.batch import Batch
from workbench.ingest.chunking import Chunker
from workbench.ingest.options import Options
from workbench.ingest.pipeline import Ingestion
from workbench.ingest.progress import Progress
from workbench.ingest.report import IngestReport
from workbench.ingest.tables.roles import ROLES
from workbench.memory import Memory
from workbench.settings import Settings
from workbench.store.rows import ENTITY_RULES

Source = str | os.PathLike[str] | Iterable[str | os.PathLike[str]] | None

MOST_FILES = 30
MOST_PASSAGES = 300
_MOST_SYNAPSES = 2000


@dataclass(frozen=True)
class Job:
    """The arguments of one call of `Memory.ingest`."""

    source: tuple[str, ...] = ()
    chunk_size: int | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    day_first: bool | None = None
    decimal: str | None = None
    forget_missing: bool = False

    def __post_init__(self) -> None:
        self.options(Chunker(Settings(chunk_size=self.chunk_size).chunk_size, None))
        for column, role in self.columns.items():
            if role not in ROLES:
                raise InvalidInputError(
                    f"{role!r} is no role for {column!r}.{checks.suggestion(str(role), ROLES)} "
                    f"The roles are: {', '.join(ROLES)}."
                )

    @property
    def code(self) -> str:
        if not self.source:
            return ""
        source = self.source[0] if len(self.source) == 1 else list(self.source)
        usual = vars(Job(self.source))
        changed = (f"{name}={v!r}" for name, v in vars(self).items() if v != usual[name])
        return f"memory.ingest({', '.join([repr(source), *changed])})"

    def options(self, chunker: Chunker) -> Options:
        return Options(
            chunker, self.columns, self.day_first, self.decimal, forget_missing=self.forget_missing
        )


@dataclass(frozen=True)
class Preview:
    """A words-only `memory` of the job's first files. `limits` says what it leaves out."""

    memory: Memory
    report: IngestReport
    limits: list[str]


def paths_of(source: object) -> tuple[str, ...]:
    is_many = isinstance(source, list | tuple | set) or hasattr(source, "__next__")
    given: list[object] = [] if source is None else list(source) if is_many else [source]  # type: ignore[call-overload]
    paths = [os.fspath(path) for path in given if isinstance(path, str | os.PathLike)]
    if len(paths) < len(given):
        raise InvalidInputError(
            "The converter's source is a path or a list of paths. Give anything else to "
            "memory.ingest(...)."
        )
    return tuple(dict.fromkeys(paths))


def ingest(job: Job, memory: Memory, progress: Progress) -> IngestReport:
    """`Memory.ingest`, but for its bars, which a panel cannot hold."""
    options = job.options(_chunker(job, memory))
    report = Ingestion(memory._store, memory._embedding, options, progress).run(job.source)
    if job.forget_missing and report.removed:
        memory._finish_forgetting()
    return report


def preview(job: Job, memory: Memory) -> Preview:
    """Cut as `memory` would cut, and linked by its entity rules."""
    scratch = Memory(embedder=None, settings=memory.settings, seed=memory.seed)
    try:
        with memory._store.read() as reader, scratch._store.write() as writer:
            for rule in reader.select(ENTITY_RULES).values():
                writer.put(ENTITY_RULES, rule)
        options = replace(job, forget_missing=False).options(_chunker(job, memory))
        sample = _Sample(scratch._store, scratch._embedding, options, Progress(False))
        return Preview(scratch, sample.run(job.source), sample.limits())
    except BaseException:
        scratch.close()
        raise


def _chunker(job: Job, memory: Memory) -> Chunker:
    return Chunker(job.chunk_size or memory.settings.chunk_size, memory.embedder)


@dataclass
class _Sample(Ingestion):
    """Reads only the first files, and keeps only the start of a long one."""

    _files_read: int = 0
    _files_left: int = 0
    _files_cut: list[str] = field(default_factory=list)

    def limits(self) -> list[str]:
        left = f"Only the first {MOST_FILES} files are previewed; {self._files_left:,} more follow."
        cut = f"Only the start is previewed of {', '.join(self._files_cut)}."
        return [text for text, holds in ((left, self._files_left), (cut, self._files_cut)) if holds]

    def _read(self, path: Path) -> Batch:
        if self._files_read == MOST_FILES:
            self._files_left += 1
            return Batch()
        batch = super()._read(path)
        self._files_read += 1
        if len(batch.nodes) > MOST_PASSAGES or len(batch.synapses) > _MOST_SYNAPSES:
            self._files_cut.append(f"{path.name} ({len(batch.nodes):,} passages)")
            _shorten(batch)
        return batch


def _shorten(batch: Batch) -> None:
    batch.nodes = batch.nodes[:MOST_PASSAGES]
    kept = {node.id for node in batch.nodes}
    synapses = [s for s in batch.synapses if s.source in kept and s.target in kept]
    batch.synapses = synapses[:_MOST_SYNAPSES]
    batch.hyperedges = [edge for edge in batch.hyperedges if kept.issuperset(edge.members)]
