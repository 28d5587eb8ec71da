import os
from datetime import UTC, datetime
from pathlib import Path

import ipywidgets
import pytest
from ipywidgets.widgets.widget import _instances as open_widgets
from traitlets import Bunch

import workbench as wb
from tests.fakes import WordEmbedder, fixed_clock

ORDERS = (
    "Supplier;Date;Notes\n"
    "Tarn Mill;13.02.2026;The floats came late and two of them were cracked.\n"
    "Tarn Mill;14.02.2026;Cable for the second prototype arrived in good order.\n"
)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("notes").mkdir()
    Path("notes/heron.md").write_text("# Project Heron\n\nIts floats come from Tarn Mill.")
    Path("notes/mara.md").write_text("Mara leads Project Heron.")
    Path("notes/photo.png").write_bytes(b"not text")
    Path("orders.csv").write_text(ORDERS)


def parts(widget, kind):
    found = [widget] if isinstance(widget, kind) else []
    return found + [p for child in getattr(widget, "children", ()) for p in parts(child, kind)]


def page(panel):
    return "".join(html.value for html in parts(panel, ipywidgets.HTML))


def press(panel, label):
    next(b for b in parts(panel, ipywidgets.Button) if b.description == label).click()


def role_menu(panel, column):
    return next(
        m for m in parts(panel, ipywidgets.Dropdown) if m.tooltip == f"The role of {column}"
    )


def upload(panel, name, content):
    file = {"name": name, "type": "", "size": len(content), "content": memoryview(content)}
    stamp = {"last_modified": datetime(2026, 1, 1, tzinfo=UTC)}
    parts(panel, ipywidgets.FileUpload)[0].value = [Bunch(file | stamp)]


def test_a_preview_writes_and_embeds_nothing():
    model = WordEmbedder()
    with wb.Memory(embedder=model) as memory:
        before = memory.revision
        panel = wb.converter(memory, "notes")
        assert (memory.revision, model.seen, panel.report) == (before, [], None)
        assert list(panel.preview.skipped) == ["notes/photo.png"]
        assert "Mara leads Project Heron." in page(panel)
        panel.view.query = "What does Mara lead?"
        assert len(panel.view.trace.ids) == 2
        assert panel.ingest().ids == panel.preview.ids
        assert panel.view.trace.memory is memory
        assert model.seen


def test_a_preview_follows_the_memorys_chunk_size_and_entity_rules(memory):
    memory.settings = wb.Settings(chunk_size=8)
    memory.add_entity_rule("part", "floats")
    panel = wb.converter(memory, ["notes", "orders.csv"])
    previewed = panel.view.memory.entities
    panel.ingest()
    assert "floats" in previewed["name"]
    assert previewed.equals(memory.entities)


def test_the_code_does_what_the_button_does(memory):
    panel = wb.converter(memory, Path("orders.csv"))
    role_menu(panel, "Supplier").value = "ignore"
    parts(panel, ipywidgets.IntText)[0].value = 50
    parts(panel, ipywidgets.Dropdown)[0].label = "day first"
    assert panel.code == (
        "memory.ingest('orders.csv', chunk_size=50, columns={'Supplier': 'ignore'}, day_first=True)"
    )
    press(panel, "Ingest")
    with wb.Memory(embedder=None, clock=fixed_clock) as twin:
        assert repr(eval(panel.code, {"memory": twin})) == repr(panel.report)
        assert twin.nodes.equals(memory.nodes)


def test_what_python_sets_shows_in_the_controls(memory):
    panel = wb.converter(memory, "orders.csv")
    panel.columns, panel.decimal = {"Supplier": "title"}, ","
    assert role_menu(panel, "Supplier").value == "title"
    assert parts(panel, ipywidgets.Dropdown)[1].label == "comma"
    role_menu(panel, "Supplier").index = 0
    panel.decimal = None
    assert panel.columns == {}
    assert parts(panel, ipywidgets.Dropdown)[1].label == "infer"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("source", 3),
        ("source", [{"text": "a"}]),
        ("columns", {"Date": "tilte"}),
        ("columns", ["a"]),
        ("chunk_size", 2),
        ("decimal", ";"),
        ("day_first", "yes"),
    ],
)
def test_a_bad_value_from_python_raises_and_changes_nothing(memory, name, value):
    panel = wb.converter(memory, "orders.csv")
    with pytest.raises(wb.InvalidInputError):
        setattr(panel, name, value)
    assert panel.code == "memory.ingest('orders.csv')"


