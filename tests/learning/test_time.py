"""What the clock does, and what it must not do."""

from datetime import timedelta

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import workbench as wb
from tests.fakes import fixed_clock
from tests.learning.helpers import (
    QUERIES,
    bond,
    busy,
    in_order,
    learned_state,
    memory_of,
    row,
    same,
    use,
)


def test_a_memory_that_never_learned_ranks_as_before():
    plain, _ = memory_of("a")
    memory, clock = memory_of("a")
    for text, traits in {"red kiln": {"importance": 1}, "kiln": {"memory_type": "opinion"}}.items():
        plain.add(text, id=text)
        memory.add(text, id=text, **traits)
        clock.advance(500)
    revision = memory.revision
    memory.consolidate()
    assert (memory.downscale(0), memory.archive(), memory.revision) == (0, [], revision)
    assert memory.recall("kiln").table.equals(plain.recall("kiln").table)


def test_fading_starts_at_the_first_turn():
    memory, clock = memory_of("a")
    memory.add("A note.", id="note")
    clock.advance(500)
    use(memory, "a")
    assert (row(memory, "note")["working"], row(memory, "note")["retrievability"]) == (1, 1)


def test_reading_writes_nothing():
    memory, clock = busy()
    clock.advance(3)
    revision, before = memory.revision, learned_state(memory, QUERIES)
    trace = memory.recall("qaq")
    trace.rerun(rule="classic").why_not("f")
    memory.learned_neighbours("c")
    assert (learned_state(memory, QUERIES), memory.revision) == (before, revision)


NAMES = st.lists(st.sampled_from("abcdnv"), min_size=1, max_size=4, unique=True).map("".join)
HISTORY = st.one_of(
    st.tuples(st.sampled_from(["use", "repeat", "order", "pin", "reward", "archive"]), NAMES),
    st.tuples(st.sampled_from(["wait", "sleep"]), st.floats(0, 30)),
)


def lived(history, preset):
    chosen = wb.Settings.preset(preset).replace(replay_share=0)
    memory, clock = memory_of("abcd", settings=chosen)
    memory.add("qnq qaq", id="n", memory_type="episodic")
    memory.add("qvq qbq", id="v", importance=0.9)
    actions = {
        "use": lambda ids: use(memory, ids),
        "repeat": lambda ids: use(memory, ids, times=5),
        "order": lambda ids: in_order(memory, clock, ids[:2]),
        "pin": lambda ids: memory.pin(ids[0]),
        "reward": lambda ids: memory.reward(-1, list(ids)),
        "archive": lambda ids: (memory.unpin(ids[0]), memory.archive(ids[0])),
        "wait": clock.advance,
        "sleep": lambda days: (clock.advance(days), memory.consolidate()),
    }
    for action, value in [("use", "a"), *history]:
        actions[action](value)
    return memory, clock


