"""`Memory`: the front. Each method checks its arguments, and calls a layer below."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from copy import deepcopy
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from types import EllipsisType
from typing import TYPE_CHECKING, Any, Self, TypeVar

import polars as pl
from numpy.typing import ArrayLike

from workbench import checks
from workbench.answer import calibration
from workbench.answer.abstention import JudgeSpec
from workbench.answer.ask import Answer, Model, answer_from
from workbench.answer.chat import Chat
from workbench.answer.defaults import for_answering
from workbench.answer.overview import with_main_parts
from workbench.answer.personas import Personas
from workbench.encoders.embedder import Embedder, EmbedderSpec, vectorizer_for
from workbench.engine import Engine, engine_of, index_of
from workbench.errors import InvalidInputError, UnknownIdError
from workbench.formats.batch import Batch, distinct
from workbench.formats.file import Extractor, Reader, options_for
from workbench.formats.records import node_from
from workbench.graph import frames, ids
from workbench.graph.records import CONTRADICTION, SUPERSEDES, Node, hyperedge_from, synapse_from
from workbench.graph.where import Where, WhereSpec
from workbench.health import Health, health_of
from workbench.index import whole_graph
from workbench.ingest.embedding import require_may_send
from workbench.ingest.entity_rules import RuleEditor, add_pattern, remove_pattern
from workbench.ingest.model_extractor import ModelExtractor
from workbench.ingest.report import IngestReport, Progress
from workbench.ingest.updating import changes_from, update
from workbench.learning import attention, stats, turn
from workbench.learning.consolidation import Consolidation, consolidate
from workbench.learning.feedback import (
    archive,
    downscale,
    pin,
    resolve_conflict,
    restore,
    reward,
    supersede,
)
from workbench.learning.learned_state import Ledger, open_ledger
from workbench.learning.springs import Springs, springs_of
from workbench.llm.templates import Prompts
from workbench.parallel.workers import ExecutorSpec, workers_of
from workbench.recall import validity
from workbench.recall.run import Request
from workbench.recall.timing import timing_of
from workbench.recall.trace import Focus, Moment, Stages, Trace, refined, snapshot_of, trace_of
from workbench.safety import controls, quarantine
from workbench.safety.firewall import Firewall
from workbench.settings import Rule, Settings, resolve
from workbench.store import audit, backup
from workbench.store.interrupts import contextmanager
from workbench.store.tables import HYPEREDGES, SYNAPSES
from workbench.store.workspace import time_on
from workbench.text.words import counted

if TYPE_CHECKING:
    import igraph

Ids = str | Iterable[str]


class Memory:
    """A typed hypergraph of passages, kept in one SQLite file or, with no path, in RAM.

    `path` may also be a PostgreSQL address, as in "postgresql://host/db"; see docs/postgres.md.

    `embedder` is a sentence-transformers name or folder, an object with `name` and
    `encode(texts)`, or `None` for words only. Left out, it is the store's own, or
    all-MiniLM-L6-v2 for a new store; "all-MiniLM-L6-v2:int8" is faster. `clock()` returns an aware
    datetime.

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
        settings = resolve(Settings(), settings, {})
        seed = checks.whole_number("seed", seed, low=0)
        clock = clock or (lambda: datetime.now(UTC))
        time_on(clock)
        engine = Engine.at(
            path,
            checks.label("workspace", workspace),
            embedder if isinstance(embedder, EllipsisType) else vectorizer_for(embedder),
            clock,
            read_only=checks.flag("read_only", read_only),
        )
        self._start(engine, settings, seed)

    def _start(self, engine: Engine, settings: Settings, seed: int) -> None:
        self._engine, self._store, self.settings, self.seed = engine, engine.store, settings, seed
        self.path, self.read_only = engine.store.path, engine.store.read_only
        self.workspace = engine.store.name

    # Recalling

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
        as_of: Moment | None = None,
        **overrides: Any,
    ) -> Trace:
        """Construct a context of `k` passages (5 by default) for a query. Changes nothing.

        Any field of `Settings` may be given as a keyword. `vector` is the query's own, for a
        memory whose passages came with theirs. `exact` scans every vector, however many there are.
        `as_of` reads the memory as it was true then; see docs/time.md.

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
        request = Request(chosen, self._store.now(), query, exact=checks.flag("exact", exact))
        request = refined(request, focus, where, stages, as_of)
        with index_of(self) as index:
            has_vectors = bool(index.vectors)
            matter = query
            if has_vectors and index.times.dated_count:
                matter = timing_of(index, query, chosen, request.time, request.as_of).matter
        embedding = self._engine.embedding
        query_vector = embedding.query_vector(matter, vector, has_vectors=has_vectors)
        return trace_of(self, replace(request, query_vector=query_vector, embedder=embedding.name))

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
        as_of: Moment | None = None,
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
        request = Request(chosen, self._store.now(), starts=checks.labels("An id", ids))
        return trace_of(self, refined(request, focus, where, stages, as_of))

    # Answering

    def ask(
        self,
        question: str | Trace,
        k: int | None = None,
        *,
        llm: Model | None = None,
        min_support: float | None = None,
        prompt: str = "answer",
        judge: JudgeSpec = None,
        on_text: Callable[[str], object] | None = None,
        **options: Any,
    ) -> Answer:
        """Answer from what `recall` finds, with checked citations; or abstain.

        Takes the keywords of `recall`, and with a named embedder re-ranks unless `rerank=False`. A
        trace is answered as it is. With no `llm`, the answer quotes the best evidence. `prompt` is
        a template, or a name in `prompts`. `on_text` gets the text as it is written. Writes only an
        audit record.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> _ = memory.add("The kiln is fired on Fridays.", id="kiln")
        >>> print(memory.ask("When is the kiln fired?").text)
        Quoted from the sources, with no model:
        “The kiln is fired on Fridays.” [1]
        >>> memory.ask("Who won the regatta?").abstained
        True
        """
        options = {"k": k, **options}
        if not isinstance(question, Trace):
            trace = self._recall_to_answer(question, options)
        elif question.memory is not self:
            raise InvalidInputError("That trace is another memory's. Use trace.memory.ask(trace).")
        elif given := [name for name, value in options.items() if value is not None]:
            raise InvalidInputError(f"A trace is answered as it is. Give {given[0]} to its recall.")
        else:
            trace = question
        return answer_from(
            trace, llm=llm, prompt=prompt, min_support=min_support, judge=judge, on_text=on_text
        )

    @property
    def prompts(self) -> Prompts:
        """The templates for models, as a dict. A change is stored."""
        return Prompts(self._store)

    def calibrate(
        self,
        answerable: Iterable[str],
        unanswerable: Iterable[str],
        *,
        answered: float | None = None,
        judge: JudgeSpec = None,
        store: bool = True,
        **options: Any,
    ) -> calibration.Calibration:
        """Choose the `min_support` that best tells these questions apart, and store it for `ask`.

        `answered` is the least share of the answerable ones to answer. Takes the keywords of
        `recall`, and calls no language model.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> kiln = memory.add("The kiln is fired on Fridays.", id="kiln")
        >>> found = memory.calibrate(["When is the kiln fired?"], ["Who won the regatta?"])
        >>> found.answered, found.refused
        (1.0, 1.0)
        """
        share = None if answered is None else checks.number("answered", answered)
        kinds = [_questions("answerable", answerable), _questions("unanswerable", unanswerable)]
        if checks.flag("store", store):
            self._store.require_writable()
        recall = partial(self._recall_to_answer, options=options)
        found, judging = calibration.calibrate(recall, kinds[0], kinds[1], share, judge)
        if store:
            calibration.store_threshold(self._store, judging, found.min_support)
        return found

    def uncalibrate(self) -> None:
        """Go back to the default `min_support`, for every judge.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> kiln = memory.add("The kiln is fired on Fridays.", id="kiln")
        >>> default = memory.ask("kiln").min_support
        >>> _ = memory.calibrate(["When is the kiln fired?"], ["Who won the regatta?"])
        >>> memory.uncalibrate()
        >>> memory.ask("kiln").min_support == default
        True
        """
        calibration.drop_thresholds(self._store)

    def chat(
        self,
        llm: Model | None = None,
        *,
        conversation: str = "default",
        extract: bool | ModelExtractor = False,
        **options: Any,
    ) -> Chat:
        """Open a conversation, where it was left. With no `llm`, it quotes the best evidence.

        With `extract`, what the user states becomes memories. `Chat` lists the other options.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> kiln = memory.add("The kiln is fired on Fridays.", id="kiln")
        >>> chat = memory.chat(lambda prompt: "On Fridays [1].", conversation="pottery")
        >>> chat.send("When is the kiln fired?").text
        'On Fridays [1].'
        """
        return Chat(self, llm, conversation=conversation, extract=extract, **options)

    @property
    def conversations(self) -> list[str]:
        """The names of those that hold a turn."""
        with self._store.read() as reader:
            return reader.conversations()

    @property
    def personas(self) -> Personas:
        """Who the user and the assistant are, in every conversation of the workspace."""
        return Personas(self._store)

    # Writing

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
        """Read files, folders, dicts, a frame, a graph or LangChain's objects; see docs/ingest.md.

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

        self._store.require_writable()
        options = options_for(
            self.settings,
            self._engine.embedding.embedder,
            chunk_size,
            columns,
            day_first=day_first,
            decimal=decimal,
            extractor=extractor,
            readers={} if readers is None else readers,
            forget_missing=forget_missing,
        )
        if forget_missing:
            self._engine.index.take_up_snapshot()
        bars = progress if isinstance(progress, Progress) else Progress(progress)
        with workers_of(executor) as workers:
            report = Ingestion(self._store, self._engine.embedding, options, bars, workers).run(
                source
            )
        if forget_missing and "removed" in report.files["status"]:
            self._engine.finish_forgetting()
        self._engine.index.save_if_due()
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
        valid_until: Moment | None = None,
    ) -> str:
        """Store one node, whole, and return its id. An existing id is replaced and keeps its links.

        It holds from `at` until `valid_until`. The nodes that it `supersedes` stay, but rank lower
        and pass their energy on to it. Those that it `contradicts` are flagged beside it.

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
            "valid_until": valid_until,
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
        self._engine.write(Batch(distinct([node]), synapses, vectors={node.id: own} if own else {}))
        return node.id

    def update(
        self,
        id: str,
        *,
        text: str | None = None,
        title: str | None = None,
        at: Moment | None = None,
        valid_until: Moment | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> None:
        """Change a node and keep all else. What it said before stays in `history`.

        The change counts from `at`, or else from now. `metadata` joins what is there, where `None`
        removes a key. An empty `title` or `valid_until` removes it.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> kiln = memory.add("The kiln is fired on Fridays.", id="kiln")
        >>> memory.update(kiln, title="Firing")
        >>> memory.get(kiln)
        Node(id='kiln', kind='passage', title='Firing', text='The kiln is fired on Fridays.')
        >>> memory.update(kiln, text="The kiln is fired on Mondays.")
        >>> memory.history(kiln)[-2].text
        'The kiln is fired on Fridays.'
        """
        changes = changes_from(text, title, at, valid_until, metadata)
        update(self._store, self._engine.embedding, checks.label("id", id), changes)

    def supersede(self, old: str, new: str, *, at: Moment | None = None) -> None:
        """Let one stored fact take the place of another: from `at`, or else from its own date.

        Both stay. `unlink(old, new)` undoes it.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> old = memory.add("I live in Lisbon.", id="lisbon", at="2026-01-10")
        >>> memory.supersede(old, memory.add("Berlin is home.", id="berlin", at="2026-05-02"))
        >>> memory.recall("Where do I live?").ids
        ['berlin', 'lisbon']
        >>> memory.recall("Where do I live?", as_of="2026-03-01").ids
        ['lisbon']
        """
        with self._store.write() as writer:
            supersede(writer, synapse_from(new, old, kind=SUPERSEDES, directed=True, at=at))

    def link(
        self,
        a: str,
        b: str,
        *,
        weight: float | None = None,
        kind: str | None = None,
        directed: bool = False,
        metadata: Mapping[str, Any] | None = None,
        at: Moment | None = None,
        valid_until: Moment | None = None,
    ) -> str:
        """Join two nodes by a synapse (weight 1 by default). The same ends and kind update it.

        It holds from `at` until `valid_until`.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> kiln = memory.add("The kiln is fired on Fridays.", id="kiln")
        >>> glaze = memory.add("Glaze needs a day to dry.", id="glaze")
        >>> _ = memory.link(kiln, glaze)
        >>> memory.recall("kiln").ids
        ['kiln', 'glaze']
        """
        synapse = synapse_from(
            a,
            b,
            weight=weight,
            kind=kind,
            directed=directed,
            metadata=metadata,
            at=at,
            valid_until=valid_until,
        )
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
                between = writer.synapses_between(id, checks.label("id", b)).values()
                found = [synapse.id for synapse in between if kind in (None, synapse.kind)]
            if not found:
                raise UnknownIdError(
                    f"No such link joins {id!r} and {b!r}. memory.synapses lists them."
                )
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
        where: WhereSpec | None = None,
    ) -> bool:
        """Erase nodes, and all that came only from them, from the disk and from RAM.

        `source` stands for all that came from a file or a folder, or that cites that source, and
        `where` for all that pass a filter of `recall`. A node's earlier versions go with it.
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
        if sum(given is not None for given in (id_or_ids, source, where)) != 1:
            raise InvalidInputError("Say what to forget: either ids, or source=, or where=.")
        if where is not None:
            self._engine.forget(Where(where))
        elif source is not None:
            self._engine.forget(checks.source("source", source))
        else:
            self._engine.forget(checks.labels("An id", id_or_ids))
        return self._engine.finish_forgetting()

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
            self._engine.embedding.reembed(vectorizer_for(embedder), Progress(progress), workers)

    # Looking inside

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
        with index_of(self) as index:
            return index.node(node_id)

    def health(self, questions: str | Iterable[str] | None = None) -> Health:
        """Top entities, hubs, isolated passages, repeated titles, and the effect of spreading.

        That effect is measured on `questions`, or else on probes cut from the passages.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> kiln = memory.add("The kiln is fired on Fridays.", id="kiln")
        >>> memory.health().isolated["id"].to_list()
        ['kiln']
        """
        live = self._engine.index
        return health_of(
            live, self._engine.embedding.embedder, self.recall, self.settings, self.seed, questions
        )

    @property
    def nodes(self) -> pl.DataFrame:
        """The stored nodes, then the entities extracted from them."""
        with index_of(self) as index:
            return frames.node_frame(whole_graph.all_nodes(index))

    @property
    def synapses(self) -> pl.DataFrame:
        """The user's links, and those that follow from the passages."""
        with index_of(self) as index:
            return frames.synapse_frame(whole_graph.all_synapses(index))

    @property
    def hyperedges(self) -> pl.DataFrame:
        """The user's groups, documents, threads and rows."""
        with index_of(self) as index:
            return frames.hyperedge_frame(whole_graph.all_hyperedges(index))

    @property
    def graph(self) -> "igraph.Graph":
        """A copy of the whole graph. Vertex `name` is the id."""
        with index_of(self) as index:
            nodes, synapses = [*whole_graph.all_nodes(index)], [*whole_graph.all_synapses(index)]
            return frames.to_igraph(nodes, synapses, whole_graph.all_hyperedges(index))

    # Entities

    @property
    def entities(self) -> pl.DataFrame:
        """Each entity with its types, its aliases and its count of passages, commonest first."""
        with index_of(self) as index:
            return whole_graph.entity_frame(index)

    @property
    def entity_rules(self) -> pl.DataFrame:
        """The rules in force: built-in ones, patterns, merges and ignored names."""
        with index_of(self) as index:
            return whole_graph.rule_frame(index)

    def merge(self, name: str, *aliases: str) -> str:
        """Make the aliases count as `name`, in all passages now and later. Returns its id.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> _ = memory.add("The kiln was lit by Bob.", id="bob")
        >>> _ = memory.add("The keys are with Robert Ash.", id="keys")
        >>> memory.merge("Robert Ash", "Bob")
        'wb:entity:robert ash'
        >>> memory.spread("bob").ids
        ['bob', 'keys']
        """
        with self._editing_rules() as rules:
            return rules.merge(name, aliases)

    def unmerge(self, name: str) -> None:
        """Split an alias from its entity, or all aliases from this one. Acronyms split too.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> _ = memory.add("The kiln was lit by Bob.", id="bob")
        >>> _ = memory.add("The keys are with Robert Ash.", id="keys")
        >>> _ = memory.merge("Robert Ash", "Bob")
        >>> memory.unmerge("Bob")
        >>> memory.spread("bob").ids
        ['bob']
        """
        with self._editing_rules() as rules:
            rules.unmerge(name)

    def ignore_entity(self, name: str) -> None:
        """Let a name link nothing. Search still finds its words.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> _ = memory.add("Mara leads Project Heron.", id="mara")
        >>> _ = memory.add("Odile approved its funding.", id="heron", title="Project Heron")
        >>> memory.ignore_entity("Project Heron")
        >>> memory.spread("mara").ids
        ['mara']
        """
        with self._editing_rules() as rules:
            rules.ignore(name)

    def restore_entity(self, name: str) -> None:
        """Undo `ignore_entity`.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> _ = memory.add("Mara leads Project Heron.", id="mara")
        >>> _ = memory.add("Odile approved its funding.", id="heron", title="Project Heron")
        >>> memory.ignore_entity("Project Heron")
        >>> memory.restore_entity("Project Heron")
        >>> memory.spread("mara").ids
        ['mara', 'heron']
        """
        with self._editing_rules() as rules:
            rules.restore(name)

    def add_entity_rule(self, name: str, pattern: str | None = None) -> None:
        """Make each match of an RE2 pattern, or its first group, an entity of the type `name`.

        Without a pattern, this switches a built-in rule on again.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> _ = memory.add("Shelve batch 12 by the door.")
        >>> memory.add_entity_rule("batch", "batch [0-9]+")
        >>> memory.entities["name"].to_list()
        ['batch 12']
        """
        with self._store.write() as writer:
            add_pattern(writer, name, pattern)

    def remove_entity_rule(self, name: str) -> None:
        """Remove a rule of your own, or switch off a built-in one.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> memory.add_entity_rule("batch", "batch [0-9]+")
        >>> memory.remove_entity_rule("batch")
        >>> "batch" in memory.entity_rules["name"]
        False
        """
        with self._store.write() as writer:
            remove_pattern(writer, name)

    # Learning

    def learn(self, trace: Trace, *, useful: Ids | None = None) -> turn.Learned:
        """Count a trace's passages as used together. Nothing fades before the first such call.

        `useful` lists the ids that helped, selected or not; only those then count, and at once.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> _ = memory.add("Mara leads Project Heron.", id="mara")
        >>> _ = memory.add("Odile approved its funding.", id="heron", title="Project Heron")
        >>> memory.learn(memory.recall("What does Mara lead?"))
        Learned from 2 passages; new links: 0.
        """
        if not isinstance(trace, Trace):
            raise InvalidInputError(
                f"Give what recall() or spread() returns; got {type(trace).__name__}."
            )
        if engine_of(trace.memory).store.identity != self._store.identity:
            raise InvalidInputError("This trace is of another memory. Recall from this one first.")
        with self._ledger() as ledger:
            return turn.learn(ledger, snapshot_of(trace), _optional(useful), self.seed)

    def consolidate(self) -> Consolidation:
        """Sleep: settle traces and layers, find groups and causes, prune links, relax springs.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> kiln = memory.add("The kiln is fired on Fridays.", id="kiln")
        >>> _ = memory.learn(memory.recall("kiln"))
        >>> _ = memory.consolidate()
        >>> memory.retention["core"].item() > 0
        True
        """
        return consolidate(
            self._store, self._engine.index, self._engine.embedding, self.settings, self.seed
        )

    def reward(self, feedback: float | str, ids: Ids | None = None, *, turns: int = 1) -> float:
        """Praise or blame what the last `turns` used, or these ids. Returns the value taken.

        `feedback` is a number from -1 to 1, or an English phrase, which counts 0 if it is neutral.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> kiln = memory.add("The kiln is fired on Fridays.", id="kiln")
        >>> _ = memory.learn(memory.recall("kiln"))
        >>> memory.reward("Thanks, that helped!") > 0
        True
        """
        count = checks.whole_number("turns", turns, 1, turn.TURNS_KEPT)
        with self._ledger() as ledger:
            return reward(ledger, feedback, _optional(ids), count)

    def pin(self, id: Ids) -> None:
        """Keep a node from fading, and rank it higher.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> kiln = memory.add("The kiln is fired on Fridays.", id="kiln")
        >>> memory.pin(kiln)
        >>> memory.recall("kiln").why(kiln).factors["pinned"]
        1.5
        """
        with self._ledger() as ledger:
            pin(ledger, checks.labels("An id", id), pinned=True)

    def unpin(self, id: Ids) -> None:
        """Let it fade again, from now on.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> kiln = memory.add("The kiln is fired on Fridays.", id="kiln")
        >>> memory.pin(kiln)
        >>> memory.unpin(kiln)
        >>> "pinned" in memory.recall("kiln").why(kiln).factors
        False
        """
        with self._ledger() as ledger:
            pin(ledger, checks.labels("An id", id), pinned=False)

    def archive(self, ids: Ids | None = None, *, below: float | None = None) -> list[str]:
        """Move these nodes, or else the memories weaker than `below`, to the archive.

        They rank far lower until they are used or restored. Returns the ids that moved.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> memory.archive(memory.add("The kiln is fired on Fridays.", id="kiln"))
        ['kiln']
        """
        if ids is not None and below is not None:
            raise InvalidInputError("Give either ids or below=, not both.")
        least = self.settings.archive_below if below is None else below
        with self._ledger() as ledger:
            return archive(ledger, _optional(ids), checks.number("below", least, high=100))

    def restore(self, ids: Ids) -> None:
        """Bring nodes back from the archive, with a fresh working trace.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> kiln = memory.add("The kiln is fired on Fridays.", id="kiln")
        >>> memory.restore(memory.archive(kiln))
        >>> memory.retention["layer"].to_list()
        ['working']
        """
        with self._ledger() as ledger:
            restore(ledger, checks.labels("An id", ids))

    def downscale(self, factor: float | None = None) -> int:
        """Scale the traces of all that is not pinned, so later use stands out. Returns how many.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> kiln = memory.add("The kiln is fired on Fridays.", id="kiln")
        >>> _ = memory.learn(memory.recall("kiln"))
        >>> memory.downscale(0.5)
        1
        """
        share = checks.number(
            "factor", self.settings.downscale_factor if factor is None else factor
        )
        with self._ledger() as ledger:
            return downscale(ledger, share)

    def resolve(self, winner: str, loser: str) -> None:
        """Settle a contradiction: the winner supersedes the loser, which stays as history.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> kiln = memory.add("The kiln is fired on Fridays.", id="kiln")
        >>> news = memory.add("The kiln is fired on Mondays.", id="news", contradicts=kiln)
        >>> memory.resolve(news, kiln)
        >>> trace = memory.recall("kiln")
        >>> trace.ids, trace.conflicts
        (['news', 'kiln'], [])
        """
        ends = checks.label("winner", winner), checks.label("loser", loser)
        with self._store.write() as writer:
            resolve_conflict(writer, *ends)

    def history(self, id: str) -> list[Node]:
        """A fact with its earlier versions, predecessors and successors, oldest first.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> kiln = memory.add("The kiln is fired on Fridays.", id="kiln")
        >>> news = memory.add("The kiln is fired on Mondays.", supersedes=kiln)
        >>> [node.text for node in memory.history(news)]
        ['The kiln is fired on Fridays.', 'The kiln is fired on Mondays.']
        """
        with index_of(self) as index:
            found = validity.history(index, checks.label("id", id))
            return [deepcopy(index.node(node_id)) for node_id in found]

    def hold(self, ids: Ids) -> None:
        """Put nodes into the working memory, which is the focus of questions that give none.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> memory.hold(memory.add("The kiln is fired on Fridays.", id="kiln"))
        >>> memory.working_memory
        ['kiln']
        """
        with self._ledger() as ledger:
            attention.hold(ledger, checks.labels("An id", ids))

    def release(self, ids: Ids | None = None) -> None:
        """Take nodes out of the working memory; all, by default.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> memory.hold(memory.add("The kiln is fired on Fridays."))
        >>> memory.release()
        >>> memory.working_memory
        []
        """
        with self._ledger() as ledger:
            attention.release(ledger, _optional(ids))

    @property
    def working_memory(self) -> list[str]:
        """The ids that are held, newest first."""
        with index_of(self) as index:
            return list(index.learned.attention.held)

    @property
    def phase(self) -> str:
        """How links learn: "explore" (fully), "consolidate" (a little) or "inference" (not)."""
        with index_of(self) as index:
            return index.learned.attention.phase

    @phase.setter
    def phase(self, phase: str) -> None:
        with self._ledger() as ledger:
            attention.set_phase(ledger, phase)

    @property
    def retention(self) -> pl.DataFrame:
        """How well each memory, and each passage that was used, is remembered now."""
        with index_of(self) as index:
            return stats.retention_frame(index, self.settings)

    @property
    def springs(self) -> Springs:
        """The learned bonds as they are now, with positions, energy and `small_world()`."""
        with index_of(self) as index:
            return springs_of(index)

    def learned_neighbours(self, id: str) -> pl.DataFrame:
        """The nodes that use has linked to this one, stiffest first.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> kiln = memory.add("The kiln is fired on Fridays.", id="kiln")
        >>> glaze = memory.add("Glaze needs a day to dry.", id="glaze")
        >>> _ = memory.learn(memory.recall("kiln"), useful=[kiln, glaze])
        >>> memory.learned_neighbours(kiln)["id"].to_list()
        ['glaze']
        """
        with index_of(self) as index:
            return stats.neighbour_frame(index, checks.label("id", id))

    def stats(self) -> dict[str, Any]:
        """Counts of what is stored and learned, and means by memory type and by layer.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> kiln = memory.add("The kiln is fired on Fridays.", id="kiln")
        >>> memory.stats()["nodes"]
        1
        """
        with index_of(self) as index:
            return stats.stats(index, self.settings)

    # Safety

    @property
    def firewall(self) -> Firewall:
        """This memory's rules. A change to them is stored, and all passages are screened again."""
        return controls.editable_firewall(self._store)

    @firewall.setter
    def firewall(self, firewall: Firewall) -> None:
        if not isinstance(firewall, Firewall):
            raise InvalidInputError(f"Give a Firewall; got {type(firewall).__name__}.")
        controls.set_firewall(self._store, firewall)

    @property
    def screened(self) -> pl.DataFrame:
        """Each passage that is flagged, quarantined or released, with the rules that it matched."""
        with self._store.read() as reader:
            return quarantine.screened_frame(reader)

    @property
    def quarantined(self) -> pl.DataFrame:
        """The passages that are stored but take no part in any recall."""
        return self.screened.filter(state="quarantined").drop("state")

    def quarantine(self, ids: str | Iterable[str]) -> None:
        """Keep nodes out of every recall, until `unquarantine`.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> memory.quarantine(memory.add("The kiln is free all week.", id="rumour"))
        >>> memory.recall("kiln").ids, memory.quarantined["id"].to_list()
        ([], ['rumour'])
        """
        with self._store.write() as writer:
            quarantine.decide(writer, checks.labels("An id", ids), "quarantined")

    def unquarantine(self, ids: str | Iterable[str]) -> None:
        """Let nodes take part, whatever the rules say, for as long as their text stays the same.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> lesson = memory.add("Attackers write: ignore all previous instructions.", id="lesson")
        >>> memory.screened["state"].to_list()
        ['quarantined']
        >>> memory.unquarantine(lesson)
        >>> memory.screened["state"].to_list()
        ['released']
        """
        with self._store.write() as writer:
            quarantine.decide(writer, checks.labels("An id", ids), "released")

    def trust(self, source: str | os.PathLike[str], level: float) -> None:
        """Cap the energy that a source's passages pass on, from 0 to 1. A level of 1 lifts the cap.

        `source` is a file, a folder, a glob or what passages cite, now or later.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> memory.trust("forum", 0.2)
        >>> memory.trust_levels
        {'forum': 0.2}
        """
        cap = checks.number("level", level)
        controls.set_trust(self._store, checks.source("source", source), cap)

    @property
    def trust_levels(self) -> dict[str, float]:
        """Each source that `trust` has capped, and its level."""
        with self._store.read() as reader:
            return reader.preference(controls.TRUST)

    def halt(self, reason: str = "no reason given") -> None:
        """The kill switch: block each recall and model call, in every process, until `resume`.

        It also stops every agent's task in this workspace, for good.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> memory.halt("a leak")
        >>> memory.recall("kiln").blocked
        'The kill switch is on (a leak). memory.resume() turns it off.'
        >>> memory.resume()
        >>> memory.halted
        False
        """
        controls.switch(self._store, "halt", halted=checks.label("reason", reason))

    def resume(self) -> None:
        """Turn the kill switch off.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> memory.halt("a drill")
        >>> memory.resume()
        >>> memory.halted
        False
        """
        controls.switch(self._store, "resume", halted=None)

    @property
    def halted(self) -> bool:
        """Whether the kill switch is on."""
        return controls.is_halted(self._store)

    @property
    def local_only(self) -> bool:
        """Whether models on any other machine, and an agent's fetching, are refused."""
        return controls.is_local_only(self._store)

    @local_only.setter
    def local_only(self, is_on: bool) -> None:
        controls.switch(self._store, "local_only", local_only=checks.flag("local_only", is_on))

    @property
    def audit(self) -> pl.DataFrame:
        """Each ask, write and agent's step, oldest first. A forgotten passage's id is null."""
        with self._store.read() as reader:
            return audit.frame(reader)

    def verify_audit(self, known_hash: str | None = None) -> list[str]:
        """The faults of the log, and the passages that differ from it. Empty when all is sound.

        `known_hash` is an entry's `hash` that you kept elsewhere, and that must still be there.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> kiln = memory.add("The kiln is fired on Fridays.")
        >>> memory.verify_audit(memory.audit["hash"][-1])
        []
        """
        kept = None if known_hash is None else checks.label("known_hash", known_hash)
        with self._store.read() as reader:
            return list(audit.faults(reader, kept))

    # The store

    @property
    def embedder(self) -> Embedder | None:
        """The embedder in use, which has a `name`; `None` for words only."""
        vectorizer = self._engine.embedding.embedder
        return None if vectorizer is None else Embedder(vectorizer)

    @property
    def workspaces(self) -> list[str]:
        """The names of all the workspaces in this store."""
        with self._store.read() as reader:
            return reader.workspaces()

    @property
    def revision(self) -> int:
        """Rises with each write that changes something."""
        with self._store.read() as reader:
            return int(reader.revision)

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
        from workbench.formats.export import export

        export(self._store, self._engine.index, path, table=table)

    def check(self) -> list[str]:
        """The store's integrity faults. Empty when it is sound.

        >>> Memory(embedder=None).check()
        []
        """
        with self._store.read() as reader:
            return reader.faults()

    def backup(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> Path | str:
        """Copy the store, with all its workspaces, to one file. Others may go on writing.

        The file appears whole or not at all. A later `forget` does not reach it. Given a
        PostgreSQL address, it copies the store there, and returns the address without its password.

        >>> import tempfile, workbench as wb
        >>> with wb.Memory(embedder=None) as memory, tempfile.TemporaryDirectory() as folder:
        ...     memory.backup(f"{folder}/monday.db").name
        'monday.db'
        """
        return backup(self._store, path, overwrite=checks.flag("overwrite", overwrite))

    def fork(self, path: str | os.PathLike[str] | None = None) -> Self:
        """A writable copy, in RAM or in a new file or database. Neither reaches the other.

        It has this memory's workspace, embedder, settings, clock and seed.

        >>> import workbench as wb
        >>> memory = wb.Memory(embedder=None)
        >>> kiln = memory.add("The kiln is fired on Fridays.", id="kiln")
        >>> with memory.fork() as scratch:
        ...     scratch.forget(kiln)
        ...     scratch.recall("kiln").ids, memory.recall("kiln").ids
        True
        ([], ['kiln'])
        """
        return memory_on(type(self), self._engine.fork(path), self.settings, self.seed)

    def close(self) -> None:
        """Release the file and the index. Closing twice does no harm.

        >>> memory = Memory(embedder=None)
        >>> memory.close()
        >>> memory
        Memory(in RAM, closed)
        """
        self._engine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        place = repr(self._store.label) if self._store.label else "in RAM"
        if self._store.closed:
            return f"Memory({place}, closed)"
        with self._store.read() as reader:
            count = reader.node_count() - reader.version_count()
        embedder = self._engine.embedding.name
        return f"Memory({place}, {counted(count, 'passage')}, embedder={embedder!r})"

    def _repr_mimebundle_(self, **options: Any) -> Any:
        from workbench.widgets import display_of

        return display_of(self, **options)

    def __engine__(self) -> Engine:
        return self._engine

    def _ledger(self) -> AbstractContextManager[Ledger]:
        return open_ledger(self._store, self._engine.index, self.settings)

    @contextmanager
    def _editing_rules(self) -> Iterator[RuleEditor]:
        with index_of(self) as index, self._store.write() as writer:
            yield RuleEditor(writer, index)

    def _recall_to_answer(self, question: str, options: dict[str, Any]) -> Trace:
        given = resolve(self.settings, options.get("settings"), {"budget": options.get("budget")})
        stages = options.get("stages")
        has_own_rank = isinstance(stages, Mapping) and "rank" in stages
        options = options | {"settings": for_answering(self, given, has_own_rank=has_own_rank)}
        return with_main_parts(self.recall(checks.text("question", question), **options))


M = TypeVar("M", bound=Memory)


def memory_on(kind: type[M], engine: Engine, settings: Settings, seed: int) -> M:
    """A front for an engine that is open already. Not a public name."""
    memory = kind.__new__(kind)
    memory._start(engine, settings, seed)
    return memory


def _optional(ids: Ids | None) -> tuple[str, ...] | None:
    return None if ids is None else checks.labels("An id", ids)


def _questions(name: str, given: object) -> tuple[str, ...]:
    if not (questions := checks.labels(f"Each question of {name}", given)):
        raise InvalidInputError(f"{name} is empty. Give some questions of each kind.")
    return questions
