"""One ingest, from its source to its report."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from workbench.errors import InvalidInputError
from workbench.graph.records import Node
from workbench.ingest import folders, forgetting
from workbench.ingest.batch import Batch, distinct
from workbench.ingest.embedding import Embedding
from workbench.ingest.options import Extractor, Options
from workbench.ingest.progress import Progress
from workbench.ingest.records import names_from
from workbench.ingest.report import IngestReport, Written
from workbench.ingest.sources import READERS, read_file, read_object
from workbench.ingest.tables.readers import read_dicts
from workbench.ingest.tables.roles import check_roles
from workbench.ingest.tables.table import plain_name
from workbench.ingest.writing import write_batches
from workbench.store.workspace import Workspace

# Whole files are written as soon as they hold this many passages: an interrupt loses little, and
# the embedder still gets full batches.
_PASSAGES_PER_WRITE = 256


@dataclass
class Ingestion:
    workspace: Workspace
    embedding: Embedding
    options: Options
    progress: Progress
    _written: list[Written] = field(default_factory=list)
    _skipped: dict[str, str] = field(default_factory=dict)
    _pruned: list[Path] = field(default_factory=list)
    _dimension: int | None = None

    def run(self, source: Any) -> IngestReport:
        self.workspace.database.require_writable()
        check_roles(self.options.columns)
        # A model's extractor reads passages after they are stored, so that it can resume.
        begin = getattr(self.options.extractor, "begin_ingest", None)
        if reading := begin and begin(self.workspace, self.embedding):
            self.options = replace(self.options, extractor=reading)
        is_path = isinstance(source, str | os.PathLike)
        given = [source] if is_path else read_object(source, self.options)
        if isinstance(given, list) and all(isinstance(item, str | os.PathLike) for item in given):
            self._ingest_paths(list(map(folders.existing_path, given)))
        elif self.options.forget_missing:
            raise InvalidInputError("forget_missing applies to folders. Give one, or leave it out.")
        else:
            batch = given if isinstance(given, Batch) else read_dicts(given, self.options)
            self._write([self._prepared(batch)], self.progress)
        if reading:
            stored = [node_id for part in self._written for node_id in part.ids]
            self._written.append(
                Written(None, notes=reading.finish(tuple(dict.fromkeys(stored)), self.progress))
            )
        return IngestReport(self._written, self._skipped, self._unmatched_columns())

    def _ingest_paths(self, paths: list[Path]) -> None:
        self.options = replace(self.options, is_for_many=len(paths) != 1 or paths[0].is_dir())
        # Files given by name are read first, so that a bad one raises before anything is written.
        named = {path.resolve(): self._read(path) for path in paths if not path.is_dir()}
        store, roots = self.workspace.database.path, list(filter(Path.is_dir, paths))
        self._pruned = [root.resolve() for root in roots if self.options.forget_missing]
        files: dict[str, Path] = {}
        for path in paths:
            for file in (
                folders.files_under(path, store, self._skipped) if path.is_dir() else [path]
            ):
                files.setdefault(os.path.realpath(file), file)
        with self.progress("Ingesting", len(files) if len(files) > 1 else 0, "file") as advance:
            batches = (
                named.pop(Path(real), None) or self._read_in_folder(path)
                for real, path in files.items()
            )
            for group in _grouped(batches):
                is_long = len(files) == 1 or _size(group) > 4 * _PASSAGES_PER_WRITE
                self._write(
                    list(filter(None, group)), self.progress if is_long else Progress(False)
                )
                advance(len(group))
        if self.options.forget_missing:
            with self.workspace.write() as writer:
                self._written += forgetting.forget_missing(writer, roots)
        self._restore_shared()

    def _restore_shared(self) -> None:
        """Write a file again if it left a record to another, which then changed or went."""
        changed: set[str | None] = set()
        again = []
        for part in reversed(self._written):
            if part.left_to & changed:
                again.append(part)
            if {"updated", "removed"} & set(part.passages + part.synapses + part.hyperedges):
                changed.add(part.file)
        for part in reversed(again):
            if batch := self._read_in_folder(Path(part.name or "")):
                (second,) = write_batches(self.workspace, self.embedding, [batch], Progress(False))
                if len(second.ids) == len(part.ids):
                    part.ids, part.notes = (
                        second.ids,
                        list(dict.fromkeys(part.notes + second.notes)),
                    )

    def _unmatched_columns(self) -> list[str]:
        """Among many files a column may be missing from some, but not from all."""
        found = {plain_name(column.column) for part in self._written for column in part.columns}
        unmatched = (name for name in self.options.columns if plain_name(name) not in found)
        return [f"No table that was read has the column {name!r}." for name in unmatched]

    def _read(self, path: Path) -> Batch:
        if folders.is_a_store(path, self.workspace.database.path):
            raise InvalidInputError(
                f"{path} is a store. Open it with Memory(path); to copy it into another, export "
                "it to a .jsonl file and ingest that."
            )
        batch = self._prepared(read_file(path, self.options))
        if not batch.nodes and not batch.is_verbatim:
            self._skipped[path.as_posix()] = "holds no text."
        return batch

    def _read_in_folder(self, path: Path) -> Batch | None:
        if path.suffix.lower() not in READERS:
            self._skipped[path.as_posix()] = "is of no known type."
            return None
        try:
            batch = self._read(path)
        except InvalidInputError as error:
            reason = str(error).removeprefix(str(path)).removeprefix(path.as_posix())
            is_placed = reason.startswith(":") and reason[1:2].isdigit()
            self._skipped[path.as_posix()] = ("line " if is_placed else "") + reason.strip(": ")
            return None
        if batch.is_verbatim:
            # A backup among the notes would put old passages back over new ones.
            self._skipped[path.as_posix()] = "is a dump of a memory. To load it, give it by name."
            return None
        return batch

    def _prepared(self, batch: Batch) -> Batch:
        batch.nodes = distinct(batch.nodes)
        self._dimension = self.embedding.check_own(batch.vectors.values(), self._dimension)
        if extractor := self.options.extractor:
            batch.nodes = [_with_entities(node, extractor) for node in batch.nodes]
        return batch

    def _write(self, batches: list[Batch], progress: Progress) -> None:
        self._written += write_batches(
            self.workspace, self.embedding, batches, progress, self._pruned
        )


def _with_entities(node: Node, extractor: Extractor) -> Node:
    found = extractor(node) if node.text.strip() else None
    names = () if found is None else names_from("An extractor's result", found)
    return replace(node, names=tuple(dict.fromkeys((*node.names, *sorted(names)))))


def _grouped(batches: Iterable[Batch | None]) -> Iterator[list[Batch | None]]:
    group: list[Batch | None] = []
    size = 0
    for batch in batches:
        group.append(batch)
        size += _size([batch])
        if size >= _PASSAGES_PER_WRITE:
            yield group
            group, size = [], 0
    if group:
        yield group


def _size(batches: list[Batch | None]) -> int:
    return sum(len(batch.nodes) + len(batch.synapses) for batch in batches if batch)