def test_errors_show_in_the_panel_and_can_be_undone(memory):
    panel = wb.converter(memory, "orders.csv")
    parts(panel, ipywidgets.IntText)[0].value = 1
    assert "chunk_size must be" in page(panel)
    assert parts(panel, ipywidgets.IntText)[0].value == 200
    parts(panel, ipywidgets.Text)[0].value = "absent"
    assert "There is no file or folder" in page(panel)
    panel.columns = {"Colour": "entity"}
    assert "Colour" in panel.error
    assert panel.preview is None
    role_menu(panel, "Colour").index = 0
    assert (panel.error, panel.preview.added) == ("", 2)


def test_a_failed_ingest_shows_in_the_panel():
    wb.Memory("team.db", embedder=None).close()
    with wb.Memory("team.db", read_only=True) as memory:
        panel = wb.converter(memory, "notes")
        press(panel, "Ingest")
        assert "read" in panel.error
        assert 'class="sce-c-error"' in page(panel)
        assert panel.report is None


def test_browsing_adds_and_a_chip_removes(memory):
    panel = wb.converter(memory)
    (entries,) = parts(panel, ipywidgets.SelectMultiple)
    entries.label = ["notes/"]
    press(panel, "Open")
    entries.label = ["mara.md"]
    press(panel, "Add selected")
    press(panel, "Up")
    press(panel, "Add this folder")
    assert panel.source == ("notes/mara.md", ".")
    press(panel, ".")
    assert panel.source == ("notes/mara.md",)


def test_an_upload_is_kept_by_its_base_name_and_overwrites_nothing(memory):
    panel = wb.converter(memory)
    upload(panel, "../elsewhere/a.txt", b"First.")
    upload(panel, "C:\\mine\\a.txt", b"Other.")
    press(panel, "Keep both")
    upload(panel, "a.txt", b"First.")
    assert panel.source == ("uploads/a.txt", "uploads/a (2).txt")
    assert [Path(path).read_text() for path in panel.source] == ["First.", "Other."]
    assert memory.get(panel.ingest().ids[0]).source == "uploads/a.txt:1"


def test_markup_and_odd_names_are_shown_as_text(memory):
    Path("<i>.csv").write_text("<u>,text\n<s>,<script>alert(1)</script>\n")
    Path(os.fsdecode(b"caf\xe9.txt")).write_text("Soup.")
    panel = wb.converter(memory, ".")
    panel.ingest()
    shown = page(panel)
    assert "&lt;script&gt;" in shown
    assert "caf\\udce9.txt" in shown
    assert not any(tag in shown for tag in ("<i>", "<u>", "<s>", "<script>"))


def test_a_large_source_is_previewed_in_part_and_ingested_whole(memory):
    Path("many").mkdir()
    for i in range(34):
        Path(f"many/n{i}.txt").write_text(f"note {i}")
    Path("many/a.csv").write_text("from,to\n" + "".join(f"n{i},n{i + 1}\n" for i in range(399)))
    panel = wb.converter(memory, "many")
    assert "first 30 files are previewed; 5 more" in repr(panel)
    assert "a.csv (400 passages)" in repr(panel)
    assert (panel.preview.added, panel.ingest().added) == (329, 434)


def test_missing_files_are_forgotten_on_request(memory):
    memory.ingest("notes")
    Path("notes/mara.md").unlink()
    panel = wb.converter(memory, "notes")
    parts(panel, ipywidgets.Checkbox)[0].value = True
    assert len(memory.recall("Mara").ids) == 2
    assert "memory: notes/mara.md. Ingest will erase it." in page(panel)
    assert panel.ingest().removed == 1
    assert "now erased: notes/mara.md." in page(panel)
    assert "Ingest will erase" not in page(panel)
    assert memory.recall("Mara").ids == []


def test_a_cancelled_upload_saves_nothing_and_an_old_answer_does_nothing(memory):
    panel = wb.converter(memory)
    upload(panel, "a.txt", b"First.")
    upload(panel, "a.txt", b"Second.")
    replace = next(b for b in parts(panel, ipywidgets.Button) if b.description == "Replace")
    press(panel, "Cancel")
    upload(panel, "a.txt", b"Third.")
    replace.click()
    assert [path.read_text() for path in Path("uploads").iterdir()] == ["First."]
    press(panel, "Replace")
    assert [path.read_text() for path in Path("uploads").iterdir()] == ["Third."]


