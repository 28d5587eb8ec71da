"""Threads and processes that use one store at the same time."""

import itertools
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

import workbench as wb
from tests.store.faults import work
from tests.store.faults.children import PATIENCE, ROUNDS, child, heard
from tests.store.helpers import bytes_of, stored_ids
from workbench.engine import engine_of

TURNS = 8 * ROUNDS


def use_as_a_kernel(pipe, path, name):
    warnings.simplefilter("ignore", wb.ErasurePendingWarning)
    pipe.send("ready")
    pipe.recv()
    with work.opened(path) as memory:
        for i in range(TURNS):
            memory.ingest(work.records(f"{name}{i}-", 2))
            assert memory.recall(f"{name}{i}-0x").ids
            memory.learn(memory.spread([f"{name}{i}-0", f"{name}{i}-1"], depth=0))
            if i % 4 == 3:
                memory.forget(memory.add("A doomed note.", id=f"doomed-{name}"))
                memory.consolidate()
        pipe.send("written")
        pipe.recv()
        pipe.send(work.state_of(memory))


def test_four_processes_create_and_write_one_store_and_see_each_other(tmp_path):
    path = tmp_path / "team.db"
    with ExitStack() as stack:
        pipes = [stack.enter_context(child(use_as_a_kernel, path, name))[1] for name in "abcd"]
        for word in ("ready", "written"):
            assert [heard(pipe) for pipe in pipes] == [word] * 4
            for pipe in pipes:
                pipe.send("go")
        states = [heard(pipe) for pipe in pipes]
    assert states == [work.sound_state_at(path)] * 4
    with work.opened(path) as memory:
        written = itertools.product("abcd", range(TURNS), "01")
        assert set(stored_ids(memory)) == {f"{name}{i}-{half}" for name, i, half in written}
        assert memory.stats()["turns"] == 4 * TURNS
    assert b"doomed" not in bytes_of(path)


def write_pairs(memory, name, go_on, acknowledge):
    for i in itertools.count():
        memory.ingest(work.records(f"{name}{i}-", 2))
        acknowledge(f"{name}{i}-")
        if not go_on():
            return


def write_pairs_until_killed(pipe, path, name):
    write_pairs(work.opened(path), name, lambda: not pipe.poll(0.005), pipe.send)


def assert_whole_pairs(ids, acknowledged):
    firsts, seconds = ({i[:-1] for i in ids if i.endswith(end)} for end in ("-0", "-1"))
    assert firsts == seconds >= set(acknowledged)


def test_a_killed_writer_holds_up_nobody(path):
    acknowledged = []
    with work.opened(path, read_only=True) as reader:
        with child(write_pairs_until_killed, path, "steady") as (_, steady):
            for turn in range(4 * ROUNDS):
                with child(write_pairs_until_killed, path, f"victim{turn}-") as (_, victim):
                    acknowledged += [heard(victim), heard(victim), heard(steady)]
                assert_whole_pairs(stored_ids(reader), acknowledged)
        assert work.state_of(reader) == work.sound_state_at(path)


def test_copies_are_whole_while_a_thread_and_a_process_write(path, tmp_path):
    done, wrote, acknowledged = threading.Event(), threading.Semaphore(0), []

    def acknowledge(pair):
        acknowledged.append(pair)
        wrote.release()

    with (
        work.opened(path) as memory,
        child(write_pairs_until_killed, path, "process") as (_, pipe),
        ThreadPoolExecutor(1) as pool,
    ):
        writing = pool.submit(
            write_pairs, memory, "thread", lambda: not done.wait(0.005), acknowledge
        )
        try:
            for turn in range(4 * ROUNDS):
                assert wrote.acquire(timeout=PATIENCE)
                known = [heard(pipe), *acknowledged]
                backup = memory.backup(tmp_path / "copy.db", overwrite=True)
                with memory.fork() if turn % 2 else work.opened(backup) as copy:
                    assert_whole_pairs(stored_ids(copy), known)
                    assert copy.check() + copy.verify_audit() == []
        finally:
            done.set()
        writing.result()


@pytest.mark.parametrize("share", [True, False], ids=["one memory", "a memory each"])
def test_a_view_on_another_thread_shows_a_write_only_when_it_is_whole(path, share):
    midway, looking, looked = (threading.Event() for _ in range(3))

    def pause(statement):
        if statement == "COMMIT" and db.total_changes and not midway.is_set():
            midway.set()
            # A view of the same memory waits its turn; that of another is served at once.
            (looking if share else looked).wait(PATIENCE)

    def look():
        assert midway.wait(PATIENCE)
        looking.set()
        view.decay = 0.4
        looked.set()
        return sum(i.startswith("new") for i in view.trace.ids)

    with work.opened(path) as memory, work.opened(path) as other, ThreadPoolExecutor(1) as pool:
        view = wb.show((memory if share else other).recall("quince"))
        with engine_of(memory).store.database.connection() as db:
            db.set_trace_callback(pause)
        seen = pool.submit(look)
        memory.ingest({"id": f"new{i}", "text": f"Quince {work.THINGS[i]}."} for i in range(3))
        assert seen.result() == (3 if share else 0)
        view.decay = 0.5
        assert {"new0", "new1", "new2"} <= set(view.trace.ids)


def test_a_view_survives_every_kind_of_write_from_another_thread(path):
    def write():
        for number, operation in itertools.product(range(work.STEPS), work.OPERATIONS):
            assert moved.acquire(timeout=PATIENCE)
            work.take_step(memory, clock, operation, number)

    moved = threading.Semaphore(0)
    with work.opened(path, clock := work.Clock()) as memory, ThreadPoolExecutor(1) as pool:
        view = wb.show(memory.recall("Who checked the kiln?"))
        writing = pool.submit(write)
        for decay in itertools.cycle([0.3, 0.6, 0.9]):
            moved.release()
            view.decay = decay
            assert view.trace.settings.decay == decay
            if writing.done():
                break
        writing.result()
        view.refresh()
        clock.day = 0  # A view runs again at its trace's time.
        assert view.trace.ids == memory.recall("Who checked the kiln?", decay=decay).ids
        assert work.state_of(memory, clock) == work.sound_state_at(path)
