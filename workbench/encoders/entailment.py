"""A small model that says whether a text bears out a claim, or contradicts it."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from workbench.encoders.deberta import Deberta
from workbench.encoders.models import shared_model
from workbench.encoders.onnx_model import on_all_cores

MODEL = "cross-encoder/nli-deberta-v3-base"
_WINDOW = 256


class Verdict(NamedTuple):
    """Probabilities, in the model's order."""

    contradicts: float
    entails: float
    neither: float


def verdicts(pairs: Sequence[tuple[str, str]]) -> list[Verdict]:
    """For each text and claim."""
    odds = map(np.exp, on_all_cores(ready().logits, pairs))
    return [Verdict(*(each / each.sum()).tolist()) for each in odds]


def is_ordinary(word: str) -> bool:
    """Whether it is more often written without a capital, by the order of the vocabulary."""
    lower, capital = map(ready().rank_of, (word.lower(), word.capitalize()))
    return lower < capital


def ready() -> Deberta:
    return shared_model("The entailment model", MODEL, _load)


def _load(folder: Path) -> Deberta:
    return Deberta(folder, "deberta", _WINDOW)
