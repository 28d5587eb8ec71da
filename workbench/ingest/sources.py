"""Choosing the reader for whatever `ingest` is given."""

import os
import sys
from collections.abc import Iterable, Mapping
from typing import Any

import polars as pl

from workbench.errors import InvalidInputError
from workbench.ingest.batch import Batch
from workbench.ingest.chunking import Chunker
from workbench.ingest.files import read_path
from workbench.ingest.graphs import read_igraph
from workbench.ingest.progress import Progress
from workbench.ingest.records import read_records


def is_instance(value: object, module: str, name: str) -> bool:
    """`isinstance` without importing the module: if it is not loaded, the answer is no."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def read_source(source: Any, chunker: Chunker, progress: Progress) -> Batch:
    if isinstance(source, str | os.PathLike):
        return read_path(source, chunker, progress)
    if is_instance(source, "igraph", "Graph"):
        return read_igraph(source)
    if isinstance(source, pl.DataFrame | pl.LazyFrame):
        source = source.lazy().collect().to_dicts()
    elif is_instance(source, "pandas", "DataFrame"):
        source = source.to_dict("records")
    elif isinstance(source, Mapping):
        source = [source]
    elif isinstance(source, bytes) or not isinstance(source, Iterable):
        raise InvalidInputError(
            "ingest takes a file, a folder, dicts with 'text', a data frame or an igraph.Graph; "
            f"got {type(source).__name__}."
        )
    items = list(source)
    if not all(isinstance(item, str | os.PathLike) for item in items):
        return read_records(((f"Record {i}", item) for i, item in enumerate(items, 1)), chunker)
    batch = Batch()
    for path in items:
        batch.extend(read_path(path, chunker, progress))
    return batch
