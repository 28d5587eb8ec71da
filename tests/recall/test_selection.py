import pytest

import workbench as wb
from tests.fakes import WordEmbedder
from workbench.recall import redundancy

NOTE = "The spare key to the boat shed hangs behind the blue door of the office by the stairs."


@pytest.mark.parametrize("copies", [5, 200])
def test_copies_take_one_slot(memory, copies):
    text = f"{NOTE} " * 3
    memory.ingest({"id": f"copy{n}", "source": f"file {n}", "text": text} for n in range(copies))
    memory.ingest({"id": f"other{n}", "text": f"Key number {n} is lost."} for n in range(6))
    trace = memory.recall("spare key to the boat shed")
    assert [i[:4] for i in trace.ids] == ["copy", "othe", "othe", "othe", "othe"]
    assert all(i.startswith("copy") for i in trace.rerun(drop_duplicates=False).ids)


@pytest.mark.parametrize(
    ("names", "text", "places"),
    [
        (["jan.csv", "feb.csv"], "Item,Cost\nRent,900\nFood,1\n", 2),
        (["jan.csv", "feb.csv"], f"Item,Cost,Terms\nRent,900,{NOTE * 3}\nFood,1,\n", 2),
        (["ida/home.md", "olle/home.md"], "My rent is 900.", 2),
        (["notes/home.md", "backup/home.md"], f"My rent is 900. {NOTE} {NOTE} {NOTE}", 1),
    ],
    ids=["row", "long row", "sentence", "document"],
)
def test_only_a_long_passage_is_a_copy_of_one_in_another_file(
    memory, tmp_path, names, text, places
):
    for name in names:
        path = tmp_path / "files" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    memory.ingest(tmp_path / "files")
    assert memory.recall("rent").context.count("900") == places


@pytest.mark.parametrize("k", [1, 2, 5])
@pytest.mark.parametrize("correction", ["We changed it to 9020.", "The code is now 9020."])
@pytest.mark.parametrize(("old", "copy"), ["ab", "ba"])
def test_a_copy_of_a_superseded_passage_follows_the_current_fact(memory, old, copy, correction, k):
    for node_id in (old, copy):
        memory.add("The door code is 4411.", id=node_id, source=node_id)
    memory.add(correction, id="new", supersedes=old)
    assert memory.recall("What is the door code?", k).ids == ["new", copy, old][:k]
    assert memory.ask("What is the door code?", k=k, min_support=0).citations[0].id == "new"


@pytest.mark.parametrize("supersedes", ["new", None])
def test_a_fact_that_changes_back_stays_first(supersedes):
    clock = wb.SimulatedClock()
    with wb.Memory(embedder=None, clock=clock) as memory:
        memory.add("The door code is 4411.", id="old")
        memory.add("We changed it to 9020.", id="new", supersedes="old")
        clock.advance(days=1)
        memory.add("The door code is 4411.", id="back", supersedes=supersedes)
        assert memory.recall("What is the door code?").ids[0] == "back"


def test_copies_do_not_crowd_out_other_senders(memory):
    memory.ingest({"id": f"copy{n}", "text": NOTE} for n in range(6))
    memory.link(
        memory.add("The boat shed key is spare.", id="zz"), memory.add("Hidden.", id="hidden")
    )
    assert "hidden" in memory.recall("spare key boat shed behind", threshold=0.01).ids


def test_a_copy_may_be_wrapped_or_encoded_otherwise(memory):
    memory.add(f"Zoë: {NOTE}", id="a")
    memory.add(f" Zoe\u0308:  {NOTE}\n".replace(" hangs ", "\r\nhangs "), id="b")
    trace = memory.recall("spare key")
    assert trace.ids == ["a"]
    assert trace.why_not("b").cause == "redundant"


