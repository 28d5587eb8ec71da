from contextlib import closing

import lxml.html
import pytest

import workbench as wb
from tests.agent.helpers import ordering, plan

MARKUP = '<img src=x onerror="alert(1)">'


def click(panel, command, ticket=None):
    panel._handle_custom_msg({"command": command, "ticket": ticket}, [])
    panel.wait(60)


def buttons(panel):
    found = lxml.html.fromstring(panel._markup).iter("button")
    return {button.text: button.get("data-ticket") for button in found}


@pytest.fixture
def panel(agent):
    with closing(wb.show(agent)) as shown:
        yield shown


def test_the_page_has_no_say_in_the_rule(agent, panel, opened, shop):
    assert "No step waits for mara" in panel._markup
    task = agent.run(ordering("clay", "glaze"))
    first = buttons(panel)["Approve"]
    owens = wb.Agent(opened(), user="owen", tools=[shop.order]).run(ordering("gold")).ticket
    panel.set_state({"_markup": "Approved."})
    for ticket, error in ((owens.id, "another user"), ("forged", "no such"), (7, "Give a")):
        click(panel, "approve", ticket)
        assert error in panel.error
    click(panel, "approve", first)
    click(panel, "approve", first)
    assert (shop.orders, task.status) == (["clay"], "waiting")
    assert "has been used" in panel.error
    click(panel, "reject", buttons(panel)["Reject"])
    assert (task.status, buttons(panel), panel.error) == ("rejected", {}, "")
    assert "Not run: Order an item." in panel._markup


def test_an_expired_ticket_offers_renewal(agent, panel, clock, shop):
    agent.run(ordering("clay"))
    clock.advance(hours=1)
    click(panel, "approve", buttons(panel)["Approve"])
    assert list(buttons(panel)) == ["Renew", "Reject"]
    click(panel, "renew", buttons(panel)["Renew"])
    assert shop.orders == []
    click(panel, "approve", buttons(panel)["Approve"])
    assert shop.orders == ["clay"]


def test_a_copy_of_the_store_offers_only_to_reject(agent):
    agent.run(ordering("clay"))
    with agent.memory.fork() as copy, closing(wb.show(wb.Agent(copy, user="mara"))) as panel:
        assert list(buttons(panel)) == ["Reject"]
        assert "a backup, a fork" in panel._markup


def test_no_text_becomes_markup(agent, panel):
    agent.memory.add(f"Kiln {MARKUP}", title=MARKUP)
    steps = [
        wb.Step("retrieve_context", {"query": MARKUP}, reason=MARKUP),
        wb.Step("write_file", {"path": "a.txt", "text": "{{step 1}}\u202e\r"}),
    ]
    made = agent.plan(wb.Plan(MARKUP, steps, model=MARKUP))
    task = agent.run(made)
    still = panel._repr_mimebundle_()[0]["text/html"]
    for markup in (panel._markup, still, made._repr_html_(), task.ticket._repr_html_()):
        page = lxml.html.fromstring(markup)
        assert list(page.iter("img")) == []
        assert MARKUP in page.text_content()
        assert "⟨U+202E⟩⟨U+000D⟩" in page.text_content()
    assert "<button" not in still


def test_a_closed_memory_still_displays(agent, panel):
    task = agent.run(plan(("search_memory", {"query": "kiln"})))
    agent.memory.close()
    panel.refresh()
    assert "closed" in panel._markup
    assert task._repr_mimebundle_() == {"text/plain": "Task(its memory is closed)"}
