import os
import subprocess
import sys
from xml.etree import ElementTree

import igraph
import ipywidgets
import pytest

import workbench as wb
from tests.fakes import WordEmbedder
from workbench.encoders.embedder import vectorizer_for

QUESTION = "Who signed off the budget of the project that Mara leads?"


def states(view):
    return {mark["id"]: mark["state"] for mark in view._scene["marks"]}


def halve(hop):
    return 0.5


@pytest.fixture
def view(demo):
    return wb.show(demo.recall(QUESTION))


def test_the_scene_is_read_from_the_trace(view):
    drawn = {mark["id"]: mark["energies"][-1] for mark in view._scene["marks"] if mark["energies"]}
    assert drawn == {node_id: view.trace.energy[node_id] for node_id in drawn}
    assert {i for i, state in states(view).items() if state == "context"} == set(view.trace.ids)
    frontier = {i for i, state in states(view).items() if state == "frontier"}
    assert frontier
    assert not frontier & set(view.trace.energy)


def test_it_says_when_it_shows_a_part_and_when_depth_adds_nothing(view):
    view.max_nodes = 6
    assert "Showing the strongest" in " ".join(view._scene["notes"])
    view.threshold, view.depth = 0.5, 6
    assert "More depth reaches nothing new" in " ".join(view._scene["notes"])


def test_a_hyperedge_that_conducts_is_a_hull(memory):
    memory.group([memory.add(name, id=name) for name in ("tide", "moon", "sun")], label="Sky")
    [hull] = wb.show(memory.recall("tide"))._scene["hulls"]
    assert (hull["label"], len(hull["members"])) == ("Sky", 3)


def test_a_slider_never_embeds_the_query_again():
    embedder = WordEmbedder()
    memory = wb.demo(embedder=embedder)
    view = wb.show(memory.recall(QUESTION))
    vectorizer_for(memory.embedder).clear_queries()
    embedder.seen.clear()
    view.decay, view.depth, view.k, view.selected, view.focus = 0.5, 3, 7, "amberset", "thumper"
    assert embedder.seen == []


def test_attributes_link_to_other_widgets(view):
    slider, seen = ipywidgets.FloatSlider(max=1), []
    ipywidgets.link((view, "decay"), (slider, "value"))
    view.observe(lambda change: seen.append(change.new), "trace")
    slider.value = 0.4
    assert [trace.settings.decay for trace in seen] == [0.4]


def test_setting_a_trace_or_settings_moves_the_controls(demo, view):
    view.trace = demo.recall("Why was Project Grebe shelved?", 3, focus="thumper", width=2)
    assert (view.query, view.k, view.focus) == (view.trace.query, 3, ("thumper",))
    view.decay = 0.6
    assert view.settings == view.trace.settings == wb.Settings(k=3, width=2, decay=0.6)
    view.settings = wb.Settings(depth=1)
    assert (view.depth, view.decay, view.trace.settings) == (1, 0.8, wb.Settings(depth=1))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("decay", 2),
        ("depth", "deep"),
        ("rule", "nope"),
        ("focus", ["nope"]),
        ("selected", "nope"),
        ("expanded", ["nope"]),
        ("camera", (1, 2)),
        ("pinned", {"a": "left"}),
        ("trace", "text"),
    ],
)
def test_a_bad_value_raises_and_changes_nothing(view, name, value):
    trace, before = view.trace, getattr(view, name)
    with pytest.raises(wb.WorkbenchError):
        setattr(view, name, value)
    assert (view.trace, getattr(view, name)) == (trace, before)


@pytest.mark.parametrize(
    "start",
    [
        lambda memory: memory,
        lambda memory: memory.spread("thumper", rule=halve, budget=300),
        lambda memory: memory.recall(
            QUESTION, where={"since": "2026-01-01"}, focus="thumper", width=3
        ),
    ],
)
def test_code_reproduces_the_state(demo, start):
    view = wb.show(start(demo))
    view.decay, view.selected, view.expanded, view.camera = 0.6, "amberset", ["amberset"], (1, 2, 3)
    view.pinned = {"amberset": (5, 6)}
    names = {"wb": wb, "memory": demo, "halve": halve}
    exec(view.code(), names)
    again = names["view"]
    assert (again.settings, again.code(), states(again)) == (
        view.settings,
        view.code(),
        states(view),
    )
    assert repr(again) == repr(view)


def test_a_memory_opens_on_its_communities(demo):
    view = wb.show(demo)
    assert view.trace is None
    assert set(states(view).values()) == {"community"}
    view.selected = "wb:community:0"
    assert view._detail["members"]
    view.depth = 1
    view.query = QUESTION
    assert (view.trace.settings.depth, view.selected) == (1, None)


