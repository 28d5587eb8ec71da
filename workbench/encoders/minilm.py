"""The default embedder and the cross-encoder on a CPU, run by onnxruntime and without PyTorch.

Both are BERT encoders of one shape. Its graph ships with this package (`scripts/build_graphs.py`),
and takes the weights from the file that PyTorch would read, so there is only one download.
"""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from workbench.encoders import hub
from workbench.errors import EmbedderError

Floats: TypeAlias = NDArray[np.float32]
T = TypeVar("T")

FILES = _WEIGHTS, _TOKENIZER = "model.safetensors", "tokenizer.json"
_NVIDIA_DRIVERS = (
    "/proc/driver/nvidia",
    "/dev/nvidiactl",
    "/usr/lib/wsl/lib/libcuda.so.1",
    "$SYSTEMROOT/System32/nvcuda.dll",
)
# Not 127: without VNNI, an x86 CPU adds pairs of products in 16 bits, and they would overflow.
_LARGEST_INT8 = 63


class MiniLM:
    """It reads each text alone, on one thread. So nothing is padded, a result depends on no
    other text, and a fork lacks no threads."""

    def __init__(self, folder: Path, window: int, *, int8: bool = False) -> None:
        from safetensors.numpy import load_file

        self._folder = folder
        self._tokenizer = self._new_tokenizer()
        self._tokenizer.enable_truncation(window)
        self._weights = {
            name.removeprefix("bert."): weight
            for name, weight in load_file(folder / _WEIGHTS).items()
        }
        if int8:
            self._weights |= _quantized(self._weights)
        self._session = _session(graph_file(int8=int8), self._weights)

    def count_tokens(self, text: str) -> int:
        return len(self._counter.encode(text, add_special_tokens=False))

    def embed(self, texts: Sequence[str]) -> list[Floats]:
        return _on_all_cores(lambda text: self._states(text).mean(axis=0), texts)

    def logits(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        firsts = _on_all_cores(lambda pair: self._states(*pair)[0].copy(), pairs)
        pooled = (np.tanh(self._dense("pooler.dense", first)) for first in firsts)
        return [self._dense("classifier", row).item() for row in pooled]

    def _states(self, *texts: str) -> Floats:
        """A row for each token of a text, or of two that are read together."""
        tokens = self._tokenizer.encode(*texts)
        rows = {"word": tokens.ids, "token_type": tokens.type_ids, "position": range(len(tokens))}
        summed = sum(self._weights[f"embeddings.{k}_embeddings.weight"][r] for k, r in rows.items())
        states: Floats = self._session.run(None, {"tokens": summed})[0]
        return states

    def _dense(self, name: str, row: Floats) -> Floats:
        result: Floats = self._weights[f"{name}.weight"] @ row + self._weights[f"{name}.bias"]
        return result

    @cached_property
    def _counter(self) -> Any:
        return self._new_tokenizer()

    def _new_tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_str((self._folder / _TOKENIZER).read_text("utf-8"))
        tokenizer.no_padding()
        tokenizer.no_truncation()
        return tokenizer


@cache
def load(name: str, window: int, *, int8: bool = False) -> MiniLM | None:
    """Downloads it if need be. None if it is for PyTorch: on a GPU, or from older files."""
    if not int8 and has_gpu():
        return None
    # Before the download, which is of no use without it.
    _runtime()
    folder = hub.folder_with(name, *FILES)
    if folder is None:
        if not int8 and _has_pytorch() and hub.is_whole(hub.cache(), name):
            return None
        hub.require_reachable(name)
        folder = hub.download(name, hub.cache())
    try:
        return MiniLM(folder, window, int8=int8)
    # Each library has its own errors, and `tokenizers` raises a plain Exception.
    except Exception as error:
        reason = str(error).strip().split("\n")[0]
        raise EmbedderError(
            f"{name!r} could not be loaded ({reason}). Delete {folder.parents[1]} if it is "
            "damaged, and run `workbench fetch`."
        ) from error


def graph_file(*, int8: bool) -> Path:
    return Path(__file__).with_name("minilm-int8.onnx" if int8 else "minilm.onnx")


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


def _runtime() -> Any:
    # Otherwise importing it writes a device id, and starts sending reports to its makers.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    return onnxruntime


def _session(graph: Path, weights: dict[str, Any]) -> Any:
    """`weights` must outlive it."""
    onnxruntime = _runtime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4  # Errors are raised as well.
    options.enable_mem_pattern = False  # It would keep a plan for each length of text.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    names = [name for name in weights if name.startswith(("encoder.", "embeddings.LayerNorm."))]
    values = [onnxruntime.OrtValue.ortvalue_from_numpy(weights[name]) for name in names]
    options.add_external_initializers(names, values)
    return onnxruntime.InferenceSession(graph.read_bytes(), options, ["CPUExecutionProvider"])


def _quantized(weights: dict[str, Any]) -> dict[str, Any]:
    """The encoder's matrices as whole numbers, with a scale for each output."""
    changed = {}
    for name, weight in weights.items():
        if name.startswith("encoder.") and weight.ndim == 2:
            scale = np.abs(weight).max(axis=1) / _LARGEST_INT8
            changed[name] = np.rint(weight.T / scale).astype(np.int8, order="C")
            changed[f"{name}.scale"] = scale
    return changed


def _cores() -> int:
    asked = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    if asked.isdecimal() and int(asked):
        return int(asked)
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _on_all_cores(function: Callable[[T], Floats], texts: Sequence[T]) -> list[Floats]:
    """An error or an interrupt waits only for the texts in hand.

    A `ThreadPoolExecutor` would refuse a caller whose program's main thread has ended.
    """
    waiting, done, errors = deque(enumerate(texts)), {}, []

    def work() -> None:
        while True:
            try:
                number, text = waiting.popleft()
            except IndexError:
                return
            try:
                done[number] = function(text)
            except Exception as error:
                errors.append(error)
                waiting.clear()

    helpers = [threading.Thread(target=work) for _ in range(min(_cores(), len(texts)) - 1)]
    try:
        for helper in helpers:
            helper.start()
        work()
    finally:
        waiting.clear()
        for helper in filter(threading.Thread.is_alive, helpers):
            helper.join()
    if errors:
        raise errors[0]
    return [done[number] for number in range(len(texts))]
