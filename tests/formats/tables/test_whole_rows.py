"""Every cell of a table can be found and is shown, and none outlives `forget` as a copy."""

import csv
import json
import re
import tempfile
from itertools import count
from pathlib import Path

import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import workbench as wb
from tests.store.helpers import bytes_of, pairs, stored_ids
from workbench.formats.records import FIELDS
from workbench.graph.records import is_bare

FORMS = ("csv", "xlsx", "json", "jsonl", "parquet", "polars", "pandas")
ORDERS = [
    ["Ref", "Supplier", "Item", "Price", "Notes"],
    ["A-7", "Tarn Minerals", "Copper", "41.50", "The carbonate came damp and had to be dried."],
    ["A-9", "Voss Clay", "Porcelain", "96.20", "A whiter body, so that the colour shows better."],
]


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return path


def saved(table, form, folder):
    path = Path(folder, f"table.{form}")
    rows = [dict(zip(table[0], (cell or None for cell in row), strict=True)) for row in table[1:]]
    if form in ("polars", "pandas"):
        return pl.DataFrame(rows) if form == "polars" else pd.DataFrame(rows)
    if form == "xlsx":
        workbook(path, Sheet=table)
    elif form == "parquet":
        pl.DataFrame(rows).write_parquet(path)
    elif form == "csv":
        with path.open("w", encoding="utf-8", newline="") as stream:
            csv.writer(stream).writerows(table)
    else:
        path.write_text(json.dumps(rows) if form == "json" else "\n".join(map(json.dumps, rows)))
    return path


@pytest.mark.parametrize("prose", ["Notes", "text", "Body"])
@pytest.mark.parametrize("form", FORMS)
def test_a_row_with_prose_is_found_by_its_other_cells_and_shown_whole(
    memory, tmp_path, form, prose
):
    memory.ingest(saved([[*ORDERS[0][:-1], prose], *ORDERS[1:]], form, tmp_path))
    assert memory.recall("Voss Clay", k=1).context.endswith(
        "A whiter body, so that the colour shows better.\n\n"
        "Ref: A-9. Supplier: Voss Clay. Item: Porcelain. Price: 96.20."
    )


RECORD = [["id", "title", "text", "source", "at"], ["B7", "Tea", "At four", "log", "2026-01-02"]]
GRIDS = [form for form in FORMS if "json" not in form]


@pytest.mark.parametrize("form", ["json", "jsonl"])
def test_plain_records_keep_their_text(read, tmp_path, form):
    assert [row.text for row in read(saved(RECORD, form, tmp_path))] == ["At four"]


@pytest.mark.parametrize("form", GRIDS)
def test_a_table_headed_like_records_shows_its_cells_and_keeps_its_ids(read, tmp_path, form):
    [row] = read(saved(RECORD, form, tmp_path))
    assert (row.id, row.source) == ("B7", "log")
    assert row.text == "At four\n\nId: B7. Source: log. At: 2026-01-02."


@pytest.mark.parametrize("form", GRIDS)
def test_a_running_number_stays_out_of_the_text(read, tmp_path, form):
    rows = read(saved([["id", "text"], ["1", "Tea"], ["4", "Cups"], ["2", "Pot"]], form, tmp_path))
    assert [(row.id, row.text) for row in rows] == [("1", "Tea"), ("4", "Cups"), ("2", "Pot")]


def test_some_columns_of_a_memory_s_nodes_keep_their_text(memory, read):
    memory.add("tea at four", source="log")
    assert [row.text for row in read(memory.nodes.select("id", "text", "source"))] == [
        "tea at four"
    ]


@pytest.mark.parametrize("form", ["csv", "jsonl", "polars"])
@pytest.mark.parametrize(
    "day", ["2026-02-13", "13.02.2026", "13 Feb 2026", "2026-02-13T23:30-05:00"]
)
def test_rows_that_share_only_a_day_are_not_joined(memory, tmp_path, form, day):
    notes = ["the copper came damp on 3 March 2026.", "half of it was left at the gate."]
    memory.ingest(saved([["Date", "Due", "Body"], *([day, day, n] for n in notes)], form, tmp_path))
    assert memory.health().entities.filter(pl.col("passages") > 1).is_empty()
    assert "2026-03-03" in memory.health().entities["name"]
    assert len(memory.recall(day).ids) == 2


def test_a_program_s_own_records_and_turns_keep_their_text(read, write):
    note = {"text": "Tea", "user": "ida"}
    turn = note | {"speaker": "Bo", "thread": "a"}
    nodes = [
        *read([note]),
        *read(write("", "a.log"), readers={".log": lambda _: [note]}),
        *read(write(turn, "a.jsonl")),
        *read(write({"text": "Tea", "metadata": {"user": "ida"}}, "b.jsonl")),
    ]
    assert [(node.text, node.metadata) for node in nodes] == [("Tea", {"user": "ida"})] * 4


