"""A view stays usable, and shows nothing forgotten, whoever writes to its memory."""

import pytest

import workbench as wb
from workbench.widgets.view import inspector
from workbench.widgets.view.state import LOOKS


@pytest.fixture
def view(memory):
    memory.link(memory.add("apple", id="a"), memory.add("banana secret", id="b"))
    return wb.show(memory.recall("apple"))


@pytest.mark.parametrize(
    "before",
    [
        lambda view: setattr(view, "search", "banana"),
        lambda view: setattr(view, "focus", "b"),
        lambda view: setattr(view, "selected", "b"),
        lambda view: view.pulse("b"),
        lambda view: view.mark("b"),
    ],
)
@pytest.mark.parametrize(
    "after",
    [
        lambda view: view.refresh(),
        lambda view: setattr(view, "decay", 0.5),
        lambda view: setattr(view, "selected", "a"),
        lambda view: setattr(view, "query", "an apple"),
    ],
)
def test_the_next_action_lets_go_of_what_was_forgotten(view, before, after):
    before(view)
    view.memory.forget("b")
    after(view)
    assert "secret" not in repr(
        [view._scene, view._detail, view._hits, view, vars(view._state.marks)]
    )
    view.depth = 1
    assert view.settings.depth == 1


def test_an_export_holds_nothing_forgotten(view, tmp_path):
    trace = view.trace
    view.memory.forget("b")
    for subject in (view, trace):
        wb.export(subject, tmp_path / "out.svg")
        assert "secret" not in (tmp_path / "out.svg").read_text("utf-8")


def test_an_old_trace_shows_as_it_was_and_says_so(view):
    view.memory.link("a", view.memory.add("cherry", id="c"))
    again = wb.show(view.trace)
    assert again.trace is view.trace
    assert "has changed since" in " ".join(again._scene["notes"])


def test_a_dashboard_keeps_given_traces_apart_and_picks_nothing_forgotten(view):
    board = wb.dashboard(view, [view.trace, view.trace.rerun(depth=0), view.trace.rerun(k=3)])
    assert board.frame["lit"].to_list() == [2, 1, 2]
    view.memory.forget("b")
    board.pick(3)
    assert view.trace.ids == ["a"]


@pytest.mark.parametrize("name", ["query", "focus", "decay", "rule", *LOOKS])
def test_none_resets_an_attribute(view, name):
    setattr(view, name, None)
    view.refresh()
    assert getattr(view, name) == getattr(wb.show(view.memory), name)


def test_an_overview_checks_and_keeps_its_controls(view):
    view.overview()
    view.decay, view.focus = 0.3, "b"
    assert view._scene["focus"] == [{"id": "b", "label": "banana secret"}]
    with pytest.raises(wb.WorkbenchError):
        view.focus = "nope"
    view.query = "apple"
    assert (view.trace.settings.decay, view.focus) == (0.3, ("b",))


def test_failed_settings_and_removed_pins_leave_no_mark(view):
    places = view.positions
    with pytest.raises(ZeroDivisionError):
        view.settings = wb.Settings(rule=lambda hop: 1 / 0)
    view.pinned = {"a": (1, 1)}
    assert view.positions["a"] == (1, 1)
    view.pinned = {}
    assert (view.rule, view.positions) == ("guided", places)


def test_choices_follow_a_passage_through_edits_of_its_file(memory, tmp_path):
    file = tmp_path / "door.md"
    file.write_text("The door code is 4411.")
    [first] = memory.ingest(file).ids
    view = wb.show(memory.recall("door code"))
    view.selected, view.picked = first, [first]
    for code in (9020, 1234):
        file.write_text(f"The door code is {code}.")
        [last] = memory.ingest(file).ids
    view.refresh()
    view.expanded = [first]
    assert (view.selected, view.picked, view.expanded) == (last, (last,), (last,))


def test_a_correction_outlasts_an_ingest_and_passes_the_filters_of_its_passage(memory, tmp_path):
    file = tmp_path / "door.md"
    file.write_text("---\nuser: ida\ndate: 2026-01-05\n---\nThe door code is 4411.")
    [door] = memory.ingest(file).ids
    inspector.update(memory, door, text="The door code is 1234.")
    note = inspector.correct(memory, door, text="The door code is 9020.")
    memory.ingest(file)
    assert memory.get(door).text == "The door code is 4411."
    assert memory.recall("door code", where={"user": "ida"}).ids[0] == note
    assert memory.get(note).at == memory.get(door).at
