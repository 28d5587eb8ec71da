"""Rows as the first release read them stay, until their file is ingested again.

first_release.sql holds what that release wrote after `fill`, with the folder renamed to /notes.
"""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import xlsxwriter

import workbench as wb
from tests.store.helpers import bytes_of, pairs, stored_ids
from workbench.graph.records import is_bare
from workbench.store.sqlite.migrations import APPLICATION_ID, MIGRATIONS

FILES = {
    "orders.csv": "Ref,Supplier,Price,Notes\n"
    "007,Tarn Minerals,41.50,The copper carbonate came damp and was dried.\n"
    "009,Voss Clay,96.25,A whiter body that shows the colour better.\n",
    "pots.csv": "id,maker,text\njug,Ines Okoro,Holds two litres.\n",
    "goals.csv": "KPI,Source,Target,Actual\nOrders,Shop,100,92\nReturns,Post,5,7\n",
    "case.csv": "Code,History,Plan\nzebra,"
    + "The quokka bit him twice. " * 12
    + ","
    + "He is to rest at home. " * 40,
}
FRAME = [{"item": "Cone", "price": 2.5}]


def write_files(folder):
    for name, text in FILES.items():
        (folder / name).write_text(text, encoding="utf-8")
    with xlsxwriter.Workbook(folder / "budget.xlsx") as book:
        for sheet in map(book.add_worksheet, ("Jan", "Feb")):
            sheet.write_row(0, 0, ["Item", "Amount"])
            sheet.write_row(1, 0, ["Rent", 900])


def the_one(memory, words):
    [node_id] = (i for i in stored_ids(memory) if words in memory.get(i).text)
    return node_id


def fill(memory, folder):
    memory.ingest(folder)
    memory.ingest(FRAME)
    memory.add("To do", id="mine")
    for node_id in (the_one(memory, "whiter"), the_one(memory, "Rent"), "jug", "Shop"):
        memory.link("mine", node_id, kind="needs")
    for node_id in (the_one(memory, "whiter"), the_one(memory, "Rent"), "Post"):
        memory.pin(node_id)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "notes").mkdir()
    write_files(tmp_path / "notes")
    return (tmp_path / "notes").resolve()


@pytest.fixture
def old(tmp_path, folder):
    rows = Path(__file__).with_name("first_release.sql").read_text("utf-8")
    stamps = f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = 1"
    with closing(sqlite3.connect(tmp_path / "old.db")) as db:
        db.executescript(f"{stamps}; {MIGRATIONS[0]}; {rows.replace('/notes', folder.as_posix())}")
    with wb.Memory(tmp_path / "old.db", embedder=None) as memory:
        yield memory


def test_old_rows_stay_as_they_are(old):
    assert old.get(the_one(old, "whiter")).text == "A whiter body that shows the colour better."
    assert is_bare(old.get("100"))
    assert old.check() == []


def test_an_unchanged_file_is_read_anew_and_keeps_links_and_pins(old, folder):
    old.ingest(folder)
    order, rent = the_one(old, "Voss Clay"), the_one(old, "Sheet: Jan")
    assert old.recall("Voss Clay").ids[0] == order
    assert the_one(old, "Ines Okoro") == "jug"
    assert the_one(old, "Sheet: Feb") != rent
    assert pairs(old, "needs") == {("mine", i) for i in (order, rent, "jug", "Shop")}
    assert set(old.retention.filter(pinned=True)["id"]) == {order, rent, "Post"}
    assert old.check() == []


def test_a_false_edge_list_becomes_rows(old, folder):
    old.ingest(folder / "goals.csv")
    assert "Kpi: Orders. Source: Shop. Target: 100. Actual: 92." in old.recall("orders").context
    assert {"100", "5"}.isdisjoint(stored_ids(old))
    assert pairs(old, "association") == set()


def test_rows_from_no_file_are_not_doubled(old):
    assert old.ingest(FRAME).unchanged == 1


def test_forgetting_an_old_chunk_reaches_the_copies_in_the_others(old, tmp_path):
    old.forget(the_one(old, "quokka"))
    assert "rest at home" in old.recall("rest").context
    stored = bytes_of(tmp_path / "old.db")
    assert b"quokka" not in stored
    assert b"zebra" not in stored
