"""DeBERTa-v3 cross-encoders on a CPU. They know the distance between tokens, not their places."""

import math
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from workbench.encoders.onnx_model import Floats, OnnxModel

LAYERS, HEAD_WIDTH = 12, 64
# Distances between tokens are told apart up to half of this, and by their logarithm beyond.
REACH = 256
_FARTHEST = 511


class Deberta(OnnxModel):
    def __init__(
        self, folder: Path, graph: str, window: int, changes: Mapping[str, Floats] | None = None
    ) -> None:
        super().__init__(folder, graph, "deberta.", changes)
        self._tokenizer.enable_truncation(window)
        self._heads = len(self._weights["pooler.dense.bias"]) // HEAD_WIDTH

    def rank_of(self, word: str) -> float:
        rank: int | None = self._tokenizer.token_to_id(f"▁{word}")
        return math.inf if rank is None else rank

    def logits(self, pair: tuple[str, str]) -> Floats:
        """One for each class."""
        ids = self._tokenizer.encode(*pair).ids
        rows = _distances(len(ids))
        # A short text needs few of the rows, and multiplying by all would be a third of the work.
        start, end = np.array([[rows.min()], [rows.max() + 1]])
        distances = np.tile(rows - start, (self._heads, 1, 1))
        first = self._states({"word": ids}, distances=distances, start=start, end=end)[0]
        pooled = self._dense("pooler.dense", first)
        gelu = pooled * (1 + np.array([math.erf(x) for x in pooled / math.sqrt(2)], np.float32)) / 2
        return self._dense("classifier", gelu)

    def _derived_weights(self) -> dict[str, Floats]:
        """Each layer's key and query for every distance, by head. They depend on no text."""
        weights, rows = self._weights, self._weights["encoder.rel_embeddings.weight"]
        rows = (rows - rows.mean(1, keepdims=True)) / np.sqrt(rows.var(1, keepdims=True) + 1e-7)
        rows = rows * weights["encoder.LayerNorm.weight"] + weights["encoder.LayerNorm.bias"]
        parts = (f"{n}.attention.self.{p}_proj" for n in range(LAYERS) for p in ("key", "query"))
        return {
            f"encoder.layer.{part}.of_distance": np.ascontiguousarray(
                self._dense(f"encoder.layer.{part}", rows).T.reshape(-1, HEAD_WIDTH, len(rows))
            )
            for part in parts
        }


def _distances(count: int) -> np.ndarray:
    """For each pair of tokens, the row of their distance."""
    exact, steps = REACH // 2, np.arange(count)[:, None] - np.arange(count)
    share = np.log(np.maximum(abs(steps), exact) / exact) / math.log(_FARTHEST / exact)
    rounded = np.sign(steps) * (exact + np.ceil(share * (exact - 1)))
    return REACH + np.where(abs(steps) <= exact, steps, rounded).astype(np.int64)
