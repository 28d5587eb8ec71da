"""The exports of ChatGPT and Claude."""

import json
import zipfile
from datetime import UTC, datetime
from itertools import pairwise

import pytest

import workbench as wb
from tests.store.helpers import pairs

START = 1_700_000_000


def said(role, *parts, kind="text", **more):
    return {"author": {"role": role}, "content": {"content_type": kind, "parts": parts}, **more}


def chatgpt(*messages, name="kiln", title="Firing: cone 6"):
    """A text stands for a message of the user and of the assistant by turns."""
    mapping = {"0": {"message": None, "parent": None}}
    for n, message in enumerate(messages, 1):
        if isinstance(message, str):
            message = said(("assistant", "user")[n % 2], message)
        mapping[str(n)] = {"message": {"create_time": START + n, **message}, "parent": str(n - 1)}
    about = {"id": name, "title": title, "create_time": START, "current_node": str(len(messages))}
    return {**about, "mapping": dict(reversed(mapping.items()))}


def claude(*messages, name="kiln", title="Firing: cone 6"):
    listed = [
        {
            "uuid": f"m{n}",
            "sender": ("assistant", "human")[n % 2],
            "created_at": datetime.fromtimestamp(START + n, UTC).isoformat(),
            **({"text": message} if isinstance(message, str) else message),
        }
        for n, message in enumerate(messages, 1)
    ]
    return {"uuid": name, "name": title, "chat_messages": listed}


both = pytest.mark.parametrize("chat", [chatgpt, claude])


def texts(turns):
    return [turn.text for turn in turns]


def is_one_chain(memory, turns):
    return pairs(memory, "next_turn") == set(pairwise(turn.id for turn in turns))


@both
def test_each_conversation_is_a_thread_of_dated_turns(memory, read, write, chat):
    path = write([chat("How hot?", "1222 °C."), chat("Tea?", name="tea", title="New chat")])
    (question, reply, other), notes = read(path)
    assert (question.text, reply.text, reply.speaker) == ("How hot?", "1222 °C.", "assistant")
    assert (reply.at, reply.title) == (datetime.fromtimestamp(START + 2, UTC), "Firing: cone 6")
    assert reply.source == f"{path.as_posix()}:Firing cone 6, message 2"
    assert (other.title, notes) == (None, "")
    assert is_one_chain(memory, [question, reply])
    memory.forget(source=path)
    assert not len(memory.nodes.filter(kind="passage"))


@both
def test_an_empty_or_damaged_conversation_costs_the_others_nothing(read, write, chat):
    broken = {**chat("lost"), "mapping": 7, "chat_messages": 7}
    odd = chat("half \ud83d", {"content": 5}, "whole", name="odd")
    turns, notes = read(write([chat(name="empty"), None, broken, odd, chat("a", "b")]))
    assert texts(turns) == ["half \ufffd", "whole", "a", "b"]
    for note in ("Empty conversations left out: 1", "conversations left out: 2", "Damaged mess"):
        assert note in notes


@both
def test_an_export_of_empty_chats_alone_gives_nothing(read, write, chat):
    assert read(write([chat()]))[0] == []


@both
@pytest.mark.parametrize("later", ["first", "second"])
def test_a_later_export_adds_only_the_new_turns(memory, export, chat, later):
    memory.ingest(export({"conversations.json": [chat("a", "b")]}, "first"))
    longer = [chat("x", name="new"), chat("a", "b", "a")]
    report = memory.ingest(export({"conversations.json": longer}, later))
    assert (
        report.added,
        report.updated,
        report.unchanged,
        len(memory.nodes.filter(kind="passage")),
    ) == (2, 0, 2, 4)
    assert is_one_chain(memory, [memory.get(i) for i in report.ids[1:]])


@both
def test_a_renamed_conversation_goes_on_in_its_thread(memory, read, write, chat):
    memory.ingest(write([chat("a", "b")], "old.json"))
    turns, _ = read(write([chat("a", "b", "c", title="Renamed")], "new.json"))
    assert len(memory.nodes.filter(kind="passage")) == 3
    assert is_one_chain(memory, turns)


