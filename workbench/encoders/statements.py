"""Whether a message states the answer to a question, or only touches on its subject.

Small sets of weights, which `scripts/train_statements.py` makes, adapt three models to it. From the
quickest to the surest, they go by vectors, by reading and by judging. All give log odds.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from workbench.encoders import cross_encoder
from workbench.encoders.deberta import Deberta
from workbench.encoders.minilm import MiniLM
from workbench.encoders.models import DEFAULT_MODEL, INT8, shared_model
from workbench.encoders.onnx_model import Floats, on_all_cores

JUDGE = "mixedbread-ai/mxbai-rerank-xsmall-v1"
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
    model = shared_model("The cross-encoder", cross_encoder.MODEL, _reader, "rerank=False")
    return model.logits([(question, message) for message in messages])


def by_judging(question: str, messages: Sequence[str]) -> list[float]:
    model = shared_model("The cross-encoder", JUDGE, _judge, "rerank=False")
    return on_all_cores(lambda message: model.logits((question, message)).item(), messages)


def _shifted(side: str, vectors: Floats) -> Floats:
    weights, scaled = _weights("vectors"), SCALE * vectors
    hidden = np.maximum(scaled @ weights[f"{side}.1.weight"].T + weights[f"{side}.1.bias"], 0)
    shifts: Floats = hidden @ weights[f"{side}.3.weight"].T + weights[f"{side}.3.bias"]
    shifts[:, : vectors.shape[1]] += scaled
    return shifts


def _reader(folder: Path) -> MiniLM:
    return MiniLM(folder, WINDOW, _changes("reading"), int8=True)


def _judge(folder: Path) -> Deberta:
    return Deberta(folder, "deberta-xsmall-int8", WINDOW, _changes("judging"))


def _changes(name: str) -> dict[str, Floats]:
    """Each is stored as the product of two thin matrices."""
    factors = _weights(name)
    parts = (key.removesuffix(".up") for key in factors if key.endswith(".up"))
    return {f"{part}.weight": factors[f"{part}.up"] @ factors[f"{part}.down"] for part in parts}


@cache
def _weights(name: str) -> dict[str, Floats]:
    from safetensors.numpy import load_file

    return {key: values.astype(np.float32) for key, values in load_file(weights_file(name)).items()}
