"""Real sentence-transformers models."""

import numpy as np
import pytest

import workbench as wb
from tests.store.helpers import sql
from workbench.text.embedder import unpack
from workbench.text.models import DEFAULT_MODEL, known_prefixes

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
