"""New records are written together, with the result of writing them one by one."""

import random

import pytest

import workbench as wb
from tests.fakes import WordEmbedder, fixed_clock
from workbench.engine import engine_of
from workbench.formats.batch import Batch
from workbench.graph.records import Node, synapse_from
from workbench.ingest import writing
from workbench.store.tables import NODES, SYNAPSES


def random_batch(chance):
    names = [*"abcdefghij", "k\0'\"é"]
    nodes = [
        Node(id=name, text=chance.choice(["Kiln.", "Lathe.", ""]), metadata={"n": chance.random()})
        for name in chance.choices(names, k=12)
    ]
    ends = sorted({node.id for node in nodes})
    synapses = [
        synapse_from(
            *chance.sample(ends, 2),
            kind=chance.choice(["association", "links_to", "cites"]),
            directed=chance.random() < 0.5,
            weight=chance.choice([0.5, 1]),
        )
        for _ in range(25)
    ]
    return Batch(nodes, synapses)


def rows_after(batches):
    with wb.Memory(embedder=WordEmbedder(), clock=fixed_clock) as memory:
        for batch in batches:
            engine_of(memory).write(batch)
        assert memory.check() == memory.verify_audit() == []
        with engine_of(memory).store.read() as reader:
            nodes, synapses = reader.select(NODES), reader.select(SYNAPSES)
            times = [(r.created, r.updated) for r in (*nodes.values(), *synapses.values())]
            return nodes, synapses, times, list(map(reader.vectors_of, nodes))


@pytest.mark.parametrize("seed", range(5))
def test_writing_together_equals_writing_one_by_one(seed, monkeypatch):
    chance = random.Random(seed)
    batches = [random_batch(chance) for _ in range(3)]
    monkeypatch.setattr(writing, "_AT_ONCE", 7)
    together = rows_after(batches)
    monkeypatch.setattr(writing, "_runs", lambda records, _: [(False, records)])
    assert together == rows_after(batches)


def test_new_passages_are_not_looked_up_one_by_one():
    with wb.Memory(embedder=None) as memory:
        statements = []
        engine_of(memory).store.database._db.set_trace_callback(statements.append)
        memory.ingest([{"id": f"n{n}", "text": f"Firing number {n}."} for n in range(300)])
    assert 0 < sum(statement.startswith("SELECT") for statement in statements) < 50
