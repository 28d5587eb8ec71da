import csv
import json
import os
import subprocess
import sys
import tracemalloc

import igraph
import networkx as nx
import polars as pl
import pytest

import workbench as wb
from tests.store.helpers import graph_of
from workbench.engine import index_of
from workbench.index import weights

SUFFIXES = ["jsonl", "json", "graphml", "parquet", "csv"]


@pytest.mark.parametrize("suffix", ["json", "graphml"])
def test_a_graph_file_reads_back_as_the_same_graph(filled, other, tmp_path, suffix):
    filled.remove_entity_rule("gauge")
    filled.export(tmp_path / f"out.{suffix}")
    other.ingest(tmp_path / f"out.{suffix}")
    assert graph_of(other) == graph_of(filled)


@pytest.mark.parametrize("suffix", ["json", "graphml"])
def test_documents_and_their_links_read_back(memory, other, tmp_path, suffix):
    (tmp_path / "a.md").write_text("# One\nTea.\n# Two\nSee [above](#one).")
    memory.ingest(tmp_path / "a.md")
    memory.export(tmp_path / f"out.{suffix}")
    other.ingest(tmp_path / f"out.{suffix}")
    assert other.synapses.drop("id").equals(memory.synapses.drop("id"))
    assert graph_of(other)[2] == graph_of(memory)[2] != []


def test_sce_gets_its_own_types_and_required_keys(filled, tmp_path):
    filled.export(tmp_path / "team.json")
    dataset = json.loads((tmp_path / "team.json").read_text("utf-8"))
    nodes, synapses = dataset["graph"]["nodes"], dataset["graph"]["synapses"]
    assert dataset["id"] == "team"
    assert {node["type"] for node in nodes.values()} == {"concept", "entity"}
    assert all(
        n.keys() >= {"id", "label", "content", "activation", "salience"} for n in nodes.values()
    )
    assert {synapse["type"] for synapse in synapses} == {"association"}
    assert all({s["source"], s["target"]} <= nodes.keys() for s in synapses)


def test_igraph_and_networkx_read_the_graphml(filled, other, tmp_path):
    path = tmp_path / "out.graphml"
    filled.export(path)
    members = filled.hyperedges["members"].list.len().sum()
    size = filled.nodes.height + filled.hyperedges.height, filled.synapses.height + members
    graph, twin = nx.read_graphml(path), igraph.Graph.Read_GraphML(str(path))
    assert (len(graph), graph.number_of_edges()) == (twin.vcount(), twin.ecount()) == size
    assert graph.nodes["mara"]["text"] == twin.vs.find("mara")["text"] == filled.get("mara").text
    assert graph.nodes["he_x0001_ron"]["text"].startswith("A gauge.\r\n<&>_x0000_")
    other.ingest(graph)
    assert graph_of(other)[2] == graph_of(filled)[2]


@pytest.mark.parametrize("table", [None, "nodes", "synapses", "hyperedges"])
def test_a_table_is_the_memorys_frame(filled, tmp_path, table):
    frame = getattr(filled, table or "nodes")
    for suffix in ("parquet", "csv"):
        filled.export(tmp_path / f"out.{suffix}", table=table)
    assert pl.read_parquet(tmp_path / "out.parquet").equals(frame)
    assert pl.read_csv(tmp_path / "out.csv").select("id", "kind").equals(frame.select("id", "kind"))


def in_batches_of(size, monkeypatch):
    for name in (
        "graph.frames._BATCH",
        "index.whole_graph._NODES_KEPT",
        "formats.graphs.dump._PAGE",
    ):
        monkeypatch.setattr(f"workbench.{name}", size)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_file_is_the_same_in_batches_of_any_size(filled, tmp_path, monkeypatch, suffix):
    def exported():
        filled.export(path := tmp_path / f"out.{suffix}")
        return pl.read_parquet(path).rows() if suffix == "parquet" else path.read_bytes()

    whole = exported()
    in_batches_of(2, monkeypatch)
    assert exported() == whole


