"""A small model that reads a question and a text together, and says how well they fit."""

import threading
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from workbench.encoders import hub, minilm
from workbench.encoders.models import is_on_gpu, loading, without_bars

if TYPE_CHECKING:
    from sentence_transformers import CrossEncoder

MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"
_WINDOW = 384
_GPU_BATCH = 32
# It is loaded once, and in PyTorch calls must not overlap: its tokenizer changes its own settings.
_lock = threading.Lock()


def logits(question: str, texts: Sequence[str]) -> list[float]:
    """From about -11, for an unrelated text, to 11."""
    pairs = [(question, text) for text in texts]
    advice = "Check the network, or use judge='words'."
    with _lock, loading(f"The judge {MODEL!r}", advice):
        model = minilm.load(MODEL, _WINDOW) or _load(MODEL)
    return _read(model, pairs)


def logits_of_pairs(pairs: Sequence[tuple[str, str]], name: str) -> list[float]:
    """For re-ranking, where speed counts for more than the last digit."""
    advice = "Run `workbench fetch` where there is a network, or pass rerank=False."
    with _lock, loading(f"The re-ranker {name!r}", advice):
        is_ours = name == MODEL and not minilm.has_gpu()
        model = (is_ours and minilm.load(MODEL, _WINDOW, int8=True)) or _load(name)
    return _read(model, pairs)


def _read(model: "minilm.MiniLM | CrossEncoder", pairs: Sequence[tuple[str, str]]) -> list[float]:
    if isinstance(model, minilm.MiniLM):
        return model.logits(pairs)
    import torch

    with _lock:
        # On a CPU, padding to the longest text costs more than a batch saves.
        scores = model.predict(
            list(pairs),
            batch_size=_GPU_BATCH if is_on_gpu(model) else 1,
            activation_fn=torch.nn.Identity(),
            show_progress_bar=False,
        )
    return [float(score) for score in scores]


@cache
def _load(name: str) -> "CrossEncoder":
    from sentence_transformers import CrossEncoder

    with without_bars():
        try:
            return CrossEncoder(name, max_length=_WINDOW, local_files_only=True)
        except (OSError, ValueError, TypeError):
            hub.require_reachable(name)
            return CrossEncoder(name, max_length=_WINDOW)
