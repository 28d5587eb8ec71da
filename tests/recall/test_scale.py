"""The shortcuts for large graphs change no result, or say that they may have."""

import random

import numpy as np
import pytest

import workbench as wb
from workbench.evaluation.speed.synthetic import synthetic_vectors
from workbench.index import synapses, vectors


def reference_spread(links, start, *, depth, width, max_lit, decay=0.8, threshold=0.1):
    """The guided rule with no query, one offer at a time."""
    lit, fired, senders = {start: 1.0}, {}, [(1.0, [start])]
    for _ in range(depth):
        fired |= {path[-1]: energy for energy, path in senders}
        offers = {}
        for energy, path in senders:
            for target, weight in links.get(path[-1], ()):
                offer = energy * decay * weight
                if target not in path and offer > offers.get(target, (lit.get(target, 0),))[0]:
                    offers[target] = offer, [*path, target]
        senders = []
        for energy, path in sorted(offers.values(), key=lambda o: (-o[0], o[1][-1])):
            if energy >= threshold and (path[-1] in lit or len(lit) < max_lit):
                lit[path[-1]] = energy
                senders.append((energy, path))
        senders = [s for s in senders if s[0] > fired.get(s[1][-1], 0)][:width]
    return lit


@pytest.fixture(
    scope="module", params=[(1.0,), (1.0, 0.9, 0.6, 0.5, 0.3, 0.05)], ids=["ties", "mixed"]
)
def hubs(request):
    """Written in several goes, so that its synapses lie in both blocks and some are gone."""
    chance, ids, stored = random.Random(0), [f"n{n}" for n in range(700)], {}
    chance.shuffle(ids)
    with pytest.MonkeyPatch.context() as patch, wb.Memory(embedder=None) as memory:
        patch.setattr(synapses, "_MOST_RECENT", 900)
        memory.ingest([{"id": i, "text": f"word{i}"} for i in ids])
        for number in range(3000):
            a, b = ids[int(700 * chance.random() ** 8)], chance.choice(ids)
            kind, weight = chance.choice("xy"), chance.choice(request.param)
            if a != b:
                memory.link(a, b, kind=kind, weight=weight, directed=kind == "y")
                stored[kind, *((a, b) if kind == "y" else sorted((a, b)))] = weight
            if number % 500 == 0:
                memory.spread(a)
        links = {}
        for (kind, a, b), weight in stored.items():
            for source, target in [(a, b), (b, a)][: 1 if kind == "y" else 2]:
                links.setdefault(source, []).append((target, weight))
        yield memory, ids, links


@pytest.mark.parametrize("bounds", [(3, 5, 20), (3, 5, 100), (4, 30, 300), (3, 2, 2000)])
def test_a_spread_through_hubs_equals_the_rule_taken_offer_by_offer(hubs, bounds):
    memory, ids, links = hubs
    settings = dict(zip(("depth", "width", "max_lit"), bounds, strict=True))
    for start in ids[::70]:
        expected = reference_spread(links, start, **settings)
        trace = memory.spread(start, **settings)
        assert trace.energy == expected
        assert trace.ranking == sorted(expected, key=lambda i: (-expected[i], i))


def test_why_not_names_the_cap_for_any_of_a_hubs_neighbours(hubs):
    memory, ids, links = hubs
    trace = memory.spread(ids[0], depth=1, max_lit=10)
    left_out = sorted({t for t, weight in links[ids[0]] if weight > 0.2} - trace.energy.keys())
    assert len(left_out) > 200
    assert {trace.why_not(node_id).cause for node_id in left_out[::40]} == {"cap"}


def test_where_is_asked_only_about_what_a_run_meets(hubs):
    memory, ids, _ = hubs
    asked = []
    trace = memory.spread(ids[-1], depth=1, where=lambda node: asked.append(node.id) or True)
    assert trace.energy.keys() <= set(asked)
    assert len(asked) == len(set(asked)) < 30


