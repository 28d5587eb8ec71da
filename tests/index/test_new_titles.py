"""The order of ingestion does not matter, and a late title costs no sweep."""

import random

import pytest

import workbench as wb
from tests.fakes import WordEmbedder
from tests.store.helpers import graph_of, pairs, rankings_of
from workbench.demo_memory import rows
from workbench.text.prose import Prose


@pytest.mark.parametrize("embedder", [None, WordEmbedder()], ids=["words", "vectors"])
def test_the_order_of_ingestion_changes_no_ranking(embedder):
    passages = rows("corpus")
    questions = [row["question"] for row in rows("questions")]
    with wb.Memory(embedder=embedder) as at_once, wb.Memory(embedder=embedder) as shuffled:
        at_once.ingest(passages)
        random.Random(0).shuffle(passages)
        for start in range(0, len(passages), 7):
            shuffled.ingest(passages[start : start + 7])
            shuffled.recall(questions[0])
        assert graph_of(shuffled) == graph_of(at_once)
        assert rankings_of(shuffled, questions) == rankings_of(at_once, questions)


def test_a_new_title_links_older_passages_without_reading_the_rest(memory, monkeypatch):
    memory.ingest({"id": i, "text": f"Filler number {i} on the weather."} for i in range(500))
    memory.add("Mara directed Gone with the tide last year.", id="mara")
    mention = ("mara", "wb:entity:gone with the tide")
    assert mention not in pairs(memory, "mentions")
    read, prose_of = [], Prose.of
    monkeypatch.setattr(Prose, "of", lambda text: (read.append(text), prose_of(text))[1])

    memory.add("It won two prizes.", id="film", title="Gone with the tide")

    assert memory.recall("What has Mara directed?").ids[:2] == ["mara", "film"]
    assert read
    assert not any("Filler" in text for text in read)
    assert mention in pairs(memory, "mentions")
    memory.forget("film")
    assert mention not in pairs(memory, "mentions")
