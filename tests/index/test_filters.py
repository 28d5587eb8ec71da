"""What the index says of `where` is what the filter says of each node."""

import random
from decimal import Decimal

import numpy as np
import pytest

import workbench as wb
from workbench.engine import index_of
from workbench.evaluation.speed.synthetic import synthetic_vectors
from workbench.graph import where
from workbench.graph.where import Where
from workbench.index import vectors
from workbench.index.arrays import freeze
from workbench.recall import cosines
from workbench.recall.matching import Allowed

VALUES = [1, 1.0, True, 0, 0.5, "1", "None", "", None, [], [1, "a"], [None], [[2]], {"a": 1}, 2**70]
SOURCES = ["a/b.md:3", "a//b.md", "./a/c.txt:page 2", "http://h:80/x", "[a].md", "é", ":1", None]
PATTERNS = [
    "a",
    "b.md",
    "a/b.md:3",
    "*.md",
    "?/c.*",
    "http://h/x",
    "[a].md",
    "[ab]*",
    "*",
    "é",
    ".",
]
OPTIONS = [*VALUES, "a", np.int64(1), np.float32(0.5), np.str_("a"), Decimal(1), float("nan")]
FILTERS = [
    *({"tag": option} for option in OPTIONS),
    *({"metadata": {"tag": value, "title": None}} for value in VALUES),
    *({"source": pattern} for pattern in [*PATTERNS, PATTERNS[:2]]),
    *({key: "2026-02-01"} for key in ("since", "before")),
    *({"id": ids} for ids in ("n1", ["n2", "n3", "absent"], None, 1, [], Decimal(1))),
    *({"title": title} for title in ("Kiln", None, [None, "Clay"], "None", 1)),
    {"metadata.title": "Kiln"},
    {"kind": "event", "speaker": "Ann", "since": "2026-01-01"},
    {"origin": "user", "thread": None, "memory_type": None},
    {},
]


def add(memory, rng):
    memory.add(
        "The kiln is hot.",
        id=f"n{rng.randrange(60)}",
        kind=rng.choice(["passage", "event"]),
        title=rng.choice([None, "Kiln", "Clay"]),
        speaker=rng.choice([None, "Ann"]),
        source=rng.choice(SOURCES),
        at=rng.choice([None, "2026-01-05", "2026-02-01", "2026-02-01T00:30+01:00"]),
        metadata={key: rng.choice(VALUES) for key in ("tag", "title") if rng.random() < 0.8},
    )


def test_the_index_agrees_with_every_form_of_filter(memory):
    rng = random.Random(0)
    for _ in range(3):
        for _ in range(60):
            add(memory, rng)
        with index_of(memory) as index:
            slots = np.array(list(index.nodes))
            for spec in FILTERS:
                expected = [Where(spec)(index.nodes[slot]) for slot in slots]
                assert Allowed.by(Where(spec), index).at(slots).tolist() == expected, spec
            gone = index.nodes.ids[slots[::4]].tolist()
        memory.forget(gone)


def test_a_forgotten_source_leaves_the_index(memory):
    memory.add("The kiln.", id="gone", source="doomed.md", metadata={"tag": "doomed"})
    assert memory.recall("kiln", where={"source": "doomed.md"}).ids == ["gone"]
    memory.forget("gone")
    with index_of(memory) as index:
        assert not any(b"doomed" in values.tobytes() for values in freeze(index.filters).values())
        assert "doomed" not in repr(vars(index.filters))


@pytest.fixture(scope="module")
def shelves():
    rows = synthetic_vectors(1500, seed=0)
    with wb.Memory(embedder=None) as memory:
        memory.ingest(
            {"id": f"p{n}", "text": f"kiln {n}", "vector": row, "source": f"box{n % 300}.md"}
            | {"metadata": {"shelf": n % 300, "half": n % 2}}
            for n, row in enumerate(rows)
        )
        yield memory, rows


@pytest.mark.parametrize("spec", [{"shelf": 299}, {"source": "box299.md"}, {"source": "*x299.*"}])
def test_a_narrow_filter_reads_only_its_own_nodes_and_vectors(shelves, spec, monkeypatch):
    memory, rows = shelves
    expected = memory.recall("kiln", vector=rows[0], where=Where(spec).__call__).table
    asked, scanned, row_dots, test = [], [], vectors.row_dots, where.Where.__call__
    monkeypatch.setattr(where.Where, "__call__", lambda *a: asked.append(1) or test(*a))
    monkeypatch.setattr(vectors, "row_dots", lambda r, q: scanned.append(len(r)) or row_dots(r, q))
    assert memory.recall("kiln", vector=rows[0], where=spec).table.equals(expected)
    assert len(asked) <= 5
    assert sum(scanned) < 100 + cosines._SAMPLE_SIZE


def test_a_filter_that_leaves_many_vectors_is_seeded_as_a_large_memory_is(shelves, monkeypatch):
    memory, rows = shelves
    monkeypatch.setattr(vectors, "APPROXIMATE_FROM", 700)
    trace = memory.recall("nothing", vector=rows[0], where={"half": 1})
    assert trace.approximate
    assert trace.ids == memory.recall("nothing", vector=rows[0], where={"half": 1}, exact=True).ids


def test_many_sources_select_as_each_does_alone():
    with wb.Memory(embedder=None) as memory:
        sources = [f"notes/shelf{n % 7}/page{n}.md:3" for n in range(60)]
        memory.ingest([{"id": s, "text": f"kiln {s}", "source": s} for s in sources])
        patterns = [
            *(f"page{n}.md" for n in range(20)),
            "shelf6",
            "*/page4?.md",
            "shelf",
            "ge21.md",
        ]

        def found(source):
            return set(memory.recall("kiln", 60, where={"source": source}).ids)

        assert found(patterns) == set().union(*map(found, patterns))
        assert 30 < len(found(patterns)) < 40
