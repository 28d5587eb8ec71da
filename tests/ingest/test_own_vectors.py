import numpy as np
import pytest

import workbench as wb
from tests.fakes import WordEmbedder

RECORDS = [
    {"id": "north", "text": "First.", "vector": [0, 5]},
    {"id": "east", "text": "Second.", "vector": np.array([2.0, 0.0])},
]


def test_vectors_need_no_model_and_last(tmp_path):
    with wb.Memory(tmp_path / "a.db", embedder=None) as memory:
        memory.ingest(RECORDS)
        memory.add("Third, with none.", id="plain")
    with wb.Memory(tmp_path / "a.db") as memory:
        assert memory.recall("which?", vector=[1, 0.5]).ids == ["east", "north"]
        assert (memory.recall("third").ids, memory.check()) == (["plain"], [])


def test_a_new_vector_alone_is_an_update(memory):
    memory.ingest(RECORDS)
    report = memory.ingest([RECORDS[0] | {"vector": [9, 1]}, RECORDS[1]])
    assert (report.updated, report.unchanged) == (1, 1)
    assert memory.recall("", vector=[9, 1]).ids[0] == "north"


def test_beside_an_embedder_they_are_used_as_given_and_lent_to_no_other_passage():
    embedder = WordEmbedder()
    (kiln,) = WordEmbedder().encode(["kiln"])
    with wb.Memory(embedder=embedder) as memory:
        memory.add("Tea.", id="own", vector=kiln)
        assert "Tea." not in embedder.seen
        memory.add("Tea.", id="made")
        assert memory.recall("kiln", drop_duplicates=False).ids == ["own"]
        with pytest.raises(wb.InvalidInputError, match="2 dimensions, and this memory's have 64"):
            memory.ingest(RECORDS)


def test_an_edit_keeps_the_vector(memory):
    memory.ingest(RECORDS)
    memory.update("north", title="Up")
    assert memory.recall("which?", vector=[0, 1]).ids == ["north"]


@pytest.mark.parametrize("vector", [[], [0, 0], [1, float("nan")], "1,2", [[1, 2], [3]], [1, 2, 3]])
def test_a_bad_vector_is_refused(memory, vector):
    memory.ingest(RECORDS)
    for call in (memory.add, memory.recall):
        with pytest.raises(wb.InvalidInputError, match="vector"):
            call("Text.", vector=vector)
