"""Choosing settings by cross-validation."""

import hashlib
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from workbench import checks
from workbench.errors import InvalidInputError
from workbench.evaluation import metrics, statistics
from workbench.evaluation.bench import Embedding
from workbench.evaluation.loading import load_benchmark
from workbench.evaluation.sweeping import Sweep, score_grid
from workbench.ingest.progress import Progress
from workbench.parallel.workers import ExecutorSpec, workers_of
from workbench.settings import Settings

_TUNED = {"decay": (0.6, 0.8, 1.0), "threshold": (0.05, 0.1, 0.2), "depth": (1, 2, 3)}


@dataclass(frozen=True, repr=False, eq=False)
class Tuning:
    """`settings` are chosen on all questions; `held_out` scores that choosing on unseen ones.

    >>> import workbench as wb
    >>> few = wb.load_benchmark("demo").slice(10, passages=30)
    >>> tuning = tune(few, depth=[0, 1], settings=Settings(depth=0), embedder=None)
    >>> tuning.settings, tuning.held_out > tuning.untuned
    (Settings(depth=1), True)
    """

    settings: Settings
    held_out: float
    untuned: float
    gain_interval: tuple[float, float]
    p: float
    folds: pl.DataFrame
    sweep: Sweep

    def __repr__(self) -> str:
        low, high = self.gain_interval
        verdict = "Use them" if low > 0 and self.p < 0.05 else "That is no clear gain"
        lines = [
            f"Tuned: {self.settings!r}",
            f"Held-out {metrics.heading(self.sweep.metric)} over {len(self.folds)} folds: "
            f"{self.held_out:.1f}, against {self.untuned:.1f} untuned "
            f"(gain {low:+.1f} to {high:+.1f}, p = {self.p:.3f}). {verdict}.",
        ]
        return "\n".join([*lines, *(f"Warning: {warning}" for warning in self.sweep.warnings)])


def tune(
    benchmark: Any,
    *,
    corpus: Any = None,
    folds: int = 5,
    embedder: Embedding = ...,
    settings: Settings | None = None,
    metric: str | None = None,
    progress: bool | None = None,
    executor: ExecutorSpec = None,
    **knobs: Any,
) -> Tuning:
    """Choose among the settings given as lists (by default, the three sliders) by cross-validation.

    `executor` is as for `compare`.

    >>> tune("demo", depth=[0, 1], settings=Settings(depth=0)).settings
    Settings(depth=1)
    """
    loaded = load_benchmark(benchmark, corpus=corpus, progress=progress)
    if len(loaded.questions) < checks.whole_number("folds", folds, 2):
        raise InvalidInputError(f"{folds} folds need as many questions. Add some, or lower folds.")
    with workers_of(executor) as workers:
        bars = Progress(progress)
        swept = score_grid(
            loaded, embedder, settings, metric, bars, workers, knobs, _TUNED, with_base=True
        )
    hashes = [hashlib.sha256(question.encode()).hexdigest() for question in swept.cases]
    fold_of = np.argsort(np.argsort(hashes)) % folds
    untuned, held_out, rows = swept.scores[0], np.zeros(len(fold_of)), []
    for fold in range(folds):
        unseen = fold_of == fold
        choice = swept.best_for(~unseen)
        held_out[unseen] = swept.scores[choice, unseen]
        chosen = {axis: swept.cells[choice].to_dict()[axis] for axis in swept.axes}
        rows.append(
            {**chosen, "held_out": held_out[unseen].mean(), "untuned": untuned[unseen].mean()}
        )
    gaps = held_out - untuned
    return Tuning(
        settings=swept.best,
        held_out=float(held_out.mean()),
        untuned=float(untuned.mean()),
        gain_interval=statistics.interval(gaps),
        p=statistics.paired_p(gaps),
        folds=pl.DataFrame(rows),
        sweep=swept,
    )
