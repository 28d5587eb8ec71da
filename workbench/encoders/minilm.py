"""The default embedder and the cross-encoder on a CPU. Both are BERT encoders of one shape."""

import os
import sys
from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

import numpy as np

from workbench.encoders import hub
from workbench.encoders.onnx_model import FILES, Floats, OnnxModel, loaded, on_all_cores

_NVIDIA_DRIVERS = (
    "/proc/driver/nvidia",
    "/dev/nvidiactl",
    "/usr/lib/wsl/lib/libcuda.so.1",
    "$SYSTEMROOT/System32/nvcuda.dll",
)


class MiniLM(OnnxModel):
    def __init__(
        self,
        folder: Path,
        window: int,
        changes: Mapping[str, Floats] | None = None,
        *,
        int8: bool = False,
    ) -> None:
        super().__init__(folder, "minilm-int8" if int8 else "minilm", "bert.", changes)
        self._tokenizer.enable_truncation(window)

    def count_tokens(self, text: str) -> int:
        return len(self._counter.encode(text, add_special_tokens=False))

    def embed(self, texts: Sequence[str]) -> list[Floats]:
        return on_all_cores(lambda text: self._read(text).mean(axis=0), texts)

    def logits(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        firsts = on_all_cores(lambda pair: self._read(*pair)[0].copy(), pairs)
        pooled = (np.tanh(self._dense("pooler.dense", first)) for first in firsts)
        return [self._dense("classifier", row).item() for row in pooled]

    def _read(self, *texts: str) -> Floats:
        """A text, or two that are read together."""
        tokens = self._tokenizer.encode(*texts)
        return self._states(
            {"word": tokens.ids, "token_type": tokens.type_ids, "position": range(len(tokens))}
        )

    @cached_property
    def _counter(self) -> Any:
        return self._new_tokenizer()


@cache
def load(name: str, window: int, *, int8: bool = False) -> MiniLM | None:
    """Downloads it if need be. None if it is for PyTorch: on a GPU, or from older files."""
    if not int8 and (has_gpu() or _has_older_files(name)):
        return None
    return loaded(name, lambda folder: MiniLM(folder, window, int8=int8))


def _has_older_files(name: str) -> bool:
    return not hub.folder_with(name, *FILES) and _has_pytorch() and hub.is_whole(hub.cache(), name)


def has_gpu() -> bool:
    """Only PyTorch can tell, but it takes seconds to import, so first there must be a sign.

    Being a Mac is no sign, or every recall on one would wait.
    """
    if not _has_pytorch():
        return False
    build = version("torch").partition("+")[2]
    has_driver = any(Path(os.path.expandvars(file)).exists() for file in _NVIDIA_DRIVERS)
    is_hidden = os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1")
    has_sign = build.startswith(("rocm", "xpu")) or (has_driver and build != "cpu")
    if "torch" not in sys.modules and (is_hidden or not has_sign):
        return False
    import torch

    kinds = (torch.cuda, torch.backends.mps, getattr(torch, "xpu", torch.cuda))
    return any(kind.is_available() for kind in kinds)


def _has_pytorch() -> bool:
    try:
        return bool(version("sentence-transformers") and version("torch"))
    except PackageNotFoundError:
        return False
