"""Reward, pins, the archive, the working memory, presets and bad arguments."""

import math

import pytest

import workbench as wb
from tests.learning.helpers import bond, busy, learned_state, memory_of, row, use

PHRASES = {
    1: [
        *("no problem, thanks", "no problem thanks", "Correct!", "not bad", "👍"),
        "no errors, good",
    ],
    0: ["I know", "", "can you help me", "the goods are in Nottingham", "good but wrong"],
    -1: [
        *("incorrect", "not helpful", "No.", "no that's wrong", "That isn’t right", "no good"),
        *("it doesn't work", "that didn't help", "not helpful just wrong", "not good or useful"),
    ],
}


def test_phrases_are_read_by_whole_words_and_negation():
    memory, _ = memory_of("a")
    for sign, phrases in PHRASES.items():
        values = {phrase: memory.reward(phrase, "a") for phrase in phrases}
        assert {p: (v > 0) - (v < 0) for p, v in values.items()} == dict.fromkeys(phrases, sign)


def test_reward_goes_to_the_last_turns_and_is_bounded():
    memory, _ = memory_of("abc")
    for node_id in "abc":
        use(memory, node_id)
    assert memory.reward(1, turns=2) == 1
    assert memory.retention["reward"].to_list() == pytest.approx([0, 0.1, 0.15])
    assert memory.retention["working"].to_list() == pytest.approx([1, 1.1, 1.15])
    for _ in range(10):
        memory.reward(-1)
    assert row(memory, "c")["reward"] == -0.9
    assert memory.recall("qcq").ids == ["c"]


def test_feedback_links_the_best_match_to_what_helped():
    memory, _ = memory_of("abc")
    trace = memory.recall("qaq")
    assert memory.learn(trace, useful=[]).used == []
    assert memory.stats()["turns"] == 0
    assert memory.learn(trace, useful="c").used == ["c"]
    assert bond(memory, "a", "c")["stiffness"] == pytest.approx(1 - 0.7**3)
    assert memory.recall("qaq").ids == ["a", "c"]


def test_a_passage_forgotten_since_the_recall_is_left_out():
    memory, _ = memory_of("ab")
    trace = memory.recall("qaq qbq")
    memory.forget("a")
    assert memory.learn(trace).used == ["b"]


def test_a_pinned_memory_neither_fades_nor_shrinks_until_it_is_unpinned():
    memory, clock = memory_of("a")
    memory.add("A note.", id="note")
    memory.pin("note")
    use(memory, "a")
    clock.advance(100)
    assert memory.downscale(0.5) == 1
    assert memory.consolidate().promoted == ["note"]
    assert (memory.archive(below=5), row(memory, "note")["strength"]) == ([], 1)
    memory.unpin("note")
    clock.advance(2)
    assert row(memory, "note")["working"] == pytest.approx(math.exp(-0.3))


@pytest.mark.parametrize("undo", [wb.Memory.restore, wb.Memory.pin, use])
def test_archiving_takes_weak_memories_and_can_be_undone(undo):
    memory, clock = memory_of("a")
    memory.add("old", id="old")
    use(memory, "a")
    clock.advance(40)
    memory.add("new", id="new")
    assert (memory.archive(), memory.archive()) == (["old"], [])
    trace = memory.recall("old")
    assert trace.why("old").factors["archived"] == 0.2
    assert trace.rerun(archived=0).why_not("old").cause == "scaled"
    undo(memory, ["old"])
    assert memory.consolidate().archived == []
    assert "archived" not in trace.rerun().why("old").factors
    assert memory.stats()["by_type"]["factual"]["count"] == 2


def test_a_threshold_applies_before_the_first_turn_too():
    memory, _ = memory_of("a")
    memory.add("A note.", id="note")
    assert memory.archive(below=2) == ["note"]


def test_a_large_archive_does_not_hide_what_is_current(memory):
    old = [{"id": f"old{i}", "text": f"kiln w{i}"} for i in range(120)]
    memory.ingest([*old, {"id": "new", "text": "kiln fired today"}])
    memory.archive([record["id"] for record in old])
    assert memory.recall("kiln").ids[0] == "new"
    assert memory.recall("kiln", archived=0).ids == ["new"]


def test_the_working_memory_holds_three_and_yields_to_a_given_focus():
    memory, _ = memory_of("abcde")
    for node_id in "abcd":
        memory.hold(node_id)
    memory.release("c")
    assert memory.working_memory == ["d", "b"]
    assert sorted(memory.recall("qeq").ids) == ["b", "d", "e"]
    assert sorted(memory.recall("qeq", focus="a").ids) == ["a", "e"]
    assert memory.spread("e").ids == ["e"]
    memory.release()
    assert memory.recall("qeq").ids == ["e"]


def test_the_presets_hold_engrams_values():
    names = """
        working_fade core_fade transfer replay_share replay_boost promote_at demote_at archive_at
        recency_exponent importance_weight archive_below reward_size downscale_factor
    """.split()
    engram = {
        None: "0.15 .005 .08 .3 .01 .25 .05 .15 .5 2 .01 .15 .95",
        "chatbot": ".08 .003 .12 .4 .015 .25 .05 .15 .4 2 .005 .2 .96",
        "task-agent": ".25 .01 .05 .1 .005 .35 .05 .2 .6 2 .02 .15 .9",
        "Personal assistant": ".12 .001 .1 .3 .02 .2 .03 .15 .45 .7 .005 .15 .97",
        "researcher": ".05 .001 .15 .5 .025 .15 .02 .1 .35 .3 .001 .15 .98",
    }
    for preset, values in engram.items():
        found = (wb.Settings.preset(preset) if preset else wb.Settings()).to_dict()
        found["importance_weight"] *= 5
        assert [found[name] for name in names] == pytest.approx(list(map(float, values.split())))


BAD = {
    "Give what recall": lambda m: m.learn(["a"]),
    "another memory": lambda m: m.learn(memory_of("a")[0].recall("qaq")),
    "'ghost'": lambda m: m.learn(m.recall("qaq"), useful=["a", "ghost"]),
    "feedback must be a number": lambda m: m.reward(math.nan),
    "turns must be": lambda m: m.reward(1, turns=0),
    "'phantom'": lambda m: m.reward(1, ["a", "phantom"]),
    "Nothing has been used": lambda _: memory_of("a")[0].reward(1),
    "'spectre'": lambda m: m.pin(["a", "spectre"]),
    "unpin it first": lambda m: m.archive(["a", "vital"]),
    "not both": lambda m: m.archive("a", below=0.1),
    "below must be": lambda m: m.archive(below=-1),
    "must be a string": lambda m: m.restore(None),
    "factor must be": lambda m: m.downscale(1.5),
    "in no conflict": lambda m: m.resolve("a", "b"),
    "holds 3": lambda m: m.hold(list("abcd")),
    "is not held": lambda m: m.release("a"),
    "phase must be one of": lambda m: setattr(m, "phase", "dream"),
    "'wraith'": lambda m: m.learned_neighbours("wraith"),
    "'shade'": lambda m: m.history("shade"),
    "Did you mean 'chatbot'": lambda _: wb.Settings.preset("chatbots"),
}


def test_bad_arguments_say_what_is_wrong_and_change_nothing():
    memory, _ = busy()
    before = memory.revision, learned_state(memory)
    for message, call in BAD.items():
        with pytest.raises(wb.WorkbenchError, match=message):
            call(memory)
    assert (memory.revision, learned_state(memory)) == before
