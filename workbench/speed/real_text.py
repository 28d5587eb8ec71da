"""The rows on hotpotqa, with the real embedder: `recall` and `ingest`."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from workbench.encoders.embedder import Content, Embedder, Vectors, unpack
from workbench.encoders.models import _CPU_BATCH, _GPU_BATCH, DEFAULT_MODEL, is_on_gpu, without_bars
from workbench.errors import WorkbenchError
from workbench.evaluation.benchmark import Passage
from workbench.evaluation.loading import load_benchmark
from workbench.memory import Memory
from workbench.settings import Settings
from workbench.speed.measurement import Measurement, Target
from workbench.speed.searching import best
from workbench.speed.session import Session
from workbench.text.words import clear_word_caches

_SET = "hotpotqa"
_RECALL, _INGEST, _FIRST = "recall", "ingest", "the first recall"
_READY = f"{_INGEST}, then {_FIRST}"
_FEWEST_PASSAGES = 8
_COSTLY_STAGES = ("seed", "spread", "select", "assemble")


def missing_data() -> str | None:
    """Why these rows cannot run. A benchmark should not start a download unasked."""
    folder = os.environ.get("WORKBENCH_DATA")
    if folder and Path(folder, _SET).exists():
        return None
    return f"it needs {_SET}/ in the folder that WORKBENCH_DATA names"


def require_bm25s() -> None:
    if find_spec("bm25s") is None:
        raise WorkbenchError(
            "The row 'recall' needs bm25s for its baseline. Install it with "
            "pip install 'sce-workbench[bench]', or choose other rows."
        )


class _Hybrid:
    """bm25s and a matrix product, with one vector for each passage."""

    def __init__(self, passages: tuple[Passage, ...], embedder: Embedder) -> None:
        import bm25s
        import Stemmer

        contents = list(map(_content, passages))
        packed = embedder.passages({embedder.key(content): content for content in contents})
        self._vectors = np.stack([unpack(packed[embedder.key(c)])[0] for c in contents])
        self._ids = [str(passage["id"]) for passage in passages]
        self._settings = Settings()
        options = {"stemmer": Stemmer.Stemmer("english"), "show_progress": False}
        self._tokens = partial(bm25s.tokenize, stopwords="en", **options)
        self._bm25 = bm25s.BM25()
        self._bm25.index(self._tokens(list(map(" ".join, contents))), show_progress=False)

    def search(self, question: str, vector: Vectors) -> list[str]:
        scores, weight = self._vectors @ vector, self._settings.dense_weight
        if tokens := self._tokens(question, return_ids=False)[0]:
            words = self._bm25.get_scores(tokens)
            scores += words * ((1 - weight) / weight / (words.max() or 1))
        return [self._ids[place] for place in best(scores, self._settings.k)]


def recall_row(session: Session) -> Iterator[Measurement]:
    whole = load_benchmark(_SET)
    count = max(_FEWEST_PASSAGES, session.size(len(whole.corpora[0].passages)))
    # A question has two gold passages, which must fit into the slice.
    [corpus] = whole.slice(min(session.repeats(300) + 1, count // 2), passages=count).corpora
    watch, embedder = session.stopwatch(), Embedder(DEFAULT_MODEL)
    with Memory(embedder=embedder) as memory:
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
    yield watch.result(_RECALL, Target("slower", 2), "bm25s and numpy", size=size, note=note)


def ingest_row(session: Session) -> Iterator[Measurement]:
    from sentence_transformers import SentenceTransformer

    passages = load_benchmark(_SET).corpora[0].passages
    random, watch = np.random.default_rng(0), session.stopwatch()
    count = min(len(passages), max(_FEWEST_PASSAGES, round(256 * session.scale**0.5)))
    # Loading it downloads the model if need be.
    Embedder(DEFAULT_MODEL).query("ready")
    with without_bars():
        model = SentenceTransformer(DEFAULT_MODEL, local_files_only=True)
    batch_size = _GPU_BATCH if is_on_gpu(model) else _CPU_BATCH
    for turn in watch.rounds(session.repeats(5)):
        chosen = random.choice(len(passages), count if turn else min(count, 2), replace=False)
        sample = [passages[number] for number in chosen]
        texts = [": ".join(filter(None, _content(passage))) for passage in sample]
        with watch.timing(_INGEST, "baseline"):
            model.encode(texts, batch_size=batch_size, show_progress_bar=False)
        vector = model.encode("first", show_progress_bar=False)
        with (
            session.stores.scratch() as folder,
            _cold_cache(folder),
            Memory(folder / "ingested.db") as memory,
        ):
            with watch.timing(_INGEST, "ours"):
                memory.ingest(sample, progress=False)
            with watch.timing(_FIRST, "ours"):
                memory.recall("first", vector=vector)
        both = watch.last(_INGEST, "ours") + watch.last(_FIRST, "ours")
        watch.record(_READY, "ours", both)
        watch.record(_READY, "baseline", watch.last(_INGEST, "baseline"))
    for measure in (_INGEST, _READY):
        yield watch.result(measure, Target("slower", 1.15), "the embedder", size=count)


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
