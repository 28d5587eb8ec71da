import json
from fractions import Fraction

import igraph
import networkx as nx
import numpy as np
import pytest

import workbench as wb
from tests.store.helpers import graph_of, pairs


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


def test_weights_out_of_range_are_scaled_with_a_note(memory):
    graph = igraph.Graph([(0, 1), (0, 1), (1, 2), (2, 3)], edge_attrs={"weight": [6, 2, 4, -2]})
    report = memory.ingest(graph)
    assert memory.synapses["weight"].to_list() == pytest.approx([1, 0.5, 0.25])
    assert "divided by 8 and lost their sign" in report.notes[-1]
    assert json.loads(memory.synapses["metadata"][2]) == {"given_weight": -2}


def test_attributes_that_fit_no_field_join_the_metadata(memory):
    odd = {"importance": 7, "at": "soon", "memory_type": "vague", "metadata": 3, "id": "x"}
    graph = nx.Graph()
    graph.add_node("a", text="Tea", speaker="Ann", **odd)
    report = memory.ingest(graph)
    assert (memory.get("a").metadata, memory.get("a").speaker) == (odd, "Ann")
    assert any("'importance'" in note for note in report.notes)


def test_repeated_names_lose_nothing(memory):
    vertices = {"name": ["Mercury", "Mercury", "Sun"], "type": ["planet", "metal", "star"]}
    memory.ingest(igraph.Graph([(0, 2), (1, 0)], vertex_attrs=vertices))
    nodes = [memory.get(number) for number in "012"]
    assert [(n.title, n.kind) for n in nodes] == list(zip(*vertices.values(), strict=True))
    assert pairs(memory, "association") == {("0", "2"), ("0", "1")}


@pytest.mark.parametrize(
    ("make", "weights"),
    [
        (nx.Graph, [0.25]),
        (nx.DiGraph, [0.25, 0.25]),
        (nx.MultiGraph, [0.75]),
        (nx.MultiDiGraph, [0.5, 0.25]),
    ],
)
def test_each_class_of_networkx(memory, make, weights):
    graph = make()
    graph.add_edges_from(["ab", "ab", "ba"], weight=0.25)
    memory.ingest(graph)
    assert memory.synapses["weight"].to_list() == weights
    assert set(memory.synapses["directed"]) == {graph.is_directed()}


def test_any_hashable_is_a_node_and_any_value_an_attribute(memory):
    graph = nx.path_graph([1, "1", (0, 1), frozenset("ba"), "", "wb:mine", 2.5])
    loop = []
    loop.append(loop)
    graph.nodes[1].update({3: {2, 1}, "big": float("inf"), "xy": np.ones(2), "loop": loop})
    graph.edges[1, "1"].update(weight="heavy", kind=("a",), cost=Fraction(1, 3))
    report = memory.ingest(graph)
    assert report.ids == ("1", "1 (2)", "(0, 1)", "['a', 'b']", "_", "_wb:mine", "2.5")
    assert memory.get("1").metadata == {"3": [1, 2], "big": "inf", "xy": [1, 1], "loop": ["…"]}
    links = memory.synapses.filter(kind="association")
    assert links.height == 6
    kept = json.loads(links.filter(source="1")["metadata"][0])
    assert kept == {"weight": "heavy", "kind": ["a"], "cost": "1/3"}
    assert "no number, taken as 1: 1 (the first is 'heavy')" in report.notes[-1]


def test_a_graph_of_ids_links_the_passages_that_are_there(memory):
    memory.ingest([{"id": "a", "text": "tea"}, {"id": "b", "text": "cups"}])
    memory.ingest(nx.Graph(["ab"]))
    assert (memory.get("a").text, pairs(memory, "association")) == ("tea", {("a", "b")})


def test_vectors_of_differing_lengths_join_the_metadata(memory):
    memory.ingest(igraph.Graph(2, vertex_attrs={"vector": [[1, 2], [1, 2, 3]]}))
    assert memory.get("1").metadata == {"vector": [1, 2, 3]}


def test_a_networkx_graph_shows():
    view = wb.show(nx.karate_club_graph())
    view.pulse("0")
    assert "2" in view.trace.energy


def test_the_graph_of_a_memory_can_be_ingested(memory):
    memory.ingest([{"id": "a", "text": "We met Mara."}, {"id": "b", "title": "Mara", "text": "Hi"}])
    memory.link("b", "a", directed=True, weight=0.5)
    memory.group(["a", "b"], label="Both", weight=0.25)
    with wb.Memory(embedder=None) as other:
        other.ingest(memory.graph)
        assert graph_of(other)[0] == graph_of(memory)[0]
        assert other.synapses.drop("origin").equals(memory.synapses.drop("origin"))
        assert other.hyperedges.equals(memory.hyperedges)
