"""`Memory`: a thin front that wires the store, the index and the stages together."""

import os
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from functools import partial
from types import EllipsisType
from typing import TYPE_CHECKING, Any, Self

import polars as pl
from numpy.typing import ArrayLike

from workbench import checks
from workbench.errors import InvalidInputError
from workbench.graph import ids, tables
from workbench.graph.records import Node
from workbench.index import catalogue
from workbench.index.index import Index
from workbench.index.live import LiveIndex
from workbench.ingest.embedding import Embedding, embedder_for, info_of
from workbench.llm.calls import blank_calls
from workbench.methods.answering import AnsweringMethods
from workbench.methods.chatting import ChattingMethods
from workbench.methods.copying import CopyingMethods
from workbench.methods.entities import EntityMethods
from workbench.methods.learning import LearningMethods
from workbench.methods.safety import SafetyMethods
from workbench.methods.writing import WritingMethods
from workbench.recall.run import Request
from workbench.recall.trace import Focus, Stages, Trace, refined
from workbench.recall.where import WhereSpec
from workbench.settings import Rule, Settings, resolve
from workbench.store.database import Database
from workbench.store.integrity import store_faults
from workbench.store.reader import EmbedderInfo
from workbench.store.workspace import Workspace, first_embedder
from workbench.text.counts import counted
from workbench.text.embedder import Embedder, EmbedderSpec
from workbench.text.models import DEFAULT_MODEL

if TYPE_CHECKING:
    import igraph

    from workbench.evaluation.health import Health


