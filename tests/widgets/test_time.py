"""The as-of slider, the marks of the time that is shown, and a fact's timeline."""

from datetime import UTC, datetime, timedelta

import pytest

import workbench as wb
from workbench.dynamics.clock import SimulatedClock

QUESTION = "Where do I live?"


@pytest.fixture
def clock():
    return SimulatedClock("2026-06-15")


@pytest.fixture
def memory(clock):
    memory = wb.Memory(embedder=None, clock=clock)
    memory.add("I live in Lisbon.", id="lisbon", at="2026-01-10")
    memory.add("I live in Berlin.", id="berlin", at="2026-05-02", supersedes="lisbon")
    memory.add("The gym is open.", id="gym", at="2026-02-01", valid_until="2026-04-01")
    return memory


@pytest.fixture
def view(memory):
    return wb.show(memory.recall(QUESTION))


def flags(view):
    return {passage["id"]: passage["flags"] for passage in view._scene["context"]["passages"]}


def standings(view):
    return {mark["id"]: mark["standing"] for mark in view._scene["marks"]}


def stops(view):
    return [stop["label"] for stop in view._stops]


def timeline(view):
    return [(entry["span"], entry["holds"]) for entry in view._detail["timeline"]]


def obey(view, command, **arguments):
    view._obey(None, {"command": command, "arguments": arguments}, None)
    assert view.error == ""


def test_facts_give_way_as_the_page_moves_the_slider(view):
    assert stops(view) == ["2026-01-10", "2026-02-01", "2026-04-01", "2026-05-02"]
    view.set_state({"as_of": view._stops[0]["value"]})
    assert flags(view) == {"lisbon": []}
    assert "berlin" not in view.positions
    assert [passage["id"] for passage in view._scene["plain"]["passages"]] == ["lisbon"]
    view.set_state({"as_of": view._stops[-1]["value"]})
    assert view.trace.ids == ["berlin"]
    view.set_state({"as_of": None})
    assert view.trace.as_of is None
    assert flags(view) == {"berlin": [], "lisbon": ["superseded"]}


def test_there_are_no_stops_until_a_date_is_written(clock):
    memory = wb.Memory(embedder=None, clock=clock)
    memory.add("Pears.", supersedes=memory.add("Apples."))
    view = wb.show(memory)
    assert stops(view) == []
    memory.add("Plums.", valid_until="2026-03-01")
    view.refresh()
    assert stops(view)[:2] == ["2026-02-28", "2026-03-01"]


def test_stops_suit_hours_and_centuries_and_are_bounded(clock):
    memory = wb.Memory(embedder=None, clock=clock)
    for at in ("0001-01-01", "1066-10-14", "2026-06-14T09:00", "2026-06-14T10:30", "2999-01-01"):
        memory.add(f"It was {at}.", at=at)
    view = wb.show(memory)
    assert stops(view) == [
        "0001-01-01",
        "1066-10-14",
        "2026-06-14 09:00 UTC",
        "2026-06-14 10:30 UTC",
    ]
    days = (datetime(2020, 1, 1, tzinfo=UTC) + timedelta(days=n) for n in range(300))
    memory.ingest([{"text": f"Day {day}", "at": day} for day in days])
    view.refresh()
    assert (len(stops(view)), stops(view)[-1]) == (200, "2026-06-14 10:30 UTC")


def test_the_date_comes_from_the_trace_and_lasts_through_other_changes(memory):
    view = wb.show(memory.recall(QUESTION, as_of="2026-03-01"))
    as_of = view.trace.as_of
    assert view._scene["asOf"] == {"label": "2026-03-01", "position": 1}
    view.depth = 1
    view.overview()
    view.pulse("lisbon")
    view.query = "gym"
    view.refresh()
    with pytest.raises(wb.WorkbenchError, match="as_of"):
        view.as_of = "soon"
    assert view.as_of == view.trace.as_of == as_of


