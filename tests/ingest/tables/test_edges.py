"""Edge lists and triples."""

import polars as pl
import pytest

import workbench as wb


def edges(memory, *more):
    given = memory.synapses.filter(~pl.col("target").str.starts_with("wb:entity:"))
    return given.select("source", "target", "weight", *more).rows()


@pytest.mark.parametrize("header", ["Source,Target", "from,to", "src,dst", "head,tail"])
def test_an_edge_list_joins_bare_nodes(memory, write, header):
    memory.ingest(write(f"{header},weight,type,since\nNULL,007,0.5,likes,1999\n"))
    assert edges(memory, "kind", "directed", "origin", "metadata") == [
        ("NULL", "007", 0.5, "likes", True, "document", '{"since": 1999}')
    ]
    assert memory.get("NULL").is_bare


def test_an_unnamed_weight_is_the_first_full_column_of_shares(memory, write):
    memory.ingest(write("cue,target,n,back,flag,forth\nNA,TRUE,9,,1,.454\nNONE,NA,3,.1,0,.066\n"))
    assert edges(memory) == [("NA", "TRUE", 0.454), ("NONE", "NA", 0.066)]


def test_counts_are_scaled_and_oddities_are_noted(memory, write):
    rows = "source,target,count\na,b,6\na,b,4\nb,c,5\nc,d,-2\ne,e,1\nf,,1\n"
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
    report = memory.ingest(write("from,to,airline\nLund,Oslo,SAS\nLund,Oslo,KLM\n"))
    assert "Left out a repeated edge's other cells" in report.notes[-1]


def test_the_word_association_norms_load_as_a_weighted_graph(memory, data_folder):
    memory.ingest(data_folder / "word_association" / "usf_norms.csv", progress=False)
    energy = memory.spread(["A"], depth=1, threshold=0.001).energy
    assert energy["B"] > energy["ALPHABET"] > 0
    associations = memory.synapses.filter(kind="association")
    assert len(associations) == 72_172
    assert associations.filter(source="A", target="B")["weight"].to_list() == [0.454]
