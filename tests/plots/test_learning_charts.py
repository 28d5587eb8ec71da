import math

import pytest

import workbench as wb


def test_weeks_are_seeded_and_idleness_only_lowers_the_energy():
    first, second = (wb.simulation.weeks(days=2, idle_days=14, turns_per_day=4) for _ in range(2))
    assert first.table.equals(second.table)
    assert first.days == (1, 2, 9, 16)
    assert first.table["energy"][1:].is_sorted(descending=True)
    assert wb.plots.small_world({"topics": first}).frame["sigma"].null_count() == 4


def test_forgetting_follows_its_closed_form():
    frame = wb.plots.forgetting_curves(wb.simulation.forgetting(days=9)).frame
    left = frame.filter(id="episodic", day=9)["retrievability"].item()
    stability = (0.5 + 0.4) * (1 + 0.5 * math.log(2)) / 0.10
    assert left == pytest.approx(math.exp(-9 / stability))


def test_spaced_use_outlasts_massed():
    left = dict(wb.simulation.spacing(days=25).filter(day=25)["id", "retrievability"].rows())
    assert left["spaced"] > left["massed"]


def test_only_sleep_builds_the_core():
    frame = wb.plots.sleep(wb.simulation.sleep(days=2)).frame.filter(day=2)
    assert frame.height == 8
    assert (frame["core"] > 0).to_list() == frame["sleeping"].to_list()


def test_a_link_keeps_only_its_slow_traces():
    frame = wb.plots.link_traces(wb.simulation.one_link(uses=5, days=12)).frame
    traces = dict(frame.filter(day=12)["timescale", "stiffness"].rows())
    assert traces["day"] < 0.001 < traces["month"]


@pytest.mark.parametrize(
    "name", ["energies", "heat", "small_world", "link_traces", "forgetting_curves", "sleep"]
)
def test_a_chart_says_what_it_takes(name):
    with pytest.raises(wb.InvalidInputError, match="Give a"):
        getattr(wb.plots, name)({"a": 1})
