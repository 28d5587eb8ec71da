"""An index that catches up with its workspace before each use."""

import gc
from collections.abc import Callable, Iterator
from datetime import datetime

from workbench.index.index import Index
from workbench.index.saved_index import Keeper
from workbench.store.changes import Changes
from workbench.store.interrupts import contextmanager
from workbench.store.transactions import EmbedderInfo, Reader, Writer
from workbench.store.workspace import Workspace


class LiveIndex:
    """Loaded or built on the first read, so a memory that only writes never pays for it."""

    def __init__(
        self, workspace: Workspace, check_embedder: Callable[[EmbedderInfo], None]
    ) -> None:
        self._workspace = workspace
        self._check_embedder = check_embedder
        self._keeper = Keeper(workspace)
        self._index: Index | None = None

    @contextmanager
    def current(self, time: datetime | None = None) -> Iterator[Index]:
        """The index at the newest revision, and at this time or else now.

        No other thread changes it inside the block.
        """
        with self._workspace.lock:
            with _without_collection():
                with self._workspace.read() as reader:
                    changes = self._changes(reader)
                index = self._applied(changes)
                del changes
                if self._keeper.is_due(index):
                    self._index = None
                    index = self._index = self._keeper.save(index)
            # A user's stage or rule may itself read the memory, in the midst of a recall.
            outer, index.now = index.now, time or self._workspace.now()
            try:
                yield index
            finally:
                index.now = outer

    def under(self, writer: Writer) -> Index:
        """The index as a transaction that has changed nothing yet sees the store."""
        index = self._applied(self._changes(writer))
        index.now = writer.now
        return index

    def take_up_snapshot(self) -> None:
        """Before an erasure, which removes the file: it can then be replaced without a build."""
        if self._index is None and self._keeper.exists():
            with self._workspace.read() as reader:
                self._index = self._keeper.load(reader)

    def purge(self) -> None:
        """Let go at once of what the store no longer holds."""
        if self._index:
            with self.current():
                pass

    def close(self) -> None:
        with self._workspace.lock, _without_collection():
            index, self._index = self._index, None
            if index and self._keeper.is_due(index, is_closing=True):
                self._keeper.save(index)

    def _changes(self, reader: Reader) -> Changes | None:
        self._check_embedder(reader.embedder)
        # A backup may have been restored into the open store, whose log is then another's.
        if self._index and self._index.stamp != reader.stamp_of(self._index.revision):
            self._index = None
        self._index = self._index or self._keeper.load(reader)
        revision = self._index.revision if self._index else None
        return None if revision == reader.revision else reader.changes_since(revision)

    def _applied(self, changes: Changes | None) -> Index:
        index = self._index
        if index is None or (changes and changes.is_complete):
            index = Index(self._workspace.now())
        if changes:
            # An interrupt must leave no half-updated index behind.
            self._index = None
            index.apply(changes)
            self._keeper.note(changes, index)
            self._index = index
        return index


@contextmanager
def _without_collection() -> Iterator[None]:
    """A build makes millions of objects, among which it is slow and idle to look for cycles."""
    was_on = gc.isenabled()
    try:
        gc.disable()
        yield
    finally:
        if was_on:
            gc.enable()