@pytest.mark.parametrize("query", [QUESTION, ""])
@pytest.mark.parametrize("as_of", ["2026-03-01", "2026-03-01T00:00"])
def test_code_and_exports_carry_the_date(view, tmp_path, query, as_of):
    view.query, view.as_of = query, as_of
    names = {"wb": wb, "memory": view.memory}
    exec(view.code(), names)
    assert names["view"].as_of == view.as_of
    for name in ("out.svg", "out.html"):
        view.export(tmp_path / name)
        assert "(as of 2026-03-01)" in (tmp_path / name).read_text("utf-8")


def test_marks_are_those_of_the_time_shown(view, memory):
    memory.add("The gym is shut.", id="shut", at="2026-02-10", contradicts="gym")
    view.query = "Is the gym open?"
    assert flags(view) == {"gym": ["expired"], "shut": []}
    view.as_of = "2026-03-01"
    assert flags(view) == {"gym": ["conflicts with 2"], "shut": ["conflicts with 1"]}
    view.as_of, view.query = None, "Where did I live in March?"
    assert flags(view)["lisbon"] == []


def test_the_overview_shows_what_there_was(memory):
    memory.update("gym", text="The gym is open late.", at="2026-03-01")
    view = wb.show(memory)
    assert standings(view) == {"lisbon": "superseded", "berlin": "", "gym": "expired"}
    view.as_of = "2026-02-15"
    assert standings(view) == {"lisbon": "", memory.history("gym")[0].id: "earlier version"}


@pytest.mark.parametrize("act", [lambda v: v.refresh(), lambda v: setattr(v, "depth", 1)])
def test_a_fact_written_after_the_view_opened_is_not_future(view, memory, clock, act):
    clock.advance(days=2)
    memory.add("I live in Oslo.", id="oslo", at=clock(), supersedes="berlin")
    act(view)
    assert (view.trace.ids[0], flags(view)["berlin"]) == ("oslo", ["superseded"])
    assert stops(view)[-1] == "2026-06-17"


def test_refresh_follows_the_clock_without_a_write(view, clock):
    clock.advance(days=2)
    view.refresh()
    assert view.trace.time == clock()


def test_the_timeline_stands_out_what_holds_and_leads_to_each_entry(view, memory):
    view.selected = "berlin"
    assert timeline(view) == [
        ("from 2026-01-10 until 2026-05-02", False),
        ("from 2026-05-02", True),
    ]
    view.as_of = view._detail["timeline"][0]["asOf"]
    assert [holds for _, holds in timeline(view)] == [True, False]
    assert standings(view)["berlin"] == "not yet"
    view.selected = memory.add("It rained.", at="2026-02-02")
    assert timeline(view) == []


def test_an_earlier_version_is_drawn_and_explained_but_not_edited(view, memory):
    view.as_of = "2026-05-20"
    obey(view, "update", id="berlin", text="I live in Berlin, in Wedding.")
    assert (view.as_of, view.trace.ids[0]) == (None, "berlin")
    view.as_of = "2026-05-20"
    (version,) = view.trace.ids
    view.selected, view.expanded, view.search = version, [version], "Berlin"
    assert flags(view) == {version: ["earlier version"]}
    assert (view._detail["heading"], view._detail["editable"]) == ("Why", False)
    assert [holds for _, holds in timeline(view)] == [False, True, False]
    assert version not in [hit["id"] for hit in view._hits]
    memory.forget("berlin")
    view.refresh()
    assert "Berlin" not in repr([view._scene, view._detail])


def test_a_correction_holds_when_the_passage_did_and_leaves_its_successor(view):
    for text in ("I live in Porto.", "I live in Faro."):
        obey(view, "correct", id="lisbon", text=text)
    assert (view.trace.ids[0], flags(view)["berlin"]) == ("berlin", [])
    view.as_of = "2026-03-01"
    assert [node.text for node in view.trace.passages] == ["I live in Faro."]
    assert ("never held", False) in timeline(view)
    obey(view, "correct", id="gym", text="The pool is open.")
    assert timeline(view)[-1] == ("from 2026-02-01 until 2026-04-01", True)
