"""KeyboardInterrupt, as from a notebook's stop button: the process lives on, with its memory."""

import inspect
import random
import sqlite3
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from jupyter_client.manager import start_new_kernel

import workbench as wb
from tests.store.faults import work
from tests.store.faults.children import PATIENCE, ROUNDS
from tests.store.helpers import stored_ids
from workbench.engine import engine_of
from workbench.store.sqlite.database import Database

EDGES = ("contextlib.py", "interrupts.py")


def interrupted(action, at=None, only=""):
    """Interrupt at the nth place where Python looks for signals: as a function starts, or as a
    built-in one returns. Gives the interrupt, and the file of each place passed."""
    places = []

    def look(frame, event, _):
        is_start = event == "call" and not frame.f_code.co_flags & inspect.CO_GENERATOR
        if (is_start or event == "c_return") and frame.f_code.co_filename.endswith(only):
            if len(places) == at:
                raise KeyboardInterrupt
            places.append(frame.f_code.co_filename)

    try:
        sys.setprofile(look)
        action()
    except KeyboardInterrupt as interrupt:
        return interrupt, places
    finally:
        sys.setprofile(None)
    return None, places


@contextmanager
def locked(path):
    with closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        yield


def assert_released(database):
    def can_lock():
        return database.lock.acquire(blocking=False) and not database.lock.release()

    with ThreadPoolExecutor(1) as other_thread, locked(database.path):
        assert other_thread.submit(can_lock).result()


def test_a_transaction_lets_go_wherever_the_interrupt_falls(path):
    def add_two():
        with database.transaction(write=True) as db:
            db.execute("INSERT INTO pending_erasures DEFAULT VALUES")
            db.execute("INSERT INTO pending_erasures DEFAULT VALUES")

    with closing(Database(path, read_only=False)) as database:
        for at in range(len(interrupted(add_two)[1]) - 1):
            # Held, as a notebook holds the last traceback and all its frames.
            interrupt, _ = interrupted(add_two, at)
            assert interrupt
            assert_released(database)
            with database.transaction(write=False) as db:
                assert db.execute("SELECT count(*) % 2 FROM pending_erasures").fetchall() == [(0,)]


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("action", ["write", "read", "recall", "learn", "merge"])
def test_a_memory_lets_go_at_each_edge_of_each_block(path, action):
    with wb.Memory(path.with_name("edges.db"), embedder=None) as memory:
        memory.add("Mara Lind fires the kiln.", id="kiln")
        trace, numbers = memory.recall("kiln"), iter(range(10**6))
        act = {
            "write": lambda: memory.add(f"Note {next(numbers)}."),
            "read": lambda: memory.get("kiln"),
            "recall": lambda: memory.recall("kiln"),
            "learn": lambda: memory.learn(trace),
            "merge": lambda: memory.merge("Mara Lind", f"Potter {next(numbers)}"),
        }[action]
        act()

        def edges_until(stop):
            """Counting only these keeps their numbers steady while the memory grows."""
            return interrupted(act, stop, only=EDGES)

        for at in range(len(edges_until(None)[1])):
            interrupt, _ = edges_until(at)  # Held, as a notebook holds it.
            assert_released(engine_of(memory).store.database)
            assert memory.get("kiln"), interrupt


# Python drops an interrupt that falls within a finaliser.
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("operation", work.OPERATIONS)
def test_an_interrupted_memory_goes_on_and_equals_a_reopened_one(
    template, tmp_path, states_of, operation
):
    states, rng = states_of(operation), random.Random(operation)

    @contextmanager
    def ready():
        clock = work.Clock()
        with work.opened(work.copy_of(template, tmp_path / "store"), clock) as memory:
            memory.recall("kiln")

            def step():
                work.take_step(memory, clock, operation, 0)
                memory.recall("The index catches up.")

            yield memory, clock, step

    with ready() as (_, _, step):
        places = interrupted(step)[1]
    # Blocks begin and end at few of all places, and that is where a lock can be left held.
    edges = [at for at, file in enumerate(places) if Path(file).name in EDGES]
    moments = rng.choices(range(len(places)), k=6 * ROUNDS) + rng.choices(edges, k=6 * ROUNDS)
    struck = 0
    for at in moments:
        with ready() as (memory, clock, step):
            struck += bool(interrupted(step, at)[0])
            assert_released(engine_of(memory).store.database)
            state = work.state_of(memory, clock)
            assert state in states[:2]
            assert state == work.sound_state_at(memory.path)
            if state == states[0]:
                step()
            work.take_step(memory, clock, operation, 1)
            assert work.state_of(memory, clock) == states[2]
    assert struck > len(moments) / 2


def test_a_callback_that_uses_the_memory_does_not_split_its_write(path):
    refusals = []

    class Nosy(work.Clock):
        memory = None

        def __call__(self):
            try:
                repr(self.memory)
            except wb.StoreError as error:
                refusals.append(str(error))
            return super().__call__()

    with work.opened(path, clock := Nosy()) as memory:
        before = work.state_of(memory)
        clock.memory = memory
        with pytest.raises(wb.UnknownIdError):
            memory.add("Half of this must not stay.", supersedes="nobody")
        assert "middle of another call" in refusals[0]
        assert work.state_of(memory) == before


STALLING = """
import sys, time
from tests.store.faults import work
from workbench.engine import engine_of
memory = work.opened({path!r})
memory.add("Acknowledged.", id="before")

def stall_in_mid_write():
    with engine_of(memory).store.database.connection() as db:
        start = db.total_changes

    def look(*_):
        if db.total_changes > start + 20:
            print("now", flush=True)
            for _ in range(12_000):
                time.sleep(0.01)

    sys.setprofile(look)
"""


def test_a_real_kernel_is_interrupted_in_a_write_and_in_the_queue_for_one(path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(path.parent / "ipython"))
    manager, client = start_new_kernel(startup_timeout=PATIENCE, cwd=Path(__file__).parents[3])

    def stop_when_told(message):
        if message["content"].get("text", "").startswith("now"):
            time.sleep(0.2)
            manager.interrupt_kernel()

    def outcome_of(code, timeout=PATIENCE):
        reply = client.execute_interactive(
            code, output_hook=stop_when_told, timeout=timeout, stop_on_error=False
        )
        return reply["content"].get("ename", "ok")

    try:
        assert outcome_of(STALLING.format(path=str(path))) == "ok"
        ingest = "stall_in_mid_write(); memory.ingest(work.records('lost', 50))"
        assert outcome_of(ingest) == "KeyboardInterrupt"
        with locked(path):
            # Were the wait deaf to it, the interrupt would come only after a minute.
            queued = "print('now', flush=True); memory.add('Never.', id='lost')"
            assert outcome_of(queued, timeout=40) == "KeyboardInterrupt"
        assert outcome_of("memory.add('Acknowledged too.', id='after')") == "ok"
        state = work.sound_state_at(path)
        assert outcome_of(f"assert repr(work.state_of(memory)) == {repr(state)!r}") == "ok"
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    with work.opened(path) as memory:
        assert {i for i in stored_ids(memory) if "old" not in i} == {"before", "after"}
