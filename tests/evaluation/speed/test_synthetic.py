import sqlite3
from contextlib import closing

import numpy as np
import pytest

import workbench as wb
from workbench.evaluation.speed import synthetic
from workbench.evaluation.speed.synthetic import SHAPES, node_id
from workbench.store.sqlite import bulk

VARYING = {"created", "updated", "salt"}


def stored_rows(path):
    tables = {}
    with closing(sqlite3.connect(path)) as db:
        db.row_factory = sqlite3.Row
        for table in ("nodes", "synapses", "vectors"):
            rows = map(dict, db.execute(f"SELECT * FROM {table}"))
            tables[table] = [{k: v for k, v in row.items() if k not in VARYING} for row in rows]
    return tables


@pytest.fixture(autouse=True)
def several_batches(monkeypatch):
    monkeypatch.setattr(bulk, "_BATCH", 16)


@pytest.mark.parametrize("shape", SHAPES)
def test_a_graph_is_stored_as_add_and_link_would_store_it(tmp_path, shape):
    graph = synthetic.write_graph(tmp_path / "bulk.db", 30, shape)
    with wb.Memory(tmp_path / "slow.db", embedder=None) as slow:
        for number, text in enumerate(synthetic.short_texts(30)):
            slow.add(text, id=node_id(number))
        for (a, b), weight in zip(graph.edges, graph.weights, strict=True):
            slow.link(node_id(a), node_id(b), weight=weight)
        expected = slow.spread("n0").energy
    assert stored_rows(tmp_path / "bulk.db") == stored_rows(tmp_path / "slow.db")
    with wb.Memory(tmp_path / "bulk.db") as memory:
        assert (len(memory.nodes), len(memory.synapses)) == (30, 150)
        assert memory.spread("n0").energy == expected
        memory.link(memory.add("One more."), "n0")
        assert memory.check() == memory.verify_audit() == []


@pytest.mark.parametrize("shape", SHAPES)
def test_a_corpus_is_stored_as_add_would_store_it_and_answers_its_questions(tmp_path, shape):
    corpus = synthetic.synthetic_corpus(40, shape)
    vectors = np.random.default_rng(0).normal(size=(40, 8)).astype(np.float32)
    synthetic.write_passages(tmp_path / "bulk.db", corpus.texts, corpus.titles, vectors)
    with wb.Memory(tmp_path / "slow.db", embedder=None) as slow:
        for n, text in enumerate(corpus.texts):
            slow.add(text, id=node_id(n), title=corpus.titles[n], vector=vectors[n])
    assert stored_rows(tmp_path / "bulk.db") == stored_rows(tmp_path / "slow.db")
    with wb.Memory(tmp_path / "bulk.db") as memory:
        assert memory.check() == memory.verify_audit() == []
        for number, question in corpus.questions(5):
            assert node_id(number) in memory.recall(question, vector=vectors[number]).ids
        assert len(memory.spread("n0").energy) > 3, "the names join the passages"


def test_hubs_are_heavy_and_the_seed_decides_the_graph():
    plain, hubs = (synthetic.synthetic_graph(5000, shape) for shape in SHAPES)
    assert np.bincount(hubs.edges.ravel()).max() > 20 * np.bincount(plain.edges.ravel()).max()
    assert len(np.unique(np.sort(hubs.edges), axis=0)) == 25_000
    assert (synthetic.synthetic_graph(5000, "hubs").edges == hubs.edges).all()
    assert (synthetic.synthetic_graph(5000, "hubs", seed=1).edges != hubs.edges).any()
