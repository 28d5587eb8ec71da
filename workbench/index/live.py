"""An index that catches up with its workspace before each use."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from workbench.index.index import Index
from workbench.store.reader import EmbedderInfo
from workbench.store.workspace import Workspace


class LiveIndex:
    """Built on the first read, so a memory that only writes never pays for it."""

    def __init__(
        self, workspace: Workspace, check_embedder: Callable[[EmbedderInfo], None]
    ) -> None:
        self._workspace = workspace
        self._check_embedder = check_embedder
        self._index: Index | None = None

    @contextmanager
    def current(self) -> Iterator[Index]:
        """The index at the newest revision. No other thread changes it inside the block."""
        with self._workspace.database.lock:
            yield self._caught_up()

    def purge(self) -> None:
        """Let go at once of what the store no longer holds."""
        with self._workspace.database.lock:
            if self._index:
                self._caught_up()

    def drop(self) -> None:
        self._index = None

    def _caught_up(self) -> Index:
        index = self._index
        with self._workspace.read() as reader:
            self._check_embedder(reader.embedder)
            if index and index.revision == reader.revision:
                return index
            changes = reader.changes_since(index.revision if index else None)
        if index is None or changes.is_complete:
            index = Index()
        # An interrupt must leave no half-updated index behind.
        self._index = None
        index.apply(changes)
        self._index = index
        return index
