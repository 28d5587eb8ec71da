"""The whole graph, for formats that other tools draw."""

import math
from typing import NamedTuple

from workbench.graph.records import Hyperedge, Node, Synapse
from workbench.index import whole_graph
from workbench.index.live import LiveIndex
from workbench.store.tables import NODES
from workbench.store.workspace import Workspace


class Snapshot(NamedTuple):
    nodes: list[Node]
    synapses: list[Synapse]
    hyperedges: list[Hyperedge]


def snapshot_of(workspace: Workspace, live: LiveIndex) -> Snapshot:
    """Stored and derived records. Nodes come in order of arrival, which orders a dialogue."""
    with live.current() as index, workspace.read() as reader:
        arrival = {node.id: key for key, node in reader.select(NODES).items()}
        nodes = sorted(
            whole_graph.all_nodes(index), key=lambda node: arrival.get(node.id, math.inf)
        )
        return Snapshot(nodes, whole_graph.all_synapses(index), whole_graph.all_hyperedges(index))
