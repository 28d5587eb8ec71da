import runpy
from pathlib import Path

import pytest

SCRIPT = runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "score_time.py"))


@pytest.mark.parametrize("name", ["time_cases", "time_cases_held_out", "time_cases_everyday"])
def test_each_case_has_a_question_of_each_type_about_its_own_turns(name):
    cases = SCRIPT["read_rows"](SCRIPT["DATASETS"] / f"{name}.jsonl")
    assert len(cases) >= 60
    for case in cases:
        turns = {turn["id"]: turn["at"] for turn in case["turns"]}
        gold = {asked["type"]: asked["gold"] for asked in case["questions"]}
        assert gold.keys() == set(SCRIPT["TYPES"])
        assert gold["present"] == case["versions"][-1]
        assert gold["past"] in case["versions"][:-1]
        assert turns[gold["dated"]] <= max(turns.values()) <= case["now"]


def test_marks_reach_only_the_method_that_says_so():
    turns = [("a", "2026-01-10", "I live in Lisbon."), ("b", "2026-05-02", "Berlin it is.")]
    case = {
        "now": "2026-06-01",
        "turns": [dict(zip(("id", "at", "text"), turn, strict=True)) for turn in turns],
        "versions": ["a", "b"],
        "questions": [{"type": "present", "question": "Where do I live?", "gold": "b"}],
    }
    scores = SCRIPT["score"]([case], [{"memory": "m", "thread": "t", "text": "Hi."}], embedder=None)
    assert scores.filter(leads=100)["method"].to_list() == ["sce, changes marked"]