def test_each_stored_or_learned_synapse_is_listed_once_and_in_order(monkeypatch):
    in_batches_of(2, monkeypatch)
    with wb.Memory(embedder=None, clock=wb.SimulatedClock()) as memory:
        for name in "fedcba":
            memory.add(f"note {name}", id=name)
        for source, target in ("ab", "ca", "bd", "ed"):
            memory.link(source, target, directed=source == "c")
        memory.link("f", "e", kind="contradiction")
        memory.learn(memory.spread(["a", "e"]), useful=["a", "b", "e"])
        with index_of(memory) as index:
            expected = [
                (s.source, s.target, s.id, s.learned_weight) for s in weights.all_synapses(index)
            ]
        listed = memory.synapses.select("source", "target", "id", "learned_weight")
    assert listed.rows() == sorted(expected)
    assert listed["learned_weight"].max() > 0


@pytest.mark.parametrize("suffix", ["json", "graphml", "csv"])
def test_links_to_a_long_document_are_never_all_in_ram(other, tmp_path, monkeypatch, suffix):
    (tmp_path / "long.md").write_text("".join(f"# {n}\npart {n}\n" for n in range(60)))
    for number in range(60):
        (tmp_path / f"{number}.md").write_text(f"note {number}: [here](long.md)")
    other.ingest(tmp_path)
    links = other.synapses.height
    in_batches_of(20, monkeypatch)
    table = "synapses" if suffix == "csv" else None
    tracemalloc.start()
    try:
        other.export(tmp_path / f"out.{suffix}", table=table)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert links >= 60 * 60
    assert peak < 250 * links, "less than the records alone would take"


def test_no_cell_of_a_csv_becomes_a_formula(memory, tmp_path):
    risky = ["=1+1", "+1", "-1", "@A1", "\tx", "\rx", "  =1", "\n=1", "＝1", "\u3000＠a", "''=1"]
    harmless = ["a=1", "'tis", "1", 'x","=1', "x\n=1"]
    for number, text in enumerate(risky + harmless):
        memory.add(text, id=f"-{number:02}", importance=0.5)
    memory.export(tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as stream:
        rows = list(csv.DictReader(stream, quoting=csv.QUOTE_NONNUMERIC))[: len(risky + harmless)]
    assert [row["text"] for row in rows] == [f"'{text}" for text in risky] + harmless
    assert (rows[0]["id"], rows[0]["importance"]) == ("'-00", 0.5)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_an_empty_memory_exports_and_loads(memory, other, tmp_path, suffix):
    memory.export(tmp_path / f"out.{suffix}")
    assert (tmp_path / f"out.{suffix}").stat().st_size
    if suffix not in ("parquet", "csv"):
        assert other.ingest(tmp_path / f"out.{suffix}").ids == ()


def test_files_are_utf8_in_any_locale(tmp_path):
    code = (
        "import workbench as wb; memory = wb.Memory(embedder=None);"
        f"memory.add('', title=chr(0x1F426)); [memory.export('out.' + s) for s in {SUFFIXES}]"
    )
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=os.environ | locale, check=True)
    for suffix in ("jsonl", "json", "graphml", "csv"):
        assert "🐦" in (tmp_path / f"out.{suffix}").read_text("utf-8")


@pytest.mark.parametrize(
    ("name", "table", "cause"),
    [
        ("old.txt", None, "ends in .jsonl"),
        ("old.csv", "edges", "table must be one of"),
        ("old.json", "nodes", "Leave out table="),
        ("missing/old.parquet", None, "cannot be written"),
    ],
)
def test_a_failed_export_leaves_the_folder_as_it_was(filled, tmp_path, name, table, cause):
    (tmp_path / "old.csv").write_text("old")
    with pytest.raises(wb.InvalidInputError, match=cause):
        filled.export(tmp_path / name, table=table)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("old.csv", "old")]


def test_a_store_is_never_written_over(memory, tmp_path):
    with wb.Memory(tmp_path / "store.json", embedder=None) as stored:
        stored.add("tea", id="a")
        for exporter in (stored, memory):
            with pytest.raises(wb.InvalidInputError, match="is a store"):
                exporter.export(tmp_path / "store.json")
        assert stored.get("a").text == "tea"


@pytest.mark.parametrize("table", ["nodes", "synapses"])
@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_nul_loads_again(memory, other, tmp_path, suffix, table):
    memory.link(memory.add("\0Tea,\0 at four\0", id="a\0b"), memory.add("Cups", id="c"))
    memory.export(tmp_path / f"out.{suffix}", table=table)
    assert other.ingest(tmp_path / f"out.{suffix}").ids == ("a\0b", "c")
    assert other.get("a\0b").text == ("\0Tea,\0 at four\0" if table == "nodes" else "")
