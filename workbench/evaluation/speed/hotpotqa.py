"""The rows on real passages: recalling, storing by words, the command, and embedding."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from workbench.encoders.embedder import Content, Embedder, Vectorizer, Vectors, unpack
from workbench.encoders.models import CPU_BATCH, DEFAULT_MODEL, GPU_BATCH, is_on_gpu, without_bars
from workbench.errors import WorkbenchError
from workbench.evaluation.benchmark import Corpus, Passage, corpora_of
from workbench.evaluation.loading import load_benchmark
from workbench.evaluation.speed.searching import best
from workbench.evaluation.speed.stopwatch import (
    WORKBENCH,
    Measurement,
    Session,
    Stopwatch,
    Target,
    run_python,
    time_command,
)
from workbench.memory import Memory
from workbench.settings import Settings
from workbench.text.words import clear_word_caches

_SET = "hotpotqa"
_RECALL, _INGEST, _FIRST = "recall", "ingest", "the first recall"
_READY = f"{_INGEST}, then {_FIRST}"
_FEWEST_PASSAGES = 8
_COSTLY_STAGES = ("seed", "spread", "rank", "select", "assemble")
_WORDS = f"{_INGEST} by words, then {_FIRST}"
_COMMAND = "workbench recall, in a new process"
_ENCODE = "SentenceTransformer.encode"
_LOAD = (
    "from sentence_transformers import SentenceTransformer; "
    f"SentenceTransformer({DEFAULT_MODEL!r}, local_files_only=True)"
)


def missing(row: str) -> str | None:
    """Why a row cannot run. A benchmark should not start a download unasked."""
    folder = os.environ.get("WORKBENCH_DATA")
    if not (folder and Path(folder, _SET).exists()):
        return f"it needs {_SET}/ in the folder that WORKBENCH_DATA names"
    if row in ("command", "ingest") and find_spec("sentence_transformers") is None:
        return "its baseline needs sentence-transformers"
    return None


def require_bm25s(row: str) -> None:
    if find_spec("bm25s") is None:
        raise WorkbenchError(
            f"The row {row!r} needs bm25s for its baseline. Install it with "
            "pip install 'sce-workbench[bench]', or choose other rows."
        )


def _corpus(session: Session, questions: int) -> Corpus:
    whole = load_benchmark(_SET)
    count = max(_FEWEST_PASSAGES, session.size(len(corpora_of(whole)[0].passages)))
    # A question has two gold passages, which must fit into the slice.
    [corpus] = corpora_of(whole.slice(min(questions, count // 2), passages=count))
    return corpus


class _Bm25:
    """bm25s as its manual sets it up: stemmed, and without stop words."""

    def __init__(self, texts: list[str]) -> None:
        import bm25s
        import Stemmer

        options = {"stemmer": Stemmer.Stemmer("english"), "show_progress": False}
        self.tokens = partial(bm25s.tokenize, stopwords="en", **options)
        self.index = bm25s.BM25()
        self.index.index(self.tokens(texts), show_progress=False)


class _Hybrid:
    """bm25s and a matrix product, with one vector for each passage."""

    def __init__(self, passages: tuple[Passage, ...], embedder: Vectorizer) -> None:
        contents = list(map(_content, passages))
        packed = embedder.passages({embedder.key(content): content for content in contents})
        self._vectors = np.stack([unpack(packed[embedder.key(c)])[0] for c in contents])
        self._ids = [str(passage["id"]) for passage in passages]
        self._settings = Settings()
        self._bm25 = _Bm25(list(map(" ".join, contents)))

    def search(self, question: str, vector: Vectors) -> list[str]:
        scores, weight = self._vectors @ vector, self._settings.dense_weight
        if tokens := self._bm25.tokens(question, return_ids=False)[0]:
            words = self._bm25.index.get_scores(tokens)
            scores += words * ((1 - weight) / weight / (words.max() or 1))
        return [self._ids[place] for place in best(scores, self._settings.k)]


def recall_row(session: Session) -> Iterator[Measurement]:
    corpus = _corpus(session, session.repeats(300) + 1)
    watch, embedder = session.stopwatch(), Vectorizer(DEFAULT_MODEL)
    with Memory(embedder=Embedder(embedder)) as memory:
        memory.ingest(corpus.passages, progress=session.progress)
        hybrid = _Hybrid(corpus.passages, embedder)
        vectors = embedder.queries([question.text for question in corpus.questions])
        for turn in watch.rounds(len(corpus.questions) - 1):
            question = corpus.questions[turn]
            with watch.timing(_RECALL, "baseline"):
                theirs = hybrid.search(question.text, vectors[turn])
            with watch.timing(_RECALL, "ours"):
                trace = memory.recall(question.text)
                ours = trace.ids
            watch.record(_RECALL, "lit", len(trace.energy))
            for stage in _COSTLY_STAGES:
                watch.record(_RECALL, stage, 1000 * trace.timings[stage])
            for side, ids in (("our gold", ours), ("their gold", theirs)):
                watch.record(_RECALL, side, np.isin(list(question.gold_ids), ids).mean())
    found = (watch.mean(_RECALL, side) for side in ("our gold", "their gold"))
    note = "finds {:.0%} of the gold passages, and the hybrid {:.0%}".format(*found)
    stages = (f"{stage} {watch.mean(_RECALL, stage):.1f}" for stage in _COSTLY_STAGES)
    note, size = f"{note}; in ms, {', '.join(stages)}", len(corpus.passages)
    yield watch.result(_RECALL, Target("slower", 3), "bm25s and numpy", size=size, note=note)


def words_row(session: Session) -> Iterator[Measurement]:
    corpus, watch = _corpus(session, 1), session.stopwatch()
    for turn in watch.rounds(session.repeats(5)):
        passages = corpus.passages if turn else corpus.passages[:_FEWEST_PASSAGES]
        texts = [" ".join(_content(passage)) for passage in passages]
        with watch.timing(_WORDS, "baseline"):
            _Bm25(texts)
        clear_word_caches()
        with session.stores.scratch() as folder, ExitStack() as stack, watch.timing(_WORDS, "ours"):
            memory = stack.enter_context(Memory(folder / "words.db", embedder=None))
            memory.ingest(passages, progress=False)
            _ = memory.recall(corpus.questions[0].text).ids
    yield watch.result(_WORDS, Target("slower", 3), "bm25s's indexing", size=len(corpus.passages))


def command_row(session: Session) -> Iterator[Measurement]:
    corpus, watch = _corpus(session, session.repeats(3) + 1), session.stopwatch()
    with session.stores.scratch() as folder:
        file, store = folder / "passages.jsonl", ("--store", str(folder / "store.db"))
        file.write_text("".join(f"{json.dumps(dict(p))}\n" for p in corpus.passages), "utf-8")
        run_python(*WORKBENCH, "ingest", str(file), *store)
        for turn in watch.rounds(len(corpus.questions) - 1):
            time_command(watch, _COMMAND, "baseline", "-c", _LOAD)
            question = corpus.questions[turn].text
            time_command(watch, _COMMAND, "ours", *WORKBENCH, "recall", *store, "--", question)
    against, size = "loading sentence-transformers", len(corpus.passages)
    yield watch.result(_COMMAND, Target("slower", 0.25), against, size=size)


def ingest_row(session: Session) -> Iterator[Measurement]:
    from sentence_transformers import SentenceTransformer

    corpus = corpora_of(load_benchmark(_SET))[0]
    passages, random, watch = corpus.passages, np.random.default_rng(0), session.stopwatch()
    count = min(len(passages), max(_FEWEST_PASSAGES, round(256 * session.scale**0.5)))
    # Loading it downloads the model if need be.
    Vectorizer(DEFAULT_MODEL).query("ready")
    with without_bars():
        model = SentenceTransformer(DEFAULT_MODEL, local_files_only=True)
    batch_size = GPU_BATCH if is_on_gpu(model) else CPU_BATCH
    for turn in watch.rounds(session.repeats(4)):
        chosen = random.choice(len(passages), count if turn else min(count, 2), replace=False)
        sample = [passages[number] for number in chosen]
        texts = [": ".join(filter(None, _content(passage))) for passage in sample]
        with _counting_cores(watch, "their cores"), watch.timing(_INGEST, "baseline"):
            model.encode(texts, batch_size=batch_size, show_progress_bar=False)
        with session.stores.scratch() as folder, _cold_cache(folder), ExitStack() as stack:
            with _counting_cores(watch, "our cores"), watch.timing(_INGEST, "ours"):
                memory = stack.enter_context(Memory(folder / "ingested.db"))
                memory.ingest(sample, progress=False)
            with watch.timing(_FIRST, "ours"):
                _ = memory.recall(corpus.questions[turn % len(corpus.questions)].text).ids
        both = watch.last(_INGEST, "ours") + watch.last(_FIRST, "ours")
        watch.record(_READY, "ours", both)
        watch.record(_READY, "baseline", watch.last(_INGEST, "baseline"))
    cores = (watch.mean(_INGEST, side) for side in ("our cores", "their cores"))
    note = "keeps {:.1f} cores busy, and the baseline {:.1f}".format(*cores)
    yield watch.result(_INGEST, Target("slower", 1.15), _ENCODE, size=count, note=note)
    yield watch.result(_READY, Target("slower", 0.75), _ENCODE, size=count)


@contextmanager
def _counting_cores(watch: Stopwatch, side: str) -> Iterator[None]:
    started, used = time.perf_counter(), time.process_time()
    yield
    watch.record(_INGEST, side, (time.process_time() - used) / (time.perf_counter() - started))


def _content(passage: Passage) -> Content:
    return Content(passage.get("title") or "", passage["text"])


@contextmanager
def _cold_cache(folder: Path) -> Iterator[None]:
    clear_word_caches()
    before = os.environ.get("WORKBENCH_CACHE")
    os.environ["WORKBENCH_CACHE"] = str(folder / "cache")
    try:
        yield
    finally:
        if before is None:
            del os.environ["WORKBENCH_CACHE"]
        else:
            os.environ["WORKBENCH_CACHE"] = before
