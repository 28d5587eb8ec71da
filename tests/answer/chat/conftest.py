import pytest

import workbench as wb
from tests.answer.chat.scripted import OFFICE
from tests.fakes import fixed_clock


@pytest.fixture
def office(memory):
    memory.ingest(OFFICE)
    return memory


@pytest.fixture
def stored(tmp_path):
    with wb.Memory(tmp_path / "team.db", embedder=None, clock=fixed_clock) as memory:
        memory.ingest(OFFICE)
        yield memory
