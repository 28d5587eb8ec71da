"""A question gets the current fact, and the old one only as history."""

import pytest

import workbench as wb

QUESTION = "What is the door code?"
NEW, OLD = "“We changed it to 9020.” [1]", "Superseded: “The door code is 4411.”"


def door(memory, between=0):
    memory.add("The shed door is blue, and has no code.", id="shed")
    memory.add("The kiln is fired on Fridays.", id="kiln")
    last = memory.add("The door code is 4411.", id="old", metadata={"user": "ida"})
    for number in range(between):
        last = memory.add(f"Now {7000 + number}.", id=f"v{number}", supersedes=last)
    memory.add("We changed it to 9020.", id="new", supersedes=last)
    return memory


@pytest.mark.parametrize("between", [0, 6])
def test_the_current_fact_is_quoted_first_whatever_the_settings(memory, between):
    door(memory, between).forget("shed")
    for options in (
        *({}, {"k": 1}, {"k": 2}, {"depth": 0}, {"rule": "classic"}, {"rule": "paper"}),
        *({"superseded": 0}, {"mmr_lambda": 0.5}, {"budget": 12}, {"min_confidence": 0.5}),
    ):
        answer = memory.ask(QUESTION, **options)
        first, *rest = (sentence.text for sentence in answer.sentences)
        assert first == NEW, options
        assert all(line.startswith("Superseded: ") for line in rest)
    assert OLD in memory.ask(QUESTION).text
    assert "old (superseded)" in repr(memory.ask(QUESTION))


def test_the_current_fact_beats_a_passage_that_only_resembles_the_old_one(memory):
    assert door(memory).ask(QUESTION, 1).sentences[0].text == NEW


def test_a_correction_answers_a_question_about_whoever_it_corrected(memory):
    old = door(memory).add("Standup is at 9 on Mondays.", speaker="Ida", thread="team")
    memory.add("Make that ten.", speaker="Olle", thread="team", supersedes=old)
    assert "Make that ten." in memory.ask("When does Ida have standup?", 1).text


def test_the_default_models_find_the_current_fact():
    with wb.Memory() as memory:
        door(memory, 2)
        assert [memory.ask(QUESTION, k).sentences[0].text for k in (1, 5)] == [NEW, NEW]


def test_the_trace_and_its_view_show_the_way(memory):
    trace = door(memory, 3).recall(QUESTION, depth=0)
    why = trace.why("new")
    assert (why.path, why.factors["hop 1 successor"]) == (["old", "new"], 1)
    assert why.factors["carried"] == trace.why("old").factors["direct"]
    assert "9020" in repr(wb.show(trace))
    assert "new" not in trace.rerun(superseded=1).ranking


def test_history_takes_no_place_before_the_current_fact(memory):
    door(memory).pin("old")
    assert memory.recall(QUESTION, 1, superseded=0.99, pinned=10).ids == ["new"]


def test_a_fact_that_is_true_again_is_no_copy_of_its_history(memory):
    door(memory).add("The door code is 4411.", id="z", supersedes="new", metadata={"user": "ida"})
    assert {"old", "z"} <= set(memory.recall(QUESTION, superseded=1, depth=0).ids)
    assert memory.ask(QUESTION).sentences[0].citations[0].id == "z"


@pytest.mark.parametrize("k", [1, 5])
@pytest.mark.parametrize("by", ["where", "quarantine"])
def test_a_successor_that_is_shut_out_does_not_leak(memory, by, k):
    door(memory).forget("shed")
    options = {"where": {"user": "ida"}} if by == "where" else {}
    if by == "quarantine":
        memory.quarantine("new")
    prompts = []
    quoted = memory.ask(QUESTION, k, **options)
    memory.ask(QUESTION, k, llm=lambda prompt: prompts.append(prompt) or "No.", **options)
    assert [sentence.text for sentence in quoted.sentences] == [f"{OLD} [1]"]
    assert "9020" not in f"{quoted!r} {quoted.trace.to_dict()} {quoted.trace.table} {prompts[0]}"


def test_a_chain_ends_at_its_last_allowed_fact_and_shows_none_that_is_shut_out(memory):
    door(memory, 3)
    trace = memory.recall(QUESTION, where=lambda node: node.id not in ("v0", "v1"))
    assert trace.ids[0] == "new"
    assert "700" not in trace.why("new").reason
    answer = memory.ask(QUESTION, where=lambda node: node.id not in ("new", "shed"))
    assert answer.sentences[0].text == "Superseded: “Now 7002.” [1]"


def test_facts_that_supersede_each_other_are_all_history(memory):
    door(memory, 1).link("old", "new", kind="supersedes", directed=True)
    lines = memory.ask(QUESTION, where=lambda node: node.id != "shed").text.splitlines()[1:]
    assert {line.split()[0] for line in lines} == {"Superseded:"}


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("The door code is 9020 [1].", None),
        ("The door code is 9020 [1][2].", None),
        ("The door code is 4411 [1].", "“4411” is not in the cited text"),
        ("The door code is 4411 [2].", "the source [2] is superseded"),
        ("The door code is 4411 [1][2].", "the source [2] is superseded"),
    ],
)
def test_a_model_is_told_what_is_history_and_is_held_to_it(memory, reply, reason):
    door(memory).forget("shed")
    answer = memory.ask(QUESTION, llm=lambda _: reply)
    assert answer.trace.context.endswith("[2] (superseded)\nThe door code is 4411.")
    assert [sentence.reason for sentence in answer.sentences] == [reason]


def test_a_correction_does_not_bear_out_the_question(memory):
    memory.add("She switched to coffee.", supersedes=memory.add("Ann prefers green tea."))
    answer = memory.ask("Does Ann prefer green tea?", llm=lambda _: "Ann prefers green tea [1].")
    assert answer.unsupported


def test_an_earlier_reply_does_not_carry_a_superseded_fact_into_a_prompt(memory):
    prompts = []
    chat = memory.chat(lambda prompt: prompts.append(str(prompt)) or "It is 4411 [1].", k=1)
    memory.add("The door code is 4411.", id="old")
    chat.send(QUESTION)
    memory.add("We changed it to 9020.", supersedes="old")
    chat.send(QUESTION)
    assert ("9020" in prompts[1], "4411" in prompts[1]) == (True, False)


def test_an_agent_is_told_what_is_history(memory):
    step = wb.Step("search_memory", {"query": QUESTION})
    task = wb.Agent(door(memory)).run(wb.Plan("Look", [step]))
    assert "old: (superseded) The door code is 4411." in task.steps[0].output
