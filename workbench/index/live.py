"""An index that catches up with its workspace before each use."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime

from workbench.index.index import Index
from workbench.store.reader import Changes, EmbedderInfo, Reader
from workbench.store.workspace import Workspace
from workbench.store.writer import Writer


class LiveIndex:
    """Built on the first read, so a memory that only writes never pays for it."""

    def __init__(
        self, workspace: Workspace, check_embedder: Callable[[EmbedderInfo], None]
    ) -> None:
        self._workspace = workspace
        self._check_embedder = check_embedder
        self._index: Index | None = None

    @contextmanager
    def current(self, time: datetime | None = None) -> Iterator[Index]:
        """The index at the newest revision, and at this time or else now.

        No other thread changes it inside the block.
        """
        with self._workspace.database.lock:
            with self._workspace.read() as reader:
                changes = self._changes(reader)
            index = self._applied(changes)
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

    def purge(self) -> None:
        """Let go at once of what the store no longer holds."""
        if self._index:
            with self.current():
                pass

    def drop(self) -> None:
        self._index = None

    def _changes(self, reader: Reader) -> Changes | None:
        self._check_embedder(reader.embedder)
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
            self._index = index
        return index
