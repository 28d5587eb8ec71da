"""The claims made for Iris Memory: falling energy, rest, rehearsal and a small world."""

from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import workbench as wb
from tests.learning.helpers import bond, memory_of, use
from workbench.dynamics import bonds

IDS = "abcdef"
SOME = st.lists(st.sampled_from(IDS), min_size=2, max_size=4, unique=True)
STEPS = st.one_of(
    st.tuples(st.just("stimulus"), SOME),
    st.tuples(st.just("wait"), st.floats(0, 20)),
    st.tuples(st.sampled_from(["consolidate", "forget", "rehearse"]), st.sampled_from(IDS)),
)


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(st.lists(SOME, min_size=1, max_size=6), st.lists(STEPS, min_size=3, max_size=10))
def test_energy_never_rises_between_stimuli(stimuli, steps):
    memory, clock = memory_of(IDS)
    left = set(IDS)
    for step, value in [*(("stimulus", ids) for ids in stimuli), *steps]:
        before = memory.springs.energy
        if step == "stimulus":
            use(memory, sorted(left.intersection(value)) or sorted(left))
            continue
        if step == "wait":
            clock.advance(value)
        elif step == "consolidate":
            memory.consolidate()
        elif step == "forget" and len(left) > 2 and value in left:
            left.remove(value)
            memory.forget(value)
        elif value in left:
            # A turn of one passage pairs nothing. It only rehearses and relaxes.
            memory.learn(memory.spread(value, depth=0), useful=value)
        assert memory.springs.energy <= before + 1e-12


def rest_of(found):
    """The positions, the state of least energy, and the energy of the positions."""
    ids = found.nodes["id"].to_list()
    stiffness = np.zeros((len(ids), len(ids)))
    for a, b, k in found.bonds.select("source", "target", "stiffness").rows():
        stiffness[ids.index(a), ids.index(b)] = stiffness[ids.index(b), ids.index(a)] = k
    laplacian = np.diag(stiffness.sum(1)) - stiffness
    anchors, x = np.array(list(map(bonds.anchor_of, ids))), found.nodes["x", "y", "z"].to_numpy()
    assert np.linalg.norm(anchors, axis=1) == pytest.approx(1)
    energy = (np.trace(x.T @ laplacian @ x) + ((x - anchors) ** 2).sum()) / 2
    return x, np.linalg.solve(laplacian + np.eye(len(ids)), anchors), energy


@pytest.mark.parametrize("by", ["turns", "consolidation"])
def test_positions_converge_to_the_one_state_of_least_energy(by):
    memory, _ = memory_of(IDS)
    for ids in ("abc", "cd", "def", "ab", "af"):
        use(memory, ids)
    x, rest, energy = rest_of(memory.springs)
    assert memory.springs.energy == pytest.approx(energy)
    assert abs(x - rest).max() > 0.01
    memory.phase = "inference"
    if by == "turns":
        use(memory, IDS, times=25)
    else:
        memory.consolidate()
    assert rest_of(memory.springs)[0] == pytest.approx(rest, abs=1e-6)


def test_a_spring_shortens_with_use_and_slackens_with_time():
    memory, clock = memory_of("ab")
    lengths = []
    for times, days in ((1, 0), (4, 0), (0, 20)):
        for _ in range(times):
            use(memory, "ab")
        clock.advance(days)
        memory.consolidate()
        lengths.append(bond(memory, "a", "b")["length"])
    assert lengths[1] < min(lengths[0], lengths[2])


def simulated(seed, *, topics=10, size=10, turns=350, days=3, topical=True, **knobs):
    """Four concepts a turn, of one topic; in a tenth of the turns, one is from anywhere."""
    random, ids = Random(seed), [f"c{n}" for n in range(topics * size)]
    # Heat has no part in the springs, and its flow is a third of the cost of a turn.
    chosen = wb.Settings(link_after=1, diffusion=0, use_causes=False, **knobs)
    memory, clock = memory_of(ids, settings=chosen, seed=seed)
    used = []
    for _ in range(turns):
        first = random.randrange(topics) * size
        turn = random.sample(ids[first : first + size] if topical else ids, 4)
        if random.random() < 0.1:
            turn[0] = random.choice(ids)
        used.append(set(turn))
        use(memory, sorted(set(turn)))
        clock.advance(days / turns)
    return memory, clock, used


def test_topics_make_a_small_world_and_their_absence_does_not():
    world = simulated(0)[0].springs.small_world()
    assert world.sigma > 3
    assert world.path_length < 2
    assert world.connected >= 0.95
    control = simulated(0, turns=200, topical=False)[0].springs.small_world()
    assert control.connected >= 0.95
    assert control.sigma < 3


@pytest.mark.parametrize("rehearses", [True, False])
def test_after_an_idle_week_only_rehearsed_links_are_left(rehearses):
    memory, clock = memory_of("abcde", settings=wb.Settings(link_after=1, use_rehearsal=rehearses))
    use(memory, "abc", times=10)
    use(memory, "de")
    clock.advance(7)
    left = memory.springs.bonds.select("source", "target").rows()
    assert left == [("a", "b"), ("a", "c"), ("b", "c")] * rehearses


def test_a_small_world_needs_links():
    with pytest.raises(wb.WorkbenchError, match="Call learn"):
        _ = memory_of("ab")[0].springs.small_world()
