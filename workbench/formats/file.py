"""What every reader works with: the file and its options, limits on what it may hold, and JSON."""

import json
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from workbench import checks
from workbench.encoders.embedder import Vectorizer
from workbench.errors import InvalidInputError
from workbench.files import read_text
from workbench.formats.chunking import Chunker
from workbench.graph.records import Node
from workbench.settings import Settings

Extractor = Callable[[Node], Iterable[str | tuple[str, str]]]
Reader = Callable[["File"], Iterable[Mapping[str, Any]]]

_SUFFIX = re.compile(r"\.[^./\\\s]+")

MEGABYTE = 1_000_000
MAX_FILE_BYTES = 1_000 * MEGABYTE
MAX_UNPACKED_BYTES = 2_000 * MEGABYTE
MAX_NESTING = 200


# How one ingest reads its source.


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


def with_a_role(columns: Mapping[str, Any]) -> dict[str, str]:
    """Less those whose role is None, which is to be guessed."""
    return {column: role for column, role in columns.items() if role is not None}


def options_for(
    settings: Settings,
    embedder: Vectorizer | None,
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
        roles = with_a_role(roles)
    return Options(chunker, roles, given=given, **others)


# What a reader is given.


@dataclass(frozen=True, repr=False)
class File:
    """The one argument of a reader of your own, which gives dicts as `ingest` takes them.

    >>> import tempfile, workbench as wb
    >>> def read_log(file):
    ...     for number, line in enumerate(file.path.read_text("utf-8").splitlines(), 1):
    ...         yield {"text": line, "source": file.source(number)}
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = Path(folder, "kiln.log").write_text("Lit at six.\\nCold by noon.", "utf-8")
    ...     wb.Memory(embedder=None).ingest(folder, readers={".log": read_log}).added
    2
    """

    path: Path
    _options: Options

    @cached_property
    def _document(self) -> str:
        return self.path.resolve().as_posix()

    def source(self, place: str | int) -> str:
        """A citation, such as "a.txt:12-18" or "a.pdf:page 3". The place has no colon."""
        return f"{self.path.as_posix()}:{place}"

    def __repr__(self) -> str:
        return f"File({self.path.name!r})"


def options_of(file: File) -> Options:
    return file._options


def document_of(file: File) -> str:
    """The file's identity, however its path was spelled."""
    return file._document


# Bounds on what a file may hold, checked before the work that they guard.


def check_size(path: Path) -> None:
    if (size := path.stat().st_size) > MAX_FILE_BYTES:
        advice = "Unpack it" if path.suffix.lower() == ".zip" else "Split it into smaller files"
        raise InvalidInputError(
            f"{path} holds {size // MEGABYTE:,} MB, over the limit of "
            f"{MAX_FILE_BYTES // MEGABYTE:,} MB. {advice}."
        )


def check_unpacked(path: Path, size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InvalidInputError(
            f"{path} unpacks to {size // MEGABYTE:,} MB, over the limit of "
            f"{MAX_UNPACKED_BYTES // MEGABYTE:,} MB. Split it into smaller files."
        )


def check_office_file(path: Path) -> None:
    """Office files are zip archives, unless they are encrypted or of the format before 2007."""
    with path.open("rb") as stream:
        if stream.read(4) == b"\xd0\xcf\x11\xe0":
            raise InvalidInputError(
                f"{path} is encrypted, or in an old Office format. Save a copy as "
                f"{path.suffix}, without a password."
            )
    with zipfile.ZipFile(path) as archive:
        check_unpacked(path, sum(entry.file_size for entry in archive.infolist()))


def too_deep(place: object) -> InvalidInputError:
    return InvalidInputError(
        f"{place} is nested more than {MAX_NESTING} levels deep, which is the limit. Flatten it."
    )


def is_too_deep(value: object) -> bool:
    """Whether lists and dicts are nested past the limit."""
    level = [value]
    for _ in range(MAX_NESTING + 1):
        holders = [
            v.values() if isinstance(v, dict) else v for v in level if isinstance(v, dict | list)
        ]
        if not holders:
            return False
        level = [item for holder in holders for item in holder]
    return True


# Reading JSON files.


def read_json(path: Path) -> Any:
    return parsed_json(
        read_text(path), path.as_posix(), "Mend it, or name it .jsonl if it is lines."
    )


def read_json_lines(path: Path) -> Iterator[tuple[str, Any]]:
    """Each value, with its place as "file:line"."""
    for number, line in enumerate(read_text(path).split("\n"), 1):
        place = f"{path.as_posix()}:{number}"
        if line := line.strip().lstrip("\ufeff"):
            yield place, parsed_json(line, place, "Each line must hold one whole object.")


def parsed_json(text: str, place: str, advice: str) -> Any:
    try:
        value = json.loads(text, strict=False)
    except RecursionError:
        raise too_deep(place) from None
    except ValueError as error:
        detail = error if "\n" in text else getattr(error, "msg", error)
        raise InvalidInputError(f"{place} is not valid JSON ({detail}). {advice}") from None
    if text.count("[") + text.count("{") > MAX_NESTING and is_too_deep(value):
        raise too_deep(place)
    return value
