import pytest

import workbench as wb

# In two parts, so that no scanner takes it for a real key.
KEY = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8s9T0u1V2w3X4y5"


@pytest.fixture
def team(tmp_path):
    with wb.Memory(tmp_path / "team.db", embedder=None) as memory:
        memory.add("Mara leads Project Heron.", id="mara", source="a.md", metadata={"team": "sea"})
        memory.add("Zoë approved its funding.", id="heron", title="Project Heron")
        memory.add(f"{KEY} opens the vault.", id="vault")
        yield memory
