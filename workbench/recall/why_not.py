"""Why a node is not in the context, and the nearest setting that would bring it in."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from workbench.errors import UnknownIdError
from workbench.graph import ids
from workbench.graph.records import Node
from workbench.graph.where import Where
from workbench.index.index import Index
from workbench.recall.explanation import (
    Explanation,
    Labeller,
    explain_activation,
    path_factors,
    route,
)
from workbench.recall.pipeline import run_stages
from workbench.recall.rank import node_scales
from workbench.recall.results import Step, path_to, steps_to
from workbench.recall.run import Request, RunState
from workbench.recall.screen import shut_out
from workbench.recall.snapshot import Snapshot
from workbench.recall.validity import has_ended, not_yet_there
from workbench.settings import MAX_DEPTH, Settings

_FURTHER = 8
_WIDE = 100
_ROOM = 10_000


def lost_in_selection(snapshot: Snapshot, node_id: str) -> Explanation | None:
    """For a node in the ranking. Needs nothing but the trace."""
    activation, label = snapshot.activations.get(node_id), snapshot.label
    skip = snapshot.passed_over.get(node_id)
    if activation is None:
        return None
    why, settings = explain_activation(activation, label), snapshot.request.settings
    extra: dict[str, float] = {}
    if node_id in snapshot.ids:
        cause, text = "selected", f"is in the context, as [{snapshot.ids.index(node_id) + 1}]"
    elif snapshot.blocked is not None:
        reason = f"{label(node_id)} was ranked, but the run was stopped. {snapshot.blocked}"
        return replace(why, reason=reason, cause="blocked", stage=snapshot.blocked_at or "screen")
    elif skip and skip.other:
        cause, extra = "redundant", {"likeness": skip.amount}
        text = f"is redundant with {label(skip.other)} (likeness {skip.amount:.2f})"
    elif skip and skip.cause == "ended":
        cause, text = "ended", f"no longer held as of {snapshot.request.as_of:%Y-%m-%d}"
    elif skip and skip.cause == "faint":
        cause, text = "faint", "scores next to nothing, and has no word of the question"
    elif skip and skip.cause == "confidence":
        cause, extra = "confidence", {"confidence": skip.amount}
        text = f"has confidence {skip.amount:.2f}, under the minimum of {settings.min_confidence:g}"
    elif skip:
        cause, extra = "budget", {"tokens_over": skip.amount}
        text = (
            f"would take the context {skip.amount:.0f} tokens over the budget of {settings.budget}"
        )
    elif "select" in snapshot.changed or not snapshot.ids:
        cause, text = "unselected", f"was ranked, but the select stage (k={settings.k}) left it out"
    else:
        last = snapshot.activations[snapshot.ids[-1]]
        place = list(snapshot.activations).index(node_id) + 1
        cause, extra = "outranked", {"behind_by": last.score - activation.score}
        text = (
            f"was outranked: it is number {place} with score {activation.score:.2f}, and the last "
            f"of the {settings.k} places went to {label(last.node.id)} with {last.score:.2f}"
        )
        text += " (ties break by id)" * (last.score == activation.score)
    reason = f"{label(node_id)} {text}."
    return replace(why, reason=reason, cause=cause, stage="select", factors=why.factors | extra)


def lost_before_selection(snapshot: Snapshot, index: Index, node_id: str) -> Explanation:
    """For a node that did not light. Looser spreads are run to see which bound held it back."""

    label = _labeller(snapshot, index)
    if found := _ruled_out(snapshot, index, node_id):
        cause, stage, text = found
    elif index.revision != snapshot.revision and _runs_differently(snapshot, index):
        cause, stage, text = "changed", "spread", "did not light"
    elif snapshot.is_approximate and _is_in_exact_run(snapshot, index, node_id):
        cause, stage = "approximate", "seed"
        text = "was missed by approximate seeding. recall(..., exact=True) ranks it"
    elif step := _nearest_miss(snapshot, index, node_id):
        return _held_back(snapshot, step, label, f"{label(node_id)} did not light")
    else:
        cause, stage = "unreached", "spread"
        text = "was never reached: no conducting path from the start nodes was found"
        if own := sorted({"seed", "spread"} & snapshot.changed):
            text += f", and your {' and '.join(own)} stage gave it too little energy"
        elif snapshot.request.query is not None:
            text += ", and it matches the question too weakly to light by itself"
        text += _closed_ways(snapshot, index, node_id)
    return Explanation(node_id, f"{label(node_id)} {text.rstrip('.')}.", cause, stage)


def _ruled_out(snapshot: Snapshot, index: Index, node_id: str) -> tuple[str, str, str] | None:
    """The cause, stage and words for a node that no amount of energy would have brought in."""
    node, request, settings = index.node(node_id), snapshot.request, snapshot.request.settings
    if snapshot.blocked is not None:
        text = f"was never searched for: {snapshot.blocked}"
        return "blocked", snapshot.blocked_at or "screen", text
    if settings.use_firewall and node_id in shut_out(index):
        text = "is quarantined. memory.quarantined says why, and unquarantine(id) lets it in"
        return "quarantined", "screen", text
    if ids.entity_key(node_id) is not None:
        return "entity", "select", "is an entity, which only conducts"
    if request.where and not request.where(node):
        return "filtered", "screen", "was left out by the `where` filter"
    if found := _out_of_time(snapshot, index, node):
        return found
    if settings.confine and snapshot.neighbourhood and node_id not in snapshot.neighbourhood:
        text = f"is outside the focus: over {settings.focus_radius} hops from its anchors"
        return "focus", "focus", text
    if snapshot.activations.was_dropped(node_id):
        return "unranked", "rank", "was found, but the rank stage left it out"
    if zero := _scaled_to_nothing(snapshot, index, node):
        return "scaled", "select", f"is scaled to 0 ({zero})"
    return None


def _out_of_time(snapshot: Snapshot, index: Index, node: Node) -> tuple[str, str, str] | None:
    as_of, then = snapshot.request.as_of, snapshot.timing.then
    if as_of and index.slots[node.id] in not_yet_there(index, as_of):
        return "future", "screen", f"did not hold yet as of {as_of:%Y-%m-%d}"
    if node.version_of and (not node.valid_until or then.is_after(node) or then.is_before(node)):
        text = f"is what {node.version_of!r} said before an update, and did not hold at that time"
        return "ended", "screen", text
    if snapshot.timing.is_listing:
        return "time", "seed", "is not among the passages of the time that the question asks for"
    return None


def _scaled_to_nothing(snapshot: Snapshot, index: Index, node: Node) -> str | None:
    settings = snapshot.request.settings
    if not settings.superseded and has_ended(index, node.id, snapshot.timing.then):
        return "superseded"
    untrusted = [source for source, level in index.guards.trust.items() if not level]
    if settings.use_trust and settings.trust_weight == 1 and Where({"source": untrusted})(node):
        return "trust"
    return next(
        (k for k, scale in node_scales(index, node, 0, settings).items() if not scale), None
    )


def _is_in_exact_run(snapshot: Snapshot, index: Index, node_id: str) -> bool:
    return node_id in _without_reranking(index, replace(snapshot.request, exact=True)).activations


def _without_reranking(index: Index, request: Request) -> RunState:
    """Re-ranking changes only the order of what was found, and costs far more than the rest."""
    return run_stages(index, replace(request, settings=request.settings.replace(rerank=False)))[0]


def _runs_differently(snapshot: Snapshot, index: Index) -> bool:
    """Whether a write has changed the spread, so that the graph of today cannot explain it."""
    try:
        return (
            _without_reranking(index, snapshot.request).spread.arrivals.keys()
            != snapshot.spread.arrivals.keys()
        )
    except UnknownIdError:
        return True


def _closed_ways(snapshot: Snapshot, index: Index, node_id: str) -> str:
    """What may have shut a path that the user can see in the graph."""
    request = snapshot.request
    off = [
        name
        for name, value in vars(request.settings).items()
        if name.startswith("use_") and not value
    ]
    hints = {
        "Nodes that `where` leaves out do not conduct": request.where,
        f"Switched off: {', '.join(off)}": off,
        "Under the classic rule, a hyperedge needs three active members": (
            request.settings.rule == "classic" and index.hyperedges.at(node_id)
        ),
        "A contradiction carries no energy, and a directed synapse carries it one way": any(
            not synapse.conducts_from(synapse.other_end(node_id))
            for synapse in index.synapses.at(node_id)
        ),
    }
    return "".join(f". {hint}" for hint, applies in hints.items() if applies)


def with_missed_lift(snapshot: Snapshot, index: Index, outranked: Explanation) -> Explanation:
    """Why it was outranked: by the re-ranker, or as a bound kept the graph from lifting it."""
    activation = snapshot.activations[outranked.id]
    if "rerank" in activation.rank_factors:
        plain = _without_reranking(index, snapshot.request).ids
        if outranked.id in plain:
            note = (
                f"The re-ranker pushed it out, by a factor of {outranked.factors['rerank']:.2f}: "
                f"with rerank=False it is in the context, as [{plain.index(outranked.id) + 1}]."
            )
            return replace(outranked, reason=f"{outranked.reason} {note}")
    if activation.arrival:
        return _with_deeper_path(snapshot, index, outranked, activation.carried)
    step = _nearest_miss(snapshot, index, outranked.id)
    if step is None and not activation.hop and outranked.id not in snapshot.spread.fired:
        return replace(outranked, reason=f"{outranked.reason} The spread never reached it.")
    if step is None or step.energy < min(activation.direct, snapshot.request.settings.threshold):
        return outranked
    held = _held_back(snapshot, step, _labeller(snapshot, index), "It got nothing from the graph")
    reason = f"{outranked.reason} {held.reason}"
    return replace(outranked, reason=reason, path=held.path, steps=held.steps)


def _with_deeper_path(
    snapshot: Snapshot, index: Index, outranked: Explanation, carried: float
) -> Explanation:
    settings = snapshot.request.settings
    deeper = replace(snapshot.request, settings=settings.replace(**next(_loosenings(settings))))
    step = _without_reranking(index, deeper).spread.arrivals.get(outranked.id)
    if step is None or step.energy <= carried or step.hop <= settings.depth:
        return outranked
    note = (
        f"A stronger path, with energy {step.energy:.2f}, is beyond the depth of {settings.depth}: "
        f"{route(step, _labeller(snapshot, index))}."
    )
    return replace(outranked, reason=f"{outranked.reason} {note}")


def _labeller(snapshot: Snapshot, index: Index) -> Labeller:
    return lambda i: f"“{index.node(i).label}”" if index.has(i) else snapshot.label(i)


def _nearest_miss(snapshot: Snapshot, index: Index, node_id: str) -> Step | None:
    """The offer that fell short, or else the path that a looser spread takes."""
    request = replace(snapshot.request, watched=node_id)
    spread = _without_reranking(index, request).spread
    if offered := spread.capped.get(node_id) or spread.faint.get(node_id):
        return offered
    for loosening in _loosenings(request.settings):
        settings = request.settings.replace(max_lit=request.settings.max_lit + _ROOM, **loosening)
        looser = _without_reranking(index, replace(request, settings=settings))
        if step := looser.spread.arrivals.get(node_id):
            return step
    return None


def _loosenings(settings: Settings) -> Iterator[dict[str, Any]]:
    deeper, wider = min(settings.depth + _FURTHER, MAX_DEPTH), settings.width + _WIDE
    yield {"depth": deeper}
    yield {"width": wider}
    yield {"depth": min(settings.depth + 3, MAX_DEPTH), "width": wider}
    free = {"threshold": 0.0, "decay": settings.decay or 1.0}
    yield {"depth": deeper, **free}
    yield {
        "depth": min(settings.depth + 2, MAX_DEPTH),
        "width": settings.width + _WIDE // 4,
        **free,
    }


def _held_back(snapshot: Snapshot, step: Step, label: Labeller, opening: str) -> Explanation:
    """Names the first bound that the path runs into."""
    settings, spread, chain = snapshot.request.settings, snapshot.spread, steps_to(step)
    last = next((s for s in chain if s.node not in spread.fired), step)
    hops = max(step.hop, len(chain) - 1)
    who = "it" if last is step else label(last.node)
    energy = last.energy if last is step else spread.faint.get(last.node, last).energy
    is_faint = last.node not in spread.arrivals and (energy < settings.threshold or not energy)
    extra: dict[str, float] = {}
    # Only the strongest of the capped offers are on record.
    was_offered = last.previous and last.hop <= settings.depth and not is_faint
    if last.node in spread.capped or (
        spread.capped and was_offered and last.node not in spread.arrivals
    ):
        cause, text = "cap", f"the cap of {settings.max_lit} lit nodes was full before {who} lit"
    elif is_faint:
        cause, extra = "threshold", {"short_by": settings.threshold - energy}
        text = (
            f"{who} got energy {energy:.3f}, which is {settings.threshold - energy:.3f} under "
            f"the threshold of {settings.threshold:g}"
        )
    elif last.hop >= settings.depth:
        cause, extra = "depth", {"hops": hops}
        text = f"it is at hop {hops}, beyond the depth of {settings.depth}"
    else:
        cause = "width"
        sender = "a node on its path" if last is step else who
        text = f"it is beyond the width, as {sender} was not among the {settings.width} to fire"
    reason = f"{opening}: {text}. Its path is {route(step, label)}."
    factors = path_factors(step) | extra
    return Explanation(step.node, reason, cause, "spread", list(path_to(step)), factors, chain)


# The nearest slider setting that brings a passage into the context.


class Slider(NamedTuple):
    low: float
    high: float
    step: float


SLIDERS = {
    "decay": Slider(0, 1, 0.01),
    "threshold": Slider(0, 1, 0.01),
    "depth": Slider(0, 6, 1),
    "k": Slider(1, 20, 1),
    "mmr_lambda": Slider(0, 1, 0.01),
}
_PROBES = 6

Changes = dict[str, float]


def nearest_setting(index: Index, request: Request, node_id: str) -> Changes | None:
    """Changes that a re-run confirmed. One slider if that will do, else the fewest found.

    Distance is the share of its range that a slider moves. A score need not rise steadily along a
    slider, so each is probed at several points before the gap is narrowed.
    """

    def works(changes: Changes) -> bool:
        settings = request.settings.replace(**changes)
        return node_id in run_stages(index, replace(request, settings=settings))[0].ids

    if works({}):
        return {}
    now = request.settings
    best: tuple[float, Changes] | None = None
    for name, notches in _directions(now):
        near = [n for n in notches if best is None or _distance(now, name, n) < best[0]]
        if (found := _first_that_works(near, lambda n, name=name: works({name: n}))) is not None:
            best = _distance(now, name, found), {name: found}
    if best:
        return best[1]
    loosest: Changes = {"decay": 1, "threshold": 0, "depth": 6, "k": 20}
    changes = {name: end for name, end in loosest.items() if _is_looser(now, name, end)}
    if not works(changes):
        return None
    for name in list(changes):
        others = {other: value for other, value in changes.items() if other != name}
        if works(others):
            changes = others
            continue
        notches = _notches(now, name, changes[name])
        found = _first_that_works(notches, lambda n, o=others, name=name: works({**o, name: n}))
        changes[name] = changes[name] if found is None else found
    return changes


def _is_looser(settings: Settings, name: str, end: float) -> bool:
    value: float = getattr(settings, name)
    return end < value if name == "threshold" else end > value


def _distance(settings: Settings, name: str, value: float) -> float:
    slider = SLIDERS[name]
    return abs(value - float(getattr(settings, name))) / (slider.high - slider.low)


def _directions(settings: Settings) -> Iterator[tuple[str, list[float]]]:
    for name in ("k", "depth", "threshold", "decay", "mmr_lambda"):
        slider = SLIDERS[name]
        for end in (slider.high,) if name == "k" else (slider.high, slider.low):
            yield name, _notches(settings, name, end)


def _notches(settings: Settings, name: str, end: float) -> list[float]:
    """The slider's positions from beside its present value to one end."""
    slider, value = SLIDERS[name], getattr(settings, name)
    count = round((slider.high - slider.low) / slider.step)
    every = [round(slider.low + i * slider.step, 2) for i in range(count + 1)]
    if end == slider.high:
        return [notch for notch in every if notch > value]
    return [notch for notch in reversed(every) if notch < value]


def _first_that_works(notches: list[float], works: Callable[..., bool]) -> float | None:
    failed = -1
    for probe in range(len(notches))[:: -math.ceil(len(notches) / _PROBES) or -1][::-1]:
        if works(notches[probe]):
            return notches[bisect_left(notches, True, failed + 1, probe, key=works)]
        failed = probe
    return None
