"""Edges as the store holds them: one for each pair and kind, with a weight from 0 to 1."""

from collections.abc import Iterator
from dataclasses import replace

from workbench.graph.edges import synapse_id
from workbench.graph.records import CONTRADICTION, SUPERSEDES, Synapse
from workbench.ingest.graphs.tally import Tally


def settled(given: list[Synapse], tally: Tally, keep_parallel: bool) -> list[Synapse]:
    bundles = _bundles(given)
    if keep_parallel:
        bundles = [part for bundle in bundles for part in _numbered(bundle, tally)]
    is_scaled = any(not 0 <= synapse.weight <= 1 for synapse in given)
    # Dividing before adding keeps a sum of huge weights finite.
    unit = max([1.0, *(abs(synapse.weight) for synapse in given)])
    sums = [sum(abs(synapse.weight) / unit for synapse in bundle) for bundle in bundles]
    largest = max([1.0, *sums]) if is_scaled else 1.0
    if is_scaled:
        is_signed = any(synapse.weight < 0 for synapse in given)
        tally.remark(
            f"Weights lie outside 0 to 1, so all were divided by {unit * largest:g}"
            f"{' and lost their sign' if is_signed else ''}. The metadata has each 'given_weight'."
        )
    tally.add("Parallel edges added to another of their kind", count=len(given) - len(bundles))
    return [
        _folded(bundle, min(1.0, total / largest), is_scaled)
        for bundle, total in zip(bundles, sums, strict=True)
    ]


def _bundles(given: list[Synapse]) -> list[list[Synapse]]:
    """Two directed edges may run opposite ways, but not beside an undirected one."""
    both_ways = {(s.kind, *sorted((s.source, s.target))) for s in given if not s.directed}
    bundles: dict[tuple[str, ...], list[Synapse]] = {}
    for synapse in given:
        pair = (synapse.kind, *sorted((synapse.source, synapse.target)))
        key = pair if pair in both_ways else (synapse.kind, synapse.source, synapse.target)
        bundles.setdefault(key, []).append(synapse)
    return list(bundles.values())


def _numbered(bundle: list[Synapse], tally: Tally) -> Iterator[list[Synapse]]:
    # Under another name these two kinds would conduct like any other.
    if bundle[0].kind in (CONTRADICTION, SUPERSEDES):
        yield bundle
        return
    yield bundle[:1]
    for number, synapse in enumerate(bundle[1:], 2):
        kind = f"{synapse.kind} #{number}"
        tally.add("Repeated synapses kept under a numbered kind", kind)
        yield [replace(synapse, kind=kind)]


def _folded(bundle: list[Synapse], weight: float, is_scaled: bool) -> Synapse:
    first, *others = (
        s.metadata | {"given_weight": s.weight} if is_scaled else s.metadata for s in bundle
    )
    synapse, directed = bundle[0], all(s.directed for s in bundle)
    return replace(
        synapse,
        id=synapse_id(synapse.kind, synapse.source, synapse.target, directed),
        weight=weight,
        learned_weight=max(s.learned_weight for s in bundle),
        directed=directed,
        metadata=first | {"parallel": others} if any(others) else first,
    )