class Memory(
    WritingMethods,
    EntityMethods,
    LearningMethods,
    SafetyMethods,
    AnsweringMethods,
    ChattingMethods,
    CopyingMethods,
):
    """A typed hypergraph of passages, kept in one SQLite file or, with no path, in RAM.

    `embedder` is a sentence-transformers name or folder, an object with `name` and
    `encode(texts)`, or `None` for words only. Left out, it is the store's own, or
    all-MiniLM-L6-v2 for a new store. `clock()` returns an aware datetime.

    >>> with Memory(embedder=None) as memory:
    ...     memory.add("The kiln is fired on Fridays.", id="kiln")
    ...     memory.recall("When is the kiln fired?").ids
    'kiln'
    ['kiln']
    """

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        workspace: str = "default",
        embedder: EmbedderSpec | Embedder | EllipsisType = ...,
        settings: Settings | None = None,
        clock: Callable[[], datetime] | None = None,
        seed: int = 0,
        read_only: bool = False,
    ) -> None:
        opener = partial(Database, path, read_only=checks.flag("read_only", read_only))
        self._start(opener, workspace, embedder, settings, clock, seed)

    def _start(
        self,
        open_database: Callable[[], Database],
        workspace: str = "default",
        embedder: EmbedderSpec | Embedder | EllipsisType = ...,
        settings: Settings | None = None,
        clock: Callable[[], datetime] | None = None,
        seed: int = 0,
    ) -> None:
        self.settings = resolve(Settings(), settings, {})
        self.seed = checks.whole_number("seed", seed, low=0)
        self.workspace = checks.label("workspace", workspace)
        self._clock = clock or (lambda: datetime.now(UTC))
        self._now()
        given = embedder if isinstance(embedder, EllipsisType) else embedder_for(embedder)
        self._database = open_database()
        self.path, self.read_only = self._database.path, self._database.read_only
        try:
            if isinstance(given, EllipsisType):
                if_new = first_embedder(self._database) or EmbedderInfo(DEFAULT_MODEL)
            else:
                if_new = info_of(given)
            self._store = Workspace(self._database, self.workspace, self._now, if_new, blank_calls)
            self._embedding = Embedding(self._store, given)
        except BaseException:
            self._database.close()
            raise
        self._index = LiveIndex(self._store, self._embedding.check)

    def recall(
        self,
        query: str,
        k: int | None = None,
        *,
        focus: Focus | None = None,
        decay: float | None = None,
        threshold: float | None = None,
        depth: int | None = None,
        rule: Rule | None = None,
        budget: int | None = None,
        where: WhereSpec | None = None,
        stages: Stages | None = None,
        settings: Settings | None = None,
        vector: ArrayLike | None = None,
        exact: bool = False,
        **overrides: Any,
    ) -> Trace:
        """Construct a context of `k` passages (5 by default) for a query. Changes nothing.

        Any field of `Settings` may be given as a keyword. `vector` is the query's own, for a
        memory whose passages came with theirs. `exact` scans every vector, however many there are.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> _ = memory.add("Mara leads Project Heron.", id="mara")
        >>> _ = memory.add("Odile approved its funding.", id="heron", title="Project Heron")
        >>> memory.recall("What does Mara lead?").ids
        ['mara', 'heron']
        >>> memory.recall("What does Mara lead?", depth=0).ids
        ['mara']
        """
        overrides |= {"k": k, "decay": decay, "threshold": threshold, "depth": depth}
        chosen = resolve(self.settings, settings, overrides | {"rule": rule, "budget": budget})
        query = checks.text("query", query)
        with self._index.current() as index:
            has_vectors = bool(index.vectors)
        query_vector = self._embedding.query_vector(query, vector, has_vectors=has_vectors)
        request = Request(
            chosen, self._now(), query, query_vector, exact=checks.flag("exact", exact)
        )
        return Trace.of(self, self._index, refined(request, focus, where, stages))

    def spread(
        self,
        ids: str | Iterable[str],
        *,
        decay: float | None = None,
        threshold: float | None = None,
        depth: int | None = None,
        rule: Rule | None = None,
        settings: Settings | None = None,
        focus: Focus | None = None,
        where: WhereSpec | None = None,
        stages: Stages | None = None,
        **overrides: Any,
    ) -> Trace:
        """Send a pulse from these nodes, each with energy 1, and no query. Changes nothing.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> _ = memory.add("Mara leads Project Heron.", id="mara")
        >>> _ = memory.add("Odile approved its funding.", id="heron", title="Project Heron")
        >>> memory.spread("mara").ids
        ['mara', 'heron']
        """
        overrides |= {"decay": decay, "threshold": threshold, "depth": depth, "rule": rule}
        chosen = resolve(self.settings, settings, overrides)
        request = Request(chosen, self._now(), starts=checks.labels("An id", ids))
        return Trace.of(self, self._index, refined(request, focus, where, stages))

    def get(self, id: str) -> Node:
        """The node with this id.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> kiln = memory.add("The kiln is fired on Fridays.", id="kiln")
        >>> memory.get(kiln)
        Node(id='kiln', kind='passage', text='The kiln is fired on Fridays.')
        """
        node_id = checks.label("id", id)
        if ids.entity_key(node_id) is None:
            with self._store.read() as reader:
                return reader.node(node_id)
        with self._index.current() as index:
            return index.node(node_id)

    def health(self, questions: str | Iterable[str] | None = None) -> "Health":
        """Top entities, hubs, isolated passages, repeated titles, and the effect of spreading.

        That effect is measured on `questions`, or else on probes cut from the passages.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> kiln = memory.add("The kiln is fired on Fridays.", id="kiln")
        >>> memory.health().isolated["id"].to_list()
        ['kiln']
        """
        from workbench.evaluation.health import health_of

        return health_of(self, questions)

    def export(self, path: str | os.PathLike[str], *, table: str | None = None) -> None:
        """Write a .jsonl dump that `ingest` loads back equal, SCE's .json, or .graphml.

        A .parquet or .csv file holds one `table`: "nodes" (the default), "synapses" or
        "hyperedges".

        >>> import tempfile
        >>> memory = Memory(embedder=None)
        >>> kiln = memory.add("The kiln is fired on Fridays.", id="kiln")
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     memory.export(f"{folder}/all.jsonl")
        ...     Memory(embedder=None).ingest(f"{folder}/all.jsonl").ids
        ('kiln',)
        """
        from workbench.exporting import export

        export(self._store, self._index, path, table=table)

    def check(self) -> list[str]:
        """The store's integrity faults. Empty when it is sound.

        >>> Memory(embedder=None).check()
        []
        """
        with self._store.read() as reader:
            return store_faults(reader)

    @property
    def nodes(self) -> pl.DataFrame:
        """The stored nodes, then the entities extracted from them."""
        with self._index.current() as index:
            return tables.node_frame(catalogue.all_nodes(index))

    @property
    def synapses(self) -> pl.DataFrame:
        """The user's links, and those that follow from the passages."""
        with self._index.current() as index:
            return tables.synapse_frame(catalogue.all_synapses(index))

    @property
    def hyperedges(self) -> pl.DataFrame:
        """The user's groups, documents, threads and rows."""
        with self._index.current() as index:
            return tables.hyperedge_frame(catalogue.all_hyperedges(index))

    @property
    def graph(self) -> "igraph.Graph":
        """A copy of the whole graph. Vertex `name` is the id."""
        with self._index.current() as index:
            nodes, synapses = catalogue.all_nodes(index), catalogue.all_synapses(index)
            return tables.to_igraph(nodes, synapses, catalogue.all_hyperedges(index))

    @property
    def revision(self) -> int:
        """Rises with each write that changes something."""
        with self._store.read() as reader:
            return int(reader.revision)

    def close(self) -> None:
        """Release the file and the index. Closing twice does no harm.

        >>> memory = Memory(embedder=None)
        >>> memory.close()
        >>> memory
        Memory(in RAM, closed)
        """
        try:
            self._index.close()
        finally:
            self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        place = repr(self.path.name) if self.path else "in RAM"
        if self._database.closed:
            return f"Memory({place}, closed)"
        with self._store.read() as reader:
            count = reader.node_count()
        return f"Memory({place}, {counted(count, 'passage')}, embedder={self._embedding.name!r})"

    def _repr_mimebundle_(self, **options: Any) -> Any:
        from workbench.widgets import display_of

        return display_of(self, **options)

    def _now(self) -> datetime:
        now = self._clock() if callable(self._clock) else None
        if not isinstance(now, datetime) or now.utcoffset() is None:
            raise InvalidInputError(
                "clock must be a function that returns an aware datetime, such as "
                "lambda: datetime.now(UTC)."
            )
        return now


def index_of(memory: Memory) -> AbstractContextManager[Index]:
    """A memory's current index, for this package's views and charts. Not a public name."""
    return memory._index.current()
