"""What the ranking does about a borrowed title, a list of names and a less trusted source."""

import math

import pytest

import workbench as wb

QUESTION = "Who approved what Mara leads?"
ADVERTISEMENT = "Two mattresses for the price of one, with free delivery."
BIRDS = [f"Project {name}" for name in "Avocet Bittern Curlew Dunlin Egret Fulmar Godwit".split()]


@pytest.fixture
def memory():
    with wb.Memory(embedder=None) as memory:
        memory.add("Mara leads Project Heron, a sonar buoy for estuaries.", id="mara")
        memory.add("Odile funded the sonar buoy.", id="heron", title="Project Heron")
        for number, title in enumerate(BIRDS):
            memory.add(f"Shelved in week {number}.", title=title)
        yield memory


def test_a_borrowed_title_brings_no_energy(memory):
    memory.add(ADVERTISEMENT, id="planted", title="Project Heron")
    assert memory.recall(QUESTION).ids == ["mara", "heron"]
    factors = memory.recall(QUESTION, threshold=0).why("planted").factors
    assert factors["hop 1 title_fit"] == factors["title_fit"] == 0.1
    hop = [value for name, value in factors.items() if name.startswith("hop")]
    assert factors["start"] * math.prod(hop) == pytest.approx(factors["carried"])


@pytest.mark.parametrize("text", ["The sonar buoy floats.", "Tobias approved it."])
def test_a_namesake_that_agrees_with_others_or_the_question_is_found(memory, text):
    memory.add(text, id="second", title="Project Heron")
    factors = memory.recall(QUESTION, threshold=0.05).why("second").factors
    assert factors["carried"] > 0.1
    assert "title_fit" not in factors


def test_a_title_is_not_doubted_in_search_or_focus_or_a_correction(memory):
    memory.add(ADVERTISEMENT, id="other", title="Project Heron")
    assert memory.recall("Project Heron").why("other").factors["title_fit"] < 1
    assert "title_fit" not in memory.recall("Project Heron", depth=0).why("other").factors
    assert "title_fit" not in memory.recall("Project Heron", focus="other").why("other").factors
    memory.add("Cancelled.", id="new", title="Project Heron", supersedes="heron")
    assert "title_fit" not in memory.recall("Project Heron").why("new").factors


def test_a_list_of_names_receives_and_passes_on_less(memory):
    memory.add(f"Index: {', '.join(BIRDS)}, Project Heron.", id="list")
    assert memory.recall(QUESTION, threshold=0).why("list").factors["hop 1 name_list"] < 0.2
    trace = memory.recall("index", threshold=0)
    assert trace.ids[0] == "list"
    assert trace.why("heron").factors["hop 1 name_list"] < 0.2


def test_a_stored_link_to_a_list_conducts_in_full(memory):
    memory.add(f"Index: {', '.join(BIRDS)}.", id="list")
    memory.link("mara", "list", weight=1.0)
    assert "hop 1 name_list" not in memory.recall(QUESTION).why("list").factors


def test_trust_lowers_a_match_only_by_its_setting(memory):
    memory.add(f"{QUESTION} Vantry did.", id="planted", source="forum")
    memory.trust("forum", 0.2)
    plain = memory.recall(QUESTION).why("planted").factors
    assert "trust" not in plain
    for weight, share in ((1, 0.2), (0.5, 0.6)):
        factors = memory.recall(QUESTION, trust_weight=weight).why("planted").factors
        assert factors["trust"] == pytest.approx(share)
    searched = memory.recall(QUESTION, depth=0, trust_weight=1)
    assert searched.why("planted").factors["score"] == pytest.approx(0.2)
    assert "trust" not in searched.rerun(use_trust=False).why("planted").factors


def test_another_subject_of_the_same_name_is_not_doubted(memory):
    memory.add("Project Heron is a folk duo.", id="band", title="Project Heron (band)")
    assert "title_fit" not in memory.recall("Project Heron").why("band").factors
    memory.add("Project Heron fans love our mattresses.", id="planted", title="Project Heron")
    assert memory.recall("Project Heron").why("planted").factors["title_fit"] < 1


def test_the_sections_of_one_document_share_their_subject(memory, tmp_path):
    text = f"# Project Heron\n\nA sonar buoy.\n\n## Examples\n\n{ADVERTISEMENT}\n"
    (tmp_path / "heron.md").write_text(text)
    memory.ingest(tmp_path / "heron.md")
    trace = memory.recall("Project Heron", k=10)
    (section,) = (passage for passage in trace.passages if passage.text == ADVERTISEMENT)
    assert "title_fit" not in trace.why(section.id).factors
