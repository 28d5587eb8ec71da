"""Real sentence-transformers models."""

import pickle
import shutil

import numpy as np
import pytest

import workbench as wb
from tests.store.helpers import sql
from workbench.encoders import cross_encoder, hub, minilm, models
from workbench.encoders.embedder import Content, Vectorizer, unpack
from workbench.encoders.models import DEFAULT_MODEL, known_prefixes

pytestmark = pytest.mark.usefixtures("private_cache")


def test_e5_gets_its_prefixes(tmp_path):
    from sentence_transformers import SentenceTransformer

    with wb.Memory(tmp_path / "team.db", embedder="intfloat/e5-small-v2") as memory:
        memory.add("The kiln is hot.")
        query = memory.recall("Is it warm?").query_vector
        [[passage]] = sql(memory.path, "SELECT vectors FROM vectors")
    model = SentenceTransformer("intfloat/e5-small-v2", local_files_only=True)
    texts = ["query: Is it warm?", "passage: The kiln is hot."]
    expected = model.encode(texts, normalize_embeddings=True)
    np.testing.assert_allclose([query, unpack(passage)[0]], expected, atol=1e-5)


def test_the_narrow_cosines_of_e5_tell_an_answer_from_a_stray_match():
    with wb.Memory(embedder="intfloat/e5-small-v2") as memory:
        memory.add("The physician prescribed antibiotics for my infection.", id="answer")
        memory.add("Trains to the coast give a fine view of the cliffs.", id="stray")
        for thing in ("Granite", "Jazz", "Football", "Algebra", "Sailing", "Pottery", "Chess"):
            memory.add(f"{thing} is the subject of the second chapter.")
        trace = memory.recall("What medicine did the doctor give me?", k=9)
    answer, stray = (trace.why(name).factors["meaning"] for name in ("answer", "stray"))
    assert stray < 0.7 * answer
    assert trace.confidence["stray"].value < 0.4 < trace.confidence["answer"].value


@pytest.mark.parametrize(
    ("name", "prefixes"),
    [
        ("intfloat/multilingual-e5-large", ("query: ", "passage: ")),
        ("/models/E5-base-v2", ("query: ", "passage: ")),
        ("intfloat/multilingual-e5-large-instruct", ("", "")),
        ("nomic-ai/nomic-embed-text-v1.5", ("search_query: ", "search_document: ")),
        (DEFAULT_MODEL, ("", "")),
    ],
)
def test_prefixes_follow_the_family(name, prefixes):
    assert known_prefixes(name) == prefixes


def test_a_store_remembers_its_model_under_either_name(tmp_path):
    with wb.Memory(tmp_path / "team.db", embedder="all-MiniLM-L6-v2") as memory:
        memory.ingest([{"id": "dog", "text": "The puppy barks."}, {"text": "Taxes are due."}])
    for options in ({}, {"embedder": DEFAULT_MODEL}):
        with wb.Memory(tmp_path / "team.db", **options) as memory:
            assert memory.recall("noisy canine").ids[0] == "dog"


def test_a_folder_without_a_model_fails_at_first_use_with_advice(tmp_path):
    with wb.Memory(embedder=tmp_path) as memory:
        with pytest.raises(wb.EmbedderError, match="embedder=None"):
            memory.add("Kiln")
        assert memory.revision == 0


@pytest.mark.parametrize(("device", "sizes"), [("cpu", [16]), ("cuda", [128, 128, 32])])
def test_a_gpu_is_used_if_pytorch_finds_one(monkeypatch, device, sizes):
    """The real loaders choose; the GPU, the move to it and the arithmetic are fakes."""
    import torch
    from sentence_transformers import CrossEncoder, SentenceTransformer

    used = []

    def move(model, place):
        model.place = torch.device(place)
        return model

    def compute(model, inputs, batch_size, **options):
        used.append((model.device.type, batch_size, options.get("device")))
        return np.ones(len(inputs))

    monkeypatch.setattr(torch.cuda, "is_available", lambda: device == "cuda")
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    for kind, method in ((SentenceTransformer, "encode"), (CrossEncoder, "predict")):
        monkeypatch.setattr(kind, "to", move)
        monkeypatch.setattr(kind, "device", property(lambda model: model.place))
        monkeypatch.setattr(kind, method, compute)
    for module in (models, cross_encoder):
        monkeypatch.setattr(module, "_load", module._load.__wrapped__)
    monkeypatch.setattr(minilm, "load", minilm.load.__wrapped__)
    for name in ("intfloat/e5-small-v2", DEFAULT_MODEL):
        models.named_model(name).encode(["Kiln"])
    cross_encoder.logits([("Is it hot?", "Kiln")])
    assert used == [(device, size, None) for size in sizes]


