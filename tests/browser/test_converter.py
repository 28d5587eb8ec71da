from playwright.sync_api import expect

from tests.browser.lab import WAIT_MS
from tests.browser.live_view import LiveView

ORDERS = (
    b"Supplier;Notes\n"
    b"Tarn Mill;The floats came late, and <b>two</b> of them were cracked.\n"
    b"Voss Glass;The sensor windows were ground to size by hand.\n"
)
OPEN_WIDGETS = "len(__import__('ipywidgets').widgets.widget._instances)"


def test_from_an_upload_to_the_live_view(notebook):
    notebook.run(source="memory = wb.Memory(embedder=None)\npanel = wb.converter(memory)\npanel")
    at_first = notebook.python(OPEN_WIDGETS)
    panel = notebook.page.locator(".sce-converter")
    with notebook.page.expect_file_chooser() as dialog:
        panel.get_by_role("button", name="Upload").click()
    dialog.value.set_files({"name": "orders.csv", "mimeType": "text/csv", "buffer": ORDERS})
    panel.get_by_text("Preview: 2 passages from 1 file.").wait_for()

    panel.get_by_role("tab", name="Columns").click()
    panel.locator(".sce-c-column", has_text="Supplier").locator("select").select_option("id")
    panel.get_by_text("columns={'Supplier': 'id'}").wait_for()
    panel.get_by_role("tab", name="Passages").click()
    panel.get_by_role("cell", name="<b>two</b>").wait_for()
    assert notebook.python("len(memory.nodes)") == 0

    panel.get_by_role("button", name="Ingest").click()
    expect(panel.locator(".sce-c-report")).to_contain_text("2 added", timeout=WAIT_MS)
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
    with notebook.page.expect_file_chooser() as dialog:
        panel.get_by_role("button", name="Upload").click()
    dialog.value.set_files({"name": "a.bin", "mimeType": "text/plain", "buffer": bytes(11 * 2**20)})
    panel.get_by_text("a.bin is of no known type").wait_for()