def test_a_cell_is_found_as_it_was_typed(memory, write):
    memory.ingest(write("Item;Cost;Due\nKiln;1.234,50;13.01.2026\nCone;2,50;14.01.2026\n"))
    context = memory.recall("1.234,50", k=1).context
    assert "Cost: 1.234,50 (1234.5). Due: 13.01.2026 (2026-01-13)." in context


def test_a_cell_that_says_there_is_no_value_is_shown(read, write):
    *_, row = read(write("Item,Cost,Date\nKiln,9,2026-01-13\nCone,n/a,n/a\n"))
    assert (row.text, row.metadata) == ("Item: Cone. Cost: n/a. Date: n/a.", {"item": "Cone"})


def test_a_turn_without_words_keeps_its_other_cells(memory, write):
    memory.ingest(write("Sender,Message,File\nBo,Here it is,\nBo,,glazes.pdf\n"))
    assert "File: glazes.pdf." in memory.recall("glazes").context


def test_cells_stay_with_prose_that_nearly_fills_a_chunk(read, write):
    prose = "The kiln was fired and then left to cool. " * 17
    assert len(read(write(f"Notes\n{prose}\n{prose}!\n", "bare.csv"))) == 2
    rows = read(write(f"Notes,Who\n{prose},{'Voss Clay ' * 3}\n{prose}!,{'Tarn ' * 6}\n"))
    assert ["Who: " in row.text for row in rows] == [True, True]


@pytest.mark.parametrize(
    "rows",
    [
        "KPI,Source,Target,Actual\nOrders,Shop,100,92\nReturns,Post,5,7\n",
        "KPI,Source,Target,Actual\nUptime,Monitor,99.9%,99.5%\nMood,Survey,Good,Fair\n",
        "KPI,Source,Target\nMood,Survey,Good\nAudit,Board,Passed\n",
        "Source,Target,Actual\nShop,100,92\nPost,5,7\n",
        "Band,From,To,Rate\nLow,0,100,0.1\nMid,100,500,0.2\nTop,500,,0.4\n",
        "KPI,Source,Target,Weight\nOrders,Shop,100,0.6\nReturns,Post,5,0.4\n",
        "Label,Source,Target,Value\nOrders,Shop,100,92\nReturns,Post,5,7\n",
        "Band,From,To,Rate\nLow,£0,£500,10%\nTop,£500,£900,40%\n",
        "From,To,Price\n0 kg,5 kg,4\n5 kg,20 kg,9\n",
        "Band,From,To\nLow,0,100\nMid,100,500\nTop,500+,and up\n",
        "From,To,Rate\n0,100,0.1\n100,500,0.2\n",
        "From,To,Type\n1,12,Preface\n13,30,Chapter\n",
        "From,To,Date,Snippet\nann@x.se,bo@x.se,2026-01-02,Lunch?\nbo@x.se,ann@x.se,2026-01-03,Yes\n",
    ],
)
def test_a_table_that_only_has_an_edge_list_s_names_is_rows(memory, read, write, rows):
    _, *lines = rows.splitlines()
    for node, line in zip(read(write(rows)), lines, strict=True):
        assert all(cell in node.text for cell in line.split(","))
        assert node.id in memory.recall(line).ids
    assert pairs(memory, "association") == set()


@pytest.mark.parametrize(
    ("rows", "shown"),
    [
        ("From,To,Fare\nLund,Oslo,420\n", "From: Lund. To: Oslo. Fare: 420."),
        ("From,To,Value\nLund,Oslo,420\n", "From: Lund. To: Oslo. Value: 420."),
        ("Source,Target,Value\nLund,Oslo,900\n", "Source: Lund. Target: Oslo. Value: 900."),
        ("From,To,Weight\nLund,Oslo,12\n", "From: Lund. To: Oslo. Weight: 12."),
        ("id,from,to\nINV77,Lund,Oslo\n", "Id: INV77. From: Lund. To: Oslo."),
        ("source,target,weight,year\nLund,Oslo,0.5,1999\n", "Weight: 0.5. Year: 1999."),
        ("Source,Target\nLund,Oslo\n", "Source: Lund. Target: Oslo."),
        ("source,target,weight,line\nLund,Oslo,1,Nord\n", "Weight: 1. Line: Nord."),
        ("head,relation,tail,since\nLund,faces,Oslo,1999\n", "Lund faces Oslo.\n\nSince: 1999."),
    ],
)
def test_an_edge_that_says_more_is_also_a_passage(memory, write, rows, shown):
    memory.ingest(write(rows))
    assert memory.synapses.filter(source="Lund", target="Oslo").height == 1
    assert shown in memory.recall("from Lund to Oslo").context


