import pytest

import workbench as wb
from tests.fakes import WordEmbedder
from tests.store.helpers import sql


@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        ("DELETE FROM nodes WHERE id = 'a'", "Synapse"),
        ("DELETE FROM members WHERE node = 1", "fewer than two members"),
        ("DELETE FROM vectors WHERE node = 2", "'b' has no vector"),
        ("UPDATE vectors SET node = 99 WHERE node = 1", "missing row of nodes"),
    ],
)
def test_check_names_damage(tmp_path, damage, fault):
    with wb.Memory(tmp_path / "team.db", embedder=WordEmbedder()) as memory:
        memory.ingest([{"id": "a", "text": "Kiln"}, {"id": "b", "text": "Glaze"}])
        memory.link("a", "b")
        memory.group(["a", "b"])
        assert memory.check() == []
        sql(memory.path, damage)
        assert fault in " ".join(memory.check())


@pytest.mark.parametrize("text", ["", " \n", "\u00a0", "\f\u3000"])
def test_a_blank_text_needs_no_vector(text):
    with wb.Memory(embedder=WordEmbedder()) as memory:
        memory.add(text)
        assert memory.check() == []
