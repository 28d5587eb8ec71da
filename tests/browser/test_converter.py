from playwright.sync_api import expect

from tests.browser.live_view import LiveView

ORDERS = (
    b"Supplier;Notes\n"
    b"Tarn Mill;The floats came late, and <b>two</b> of them were cracked.\n"
    b"Voss Glass;The sensor windows were ground to size by hand.\n"
)
OPEN_WIDGETS = "len(__import__('ipywidgets').widgets.widget._instances)"
COUNTED = """
from unittest.mock import DEFAULT, patch
panel = wb.converter(wb.Memory(embedder=None))
_ = patch.object(panel, "ingest", wraps=panel.ingest).start()
panel"""
SLOW = """
import os, time
def wait():
    while not os.path.exists("go-on"):
        time.sleep(0.02)
    return DEFAULT
panel.ingest.side_effect = wait"""


def upload(panel, name, content):
    with panel.page.expect_file_chooser() as dialog:
        panel.get_by_role("button", name="Upload").first.click()
    dialog.value.set_files({"name": name, "mimeType": "text/plain", "buffer": content})


def test_from_an_upload_to_the_live_view(notebook):
    notebook.run(source="memory = wb.Memory(embedder=None)\npanel = wb.converter(memory)\npanel")
    at_first = notebook.python(OPEN_WIDGETS)
    panel = notebook.page.locator(".sce-converter")
    upload(panel, "orders.csv", ORDERS)
    panel.get_by_text("Preview: 2 passages from 1 file.").wait_for()

    panel.get_by_role("tab", name="Columns").click()
    panel.locator(".sce-c-column", has_text="Supplier").locator("select").select_option("id")
    panel.get_by_text("columns={'Supplier': 'id'}").wait_for()
    panel.get_by_role("tab", name="Passages").click()
    panel.get_by_role("cell", name="<b>two</b>").wait_for()
    assert notebook.python("len(memory.nodes)") == 0

    panel.get_by_role("button", name="Ingest").click()
    expect(panel.locator(".sce-c-report")).to_contain_text("2 added")
    view = LiveView(notebook.page)
    view.enter("query", "cracked floats")
    assert view.context() == ["Tarn Mill"]
    assert view.inked_pixels() > 100
    assert notebook.python("panel.view.memory is memory")
    assert notebook.python("memory.get('Tarn Mill').source").startswith("uploads/orders.csv:")

    notebook.run()
    assert notebook.python(OPEN_WIDGETS) == at_first


def test_an_upload_over_jupyters_usual_limit_arrives(notebook):
    notebook.run(source="panel = wb.converter(wb.Memory(embedder=None))\npanel")
    panel = notebook.page.locator(".sce-converter")
    upload(panel, "a.bin", bytes(11 * 2**20))
    panel.get_by_text("a.bin is of no known type").wait_for()


def test_a_double_or_impatient_click_is_one_click(notebook):
    folder = notebook.lab.folder
    (folder / "clicked.txt").write_text("Owls hunt.", encoding="utf-8")
    notebook.run(source=COUNTED)
    panel = notebook.page.locator(".sce-converter")
    panel.locator("select[multiple]").select_option(label="clicked.txt")
    panel.get_by_role("button", name="Add selected").dblclick()
    panel.get_by_text("Preview: 1 passage from 1 file.").wait_for()
    ingest, report = panel.get_by_role("button", name="Ingest"), panel.locator(".sce-c-report")
    ingest.dblclick()
    expect(report).to_contain_text("1 added")
    assert notebook.python("[panel.ingest.call_count, panel.source]") == [1, ["clicked.txt"]]

    notebook.python(code=SLOW)
    ingest.click()
    ingest.click()
    (folder / "go-on").touch()
    expect(report).to_contain_text("1 unchanged")
    assert notebook.python("panel.ingest.call_count") == 2


def test_the_report_names_what_is_gone_and_calls_an_edit_an_edit(notebook):
    notes = notebook.lab.folder / "diary"
    notes.mkdir()
    (notes / "kiln.md").write_text("The kiln is fired on Fridays by Ilse.", encoding="utf-8")
    (notes / "lunch.md").write_text("Soup is at noon.", encoding="utf-8")
    notebook.python(code="memory = wb.Memory(embedder=None)\n_ = memory.ingest('diary')")
    (notes / "kiln.md").write_text("The kiln is fired on Mondays by Ilse.", encoding="utf-8")
    (notes / "lunch.md").unlink()
    notebook.run(source="wb.converter(memory, 'diary')")
    panel = notebook.page.locator(".sce-converter")
    ingest, report = panel.get_by_role("button", name="Ingest"), panel.locator(".sce-c-report")
    ingest.click()
    expect(report).to_contain_text("0 added, 1 updated, 0 unchanged, 0 removed")
    expect(report).to_contain_text("diary/lunch.md is gone")

    panel.get_by_role("checkbox", name="Erase files that are gone").check()
    expect(panel).to_contain_text("diary/lunch.md. Ingest will erase it.")
    ingest.click()
    expect(report).to_contain_text("now erased: diary/lunch.md.")
    notebook.python(code="memory.forget(source='diary/kiln.md')")
    expect(panel.get_by_text("Files in the memory")).to_be_hidden()
