"""A widget whose kernel has gone says so, and no longer looks alive."""

import pytest
from playwright.sync_api import expect

from tests.browser.lab import Notebook, offline_page
from tests.browser.live_view import LiveView

VIEW = """
import workbench as wb

memory = wb.Memory("kept.db", embedder=None)
memory.add("The kiln is fired on Fridays.", id="kiln")
trace = memory.recall("kiln")
trace"""
PANELS = """
asked = [{"question": "When is the kiln fired?", "gold": ["kiln"]}]
benchmark = wb.load_benchmark(asked, corpus=memory)
agent = wb.Agent(memory, folder=".")
display(
    wb.chat(memory),
    agent.run(wb.Plan("Write", [wb.Step("write_file", {"path": "a.md", "text": "a"})])),
    wb.show([memory.springs] * 2),
    wb.dashboard(trace),
    wb.show(wb.compare(benchmark, methods=["bm25", "sce"])),
    wb.show(wb.sweep(benchmark, depth=[0, 1])),
    wb.converter(memory),
)"""
ALIVE = ":is(button, select, input, textarea):enabled:not([readonly]), canvas:not([inert])"
RESTART_FROM_ELSEWHERE = """async () => {
  const { id } = jupyterapp.shell.currentWidget.sessionContext.session.kernel;
  const { baseUrl, token } = jupyterapp.serviceManager.serverSettings;
  const headers = { Authorization: `token ${token}` };
  await fetch(`${baseUrl}api/kernels/${id}/restart`, { method: "POST", headers });
}"""


@pytest.fixture(scope="module")
def own(browser, lab):
    """A notebook whose kernel no other test needs."""
    with offline_page(browser) as page:
        yield Notebook(page, lab, lab.write(VIEW, PANELS))
        assert (page.escaped, page.errors) == ([], [])


def expect_retired(page, count):
    notices = page.locator(".jp-OutputArea-output .sce-notice")
    expect(notices.filter(has_text="Run its cell again")).to_have_count(count)
    assert page.locator(".jp-OutputArea-output").locator(ALIVE).count() == 0


def test_a_restart_retires_every_panel_and_typing_goes_on_in_the_next_view(own):
    page = own.page
    own.run(0)
    own.run(1)
    expect(page.locator(".sce-page")).to_have_count(9)
    view = LiveView(page)
    view.press("sce:kiln")
    view.control("editor").click()
    view.control("text").fill("The kiln is fired on Mondays.")
    assert page.locator(".sce-notice").count() == 0
    own.restart()
    expect_retired(page, 8)

    own.command("notebook:clear-all-cell-outputs")
    own.run(0)
    view.press("resume:kiln")
    view.press("save")
    assert own.python("memory.get('kiln').text") == "The kiln is fired on Mondays."


def test_a_view_outlives_a_reload_but_not_a_shutdown(own):
    own.run(0)
    own.reload()
    LiveView(own.page).slide("depth", 0)
    assert own.page.locator(".sce-notice").count() == 0
    own.page.evaluate(RESTART_FROM_ELSEWHERE)
    expect_retired(own.page, 1)

    own.run(0)
    LiveView(own.page).slide("depth", 0)
    own.shut_down()
    expect_retired(own.page, 1)
