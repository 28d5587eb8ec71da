import threading

import ipywidgets
import pytest

import workbench as wb
from tests.answer.chat.scripted import KILN, Scripted


@pytest.fixture
def opened(office):
    panels = []

    def open_panel(*arguments, **options):
        panels.append(wb.chat(office, *arguments, **options))
        return panels[-1]

    yield open_panel
    for panel in panels:
        panel.close()


def take_turn(panel, text):
    panel.say(text)
    return panel.wait(30)


def test_moved_sliders_count_for_later_turns_but_an_older_turn_does_not(opened):
    panel = opened(k=3)
    assert take_turn(panel, "What does Mara lead?").trace.settings.k == 3
    panel.view.depth = 0
    assert take_turn(panel, KILN).trace.settings.depth == 0
    panel.select(panel.chat.history[0], "mara")
    assert (panel.view.query, panel.view.selected) == ("What does Mara lead?", "mara")
    assert panel.view.depth > 0
    assert panel.selected == panel.chat.history[0]
    assert take_turn(panel, "Where is the van?").trace.settings.depth == 0


def test_stop_frees_the_chat_while_the_model_still_hangs(opened):
    called, gate = threading.Event(), threading.Event()
    panel = opened(Scripted(lambda _: called.set() or (gate.wait(30) and "Late."), "Fridays [1]."))
    others = set(threading.enumerate())
    panel.say(KILN)
    assert called.wait(30)
    (worker,) = set(threading.enumerate()) - others
    panel.stop()
    assert take_turn(panel, KILN).text == "Fridays [1]."
    gate.set()
    worker.join(30)
    assert [(t.status, t.reply) for t in panel.chat.history] == [
        ("stopped", ""),
        ("answered", "Fridays [1]."),
    ]
    assert (panel.answer.text, panel.error) == ("Fridays [1].", "")


def test_the_static_transcript_is_escaped_and_marks_what_is_unsupported(opened):
    panel = opened(Scripted("<img src=x> burns it [1].", OSError("no <b>route")))
    take_turn(panel, "When is the <i>kiln</i> fired?")
    assert take_turn(panel, KILN) is None
    shown = panel._repr_mimebundle_()
    assert "⟦<img src=x> burns it [1].⟧" in shown["text/plain"]
    assert all(f"<{tag}" not in shown["text/html"] for tag in ("img", "i>", "b>route"))
    assert all(word in shown["text/html"] for word in ("&lt;img", "wavy", "Failed."))


def test_closing_leaves_no_widget_open(opened):
    before = set(ipywidgets.widgets.widget._instances)
    panel = opened()
    take_turn(panel, KILN)
    panel.close()
    assert set(ipywidgets.widgets.widget._instances) <= before


def test_the_panel_follows_python_and_its_view(opened, office):
    panel = opened()
    panel.chat.send(KILN)
    assert "quincewood" in str(panel.children[0].get_state()["turns"])
    panel.select(panel.chat.history[0])
    office.forget("kiln")
    panel.view.query = "Where is the van?"
    assert "quincewood" not in str(panel.children[0].get_state()["turns"])
    assert panel.selected is None
