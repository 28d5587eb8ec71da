"""Causal links come from the order of separate events, and from nothing else."""

from datetime import timedelta

import pytest

import workbench as wb
from tests.fakes import WordEmbedder
from tests.learning.helpers import in_order, memory_of, use


def causes(memory):
    memory.consolidate()
    return memory.synapses.filter(kind="causal").select("source", "target").rows()


@pytest.mark.parametrize("order", ["ab", "ba"])
@pytest.mark.parametrize("embedder", [None, WordEmbedder()])
def test_a_repeated_order_becomes_one_link_and_one_memory_with_evidence(order, embedder):
    memory, clock = memory_of("ab", embedder=embedder)
    in_order(memory, clock, order, times=2)
    assert causes(memory) == []
    in_order(memory, clock, order, times=1)
    (made,) = memory.consolidate().causes
    in_order(memory, clock, order, times=1)
    assert memory.consolidate().causes == []
    assert causes(memory) == [tuple(order)]
    node = memory.get(made)
    assert node.text == f"“q{order[0]}q” tends to be followed by “q{order[1]}q”."
    counts = [node.metadata[name] for name in ("followed", "reversed", "occurrences", "confidence")]
    assert (node.memory_type, counts) == ("causal", [4, 0, 4, 1])
    assert sorted(memory.synapses.filter(kind="evidence", source=made)["target"]) == ["a", "b"]
    assert memory.recall("followed").ids[0] == made
    assert memory.spread(order[1]).ids == [order[1]]
    assert memory.check() == []


def outside_the_window(memory, clock):
    for node_id in "ab" * 4:
        use(memory, node_id)
        clock.advance(minutes=61 if node_id == "a" else 300)


def across_a_clock_set_back(memory, clock):
    for node_id in "ab" * 4:
        use(memory, node_id)
        clock.now += timedelta(days=-1 if node_id == "a" else 2)


def recalled_together(memory, _):
    use(memory, "ab", times=8)


def useful_together(memory, _):
    for _ in range(8):
        memory.learn(memory.recall("qaq"), useful=["a", "b"])


def alternating(memory, clock):
    in_order(memory, clock, "ab" * 8, times=1)


def seldom_followed(memory, clock):
    for _ in range(3):
        in_order(memory, clock, "ab", times=1)
        in_order(memory, clock, "a", times=2)


def in_the_inference_phase(memory, clock):
    memory.phase = "inference"
    in_order(memory, clock, "ab")


@pytest.mark.parametrize(
    "history",
    [
        *(outside_the_window, across_a_clock_set_back, recalled_together, useful_together),
        *(alternating, seldom_followed, in_the_inference_phase),
    ],
)
def test_these_imply_no_cause(history):
    memory, clock = memory_of("ab")
    history(memory, clock)
    assert causes(memory) == []
    assert memory.stats()["nodes"] == 2


@pytest.fixture
def caused():
    memory, clock = memory_of("ab")
    in_order(memory, clock, "ab")
    return memory, clock, memory.consolidate().causes[0]


def test_a_cause_is_taken_back_and_turned_round_by_the_counts(caused):
    memory, clock, _ = caused
    in_order(memory, clock, "ba", times=2)
    assert (causes(memory), memory.stats()["nodes"]) == ([], 2)
    in_order(memory, clock, "ba", times=5)
    assert (causes(memory), memory.check()) == ([("b", "a")], [])


def test_a_causal_memory_fades_with_its_link_before_any_consolidation(caused):
    memory, clock, made = caused
    clock.advance(30)
    assert memory.recall("followed").why(made).factors["causal"] == pytest.approx(0.367, abs=1e-3)
    clock.advance(100)
    trace = memory.recall("followed")
    assert (trace.ids, trace.why_not(made).cause) == ([], "scaled")
    assert (causes(memory), memory.stats()["nodes"]) == ([], 2)


def test_a_forgotten_causal_memory_does_not_come_back(caused):
    memory, _, made = caused
    memory.forget(made)
    assert (causes(memory), memory.stats()["nodes"]) == ([], 2)


def test_a_causal_memory_does_not_keep_words_that_were_replaced(caused):
    memory, _, made = caused
    memory.update("b", title="Same words")
    assert made in memory.nodes["id"]
    memory.update("a", text="Other words.")
    assert "qaq" not in str(memory.nodes.rows())
    assert memory.consolidate().causes == [made]
    assert memory.get(made).text.startswith("“Other words”")


def test_the_users_own_causal_link_is_left_alone(caused):
    memory, clock, _ = caused
    memory.link("a", "b", kind="causal", directed=True, weight=0.3)
    memory.consolidate()
    clock.advance(200)
    memory.consolidate()
    assert memory.synapses.select("kind", "weight").rows() == [("causal", 0.3)]


def test_the_window_is_a_setting():
    memory, clock = memory_of("ab", settings=wb.Settings(causal_window=2 * 3600))
    outside_the_window(memory, clock)
    assert causes(memory) == [("a", "b")]
