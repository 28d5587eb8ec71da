"""A workspace holds the vectors of one embedder."""

import pytest

import workbench as wb
from tests.fakes import WordEmbedder
from tests.store.helpers import dump, rankings_of, sql

NOTES = [{"id": "kiln", "text": "The kiln is hot."}, {"id": "tea", "text": "Tea is at four."}]


@pytest.fixture
def path(tmp_path):
    with wb.Memory(tmp_path / "team.db", embedder=WordEmbedder()) as memory:
        memory.ingest(NOTES)
    return tmp_path / "team.db"


@pytest.mark.parametrize(
    ("other", "name", "call"),
    [
        (WordEmbedder("other-64"), "other-64", "reembed(embedder)"),
        (WordEmbedder("other-32", 32), "other-32", "reembed(embedder)"),
        ("intfloat/e5-small-v2", "intfloat/e5-small-v2", "reembed('intfloat/e5-small-v2')"),
    ],
)
def test_another_model_is_refused_with_both_names_and_the_cure(path, other, name, call):
    before = dump(path)
    with pytest.raises(wb.EmbedderError) as error:
        wb.Memory(path, embedder=other)
    assert all(part in str(error.value) for part in ("words-64", name, call))
    assert dump(path) == before


def test_the_same_name_with_another_dimension_is_refused(path):
    with wb.Memory(path, embedder=WordEmbedder(dimension=32)) as memory:
        for use in (memory.add, memory.recall):
            with pytest.raises(wb.EmbedderError, match=r"32.*64.*reembed"):
                use("More tea")


def test_a_store_with_vectors_is_searched_by_words_but_takes_no_text_without_its_model(path):
    with wb.Memory(path, embedder=None) as memory:
        assert memory.recall("kiln").ids == ["kiln"]
        with pytest.raises(wb.EmbedderError, match="words-64"):
            memory.add("More tea")
    with wb.Memory(path) as memory, pytest.raises(wb.EmbedderError, match="embedder=None"):
        memory.recall("kiln")


def test_a_new_store_takes_the_default_and_an_empty_one_takes_any(tmp_path):
    with wb.Memory(tmp_path / "new.db") as memory:
        assert memory.embedder.name == "sentence-transformers/all-MiniLM-L6-v2"
    wb.Memory(tmp_path / "new.db", embedder=None).close()
    with wb.Memory(tmp_path / "new.db") as memory:
        assert memory.embedder is None


def test_content_is_embedded_once(path):
    embedder = WordEmbedder()
    with wb.Memory(path, embedder=embedder) as memory:
        memory.ingest(NOTES)
        memory.add("The kiln is hot.", id="copy", importance=1)
        memory.ingest({"id": i, "text": "New", "title": "Twins"} for i in "ab")
        assert embedder.seen == ["Twins: New"]
        assert memory.check() == []


@pytest.mark.parametrize("new", [WordEmbedder("other-32", 32), None], ids=["another", "none"])
def test_reembed_equals_a_fresh_build(path, new):
    with wb.Memory(path, embedder=WordEmbedder()) as memory, wb.Memory(embedder=new) as fresh:
        memory.recall("hot tea")
        memory.reembed(new)
        fresh.ingest(NOTES)
        assert rankings_of(memory, ["hot tea"]) == rankings_of(fresh, ["hot tea"])
    with wb.Memory(path, embedder=new) as memory:
        memory.add("More tea")
        assert memory.check() == []
    assert sql(path, "SELECT count(*) FROM vectors") == [(3 if new else 0,)]


def test_a_failed_reembed_changes_nothing(path):
    broken = WordEmbedder("broken", dimension=0)
    with wb.Memory(path, embedder=WordEmbedder()) as memory:
        before = dump(path)
        with pytest.raises(wb.EmbedderError, match="broken"):
            memory.reembed(broken)
        assert (dump(path), memory.recall("kiln").ids[0]) == (before, "kiln")


def test_reembed_covers_what_another_memory_wrote_meanwhile(path):
    with wb.Memory(path) as memory, wb.Memory(path, embedder=WordEmbedder()) as other:

        class Slow(WordEmbedder):
            def encode(self, texts):
                other.add("Written meanwhile.")
                return super().encode(texts)

        memory.reembed(Slow("other-32", 32))
        assert sql(path, "SELECT length(vectors), count(*) FROM vectors GROUP BY 1") == [(132, 3)]
        for use in (other.add, other.recall):
            with pytest.raises(wb.EmbedderError, match=r"other-32.*words-64"):
                use("More tea")


def test_one_memory_can_lend_its_embedder_to_another(path):
    with wb.Memory(embedder=WordEmbedder()) as a, wb.Memory(path, embedder=a.embedder) as b:
        assert b.embedder == a.embedder
        assert b.recall("kiln").ids[0] == "kiln"