@settings(max_examples=20, derandomize=True, deadline=None, database=None)
@given(
    st.lists(HISTORY, min_size=2, max_size=6),
    st.sampled_from(["chatbot", "task_agent", "researcher"]),
    st.sampled_from([1, 20]),
)
@example([("order", "bc"), ("repeat", "adn")], "task_agent", 1)
@example([("order", "bc"), ("repeat", "adn")], "task_agent", 20)
def test_one_long_step_equals_seven_short_ones(history, preset, days):
    states = []
    for steps in (1, 7):
        memory, clock = lived(history, preset)
        for _ in range(steps):
            clock.advance(days * 7 // steps)
            memory.consolidate()
        states.append(learned_state(memory, QUERIES))
        use(memory, "abc")
        states[-1] += learned_state(memory)
    assert states[0] == same(states[1])


def test_replay_follows_the_seed_and_lifts_nothing_out_of_the_archive():
    def replayed(seed):
        memory, clock = memory_of("abcdefghijklmnop", seed=seed)
        use(memory, "a")
        memory.archive(list("bcdefghijklmnop"))
        clock.advance(1)
        found = memory.consolidate().replayed
        assert memory.consolidate().replayed == []
        clock.advance(3000)
        memory.consolidate()
        assert row(memory, "b")["layer"] == "archive"
        return found

    assert replayed(1) == replayed(1) != replayed(2)


def test_a_clock_set_back_fades_nothing_and_makes_nothing_stronger():
    memory, clock = busy()
    before = bond(memory, "c", "d")["stiffness"], row(memory, "note")["strength"]
    clock.now -= timedelta(days=400)
    memory.consolidate()
    assert (bond(memory, "c", "d")["stiffness"], row(memory, "note")["strength"]) == same(before)
    use(memory, "cde")
    memory.consolidate()
    clock.advance(400)
    stats = memory.stats()
    assert before[0] < bond(memory, "c", "d")["stiffness"] <= 1
    assert (stats["learned_groups"], stats["causes"], memory.check()) == (1, 1, [])


def test_what_the_user_and_documents_gave_never_fades():
    memory, clock = memory_of("abc")
    memory.ingest([{"id": "m", "text": "See Blue Kiln."}, {"text": "Hot.", "title": "Blue Kiln"}])
    memory.link("a", "b", weight=0.4)
    memory.group(list("abc"), label="recalled together", weight=0.7)
    before = memory.synapses, memory.hyperedges, memory.spread(["a", "m"]).table
    use(memory, "abcm", times=2)
    factors = memory.spread("a", use_hyperedges=False).why("b").factors
    assert factors["hop 1 strength"] * factors["hop 1 hebbian"] == pytest.approx(0.4 + 0.6 * 0.51)
    use(memory, "abc", times=5)
    memory.consolidate()
    clock.advance(5000)
    memory.consolidate()
    assert memory.synapses.equals(before[0])
    assert memory.hyperedges.equals(before[1])
    scores = memory.spread(["a", "m"]).table["score"].to_list()
    assert scores == pytest.approx(before[2]["score"].to_list(), rel=0.01)
    assert set(memory.retention["layer"]) == {"working"}


def test_learned_degree_stays_bounded_and_keeps_the_strongest():
    others = [f"n{i}" for i in range(20)]
    memory, clock = memory_of(["hub", *others], settings=wb.Settings(max_learned_degree=3))
    use(memory, ["hub", "n0"], times=20)
    for number, other in enumerate(others[1:]):
        clock.advance(hours=2)
        use(memory, ["hub", other], times=1 + 2 * (number % 2))
        assert memory.springs.bonds.height <= 6
    neighbours = memory.learned_neighbours("hub")["id"].to_list()
    assert (len(neighbours), neighbours[0]) == (3, "n0")


@pytest.mark.parametrize(("days", "is_link"), [(29, True), (31, False)])
def test_the_count_towards_a_link_is_kept_for_a_month(days, is_link):
    memory, clock = memory_of("ab")
    use(memory, "ab", times=2)
    clock.advance(days)
    assert use(memory, "ab").new_links == [("a", "b")] * is_link


def test_a_group_needs_five_turns_is_made_once_and_fades():
    memory, clock = memory_of("abcd")
    use(memory, "abc", times=4)
    assert memory.consolidate().groups == []
    use(memory, "abcd")
    assert len(memory.consolidate().groups) == 1
    clock.advance(30)
    assert memory.consolidate().groups == []
    assert memory.hyperedges.select("members", "weight").rows() == [
        (list("abc"), pytest.approx(0.8 / 2.718281828))
    ]
    clock.advance(100)
    assert memory.hyperedges.is_empty()
    assert memory.consolidate().pruned_links == 3


def test_memories_change_layer_by_their_importance():
    memory, clock = memory_of("a")
    memory.add("Slight.", id="slight")
    memory.add("Vital.", id="vital", importance=0.9)
    use(memory, "a")
    moves = {}
    for day in range(1, 16):
        clock.advance(1)
        done = memory.consolidate()
        moves |= dict.fromkeys(done.promoted, ("core", day))
        moves |= dict.fromkeys(done.archived, ("archive", day))
    assert moves == {"vital": ("core", 5), "slight": ("archive", 13)}
    clock.advance(1000)
    assert memory.consolidate().archived == ["vital"]
    assert memory.recall("slight").ids == ["slight"]


def test_stats_are_the_means_of_the_retention_table():
    now = [fixed_clock()]
    with wb.Memory(embedder=None, clock=lambda: now[0]) as memory:
        for day in range(6):
            traits = [{"memory_type": "episodic"}, {"importance": 0.9}, {"importance": 0.1}] * 2
            memory.ingest([{"text": f"Firing {day} {n}.", **of} for n, of in enumerate(traits)])
            if day == 2:
                memory.learn(memory.recall("firing"))
            now[0] += timedelta(days=3)
        stats, table = memory.stats(), memory.retention
    assert stats["memories"] == table.height == 36
    for name, column in (("by_type", "memory_type"), ("by_layer", "layer")):
        for (group,), rows in table.group_by(column):
            means = dict(stats[name][group])
            assert means.pop("count") == rows.height
            assert means == pytest.approx({measure: rows[measure].mean() for measure in means})
