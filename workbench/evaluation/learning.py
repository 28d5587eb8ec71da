"""Does learning help? Teach copies of a memory half the questions, and score both halves."""

import hashlib
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from random import Random
from typing import Any

import polars as pl

from workbench import checks
from workbench.dynamics.clock import SimulatedClock
from workbench.engine import engine_of
from workbench.errors import InvalidInputError
from workbench.evaluation import metrics
from workbench.evaluation.benchmark import Case
from workbench.evaluation.compare import settings_for
from workbench.evaluation.harness import Bench, Embedding
from workbench.evaluation.loading import load_benchmark
from workbench.evaluation.report import ReportFormat
from workbench.files import shipped
from workbench.ingest.report import Progress
from workbench.memory import Memory
from workbench.settings import Settings

BEFORE, TAUGHT, HELD_OUT = "before", "taught", "held out"
STORED = shipped("datasets") / "scores" / "learning"
LONG_USE = STORED / "long-use.parquet"

_FORMAT = ReportFormat("sce-workbench learning report 1", "LearningReport")
_TAUGHT, _REWORDED, _SHARES = pl.col("half") == TAUGHT, pl.col("reworded"), pl.col("shares_gold")
_GROUPS = {
    TAUGHT: _TAUGHT & ~_REWORDED,
    "taught, reworded": _TAUGHT & _REWORDED,
    HELD_OUT: ~_TAUGHT & ~_REWORDED,
    "held out, reworded": ~_TAUGHT & _REWORDED,
    "held out, shared gold": ~_TAUGHT & ~_REWORDED & _SHARES,
    "held out, other gold": ~_TAUGHT & ~_REWORDED & ~_SHARES,
}
_TABLE: dict[str, Any] = {
    **dict.fromkeys(("group", "stage"), pl.String),
    **dict.fromkeys(("questions", "won", "lost"), pl.Int64),
    **dict.fromkeys(("score", "gain", "gain_low", "gain_high", "p"), pl.Float64),
}

_RESULTS: dict[str, Any] = {
    **dict.fromkeys(("stage", "question", "half"), pl.String),
    **dict.fromkeys(("reworded", "shares_gold"), pl.Boolean),
    "ranks": pl.List(pl.Int32),
    "gains": pl.List(pl.Float64),
}


