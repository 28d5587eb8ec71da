import pytest

import workbench as wb


@pytest.fixture
def filled(memory):
    """Some of every kind of record."""
    memory.add("Mara leads Project Heron 🐦.", id="mara", at="2026-03-01T14:30+02:00", source="a")
    memory.add("A gauge.\r\n<&>\0_x0041_\0", id="he\x01ron", title="Project Heron", source="b")
    for turn in "zyx":
        memory.add(f"turn {turn}", id=turn, speaker="ann", source="c", importance=0.25)
    memory.add("Notes", id="n", kind="memo", entities=["Mara"], metadata={"a": [1]}, source="d")
    memory.link("n", "mara", weight=0.5, kind="cites", directed=True, metadata={"page": 3})
    memory.group(["n", "mara", "x"], label="Team", weight=0.75, salience=0.125)
    memory.add_entity_rule("gauge", "gauge")
    return memory


@pytest.fixture
def other():
    with wb.Memory(embedder=None) as empty:
        yield empty
