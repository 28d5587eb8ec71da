"""Facts that change or conflict, and how far a result can be relied on."""

import pytest

from tests.learning.helpers import memory_of, use


def test_the_newer_fact_is_recalled_and_the_older_stays_as_history(memory):
    memory.add("Ann prefers tea.", id="tea", at="2026-01-10")
    memory.add("Ann prefers coffee.", id="coffee", at="2026-03-10", supersedes="tea")
    for question in ("What does Ann prefer?", "Does Ann prefer tea?"):
        trace = memory.recall(question)
        assert trace.ids == ["coffee", "tea"]
        assert "superseded)\nAnn prefers tea." in trace.context
    assert [node.id for node in memory.history("coffee")] == ["tea", "coffee"]
    assert trace.rerun(superseded=0).why_not("tea").cause == "scaled"


def test_a_later_fact_does_not_replace_an_earlier_one_by_itself(memory):
    memory.add("Ann works at Xylo.", id="works", at="2026-01-10")
    memory.add("Ann runs Xylo's repository.", id="runs", at="2026-03-10")
    memory.learn(memory.recall("Ann Xylo"))
    memory.consolidate()
    trace = memory.recall("Ann Xylo")
    assert (sorted(trace.ids), trace.conflicts) == (["runs", "works"], [])
    assert "superseded" not in trace.context
    assert [node.id for node in memory.history("works")] == ["works"]


def test_history_follows_branches_and_survives_a_circle():
    memory, _ = memory_of("abcde")
    for newer, older in ("cd", "ce", "bc", "ab"):
        memory.link(newer, older, kind="supersedes", directed=True)
    assert [node.id for node in memory.history("c")] == list("decba")
    memory.link("d", "a", kind="supersedes", directed=True)
    assert sorted(node.id for node in memory.history("c")) == list("abcde")


def test_a_conflict_is_flagged_until_it_is_resolved_and_a_verdict_can_be_reversed(memory):
    memory.add("The launch is in May.", id="may")
    memory.add("The launch is in June.", id="june", contradicts="may")
    trace = memory.recall("When is the launch?")
    assert trace.conflicts == [tuple(trace.ids)]
    assert "conflicts with [1]" in trace.context
    assert trace.rerun(k=1).conflicts == []
    use(memory, ["may", "june"], times=4)
    assert memory.spread("may").ids == ["may"]
    for pair in (["may", "june"], ["june", "may"]):
        memory.resolve(*pair)
        after = trace.rerun()
        assert (after.ids, after.conflicts) == (pair, [])
        assert after.confidence[pair[0]].value > trace.confidence[pair[0]].value


def test_confidence_reflects_the_match():
    memory, _ = memory_of("abcd")
    memory.ingest([{"id": "kiln", "text": "kiln fired"}])
    traces = [memory.recall(q) for q in ("kiln fired", "kiln fired qaq", "kiln qaq qbq qcq")]
    assert [t.confidence["kiln"].label for t in traces] == ["certain", "likely", "vague"]
    strict = traces[1].rerun(min_confidence=0.5)
    assert strict.ids == ["kiln"]
    why = strict.why_not("a")
    assert (why.cause, why.factors["confidence"]) == ("confidence", traces[1].confidence["a"].value)
    assert memory.recall("nothing here", min_confidence=0.1).ids == []


def test_trust_follows_the_type_time_and_pins():
    memory, clock = memory_of("a")
    memory.add("view", id="view", memory_type="opinion")

    def trust():
        return memory.recall("view").confidence["view"].trust

    assert trust() == pytest.approx(0.7 * 0.6 + 0.3)
    use(memory, "a")
    clock.advance(2000)
    assert trust() == pytest.approx(0.7 * 0.6)
    memory.pin("view")
    assert trust() == pytest.approx(0.7 * 0.95 + 0.3)
