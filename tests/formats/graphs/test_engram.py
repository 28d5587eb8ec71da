import json
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest

import workbench as wb
from tests.store.helpers import pairs

DAY = 1_767_225_600
COMMON = "id, content, memory_type, layer, created_at, working_strength, importance, pinned"


def create(db, table, columns, *rows):
    db.execute(f"CREATE TABLE {table} ({columns})")
    marks = ", ".join("?" * len(columns.split(",")))
    db.executemany(f"INSERT INTO {table} VALUES ({marks})", rows)


def rust_layout(db):
    later = "core_strength, consolidation_count, last_consolidated, source"
    create(
        db,
        "memories",
        f"{COMMON}, {later}, contradicts, contradicted_by, metadata",
        (*("a", "tea", "opinion", "core", "2026-01-01T02:00:00.000000001+02:00", 0.5, 0.3, 1),
         *(0.25, 2, DAY, "chat", "", "b", '{"mood": "calm"}')),
        ("b", "coffee", "opinion", "working", DAY, 1.0, 0.9, 0, 0.0, 0, None, "", "a", "", None),
        ("c", "milk", "dream", "archive", "some day", 1.0, 0.9, 0, 0.0, 0, None, "", "x", "", "{"),
    )  # fmt: skip
    accesses = ("a", DAY + 60.5), ("a", "2026-01-01T00:00:00Z"), ("a", str(DAY)), ("gone", DAY)
    create(db, "access_log", "memory_id, accessed_at", *accesses)
    create(
        db,
        "hebbian_links",
        "source_id, target_id, strength, coactivation_count, "
        "temporal_forward, temporal_backward, direction, created_at",
        ("b", "a", 0.9, 3, 0, 0, "bidirectional", DAY + 5),
        ("a", "b", 0.9, 4, 3, 1, "forward", DAY),
        ("a", "c", 0.0, 1, 0, 0, "bidirectional", DAY),
    )


@pytest.fixture
def db(tmp_path):
    (tmp_path / "in #1").mkdir()
    with closing(sqlite3.connect(tmp_path / "in #1/engram.db", isolation_level=None)) as opened:
        opened.execute("PRAGMA journal_mode = WAL")
        opened.execute("PRAGMA synchronous = OFF")
        yield opened


@pytest.fixture
def path(tmp_path):
    return tmp_path / "in #1/engram.db"


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_memories_keep_their_state_and_history(memory, db, path):
    rust_layout(db)
    notes = " ".join(memory.ingest(path).notes)
    tea, midnight = memory.get("a"), "2026-01-01T00:00:00+00:00"
    assert (tea.text, tea.memory_type, tea.importance, tea.source) == (
        "tea",
        "opinion",
        0.3,
        "chat",
    )
    assert tea.at == memory.get("b").at == datetime(2026, 1, 1, tzinfo=UTC)
    assert tea.metadata == {
        "mood": "calm",
        "engram": {
            "layer": "core",
            "working_strength": 0.5,
            "core_strength": 0.25,
            "pinned": True,
            "consolidation_count": 2,
            "last_consolidated": midnight,
            "accesses": [midnight, midnight, "2026-01-01T00:01:00.500000+00:00"],
        },
    }
    assert memory.get("b").source == f"{path.as_posix()}:memory 2"
    assert memory.get("c").metadata.items() >= {"memory_type": "dream", "metadata": "{"}.items()
    assert all(word in notes for word in ("'some day'", "'x'", "deleted memories"))


def test_mirror_rows_and_contradictions_fold(memory, db, path):
    rust_layout(db)
    memory.ingest(path)
    assert memory.learned_neighbours("a").select("id", "month", "coactivations").rows() == [
        ("b", 0.9, 4)
    ]
    assert pairs(memory, "contradiction") == {("b", "a")}
    memory.export(dump := path.with_name("dump.jsonl"))
    bonds = [line for line in map(json.loads, dump.read_text().splitlines()) if "is_link" in line]
    assert [(bond["target"], bond["is_link"]) for bond in bonds] == [("b", True), ("c", False)]
    assert bonds[0]["metadata"] == {
        "coactivation_count": 4,
        "temporal_forward": 3,
        "temporal_backward": 1,
        "direction": "forward",
        "created_at": "2026-01-01T00:00:00+00:00",
    }


