"""A store that the reader may not write to, or whose folder it may not write to."""

import shutil
from contextlib import contextmanager

import pytest

import workbench as wb
from tests.store.faults import work
from tests.store.faults.children import child, drop_privileges, heard
from tests.store.helpers import stored_ids
from workbench.engine import engine_of

PROTECTIONS = {"file": (0o444, 0o755), "folder": (0o644, 0o555), "both": (0o444, 0o555)}


def protect(path, what):
    file_mode, folder_mode = PROTECTIONS.get(what, (0o644, 0o755))
    for file in path.parent.iterdir():
        file.chmod(file_mode)
    path.parent.chmod(folder_mode)


def serve(pipe, path):
    drop_privileges()
    names = {"path": path, "work": work, "stored_ids": stored_ids, "engine_of": engine_of}
    while True:
        try:
            pipe.send(eval(pipe.recv(), names))
        except wb.WorkbenchError as error:
            pipe.send(str(error))


@contextmanager
def guest(path, what):
    """Gives a function that evaluates an expression in a process without privileges."""
    protect(path, what)
    try:
        with child(serve, path) as (_, pipe):
            yield lambda expression: pipe.send(expression) or heard(pipe)
    finally:
        protect(path, None)


@contextmanager
def as_owner(path, what):
    protect(path, None)
    yield
    protect(path, what)


OPEN = "repr(memory := work.opened(path, read_only=True))"


@pytest.mark.parametrize("what", PROTECTIONS)
def test_a_protected_store_is_read_and_copied_and_left_as_it_was(path, states_of, what):
    before = path.read_bytes()
    with guest(path, what) as ask:
        assert "pass read_only=True" in ask("work.opened(path)")
        assert "30 passages" in ask(OPEN)
        assert ask("work.state_of(memory), memory.check()") == (states_of("ingest")[0], [])
        assert "without read_only" in ask("memory.add('More')")
        assert ask("memory.fork().forget('old1')") is True
        copy = ask("memory.backup(path.parent.with_name('copy.db'))")
        if what != "file":
            assert "may write to" in ask("memory.backup(path.with_name('copy.db'))")
    assert (list(path.parent.iterdir()), path.read_bytes()) == ([path], before)
    assert work.sound_state_at(copy) == states_of("ingest")[0]


@pytest.mark.parametrize("what", PROTECTIONS)
def test_a_guest_follows_what_the_owner_writes(path, what):
    with guest(path, what) as ask:
        ask(OPEN)
        assert ask("len(memory.recall('kiln').ids)") == 5
        with as_owner(path, what), work.opened(path) as owner:
            owner.add("A quince, after which the owner left.", id="first")
            owner.forget("old0")
        assert ask("memory.recall('quince').ids[0]") == "first"
        with as_owner(path, what):
            owner = work.opened(path)
        with owner:
            for name in ("second", "third"):
                owner.add(f"A medlar, the {name}.", id=name)
                assert ask(f"memory.recall('{name}').ids[0]") == name
            assert ask("work.state_of(memory)") == work.state_of(owner)


def test_a_read_that_the_owner_overtakes_is_refused_and_can_be_repeated(path):
    with guest(path, "both") as ask:
        ask(OPEN)
        ask("bool((reading := engine_of(memory).store.read()).__enter__())")
        with as_owner(path, "both"), work.opened(path) as owner:
            owner.ingest(work.records("new", 20))
        assert "changed while it was read" in ask("reading.__exit__(None, None, None)")
        assert ask("len(stored_ids(memory)), memory.check()") == (50, [])


@pytest.mark.parametrize("endings", [("", "-wal", "-shm"), ("", "-wal")], ids=["all", "no shm"])
def test_the_wal_of_a_protected_store_is_never_passed_over(path, tmp_path, endings):
    (tmp_path / "crashed").mkdir()
    crashed = tmp_path / "crashed" / "team.db"
    with work.opened(path) as memory:
        memory.add("Only the WAL holds this.", id="late")
        for end in endings:
            shutil.copy(f"{path}{end}", f"{crashed}{end}")
    with guest(crashed, "both") as ask:
        assert ("31 passages" if "-shm" in endings else "may write to") in ask(OPEN)
