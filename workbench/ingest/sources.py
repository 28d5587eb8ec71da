"""Choosing the reader for a file or an object."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from workbench.errors import InvalidInputError, WorkbenchError
from workbench.files import NOT_UTF8
from workbench.ingest import limits
from workbench.ingest.batch import Batch
from workbench.ingest.documents import readers as documents
from workbench.ingest.file import File
from workbench.ingest.graphs import readers as graphs
from workbench.ingest.options import Options, Reader
from workbench.ingest.tables import readers as tables
from workbench.ingest.tables.frames import is_frame
from workbench.ingest.textfile import read_json, read_json_lines


def _read_json(file: File) -> Batch:
    value = read_json(file.path)
    return graphs.read_graph_json(file, value) or tables.read_json_value(file, value)


def _read_json_lines(file: File) -> Batch:
    rows = list(read_json_lines(file.path))
    return graphs.read_graph_lines(file, rows) or tables.read_json_rows(file, rows)


READERS: dict[str, Callable[[File], Batch]] = {
    **documents.READERS,
    **tables.READERS,
    ".json": _read_json,
    ".jsonl": _read_json_lines,
    ".ndjson": _read_json_lines,
    **graphs.READERS,
}


def reader_for(path: Path, options: Options) -> Callable[[File], Batch] | None:
    """The user's own for this suffix, or else ours."""
    suffix = path.suffix.lower()
    for given, read in options.readers.items():
        if given.lower() == suffix:
            return partial(_read_with, read)
    return READERS.get(suffix)


def _read_with(read: Reader, file: File) -> Batch:
    records = read(file)
    if not isinstance(records, Iterable) or isinstance(records, str | bytes):
        raise InvalidInputError(
            f"{file.path}: its reader gave {type(records).__name__}. Return or yield dicts, such "
            "as {'text': ...}."
        )
    numbered = enumerate([records] if isinstance(records, Mapping) else records, 1)
    return tables.read_json_rows(file, [(file.source(f"item {n}"), item) for n, item in numbered])


def read_file(path: Path, options: Options) -> Batch:
    """The file's records, each marked as coming from it."""
    if any("\ud800" <= character <= "\udfff" for character in str(path)):
        raise InvalidInputError(f"{str(path)!r} cannot be read. {NOT_UTF8}")
    suffix = path.suffix.lower()
    if (read := reader_for(path, options)) is None:
        raise InvalidInputError(
            f"{path} is of no known type. Save it as {', '.join(READERS)}; or give readers=."
        )
    if not path.is_file():
        raise InvalidInputError(f"{path} is not an ordinary file. Check where it points.")
    file = File(path, options)
    try:
        limits.check_size(path)
        batch = read(file)
    except (WorkbenchError, MemoryError):
        raise
    # Each parser has errors of its own for a damaged file, and documents few of them.
    except (Exception, pl.exceptions.PanicException) as error:
        raise InvalidInputError(
            f"{path} cannot be read as {suffix} ({str(error)[:200] or type(error).__name__}). "
            "Check that it opens in its own program, and save it again."
        ) from error
    batch.cited_as = path.as_posix()
    if not batch.is_verbatim:
        batch.file = file.document
        batch.nodes = [replace(node, file=batch.file) for node in batch.nodes]
        batch.synapses = [replace(synapse, file=batch.file) for synapse in batch.synapses]
        batch.hyperedges = [replace(edge, file=batch.file) for edge in batch.hyperedges]
    return batch


def read_object(source: Any, options: Options) -> Batch | list[Any]:
    """The records of a graph or a frame. Of anything else, its items: dicts or paths."""
    if batch := graphs.read_graph_object(source):
        return batch
    if is_frame(source):
        return tables.read_frame(source, options)
    if isinstance(source, bytes) or not isinstance(source, Iterable):
        raise InvalidInputError(
            "ingest takes a file, a folder, dicts with 'text', a data frame or a graph; "
            f"got {type(source).__name__}."
        )
    return [source] if isinstance(source, Mapping) else list(source)
