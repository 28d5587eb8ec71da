"""The rows that need fresh processes: reopening a store, and importing the package."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from workbench.memory import Memory
from workbench.speed.measurement import Measurement, Target
from workbench.speed.processes import run_and_kill, time_in_fresh_process
from workbench.speed.session import Session
from workbench.speed.spreading import DEPTH, LARGE
from workbench.speed.stopwatch import Stopwatch
from workbench.speed.stores import start_nodes
from workbench.speed.synthetic import SHAPES, short_texts

_REOPEN = "reopen"
_LATER_SPREADS = 20
# About twice as fast as handing igraph the array, or a list of its rows.
_BUILD = "ends = iter(memoryview(edges.ravel())); graph = igraph.Graph({}, zip(ends, ends))"


def reopen_row(session: Session) -> Iterator[Measurement]:
    writes, repeats = max(30, session.size(1000)), session.repeats(3)
    killed = f"reopen after {writes:,} writes and a kill"
    for shape in SHAPES:
        kept, graph = session.stores.graph(session.size(LARGE), shape)
        watch, fresh, peaks = session.stopwatch(shape), start_nodes(graph, seed=2), []
        with session.stores.copy_of(kept) as path:
            np.save(edges := path.with_name("edges.npy"), graph.edges)
            setup = f"import gc, igraph, numpy; edges = numpy.load({str(edges)!r}); gc.disable()"
            for _ in watch.rounds(repeats, warm_up=False):
                peaks.append(_reopen(watch, _REOPEN, path, fresh))
                time_in_fresh_process(watch, _REOPEN, "baseline", setup, _BUILD.format(graph.count))
                watch.record(killed, "baseline", watch.last(_REOPEN, "baseline"))
                run_and_kill(
                    f"from {__name__} import write_mixed",
                    f"memory = write_mixed({str(path)!r}, {list(islice(fresh, writes))!r})",
                )
                peaks.append(_reopen(watch, killed, path, fresh))
        for measure in (_REOPEN, killed):
            later = watch.mean(measure, "later")
            note = f"the next {_LATER_SPREADS} spreads take {later:.2f} ms each"
            target = Target("faster", 5)
            yield watch.result(measure, target, "igraph.Graph", size=graph.count, note=note)
        if peak := max(peaks):
            yield Measurement(
                measure="reopen, peak RAM",
                target=Target("under", 2),
                ours=peak / 1e9,
                unit="GB",
                shape=shape,
                size=graph.count,
                repeats=len(peaks),
            )


def import_row(session: Session) -> Iterator[Measurement]:
    watch, statements = session.stopwatch(), ("import workbench", "from workbench import Memory")
    with session.stores.scratch() as cache:
        # The warm-up compiles both sides, as pip does, even where Python may write no bytecode.
        setup = f"import sys; sys.pycache_prefix = {str(cache)!r}; sys.dont_write_bytecode = False"
        for _ in watch.rounds(session.repeats(8)):
            theirs = run_and_kill(setup, "import numpy, polars")[1]
            for statement in statements:
                time_in_fresh_process(watch, statement, "ours", setup, statement)
                watch.record(statement, "baseline", theirs.ms)
    for statement in statements:
        yield watch.result(statement, Target("slower", 2), "numpy and polars")


def write_mixed(path: str, nodes: list[str]) -> Memory:
    """One write for each node: add, link and learn in turn. The memory is left open."""
    memory, added = Memory(path), ""
    texts = short_texts(len(nodes), seed=memory.revision)
    for number, (node, text) in enumerate(zip(nodes, texts, strict=True)):
        if number % 3 == 0:
            added = memory.add(text)
        elif number % 3 == 1:
            memory.link(added, node)
        else:
            memory.learn(memory.spread(node, depth=DEPTH))
    return memory


def _reopen(watch: Stopwatch, measure: str, path: Path, fresh: Iterator[str]) -> int:
    """Gives the peak RSS. Closing leaves the store as the next round should find it."""
    first, *later = islice(fresh, 1 + _LATER_SPREADS)
    steps = time_in_fresh_process(
        watch,
        measure,
        "ours",
        "from workbench import Memory",
        f"memory = Memory({str(path)!r}); memory.spread({first!r}, depth={DEPTH}).energy",
        f"for start in {later!r}: memory.spread(start, depth={DEPTH}).energy",
        "memory.close()",
    )
    watch.record(measure, "later", steps[2].ms / _LATER_SPREADS)
    return steps[2].peak_bytes or 0
