"""A store of every format still opens whole. scripts/freeze_format.py makes the files."""

import json
import sqlite3
from contextlib import closing

import pytest

import workbench as wb
from tests.store.frozen import FOLDER, WORKSPACES, contents_of, opened
from tests.store.helpers import sql
from workbench.store.sqlite.migrations import MIGRATIONS

VERSIONS = range(1, len(MIGRATIONS) + 1)
each_format = pytest.mark.parametrize("version", VERSIONS)


def run(script, path):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(f"PRAGMA synchronous = OFF; {script}")
    return path


def schema_of(path):
    rows = sql(path, "SELECT name, sql FROM sqlite_master WHERE sql IS NOT NULL")
    return {name: " ".join(text.split()) for name, text in rows}


@pytest.fixture
def frozen(version, tmp_path, private_cache):
    return run((FOLDER / f"{version}.sql").read_text("utf-8"), tmp_path / "frozen.db")


def test_every_format_has_its_files():
    wanted = {f"{version}.{suffix}" for version in VERSIONS for suffix in ("sql", "json", "jsonl")}
    assert {file.name for file in FOLDER.iterdir()} == wanted, "python -m scripts.freeze_format"


@each_format
def test_a_frozen_format_has_not_changed(frozen, version, tmp_path):
    built = run(";".join(MIGRATIONS[:version]), tmp_path / "built.db")
    assert sql(frozen, "PRAGMA user_version") == [(version,)]
    assert schema_of(built) == schema_of(frozen), "Append a migration; a released one is fixed."


@each_format
def test_a_frozen_store_can_be_read_without_being_changed(frozen, version):
    expected = json.loads((FOLDER / f"{version}.json").read_text("utf-8"))["words"]
    with wb.Memory(frozen, workspace="words", read_only=True) as memory:
        assert "noon" in memory.recall("When does the ferry leave?").ids
        assert [[t.question, t.reply] for t in memory.chat(conversation="quay").history] == (
            expected["chats"]["quay"]
        )
        with pytest.raises(wb.UnknownIdError):
            memory.get("nobody")
        memory.export(frozen.with_suffix(".jsonl"))
    assert sql(frozen, "PRAGMA user_version") == [(version,)]


@each_format
@pytest.mark.parametrize("workspace", WORKSPACES)
def test_a_frozen_store_opens_whole_and_can_be_used(frozen, version, workspace):
    expected = json.loads((FOLDER / f"{version}.json").read_text("utf-8"))[workspace]
    with opened(frozen, workspace) as memory:
        contents = contents_of(memory)
        assert {name: contents[name] for name in expected} == expected
        assert memory.check() + memory.verify_audit() == []
        # No word matches, so only the stored vectors can find these.
        vector, nearest = ([0, 1], "tide") if workspace == "words" else ([0, 1, 0, 1, 0], "ropes")
        assert memory.recall("?", vector=vector, depth=0).ids[0] == nearest
        memory.add("The ropes are tarred in March.", id="tar")
        memory.learn(memory.recall("When are the ropes tarred?"))
        memory.consolidate()
        assert memory.forget("ferry") is True
        assert memory.check() + memory.verify_audit() == []
    assert sql(frozen, "PRAGMA user_version") == [(len(MIGRATIONS),)]


@each_format
def test_a_frozen_dump_loads_whole(version):
    expected = json.loads((FOLDER / f"{version}.json").read_text("utf-8"))["words"]
    del expected["tasks"]  # No dump has them.
    with opened(None, "words") as memory:
        memory.ingest(FOLDER / f"{version}.jsonl")
        contents = contents_of(memory)
        assert {name: contents[name] for name in expected} == expected
        assert memory.check() + memory.verify_audit() == []
