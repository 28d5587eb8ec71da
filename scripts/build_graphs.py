"""Writes the ONNX graphs that `workbench/encoders/minilm.py` runs.

They hold no weights. Each weight is named as in the model's own file, and is supplied on loading.
They are made ahead of time because importing `onnx` takes longer than a whole recall.
"""

import onnx

from workbench.encoders.minilm import graph_file

LAYERS, HEADS, WIDTH, INNER = 6, 12, 384, 1536
_FLOAT, _INT8 = onnx.TensorProto.FLOAT, onnx.TensorProto.INT8


class _Graph:
    """Each method adds an operation, and returns the name of its result."""

    def __init__(self, *, int8: bool) -> None:
        self._int8 = int8
        self.nodes: list[onnx.NodeProto] = []
        self.weights: list[onnx.TensorProto] = []

    def apply(self, operator: str, *inputs: str, **attributes: float) -> str:
        domain, _, name = operator.rpartition(".")
        result = f"{name}_{len(self.nodes)}"
        self.nodes.append(onnx.helper.make_node(name, inputs, [result], None, None, domain))
        self.nodes[-1].attribute.extend(onnx.helper.make_attribute(*a) for a in attributes.items())
        return result

    def weight(self, name: str, *shape: int, kind: int = _FLOAT) -> str:
        tensor = onnx.TensorProto(name=name, dims=shape, data_type=kind)
        tensor.data_location = onnx.TensorProto.EXTERNAL
        tensor.external_data.add(key="location", value="supplied")
        self.weights.append(tensor)
        return name

    def dense(self, name: str, x: str, inputs: int = WIDTH, outputs: int = WIDTH) -> str:
        bias = self.weight(f"{name}.bias", outputs)
        if not self._int8:
            weight = self.weight(f"{name}.weight", outputs, inputs)
            return self.apply("Gemm", x, weight, bias, transB=1)
        weight = self.weight(f"{name}.weight", inputs, outputs, kind=_INT8)
        scale = self.weight(f"{name}.weight.scale", outputs)
        return self.apply("com.microsoft.DynamicQuantizeMatMul", x, weight, scale, "", bias)

    def norm(self, name: str, x: str) -> str:
        weights = (self.weight(f"{name}.LayerNorm.{part}", WIDTH) for part in ("weight", "bias"))
        return self.apply("LayerNormalization", x, *weights, epsilon=1e-12)

    def attention(self, name: str, x: str) -> str:
        parts = (self.dense(f"{name}.{part}", x) for part in ("query", "key", "value"))
        batches = (self.apply("Unsqueeze", part, "batch_axis") for part in parts)
        mixed = self.apply("com.microsoft.MultiHeadAttention", *batches, num_heads=HEADS)
        return self.apply("Squeeze", mixed, "batch_axis")

    def layer(self, name: str, x: str) -> str:
        y = self.attention(f"{name}.attention.self", x)
        y = self.dense(f"{name}.attention.output.dense", y)
        x = self.norm(f"{name}.attention.output", self.apply("Add", x, y))
        y = self.apply("Gelu", self.dense(f"{name}.intermediate.dense", x, outputs=INNER))
        y = self.dense(f"{name}.output.dense", y, inputs=INNER)
        return self.norm(f"{name}.output", self.apply("Add", x, y))


def build(*, int8: bool) -> onnx.ModelProto:
    """BERT's encoder for one text: from its tokens' embeddings to their last states."""
    graph, helper = _Graph(int8=int8), onnx.helper
    x = graph.norm("embeddings", "tokens")
    for number in range(LAYERS):
        x = graph.layer(f"encoder.layer.{number}", x)
    first, last = (helper.make_tensor_value_info(n, _FLOAT, ["n", WIDTH]) for n in ("tokens", x))
    axis = helper.make_tensor("batch_axis", onnx.TensorProto.INT64, [1], [0])
    return helper.make_model(
        helper.make_graph(graph.nodes, "minilm", [first], [last], [axis, *graph.weights]),
        ir_version=9,
        opset_imports=[helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)],
    )


if __name__ == "__main__":
    for int8 in (False, True):
        graph_file(int8=int8).write_bytes(build(int8=int8).SerializeToString())
