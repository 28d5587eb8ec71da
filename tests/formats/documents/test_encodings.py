import pytest

import workbench as wb

WESTERN = ["é", "Zoë", "café", "€5", "Größe", "“Hi”", "Año 1\nnaïve – ok"]


@pytest.mark.parametrize(
    "encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_very_short_files_read_alike(read, encoding):
    texts = [text for text in WESTERN if text != "é" or encoding[-1] != "e"]
    found = [read("a.text", text.replace("\n", "\r\n").encode(encoding))[0].text for text in texts]
    assert found == texts


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("text", ["Привет, как твои дела", "北京是中国的首都\n也是文化中心一"])
def test_utf_16_without_a_mark_in_other_scripts(read, text, encoding):
    assert read("a.rst", text.encode(encoding))[0].text == text


@pytest.mark.parametrize(
    "data",
    ["Привет, как дела".encode("cp1251"), "Zoë, café".encode() + b"\xff", b"A stray NUL here\n\0"],
    ids=["cyrillic", "damaged", "nul"],
)
def test_what_would_be_misread_is_refused(ingest, data):
    with pytest.raises(wb.InvalidInputError, match="Save it as UTF-8"):
        ingest("a.txt", data)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "---\ntags: [é]\n---\n# Zoë\n[[Café]]\n"),
        ("a.html", "<meta charset=utf-8>\n<p>Zoë\n"),
    ],
)
def test_twins_change_nothing(ingest, name, text):
    ingest(name, text)
    for encoding in ("utf-8-sig", "utf-16", "utf-16-be", "cp1252"):
        assert ingest(name, text.replace("\n", "\r\n").encode(encoding)).unchanged == 1
