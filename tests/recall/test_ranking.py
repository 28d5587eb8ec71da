"""What moves a passage up or down besides its words and its energy."""

import pytest

import workbench as wb
from workbench.evaluation.baselines import HYBRID


@pytest.fixture
def farm(memory):
    memory.add("Greenhouse heating is bought from Larch Fuels.", id="start")
    memory.add("Greenhouse heating was discussed with Odile Ferrant.", id="alike")
    memory.add("Its owner lives in Porto.", id="supplier", title="Larch Fuels")
    memory.add("She keeps bees.", id="aside", title="Odile Ferrant")
    return memory


def test_a_look_alike_gives_way_to_what_the_graph_found(farm):
    trace = farm.recall("greenhouse heating bought")
    assert trace.rerun(decay=1).why("alike").factors["look_alike"] < 1
    assert trace.ids[:2] == ["start", "supplier"]
    assert "look_alike" not in trace.rerun(look_alike=1).why("alike").factors


def test_what_a_look_alike_brought_falls_with_it(farm):
    trace = farm.recall("greenhouse heating", threshold=0.01)
    first, second = trace.rerun(depth=0).ids
    brought = {"start": "supplier", "alike": "aside"}
    assert trace.why(brought[second]).factors["look_alike"] < 1
    assert "look_alike" not in trace.why(brought[first]).factors


@pytest.mark.parametrize("options", [{"depth": 0}, {"rule": "classic"}, {"rule": "paper"}])
def test_only_a_guided_spread_discounts_or_credits(farm, options):
    trace = farm.recall("owner of greenhouse heating", **options)
    assert not any({"look_alike", "credit"} & set(trace.why(i).factors) for i in trace.ranking)


def test_a_sender_gains_credit_for_leading_to_the_rest_of_the_question(farm):
    trace = farm.recall("owner of greenhouse heating")
    assert trace.why("start").factors["credit"] > 1
    assert "credit" not in trace.why("alike").factors
    assert "credit" not in trace.rerun(credit=0).why("start").factors


def test_a_name_from_the_query_conducts_less(farm):
    trace = farm.recall("greenhouse heating from Larch Fuels")
    carried = [t.why("supplier").factors["carried"] for t in (trace, trace.rerun(asked_name=1))]
    assert carried[0] < carried[1]


def test_adjacent_words_count_for_more(memory):
    memory.add("the pump by the heat lamp", id="apart")
    memory.add("the lamp by the heat pump", id="phrase")
    assert memory.recall("heat pump").ids == ["phrase", "apart"]
    assert memory.recall("heat pump", phrase_boost=0).ids == ["apart", "phrase"]


def test_each_passage_that_the_query_names_starts_strongly(memory):
    memory.ingest({"id": f"n{n}", "text": f"A plain line, number {n}."} for n in range(300))
    memory.add("An old film.", id="long", title="Winter Light Over Wrenby Harbour Bridge")
    memory.add("A play.", id="short", title="Salt Marsh")
    trace = memory.recall(
        "Which film is older, Winter Light Over Wrenby Harbour Bridge or Salt Marsh?"
    )
    assert trace.why("short").factors["direct"] == trace.settings.name_floor
    assert trace.rerun(name_floor=0).why("short").factors["direct"] < 0.5


def test_a_capital_in_the_query_names_a_title_that_is_a_common_word(memory):
    memory.add("A western.", id="film", title="Pursued")
    memory.ingest({"text": f"They pursued lead {n}."} for n in range(3))
    assert memory.recall("Who made Pursued?").why("film").factors["name"] > 0
    assert memory.recall("who was pursued?").why("film").factors["name"] == 0


def test_long_turns_and_first_turns_gain(memory):
    said = ["Hello.", "Pottery!", "I took up pottery at the mill last spring, with my sister."]
    memory.ingest({"id": f"t{n}", "text": text, "speaker": "Ann"} for n, text in enumerate(said))
    trace = memory.recall("hello pottery")
    assert trace.why("t1").factors["turn_length"] < 1 < trace.why("t2").factors["turn_length"]
    assert [i for i in trace.ids if "first_turn" in trace.why(i).factors] == ["t0"]
    plain = trace.rerun(turn_length=0, first_turn=0)
    assert not {"turn_length", "first_turn"} & set(plain.why("t0").factors)


def test_a_turn_that_only_asks_gives_way(memory):
    memory.add("Any pottery lately?", id="asks", speaker="Ann", thread="one")
    memory.add("Some pottery lately.", id="tells", speaker="Ann", thread="two")
    assert memory.recall("pottery").ids == ["tells", "asks"]
    assert memory.recall("pottery", asking_turn=1).ids == ["asks", "tells"]


def test_the_hybrid_baseline_is_half_words_and_half_meaning(demo):
    for question in wb.load_benchmark("demo").questions[::4]:
        trace = demo.recall(question.text, settings=HYBRID)
        factors = [trace.why(i).factors for i in trace.ranking]
        plain = [((f["words"] + f["meaning"]) / f["best"]) ** f["sharpness"] for f in factors]
        assert [f["score"] for f in factors] == pytest.approx(plain)
        assert max(f["words"] for f in factors) == max(f["meaning"] for f in factors) == 0.5
