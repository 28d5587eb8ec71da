import pytest

import workbench as wb

ALL_BUT_CLASSIC = ["guided", "paper", lambda hop: hop.strength]


def test_a_hop_passes_on_energy_times_decay_times_weight(chain):
    chain.link("b", "c", weight=0.5)
    energy = chain.spread("a", decay=0.6, depth=3, threshold=0).energy
    assert energy == pytest.approx({"a": 1, "b": 0.6, "c": 0.18, "d": 0.108})


@pytest.mark.parametrize(
    ("settings", "lit"),
    [
        ({"depth": 0}, "a"),
        ({"depth": 1}, "ab"),
        ({"depth": 9}, "abcde"),
        ({"depth": 9, "threshold": 0.6}, "abc"),
        ({"depth": 9, "decay": 0.2}, "ab"),
        ({"depth": 9, "decay": 0, "threshold": 0}, "a"),
        ({"depth": 9, "max_lit": 3}, "abc"),
        ({"depth": 9, "use_synapses": False}, "a"),
    ],
)
def test_each_bound_stops_the_spread(chain, settings, lit):
    assert list(chain.spread("a", **settings).energy) == list(lit)


def test_only_the_strongest_receivers_fire(memory):
    for name in ("hub", "strong", "weak", "behind-strong", "behind-weak"):
        memory.add(name, id=name)
    memory.link("hub", "strong", weight=0.9)
    memory.link("hub", "weak", weight=0.8)
    memory.link("strong", "behind-strong")
    memory.link("weak", "behind-weak")
    assert "behind-weak" in memory.spread("hub").energy
    assert set(memory.spread("hub", width=1).energy) == {"hub", "strong", "weak", "behind-strong"}


@pytest.mark.parametrize("rule", ALL_BUT_CLASSIC)
def test_one_member_lights_its_hyperedge_and_a_large_one_more_weakly(memory, rule):
    for number in range(12):
        memory.add(f"note {number}", id=f"n{number}")
    memory.group(["n0", "n1", "n2"])
    memory.group([f"n{number}" for number in range(3, 12)])
    energy = memory.spread(["n0", "n3"], rule=rule, depth=1).energy
    assert energy["n0"] == energy["n3"] == 1
    assert energy["n1"] == energy["n2"] > energy["n4"] > 0
    assert len(memory.spread("n0", rule=rule, use_hyperedges=False).energy) == 1


@pytest.mark.parametrize("rule", ALL_BUT_CLASSIC)
def test_contradictions_carry_nothing_and_direction_counts(memory, rule):
    for name in "abc":
        memory.add(name, id=name)
    memory.link("a", "b", kind="contradiction")
    memory.link("a", "c", directed=True)
    assert set(memory.spread("a", rule=rule).energy) == {"a", "c"}
    assert set(memory.spread("c", rule=rule).energy) == {"c"}


def test_a_node_under_the_threshold_gains_no_rank(chain):
    chain.add("origin of the word, among many other words in a long note", id="b")
    searched = chain.recall("origin", depth=0)
    blocked = chain.recall("origin", threshold=0.9)
    assert blocked.why("b").factors["score"] == searched.why("b").factors["score"]
    assert chain.recall("origin").why("b").factors["score"] > searched.why("b").factors["score"]


def test_the_gate_favours_the_receiver_that_matches_the_rest_of_the_question(memory):
    memory.add("Ines manages the greenhouse at Larch Farm.", id="start")
    memory.add("Larch Farm has a new tractor.", id="a-other")
    memory.add("Larch Farm has a new well, among various things.", id="z-wanted")
    question = "well near the greenhouse Ines manages"
    gated, plain = (memory.recall(question, use_gate=on) for on in (True, False))
    carried = {i: gated.why(i).factors["carried"] for i in ("a-other", "z-wanted")}
    assert carried["z-wanted"] > carried["a-other"]
    assert plain.why("z-wanted").factors["carried"] == plain.why("a-other").factors["carried"]


def test_a_reply_is_found_through_the_turn_before_it(memory):
    said = ["Morning.", "Lovely day.", "Where did you go on holiday?", "Up to the lakes."]
    memory.ingest(
        {"id": f"t{n}", "text": text, "speaker": "AB"[n % 2], "thread": "chat"}
        for n, text in enumerate(said)
    )
    assert memory.recall("holiday", 2).ids == ["t2", "t3"]
    assert memory.recall("holiday", 2, use_dialogue=False, use_hyperedges=False).ids == ["t2"]


def test_naming_a_speaker_favours_their_turns(memory):
    memory.add("Ben, I took up pottery.", id="ann", speaker="Ann", thread="one")
    memory.add("Ann, I took up pottery lately.", id="ben", speaker="Ben", thread="two")
    assert memory.recall("Ben's pottery").ids[0] == "ben"
    assert memory.recall("Ben's pottery", other_speaker=1).ids[0] == "ann"


def test_a_superseded_fact_gives_way_but_stays(memory):
    tea = memory.add("Prefers tea.", id="tea")
    memory.add("Now takes coffee.", id="coffee", supersedes=tea)
    assert memory.recall("prefers").ids == ["coffee", "tea"]


def test_a_rule_of_ones_own_gets_the_sliders_and_why(chain):
    seen = []

    def half(hop):
        seen.append((hop.source.id, hop.target.id, hop.number, hop.via.kind))
        return 0.5

    trace = chain.spread("a", rule=half, decay=0.8, depth=3, threshold=0.1)
    assert trace.energy == pytest.approx({"a": 1, "b": 0.4, "c": 0.16})
    assert seen[0] == ("a", "b", 1, "synapse")
    assert trace.why("c").path == ["a", "b", "c"]
    assert "d" in trace.rerun(threshold=0.01).energy
    assert trace.settings.to_dict()["rule"] == "function:half"


@pytest.mark.parametrize("share", [None, "1", float("nan"), -0.5])
def test_a_rule_must_return_a_share(chain, share):
    with pytest.raises(wb.WorkbenchError, match="share of energy"):
        chain.spread("a", rule=lambda hop: share)


def test_an_unknown_start_is_an_error(chain):
    with pytest.raises(wb.WorkbenchError, match="no node 'nope'"):
        chain.spread(["a", "nope"])


@pytest.mark.parametrize("slider", [{"decay": 0.3}, {"threshold": 0.6}, {"depth": 0}])
def test_each_slider_changes_a_demo_answer(demo, slider):
    traces = [demo.recall(question.text) for question in wb.load_benchmark("demo").questions]
    assert any(trace.rerun(**slider).ids != trace.ids for trace in traces)


@pytest.mark.parametrize("depth", [1, 2, 3])
def test_the_demo_has_questions_that_need_each_depth(demo, depth):
    def is_solved(question, hops):
        return question.gold_ids <= set(demo.recall(question.text, depth=hops).ids)

    questions = [q for q in wb.load_benchmark("demo").questions if q.type == f"depth-{depth}"]
    assert any(is_solved(q, depth) and not is_solved(q, depth - 1) for q in questions)