@both
def test_a_long_turn_is_cut_and_keeps_its_order(memory, read, write, chat):
    lines = [f"Step {n} takes a while, so wait for it to end." for n in range(60)]
    path = write([chat("How?", "\n\n".join(lines), "Thanks.")])
    for size in (200, 50):
        turns, _ = read(path, chunk_size=size)
        assert len(turns) > 4
        assert "\n\n".join(texts(turns[1:-1])) == "\n\n".join(lines)
        assert {turn.speaker for turn in turns[1:-1]} == {"assistant"}
        assert is_one_chain(memory, turns)


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("## Steps\n1. **Mix** it\n2. Fire", "Steps\n\n1. Mix it\n2. Fire"),
        ("A <div>, `<b>` or df[['a']]", "A <div>, `<b>` or df[['a']]"),
        ("```html\n<p>[[a]]</p>\n```", "```\n<p>[[a]]</p>\n```"),
        (r"So \( a_1 * b_1 < c \), for $5", r"So $a_1 * b_1 < c$, for $5"),
    ],
)
def test_only_the_assistants_markdown_is_rendered(read, write, written, shown):
    assert texts(read(write([chatgpt(written, written)]))[0]) == [written, shown]


@both
def test_one_conversation_or_one_to_a_line_is_read_too(read, write, chat):
    assert texts(read(write(chat("a", "b"), "one.json"))[0]) == ["a", "b"]
    assert texts(read(write(json.dumps(chat("c", name="c")), "lines.jsonl"))[0]) == ["c"]


@pytest.mark.parametrize("current", ["2", None, "gone"])
def test_chatgpt_gives_the_branch_that_was_kept(read, write, current):
    chat = chatgpt("How hot?", "Kept.") | {"current_node": current}
    time = START + (9 if current == "2" else 1)
    chat["mapping"]["x"] = {"message": said("assistant", "No.", create_time=time), "parent": "1"}
    turns, notes = read(write([chat]))
    assert texts(turns) == ["How hot?", "Kept."]
    assert "other branches left out: 1" in notes


def test_parents_in_a_circle_end(read, write):
    chat = chatgpt("a", "b")
    chat["mapping"]["1"]["parent"] = "2"
    assert texts(read(write([chat]))[0]) == ["a", "b"]


def test_chatgpt_gives_what_the_page_showed(read, write):
    canvas = json.dumps({"name": "Plan", "type": "document", "content": "Fire on Friday."})
    chat = chatgpt(
        said("system", ""),
        said("user", "About me", metadata={"is_visually_hidden_from_conversation": True}),
        said("user", {"asset_pointer": "x"}, "What is this?", kind="multimodal_text"),
        said("assistant", kind="thoughts"),
        said("assistant", "search('pot')", kind="code", recipient="web"),
        said("tool", "Results"),
        said("assistant", {"text": "A pot."}, kind="multimodal_text"),
        said("assistant") | {"content": {"content_type": "code", "text": "a * b * c"}},
        said("assistant", canvas, recipient="canmore.create_textdoc"),
    )
    turns, notes = read(write([chat]))
    assert texts(turns) == [
        "What is this?",
        "A pot.",
        "```\na * b * c\n```",
        "Plan\n\nFire on Friday.",
    ]
    assert "hidden messages left out: 4" in notes
    assert "attachments left out: 1" in notes


@pytest.mark.parametrize(
    "written",
    [
        "In Lund. \ue200cite\ue202turn0search1\ue202turn0news2\ue201",
        'In \ue200entity\ue202["city","Lund","in Sweden"]\ue201.',
        "\ue203In Lund.\ue204\ue206",
        "In Lund【4:0†source】.",
        "In Lund :contentReference[oaicite:0]{index=0}.",
    ],
)
def test_citation_marks_are_left_out(read, write, written):
    assert read(write([chatgpt("Where?", written)]))[0][1].text == "In Lund."


