"""Running a small transformer on a CPU, by onnxruntime and without PyTorch.

The graphs ship with this package (`scripts/build_graphs.py`). They take the weights from the file
that PyTorch would read, so there is only one download.
"""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from workbench.encoders import hub
from workbench.errors import EmbedderError

Floats: TypeAlias = NDArray[np.float32]
T = TypeVar("T")
R = TypeVar("R")

FILES = _WEIGHTS, _TOKENIZER = "model.safetensors", "tokenizer.json"
_IN_GRAPH = ("encoder.layer.", "embeddings.LayerNorm.")
# Not 127: without VNNI, an x86 CPU adds pairs of products in 16 bits, and they would overflow.
_LARGEST_INT8 = 63


class OnnxModel:
    """It reads each text alone, on one thread. So nothing is padded, a result depends on no
    other text, and a fork lacks no threads. `changes` are added to the weights that they name."""

    def __init__(
        self, folder: Path, graph: str, prefix: str, changes: Mapping[str, Floats] | None = None
    ) -> None:
        from safetensors.numpy import load_file

        self._folder = folder
        self._tokenizer = self._new_tokenizer()
        self._weights = {
            name.removeprefix(prefix): weight.astype(np.float32, copy=False)
            for name, weight in load_file(folder / _WEIGHTS).items()
        }
        self._weights |= {name: self._weights[name] + by for name, by in (changes or {}).items()}
        self._weights |= self._derived_weights()
        self._weights |= _quantized(self._weights) if graph.endswith("int8") else {}
        self._session = _session(graph_file(graph), self._weights)

    def _derived_weights(self) -> dict[str, Floats]:
        return {}

    def _states(self, rows: dict[str, Any], **inputs: Any) -> Floats:
        """A row for each token. `rows` has their numbers in each table of embeddings."""
        summed = sum(self._weights[f"embeddings.{k}_embeddings.weight"][r] for k, r in rows.items())
        states: Floats = self._session.run(None, {"tokens": summed, **inputs})[0]
        return states

    def _dense(self, name: str, rows: Floats) -> Floats:
        result: Floats = (self._weights[f"{name}.weight"] @ rows.T).T + self._weights[
            f"{name}.bias"
        ]
        return result

    def _new_tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_str((self._folder / _TOKENIZER).read_text("utf-8"))
        tokenizer.no_padding()
        tokenizer.no_truncation()
        return tokenizer


def loaded(name: str, make: Callable[[Path], T]) -> T:
    """From the model's folder, which is downloaded if need be."""
    # Before the download, which is of no use without it.
    runtime()
    folder = hub.folder_with(name, *FILES)
    if folder is None:
        hub.require_reachable(name)
        folder = hub.download(name, hub.cache())
    try:
        return make(folder)
    # Each library has its own errors, and `tokenizers` raises a plain Exception.
    except Exception as error:
        reason = str(error).strip().split("\n")[0]
        raise EmbedderError(
            f"{name!r} could not be loaded ({reason}). Delete {folder.parents[1]} if it is "
            "damaged, and run `workbench fetch`."
        ) from error


def graph_file(name: str) -> Path:
    return Path(__file__).with_name(f"{name}.onnx")


def runtime() -> Any:
    # Otherwise importing it writes a device id, and starts sending reports to its makers.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    return onnxruntime


def _session(graph: Path, weights: dict[str, Any]) -> Any:
    """`weights` must outlive it."""
    onnxruntime = runtime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4  # Errors are raised as well.
    options.enable_mem_pattern = False  # It would keep a plan for each length of text.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    names = [name for name in weights if name.startswith(_IN_GRAPH)]
    values = [onnxruntime.OrtValue.ortvalue_from_numpy(weights[name]) for name in names]
    options.add_external_initializers(names, values)
    return onnxruntime.InferenceSession(graph.read_bytes(), options, ["CPUExecutionProvider"])


def _quantized(weights: dict[str, Any]) -> dict[str, Any]:
    """The encoder's matrices as whole numbers, with a scale for each output."""
    changed = {}
    for name, weight in weights.items():
        if name.startswith(_IN_GRAPH) and weight.ndim == 2:
            scale = np.abs(weight).max(axis=1) / _LARGEST_INT8
            changed[name] = np.rint(weight.T / scale).astype(np.int8, order="C")
            changed[f"{name}.scale"] = scale
    return changed


def _cores() -> int:
    asked = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    if asked.isdecimal() and int(asked):
        return int(asked)
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def on_all_cores(function: Callable[[T], R], texts: Sequence[T]) -> list[R]:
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
