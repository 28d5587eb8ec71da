import json
import random

import pytest

import workbench as wb
from workbench.files import read_text

WESTERN = ["Zoë", "€5", "Größe", "“Hi”", "name;ort\nMüller;Köln\nWeiß;Gießen"]
ENGLISH = "The studio opens at nine, and the kiln is loaded by noon.\n"


@pytest.fixture
def saved(tmp_path):
    def save(data):
        (tmp_path / "a.json").write_bytes(data)
        return tmp_path / "a.json"

    return save


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_very_short_files_read_alike(read, encoding):
    files = [text.replace("\n", "\r\n").encode(encoding) for text in WESTERN]
    assert [read("a.text", data)[0].text for data in files] == WESTERN


@pytest.mark.parametrize("is_markup", [False, True])
def test_valid_utf_8_is_never_misread(saved, is_markup):
    like_others = ["+AGE-", "~{<:Ky2;S{#,~}", "GIF89a is a format", "%PDF-1.4 opens it", "end\x1a"]
    declaring = [
        '<meta charset="windows-1251">Zoë',
        '<meta charset="utf-16">',
        "#coding:cp437\né",
    ]
    late = [ENGLISH * 20_000 + end for end in ("é", "😀", "\x0c")]
    chance = random.Random(0)
    mixed = ["".join(chance.choices("ab +-~{\\\n\t\x1béЖ東😀", k=n % 12)) for n in range(500)]
    for text in ["", "é", "\x1b[31mred\x1b[0m", *like_others, *declaring, *late, *mixed]:
        assert read_text(saved(text.encode()), is_markup=is_markup) == text


@pytest.mark.filterwarnings("ignore:.*which is a guess")
@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (ENGLISH * 20_000 + "It’s ½ of €5.", "cp1252"),
        ("name,city\nSøren,Århus\nNúñez,Málaga\nAnaïs,Köln\n", "cp1252"),
        ("Site,Temp\nA,20°C\nB,30°C\n", "cp1252"),
        ("Part,Size\n" + "Bolt,34 µm ± 2\n" * 500, "cp1252"),
        ("имя;город\nИван;Москва\nОльга;Казань\n", "cp1251"),
        ("Ayşe İstanbul'da yaşıyor ve öğretmen.", "cp1254"),
        ("名前,都市\n田中,東京\n鈴木,大阪\n", "cp932"),
        ("姓名,城市\n张三,北京\n李四,上海\n", "gbk"),
        ("Привет, как твои дела", "utf-16-le"),
        ("Zoë runs the café.", "utf-16-be"),
    ],
    ids=lambda value: value[:9],
)
def test_code_pages_and_utf_16_without_a_mark(saved, text, encoding):
    assert read_text(saved(text.encode(encoding))) == text


NOTES = {
    "Klucz leży pod wycieraczką.": ["cp1250", "iso8859-2", "cp852"],
    "imię;miasto\nMałgorzata;Kraków": ["cp1250"],
    "Schůzka je ve čtvrtek.": ["cp1250"],
    "A kulcs a szőnyeg alatt van.": ["cp1250"],
    "Anahtar kapının altında.": ["cp1254", "cp857"],
    "Süt ve ekmek al, yarın gel.": ["cp1254"],
    "Raktas yra po kilimėliu, prie durų.": ["cp1257"],
    "Atslēga ir zem paklāja.": ["cp1257"],
    "La clé est à côté de la fenêtre.": ["cp1252"],
    "Nøglen ligger på bordet.": ["cp1252"],
    "Die Tür öffnet früh.": ["mac-roman"],
    "我們明天下午在學校開會。": ["big5hkscs"],
    "กุญแจอยู่ใต้พรมหน้าประตู": ["cp874"],
}


@pytest.mark.parametrize(("text", "page"), [(t, p) for t, pages in NOTES.items() for p in pages])
def test_short_notes_are_read_and_the_report_names_the_guess(tmp_path, text, page):
    (tmp_path / "a.txt").write_bytes(text.encode(page))
    with wb.Memory(embedder=None) as memory:
        [note] = memory.ingest(tmp_path / "a.txt").notes
        assert memory.recall(text).passages[0].text == text
    assert "a.txt" in note
    assert f"was read as {page}, which is a guess" in note


@pytest.mark.parametrize(
    "data",
    [
        "ad;şehir\nAyşe;İzmir\n".encode("cp1254"),
        "Klucz leży pod wycieraczką.".encode("mac-latin2"),
        "Zoë runs the café".encode() + b" \xff and the shop.",
    ],
    ids=["few letters", "rare", "damaged"],
)
def test_what_cannot_be_known_is_never_garbled_silently(ingest, data):
    assert "which is a guess" in ingest("a.txt", data).notes[0]


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.txt", "Łódź".encode()),
        ("a.txt", "Müller’s café in Köln".encode("cp1252")),
        ("a.html", "<meta charset=iso-8859-2><p>Łódź śpi".encode("iso8859-2")),
    ],
)
def test_what_leaves_no_doubt_gives_no_note(ingest, name, data):
    assert ingest(name, data).notes == []


def test_a_guess_is_a_warning_where_there_is_no_report(saved):
    with pytest.warns(wb.WorkbenchWarning, match="a.json is not in UTF-8, and was read as cp1250"):
        read_text(saved("Paweł ma klucze.".encode("cp1250")))


@pytest.mark.parametrize(
    "data",
    [random.Random(0).randbytes(500), "Zoë, café".encode()[:-1], b"A stray NUL here\n\0"],
    ids=["binary", "cut", "nul"],
)
def test_what_is_no_text_is_refused(ingest, data):
    with pytest.raises(wb.InvalidInputError, match="Save it as UTF-8"):
        ingest("a.txt", data)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_of_rules_is_read_like_any_other(memory, saved, encoding):
    rule = {"name": "café", "pattern": "Zoë’s key", "action": "mask"}
    memory.firewall.import_rules(saved(json.dumps([rule], ensure_ascii=False).encode(encoding)))
    assert "Zoë" not in memory.firewall.inspect("Take Zoë’s key.", "ingest").text


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "---\ntags: [café]\n---\n# Zoë\n[[Café]]\n"),
        ("a.html", "<meta charset=utf-8>\n<p>Zoë\n"),
    ],
)
def test_twins_change_nothing(ingest, name, text):
    ingest(name, text)
    for encoding in ("utf-8-sig", "utf-16", "utf-16-be", "cp1252"):
        assert ingest(name, text.replace("\n", "\r\n").encode(encoding)).unchanged == 1


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Spotkanie w środę o piątej. Weź klucze.", "cp1250"),
        ("Kup mąkę i masło.", "cp1250"),
        ("Kup mąkę i masło.", "iso8859-2"),
        ("Yoğurt ve şeker al.", "cp1254"),
        ("Mąka i sól.", "cp1250"),
        ("Spotkanie w środę o piątej. " * 40 + "Weź klucze.", "cp1250"),
        ("Kapı kodu 4411.", "cp1254"),
        ("Þetta er góður dagur.", "cp1252"),
    ],
)
def test_code_pages_that_differ_in_a_few_letters_are_told_apart(read, text, encoding):
    assert " ".join(node.text for node in read("a.txt", text.encode(encoding))) == text
