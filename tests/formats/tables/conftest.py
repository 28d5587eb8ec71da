"""Ways to ingest a table and look at the result."""

import json

import pytest


@pytest.fixture
def write(tmp_path):
    def write(content, name="table.csv"):
        text = content if isinstance(content, str | bytes) else json.dumps(content)
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return write


@pytest.fixture
def read(memory):
    """The nodes that a source gives, in its order."""
    return lambda source, **options: [memory.get(i) for i in memory.ingest(source, **options).ids]


@pytest.fixture
def roles(memory):
    return lambda source, **options: dict(
        memory.ingest(source, **options).columns.select("column", "role").rows()
    )
