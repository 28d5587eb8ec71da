"""A benchmark made ready: its memories built, its questions embedded and its labels resolved."""

import hashlib
import json
import math
import platform
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import partial
from importlib.metadata import PackageNotFoundError, version
from itertools import accumulate
from types import EllipsisType
from typing import Any

import polars as pl

from workbench import checks
from workbench.encoders.embedder import EmbedderSpec
from workbench.engine import index_of
from workbench.errors import InvalidInputError
from workbench.evaluation.benchmark import Benchmark, Corpus
from workbench.evaluation.case import Case as Case
from workbench.evaluation.methods import Lookup, Retriever
from workbench.evaluation.questioning import Questioning, Trial
from workbench.ingest.progress import Progress
from workbench.memory import Memory
from workbench.parallel.workers import HERE, Workers
from workbench.recall.assemble import tokens_of
from workbench.recall.trace import Trace
from workbench.settings import Settings

Embedding = EmbedderSpec | EllipsisType

_QUERY_BATCH = 256
_PACKAGES = ("sce-workbench", "numpy", "polars", "igraph", "sentence-transformers", "torch")
RESULTS: dict[str, Any] = {
    **dict.fromkeys(("question", "type", "method"), pl.String),
    "ranks": pl.List(pl.Int32),
    "gains": pl.List(pl.Float64),
    "tokens": pl.Int32,
    "latency_ms": pl.Float64,
    "ids": pl.List(pl.String),
}


class Bench:
    def __init__(
        self,
        benchmark: Benchmark,
        embedder: Embedding,
        settings: Settings,
        progress: Progress,
        workers: Workers = HERE,
    ) -> None:
        self.benchmark = benchmark
        self.cases: dict[str, Case] = {}
        self.build_seconds = 0.0
        self._passages_hash = hashlib.sha256()
        for corpus in benchmark.corpora:
            started = time.perf_counter()
            memory = _memory_of(corpus, embedder, settings, progress, workers)
            with index_of(memory) as index:
                self.build_seconds += time.perf_counter() - started
                for question in corpus.questions:
                    gold = tuple(needed.passages(index) for needed in question.gold)
                    if (
                        self.cases.setdefault(question.id, Case(question, memory, gold)).question
                        is not question
                    ):
                        raise InvalidInputError(
                            f"Two questions have the id {question.id!r}. Mend one."
                        )
                for content in sorted((n.heading, n.text) for n in index.nodes.values()):
                    self._passages_hash.update(json.dumps(content).encode())
            _embed_queries(memory, corpus, progress)
        self.embedder = memory.embedder.name if memory.embedder else None
        if not any(any(case.gold) for case in self.cases.values()):
            raise InvalidInputError(
                f"No gold label of {benchmark.name} matches a passage. Check the ids, sources and "
                "quotes against memory.nodes."
            )

    @classmethod
    def of(
        cls,
        benchmark: Benchmark,
        embedder: Embedding,
        settings: Settings,
        progress: Progress,
        workers: Workers = HERE,
    ) -> "Bench":
        """Built anew if it reads files or a user's memory, since those may have changed."""
        if any(corpus.source is not None for corpus in benchmark.corpora):
            return cls(benchmark, embedder, settings, progress, workers)
        key = (embedder if isinstance(embedder, str) else id(embedder), settings.chunk_size)
        if key not in benchmark.built:
            benchmark.built.clear()
            # The embedder is kept too, so that no other object can take its id.
            benchmark.built[key] = cls(benchmark, embedder, settings, progress, workers), embedder
        bench: Bench = benchmark.built[key][0]
        return bench

    @property
    def warnings(self) -> list[str]:
        ids = [case.question.id for case in self.cases.values() if not all(case.gold)]
        examples = ", ".join(ids[:5]) + ", …" * (len(ids) > 5)
        warning = (
            f"Some gold of these questions matches no passage, and counts as missed: {examples}."
        )
        return [warning] if ids else []

    @property
    def hashes(self) -> dict[str, str]:
        # Saved reports hold this hash, so the repr of a question must not change.
        questions = json.dumps([repr(case.question) for case in self.cases.values()]).encode()
        return {
            "passages_sha256": self._passages_hash.hexdigest(),
            "questions_sha256": hashlib.sha256(questions).hexdigest(),
        }

    def record(self, settings: Settings) -> dict[str, Any]:
        """What it takes to repeat a run."""
        return {
            "benchmark": repr(self.benchmark),
            "embedder": self.embedder,
            "settings": settings.to_dict(),
            "versions": _versions(),
            **self.hashes,
            "warnings": self.warnings,
        }

    def run(
        self,
        retrievers: Mapping[str, Retriever],
        settings: Settings,
        depth: int,
        progress: Progress,
        workers: Workers = HERE,
    ) -> pl.DataFrame:
        """A row per question and method. `ranks` has where each needed thing came, or null."""
        task, cases, rows = partial(_row, settings, depth), list(self.cases.values()), []
        asked = Questioning(task, {"A rule of the settings": settings}, cases, retrievers, workers)
        with progress("Asking", len(cases) * len(retrievers), "question") as advance:
            for row in asked:
                rows.append(row)
                advance(1)
        return pl.DataFrame(rows, schema=RESULTS, orient="row")


