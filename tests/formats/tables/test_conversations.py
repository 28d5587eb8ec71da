"""Message lists, and tables of who said what."""

import json
from datetime import UTC, datetime

import polars as pl
import pytest

from tests.store.helpers import pairs


def chat(*texts):
    return [{"role": ("user", "assistant")[i % 2], "content": t} for i, t in enumerate(texts)]


def lines(items):
    return "".join(json.dumps(item) + "\n" for item in items)


def steps(memory):
    """The first letter of each turn, and of the next."""
    turns = pairs(memory, "next_turn")
    return sorted(memory.get(a).text[0] + memory.get(b).text[0] for a, b in turns)


FORMS = {
    "list.json": chat,
    "wrapped.json": lambda *texts: {"model": "m", "messages": chat(*texts)},
    "turns.jsonl": lambda *texts: lines(chat(*texts)),
    "fields.jsonl": lambda *texts: lines({"speaker": "Bo", "text": t} for t in texts),
    "share.json": lambda *t: [{"conversations": [{"from": "human", "value": v} for v in t]}],
    "log.csv": lambda *texts: "Author,Message\n" + "".join(f"Bo,{t}\n" for t in texts),
    "ids.csv": lambda *t: "chat_id,sender,text\n" + "".join(f"1,Bo,{v}\n" for v in t),
}


@pytest.mark.parametrize("name", FORMS)
def test_turns_keep_their_order_and_files_never_chain(memory, write, name):
    memory.ingest(write(FORMS[name]("c", "a", "c"), f"1{name}"))
    memory.ingest(write(FORMS[name]("c", "z"), f"2{name}"))
    assert steps(memory) == ["ac", "ca", "cz"]


def test_each_line_is_a_conversation(memory, read, write):
    path = write(lines([{"id": 7, "messages": chat("a", "b")}, chat("a", "c")]), "x.jsonl")
    first, _, other, _ = read(path)
    assert steps(memory) == ["ab", "ac"]
    assert (first.speaker, first.metadata) == ("user", {"conversation": {"id": 7}})
    assert other.source == f"{path}:2"


def test_lists_of_dicts_are_separate_conversations(memory):
    for source in (chat("a", "b"), {"messages": chat("a", "c")}, chat("a", "b")):
        memory.ingest(source)
    assert steps(memory) == ["ab", "ac"]


def test_parts_and_tool_calls_become_text(memory):
    call = {"id": "c1", "function": {"name": "weather", "arguments": '{"city": "Lund"}'}}
    parts = [{"type": "text", "text": "Rain?"}, {"type": "image_url", "image_url": {"url": "x"}}]
    report = memory.ingest(
        [
            {"role": "user", "content": parts},
            {"role": "assistant", "content": None, "tool_calls": [call]},
            {"role": "tool", "name": "weather", "content": "12"},
            {"role": "assistant", "content": None},
        ]
    )
    texts = [memory.get(i).text for i in report.ids]
    assert texts == ["Rain?", 'Calls weather({"city": "Lund"})', "12\n\nName: weather."]
    assert len(report.notes) == 2


def test_a_date_and_a_time_are_joined_and_order_the_turns(memory, read, write):
    rows = "Date,Time,Sender,Message\n13/1/24,2:05 PM,Bo,b\n,,Al,c\n13/1/24,09:00,Al,a\n"
    assert read(write(rows))[0].at == datetime(2024, 1, 13, 14, 5, tzinfo=UTC)
    assert steps(memory) == ["ab", "bc"]


def test_times_of_day_alone_leave_the_order_of_the_file(memory, read, write):
    late, _ = read(write("speaker,time,text\nBo,23:59,a\nAl,00:01,b\n"))
    assert (late.at, late.metadata, steps(memory)) == (None, {"time": "23:59"}, ["ab"])


def test_a_frame_of_turns_gains_its_times_and_keeps_its_ids(read):
    rows = [{"speaker": "Bo", "time": "2024-01-02 03:04", "text": "a"}]
    [plain], [framed] = read(rows), read(pl.DataFrame(rows))
    assert (framed.id, framed.at) == (plain.id, datetime(2024, 1, 2, 3, 4, tzinfo=UTC))


def test_a_job_is_no_speaker(roles, write):
    assert roles(write("name,role,text\nBo,Potter,Makes cups.\n"))["role"] == "entity"


@pytest.mark.parametrize("nothing", [[], None])
def test_an_empty_conversation_is_left_out(memory, write, nothing):
    chats = [{"id": 1, "messages": nothing}, {"id": 2, "messages": chat("a", "b")}]
    report = memory.ingest(write(chats, "x.json"))
    assert [memory.get(i).text for i in report.ids] == ["a", "b"]
    assert "Empty conversations left out: 1" in report.notes[0]
