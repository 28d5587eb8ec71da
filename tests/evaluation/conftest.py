import pytest

import workbench as wb


@pytest.fixture(scope="session")
def demo_benchmark():
    return wb.load_benchmark("demo")


@pytest.fixture(scope="session")
def report(demo_benchmark):
    return wb.compare(demo_benchmark, progress=False)


@pytest.fixture
def manual(tmp_path):
    """A folder whose one long file is cut differently at each chunk size."""
    filler = [f"Shelf {n} holds spare glaze jars and clean brushes." for n in range(12)]
    text = " ".join([*filler[:6], "The kiln is fired on Fridays by Ilse.", *filler[6:]])
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "studio.md").write_text(f"# Studio\n\n{text}\n", encoding="utf-8")
    (tmp_path / "notes" / "rota.md").write_text("# Rota\n\nFriday: firing.\n", encoding="utf-8")
    return tmp_path / "notes"
