import json
from datetime import UTC, date, datetime

import polars as pl
import pytest
import xlsxwriter

import workbench as wb

START, END = datetime(2025, 1, 13, tzinfo=UTC), datetime(2025, 3, 31, tzinfo=UTC)
PRICES = "Item,Valid from,Valid until\nCone,13/01/2025,31/03/2025\nSieve,14/01/2025,open\n"


def spans(frame):
    return frame.drop_nulls("valid_until").select("at", "valid_until").rows()


def written(path, text):
    path.write_text(text, encoding="utf-8")
    return path


def test_tables_of_any_format_give_an_end(tmp_path):
    row = {"text": "A cone costs 2.", "at": "13 Jan 2025", "valid_until": "31 March 2025"}
    dated = row | {"at": START.date(), "valid_until": END.date()}
    with xlsxwriter.Workbook(tmp_path / "a.xlsx", {"default_date_format": "d/m/yyyy"}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, list(dated))
        sheet.write_row(1, 0, list(dated.values()))
    files = written(tmp_path / "a.csv", PRICES), written(tmp_path / "a.json", json.dumps([row]))
    lines = written(tmp_path / "a.jsonl", json.dumps(row))
    for source in (*files, lines, tmp_path / "a.xlsx", pl.DataFrame([dated]), [dated]):
        memory = wb.Memory(embedder=None)
        memory.ingest(source)
        assert spans(memory.nodes) == [(START, END)], source
        assert not memory.ingest(source).updated


def test_an_end_is_a_role_and_doubt_is_an_error(memory, tmp_path):
    file = written(tmp_path / "a.csv", "Item,Expiry\nCone,01/02/2025\n")
    with pytest.raises(wb.InvalidInputError, match="day_first"):
        memory.ingest(file, columns={"Expiry": "valid_until"})
    memory.ingest(file, columns={"Expiry": "valid_until"}, day_first=True)
    assert spans(memory.nodes)[0][1].date() == date(2025, 2, 1)


@pytest.mark.parametrize(
    ("end", "problem"), [("31/02/2025", "is not a date"), ("13/01/2024", "before")]
)
def test_a_wrong_end_names_its_line(memory, tmp_path, end, problem):
    with pytest.raises(wb.InvalidInputError, match=rf"a\.csv:3.*{problem}"):
        memory.ingest(written(tmp_path / "a.csv", PRICES.replace("open", end)))


def test_ids_are_those_that_an_end_in_the_metadata_gave(memory, tmp_path):
    file, plain = written(tmp_path / "a.csv", PRICES), wb.Memory(embedder=None)
    as_metadata = dict.fromkeys(("Valid from", "Valid until"), "metadata")
    assert memory.ingest(file).ids == plain.ingest(file, columns=as_metadata).ids
    end = {"valid_until": "2025-03-31"}
    assert (
        memory.ingest({"text": "A", **end}).ids == plain.ingest({"text": "A", "metadata": end}).ids
    )


def test_an_edge_list_dates_its_synapses(memory, tmp_path):
    rows = "source,target,at,valid_until\nAda,Acme,2025-01-13,2025-02-01\nAda,Bolt,2025-04-01,\n"
    report = memory.ingest(written(tmp_path / "a.csv", rows + "Ada,Acme,2025-03-01,2025-03-31\n"))
    assert spans(memory.synapses) == [(START, END)]
    assert "first start to its last end" in str(report)


@pytest.mark.parametrize("suffix", [".jsonl", ".json", ".graphml", ".csv", ".parquet"])
def test_times_survive_an_export_and_versions_only_the_dump(memory, tmp_path, suffix):
    memory.add("A cone costs two.", id="cone", at=START, valid_until=END, memory_type="factual")
    memory.add("The quokka is in Perth.", id="pet", at="2024-01-01")
    memory.update("pet", text="The wombat is here.", at="2024-06-01")
    memory.link("cone", "pet", at=START, valid_until=END)
    copy, files = wb.Memory(embedder=None), [tmp_path / f"nodes{suffix}"]
    memory.export(files[0])
    if suffix in (".csv", ".parquet"):
        files.append(tmp_path / f"synapses{suffix}")
        memory.export(files[1], table="synapses")
    copy.ingest(files)
    assert spans(copy.nodes) == spans(copy.synapses) == [(START, END)]
    assert sorted(copy.nodes["id"]) == sorted(memory.nodes["id"])
    assert (copy.get("cone").metadata, copy.get("cone").memory_type) == ({}, "factual")
    assert set(copy.synapses["metadata"]) == {"{}"}
    if suffix == ".jsonl":
        [version] = copy.recall("quokka", as_of="2024-03-01").ids
        assert copy.get(version) == memory.get(version)
    else:
        assert not any(b"Perth" in file.read_bytes() for file in files)


def test_a_dump_with_a_version_of_nothing_is_refused(memory, tmp_path):
    memory.update(memory.add("Old.", id="pet"), text="New.")
    memory.export(file := tmp_path / "a.jsonl")
    written(file, file.read_text("utf-8").replace('"version_of": "pet"', '"version_of": "cat"'))
    with pytest.raises(wb.InvalidInputError, match="earlier version of 'cat'"):
        wb.Memory(embedder=None).ingest(file)
