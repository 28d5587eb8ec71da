"""`Memory`: a thin front that wires the store, the index and the stages together."""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from types import EllipsisType
from typing import TYPE_CHECKING, Any, Self

import polars as pl
from numpy.typing import ArrayLike

from workbench import checks
from workbench.errors import ErasurePendingWarning, InvalidInputError
from workbench.graph import ids, tables
from workbench.graph.edges import hyperedge_from, synapse_from
from workbench.graph.records import SUPERSEDES, Node
from workbench.index import catalogue, entity_tables
from workbench.index.index import Index
from workbench.index.live import LiveIndex
from workbench.ingest import forgetting
from workbench.ingest.batch import Batch, distinct
from workbench.ingest.chunking import Chunker
from workbench.ingest.embedding import Embedding, embedder_for, info_of, is_own
from workbench.ingest.entity_rules import RuleEditor, add_pattern, remove_pattern
from workbench.ingest.options import Extractor, Options
from workbench.ingest.pipeline import Ingestion
from workbench.ingest.progress import Progress
from workbench.ingest.records import node_from
from workbench.ingest.report import IngestReport
from workbench.ingest.writing import write_batches
from workbench.recall.run import Request
from workbench.recall.trace import Focus, Stages, Trace, refined
from workbench.recall.where import WhereSpec
from workbench.settings import Rule, Settings, resolve
from workbench.store.database import Database
from workbench.store.integrity import store_faults
from workbench.store.reader import EmbedderInfo
from workbench.store.rows import HYPEREDGES, SYNAPSES
from workbench.store.workspace import Workspace, first_embedder
from workbench.text.embedder import Embedder, EmbedderSpec
from workbench.text.models import DEFAULT_MODEL
from workbench.text.words import clear_word_caches

if TYPE_CHECKING:
    import igraph

    from workbench.evaluation.health import Health


