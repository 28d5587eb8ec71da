"""Files as people save them give the same result as clean ones."""

import re
from dataclasses import replace
from datetime import UTC, datetime

import pytest

import workbench as wb

CLEAN = "name,home town,price,date\nZoë,Malmö,1234.5,2024-01-13\nBo,Lund,0.25,2024-02-01\n"
SEMICOLONS = CLEAN.replace(",", ";")
TWINS = {
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "sep line": "sep=;\n" + SEMICOLONS,
    "decimal commas": SEMICOLONS.replace(".", ",").replace("1234", "1.234"),
    "thousands": CLEAN.replace("1234.5", '"1,234.50"'),
    "title": "Staff, as of May\n\n" + CLEAN,
    "padded title": "Staff;;;\nExported:;today;;\n" + SEMICOLONS,
    "empty rows": CLEAN.replace("\n", "\n,,,\n\n"),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "header case": CLEAN.replace("name,home town", " NAME ,Home_Town"),
    "header again": CLEAN.replace("Bo,", "name,home town,price,date\nBo,"),
    "group names": "Who,,Sale,\n" + CLEAN,
    "code fence": f"```csv\n{CLEAN}```\n",
    "look-alikes": CLEAN.replace("ë", "e\u0308").replace("0.25", "\uff10\uff0e25"),
    "spaces": CLEAN.replace(",", " , "),
    "saved index": "," + CLEAN.replace("Zoë", "0,Zoë").replace("Bo", "1,Bo"),
    **{
        first: CLEAN.replace("2024-01-13", first).replace("2024-02-01", second)
        for first, second in [
            ("13/01/2024", "01/02/2024"),
            ("1/13/24 12:00 AM", "2/1/24"),
            ("13.01.2024", "1.2.2024"),
            ("13-Jan-24", '"February 1st, 2024"'),
            ("20240113", "20240201"),
            ("45304", "45323"),
            ("1705104000", "1706745600"),
            ("1705104000000", "1706745600000"),
        ]
    },
}


@pytest.mark.parametrize("name", TWINS)
def test_a_twin_gives_the_same_nodes(read, write, name):
    def seen(content):
        # The user's own spelling of a value stands before its reading.
        nodes = read(write(content))
        texts = [re.sub(r": [^:]*(?::00 AM)? \(([^)]*)\)", r": \1", n.text) for n in nodes]
        return texts, [(n.id, n.at, n.names, n.metadata) for n in nodes]

    assert seen(TWINS[name]) == seen(CLEAN)


def test_a_row_cites_the_line_on_which_it_starts(read, write):
    rows = read(write('Notes\n\ntext,n\n"One\ntwo",1\n\nThree,2\n'))
    assert [(row.text[:5], row.source[-2:]) for row in rows] == [("One\nt", ":4"), ("Three", ":7")]


def test_odd_headers_and_ragged_rows_lose_nothing(memory, write):
    report = memory.ingest(write("city,City,,n\nA,B,C,1\nD\nE,F,G,2,H\n"))
    first, short, long = (memory.get(i).metadata for i in report.ids)
    assert first == {"city": "A", "city_2": "B", "column_3": "C", "n": 1}
    assert (short, long["column_5"]) == ({"city": "D"}, "H")
    assert "past the header's end" in report.notes[0]


def test_one_column_of_text_may_hold_commas(read, write):
    assert [row.text for row in read(write("Text\nYes, tea\nNo, cups\n"))] == [
        "Yes, tea",
        "No, cups",
    ]


def test_stray_quotes_are_text_and_an_open_one_is_named(read, write):
    assert read(write('n\ttext\n1\t"Yes" she said\n', "a.tsv"))[0].text[:10] == '"Yes" she '
    with pytest.raises(wb.InvalidInputError, match=r"csv:3 opens a quote"):
        read(write('a,b\n1,2\n3,"four\n5,6\n'))


def test_a_date_in_doubt_needs_an_option_only_where_it_matters(read, write):
    path = write("name,date,renewal\nBo,01/02/2024,03/04/2024\n")
    with pytest.raises(wb.InvalidInputError, match=r"csv:2: '01/02/2024' in 'date'.*day_first="):
        read(path)
    assert read(path, columns={"date": "metadata"})[0].metadata["renewal"] == "03/04/2024"
    [row] = read(path, columns={}, day_first=True)
    assert (row.at, row.metadata) == (datetime(2024, 2, 1, tzinfo=UTC), {"renewal": "2024-04-03"})


def test_a_number_in_doubt_needs_an_option_only_where_it_matters(memory, read, write):
    path = write('name,cost\nBo,"1,234"\n')
    assert read(path)[0].metadata == {"cost": "1,234"}
    assert read(path, decimal=",")[0].metadata == {"cost": 1.234}
    with pytest.raises(wb.InvalidInputError, match=r"csv:2: '1,234' in 'weight'.*decimal="):
        memory.ingest(write('from,to,weight\na,b,"1,234"\n', "edges.csv"))


def test_a_year_is_a_time_and_what_is_no_date_is_kept(memory, read, write):
    [row] = read(write("name,year\nBo,1999\n"))
    assert (row.at.year, row.metadata) == (1999, {"year": 1999})
    report = memory.ingest(write("name,date\nBo,2024-01-02\nAl,2024-01-03\nCy,soon\n"))
    assert memory.get(report.ids[2]).metadata == {"date": "soon"}
    assert "csv:4" in report.notes[0]


def test_whole_numbers_with_a_point_are_the_same_ids(memory, write):
    assert memory.ingest(write("from,to\n1,2.0\n2,3.0\n")).ids == ("1", "2", "3")


def test_a_header_without_rows_is_noted(memory, write):
    assert "no rows below the header 'Ask Bo'" in memory.ingest(write("Ask Bo\n")).notes[0]


@pytest.mark.parametrize("at", ["13/01/2024", "1/13/2024", "13.01.2024", "13 Jan 2024"])
def test_json_lines_take_a_spreadsheets_dates_and_numbers(memory, write, at):
    line = '{{"id": "a", "text": "Mara fires it.", "at": "{}", "importance": {}, "shelf": "007"}}'
    memory.ingest(write(line.format("2024-01-13", 0.5), "log.jsonl"))
    clean = memory.get("a")
    memory.ingest(write(line.format(at, '"0.5"'), "log.jsonl"))
    assert replace(memory.get("a"), text=clean.text) == clean


@pytest.mark.parametrize(
    ("first", "is_doubted"),
    [("Ann,Lund,41", True), ("Ann,Lund,She runs the kiln.", True), ("name,city,2024", False)],
)
def test_a_header_that_looks_like_data_is_named(memory, write, first, is_doubted):
    notes = memory.ingest(write(f"{first}\nBo,Oslo,33\n")).notes
    assert any("Took the first row as the header" in note for note in notes) == is_doubted
