"""No room: the write fails whole and says why, and works once there is room again."""

import random
import warnings

import pytest

import workbench as wb
from tests.store.faults import work
from tests.store.faults.children import ROUNDS, child, heard, limit_files_to
from tests.store.helpers import bytes_of, stored_ids
from workbench.engine import engine_of


def outcome_of(action):
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always", wb.ErasurePendingWarning)
        try:
            action()
        except wb.WorkbenchError as error:
            return str(error)
    return "pending" if any(w.category is wb.ErasurePendingWarning for w in warned) else "done"


def operate_without_room(pipe, path, operation, sizes):
    with work.opened(path, clock := work.Clock()) as memory:
        for size in sizes:
            limit_files_to(size)
            outcome = outcome_of(lambda: work.take_step(memory, clock, operation, 0))
            limit_files_to(None)
            pipe.send((outcome, work.state_of(memory, clock)))
            if outcome in ("done", "pending"):
                break
        work.take_step(memory, clock, operation, 1)
    pipe.send("closed")


@pytest.mark.parametrize("operation", work.OPERATIONS)
def test_a_write_without_room_changes_nothing_and_can_be_repeated(path, states_of, operation):
    states, rng = states_of(operation), random.Random(operation)
    sizes = [0, *sorted(rng.sample(range(120_000), 4 * ROUNDS)), None]
    with child(operate_without_room, path, operation, sizes) as (_, pipe):
        refusals = 0
        while (told := heard(pipe))[0] not in ("done", "pending"):
            assert "Free some disk space" in told[0]
            assert told[1] == states[0]
            refusals += 1
        assert refusals
        assert (told[1], heard(pipe)) == (states[1], "closed")
    assert work.sound_state_at(path) == states[2]


@pytest.mark.parametrize("in_ram", [False, True])
def test_a_store_that_may_not_grow_still_reads_and_forgets(path, in_ram):
    with work.opened(path) as on_disk, on_disk.fork() as fork:
        memory = fork if in_ram else on_disk
        before = work.state_of(memory)
        with engine_of(memory).store.database.connection() as db:
            db.execute(
                f"PRAGMA max_page_count = {db.execute('PRAGMA page_count').fetchone()[0] + 3}"
            )
        with pytest.raises(wb.StoreError, match=r"full.*Free some disk space"):
            memory.ingest(work.records("new", 200))
        assert work.state_of(memory) == before
        assert (memory.forget("old1"), memory.check()) == (True, [])


def forget_without_room(pipe, path):
    with work.opened(path) as memory:
        limit_files_to(path.stat().st_size - 20_000)
        pipe.send(outcome_of(lambda: memory.forget("old29")))
        pipe.send((stored_ids(memory), memory.check()))
        limit_files_to(None)
        memory.add("There is room again.")
        pipe.send(memory.check())


def test_an_erasure_without_room_is_pending_until_there_is_some(path):
    with child(forget_without_room, path) as (_, pipe):
        assert heard(pipe) == "pending"
        ids, [fault] = heard(pipe)
        assert ("old29" in ids, "pending" in fault, heard(pipe)) == (False, True, [])
    assert b"old29x" not in bytes_of(path)


def rescue(pipe, path, copy):
    limit_files_to(0)
    pipe.send(outcome_of(lambda: work.opened(path)))
    pipe.send(outcome_of(lambda: work.opened(copy.with_name("new.db"))))
    with work.opened(path, read_only=True) as memory:
        pipe.send(work.state_of(memory))
        limit_files_to(5_000)
        pipe.send(outcome_of(lambda: memory.backup(copy, overwrite=True)))
        pipe.send(outcome_of(lambda: memory.export(copy.with_suffix(".jsonl"))))


def test_a_full_disk_can_be_read_and_a_failed_copy_leaves_the_old_one(path, tmp_path, states_of):
    (tmp_path / "out").mkdir()
    copy = tmp_path / "out" / "copy.db"
    copy.write_bytes(b"The old copy.")
    with child(rescue, path, copy) as (_, pipe):
        to_write, to_create, state, backup, export = (heard(pipe) for _ in range(5))
    assert all("Free some disk space" in said for said in (to_write, to_create, backup, export))
    assert str(copy) in backup
    assert state == states_of("ingest")[0] == work.sound_state_at(path)
    assert copy.read_bytes() == b"The old copy."
    assert {file.name for file in copy.parent.iterdir()} <= {"copy.db", "new.db"}
    with work.opened(copy.with_name("new.db")) as memory:
        assert memory.check() == []


def write_each_format(pipe, folder):
    memory = wb.Memory(embedder=None)
    memory.ingest({"id": n, "text": f"Note {n}"} for n in range(50))
    report = wb.Report.load("musique")
    writers = {
        "memory": (memory.export, "jsonl json graphml csv parquet"),
        "report": (report.save, "parquet"),
        "table": (report.export, "csv md"),
        "settings": (memory.settings.save, "json"),
    }
    limit_files_to(100)
    said = []
    for name, (write, suffixes) in writers.items():
        for suffix in suffixes.split():
            with pytest.raises(wb.InvalidInputError) as raised:
                write(folder / f"{name}.{suffix}")
            said.append(str(raised.value))
    pipe.send(said)


def test_every_writer_says_that_the_disk_is_full_and_leaves_nothing(tmp_path):
    (tmp_path / "out").mkdir()
    with child(write_each_format, tmp_path / "out") as (_, pipe):
        said = heard(pipe)
    assert [text.endswith("Free some disk space and try again.") for text in said] == [True] * 9
    assert list((tmp_path / "out").iterdir()) == []
