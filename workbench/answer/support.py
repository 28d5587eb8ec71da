"""Support: how well the evidence fits the question, from 0 to 1."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass

from workbench import checks
from workbench.answer import signals
from workbench.answer.evidence import Evidence
from workbench.encoders import cross_encoder
from workbench.engine import engine_of
from workbench.errors import EmbedderError, InvalidInputError
from workbench.recall.trace import Trace

JudgeSpec = str | Callable[[Evidence], float] | None

MIN_SUPPORT = 0.5
# From `python -m scripts.score_answers`, which sets each bias so that MIN_SUPPORT suits that judge.
WEIGHTS: dict[str, dict[str, float]] = {
    "cross-encoder": {
        "bias": -0.79,
        "fit": 0.18,
        "lead": 0.33,
        "stranger": -2.04,
        "followed": 3.56,
    },
    "cosine": {
        "bias": -3.0,
        "path": 1.84,
        "sentence": 1.87,
        "phrases": 0.52,
        "stranger": -1.41,
        "cosine": 1.95,
        "followed": 3.62,
    },
    "words": {
        "bias": -2.01,
        "path": 1.21,
        "sentence": 2.35,
        "phrases": 1.23,
        "stranger": -1.11,
        "followed": 8.27,
    },
}


@dataclass(frozen=True)
class Judge:
    """A built-in judge, or a user's `function`. A calibration is stored under `name`."""

    name: str
    function: Callable[[Evidence], float] | None = None

    def weigh(self, evidence: Evidence) -> tuple[float, int]:
        """The support, and the number of the source that fits best by itself."""
        if not evidence.passages:
            return 0.0, 0
        best = 1
        if self.function:
            return checks.number("What the judge returns", self.function(evidence)), best
        evidence = evidence.with_predecessors()
        found = signals.by_words(evidence)
        if self.name == "cross-encoder":
            read, best = signals.by_model(evidence, cross_encoder.logits)
            found |= read
        return combined(WEIGHTS[self.name], found), best


def combined(weights: Mapping[str, float], found: Mapping[str, float]) -> float:
    total = sum(
        weight * (1.0 if name == "bias" else found[name]) for name, weight in weights.items()
    )
    return 1 / (1 + math.exp(-total))


def judge_for(spec: JudgeSpec, trace: Trace) -> Judge:
    """By default only a memory that loads its embedder by name loads the cross-encoder too."""
    if callable(spec):
        return Judge(f"function {getattr(spec, '__name__', type(spec).__name__)}", spec)
    if spec is not None and (not isinstance(spec, str) or spec not in WEIGHTS):
        raise InvalidInputError(
            f"judge must be one of {', '.join(WEIGHTS)}, or a function that takes the evidence and "
            f"returns a number from 0 to 1; got {spec!r}."
        )
    if spec == "cosine" and trace.query_vector is None and trace.ids:
        raise InvalidInputError("judge='cosine' needs a memory with vectors. Use judge='words'.")
    if spec is not None:
        return Judge(spec)
    with suppress(EmbedderError):
        if (embedder := engine_of(trace.memory).embedding.embedder) and not embedder.is_custom:
            return Judge("cross-encoder")
    return Judge("words" if trace.query_vector is None else "cosine")
