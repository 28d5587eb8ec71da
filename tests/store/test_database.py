"""Opening a file: what is refused, and that a refusal changes no byte."""

import pytest

import workbench as wb
from tests.store.helpers import sql, stored_ids


@pytest.fixture
def path(tmp_path):
    with wb.Memory(tmp_path / "team.db", embedder=None) as memory:
        memory.ingest({"id": i, "text": f"Kiln log {i}. " * 20} for i in range(100))
    return tmp_path / "team.db"


def newer(path):
    sql(path, "PRAGMA user_version = 99")


def foreign(path):
    path.unlink()
    sql(path, "CREATE TABLE nodes (name TEXT)")


def replaced_by(data):
    return lambda path: path.write_bytes(data)


def cut_to(end):
    return lambda path: path.write_bytes(path.read_bytes()[:end])


@pytest.mark.parametrize("read_only", [False, True])
@pytest.mark.parametrize(
    ("spoil", "advice"),
    [
        (newer, "format 99.*Upgrade"),
        (foreign, "another program"),
        (replaced_by(b"Dear Mara,\n" * 500), "not a workbench store"),
        (replaced_by(b"hi"), "not a workbench store"),
        (replaced_by(b"\n"), "not a workbench store"),
        (cut_to(50), "backup|not a workbench store"),
        (cut_to(8192), "backup"),
        (cut_to(-4096), "backup"),
        (cut_to(-100), "backup"),
    ],
)
def test_an_unusable_file_is_refused_and_left_alone(path, spoil, advice, read_only):
    spoil(path)
    before = path.read_bytes()
    with pytest.raises(wb.StoreError, match=advice):
        wb.Memory(path, read_only=read_only)
    assert path.read_bytes() == before


@pytest.mark.parametrize("name", ["", "no/such/team.db", "a\0b", "x" * 5000], ids=range(4))
def test_an_unusable_path_is_refused(tmp_path, name):
    with pytest.raises(wb.StoreError, match=r"folder|path"):
        wb.Memory(tmp_path / name)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["what? #1 100%.db", "Zoë 北京.db"])
def test_any_file_name_works(tmp_path, name):
    with wb.Memory(tmp_path / name, embedder=None) as memory:
        memory.add("Kiln", id="a")
    assert [file.name for file in tmp_path.iterdir()] == [name]


def test_an_empty_file_becomes_a_store(tmp_path):
    (tmp_path / "new.db").touch()
    with wb.Memory(tmp_path / "new.db", embedder=None) as memory:
        assert memory.check() == []


def test_a_store_uses_wal(path):
    assert sql(path, "PRAGMA journal_mode") == [("wal",)]


@pytest.mark.parametrize(
    "write",
    [
        lambda m: m.add("More"),
        lambda m: m.ingest([{"text": "More"}]),
        lambda m: m.link("1", "2"),
        lambda m: m.unlink("1", "2"),
        lambda m: m.group(["1", "2"]),
        lambda m: m.ungroup("g"),
        lambda m: m.forget("1"),
        lambda m: m.reembed(None),
    ],
)
def test_read_only_reads_and_refuses_to_write(path, write):
    before = path.read_bytes()
    with wb.Memory(path, read_only=True) as memory:
        with pytest.raises(wb.StoreError, match="without read_only"):
            write(memory)
        assert memory.recall("log 7").ids[0] == "7"
    assert path.read_bytes() == before


def test_read_only_creates_nothing(tmp_path):
    with pytest.raises(wb.StoreError, match="no store"):
        wb.Memory(tmp_path / "typo.db", read_only=True)
    assert not list(tmp_path.iterdir())


def test_reading_never_writes(path):
    with wb.Memory(path) as memory:
        before = path.read_bytes(), memory.revision
        trace = memory.recall("kiln log 7")
        trace.rerun(depth=3).why_not("55")
        memory.spread("7")
        assert (len(stored_ids(memory)), memory.check()) == (100, [])
        assert path.with_name("team.db-wal").stat().st_size == 0
        assert (path.read_bytes(), memory.revision) == before


def test_a_closed_memory_says_so(path):
    memory = wb.Memory(path)
    trace = memory.recall("kiln")
    memory.close()
    memory.close()
    for use in (lambda: memory.add("More"), lambda: memory.recall("kiln"), trace.rerun):
        with pytest.raises(wb.StoreError, match="closed"):
            use()
