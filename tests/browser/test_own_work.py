"""What a reader does in notebooks 6 and 8 is there again after a restart."""

import json

import nbformat
import pytest
from playwright.sync_api import expect

from tests.browser.lab import Notebook, offline_page
from tests.browser.live_view import LiveView
from tests.browser.test_converter import upload
from workbench.files import shipped

QUESTION = "Who signed off the funding of Heron?"
PARTS = (
    b"Code,Maker,Notes\n"
    b"P1,Tarn Mill,The floats came late and two of them were cracked.\n"
    b"P2,Voss Glass,The sensor windows were ground to size by hand.\n"
)


@pytest.fixture(scope="module")
def own(browser, lab):
    """A notebook whose kernel no other test needs."""
    with offline_page(browser) as page:
        yield Notebook(page, lab, lab.write(""))
        page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
        assert (page.escaped, page.errors) == ([], [])


@pytest.fixture
def notebook(own):
    own.python(code=f"import os; os.chdir({str(own.lab.folder)!r})")
    return own


def run(notebook, lesson, *cells):
    (path,) = shipped("notebooks").glob(f"{lesson:02}-*.ipynb")
    sources = [cell.source for cell in nbformat.read(path, as_version=4).cells]
    notebook.run(source="\n".join(sources[cell] for cell in cells))


def test_marks_are_read_back_and_can_be_changed(notebook, lab):
    home = lab.folder / "06-files"

    def saved():
        view.press("save-benchmark")
        expect(marks).to_contain_text("Saved to 06-files/notes-questions.jsonl")
        rows = map(json.loads, (home / "notes-questions.jsonl").read_bytes().splitlines())
        return {row["question"]: list(map(len, row["gold"])) for row in rows}

    run(notebook, 6, 1, 2, 4)
    view = LiveView(notebook.page)
    marks = view.root.locator(".sce-gold")
    examples = saved()
    view.enter("query", QUESTION)
    first, second, third = view.context()[:3]
    view.press(f"sce:{first}")
    view.control("query").fill("Who is Teo?")
    expect(view.root).to_contain_text("Press Recall to ask the new question")
    expect(view.control("mark")).to_be_disabled()
    view.control("query").fill(QUESTION)
    expect(view.root.locator(".sce-marking")).to_contain_text(f"For “{QUESTION}”")
    with view.redrawing():
        view.control("mark").dblclick()
    view.press(f"sce:{second}")
    view.press("mark-instead")
    view.press(f"sce:{third}")
    view.press("mark")
    assert saved() == examples | {QUESTION: [2, 1]}

    edited = notebook.python(f"memory.get({third!r}).source").rpartition(":")[0]
    (home / edited).write_text("Nothing of the kind.", encoding="utf-8")
    notebook.restart()
    run(notebook, 6, 1, 2, 4)
    with view.redrawing():
        view.control("marked-questions").select_option(QUESTION)
    expect(marks).to_contain_text(f"{edited} (edited or gone)")
    view.press(f"sce:{first}")
    expect(view.control("unmark")).to_be_enabled()
    assert saved() == examples | {QUESTION: [2, 1]}
    with view.redrawing():
        marks.get_by_role("button", name=f"Unmark {edited}").dblclick()
    expect(marks).to_contain_text("1 change is not saved")
    assert saved() == examples | {QUESTION: [2]}
    view.press("unmark")
    assert saved() == examples | {QUESTION: [1]}


def test_an_upload_and_its_roles_are_kept_and_it_can_be_replaced_and_erased(notebook, lab):
    uploads = lab.folder / "08-files" / "uploads"

    def press(label):
        panel.get_by_role("button", name=label).dblclick()

    def role_of_code():
        panel.get_by_role("tab", name="Columns").click()
        return panel.locator(".sce-c-column", has_text="Code").locator("select")

    run(notebook, 8, 1, 11)
    panel = notebook.page.locator(".sce-converter")
    report, question = panel.locator(".sce-c-report"), panel.locator(".sce-c-question:visible")
    upload(panel, "parts.csv", PARTS)
    role_of_code().select_option("id")
    expect(panel).to_contain_text("columns={'Code': 'id'}")
    press("Ingest")
    expect(report).to_contain_text("12 added")

    notebook.restart()
    expect(panel).to_contain_text("Run its cell again")
    expect(panel.get_by_role("button", name="Ingest")).to_be_disabled()
    run(notebook, 8, 1, 1, 11)
    expect(role_of_code()).to_have_value("id")
    expect(panel).to_contain_text("as it was read before")
    for answer, kept in (("Cancel", b"two"), ("Replace", b"six")):
        upload(panel, "parts.csv", PARTS.replace(b"two", b"six"))
        expect(question).to_contain_text("already holds a different parts.csv")
        press(answer)
        expect(question).to_have_count(0)
        notebook.python()
        assert [file.read_bytes() for file in uploads.iterdir()] == [PARTS.replace(b"two", kept)]
    press("Ingest")
    expect(report).to_contain_text("0 added, 1 updated, 11 unchanged, 0 removed")
    assert "six of them" in notebook.python("converter.memory.get('P1').text")

    panel.locator(".sce-c-sources select").select_option(label="uploads/parts.csv")
    for answer, is_kept in (("Cancel", True), ("Erase it for good", False)):
        press("Erase from the memory")
        expect(question).to_contain_text("Erase all that came from uploads/parts.csv")
        assert notebook.python("'P1' in converter.memory.nodes['id']")
        press(answer)
        expect(question).to_have_count(0)
        assert notebook.python("'P1' in converter.memory.nodes['id']") == is_kept
    expect(panel).to_contain_text("Erased uploads/parts.csv from the memory.")
