"""Files that were cut short, overwritten, moved or deleted behind the store's back."""

import os
import random
import shutil
from pathlib import Path

import pytest

import workbench as wb
from tests.store.faults import work
from tests.store.faults.children import ROUNDS
from tests.store.helpers import bytes_of, stored_ids


@pytest.fixture
def crashed(path, tmp_path):
    """Makes the files that a crash leaves after some ingests, which only the WAL holds."""
    with work.opened(path, clock := work.Clock()) as memory:
        for number in range(work.STEPS):
            work.take_step(memory, clock, "ingest", number)
        data, log = path.read_bytes(), Path(f"{path}-wal").read_bytes()

    def left(store_share=1.0, log_share=1.0):
        copy = work.copy_of(path, tmp_path / "crashed")
        copy.write_bytes(data[: int(len(data) * store_share)])
        Path(f"{copy}-wal").write_bytes(log[: int(len(log) * log_share)])
        return copy

    return left


@pytest.mark.parametrize("read_only", [False, True])
def test_a_store_cut_anywhere_is_refused_and_left_alone(path, read_only):
    data, rng = path.read_bytes(), random.Random(0)
    for end in [*rng.sample(range(1, len(data)), 20 * ROUNDS), *range(4096, len(data), 4096)]:
        path.write_bytes(data[:end])
        with pytest.raises(wb.StoreError, match=r"backup|not a workbench store"):
            work.opened(path, read_only=read_only)
        assert path.read_bytes() == data[:end]


def test_a_cut_wal_gives_an_earlier_state_and_never_half_of_one(crashed, states_of):
    states, rng = states_of("ingest"), random.Random(0)
    shares = sorted([0, 1, *(rng.random() for _ in range(6 * ROUNDS))])
    reached = [states.index(work.sound_state_at(crashed(log_share=share))) for share in shares]
    assert reached == sorted(reached)
    assert (reached[0], reached[-1]) == (0, work.STEPS)


def test_an_emptied_store_with_a_wal_is_not_taken_for_a_new_one(crashed):
    path = crashed(store_share=0)
    before = bytes_of(path)
    with pytest.raises(wb.StoreError, match="cut short"):
        work.opened(path)
    assert bytes_of(path) == before


def test_a_store_cut_after_a_crash_is_whole_or_says_that_it_is_not(crashed, states_of):
    rng, noticed = random.Random(0), 0
    for _ in range(10 * ROUNDS):
        try:
            memory = work.opened(crashed(store_share=rng.random()))
        except wb.StoreError as error:
            noticed += "backup" in str(error)
            continue
        with memory:
            if memory.check():
                noticed += 1
            else:
                assert work.state_of(memory) == states_of("ingest")[-1]
    assert noticed


def test_check_lists_a_zeroed_page_and_does_not_raise(path):
    data, listed = path.read_bytes(), 0
    for start in range(4096, len(data), 4096):
        path.write_bytes(data[:start] + bytes(4096) + data[start + 4096 :])
        try:
            memory = work.opened(path, read_only=True)
        except wb.StoreError as error:
            assert "backup" in str(error)  # noqa: PT017 - only some pages are needed to open it
            continue
        with memory:
            assert "backup" in " ".join(memory.check())
            listed += 1
    assert listed > 20


def test_a_store_cut_while_it_is_open_says_so_and_is_not_backed_up(path, tmp_path):
    with work.opened(path) as memory:
        os.truncate(path, 20_000)
        for use in (lambda: memory.recall("kiln"), lambda: memory.backup(tmp_path / "copy.db")):
            with pytest.raises(wb.StoreError, match=r"team\.db.*damaged or cut short"):
                use()
    assert not list(tmp_path.glob("*copy*"))


@pytest.mark.parametrize("mishap", ["deleted", "moved", "replaced"])
def test_a_store_that_lost_its_file_takes_no_writes_and_can_be_saved(path, template, mishap):
    with work.opened(path) as memory:
        memory.add("Acknowledged.", id="late")
        if mishap == "moved":
            path.rename(path.with_name("elsewhere.db"))
        else:
            path.unlink()
        if mishap == "replaced":
            shutil.copy(template, path)
        with pytest.raises(wb.StoreError, match=r"moved, replaced or deleted.*backup"):
            memory.add("This would be lost.")
        saved = memory.backup(path.with_name("saved.db"))
    with work.opened(saved) as memory:
        assert ("late" in stored_ids(memory), memory.check()) == (True, [])