class Memory:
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
        self.settings = resolve(Settings(), settings, {})
        self.seed = checks.whole_number("seed", seed, low=0)
        self.workspace = checks.label("workspace", workspace)
        self._clock = clock or (lambda: datetime.now(UTC))
        self._now()
        given = embedder if isinstance(embedder, EllipsisType) else embedder_for(embedder)
        self._database = Database(path, read_only=checks.flag("read_only", read_only))
        self.path, self.read_only = self._database.path, read_only
        try:
            if isinstance(given, EllipsisType):
                if_new = first_embedder(self._database) or EmbedderInfo(DEFAULT_MODEL)
            else:
                if_new = info_of(given)
            self._store = Workspace(self._database, self.workspace, self._now, if_new)
            self._embedding = Embedding(self._store, given)
        except BaseException:
            self._database.close()
            raise
        self._index = LiveIndex(self._store, self._embedding.check)

    def ingest(
        self,
        source: Any,
        *,
        chunk_size: int | None = None,
        columns: Mapping[str, str] | None = None,
        day_first: bool | None = None,
        decimal: str | None = None,
        extractor: Extractor | None = None,
        forget_missing: bool = False,
        progress: bool | None = None,
    ) -> IngestReport:
        """Read files, folders, dicts, a data frame or a graph; docs/ingest.md lists the formats.

        `columns` gives a table's columns their roles. `day_first` and `decimal` settle values such
        as 01/02/2026 and 1,234. `extractor(passage)` returns further names for a passage.
        `forget_missing` erases what came from files that a folder no longer holds.
        """
        self._database.require_writable()
        chunker = Chunker(self.settings.replace(chunk_size=chunk_size).chunk_size, self.embedder)
        roles = {} if columns is None else columns
        options = Options(chunker, roles, day_first, decimal, extractor, forget_missing)
        report = Ingestion(self._store, self._embedding, options, Progress(progress)).run(source)
        if forget_missing and report.removed:
            self._finish_forgetting()
        return report

    def add(
        self,
        text: str,
        *,
        id: str | None = None,
        title: str | None = None,
        kind: str | None = None,
        memory_type: str | None = None,
        importance: float | None = None,
        at: datetime | str | None = None,
        source: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        supersedes: str | Iterable[str] | None = None,
        speaker: str | None = None,
        thread: str | None = None,
        entities: Iterable[str | tuple[str, str]] | None = None,
        aliases: Iterable[str] | None = None,
        vector: ArrayLike | None = None,
    ) -> str:
        """Store one node, whole, and return its id. An existing id is replaced and keeps its links.

        The nodes that it `supersedes` stay, but rank lower and pass their energy on to it.
        """
        if importance is not None:
            checks.number("importance", importance)
        record = {"text": checks.text("text", text), "id": id, "title": title, "kind": kind}
        record |= {"memory_type": memory_type, "source": source, "speaker": speaker}
        others: dict[str, Any] = {
            "importance": importance,
            "at": at,
            "metadata": metadata,
            "thread": thread,
        }
        others |= {"entities": entities, "aliases": aliases, "vector": vector}
        node, own = node_from({**record, **others}, "user")
        synapses = [
            synapse_from(node.id, old, kind=SUPERSEDES, directed=True)
            for old in checks.labels("supersedes", () if supersedes is None else supersedes)
        ]
        self._write(Batch(distinct([node]), synapses, vectors={node.id: own} if own else {}))
        return node.id

    def update(self, id: str, *, text: str | None = None, title: str | None = None) -> None:
        """Change a node's text or title, and keep all else. An empty title removes it."""
        with self._store.read() as reader:
            node = reader.node(checks.label("id", id))
            held = reader.vectors_of(reader.node_key(node.id))
        # With no embedder to make another, the user's own vector is better than none.
        kept = {node.id: held} if held and is_own(held) and not self.embedder else {}
        if text is not None:
            node = replace(node, text=checks.text("text", text))
        if title is not None:
            node = replace(node, title=checks.text("title", title).strip() or None)
        self._write(Batch([node], vectors=kept, is_verbatim=True))

    def link(
        self,
        a: str,
        b: str,
        *,
        weight: float | None = None,
        kind: str | None = None,
        directed: bool = False,
        metadata: Mapping[str, Any] | None = None,
    ) -> str:
        """Join two nodes by a synapse (weight 1 by default). The same ends and kind update it."""
        synapse = synapse_from(a, b, weight=weight, kind=kind, directed=directed, metadata=metadata)
        with self._store.write() as writer:
            writer.put_synapse(synapse)
        return synapse.id

    def unlink(self, id: str, b: str | None = None, *, kind: str | None = None) -> None:
        """Remove a synapse by its id; or, given two nodes, those between them (of one `kind`)."""
        with self._store.write() as writer:
            found = [checks.label("id", id)]
            if b is not None:
                kind = None if kind is None else checks.label("kind", kind)
                found = writer.synapses_between(found[0], checks.label("id", b), kind)
            for synapse_id in found:
                writer.delete(SYNAPSES, synapse_id)

    def group(
        self,
        ids: Iterable[str],
        *,
        label: str | None = None,
        weight: float | None = None,
        salience: float | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> str:
        """Join two or more nodes by a hyperedge. The same members and label update it."""
        edge = hyperedge_from(ids, label=label, weight=weight, salience=salience, metadata=metadata)
        with self._store.write() as writer:
            return writer.put_hyperedge(edge)[0]

    def ungroup(self, id: str) -> None:
        """Remove a hyperedge. Its members stay."""
        with self._store.write() as writer:
            writer.delete(HYPEREDGES, checks.label("id", id))

    def forget(
        self,
        id_or_ids: str | Iterable[str] | None = None,
        *,
        source: str | os.PathLike[str] | None = None,
    ) -> bool:
        """Erase nodes, and all that came only from them, from the disk and from RAM.

        `source` stands for all that came from a file or a folder, or that cites that source.
        If another reader keeps the bytes from being wiped, this warns and returns False, and the
        wiping happens at the next write or open.
        """
        if (id_or_ids is None) == (source is None):
            raise InvalidInputError("Say what to forget: either ids, or source=.")
        with self._store.write() as writer:
            if source is None:
                forgetting.forget_nodes(writer, checks.labels("An id", id_or_ids))
            else:
                forgetting.forget_source(writer, checks.source("source", source))
        return self._finish_forgetting()

    def merge(self, name: str, *aliases: str) -> str:
        """Make the aliases count as `name`, in all passages now and later. Returns its id."""
        with self._editing_rules() as rules:
            return rules.merge(name, aliases)

    def unmerge(self, name: str) -> None:
        """Split an alias from its entity, or all aliases from this one. Acronyms split too."""
        with self._editing_rules() as rules:
            rules.unmerge(name)

    def ignore_entity(self, name: str) -> None:
        """Let a name link nothing. Search still finds its words."""
        with self._editing_rules() as rules:
            rules.ignore(name)

    def restore_entity(self, name: str) -> None:
        """Undo `ignore_entity`."""
        with self._editing_rules() as rules:
            rules.restore(name)

    def add_entity_rule(self, name: str, pattern: str | None = None) -> None:
        """Make each match of an RE2 pattern, or its first group, an entity of the type `name`.

        Without a pattern, this switches a built-in rule on again.
        """
        with self._store.write() as writer:
            add_pattern(writer, name, pattern)

    def remove_entity_rule(self, name: str) -> None:
        """Remove a rule of your own, or switch off a built-in one."""
        with self._store.write() as writer:
            remove_pattern(writer, name)

    def reembed(self, embedder: EmbedderSpec | Embedder, *, progress: bool | None = None) -> None:
        """Change the embedder, and make every vector again. `None` drops them."""
        self._embedding.reembed(embedder_for(embedder), Progress(progress))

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
        **overrides: Any,
    ) -> Trace:
        """Construct a context of `k` passages (5 by default) for a query. Changes nothing.

        Any field of `Settings` may be given as a keyword. `vector` is the query's own, for a
        memory whose passages came with theirs.
        """
        overrides |= {"k": k, "decay": decay, "threshold": threshold, "depth": depth}
        chosen = resolve(self.settings, settings, overrides | {"rule": rule, "budget": budget})
        query = checks.text("query", query)
        with self._index.current() as index:
            has_vectors = bool(index.vectors)
        query_vector = self._embedding.query_vector(query, vector, has_vectors=has_vectors)
        request = Request(chosen, self._now(), query, query_vector)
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
        """Send a pulse from these nodes, each with energy 1, and no query. Changes nothing."""
        overrides |= {"decay": decay, "threshold": threshold, "depth": depth, "rule": rule}
        chosen = resolve(self.settings, settings, overrides)
        request = Request(chosen, self._now(), starts=checks.labels("An id", ids))
        return Trace.of(self, self._index, refined(request, focus, where, stages))

    def get(self, id: str) -> Node:
        """The node with this id."""
        node_id = checks.label("id", id)
        if ids.entity_key(node_id) is None:
            with self._store.read() as reader:
                return reader.node(node_id)
        with self._index.current() as index:
            return index.node(node_id)

    def health(self, questions: str | Iterable[str] | None = None) -> "Health":
        """Top entities, hubs, isolated passages, repeated titles, and the effect of spreading.

        That effect is measured on `questions`, or else on probes cut from the passages.
        """
        from workbench.evaluation.health import health_of

        return health_of(self, questions)

    def check(self) -> list[str]:
        """The store's integrity faults. Empty when it is sound."""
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
    def entities(self) -> pl.DataFrame:
        """Each entity with its types, its aliases and its count of passages, commonest first."""
        with self._index.current() as index:
            return entity_tables.entity_frame(index)

    @property
    def entity_rules(self) -> pl.DataFrame:
        """The rules in force: built-in ones, patterns, merges and ignored names."""
        with self._index.current() as index:
            return entity_tables.rule_frame(index)

    @property
    def graph(self) -> "igraph.Graph":
        """A copy of the whole graph. Vertex `name` is the id."""
        with self._index.current() as index:
            nodes, synapses = catalogue.all_nodes(index), catalogue.all_synapses(index)
            return tables.to_igraph(nodes, synapses, catalogue.all_hyperedges(index))

    @property
    def embedder(self) -> Embedder | None:
        """The embedder in use, which has a `name`; `None` for words only."""
        return self._embedding.embedder

    @property
    def revision(self) -> int:
        """Rises with each write that changes something."""
        with self._store.read() as reader:
            return int(reader.revision)

    def close(self) -> None:
        """Release the file and the index. Closing twice does no harm."""
        self._database.close()
        self._index.drop()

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
        return f"Memory({place}, {count} passages, embedder={self._embedding.name!r})"

    def _repr_mimebundle_(self, **options: Any) -> Any:
        from workbench.widgets import display_of

        return display_of(self, **options)

    @contextmanager
    def _editing_rules(self) -> Iterator[RuleEditor]:
        with self._index.current() as index, self._store.write() as writer:
            yield RuleEditor(writer, index)

    def _write(self, batch: Batch) -> None:
        self._embedding.check_own(batch.vectors.values())
        write_batches(self._store, self._embedding, [batch], Progress(False))

    def _finish_forgetting(self) -> bool:
        self._index.purge()
        self._embedding.clear_queries()
        clear_word_caches()
        if not self._store.is_erased:
            warnings.warn(
                "The nodes are forgotten, but their bytes are still on disk: another reader is "
                "holding the file, or there is no room to rewrite it. Erasure is pending, and "
                "finishes at the next write or open.",
                ErasurePendingWarning,
                stacklevel=3,
            )
        return self._store.is_erased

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
