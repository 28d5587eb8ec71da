import math

import pytest

import workbench as wb

QUESTION = "Who signed off the budget of the project that Mara leads?"


@pytest.fixture
def star(memory):
    """`hub` is linked to three leaves, and four more nodes stand apart."""
    for name in ("hub", "x", "y", "z", "p", "q", "r", "s"):
        memory.add(f"{name} note", id=name)
    for leaf in "xyz":
        memory.link("hub", leaf)
    return memory


def test_energy_by_hop(star):
    frame = wb.plots.energy_by_hop(star.spread("hub", decay=0.5)).frame
    assert frame.rows() == [(0, 1, 1.0, 1.0), (1, 3, 1.5, 0.5), (2, 0, 0.0, 0.0)]


def test_the_funnel(star):
    frame = wb.plots.funnel(star.recall("hub", 2, width=2)).frame
    totals = dict(frame.drop("found").group_by("stage").sum().iter_rows())
    assert totals == {"Seeds": 1, "Lit": 4, "Fired": 3, "Context": 2}


def test_sensitivity_is_what_reruns_give(demo):
    trace = demo.recall(QUESTION, decay=0.77)
    frame = wb.plots.sensitivity(trace).frame
    assert frame.filter(slider="decay", current=True)["id"].to_list() == trace.ids
    assert frame.filter(slider="depth", value=0)["id"].to_list() == trace.rerun(depth=0).ids


def test_the_measures_follow_their_definitions(star):
    even, dark = star.spread("hub", decay=1, k=1), star.recall("zyzzyva")
    first, second = wb.plots.telemetry([even, dark]).frame.iter_rows(named=True)
    expected = {
        "energy": 4,
        "entropy": math.log(4),
        "focus": 1 / 3,
        "density": 0.5,
        "pruning_rate": 0.75,
    }
    assert {name: first[name] for name in expected} == pytest.approx(expected)
    assert {second[name] for name in expected} == {0}


def test_an_unusual_query_is_marked(star):
    traces = [star.spread(name) for name in "pqrspqr"] + [star.spread("hub")]
    unusual = wb.plots.telemetry(traces).frame["unusual"].to_list()
    assert unusual[:-1] == [None] * 7
    assert "energy" in unusual[-1]


def test_latency_has_each_stage(star):
    trace = star.spread("hub")
    assert wb.plots.latency([trace]).frame["spread_ms"].item() == 1000 * trace.timings["spread"]


def test_an_empty_trace_still_charts(star):
    for plot in (wb.plots.energy_by_hop, wb.plots.funnel, wb.plots.sensitivity):
        assert plot(star.recall("zyzzyva"))._repr_mimebundle_()["image/png"].startswith(b"\x89PNG")


@pytest.mark.parametrize("traces", [[], ["a question"]])
def test_a_run_needs_traces(traces):
    with pytest.raises(wb.WorkbenchError):
        wb.plots.telemetry(traces)


def test_the_dashboard_collects_what_is_asked_and_lets_go_of_what_is_forgotten(star):
    board = wb.dashboard(star)
    board.view.query = "hub"
    board.view.query = "x"
    board.view.depth = 0
    assert board.frame.select("query", "lit").rows() == [("hub", 4), ("x", 1)]
    board.pick(1)
    assert (board.view.query, board.view.depth) == ("hub", 2)
    star.forget("x")
    board.view.refresh()
    assert all("x" not in trace.ranking for trace in board.traces)