@pytest.mark.parametrize(
    "rows",
    [
        "source,target,weight\na,b,1\na,c,2\na,d,3\n",
        "From,To,Weight\na,b,0.1\na,c,0.2\na,d,1\n",
        "a,b,1\nb,c,2\nc,d,3\n",
        "Source,Target,Type,Id,Label,Weight\na,b,Directed,0,,1\na,c,Directed,1,,1\na,d,Directed,2,,1\n",
        "source,target,time\n1,2,7\n1,3,8\n1,4,9\n",
        "from,to,time\n1,2,7\n1,3,8\n1,4,9\n",
        "from,to,weight\n1,2,7\n2,3,8\n3,4,9\n",
        "src,dst,hops\na,b,1\na,c,2\na,d,3\n",
        "source,target\nann,1\nann,2\nann,3\n",
    ],
)
def test_a_graph_s_edge_list_is_only_a_graph(memory, read, write, rows):
    assert [is_bare(node) for node in read(write(rows))] == [True] * 4
    assert len(pairs(memory, "association")) == 3


@pytest.mark.parametrize("header", ["Source,Target,Value", "From,To,Weight"])
def test_a_long_edge_list_is_a_graph_and_says_how_to_get_its_rows(memory, read, write, header):
    path = write(header + "".join(f"\nv{n % 50},w{n // 50},{n + 1}" for n in range(2_001)))
    report = memory.ingest(path)
    assert all(is_bare(memory.get(i)) for i in report.ids)
    as_rows = dict.fromkeys(header.split(",")[:2], "entity")
    assert f"pass columns={as_rows}" in " ".join(report.notes)
    assert read(path, columns=as_rows)[-1].text.endswith(": 2001.")


@pytest.mark.parametrize("form", FORMS)
def test_equal_rows_are_both_kept_and_shown(memory, tmp_path, form):
    source = saved([["Item", "Amount"], ["Rent", "900"], ["Rent", "900"]], form, tmp_path)
    assert memory.ingest(source).added == 2
    assert memory.ingest(source).unchanged == 2
    context = memory.recall("rent").context
    assert (context.count("Item: Rent. Amount: 900."), context.count("Occurrence: 2.")) == (2, 1)


def test_a_row_on_two_sheets_names_each_and_keeps_its_links(memory, tmp_path):
    rows = [["Item", "Amount"], ["Rent", 900]]
    path = workbook(tmp_path / "budget.xlsx", Jan=rows, Feb=rows, Mar=rows)
    _, february, _ = memory.ingest(path).ids
    assert memory.recall("rent").context.count("Item: Rent. Amount: 900. Sheet: ") == 3
    assert memory.recall("rent in Feb").ids[0] == february
    memory.ingest(workbook(path, Feb=rows, Mar=rows))
    assert memory.get(february).text.endswith("Sheet: Feb.")


@pytest.mark.parametrize("other", [["Gas", "see bill"], ["Gas", 12.5], ["12", "007"]])
def test_sheets_may_share_a_row_and_type_a_column_differently(memory, tmp_path, other):
    rows = [["Item", "Amount"], ["Rent", 900]]
    path = workbook(tmp_path / "budget.xlsx", Jan=rows, Feb=[*rows, other, other[::-1], other])
    assert memory.ingest(path).added == 5


FILLER = "Nothing else was seen that day. "
LONG_ROWS = {
    "the text": [["Code", "Notes"], ["Emu", FILLER * 60 + "Quokka."], ["Owl", FILLER]],
    "a long cell": [["A", "text"], [FILLER * 4 + "The quokka bit him.", FILLER * 60]],
    "a cell cut in two": [["A", "B"], [FILLER * 28 + "Quokka.", FILLER * 28]],
    "prose beside the text": [["text", "More"], [FILLER * 60, FILLER * 60 + "Quokka."]],
    "a long list": [["Tags", "Body"], ["Quokka" + "; Emu" * 30, FILLER * 60]],
    "a wide row": [[f"Part {n}" for n in range(150)], ["Emu"] * 149 + ["Quokka"]],
    "an edge": [["source", "target", "why"], ["Ann", "Bo", FILLER * 28 + "Quokka."]],
}


@pytest.mark.parametrize("form", ["csv", "jsonl", "polars"])
@pytest.mark.parametrize("case", LONG_ROWS)
def test_forgetting_a_chunk_leaves_no_copy_of_its_words(tmp_path, case, form):
    with wb.Memory(tmp_path / "store.db", embedder=None) as memory:
        chunks = memory.ingest(saved(LONG_ROWS[case], form, tmp_path)).ids
        [chunk] = (i for i in chunks if "quokka" in memory.get(i).text.lower())
        assert memory.recall("quokka").ids[0] == chunk
        others = {i: memory.get(i).text for i in chunks if i != chunk}
        memory.forget(chunk)
        assert others
        assert {i: memory.get(i).text for i in stored_ids(memory)} == others
        assert b"quokka" not in bytes_of(tmp_path / "store.db").lower()
        assert memory.check() == []


