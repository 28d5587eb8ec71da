import pytest

import workbench as wb
from tests.store.helpers import dump, sql
from workbench.store.sqlite import migrations

CURRENT = len(migrations.MIGRATIONS)


@pytest.fixture
def path(tmp_path):
    with wb.Memory(tmp_path / "team.db", embedder=None) as memory:
        memory.add("The kiln is hot.", id="kiln")
    return tmp_path / "team.db"


@pytest.fixture
def release(monkeypatch):
    def with_migrations(*added):
        monkeypatch.setattr(migrations, "MIGRATIONS", (*migrations.MIGRATIONS, *added))

    return with_migrations


def test_a_store_is_stamped_with_its_format(path):
    assert sql(path, "PRAGMA user_version") == [(CURRENT,)]
    assert sql(path, "PRAGMA application_id") == [(int.from_bytes(b"SCEW"),)]


def test_migrations_run_once_and_in_order(path, release):
    release("CREATE TABLE later (n); INSERT INTO later VALUES (1)", "UPDATE later SET n = n + 1")
    for _ in range(2):
        with wb.Memory(path) as memory:
            assert memory.get("kiln").text == "The kiln is hot."
    assert sql(path, "SELECT n FROM later") == [(2,)]
    assert sql(path, "PRAGMA user_version") == [(CURRENT + 2,)]


def test_a_failing_migration_rolls_back_with_those_before_it(path, release):
    before = dump(path)
    release("CREATE TABLE later (n)", "DELETE FROM nodes; DROP TABLE absent")
    with pytest.raises(wb.StoreError, match="Nothing was changed"):
        wb.Memory(path)
    assert dump(path) == before
    assert sql(path, "PRAGMA user_version") == [(CURRENT,)]


def test_read_only_does_not_migrate(path, release):
    release("CREATE TABLE later (n)")
    with pytest.raises(wb.StoreError, match="older format"):
        wb.Memory(path, read_only=True)
    assert sql(path, "PRAGMA user_version") == [(CURRENT,)]
