"""What the converter is set to do, and its trial on a scratch memory."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from workbench.engine import engine_of
from workbench.errors import InvalidInputError
from workbench.formats.chunking import Chunker
from workbench.formats.file import Options, options_for
from workbench.formats.tables.table import check_roles
from workbench.ingest.pipeline import ingest_sample
from workbench.ingest.report import IngestReport
from workbench.memory import Memory
from workbench.settings import Settings

Source = str | os.PathLike[str] | Iterable[str | os.PathLike[str]] | None


@dataclass(frozen=True)
class Job:
    """The arguments of one call of `Memory.ingest`."""

    source: tuple[str, ...] = ()
    chunk_size: int | None = None
    columns: Mapping[str, str | None] = field(default_factory=dict)
    day_first: bool | None = None
    decimal: str | None = None
    forget_missing: bool = False

    def __post_init__(self) -> None:
        chunker = Chunker(Settings(chunk_size=self.chunk_size).chunk_size, None)
        columns: Any = self.columns
        Options(chunker, columns, self.day_first, self.decimal, forget_missing=self.forget_missing)
        check_roles({name: role for name, role in self.columns.items() if role is not None})

    @property
    def arguments(self) -> dict[str, Any]:
        """An empty `columns` would drop the roles that the files were last read with."""
        return vars(self) | {"columns": self.columns or None}

    @property
    def code(self) -> str:
        if not self.source:
            return ""
        source = self.source[0] if len(self.source) == 1 else list(self.source)
        usual = vars(Job(self.source))
        changed = (f"{name}={v!r}" for name, v in vars(self).items() if v != usual[name])
        return f"memory.ingest({', '.join([repr(source), *changed])})"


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


def preview(job: Job, memory: Memory) -> Preview:
    scratch = Memory(embedder=None, settings=memory.settings, seed=memory.seed)
    try:
        arguments: dict[str, Any] = job.arguments | {"forget_missing": False}
        source, trial = arguments.pop("source"), engine_of(scratch)
        options = options_for(memory.settings, memory.embedder, **arguments)
        like = engine_of(memory).store
        return Preview(scratch, *ingest_sample(trial.store, trial.embedding, like, source, options))
    except BaseException:
        scratch.close()
        raise
