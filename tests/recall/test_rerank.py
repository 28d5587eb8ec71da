"""The rerank stage, and what it reads."""

import math

import pytest

import workbench as wb
from workbench.errors import InvalidInputError

QUESTION = "Who funded what Mara leads?"


def with_a_chain(memory):
    memory.add("Mara leads Project Heron.", id="mara")
    memory.add("Odile approved its money.", id="heron", title="Project Heron")
    return memory


@pytest.fixture
def chain(memory):
    return with_a_chain(memory)


def test_a_later_link_is_read_against_what_the_path_left_open(chain, pairs_read):
    chain.recall(QUESTION, rerank=True)
    assert pairs_read == [
        (QUESTION, "Mara leads Project Heron."),
        ("Who funded what Project Heron", "Project Heron: Odile approved its money."),
    ]


def test_a_turn_is_read_after_the_one_before_unless_that_is_filtered_out(memory, pairs_read):
    memory.add("Where do you fire?", speaker="Ida", thread="t")
    memory.add("We fire in Lund.", speaker="Olle", thread="t")
    memory.recall("fire", rerank=True, where={"speaker": "Olle"})
    assert [text for _, text in pairs_read] == ["Olle: We fire in Lund."]
    memory.recall("fire", rerank=True)
    assert ("fire", "Ida: Where do you fire? Olle: We fire in Lund.") in pairs_read


def test_the_factor_explains_the_new_score(chain):
    def likes_odile(question, texts):
        return [0.9 if "Odile" in text else 0.8 for text in texts]

    before = chain.recall(QUESTION)
    after = before.rerun(rerank=likes_odile)
    assert (before.ids, after.ids) == (["mara", "heron"], ["heron", "mara"])
    old, new = before.why("mara").factors, after.why("mara").factors
    assert new["score"] == pytest.approx(old["score"] * new["rerank"])
    assert "rerank" not in old
    assert "rerank" not in before.timings


def test_sliders_read_nothing_twice_and_an_edit_is_read_anew(pairs_read):
    chain = with_a_chain(wb.Memory(embedder=None))
    trace = chain.recall(QUESTION, rerank=True)
    trace.rerun(decay=0.7).rerun(k=1)
    assert len(pairs_read) == 2
    chain.update("heron", text="Odile cut its money.")
    trace.rerun()
    assert [text for _, text in pairs_read[2:]] == ["Project Heron: Odile cut its money."]


@pytest.mark.parametrize("length", [1, 5000])
def test_the_reading_is_bounded_and_the_unread_stay_below(memory, pairs_read, length):
    memory.ingest([{"id": f"n{n}", "text": f"kiln {n} " + "clay " * length} for n in range(60)])
    plain = memory.recall("kiln", k=40)
    trace = plain.rerun(rerank=True)
    assert 8 <= len(pairs_read) <= 30
    assert sum(len(text) for _, text in pairs_read) < 14_000
    assert trace.ids[len(pairs_read) :] == plain.ids[len(pairs_read) :]


@pytest.mark.parametrize("answer", [None, [], ["high"], [math.nan]])
def test_a_function_must_give_a_number_for_each_text(chain, answer):
    with pytest.raises(InvalidInputError, match="a number for each"):
        chain.recall(QUESTION, rerank=lambda question, texts: answer)


def test_the_real_model_lifts_the_passage_that_answers(memory):
    memory.add("Nobody asked when the kiln is fired or how the kiln is fired.", id="echo")
    memory.add("Every Friday at six in the morning we light the big gas kiln.", id="answer")
    memory.add("The kiln is fired, when it is fired, by Ida.", id="other")
    trace = memory.recall("On which day of the week do we light the kiln?", rerank=True)
    assert trace.why("answer").factors["rerank"] == 1 > trace.why("echo").factors["rerank"]


def test_a_passage_that_scores_next_to_nothing_takes_no_place():
    memory = wb.Memory(embedder=None)
    memory.ingest(
        [
            {"id": "near", "text": "The kiln.", "vector": [1.0, 0.0]},
            {"id": "far", "text": "Tea.", "vector": [0.1, 1.0]},
            {"id": "worded", "text": "A kiln, and " + "tea " * 50, "vector": [0.0, 1.0]},
        ]
    )
    trace = memory.recall("kiln", vector=[1.0, 0.0])
    assert trace.ids == ["near", "worded"]
    assert trace.why_not("far").cause == "faint"


def test_a_faint_passage_takes_a_place_if_the_reranker_prefers_it_to_one_that_has():
    memory = wb.Memory(embedder=None)
    vectors = {"The kiln.": [1.0, 0.0], "A kiln shelf.": [0.9, 0.4], "Tea.": [0.1, 1.0]}
    memory.ingest([{"id": text, "text": text, "vector": v} for text, v in vectors.items()])

    def ids(*scores):
        liking = dict(zip(vectors, scores, strict=True))
        return memory.recall("kiln", vector=[1, 0], rerank=lambda _, ts: map(liking.get, ts)).ids

    assert "Tea." in ids(9, 0, 2)
    assert "Tea." not in ids(9, 2, 0)


def test_a_function_need_not_be_hashable_and_may_not_return_a_dict(chain):
    class LikesOdile(dict):
        def __call__(self, question, texts):
            return ["Odile" in text for text in texts]

    assert chain.recall(QUESTION, rerank=LikesOdile(a=1)).ids[0] == "heron"
    with pytest.raises(wb.InvalidInputError, match="a number for each"):
        chain.recall(QUESTION, rerank=lambda _, texts: dict.fromkeys(range(len(texts)), 1))
