import igraph
import pytest

import workbench as wb
from tests.store.helpers import graph_of, pairs, stored_ids


def test_a_bare_graph_is_numbered_and_conducts(memory):
    assert memory.ingest(igraph.Graph([(0, 1), (1, 2)])).ids == ("0", "1", "2")
    assert set(memory.spread("0", depth=1).energy) == {"0", "1"}


def test_attributes_become_fields(memory):
    vertices = {"name": ["a", "b"], "text": ["Tea", None], "label": [None, "Cups"], "x": [1, None]}
    edges = {"weight": [0.5], "kind": ["needs"]}
    graph = igraph.Graph([(1, 0)], directed=True, vertex_attrs=vertices, edge_attrs=edges)
    for _ in range(2):
        memory.ingest(graph)
    assert (memory.get("a").text, memory.get("a").metadata) == ("Tea", {"x": 1})
    assert (memory.get("b").title, memory.revision) == ("Cups", 1)
    assert memory.synapses.filter(kind="needs", directed=True, weight=0.5).height == 1
    assert pairs(memory, "needs") == {("b", "a")}


def test_parallel_edges_add_up_loops_are_dropped_and_nan_is_missing(memory):
    weights = [0.25, 0.5, 1, float("nan")]
    memory.ingest(igraph.Graph([(0, 1), (1, 0), (1, 1), (1, 2)], edge_attrs={"weight": weights}))
    assert memory.synapses.filter(kind="association")["weight"].to_list() == [0.75, 1]


def test_a_weight_out_of_range_names_its_edge(memory):
    with pytest.raises(wb.InvalidInputError, match=r"Edge '0' to '1'.*from 0 to 1"):
        memory.ingest(igraph.Graph([(0, 1)], edge_attrs={"weight": [7]}))
    assert stored_ids(memory) == []


def test_the_graph_of_a_memory_can_be_ingested(memory):
    memory.ingest([{"id": "a", "text": "We met Mara."}, {"id": "b", "title": "Mara", "text": "Hi"}])
    memory.link("b", "a", directed=True, weight=0.5)
    with wb.Memory(embedder=None) as other:
        other.ingest(memory.graph)
        assert graph_of(other)[0] == graph_of(memory)[0]
        assert other.synapses.drop("origin").equals(memory.synapses.drop("origin"))
