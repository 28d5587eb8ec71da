"""Real sentence-transformers models."""

import pickle
import shutil

import numpy as np
import pytest

import workbench as wb
from tests.store.helpers import sql
from workbench.encoders import cross_encoder, minilm, models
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
    cross_encoder.logits("Is it hot?", ["Kiln"])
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
