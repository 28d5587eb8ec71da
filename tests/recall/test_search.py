import math
import unicodedata

import bm25s
import pytest

import workbench as wb
from tests.fakes import WordEmbedder
from workbench.engine import index_of
from workbench.index.bm25 import searchable_text
from workbench.text.words import count_terms, is_minor, query_terms

TEXTS = {
    "don't": "Please don't feed the gulls.",
    "ABC-123": "Ticket ABC-123 is closed.",
    "C#": "The importer is written in C#.",
    "a:b": "Keep the ratio a:b constant.",
    '"': 'He said "stop" and left.',
    "NOT": "This is NOT a drill.",
    "北京大学": "他去年从北京大学毕业以后就回家了。",
    "🦆": "The mascot is a 🦆.",
    "किताब": "यह किताब अच्छी है।",
}
DECOYS = [
    "Don fed the cat.",
    "ABC has 123 staff.",
    "Written in C.",
    "Plan b is simple.",
    "東京は大きい。",
]


@pytest.mark.parametrize("query", TEXTS)
def test_odd_queries_are_text_and_are_found(memory, query):
    memory.ingest({"id": key, "text": text} for key, text in TEXTS.items())
    memory.ingest({"text": text} for text in DECOYS)
    assert memory.recall(query).ids[0] == query


def test_case_accents_and_inflection_do_not_matter(memory):
    memory.add(unicodedata.normalize("NFD", "Zoë repairs bicycles."), id="zoe")
    memory.add("Something else.")
    for query in ("Zoë", "ZOE", "repaired bicycle"):
        assert memory.recall(query).ids == ["zoe"]


@pytest.mark.parametrize("embedder", [None, WordEmbedder()])
@pytest.mark.parametrize("rule", ["guided", "classic", "paper"])
def test_empty_texts_and_queries_give_finite_numbers(embedder, rule):
    with wb.Memory(embedder=embedder) as memory:
        assert memory.recall("anything", rule=rule).ids == []
        memory.add("", id="empty")
        assert memory.recall("anything", rule=rule).ids == []
        memory.add("ok then", id="ok")
        for query in ("", "   ", "ok", "then", "zyzzyva", "?"):
            trace = memory.recall(query, rule=rule, mmr_lambda=0.5)
            explanations = [ask(i) for i in ("empty", "ok") for ask in (trace.why, trace.why_not)]
            numbers = [
                *trace.energy.values(),
                *(v for e in explanations for v in e.factors.values()),
            ]
            assert all(map(math.isfinite, numbers))
            assert "empty" not in trace.ids
        assert memory.recall("ok", rule=rule).ids == ["ok"]
        assert memory.spread("empty", rule=rule).energy == {"empty": 1}


def test_a_query_that_matches_nothing_finds_nothing(chain):
    trace = chain.recall("zyzzyva")
    assert (trace.ids, trace.ranking, trace.energy, trace.context) == ([], [], {}, "")
    assert trace.table.is_empty()
    assert "Nothing found" in repr(trace)


def test_equal_scores_break_by_id(memory):
    memory.ingest({"id": name, "text": f"heron {name}{name}"} for name in "zbyx")
    assert memory.recall("heron").ids == ["b", "x", "y", "z"]


def test_a_title_that_the_question_names_gains(memory):
    memory.add("A film of 1950.", id="film", title="Harbour Lights")
    memory.add("The harbour lights, all harbour lights, were repaired.", id="repair")
    factors = memory.recall("Who made Harbour Lights?").why("film").factors
    assert factors["name"] > 0
    assert memory.recall("Who made Harbour Lights?", name_boost=0).why("film").factors["name"] == 0


def test_our_bm25_agrees_with_bm25s(demo):
    with index_of(demo) as index:
        counts = [
            count_terms(searchable_text(index.nodes[slot])) for slot in range(index.slot_count)
        ]
        reference = bm25s.BM25(k1=1.2, b=0.75, method="lucene")
        reference.index(
            [[t for t in c.elements() if not is_minor(t)] for c in counts], show_progress=False
        )
        for question in wb.load_benchmark("demo").questions:
            terms = query_terms(question.text)
            ours = index.terms.bm25(terms).totals(index.slot_count)
            assert ours == pytest.approx(reference.get_scores(terms), abs=1e-4)