@pytest.mark.parametrize("form", ["csv", "jsonl", "polars"])
@pytest.mark.parametrize("heading", ["Code", "Tags", "Aka"])
def test_short_cells_show_with_each_chunk_and_go_with_the_last(tmp_path, heading, form):
    table = [[heading, "Price", "Body"], ["Quokka", "96", FILLER * 60]]
    with wb.Memory(tmp_path / "store.db", embedder=None) as memory:
        chunks = list(memory.ingest(saved(table, form, tmp_path)).ids)
        metadata = memory.get(chunks[0]).metadata
        assert len(chunks) > 2
        while chunks:
            for chunk in map(memory.get, chunks):
                assert chunk.text.endswith(f"day.\n\n{heading}: Quokka. Price: 96.")
                assert chunk.metadata == metadata
            memory.forget(chunks.pop())
        assert b"quokka" not in bytes_of(tmp_path / "store.db").lower()


def test_forgetting_a_chunk_keeps_the_filters_that_it_did_not_show(memory, write):
    first, *others = memory.ingest(write(f"Who,text\nIda,Ida came. {FILLER * 60}\n")).ids
    own, *rest = memory.ingest({"text": f"Ida came. {FILLER * 60}", "who": "Ida"}).ids
    memory.forget([first, own])
    assert [memory.get(i).metadata for i in others + rest] == [{"who": "Ida"}] * len(others + rest)


HEADINGS = (
    "Ref,ID,Name,Title,Subject,Notes,text,Body,Message,Source,Target,From,To,Kind,Type,Sender,"
    "Author,Channel,Tags,Aka,Price,Value,Parent,Child,Label"
).split(",")
# Tables that are headed like our records, or like a graph's edges.
LOOK_ALIKES = [
    (["Text"], ["ID", "Title", "Kind", "Source", "Thread", "Speaker", "Entities", "Aliases"]),
    (["text"], ["id", "title", "kind", "source", "thread", "speaker"]),
    *(
        (ends, ["ID", "Weight", "Value", "Score", "Type", "Year", "Notes"])
        for ends in (["Source", "Target"], ["From", "To"], ["Parent", "Child"])
    ),
]
KINDS = {
    "name": "Vex{}",
    "code": "QX-{}",
    "whole": "{}",
    "amount": "{}.50",
    "prose": "They said that zorp{} was fired twice and then cracked.",
    "long": "Nothing else was seen that day. " * 30 + "It was zorp{}.",
}
USUAL_KINDS = {"Weight": "whole", "Value": "amount", "Notes": "long", "Year": "whole"}


@st.composite
def tables(draw):
    """Each cell is unlike any other."""
    fixed, optional = draw(st.sampled_from([([], HEADINGS)] * 3 + LOOK_ALIKES))
    more = draw(st.lists(st.sampled_from(optional), min_size=not fixed, max_size=4, unique=True))
    headings = draw(st.permutations([*fixed, *more]))
    any_kind = st.sampled_from(list(KINDS))
    kinds = [USUAL_KINDS.get(name, "name") if fixed else draw(any_kind) for name in headings]
    numbers, rows = count(70_001), [headings]
    for _ in range(draw(st.integers(1, 4))):
        gaps = draw(st.sets(st.sampled_from(more), max_size=2)) if more and rows[1:] else ()
        cells = zip(headings, (KINDS[kind].format(next(numbers)) for kind in kinds), strict=True)
        rows.append(["" if heading in gaps else cell for heading, cell in cells])
    return rows


@given(tables(), st.sampled_from(FORMS))
@settings(max_examples=150, derandomize=True, deadline=None, database=None)
def test_every_cell_of_any_table_is_found_and_shown(table, form):
    names = {heading.lower() for heading in table[0]}
    are_records = names <= FIELDS.keys() or names >= {"text", "speaker", "thread"}
    assume(form in GRIDS or not (are_records or len(names) == 1))
    # Two columns of whole numbers, and no more, are only a graph.
    assume(len(names) != 2 or not all(map(str.isdigit, table[1])))
    with tempfile.TemporaryDirectory() as folder, wb.Memory(embedder=None) as memory:
        memory.ingest(saved(table, form, folder))
        for row in table[1:]:
            marks = {re.search(r"\w*-?700[\d.]*\d", cell)[0]: cell for cell in row if cell}
            short = [mark for mark, cell in marks.items() if len(cell) <= 80]
            for mark in marks:
                passages = re.split(r"\n\n(?=\[\d+\])", memory.recall(mark, k=30).context)
                assert any(all(m in passage for m in (mark, *short)) for passage in passages)
