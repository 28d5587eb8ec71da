"""Where files, and the user's own records, give the same ids or edges."""

import json
from pathlib import Path

import pytest

import workbench as wb
from tests.ingest.test_keeping_up import fresh_graph, write, write_records
from tests.store.helpers import graph_of

pytestmark = pytest.mark.usefixtures("in_a_folder")


def test_a_deleted_file_keeps_its_rows_from_another_that_counts_alike(memory):
    memory.ingest(write("orders.csv", "id,text\n1,Clay\n2,Sand\n"))
    Path("orders.csv").unlink()
    report = memory.ingest(write("people.csv", "id,text\n1,Mara\n"))
    assert (report.ids, memory.get("1").text) == (("people.csv:1",), "Clay")
    assert "edge lists reach the other's rows" in report.notes[0]


@pytest.mark.parametrize(("second", "forget_missing"), [("Sand", False), ("Grit", True)])
def test_a_renamed_and_edited_file_keeps_its_ids(memory, second, forget_missing):
    memory.ingest(write("data/old.csv", "id,text\n1,Clay\n2,Sand\n"))
    Path("data/old.csv").unlink()
    write("data/new.csv", f"id,text\n1,Slip\n2,{second}\n")
    memory.ingest("data", forget_missing=forget_missing)
    assert graph_of(memory) == fresh_graph("data")


def test_a_file_that_overwrites_the_users_passage_says_so(memory):
    memory.add("Mine", id="x")
    assert "no file and had the same id (1, first 'x')" in repr(
        memory.ingest(write_records("a.jsonl", x="Theirs"))
    )


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("source,target\nann,bo\n", "source,target\ncy,di\n"),
        ("id,text\n1,Clay\n", "id,text\n2,Sand\n"),
    ],
)
def test_what_two_files_gave_stays_when_its_first_file_drops_it(memory, before, after):
    memory.ingest(write("data/b.csv", before))
    write("data/a.csv", before)
    write("data/b.csv", after)
    memory.ingest("data")
    assert (graph_of(memory), memory.check()) == (fresh_graph("data"), [])


def test_an_edge_list_leaves_a_link_that_runs_both_ways(memory):
    memory.link(memory.add("Tea", id="a"), memory.add("Cups", id="b"), weight=0.3)
    memory.ingest(write("edges.csv", "source,target\nb,a\n"))
    assert memory.synapses.select("weight", "directed").rows() == [(0.3, False)]


@pytest.mark.parametrize("order", [1, -1])
def test_an_undirected_edge_covers_another_files_directed_one(memory, order):
    files = [write("a.csv", "source,target\nb,a\n"), write("b.csv", "node1,node2\na,b\n")]
    memory.ingest(files[::order])
    assert memory.synapses.filter(kind="association")["directed"].to_list() == [False]


def test_a_node_of_an_edge_list_and_of_a_table_counts_once(memory):
    write("data/edges.csv", "source,target\n1,2\n")
    write("data/nodes.csv", "id,name\n1,Mara\n2,Tom\n")
    first, second = memory.ingest("data"), memory.ingest("data")
    assert (first.added, first.updated, second.unchanged) == (2, 0, 2)


@pytest.mark.parametrize("name", ["out.json", "out.graphml"])
def test_an_export_read_into_its_own_memory_doubles_nothing(memory, name):
    write("notes/a.md", "# A\nSee [[b]].\n## More\nOn clay.")
    write("notes/b.md", "On sand.")
    memory.ingest("notes")
    memory.export(name)
    memory.ingest(name)
    assert graph_of(memory) == fresh_graph("notes")


def test_vectors_of_another_length_skip_only_their_file(memory):
    for name, vector in (("a", [1, 0, 0]), ("b", [1, 0])):
        write(f"data/{name}.jsonl", json.dumps({"id": name, "text": "Tea", "vector": vector}))
    report = memory.ingest("data")
    assert report.ids == ("a",)
    assert "2 dimensions" in report.skipped["data/b.jsonl"]


def test_a_mistake_in_the_columns_of_a_folder_is_named(memory):
    write("data/a.csv", "name,notes\nMara,Potter\n")
    assert memory.ingest("data", columns={"Notes": "text", "ntoes": "text"}).notes == [
        "No table that was read has the column 'ntoes'."
    ]
    with pytest.raises(wb.InvalidInputError, match="unknown role 'txt'"):
        memory.ingest("data", columns={"notes": "txt"})