def test_a_folders_model_travels_with_its_files(tmp_path):
    models._load(DEFAULT_MODEL, DEFAULT_MODEL).save(str(tmp_path / "model"))
    embedder, texts = Vectorizer(tmp_path / "model"), (Content("Kiln", "It is hot."),)
    sent = pickle.dumps(embedder.for_workers())
    shutil.rmtree(tmp_path / "model")
    [found], [expected] = (
        e.encode_batch(texts) for e in (pickle.loads(sent), Vectorizer(DEFAULT_MODEL))
    )
    np.testing.assert_allclose(unpack(found), unpack(expected), atol=1e-5)


def static_module(limit=None):
    from sentence_transformers.sentence_transformer.modules import StaticEmbedding
    from tokenizers import Tokenizer, models, pre_tokenizers

    words = ["?", "puppy", "dog", "taxes", "levy"]
    tokenizer = Tokenizer(models.WordLevel({word: n for n, word in enumerate(words)}, "?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    if limit:
        tokenizer.enable_truncation(limit)
    return StaticEmbedding(tokenizer, np.array([[0, 0], [1, 0], [1, 0], [0, 1], [0, 1]], "f"))


@pytest.mark.parametrize("limit", [None, 16])
@pytest.mark.parametrize("given_as", ["name", "folder", "model", "module"])
def test_a_static_model_is_an_embedder(tmp_path, monkeypatch, given_as, limit):
    from sentence_transformers import SentenceTransformer

    model, name = SentenceTransformer(modules=[static_module(limit)]), f"our/static-{limit}"
    home = tmp_path / f"models--{name.replace('/', '--')}"
    model.save(str(folder := home / "snapshots" / ("a" * 40)), create_model_card=False)
    (home / "refs").mkdir()
    (home / "refs" / "main").write_text(folder.name)
    monkeypatch.setenv("SENTENCE_TRANSFORMERS_HOME", str(tmp_path))
    assert hub.is_whole(tmp_path, name)
    embedder = {"name": name, "folder": folder, "model": model, "module": model[0]}[given_as]
    (tmp_path / "a.txt").write_text("We pay taxes. " * 400)
    with wb.Memory(tmp_path / "team.db", embedder=embedder) as memory:
        memory.ingest(tmp_path / "a.txt")
        memory.ingest([{"id": "dog", "text": "Look at it. " * 20 + "A puppy."}, {"text": "None."}])
    with wb.Memory(tmp_path / "team.db", embedder=embedder) as memory:
        assert memory.recall("dog").ids[0] == "dog"
        assert "taxes" in memory.recall("levy").passages[0].text


def test_a_store_tells_two_loaded_models_apart(tmp_path):
    with wb.Memory(tmp_path / "team.db", embedder=static_module()) as memory:
        memory.add("A puppy.")
    tuned = static_module()
    tuned.embedding.weight.data[1, 1] = 0.5
    with pytest.raises(wb.WorkbenchError, match="reembed"):
        wb.Memory(tmp_path / "team.db", embedder=tuned)


@pytest.mark.parametrize("given_as", ["snapshot", "copy", "saved", "sent", "model"])
def test_e5_gets_its_prefixes_from_any_folder(tmp_path, given_as):
    name, content = "intfloat/e5-small-v2", (Content("", "The kiln is hot."),)
    embedder = snapshot = hub.download(name, hub.cache())
    if given_as in ("copy", "sent"):
        embedder = shutil.copytree(snapshot, tmp_path / "model")
    elif given_as == "saved":
        models._load(name, name).save(str(embedder := tmp_path / "model"))
    elif given_as == "model":
        embedder = models._load(name, name)
    ours, named = Vectorizer(embedder), Vectorizer(name)
    if given_as == "sent":
        ours = pickle.loads(pickle.dumps(ours.for_workers()))
    np.testing.assert_allclose(ours.query("Is it warm?"), named.query("Is it warm?"), atol=1e-5)
    [found], [expected] = ours.encode_batch(content), named.encode_batch(content)
    np.testing.assert_allclose(unpack(found), unpack(expected), atol=1e-5)


@pytest.mark.parametrize(
    ("file", "text", "prefix"),
    [
        ("config.json", '{"_name_or_path": "intfloat/e5-base-v2"}', "query: "),
        ("README.md", "---\nbase_model:\n- nomic-ai/nomic-embed-text-v1\n---", "search_query: "),
        ("README.md", "# Ours\nIt beats intfloat/e5-base-v2.\n# e5-base", ""),
    ],
)
def test_a_folder_tells_its_family(tmp_path, file, text, prefix):
    (tmp_path / file).write_text(text)
    assert known_prefixes(*models._names_of(tmp_path))[0] == prefix
