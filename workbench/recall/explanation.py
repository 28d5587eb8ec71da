"""Why a node is in a trace: its path, and the factors of its score."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from html import escape

from workbench.recall.results import Activation, Step, Via, path_to, steps_to, traces_of

Labeller = Callable[[str], str]

_FAINT = 0.005  # Less than this prints as 0.00.


@dataclass(frozen=True, repr=False)
class Explanation:
    """The answer to `why` or `why_not`. It prints as `reason`.

    `path` lists the nodes from a start to this one, entities included, and `steps` has a record
    per hop. `factors` has every number in the score. `cause` is one word for programs, and
    `stage` is the stage that decided. docs/recall.md lists them all.

    >>> import workbench as wb
    >>> memory = wb.Memory(embedder=None)
    >>> _ = memory.add("Mara leads Project Heron.", id="mara")
    >>> _ = memory.add("Odile approved its funding.", id="heron", title="Project Heron")
    >>> why = memory.recall("What does Mara lead?").why("heron")
    >>> why.path, why.cause
    (['mara', 'wb:entity:project heron', 'heron'], 'graph')
    """

    id: str
    reason: str
    cause: str
    stage: str
    path: list[str] = field(default_factory=list)
    factors: dict[str, float] = field(default_factory=dict)
    steps: list[Step] = field(default_factory=list)

    def __repr__(self) -> str:
        return self.reason

    def _repr_html_(self) -> str:
        # The two classes keep MathJax from reading dollar signs as formulas.
        opening = '<p class="tex2jax_ignore mathjax_ignore" style="max-width:52em">'
        return f"{opening}{escape(self.reason)}</p>"


def explain_activation(activation: Activation, label: Labeller) -> Explanation:
    node_id, arrival = activation.node.id, activation.arrival
    factors = {
        **activation.seed_factors,
        "direct": activation.direct,
        **(path_factors(arrival) | _link_traces(arrival) if arrival else {}),
        "carried": activation.carried,
        **activation.rank_factors,
        "score": activation.score,
    }
    ending = f"{_scaling(activation.rank_factors)} Score {activation.score:.2f}."
    if arrival and activation.hop:
        own = f" Its own match is {activation.direct:.2f}." if activation.direct >= _FAINT else ""
        reason = f"{describe_arrival(arrival, label)}{own}{ending}"
        path = list(path_to(arrival))
        return Explanation(node_id, reason, "graph", "spread", path, factors, steps_to(arrival))
    if arrival and not activation.direct:
        reason = (
            f"{label(node_id)} was lit without a hop, with energy {arrival.energy:.2f}.{ending}"
        )
        return Explanation(node_id, reason, "start", "seed", [node_id], factors, [arrival])
    support = ""
    if arrival and arrival.previous:
        support = f" The graph agrees: {arrival.energy:.2f} came by {route(arrival, label)}."
    elif arrival:
        support = f" The rule started it with energy {arrival.energy:.2f}."
    reason = f"{label(node_id)} {_direct_match(activation)}.{support}{ending}"
    return Explanation(node_id, reason, "direct", "seed", [node_id], factors)


def explain_entity(step: Step, entity_id: str, label: Labeller) -> Explanation:
    path = list(path_to(step))
    reason = (
        f"{label(entity_id)} is an entity, which only conducts: energy {step.energy:.2f} "
        f"took the path {route(step, label)}."
    )
    path = path[: len(path) - path[::-1].index(entity_id)]
    factors = path_factors(step)
    return Explanation(entity_id, reason, "entity", "spread", path, factors, steps_to(step))


def path_factors(step: Step) -> dict[str, float]:
    """Numbers whose product is the energy that the step carries."""
    start, *hops = steps_to(step)
    factors = {"start": start.energy}
    for number, hop in enumerate(hops, 1):
        factors |= {f"hop {number} {name}": value for name, value in hop.factors.items()}
    return factors


def _link_traces(step: Step) -> dict[str, float]:
    """Not factors, but the parts of one: what each timescale adds to a Hebbian link."""
    hops = enumerate(steps_to(step)[1:], 1)
    return {f"link {n} {name}": v for n, hop in hops if hop.via for name, v in traces_of(hop.via)}


def route(step: Step, label: Labeller) -> str:
    start, *hops = steps_to(step)
    legs = (f" → {_crossing(hop.via)}{label(hop.node)}" for hop in hops)
    return label(start.node) + "".join(legs)


def describe_arrival(step: Step, label: Labeller) -> str:
    start, *hops = steps_to(step)
    products = (
        " × ".join(f"{name.replace('_', ' ')} {value:.2f}" for name, value in hop.factors.items())
        for hop in hops
    )
    return (
        f"{label(step.node)} came through the graph: {route(step, label)}. "
        f"Energy {start.energy:.2f} × ({') × ('.join(products)}) = {step.energy:.2f}."
    )


def _crossing(via: Via | None) -> str:
    if via is None:
        return ""
    noun = {"entity": "name ", "hyperedge": "group "}.get(via.kind, "")
    return f"[{noun}{via.label}] → "


def _direct_match(activation: Activation) -> str:
    factors = activation.seed_factors
    named = ("words", "meaning", "name", "phrase", "named", "seed", "focus")
    parts = ", ".join(f"{name} {factors[name]:.2f}" for name in named if factors.get(name))
    verb = "matches the question directly"
    if not any(factors.get(name) for name in named[:-1]):
        verb = "is in the focus"
    elif activation.direct < _FAINT:
        verb = "barely matches the question"
    return f"{verb} ({parts}), with energy {activation.direct:.2f}"


def _scaling(factors: Mapping[str, float]) -> str:
    scales = {name: value for name, value in factors.items() if name != "agreement"}
    return "".join(f" Scaled by {v:.2f} ({name.replace('_', ' ')})." for name, v in scales.items())
