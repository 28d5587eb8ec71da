"""When an index is saved beside its store, and whether a saved one may be used."""

import sys
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from xxhash import xxh3_64

from workbench import __version__
from workbench.errors import StoreError
from workbench.index.index import Index
from workbench.store import array_file
from workbench.store.changes import LOGGED_REVISIONS, Changes
from workbench.store.transactions import Reader
from workbench.store.workspace import Workspace

# Work is counted in records read from the store, of which a node is worth twenty.
_NODE_WORK = 20
WORTH_SAVING = 40_000
# Saving costs about this share of a build, so it waits until catching up would cost as much.
_SAVING_SHARE = 0.005
_EAGERNESS_AT_CLOSE = 10


class Keeper:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._path = workspace.index_path
        # Of the snapshot that the index was thawed from: its revision and count of erasures.
        self._base: tuple[int, int] | None = None
        self._unsaved_work = 0

    def exists(self) -> bool:
        return self._path is not None and self._path.exists()

    def load(self, reader: Reader) -> Index | None:
        """The saved index, if it is sound, from this history, and within reach of the log."""

        def is_current(header: Mapping[str, Any]) -> bool:
            revision = header["revision"]
            return reader.reaches(revision) and (
                (header["code"], header["stamp"], header["erasures"])
                == (_code(), reader.stamp_of(revision), reader.erasure_count())
            )

        self._base, self._unsaved_work = None, 0
        if self._path is None or not self.exists():
            return None
        arrays = array_file.read(self._path, is_current)
        if arrays is None:
            if not self._workspace.read_only:
                with suppress(OSError):
                    array_file.remove(self._path)
            return None
        return self._thawed(arrays)

    def note(self, changes: Changes, index: Index) -> None:
        if changes.is_complete:
            self._base, self._unsaved_work = None, 0
        others = (changes.synapses, changes.hyperedges, changes.retentions, changes.bonds)
        nodes = index.nodes if changes.entity_rules else changes.nodes
        self._unsaved_work += _NODE_WORK * len(nodes) + sum(map(len, others))
        self._unsaved_work += len(changes.plain_synapses.rows) if changes.is_complete else 0

    def is_due(self, index: Index, *, is_closing: bool = False) -> bool:
        if self._path is None:
            return False
        can_write = not self._workspace.read_only
        if self._base is None:
            return can_write and self._unsaved_work >= WORTH_SAVING
        revision, erasures = self._base
        # The arrays that it was thawed from still hold what was forgotten since.
        if erasures != index.erasures:
            return True
        size = _NODE_WORK * len(index.nodes) + len(index.synapses.blocks.settled)
        work = self._unsaved_work * (_EAGERNESS_AT_CLOSE if is_closing else 1)
        is_far_behind = index.revision - revision > LOGGED_REVISIONS // 2
        return can_write and (is_far_behind or work >= max(WORTH_SAVING, _SAVING_SHARE * size))

    def save(self, index: Index) -> Index:
        """Gives the same index in arrays, to go on with. A failure to write costs only time."""

        def is_wanted() -> bool:
            with self._workspace.read() as reader:
                is_latest = reader.erasure_count() == index.erasures
            return is_latest and self._workspace.is_in_place

        arrays = index.frozen()
        # A view would keep the last file alive, with all that has been forgotten since.
        for name, values in arrays.items():
            arrays[name] = values if values.base is None else values.copy()
        header = {name: getattr(index, name) for name in ("revision", "stamp", "erasures")}
        if self._path and not self._workspace.read_only:
            with suppress(OSError, StoreError):
                header["code"] = _code()
                array_file.write(self._path, header, arrays, is_wanted, like=self._workspace.path)
        return self._thawed(arrays)

    def _thawed(self, arrays: array_file.Arrays) -> Index:
        index = Index.thawed(arrays, self._workspace.now())
        self._base, self._unsaved_work = (index.revision, index.erasures), 0
        return index


def _sources() -> str:
    package, checksum = Path(__file__).parent.parent, xxh3_64(__version__.encode())
    for folder in ("dynamics", "graph", "index", "store", "text"):
        for source in sorted((package / folder).rglob("*.py")):
            checksum.update(source.read_bytes())
    return checksum.hexdigest()


# At import, as an upgrade may replace the files under a running notebook.
_SOURCES = _sources()


@cache
def _code() -> str:
    """Differs wherever the same store might give another index."""
    versions = [metadata.version(name) for name in ("PyStemmer", "regex")]
    return " ".join([_SOURCES, *versions, unicodedata.unidata_version, sys.byteorder])
