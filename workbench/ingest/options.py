"""How one ingest reads its source."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

from workbench import checks
from workbench.encoders.embedder import Embedder
from workbench.errors import InvalidInputError
from workbench.graph.records import Name, Node
from workbench.ingest.chunking import Chunker
from workbench.ingest.embedding import Embedding
from workbench.ingest.progress import Progress
from workbench.parallel.workers import Workers
from workbench.settings import Settings
from workbench.store.workspace import Workspace

if TYPE_CHECKING:
    from workbench.ingest.file import File

Extractor = Callable[[Node], Iterable[str | tuple[str, str]]]
Reader = Callable[["File"], Iterable[Mapping[str, Any]]]

_SUFFIX = re.compile(r"\.[^./\\\s]+")


class Reading(Protocol):
    """A `ResumingExtractor` during one ingest."""

    def known_names(self, passage: Node) -> list[Name]:
        """What an earlier ingest found, so that an unchanged passage is not written twice."""

    def finish(self, node_ids: Sequence[str], progress: Progress) -> list[str]:
        """Read these passages, and store what is found as it comes. Gives the report's notes."""


class ResumingExtractor(ABC):
    """An extractor that reads passages after they are stored, so that it can resume."""

    @abstractmethod
    def begin_ingest(self, workspace: Workspace, embedding: Embedding, workers: Workers) -> Reading:
        """`ingest` calls this before it reads anything."""


@dataclass(frozen=True)
class Options:
    """`columns` maps a column's name to its role. The next two settle ambiguous values.

    Options that are for many files may name columns that one of them lacks. `given` holds those
    that the user chose in this call, and that a file is read with from then on.
    """

    chunker: Chunker
    columns: Mapping[str, str] = field(default_factory=dict)
    day_first: bool | None = None
    decimal: str | None = None
    extractor: Extractor | None = None
    readers: Mapping[str, Reader] = field(default_factory=dict)
    forget_missing: bool = False
    is_for_many: bool = False
    given: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not isinstance(self.columns, Mapping):
            raise InvalidInputError(
                "columns must map a column's name to its role, such as {'Notes': 'text'}; "
                f"got {type(self.columns).__name__}."
            )
        if self.day_first is not None:
            checks.flag("day_first", self.day_first)
        if self.decimal not in (None, ".", ","):
            raise InvalidInputError(f"decimal must be '.' or ','; got {self.decimal!r}.")
        if self.extractor is not None and not callable(self.extractor):
            raise InvalidInputError(
                "extractor must be a function that takes a passage and returns names; "
                f"got {type(self.extractor).__name__}."
            )
        if not isinstance(self.readers, Mapping) or not all(
            _SUFFIX.fullmatch(str(suffix)) and callable(read)
            for suffix, read in self.readers.items()
        ):
            raise InvalidInputError(
                "readers must map a file's last suffix to a function that takes a File and gives "
                "dicts, such as {'.srt': read_subtitles}."
            )
        checks.flag("forget_missing", self.forget_missing)


def options_for(
    settings: Settings,
    embedder: Embedder | None,
    chunk_size: int | None,
    columns: Mapping[str, str | None] | None,
    **others: Any,
) -> Options:
    """From the arguments of `ingest`."""
    chunker = Chunker(settings.replace(chunk_size=chunk_size).chunk_size, embedder)
    given = {"chunk_size": chunk_size and chunker.size, "columns": columns}
    given |= {name: others.get(name) for name in ("day_first", "decimal")}
    given = {name: value for name, value in given.items() if value is not None}
    roles: Any = {} if columns is None else columns
    if isinstance(roles, Mapping):
        roles = {column: role for column, role in roles.items() if role is not None}
    return Options(chunker, roles, given=given, **others)
