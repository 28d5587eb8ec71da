"""A small model that reads a question and a text together, and says how well they fit."""

import threading
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from workbench.encoders import hub
from workbench.encoders.models import is_on_gpu, without_bars
from workbench.errors import EmbedderError

if TYPE_CHECKING:
    from sentence_transformers import CrossEncoder

MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"
_WINDOW = 384
_GPU_BATCH = 32
# A fast tokenizer changes its own truncation settings, so calls must not overlap.
_lock = threading.Lock()


def logits(question: str, texts: Sequence[str]) -> list[float]:
    """From about -11, for an unrelated text, to 11."""
    with _lock:
        model = _load()
        import torch

        # On a CPU, padding to the longest text costs more than a batch saves.
        scores = model.predict(
            [(question, text) for text in texts],
            batch_size=_GPU_BATCH if is_on_gpu(model) else 1,
            activation_fn=torch.nn.Identity(),
            show_progress_bar=False,
        )
    return [float(score) for score in scores]


@cache
def _load() -> "CrossEncoder":
    try:
        from sentence_transformers import CrossEncoder

        with without_bars():
            try:
                model: CrossEncoder = CrossEncoder(MODEL, max_length=_WINDOW, local_files_only=True)
            except (OSError, ValueError, TypeError):
                hub.require_reachable(MODEL)
                model = CrossEncoder(MODEL, max_length=_WINDOW)
    except Exception as error:
        reason = str(error).strip().split("\n")[0]
        raise EmbedderError(
            f"The judge {MODEL!r} could not be loaded ({reason}). Check the network, or use "
            "judge='words'."
        ) from error
    return model
