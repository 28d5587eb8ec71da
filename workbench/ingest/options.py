"""How one ingest reads its source."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from workbench import checks
from workbench.errors import InvalidInputError
from workbench.graph.records import Node
from workbench.ingest.chunking import Chunker

Extractor = Callable[[Node], Iterable[str | tuple[str, str]]]


@dataclass(frozen=True)
class Options:
    """`columns` maps a column's name to its role. The next two settle ambiguous values.

    Options that are for many files may name columns that one of them lacks.
    """

    chunker: Chunker
    columns: Mapping[str, str] = field(default_factory=dict)
    day_first: bool | None = None
    decimal: str | None = None
    extractor: Extractor | None = None
    forget_missing: bool = False
    is_for_many: bool = False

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
        checks.flag("forget_missing", self.forget_missing)
