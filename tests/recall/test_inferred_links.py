"""Links for text that has no titles, no capitals, or names that are spelt apart."""

import pytest

from workbench.engine import index_of


@pytest.fixture
def crowd(memory):
    """Enough other passages for a word to count as rare."""
    memory.ingest({"id": f"n{n}", "text": f"A plain line, number {n}."} for n in range(500))
    return memory


def carried(trace, node_id):
    return trace.why(node_id).factors.get("carried", 0)


def test_an_untitled_passage_is_about_the_name_that_opens_it(memory):
    memory.add("The greenhouse is run by Ines Duarte.", id="start")
    memory.add("Ines Maria Duarte was born in Porto.", id="about")
    assert memory.recall("greenhouse").why("about").path[1] == "wb:entity:ines duarte"
    plain = memory.recall("greenhouse", use_openings=False)
    assert carried(plain, "about") < carried(memory.recall("greenhouse"), "about")


def test_a_title_is_found_in_text_without_capitals(memory):
    memory.add("the greenhouse belongs to larchfield", id="start")
    memory.add("larchfield lies north, and larchfield floods", id="farm", title="larchfield")
    assert memory.recall("greenhouse").ids == ["start", "farm"]
    assert memory.recall("greenhouse", use_lower_case_names=False).ids == ["start"]


def test_a_small_letter_counts_where_the_writer_uses_capitals(memory):
    memory.add("The greenhouse is by the kiln.", id="start")
    memory.add("A design studio.", id="studio", title="Kiln")
    assert memory.recall("greenhouse").ids == ["start"]


@pytest.mark.parametrize(("query", "found"), [("trophy", "club"), ("founded", "match")])
def test_most_of_a_title_links_both_ways(crowd, query, found):
    crowd.add("The trophy went to Wrenby Rovers.", id="match", title="Final")
    crowd.add("Founded by millers.", id="club", title="Wrenby Rovers Two")
    crowd.ingest({"id": f"two{n}", "text": f"Just two of {n}."} for n in range(200))
    trace = crowd.recall(query, use_rare_words=False)
    assert trace.why(found).steps[-1].via.label == "shared words"
    assert found not in trace.rerun(use_partial_names=False).ids


def test_rare_words_link_passages_but_only_for_a_query(crowd):
    crowd.add("We fired a glaze of wollastonite and frit.", id="start")
    crowd.add("Our wollastonite and frit come by barge.", id="supply")
    trace = crowd.recall("glaze", threshold=0.01)
    assert trace.ids == ["start", "supply"]
    assert trace.rerun(use_rare_words=False).ids == ["start"]
    assert list(crowd.spread("start", threshold=0.01).energy) == ["start"]


def test_shared_words_strengthen_a_name(crowd):
    crowd.add("The greenhouse is at Larch Farm.", id="start")
    crowd.add("It floods.", id="farm", title="Larch Farm")
    assert crowd.recall("greenhouse").why("farm").factors["hop 1 overlap"] > 1


def test_a_forgotten_subject_leaves_no_entry(memory):
    memory.add("Wrenby Rovers is a club.", id="club")
    memory.add("other words", id="other")
    memory.recall("club")
    memory.forget("club")
    with index_of(memory) as index:
        subjects = index.subjects
        held = subjects.of.values, subjects.holding.values, subjects.holding.sizes, subjects.keys
        assert not any(values.any() for values in held)
