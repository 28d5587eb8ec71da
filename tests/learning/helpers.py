"""Small memories, and a picture of all that they have learned."""

import pytest

import workbench as wb


def memory_of(ids, path=None, clock=None, **options):
    """Passages that share no word, each found by `word(id)`. Gives the clock too."""
    clock = clock or wb.SimulatedClock()
    memory = wb.Memory(path, **{"embedder": None, "clock": clock, **options})
    memory.ingest([{"id": i, "text": word(i)} for i in ids], progress=False)
    return memory, clock


def word(node_id):
    return f"q{node_id}q"


def use(memory, ids, times=1):
    for _ in range(times):
        learned = memory.learn(memory.spread(list(ids), depth=0, k=len(ids)))
    return learned


def in_order(memory, clock, ids, times=3):
    """Each as an event of its own, a minute apart, and the rounds two hours apart."""
    for _ in range(times):
        for node_id in ids:
            use(memory, [node_id])
            clock.advance(minutes=1)
        clock.advance(hours=2)


def row(memory, node_id):
    return next(r for r in memory.retention.to_dicts() if r["id"] == node_id)


def bond(memory, a, b):
    found = (r for r in memory.springs.bonds.to_dicts() if {r["source"], r["target"]} == {a, b})
    return next(found, None)


def learned_state(memory, queries=()):
    """A flat list, to compare with `same`."""
    springs = memory.springs
    frames = [
        *(memory.retention, springs.nodes, springs.bonds),
        memory.synapses.sort("id").select("id", "kind", "weight"),
        memory.hyperedges.sort("id").select("id", "weight"),
        # Sorted, as scores that differ by rounding alone may come in either order.
        *(memory.recall(query).table.sort("id").select("id", "score") for query in queries),
    ]
    cells = [cell for frame in frames for found in frame.rows() for cell in found]
    return [*cells, memory.phase, *memory.working_memory, memory.stats()["turns"]]


def same(state):
    return pytest.approx(state, abs=1e-8)


def busy(path=None, **options):
    """A memory with some of everything that can be learned. The cause is "a", then "b"."""
    memory, clock = memory_of("abcdefg", path, **options)
    memory.add("qnoteq qaq", id="note", memory_type="episodic")
    memory.add("qvitalq qbq", id="vital", importance=0.9)
    memory.link("c", "g", weight=0.5)
    in_order(memory, clock, "ab")
    use(memory, "cde", times=5)
    memory.learn(memory.recall("qcq"), useful=["g", "a"])
    memory.reward(1)
    memory.pin("vital")
    memory.archive("f")
    memory.hold("e")
    memory.consolidate()
    memory.phase = "consolidate"
    return memory, clock


QUERIES = ("qaq", "qbq qcq", "qdq qfq qgq")
