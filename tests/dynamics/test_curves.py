"""Each curve against a closed form, or an integration, written out here."""

import math
from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import pytest
from scipy.integrate import solve_ivp

import workbench as wb
from tests.learning.helpers import bond, memory_of, row, use
from workbench.dynamics import heat
from workbench.dynamics.retention import Chain

RATES = [(0.15, 0.005), (0.1, 0.1), (0.1, 0.1 + 1e-15), (0, 0.05), (0.2, 0), (0, 0), (0.01, 0.3)]


def integrated(fast, slow, transfer, days, core=0.0):
    def slope(_, r):
        return -fast * r[0], transfer * r[0] - slow * r[1]

    return solve_ivp(slope, (0, days), (1, core), rtol=1e-10, atol=1e-12, dense_output=True).sol


def started(settings=None, **note):
    """A memory whose clock runs, with a "note" that was never used."""
    memory, clock = memory_of("x", settings=settings)
    memory.add("A note.", id="note", **note)
    use(memory, "x")
    return memory, clock


@pytest.mark.parametrize("days", [0.25, 1, 7, 30])
def test_the_three_traces_fade_over_a_day_a_week_and_a_month(days):
    memory, clock = memory_of("ab")
    memory.learn(memory.spread("a", depth=0), useful=["a", "b"])
    use(memory, "ab")
    before = bond(memory, "a", "b")
    clock.advance(days)
    after = bond(memory, "a", "b")
    for name, tau in {"day": 1, "week": 7, "month": 30}.items():
        assert before[name] > 0.001
        assert after[name] == pytest.approx(before[name] * math.exp(-days / tau))
    assert after["stiffness"] == pytest.approx(after["day"] + after["week"] + after["month"])


@pytest.mark.parametrize(("phase", "rate"), [("explore", 0.3), ("consolidate", 0.06)])
def test_use_saturates_and_rehearsal_leaves_the_stiffness_alone(phase, rate):
    memory, _ = memory_of("ab")
    memory.phase = phase
    for uses in range(1, 13):
        use(memory, "ab")
        assert bond(memory, "a", "b")["stiffness"] == pytest.approx(1 - (1 - rate) ** uses)
        assert bond(memory, "a", "b")["is_link"] == (uses >= 3)


def test_a_weaker_result_bonds_in_proportion():
    memory, _ = memory_of("ab")
    memory.learn(memory.recall("", stages={"seed": lambda _: {"a": 0.8, "b": 0.4}}))
    assert bond(memory, "a", "b")["stiffness"] == pytest.approx(0.3 * 0.5)


def test_each_crossing_moves_a_share_to_the_next_slower_trace():
    memory, _ = memory_of("ab", settings=wb.Settings(rehearsal=0.1))
    use(memory, "ab", times=5)
    # Each of the 20 walks crosses the only link once, as none steps straight back.
    k, found = 1 - 0.7**5, bond(memory, "a", "b")
    assert found["day"] == pytest.approx(k * 0.9**20)
    assert found["week"] == pytest.approx(k * 20 * 0.1 * 0.9**19)


@pytest.mark.parametrize("importance", [0.3, 0.9])
def test_the_memory_chain_follows_its_closed_form(importance):
    memory, clock = started(importance=importance)
    clock.advance(10)
    assert row(memory, "note")["core"] == 0
    memory.consolidate()
    core = 0.08 * (0.2 + importance**2) * (math.exp(-0.05) - math.exp(-1.5)) / (0.15 - 0.005)
    assert row(memory, "note")["working"] == pytest.approx(math.exp(-1.5))
    assert row(memory, "note")["core"] == pytest.approx(core)


@pytest.mark.parametrize(("fast", "slow"), RATES)
def test_the_memory_chain_solves_its_equations(fast, slow):
    settings = wb.Settings(working_fade=fast, core_fade=slow, replay_share=0)
    memory, clock = started(settings, importance=0.8)
    solution = integrated(fast, slow, 0.08 * 0.84, 40)
    for step in (0.5, 2, 12, 25):
        clock.advance(step)
        memory.consolidate()
        held = row(memory, "note")
        assert (held["working"], held["core"]) == pytest.approx(solution(clock.days), abs=1e-7)


@pytest.mark.parametrize(("fast", "slow"), RATES)
@pytest.mark.parametrize("core", [0, 0.2, 20])
def test_the_peak_is_the_highest_point_so_far(fast, slow, core):
    solution = integrated(fast, slow, 0.05, 90, core)
    for days in (3, 90):
        highest = solution(np.linspace(0, days, 4000))[1].max()
        assert Chain(fast, slow, 0.05).peak(1, core, days) == pytest.approx(highest, rel=1e-4)


def test_a_trace_that_has_all_but_vanished_still_has_a_peak():
    assert 0 <= Chain(0.15, 0.005, 0.05).peak(1e-321, 0, 100) < 1e-300


