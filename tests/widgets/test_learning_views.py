from xml.etree import ElementTree

import pytest

import workbench as wb
from workbench.simulation import use


def words(*names):
    clock = wb.SimulatedClock()
    memory = wb.Memory(embedder=None, clock=clock)
    memory.ingest([{"id": name, "text": name} for name in names])
    return memory, clock


def learned_lines(view):
    ids = [mark["id"] for mark in view._scene["marks"]]
    lines = view._scene["lines"]
    return {(ids[n["source"]], ids[n["target"]]): n["learned"] for n in lines if n["learned"]}


@pytest.fixture
def office():
    memory, clock = words("a", "b", "c", "alarm", "fuse", "x", "y")
    memory.link("x", "y", weight=0.5)
    for _ in range(5):
        for ids, hours in ((["a", "b", "c"], 2), (["x", "y"], 2), ("alarm", 0.1), ("fuse", 2)):
            use(memory, ids)
            clock.advance(hours=hours)
    memory.consolidate()
    return memory


def test_the_overview_tells_what_was_learned(office, tmp_path):
    view = wb.show(office)
    lines = learned_lines(view)
    assert (lines["a", "b"], lines["x", "y"]) == ("link", "strengthened")
    assert lines["alarm", "fuse"] == "cause"
    assert sum(hull["learned"] for hull in view._scene["hulls"]) == 1
    assert "Learned from use: 3 links, 1 group, 1 causal link." in view._scene["notes"]
    for name in ("view.svg", "view.html"):
        view.export(tmp_path / name)
        assert "causal link" in (tmp_path / name).read_text(encoding="utf-8")


def test_a_selected_node_shows_its_learned_neighbours_unless_learning_is_off(office):
    view = wb.show(office.spread("a", depth=0))
    assert learned_lines(view) == {}
    view.selected = "a"
    assert learned_lines(view) == {("a", "b"): "link", ("a", "c"): "link"}
    assert dict(view._detail["facts"])["layer"] == "working"
    view.settings = view.settings.replace(use_learning=False)
    assert (learned_lines(view), view._scene["hulls"]) == ({}, [])


def test_a_crossed_cause_is_marked_only_if_it_was_learned(office):
    assert learned_lines(wb.show(office.spread("alarm"))) == {("alarm", "fuse"): "cause"}
    office.link("y", "fuse", kind="causal", directed=True)
    assert ("y", "fuse") not in learned_lines(wb.show(office.spread("y", depth=1)))


def test_a_learned_tie_between_communities_shows_until_it_fades():
    names = [f"w{n}" for n in range(60)]
    memory, clock = words(*names)
    memory.group(names[:30])
    memory.group(names[30:])
    for _ in range(3):
        use(memory, ["w0", "w30"])
    view = wb.show(memory)
    assert list(learned_lines(view).values()) == ["link"]
    clock.advance(days=400)
    view.refresh()
    assert view._scene["lines"] == []


def test_a_memory_that_never_learned_shows_none_of_it(demo):
    view = wb.show(demo.recall("Who signed off the budget of the project that Mara leads?"))
    view.selected = view.trace.ids[0]
    assert (learned_lines(view), view._detail["facts"]) == ({}, [["date", "2026-02-04"]])
    assert not any(passage["flags"] for passage in view._scene["context"]["passages"])


def test_the_context_flags_conflicts_and_old_facts():
    memory = wb.Memory(embedder=None)
    memory.add("The launch is in April.", id="april")
    memory.add("The launch has moved to May.", id="may", supersedes="april")
    memory.add("Sales says the launch is in June.", id="june", contradicts="may")
    view = wb.show(memory.recall("When is the launch?"))
    cards = {passage["id"]: passage for passage in view._scene["context"]["passages"]}
    assert cards["april"]["flags"] == ["superseded"]
    assert cards["june"]["flags"] == [f"conflicts with {view.trace.ids.index('may') + 1}"]
    assert cards["may"]["confidence"] == view.trace.confidence["may"].label
    view.k = 1
    assert view._scene["context"]["passages"][0]["flags"] == ["contradicted"]


def test_springs_of_a_users_memory_tighten_and_slacken(tmp_path):
    memory, clock = words("<a>&", "b", "c")
    snapshots = [memory.springs]
    for _ in range(4):
        use(memory, ["<a>&", "b"])
        snapshots.append(memory.springs)
    clock.advance(days=1)
    view = wb.show([*snapshots, memory.springs])
    stiffness = [sum(spring[2] for spring in frame["springs"]) for frame in view._film["frames"]]
    assert stiffness[:5] == sorted(set(stiffness[:5]))
    assert stiffness[5] < stiffness[4]
    view.day = 1.2
    assert view.snapshot is snapshots[1]
    wb.export(view, tmp_path / "day.svg")
    assert "<a>&" in "".join(ElementTree.parse(tmp_path / "day.svg").getroot().itertext())
    view.max_nodes = 1
    assert "1 most tightly bound of 2" in view._film["note"]
    with pytest.raises(wb.InvalidInputError, match="frame"):
        view.frame = 6


def test_an_empty_snapshot_says_what_to_do():
    assert "memory.learn" in wb.show(words("a")[0].springs).svg()


@pytest.mark.parametrize("options", [{"days": [1]}, {"days": [2, 1]}, {"topics": ["a"]}])
def test_a_history_refuses_what_does_not_fit(options):
    with pytest.raises(wb.InvalidInputError, match=next(iter(options))):
        wb.SpringHistory([words("a")[0].springs] * 2, **options)
