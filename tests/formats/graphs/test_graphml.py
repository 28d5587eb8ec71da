import igraph
import networkx as nx
import pytest

import workbench as wb
from tests.store.helpers import pairs

GEPHI = """<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key attr.name="label" attr.type="string" for="node" id="label"/>
<key attr.name="Edge Label" attr.type="string" for="edge" id="edgelabel"/>
<key attr.name="weight" attr.type="double" for="edge" id="weight"><default>0.5</default></key>
<key attr.name="r" attr.type="int" for="node" id="r"/>
<graph edgedefault="undirected">
<edge source="1" target="2" directed="true"><data key="edgelabel">owns</data></edge>
<node id="1"><data key="label">Zoë</data><data key="r">153</data></node>
<node id="2"><data key="label">Café</data><data key="r">n/a</data></node>
<edge source="2" target="3"><data key="weight">0.25</data></edge>
<hyperedge><data key="label">All</data>
<endpoint node="1"/><endpoint node="2"/><endpoint node="3"/></hyperedge>
</graph></graphml>"""

YED = """<graphml xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:y="urn:y">
<key for="node" id="d5" attr.name="description" attr.type="string"/>
<key for="node" id="d6" yfiles.type="nodegraphics"/>
<key for="edge" id="d9" yfiles.type="edgegraphics"/>
<graph edgedefault="directed" id="G">
<node id="n0" yfiles.foldertype="group">
  <data key="d6"><y:Realizers><y:GroupNode><y:NodeLabel>Studio</y:NodeLabel></y:GroupNode>
  <y:GroupNode><y:NodeLabel>Folder 1</y:NodeLabel></y:GroupNode></y:Realizers></data>
  <graph edgedefault="directed" id="n0:"><node id="n0::n0">
    <data key="d5"><![CDATA[Fired <weekly>]]></data>
    <data key="d6"><y:ShapeNode><y:NodeLabel>Kiln<y:LabelModel/>
    </y:NodeLabel></y:ShapeNode></data></node></graph></node>
<node id="n1"><data key="d6"><y:ShapeNode><y:NodeLabel hasText="false"/></y:ShapeNode></data></node>
<edge id="e0" source="n1" target="n0::n0">
  <data key="d9"><y:PolyLineEdge><y:EdgeLabel>heats</y:EdgeLabel></y:PolyLineEdge></data></edge>
</graph></graphml>"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "graph.graphml"


def test_as_igraph_writes_it(memory, path):
    vertices = {"name": ["a", "b"], "text": ["Tea", ""], "size": [2, None]}
    graph = igraph.Graph([(1, 0)], True, vertex_attrs=vertices, edge_attrs={"weight": [0.5]})
    graph.write_graphml(str(path))
    assert memory.ingest(path).ids == ("a", "b")
    assert (memory.get("a").text, memory.get("a").metadata) == ("Tea", {"size": 2})
    assert memory.get("a").source == f"{path.as_posix()}:node 1"
    assert memory.synapses.filter(source="b", weight=0.5, directed=True).height == 1


def test_as_networkx_writes_it(memory, path):
    graph = nx.MultiGraph([("a", "b", {"weight": 3}), ("a", "b", {"weight": 1}), ("b", "c")])
    graph.nodes["a"].update(name="Ann", admin=True, code="007_x0041_")
    nx.write_graphml(graph, path)
    memory.ingest(path)
    assert memory.get("a").title == "Ann"
    assert memory.get("a").metadata == {"admin": True, "code": "007_x0041_"}
    assert memory.synapses.filter(kind="association")["weight"].to_list() == [1, 0.25]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_as_gephi_writes_it_in_any_encoding(memory, path, encoding):
    path.write_text(GEPHI, encoding, newline="\r\n")
    memory.ingest(path)
    assert [(memory.get(i).title, memory.get(i).metadata) for i in "123"] == [
        ("Zoë", {"r": 153}),
        ("Café", {"r": "n/a"}),
        ("3", {}),
    ]
    assert memory.synapses.filter(kind="owns", directed=True, weight=0.5).height == 1
    assert memory.synapses.filter(source="2", directed=False, weight=0.25).height == 1
    assert memory.hyperedges.select("label", "members").rows() == [("All", ["1", "2", "3"])]


def test_as_yed_writes_it(memory, path):
    path.write_text(YED)
    memory.ingest(path)
    assert (memory.get("n0::n0").title, memory.get("n0::n0").text) == ("Kiln", "Fired <weekly>")
    assert pairs(memory, "heats") == {("n1", "n0::n0")}
    assert memory.hyperedges.select("label", "members").rows() == [("Studio", ["n0", "n0::n0"])]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('<!DOCTYPE graphml [<!ENTITY a "aa">]><graphml>&a;</graphml>', "entity 'a'"),
        ('<!DOCTYPE graphml [<!ENTITY a SYSTEM "own.txt">]><graphml/>', "entity 'a'"),
        ('<!DOCTYPE graphml SYSTEM "own.dtd"><graphml>&a;</graphml>', "entity 'a'"),
        ("<graphml>" + "<graph>" * 300, "nested more than 200"),
        (
            f'<graphml><key id="a"><default>{"x" * 300_000}</default></key>'
            f"<graph>{'<node/>' * 10_000}</graph></graphml>",
            "unpacks to",
        ),
        (GEPHI[:-30], "not valid XML"),
        ("", "not valid XML"),
        ("<gexf/>", "no <graph>"),
    ],
    ids=["entity", "external", "dtd", "deep", "defaults", "cut", "empty", "other"],
)
def test_a_bad_file_is_named_with_its_cause(memory, path, text, cause):
    path.write_text(text, "utf-8")
    with pytest.raises(wb.InvalidInputError, match=rf"graph\.graphml.*{cause}"):
        memory.ingest(path)