def test_traces_go_on_counting_and_a_second_import_does_not_reset_them(memory, db, path):
    rust_layout(db)
    memory.ingest(path)
    state = memory.retention.filter(id="a").select("layer", "pinned", "uses", "working", "core")
    assert state.row(0) == ("core", True, 3, 0.5, 0.25)
    assert memory.recall("tea").why("a").factors["pinned"] > 1
    memory.learn(memory.recall("tea", k=1))
    revision = memory.revision
    memory.ingest(path)
    assert (memory.revision, memory.retention.filter(id="a")["uses"].item()) == (revision, 4)


def test_the_early_python_layout(memory, db, path):
    rows = [(i, i, "factual", "working", DAY, 1.0, 0.3, 0, "notes.md", "Short", "t") for i in "ab"]
    create(db, "memories", f"{COMMON}, source_file, summary, tokens", *rows)
    links = ("a", "kiln", "uses"), ("b", "kiln", "")
    create(db, "graph_links", "memory_id, node_id, relation", *links)
    create(db, "hebbian_links", "source_id, target_id, strength", ("a", "b", 1.0))
    memory.ingest(path)
    node = memory.get("a")
    assert (node.source, node.metadata["engram"]["summary"]) == ("notes.md", "Short")
    assert node.metadata["engram_relations"] == [["kiln", "uses"]]
    assert pairs(memory, "mentions") == {("a", "wb:entity:kiln"), ("b", "wb:entity:kiln")}


def test_the_layout_with_namespaces_and_entities(memory, db, path):
    row = ("a", "hot", "factual", "working", DAY, 1.0, 0.3, 0, "studio")
    create(db, "memories", f"{COMMON}, namespace", row)
    entities = ("e1", "Mercury", "planet"), ("e2", "Mercury", "metal"), ("e3", "Sun", "star")
    create(db, "entities", "id, name, entity_type", *entities)
    create(db, "memory_entities", "memory_id, entity_id", ("a", "e1"), ("a", "e2"))
    relation = ("e1", "e3", "orbits", 0.5)
    create(db, "entity_relations", "source_id, target_id, relation, confidence", relation)
    create(db, "memory_embeddings", "memory_id, embedding", ("a", "[1, 0]"))
    report = memory.ingest(path)
    assert memory.get("a").metadata["engram"]["namespace"] == "studio"
    assert [name[:2] for name in memory.get("a").names] == [entity[1:] for entity in entities[:2]]
    assert pairs(memory, "orbits") == {("e1", "e3")}
    assert "Embeddings left out" in report.notes[0]


def test_a_closed_database_and_its_folder_stay_as_they_were(memory, db, path):
    rust_layout(db)
    db.close()
    before = contents(path.parent)
    path.parent.chmod(0o555)
    try:
        assert memory.ingest(path).added == 3
    finally:
        path.parent.chmod(0o755)
    assert contents(path.parent) == before


@pytest.mark.parametrize("ends", [["", "-wal"], ["", "-wal", "-shm"]])
def test_rows_still_in_a_wal_are_seen_and_left_there(memory, db, path, tmp_path, ends):
    rust_layout(db)
    (left := tmp_path / "left").mkdir()
    for end in ends:
        shutil.copyfile(f"{path}{end}", left / f"e.sqlite3{end}")
    before = contents(left)
    assert memory.ingest(left / "e.sqlite3").added == 3
    assert contents(left) == before


def test_other_databases_are_refused(memory, db, path, tmp_path):
    create(db, "memories", "id, photo")
    with pytest.raises(wb.InvalidInputError, match=r"engram\.db.*neither Engram nor SCE.*memories"):
        memory.ingest(path)
    (tmp_path / "text.sqlite").write_text("no database " * 20)
    with pytest.raises(wb.InvalidInputError, match=r"text\.sqlite cannot be read as a SQLite"):
        memory.ingest(tmp_path / "text.sqlite")