def _versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for package in _PACKAGES:
        with suppress(PackageNotFoundError):
            versions[package] = version(package)
    return versions


def _memory_of(
    corpus: Corpus, embedder: Embedding, settings: Settings, progress: Progress, workers: Workers
) -> Memory:
    if isinstance(corpus.source, Memory):
        if embedder is not ...:
            raise InvalidInputError("A memory has its own embedder. Leave out embedder=.")
        return corpus.source
    memory = Memory(embedder=embedder, settings=settings)
    if corpus.before_ingest:
        corpus.before_ingest(memory)
    source = corpus.passages if corpus.source is None else corpus.source
    memory.ingest(source, progress=progress.shown, executor=workers)
    if corpus.add_links:
        corpus.add_links(memory)
    return memory


def _embed_queries(memory: Memory, corpus: Corpus, progress: Progress) -> None:
    """Once, in batches, so that no method's latency includes it."""
    if embedder := memory.embedder:
        texts = [question.text for question in corpus.questions]
        with progress("Embedding", len(texts), "question") as advance:
            for start in range(0, len(texts), _QUERY_BATCH):
                batch = texts[start : start + _QUERY_BATCH]
                embedder.preload({}, dict(zip(batch, embedder.queries(batch), strict=True)))
                advance(len(batch))


def ids_of(found: object, method: str) -> list[str]:
    if isinstance(found, Trace):
        return found.ids
    if isinstance(found, Mapping):
        scores = {i: checks.number("A score", s, -math.inf, math.inf) for i, s in found.items()}
        found = sorted(scores, key=lambda node_id: (-scores[node_id], str(node_id)))
    if not isinstance(found, Iterable) or isinstance(found, str | set | frozenset):
        raise InvalidInputError(
            f"The retriever {method!r} must return ordered ids or a trace; got {found!r}."
        )
    return list(checks.labels(f"Each id from {method!r}", found))


def _row(settings: Settings, depth: int, trial: Trial) -> tuple[Any, ...]:
    case, method, started = trial.case, trial.method, time.perf_counter()
    found = trial.retriever(Lookup(case.question.text, depth, case.memory, settings))
    took = 1000 * (time.perf_counter() - started)
    ids = ids_of(found, method)[:depth]
    with index_of(case.memory) as index:
        nodes = [index.node(node_id) for node_id in ids]
    costs = [tokens_of(number, node) for number, node in enumerate(nodes, 1)]
    if settings.budget is not None:
        # A retriever of the user's may not know of the budget, but is held to it.
        ids = ids[: sum(total <= settings.budget for total in accumulate(costs))]
    tokens = sum(costs[: min(settings.k, len(ids))])
    return case.question.id, case.question.type, method, *case.found(ids), tokens, took, ids