@pytest.mark.parametrize(
    "graph",
    [
        igraph.Graph(),
        igraph.Graph(1),
        igraph.Graph(60),
        igraph.Graph.Famous("Zachary"),
        igraph.Graph.Ring(300),
        igraph.Graph(
            3, [(0, 1), (0, 1), (2, 2)], directed=True, edge_attrs={"weight": [40, -2, None]}
        ),
        igraph.Graph(
            2,
            [(0, 1)],
            vertex_attrs={"name": ["twin", "twin"], "kind": [1.5, None], "x": [object(), 1]},
        ),
    ],
    ids=["empty", "one", "unlinked", "club", "ring", "weights", "names"],
)
def test_any_igraph_graph_shows_and_is_left_alone(graph):
    before = (graph.vs.attributes(), graph.es.attributes())
    view = wb.show(graph)
    assert bool(view.positions) == bool(graph.vcount())
    assert all(0 <= x <= 1000 and 0 <= y <= 700 for x, y in view.positions.values())
    if graph.ecount():
        view.pulse("0")
        assert "1" in view.trace.energy
    assert (graph.vs.attributes(), graph.es.attributes()) == before


def test_a_memorys_own_graph_shows(demo):
    view = wb.show(demo.graph)
    view.pulse("mara-lindqvist")
    assert "project-heron" in view.trace.ids


def test_other_things_do_not_show():
    with pytest.raises(wb.WorkbenchError, match="a trace, a memory or an igraph"):
        wb.show("notes/")


def test_without_a_widget_runtime_a_picture_and_the_context_show(demo):
    trace = demo.recall(QUESTION)
    bundle, _ = trace._repr_mimebundle_()
    words = " ".join(ElementTree.fromstring(bundle["image/svg+xml"]).itertext())
    assert "[1] Mara Lindqvist" in words
    assert "Odile Ferrant" in words
    assert bundle["text/plain"] == repr(trace)


def test_a_trace_of_a_closed_memory_shows_as_text(memory):
    trace = memory.spread(memory.add("tide"))
    memory.close()
    assert trace._repr_mimebundle_() == ({"text/plain": repr(trace)}, {})


@pytest.mark.parametrize("suffix", ["html", "svg"])
def test_exports_are_utf8_in_any_locale(tmp_path, suffix):
    code = (
        "import sys, workbench as wb; memory = wb.Memory(embedder=None);"
        r"memory.add('tide \x00', title='\U0001f986 duck');"
        "wb.export(memory, sys.argv[1]); wb.export(memory.recall('tide'), sys.argv[1])"
    )
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    file = tmp_path / f"out.{suffix}"
    subprocess.run(
        [sys.executable, "-c", code, file], env=os.environ | locale, cwd=tmp_path, check=True
    )
    assert "🦆 duck" in file.read_text("utf-8")
    assert list(tmp_path.iterdir()) == [file]


@pytest.mark.parametrize("name", ["out.png", "missing/out.svg"])
def test_a_bad_export_path_is_an_error(view, tmp_path, name):
    with pytest.raises(wb.WorkbenchError):
        view.export(tmp_path / name)


def by_length(_, texts):
    return list(map(len, texts))


def test_the_switch_reranks_and_a_slider_reads_nothing_twice(demo, pairs_read):
    with demo.fork() as memory:
        view = wb.show(memory.recall(QUESTION))
        assert view.rerank is False
        view.set_state({"rerank": True})
        view.decay, view.depth, view.k, view.selected = 0.6, 3, 7, view.trace.ids[1]
        assert len(pairs_read) == len(set(pairs_read)) > 0
        assert "rerank" in dict(view._detail["factors"])
        assert "rerank=True" in view.code()
        view.rerank = None
        assert "rerank" not in view.explanation.factors


def test_the_switch_comes_back_to_the_users_own_reranker(demo):
    view = wb.show(demo.recall(QUESTION, rerank=by_length))
    assert (view.get_state("rerank"), "rerank=by_length" in view.code()) == ({"rerank": True}, True)
    view.set_state({"rerank": False})
    assert view.trace.ids == demo.recall(QUESTION).ids
    view.set_state({"rerank": True})
    assert (view.rerank, view.error) == (by_length, "")


def test_a_reranker_that_cannot_load_leaves_the_view_as_it_was(view):
    before = view.trace
    view.set_state({"rerank": "nonsense"})
    assert "rerank=False" in view.error
    assert (view.trace, view.rerank) == (before, False)


def test_the_switch_of_a_chat_starts_on_and_counts_for_later_turns(demo, pairs_read):
    with demo.fork() as memory:
        panel = wb.chat(memory, judge="words")
        assert panel.view.rerank is True
        panel.view.set_state({"rerank": False})
        panel.say(QUESTION)
        assert (panel.wait().trace.settings.rerank, pairs_read) == (False, [])
        panel.close()
