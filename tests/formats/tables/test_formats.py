"""Workbooks, Parquet, the shapes of JSON, and frames."""

from datetime import UTC, date, datetime, time
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter

import workbench as wb

ROWS = [{"id": "a", "name": "Mara", "age": 41}, {"id": "b", "name": "Bo", "age": 7}]
FRAME = pd.DataFrame(ROWS)


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yyyy hh:mm"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in rows.items():
                sheet.write_row(number - 1, 1, row)
    return path


def test_every_sheet_is_read_and_cited_by_its_row(read, tmp_path):
    header = ["ID", "Name", "Date", "Time", "Dose", "Code"]
    staff = {2: ["Staff"], 4: header, 7: [1, "Mara", date(2024, 1, 2), time(9, 30), 1e-12, "007"]}
    pots = {1: ["id", "pot"], 2: [1, "Jug"]}
    path = workbook(tmp_path / "book.xlsx", Staff=staff, Empty={}, Pots=pots)
    mara, jug = read(path)
    assert (mara.id, jug.id, mara.source) == ("Staff:1", "Pots:1", f"{path}:Staff row 7")
    assert mara.at == datetime(2024, 1, 2, 9, 30, tzinfo=UTC)
    assert mara.metadata == {"dose": 1e-12, "code": "007"}


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet"])
def test_a_damaged_file_is_named(memory, write, name):
    with pytest.raises(wb.InvalidInputError, match=f"{name} cannot be read"):
        memory.ingest(write("not that at all", name))


def test_parquet_is_measured_before_it_is_loaded(read, tmp_path, monkeypatch):
    path = tmp_path / "a[1].parquet"
    pl.DataFrame([{"name": "Bo", "more": {"tags": ["x" * 500] * 4}}]).write_parquet(path)
    assert read(path)[0].source == f"{path}:row 1"
    monkeypatch.setattr("workbench.formats.file.MAX_UNPACKED_BYTES", 1_000)
    with pytest.raises(wb.InvalidInputError, match="unpacks to"):
        read(path)


SHAPES = {
    "list": ROWS,
    "wrapped": {"count": 2, "response": {"data": ROWS}},
    "by id": {row["id"]: {"name": row["name"], "age": row["age"]} for row in ROWS},
    "grid": [list(ROWS[0]), *(list(row.values()) for row in ROWS)],
    **{orient: FRAME.to_json(orient=orient) for orient in ("columns", "split")},
    "lists": FRAME.to_dict("list"),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_of_json_gives_the_same_rows(read, write, shape):
    _, bo = read(write(SHAPES[shape], "x.json"))
    assert (bo.id, bo.text, bo.metadata) == ("b", "Id: b. Name: Bo. Age: 7.", {"age": 7})
    assert bo.source.endswith(f"x.json:item {3 if shape == 'grid' else 2}")


def test_one_nested_object_is_one_row(read, write):
    [row] = read(write({"name": "Bo", "home": {"city": "Lund"}, "tags": ["a1", "b2"]}, "x.json"))
    assert row.text == "Name: Bo. Home city: Lund. Tags: a1, b2."
    assert [name.text for name in row.names] == ["Bo", "Lund", "a1", "b2"]


def test_what_stands_beside_a_list_is_kept(read, write):
    rows = read(write({"team": "Kiln", "members": ROWS}, "x.json"))
    assert rows[-1].text == "Team: Kiln."


def test_rows_without_text_load_from_dicts_and_json_lines(read, write):
    lines = write(FRAME.to_json(orient="records", lines=True), "x.jsonl")
    assert [row.text for row in read(ROWS)] == [row.text for row in read(lines)]


def test_the_values_of_pandas_become_plain(read):
    columns = {
        "date": [pd.Timestamp("2024-01-02 03:04", tz="UTC"), pd.NaT],
        "city": pd.Categorical(["Lund", None]),
        "n": pd.array([1, pd.NA], dtype="Int64"),
        "cost": [Decimal("1.50"), None],
        "sizes": [np.array([1, 2]), None],
        5: [np.float32(0.5), np.inf],
    }
    full, sparse = read(pd.DataFrame(columns, index=pd.Index(["a", "b"], name="id")))
    assert (full.id, full.at) == ("a", datetime(2024, 1, 2, 3, 4, tzinfo=UTC))
    assert full.metadata == {"city": "Lund", "n": 1, "cost": 1.5, "sizes": [1, 2], "5": 0.5}
    assert (sparse.at, sparse.metadata) == (None, {"5": "inf"})


def test_an_index_is_kept_unless_it_only_numbers_the_rows(read):
    assert read(pd.DataFrame({"text": ["Tea"]}, index=[7]))[0].metadata == {}
    assert read(pd.DataFrame({"n": [1]}, index=["Lund"]))[0].text == "Index: Lund. N: 1."


@pytest.mark.parametrize("empty", ["null", "[]", "{}", '{"data": []}'])
def test_empty_json_is_skipped(memory, write, empty):
    assert list(memory.ingest(write(empty, "x.json")).skipped.values()) == ["holds no text."]


def test_record_fields_mean_the_same_in_a_json_list(read, write):
    records = [{"text": "Tea", "at": 86_400, "entities": [["Bo", "person"]]}]
    [saved], [given] = read(write(records, "x.json")), read(records)
    assert (saved.at, saved.names, saved.metadata) == (given.at, given.names, {})
