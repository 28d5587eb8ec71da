"""What was learned is kept, shared, dumped and erased."""

import json
import subprocess
import sys

import pytest

import workbench as wb
from tests.learning.helpers import QUERIES, bond, busy, in_order, learned_state, memory_of, row, use


def test_all_of_it_is_seen_by_a_second_memory_and_after_reopening(tmp_path):
    clock, path = wb.SimulatedClock(), tmp_path / "m.db"
    with wb.Memory(path, embedder=None, clock=clock) as second:
        second.recall("qaq")
        memory, _ = busy(path, clock=clock)
        state = learned_state(memory, QUERIES)
        assert learned_state(second, QUERIES) == state
        assert (second.phase, second.working_memory) == ("consolidate", ["e"])
        memory.close()
    with wb.Memory(path, clock=clock) as reopened:
        assert learned_state(reopened, QUERIES) == state


LEARNER = """
import sys
import workbench as wb
with wb.Memory(sys.argv[1], clock=wb.SimulatedClock()) as memory:
    trace = memory.spread(["a", "b"], depth=0)
    print(flush=True)
    input()
    for _ in range(30):
        memory.learn(trace)
"""


def test_two_processes_learning_at_once_lose_no_turn(tmp_path):
    memory, _ = memory_of("ab", tmp_path / "m.db")
    command, pipe = [sys.executable, "-c", LEARNER, str(memory.path)], subprocess.PIPE
    with memory, subprocess.Popen(command, stdin=pipe, stdout=pipe) as other:
        other.stdout.readline()
        other.stdin.write(b"\n")
        other.stdin.flush()
        use(memory, "ab", times=30)
        assert other.wait(60) == 0
        counts = row(memory, "a")["uses"], bond(memory, "a", "b")["coactivations"]
        assert (memory.stats()["turns"], *counts, memory.check()) == (60, 60, 60, [])


def test_a_read_only_memory_recalls_what_was_learned_and_refuses_to_learn(tmp_path):
    memory, clock = busy(tmp_path / "m.db")
    with memory, wb.Memory(memory.path, clock=clock, read_only=True) as reader:
        calls = {
            "learn": [reader.recall("qaq")],
            "reward": [1],
            "resolve": ["a", "b"],
            **{name: ["a"] for name in ("pin", "unpin", "archive", "restore", "hold")},
            **{name: [] for name in ("consolidate", "downscale", "release")},
            "__setattr__": ["phase", "explore"],
        }
        for name, arguments in calls.items():
            with pytest.raises(wb.WorkbenchError, match=r"read.only"):
                getattr(reader, name)(*arguments)
        assert learned_state(reader, QUERIES) == learned_state(memory, QUERIES)


def test_a_dump_holds_all_that_was_learned_and_learning_goes_on_from_it(tmp_path):
    memory, clock = busy()
    memory.export(tmp_path / "dump.jsonl")
    copy = wb.Memory(embedder=None, clock=clock)
    copy.ingest(tmp_path / "dump.jsonl")
    assert learned_state(copy, QUERIES) == learned_state(memory, QUERIES)
    clock.advance(3)
    for either in (memory, copy):
        either.reward(-1, turns=4)
        use(either, "abc", times=5)
        either.consolidate()
    assert learned_state(copy, QUERIES) == learned_state(memory, QUERIES)
    assert copy.check() == []


@pytest.mark.parametrize("how", ["forget", "source", "dropped from its file", "rewritten"])
def test_what_was_learned_from_a_passage_goes_with_it(tmp_path, how):
    file, store = tmp_path / "notes.jsonl", tmp_path / "store"
    store.mkdir()
    memory, clock = memory_of("abc", store / "m.db")

    def ingest(*records):
        file.write_text("".join(json.dumps(record) + "\n" for record in records))
        memory.ingest(file)

    kept = {"id": "kept", "text": "Kept."}
    ingest({"id": "zanzibar", "text": "The xylophone is hidden."}, kept)
    use(memory, ["b", "c", "zanzibar"], times=5)
    clock.advance(hours=2)
    in_order(memory, clock, ["zanzibar", "a"])
    memory.pin("zanzibar")
    memory.hold(["zanzibar", "b"])
    done = memory.consolidate()
    assert (len(done.groups), len(done.causes)) == (1, 1)
    {
        "forget": lambda: memory.forget("zanzibar"),
        "source": lambda: memory.forget(source=file),
        "dropped from its file": lambda: ingest(kept),
        "rewritten": lambda: ingest({"id": "zanzibar", "text": "All new."}, kept),
    }[how]()
    # After an edit the id stays, so that `forget` can still reach what quoted the passage.
    secrets = ["xylophone", "zanzibar"] if how in ("forget", "source") else ["xylophone"]
    memory.export(tmp_path / "dump.jsonl")
    seen = (tmp_path / "dump.jsonl").read_text() + str(learned_state(memory, QUERIES))
    assert not any(secret in seen for secret in secrets)
    assert ("zanzibar" in str(learned_state(memory, QUERIES))) == (how == "rewritten")
    assert "c" in memory.learned_neighbours("b")["id"]
    memory.reward(1, turns=20)
    memory.consolidate()
    assert memory.check() == []
    # Only `forget` promises to wipe the write-ahead log at once.
    if how not in ("forget", "source"):
        memory.close()
    stored = b"".join(path.read_bytes() for path in store.iterdir())
    memory.close()
    assert not any(secret.encode() in stored for secret in secrets)


def test_no_question_is_stored(tmp_path):
    memory, _ = memory_of("ab", tmp_path / "m.db")
    with memory:
        assert memory.learn(memory.recall("qaq xylophone"), useful="b").new_links == [("a", "b")]
    assert b"xylophone" not in (tmp_path / "m.db").read_bytes()
