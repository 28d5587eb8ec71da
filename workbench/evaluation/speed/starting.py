"""The rows that need fresh processes: building an index, reopening a store, and importing."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from workbench.evaluation.speed.spreading import DEPTH, LARGE
from workbench.evaluation.speed.stopwatch import (
    Measurement,
    Session,
    Step,
    Stopwatch,
    Target,
    run_and_kill,
    time_in_fresh_process,
)
from workbench.evaluation.speed.synthetic import (
    SHAPES,
    node_id,
    short_texts,
    start_nodes,
)
from workbench.memory import Memory

_IMPORT = "from workbench import Memory"
_FIRST_BUILD, _REOPEN = "first index build", "reopen"
_LATER_SPREADS = 20
# About twice as fast as handing igraph the array, or a list of its rows.
_IGRAPH = "ends = iter(memoryview(edges.ravel())); graph = igraph.Graph({}, zip(ends, ends))"
_IGRAPH_SETUP = "import gc, igraph, numpy; gc.disable()"


def build_row(session: Session) -> Iterator[Measurement]:
    """It leaves the index files that later rows need, so a whole run builds them only once."""
    for shape in SHAPES:
        count, watch = session.size(LARGE), session.stopwatch(shape)
        path = session.stores.graph_without_index(count, shape)
        reads = f"memory.spread({node_id(0)!r}, depth={DEPTH}).energy; memory.recall('first').ids"
        build = f"with Memory({str(path)!r}) as memory: {reads}"
        done = time_in_fresh_process(watch, _FIRST_BUILD, "ours", _IMPORT, build)[1]
        line: dict[str, Any] = {"shape": shape, "size": count, "repeats": 1}
        seconds = done.ms / 1000
        yield Measurement(
            measure=_FIRST_BUILD, target=Target("under", 90), ours=seconds, unit="s", **line
        )
        yield from _peak(_FIRST_BUILD, [done], **line)


def reopen_row(session: Session) -> Iterator[Measurement]:
    writes, repeats = max(30, session.size(1000)), session.repeats(2)
    killed = f"reopen after {writes:,} writes and a kill"
    for shape in SHAPES:
        kept, graph = session.stores.graph(session.size(LARGE), shape)
        watch, fresh, peaks = session.stopwatch(shape), start_nodes(graph, seed=2), []
        for _ in watch.rounds(repeats, warm_up=False):
            with session.stores.copy_of(kept) as path:
                np.save(edges := path.with_name("edges.npy"), graph.edges)
                setup = f"{_IGRAPH_SETUP}; edges = numpy.load({str(edges)!r})"
                peaks.append(_reopen(watch, _REOPEN, path, fresh))
                build = _IGRAPH.format(graph.count)
                time_in_fresh_process(watch, _REOPEN, "baseline", setup, build)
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
        yield from _peak(_REOPEN, peaks, shape=shape, size=graph.count, repeats=len(peaks))


def import_row(session: Session) -> Iterator[Measurement]:
    watch, statements = session.stopwatch(), ("import workbench", _IMPORT)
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


def _reopen(watch: Stopwatch, measure: str, path: Path, fresh: Iterator[str]) -> Step:
    """Gives the step with the peak RSS."""
    first, *later = islice(fresh, 1 + _LATER_SPREADS)
    steps = time_in_fresh_process(
        watch,
        measure,
        "ours",
        _IMPORT,
        f"memory = Memory({str(path)!r}); memory.spread({first!r}, depth={DEPTH}).energy",
        f"for start in {later!r}: memory.spread(start, depth={DEPTH}).energy",
        "memory.close()",
    )
    watch.record(measure, "later", steps[2].ms / _LATER_SPREADS)
    return steps[2]


def _peak(measure: str, steps: list[Step], **line: Any) -> Iterator[Measurement]:
    """No line, on a system that does not tell."""
    if peak := max(step.peak_bytes or 0 for step in steps):
        name, target = f"{measure}, peak RAM", Target("under", 2)
        yield Measurement(measure=name, target=target, ours=peak / 1e9, unit="GB", **line)
