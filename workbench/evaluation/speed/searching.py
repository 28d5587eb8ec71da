"""The rows on synthetic passages: a recall after a write, and seeding among many vectors."""

from collections.abc import Iterator
from contextlib import ExitStack

import numpy as np
from numpy.typing import NDArray

from workbench.evaluation.speed.stopwatch import (
    Measurement,
    Session,
    Target,
)
from workbench.evaluation.speed.synthetic import (
    SHAPES,
    node_id,
    synthetic_vectors,
)
from workbench.memory import Memory

ADD = "add, then recall"
_SEED, _WHOLE = "seeding", "seeding, whole recall"
_NEAREST = 10
# No passage has these words, so the ranking is that of the vectors.
_WORDLESS = "nearest neighbours"


def add_row(session: Session) -> Iterator[Measurement]:
    small, large, repeats = session.size(10_000), session.size(100_000), session.repeats(100)
    queries = synthetic_vectors(repeats + 1, seed=1)
    for shape in SHAPES:
        with ExitStack() as stack:
            watch, sides = session.stopwatch(shape), []
            for side, lit, count in (("baseline", "baseline_lit", small), ("ours", "lit", large)):
                path, corpus, vectors = session.stores.corpus(count, shape)
                copy = stack.enter_context(session.stores.copy_of(path))
                sides.append((side, lit, stack.enter_context(Memory(copy)), count, corpus, vectors))
            # The warm-up takes one of the passages that the store lacks.
            for turn in watch.rounds(min(repeats, len(vectors) - count - 1)):
                for side, lit, memory, count, corpus, vectors in sides:
                    n = count + turn
                    text, title, question = corpus.texts[n], corpus.titles[n], corpus.question(n)
                    vector = vectors[n] + queries[turn]
                    with watch.timing(ADD, side):
                        memory.add(text, id=node_id(n), title=title, vector=vectors[n])
                        trace = memory.recall(question, vector=vector)
                        _ = trace.ids
                    watch.record(ADD, lit, len(trace.energy))
        sizes = {"size": large, "baseline_size": small}
        yield watch.result(ADD, Target("slower", 3), f"{small:,} passages", **sizes)


def seeding_row(session: Session) -> Iterator[Measurement]:
    path, vectors = session.stores.vectors(session.size(1_000_000))
    watch, repeats = session.stopwatch(), session.repeats(100)
    queries = synthetic_vectors(repeats + 1, seed=1)
    with Memory(path) as memory:
        for turn in watch.rounds(repeats):
            with watch.timing(_WHOLE, "baseline"):
                nearest = best(vectors @ queries[turn], _NEAREST)
            with watch.timing(_WHOLE, "ours"):
                trace = memory.recall(_WORDLESS, _NEAREST, vector=queries[turn], depth=0)
                found = set(trace.ids)
            watch.record(_SEED, "ours", 1000 * trace.timings["seed"])
            watch.record(_SEED, "baseline", watch.last(_WHOLE, "baseline"))
            watch.record(_SEED, "found", len(found.intersection(map(node_id, nearest))) / _NEAREST)
            watch.record(_SEED, "approximate", trace.approximate)
    size, share = len(vectors), watch.mean(_SEED, "approximate")
    note = f"approximate for {share:.0%} of the queries"
    yield watch.result(_SEED, Target("faster", 10), "numpy scan", size=size, note=note)
    yield watch.result(_WHOLE, Target("faster", 10), "numpy scan", size=size)
    yield Measurement(
        measure=f"seeding, the scan's top {_NEAREST} found",
        target=Target("over", 95),
        ours=100 * watch.mean(_SEED, "found"),
        unit="%",
        size=size,
        repeats=repeats,
    )


def best(scores: NDArray[np.floating], count: int) -> list[int]:
    """The places of the highest scores, best first."""
    top = np.argpartition(scores, -min(count, len(scores)))[-count:]
    places: list[int] = top[np.argsort(-scores[top])].tolist()
    return places
