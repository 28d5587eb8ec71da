from playwright.sync_api import expect

from tests.browser.lab import WAIT_MS

SETUP = """
import pathlib, tempfile

memory = wb.Memory(embedder=None)
memory.add("Mara leads <b>Heron</b>.", id="mara")
folder = pathlib.Path(tempfile.mkdtemp(dir="."))
agent = wb.Agent(memory, folder=folder)
steps = [wb.Step("write_file", {"path": name, "text": "{{step 1}}"}) for name in ("a.md", "b.md")]
plan = wb.Plan("Brief Mara", [wb.Step("search_memory", {"query": "Mara"}), *steps])
"""
FILES = "{file.name: file.read_text() for file in folder.iterdir()}"


def test_one_step_is_approved_and_the_next_rejected_by_hand(notebook):
    notebook.python(code=SETUP)
    notebook.run(source="task = agent.run(plan)\ntask")
    panel = notebook.page.locator(".sce-agent")
    waiting = panel.locator('li[data-status="waiting"]')
    expect(waiting.locator(".sce-a-diff")).to_have_text(
        "+mara: Mara leads <b>Heron</b>.", timeout=WAIT_MS
    )
    assert notebook.python(FILES) == {}

    panel.get_by_role("button", name="Approve").dblclick()
    waiting.get_by_text("b.md.").wait_for()
    panel.get_by_role("button", name="Reject").click()
    panel.get_by_text("Step 3 was rejected.").wait_for()
    assert notebook.python(FILES) == {"a.md": "mara: Mara leads <b>Heron</b>."}
    assert notebook.python("[step.status for step in task.steps]") == ["done", "done", "rejected"]

    # The panel notices by itself that a ticket has expired.
    notebook.run(
        source="task = wb.Agent(memory, folder=folder, ticket_minutes=0.03).run(plan)\ntask"
    )
    panel.get_by_role("button", name="Renew").wait_for()

    panel.get_by_role("button", name="Kill switch").click()
    panel.get_by_role("button", name="Halted: resume").wait_for()
    panel.get_by_text("The kill switch stopped it.").wait_for()
    assert notebook.python("[task.status, task.steps[1].status]") == ["stopped", "skipped"]

    notebook.python(code="memory.forget('mara');")
    panel.get_by_text("(erased)").wait_for()
    assert "Heron" not in panel.inner_html()
    notebook.run(source="None")
