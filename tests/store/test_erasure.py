"""After `forget`, nothing of the forgotten is left on disk or in RAM."""

import gc
import random
import re
import sqlite3
from contextlib import closing
from types import FunctionType, ModuleType

import numpy as np
import pytest

import workbench as wb
from tests.fakes import WordEmbedder
from tests.store.helpers import bytes_of, sql
from workbench.text import words


class Marking:
    """Its vectors hold a value that tells a doomed passage from a kept one."""

    name = "marking"

    def encode(self, texts):
        return [[3, 4, 0, 0] if "doomed" in text else [0, 0, 5, 12] for text in texts]


DOOMED_VECTOR = (np.float32([3, 4]) / np.float32(5)).tobytes()
KEPT_VECTOR = (np.float32([5, 12]) / np.float32(13)).tobytes()


def test_no_byte_is_left_of_10_000_of_20_000_passages(tmp_path):
    rng = random.Random(0)
    names = [f"{fate}{i:05}" for i in range(10_000) for fate in ("doomed", "kept")]
    rng.shuffle(names)
    doomed = [f"id-{name}" for name in names if name.startswith("doomed")]
    with wb.Memory(tmp_path / "team.db", embedder=Marking()) as memory:
        memory.ingest(
            {
                "id": f"id-{name}",
                "title": f"title-{name}",
                "text": f"text-{name} " * rng.choice([1, 2, 5, 9, 20] * 20 + [600]),
                "metadata": {"note": f"meta-{name}"},
            }
            for name in names
        )
        memory.link(doomed[0], "id-kept00001", metadata={"why": "doomed link"})
        memory.group([doomed[1], "id-kept00001"], label="doomed group")
        assert DOOMED_VECTOR in bytes_of(memory.path)

        assert memory.forget(doomed) is True

        left = bytes_of(memory.path)
        assert b"doomed" not in left
        assert DOOMED_VECTOR not in left
        assert len(set(re.findall(rb"title-kept\d{5}", left))) == 10_000
        assert KEPT_VECTOR in left
        assert memory.check() == []


def test_earlier_versions_of_a_forgotten_text_go_too(tmp_path):
    with wb.Memory(tmp_path / "team.db", embedder=None) as memory:
        memory.add("doomed draft " * 2000, id="a")
        memory.add("Harmless.", id="a")
        memory.forget("a")
        assert b"doomed" not in bytes_of(memory.path)


def held_by(*roots):
    """The text and array contents that these objects keep alive."""
    seen, waiting, found = set(), list(roots), []
    while waiting:
        item = waiting.pop()
        if id(item) in seen or isinstance(item, type | ModuleType | FunctionType):
            continue
        seen.add(id(item))
        if isinstance(item, str):
            found.append(item.lower().encode())
        elif isinstance(item, bytes | np.ndarray):
            found.append(bytes(item))
        waiting += [*item, *item.values()] if isinstance(item, dict) else gc.get_referents(item)
    return b"\0".join(found)


def test_nothing_is_left_in_ram(tmp_path):
    (tmp_path / "doomed.md").write_text("# Doomed Plan\nSee [it](doomed2.md).\n## Part\nDoomed.")
    with wb.Memory(embedder=Marking()) as memory:
        memory.add("Mara keeps the kiln.", id="kept")
        gone = [
            *memory.ingest(tmp_path / "doomed.md").ids,
            memory.add("Mara met Doomed Smith, doomed.", id="doomed", title="Doomed Project"),
            memory.add("Hello", speaker="Doomedspeaker", thread="doomed thread"),
        ]
        memory.link("kept", "doomed", kind="doomed kind")
        memory.group(["kept", "doomed"], label="doomed group")
        assert memory.recall("Who is doomed?").ids
        roots = memory, words.fold, words.terms_of_word, words._caches, words._remembered_piece
        assert b"doomed smith" in held_by(*roots)
        assert DOOMED_VECTOR in held_by(*roots)

        memory.forget(gone)

        left = held_by(*roots)
        assert b"doom" not in left
        assert DOOMED_VECTOR not in left
        assert b"mara" in left


def test_vectors_leave_the_disk_cache(tmp_path, private_cache):
    with wb.Memory(tmp_path / "team.db") as memory:
        memory.add("The kiln stays.", id="kept")
        memory.add("A first secret.", id="doomed")
        [kept], [first] = sql(memory.path, "SELECT vectors FROM vectors ORDER BY node")
        memory.add("A second secret.", id="doomed")
        [[key, second]] = sql(memory.path, "SELECT content_hash, vectors FROM vectors WHERE node=2")
        cache = private_cache / "vectors.db"
        assert all(vector[:64] in bytes_of(cache) for vector in (kept, first, second))

        memory.forget("doomed")

        left = bytes_of(cache) + bytes_of(memory.path)
        assert not any(trace in left for trace in (first[:64], second[:64], key))
        assert sql(cache, "SELECT vectors FROM cache") == [(kept,)]


@pytest.mark.parametrize("finisher", ["write", "open"])
def test_a_blocked_erasure_warns_and_finishes_later(tmp_path, finisher):
    path = tmp_path / "team.db"
    memory = wb.Memory(path, embedder=WordEmbedder())
    memory.add("A doomed secret.", id="a")
    # This connection stays open, or SQLite would tidy up when the last one closed.
    with closing(sqlite3.connect(path, isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM nodes").fetchall()
        with pytest.warns(wb.ErasurePendingWarning, match="next write or open"):
            assert memory.forget("a") is False
        assert memory.recall("doomed secret").ids == []
        assert "pending" in memory.check()[0]
        reader.execute("COMMIT")
        if finisher == "write":
            memory.add("Something else.")
        else:
            memory.close()
            memory = wb.Memory(path)
        with memory:
            assert memory.check() == []
            assert b"doomed" not in bytes_of(path)
