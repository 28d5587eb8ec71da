"""SCE's telemetry of a run of queries, as a frame. docs/view.md defines each measure."""

import math
from collections.abc import Iterable

import polars as pl

from workbench.engine import index_of
from workbench.errors import InvalidInputError
from workbench.index import whole_graph
from workbench.plots.plot import checked_trace
from workbench.recall.custom import ADOPT
from workbench.recall.trace import Trace

MEASURES = ("energy", "entropy", "focus", "density", "pruning_rate")
STAGES = tuple(ADOPT)

_FEWEST_TO_JUDGE = 5
# Iglewicz and Hoaglin's limit for the modified z-score, in median absolute deviations.
_UNUSUAL = 3.5 / 0.6745


def measure(trace: Trace) -> dict[str, float | str | None]:
    outcome = checked_trace(trace).outcome
    energies = [e for node_id, e in outcome.energy.items() if node_id in outcome.activations]
    total = math.fsum(energies)
    entropy = -math.fsum(e / total * math.log(e / total) for e in energies) + 0.0
    return {
        "query": trace.query,
        "lit": len(energies),
        "energy": total,
        "entropy": entropy,
        "focus": max(0.0, 1 - entropy / math.log(max(outcome.passage_count, 2))) if total else 0.0,
        "density": _density(trace),
        "pruning_rate": 1 - len(outcome.ids) / len(energies) if energies else 0.0,
        **{f"{stage}_ms": 1000 * outcome.seconds.get(stage, 0.0) for stage in STAGES},
    }


def frame_of(rows: Iterable[dict[str, float | str | None]]) -> pl.DataFrame:
    """The measures, numbered from 1, with `unusual` naming those that stand out."""
    frame = pl.DataFrame(list(rows), schema_overrides={"query": pl.String})
    if frame.is_empty():
        raise InvalidInputError(
            "Give at least one trace, as in [memory.recall(q) for q in questions]."
        )
    flags = []
    for name in MEASURES:
        gap = (pl.col(name) - pl.col(name).median()).abs()
        # Where most values are equal the median gap is 0, and the mean gap stands in.
        usual = pl.when(gap.median() > 0).then(gap.median()).otherwise(gap.mean())
        stands_out = (gap > _UNUSUAL * usual + 1e-9) & (pl.len() >= _FEWEST_TO_JUDGE)
        flags.append(pl.when(stands_out).then(pl.lit(name)))
    unusual = pl.concat_str(flags, separator=", ", ignore_nulls=True).replace("", None)
    return frame.with_row_index("number", offset=1).with_columns(unusual=unusual)


def _density(trace: Trace) -> float:
    """Of the part that lit. That of the whole graph would be the same for every query."""
    with index_of(trace.memory) as index:
        lit = {node_id for node_id in trace.outcome.energy if index.has(node_id)}
        stored = lit & index.slots.keys()
        synapses = {
            s.id for i in stored for s in whole_graph.synapses_at(index, i) if s.other_end(i) in lit
        }
        hyperedges = {h.id: h for i in stored for h in whole_graph.hyperedges_at(index, i)}
    pairs = sum(math.comb(len(lit.intersection(h.members)), 2) for h in hyperedges.values())
    return (len(synapses) + pairs) / max(math.comb(len(lit), 2), 1)
