"""Scoring the graph against plain retrieval, and against itself with a mechanism switched off."""

from collections.abc import Iterable, Mapping
from typing import Any, overload

from workbench import checks
from workbench.answer.ask import Model
from workbench.errors import InvalidInputError
from workbench.evaluation import metrics
from workbench.evaluation.answers import Answering, AnswerReport, left_out
from workbench.evaluation.baselines import Retriever, choose, rerankers_of, sce_for
from workbench.evaluation.benchmark import Benchmark, corpora_of
from workbench.evaluation.harness import Bench, Embedding
from workbench.evaluation.loading import load_benchmark
from workbench.evaluation.report import Live, Report
from workbench.ingest.report import Progress
from workbench.memory import Memory
from workbench.parallel.workers import ExecutorSpec, workers_of
from workbench.settings import Settings, resolve


@overload
def compare(benchmark: Any, *, llm: Model | None, **options: Any) -> AnswerReport: ...
@overload
def compare(benchmark: Any, **options: Any) -> Report: ...
def compare(
    benchmark: Any,
    *,
    corpus: Any = None,
    methods: Iterable[str] | None = None,
    retrievers: Mapping[str, Retriever | Settings] | Retriever | None = None,
    embedder: Embedding = ...,
    settings: Settings | None = None,
    metric: str | None = None,
    ks: Iterable[int] = (1, 2, 5, 10),
    progress: bool | None = None,
    executor: ExecutorSpec = None,
    **overrides: Any,
) -> Report | AnswerReport:
    """Score baselines and SCE on a benchmark, through `Memory.ingest` and `Memory.recall`.

    `benchmark` and `corpus` are as for `load_benchmark`. `methods` picks among the built-in ones,
    of which "sce+rerank" and "hybrid+rerank" run only when named, or with `rerank=`.
    `retrievers` adds your own, each a function of a `Lookup`, or `Settings`. The work runs on
    `executor`, a standard one or a Dask client; see docs/cluster.md.

    With `llm=` (`None` for quoted answers) it scores answers instead, by default SCE's alone. It
    then also takes `prompts={name: template}`, `unanswerable` questions, `judge` and `min_support`.

    >>> compare("demo", methods=["hybrid", "sce"]).table["method"].to_list()
    ['hybrid', 'sce']
    """
    answering = Answering.taken_from(overrides)
    if answering and metric is not None:
        raise InvalidInputError("Answers are tested on F1. Leave out metric=.")
    loaded = load_benchmark(benchmark, corpus=corpus, progress=progress)
    chosen, bars = settings_for(loaded, settings, overrides), Progress(progress)
    methods = [sce_for(chosen)] if answering and methods is None else methods
    name, k = metrics.parse(metric or loaded.metric)
    given_ks = ks if isinstance(ks, Iterable) else [ks]
    cutoffs = sorted({k, *(checks.whole_number("Each of ks", cutoff, 1) for cutoff in given_ks)})
    described = _described(retrievers)
    if {d["chunk_size"] for d in described.values()} - {chosen.chunk_size, Settings().chunk_size}:
        raise InvalidInputError(
            "All methods share one set of chunks. To vary their size, use sweep()."
        )
    # A wrong name should not wait for the corpus to be embedded.
    choose(methods, retrievers, chosen, has_vectors=embedder is not None)
    with workers_of(executor) as workers:
        bench = Bench.of(loaded, embedder, chosen, bars, workers)
        running = choose(methods, retrievers, chosen, has_vectors=bench.embedder is not None)
        if answering:
            results = answering.run(bench, running, chosen, bars, workers)
        else:
            results = bench.run(running, chosen, max(cutoffs[-1], chosen.k), bars, workers)
        # After the run, which may have downloaded a model.
        record: dict[str, Any] = bench.record(chosen, rerankers_of(running, chosen)) | {
            "metric": f"{name}@{k}",
            "ks": cutoffs,
            "retrievers": {
                name: {**d, "chunk_size": chosen.chunk_size} for name, d in described.items()
            },
            "build_seconds": bench.build_seconds,
        }
        if answering:
            model = answering.llm and answering.llm.name
            about = {
                "metric": "f1",
                "ks": [chosen.k],
                "llm": model,
                "prompts": dict(answering.prompts),
            }
            record["warnings"] += left_out(bench)
            record["revisions"] |= answering.revisions(bench)
            return AnswerReport(results, record | about)
        return Report(results, record, Live(bench.cases, running, chosen))


def ablate(
    benchmark: Any, *, corpus: Any = None, settings: Settings | None = None, **options: Any
) -> Report:
    """SCE with each mechanism switched off in turn. `gain` is the change that this makes.

    Takes the other keywords of `compare`.

    >>> ablate("demo").table.filter(method="depth=0")["gain"].item() < 0
    True
    """
    if options.keys() & {"methods", "retrievers"}:
        raise InvalidInputError("ablate chooses its own methods. To choose yours, use compare().")
    loaded = load_benchmark(benchmark, corpus=corpus)
    overrides = {name: options.pop(name) for name in vars(Settings()).keys() & options.keys()}
    whole = settings_for(loaded, settings, overrides)
    without = {
        f"{name}={off}": whole.replace(**{name: off})
        for name, off in Settings.switches().items()
        if getattr(whole, name) != off
    }
    report: Report = compare(
        loaded, methods=[sce_for(whole)], retrievers=without, settings=whole, **options
    )
    return report


def settings_for(
    benchmark: Benchmark, given: Settings | None, overrides: Mapping[str, Any]
) -> Settings:
    """A memory that stands as the corpus brings its own settings, and its chunks."""
    source = corpora_of(benchmark)[0].source
    base = source.settings if isinstance(source, Memory) else Settings()
    chosen = resolve(base, given, overrides)
    if isinstance(source, Memory) and overrides.get("chunk_size") not in (None, base.chunk_size):
        raise InvalidInputError(
            "A memory is already cut into chunks. To vary chunk_size, give its files as the "
            "corpus, as in corpus='notes/'."
        )
    return chosen.replace(chunk_size=base.chunk_size) if isinstance(source, Memory) else chosen


def _described(retrievers: object) -> dict[str, Any]:
    named = retrievers.items() if isinstance(retrievers, Mapping) else ()
    return {str(name): given.to_dict() for name, given in named if isinstance(given, Settings)}
