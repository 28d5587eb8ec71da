from pathlib import Path

import pytest

from tests.store.helpers import pairs


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def ingest(memory):
    """Ingests a file, after writing it if its content is given."""

    def ingested(name, content=None, **options):
        if content is not None:
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        return memory.ingest(name, **options)

    return ingested


@pytest.fixture
def read(memory, ingest):
    return lambda *file, **options: [memory.get(i) for i in ingest(*file, **options).ids]


@pytest.fixture
def cited(read):
    """Each passage as its title, place and text."""
    return lambda *file: [(n.title, n.source.rpartition(":")[2], n.text) for n in read(*file)]


@pytest.fixture
def links(memory):
    """The sources at the ends of each link."""
    return lambda: {
        (memory.get(a).source, memory.get(b).source) for a, b in pairs(memory, "links_to")
    }
