"""Bits, by slot, that say which nodes may have factors of their own in a ranking.

`USED` and `IN_CONFLICT` may outlast their cause. That costs a look at the node, and nothing else.
"""

from workbench.dynamics.retention import is_memory
from workbench.graph.learned import is_causal_memory
from workbench.graph.records import Node

TURN, MEMORY, CAUSAL, USED, IN_CONFLICT = (1 << bit for bit in range(5))


def marks_of(node: Node) -> int:
    return TURN * bool(node.speaker) | MEMORY * is_memory(node) | CAUSAL * is_causal_memory(node)
