from playwright.sync_api import expect

from tests.browser.live_view import LiveView

SOURCE = """
memory = wb.Memory(embedder=None)
memory.add("I live in Lisbon.", id="lisbon", at="2020-01-10")
memory.add("The gym is open.", id="gym", at="2020-02-01")
memory.add("I live in Berlin.", id="berlin", at="2020-05-02", supersedes="lisbon")
view = wb.show(memory.recall("Where do I live?"))
view
"""


def test_the_slider_and_the_timeline_move_through_time(notebook):
    notebook.run(source=SOURCE)
    view = LiveView(notebook.page)
    date = view.root.locator(".sce-as-of output")
    expect(date).to_have_text("now")
    for key, label, context in [
        ("Home", "2020-01-10", ["lisbon"]),
        ("ArrowRight", "2020-02-01", ["lisbon"]),
        ("ArrowRight", "2020-05-02", ["berlin"]),
        ("End", "now", ["berlin", "lisbon"]),
    ]:
        with view.redrawing():
            view.control("as_of").press(key)
        assert (date.text_content(), view.context()) == (label, context)
    assert notebook.python("view.trace.as_of") is None

    view.press("sce:berlin")
    view.press("timeline:lisbon")
    expect(view.root.locator(".sce-timeline [aria-current]")).to_contain_text("Lisbon")
    expect(view.control("as_of")).to_have_value("0")
    notebook.python(code="view.as_of = '2020-03-01'")
    expect(date).to_have_text("2020-03-01")
    view.press("now")
    expect(date).to_have_text("now")

    notebook.python(code="memory.forget(['lisbon', 'berlin', 'gym']); view.refresh()")
    expect(view.control("as_of")).to_be_hidden()