@pytest.mark.parametrize("mmr_lambda", [1, 0.7])
def test_passages_that_differ_in_anything_all_stay(memory, mmr_lambda):
    endings = [
        *("18", "-18", "−18", "1.8", "1,8", "A+", "A-", "$5", "€5", "5%", "> 5", "< 5", "5 mW"),
        *("5 MW", "before noon", "after noon", "noon", "not noon", "noon?", "noon too", "👍", "👎"),
        *("10²", "102", "résumé", "resume", "his", "hers", "a b", "b a", "a:\n b", "a:\nb", ""),
    ]
    memory.ingest({"text": f"{NOTE} {ending} {NOTE}"} for ending in endings)
    assert len(memory.recall("spare key", 50, mmr_lambda=mmr_lambda).ids) == len(endings)


@pytest.mark.parametrize(
    ("field", "values", "is_shown"),
    [
        ("speaker", ["Ida", "Olle"], True),
        ("title", ["Ward A+", "Ward A-"], True),
        ("at", ["2026-01-05", "2026-02-05"], True),
        ("at", ["2026-01-05T09:00", "2026-01-05T14:00"], False),
        ("thread", ["lunch", "dinner"], False),
        ("metadata", [{"user": "ida"}, {"user": "olle"}], False),
    ],
)
def test_another_speaker_title_or_date_is_another_fact(memory, field, values, is_shown):
    text = "I am allergic to peanuts and shellfish."
    for value in values:
        memory.add(text, **{field: value})
    answer = memory.ask("Who is allergic to peanuts?", min_support=0)
    assert answer.trace.context.count(text) == 2
    assert not is_shown or all(value in answer.trace.context for value in values)


@pytest.mark.parametrize("embedder", [None, WordEmbedder()])
def test_mmr_trades_score_for_variety(embedder):
    with wb.Memory(embedder=embedder) as memory:
        memory.add("tide gauge battery fault north pier", id="first")
        memory.add("tide gauge battery fault south pier", id="twin")
        memory.add("tide gauge invoices were posted yesterday", id="different")
        trace = memory.recall("tide gauge battery", 2)
        assert trace.ids == ["first", "twin"]
        varied = trace.rerun(mmr_lambda=0.2)
        assert varied.ids == ["first", "different"]
        assert varied.ranking == trace.ranking
        assert varied.why_not("twin").cause == "redundant"


@pytest.mark.parametrize("budget", [0, 10, 60, 130, 200])
def test_the_context_stays_within_the_budget(demo, budget):
    trace = demo.recall("Why was Project Grebe shelved?", budget=budget)
    assert trace.tokens <= budget
    assert bool(trace.ids) == (budget >= 60)


def test_the_context_numbers_its_sources(memory):
    memory.add("Fired on Fridays.", id="a", title="Kiln", source="kiln.md:3", at="2026-03-01")
    memory.add("The kiln room is hot, says everyone who has ever been there.", id="b")
    assert memory.recall("kiln fired").context == (
        "[1] Kiln (kiln.md:3, 2026-03-01)\nFired on Fridays.\n\n"
        "[2]\nThe kiln room is hot, says everyone who has ever been there."
    )


@pytest.mark.parametrize("k", [0, 1, 40])
def test_k_sets_the_number_of_passages(demo, k):
    assert len(demo.recall("Why was Project Grebe shelved?", k).ids) == k


@pytest.mark.parametrize("mmr_lambda", [1, 0.5])
def test_a_flood_of_copies_is_read_once_a_ranking(memory, mmr_lambda, monkeypatch):
    memory.ingest({"id": f"c{n}", "text": "Mara fires the kiln."} for n in range(400))
    memory.add("The old kiln behind the shed has a cracked door.", id="other")
    read, wording_of = [], redundancy.wording_of
    monkeypatch.setattr(redundancy, "wording_of", lambda text: read.append(1) or wording_of(text))
    assert memory.recall("Who fires the kiln?", mmr_lambda=mmr_lambda).ids == ["c0", "other"]
    assert len(read) < 10
