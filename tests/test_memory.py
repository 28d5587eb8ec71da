"""What `Memory` stores, and what it refuses."""

import asyncio
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

import workbench as wb
from tests.store.helpers import dump, pairs


def test_every_field_survives_reopening(tmp_path):
    fields = {
        "id": 'it\'s "Zoë"\0 🎨',
        "title": "北京",
        "kind": "preference",
        "memory_type": "opinion",
        "importance": 0.0,
        "at": datetime.fromisoformat("2026-03-01T23:30-05:00"),
        "source": "chat",
        "metadata": {"tags": ["a", 1, None]},
        "speaker": "Ann",
        "thread": "standup",
    }
    with wb.Memory(tmp_path / "team.db", embedder=None) as memory:
        memory.group([memory.add(" Tea,\r\nnot\0coffee. ", **fields), memory.add("Other", id="z")])
    with wb.Memory(tmp_path / "team.db") as memory:
        node = memory.get(fields["id"])
        assert {name: getattr(node, name) for name in fields} == fields
        assert (node.text, node.origin) == (" Tea,\r\nnot\0coffee. ", "user")
        assert memory.hyperedges["members"].to_list() == [[fields["id"], "z"]]
        assert memory.check() == []


def test_replacing_a_node_keeps_its_links_and_its_first_time():
    times = [datetime(2026, 1, 1, tzinfo=UTC)]
    with wb.Memory(embedder=None, clock=lambda: times[-1]) as memory:
        memory.link(memory.add("Tea", id="a", title="Drinks"), memory.add("Cups", id="b"))
        times.append(times[0] + timedelta(days=1))
        memory.add("Coffee", id="a")
        node = memory.get("a")
        assert (node.text, node.title, node.created, node.updated) == ("Coffee", None, *times)
        assert (memory.recall("tea").ids, memory.recall("coffee").ids) == ([], ["a", "b"])


def test_only_a_change_raises_the_revision(memory):
    for _ in range(2):
        ends = memory.add("Tea"), memory.add("Cups", at="2026-03-01", metadata={"n": 1.5})
        memory.link(*ends)
        memory.group(ends)
        memory.forget([])
        memory.ingest([])
        assert memory.revision == 4


def test_values_that_python_calls_equal_still_update(memory):
    memory.add("Tea", id="a", metadata={"done": 1})
    memory.add("Tea", id="a", metadata={"done": True})
    assert memory.get("a").metadata["done"] is True
    memory.add("Tea", id="a", at="2026-03-02T04:00Z")
    memory.add("Tea", id="a", at="2026-03-01T23:00-05:00")
    assert memory.get("a").at.day == 1


def test_metadata_is_copied_in_and_out(memory):
    metadata = {"tags": ["a"], "n": np.int64(3)}
    memory.add("Tea", id="a", metadata=metadata)
    metadata["tags"].append("b")
    memory.get("a").metadata["tags"].append("c")
    assert memory.get("a").metadata == {"tags": ["a"], "n": 3}


def test_a_superseded_node_stays_as_history(memory):
    memory.add("Ann prefers tea.", id="tea")
    memory.add("Ann prefers coffee.", id="coffee", supersedes="tea")
    assert pairs(memory, "supersedes") == {("coffee", "tea")}
    assert memory.get("tea").text == "Ann prefers tea."