@pytest.mark.parametrize(("count", "tolerance"), [(1, 1e-9), (16, 1e-9), (17, 0.01), (60, 0.01)])
@pytest.mark.parametrize("exponent", [0.5, 0.8])
def test_activation_is_act_r(count, tolerance, exponent):
    memory, clock = memory_of("a", settings=wb.Settings(recency_exponent=exponent))
    for _ in range(count):
        use(memory, "a")
        clock.advance(2)
    exact = math.log(sum((2 * k) ** -exponent for k in range(1, count + 1)))
    assert row(memory, "a")["activation"] == pytest.approx(exact, abs=tolerance)
    assert row(memory, "a")["uses"] == count


def test_a_use_just_now_counts_as_an_hour_old():
    memory, _ = memory_of("a")
    use(memory, "a", times=20)
    assert row(memory, "a")["activation"] == pytest.approx(math.log(20 * math.sqrt(24)))


@pytest.mark.parametrize(
    ("kind", "importance", "fading"),
    [
        *(("factual", 0.3, 0.03), ("episodic", 0.4, 0.1), ("relational", 0.6, 0.02)),
        *(("emotional", 0.9, 0.01), ("procedural", 0.5, 0.01), ("opinion", 0.3, 0.05)),
        ("causal", 0.7, 0.02),
    ],
)
def test_retrievability_is_ebbinghaus(kind, importance, fading):
    memory, clock = started(memory_type=kind)
    clock.advance(20)
    stability = (0.5 + importance) * (1 + 0.5 * math.log(2)) / fading
    assert row(memory, "note")["retrievability"] == pytest.approx(math.exp(-20 / stability))
    memory.consolidate()
    held, stability = row(memory, "note"), stability * (1 + 0.2 * math.log(21))
    assert held["retrievability"] == pytest.approx(math.exp(-20 / stability))
    assert held["strength"] == pytest.approx(
        (held["working"] + held["core"]) * math.exp(-20 / stability)
    )


@pytest.mark.parametrize("gap", [0.001, 3])
def test_uses_add_to_stability_by_how_far_apart_they_are(gap):
    memory, clock = started()
    for _ in range(4):
        clock.advance(gap)
        use(memory, ["note"])
    clock.advance(30)
    stability = 0.8 * (1 + 0.5 * math.log(2 + 4 * (1 - math.exp(-gap)))) / 0.03
    assert row(memory, "note")["retrievability"] == pytest.approx(math.exp(-30 / stability))


def test_a_step_of_heat_is_the_laplacian_and_keeps_the_total():
    weights = np.triu(np.random.default_rng(0).random((5, 5)), 1)
    start = np.array([1, 0.5, 0, 0, 0.2])
    edges = [(str(a), str(b), weights[a, b]) for a, b in zip(*weights.nonzero(), strict=True)]
    after = heat.diffused({str(i): value for i, value in enumerate(start)}, edges, 0.08)
    both = weights + weights.T
    expected = start - 0.08 * (np.diag(both.sum(1)) - both) @ start
    assert [after[str(i)] for i in range(5)] == pytest.approx(expected)
    assert sum(after.values()) == pytest.approx(start.sum())


def test_heat_does_not_oscillate_at_a_hub():
    warm, edges = {"hub": 1.0}, [("hub", str(i), 1.0) for i in range(100)]
    for _ in range(20):
        before, warm = warm["hub"], heat.diffused(warm, edges, 0.8)
        assert warm["0"] <= warm["hub"] < before
        assert sum(warm.values()) == pytest.approx(1)


@pytest.mark.parametrize(
    ("phase", "kept", "flow"),
    [("explore", 0.9, 0.08), ("inference", 0.7, 0.02), ("consolidate", 0.5, 0)],
)
def test_heat_flows_and_cools_by_the_phase_and_the_hour(phase, kept, flow):
    memory, clock = memory_of("abcd")
    memory.link("c", "d")
    memory.phase = phase
    use(memory, "a")
    use(memory, "c")
    assert row(memory, "c")["heat"] == pytest.approx(1 - flow)
    assert memory.stats()["heat"] == pytest.approx(1 + kept)
    clock.advance(hours=2)
    assert row(memory, "a")["heat"] == pytest.approx(kept * math.exp(-2))


def test_heat_is_scaled_down_to_the_budget():
    memory, _ = memory_of("abcd", settings=wb.Settings(energy_budget=2))
    use(memory, "abcd")
    assert memory.retention["heat"].to_list() == pytest.approx([0.5] * 4)


def test_the_simulated_clock_moves_only_when_told():
    clock = wb.SimulatedClock(datetime(2026, 3, 1, 2, tzinfo=timezone(timedelta(hours=2))))
    clock.advance(1, hours=11, minutes=59, seconds=60)
    assert (clock(), clock.days) == (datetime(2026, 3, 2, 12, tzinfo=UTC), 1.5)
    for days in (-1, math.nan, "1", 1e11):
        with pytest.raises(wb.WorkbenchError):
            clock.advance(days)
    assert clock.days == 1.5
