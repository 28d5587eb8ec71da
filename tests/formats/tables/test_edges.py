"""Edge lists and triples."""

import polars as pl
import pytest

import workbench as wb
from workbench.graph.records import is_bare


def edges(memory, *more):
    given = memory.synapses.filter(~pl.col("target").str.starts_with("wb:entity:"))
    return given.select("source", "target", "weight", *more).rows()


@pytest.mark.parametrize("header", ["Source,Target", "from,to", "src,dst", "head,tail"])
def test_an_edge_list_joins_bare_nodes(memory, write, header):
    memory.ingest(write(f"{header},weight,type,since\nNULL,007,0.5,likes,1999\n"))
    assert edges(memory, "kind", "directed", "origin", "metadata") == [
        ("NULL", "007", 0.5, "likes", True, "document", '{"since": 1999}')
    ]
    assert is_bare(memory.get("NULL"))


def test_an_unnamed_weight_is_the_first_full_column_of_shares(memory, write):
    memory.ingest(write("cue,target,n,back,flag,forth\nNA,TRUE,9,,1,.454\nNONE,NA,3,.1,0,.066\n"))
    assert edges(memory) == [("NA", "TRUE", 0.454), ("NONE", "NA", 0.066)]


def test_counts_are_scaled_and_oddities_are_noted(memory, write):
    rows = "src,dst,count\na,b,6\na,b,4\nb,c,5\nc,d,-2\ne,e,1\nf,,1\n"
    report = memory.ingest(write(rows))
    assert edges(memory, "kind") == [
        ("a", "b", 1.0, "association"),
        ("b", "c", 0.5, "association"),
        ("c", "d", 0.2, "contradiction"),
    ]
    assert report.ids == tuple("abcdef")
    for word in ("negative", "end is missing", "itself", "repeated", "largest, 10"):
        assert word in " ".join(report.notes)


def test_a_weight_that_is_no_number_is_named(memory, write):
    with pytest.raises(wb.InvalidInputError, match="csv:4: 'x' in 'weight' is not a number"):
        memory.ingest(write("from,to,weight\na,b,1\nb,c,1\nc,d,x\n"))


def test_a_triple_is_a_synapse_and_a_fact(memory):
    memory.ingest([{"subject": "Mara", "predicate": "works_at", "object": "Kiln Ltd"}])
    assert edges(memory, "kind") == [("Mara", "Kiln Ltd", 1.0, "works_at")]
    assert "Mara works at Kiln Ltd." in memory.recall("Who works there?").context


def test_ends_can_be_named_and_leave_fuller_nodes_alone(memory):
    memory.add("Tea", id="1")
    frame = pl.DataFrame({"a": [1], "b": [2.0], "Type": ["Undirected"]})
    memory.ingest(frame, columns={"a": "from", "b": "to"})
    assert (edges(memory, "directed"), memory.get("1").text) == ([("1", "2", 1.0, False)], "Tea")


@pytest.mark.parametrize(
    "rows",
    [
        "from,to,subject\nbo@x.se,al@x.se,Lunch\n",
        "from,to,body\nBo,Al,Lunch?\n",
        "job,from,to\nPotter,2020-01-01,2021-01-01\n",
        "job,from,to\nPotter,2019,2021\n",
        "source,target\nThe kiln is very hot.,Ugnen är mycket het nu.\n",
        "text,source,target\nTea,web,kids\n",
    ],
)
def test_other_tables_have_such_columns_too(roles, write, rows):
    assert "to" not in roles(write(rows)).values()


def test_a_repeated_edge_that_loses_cells_is_named(memory, write):
    report = memory.ingest(write("src,dst,year\nLund,Oslo,1999\nLund,Oslo,2004\n"))
    assert "Left out a repeated edge's other cells" in " ".join(report.notes)


def test_a_repeated_edge_keeps_its_words_in_passages(memory, write):
    memory.ingest(write("from,to,airline\nLund,Oslo,SAS\nLund,Oslo,KLM\n"))
    assert edges(memory) == [("Lund", "Oslo", 1)]
    assert "From: Lund. To: Oslo. Airline: KLM." in memory.recall("KLM").context


def test_the_word_association_norms_load_as_a_weighted_graph(memory, data_folder):
    memory.ingest(data_folder / "word_association" / "usf_norms.csv", progress=False)
    energy = memory.spread(["A"], depth=1, threshold=0.001).energy
    assert energy["B"] > energy["ALPHABET"] > 0
    associations = memory.synapses.filter(kind="association")
    assert len(associations) == 72_172
    assert associations.filter(source="A", target="B")["weight"].to_list() == [0.454]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("Ann,Bo\nBo,Cy\n", [("Ann", "Bo", 1, "association"), ("Bo", "Cy", 1, "association")]),
        ("1\t2\n2\t3\n", [("1", "2", 1, "association"), ("2", "3", 1, "association")]),
        ("a;b;0,5\nb;c;1\n", [("a", "b", 0.5, "association"), ("b", "c", 1, "association")]),
        ("Ann,Bo,knows\nBo,Cy,pays\n", [("Ann", "Bo", 1, "knows"), ("Bo", "Cy", 1, "pays")]),
        ("Ann,knows,Bo\nBo,pays,Cy\n", [("Ann", "Bo", 1, "knows"), ("Bo", "Cy", 1, "pays")]),
    ],
)
def test_an_edge_list_needs_no_header(memory, write, rows, expected):
    assert "edge list without a header" in memory.ingest(write(rows)).notes[0]
    assert sorted(row for row in edges(memory, "kind") if row[0][:3] != "wb:") == expected


@pytest.mark.parametrize(
    "rows",
    [
        "employee,manager\nAnn,Bo\nBo,Cy\n",
        "key,value\nkey,lock\nlock,door\n",
        "Ann,Lund\nBo,Lund\nCy,Oslo\n",
        "1.5,2.5\n2.5,3.5\n",
    ],
)
def test_other_narrow_tables_are_not_taken_for_one(memory, write, rows):
    assert "source" not in memory.ingest(write(rows)).columns["column"]
    assert edges(memory) == []


def test_ends_given_by_number_make_the_first_row_an_edge(memory, write):
    memory.ingest(write("hub,Ann\nhub,Bo\n"), columns={"column 1": "from", "column 2": "to"})
    assert sorted(edges(memory)) == [("hub", "Ann", 1), ("hub", "Bo", 1)]
