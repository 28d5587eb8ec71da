"""What a node's type of memory says about it."""

from typing import NamedTuple

from workbench.graph.records import Node


class Traits(NamedTuple):
    importance: float
    fading_per_day: float
    reliability: float


TRAITS = {
    "factual": Traits(0.3, 0.03, 0.85),
    "episodic": Traits(0.4, 0.10, 0.90),
    "relational": Traits(0.6, 0.02, 0.75),
    "emotional": Traits(0.9, 0.01, 0.95),
    "procedural": Traits(0.5, 0.01, 0.90),
    "opinion": Traits(0.3, 0.05, 0.60),
    "causal": Traits(0.7, 0.02, 0.70),
}


def is_memory(node: Node) -> bool:
    """A memory can be forgotten. A document's passage can only lose what use has added."""
    return node.origin != "document" or node.memory_type is not None or node.importance is not None


def traits_of(node: Node) -> Traits:
    """Those of its type, factual by default, with its own importance if it has one."""
    traits = TRAITS[node.memory_type or "factual"]
    return traits if node.importance is None else traits._replace(importance=node.importance)
