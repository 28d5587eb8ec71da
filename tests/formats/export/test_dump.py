import json
import tempfile
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from itertools import count
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import workbench as wb
from tests.fakes import WordEmbedder
from tests.store.helpers import rankings_of

PIECES = ["Mara", "Heron", "Zoë", "東京", "🐦", " ", " ", "\0", "\u2028", "\x85", "\r\n", '"', "\\"]
texts = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)
node_ids = st.sampled_from(["a", "b", "c\0d", "🐦\u2028"])
names = st.sampled_from(["Mara", "Heron", "Zoë"])
shares = st.floats(0, 1)
zones = st.integers(-1439, 1439).map(lambda minutes: timezone(timedelta(minutes=minutes)))
values = st.none() | st.booleans() | st.integers() | st.floats(-1e300, 1e300) | texts
metadata = st.dictionaries(texts, values | st.lists(values, max_size=2), max_size=2)
records = st.fixed_dictionaries(
    {"text": texts},
    optional={
        "id": node_ids,
        "title": texts,
        "speaker": names,
        "at": st.datetimes(timezones=zones),
        "importance": shares,
        "metadata": metadata,
        "entities": st.lists(names, max_size=2),
        "vector": st.lists(st.floats(0.1, 1), min_size=4, max_size=4),
    },
)


def call(method, *arguments, **keywords):
    return st.tuples(st.just(method), st.tuples(*arguments), st.fixed_dictionaries(keywords))


steps = st.one_of(
    st.tuples(st.just("add"), st.just(()), records),
    call("ingest", st.lists(records, max_size=3)),
    call("file", texts),
    call("link", node_ids, node_ids, weight=shares, directed=st.booleans(), metadata=metadata),
    call("group", st.lists(node_ids, min_size=2, max_size=4, unique=True), label=texts),
    call("forget", node_ids),
    call("merge", names, names),
    call("ignore_entity", names),
    call("add_entity_rule", st.just("code"), st.sampled_from([r"Z\w+", "東."])),
    call("remove_entity_rule", st.just("date")),
)


def new_memory(has_embedder):
    ticks = count()
    return wb.Memory(
        embedder=WordEmbedder(dimension=4) if has_embedder else None,
        clock=lambda: datetime(2026, 1, 1, tzinfo=UTC) + timedelta(microseconds=next(ticks)),
    )


@settings(max_examples=50, deadline=None, derandomize=True, database=None)
@given(st.lists(steps, min_size=4, max_size=14), st.booleans())
def test_any_history_loads_back_equal(history, has_embedder):
    with (
        tempfile.TemporaryDirectory() as folder,
        new_memory(has_embedder) as memory,
        new_memory(has_embedder) as loaded,
    ):
        first, second, note = (Path(folder, name) for name in ("1.jsonl", "2.jsonl", "note.md"))
        memory.ingest({"id": i, "text": "Mara, Heron, Zoë"} for i in ("a", "b", "c\0d", "🐦\u2028"))
        for method, arguments, keywords in history:
            with suppress(wb.InvalidInputError, wb.UnknownIdError):
                if method == "file":
                    note.write_text(f"# One\n{arguments[0]}\n# Two\n[up](#one)", "utf-8")
                    memory.ingest(note)
                else:
                    getattr(memory, method)(*arguments, **keywords)
        memory.export(first)
        assert loaded.ingest(first).notes == []
        loaded.export(second)
        assert second.read_bytes() == first.read_bytes()
        for frame in ("nodes", "synapses", "hyperedges", "entity_rules"):
            assert getattr(loaded, frame).equals(getattr(memory, frame))
        assert rankings_of(loaded, ["Mara"]) == rankings_of(memory, ["Mara"])
        assert loaded.check() == []


@pytest.fixture
def path(tmp_path):
    return tmp_path / "dump.jsonl"


@pytest.fixture
def embedded(path):
    with wb.Memory(embedder=WordEmbedder()) as memory:
        memory.add("tea", id="a")
        memory.add("cups", id="b", vector=[1] * 64)
        memory.export(path)
    return path