@dataclass(frozen=True, repr=False, eq=False)
class LearningReport:
    """Scores are percentages. `record` has the seed, versions, settings and data hashes.

    >>> LearningReport.load("musique").table["stage"][0]
    'before'
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     LearningReport.load("musique").save(f"{folder}/learning.parquet")
    """

    results: pl.DataFrame
    record: dict[str, Any]

    @classmethod
    def load(cls, name_or_path: str | os.PathLike[str]) -> "LearningReport":
        """A saved report; or, by a public set's name, the scores that ship with the package."""
        stored = (file for file in STORED.glob("*.parquet") if file != LONG_USE)
        return cls(*_FORMAT.read(name_or_path, stored))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a .parquet file. It holds ids and ranks, and no text."""
        _FORMAT.write(path, self.results, self.record)

    @property
    def metric(self) -> str:
        """What the scores measure, such as "recall@5"."""
        return str(self.record["metric"])

    @property
    def warnings(self) -> list[str]:
        """Reasons to doubt the scores, such as too few questions."""
        held_out = self.results.filter(half=HELD_OUT)["question"].n_unique()
        too_few = [f"In a half, {warning}" for warning in metrics.too_few(held_out)]
        return [*too_few, *self.record["warnings"]]

    @cached_property
    def per_question(self) -> pl.DataFrame:
        """A row per stage and wording of a question, with its `score`, and its `gain` on before."""
        scored = self.results.with_columns(score=metrics.scores(self.results, self.metric))
        before = pl.col("score").filter(pl.col("stage") == BEFORE).first()
        return scored.with_columns(gain=pl.col("score") - before.over("question", "reworded"))

    @cached_property
    def table(self) -> pl.DataFrame:
        """By group of questions and stage: the score, and its paired difference from before."""
        rows = []
        for group, belongs in _GROUPS.items():
            stages = self.per_question.filter(belongs).group_by("stage", maintain_order=True)
            for (stage,), part in stages:
                gains = part["gain"]
                counts = len(gains), (gains > 0).sum(), (gains < 0).sum()
                figures = (None,) * 4 if stage == BEFORE else metrics.difference(gains)
                rows.append((group, stage, *counts, part["score"].mean(), *figures))
        return pl.DataFrame(rows, schema=_TABLE, orient="row")

    def __repr__(self) -> str:
        shown = self.table.filter(~pl.col("group").str.ends_with("gold"))
        headed = shown.with_columns(group=pl.format("{} ({})", "group", "questions"))
        wide = headed.pivot("group", index="stage", values="score")
        first = max(map(len, wide["stage"]))
        names = wide.columns[1:]
        lines = ["  ".join([metrics.heading(self.metric).ljust(first), *names])]
        for stage, *scores in wide.iter_rows():
            cells = (f"{score:{len(name)}.1f}" for score, name in zip(scores, names, strict=True))
            lines.append("  ".join([stage.ljust(first), *cells]))
        caption = f"{self.record['benchmark']}. Embedder: {self.record['embedder'] or 'none'}."
        return "\n".join([caption, "", *lines, *(f"\nWarning: {w}" for w in self.warnings)])


@dataclass(frozen=True)
class _Stage:
    """What happens before a scoring: so many rounds of the taught questions, or days of rest."""

    name: str
    rounds: int = 0
    days: int = 0


_WITH_FEEDBACK = (
    _Stage(BEFORE),
    _Stage("feedback", rounds=1),
    _Stage("feedback, a week on", days=7),
    _Stage("feedback, a month on", days=23),
)
_WITHOUT_FEEDBACK = (
    _Stage("used once", rounds=1),
    _Stage("used 3 times", rounds=2),
    _Stage("used 3 times, a week on", days=7),
    _Stage("used 3 times, a month on", days=23),
)


@dataclass(frozen=True)
class _Asked:
    case: Case
    text: str
    half: str
    shares_gold: bool
    reworded: bool = False

    def row(self, found: list[str]) -> tuple[Any, ...]:
        about = self.case.question.id, self.half, self.reworded, self.shares_gold
        return *about, *self.case.found(self.case.scored(found))


def compare_learning(
    benchmark: Any,
    *,
    corpus: Any = None,
    paraphrases: Mapping[str, str] | None = None,
    seed: int = 0,
    embedder: Embedding = ...,
    settings: Settings | None = None,
    metric: str | None = None,
    progress: bool | None = None,
    **overrides: Any,
) -> LearningReport:
    """Score a taught and a held-out half of the questions, before and after learning.

    `benchmark` and `corpus` are as for `compare`. Only copies of a memory learn. `paraphrases`
    maps a question's id to other words for it, which are scored and never taught.

    >>> import workbench as wb
    >>> few = wb.load_benchmark("demo").slice(4, passages=10)
    >>> compare_learning(few, embedder=None).table["group"].unique(maintain_order=True).to_list()
    ['taught', 'held out', 'held out, other gold']
    """
    seed = checks.whole_number("seed", seed, low=0)
    loaded = load_benchmark(benchmark, corpus=corpus, progress=progress)
    chosen, bars = settings_for(loaded, settings, overrides), Progress(progress)
    name, k = metrics.parse(metric or loaded.metric)
    question_ids = [question.id for question in loaded.questions]
    taught, reworded = _taught_half(question_ids, seed), _checked(paraphrases, question_ids)
    bench = Bench.of(loaded, embedder, chosen, bars)
    rows: list[tuple[Any, ...]] = []
    scorings = (len(question_ids) + len(reworded)) * len(_WITH_FEEDBACK + _WITHOUT_FEEDBACK)
    with bars("Asking", scorings, "question") as advance:
        for memory in dict.fromkeys(case.memory for case in bench.cases.values()):
            cases = [case for case in bench.cases.values() if case.memory is memory]
            asked = _to_ask(cases, taught, reworded)
            for has_feedback in (True, False):
                with _copy_of(memory, chosen) as (copy, clock):
                    rows += _run(copy, clock, asked, k, seed, advance, has_feedback=has_feedback)
    record = bench.record(chosen, [chosen.rerank]) | {"metric": f"{name}@{k}", "seed": seed}
    return LearningReport(pl.DataFrame(rows, schema=_RESULTS, orient="row"), record)


def _taught_half(question_ids: list[str], seed: int) -> set[str]:
    if len(question_ids) < 2:
        raise InvalidInputError("One question cannot be split into halves. Give two or more.")
    by_hash = sorted(question_ids, key=lambda i: hashlib.sha256(f"{seed} {i}".encode()).digest())
    return set(by_hash[: (len(by_hash) + 1) // 2])


def _checked(paraphrases: object, question_ids: list[str]) -> dict[str, str]:
    if paraphrases is None:
        return {}
    if not isinstance(paraphrases, Mapping):
        raise InvalidInputError(
            f"paraphrases must be a dict of question id to text; got {type(paraphrases).__name__}."
        )
    texts = {
        checks.label("A question's id", i): checks.label(f"The paraphrase of {i!r}", text)
        for i, text in paraphrases.items()
    }
    if unknown := texts.keys() - question_ids:
        raise InvalidInputError(
            f"paraphrases names {min(unknown)!r}, which is no question's id. Use the ids in "
            "load_benchmark(...).questions."
        )
    return texts


def _to_ask(cases: list[Case], taught: set[str], paraphrases: dict[str, str]) -> list[_Asked]:
    taught_gold = {i for c in cases if c.question.id in taught for ids in c.gold for i in ids}
    asked = []
    for case in cases:
        is_taught = case.question.id in taught
        shares_gold = not is_taught and any(ids & taught_gold for ids in case.gold)
        asked.append(
            _Asked(case, case.question.text, TAUGHT if is_taught else HELD_OUT, shares_gold)
        )
        if text := paraphrases.get(case.question.id):
            asked.append(replace(asked[-1], text=text, reworded=True))
    return asked


@contextmanager
def _copy_of(memory: Memory, settings: Settings) -> Iterator[tuple[Memory, SimulatedClock]]:
    """All that the memory holds and has learned, on a clock that starts at its present."""
    clock = SimulatedClock(engine_of(memory).store.now())
    with memory.fork() as copy:
        copy.settings, engine_of(copy).store.clock = settings, clock
        yield copy, clock


def _run(
    memory: Memory,
    clock: SimulatedClock,
    asked: list[_Asked],
    k: int,
    seed: int,
    advance: Callable[[int], object],
    *,
    has_feedback: bool,
) -> Iterator[tuple[Any, ...]]:
    lessons, random = [a.case for a in asked if a.half == TAUGHT and not a.reworded], Random(seed)
    for stage in _WITH_FEEDBACK if has_feedback else _WITHOUT_FEEDBACK:
        for _ in range(stage.rounds):
            # The same order in each round would teach that one question causes the next.
            for case in random.sample(lessons, len(lessons)):
                trace = memory.recall(case.question.text)
                memory.learn(trace, useful=_useful(case, trace.ids) if has_feedback else None)
                clock.advance(minutes=1)
        if stage.days:
            clock.advance(days=stage.days)
            memory.consolidate()
        for one in asked:
            depth = one.case.depth_for(max(k, memory.settings.k))
            yield stage.name, *one.row(memory.recall(one.text, depth).ids)
            advance(1)


def _useful(case: Case, selected: list[str]) -> list[str]:
    """One passage for each need. Where any of several would do, one that was selected."""
    return [min(ids.intersection(selected) or ids) for ids in case.gold if ids]
