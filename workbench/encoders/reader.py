"""A small model that marks where a text answers a question."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from workbench.encoders.models import shared_model
from workbench.encoders.onnx_model import Floats, OnnxModel, on_all_cores

MODEL = "deepset/tinyroberta-squad2"
_WINDOW = 384
_LONGEST_SPAN = 30
_SPANS_KEPT = 8
_FIRST_POSITION = 2  # RoBERTa keeps two for padding.


class Span(NamedTuple):
    """In characters. `margin` is above 0 if it is likelier than that the text has no answer."""

    start: int
    end: int
    logit: float
    margin: float


def spans(question: str, texts: Sequence[str]) -> list[list[Span]]:
    """For each text, the likeliest answers that do not overlap, best first."""
    model = shared_model("The reader", MODEL, _Reader)
    return on_all_cores(lambda text: model.spans(question, text), texts)


class _Reader(OnnxModel):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder, "roberta-int8", "roberta.")
        self._tokenizer.enable_truncation(_WINDOW)

    def spans(self, question: str, text: str) -> list[Span]:
        tokens = self._tokenizer.encode(question, text)
        positions = _FIRST_POSITION + np.arange(len(tokens))
        states = self._states({"word": tokens.ids, "token_type": 0, "position": positions})
        starts, ends = self._dense("qa_outputs", states).T
        inside = [at for at, part in enumerate(tokens.sequence_ids) if part == 1]
        offsets, none = np.array(tokens.offsets)[inside], float(starts[0] + ends[0])
        return [
            Span(int(offsets[first, 0]), int(offsets[last, 1]), logit, logit - none)
            for first, last, logit in _best_pairs(starts[inside], ends[inside])
        ]


def _best_pairs(starts: Floats, ends: Floats) -> list[tuple[int, int, float]]:
    lengths = np.arange(len(ends)) - np.arange(len(starts))[:, None]
    sums = np.where((lengths >= 0) & (lengths < _LONGEST_SPAN), starts[:, None] + ends, -np.inf)
    found: list[tuple[int, int, float]] = []
    while len(found) < _SPANS_KEPT and sums.max(initial=-np.inf) > -np.inf:
        first, last = divmod(int(sums.argmax()), len(ends))
        found.append((first, last, float(sums[first, last])))
        sums[: last + 1, first:] = -np.inf
    return found
