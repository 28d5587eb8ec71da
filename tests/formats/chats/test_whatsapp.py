"""WhatsApp's text, in the spellings of many phones."""

from datetime import UTC, datetime

import pytest

from tests.store.helpers import pairs

# Each is 13 January 2024, five past two in the afternoon.
HEADS = [
    "13/01/2024, 14:05 - ",
    "1/13/24, 2:05 PM - ",
    "1/13/24, 2:05\u202fPM - ",
    "13/01/24, 2:05\u202fpm - ",
    "13/1/2024, 2:05 p.\u00a0m. - ",
    "13.01.24, 14:05 - ",
    "13.01.24, 2:05 nachm. - ",
    "13/01/2024 14:05 - ",
    "13/01/2024 à 14:05 - ",
    "13-01-2024 14:05 - ",
    "13/01/24 14.05 - ",
    "13.1.2024 klo 14.05 - ",
    "13. 01. 24 14:05 - ",
    "13.01.2024 ÖS 2:05 - ",
    "2024-01-13, 2:05 p.m. - ",
    "2024-01-13 14:05 - ",
    "2024/1/13 下午2:05 - ",
    "2024. 1. 13. 오후 2:05 - ",
    "14:05, 13/01/2024 - ",
    "١٣\u200f/١\u200f/٢٠٢٤، ٢:٠٥ م - ",
    "[13/01/2024, 14:05:00] ",
    "[1/13/24, 2:05:00\u202fPM] ",
    "[13.01.24, 14:05:00] ",
    "[13-01-2024 14:05:00] ",
    "[13.1.2024 klo 14.05.00] ",
    "[2024-01-13, 2:05:00 PM] ",
    "[2024/1/13 下午2:05:00] ",
    "[1/13/2567 BE, 14:05:00] ",
]


def chat(*lines, head=HEADS[0]):
    return "".join(f"{head}{line}\n" for line in lines)


def on(*days):
    return "".join(f"{day}, 14:05 - {'AB'[n % 2]}: Hi {n}\n" for n, day in enumerate(days))


@pytest.mark.parametrize("head", HEADS)
def test_each_spelling_gives_dated_turns_with_speakers(memory, read, write, head):
    text = chat("Mara Lind: Bring:\n\nclay: 2 kg", "+46 70 123: Yes", head=head)
    (first, second), notes = read(path := write(text, "a.txt"))
    assert (first.speaker, first.text) == ("Mara Lind", "Bring:\n\nclay: 2 kg")
    assert (second.at, notes) == (datetime(2024, 1, 13, 14, 5, tzinfo=UTC), "")
    assert second.source == f"{path.as_posix()}:4"
    assert pairs(memory, "next_turn") == {(first.id, second.id)}


@pytest.mark.parametrize(("clock", "hour"), [("12:05 AM", 0), ("12:05 PM", 12), ("12:05", 12)])
def test_twelve_o_clock(read, write, clock, hour):
    [turn], _ = read(write(f"1/13/24, {clock} - Bo: Hi", "WhatsApp Chat with Bo.txt"))
    assert turn.at.hour == hour


def test_androids_notices_and_media_are_left_out(read, write):
    text = chat(
        "Messages and calls are end-to-end encrypted. Tap to learn more.",
        'Bo changed the subject from "Kiln: old" to "Kiln"',
        "Bo: <Media omitted>",
        "Bo: <Medien ausgeschlossen>",
        "Bo: IMG-20240113-WA0001.jpg (file attached)\nThe *new* glaze",
        "Al: This message was deleted",
        "Al: At six <3 <This message was edited>",
        "Al: He wrote\n[12/01/2024, 09:00:00] Cy: No",
    )
    turns, notes = read(write(text, "a.txt"))
    kept = ["The new glaze", "At six <3", "He wrote\n[12/01/2024, 09:00:00] Cy: No"]
    assert [turn.text for turn in turns] == kept
    assert "notices left out: 3" in notes
    assert "attachments left out: 3" in notes


def test_those_of_ios_are_known_in_any_language(read, export):
    head = "[13.01.24, 14:05:00] "
    lines = [
        f"{head}Ofen: \u200eNachrichten sind verschlüsselt.",
        f"\u200e{head}Bo: \u200eBild weggelassen",
        f"\u200e{head}Bo: Die Glasur \u200e<Anhang: 01-PHOTO.jpg>",
        f"{head}~\u202fAl: Ja \u200e<Diese Nachricht wurde bearbeitet.>",
        f"{head}\u202a+49 1\u202c: \u200eStandort: https://a.org/?q=1",
    ]
    turns, _ = read(export({"_chat.txt": "\r\n".join(lines), "01-PHOTO.jpg": ""}))
    assert [(turn.speaker, turn.text) for turn in turns] == [
        ("Bo", "Die Glasur"),
        ("Al", "Ja"),
        ("+49 1", "Standort: https://a.org/?q=1"),
    ]


@pytest.mark.parametrize(
    ("days", "given", "month", "is_guess"),
    [
        (("01/02/2024", "13/02/2024"), False, 2, False),
        (("01/02/2024", "01/13/2024"), None, 1, False),
        (("03/02/2024", "01/03/2024"), None, 2, False),
        (("01.02.24", "01.02.24"), None, 2, False),
        (("01/02/2024", "01/02/2024"), False, 1, False),
        (("01/02/2024", "01/02/2024"), None, 2, True),
        (("01/02/2024", "01/05/2024"), None, 1, True),
    ],
)
def test_the_whole_file_settles_day_and_month(read, write, days, given, month, is_guess):
    turns, notes = read(write(on(*days), "a.txt"), day_first=given)
    assert (turns[0].at.month, "day_first=" in notes) == (month, is_guess)


def test_a_wrong_guess_is_mended_by_day_first(memory, read, write):
    memory.ingest(path := write(on("01/02/2024", "01/02/2024"), "a.txt"))
    turns, _ = read(path, day_first=False)
    assert ([turn.at.month for turn in turns], len(memory.nodes.filter(kind="passage"))) == (
        [1, 1],
        2,
    )


def test_a_later_export_adds_only_the_new_turns_and_other_chats_stay_apart(memory, write):
    memory.ingest(write(chat("Bo: Hi", "Al: ok", "Al: ok"), "a/_chat.txt"))
    assert memory.ingest(write(chat("Bo: Hi", "Al: ok", "Al: ok", "Al: ok"), "b.txt")).added == 1
    assert memory.ingest(write(chat("Cy: Hi", "Al: ok"), "c/_chat.txt")).added == 2
    assert len(pairs(memory, "next_turn")) == 4


@pytest.mark.parametrize(
    "text",
    [
        chat("INFO: started", "ERROR: stopped"),
        chat("app.INFO: WhatsApp started", "app.ERROR: stopped", head="[13/01/2024, 14:05:00] "),
        chat("Server: started", "Cache: cold", head="[2024-01-13 14:05:00] "),
        chat("Server: started", "Cache: cold", head="2024-01-13 14:05:00 - "),
        chat("sshd: accepted", "cron: ran"),
        chat("Lit the kiln", "Opened it", "Note: too hot"),
        chat("Lunch: soup", "Call: Bo", "Idea: blue", "Bought: clay"),
        "From my phone:\n" + chat("Bo: Hi", "Al: Hello"),
    ],
)
def test_a_log_or_a_diary_stays_text(read, write, text):
    [passage], _ = read(write(text, "a.txt"))
    assert (passage.speaker, passage.text) == (None, text.strip())
