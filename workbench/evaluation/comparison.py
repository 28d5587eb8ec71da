"""Scoring the graph against plain retrieval."""

import os
from collections.abc import Iterable, Iterator
from types import EllipsisType
from typing import Any

import polars as pl

from workbench import checks
from workbench.evaluation.benchmark import Benchmark, Corpus, Question
from workbench.evaluation.loading import load_benchmark
from workbench.evaluation.report import Report
from workbench.ingest.progress import Progress
from workbench.memory import Memory
from workbench.settings import Settings, resolve
from workbench.text.embedder import EmbedderSpec

# Half BM25 and half cosine, on the same text and vectors, with nothing from the graph.
HYBRID = Settings(depth=0, name_boost=0, other_speaker=1, superseded=1)

_QUERY_BATCH = 256


def compare(
    benchmark: Benchmark | str | os.PathLike[str],
    *,
    embedder: EmbedderSpec | EllipsisType = ...,
    settings: Settings | None = None,
    ks: Iterable[int] = (1, 2, 5, 10),
    progress: bool | None = None,
    **overrides: Any,
) -> Report:
    """Recall@k of hybrid search and of SCE, through `Memory.ingest` and `Memory.recall`.

    >>> compare("demo").table["method"].to_list()
    ['hybrid', 'sce']
    """
    chosen = resolve(Settings(), settings, overrides)
    cutoffs = sorted({checks.whole_number("Each of ks", k, low=1) for k in ks})
    checks.whole_number("The number of ks", len(cutoffs), low=1)
    if not isinstance(benchmark, Benchmark):
        benchmark = load_benchmark(benchmark)
    methods = {"hybrid": HYBRID.replace(budget=chosen.budget), "sce": chosen}
    rows, embedder_name = [], None
    for corpus in benchmark.corpora:
        with Memory(embedder=embedder, settings=chosen) as memory:
            embedder_name = memory.embedder.name if memory.embedder else None
            if corpus.fill:
                corpus.fill(memory)
            else:
                memory.ingest(corpus.passages, progress=progress)
            for question in _embedded_questions(memory, corpus, Progress(progress)):
                for method, method_settings in methods.items():
                    ids = memory.recall(question.text, cutoffs[-1], settings=method_settings).ids
                    scores = {f"recall@{k}": _recall(question, ids[:k]) for k in cutoffs}
                    about = {"question": question.id, "type": question.type, "method": method}
                    rows.append({**about, **scores, "ids": ids})
    frame = pl.DataFrame(rows, infer_schema_length=None)
    return Report(repr(benchmark), embedder_name, chosen, frame)


def _recall(question: Question, found: list[str]) -> float:
    return 100 * len(question.gold_ids.intersection(found)) / len(question.gold_ids)


def _embedded_questions(memory: Memory, corpus: Corpus, progress: Progress) -> Iterator[Question]:
    """Each question, once its vector is cached: batches embed several times faster."""
    with progress("Asking", len(corpus.questions), "question") as advance:
        for start in range(0, len(corpus.questions), _QUERY_BATCH):
            batch = corpus.questions[start : start + _QUERY_BATCH]
            if memory.embedder:
                memory.embedder.queries([question.text for question in batch])
            for question in batch:
                yield question
                advance(1)