def edit(path, wanted, **changes):
    lines = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    next(line for line in lines if line.get("table") == wanted).update(changes)
    path.write_text("\n".join(map(json.dumps, lines)))


@pytest.mark.parametrize(("name", "made"), [("words-64", set()), ("other", {"tea", "cups"})])
def test_vectors_are_reused_only_by_the_same_embedder(embedded, name, made):
    embedder = WordEmbedder(name)
    with wb.Memory(embedder=embedder) as memory:
        assert len(memory.ingest(embedded).notes) == len(made)
        assert {"tea", "cups"} & set(embedder.seen) == made
        assert memory.check() == []


def test_with_no_embedder_only_the_users_own_vectors_stay(embedded, other):
    assert "'words-64' dropped" in other.ingest(embedded).notes[0]
    assert other.recall("", vector=[1] * 64).ids == ["b"]


def test_an_edited_text_gets_a_new_vector(embedded):
    edit(embedded, "nodes", text="coffee")
    embedder = WordEmbedder()
    with wb.Memory(embedder=embedder) as memory:
        assert "made again" in memory.ingest(embedded).notes[0]
    assert "coffee" in embedder.seen


def test_metadata_deeper_than_a_file_may_nest_loads_back(memory, other, path):
    memory.add("tea", id="a", metadata=json.loads('{"a":' * 250 + "1" + "}" * 250))
    memory.export(path)
    other.ingest(path)
    assert other.get("a") == memory.get("a")


@pytest.mark.parametrize(
    ("table", "changes", "cause"),
    [
        (None, {"version": 99}, "newer"),
        (None, {"version": "1"}, "version must be a whole number"),
        (None, {"format": "other"}, "first line"),
        ("nodes", {"text": None}, "text must be a string"),
        ("nodes", {"id": "wb:entity:x"}, "entity's id"),
        ("nodes", {"id": "n"}, "twice"),
        ("nodes", {"importance": float("nan")}, "from 0 to 1"),
        ("nodes", {"origin": "moon"}, "origin must be"),
        ("nodes", {"memory_type": "vague"}, "memory_type"),
        ("nodes", {"at": "soon"}, "at must be"),
        ("nodes", {"links": [""]}, "each of links"),
        ("nodes", {"span": [1]}, "span must be"),
        ("nodes", {"names": [["a", "", "odd"]]}, "names must be"),
        ("nodes", {"metadata": [1]}, "metadata must be"),
        ("nodes", {"colour": 1}, "no field 'colour'"),
        ("nodes", {"table": "other"}, "'table' must be"),
        ("nodes", {"vectors": {"key": "", "data": "AAAAAA=="}}, "damaged"),
        ("nodes", {"vectors": {"key": "", "data": "AQAAAAAAwH8="}}, "damaged"),
        ("synapses", {"target": "gone"}, "'gone'"),
        ("synapses", {"target": "n"}, "two or more"),
        ("hyperedges", {"members": ["n"]}, "two or more"),
        ("entity_rules", {"value": "("}, "pattern"),
        ("entity_rules", {"kind": "odd"}, "kind must be"),
    ],
)
def test_a_damaged_dump_is_refused_whole(filled, other, path, table, changes, cause):
    filled.export(path)
    edit(path, table, **changes)
    with pytest.raises(wb.InvalidInputError, match=rf"dump\.jsonl.*{cause}"):
        other.ingest(path)
    assert other.revision == 0


@pytest.mark.parametrize(
    ("lost", "cause"), [(-1, "cut off"), (-2, "audit, but its last line counts"), (0, "first line")]
)
def test_a_dump_that_lost_a_line_is_refused(filled, other, path, lost, cause):
    filled.export(path)
    lines = path.read_bytes().splitlines(keepends=True)
    del lines[lost]
    path.write_bytes(b"".join(lines))
    with pytest.raises(wb.InvalidInputError, match=cause):
        other.ingest(path)
