"""A process is killed in mid-work. What it had acknowledged is there, and nothing is half done."""

from functools import partial

import pytest

import workbench as wb
from tests.store.faults import work
from tests.store.faults.killing import kills
from tests.store.helpers import bytes_of, dump, sql, stored_ids
from workbench.index import saved_index
from workbench.store.sqlite import migrations

LATER = """
    ALTER TABLE nodes ADD COLUMN shout TEXT;
    UPDATE nodes SET shout = upper(text);
    CREATE TABLE pairs AS SELECT a.id AS a, b.text AS b FROM nodes AS a, nodes AS b;
    CREATE INDEX pairs_by_text ON pairs (b);
    DELETE FROM pairs WHERE a < 'old2'
"""


@pytest.fixture
def fresh(template, tmp_path):
    return partial(work.copy_of, template, tmp_path / "store")


@pytest.fixture
def nowhere(fresh):
    def free_path():
        path = fresh()
        path.unlink()
        return path

    return free_path


def operate(step, path, operation):
    # As in a large store, each read after a write saves the index, and kills fall there too.
    saved_index.WORTH_SAVING = 1
    clock = work.Clock()
    memory = work.opened(path, clock)
    memory.recall("kiln")
    assert list(path.parent.glob("*-index-*"))
    for number in range(work.STEPS):
        with step():
            work.take_step(memory, clock, operation, number)
            memory.recall("kiln")
    return memory


@pytest.mark.parametrize("operation", work.OPERATIONS)
def test_a_killed_operation_is_all_or_nothing(fresh, states_of, operation):
    states = states_of(operation)
    for path, acknowledged in kills(operate, fresh, operation):
        with wb.Memory(path, embedder=None, read_only=True) as first_look:
            revision = first_look.revision
        state = work.sound_state_at(path)
        assert state in states[acknowledged : acknowledged + 2]
        assert state["revision"] == revision
        if operation == "forget":
            left = bytes_of(path)
            gone = [f"old{i}x".encode() not in left for i in range(work.STEPS)]
            assert gone == [i < states.index(state) for i in range(work.STEPS)]


def ingest_folder(step, path, _, folder):
    from workbench.ingest import pipeline

    pipeline._PASSAGES_PER_WRITE = 8
    memory = work.opened(path)
    with step():
        memory.ingest(folder)
    return memory


def test_a_killed_ingest_of_a_folder_leaves_whole_files_and_can_be_finished(fresh, tmp_path):
    folder = tmp_path / "notes"
    folder.mkdir()
    for file in range(8):
        parts = (f"# Part {file}.{i}\n{work.PEOPLE[i]} signed it.\n" for i in range(4))
        (folder / f"{file}.md").write_text("\n".join(parts), encoding="utf-8")
    with work.opened(fresh()) as memory:
        assert len(memory.ingest(folder).ids) == 32
        complete = work.state_of(memory)
    for path, _ in kills(ingest_folder, fresh, "folder", folder):
        per_file = sql(path, "SELECT count(*) FROM nodes WHERE file IS NOT NULL GROUP BY file")
        assert set(per_file) <= {(4,)}
        with work.opened(path) as memory:
            assert memory.check() == []
            memory.ingest(folder)
            state = work.state_of(memory)
        assert (state["rows"], state["recall"]) == (complete["rows"], complete["recall"])


def migrate(step, path):
    migrations.MIGRATIONS += (LATER,)
    with step():
        return work.opened(path)


def test_a_killed_migration_leaves_the_old_format_or_the_new(fresh, template, monkeypatch):
    old, state = dump(template), work.sound_state_at(fresh())
    current = len(migrations.MIGRATIONS)
    monkeypatch.setattr(migrations, "MIGRATIONS", (*migrations.MIGRATIONS, LATER))
    work.opened(path := fresh()).close()
    new = dump(path)
    for path, _ in kills(migrate, fresh):
        [(version,)] = sql(path, "PRAGMA user_version")
        assert (version, dump(path)) in [(current, old), (current + 1, new)]
        assert work.sound_state_at(path) == state
        assert dump(path) == new


def create(step, path):
    with step():
        return work.opened(path)


def test_a_store_whose_creation_was_killed_can_be_opened_and_used(nowhere):
    for path, _ in kills(create, nowhere):
        with work.opened(path) as memory:
            memory.add("The kiln is lit.", id="kiln")
            assert (stored_ids(memory), memory.check()) == (["kiln"], [])


def back_up(step, path):
    memory = work.opened(path)
    with step():
        memory.backup(path.with_name("copy.db"), overwrite=True)
    return memory


def test_a_killed_backup_leaves_the_old_copy_or_the_new(fresh):
    def with_old_copy():
        path = fresh()
        path.with_name("copy.db").write_bytes(b"The old copy.")
        return path

    state = work.sound_state_at(fresh())
    for path, _ in kills(back_up, with_old_copy):
        copy = path.with_name("copy.db")
        assert copy.read_bytes() == b"The old copy." or work.sound_state_at(copy) == state
        assert sql(path, "PRAGMA integrity_check") == [("ok",)]