@pytest.mark.parametrize("source", ["orders.csv", "."])
def test_the_controls_show_how_a_file_was_read_and_ingest_keeps_to_it(memory, source):
    options = {"chunk_size": 50, "columns": {"supplier": "ignore"}, "day_first": True}
    ids = memory.ingest("orders.csv", **options).ids
    panel = wb.converter(memory, source)
    assert role_menu(panel, "Supplier").value == "ignore"
    assert parts(panel, ipywidgets.IntText)[0].value == 50
    assert [menu.label for menu in parts(panel, ipywidgets.Dropdown)[:2]] == ["as before", "infer"]
    assert panel.code == f"memory.ingest({source!r})"
    report = panel.ingest()
    assert (report.updated, report.removed) == (0, 0)
    assert set(ids) <= set(report.ids)


def test_one_remembered_choice_can_be_undone_and_the_others_stay(memory):
    panel = wb.converter(memory, "orders.csv")
    panel.columns, panel.chunk_size = {"Supplier": "ignore", "Date": "id"}, 50
    panel.ingest()
    role_menu(panel, "Supplier").index = 0
    parts(panel, ipywidgets.IntText)[0].value = 200
    assert (panel.columns, panel.chunk_size) == ({"Date": "id", "Supplier": None}, 200)
    assert role_menu(panel, "Supplier").label.endswith("(inferred)")
    panel.ingest()
    again = memory.ingest("orders.csv")
    assert "as before, with chunk_size=200, columns={'Date': 'id'}." in repr(again)


def test_a_remembered_role_that_no_longer_fits_can_be_undone(memory):
    Path("a.csv").write_text("Note,Share\nThe floats came late.,0.5\n")
    memory.ingest("a.csv", columns={"Note": "text", "Share": "importance"})
    Path("a.csv").write_text("Note,Share\nThe floats came late.,half\n")
    panel = wb.converter(memory, "a.csv")
    assert panel.preview is None
    role_menu(panel, "Share").index = 0
    assert (panel.error, panel.preview.added) == ("", 1)


def erase(panel, line):
    parts(panel, ipywidgets.Select)[0].label = line
    press(panel, "Erase from the memory…")
    press(panel, "Erase it for good")


def test_a_folder_a_deleted_file_and_an_emptied_one_can_be_erased(memory):
    Path("gone.txt").write_text("Owls hunt.")
    Path("emptied.txt").write_text("Bats fly.")
    memory.ingest(".")
    Path("gone.txt").unlink()
    Path("emptied.txt").write_text("")
    memory.ingest("emptied.txt")
    panel = wb.converter(memory, "notes")
    panel.view.query = "Mara"
    panel.view.mark(panel.view.trace.ids[0])
    for line in ("notes/", "gone.txt (gone from the disk)", "emptied.txt"):
        erase(panel, line)
    assert [line for line, _ in parts(panel, ipywidgets.Select)[0].options] == ["orders.csv"]
    assert (panel.error, panel.source, memory.recall("Mara owls").ids) == ("", (), [])
    assert len(memory.recall("Tarn Mill").ids) == 2
    assert panel.view._scene["marking"]["unsaved"] == 0
    assert Path("notes/mara.md").exists()


def test_a_namesake_from_another_folder_is_pointed_out(memory):
    memory.ingest("orders.csv")
    panel = wb.converter(memory)
    upload(panel, "orders.csv", ORDERS.replace("two", "six").encode())
    assert "The memory holds another orders.csv" in page(panel)


def test_closing_leaves_no_widget_open(memory):
    before = set(open_widgets)
    panel = wb.converter(memory, "orders.csv")
    panel.source = ["notes"]
    panel.ingest()
    panel.close()
    assert set(open_widgets) <= before
    assert memory.check() == []


def test_without_widgets_it_is_text(memory):
    assert wb.converter(memory, "notes")._repr_mimebundle_()["text/plain"].splitlines() == [
        "Converter into Memory(in RAM, 0 passages, embedder=None)",
        "Preview: 2 passages from 2 files, and 1 skipped.",
        "memory.ingest('notes')",
    ]
