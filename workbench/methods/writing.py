"""Putting records in, and taking them out."""

import os
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any

from numpy.typing import ArrayLike

from workbench import checks
from workbench.errors import ErasurePendingWarning, InvalidInputError
from workbench.graph.edges import hyperedge_from, synapse_from
from workbench.graph.records import CONTRADICTION, SUPERSEDES
from workbench.ingest import forgetting
from workbench.ingest.batch import Batch, distinct
from workbench.ingest.chunking import Chunker
from workbench.ingest.embedding import embedder_for, is_own
from workbench.ingest.encoding import Encoding, require_may_send
from workbench.ingest.options import Extractor, Options, Reader
from workbench.ingest.progress import Progress
from workbench.ingest.records import node_from
from workbench.ingest.report import IngestReport
from workbench.ingest.writing import write_batches
from workbench.methods.parts import Parts
from workbench.parallel.workers import ExecutorSpec, workers_of
from workbench.store.rows import ENTITY_RULES, HYPEREDGES, SYNAPSES
from workbench.text.embedder import Embedder, EmbedderSpec
from workbench.text.words import clear_word_caches


class WritingMethods(Parts):
    def ingest(
        self,
        source: Any,
        *,
        chunk_size: int | None = None,
        columns: Mapping[str, str | None] | None = None,
        day_first: bool | None = None,
        decimal: str | None = None,
        extractor: Extractor | None = None,
        readers: Mapping[str, Reader] | None = None,
        forget_missing: bool = False,
        progress: bool | Progress | None = None,
        executor: ExecutorSpec = None,
    ) -> IngestReport:
        """Read files, folders, dicts, a data frame or a graph; docs/ingest.md lists the formats.

        `columns` gives a table's columns their roles. `day_first` and `decimal` settle values such
        as 01/02/2026 and 1,234. A file is read with these and `chunk_size` from then on, unless
        they are given again. `extractor(passage)` returns further names for a passage.
        `readers` maps a suffix to a function that takes a `File` and gives dicts.
        `forget_missing` erases what came from files that a folder no longer holds. Embedding
        and extraction run on `executor`, a standard one or a Dask client; see docs/cluster.md.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> memory.ingest([{"text": "The kiln is fired on Fridays."}, {"text": "Glaze is wet."}])
        Passages: 2 added, 0 updated, 0 unchanged, 0 removed.
        """
        # Here, as the readers are slow to import and many programs only recall.
        from workbench.ingest.pipeline import Ingestion

        self._database.require_writable()
        options = self._options(
            chunk_size,
            columns,
            day_first=day_first,
            decimal=decimal,
            extractor=extractor,
            readers={} if readers is None else readers,
            forget_missing=forget_missing,
        )
        if forget_missing:
            self._index.take_up_snapshot()
        bars = progress if isinstance(progress, Progress) else Progress(progress)
        with workers_of(executor) as workers:
            report = Ingestion(self._store, self._embedding, options, bars, workers).run(source)
        if forget_missing and "removed" in report.files["status"]:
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
        contradicts: str | Iterable[str] | None = None,
        speaker: str | None = None,
        thread: str | None = None,
        entities: Iterable[str | tuple[str, str]] | None = None,
        aliases: Iterable[str] | None = None,
        vector: ArrayLike | None = None,
    ) -> str:
        """Store one node, whole, and return its id. An existing id is replaced and keeps its links.

        The nodes that it `supersedes` stay, but rank lower and pass their energy on to it.
        Those that it `contradicts` are flagged where they share a context with it.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> kiln = memory.add("The kiln is fired on Fridays.", id="kiln")
        >>> memory.add("The kiln is now fired on Mondays.", id="news", supersedes=kiln)
        'news'
        >>> memory.recall("When is the kiln fired?").ids
        ['news', 'kiln']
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
            synapse_from(node.id, other, kind=kind, directed=kind == SUPERSEDES)
            for kind, given in ((SUPERSEDES, supersedes), (CONTRADICTION, contradicts))
            for other in checks.labels("An id", () if given is None else given)
        ]
        self._write(Batch(distinct([node]), synapses, vectors={node.id: own} if own else {}))
        return node.id

    def update(self, id: str, *, text: str | None = None, title: str | None = None) -> None:
        """Change a node's text or title, and keep all else. An empty title removes it.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> kiln = memory.add("The kiln is fired on Fridays.", id="kiln")
        >>> memory.update(kiln, title="Firing")
        >>> memory.get(kiln)
        Node(id='kiln', kind='passage', title='Firing', text='The kiln is fired on Fridays.')
        """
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
        """Join two nodes by a synapse (weight 1 by default). The same ends and kind update it.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> kiln = memory.add("The kiln is fired on Fridays.", id="kiln")
        >>> glaze = memory.add("Glaze needs a day to dry.", id="glaze")
        >>> _ = memory.link(kiln, glaze)
        >>> memory.recall("kiln").ids
        ['kiln', 'glaze']
        """
        synapse = synapse_from(a, b, weight=weight, kind=kind, directed=directed, metadata=metadata)
        with self._store.write() as writer:
            writer.put_synapse(synapse)
        return synapse.id

    def unlink(self, id: str, b: str | None = None, /, *, kind: str | None = None) -> None:
        """Remove a synapse by its id; or, given two nodes, those between them (of one `kind`).

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> kiln = memory.add("The kiln is fired on Fridays.", id="kiln")
        >>> glaze = memory.add("Glaze needs a day to dry.", id="glaze")
        >>> memory.unlink(memory.link(kiln, glaze))
        >>> memory.recall("kiln").ids
        ['kiln']
        """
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
        """Join two or more nodes by a hyperedge. The same members and label update it.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> kiln = memory.add("The kiln is fired on Fridays.", id="kiln")
        >>> glaze = memory.add("Glaze needs a day to dry.", id="glaze")
        >>> _ = memory.group([kiln, glaze], label="Pottery")
        >>> memory.recall("kiln").ids
        ['kiln', 'glaze']
        """
        edge = hyperedge_from(ids, label=label, weight=weight, salience=salience, metadata=metadata)
        with self._store.write() as writer:
            return writer.put_hyperedge(edge)[0]

    def ungroup(self, id: str) -> None:
        """Remove a hyperedge. Its members stay.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> kiln = memory.add("The kiln is fired on Fridays.", id="kiln")
        >>> glaze = memory.add("Glaze needs a day to dry.", id="glaze")
        >>> memory.ungroup(memory.group([kiln, glaze]))
        >>> memory.recall("kiln").ids
        ['kiln']
        """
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

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> kiln = memory.add("The kiln is fired on Fridays.", id="kiln")
        >>> memory.forget(kiln)
        True
        >>> memory.recall("kiln").ids
        []
        """
        if (id_or_ids is None) == (source is None):
            raise InvalidInputError("Say what to forget: either ids, or source=.")
        self._index.take_up_snapshot()
        with self._store.write() as writer:
            if source is None:
                forgetting.forget_nodes(writer, checks.labels("An id", id_or_ids))
            else:
                forgetting.forget_source(writer, checks.source("source", source))
        return self._finish_forgetting()

    def reembed(
        self,
        embedder: EmbedderSpec | Embedder,
        *,
        progress: bool | None = None,
        executor: ExecutorSpec = None,
    ) -> None:
        """Change the embedder, and make every vector again. `None` drops them.

        `executor` is as for `ingest`.

        >>> import workbench as wb
        >>> memory = wb.Memory()
        >>> memory.reembed(None)
        >>> memory
        Memory(in RAM, 0 passages, embedder=None)
        """
        with workers_of(executor) as workers:
            require_may_send(self._store, workers)
            encoding = Encoding(self._store, workers) if workers.is_parallel else None
            self._embedding.reembed(embedder_for(embedder), Progress(progress), encoding)

    def _options(
        self, chunk_size: int | None, columns: Mapping[str, str | None] | None, **others: Any
    ) -> Options:
        chunker = Chunker(self.settings.replace(chunk_size=chunk_size).chunk_size, self.embedder)
        given = {"chunk_size": chunk_size and chunker.size, "columns": columns}
        given |= {name: others.get(name) for name in ("day_first", "decimal")}
        given = {name: value for name, value in given.items() if value is not None}
        roles: Any = {} if columns is None else columns
        if isinstance(roles, Mapping):
            roles = {column: role for column, role in roles.items() if role is not None}
        return Options(chunker, roles, given=given, **others)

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


def ingest_sample(
    scratch: WritingMethods, like: WritingMethods, source: Any, **arguments: Any
) -> tuple[IngestReport, list[str]]:
    """Read the start of a source into `scratch`, with the chunker and entity rules of `like`.

    Also says what was left out. For this package's converter; not a public name.
    """
    with like._store.read() as reader, scratch._store.write() as writer:
        for rule in reader.select(ENTITY_RULES).values():
            writer.put(ENTITY_RULES, rule)
    from workbench.ingest.sample import Sample

    options = like._options(**arguments)
    sample = Sample(
        scratch._store, scratch._embedding, options, Progress(False), remembering=like._store
    )
    return sample.run(source), sample.limits()
