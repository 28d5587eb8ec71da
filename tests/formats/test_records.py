"""Dicts, JSON Lines, frames and dialogue."""

import json
from datetime import UTC, date, datetime

import polars as pl
import pytest

import workbench as wb
from tests.store.helpers import graph_of, pairs, stored_ids

LONG = " ".join(f"Sentence number {i} is about the kiln." for i in range(100))


def write_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def turns(*texts, **shared):
    return [{"text": text, "speaker": "Ann", **shared} for text in texts]


def next_turns(memory):
    return {(memory.get(a).text, memory.get(b).text) for a, b in pairs(memory, "next_turn")}


def test_fields_are_read_in_any_case_and_other_keys_become_metadata(memory):
    record = {"ID": 7, "Text": "Tea", "title": "", "at": 86400, "page": 3, "metadata": {"a": 1}}
    assert memory.ingest(record).ids == ("7",)
    node = memory.get("7")
    assert (node.text, node.title, node.origin) == ("Tea", None, "document")
    assert (node.at, node.metadata) == (datetime(1970, 1, 2, tzinfo=UTC), {"page": 3, "a": 1})


def test_the_report_counts_what_happened(memory):
    memory.ingest([{"id": "a", "text": "Tea"}, {"id": "b", "text": "Cups"}])
    report = memory.ingest({"id": i, "text": "Tea"} for i in "abcd")
    assert repr(report) == "Passages: 2 added, 1 updated, 1 unchanged, 0 removed."


def test_twice_changes_nothing(memory):
    records = [{"text": "Tea"}, {"text": "Tea"}, {"text": LONG}, *turns("Yes", "No", "Yes")]
    first = memory.ingest(records)
    before = graph_of(memory), memory.revision
    second = memory.ingest(records)
    assert (second.ids, second.unchanged) == (first.ids, first.added)
    assert (graph_of(memory), memory.revision) == before
    assert memory.nodes["text"].to_list().count("Tea") == 1


def test_a_long_record_is_cut_only_if_it_has_no_id(memory):
    assert memory.ingest({"id": "whole", "text": LONG}).ids == ("whole",)
    chunks = memory.ingest({"text": LONG, "title": "Log", "page": 3}).ids
    assert len(chunks) > 1
    assert " ".join(memory.get(i).text for i in chunks) == LONG
    assert {(memory.get(i).title, memory.get(i).metadata["page"]) for i in chunks} == {("Log", 3)}


def test_json_lines_cite_their_line(memory, tmp_path):
    path = tmp_path / "log.jsonl"
    path.write_text(
        '{"text": "a\u2028b"}\n\n{"text": "c"}\r\n{"text": "d", "source": "mine"}', "utf-8"
    )
    sources = [memory.get(i).source for i in memory.ingest(path).ids]
    assert sources == [f"{path}:1", f"{path}:3", "mine"]


@pytest.mark.parametrize(
    "line", ['{"text": "cut', "[1]", '{"text": 3}', "[" * 100_000], ids=range(4)
)
def test_a_bad_line_is_named(memory, tmp_path, line):
    (tmp_path / "log.jsonl").write_text('{"text": "Fine"}\n' + line)
    with pytest.raises(wb.InvalidInputError, match=r"log\.jsonl:2"):
        memory.ingest(tmp_path / "log.jsonl")
    assert memory.revision == 0


def test_an_edited_line_replaces_the_old_one(memory, tmp_path):
    memory.ingest(write_lines(tmp_path / "log.jsonl.jsonl", [{"text": "Tea at four"}]))
    old = [{"text": "Tea at four"}, {"text": "Cups", "source": "mine"}, {"text": LONG}]
    path = write_lines(tmp_path / "log.jsonl", [*old, {"text": "Same"}, {"id": "a", "text": "Id"}])
    memory.ingest(path)
    memory.ingest(write_lines(path, [{"text": "Same"}, {"text": "Tea at five"}]))
    left = {memory.get(i).text: memory.get(i).source for i in stored_ids(memory)}
    assert left == {
        "Same": f"{path}:1",
        "Tea at five": f"{path}:2",
        "Tea at four": f"{path}.jsonl:1",
    }


@pytest.mark.parametrize("kind", [pl.DataFrame, pl.LazyFrame])
def test_a_frame_gives_a_passage_per_row(memory, kind):
    columns = {"id": [1, 2], "text": ["Tea", "Cups"], "at": [date(2026, 3, 1), None]}
    memory.ingest(kind({**columns, "price": [float("nan"), 2.5]}))
    assert (memory.get("1").at, memory.get("1").metadata) == (datetime(2026, 3, 1, tzinfo=UTC), {})
    assert (memory.get("2").at, memory.get("2").metadata) == (None, {"price": 2.5})


def test_rows_of_the_node_frame_can_be_ingested(memory):
    note = memory.add("Tea", metadata={"page": 3})
    with wb.Memory(embedder=None) as other:
        other.ingest(memory.nodes.filter(kind="passage").drop("origin"))
        assert other.get(note).metadata == {"page": 3}


def test_turns_link_to_their_neighbours_and_their_thread(memory):
    a, b = turns("a1", "a2", "a3", thread="a"), turns("b1", "b2", thread="b")
    memory.ingest([a[0], b[0], a[1], b[1]])
    memory.ingest({**a[2], "thread": " a "})
    assert next_turns(memory) == {("a1", "a2"), ("a2", "a3"), ("b1", "b2")}
    threads = memory.hyperedges.select("kind", "label", pl.col("members").list.len())
    assert threads.rows() == [("thread", "a", 3), ("thread", "b", 2)]


def test_time_orders_turns_and_forgetting_closes_the_gap(memory):
    for day in "312":
        memory.add(day, id=day, speaker="Ann", at=f"2026-03-0{day}")
    assert next_turns(memory) == {("1", "2"), ("2", "3")}
    memory.forget("2")
    assert next_turns(memory) == {("1", "3")}


def test_the_same_words_said_twice_are_two_turns(memory, tmp_path):
    assert memory.ingest(turns("Yes", "Sure?", "Yes")).added == 3
    assert memory.ingest(write_lines(tmp_path / "chat.jsonl", turns("Yes", "Yes"))).added == 2


@pytest.mark.parametrize("at", [None, "2026-03-01"])
def test_an_edited_dialogue_keeps_the_order_of_its_file(memory, tmp_path, at):
    path = tmp_path / "chat.jsonl"
    memory.ingest(write_lines(path, turns("1", "tow", "3", at=at)))
    memory.ingest(write_lines(path, turns("1", "2", "3", at=at)))
    report = memory.ingest(write_lines(path, turns("1", "2", "3", "4", at=at)))
    assert (report.added, report.unchanged) == (1, 3)
    assert next_turns(memory) == {("1", "2"), ("2", "3"), ("3", "4")}
