"""Rows as passages, and the roles of their columns."""

import polars as pl
import pytest

import workbench as wb
from tests.store.helpers import stored_ids

PEOPLE = "name,city,age,zip,active\nMara Lind,Lund,41,01234,true\nBo Ek,Lund,7,99999,false\n"


def test_a_row_is_written_out_and_groups_its_entities(memory, read, write):
    path = write(PEOPLE, "people.csv")
    mara, _ = read(path)
    assert mara.text == "Name: Mara Lind. City: Lund. Age: 41. Zip: 01234. Active: True."
    assert (mara.kind, mara.title, mara.source) == ("passage", "Mara Lind", f"{path}:2")
    assert mara.metadata == {"city": "Lund", "age": 41, "zip": "01234", "active": True}
    assert mara.names == (("Mara Lind", "name", "cell"), ("Lund", "city", "cell"))
    assert memory.hyperedges.filter(kind="row")["members"].list.len().to_list() == [3, 3]
    assert memory.ingest(path).unchanged == 2


def test_a_text_column_is_the_passage_and_tags_are_entities(read, write):
    rows = 'ID,Body,Tags,Source\n007,The kiln cracked.,"kiln; repair",log\n8,,glaze,\n'
    full, empty = read(write(rows))
    assert (full.id, full.source) == ("007", "log")
    assert full.text == "The kiln cracked.\n\nId: 007. Tags: kiln; repair. Source: log."
    assert [name.text for name in full.names] == ["kiln", "repair"]
    assert empty.text == "Id: 8. Tags: glaze."


def test_one_column_of_prose_is_the_text_and_two_are_written_out(read, write):
    long = "It was fired twice and then it cracked along the rim."
    assert read(write(f"pot,story\nA,{long}\nB,{long}\n"))[0].text == f"{long}\n\nPot: A."
    assert read(write(f"q,a\n{long},{long}\n{long},{long}!\n"))[0].text == f"Q: {long} A: {long}"


def test_numbers_dates_and_amounts_are_no_entities(read, write):
    [row] = read(write("a,b,c,d,e,f,g\n$5,12 kg,3 May 2024,yes,09:30,N/A,北京\n"))
    assert [name.text for name in row.names] == ["北京"]


def test_repeated_ids_lose_no_row(read, write):
    assert [row.metadata["id"] for row in read(write("id,item\n1,Cup\n1,Pot\n"))] == ["1", "1"]


def test_roles_are_reported_and_overridden(memory, read, write):
    path = write(PEOPLE)
    report = memory.ingest(path).columns.filter(column="city")
    assert report.rows() == [(str(path), "city", "entity", "holds names", "Lund")]
    mara, _ = read(path, columns={"CITY": "Text", "zip": "entity", "age": "ignore"})
    assert mara.text == "Lund\n\nZip: 01234. Active: True."
    assert mara.names == (("01234", "zip", "cell"),)
    assert "age" not in mara.metadata
    assert len(stored_ids(memory)) == 2


@pytest.mark.parametrize(
    ("columns", "advice"),
    [
        ({"city": "entty"}, "Did you mean 'entity'"),
        ({"citty": "entity"}, "Did you mean 'city'"),
        ({"city": "id", "name": "id"}, "only one column can be the id"),
        ({"city": "from"}, "Name both of their ends"),
        ({"city": "at"}, r"csv:2: 'Lund' in 'city' is not a date"),
    ],
)
def test_a_wrong_override_is_explained(memory, write, columns, advice):
    with pytest.raises(wb.InvalidInputError, match=advice):
        memory.ingest(write(PEOPLE), columns=columns)


def test_one_mapping_serves_a_folder(memory, write, tmp_path):
    write(PEOPLE), write("pot,glaze,kg\nJug,Ash,1\n", "pots.csv")
    report = memory.ingest(tmp_path, columns={"glaze": "text", "age": "weight"})
    assert (report.added, report.skipped) == (3, {})


def test_an_embedding_column_is_the_vector(memory, roles, write):
    rows = [{"id": "a", "text": "Tea", "embedding": [1, 0.5]}]
    assert roles(rows)["embedding"] == "vector"
    assert roles(write('text,embedding\nCups,"[0.5, 1]"\n'))["embedding"] == "vector"
    assert memory.get("a").metadata == {}


def test_records_with_text_keep_their_ids_and_gain_entities_only_in_a_frame(read):
    rows = [{"text": "Tea", "Name": "Mara", "date": "2026-01-02", "note": "", "Title": "T"}]
    [plain], [framed] = read(rows), read(pl.DataFrame(rows))
    assert (plain.names, plain.at, plain.title) == ((), None, "T")
    assert (framed.id, framed.metadata, framed.at) == (plain.id, plain.metadata, None)
    assert framed.names == (("Mara", "Name", "cell"),)
    assert read(rows, columns={"name": "entity"})[0].names == framed.names


@pytest.mark.parametrize("record", [{"txt": "Tea", "n": 1}, {"title": "Tea", "id": 1}, {}])
def test_a_dict_that_forgot_its_text_is_an_error(memory, record):
    with pytest.raises(wb.InvalidInputError, match="Record 1: 'text' is missing"):
        memory.ingest([record])


def test_a_long_row_is_not_copied_into_each_chunk(read, write):
    long = "Some words here. " * 10_000
    chunks = read(write(f"text,more,n\n{long},{long},1\n"))
    assert len(chunks) > 100
    assert all(chunk.metadata == {"n": 1} for chunk in chunks)


@pytest.mark.parametrize("suffix", [None, "csv", "parquet", "ndjson"])
def test_a_memory_s_own_tables_load_again(memory, tmp_path, suffix):
    a = memory.add("We met Mara Lind.", importance=0.5, metadata={"page": 3}, source="a.txt:1")
    memory.add("Mara Lind left.", id="007", speaker="Bo", at="2026-01-02T03:04", source="b")
    memory.add("", id="c", kind="goal", title="Rest", source="c")
    memory.link(a, "007", weight=0.25, kind="cause", directed=True)
    memory.link("c", "007")
    with wb.Memory(embedder=None) as other:
        for name, frame in (("nodes", memory.nodes), ("synapses", memory.synapses)):
            path = tmp_path / f"{name}.{suffix}"
            if suffix:
                getattr(frame, f"write_{suffix}")(path)
            other.ingest(path if suffix else frame)
        for mine, theirs in ((memory.nodes, other.nodes), (memory.synapses, other.synapses)):
            assert mine.drop("origin").rows() == theirs.drop("origin").rows()


def test_the_guard_against_formulas_is_undone(read, write):
    rows = read(write("text\n'=1+1\n''-x\n'tis\n"))
    assert [row.text for row in rows] == ["=1+1", "'-x", "'tis"]