@pytest.fixture(scope="module")
def many_vectors():
    with wb.Memory(embedder=None) as memory:
        rows = synthetic_vectors(1500, seed=0)
        memory.ingest(
            {"id": f"p{n}", "text": f"word{n}", "vector": row, "metadata": {"shelf": n % 300}}
            for n, row in enumerate(rows)
        )
        yield memory, rows


def test_a_trace_says_when_its_seeding_was_approximate(many_vectors, monkeypatch):
    memory, _ = many_vectors
    queries = synthetic_vectors(10, seed=1)
    exact = [memory.recall("word7", 10, vector=query) for query in queries]
    assert not any(trace.approximate or "approximate" in repr(trace) for trace in exact)
    monkeypatch.setattr(vectors, "APPROXIMATE_FROM", 1000)
    for query, expected in zip(queries, exact, strict=True):
        trace = memory.recall("word7", 10, vector=query)
        assert trace.approximate
        assert trace.to_dict()["approximate"]
        assert "approximate" in repr(trace)
        assert trace.table.head(10).equals(expected.table.head(10))
        assert not memory.recall("word7", vector=query, exact=True).rerun(k=3).approximate
    assert not memory.spread("p1").approximate


def test_a_filter_gets_the_exact_scan(many_vectors, monkeypatch):
    memory, rows = many_vectors
    monkeypatch.setattr(vectors, "APPROXIMATE_FROM", 1000)
    trace = memory.recall("nothing", 1, vector=rows[0], where={"shelf": 5})
    assert not trace.approximate
    assert trace.ids == [f"p{5 + 300 * np.argmax(rows[5::300] @ rows[0])}"]


def test_the_approximate_index_follows_add_and_forget(many_vectors, monkeypatch):
    monkeypatch.setattr(vectors, "APPROXIMATE_FROM", 1000)
    (query,) = synthetic_vectors(1, seed=2)
    with many_vectors[0].fork() as memory:
        before = memory.recall("nothing", vector=query).ids
        memory.add("A newcomer.", id="new", vector=query)
        assert memory.recall("nothing", vector=query).ids[0] == "new"
        memory.forget("new")
        after = memory.recall("nothing", vector=query)
        assert (after.ids, after.approximate) == (before, True)


@pytest.mark.parametrize("set_aside", ["quarantine", "archive"])
def test_a_flood_that_was_set_aside_does_not_fill_the_shortlist(
    many_vectors, monkeypatch, set_aside
):
    monkeypatch.setattr(vectors, "APPROXIMATE_FROM", 1000)
    query = many_vectors[1][0] + 0.3 * many_vectors[1][1]
    flood = [{"id": f"f{n}", "text": f"flood{n}", "vector": query} for n in range(250)]
    with many_vectors[0].fork() as memory:
        memory.ingest(flood)
        getattr(memory, set_aside)([record["id"] for record in flood])
        trace, exact = (memory.recall("nothing", vector=query, exact=e) for e in (False, True))
    assert trace.approximate
    assert trace.ids == exact.ids
    assert trace.ids[0] == "p0"


def test_the_shortlist_grows_with_k(many_vectors, monkeypatch):
    monkeypatch.setattr(vectors, "APPROXIMATE_FROM", 1000)
    memory, rows = many_vectors
    trace = memory.recall("nothing", 300, vector=rows[0], drop_duplicates=False)
    assert (len(trace.ids), trace.approximate) == (300, True)


def test_why_not_says_when_the_shortlist_missed_a_passage(many_vectors, monkeypatch):
    memory, rows = many_vectors
    real = vectors.VectorIndex.nearest
    monkeypatch.setattr(vectors, "APPROXIMATE_FROM", 1000)
    monkeypatch.setattr(vectors.VectorIndex, "nearest", lambda *given: real(*given)[1:])
    trace = memory.recall("nothing", vector=rows[0])
    missed = trace.why_not("p0")
    assert (missed.stage, missed.cause) == ("seed", "approximate")
    assert "exact=True" in missed.reason
    assert trace.why_not(f"p{np.argmin(rows @ rows[0])}").cause == "unreached"
