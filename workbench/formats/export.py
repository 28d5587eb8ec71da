"""Writing a memory to a file, in the format that its suffix names."""

import os
from functools import partial
from pathlib import Path

from workbench import files
from workbench.errors import InvalidInputError
from workbench.formats.graphs.dump import dump_lines
from workbench.formats.graphs.graphml import graphml_lines
from workbench.formats.graphs.sce import sce_text
from workbench.formats.tables import frames
from workbench.index.live import LiveIndex
from workbench.index.whole_graph import snapshot_of
from workbench.store import is_store
from workbench.store.workspace import Workspace

__all__ = ["export"]


def export(
    workspace: Workspace,
    index: LiveIndex,
    path: str | os.PathLike[str],
    *,
    table: str | None = None,
) -> None:
    target = files.path_of(path, ".jsonl", ".json", ".graphml", *frames.WRITERS)
    suffix = target.suffix.lower()
    if table is not None and suffix not in frames.WRITERS:
        raise InvalidInputError(
            f"{target} would hold the whole graph. Leave out table=, or export to .csv or .parquet."
        )
    with files.replacing(target) as draft:
        _refuse_a_store(target, workspace.path)
        with draft.open("wb") as stream:
            if suffix in frames.WRITERS:
                write = partial(frames.WRITERS[suffix], frames.frame_of(index, table))
                stream.write(files.bytes_from(write))
            elif suffix == ".jsonl":
                with workspace.read() as reader:
                    stream.writelines(map(str.encode, dump_lines(reader)))
            elif suffix == ".json":
                stream.write(sce_text(snapshot_of(workspace, index), target.stem).encode())
            else:
                stream.writelines(map(str.encode, graphml_lines(snapshot_of(workspace, index))))


def _refuse_a_store(target: Path, own: Path | None) -> None:
    if target.is_file() and ((own and own.exists() and target.samefile(own)) or is_store(target)):
        raise InvalidInputError(f"{target} is a store, which would be lost. Give another path.")
