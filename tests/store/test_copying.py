"""Backups and forks."""

import os
import shutil
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

import workbench as wb
from tests.fakes import WordEmbedder, fixed_clock
from tests.store.helpers import bytes_of, dump, graph_of, rankings_of, sql, stored_ids
from workbench.encoders.embedder import vectorizer_for
from workbench.engine import Engine, engine_of
from workbench.memory import memory_on
from workbench.store import workspace_from_bytes
from workbench.store.sqlite.copying import as_bytes

QUERIES = ["Who fires the kiln?", "log 7"]


def filled(path, **options):
    memory = wb.Memory(path, **{"embedder": WordEmbedder(), "clock": fixed_clock} | options)
    memory.ingest({"id": f"n{i}", "text": f"Mara Holt fires the kiln, log {i}."} for i in range(12))
    memory.link("n1", "n2")
    memory.learn(memory.recall("kiln"))
    return memory


@pytest.fixture(params=["file", "RAM"])
def original(request, tmp_path):
    path = tmp_path / "team.db" if request.param == "file" else None
    with filled(path, workspace="kiln", seed=7, settings=wb.Settings(k=3)) as memory:
        yield memory


def test_a_backup_is_one_file_that_equals_the_store(tmp_path):
    (tmp_path / "out").mkdir()
    with filled(tmp_path / "team.db") as memory, filled(memory.path, workspace="other"):
        copy = memory.backup(tmp_path / "out" / "Zoë? #1 100%.db")
        assert list(copy.parent.iterdir()) == [copy]
        assert sorted(dump(copy)) == sorted(dump(memory.path))
    with wb.Memory(copy, embedder=WordEmbedder()) as restored:
        restored.add("It takes new text.")
        assert restored.check() == []


def test_a_backup_replaces_a_file_only_when_told(original, tmp_path):
    target = tmp_path / "copy.db"
    target.write_text("Precious.")
    for copy in (original.backup, original.fork):
        with pytest.raises(wb.InvalidInputError, match="exists already"):
            copy(target)
    assert target.read_text() == "Precious."
    original.backup(target, overwrite=True)
    assert sql(target, "SELECT count(*) FROM nodes") == [(12,)]


def test_a_replaced_backup_leaves_no_index_of_the_old_one(original, tmp_path, monkeypatch):
    monkeypatch.setattr("workbench.index.saved_index.WORTH_SAVING", 1)
    target = tmp_path / "copy.db"
    with wb.Memory(target, embedder=None) as old:
        old.add("A quince.")
        old.recall("quince")
    assert list(tmp_path.glob("copy.db-index*"))
    original.backup(target, overwrite=True)
    assert list(tmp_path.glob("copy.db*")) == [target]


def test_of_racing_backups_to_one_name_one_wins(tmp_path):
    together = threading.Barrier(4)

    def wins(_):
        with filled(None) as memory:
            together.wait(60)
            try:
                return bool(memory.backup(tmp_path / "copy.db"))
            except wb.InvalidInputError:
                return False

    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(wins, range(4))) == 1
    assert [file.name for file in tmp_path.iterdir()] == ["copy.db"]


@pytest.mark.parametrize("name", ["team.db", "team.db-wal", "team.db-journal", "soft", "hard"])
def test_a_backup_never_lands_on_the_store_itself(tmp_path, name):
    with filled(tmp_path / "team.db") as memory:
        (tmp_path / "soft").symlink_to(memory.path)
        (tmp_path / "hard").hardlink_to(memory.path)
        with pytest.raises(wb.InvalidInputError, match="the store itself"):
            memory.backup(tmp_path / name, overwrite=True)
        assert memory.check() == []


@pytest.mark.parametrize("path", [None, ":memory:", 7, "", "no/such/copy.db"])
def test_a_backup_needs_a_usable_path(memory, in_a_folder, tmp_path, path):
    with pytest.raises(wb.WorkbenchError, match=r"path|folder"):
        memory.backup(path)
    assert not list(tmp_path.iterdir())


def test_a_backup_does_not_replace_a_store_in_use(memory, tmp_path):
    with filled(tmp_path / "busy.db") as busy:
        with pytest.raises(wb.StoreError, match="in use"):
            memory.backup(busy.path, overwrite=True)
        busy.add("Still here.")
    assert sql(busy.path, "SELECT count(*) FROM nodes") == [(13,)]
    assert list(tmp_path.iterdir()) == [busy.path]