BAD_WRITES = [
    (lambda m: m.add(None), "text must be a string"),
    (lambda m: m.add(b"tea"), "text must be a string"),
    (lambda m: m.add("\ud83d"), "Remove or replace"),
    (lambda m: m.add("x", id=" "), "at least one character"),
    (lambda m: m.add("x", id=["a"]), "id must be a string"),
    (lambda m: m.add("x", id="wb:entity:mara"), "Choose another id"),
    (lambda m: m.add("x", importance=1.5), "from 0 to 1"),
    (lambda m: m.add("x", importance=float("nan")), "from 0 to 1"),
    (lambda m: m.add("x", importance=10**400), "from 0 to 1"),
    (lambda m: m.add("x", memory_type="vague"), "one of factual"),
    (lambda m: m.add("x", at="01/02/2026"), "ISO 8601"),
    (lambda m: m.add("x", at="0001-01-01T00:00+05:00"), "ISO 8601"),
    (lambda m: m.add("x", metadata=["a"]), "must be a dict"),
    (lambda m: m.add("x", metadata={"a": {1}}), "only JSON values"),
    (lambda m: m.add("x", metadata={"a": float("inf")}), "finite numbers"),
    (lambda m: m.add("x", id="a", supersedes="nope"), "memory.nodes lists"),
    (lambda m: m.add("x", id="a", supersedes="a"), "two different nodes"),
    (lambda m: m.ingest(None), "takes a file"),
    (lambda m: m.ingest(""), "Check the path"),
    (lambda m: m.ingest("A sentence to keep. " * 500), r"use add\(text\)"),
    (lambda m: m.ingest("a\0b"), "Check the path"),
    (lambda m: m.ingest([{"text": "x"}, 3]), "Record 2: expected a dict"),
    (lambda m: m.ingest([{"body": "x"}]), "Put the passage there.*body"),
    (lambda m: m.ingest([{"id": 1, "text": "x"}, {"id": "1", "text": "y"}]), "id of its own"),
    (lambda m: m.ingest([{"text": "x"}], chunk_size=0), "8 or more"),
    (lambda m: m.link("a", "nope"), "memory.nodes lists"),
    (lambda m: m.link("a", "wb:entity:mara"), "add a node of your own"),
    (lambda m: m.link("a", "a"), "two different nodes"),
    (lambda m: m.link("a", None), "must be a string"),
    (lambda m: m.link("a", "b", weight=-0.1), "from 0 to 1"),
    (lambda m: m.link("a", "b", weight="1"), "from 0 to 1"),
    (lambda m: m.link("a", "b", kind=""), "at least one character"),
    (lambda m: m.link("a", "b", directed="no"), "True or False"),
    (lambda m: m.unlink("a"), r"id that link\(\)"),
    (lambda m: m.unlink("a", "b", kind="cites"), "memory.synapses lists"),
    (lambda m: m.unlink("a", "b", kind=["cites"]), "kind must be a string"),
    (lambda m: m.group("ab"), "two or more ids"),
    (lambda m: m.group(["a", "a"]), "two or more ids"),
    (lambda m: m.group(["a", "b", "nope"]), "memory.nodes lists"),
    (lambda m: m.group(["a", "b"], weight=2), "from 0 to 1"),
    (lambda m: m.group(["a", "b"], salience=2), "from 0 to 1"),
    (lambda m: m.group(["a", "b"], label=3), "must be a string"),
    (lambda m: m.ungroup("nope"), r"group\(\) returned"),
    (lambda m: m.forget(["a", "nope"]), "memory.nodes lists"),
    (lambda m: m.forget("wb:entity:mara"), "change those"),
    (lambda m: m.forget(None), "either ids, or source="),
    (lambda m: m.reembed(3), "None for words only"),
]


@pytest.mark.parametrize(("write", "advice"), BAD_WRITES)
def test_bad_input_says_what_to_do_and_changes_nothing(tmp_path, write, advice):
    with wb.Memory(tmp_path / "team.db", embedder=None) as memory:
        memory.link(memory.add("We met Mara.", id="a"), memory.add("Cups", id="b"))
        before = dump(memory.path)
        with pytest.raises(wb.WorkbenchError, match=advice):
            write(memory)
        assert dump(memory.path) == before


@pytest.mark.parametrize(
    "option",
    [
        {"workspace": ""},
        {"embedder": ""},
        {"embedder": object()},
        {"settings": {"decay": 0.5}},
        {"clock": datetime.now},
        {"seed": -1},
        {"read_only": "no"},
    ],
    ids=lambda option: next(iter(option)),
)
def test_a_bad_option_is_named_and_creates_no_file(tmp_path, option):
    with pytest.raises(wb.InvalidInputError, match=next(iter(option))):
        wb.Memory(tmp_path / "team.db", **option)
    assert not list(tmp_path.iterdir())


def test_writing_works_inside_a_running_event_loop(memory):
    async def cell():
        return memory.forget(memory.ingest([{"text": "Tea"}]).ids)

    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(asyncio.run, cell()).result() is True


def test_nothing_heavy_loads_before_it_is_needed():
    script = """
import sys, workbench as wb
wb.Memory().recall("An empty memory needs no model")
memory = wb.Memory(embedder=None)
memory.ingest([{"text": "Mara fires the kiln."}])
memory.forget(memory.recall("kiln").ids)
heavy = "torch sentence_transformers igraph altair anywidget ipywidgets workbench.widgets"
print(*(name for name in heavy.split() if name in sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""
