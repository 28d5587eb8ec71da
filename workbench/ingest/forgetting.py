"""Erasing nodes by id, by source, or because their file is gone."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from workbench.errors import UnknownIdError
from workbench.files import real_path
from workbench.graph.records import Node
from workbench.ingest.batch import Batch
from workbench.ingest.entity_rules import drop_orphaned_rules
from workbench.ingest.ownership import remove_stale
from workbench.ingest.report import Written
from workbench.store.rows import NODES
from workbench.store.writer import Writer


def forget_nodes(writer: Writer, node_ids: Sequence[str]) -> None:
    nodes = list(map(writer.node, node_ids))
    writer.delete_nodes(node_ids)
    if nodes:
        _erase(writer, nodes)


def forget_source(writer: Writer, source: str) -> None:
    """A file or a folder, there or not; failing that, what passages cite."""
    path = real_path(os.path.expanduser(source.replace("\0", "")))  # noqa: PTH111
    files = {file for file in writer.files() if Path(file).is_relative_to(path)}
    condition = "r.source = ? OR substr(r.source, 1, length(?) + 1) = ? || ':'"
    cited = writer.select(NODES, condition, source, source, source).values()
    # Where the path is a file that was read, another file of that name is not meant.
    node_ids = [node.id for node in cited if not (files and node.file)]
    if not files and not node_ids:
        raise UnknownIdError(
            f"Nothing came from {source!r}. Give a file, a folder, or a source that "
            "memory.nodes lists."
        )
    forget_nodes(writer, node_ids)
    for file in sorted(files):
        _forget_file(writer, file, file)


def forget_missing(writer: Writer, folders: Iterable[Path]) -> list[Written]:
    """Erase the files under these folders that were read and are gone."""
    forgotten = []
    for folder in folders:
        root = folder.resolve()
        for file in map(Path, writer.files()):
            if file.is_relative_to(root) and _is_gone(file):
                cited_as = (folder / file.relative_to(root)).as_posix()
                forgotten.append(_forget_file(writer, file.as_posix(), cited_as))
    return forgotten


def _forget_file(writer: Writer, file: str, cited_as: str) -> Written:
    written = Written(cited_as, file=file)
    nodes = writer.select(NODES, "r.file = ?", file).values()
    remove_stale(writer, file, Batch(), written)
    _erase(writer, nodes)
    return written


def _erase(writer: Writer, deleted: Iterable[Node]) -> None:
    drop_orphaned_rules(writer, deleted)
    writer.request_erasure()


def _is_gone(file: Path) -> bool:
    """A file that cannot be looked at, for want of permission or of UTF-8, may still be there."""
    try:
        file.stat()
    except (OSError, UnicodeEncodeError) as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False
