"""What a memory is made of."""

from workbench.index.live import LiveIndex
from workbench.ingest.embedding import Embedding
from workbench.settings import Settings
from workbench.store.database import Database
from workbench.store.workspace import Workspace
from workbench.text.embedder import Embedder


class Parts:
    """Declares what `Memory` sets up, for the classes that hold its methods."""

    settings: Settings
    seed: int
    _database: Database
    _store: Workspace
    _embedding: Embedding
    _index: LiveIndex

    @property
    def embedder(self) -> Embedder | None:
        """The embedder in use, which has a `name`; `None` for words only."""
        return self._embedding.embedder
