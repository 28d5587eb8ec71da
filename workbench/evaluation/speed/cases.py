"""What is timed: spreading, searching, starting and ingesting, each against a baseline."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.encoders.embedder import Content, Embedder, Vectorizer, Vectors, unpack
from workbench.encoders.models import CPU_BATCH, DEFAULT_MODEL, GPU_BATCH, is_on_gpu, without_bars
from workbench.errors import WorkbenchError
from workbench.evaluation.benchmark import Passage, corpora_of
from workbench.evaluation.loading import load_benchmark
from workbench.evaluation.speed.stopwatch import (
    Measurement,
    Session,
    Stopwatch,
    Target,
    run_and_kill,
    time_in_fresh_process,
)
from workbench.evaluation.speed.synthetic import (
    SHAPES,
    node_id,
    node_number,
    short_texts,
    start_nodes,
    synthetic_vectors,
)
from workbench.memory import Memory
from workbench.recall.trace import Trace
from workbench.settings import Settings
from workbench.text.words import clear_word_caches

_SMALL, _LARGE = 100_000, 1_000_000
_DEPTH = 3
SPREAD, TURN, PAGERANK = "spread, energy read", "turn", "PageRank"

ADD = "add, then recall"
_SEED, _WHOLE = "seeding", "seeding, whole recall"
_NEAREST = 10
# No passage has these words, so the ranking is that of the vectors.
_WORDLESS = "nearest neighbours"

_REOPEN = "reopen"
_LATER_SPREADS = 20
# About twice as fast as handing igraph the array, or a list of its rows.
_BUILD = "ends = iter(memoryview(edges.ravel())); graph = igraph.Graph({}, zip(ends, ends))"

_SET = "hotpotqa"
_RECALL, _INGEST, _FIRST = "recall", "ingest", "the first recall"
_READY = f"{_INGEST}, then {_FIRST}"
_FEWEST_PASSAGES = 8
_COSTLY_STAGES = ("seed", "spread", "rank", "select", "assemble")


# The rows on `spread`: against PageRank, and on a graph ten times the size.


class _Case(NamedTuple):
    starts: int
    settings: dict[str, Any]
    reads_energy: bool = True
    learns: bool = False


def _wide(nodes: int) -> _Case:
    """Lights 2,000 nodes, or a tenth of a graph that is too small for that."""
    most = min(2000, nodes // 10)
    return _Case(4, {"width": most, "max_lit": most})


def spread_row(session: Session) -> Iterator[Measurement]:
    import igraph

    count = session.size(_SMALL)
    cases = {
        "spread": _Case(1, {}, reads_energy=False),
        SPREAD: _Case(1, {}),
        "wide spread": _wide(count)._replace(reads_energy=False),
        f"wide {SPREAD}": _wide(count),
    }
    for shape in SHAPES:
        path, graph = session.stores.graph(count, shape)
        theirs, weights = igraph.Graph(count, graph.edges), graph.weights.tolist()
        fresh, watch = start_nodes(graph, seed=0), session.stopwatch(shape)
        with Memory(path) as memory:
            for measure, case in cases.items():
                for _ in watch.rounds(session.repeats(25)):
                    starts = list(islice(fresh, case.starts))
                    reset = list(map(node_number, starts))
                    with watch.timing(measure, "baseline"):
                        theirs.personalized_pagerank(reset_vertices=reset, weights=weights)
                    with watch.timing(measure, "ours"):
                        trace = _play(memory, starts, case)
                    watch.record(measure, "lit", len(trace.energy))
                yield watch.result(measure, Target("faster", 100), PAGERANK, size=count)


def turn_row(session: Session) -> Iterator[Measurement]:
    small, large = session.size(_SMALL), session.size(_LARGE)
    # So few that nearly every start lights them all, on either graph.
    capped = _Case(1, {"max_lit": min(100, small // 10)})
    cases = {SPREAD: capped, f"wide {SPREAD}": _wide(small), TURN: capped._replace(learns=True)}
    for shape in SHAPES:
        with ExitStack() as stack:
            watch, sides = session.stopwatch(shape), []
            for side, lit, count in (("baseline", "baseline_lit", small), ("ours", "lit", large)):
                path, graph = session.stores.graph(count, shape)
                copy = stack.enter_context(session.stores.copy_of(path))
                memory = stack.enter_context(Memory(copy))
                sides.append((side, lit, memory, start_nodes(graph, seed=1)))
            for measure, case in cases.items():
                for _ in watch.rounds(session.repeats(100)):
                    for side, lit, memory, fresh in sides:
                        starts = list(islice(fresh, case.starts))
                        with watch.timing(measure, side):
                            trace = _play(memory, starts, case)
                        watch.record(measure, lit, len(trace.energy))
                sizes = {"size": large, "baseline_size": small}
                yield watch.result(measure, Target("slower", 2), f"{small:,} nodes", **sizes)


def _play(memory: Memory, starts: list[str], case: _Case) -> Trace:
    trace = memory.spread(starts, depth=_DEPTH, **case.settings)
    if case.reads_energy:
        _ = trace.energy
    if case.learns:
        memory.learn(trace)
    return trace


# The rows on synthetic passages: a recall after a write, and seeding among many vectors.


def add_row(session: Session) -> Iterator[Measurement]:
    small, large, repeats = session.size(10_000), session.size(100_000), session.repeats(100)
    queries = synthetic_vectors(repeats + 1, seed=1)
    for shape in SHAPES:
        with ExitStack() as stack:
            watch, sides = session.stopwatch(shape), []
            for side, lit, count in (("baseline", "baseline_lit", small), ("ours", "lit", large)):
                path, corpus, vectors = session.stores.corpus(count, shape)
                copy = stack.enter_context(session.stores.copy_of(path))
                sides.append((side, lit, stack.enter_context(Memory(copy)), count, corpus, vectors))
            # The warm-up takes one of the passages that the store lacks.
            for turn in watch.rounds(min(repeats, len(vectors) - count - 1)):
                for side, lit, memory, count, corpus, vectors in sides:
                    n = count + turn
                    text, title, question = corpus.texts[n], corpus.titles[n], corpus.question(n)
                    vector = vectors[n] + queries[turn]
                    with watch.timing(ADD, side):
                        memory.add(text, id=node_id(n), title=title, vector=vectors[n])
                        trace = memory.recall(question, vector=vector)
                        _ = trace.ids
                    watch.record(ADD, lit, len(trace.energy))
        sizes = {"size": large, "baseline_size": small}
        yield watch.result(ADD, Target("slower", 3), f"{small:,} passages", **sizes)


def seeding_row(session: Session) -> Iterator[Measurement]:
    path, vectors = session.stores.vectors(session.size(1_000_000))
    watch, repeats = session.stopwatch(), session.repeats(100)
    queries = synthetic_vectors(repeats + 1, seed=1)
    with Memory(path) as memory:
        for turn in watch.rounds(repeats):
            with watch.timing(_WHOLE, "baseline"):
                nearest = best(vectors @ queries[turn], _NEAREST)
            with watch.timing(_WHOLE, "ours"):
                trace = memory.recall(_WORDLESS, _NEAREST, vector=queries[turn], depth=0)
                found = set(trace.ids)
            watch.record(_SEED, "ours", 1000 * trace.timings["seed"])
            watch.record(_SEED, "baseline", watch.last(_WHOLE, "baseline"))
            watch.record(_SEED, "found", len(found.intersection(map(node_id, nearest))) / _NEAREST)
            watch.record(_SEED, "approximate", trace.approximate)
    size, share = len(vectors), watch.mean(_SEED, "approximate")
    note = f"approximate for {share:.0%} of the queries"
    yield watch.result(_SEED, Target("faster", 10), "numpy scan", size=size, note=note)
    yield watch.result(_WHOLE, Target("faster", 10), "numpy scan", size=size)
    yield Measurement(
        measure=f"seeding, the scan's top {_NEAREST} found",
        target=Target("over", 95),
        ours=100 * watch.mean(_SEED, "found"),
        unit="%",
        size=size,
        repeats=repeats,
    )


def best(scores: NDArray[np.floating], count: int) -> list[int]:
    """The places of the highest scores, best first."""
    top = np.argpartition(scores, -min(count, len(scores)))[-count:]
    places: list[int] = top[np.argsort(-scores[top])].tolist()
    return places


# The rows that need fresh processes: reopening a store, and importing the package.


def reopen_row(session: Session) -> Iterator[Measurement]:
    writes, repeats = max(30, session.size(1000)), session.repeats(3)
    killed = f"reopen after {writes:,} writes and a kill"
    for shape in SHAPES:
        kept, graph = session.stores.graph(session.size(_LARGE), shape)
        watch, fresh, peaks = session.stopwatch(shape), start_nodes(graph, seed=2), []
        with session.stores.copy_of(kept) as path:
            np.save(edges := path.with_name("edges.npy"), graph.edges)
            setup = f"import gc, igraph, numpy; edges = numpy.load({str(edges)!r}); gc.disable()"
            for _ in watch.rounds(repeats, warm_up=False):
                peaks.append(_reopen(watch, _REOPEN, path, fresh))
                time_in_fresh_process(watch, _REOPEN, "baseline", setup, _BUILD.format(graph.count))
                watch.record(killed, "baseline", watch.last(_REOPEN, "baseline"))
                run_and_kill(
                    f"from {__name__} import write_mixed",
                    f"memory = write_mixed({str(path)!r}, {list(islice(fresh, writes))!r})",
                )
                peaks.append(_reopen(watch, killed, path, fresh))
        for measure in (_REOPEN, killed):
            later = watch.mean(measure, "later")
            note = f"the next {_LATER_SPREADS} spreads take {later:.2f} ms each"
            target = Target("faster", 5)
            yield watch.result(measure, target, "igraph.Graph", size=graph.count, note=note)
        if peak := max(peaks):
            yield Measurement(
                measure="reopen, peak RAM",
                target=Target("under", 2),
                ours=peak / 1e9,
                unit="GB",
                shape=shape,
                size=graph.count,
                repeats=len(peaks),
            )


def import_row(session: Session) -> Iterator[Measurement]:
    watch, statements = session.stopwatch(), ("import workbench", "from workbench import Memory")
    with session.stores.scratch() as cache:
        # The warm-up compiles both sides, as pip does, even where Python may write no bytecode.
        setup = f"import sys; sys.pycache_prefix = {str(cache)!r}; sys.dont_write_bytecode = False"
        for _ in watch.rounds(session.repeats(8)):
            theirs = run_and_kill(setup, "import numpy, polars")[1]
            for statement in statements:
                time_in_fresh_process(watch, statement, "ours", setup, statement)
                watch.record(statement, "baseline", theirs.ms)
    for statement in statements:
        yield watch.result(statement, Target("slower", 2), "numpy and polars")


def write_mixed(path: str, nodes: list[str]) -> Memory:
    """One write for each node: add, link and learn in turn. The memory is left open."""
    memory, added = Memory(path), ""
    texts = short_texts(len(nodes), seed=memory.revision)
    for number, (node, text) in enumerate(zip(nodes, texts, strict=True)):
        if number % 3 == 0:
            added = memory.add(text)
        elif number % 3 == 1:
            memory.link(added, node)
        else:
            memory.learn(memory.spread(node, depth=_DEPTH))
    return memory


def _reopen(watch: Stopwatch, measure: str, path: Path, fresh: Iterator[str]) -> int:
    """Gives the peak RSS. Closing leaves the store as the next round should find it."""
    first, *later = islice(fresh, 1 + _LATER_SPREADS)
    steps = time_in_fresh_process(
        watch,
        measure,
        "ours",
        "from workbench import Memory",
        f"memory = Memory({str(path)!r}); memory.spread({first!r}, depth={_DEPTH}).energy",
        f"for start in {later!r}: memory.spread(start, depth={_DEPTH}).energy",
        "memory.close()",
    )
    watch.record(measure, "later", steps[2].ms / _LATER_SPREADS)
    return steps[2].peak_bytes or 0


# The rows on hotpotqa, with the real embedder: `recall` and `ingest`.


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

    def __init__(self, passages: tuple[Passage, ...], embedder: Vectorizer) -> None:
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
    count = max(_FEWEST_PASSAGES, session.size(len(corpora_of(whole)[0].passages)))
    # A question has two gold passages, which must fit into the slice.
    [corpus] = corpora_of(whole.slice(min(session.repeats(300) + 1, count // 2), passages=count))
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
    yield watch.result(_RECALL, Target("slower", 2), "bm25s and numpy", size=size, note=note)


def ingest_row(session: Session) -> Iterator[Measurement]:
    from sentence_transformers import SentenceTransformer

    passages = corpora_of(load_benchmark(_SET))[0].passages
    random, watch = np.random.default_rng(0), session.stopwatch()
    count = min(len(passages), max(_FEWEST_PASSAGES, round(256 * session.scale**0.5)))
    # Loading it downloads the model if need be.
    Vectorizer(DEFAULT_MODEL).query("ready")
    with without_bars():
        model = SentenceTransformer(DEFAULT_MODEL, local_files_only=True)
    batch_size = GPU_BATCH if is_on_gpu(model) else CPU_BATCH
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
