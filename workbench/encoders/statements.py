"""Whether a message states the answer to a question, or only touches on its subject.

Two small sets of weights, which `scripts/train_statements.py` makes, adapt the default embedder and
the cross-encoder to it. Both give log odds.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from workbench.encoders import cross_encoder
from workbench.encoders.minilm import MiniLM
from workbench.encoders.models import DEFAULT_MODEL, INT8, model_for_answers
from workbench.encoders.onnx_model import Floats

WIDTH = 384
# About the root of that, so that a vector's parts are near 1.
SCALE = 20.0
# Most messages answer nothing.
PRIOR = -8.0
WINDOW = 128


def weights_file(name: str) -> Path:
    return Path(__file__).with_name(f"statements-{name}.safetensors")


def suits(embedder: str | None, question: Floats | None) -> bool:
    """Whether `by_vectors` can read these vectors. A user's embedder may have any name."""
    is_default = embedder in (DEFAULT_MODEL, DEFAULT_MODEL + INT8)
    return is_default and question is not None and len(question) == WIDTH


def by_vectors(question: Floats, messages: Floats) -> Floats:
    """For each row of `messages`."""
    asked, said = _shifted("question", question[None])[0], _shifted("message", messages)
    cosines = said[:, :-1] @ asked / np.linalg.norm(said[:, :-1], axis=1) / np.linalg.norm(asked)
    odds: Floats = SCALE * cosines + said[:, -1] + PRIOR
    return odds


def by_reading(question: str, messages: Sequence[str]) -> list[float]:
    model = model_for_answers("The cross-encoder", cross_encoder.MODEL, _Adapted, "rerank=False")
    return model.logits([(question, message) for message in messages])


def _shifted(side: str, vectors: Floats) -> Floats:
    weights, scaled = _weights("vectors"), SCALE * vectors
    hidden = np.maximum(scaled @ weights[f"{side}.1.weight"].T + weights[f"{side}.1.bias"], 0)
    shifts: Floats = hidden @ weights[f"{side}.3.weight"].T + weights[f"{side}.3.bias"]
    shifts[:, : vectors.shape[1]] += scaled
    return shifts


class _Adapted(MiniLM):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder, WINDOW, int8=True)

    def _derived_weights(self) -> dict[str, Floats]:
        added = _weights("reading")
        names = (name.removesuffix(".up") for name in added if name.endswith(".up"))
        return {
            f"{n}.weight": self._weights[f"{n}.weight"] + added[f"{n}.up"] @ added[f"{n}.down"]
            for n in names
        }


@cache
def _weights(name: str) -> dict[str, Floats]:
    from safetensors.numpy import load_file

    return {key: values.astype(np.float32) for key, values in load_file(weights_file(name)).items()}
