"""The rows on `spread`: against PageRank, and on a graph ten times the size."""

from collections.abc import Iterator
from contextlib import ExitStack
from itertools import islice
from typing import Any, NamedTuple

from workbench.memory import Memory
from workbench.recall.trace import Trace
from workbench.speed.measurement import Measurement, Target
from workbench.speed.session import Session
from workbench.speed.stores import start_nodes
from workbench.speed.synthetic import SHAPES, node_number

SMALL, LARGE = 100_000, 1_000_000
DEPTH = 3
SPREAD, TURN, PAGERANK = "spread, energy read", "turn", "PageRank"


class _Case(NamedTuple):
    starts: int
    settings: dict[str, Any]
    reads_energy: bool = True
    learns: bool = False


def _wide(nodes: int) -> _Case:
    """Lights 2,000 nodes, or a tenth of a graph that is too small for that."""
    most = min(2000, nodes // 10)
    return _Case(4, {"width": most, "max_lit": most})


def spread_row(session: Session) -> Iterator[Measurement]:
    import igraph

    count = session.size(SMALL)
    cases = {
        "spread": _Case(1, {}, reads_energy=False),
        SPREAD: _Case(1, {}),
        "wide spread": _wide(count)._replace(reads_energy=False),
        f"wide {SPREAD}": _wide(count),
    }
    for shape in SHAPES:
        path, graph = session.stores.graph(count, shape)
        theirs, weights = igraph.Graph(count, graph.edges), graph.weights.tolist()
        fresh, watch = start_nodes(graph, seed=0), session.stopwatch(shape)
        with Memory(path) as memory:
            for measure, case in cases.items():
                for _ in watch.rounds(session.repeats(25)):
                    starts = list(islice(fresh, case.starts))
                    reset = list(map(node_number, starts))
                    with watch.timing(measure, "baseline"):
                        theirs.personalized_pagerank(reset_vertices=reset, weights=weights)
                    with watch.timing(measure, "ours"):
                        trace = _play(memory, starts, case)
                    watch.record(measure, "lit", len(trace.energy))
                yield watch.result(measure, Target("faster", 100), PAGERANK, size=count)


def turn_row(session: Session) -> Iterator[Measurement]:
    small, large = session.size(SMALL), session.size(LARGE)
    # So few that nearly every start lights them all, on either graph.
    capped = _Case(1, {"max_lit": min(100, small // 10)})
    cases = {SPREAD: capped, f"wide {SPREAD}": _wide(small), TURN: capped._replace(learns=True)}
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
    if case.reads_energy:
        _ = trace.energy
    if case.learns:
        memory.learn(trace)
    return trace
