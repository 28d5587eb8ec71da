import pytest

import workbench as wb
from tests.fakes import WordEmbedder
from workbench.encoders import embedder
from workbench.encoders.embedder import Content, Vectorizer


@pytest.fixture
def encoded(private_cache, monkeypatch):
    """What named models were asked to encode. They are fakes that keep the real cache keys."""
    fake = WordEmbedder()
    monkeypatch.setattr(embedder.NamedModel, "encode", lambda _, texts: fake.encode(texts))
    monkeypatch.setattr(embedder.NamedModel, "window", None)
    monkeypatch.setattr(embedder.NamedModel, "prefixes", ("", ""))
    return fake.seen


def add(text, model="a/model", **fields):
    with wb.Memory(embedder=model) as memory:
        memory.add(text, **fields)
        assert memory.check() == []


def test_stores_share_vectors_by_model_and_content(encoded):
    add("Kiln", id="a")
    add("Kiln", id="b", source="elsewhere")
    assert encoded == ["Kiln"]
    add("Kiln", title="Tools")
    add("Kiln", model="another/model")
    assert encoded == ["Kiln", "Tools: Kiln", "Kiln"]


def test_the_key_is_stable_so_that_caches_outlast_releases():
    assert (
        Vectorizer("a/model").key(Content("Tools", "Kiln")).hex()
        == "22d108260b1a7dd49760762bf3f583c5"
    )


def test_it_holds_no_text_and_no_queries(encoded, private_cache):
    with wb.Memory(embedder="a/model") as memory:
        memory.add("A secret kiln.")
        before = (private_cache / "vectors.db").read_bytes()
        memory.recall("Which secret?")
    assert (private_cache / "vectors.db").read_bytes() == before
    assert b"secret" not in before


def test_it_can_be_switched_off(encoded, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("WORKBENCH_CACHE", "off")
    add("Kiln")
    add("Kiln")
    assert (encoded, list(tmp_path.iterdir())) == (["Kiln", "Kiln"], [])


def test_a_damaged_cache_warns_and_holds_up_only_erasure(encoded, private_cache):
    private_cache.mkdir()
    (private_cache / "vectors.db").write_text("not a database " * 100)
    with wb.Memory(embedder="a/model") as memory:
        with pytest.warns(wb.WorkbenchWarning, match="Delete it"):
            memory.add("Kiln", id="a")
        with pytest.warns(wb.WorkbenchWarning, match="Delete it|pending"):
            assert memory.forget("a") is False
        (private_cache / "vectors.db").unlink()
        memory.add("Glaze")
        assert memory.check() == []
