"""Slack's export."""

from datetime import UTC, datetime

import pytest

from tests.store.helpers import pairs

LISTS = {
    "users.json": [
        {"id": "U1", "name": "mara", "profile": {"real_name": "Mara Lind"}},
        {"id": "U2", "name": "bo", "profile": {"real_name": ""}},
    ],
    "channels.json": [{"id": "C1", "name": "kiln"}, {"id": "C2", "name": "glaze"}],
    "integration_logs.json": [{"user_id": "U1", "change_type": "added"}],
}


def message(second, text, user="U1", **more):
    ts = f"{1_700_000_000 + second}.000100"
    return {"type": "message", "ts": ts, "user": user, "text": text, **more}


def steps(memory):
    return sorted(memory.get(a).text + memory.get(b).text for a, b in pairs(memory, "next_turn"))


def test_a_channel_is_one_thread_and_replies_follow_their_parent(memory, read, export):
    parent = message(2, "p")["ts"]
    days = {
        "kiln/2023-11-14.json": [
            message(0, "<@U2> has joined the channel", subtype="channel_join"),
            message(1, "a"),
            message(2, "p", thread_ts=parent),
        ],
        "kiln/2023-11-15.json": [message(9000, "q", "U2", thread_ts=parent), message(9001, "b")],
        "glaze/2023-11-14.json": [message(1, "x")],
    }
    turns, notes = read(export(LISTS | days))
    assert [turn.text for turn in turns] == list("xapqb")
    assert steps(memory) == ["ab", "pq"]
    assert [turn.speaker for turn in turns[2:4]] == ["Mara Lind", "bo"]
    assert turns[1].at == datetime(2023, 11, 14, 22, 13, 21, 100, tzinfo=UTC)
    assert turns[1].source.replace(":", ", ").endswith("kiln/2023-11-14.json, message 2")
    assert memory.recall("x", where={"channel": "glaze"}).ids == [turns[0].id]
    assert "notices left out: 1" in notes


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("<@U1> see <#C2> and <#C9|clay>", "@Mara Lind see #glaze and #clay"),
        ("<!here> <!subteam^S1|@potters>", "@here @potters"),
        ("<https://a.org/?a=1&amp;b=_2_|the log>", "the log ⟨https://a.org/?a=1&b=_2_⟩"),
        ("<https://a.org> <mailto:bo@a.org|bo@a.org>", "https://a.org bo@a.org"),
        ("1 &lt; 2 &amp;&amp; &lt;@U1&gt; &amp;lt;", "1 < 2 && <@U1> &lt;"),
        ("*Not* _today_: `*x*` or a_b_c", "Not today: `*x*` or a_b_c"),
    ],
)
def test_markup_is_made_plain(read, export, written, shown):
    [turn], _ = read(export(LISTS | {"kiln/2023-11-14.json": [message(1, written)]}))
    assert turn.text == shown


def test_one_day_alone_has_the_names_that_it_carries(read, write):
    card = [{"title": "Kiln 2", "fields": [{"title": "Heat", "value": "900"}], "fallback": "x"}]
    day = [
        message(1, "Hi", user_profile={"real_name": "Mara Lind"}),
        message(2, "<@U1>?", "U7", attachments=[{"from_url": "https://a.org", "text": "Advert"}]),
        message(3, "", None, subtype="bot_message", username="Sensor", attachments=card),
        message(4, 5),
    ]
    turns, notes = read(write(day, "kiln/2023-11-14.json"))
    assert [(turn.speaker, turn.text) for turn in turns] == [
        ("Mara Lind", "Hi"),
        ("U7", "@Mara Lind?"),
        ("Sensor", "Kiln 2\n\nHeat\n\n900"),
    ]
    assert "'U7'" in notes
    assert "Damaged messages left out: 1" in notes


def test_a_later_export_adds_only_the_new_turns_and_a_bad_day_costs_nothing(memory, export):
    memory.ingest(export(LISTS | {"kiln/2023-11-14.json": [message(1, "a")]}, "old"))
    days = {
        "kiln/2023-11-13.json": "[{",
        "kiln/2023-11-14.json": [message(1, "a"), message(2, "b")],
    }
    report = memory.ingest(export(LISTS | days, "new"))
    assert (report.added, len(memory.nodes.filter(kind="passage")), steps(memory)) == (1, 2, ["ab"])
    assert "2023-11-13.json" in " ".join([*report.notes, *report.skipped])
