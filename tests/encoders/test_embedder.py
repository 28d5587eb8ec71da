"""A user's own encoder."""

from types import SimpleNamespace

import numpy as np
import pytest

import workbench as wb
from tests.fakes import WordEmbedder
from workbench.encoders.embedder import Content, Vectorizer, unpack


def embed(encoder, heading, text):
    return unpack(Vectorizer(encoder).passages({b"key": Content(heading, text)})[b"key"])


def test_vectors_have_length_one_or_zero():
    assert np.linalg.norm(embed(WordEmbedder(), "", "hot hot kiln")) == pytest.approx(1)
    assert not embed(WordEmbedder(), "", "?!").any()


def test_prefixes_and_the_heading_open_every_window():
    encoder = WordEmbedder()
    encoder.window, encoder.query_prefix, encoder.passage_prefix = 12, "q: ", "p: "
    assert len(embed(encoder, "Kiln", "It is loaded by hand. It cools overnight.")) == 2
    Vectorizer(encoder).query("when?")
    assert encoder.seen == [
        "p: Kiln: It is loaded by hand.",
        "p: Kiln: It cools overnight.",
        "q: when?",
    ]


def test_a_heading_over_a_long_blank_text_gets_a_vector():
    encoder = WordEmbedder()
    encoder.window = 12
    assert len(embed(encoder, "Kiln", " " * 500)) == 1


def test_a_query_is_encoded_once():
    encoder = WordEmbedder()
    embedder = Vectorizer(encoder)
    assert embedder.queries(["a", "b", "a"])[0] is embedder.query("a")
    assert encoder.seen == ["a", "b"]


@pytest.mark.parametrize(
    "output", [None, [], [[]], [1.0], [[1], [2]], [[np.nan]], [["a"]]], ids=str
)
def test_output_of_the_wrong_shape_is_refused(output):
    with pytest.raises(wb.EmbedderError, match=r"'odd'.*Mend"):
        embed(SimpleNamespace(name="odd", encode=lambda _: output), "", "Kiln")


def test_an_encoder_needs_a_name():
    with pytest.raises(wb.InvalidInputError, match="`name`"):
        Vectorizer(WordEmbedder(name=""))


def test_its_vectors_stay_out_of_the_shared_cache(private_cache):
    embed(WordEmbedder(), "", "Kiln")
    assert not private_cache.exists()
