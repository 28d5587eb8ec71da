"""Writing a memory to a file, in the format that its suffix names, a few records at a time."""

import os
from pathlib import Path

from workbench import files
from workbench.errors import InvalidInputError
from workbench.formats.graphs.dump import dump_lines
from workbench.formats.graphs.graphml import graphml_lines
from workbench.formats.graphs.sce import sce_pieces
from workbench.formats.tables import frames
from workbench.index.live import LiveIndex
from workbench.store import is_store
from workbench.store.workspace import Workspace

__all__ = ["export"]


def export(
    workspace: Workspace,
    live: LiveIndex,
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
            if suffix == ".jsonl":
                with workspace.read() as reader:
                    stream.writelines(map(str.encode, dump_lines(reader)))
                return
            with live.current() as index:
                if suffix in frames.WRITERS:
                    stream.writelines(frames.WRITERS[suffix](frames.parts_of(index, table)))
                elif suffix == ".json":
                    stream.writelines(map(str.encode, sce_pieces(index, target.stem)))
                else:
                    stream.writelines(map(str.encode, graphml_lines(index)))


def _refuse_a_store(target: Path, own: Path | None) -> None:
    if target.is_file() and ((own and own.exists() and target.samefile(own)) or is_store(target)):
        raise InvalidInputError(f"{target} is a store, which would be lost. Give another path.")