@pytest.mark.parametrize("old", ["whole", "damaged", "deleted"])
def test_the_wal_of_a_crashed_store_is_not_applied_to_what_replaces_it(memory, tmp_path, old):
    target = tmp_path / "crashed.db"
    with filled(tmp_path / "live.db") as live:
        for end in ("", "-wal"):
            shutil.copy(f"{live.path}{end}", f"{target}{end}")
    if old == "damaged":
        target.write_bytes(b"?" * 5000)
    elif old == "deleted":
        target.unlink()
    memory.add("The only one.", id="only")
    with wb.Memory(memory.backup(target, overwrite=old != "deleted")) as restored:
        assert (stored_ids(restored), restored.check()) == (["only"], [])


def test_a_backup_is_as_private_as_the_store(tmp_path):
    with filled(tmp_path / "team.db") as memory:
        memory.path.chmod(0o600)
        assert memory.backup(tmp_path / "copy.db").stat().st_mode == memory.path.stat().st_mode


def test_a_backup_holds_no_deleted_bytes(tmp_path):
    with filled(tmp_path / "team.db") as memory:
        with closing(sqlite3.connect(memory.path)) as db:
            db.execute("PRAGMA secure_delete = OFF")
            db.execute("CREATE TABLE gone AS SELECT ?", ("~" * 9000,))
            db.execute("DROP TABLE gone")
        assert b"~" * 99 in as_bytes(engine_of(memory).store.database)
        assert b"~" * 99 not in bytes_of(memory.backup(tmp_path / "copy.db"))


@pytest.mark.parametrize("name", [None, "fork.db"])
def test_a_fork_starts_equal_and_goes_its_own_way(original, tmp_path, name):
    def seen(memory):
        return graph_of(memory), rankings_of(memory, QUERIES), memory.retention.rows()

    before = seen(original), original.audit.rows()
    with original.fork(name and tmp_path / name) as fork:
        assert (seen(fork), fork.audit.rows()) == before
        assert (fork.workspace, fork.seed, fork.settings) == ("kiln", 7, original.settings)
        assert fork.path == (name and tmp_path / name)
        assert fork.get(fork.add("The glaze ran.")).created == fixed_clock()
        assert fork.forget("n1") is True
        fork.learn(fork.recall("glaze"))
        fork.consolidate()
        fork.reembed(WordEmbedder("other", 8))
        assert (seen(original), original.audit.rows()) == before
        original.forget("n2")
        with fork.fork() as second:
            assert "n2" in stored_ids(second)
        assert fork.check() == []
    assert original.check() == []


@pytest.mark.parametrize("name", [None, "fork.db"])
def test_a_fork_of_a_read_only_memory_is_writable(tmp_path, name):
    filled(tmp_path / "team.db").close()
    (tmp_path / "team.db").chmod(0o444)
    with (
        wb.Memory(tmp_path / "team.db", read_only=True) as memory,
        memory.fork(name and tmp_path / name) as fork,
    ):
        assert fork.forget("n1") is True
        assert (len(stored_ids(fork)), len(stored_ids(memory))) == (11, 12)
        assert not name or fork.path.stat().st_mode & 0o200


def test_forgetting_in_a_fork_spares_the_cache_and_the_log_of_calls(private_cache):
    llm = wb.LLM(lambda prompt: "On Fridays [1].")
    with wb.demo() as demo, demo.fork() as fork:
        llm.complete(wb.Prompt("About Mara", node_ids=["mara-lindqvist"]))
        private_cache.mkdir()
        cache = private_cache / "vectors.db"
        with engine_of(demo).store.database.connection() as db:
            db.execute("ATTACH ? AS shared", (os.fspath(cache),))
            db.execute("CREATE TABLE shared.cache AS SELECT content_hash AS key FROM vectors")
            db.execute("DETACH shared")
        before = dump(cache)
        assert fork.forget("mara-lindqvist") is True
        assert (dump(cache), llm.calls[0].sent != "") == (before, True)
        demo.forget("mara-lindqvist")
        assert (dump(cache) != before, llm.calls[0].sent) == (True, "")


def test_bytes_make_an_equal_memory_that_can_be_sent_on(original):
    def sent_on(memory):
        store = workspace_from_bytes(engine_of(memory).store.as_bytes(), "kiln", fixed_clock)
        return memory_on(
            wb.Memory, Engine(store, vectorizer_for(original.embedder)), original.settings, 0
        )

    with sent_on(original) as first, sent_on(first) as second:
        assert rankings_of(second, QUERIES) == rankings_of(original, QUERIES)
        assert second.forget("n1") is True
        assert second.check() == []


def test_a_closed_memory_is_not_copied(memory, tmp_path):
    memory.close()
    for copy in (memory.backup, memory.fork):
        with pytest.raises(wb.StoreError, match="closed"):
            copy(tmp_path / "copy.db")
    assert not list(tmp_path.iterdir())
