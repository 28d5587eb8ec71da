"""The rows on `spread`: against PageRank, and on a graph ten times the size."""

from collections.abc import Iterator
from contextlib import ExitStack
from itertools import islice
from typing import Any, NamedTuple

from workbench.evaluation.speed.stopwatch import (
    Measurement,
    Session,
    Target,
)
from workbench.evaluation.speed.synthetic import (
    SHAPES,
    node_number,
    start_nodes,
)
from workbench.memory import Memory
from workbench.recall.trace import Trace, snapshot_of

SMALL, LARGE = 100_000, 1_000_000
DEPTH = 3
SPREAD, TURN, PAGERANK = "spread, energy read", "turn", "PageRank"
_WIDE = f"wide {SPREAD}"


class _Case(NamedTuple):
    starts: int
    settings: dict[str, Any]
    learns: bool = False


def _wide(nodes: int) -> _Case:
    """Lights 2,000 nodes, or a tenth of a graph that is too small for that."""
    most = min(2000, nodes // 10)
    return _Case(4, {"width": most, "max_lit": most})


def spread_row(session: Session) -> Iterator[Measurement]:
    import igraph

    count = session.size(SMALL)
    plain, wide = (SPREAD, _Case(1, {}), 100), (_WIDE, _wide(count), 30)
    classic = ("classic rule, five starts", _Case(5, {"rule": "classic"}), 100)
    lines = {"random": (plain, wide, classic), "hubs": (plain, wide)}
    for shape in SHAPES:
        path, graph = session.stores.graph(count, shape)
        theirs, weights = igraph.Graph(count, graph.edges), graph.weights.tolist()
        fresh, watch = start_nodes(graph, seed=0), session.stopwatch(shape)
        with Memory(path) as memory:
            for measure, case, times in lines[shape]:
                for _ in watch.rounds(session.repeats(20)):
                    starts = list(islice(fresh, case.starts))
                    reset = list(map(node_number, starts))
                    with watch.timing(measure, "baseline"):
                        theirs.personalized_pagerank(reset_vertices=reset, weights=weights)
                    with watch.timing(measure, "ours"):
                        trace = _play(memory, starts, case)
                    watch.record(measure, "lit", len(trace.energy))
                    watch.record(measure, "fired", len(snapshot_of(trace).spread.fired))
                    # Or freeing its steps would count in the next round.
                    del trace
                note = f"{watch.mean(measure, 'fired'):,.0f} nodes fire"
                yield watch.result(
                    measure, Target("faster", times), PAGERANK, size=count, note=note
                )


def turn_row(session: Session) -> Iterator[Measurement]:
    small, large = session.size(SMALL), session.size(LARGE)
    # So few that nearly every start lights them all, on either graph.
    capped = _Case(1, {"max_lit": min(100, small // 10)})
    cases = {SPREAD: capped, _WIDE: _wide(small), TURN: capped._replace(learns=True)}
    for shape in SHAPES:
        with ExitStack() as stack:
            watch, sides = session.stopwatch(shape), []
            for side, lit, count in (("baseline", "baseline_lit", small), ("ours", "lit", large)):
                path, graph = session.stores.graph(count, shape)
                copy = stack.enter_context(session.stores.copy_of(path))
                memory = stack.enter_context(Memory(copy))
                sides.append((side, lit, memory, start_nodes(graph, seed=1)))
            for measure, case in cases.items():
                for _ in watch.rounds(session.repeats(100)):
                    for side, lit, memory, fresh in sides:
                        starts = list(islice(fresh, case.starts))
                        with watch.timing(measure, side):
                            trace = _play(memory, starts, case)
                        watch.record(measure, lit, len(trace.energy))
                sizes = {"size": large, "baseline_size": small}
                yield watch.result(measure, Target("slower", 2), f"{small:,} nodes", **sizes)


def _play(memory: Memory, starts: list[str], case: _Case) -> Trace:
    trace = memory.spread(starts, depth=DEPTH, **case.settings)
    _ = trace.energy
    if case.learns:
        memory.learn(trace)
    return trace
