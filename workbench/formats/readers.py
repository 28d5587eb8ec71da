"""Choosing the reader for a file or an object."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from workbench.checks import is_instance
from workbench.errors import InvalidInputError, WorkbenchError
from workbench.files import NOT_UTF8, noting_guesses, read_text
from workbench.formats.batch import Batch
from workbench.formats.chats.exports import read_chat_json, read_chat_text, read_side_file, read_zip
from workbench.formats.documents.html.reader import read_html
from workbench.formats.documents.markdown.reader import read_markdown
from workbench.formats.documents.notebook import read_notebook
from workbench.formats.documents.pdf.reader import read_pdf
from workbench.formats.documents.plain_text import read_plain
from workbench.formats.documents.rst.reader import read_restructured
from workbench.formats.documents.word.reader import read_docx
from workbench.formats.file import (
    File,
    Options,
    Reader,
    check_size,
    document_of,
    read_json,
    read_json_lines,
)
from workbench.formats.graphs.builder import read_igraph, read_networkx
from workbench.formats.graphs.dump import is_dump, read_dump
from workbench.formats.graphs.engram import read_engram
from workbench.formats.graphs.graphml import read_graphml
from workbench.formats.graphs.node_link import links_of, read_node_link
from workbench.formats.graphs.sce import is_sce_graph, read_sce, read_sce_database
from workbench.formats.graphs.sqlite_files import tables_of
from workbench.formats.langchain import is_of_langchain, read_langchain
from workbench.formats.tables import readers as tables
from workbench.formats.tables.frames import is_frame
from workbench.safety.rules import refuse_rules


def _read_text(file: File) -> Batch:
    text = read_text(file.path)
    return read_chat_text(file, text) or read_plain(file, text)


def _read_page(file: File) -> Batch:
    return read_side_file(file) or read_html(file)


_DOCUMENTS = {
    **dict.fromkeys((".txt", ".text"), _read_text),
    ".rst": read_restructured,
    **dict.fromkeys((".md", ".markdown"), read_markdown),
    **dict.fromkeys((".html", ".htm", ".xhtml"), _read_page),
    ".pdf": read_pdf,
    ".docx": read_docx,
    ".ipynb": read_notebook,
}


# The reader for each kind of graph.


def is_graph_object(source: object) -> bool:
    return is_instance(source, "igraph", "Graph") or is_instance(source, "networkx", "Graph")


def read_graph_object(source: object) -> Batch | None:
    """`None` if it is no graph."""
    if is_instance(source, "igraph", "Graph"):
        return read_igraph(source)
    return read_networkx(source) if is_graph_object(source) else None


def read_graph_json(file: File, value: Any) -> Batch | None:
    """`None` if this JSON is no graph."""
    if not isinstance(value, dict):
        return None
    is_wrapped = "nodes" not in value and isinstance(value.get("graph"), dict)
    graph = value["graph"] if is_wrapped else value
    if "synapses" not in graph and links_of(graph) is not None:
        return read_node_link(file, graph)
    if is_sce_graph(graph):
        return read_sce(file, [value if is_wrapped else {"graph": graph}])
    return None


def read_graph_lines(file: File, rows: list[tuple[str, Any]]) -> Batch | None:
    """`None` if these JSON lines are no dump."""
    return read_dump(file, rows) if is_dump(rows) else None


def _read_database(file: File) -> Batch:
    with tables_of(file.path) as tables:
        if tables.has("memories", "id", "content", "memory_type", "layer"):
            return read_engram(file, tables)
        if tables.has("datasets", "id") and tables.has("dataset_graphs", "graph_json"):
            return read_sce_database(file, tables)
        raise InvalidInputError(
            f"{file.path} is a SQLite database of neither Engram nor SCE (its tables: "
            f"{', '.join(tables.names) or 'none':.200}). Read a table into a data frame, with "
            "polars.read_database for one, and ingest that."
        )


_GRAPHS: dict[str, Callable[[File], Batch]] = {
    ".graphml": read_graphml,
    **dict.fromkeys((".db", ".sqlite", ".sqlite3"), _read_database),
}


# Choosing the reader for a file or an object.


def _read_json(file: File) -> Batch:
    if left_out := read_side_file(file):
        return left_out
    value = read_json(file.path)
    refuse_rules(file.path, value)
    known = read_graph_json(file, value) or read_chat_json(file, value)
    return known or tables.read_json_value(file, value)


def _read_json_lines(file: File) -> Batch:
    rows = list(read_json_lines(file.path))
    known = read_graph_lines(file, rows) or read_chat_json(file, [value for _, value in rows])
    return known or tables.read_json_rows(file, rows)


READERS: dict[str, Callable[[File], Batch]] = {
    **_DOCUMENTS,
    **tables.READERS,
    ".json": _read_json,
    ".jsonl": _read_json_lines,
    ".ndjson": _read_json_lines,
    **_GRAPHS,
    ".zip": read_zip,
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
        check_size(path)
        with noting_guesses() as guesses:
            batch = read(file)
    except (WorkbenchError, MemoryError):
        raise
    # Each parser has errors of its own for a damaged file, and documents few of them.
    except (Exception, pl.exceptions.PanicException) as error:
        raise InvalidInputError(
            f"{path} cannot be read as {suffix} ({str(error)[:200] or type(error).__name__}). "
            "Check that it opens in its own program, and save it again."
        ) from error
    batch.cited_as, batch.notes = path.as_posix(), [*guesses[:1], *batch.notes]
    if not batch.is_verbatim:
        batch.file = document_of(file)
        batch.nodes = [replace(node, file=batch.file) for node in batch.nodes]
        batch.synapses = [replace(synapse, file=batch.file) for synapse in batch.synapses]
        batch.hyperedges = [replace(edge, file=batch.file) for edge in batch.hyperedges]
    return batch


def read_object(source: Any, options: Options) -> Batch | list[Any]:
    """The records of a graph, a frame or LangChain's objects. Else the items: dicts or paths."""
    if batch := read_graph_object(source):
        return batch
    if is_frame(source):
        return tables.read_frame(source, options)
    if isinstance(source, bytes) or not isinstance(source, Iterable):
        raise InvalidInputError(
            "ingest takes a file, a folder, dicts with 'text', a data frame or a graph; "
            f"got {type(source).__name__}."
        )
    items = [source] if isinstance(source, Mapping) or is_of_langchain(source) else list(source)
    return read_langchain(items, options) if any(map(is_of_langchain, items)) else items
