"""A small model that reads a question and a text together, and says how well they fit."""

import os
import threading
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from workbench.encoders import hub, minilm
from workbench.encoders.models import is_on_gpu, loading, without_bars
from workbench.errors import EmbedderError

if TYPE_CHECKING:
    from sentence_transformers import CrossEncoder

MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"
_WINDOW = 384
_GPU_BATCH = 32
# It is loaded once, and in PyTorch calls must not overlap: its tokenizer changes its own settings.
_lock = threading.Lock()


def logits(pairs: Sequence[tuple[str, str]], name: str = MODEL) -> list[float]:
    """For each question and text. `MODEL` gives from about -11, for an unrelated text, to 11."""
    model = _model(name)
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


def _model(name: str) -> "minilm.MiniLM | CrossEncoder":
    """The re-ranker and the judge of answers share `MODEL`, which on a CPU runs in int8."""
    if name == MODEL:
        advice = "Run `workbench fetch` where there is a network."
        without = "pass rerank=False, and judge='words' to `ask` and chat"
    else:
        advice = "Check its name or folder. `workbench fetch NAME` downloads a model."
        without = "pass rerank=False"
    try:
        with _lock, loading(f"The cross-encoder {name!r}", advice):
            is_on_cpu = name == MODEL and not minilm.has_gpu()
            return (is_on_cpu and minilm.load(MODEL, _WINDOW, int8=True)) or _load(name)
    except EmbedderError as error:
        raise EmbedderError(f"{error} To do without it, {without}.") from error


@cache
def _load(name: str) -> "CrossEncoder":
    place = os.path.expanduser(name)  # noqa: PTH111 - Path's raises for an unknown user
    if not (os.path.isdir(place) or hub.is_name(name)):  # noqa: PTH112 - and for a long name
        raise EmbedderError(f"{name!r} is no folder, and no model's full name, such as {MODEL!r}.")
    from sentence_transformers import CrossEncoder
    from transformers import AutoConfig

    if not os.path.isdir(place):  # noqa: PTH112
        if not hub.is_whole(hub.cache(), name):
            hub.require_reachable(name)
            hub.download(name, hub.cache())
        place = str(hub.folder_with(name))
    # Left unsaid, it would ask on the terminal whether to run a model's own code.
    config = AutoConfig.from_pretrained(place, local_files_only=True, trust_remote_code=False)
    _require_one_score(name, config)
    window = min(_WINDOW, getattr(config, "max_position_embeddings", _WINDOW))
    with without_bars():
        return CrossEncoder(place, max_length=window, local_files_only=True)


def _require_one_score(name: str, config: Any) -> None:
    """Any other model would load all the same, with a head of random weights."""
    kind = (config.architectures or ["model of no stated kind"])[0]
    if not kind.endswith("ForSequenceClassification"):
        found = f"is a {kind}"
    elif config.num_labels != 1:
        found = f"gives {config.num_labels} scores"
    else:
        return
    raise EmbedderError(
        f"A re-ranker must be a cross-encoder that gives one score, such as {MODEL!r}; {name!r} "
        f"{found}. Any other model can be wrapped in a function (question, texts) -> scores."
    )
