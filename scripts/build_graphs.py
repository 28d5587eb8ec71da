"""Writes the ONNX graphs that `workbench/encoders/onnx_model.py` runs.

They hold no weights. Each weight is named as in the model's own file, and is supplied on loading.
They are made ahead of time because importing `onnx` takes longer than a whole recall.
"""

from typing import Any, NamedTuple

import onnx

from workbench.encoders import deberta
from workbench.encoders.onnx_model import graph_file

_FLOAT, _INT8, _INT64 = onnx.TensorProto.FLOAT, onnx.TensorProto.INT8, onnx.TensorProto.INT64


class Shape(NamedTuple):
    layers: int
    heads: int
    width: int
    epsilon: float


SHAPES = {
    "minilm": Shape(6, 12, 384, 1e-12),
    "minilm-int8": Shape(6, 12, 384, 1e-12),
    "roberta-int8": Shape(6, 12, 768, 1e-5),
    "deberta": Shape(deberta.LAYERS, 12, 768, 1e-7),
    "deberta-xsmall-int8": Shape(deberta.LAYERS, 6, 384, 1e-7),
}


class _Graph:
    """Each method adds an operation, and returns the name of its result."""

    def __init__(self, name: str) -> None:
        self._int8, self._shape = name.endswith("int8"), SHAPES[name]
        self.nodes: list[onnx.NodeProto] = []
        self.weights: list[onnx.TensorProto] = []
        self.inputs = [
            onnx.helper.make_tensor_value_info("tokens", _FLOAT, ["n", self._shape.width])
        ]
        self.constant("batch_axis", 0)

    def constant(self, name: str, *values: int) -> None:
        self.weights.append(onnx.helper.make_tensor(name, _INT64, [len(values)], values))

    def apply(self, operator: str, *inputs: str, **attributes: Any) -> str:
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

    def dense(self, name: str, x: str, inputs: int = 1, outputs: int = 1) -> str:
        """`inputs` and `outputs` are in widths of the model."""
        inputs, outputs = inputs * self._shape.width, outputs * self._shape.width
        bias = self.weight(f"{name}.bias", outputs)
        if not self._int8:
            weight = self.weight(f"{name}.weight", outputs, inputs)
            return self.apply("Gemm", x, weight, bias, transB=1)
        weight = self.weight(f"{name}.weight", inputs, outputs, kind=_INT8)
        scale = self.weight(f"{name}.weight.scale", outputs)
        return self.apply("com.microsoft.DynamicQuantizeMatMul", x, weight, scale, "", bias)

    def norm(self, name: str, x: str) -> str:
        parts = (f"{name}.LayerNorm.{part}" for part in ("weight", "bias"))
        weights = (self.weight(part, self._shape.width) for part in parts)
        return self.apply("LayerNormalization", x, *weights, epsilon=self._shape.epsilon)

    def attention(self, name: str, x: str) -> str:
        return self.mixed([self.dense(f"{name}.{part}", x) for part in ("query", "key", "value")])

    def mixed(self, parts: list[str], *bias: str, **scale: float) -> str:
        batches = [self.apply("Unsqueeze", part, "batch_axis") for part in parts]
        attention, heads = "com.microsoft.MultiHeadAttention", self._shape.heads
        mixed = self.apply(attention, *batches, *bias, num_heads=heads, **scale)
        return self.apply("Squeeze", mixed, "batch_axis")

    def layer(self, name: str, x: str) -> str:
        y = self.attention(f"{name}.attention.self", x)
        y = self.dense(f"{name}.attention.output.dense", y)
        x = self.norm(f"{name}.attention.output", self.apply("Add", x, y))
        y = self.apply("Gelu", self.dense(f"{name}.intermediate.dense", x, outputs=4))
        y = self.dense(f"{name}.output.dense", y, inputs=4)
        return self.norm(f"{name}.output", self.apply("Add", x, y))


class _DebertaGraph(_Graph):
    """Its attention also weighs each token's query and key against the distance to the other."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        heads, self._size = self._shape.heads, self._shape.width // self._shape.heads
        self._scale = (3 * self._size) ** -0.5
        shapes: dict[str, Any] = {"distances": [heads, "n", "n"], "start": [1], "end": [1]}
        self.inputs += [onnx.helper.make_tensor_value_info(n, _INT64, s) for n, s in shapes.items()]
        self.constant("last_axis", -1)
        self.constant("by_head", -1, heads, self._size)
        self.weights.append(onnx.helper.make_tensor("scale", _FLOAT, [], [self._scale]))
        self._reversed = self.apply("Transpose", "distances", perm=[0, 2, 1])

    def attention(self, name: str, x: str) -> str:
        parts = [self.dense(f"{name}.{part}_proj", x) for part in ("query", "key", "value")]
        of_query = self._against(parts[0], f"{name}.key_proj", "distances")
        of_key = self._against(parts[1], f"{name}.query_proj", self._reversed)
        both = self.apply("Add", of_query, self.apply("Transpose", of_key, perm=[0, 2, 1]))
        bias = self.apply("Unsqueeze", self.apply("Mul", both, "scale"), "batch_axis")
        return self.mixed(parts, "", "", bias, scale=self._scale)

    def _against(self, x: str, name: str, distances: str) -> str:
        heads = self.apply("Transpose", self.apply("Reshape", x, "by_head"), perm=[1, 0, 2])
        sizes = self._shape.heads, self._size, 2 * deberta.REACH
        table = self.weight(f"{name}.of_distance", *sizes)
        needed = self.apply("Slice", table, "start", "end", "last_axis")
        products = self.apply("MatMul", heads, needed)
        return self.apply("GatherElements", products, distances, axis=2)


def build(name: str) -> onnx.ModelProto:
    """An encoder for one text: from its tokens' embeddings to their last states."""
    graph, helper = (_DebertaGraph if name.startswith("deberta") else _Graph)(name), onnx.helper
    x = graph.norm("embeddings", "tokens")
    for number in range(SHAPES[name].layers):
        x = graph.layer(f"encoder.layer.{number}", x)
    last = helper.make_tensor_value_info(x, _FLOAT, ["n", SHAPES[name].width])
    return helper.make_model(
        helper.make_graph(graph.nodes, name, graph.inputs, [last], graph.weights),
        ir_version=9,
        opset_imports=[helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)],
    )


if __name__ == "__main__":
    for name in SHAPES:
        graph_file(name).write_bytes(build(name).SerializeToString())
