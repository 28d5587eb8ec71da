import pytest

import workbench as wb

BODY = "\n".join(["Ab1/" * 16] * 3)
BEGIN, END = (f"-----{edge} RSA PRIVATE " + "KEY-----" for edge in ("BEGIN", "END"))
KEYS = [
    "AK" + "IA" + "Q7" * 8,
    "sk-" + "proj-" + "x9_Y" * 10,
    "sk-" + "a1" * 12,
    "AI" + "za" + "b-3C" * 9,
    "gs" + "k_" + "Z8y" * 14,
    "xo" + "xb-" + "12345-" * 3 + "abc",
    ".".join(["ey" + "J" + "hb3" * 5, "cD4" * 9, "e_5" * 9]),
]
PHONES = [
    "+44 20 7946 0958",
    "+49 (0)30 901820",
    "+4930901820",
    "+1 (415) 555-0132",
    "+33 6 12 34 56 78",
    "+91-98765-43210",
    "0049 30 901820",
    "(415) 555-0132",
    "415.555.0132",
    "1-800-555-0199",
    "020 7946 0958",
    "0171/2345678",
    "06.12.34.56.78",
    "＋８１ ３ １２３４ ５６７８",
]


@pytest.mark.parametrize(
    ("around", "private", "label"),
    [
        *(("Use {}, please.", key, "api-key") for key in KEYS),
        *(("Über Mara ({}).", phone, "phone") for phone in PHONES),
        ("Phone: {}", "4155550132", "phone"),
        ("Ask <{}>.", "mara.o'neil+lab@mail.example.co.uk", "email"),
        ("An {}.", "jürgen@bücher.example", "email"),
        ("An {}.", "ma\u200bra＠example.org", "email"),
        ("Authorization: Bearer {}", "opaque" * 3, "bearer-token"),
        ("postgres://app:{}@localhost/db", "p@ss:word", "url-password"),
        ("DB_PASSWORD={}\nPORT=80", "swordfish", "password"),
        ('{{"client_secret": "{}"}}', "tidal-mud", "password"),
        ("The password is {}.", "heron42!", "password"),
        ("The password is {}.", "hunter2", "password"),
        ("Key:\n{}\nDone.", f"{BEGIN}\n{BODY}\n{END}", "private-key"),
        ("Cut off: {}", f"{BEGIN}\n{BODY}", "private-key"),
        ("{} was its end.", f"{BODY}\n{END}", "private-key"),
    ],
)
def test_private_details_are_masked_and_nothing_else(around, private, label):
    redacted = wb.redact(around.format(private))
    assert redacted == around.format(f"[redacted {label}]")
    assert wb.redact(redacted) == redacted


@pytest.mark.parametrize(
    "text",
    [
        "From 1998-2004, and in 2019 2020 2021.",
        "On 2026-03-01, 01.03.2026, 01/03/2026 14:30 or 2026-03-01T14:30:00+01:00.",
        "We had a call on 2026-03-01, and a call 01/03/2026.",
        "ISBN 978-0-306-40615-7, ISBN 0-306-40615-2 or ISBN 04-7195-869-7.",
        "Version 10.15.7, 1.0.0+20260301144700 and left-pad@1.3.0, at 192.168.100.1.",
        "At +48.8583701, +2.2944813 or 51.5074, -0.1278.",
        "It cost 1,234,567.89, or 1 234 567 890, or 4155550132, up by +12 000 000.",
        "Use logo@2x.png, and see https://example.org:8080/@mara.",
        "Commit 9fceb02d0ae598e95dc970b74767f19372d61af8.",
        "Id 123e4567-e89b-12d3-a456-426614174000.",
    ],
)
def test_other_numbers_stay(text):
    assert wb.redact(text) == text


def test_neighbours_are_all_masked():
    assert wb.redact("a@example.org,b@example.org 415-555-0132 415-555-0133") == (
        "[redacted email],[redacted email] [redacted phone] [redacted phone]"
    )


def test_only_text_can_be_redacted():
    with pytest.raises(wb.InvalidInputError, match="must be a string"):
        wb.redact(None)