def test_missing_and_backward_times_keep_the_order(memory, read, write):
    times = (None, START + 5, None, START + 4, 1e30)
    turns, _ = read(write([chatgpt(*(said("user", f"t{t}", create_time=t) for t in times))]))
    assert {turn.at for turn in turns} == {datetime.fromtimestamp(START + 5, UTC)}
    assert is_one_chain(memory, turns)


def test_claude_gives_parts_attachments_and_artifacts(read, write):
    attached = [{"file_name": "recipe.txt", "extracted_content": "Silica 30"}]
    artifact = {"title": "Sum", "type": "application/vnd.ant.code", "content": "x = 1"}
    parts = [
        {"type": "thinking", "thinking": "Hm."},
        {"type": "text", "text": "Here."},
        {"type": "tool_use", "name": "artifacts", "input": artifact},
    ]
    old = '<antThinking>Hm.</antThinking><antArtifact title="Sum">x < 1</antArtifact>'
    chat = claude({"text": "Check", "attachments": attached}, {"content": parts}, "More", old)
    assert texts(read(write([chat]))[0]) == [
        "Check\n\nAttached recipe.txt:\nSilica 30",
        "Here.\n\nSum\n\n```\nx = 1\n```",
        "More",
        "Sum\n\n```\nx < 1\n```",
    ]


@pytest.mark.parametrize(("leaf", "kept"), [(None, "new"), ("m2", "old")])
def test_claude_gives_the_branch_that_was_kept(read, write, leaf, kept):
    replies = ({"text": text, "parent_message_uuid": "m1"} for text in ("old", "new"))
    turns, notes = read(write([claude("Hi", *replies) | {"current_leaf_message_uuid": leaf}]))
    assert texts(turns) == ["Hi", kept]
    assert "other branches left out: 1" in notes


@pytest.mark.parametrize(
    "files",
    [
        {
            "conversations-000.json": [chatgpt("a")],
            "conversations-001.json": [chatgpt("b", name="b")],
            "chat.html": "<p>All of it again</p>",
            "user.json": {"id": "u", "email": "bo@example.org"},
        },
        {
            "conversations.json": [claude("a", "b")],
            "users.json": [{"uuid": "u", "full_name": "Bo"}],
            "projects/1.json": {"uuid": "1", "name": "Pots"},
        },
    ],
)
def test_the_other_files_of_an_export_are_left_out_and_reported_once(memory, export, files):
    report = memory.ingest(export(files))
    assert [memory.get(i).text for i in report.ids] == ["a", "b"]
    assert bool(report.notes) != bool(report.skipped)
    assert all("chats" in said for said in (*report.notes, *report.skipped.values()))


def test_files_that_only_share_those_names_are_read(read, write, tmp_path):
    write([{"role": "user", "content": "Hi"}])
    write([{"name": "Bo", "city": "Lund"}], "users.json")
    write([{"name": "Index", "mapping": {"a": {"type": "text"}}}], "x.json")
    assert len(read(tmp_path)[0]) == 3


def test_a_zip_of_other_files_says_what_to_do_and_keeps_the_limit(memory, tmp_path, monkeypatch):
    with zipfile.ZipFile(path := tmp_path / "notes.zip", "w") as archive:
        archive.writestr("a.txt", "Fired on Fridays.")
    with pytest.raises(wb.InvalidInputError, match="Unpack it"):
        memory.ingest(path)
    monkeypatch.setattr("workbench.formats.file.MAX_UNPACKED_BYTES", 5)
    with pytest.raises(wb.InvalidInputError, match="over the limit"):
        memory.ingest(path)


def test_a_time_in_milliseconds_is_read(read, write):
    (turn,), _ = read(write([chatgpt(said("user", "Hi", create_time=START * 1000 + 5000))]))
    assert turn.at == datetime.fromtimestamp(START + 5, UTC)
